//! Sequences that hardware does not interlock, and that a compiler must therefore keep apart.

use redden_target::{Family, Isa};

use crate::Violation;
use crate::isa::usage::Usage;
use crate::isa::{Cache, Control, CrossLane, Op, System, sgpr};

/// A transcendental result is safe to read after this many other vector instructions,
const TRANSCENDENTAL_SHADOW: u64 = 5;
/// or after this many other transcendental ones.
const TRANSCENDENTALS_IN_FLIGHT: usize = 2;

#[derive(Clone, Copy, Default)]
enum Previous {
    #[default]
    Other,
    CompareToExec,
    /// A matrix product into so many registers from this one.
    Matrix(u8, usize),
}

#[derive(Default)]
pub struct Hazards {
    vector_instructions: u64,
    /// For the latest transcendental instructions: the first and last slot written, and the last count that
    /// is too early to read them.
    in_flight: [(usize, usize, u64); TRANSCENDENTALS_IN_FLIGHT],
    /// The latest vector ALU instruction.
    previous: Previous,
    released: bool,
}

impl Hazards {
    #[inline]
    pub fn issue(&mut self, op: &Op, usage: &Usage, family: &Family) -> Result<(), Violation> {
        if self.released && !matches!(op, Op::Control(Control::End)) {
            return Err(Violation::Hazard("only s_endpgm may follow the release of the vector registers"));
        }
        match op {
            Op::System(System::ReleaseVgprs) => self.released = true,
            Op::Wait(wait) if wait.alu.vector_results => self.in_flight = Default::default(),
            // Whatever goes to vector memory or LDS waits for the vector ALU by itself.
            Op::Invalidate(Cache::L0 | Cache::L1) => self.in_flight = Default::default(),
            Op::Transfer(_) | Op::CrossLane(CrossLane::Swizzle { .. } | CrossLane::Permute { .. }) => {
                self.in_flight = Default::default();
            }
            // It separates matrix instructions, but is dropped too early to separate anything else.
            Op::System(System::VectorNop | System::SwapHalves) => {
                self.vector_instructions += 1;
                if matches!(self.previous, Previous::Matrix(..)) {
                    self.previous = Previous::Other;
                }
            }
            Op::Vector(_) | Op::Pair(_) | Op::CrossLane(_) | Op::Matrix(_) => {
                return self.issue_vector(op, usage, family);
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn issue_vector(&mut self, op: &Op, usage: &Usage, family: &Family) -> Result<(), Violation> {
        self.vector_instructions += 1;
        for (first, last, last_early) in self.in_flight {
            if self.vector_instructions <= last_early
                && usage.reads.0.iter().any(|slot| (first..=last).contains(&slot.index()))
            {
                return Err(Violation::Hazard(
                    "a transcendental result is read too soon, without s_waitcnt_depctr",
                ));
            }
        }
        match (op, std::mem::take(&mut self.previous)) {
            (Op::CrossLane(CrossLane::Permute16 { .. }), Previous::CompareToExec)
                if family.isa != Isa::Gfx10 =>
            {
                return Err(Violation::Hazard("v_permlane directly follows v_cmpx"));
            }
            (Op::Matrix(matrix), Previous::Matrix(result, count)) => {
                let overlaps = |&first: &u8| {
                    (1 - matrix.factor_registers as i32..count as i32)
                        .contains(&(i32::from(first) - i32::from(result)))
                };
                if matrix.factors.iter().any(overlaps) {
                    return Err(Violation::Hazard("a matrix product is a factor of the very next one"));
                }
            }
            _ => {}
        }
        match op {
            Op::Matrix(matrix) => self.previous = Previous::Matrix(matrix.target, matrix.sum_registers),
            Op::Vector(vector) if vector.operation.result.is_none() && vector.flag_target == sgpr::EXEC => {
                self.previous = Previous::CompareToExec;
            }
            Op::Vector(vector)
                if family.waits_for_transcendentals && vector.operation.is_transcendental() =>
            {
                let last_early = self.vector_instructions + TRANSCENDENTAL_SHADOW;
                let [first, last] = [usage.writes.0.first(), usage.writes.0.last()]
                    .map(|slot| slot.map_or(0, |slot| slot.index()));
                self.in_flight = [(first, last, last_early), self.in_flight[0]];
            }
            _ => {}
        }
        Ok(())
    }
}
