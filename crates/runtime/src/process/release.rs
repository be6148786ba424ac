//! The release of CUDA that the program was built with.

use std::sync::atomic::{AtomicU32, Ordering};

use redden_abi::{Result, Status};

/// CUDA 13 gave some functions new parameters under their old names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Release {
    Cuda12 = 12,
    Cuda13 = 13,
}

/// A bit for each.
static RELEASES_SEEN: AtomicU32 = AtomicU32::new(0);

impl Release {
    pub fn note(self) {
        RELEASES_SEEN.fetch_or(1 << self as u32, Ordering::Relaxed);
    }

    /// For where the difference is one of detail.
    pub fn likeliest() -> Self {
        if RELEASES_SEEN.load(Ordering::Relaxed) == 1 << Self::Cuda12 as u32 {
            Self::Cuda12
        } else {
            Self::Cuda13
        }
    }

    /// For where a wrong guess would misread the arguments.
    pub fn certain() -> Result<Self> {
        if RELEASES_SEEN.load(Ordering::Relaxed).count_ones() == 1 {
            return Ok(Self::likeliest());
        }
        let reason =
            "its parameters differ between CUDA 12 and 13, and this process shows signs of both or neither";
        Err(Status::NOT_SUPPORTED.because(reason))
    }
}
