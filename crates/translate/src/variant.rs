//! What is fixed in a translation, although a launch may ask for something else.

use crate::lift::stack;
use redden_sass::{FunctionId, Module};

/// The default serves nearly every launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The program's `cudaLimitStackSize`, if it matters.
    pub stack_limit: u32,
    /// The launch is one of several that make up a grid along x. The kernel takes one more argument, at the next
    /// multiple of four bytes: a word with the number of the launch's first block, and one with the whole grid's width.
    pub is_piece: bool,
}

impl Variant {
    /// The value of [`Self::stack_limit`] for a kernel under the program's `limit`.
    pub fn stack_limit_for(module: &Module, kernel: FunctionId, limit: u32) -> u32 {
        if limit > stack::DEFAULT_BYTES && stack::may_be_open(module, kernel) { limit } else { 0 }
    }
}
