//! Kernels: what a program may ask about one, and how it is launched.

use std::any::Any;
use std::ops::Range;

use redden_target::Target;

use crate::Result;

/// Work that runs in order. The number is the device's own affair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue(pub usize);

impl Queue {
    pub const DEFAULT: Self = Self(0);
}

/// A kernel that is ready to run on the device that loaded it.
pub trait Kernel: Any + Send + Sync {
    fn launch(&self, queue: Queue, launch: &Launch) -> Result<()>;
    /// How many blocks of this shape one multiprocessor holds at a time, if the device sets a limit of its own.
    fn resident_blocks(&self, _threads: u32, _dynamic_shared: u32) -> Result<Option<u32>> {
        Ok(None)
    }
}

/// Launches that a device has taken in beforehand, and runs in order for less than they would cost one by one.
pub trait Recording: Send + Sync {
    fn launch(&self, queue: Queue) -> Result<()>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// In blocks.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Along each axis, the threads of the last block if it has fewer, or else zero. Only HIP has such grids.
    pub remainders: [u32; 3],
    pub dynamic_shared: u32,
    /// Every parameter at its CUDA offset.
    pub arguments: Vec<u8>,
    /// All blocks must be resident together.
    pub cooperative: bool,
    /// The stack that the program asked for each thread, which matters only with recursion or `alloca`.
    pub stack_bytes: u32,
}

/// Whose machine code a kernel is, and so whose limits it is launched under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    /// Code for this GPU.
    Amd(Target),
}

/// What a program may ask about a kernel. The figures are those of its own code, not of a translation.
#[derive(Debug)]
pub struct KernelInfo {
    pub vendor: Vendor,
    /// Each parameter's bytes among the arguments.
    pub parameters: Vec<Range<usize>>,
    /// The texture and surface references whose handles are the last parameters.
    pub references: Vec<String>,
    pub static_shared: u32,
    pub constant_bytes: u32,
    pub local_bytes: u32,
    pub registers: u32,
    pub most_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    /// Such as 89, for sm_89.
    pub architecture: u32,
    /// Such as 80, for compute_80.
    pub virtual_architecture: u32,
}

impl KernelInfo {
    /// The parameters that a program passes.
    pub fn declared(&self) -> &[Range<usize>] {
        &self.parameters[..self.parameters.len() - self.references.len()]
    }

    pub fn argument_bytes(&self) -> usize {
        self.parameters.iter().map(|place| place.end).max().unwrap_or(0)
    }
}
