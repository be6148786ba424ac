//! The formats of a buffer's elements and an image's texels.

use redden_target::Isa;

use crate::isa::Row;
use crate::isa::float::{F16, Float, Rounding};

#[derive(Clone, Copy)]
enum Number {
    UnsignedFraction,
    SignedFraction,
    UnsignedScaled,
    SignedScaled,
    Unsigned,
    Signed,
    Real,
}
use Number::*;

const NUMBERS: [Number; 7] =
    [UnsignedFraction, SignedFraction, UnsignedScaled, SignedScaled, Unsigned, Signed, Real];

#[derive(Clone, Copy)]
pub struct Format {
    bits: u32,
    channels: u32,
    number: Number,
    /// For each of the four components: 0, 1, or 4 plus the number of a channel.
    selects: [u32; 4],
}

impl Format {
    /// `selects` has three bits for each component. Packed formats are left out.
    pub fn new(isa: Isa, code: u32, selects: u32) -> Option<Self> {
        // RDNA2 has 14 more of those before the formats of four bytes.
        let code = if isa == Isa::Gfx10 && code >= 30 {
            code.checked_sub(14).filter(|&code| code >= 42)?
        } else {
            code
        };
        let (first, bits, channels) = match code {
            1..=6 => (1, 8, 1),
            7..=13 => (7, 16, 1),
            14..=19 => (14, 8, 2),
            20..=22 => (20, 32, 1),
            23..=29 => (23, 16, 2),
            42..=47 => (42, 8, 4),
            48..=50 => (48, 32, 2),
            51..=57 => (51, 16, 4),
            58..=60 => (58, 32, 3),
            61..=63 => (61, 32, 4),
            _ => return None,
        };
        let number = NUMBERS[(code - first) as usize + if bits == 32 { 4 } else { 0 }];
        let selects = [0, 3, 6, 9].map(|shift| selects >> shift & 7);
        let exist = selects.iter().all(|&select| select < 2 || (4..4 + channels).contains(&select));
        exist.then_some(Self { bits, channels, number, selects })
    }

    pub fn bytes(self) -> u32 {
        self.bits / 8 * self.channels
    }

    /// Whether its components become floats.
    pub fn can_be_filtered(self) -> bool {
        !matches!(self.number, Unsigned | Signed)
    }

    /// One component of the elements that lie in `words` as they did in memory.
    pub fn component(self, words: &[Row; 4], component: usize) -> Row {
        let select = self.selects[component];
        Row::from_fn(|lane| match select.checked_sub(4).map(|channel| channel * self.bits) {
            Some(at) => self.number.widen(words[at as usize / 32].0[lane] >> (at % 32), self.bits),
            None => select * self.number.one(),
        })
    }

    /// Elements as they are to lie in memory.
    pub fn pack(self, components: &[Row; 4]) -> [Row; 4] {
        let mut words = [Row::default(); 4];
        for (component, select) in components.iter().zip(self.selects) {
            let Some(at) = select.checked_sub(4).map(|channel| channel * self.bits) else { continue };
            for (word, &value) in words[at as usize / 32].0.iter_mut().zip(&component.0) {
                *word |= (self.number.narrow(value, self.bits) & u32::MAX >> (32 - self.bits)) << (at % 32);
            }
        }
        words
    }
}

impl Number {
    /// The component is in the low bits of `word`.
    fn widen(self, word: u32, bits: u32) -> u32 {
        let spare = 32 - bits;
        let (unsigned, signed) = (word << spare >> spare, (word << spare) as i32 >> spare);
        match self {
            UnsignedFraction => (unsigned as f32 / (u32::MAX >> spare) as f32).to_bits(),
            SignedFraction => (signed as f32 / (i32::MAX >> spare) as f32).max(-1.0).to_bits(),
            UnsignedScaled => (unsigned as f32).to_bits(),
            SignedScaled => (signed as f32).to_bits(),
            Real if bits == 16 => (F16(word as u16).widen() as f32).to_bits(),
            Unsigned | Real => unsigned,
            Signed => signed as u32,
        }
    }

    /// What does not fit is clamped.
    fn narrow(self, word: u32, bits: u32) -> u32 {
        let (most, most_signed, real) =
            (u32::MAX >> (32 - bits), i32::MAX >> (32 - bits), f32::from_bits(word));
        let signed = |value: i32| value.clamp(!most_signed, most_signed) as u32;
        match self {
            UnsignedFraction => (real.clamp(0.0, 1.0) * most as f32).round_ties_even() as u32,
            SignedFraction => signed((real.clamp(-1.0, 1.0) * most_signed as f32).round_ties_even() as i32),
            UnsignedScaled => most.min(real as u32),
            SignedScaled => signed(real as i32),
            Real if bits == 16 => F16::narrow(real.into(), Rounding::Zero).0.into(),
            Unsigned | Real => most.min(word),
            Signed => signed(word as i32),
        }
    }

    fn one(self) -> u32 {
        if matches!(self, Unsigned | Signed) { 1 } else { 1.0_f32.to_bits() }
    }
}
