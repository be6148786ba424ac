//! Conversions between floats and integers.

use super::{
    Lift, Lifter,
    float::{direction, flushed_if, nan_like},
    integer::{holder, saturated, saturated_to_bits},
    operands::signed_as,
    rounding::{self, Tiny},
};
use crate::ir::{FloatMode, FloatOp, Op, Outcomes, Rounding, Type, Value};
use redden_sass::{
    Half, Src,
    op::{ConvertOp, FloatType, IntType, PackInput, PackedType},
};
use redden_target::Family;

impl<'b> Lifter<'b> {
    pub(super) fn convert(&self, op: &ConvertOp) -> Lift {
        let (dst, result) = match *op {
            ConvertOp::FloatToFloat { dst, src, byte, from, to, rounding, flush } => {
                let x = self.widened(src, byte, from, flush);
                let result = flushed_if(narrowed(x, to, direction(rounding)), flush && to == FloatType::F32);
                // The targets' own conversions between singles and doubles do the same to a NaN, but for its modifiers.
                let is_plain = !src.neg && !src.abs && [from, to].contains(&FloatType::F32);
                if is_plain || ![from, to].contains(&FloatType::F64) {
                    return Ok(self.write(dst, result));
                }
                let bare = self.bits(src, x.ty()) >> u64::from(8 * byte);
                (dst, x.is_nan().select(resized_nan(bare.to(layout(from).0), from, to), result))
            }
            ConvertOp::Round { dst, src, byte, ty, rounding, flush } => {
                let whole = integral(self.widened(src, byte, ty, flush), direction(rounding));
                (dst, narrowed(whole, ty, Rounding::Nearest))
            }
            ConvertOp::FloatToInt { dst, src, byte, from, to, rounding, flush, nan_to_zero } => {
                let rounding = direction(rounding);
                // A denormal comes to zero by itself unless it is rounded away.
                let x =
                    self.widened(src, byte, from, flush && matches!(rounding, Rounding::Down | Rounding::Up));
                let result = to_integer(x, to, rounding);
                let top = self.b.constant(holder(to), 1 << (to.bits() - 1));
                (dst, if nan_to_zero { result } else { x.is_nan().select(top, result) })
            }
            ConvertOp::IntToFloat { dst, src, byte, from, to, rounding } => {
                let x =
                    self.int_src(src, holder(from)).field(8 * u32::from(byte), from.bits(), from.signed());
                let (ty, precision) = match to {
                    FloatType::F16 => (Type::I16, 11),
                    FloatType::Bf16 => (Type::I32, 8),
                    FloatType::F32 => (Type::I32, 24),
                    FloatType::F64 => (Type::I64, 53),
                };
                let exact = u64::from(from.bits()) <= precision;
                let rounding = if exact { Rounding::Nearest } else { direction(rounding) };
                let result = match (to, rounding, x.ty()) {
                    // `passes::division` knows when the direction cannot matter.
                    (FloatType::F32, Rounding::Up, Type::I32) => {
                        let directed = rounding::from_integer(x, from.signed(), ty, precision, rounding);
                        let nearest = x.unary(Op::IntToFloat { signed: from.signed() }, ty);
                        self.b.emit(Op::RoundedUp, ty, &[directed, nearest])
                    }
                    _ => rounding::from_integer(x, from.signed(), ty, precision, rounding),
                };
                (dst, if to == FloatType::Bf16 { result >> 16 } else { result })
            }
            ConvertOp::Saturate { dst, src, to } => (dst, saturated(self.word(src), to)),
            ConvertOp::SaturatePack { dst, high, low, rest, bits, signed } => {
                let lane = |src| saturated_to_bits(self.word(src), bits.into(), signed) & ((1 << bits) - 1);
                let rest = if bits == 16 { self.b.word(0) } else { self.word(rest) << u64::from(2 * bits) };
                (dst, rest | lane(high) << u64::from(bits) | lane(low))
            }
            ConvertOp::FloatToBytes { dst, high, low, rest, signed, rounding } => {
                let to = if signed { IntType::S8 } else { IntType::U8 };
                let lane = |src| to_integer(self.float_src(src, Type::I32), to, direction(rounding)) & 0xff;
                (dst, self.word(rest) << 16 | lane(high) << 8 | lane(low))
            }
            ConvertOp::Pack { dst, input, merge, from, to, rounding, relu, finite } => {
                let convert =
                    |x| pack(x, from, to, direction(rounding), relu, finite, self.options.target.family);
                let single = |src| self.float_src(src, Type::I32);
                let packed = match input {
                    PackInput::One(src) => convert(single(src)),
                    PackInput::Two { high, low } => convert(single(low)).pair(convert(single(high))),
                    PackInput::Packed { src, byte } => {
                        let bits = if matches!(from, PackedType::E4m3 | PackedType::E5m2) { 8 } else { 16 };
                        let lane = |index: u32| {
                            let position = u64::from(8 * u32::from(byte) + index * bits);
                            let lane = (self.bits(src, Type::I32) >> position).to(Type::of_bytes(bits / 8));
                            convert(if bits == 16 { signed_as(lane, src) } else { lane })
                        };
                        lane(0).pair(lane(1))
                    }
                };
                let merged = merge.map(|(src, half)| {
                    let upper = self.word(src) >> if half == Half::High { 16 } else { 0 };
                    packed.to(Type::I16).pair(upper.to(Type::I16))
                });
                (dst, merged.unwrap_or(packed))
            }
        };
        self.write(dst, result);
        Ok(())
    }

    /// A float source as a single or double. `flush` applies to one that was a single.
    fn widened(&self, src: Src, byte: u8, ty: FloatType, flush: bool) -> Value<'b> {
        let half = || signed_as((self.bits(src, Type::I32) >> u64::from(8 * byte)).to(Type::I16), src);
        match ty {
            FloatType::F16 => half().float_resize(Type::I32),
            FloatType::Bf16 => rounding::from_bfloat(half()),
            FloatType::F32 => flushed_if(self.float_src(src, Type::I32), flush),
            FloatType::F64 => self.float_src(src, Type::I64),
        }
    }
}

/// The type that holds a format, and the bits of its fraction.
fn layout(ty: FloatType) -> (Type, u64) {
    match ty {
        FloatType::F16 => (Type::I16, 10),
        FloatType::Bf16 => (Type::I16, 7),
        FloatType::F32 => (Type::I32, 23),
        FloatType::F64 => (Type::I64, 52),
    }
}

/// To or from a double, a NaN keeps its sign and the top of its payload, and is quieted.
fn resized_nan(nan: Value<'_>, from: FloatType, to: FloatType) -> Value<'_> {
    let ((_, had), (ty, has)) = (layout(from), layout(to));
    let payload = (nan.to(Type::I64) << (64 - had) >> (64 - has)).to(ty);
    let quiet = ty.ones() >> has << (has - 1);
    nan.is_negative().to(ty) << u64::from(ty.bits() - 1) | payload | quiet
}

/// From a single or double.
fn narrowed(x: Value<'_>, to: FloatType, rounding: Rounding) -> Value<'_> {
    let single = || if x.ty() == Type::I64 { rounding::to_odd_single(x) } else { x };
    match to {
        FloatType::F16 => rounding::narrow(single(), Type::I16, rounding),
        FloatType::Bf16 => rounding::to_bfloat(single(), rounding),
        FloatType::F32 if x.ty() == Type::I64 => rounding::narrow(x, Type::I32, rounding),
        FloatType::F32 => x,
        FloatType::F64 => x.float_resize(Type::I64),
    }
}

fn integral(x: Value<'_>, rounding: Rounding) -> Value<'_> {
    Value::float(FloatOp::Round, FloatMode { rounding, ..x.format().nearest() }, &[x])
}

/// Saturates, and gives 0 for NaN.
fn to_integer(x: Value<'_>, to: IntType, rounding: Rounding) -> Value<'_> {
    let whole = if rounding == Rounding::Zero { x } else { integral(x, rounding) };
    match to.bits() {
        ..32 => saturated(whole.unary(Op::FloatToInt { signed: true }, Type::I32), to),
        _ => whole.unary(Op::FloatToInt { signed: to.signed() }, holder(to)),
    }
}

/// One value of `F2FP`.
fn pack<'b>(
    x: Value<'b>,
    from: PackedType,
    to: PackedType,
    rounding: Rounding,
    relu: bool,
    finite: bool,
    family: &Family,
) -> Value<'b> {
    let x = match from {
        PackedType::F32 | PackedType::Tf32 => x,
        PackedType::F16 => x.float_resize(Type::I32),
        PackedType::Bf16 => rounding::from_bfloat(x),
        PackedType::E4m3 => Tiny::E4M3.widen(x).float_resize(Type::I32),
        PackedType::E5m2 => Tiny::E5M2.widen(x).float_resize(Type::I32),
    };
    let positive = x.float_compare(Outcomes::GREATER | Outcomes::UNORDERED, 0);
    let x = if relu { positive.select(x, 0) } else { x };
    let (result, infinity, last_place) = match to {
        PackedType::F32 => (x, 0x7f80_0000, 1),
        PackedType::Tf32 => (rounding::shorten(x, 13, rounding), 0x7f80_0000, 1 << 13),
        PackedType::F16 => (rounding::narrow(x, Type::I16, rounding), 0x7c00, 1),
        PackedType::Bf16 => (rounding::to_bfloat(x, rounding), 0x7f80, 1),
        PackedType::E4m3 => return Tiny::E4M3.round(x, family),
        PackedType::E5m2 => return Tiny::E5M2.round(x, family),
    };
    let overflowed = (result & nan_like(result)).equals(infinity);
    if finite { overflowed.select(result - last_place, result) } else { result }
}
