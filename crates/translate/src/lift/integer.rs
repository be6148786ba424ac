//! Moves, special registers and integer arithmetic.

use super::{Lift, Lifter, operands::modified};
use crate::ir::{IntOp, IntUnary, Op, Relation, SHARED_WINDOW, Special, Type, Value};
use redden_sass::{
    Half, Pred, PredSrc, SpecialReg, Src,
    op::{DotShape, IntType, IntegerOp, LeaPart, MulPart, Width},
};

/// A term of a sum whose carries matter. A negated one counts as its complement and one.
#[derive(Clone, Copy)]
struct Term<'b> {
    value: Value<'b>,
    negated: bool,
}

impl<'b> Term<'b> {
    fn new(bits: Value<'b>, src: Src) -> Self {
        Self { value: if src.not { !bits } else { bits }, negated: src.neg }
    }

    fn plain(value: Value<'b>) -> Self {
        Self { value, negated: false }
    }
}

pub(super) fn type_of(width: Width) -> Type {
    if width == Width::W64 { Type::I64 } else { Type::I32 }
}

/// The type of the operand that holds values of `ty`.
pub(super) fn holder(ty: IntType) -> Type {
    if ty.bits() == 64 { Type::I64 } else { Type::I32 }
}

impl<'b> Lifter<'b> {
    pub(super) fn integer(&self, op: &IntegerOp) -> Lift {
        let (dst, result) = match *op {
            IntegerOp::Move { dst, src, width } => (dst, self.int_src(src, type_of(width))),
            IntegerOp::ReadSpecial { dst, register, width } => {
                (dst, self.special(register).to(type_of(width)))
            }
            IntegerOp::Select { dst, a, b, condition, width } => {
                let ty = type_of(width);
                (dst, self.pred(condition).select(self.int_src(a, ty), self.int_src(b, ty)))
            }
            IntegerOp::Add { dst, carry_out, srcs, carry_in, width } => {
                let terms = srcs.map(|src| Term::new(self.bits(src, type_of(width)), src));
                (dst, self.sum(terms, carry_in, carry_out))
            }
            IntegerOp::MulAdd { dst, carry_out, a, b, c, carry_in, signed, part } => {
                let ty = if part == MulPart::Low { Type::I32 } else { Type::I64 };
                let product = self.word(a).resize(ty, signed) * self.word(b).resize(ty, signed);
                let terms = [
                    Term::plain(product),
                    Term::new(self.bits(c, ty), c),
                    Term::plain(self.b.constant(ty, 0)),
                ];
                let sum = self.sum(terms, [carry_in, PredSrc::FALSE], [carry_out, Pred::True]);
                (dst, if part == MulPart::High { sum.high() } else { sum })
            }
            IntegerOp::ShiftAdd { dst, carry_out, a, b, shift, part, carry_in } => {
                let (low, shift) = (self.bits(a, Type::I32), self.b.word(shift.into()));
                let shifted = match part {
                    LeaPart::Low => low << shift,
                    LeaPart::High { upper } => shifted_high(low, self.word(upper), shift),
                    LeaPart::HighSigned => shifted_high(low, low.ashr(31), shift),
                };
                let terms = [
                    Term::new(shifted, a),
                    Term::new(self.bits(b, Type::I32), b),
                    Term::plain(self.b.word(0)),
                ];
                (dst, self.sum(terms, [carry_in, PredSrc::FALSE], [carry_out, Pred::True]))
            }
            IntegerOp::Abs { dst, src } => (dst, self.word(src).int_unary(IntUnary::Abs)),
            IntegerOp::PackedAdd { dst, a, b, lanes, saturate } => {
                let sum = |[x, y]: [Value<'b>; 2]| {
                    if !saturate {
                        return modified(x, a) + modified(y, b);
                    }
                    let wide = |lane: Value<'b>, src| modified(lane.resize(Type::I64, lanes.signed()), src);
                    saturated(wide(x, a) + wide(y, b), lanes).to(x.ty())
                };
                (dst, self.lanewise([a, b], lanes, sum))
            }
            IntegerOp::MinMax { dst, a, b, c, min, lanes, relu } => {
                let pick = |x, y| self.extreme(x, y, min, lanes);
                let three = |[x, y, z]: [Value<'b>; 3]| {
                    let two = pick(modified(x, a), modified(y, b));
                    rectified(c.map_or(two, |c| pick(two, modified(z, c))), relu)
                };
                (dst, self.lanewise([a, b, c.unwrap_or(Src::ZERO)], lanes, three))
            }
            IntegerOp::MinMaxPicks { dst, picks_a, a, b, min, lanes } => {
                let picked = self.lanewise([a, b], lanes, |[x, y]| self.extreme(x, y, min, lanes));
                let unlike_a = picked ^ self.word(a);
                (0..2).for_each(|lane| {
                    self.write_pred(picks_a[lane], || (unlike_a & 0xffff << (16 * lane)).equals(0))
                });
                (dst, picked)
            }
            IntegerOp::AddMinMax { dst, a, b, c, min, lanes, relu } => {
                let lane = |[x, y, z]: [Value<'b>; 3]| {
                    rectified(self.extreme(modified(x, a) + modified(y, b), modified(z, c), min, lanes), relu)
                };
                (dst, self.lanewise([a, b, c], lanes, lane))
            }
            IntegerOp::AbsDiff { dst, a, b, c, lanes, accumulate } => {
                let (min, max) = extremes(lanes);
                let distances = self.lanewise([a, b], lanes, |[x, y]| x.int(max, y) - x.int(min, y));
                let add = |sum, lane| sum + distances.field(lane * lanes.bits(), lanes.bits(), false);
                (dst, if accumulate { (0..32 / lanes.bits()).fold(self.word(c), add) } else { distances })
            }
            IntegerOp::Dot { dst, a, b, c, shape, a_signed, b_signed } => {
                let (a, b, c) = (self.word(a), self.word(b), self.word(c));
                let product =
                    |lane: u32, byte: u32| a.field(16 * lane, 16, a_signed) * b.field(8 * byte, 8, b_signed);
                let sum = match shape {
                    DotShape::Bytes => self.b.emit(Op::Dot { a_signed, b_signed }, Type::I32, &[a, b, c]),
                    DotShape::HalvesLow => c + product(0, 0) + product(1, 1),
                    DotShape::HalvesHigh => c + product(0, 2) + product(1, 3),
                };
                (dst, sum)
            }
            IntegerOp::Logic { dst, nonzero, srcs, table, or } => {
                let (result, or) =
                    (super::logic::lookup(table, srcs.map(|src| self.word(src))), self.pred(or));
                self.write_pred(nonzero, || result.differs(0) | or);
                (dst, result)
            }
            IntegerOp::Shift { dst, low, amount, high, right, ty, wrap, keep_high } => {
                let shift = super::logic::Shift { right, ty, wrap, keep_high };
                (dst, shift.apply(self.word(low), self.word(high), self.word(amount)))
            }
            IntegerOp::Permute { dst, a, selector, b, mode } => {
                let selector = super::logic::selector(self.word(selector), mode);
                (dst, self.b.emit(Op::Permute, Type::I32, &[self.word(a), self.word(b), selector]))
            }
            IntegerOp::BitMask { dst, position, count, wrap } => {
                let (position, count) = (self.word(position), self.word(count));
                let shifted = |value: Value<'b>, by: Value<'b>| {
                    if wrap { value << by } else { by.below(32).select(value << by, 0) }
                };
                (dst, shifted(!shifted(self.b.word(u32::MAX), count), position))
            }
            IntegerOp::Extend { dst, src, bits, signed, wrap } => {
                let bits = if wrap { self.word(bits) & 31 } else { self.word(bits).umin(32) };
                let (raised, right) =
                    (self.word(src) << -bits, if signed { IntOp::Ashr } else { IntOp::Lshr });
                (dst, bits.differs(0).select(raised.int(right, -bits), 0))
            }
            IntegerOp::BitReverse { dst, src } => (dst, self.word(src).int_unary(IntUnary::Reverse)),
            IntegerOp::PopCount { dst, src } => (dst, self.word(src).int_unary(IntUnary::PopCount)),
            IntegerOp::FindLeadingOne { dst, src, signed, as_shift } => {
                let value = self.word(src);
                let value = if signed { value ^ value.ashr(31) } else { value };
                let zeros = value.int_unary(IntUnary::LeadingZeros);
                (
                    dst,
                    if as_shift { value.differs(0).select(zeros, u64::MAX) } else { self.b.word(31) - zeros },
                )
            }
        };
        self.write(dst, result);
        Ok(())
    }

    /// Adds, and writes the carries. They stay symbolic, so that `passes::carries` can join the chain.
    fn sum(&self, terms: [Term<'b>; 3], carry_in: [PredSrc; 2], carry_out: [Pred; 2]) -> Value<'b> {
        let [x, y, z] = terms.map(|term| if term.negated { -term.value } else { term.value });
        let [first, second] = carry_in.map(|carry| self.pred(carry));
        let sum = self.b.emit(Op::AddWithCarries, x.ty(), &[x, y, z, first, second]);
        let negated = terms.iter().rev().fold(0, |bits, term| bits << 1 | u8::from(term.negated));
        let args = [sum, terms[0].value, terms[1].value, terms[2].value, first, second];
        for (pred, count) in carry_out.into_iter().zip(1..) {
            self.write_pred(pred, || self.b.emit(Op::Carry { count, negated }, Type::I1, &args));
        }
        sum
    }

    /// Applies `operation` to each lane of the sources, without their modifiers, and packs the results.
    fn lanewise<const N: usize>(
        &self,
        srcs: [Src; N],
        lanes: IntType,
        operation: impl Fn([Value<'b>; N]) -> Value<'b>,
    ) -> Value<'b> {
        let (whole, bits) = (holder(lanes), u64::from(lanes.bits()));
        let values = srcs.map(|src| self.bits(src, whole));
        let lane =
            |at: u64| operation(values.map(|value| (value >> at).to(Type::of_bytes(lanes.bits() / 8))));
        let mut results: Vec<_> =
            (0..u64::from(whole.bits()) / bits).map(|index| lane(index * bits)).collect();
        while results.len() > 1 {
            results = results.chunks(2).map(|two| two[0].pair(two[1])).collect();
        }
        results[0]
    }

    fn extreme(&self, x: Value<'b>, y: Value<'b>, least: PredSrc, lanes: IntType) -> Value<'b> {
        let (min, max) = extremes(lanes);
        self.pred(least).select(x.int(min, y), x.int(max, y))
    }

    /// Clocks have 64 bits, and the rest 32.
    fn special(&self, register: SpecialReg) -> Value<'b> {
        let b = self.b;
        let lane = b.special(Special::LaneId);
        let (own, from_own) = (b.word(1) << lane, b.word(u32::MAX) << lane);
        let timer = |op, half| {
            let time = b.emit(op, Type::I64, &[]);
            if half == Half::High { time.high() } else { time }
        };
        match register {
            SpecialReg::ThreadId(axis) => b.special(Special::ThreadId(axis as u8)),
            SpecialReg::BlockId(axis) => b.special(Special::BlockId(axis as u8)),
            SpecialReg::LaneId => lane,
            SpecialReg::EqMask => own,
            SpecialReg::LtMask => !from_own,
            SpecialReg::LeMask => !(b.word(!1) << lane),
            SpecialReg::GtMask => b.word(!1) << lane,
            SpecialReg::GeMask => from_own,
            // Differs: `clock` and `clock64` count nanoseconds, in steps of 10, and the device reports a clock rate of 1 GHz.
            SpecialReg::Clock(half) => timer(Op::Clock, half),
            SpecialReg::GlobalTimer(half) => timer(Op::Time, half),
            SpecialReg::ClusterRank | SpecialReg::ClusterSize | SpecialReg::StackLimit => b.word(0),
            SpecialReg::MultiprocessorId => b.special(Special::Multiprocessor),
            SpecialReg::SharedWindowHigh => {
                b.function_mut().traits.exposes_shared = true;
                b.word(SHARED_WINDOW)
            }
            SpecialReg::SharedSize => {
                let fixed = self.module.function(self.kernel).shared_bytes.next_multiple_of(16);
                b.special(Special::DynamicSharedBytes) + u64::from(fixed + self.module.arch.reserved_shared())
            }
            SpecialReg::VirtualId => b.special(Special::WarpSlot) << 8 | lane,
            SpecialReg::VirtualConfig => b.word(redden_services::WARP_SLOTS << 8),
        }
    }
}

/// The high word of `high:low` shifted left by less than 32, which remembers the low word that goes with it.
pub(super) fn shifted_high<'b>(low: Value<'b>, high: Value<'b>, amount: Value<'b>) -> Value<'b> {
    let whole = low.pair(high) << amount.to(Type::I64);
    low.builder.emit(Op::HighBeside, Type::I32, &[whole, low << amount])
}

fn extremes(ty: IntType) -> (IntOp, IntOp) {
    if ty.signed() { (IntOp::Smin, IntOp::Smax) } else { (IntOp::Umin, IntOp::Umax) }
}

fn rectified(value: Value<'_>, relu: bool) -> Value<'_> {
    if relu { value.compare(Relation::Sgt, 0).select(value, 0) } else { value }
}

/// Clamps a signed value to the range of a narrower type.
pub(super) fn saturated(value: Value<'_>, to: IntType) -> Value<'_> {
    saturated_to_bits(value, to.bits(), to.signed())
}

pub(super) fn saturated_to_bits(value: Value<'_>, bits: u32, signed: bool) -> Value<'_> {
    let span = 1i64 << bits;
    if signed { value.clamp_signed(-span / 2, span / 2 - 1) } else { value.clamp_signed(0, span - 1) }
}
