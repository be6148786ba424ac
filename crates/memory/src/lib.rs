//! Checked device memory, shared by the RDNA3 emulator and the SASS interpreter.
//!
//! A [`Memory`] is a set of disjoint [`Region`]s. The host side uses it directly. Each thread that runs
//! device code takes an [`Accessor`], which finds regions without locking, respects read-only regions and
//! records what it writes. An address outside every region is an error and is never dereferenced.

mod accessor;
mod cohort;
mod compare;
mod memory;
mod region;

pub use accessor::Accessor;
pub use cohort::Cohort;
pub use memory::{Memory, PAGE_SIZE, PageFiller};
pub use region::Region;

/// What an access wanted to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl std::fmt::Display for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Access::Read => "read",
            Access::Write => "write",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    #[error("{access} of {size} bytes at {address:#x} is outside every allocation")]
    Unmapped { address: u64, size: u64, access: Access },
    #[error("write of {size} bytes at {address:#x} is to read-only memory")]
    ReadOnly { address: u64, size: u64 },
    #[error("atomic access of {size} bytes at {address:#x} is misaligned")]
    Misaligned { address: u64, size: u64 },
    #[error("cannot allocate {size} bytes")]
    OutOfMemory { size: u64 },
    #[error("{size} bytes at {address:#x} overlap another allocation or the end of the address space")]
    Overlap { address: u64, size: u64 },
    #[error("no allocation starts at {address:#x}")]
    NotAllocated { address: u64 },
    #[error("backing {address:#x} would exceed the budget of {budget} bytes of on-demand memory")]
    OverBudget { address: u64, budget: u64 },
}
