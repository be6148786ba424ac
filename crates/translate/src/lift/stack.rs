//! How much stack a thread gets.

use redden_sass::{Code, Function, Op, Reg, Src, Value, op::IntegerOp};

pub(super) const POINTER: Reg = Reg::R(1);

/// The stack beyond a kernel's own frame, where its depth has no known bound. NVIDIA's default is 1 KiB.
const DEFAULT_BYTES: u32 = 8 << 10;

pub(super) fn size(kernel: &Function, bound: Option<u32>) -> u32 {
    // Differs: With recursion or `alloca`, a thread has 8 KiB of stack, whatever limit the program sets.
    let bytes =
        bound.unwrap_or(kernel.stack_bytes.unwrap_or(kernel.frame_bytes).saturating_add(DEFAULT_BYTES));
    bytes.checked_next_multiple_of(16).unwrap_or(u32::MAX)
}

/// Whether it moves the stack pointer by an amount that another register holds.
pub(super) fn is_dynamic(code: &Code) -> bool {
    let varies = |srcs: &[Src]| srcs.iter().any(|src| matches!(src.value, Value::Reg(reg) if reg != POINTER));
    code.instructions.iter().any(|instruction| match instruction.op {
        Op::Integer(IntegerOp::Move { dst: POINTER, src, .. }) => varies(&[src]),
        Op::Integer(
            IntegerOp::Add { dst: POINTER, srcs, .. } | IntegerOp::Logic { dst: POINTER, srcs, .. },
        ) => varies(&srcs),
        Op::Integer(IntegerOp::MulAdd { dst: POINTER, a, b, c, .. }) => varies(&[a, b, c]),
        Op::Integer(IntegerOp::ShiftAdd { dst: POINTER, a, b, .. }) => varies(&[a, b]),
        _ => false,
    })
}
