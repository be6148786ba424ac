//! Single- and double-precision arithmetic.

use super::{Lift, Lifter, rounding};
use crate::ir::{
    self, Approximation, FloatMode, FloatOp, Format, IntOp, Op, Outcomes, Rounding, Type, Value, single,
};
use redden_sass::{
    RoutineKind, Src,
    op::{self as sass, FloatCompare, Precision},
};

impl<'b> Lifter<'b> {
    pub(super) fn float(&self, op: &sass::FloatOp) -> Lift {
        // Differs: Which sign and payload a NaN has after double-precision arithmetic on it, which IEEE 754 leaves open.
        let read = |src, flush| flushed_if(self.float_src(src, Type::I32), flush);
        let (dst, result) = match *op {
            sass::FloatOp::Add { dst, a, b, mode } => (dst, self.arithmetic(FloatOp::Add, &[a, b], mode)),
            sass::FloatOp::Mul { dst, a, b, scale: 0, mode } => {
                (dst, self.arithmetic(FloatOp::Mul, &[a, b], mode))
            }
            sass::FloatOp::Mul { dst, a, b, scale, mode } => {
                // The scaled product of two singles is exact in a double.
                let [a, b] = [a, b].map(|src| read(src, mode.flush).float_resize(Type::I64));
                let exact =
                    a.float_with(FloatOp::Mul, b).float_with(FloatOp::Mul, 2f64.powi(scale.into()).to_bits());
                let rounded =
                    flushed_if(rounding::narrow(exact, Type::I32, direction(mode.rounding)), mode.flush);
                (
                    dst,
                    if mode.saturate {
                        saturated(rounded)
                    } else {
                        rounded.unary(Op::CanonicalNan(Format::F32), Type::I32)
                    },
                )
            }
            sass::FloatOp::Fma { dst, a, b, c, mode } => {
                (dst, self.arithmetic(FloatOp::Fma, &[a, b, c], mode))
            }
            sass::FloatOp::MinMax { dst, a, b, c, min, flush, propagate_nan } => {
                let pick =
                    |x, src| extreme(x, self.float_src(src, Type::I32), self.pred(min), flush, propagate_nan);
                (dst, [b].into_iter().chain(c).fold(self.float_src(a, Type::I32), pick))
            }
            sass::FloatOp::MinMaxXorSign { dst, a, b, min, flush, propagate_nan } => {
                let [x, y] = [a, b].map(|src| self.float_src(src, Type::I32));
                let sign = self.bits(a, Type::I32) ^ self.bits(b, Type::I32);
                (dst, with_sign(extreme(x, y, self.pred(min), flush, propagate_nan), sign))
            }
            sass::FloatOp::Select { dst, a, b, condition, flush } => {
                (dst, flushed_if(self.pred(condition).select(read(a, false), read(b, false)), flush))
            }
            sass::FloatOp::Compare { dsts, a, b, compare, combine, precision, flush } => {
                let [a, b] = [a, b].map(|src| self.float_src(src, type_of(precision)));
                let test = compared(a, b, compare, flush);
                return Ok(self.write_tests(dsts, [test, !test], combine));
            }
            sass::FloatOp::Set { dst, a, b, compare, combine, flush } => {
                let test = self.combined(compared(read(a, false), read(b, false), compare, flush), combine);
                (dst, test.select(self.b.word(1f32.to_bits()), 0))
            }
            sass::FloatOp::PickDouble { pick_a, both_nan, a, b, min, combine } => {
                let [a, b] = [a, b].map(|src| self.float_src(src, Type::I64));
                let tie =
                    a.float_compare(Outcomes::EQUAL, b) & (a.high().is_negative() | !b.high().is_negative());
                let at_most = a.float_compare(Outcomes::LESS, b) | tie;
                let wins =
                    self.combined(!a.is_nan() & if min { at_most | b.is_nan() } else { !at_most }, combine);
                self.write_pred(both_nan, || a.is_nan() & b.is_nan());
                return Ok(self.write_pred(pick_a, || wins));
            }
            sass::FloatOp::Approximate { dst, src, function } => {
                (dst, self.approximate(read(src, false), function))
            }
            sass::FloatOp::CheckDivide { dst, a, b } => {
                let check = || self.b.emit(Op::CheckDivide, Type::I1, &[read(a, false), read(b, false)]);
                return Ok(self.write_pred(dst, check));
            }
        };
        self.write(dst, result);
        Ok(())
    }

    fn arithmetic(&self, op: FloatOp, srcs: &[Src], mode: sass::FloatMode) -> Value<'b> {
        let args: Vec<_> = srcs.iter().map(|&src| self.float_src(src, type_of(mode.precision))).collect();
        let exact =
            FloatMode { format: args[0].format(), rounding: direction(mode.rounding), flush: mode.flush };
        let result = Value::float(op, exact, &args);
        if mode.saturate { saturated(result) } else { result }
    }

    /// `x` and the result are singles, or the high words of doubles.
    pub(super) fn approximate(&self, x: Value<'b>, function: sass::Approximation) -> Value<'b> {
        // Differs: `MUFU` has AMD's last bits, except inside division and square root, which are exact.
        let plain = |function| x.unary(Op::Approximate(function), Type::I32);
        // NVIDIA's routines were proved for NVIDIA's seeds.
        let seed = |function| match self.current_routine() {
            RoutineKind::User => plain(function),
            _ => x.unary(Op::Seed(function), Type::I32),
        };
        let of_high_word = |function| {
            let flush = |word: Value<'b>| (word & 0x7ff0_0000).differs(0).select(word, word & 0x8000_0000);
            let result = self.b.word(0).pair(flush(x)).unary(Op::Approximate(function), Type::I64);
            result.is_nan().select(nan_like(x), flush(result.high()))
        };
        match function {
            sass::Approximation::Cos => plain(Approximation::Cos),
            sass::Approximation::Sin => {
                flushed_if(x, true).unary(Op::Approximate(Approximation::Sin), Type::I32)
            }
            sass::Approximation::Exp2 => plain(Approximation::Exp2),
            sass::Approximation::Log2 => plain(Approximation::Log2),
            sass::Approximation::Sqrt => plain(Approximation::Sqrt),
            sass::Approximation::Reciprocal => seed(Approximation::Reciprocal),
            sass::Approximation::ReciprocalSqrt => seed(Approximation::ReciprocalSqrt),
            sass::Approximation::ReciprocalHigh => of_high_word(Approximation::Reciprocal),
            sass::Approximation::ReciprocalSqrtHigh => of_high_word(Approximation::ReciprocalSqrt),
            sass::Approximation::Tanh => tanh(x),
        }
    }
}

/// `1 - 2 / (e^2x + 1)`, and near zero, where that cancels, the series.
fn tanh<'b>(x: Value<'b>) -> Value<'b> {
    let constant = |value| x.builder.constant(Type::I32, single(value));
    let fma = |a, b, c| Value::float(FloatOp::Fma, Format::F32.nearest(), &[a, b, c]);
    // Below this the result is the argument. No arithmetic meets a denormal, so the kernel's mode is free to flush them.
    let least = 2f32.powi(-12);
    let size = x.magnitude().int(IntOp::Umax, single(least));
    let doubled = size.float_with(FloatOp::Mul, single(2.0 * std::f32::consts::LOG2_E));
    let sum =
        doubled.unary(Op::Approximate(Approximation::Exp2), Type::I32).float_with(FloatOp::Add, single(1.0));
    let far =
        fma(sum.unary(Op::Approximate(Approximation::Reciprocal), Type::I32), constant(-2.0), constant(1.0));
    let square = size.float_with(FloatOp::Mul, size);
    let near = fma(
        size.float_with(FloatOp::Mul, square),
        fma(square, constant(2.0 / 15.0), constant(-1.0 / 3.0)),
        size,
    );
    let is_below = |value: Value<'b>, bound| value.float_compare(Outcomes::LESS, single(bound));
    let positive = is_below(size, 0.125).select(near, far);
    is_below(x.magnitude(), least).select(x, is_below(x, -least / 2.0).select(positive.negate(), positive))
}

fn type_of(precision: Precision) -> Type {
    if precision == Precision::Double { Type::I64 } else { Type::I32 }
}

pub(super) fn direction(rounding: sass::Rounding) -> Rounding {
    match rounding {
        sass::Rounding::Nearest => Rounding::Nearest,
        sass::Rounding::Down => Rounding::Down,
        sass::Rounding::Up => Rounding::Up,
        sass::Rounding::Zero => Rounding::Zero,
    }
}

pub(super) fn flushed_if(value: Value<'_>, flush: bool) -> Value<'_> {
    if flush {
        value.is_denormal_or_zero().select(value.any_nan() & value.format().sign(), value)
    } else {
        value
    }
}

/// Clamped to [+0, 1], with NaN as +0.
pub(super) fn saturated(value: Value<'_>) -> Value<'_> {
    value.float_with(FloatOp::Max, 0).float_with(FloatOp::Min, value.format().one())
}

/// The NaN that NVIDIA's halves and singles give.
pub(super) fn nan_like(value: Value<'_>) -> Value<'_> {
    value.builder.constant(value.ty(), value.ty().ones() >> 1)
}

pub(super) fn extreme<'b>(
    x: Value<'b>,
    y: Value<'b>,
    min: Value<'b>,
    flush: bool,
    keep_nan: bool,
) -> Value<'b> {
    let pick = |op| Value::float(op, FloatMode { flush, ..x.format().nearest() }, &[x, y]);
    let result = min.select(pick(FloatOp::Min), pick(FloatOp::Max));
    if keep_nan { x.float_compare(Outcomes::UNORDERED, y).select(nan_like(x), result) } else { result }
}

/// `value` with the sign of `sign`, unless it is NaN.
pub(super) fn with_sign<'b>(value: Value<'b>, sign: Value<'b>) -> Value<'b> {
    let bit = value.format().sign();
    value.is_nan().select(nan_like(value), value.any_nan() & !bit | sign & bit)
}

pub(super) fn compared<'b>(x: Value<'b>, y: Value<'b>, compare: FloatCompare, flush: bool) -> Value<'b> {
    let FloatCompare { less, equal, greater, unordered } = compare;
    let outcomes = [(less, Outcomes::LESS), (equal, Outcomes::EQUAL), (greater, Outcomes::GREATER)];
    let outcomes = outcomes.into_iter().chain([(unordered, Outcomes::UNORDERED)]);
    let set = outcomes.filter(|outcome| outcome.0).map(|outcome| outcome.1).sum();
    x.builder.emit(
        ir::Op::FloatCompare(Outcomes(set), FloatMode { flush, ..x.format().nearest() }),
        Type::I1,
        &[x, y],
    )
}
