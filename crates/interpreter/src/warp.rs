//! What belongs to one warp.

use crate::paths::Paths;
use crate::registers::{Registers, Rows};

pub struct Warp {
    pub index: u32,
    pub registers: Registers,
    pub paths: Paths,
    /// The threads' stacks, a row for each word from the top down.
    pub stack: Rows,
    /// The count and the mask of truth that `B2R.RESULT` reads.
    pub barrier_result: (u32, u32),
    /// It has left a barrier, and lets the other warps read before it first writes shared memory.
    pub is_ahead: bool,
}
