//! Finds how much of a stack of unknown depth is used. Without recursion or `alloca`, inlining makes every value of
//! the stack pointer a constant.

use super::cleanup::remove_effects;
use crate::ir::{Function, Op};

/// The stack shrinks by whole multiples of this, so that a frame aligns itself as it did before.
const GRANULE: u32 = 1024;

pub(super) fn measure(function: &mut Function) {
    let size = function.traits.stack_bytes;
    let pointers = function.insts().filter(|inst| inst.op == Op::StackPointer);
    let lowest = pointers.map(|inst| function.constant(inst.args[0]).filter(|&at| at <= size.into())).min();
    function.traits.stack_needed = lowest.flatten().map(|unused| size - unused as u32 / GRANULE * GRANULE);
    remove_effects(function, |op| op == Op::StackPointer);
}
