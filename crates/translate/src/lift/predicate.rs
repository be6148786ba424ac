//! Integer comparisons, and operations on predicates.

use super::{Lift, Lifter, integer::holder, logic::lookup};
use crate::ir::{Op, Relation, Type, Value};
use redden_sass::{
    Pred, PredSrc,
    op::{BoolOp, BoolSrc, Combine, IntCompare, PredicateOp},
};

impl<'b> Lifter<'b> {
    pub(super) fn predicate(&self, op: &PredicateOp) -> Lift {
        let numbered = |index: u8, uniform| if uniform { Pred::U(index) } else { Pred::P(index) };
        match *op {
            PredicateOp::Compare { dsts, a, b, compare, ty, combine, lower } => {
                let (a, b) = (self.int_src(a, holder(ty)), self.int_src(b, holder(ty)));
                let test = match relation(compare) {
                    Err(fixed) => self.b.truth(fixed),
                    Ok(relation) => {
                        let relation = if ty.signed() { relation } else { relation.unsigned() };
                        match lower {
                            None => a.compare(relation, b),
                            Some(lower) => {
                                self.b.emit(Op::CompareHigh(relation), Type::I1, &[a, b, self.pred(lower)])
                            }
                        }
                    }
                };
                self.write_tests(dsts, [test, !test], combine);
            }
            PredicateOp::Logic { dsts, srcs, tables } => {
                let inputs = srcs.map(|src| match src {
                    BoolSrc::Pred(pred) => self.pred(pred),
                    BoolSrc::Sign(src) => self.word(src).is_negative(),
                });
                (0..2).for_each(|index| self.write_pred(dsts[index], || lookup(tables[index], inputs)));
            }
            PredicateOp::Pack { dst, base, mask, byte, uniform } => {
                let kept = self.word(base) & !(u64::from(mask) << (8 * byte));
                let packed = members(mask & 0x7f).fold(kept, |word, index| {
                    let holds = self.pred(PredSrc { pred: numbered(index, uniform), not: false });
                    word | holds.select(self.b.word(1 << (8 * byte + index)), 0)
                });
                self.write(dst, packed);
            }
            PredicateOp::Unpack { src, mask, byte, uniform } => {
                let word = self.word(src);
                for index in members(mask) {
                    self.write_pred(numbered(index, uniform), || (word & 1 << (8 * byte + index)).differs(0));
                }
            }
        }
        Ok(())
    }

    pub(super) fn combined(&self, test: Value<'b>, combine: Combine) -> Value<'b> {
        let with = self.pred(combine.with);
        match combine.op {
            BoolOp::And => test & with,
            BoolOp::Or => test | with,
            BoolOp::Xor => test ^ with,
        }
    }

    pub(super) fn write_tests(&self, dsts: [Pred; 2], tests: [Value<'b>; 2], combine: Combine) {
        let results = tests.map(|test| self.combined(test, combine));
        (0..2).for_each(|index| self.write_pred(dsts[index], || results[index]));
    }
}

/// The signed relation, or the answer if it is always the same.
fn relation(compare: IntCompare) -> Result<Relation, bool> {
    match compare {
        IntCompare::False => Err(false),
        IntCompare::Lt => Ok(Relation::Slt),
        IntCompare::Eq => Ok(Relation::Eq),
        IntCompare::Le => Ok(Relation::Sle),
        IntCompare::Gt => Ok(Relation::Sgt),
        IntCompare::Ne => Ok(Relation::Ne),
        IntCompare::Ge => Ok(Relation::Sge),
        IntCompare::True => Err(true),
    }
}

fn members(mask: u8) -> impl Iterator<Item = u8> {
    (0..7).filter(move |index| mask >> index & 1 == 1)
}
