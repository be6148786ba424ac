//! The functions whose parameters, structures or numbers HIP does not share with CUDA. All its others are
//! further names for CUDA's, in the sibling modules.

pub mod devices;
pub mod graphs;
pub mod kernels;
pub mod memory;
mod rtc;
pub mod textures;
pub mod unsupported;
