//! The ways in which a launch fails.

use std::fmt;

use redden_memory::MemoryError;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault {
    pub kernel: String,
    /// Absent if the launch was refused before it began.
    pub site: Option<Site>,
    pub kind: FaultKind,
}

/// Where a fault happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub block: [u32; 3],
    /// The thread at fault, or the first active one if the fault is the whole wave's.
    pub thread: [u32; 3],
    /// The instruction's address in the code object, as `llvm-objdump` shows it.
    pub pc: u64,
    pub mnemonic: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FaultKind {
    #[error("cannot launch: {0}")]
    Launch(String),
    #[error(transparent)]
    Memory(#[from] MemoryError),
    #[error("LDS access at {address:#x} is beyond the {size} bytes that the work-group has")]
    LdsOutOfRange { address: u32, size: u32 },
    #[error("stack overflow: scratch access at {address:#x} is beyond the {size} bytes that each thread has")]
    ScratchOverflow { address: u32, size: u32 },
    #[error("s_trap {id}")]
    Trap { id: u16 },
    /// An instruction or feature that the emulator does not have, by name.
    #[error("the emulator does not support {0}")]
    Unsupported(String),
    /// What no RDNA3 chip could run: an invalid encoding, or a jump out of the code.
    #[error("illegal instruction: {0}")]
    IllegalInstruction(String),
    #[error("deadlock: every wave waits at a barrier or spins on memory that nothing will change")]
    Deadlock,
    #[error(transparent)]
    Violation(#[from] Violation),
    #[error("stopped at the limit of {0} wave instructions")]
    StepLimit(u64),
    #[error("the resident waves need more than the limit of {0} bytes for registers, LDS and scratch")]
    MemoryLimit(u64),
}

/// Something that real hardware would not forgive, or not always.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("{register} is used before an s_waitcnt covers the instruction at {issued_at:#x} that loads it")]
    MissingWait { register: String, issued_at: u64 },
    #[error("{register} is beyond the {declared} that the kernel descriptor declares")]
    RegisterOutOfRange { register: String, declared: u32 },
    #[error("{0} depends on an uninitialised register, LDS or scratch")]
    Uninitialised(&'static str),
    #[error(
        "the wave waits for ever on a stale copy of {address:#x}: the load lacks glc, or an invalidation"
    )]
    StaleRead { address: u64 },
    #[error(
        "{address:#x} is in the host's memory, and PCIe carries no atomic operation but add, swap and compare-and-swap"
    )]
    RemoteAtomic { address: u64 },
    #[error("hazard: {0}")]
    Hazard(&'static str),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel {}", self.kernel)?;
        if let Some(Site { block: [bx, by, bz], thread: [tx, ty, tz], pc, mnemonic }) = &self.site {
            write!(f, ", block ({bx},{by},{bz}), thread ({tx},{ty},{tz}), {mnemonic} at {pc:#x}")?;
        }
        write!(f, ": {}", self.kind)
    }
}
