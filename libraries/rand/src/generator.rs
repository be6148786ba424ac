//! The order in which cuRAND draws from a generator's subsequences, as measured on an NVIDIA GPU.
//!
//! Each subsequence is a lane, and the lanes take turns. In one turn XORWOW gives one number or one normal pair, and
//! Philox gives four numbers. A lane goes on from wherever its last turn left it.

use crate::distribution::Distribution;
use crate::philox;
use crate::xorwow::{self, Xorwow};

const XORWOW_LANES: u64 = 4096;
const PHILOX_LANES: u64 = 65536;
const PHILOX_TURN: usize = 4;
const DEFAULT_ORDERING: i64 = 101;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    Xorwow,
    Philox,
}

enum Lanes {
    Xorwow(Vec<Xorwow>),
    /// Each lane's counter, and the numbers of this turn that have been given out.
    Philox {
        counters: Vec<u64>,
        given: usize,
    },
}

pub struct Generator {
    algorithm: Algorithm,
    seed: u64,
    ordering: i64,
    /// Where the lanes would start again. It rises by one for each turn, although for Philox it is read as a count
    /// of numbers.
    offset: u64,
    /// With the lane whose turn it is. They are made when they are first needed.
    lanes: Option<(Lanes, usize)>,
}

impl Generator {
    pub fn new(algorithm: Algorithm) -> Self {
        Self { algorithm, seed: 0, ordering: DEFAULT_ORDERING, offset: 0, lanes: None }
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.lanes.take_if(|_| seed != self.seed);
        self.seed = seed;
    }

    pub fn set_ordering(&mut self, ordering: i64) {
        self.lanes.take_if(|_| ordering != self.ordering);
        self.ordering = ordering;
    }

    pub fn set_offset(&mut self, offset: u64) {
        (self.offset, self.lanes) = (offset, None);
    }

    fn start(algorithm: Algorithm, seed: u64, offset: u64) -> (Lanes, usize) {
        if algorithm == Algorithm::Xorwow {
            let (rounds, next) = (offset / XORWOW_LANES, (offset % XORWOW_LANES) as usize);
            let mut lanes = xorwow::subsequences(seed, rounds, XORWOW_LANES as usize);
            lanes[..next].iter_mut().for_each(|lane| _ = lane.next());
            return (Lanes::Xorwow(lanes), next);
        }
        let turns = offset / PHILOX_TURN as u64;
        let (rounds, next) = (turns / PHILOX_LANES, turns % PHILOX_LANES);
        let counters = (0..PHILOX_LANES).map(|lane| rounds + u64::from(lane < next)).collect();
        (Lanes::Philox { counters, given: offset as usize % PHILOX_TURN }, next as usize)
    }

    /// Gives the numbers' bytes.
    pub fn generate(&mut self, count: usize, distribution: Distribution) -> Vec<u8> {
        let (lanes, next) =
            self.lanes.get_or_insert_with(|| Self::start(self.algorithm, self.seed, self.offset));
        let (size, mut output, mut turn) = (distribution.bytes(), Vec::new(), Vec::new());
        while output.len() < count * size {
            match lanes {
                Lanes::Xorwow(lanes) => {
                    distribution.draw(&mut || lanes[*next].next(), &mut output);
                    *next = (*next + 1) % lanes.len();
                }
                Lanes::Philox { counters, given } => {
                    let (seed, lane) = (self.seed, *next as u64);
                    let mut words =
                        (counters[*next]..).flat_map(|counter| philox::block(seed, lane, counter));
                    turn.clear();
                    while turn.len() < PHILOX_TURN * size {
                        distribution.draw(&mut || words.next().unwrap_or_default(), &mut turn);
                    }
                    let wanted = (count - output.len() / size).min(PHILOX_TURN - *given);
                    output.extend(&turn[*given * size..][..wanted * size]);
                    *given = (*given + wanted) % PHILOX_TURN;
                    if *given > 0 {
                        break;
                    }
                    counters[*next] += (size / size_of::<u32>()) as u64;
                    *next = (*next + 1) % counters.len();
                }
            }
            self.offset = self.offset.wrapping_add(1);
        }
        output
    }
}
