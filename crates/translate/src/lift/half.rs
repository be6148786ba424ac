//! Arithmetic on pairs of halves and of bfloat16s. The targets have no bfloat16 arithmetic, so that is done
//! in singles.

use super::{
    Lift, Lifter,
    float::{compared, extreme, flushed_if, nan_like, saturated, with_sign},
    operands::signed_as,
    rounding::{from_bfloat, to_bfloat},
};
use crate::ir::{FloatMode, FloatOp, Format, Op, Outcomes, Rounding, Type, Value, single};
use redden_sass::{
    Half, Src,
    op::{HalfMode, HalfOp, HalfSrc, HalfType},
};

const LANES: [Half; 2] = [Half::Low, Half::High];

impl<'b> Lifter<'b> {
    pub(super) fn half(&self, op: &HalfOp) -> Lift {
        let both = |lane: &dyn Fn(Half) -> Value<'b>| lane(Half::Low).pair(lane(Half::High));
        let (dst, result) = match *op {
            HalfOp::Add { dst, a, b, mode } => (dst, self.half_arithmetic(FloatOp::Add, &[a, b], mode)),
            HalfOp::Mul { dst, a, b, mode } => (dst, self.half_arithmetic(FloatOp::Mul, &[a, b], mode)),
            HalfOp::Fma { dst, a, b, c, mode } => (dst, self.half_arithmetic(FloatOp::Fma, &[a, b, c], mode)),
            HalfOp::AddToSingle { dst, a, b, mode } => {
                let [a, b] = [a, b].map(|src| self.half_value(src, Half::Low, mode.ty, mode.flush));
                (
                    dst,
                    finished(
                        a.float_resize(Type::I32).float_with(FloatOp::Add, b.float_resize(Type::I32)),
                        mode,
                    ),
                )
            }
            HalfOp::MinMax { dst, a, b, c, min, ty, flush, propagate_nan, xor_sign } => {
                let lane = |lane| {
                    let read = |src| self.half_value(src, lane, ty, flush);
                    let pick = |x, src| extreme(x, read(src), self.pred(min), false, propagate_nan);
                    let result = [b].into_iter().chain(c).fold(read(a), pick);
                    let signed = |half: HalfSrc| read(HalfSrc { src: Src::plain(half.src.value), ..half });
                    stored(if xor_sign { with_sign(result, signed(a) ^ signed(b)) } else { result })
                };
                (dst, both(&lane))
            }
            HalfOp::Set { dst, a, b, compare, combine, ty, flush, as_float } => {
                let holds = match (as_float, ty) {
                    (false, _) => 0xffff,
                    (true, HalfType::F16) => Format::F16.one(),
                    (true, HalfType::Bf16) => single(1.0) >> 16,
                };
                let lane = |lane| {
                    let [a, b] = [a, b].map(|src| self.half_value(src, lane, ty, flush));
                    self.combined(compared(a, b, compare, false), combine)
                        .select(self.b.constant(Type::I16, holds), 0)
                };
                (dst, both(&lane))
            }
            HalfOp::Compare { dsts, a, b, compare, combine, ty, flush, both } => {
                let [low, high] = LANES.map(|lane| {
                    compared(
                        self.half_value(a, lane, ty, flush),
                        self.half_value(b, lane, ty, flush),
                        compare,
                        false,
                    )
                });
                let tests = if both { [low & high, !(low & high)] } else { [low, high] };
                return Ok(self.write_tests(dsts, tests, combine));
            }
            HalfOp::Approximate { dst, src, function, ty } => {
                let x = self.half_value(src, Half::Low, ty, false).float_resize(Type::I32);
                let result = self.approximate(x, function);
                (dst, if ty == HalfType::F16 { result.float_resize(Type::I16) } else { stored(result) })
            }
        };
        self.write(dst, result);
        Ok(())
    }

    /// The bits of one lane, without modifiers.
    fn half_bits(&self, src: HalfSrc, lane: Half) -> Value<'b> {
        let half = if lane == Half::Low { src.low } else { src.high };
        (self.bits(src.src, Type::I32) >> if half == Half::High { 16 } else { 0 }).to(Type::I16)
    }

    /// One lane as a half, or if it is a bfloat16, as a single.
    fn half_value(&self, src: HalfSrc, lane: Half, ty: HalfType, flush: bool) -> Value<'b> {
        let bits = self.half_bits(src, lane);
        let value = signed_as(if ty == HalfType::Bf16 { from_bfloat(bits) } else { bits }, src.src);
        flushed_if(if src.negate_low && lane == Half::Low { value.negate() } else { value }, flush)
    }

    fn half_arithmetic(&self, op: FloatOp, srcs: &[HalfSrc], mode: HalfMode) -> Value<'b> {
        let lanes_alike =
            srcs.iter().all(|&src| self.half_bits(src, Half::Low) == self.half_bits(src, Half::High));
        let plain = mode == HalfMode { ty: HalfType::F16, flush: false, saturate: false, relu: false };
        if plain && !lanes_alike && srcs.iter().all(|src| !src.negate_low) {
            let packed = |&half: &HalfSrc| {
                let value = self.half_bits(half, Half::Low).pair(self.half_bits(half, Half::High));
                let value =
                    if half.src.abs { value.unary(Op::Magnitude(Format::F16x2), Type::I32) } else { value };
                if half.src.neg { value.unary(Op::Negate(Format::F16x2), Type::I32) } else { value }
            };
            return Value::float(op, Format::F16x2.nearest(), &srcs.iter().map(packed).collect::<Vec<_>>());
        }
        let [low, high] = LANES.map(|lane| {
            let args: Vec<_> =
                srcs.iter().map(|&src| self.half_value(src, lane, mode.ty, mode.flush)).collect();
            let result = match mode.ty {
                HalfType::F16 => {
                    Value::float(op, FloatMode { flush: mode.flush, ..Format::F16.nearest() }, &args)
                }
                HalfType::Bf16 => flushed_if(for_bfloat(op, &args), mode.flush),
            };
            stored(finished(result, mode))
        });
        low.pair(high)
    }
}

/// A single that rounds to the same bfloat16 as the exact result does.
fn for_bfloat<'b>(op: FloatOp, args: &[Value<'b>]) -> Value<'b> {
    // A single has over twice the precision, so rounding a sum or a product twice does no harm.
    match *args {
        [a, one, c] | [one, a, c] if one.is(single(1.0)) => a.float_with(FloatOp::Add, c),
        [a, b, zero] if zero.is(single(-0.0)) => a.float_with(FloatOp::Mul, b),
        [_, _, _] => {
            // Of the two neighbours of an inexact result, the odd one is never a tie.
            let towards = |rounding| Value::float(op, FloatMode { rounding, ..Format::F32.nearest() }, args);
            let below = towards(Rounding::Down);
            (below.any_nan() & 1).differs(0).select(below, towards(Rounding::Up))
        }
        _ => Value::float(op, Format::F32.nearest(), args),
    }
}

fn finished(value: Value<'_>, mode: HalfMode) -> Value<'_> {
    let value = if mode.saturate { saturated(value) } else { value };
    if !mode.relu {
        return value;
    }
    value.is_nan().select(nan_like(value), value.float_compare(Outcomes::GREATER, 0).select(value, 0))
}

/// The reverse of [`Lifter::half_value`].
fn stored(value: Value<'_>) -> Value<'_> {
    if value.ty() == Type::I32 { to_bfloat(value, Rounding::Nearest) } else { value }
}
