//! The operations of NVIDIA's libraries, on the CPU.
//!
//! Each reads its operands from a device's [`Memory`], computes in double precision, and rounds once as it stores.
//! Nothing here knows a C interface, and arguments have been checked before they come here. Only what is read from
//! memory can still be wrong, which is a [`Fault`].

pub mod dense;
mod field;
pub mod fourier;
mod memory;
pub mod neural;
pub mod sparse;
mod types;

pub use faer::c64 as Complex;
pub use memory::{Axis, Batch, Bytes, Fault, Memory, Outcome, Scalar, Tensor};
pub use types::Type;
