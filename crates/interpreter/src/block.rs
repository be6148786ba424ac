//! A block: its warps, its shared memory and its sixteen barriers.

use crate::execute::{Executor, Pause};
use crate::host::Host;
use crate::kernel::Kernel;
use crate::lanes::{ALL_LANES, WARP_SIZE, all_or_none, first_lane, has, lanes};
use crate::multiprocessors::Place;
use crate::paths::{Arrival, Paths};
use crate::random::Garbage;
use crate::registers::{Registers, Rows};
use crate::warp::Warp;
use crate::{Error, FaultKind};
use redden_sass::op::BarrierReduction;

/// Barriers count warps, not threads.
#[derive(Clone, Copy, Default)]
struct Barrier {
    /// Arrivals so far. A warp that does not wait may arrive more than once.
    arrivals: u32,
    /// Arrivals that complete it; `None` for every warp that has not exited.
    expected: Option<u32>,
    arrived: u32,
    waiting: u32,
    reduction: Option<BarrierReduction>,
    /// Threads that came, and those of them whose predicate held.
    threads: u32,
    votes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Every warp that could run gave up its turn, and none changed memory.
    Polling,
    Working,
}

pub struct Block {
    id: [u32; 3],
    shared: Vec<u32>,
    /// Once it has asked for one.
    place: Option<Place>,
    warps: Vec<Warp>,
    barriers: [Barrier; 16],
    /// Masks of warps: those that have not exited, and those of them that wait for something.
    live: u32,
    blocked: u32,
}

fn low_bits(count: u32) -> u32 {
    ALL_LANES >> (WARP_SIZE as u32).saturating_sub(count)
}

impl Block {
    pub fn new(kernel: &Kernel, id: [u32; 3]) -> Self {
        let garbage = Garbage::new(kernel.options.seed);
        let count = kernel.threads.div_ceil(WARP_SIZE as u32);
        let warp = |index| Warp {
            index,
            registers: Registers::new(garbage),
            paths: Paths::new(kernel.entry(), low_bits(kernel.threads - index * WARP_SIZE as u32)),
            stack: Rows::new(garbage),
            barrier_result: (0, 0),
            is_ahead: false,
        };
        Self {
            id,
            shared: (0..kernel.shared_bytes as usize / 4).map(|index| garbage.word(index)).collect(),
            place: None,
            warps: (0..count).map(warp).collect(),
            barriers: Default::default(),
            live: low_bits(count),
            blocked: 0,
        }
    }

    pub fn finished(&self) -> bool {
        self.live == 0
    }

    /// Gives a turn to each warp that can run.
    pub fn take_turn<'a>(&mut self, kernel: &'a Kernel<'a>, host: &mut Host<'a>) -> Result<Progress, Error> {
        let mut progress = Progress::Polling;
        for index in host.order.bits(self.live & !self.blocked) {
            let warp = &mut self.warps[index];
            let pause = Executor::take_turn(kernel, host, self.id, &mut self.place, &mut self.shared, warp)?;
            if pause != Pause::Polling {
                progress = Progress::Working;
            }
            match pause {
                Pause::Polling | Pause::Working => {}
                Pause::Stuck => self.blocked |= 1 << index,
                Pause::Barrier(arrival) => {
                    warp.is_ahead = kernel.options.together;
                    self.arrive(index, arrival);
                    self.complete(arrival.barrier, host);
                }
                Pause::Exited => {
                    self.live &= !(1 << index);
                    (0..self.barriers.len()).for_each(|barrier| self.complete(barrier, host));
                }
            }
        }
        if let Some(place) = self.place.filter(|_| self.live == 0) {
            kernel.multiprocessors.release(place);
        }
        if self.live != 0 && self.live == self.blocked {
            let warp = &self.warps[first_lane(self.live)];
            let (site, lane) = warp.paths.waiting_place().unwrap_or((kernel.entry(), 0));
            return Err(kernel.fault(
                FaultKind::Deadlock,
                self.id,
                warp.index * WARP_SIZE as u32 + lane,
                site,
            ));
        }
        Ok(progress)
    }

    fn arrive(&mut self, warp: usize, arrival: Arrival) {
        let barrier = &mut self.barriers[arrival.barrier];
        barrier.arrivals += 1;
        barrier.expected = arrival.threads.map(|threads| threads.div_ceil(WARP_SIZE as u32));
        barrier.arrived |= 1 << warp;
        barrier.reduction = barrier.reduction.or(arrival.reduction);
        barrier.threads += arrival.lanes.count_ones();
        barrier.votes += arrival.votes.count_ones();
        if arrival.waits {
            barrier.waiting |= 1 << warp;
            self.blocked |= 1 << warp;
        }
    }

    /// Releases a barrier's warps, if it expects no more.
    fn complete(&mut self, id: usize, host: &mut Host) {
        let barrier = self.barriers[id];
        let nobody_else = lanes(self.live).all(|warp| has(barrier.arrived, warp));
        let complete = match barrier.expected {
            // A count that the block cannot meet is reported as undefined. Any other waits for warps that have exited,
            // as on an H200.
            Some(expected) if expected as usize > self.warps.len() => barrier.waiting == self.live,
            Some(expected) => barrier.arrivals >= expected,
            None => nobody_else,
        };
        if barrier.arrivals == 0 || !complete {
            return;
        }
        self.barriers[id] = Barrier::default();
        self.blocked &= !barrier.waiting;
        if let Some(reduction) = barrier.reduction {
            let truth = match reduction {
                BarrierReduction::And => barrier.votes == barrier.threads,
                BarrierReduction::Or | BarrierReduction::Count => barrier.votes > 0,
            };
            for warp in lanes(barrier.waiting) {
                self.warps[warp].barrier_result = (barrier.votes, all_or_none(truth));
            }
        }
        if let Some(observer) = &mut host.observer {
            observer.barrier(self.id, barrier.arrived);
        }
    }
}
