//! The float formats that a word of memory may hold.

use half::{bf16, f16};

use crate::analysis::Roles;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    F64,
    F32,
    F16,
    Bf16,
}

impl Format {
    /// The formats among some roles, widest first.
    pub fn among(roles: Roles) -> impl Iterator<Item = Self> {
        [(Roles::F64, Self::F64), (Roles::F32, Self::F32), (Roles::F16, Self::F16), (Roles::BF16, Self::Bf16)]
            .into_iter()
            .filter_map(move |(role, format)| roles.any(role).then_some(format))
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::F64 => 8,
            Self::F32 => 4,
            Self::F16 | Self::Bf16 => 2,
        }
    }

    pub fn fraction_bits(self) -> i32 {
        match self {
            Self::F64 => 52,
            Self::F32 => 23,
            Self::F16 => 10,
            Self::Bf16 => 7,
        }
    }

    /// The distance from 1 to the next number.
    #[inline(always)]
    pub fn epsilon(self) -> f64 {
        1.0 / (1u64 << self.fraction_bits()) as f64
    }

    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f64(),
        }
    }

    #[inline(always)]
    pub fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    pub fn quiet_nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    /// Whether it is a NaN that NVIDIA's arithmetic or library makes from nothing, and so carries no one's payload.
    pub fn is_default_nan(self, bits: u64) -> bool {
        let greatest = self.magnitude(u64::MAX);
        self.magnitude(bits) == self.quiet_nan() || (bits == greatest && self != Self::F64)
    }

    #[inline(always)]
    pub fn magnitude(self, bits: u64) -> u64 {
        bits & u64::MAX >> (65 - 8 * self.bytes())
    }

    fn infinity(self) -> u64 {
        self.magnitude(u64::MAX << self.fraction_bits())
    }

    /// The shortest decimal that reads back as this number.
    pub fn show(self, bits: u64) -> String {
        let value = self.decode(bits);
        if self == Self::F64 { format!("{value:?}") } else { format!("{:?}", value as f32) }
    }

    #[inline(always)]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F16 => f16::from_f64(value).to_bits().into(),
            Self::Bf16 => bf16::from_f64(value).to_bits().into(),
        }
    }
}
