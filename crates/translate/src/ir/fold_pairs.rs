//! Simplification of values that are split into halves and joined again, by which pairs of registers become
//! single 64-bit values.

use super::{IntOp, Op, Type, Value};

pub(super) fn truncate(x: Value<'_>, ty: Type) -> Option<Value<'_>> {
    match x.op() {
        Op::Const(bits) => Some(x.builder.constant(ty, bits)),
        op @ (Op::Undefined | Op::Dead) => Some(x.builder.emit(op, ty, &[])),
        Op::Pair if ty.bits() <= x.arg(0).ty().bits() => Some(x.arg(0).to(ty)),
        Op::Truncate | Op::ZeroExtend => Some(x.arg(0).to(ty)),
        Op::SignExtend => Some(x.arg(0).resize(ty, true)),
        Op::Int(IntOp::Lshr) => {
            let [_, high] = x.arg(0).args_of(Op::Pair)?;
            (x.arg(1).is(ty.bits().into()) && high.ty() == ty).then_some(high)
        }
        _ => None,
    }
}

pub(super) fn high(x: Value<'_>) -> Option<Value<'_>> {
    match x.op() {
        Op::Const(bits) => Some(x.builder.word((bits >> 32) as u32)),
        op @ (Op::Undefined | Op::Dead) => Some(x.builder.emit(op, Type::I32, &[])),
        Op::Pair => Some(x.arg(1)),
        Op::ZeroExtend => Some(x.builder.word(0)),
        // `IMAD.HI` adds to the high word by way of a pair.
        Op::Int(IntOp::Add) => {
            let [low, high] = x.arg(1).args_of(Op::Pair)?;
            low.is(0).then(|| x.arg(0).high() + high)
        }
        Op::SignExtend => Some(x.arg(0).resize(Type::I32, true).ashr(31)),
        _ => None,
    }
}

pub(super) fn pair<'b>(low: Value<'b>, high: Value<'b>) -> Option<Value<'b>> {
    let (b, bits) = (low.builder, low.ty().bits());
    let ty = Type::of_bytes(bits / 4);
    match (low.op(), high.op()) {
        (Op::Const(low), Op::Const(high)) => Some(b.constant(ty, high << bits | low)),
        (Op::Undefined, Op::Undefined) => Some(b.undefined(ty)),
        (Op::Dead, Op::Dead) => Some(b.dead(ty)),
        (_, Op::Const(0)) => Some(low.to(ty)),
        _ if ty != Type::I64 => {
            let ([whole], [shifted]) = (low.args_of(Op::Truncate)?, high.args_of(Op::Truncate)?);
            (whole.ty() == ty && shifted.with_constant(IntOp::Lshr) == Some((whole, bits.into())))
                .then_some(whole)
        }
        (Op::Select, Op::Select) if low.arg(0) == high.arg(0) => {
            Some(low.arg(0).select(low.arg(1).pair(high.arg(1)), low.arg(2).pair(high.arg(2))))
        }
        _ => whole(low, high).map(|whole| whole.build(low, high)),
    }
}

/// A 64-bit value that is known to have two given halves.
#[derive(Clone, Copy)]
pub(crate) enum Whole<'b> {
    Existing(Value<'b>),
    Parameter(u32),
    SignExtension,
    /// `value` shifted left by `amount`, after extension to 64 bits.
    Scaled {
        value: Value<'b>,
        amount: u64,
        signed: bool,
    },
}

impl<'b> Whole<'b> {
    fn build(self, low: Value<'b>, high: Value<'b>) -> Value<'b> {
        match self {
            Self::Existing(value) => value,
            Self::Parameter(offset) => high.builder.emit(Op::Parameter(offset), Type::I64, &[]),
            Self::SignExtension => low.resize(Type::I64, true),
            Self::Scaled { value, amount, signed } => value.resize(Type::I64, signed) << amount,
        }
    }
}

/// Recognises two words as the halves of something simpler than their pair.
pub(crate) fn whole<'b>(low: Value<'b>, high: Value<'b>) -> Option<Whole<'b>> {
    let truncated = low.args_of(Op::Truncate).map(|[whole]| whole).filter(|whole| whole.ty() == Type::I64);
    match (low.op(), high.op()) {
        (Op::Parameter(first), Op::Parameter(second)) if first % 8 == 0 && second == first + 4 => {
            Some(Whole::Parameter(first))
        }
        (_, Op::High | Op::HighBeside) if truncated == Some(high.arg(0)) => truncated.map(Whole::Existing),
        (_, Op::HighBeside) if high.arg(1) == low => Some(Whole::Existing(high.arg(0))),
        (_, Op::Int(shift @ (IntOp::Lshr | IntOp::Ashr))) => {
            let (value, amount) = (high.arg(0), high.arg(1));
            let signed = shift == IntOp::Ashr;
            if signed && value == low && amount.is(31) {
                return Some(Whole::SignExtension);
            }
            if let Some((scaled, left)) = low.with_constant(IntOp::Shl)
                && scaled == value
                && amount.is(32 - left)
            {
                return Some(Whole::Scaled { value, amount: left, signed });
            }
            // The high word of a 64-bit right shift is a 32-bit shift of the high word.
            let [wide, by] = truncated?.args_of(Op::Int(shift))?;
            let small = by.constant().is_some_and(|by| by < 32 && amount.is(by));
            (small && wide.high_is(value)).then_some(Whole::Existing(truncated?))
        }
        _ => None,
    }
}

impl<'b> Value<'b> {
    fn high_is(self, word: Self) -> bool {
        let split_off = matches!(word.op(), Op::High | Op::HighBeside) && word.arg(0) == self;
        split_off || self.args_of::<2>(Op::Pair).is_some_and(|[_, high]| high == word)
    }

    /// Whether this word and `high` are known to belong together.
    pub fn pairs_with(self, high: Self) -> bool {
        whole(self, high).is_some()
    }
}
