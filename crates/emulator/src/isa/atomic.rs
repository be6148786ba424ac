//! What atomic instructions do to the value in memory.

use super::Element;
use super::float::Float;
use super::operation::Env;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Swap,
    CompareSwap,
    Add,
    Subtract,
    SubtractFrom,
    SubtractToZero,
    SubtractIfAble,
    Increment,
    Decrement,
    Wrap,
    MinSigned,
    MaxSigned,
    MinUnsigned,
    MaxUnsigned,
    And,
    Or,
    Xor,
    MaskOr,
    FloatAdd,
    FloatMin,
    FloatMax,
    FloatCompareSwap,
    /// RDNA4's, outside LDS.
    FloatAddUnflushed,
    MinNumber,
    MaxNumber,
    HalvesAdd,
    BrainsAdd,
}

/// Which denormals a float atomic treats as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flush {
    pub inputs: bool,
    pub result: bool,
}

impl Atomic {
    pub fn takes_second_operand(self) -> bool {
        matches!(self, Self::CompareSwap | Self::FloatCompareSwap | Self::MaskOr | Self::Wrap)
    }

    /// The new value. Operands are zero-extended, and bits of the result beyond `bytes` mean nothing.
    #[inline]
    pub fn apply(self, bytes: u32, old: u64, [data, second]: [u64; 2], flush: Flush) -> u64 {
        let signed = |value: &u64| (*value << (64 - 8 * bytes)) as i64;
        match self {
            Self::Swap => data,
            Self::CompareSwap if old == second => data,
            Self::CompareSwap => old,
            Self::Add => old.wrapping_add(data),
            Self::Subtract => old.wrapping_sub(data),
            Self::SubtractFrom => data.wrapping_sub(old),
            Self::SubtractToZero => old.saturating_sub(data),
            Self::SubtractIfAble => old.checked_sub(data).unwrap_or(old),
            Self::Increment if old >= data => 0,
            Self::Increment => old + 1,
            Self::Decrement if old == 0 || old > data => data,
            Self::Decrement => old - 1,
            Self::Wrap => old.checked_sub(data).unwrap_or(old.wrapping_add(second)),
            Self::MinSigned => std::cmp::min_by_key(old, data, signed),
            Self::MaxSigned => std::cmp::max_by_key(old, data, signed),
            Self::MinUnsigned => old.min(data),
            Self::MaxUnsigned => old.max(data),
            Self::And => old & data,
            Self::Or => old | data,
            Self::Xor => old ^ data,
            Self::MaskOr => old & !data | second,
            Self::HalvesAdd => add_pairs(old, data, Element::F16, flush),
            Self::BrainsAdd => add_pairs(old, data, Element::Bf16, flush),
            Self::FloatAddUnflushed => {
                Self::FloatAdd.apply_float::<f32>([old, data, second], Flush::default())
            }
            Self::FloatAdd
            | Self::FloatMin
            | Self::FloatMax
            | Self::FloatCompareSwap
            | Self::MinNumber
            | Self::MaxNumber => match bytes {
                4 => self.apply_float::<f32>([old, data, second], flush),
                _ => self.apply_float::<f64>([old, data, second], flush),
            },
        }
    }

    fn apply_float<F: Float>(self, raw: [u64; 3], flush: Flush) -> u64 {
        let env = Env { ieee: true, ..Env::default() };
        let [old, data, second] =
            raw.map(F::from_raw).map(|value| if flush.inputs { value.flushed() } else { value });
        if self == Self::FloatAdd {
            let sum = old.plus(data, env);
            return if flush.result { sum.flushed() } else { sum }.raw();
        }
        if self == Self::FloatCompareSwap {
            return if old.widen() == second.widen() { data } else { old }.raw();
        }
        if matches!(self, Self::MinNumber | Self::MaxNumber) {
            return if self == Self::MinNumber { old.least_number(data) } else { old.greatest_number(data) }
                .raw();
        }
        // Flushing affects the comparison, but the winner is stored as it was.
        let winner =
            if self == Self::FloatMin { old.least(data, env) } else { old.greatest(data, env) }.raw();
        [(old, raw[0]), (data, raw[1])]
            .iter()
            .find(|(seen, _)| seen.raw() == winner)
            .map_or(winner, |pair| pair.1)
    }
}

fn add_pairs(old: u64, data: u64, element: Element, flush: Flush) -> u64 {
    let exponent = 0x7fff >> element.widths().1 << element.widths().1;
    let flushed =
        |bits: u32, flushes: bool| if flushes && bits & exponent == 0 { bits & 0x8000 } else { bits };
    let sum = |shift: u32| {
        let [a, b] =
            [old, data].map(|word| element.unpack(flushed((word >> shift) as u32, flush.inputs)).value);
        u64::from(flushed(element.round(a + b), flush.result)) << shift
    };
    sum(0) | sum(16)
}
