//! The formats of the elements of dot products and matrices.

use super::float::{Rounding, narrow_bits, power_of_two};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    F32,
    F16,
    Bf16,
    /// AMD's fp8. It has no infinity, and one NaN of each sign.
    E4M3,
    /// AMD's bf8.
    E5M2,
    I32,
    I8,
    I4,
}

/// A float, with the exponent that its field gives. A denormal has the lowest normal one.
#[derive(Clone, Copy, Default)]
pub struct Unpacked {
    pub value: f64,
    pub exponent: i64,
}

impl Element {
    /// The bits of the exponent and of the fraction.
    #[inline(always)]
    pub fn widths(self) -> (u32, u32) {
        match self {
            Self::F32 | Self::I32 => (8, 23),
            Self::F16 => (5, 10),
            Self::Bf16 => (8, 7),
            Self::E4M3 | Self::I8 => (4, 3),
            Self::E5M2 => (5, 2),
            Self::I4 => (2, 1),
        }
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        1 + self.widths().0 + self.widths().1
    }

    #[inline(always)]
    pub fn lowest_exponent(self) -> i64 {
        2 - (1 << (self.widths().0 - 1))
    }

    /// The float in the low bits of a word.
    #[inline(always)]
    pub fn unpack(self, word: u32) -> Unpacked {
        let (exponent_bits, fraction_bits) = self.widths();
        let (highest, full) = ((1 << exponent_bits) - 1, (1 << fraction_bits) - 1);
        let (field, fraction) = (word >> fraction_bits & highest, word & full);
        let exponent = i64::from(field.max(1)) - 1 + self.lowest_exponent();
        let significand = (fraction | u32::from(field != 0) << fraction_bits) as i32;
        let finite = f64::from(significand) * power_of_two(exponent as i32 - fraction_bits as i32);
        let beyond = if fraction == 0 { f64::INFINITY } else { f64::NAN };
        let is_beyond = (field == highest) & ((self != Self::E4M3) | (fraction == full));
        let sign = u64::from(word >> (self.bits() - 1) & 1) << 63;
        Unpacked { value: f64::from_bits(if is_beyond { beyond } else { finite }.to_bits() | sign), exponent }
    }

    /// The nearest float. What is too large for E4M3 becomes its NaN.
    #[inline(always)]
    pub fn round(self, value: f64) -> u32 {
        let (exponent_bits, fraction_bits) = self.widths();
        match self {
            Self::F32 => (value as f32).to_bits(),
            // With one more bit of exponent, its highest field is an ordinary one.
            Self::E4M3 => {
                let wider = narrow_bits(value.abs() / 256.0, 5, 3, Rounding::Nearest).min(0x7f);
                u32::from(value.is_sign_negative()) << 7 | wider as u32
            }
            _ => narrow_bits(value, exponent_bits, fraction_bits, Rounding::Nearest) as u32,
        }
    }
}
