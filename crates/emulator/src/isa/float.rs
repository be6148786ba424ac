//! IEEE 754 arithmetic on half, single and double precision, in every rounding mode.
//!
//! The host rounds to nearest only. Half and single precision are computed in double precision, rounded
//! to odd so that rounding again is harmless; directed double precision is computed in integers.

pub use super::operation::F16;
use super::operation::{Env, Value};
pub use super::rounding::Rounding;

pub trait Float: Value {
    const FRACTION_BITS: u32;
    const EXPONENT_BITS: u32;
    const SIGN: u64 = 1 << (Self::FRACTION_BITS + Self::EXPONENT_BITS);
    const MIN_NORMAL: u64 = 1 << Self::FRACTION_BITS;
    const INFINITY: u64 = Self::SIGN - Self::MIN_NORMAL;
    const QUIET: u64 = Self::MIN_NORMAL >> 1;
    const BIAS: i32 = (1 << (Self::EXPONENT_BITS - 1)) - 1;
    /// What an invalid operation gives.
    const DEFAULT_NAN: u64 = Self::SIGN | Self::INFINITY | Self::QUIET;

    fn widen(self) -> f64;
    fn narrow(value: f64, rounding: Rounding) -> Self;
    /// The field of the MODE register that governs this format.
    fn rounding(env: Env) -> Rounding;

    /// `(self * b + c) * 2^scale`, rounded once.
    #[inline(always)]
    fn fma_scaled(self, b: Self, c: Self, scale: i32, rounding: Rounding) -> Self {
        let sum = add_to_odd(self.widen() * b.widen(), c.widen(), rounding);
        Self::narrow(sum * power_of_two(scale.clamp(-500, 500)), rounding)
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self, env: Env) -> Self {
        self.fma_scaled(b, c, 0, Self::rounding(env))
    }

    #[inline(always)]
    fn plus(self, b: Self, env: Env) -> Self {
        self.fma(Self::exactly(1.0), b, env)
    }

    #[inline(always)]
    fn minus(self, b: Self, env: Env) -> Self {
        b.fma(Self::exactly(-1.0), self, env)
    }

    #[inline(always)]
    fn times(self, b: Self, env: Env) -> Self {
        self.fma(b, Self::from_raw((self.raw() ^ b.raw()) & Self::SIGN), env)
    }

    #[inline(always)]
    fn ldexp(self, scale: i32, env: Env) -> Self {
        let zero = Self::from_raw(self.raw() & Self::SIGN);
        self.fma_scaled(Self::exactly(1.0), zero, scale, Self::rounding(env))
    }

    #[inline(always)]
    fn convert(value: f64, env: Env) -> Self {
        Self::narrow(value, Self::rounding(env))
    }

    /// For values that need no rounding.
    #[inline(always)]
    fn exactly(value: f64) -> Self {
        Self::narrow(value, Rounding::Nearest)
    }

    #[inline(always)]
    fn magnitude(self) -> u64 {
        self.raw() & (Self::SIGN - 1)
    }

    /// The biased exponent field.
    #[inline(always)]
    fn exponent(self) -> i32 {
        (self.magnitude() >> Self::FRACTION_BITS) as i32
    }

    #[inline(always)]
    fn nan(self) -> bool {
        self.magnitude() > Self::INFINITY
    }

    #[inline(always)]
    fn signalling(self) -> bool {
        self.nan() & (self.raw() & Self::QUIET == 0)
    }

    #[inline(always)]
    fn quieted(self) -> Self {
        Self::from_raw(self.raw() | Self::QUIET)
    }

    #[inline(always)]
    fn flushed(self) -> Self {
        if self.exponent() == 0 { Self::from_raw(self.raw() & Self::SIGN) } else { self }
    }

    /// The smaller, with -0 below +0 and a quiet NaN losing to a number.
    #[inline(always)]
    fn least(self, b: Self, env: Env) -> Self {
        choose(self, b, order(self) < order(b), env)
    }

    #[inline(always)]
    fn greatest(self, b: Self, env: Env) -> Self {
        choose(self, b, order(self) > order(b), env)
    }

    /// IEEE's minimumNumber: any NaN loses to a number.
    #[inline(always)]
    fn least_number(self, b: Self) -> Self {
        quiet(choose(self, b, order(self) < order(b), Env::default()))
    }

    #[inline(always)]
    fn greatest_number(self, b: Self) -> Self {
        quiet(choose(self, b, order(self) > order(b), Env::default()))
    }

    /// IEEE's minimum: any NaN wins, a signalling one first.
    #[inline(always)]
    fn least_or_nan(self, b: Self) -> Self {
        nan_or(self, b, self.least_number(b))
    }

    #[inline(always)]
    fn greatest_or_nan(self, b: Self) -> Self {
        nan_or(self, b, self.greatest_number(b))
    }

    #[inline(always)]
    fn median(self, b: Self, c: Self, env: Env) -> Self {
        let low = self.least(b, env);
        if self.nan() | b.nan() | c.nan() {
            low.least(c, env)
        } else {
            low.greatest(self.greatest(b, env).least(c, env), env)
        }
    }

    /// The bit of `v_cmp_class` that describes this value.
    #[inline(always)]
    fn class(self) -> u32 {
        let magnitude = self.magnitude();
        let rank = u32::from(magnitude > 0)
            + u32::from(magnitude >= Self::MIN_NORMAL)
            + u32::from(magnitude >= Self::INFINITY);
        let signed = if self.raw() & Self::SIGN == 0 { 6 + rank } else { 5 - rank };
        1 << if self.nan() { u32::from(!self.signalling()) } else { signed }
    }

    /// As C's `frexp`.
    fn frexp(self) -> (Self, i32) {
        if self.magnitude() == 0 || self.magnitude() >= Self::INFINITY {
            return (self, 0);
        }
        let shift = self.magnitude().leading_zeros().saturating_sub(63 - Self::FRACTION_BITS);
        let fraction = (self.magnitude() << shift) & (Self::MIN_NORMAL - 1);
        let half = ((Self::BIAS - 1) as u64) << Self::FRACTION_BITS;
        let exponent = self.exponent().max(1) - shift as i32 - (Self::BIAS - 1);
        (Self::from_raw(self.raw() & Self::SIGN | half | fraction), exponent)
    }

    /// `self - floor(self)`, kept below one.
    fn fraction(self, env: Env) -> Self {
        let difference = self.minus(Self::exactly(self.widen().floor()), env);
        if difference.widen() >= 1.0 { Self::from_raw(difference.raw() - 1) } else { difference }
    }

    /// The `clamp` modifier.
    fn saturated(self, nan_to_zero: bool) -> Self {
        match self.widen() {
            value if value > 1.0 => Self::exactly(1.0),
            value if value > 0.0 || (value.is_nan() && !nan_to_zero) => self,
            _ => Self::from_raw(0),
        }
    }
}

#[inline(always)]
fn order<F: Float>(value: F) -> u64 {
    value.raw() ^ if value.raw() & F::SIGN == 0 { F::SIGN } else { F::SIGN | (F::SIGN - 1) }
}

#[inline(always)]
fn choose<F: Float>(a: F, b: F, prefer_a: bool, env: Env) -> F {
    let number = if b.nan() | (prefer_a & !a.nan()) { a } else { b };
    let unless_b = if env.ieee & b.signalling() { b.quieted() } else { number };
    if env.ieee & a.signalling() { a.quieted() } else { unless_b }
}

#[inline(always)]
fn quiet<F: Float>(value: F) -> F {
    if value.nan() { value.quieted() } else { value }
}

#[inline(always)]
fn nan_or<F: Float>(a: F, b: F, number: F) -> F {
    let unless_a = if b.nan() { b } else { number };
    quiet(if a.signalling() | a.nan() & !b.signalling() { a } else { unless_a })
}

#[inline(always)]
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// `a + b`, with the last bit set if the sum is inexact. `rounding` only decides the sign of a zero.
#[inline(always)]
fn add_to_odd(a: f64, b: f64, rounding: Rounding) -> f64 {
    let sum = if rounding == Rounding::Down && a + b == 0.0 { -(-a - b) } else { a + b };
    let from_b = sum - a;
    let error = (a - (sum - from_b)) + (b - from_b);
    let inexact = error.abs() > 0.0;
    let overshot = inexact & ((error < 0.0) != (sum < 0.0));
    f64::from_bits(sum.to_bits().wrapping_sub(overshot.into()) | u64::from(inexact))
}

/// Rounds to a narrower format with these field widths.
#[inline(always)]
pub fn narrow_bits(value: f64, exponent_bits: u32, fraction_bits: u32, rounding: Rounding) -> u64 {
    let negative = value.is_sign_negative();
    let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
    let fraction = value.to_bits() & (f64::MIN_NORMAL - 1);
    let significand = fraction | u64::from(value.exponent() != 0) << 52;
    let exponent = i64::from(value.exponent()) - 1023 + (1 << (exponent_bits - 1)) - 1;
    let dropped = (52 - i64::from(fraction_bits) + (1 - exponent).max(0)).min(62);
    let (increment, limit) = match rounding {
        Rounding::Nearest => ((1 << (dropped - 1)) - 1 + (significand >> dropped & 1), infinity),
        _ if rounding.is_away_from_zero(negative) => ((1 << dropped) - 1, infinity),
        _ => (0, infinity - 1),
    };
    let rounded = (((exponent.max(1) - 1) as u64) << fraction_bits) + ((significand + increment) >> dropped);
    let payload = if value.is_nan() { (fraction | f64::QUIET) >> (52 - fraction_bits) } else { 0 };
    let magnitude = if value.is_finite() { rounded.min(limit) } else { infinity | payload };
    u64::from(negative) << (exponent_bits + fraction_bits) | magnitude
}

impl Float for F16 {
    const FRACTION_BITS: u32 = 10;
    const EXPONENT_BITS: u32 = 5;

    #[inline(always)]
    fn widen(self) -> f64 {
        let bits = u32::from(self.0);
        let shifted = (bits & 0x7fff) << 13;
        let magnitude = match bits & 0x7c00 {
            0 => ((bits & 0x3ff) as f32 / (1 << 24) as f32).to_bits(),
            // A NaN comes out quiet, also where Rust leaves out a conversion to double and back.
            0x7c00 => shifted | 0x7f80_0000 | u32::from(bits & 0x3ff != 0) << 22,
            _ => shifted + (112 << 23),
        };
        f32::from_bits((bits & 0x8000) << 16 | magnitude).into()
    }

    #[inline(always)]
    fn narrow(value: f64, rounding: Rounding) -> Self {
        Self(narrow_bits(value, 5, 10, rounding) as u16)
    }

    #[inline(always)]
    fn rounding(env: Env) -> Rounding {
        env.round_double
    }
}

/// Uses the host's instructions when rounding to nearest.
macro_rules! native_arithmetic {
    () => {
        #[inline(always)]
        fn fma(self, b: Self, c: Self, env: Env) -> Self {
            match Self::rounding(env) {
                Rounding::Nearest => self.mul_add(b, c),
                directed => self.fma_scaled(b, c, 0, directed),
            }
        }

        #[inline(always)]
        fn plus(self, b: Self, env: Env) -> Self {
            if Self::rounding(env) == Rounding::Nearest { self + b } else { self.fma(1.0, b, env) }
        }

        #[inline(always)]
        fn times(self, b: Self, env: Env) -> Self {
            let zero = Self::from_raw((self.raw() ^ b.raw()) & Self::SIGN);
            if Self::rounding(env) == Rounding::Nearest { self * b } else { self.fma(b, zero, env) }
        }
    };
}

impl Float for f32 {
    const FRACTION_BITS: u32 = 23;
    const EXPONENT_BITS: u32 = 8;

    native_arithmetic!();

    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn narrow(value: f64, rounding: Rounding) -> Self {
        match rounding {
            Rounding::Nearest => value as f32,
            directed => Self::from_raw(narrow_bits(value, 8, 23, directed)),
        }
    }

    #[inline(always)]
    fn rounding(env: Env) -> Rounding {
        env.round_single
    }
}

impl Float for f64 {
    const FRACTION_BITS: u32 = 52;
    const EXPONENT_BITS: u32 = 11;

    native_arithmetic!();

    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }

    #[inline(always)]
    fn narrow(value: f64, _: Rounding) -> Self {
        value
    }

    #[inline(always)]
    fn rounding(env: Env) -> Rounding {
        env.round_double
    }

    #[inline(never)]
    fn fma_scaled(self, b: Self, c: Self, scale: i32, rounding: Rounding) -> Self {
        if !(self.is_finite() && b.is_finite() && c.is_finite()) {
            return self.mul_add(b, c);
        }
        let (x, y) = (Exact::of(self), Exact::of(b));
        let product = Exact {
            negative: x.negative != y.negative,
            significand: x.significand * y.significand,
            exponent: x.exponent + y.exponent,
        };
        let mut sum = product.add(Exact::of(c), rounding);
        sum.exponent += scale.clamp(-5000, 5000);
        sum.round(rounding)
    }
}

/// `significand * 2^exponent`. The last bit may stand for lost bits far below the rounding position.
#[derive(Clone, Copy)]
struct Exact {
    negative: bool,
    significand: u128,
    exponent: i32,
}

impl Exact {
    fn of(value: f64) -> Self {
        let significand = value.to_bits() & (f64::MIN_NORMAL - 1) | u64::from(value.exponent() != 0) << 52;
        let exponent = value.exponent().max(1) - 1075;
        Self { negative: value.is_sign_negative(), significand: significand.into(), exponent }
    }

    /// Moves the leading bit to bit 125, or a zero below every other number.
    fn normalised(self) -> Self {
        let shift = self.significand.leading_zeros() - 2;
        let exponent = if self.significand == 0 { i32::MIN / 2 } else { self.exponent - shift as i32 };
        Self { significand: self.significand << shift, exponent, ..self }
    }

    fn add(self, other: Self, rounding: Rounding) -> Self {
        let (a, b) = (self.normalised(), other.normalised());
        let (large, small) =
            if (a.exponent, a.significand) >= (b.exponent, b.significand) { (a, b) } else { (b, a) };
        let aligned = shift_sticky(small.significand, (large.exponent - small.exponent) as u32);
        if large.negative == small.negative {
            return Self { significand: large.significand + aligned, ..large };
        }
        let significand = large.significand - aligned;
        let negative = if significand == 0 { rounding == Rounding::Down } else { large.negative };
        Self { negative, significand, exponent: large.exponent }
    }

    fn round(self, rounding: Rounding) -> f64 {
        let sign = u64::from(self.negative) << 63;
        if self.significand == 0 {
            return f64::from_bits(sign);
        }
        let lead = self.significand.leading_zeros();
        let exponent = self.exponent + 127 - lead as i32 + 1023;
        // Keeps 53 bits, fewer for a denormal, and two more to round by.
        let kept = shift_sticky(self.significand << lead, 73 + (1 - exponent).max(0) as u32) as u64;
        let (increment, limit) = match rounding {
            Rounding::Nearest => (1 + (kept >> 2 & 1), f64::INFINITY),
            _ if rounding.is_away_from_zero(self.negative) => (3, f64::INFINITY),
            _ => (0, f64::MAX),
        };
        let rounded = (((exponent.clamp(1, 2048) - 1) as u64) << 52) + ((kept + increment) >> 2);
        f64::from_bits(sign | rounded.min(limit.to_bits()))
    }
}

fn shift_sticky(value: u128, shift: u32) -> u128 {
    let kept = value.checked_shr(shift).unwrap_or(0);
    kept | u128::from(kept.checked_shl(shift).unwrap_or(0) != value)
}
