//! Arithmetic on the bits of floating-point values, with no knowledge of registers.

mod approximate;
mod exact;
mod format;
mod tensor;

pub use approximate::approximate;
pub use exact::{add, double_nan, fma, mul};
pub use format::{BF16, Class, E4M3, E5M2, F16, F32, F64, Finite, Format, TF32};
pub use tensor::Accumulation;

#[cfg(test)]
mod tests;
