//! Dense linear algebra, with the conventions of BLAS and LAPACK.

pub mod cholesky;
pub mod epilogue;
pub mod ldl;
pub mod lu;
mod operand;
mod product;
pub mod qr;
pub mod spectral;
pub mod vectors;

pub use operand::{Operand, Structure, Transpose, Triangle};
pub use product::{Product, Side, Solve, Sum};
pub(crate) use product::{multiply, multiply_into};
