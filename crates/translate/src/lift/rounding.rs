//! Conversions in the rounding directions and formats that the targets lack, from operations that they have.

use redden_target::Family;

use crate::ir::{FloatOp, Format, IntUnary, Op, Outcomes, Rounding, Type, Value, single};

/// Whether a direction rounds a value of this sign away from zero.
fn away(negative: Value<'_>, rounding: Rounding) -> Value<'_> {
    match rounding {
        Rounding::Down => negative,
        Rounding::Up => !negative,
        Rounding::Nearest | Rounding::Zero => negative.builder.truth(false),
    }
}

/// To a narrower IEEE format: the nearest value, or its neighbour if that lies on the wrong side.
pub(super) fn narrow(x: Value<'_>, to: Type, rounding: Rounding) -> Value<'_> {
    let nearest = x.float_resize(to);
    if rounding == Rounding::Nearest {
        return nearest;
    }
    let lies = |side| nearest.float_resize(x.ty()).magnitude().float_compare(side, x.magnitude()).to(to);
    away(x.is_negative(), rounding).select(nearest + lies(Outcomes::LESS), nearest - lies(Outcomes::GREATER))
}

/// A double as a single whose last bit says whether anything was lost, so that it can be rounded again.
pub(super) fn to_odd_single(x: Value<'_>) -> Value<'_> {
    let truncated = narrow(x, Type::I32, Rounding::Zero);
    truncated
        | truncated.float_resize(Type::I64).float_compare(Outcomes::LESS | Outcomes::GREATER, x).to(Type::I32)
}

/// Rounds off the low `dropped` bits of a single, which gives bfloat16 or tf32. They are left as zeros.
pub(super) fn shorten(x: Value<'_>, dropped: u64, rounding: Rounding) -> Value<'_> {
    let (mask, is_nan, x) = ((1 << dropped) - 1, x.is_nan(), x.any_nan());
    let raised = match rounding {
        Rounding::Nearest => x + (x >> dropped & 1) + (mask >> 1),
        _ => away(x.is_negative(), rounding).select(x + mask, x),
    };
    is_nan.select(x.builder.word(0x7fff_ffff), raised) & !mask
}

pub(super) fn to_bfloat(x: Value<'_>, rounding: Rounding) -> Value<'_> {
    (shorten(x, 16, rounding) >> 16).to(Type::I16)
}

pub(super) fn from_bfloat(x: Value<'_>) -> Value<'_> {
    x.to(Type::I32) << 16
}

/// An integer of 32 or 64 bits as a float with `precision` significant bits, held in `to`.
pub(super) fn from_integer(
    x: Value<'_>,
    signed: bool,
    to: Type,
    precision: u64,
    rounding: Rounding,
) -> Value<'_> {
    let (b, format) = (x.builder, Format::of(to));
    let stored = u64::from(format.infinity().trailing_zeros()) + 1;
    if precision == stored && (rounding == Rounding::Nearest || u64::from(x.ty().bits()) <= precision) {
        return x.unary(Op::IntToFloat { signed }, to);
    }
    let negative = if signed { x.is_negative() } else { b.truth(false) };
    let size = if signed { x.int_unary(IntUnary::Abs) } else { x };
    // The bits beyond the precision are cut off first, which makes the conversion exact.
    let zeros = size.int_unary(IntUnary::LeadingZeros).umin(u64::from(x.ty().bits()) - 1);
    let beyond = b.constant(x.ty(), x.ty().ones() >> precision) >> zeros;
    let (kept, lost) = (size & !beyond, size & beyond);
    let half = (beyond >> 1) + 1;
    let up = match rounding {
        Rounding::Nearest => lost.above(half) | lost.equals(half) & (kept & (beyond + 1)).differs(0),
        _ => away(negative, rounding) & lost.differs(0),
    };
    let exact = kept.unary(Op::IntToFloat { signed: false }, to);
    let mut result = exact + (up.to(to) << (stored - precision));
    if format == Format::F16 {
        let largest = away(negative, rounding).to(to) + (format.infinity() - 1);
        result = result.umin(largest);
    }
    negative.select(result | format.sign(), result)
}

/// An eight-bit float.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tiny {
    fraction_bits: u64,
    bias: i32,
    largest: f32,
}

impl Tiny {
    pub const E4M3: Self = Self { fraction_bits: 3, bias: 7, largest: 448.0 };
    pub const E5M2: Self = Self { fraction_bits: 2, bias: 15, largest: 57344.0 };

    /// From a single, to nearest, saturating at the largest finite value.
    pub fn round<'b>(self, x: Value<'b>, family: &Family) -> Value<'b> {
        let (is_nan, x) = (x.is_nan(), x.any_nan());
        let size = (x & 0x7fff_ffff).umin(single(self.largest));
        let magnitude = match family.has_tiny_floats {
            true => size.unary(Op::ToTiny { is_e5m2: self == Self::E5M2 }, Type::I32),
            false => self.round_magnitude(size),
        };
        is_nan.select(x.builder.word(0x7f), magnitude | x >> 24 & 0x80).to(Type::I8)
    }

    fn round_magnitude(self, size: Value<'_>) -> Value<'_> {
        let dropped = 23 - self.fraction_bits;
        let normal =
            (shorten(size, dropped, Rounding::Nearest) - (((127 - self.bias) as u64) << 23)) >> dropped;
        // Adding a number whose last place is the smallest denormal does the rounding.
        let magic = single(2f32.powi(1 - self.bias + dropped as i32));
        let denormal = size.float_with(FloatOp::Add, magic).any_nan() - magic;
        size.below(single(2f32.powi(1 - self.bias))).select(denormal, normal)
    }

    /// To a half, which holds every value.
    pub fn widen(self, x: Value<'_>) -> Value<'_> {
        let x = x.to(Type::I16);
        let placed = (x & 0x7f) << (10 - self.fraction_bits) | (x & 0x80) << 8;
        let scaled = placed.float_with(FloatOp::Mul, ((30 - self.bias) as u64) << 10);
        (scaled.is_nan() | (x & 0x7f).equals(0x7f)).select(x.builder.constant(Type::I16, 0x7fff), scaled)
    }
}
