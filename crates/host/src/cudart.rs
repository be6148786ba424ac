//! The ways in which an object has cudart, and the marks of one.

use serde::{Deserialize, Serialize};

/// Every cudart defines it, and every object with kernels calls it.
pub const REGISTER: &str = "__cudaRegisterFatBinary";
/// The section that an object with kernels has.
pub const FATBIN_WRAPPERS: &str = ".nvFatBinSegment";

#[derive(Debug, Serialize, Deserialize)]
pub enum Linkage {
    /// It leaves CUDA to the dynamic loader, or does not use it.
    Dynamic,
    /// It holds a copy of cudart, among these functions.
    Static(Vec<StaticFunction>),
    /// It holds a copy of cudart with no symbols, which cannot be found for certain, for this reason.
    Unfindable(String),
    /// It is one of NVIDIA's libraries of kernels, whose code redden does not look at.
    Closed,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StaticFunction {
    pub name: String,
    pub address: u64,
    /// Bytes before the next function.
    pub room: u64,
}

/// The release of a cudart that has certain functions.
pub fn release_with(has: impl Fn(&str) -> bool) -> u32 {
    if has("cudaGetDeviceProperties_v2") {
        12
    } else if has("cudaBindTexture") {
        11
    } else {
        13
    }
}
