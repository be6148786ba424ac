//! The ways in which a launch fails.

use crate::Site;
use redden_memory::MemoryError;
use redden_sass::op::Space;
use std::fmt;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The launch's shape or arguments do not suit the kernel.
    #[error("cannot launch {kernel}: {reason}")]
    Launch { kernel: String, reason: String },
    /// A function that the launch reached could not be read.
    #[error(transparent)]
    Code(#[from] redden_sass::Error),
    #[error(transparent)]
    Fault(Box<Fault>),
}

/// What stopped a running kernel, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub kernel: String,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub site: Site,
    /// The instruction, as nvdisasm prints it.
    pub instruction: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FaultKind {
    /// A bad global address.
    #[error(transparent)]
    Memory(#[from] MemoryError),
    /// A bad shared or local address.
    #[error("access of {size} bytes at {address:#x} is outside {} memory", space_name(*.space))]
    OutOfRange { space: Space, address: u64, size: u32 },
    #[error("access of {size} bytes at {address:#x} is misaligned")]
    Misaligned { address: u64, size: u32 },
    #[error("the stack overflowed its {bytes} bytes; recurse less deeply, or raise cudaLimitStackSize")]
    StackOverflow { bytes: u32 },
    #[error("the kernel trapped")]
    Trap,
    #[error("jump to {address:#x}, where there is no instruction")]
    BadJump { address: u64 },
    #[error("deadlock: every thread of the block waits for a barrier that cannot complete")]
    Deadlock,
    #[error("the launch did not end within {limit} warp instructions")]
    StepLimit { limit: u64 },
    /// The kernel may be right, but the interpreter cannot carry it out.
    #[error("the interpreter does not support {0}")]
    Unsupported(String),
}

fn space_name(space: Space) -> &'static str {
    match space {
        Space::Generic => "generic",
        Space::Global => "global",
        Space::Shared => "shared",
        Space::Local => "local",
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, kernel, block, thread, site, instruction } = self;
        let offset = site.label.0;
        write!(f, "{kind} (in {kernel}, block {block:?}, thread {thread:?}, at {offset:#06x}: {instruction})")
    }
}

impl std::error::Error for Fault {}

/// A fault on its way out of an instruction, before its place is filled in. Boxed, to keep results small.
#[derive(Debug)]
pub(crate) struct LaneFault(pub Box<(usize, FaultKind)>);

impl LaneFault {
    #[cold]
    pub fn new(lane: usize, kind: impl Into<FaultKind>) -> Self {
        Self(Box::new((lane, kind.into())))
    }
}

pub(crate) type Outcome<T = ()> = Result<T, LaneFault>;
