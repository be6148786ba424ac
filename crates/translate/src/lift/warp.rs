//! Shuffles, votes, matches and reductions.

use super::{Lift, Lifter, Membership, Slot};
use crate::ir::{Collective, IntOp, IntUnary, Op, Relation, Special, Type, Value};
use redden_sass::{
    Pred, Reg,
    op::{Reduction, ShuffleMode, VoteMode, WarpOp},
};

/// The lanes of one instruction. Its guard narrows them, so that it needs no branch.
#[derive(Clone, Copy)]
struct Lanes<'b> {
    members: Value<'b>,
    syncs: bool,
}

impl<'b> Lanes<'b> {
    fn run(self, kind: Collective, operands: &[Value<'b>]) -> Value<'b> {
        let args = [&[self.members], operands].concat();
        self.members.builder.emit(Op::Collective { kind, syncs: self.syncs }, Type::I32, &args)
    }

    fn ballot(self, condition: Value<'b>) -> Value<'b> {
        self.run(Collective::Ballot, &[condition])
    }

    /// Those of the members that are there. It must follow an operation that met them.
    fn present(self) -> Value<'b> {
        self.ballot(self.members.builder.truth(true))
    }

    fn matching(self, words: &[Value<'b>]) -> Value<'b> {
        let all = self.members.builder.word(u32::MAX);
        words.iter().fold(all, |same, &word| same & self.run(Collective::Match, &[word]))
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn warp(&self, op: &WarpOp) -> Lift {
        let guard = self.guard.get();
        // A uniform register has a copy in each lane, and all of them change if any lane takes part.
        let write_uniform = |lanes: Lanes<'b>, dst: Reg, value| {
            if matches!(dst, Reg::U(_)) && !guard.is_ones() {
                self.guard.set(lanes.members.differs(0));
            }
            self.write(dst, value);
            self.guard.set(guard);
        };
        match *op {
            WarpOp::Shuffle { dst, in_range, src, lane, bounds, mode } => {
                let (source, found) = self.source_lane(mode, self.word(lane), self.word(bounds));
                // Lanes outside the guard still give their registers.
                self.guard.set(self.b.truth(true));
                let value = self.lanes().run(Collective::Shuffle(mode as u8), &[self.word(src), source]);
                self.guard.set(guard);
                self.write(dst, value);
                self.write_pred(in_range, || found);
            }
            WarpOp::Vote { ballot, result, src, mode } => {
                let (lanes, condition) = (self.lanes(), self.pred(src));
                let (votes, verdict) = match mode {
                    VoteMode::All if ballot == Reg::Zero => {
                        (self.b.word(0), lanes.ballot(!condition).equals(0))
                    }
                    _ => {
                        let votes = lanes.ballot(condition);
                        let verdict = match mode {
                            VoteMode::Any => votes.differs(0),
                            VoteMode::All => votes.equals(lanes.present()),
                            VoteMode::Same => votes.equals(0) | votes.equals(lanes.present()),
                        };
                        (votes, verdict)
                    }
                };
                write_uniform(lanes, ballot, votes);
                if matches!(result, Pred::U(_)) && !guard.is_ones() {
                    self.guard.set(lanes.members.differs(0));
                }
                self.write_pred(result, || verdict);
            }
            WarpOp::MatchAny { dst, src, wide } => {
                self.write(dst, self.lanes().matching(&self.regs(src, key_type(wide)).words()));
            }
            WarpOp::MatchAll { dst, same, src, wide } => {
                let lanes = self.lanes();
                let matching = lanes.matching(&self.regs(src, key_type(wide)).words());
                let agree = matching.equals(lanes.present());
                self.write(dst, agree.select(matching, 0));
                self.write_pred(same, || agree);
            }
            WarpOp::Reduce { dst, src, reduction, signed } => {
                let op = match (reduction, signed) {
                    (Reduction::And, _) => IntOp::And,
                    (Reduction::Or, _) => IntOp::Or,
                    (Reduction::Xor, _) => IntOp::Xor,
                    (Reduction::Sum, _) => IntOp::Add,
                    (Reduction::Min, false) => IntOp::Umin,
                    (Reduction::Max, false) => IntOp::Umax,
                    (Reduction::Min, true) => IntOp::Smin,
                    (Reduction::Max, true) => IntOp::Smax,
                };
                let lanes = self.lanes();
                write_uniform(lanes, dst, lanes.run(Collective::Reduce(op), &[self.word(src)]));
            }
            WarpOp::ToUniform { dst, differs: Pred::True, src, .. } if guard.is_ones() => {
                self.write(dst, self.word(src));
            }
            WarpOp::ToUniform { dst, differs, src, accumulate } => {
                let (lanes, own) = (self.lanes(), self.word(src));
                let first = self.shuffle_here(own, lowest(lanes.present()));
                let before = accumulate.then(|| self.get(Slot::Pred(differs), Type::I1));
                write_uniform(lanes, dst, first);
                self.write_pred(differs, || own.differs(first) | before.unwrap_or(self.b.truth(false)));
            }
            WarpOp::Elect { elected, lane, candidate } => {
                let lanes = self.lanes();
                let first = lowest(lanes.ballot(self.pred(candidate)));
                write_uniform(lanes, lane, first);
                self.write_pred(elected, || first.equals(self.b.special(Special::LaneId)));
            }
        }
        Ok(())
    }

    fn lanes(&self) -> Lanes<'b> {
        let (membership, guard) = (self.membership.get(), self.guard.get());
        let named = match membership {
            Membership::Active => self.b.word(u32::MAX),
            Membership::ActiveInMask | Membership::WholeMask => self.get(Slot::Members, Type::I32),
        };
        let members = if guard.is_ones() { named } else { named & self.ballot_here(guard) };
        Lanes { members, syncs: membership == Membership::WholeMask }
    }

    /// Among the lanes that are here.
    pub(super) fn ballot_here(&self, condition: Value<'b>) -> Value<'b> {
        Lanes { members: self.b.word(u32::MAX), syncs: false }.ballot(condition)
    }

    /// Among the lanes that are here.
    pub(super) fn shuffle_here(&self, value: Value<'b>, lane: Value<'b>) -> Value<'b> {
        let lanes = Lanes { members: self.b.word(u32::MAX), syncs: false };
        lanes.run(Collective::Shuffle(ShuffleMode::Index as u8), &[value, lane])
    }

    /// The lane that a shuffle reads, and whether it is the one asked for rather than the thread's own.
    fn source_lane(
        &self,
        mode: ShuffleMode,
        operand: Value<'b>,
        bounds: Value<'b>,
    ) -> (Value<'b>, Value<'b>) {
        let lane = self.b.special(Special::LaneId);
        let (operand, clamp, segment) = (operand & 31, bounds & 31, bounds >> 8 & 31);
        let first = lane & segment;
        let limit = first | clamp & !segment;
        let (wanted, found) = match mode {
            ShuffleMode::Up => (lane - operand, (lane - operand).compare(Relation::Sge, limit)),
            ShuffleMode::Down => (lane + operand, (lane + operand).compare(Relation::Ule, limit)),
            ShuffleMode::Butterfly => (lane ^ operand, (lane ^ operand).compare(Relation::Ule, limit)),
            ShuffleMode::Index => {
                (first | operand & !segment, (operand & !segment).compare(Relation::Ule, clamp & !segment))
            }
        };
        (found.select(wanted, lane), found)
    }
}

fn key_type(wide: bool) -> Type {
    if wide { Type::I64 } else { Type::I32 }
}

/// The lowest lane of a mask, or 32.
pub(super) fn lowest(mask: Value<'_>) -> Value<'_> {
    mask.int_unary(IntUnary::Reverse).int_unary(IntUnary::LeadingZeros)
}
