//! The formats of numbers in memory.

use faer::c64;
use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    I8,
    U8,
    U16,
    I32,
    I64,
    E4M3,
    E5M2,
    F16,
    Bf16,
    F32,
    F64,
    /// A complex number is named for the format of each part.
    C16,
    CBf16,
    C32,
    C64,
}

impl Type {
    /// The format of one part.
    pub fn real(self) -> Self {
        match self {
            Self::C16 => Self::F16,
            Self::CBf16 => Self::Bf16,
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            real => real,
        }
    }

    pub fn is_complex(self) -> bool {
        self.real() != self
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 | Self::E4M3 | Self::E5M2 => 1,
            Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::F32 | Self::C16 | Self::CBf16 => 4,
            Self::I64 | Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// The number with which `bytes` start.
    #[inline(always)]
    pub fn decode(self, bytes: &[u8]) -> c64 {
        let part = self.real();
        let imaginary = if self.is_complex() { part.decode_part(&bytes[part.bytes()..]) } else { 0.0 };
        c64::new(part.decode_part(bytes), imaginary)
    }

    #[inline(always)]
    fn decode_part(self, bytes: &[u8]) -> f64 {
        fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
            std::array::from_fn(|index| bytes[index])
        }
        match self.real() {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::U16 => u16::from_le_bytes(first(bytes)).into(),
            Self::I32 => i32::from_le_bytes(first(bytes)).into(),
            Self::I64 => i64::from_le_bytes(first(bytes)) as f64,
            Self::E4M3 => E4M3.decode(bytes[0]),
            Self::E5M2 => f16::from_le_bytes([0, bytes[0]]).into(),
            Self::F16 => f16::from_le_bytes(first(bytes)).into(),
            Self::Bf16 => bf16::from_le_bytes(first(bytes)).into(),
            Self::F32 => f32::from_le_bytes(first(bytes)).into(),
            _ => f64::from_le_bytes(first(bytes)),
        }
    }

    /// Appends a number, rounded to nearest. Formats of one byte saturate, and wider integers wrap.
    #[inline(always)]
    pub fn encode(self, number: c64, bytes: &mut Vec<u8>) {
        self.encode_part(number.re, bytes);
        if self.is_complex() {
            self.encode_part(number.im, bytes);
        }
    }

    #[inline(always)]
    fn encode_part(self, number: f64, bytes: &mut Vec<u8>) {
        match self.real() {
            Self::I8 => bytes.push(number.round_ties_even() as i8 as u8),
            Self::U8 => bytes.push(number.round_ties_even() as u8),
            Self::U16 => bytes.extend((number as i64 as u16).to_le_bytes()),
            Self::I32 => bytes.extend((number.round_ties_even() as i64 as i32).to_le_bytes()),
            Self::I64 => bytes.extend((number as i64).to_le_bytes()),
            Self::E4M3 => bytes.push(E4M3.encode(number)),
            Self::E5M2 => bytes.push(E5M2.encode(number)),
            Self::F16 => bytes.extend(f16::from_f64(number).to_le_bytes()),
            Self::Bf16 => bytes.extend(bf16::from_f64(number).to_le_bytes()),
            Self::F32 => bytes.extend((number as f32).to_le_bytes()),
            _ => bytes.extend(number.to_le_bytes()),
        }
    }
}

/// A float of eight bits.
struct Minifloat {
    fraction_bits: i32,
    least_exponent: i32,
    /// The bits of the largest finite number.
    largest: u8,
}

const E4M3: Minifloat = Minifloat { fraction_bits: 3, least_exponent: -6, largest: 0x7e };
const E5M2: Minifloat = Minifloat { fraction_bits: 2, least_exponent: -14, largest: 0x7b };
const MINIFLOAT_NAN: u8 = 0x7f;

impl Minifloat {
    /// Of a finite number or a NaN.
    fn decode(&self, bits: u8) -> f64 {
        let magnitude = i32::from(bits & 0x7f);
        let steps = ((magnitude >> self.fraction_bits) - 1).max(0);
        let significand = magnitude - (steps << self.fraction_bits);
        let value = f64::from(significand) * 2f64.powi(self.least_exponent + steps - self.fraction_bits);
        match bits {
            _ if bits & 0x7f > self.largest => f64::NAN,
            0x80.. => -value,
            _ => value,
        }
    }

    fn encode(&self, number: f64) -> u8 {
        if number.is_nan() {
            return MINIFLOAT_NAN;
        }
        let magnitude = number.abs().min(self.decode(self.largest));
        let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(self.least_exponent);
        let significand = (magnitude * 2f64.powi(self.fraction_bits - exponent)).round_ties_even() as i32;
        let bits = ((exponent - self.least_exponent) << self.fraction_bits) + significand;
        bits as u8 | u8::from(number.is_sign_negative()) << 7
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those of the Open Compute Project's specification of these formats.
    #[test]
    fn eight_bit_floats() {
        assert_eq!(
            [0x7e, 0x08, 0x01, 0xb8].map(|bits| E4M3.decode(bits)),
            [448.0, 0.015625, 0.001953125, -1.0]
        );
        assert_eq!([1e9, 17.0, 19.0, -0.0].map(|number| E4M3.encode(number)), [0x7e, 0x58, 0x5a, 0x80]);
        assert_eq!(
            [f64::INFINITY, 1.0, 2f64.powi(-16)].map(|number| E5M2.encode(number)),
            [0x7b, 0x3c, 0x01]
        );
    }
}
