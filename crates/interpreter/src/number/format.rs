//! Binary floating-point formats: taking values apart, and rounding them back together.

use redden_sass::op::Rounding;
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
}

pub const F64: Format = Format { exponent_bits: 11, fraction_bits: 52 };
pub const F32: Format = Format { exponent_bits: 8, fraction_bits: 23 };
/// The high 19 bits of a single.
pub const TF32: Format = Format { exponent_bits: 8, fraction_bits: 10 };
pub const BF16: Format = Format { exponent_bits: 8, fraction_bits: 7 };
pub const F16: Format = Format { exponent_bits: 5, fraction_bits: 10 };
pub const E5M2: Format = Format { exponent_bits: 5, fraction_bits: 2 };
/// It has no infinity: its top exponent holds numbers, except that all ones is NaN.
pub const E4M3: Format = Format { exponent_bits: 4, fraction_bits: 3 };

/// `significand * 2^exponent`, which may be a zero of either sign.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Finite {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Finite(Finite),
    Infinite { negative: bool },
    Nan,
}

impl Finite {
    #[inline]
    pub fn from_integer(value: i128) -> Self {
        Self { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 }
    }

    /// The exponent of the leading one.
    #[inline]
    pub fn magnitude(self) -> i32 {
        self.exponent + 127 - self.significand.leading_zeros() as i32
    }

    /// The size as a whole number of `2^unit`, which must fit.
    #[inline]
    pub fn in_units(self, unit: i32, rounding: Rounding) -> u128 {
        if unit <= self.exponent {
            return self.significand.unbounded_shl((self.exponent - unit) as u32);
        }
        let dropped = (unit - self.exponent) as u32;
        let kept = self.significand.unbounded_shr(dropped);
        let half = self.significand.unbounded_shr(dropped - 1) & 1 != 0;
        let more = self.significand != 0 && self.significand.trailing_zeros() < dropped - 1;
        let away = match rounding {
            Rounding::Nearest => half && (more || kept & 1 != 0),
            Rounding::Up => (half || more) && !self.negative,
            Rounding::Down => (half || more) && self.negative,
            Rounding::Zero => false,
        };
        kept + u128::from(away)
    }
}

impl Format {
    #[inline]
    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    #[inline]
    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    #[inline]
    pub fn signed(self, negative: bool, size: u64) -> u64 {
        if negative { size | self.sign() } else { size }
    }

    #[inline]
    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    #[inline]
    pub fn largest(self) -> u64 {
        if self == E4M3 { self.sign() - 2 } else { self.sign() - (1 << self.fraction_bits) - 1 }
    }

    #[inline]
    pub fn infinity(self) -> u64 {
        self.largest() + 1
    }

    /// The NaN that NVIDIA's arithmetic makes.
    #[inline]
    pub fn nan(self) -> u64 {
        if self == F64 { 0xfff8 << 48 } else { self.sign() - 1 }
    }

    pub fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits - 1)
    }

    #[inline]
    pub fn is_nan(self, bits: u64) -> bool {
        let size = bits & (self.sign() - 1);
        size > self.infinity() || size == self.sign() - 1
    }

    /// Turns a denormal into a zero of its sign, if `flush`.
    #[inline]
    pub fn flushed(self, bits: u64, flush: bool) -> u64 {
        let denormal = (bits & (self.sign() - 1)) >> self.fraction_bits == 0;
        if flush && denormal { bits & self.sign() } else { bits }
    }

    /// Clamps to [+0, 1]; NaN becomes +0.
    pub fn saturated(self, bits: u64) -> u64 {
        if self.is_nan(bits) || bits & self.sign() != 0 { 0 } else { bits.min(self.one()) }
    }

    /// Gives a number the sign of another value. A NaN stays as it is.
    pub fn with_sign_of(self, bits: u64, other: u64) -> u64 {
        if self.is_nan(bits) { bits } else { (bits & !self.sign()) | (other & self.sign()) }
    }

    /// Raises negative numbers to +0.
    pub fn rectified(self, bits: u64) -> u64 {
        if !self.is_nan(bits) && bits & self.sign() != 0 { 0 } else { bits }
    }

    /// A key that orders all but NaNs, with -0 below +0.
    #[inline]
    fn rank(self, bits: u64) -> i64 {
        let size = (bits & (self.sign() - 1)) as i64;
        if bits & self.sign() != 0 { !size } else { size }
    }

    #[inline]
    pub fn compare(self, a: u64, b: u64) -> Option<Ordering> {
        let zeros = (a | b) & (self.sign() - 1) == 0;
        let ordering = if zeros { Ordering::Equal } else { self.rank(a).cmp(&self.rank(b)) };
        (!self.is_nan(a) && !self.is_nan(b)).then_some(ordering)
    }

    /// The least or greatest. A NaN is passed over, unless both are or `propagate_nan`.
    #[inline]
    pub fn extreme(self, a: u64, b: u64, least: bool, propagate_nan: bool) -> u64 {
        match (self.is_nan(a), self.is_nan(b)) {
            (false, false) if (self.rank(a) < self.rank(b)) == least => a,
            (false, false) => b,
            (false, true) if !propagate_nan => a,
            (true, false) if !propagate_nan => b,
            _ => self.nan(),
        }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> Class {
        let (negative, size) = (bits & self.sign() != 0, bits & (self.sign() - 1));
        if size > self.largest() {
            return if self.is_nan(bits) { Class::Nan } else { Class::Infinite { negative } };
        }
        // Denormals share the exponent of the least normal numbers.
        let steps = (size >> self.fraction_bits).saturating_sub(1);
        Class::Finite(Finite {
            negative,
            significand: (size - (steps << self.fraction_bits)).into(),
            exponent: steps as i32 + self.least_unit(),
        })
    }

    /// The exponent of the least denormal.
    #[inline]
    fn least_unit(self) -> i32 {
        1 - self.bias() - self.fraction_bits as i32
    }

    #[inline]
    pub fn round(self, value: Finite, rounding: Rounding) -> u64 {
        if value.significand == 0 {
            return self.signed(value.negative, 0);
        }
        let unit = (value.magnitude() - self.fraction_bits as i32).max(self.least_unit());
        // The leading one adds to the exponent field, as does a carry out of the rounding.
        let size =
            (((unit - self.least_unit()) as u128) << self.fraction_bits) + value.in_units(unit, rounding);
        let towards_zero = match rounding {
            Rounding::Nearest => false,
            Rounding::Up => value.negative,
            Rounding::Down => !value.negative,
            Rounding::Zero => true,
        };
        let limit = if towards_zero { self.largest() } else { self.infinity() };
        self.signed(value.negative, size.min(limit.into()) as u64)
    }

    #[inline]
    pub fn encode(self, value: Class, rounding: Rounding) -> u64 {
        match value {
            Class::Finite(finite) => self.round(finite, rounding),
            Class::Infinite { negative } => self.signed(negative, self.infinity()),
            Class::Nan => self.nan(),
        }
    }

    /// With `flush`, a value becomes zero if it is below the least normal number when rounded to the full
    /// precision, not to that of a denormal. Doubling it first is enough to give it that precision.
    #[inline]
    pub fn encode_flushed(self, value: Class, rounding: Rounding, flush: bool) -> u64 {
        if let Class::Finite(tiny) = value
            && flush
            && tiny.magnitude() < 1 - self.bias()
        {
            let doubled = self.round(Finite { exponent: tiny.exponent + 1, ..tiny }, rounding) & !self.sign();
            return self.signed(tiny.negative, self.flushed(doubled >> 1, true));
        }
        self.encode(value, rounding)
    }

    /// A NaN keeps its sign and payload only on its way to or from a double.
    #[inline]
    pub fn convert(self, bits: u64, to: Self, rounding: Rounding) -> u64 {
        if self.is_nan(bits) && (self == F64 || to == F64) {
            let payload = bits << (64 - self.fraction_bits) >> (64 - to.fraction_bits);
            return to.signed(bits & self.sign() != 0, to.infinity() | to.quiet_bit() | payload);
        }
        to.encode(self.decode(bits), rounding)
    }

    /// To a whole number in the same format.
    pub fn round_to_whole(self, bits: u64, rounding: Rounding) -> u64 {
        match self.decode(bits) {
            Class::Finite(value) if value.exponent < 0 => self
                .round(Finite { significand: value.in_units(0, rounding), exponent: 0, ..value }, rounding),
            _ => self.convert(bits, self, rounding),
        }
    }

    /// To an integer, exact as far as 2^64 and beyond it otherwise. `None` for NaN.
    #[inline]
    pub fn to_integer(self, bits: u64, rounding: Rounding) -> Option<i128> {
        let (negative, size) = match self.decode(bits) {
            Class::Finite(value) if value.exponent < 64 => {
                (value.negative, value.in_units(0, rounding) as i128)
            }
            Class::Finite(Finite { negative, .. }) | Class::Infinite { negative } => (negative, i128::MAX),
            Class::Nan => return None,
        };
        Some(if negative { -size } else { size })
    }
}
