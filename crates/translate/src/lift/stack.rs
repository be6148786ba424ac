//! How much stack a thread gets.

use crate::Options;
use redden_sass::{Code, Function, FunctionId, Module, Op, Reg, Src, Value, op::IntegerOp};

pub(super) const POINTER: Reg = Reg::R(1);

/// The least stack beyond a kernel's own frame, where its depth has no known bound. NVIDIA's default is 1 KiB.
const DEFAULT_BYTES: u32 = 8 << 10;

pub(super) fn size(kernel: &Function, bound: Option<u32>, options: &Options) -> u32 {
    let known = kernel.stack_bytes.unwrap_or(kernel.frame_bytes);
    let spare =
        options.variant.stack_limit.min(options.most_stack_bytes().saturating_sub(known)).max(DEFAULT_BYTES);
    bound.unwrap_or(known.saturating_add(spare)).checked_next_multiple_of(16).unwrap_or(u32::MAX)
}

/// The value of [`Variant::stack_limit`](crate::Variant::stack_limit) for a kernel under the program's `limit`.
pub fn stack_limit_for(module: &Module, kernel: FunctionId, limit: u32) -> u32 {
    if limit > DEFAULT_BYTES && may_be_open(module, kernel) { limit } else { 0 }
}

/// Whether the kernel may recurse or call `alloca`, so that the limit matters to it.
fn may_be_open(module: &Module, kernel: FunctionId) -> bool {
    let mut sources = module.function_ids().filter(|&id| id == kernel || !module.function(id).is_kernel);
    module.function(kernel).stack_bytes.is_none() || sources.any(|id| module.code(id).is_ok_and(is_dynamic))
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
