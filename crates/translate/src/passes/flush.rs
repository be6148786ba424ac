//! Flushing of denormals. NVIDIA chooses it for each instruction, and AMD for a whole kernel.

use super::denormals::{Denormals, products_with_given_addends};
use crate::ir::{
    Collective, FloatMode, FloatOp, Format, Function, Inst, Op, Outcomes, Rounding, Type, Value, Wmma,
    rewrite,
};
use rustc_hash::FxHashSet;

const SMALLEST_NORMAL: u64 = 0x0080_0000;

/// Sets the kernel's mode if no instruction minds. Otherwise each flush takes three instructions.
pub(super) fn lower(function: &mut Function) {
    let flushes =
        |inst: &Inst| matches!(inst.op, Op::Float(_, mode) | Op::FloatCompare(_, mode) if mode.flush);
    if !function.insts().any(flushes) {
        return;
    }
    let flushes_singles = |inst: &Inst| flushes(inst) && function[inst.args[0]].ty == Type::I32;
    let denormals = Denormals::find(function);
    let has_mode = function.insts().any(flushes_singles)
        && function.insts().all(|inst| flushes(inst) || !sees_denormals(function, &denormals, inst))
        && !matrix_sums_see_denormals(function);
    function.traits.flushes_denormals = has_mode;

    let (old, mut flushed) = (function.clone(), FxHashSet::default());
    rewrite(function, |inst| {
        let (Op::Float(_, mode) | Op::FloatCompare(_, mode)) = inst.op else { return None };
        if !mode.flush {
            return None;
        }
        let mode = FloatMode { flush: has_mode && mode.format == Format::F32, ..mode };
        let indifferent = matches!(inst.op, Op::FloatCompare(..))
            && inst.args.iter().any(|arg| arg.constant().is_some_and(is_above_denormals));
        let is_single = mode.format == Format::F32;
        let operand = |(&arg, &was): (&Value<'_>, _)| {
            let is_flushed = flushed.contains(&arg.id) || is_single && !denormals.may_be_one(was);
            if mode.flush || indifferent || is_flushed { arg.id } else { arg.flushed().id }
        };
        let args = inst.args.iter().zip(&old[inst.id].args).map(operand);
        let args = Vec::from_iter(args.map(|id| inst.builder.value(id)));
        let result = match inst.op {
            Op::Float(op, _) if is_single && !denormals.may_underflow(&old, &old[inst.id]) => {
                Value::float(op, mode, &args)
            }
            Op::Float(op, _) => with_flushed_result(op, mode, &args),
            Op::FloatCompare(outcomes, _) => {
                inst.builder.emit(Op::FloatCompare(outcomes, mode), inst.ty, &args)
            }
            _ => return None,
        };
        flushed.insert(result.id);
        Some(result)
    });
}

fn with_flushed_result<'b>(op: FloatOp, mode: FloatMode, args: &[Value<'b>]) -> Value<'b> {
    match op {
        FloatOp::Mul | FloatOp::Fma if mode.format == Format::F32 => {
            args[0].builder.emit(Op::FlushedProduct(mode), Type::I32, args)
        }
        FloatOp::Mul | FloatOp::Fma => exact_product(mode, args),
        FloatOp::Add | FloatOp::Div if !mode.flush => Value::float(op, mode, args).flushed(),
        FloatOp::Add | FloatOp::Div | FloatOp::Sqrt | FloatOp::Min | FloatOp::Max | FloatOp::Round => {
            Value::float(op, mode, args)
        }
    }
}

/// NVIDIA rounds as if the exponent had no bound, and flushes what is then too small. So a product that IEEE
/// would round up to the smallest normal number may go to zero, which shows when it is computed twice as large.
/// AMD does not say which its mode does.
pub(super) fn exact_product<'b>(mode: FloatMode, args: &[Value<'b>]) -> Value<'b> {
    let op = FloatOp::product_of(args.len());
    let result = Value::float(op, mode, args);
    let double = |(index, &arg): (usize, &Value<'b>)| match index {
        1 => arg,
        _ => Value::float(FloatOp::Add, FloatMode { rounding: Rounding::Nearest, ..mode }, &[arg, arg]),
    };
    let doubled = Value::float(op, mode, &args.iter().enumerate().map(double).collect::<Vec<_>>());
    let limit = 2 << mode.format.infinity().trailing_zeros();
    doubled.magnitude().float_compare(Outcomes::LESS, limit).select(result & mode.format.sign(), result)
}

/// A denormal and its zero compare alike with such a number.
fn is_above_denormals(bits: u64) -> bool {
    bits & !Format::F32.sign() >= SMALLEST_NORMAL
}

/// Whether the kernel's mode could change the result.
fn sees_denormals(function: &Function, denormals: &Denormals, inst: &Inst) -> bool {
    let reads_one = inst.args.iter().any(|&arg| denormals.may_be_one(arg));
    match inst.op {
        Op::Float(FloatOp::Round, mode) => {
            mode.format == Format::F32 && matches!(mode.rounding, Rounding::Down | Rounding::Up)
        }
        Op::Float(_, mode) => {
            mode.format == Format::F32 && (reads_one || denormals.may_underflow(function, inst))
        }
        Op::FloatCompare(_, mode) => {
            let indifferent =
                inst.args.iter().any(|&arg| function.constant(arg).is_some_and(is_above_denormals));
            mode.format == Format::F32 && reads_one && !indifferent && inst.args[0] != inst.args[1]
        }
        Op::FloatResize => inst.ty == Type::I64 || function[inst.args[0]].ty == Type::I64,
        // The helpers were written for IEEE arithmetic.
        Op::Call(_) => true,
        _ => false,
    }
}

/// A tensor core never flushes, and AMD does not say whether its matrix unit heeds the mode. Products of halves are never denormal,
/// so with those it matters only where the addends come from.
fn matrix_sums_see_denormals(function: &Function) -> bool {
    function.insts().any(|inst| matches!(inst.op, Op::Collective { kind: Collective::Mma(Wmma::Bf16), .. }))
        || !products_with_given_addends(function).is_empty()
}
