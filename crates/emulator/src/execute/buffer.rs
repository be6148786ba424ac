//! Loads from a buffer whose descriptor gives the format of its elements.

use super::global::Request;
use super::{Outcome, State, Surroundings, stop};
use crate::FaultKind;
use crate::isa::float::{F16, Float};
use crate::isa::{Row, Transfer, each_lane};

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

/// The bits of a component, the components, and what they hold. Packed formats are left out.
fn format(code: u32) -> Option<(u32, u32, Number)> {
    let (first, bits, components) = match code {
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
    Some((bits, components, NUMBERS[(code - first) as usize + if bits == 32 { 4 } else { 0 }]))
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

    fn one(self) -> u32 {
        if matches!(self, Unsigned | Signed) { 1 } else { 1.0_f32.to_bits() }
    }
}

/// An element beyond the buffer's end reads as zeros.
#[inline(never)]
pub fn load(
    transfer: &Transfer,
    (elements, descriptor): (u8, u8),
    index: u8,
    state: &mut State,
    around: &mut Surroundings,
) -> Outcome {
    let [low, high, count, layout] = [0, 1, 2, 3].map(|word| state.sgpr(descriptor + word));
    let (base, stride) = (u64::from(high & 0xffff) << 32 | u64::from(low), u64::from(high >> 16 & 0x3fff));
    // Swizzles, the lane as an index, other checks of the range, and other types of resource.
    let is_plain = high >> 30 == 0 && layout & 0xe080_0000 == 0 && stride != 0;
    let selects = [0, 3, 6, 9].map(|shift| layout >> shift & 7);
    let exists =
        |components| selects.iter().all(|&select| select < 2 || (4..4 + components).contains(&select));
    let Some((bits, components, number)) =
        format(layout >> 12 & 63).filter(|format| is_plain && exists(format.1))
    else {
        let what = format!("the buffer descriptor {:08x?}", [low, high, count, layout]);
        return stop(FaultKind::Unsupported(what), None);
    };
    let (exec, elements, bytes) = (state.exec(), *state.vgpr(elements), bits / 8 * components);
    let request = Request {
        addresses: elements.0.map(|element| base + u64::from(element) * stride),
        lanes: each_lane(exec).filter(|&lane| elements.0[lane] < count).fold(0, |set, lane| set | 1 << lane),
        bytes,
        coherent: transfer.coherent,
        index,
    };
    let mut words = [Row::default(); 4];
    around.port.load(&request, &mut words[..bytes.div_ceil(4) as usize])?;
    let targets = &mut state.vgprs[transfer.first.register.into()..][..transfer.words()];
    for (target, select) in targets.iter_mut().zip(selects) {
        let value = |lane: usize| match select.checked_sub(4).map(|component| component * bits) {
            Some(at) => number.widen(words[at as usize / 32].0[lane] >> (at % 32), bits),
            None => select * number.one(),
        };
        target.merge(&Row::from_fn(value), exec, u32::MAX);
    }
    Ok(())
}
