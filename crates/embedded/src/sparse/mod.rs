//! Sparse matrices.

pub mod indices;
mod matrix;
pub mod products;

pub use matrix::{Entries, Format, Sparse};
