//! Integer comparisons, and operations on predicates.

use super::Executor;
use super::operand::look_up;
use crate::error::Outcome;
use crate::lanes::{ALL_LANES, has, lanes, mask_where, row};
use redden_sass::op::{BoolSrc, IntCompare, IntType, PredicateOp, Width};
use redden_sass::{Pred, PredSrc, Src};

fn numbered(index: usize, uniform: bool) -> Pred {
    if uniform { Pred::U(index as u8) } else { Pred::P(index as u8) }
}

impl Executor<'_, '_> {
    pub(super) fn predicate(&mut self, op: &PredicateOp) -> Outcome {
        match *op {
            PredicateOp::Compare { dsts, ref a, ref b, compare, ty, combine, lower } => {
                let (less, equal) = self.order(a, b, ty)?;
                let test = match compare {
                    IntCompare::False => 0,
                    IntCompare::Lt => less,
                    IntCompare::Eq => equal,
                    IntCompare::Le => less | equal,
                    IntCompare::Gt => !(less | equal),
                    IntCompare::Ne => !equal,
                    IntCompare::Ge => !less,
                    IntCompare::True => ALL_LANES,
                };
                let lower = lower.filter(|_| !matches!(compare, IntCompare::False | IntCompare::True));
                let test = lower.map_or(test, |lower| (test & !equal) | (self.test(lower) & equal));
                self.write_tests(dsts, [test, !test], combine);
            }
            PredicateOp::Logic { dsts, srcs: [a, b, c], tables } => {
                let (a, b, c) = (self.truth(a)?, self.truth(b)?, self.truth(c)?);
                for (dst, table) in dsts.into_iter().zip(tables) {
                    self.write_predicate(dst, look_up(table, a, b, c));
                }
            }
            PredicateOp::Pack { dst, ref base, mask, byte, uniform } => {
                let mut packed = self.bits(base)?;
                for index in lanes(mask.into()) {
                    let truth = if index == 7 {
                        0
                    } else {
                        self.test(PredSrc { pred: numbered(index, uniform), not: false })
                    };
                    let bit = 1 << (8 * usize::from(byte) + index);
                    packed =
                        row(|lane| if has(truth, lane) { packed[lane] | bit } else { packed[lane] & !bit });
                }
                self.write(dst, packed);
            }
            PredicateOp::Unpack { ref src, mask, byte, uniform } => {
                let packed = self.bits(src)?;
                for index in lanes(mask.into()) {
                    self.write_where(numbered(index, uniform), |lane| {
                        has(packed[lane], 8 * usize::from(byte) + index)
                    });
                }
            }
        }
        Ok(())
    }

    /// The masks of the lanes where `a < b`, and where `a == b`.
    #[inline(always)]
    pub(super) fn order(&mut self, a: &Src, b: &Src, ty: IntType) -> Outcome<(u32, u32)> {
        // Flipping the top bits makes the signed order the unsigned one.
        let flip = u64::from(ty.signed()) << (ty.bits() - 1);
        if ty.bits() == 64 {
            let (a, b) = (self.wide_bits(a, Width::W64)?, self.wide_bits(b, Width::W64)?);
            return Ok((mask_where(|l| a[l] ^ flip < b[l] ^ flip), mask_where(|l| a[l] == b[l])));
        }
        let (a, b, flip) = (self.word(a)?, self.word(b)?, flip as u32);
        Ok((mask_where(|l| a[l] ^ flip < b[l] ^ flip), mask_where(|l| a[l] == b[l])))
    }

    fn truth(&mut self, src: BoolSrc) -> Outcome<u32> {
        match src {
            BoolSrc::Pred(pred) => Ok(self.test(pred)),
            BoolSrc::Sign(src) => self.word(&src).map(|word| mask_where(|lane| word[lane] >> 31 != 0)),
        }
    }
}
