//! Exchanges between the lanes that execute an instruction together.

use super::Executor;
use crate::Undefined;
use crate::error::Outcome;
use crate::lanes::{Row, WARP_SIZE, all_or_none, first_lane, has, lanes, mask_where, row, sparse_row};
use redden_sass::op::{Reduction, ShuffleMode, VoteMode, WarpOp};
use redden_sass::{PredSrc, Reg};

/// The lane that `lane` reads from, unless that is outside its segment.
fn shuffle_source(lane: u32, mode: ShuffleMode, operand: u32, bounds: u32) -> Option<u32> {
    let (operand, segment) = (operand & 31, bounds >> 8 & 31);
    let bound = (lane & segment) | (bounds & 31 & !segment);
    match mode {
        ShuffleMode::Up => lane.checked_sub(operand).filter(|&source| source >= bound),
        ShuffleMode::Down => Some(lane + operand).filter(|&source| source <= bound),
        ShuffleMode::Butterfly => Some(lane ^ operand).filter(|&source| source <= bound),
        ShuffleMode::Index => Some((lane & segment) | (operand & !segment)).filter(|&source| source <= bound),
    }
}

fn reduce(reduction: Reduction, signed: bool, a: u32, b: u32) -> u32 {
    let flip = u32::from(signed) << 31;
    match reduction {
        Reduction::And => a & b,
        Reduction::Or => a | b,
        Reduction::Xor => a ^ b,
        Reduction::Sum => a.wrapping_add(b),
        Reduction::Min => (a ^ flip).min(b ^ flip) ^ flip,
        Reduction::Max => (a ^ flip).max(b ^ flip) ^ flip,
    }
}

impl Executor<'_, '_> {
    pub(super) fn exchange(&mut self, op: &WarpOp) -> Outcome {
        match *op {
            WarpOp::Shuffle { dst, in_range, ref src, ref lane, ref bounds, mode } => {
                let (values, operand, bounds) = (self.bits(src)?, self.bits(lane)?, self.bits(bounds)?);
                let source = row(|l| shuffle_source(l as u32, mode, operand[l], bounds[l]));
                let from = row(|l| source[l].map_or(l, |source| source as usize));
                if self.lanes & mask_where(|l| !has(self.lanes, from[l])) != 0 {
                    self.undefined(Undefined::InactiveLane);
                }
                // A seed spoils what is read from an absent lane, so that relying on it shows.
                let garbage = crate::random::Garbage::new(self.kernel.options.seed);
                let spoiled = |l: usize| if has(self.lanes, l) { 0 } else { garbage.word(l) };
                self.write(dst, row(|l| values[from[l]] ^ spoiled(from[l])));
                self.write_where(in_range, |l| source[l].is_some());
            }
            WarpOp::Vote { ballot, result, src, mode } => {
                let votes = self.test(src) & self.lanes;
                let truth = match mode {
                    VoteMode::All => votes == self.lanes,
                    VoteMode::Any => votes != 0,
                    VoteMode::Same => votes == self.lanes || votes == 0,
                };
                self.broadcast(ballot, votes);
                self.write_predicate(result, all_or_none(truth));
            }
            WarpOp::MatchAny { dst, src, wide } => self.write(dst, self.matches(src, wide)),
            WarpOp::MatchAll { dst, same, src, wide } => {
                let agree = all_or_none(self.matches(src, wide)[first_lane(self.lanes)] == self.lanes);
                self.broadcast(dst, self.lanes & agree);
                self.write_predicate(same, agree);
            }
            WarpOp::Reduce { dst, ref src, reduction, signed } => {
                let values = self.bits(src)?;
                let total =
                    lanes(self.lanes).map(|l| values[l]).reduce(|a, b| reduce(reduction, signed, a, b));
                self.broadcast(dst, total.unwrap_or_default());
            }
            WarpOp::ToUniform { dst, differs, ref src, accumulate } => {
                let values = self.bits(src)?;
                let first = values[first_lane(self.lanes)];
                let before = if accumulate { self.test(PredSrc { pred: differs, not: false }) } else { 0 };
                self.broadcast(dst, first);
                self.write_predicate(differs, before | mask_where(|l| values[l] != first));
            }
            WarpOp::Elect { elected, lane, candidate } => {
                let candidates = self.test(candidate) & self.lanes;
                self.broadcast(lane, first_lane(candidates) as u32);
                self.write_predicate(elected, candidates & candidates.wrapping_neg());
            }
        }
        Ok(())
    }

    /// A uniform register changes for the whole path, whichever of its lanes the guard lets through.
    fn broadcast(&mut self, dst: Reg, value: u32) {
        let lanes = if matches!(dst, Reg::U(_)) { self.active } else { self.lanes };
        self.warp.registers.set(dst, lanes, &[value; WARP_SIZE]);
    }

    /// For each lane, the mask of the lanes that hold the same value.
    fn matches(&self, src: Reg, wide: bool) -> Row {
        let values = if wide { self.pair(src) } else { self.register(src).map(u64::from) };
        sparse_row(self.lanes, |lane| self.lanes & mask_where(|other| values[other] == values[lane]))
    }
}
