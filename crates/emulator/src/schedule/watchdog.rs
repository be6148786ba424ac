//! Proving that waves wait for ever.
//!
//! A wave that returns to exactly the state it had, while memory has not changed, will go round again.
//! If that is true of every wave of every worker, the launch can never end.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use super::group::{Arrival, Group, Status};
use crate::execute::State;
use crate::execute::local::Lds;

/// What the workers know of each other.
pub struct Progress {
    /// Advanced after every pass that changed global memory.
    epoch: AtomicU64,
    /// For each worker, the epoch in which it last seemed to be waiting,
    idle_in: Vec<AtomicU64>,
    /// and that in which it was last proved stuck.
    stuck_in: Vec<AtomicU64>,
}

impl Progress {
    const NEVER: u64 = 0;
    const ALWAYS: u64 = u64::MAX;

    pub fn new(workers: usize) -> Self {
        let never = || (0..workers).map(|_| AtomicU64::new(Self::NEVER)).collect();
        Self { epoch: AtomicU64::new(1), idle_in: never(), stuck_in: never() }
    }

    pub fn epoch(&self) -> u64 {
        self.epoch.load(SeqCst)
    }

    pub fn advance(&self) {
        self.epoch.fetch_add(1, SeqCst);
    }

    pub fn retire(&self, worker: usize) {
        self.idle_in[worker].store(Self::ALWAYS, SeqCst);
        self.stuck_in[worker].store(Self::ALWAYS, SeqCst);
    }

    /// Records that a worker seems to be waiting, and says whether all do.
    pub fn report_idle(&self, worker: usize, epoch: u64) -> bool {
        self.report(&self.idle_in, worker, epoch)
    }

    /// Records that a worker is stuck, and says whether all are.
    pub fn report_stuck(&self, worker: usize, epoch: u64) -> bool {
        self.report(&self.stuck_in, worker, epoch)
    }

    fn report(&self, epochs: &[AtomicU64], worker: usize, epoch: u64) -> bool {
        epochs[worker].store(epoch, SeqCst);
        epochs.iter().all(|other| other.load(SeqCst) >= epoch) && self.epoch() == epoch
    }
}

/// Watches one worker's waves.
#[derive(Default)]
pub struct Watchdog {
    epoch: u64,
    /// Passes since the epoch began or a work-group came or went.
    quiet_passes: u64,
    snapshots: Vec<Snapshot>,
}

struct Snapshot {
    lds: Lds,
    waves: Vec<(u64, (Status, Arrival), State, Since)>,
}

/// What a wave has been seen to do since its snapshot.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Since {
    Stayed,
    Left,
    Returned,
}

impl Watchdog {
    const FIRST_SNAPSHOT: u64 = 32;

    pub fn restart(&mut self) {
        self.quiet_passes = 0;
        self.snapshots.clear();
    }

    /// To be called after each pass. Says whether these groups are stuck for as long as the epoch lasts.
    pub fn observe(&mut self, groups: &[Group], epoch: u64) -> bool {
        if epoch != self.epoch {
            self.epoch = epoch;
            self.restart();
        }
        self.quiet_passes += 1;
        if self.snapshots.iter().zip(groups).any(|(snapshot, group)| snapshot.lds != group.lds) {
            self.snapshots.clear();
        }
        for (snapshot, group) in self.snapshots.iter_mut().zip(groups) {
            for ((pc, status, state, since), now) in snapshot.waves.iter_mut().zip(&group.waves) {
                let same = || (*pc, *status) == (now.pc, (now.status, now.arrival)) && *state == now.state;
                *since = match *since {
                    Since::Stayed if !same() => Since::Left,
                    Since::Left if same() => Since::Returned,
                    unchanged => unchanged,
                };
            }
        }
        let mut waves = self.snapshots.iter().flat_map(|snapshot| &snapshot.waves);
        if self.is_watching() && waves.all(|(.., since)| *since != Since::Left) {
            return true;
        }
        // Doubling the interval finds a cycle of any length, at a cost that vanishes in long computations.
        if self.quiet_passes >= Self::FIRST_SNAPSHOT && self.quiet_passes.is_power_of_two() {
            self.snapshots = groups.iter().map(Snapshot::of).collect();
        }
        false
    }

    /// Turns must have a fixed length now, for a loop to be seen at the same place again.
    pub fn is_watching(&self) -> bool {
        !self.snapshots.is_empty()
    }
}

impl Snapshot {
    fn of(group: &Group) -> Self {
        let waves = group
            .waves
            .iter()
            .map(|wave| (wave.pc, (wave.status, wave.arrival), wave.state.clone(), Since::Stayed))
            .collect();
        Self { lds: group.lds.clone(), waves }
    }
}
