//! The releases of CUDA that the parts of the program were built with.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use redden_abi::{Result, Status};

use super::caller;
use super::objects::object_at;
use crate::handles::lock;

/// Each gave some functions new parameters under their old names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    Cuda11 = 11,
    Cuda12 = 12,
    Cuda13 = 13,
}

/// A bit for each.
static SEEN: AtomicU32 = AtomicU32::new(0);
/// By an address in each loaded object that shows one.
static OF_OBJECTS: Mutex<BTreeMap<u64, Release>> = Mutex::new(BTreeMap::new());

impl Release {
    pub const ALL: [Self; 3] = [Self::Cuda11, Self::Cuda12, Self::Cuda13];

    /// As `cudaRuntimeGetVersion` gives it.
    pub fn version(self) -> i32 {
        match self {
            Self::Cuda11 => 11080,
            Self::Cuda12 => 12060,
            Self::Cuda13 => 13000,
        }
    }

    pub fn note(self, in_object: u64) {
        SEEN.fetch_or(1 << self as u32, Ordering::Relaxed);
        lock(&OF_OBJECTS).insert(in_object, self);
    }

    /// A process that shows none has come through `dlopen` or `--link-flags`, which CUDA 11's programs seldom do.
    fn possible() -> impl Iterator<Item = Self> {
        let seen = SEEN.load(Ordering::Relaxed);
        Self::ALL
            .into_iter()
            .filter(move |&it| if seen == 0 { it != Self::Cuda11 } else { seen >> it as u32 & 1 == 1 })
    }

    /// For where the difference is one of detail.
    pub fn likeliest() -> Self {
        Self::possible().last().unwrap_or(Self::Cuda13)
    }

    /// What `choose` gives for the release of the current call, where a wrong guess would misread the arguments.
    pub fn decide<T: PartialEq>(choose: impl Fn(Self) -> T) -> Result<T> {
        let likeliest = choose(Self::likeliest());
        if Self::possible().all(|release| choose(release) == likeliest) {
            return Ok(likeliest);
        }
        let (caller, objects) =
            (caller::address().map(|it| object_at(it as *const _)), lock(&OF_OBJECTS).clone());
        let found = objects.into_iter().find(|&(address, _)| Some(object_at(address as *const _)) == caller);
        let reason = "its parameters differ between releases of CUDA, and its caller does not show which it was built with";
        found.map(|(_, release)| choose(release)).ok_or_else(|| Status::NOT_SUPPORTED.because(reason))
    }
}
