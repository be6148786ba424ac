//! Translating a running program's kernels as they are first used.
//!
//! A [`Translator`] makes a kernel's code, or finds it in the cache. [`Variants`] picks the translation that suits a
//! launch, and [`imports`] is what a device must tell that code about its module.

mod dump;
mod imports;
mod prefetch;
mod progress;
mod translator;
mod variants;

pub use dump::Dump;
pub use imports::imports;
pub use progress::while_doing;
pub use translator::{EXACT_MATRICES, Translator};
pub use variants::{OVERFLOW_BYTES, Variants};
