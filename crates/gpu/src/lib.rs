//! Real GPUs: AMD's through [`hip`], and NVIDIA's through [`cuda`], on which the lifter is tried without the emulator.
//!
//! The two drivers have nearly the same functions, which `driver` lists. So one `device` serves both, and each vendor's
//! file holds only how its GPUs are found and what it does differently.

pub mod cuda;
mod device;
mod driver;
mod gpu;
pub mod hip;
mod kernel;
mod library;
mod mapping;
mod recording;

pub use library::Import;

/// Every function that is called in a vendor's library.
pub const IMPORTS: [&[Import]; 5] = [
    driver::Driver::IMPORTS,
    hip::Functions::IMPORTS,
    cuda::Functions::IMPORTS,
    mapping::Functions::IMPORTS,
    hip::Extras::IMPORTS,
];
