//! A warp's registers and predicates.

use crate::lanes::{ALL_LANES, Row, WARP_SIZE, has};
use crate::random::Garbage;
use redden_sass::{Pred, PredSrc, Reg};

/// Rows that come into being when first written, so that a warp costs only what it uses.
#[derive(Debug)]
pub(crate) struct Rows {
    rows: Vec<Row>,
    garbage: Garbage,
}

impl Rows {
    pub fn new(garbage: Garbage) -> Self {
        Self { rows: Vec::with_capacity(16), garbage }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Row {
        self.rows.get(index).copied().unwrap_or_else(|| self.garbage.row(index))
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> &mut Row {
        if index >= self.rows.len() {
            self.grow(index);
        }
        &mut self.rows[index]
    }

    #[cold]
    fn grow(&mut self, last: usize) {
        let garbage = self.garbage;
        self.rows.extend((self.rows.len()..=last).map(|index| garbage.row(index)));
    }
}

/// Every lane has its own copy of the uniform registers. Hardware shares them, and the compiler keeps
/// diverged lanes from spoiling each other's values only at the places where hardware switches between
/// them; with copies, the interpreter may switch anywhere.
#[derive(Debug)]
pub struct Registers {
    general: Rows,
    uniform: Rows,
    /// A mask of lanes for each of `P0` to `P7`, then `UP0` to `UP7`.
    predicates: [u32; 16],
}

fn predicate_slot(pred: Pred) -> Option<usize> {
    match pred {
        Pred::True => None,
        Pred::P(index) => Some(usize::from(index % 8)),
        Pred::U(index) => Some(usize::from(index % 8) + 8),
    }
}

impl Registers {
    pub(crate) fn new(garbage: Garbage) -> Self {
        let predicates = std::array::from_fn(|index| garbage.word(index));
        Self { general: Rows::new(garbage), uniform: Rows::new(garbage), predicates }
    }

    /// A register's value in each lane.
    #[inline]
    pub fn get(&self, reg: Reg) -> [u32; 32] {
        match reg {
            Reg::Zero => [0; WARP_SIZE],
            Reg::R(index) => self.general.get(index.into()),
            Reg::U(index) => self.uniform.get(index.into()),
        }
    }

    /// Changes a register in the lanes of a mask.
    #[inline]
    pub fn set(&mut self, reg: Reg, lanes: u32, values: &[u32; 32]) {
        let row = match reg {
            Reg::Zero => return,
            Reg::R(index) => self.general.get_mut(index.into()),
            Reg::U(index) => self.uniform.get_mut(index.into()),
        };
        if lanes == ALL_LANES {
            *row = *values;
        } else {
            for (lane, slot) in row.iter_mut().enumerate() {
                let keep = u32::from(has(lanes, lane)).wrapping_sub(1);
                *slot = (*slot & keep) | (values[lane] & !keep);
            }
        }
    }

    /// The mask of the lanes in which a predicate holds.
    #[inline]
    pub fn test(&self, src: PredSrc) -> u32 {
        let mask = predicate_slot(src.pred).map_or(ALL_LANES, |slot| self.predicates[slot]);
        if src.not { !mask } else { mask }
    }

    #[inline]
    pub(crate) fn set_predicate(&mut self, pred: Pred, lanes: u32, truth: u32) {
        if let Some(slot) = predicate_slot(pred) {
            self.predicates[slot] = (self.predicates[slot] & !lanes) | (truth & lanes);
        }
    }
}
