//! Memory: what is allocated, and the copies and fills that reach it.

pub mod allocation;
mod allocator;
pub mod array;
pub mod boxes;
pub mod conditional;
pub mod format;
pub mod hip_texture;
pub mod idle;
pub mod ledger;
pub mod mapping;
pub mod ordered;
pub mod pool;
pub mod reference;
pub mod register;
pub mod shared;
pub mod texture;
pub mod transfer;

pub use allocator::{allocate, free, reserve, synchronize};
