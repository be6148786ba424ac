//! The choices that a seed makes: see [`Options::seed`](crate::Options::seed).

use redden_random::scramble;

use crate::lanes::{Row, WARP_SIZE, has, lanes, mask_where, row};

/// Moves the results that differ between correct GPUs: of `MUFU`, by its documented error, and of matrix products and
/// atomic sums, by what the order of their terms decides.
#[derive(Clone, Copy, Debug)]
pub struct Perturbation {
    pub seed: u64,
    /// The multiple of that error. Its negation moves each result the other way. `MUFU.RCP` of a single stays within its
    /// error, since integer division counts on that.
    pub gain: f64,
}

impl Perturbation {
    /// By how many errors a result moves: from half of the gain to all of it, up or down. That depends on the leading
    /// bits of a number, which earlier moves seldom change.
    pub fn share(self, bits: u64, fraction_bits: u32) -> f64 {
        let noise =
            scramble(scramble(self.seed) ^ bits >> (fraction_bits / 2)) as i64 as f64 / i64::MAX as f64;
        self.gain * (noise + noise.signum()) / 2.0
    }
}

/// What storage holds before it is written. It is the same in every block.
#[derive(Clone, Copy, Debug)]
pub struct Garbage(u64);

impl Garbage {
    pub fn new(seed: u64) -> Self {
        Self(if seed == 0 { 0 } else { scramble(seed) })
    }

    pub fn word(self, index: usize) -> u32 {
        if self.0 == 0 { 0 } else { scramble(self.0 ^ index as u64) as u32 }
    }

    pub fn row(self, index: usize) -> Row {
        if self.0 == 0 { [0; WARP_SIZE] } else { row(|lane| self.word(index * WARP_SIZE + lane)) }
    }
}

pub enum Order {
    Ascending,
    Descending,
    Random(u64),
}

impl Order {
    pub fn new(seed: u64) -> Self {
        match seed {
            0 => Self::Ascending,
            1 => Self::Descending,
            _ => Self::Random(seed),
        }
    }

    /// A number below `count`: the first, the last, or any.
    pub fn pick(&mut self, count: usize) -> usize {
        match self {
            Self::Ascending => 0,
            Self::Descending => count - 1,
            Self::Random(state) => {
                *state = scramble(*state);
                (*state % count as u64) as usize
            }
        }
    }

    pub fn arrange<T>(&mut self, items: &mut [T]) {
        match self {
            Self::Ascending => {}
            Self::Descending => items.reverse(),
            Self::Random(_) => (1..items.len()).for_each(|last| items.swap(last, self.pick(last + 1))),
        }
    }

    /// The set bits of a mask.
    #[inline]
    pub fn bits(&mut self, mask: u32) -> impl Iterator<Item = usize> + use<> {
        let mut order: Row<u8> = row(|bit| bit as u8);
        self.arrange(&mut order);
        let turns = if matches!(self, Self::Ascending) {
            mask
        } else {
            mask_where(|turn| has(mask, order[turn].into()))
        };
        lanes(turns).map(move |turn| order[turn].into())
    }
}
