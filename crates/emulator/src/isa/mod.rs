//! RDNA's instruction sets: decoded instructions, and what each operation computes.

mod approximate;
pub mod atomic;
pub mod compare;
pub mod cycles;
mod division;
pub mod dot;
mod element;
pub mod float;
mod instruction;
pub mod integer;
pub mod operation;
pub mod real;
mod rounding;
pub mod scalar;
mod simd;
pub mod usage;

pub use element::Element;
pub use instruction::*;
pub use simd::{LANES, Row, Simd, each_lane};
