//! Statuses. A row fails with one of the runtime's, which its library then numbers in its own way, or with [`own`].

use redden_abi::{Result, Status};

/// Beyond all of the runtime's statuses.
const OWN: i32 = 1 << 16;

/// A status that only the library has, by its number there.
pub const fn own(number: i32) -> Status {
    Status(OWN + number)
}

pub fn invalid_unless(condition: bool) -> Result<()> {
    Status::INVALID_VALUE.unless(condition)
}

/// A library's numbers for the failures that all have.
#[derive(Clone, Copy)]
pub struct Statuses {
    /// A handle is null or stale, or there is no device.
    pub not_initialized: i32,
    pub invalid_value: i32,
    pub not_supported: i32,
    pub out_of_memory: i32,
    pub execution_failed: i32,
}

impl Statuses {
    /// For a library that serves nothing.
    pub const fn all(number: i32) -> Self {
        Self {
            not_initialized: number,
            invalid_value: number,
            not_supported: number,
            out_of_memory: number,
            execution_failed: number,
        }
    }

    pub(crate) fn number(&self, status: Status) -> i32 {
        match status {
            Status::SUCCESS => 0,
            Status(number @ OWN..) => number - OWN,
            Status::NOT_INITIALIZED | Status::NO_DEVICE => self.not_initialized,
            Status::INVALID_VALUE | Status::INVALID_HANDLE | Status::INVALID_PITCH => self.invalid_value,
            Status::NOT_SUPPORTED => self.not_supported,
            Status::OUT_OF_MEMORY => self.out_of_memory,
            _ => self.execution_failed,
        }
    }
}

pub(crate) fn is_own(status: Status) -> bool {
    status.0 >= OWN
}
