//! Proving that waves wait for ever.
//!
//! A wave that returns to exactly the state it had, while memory has not changed, will go round again.
//! If that is true of every wave of every worker, the launch can never end.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use super::group::{Group, Status, Wave};
use crate::execute::State;
use crate::execute::local::Lds;

/// What the workers know of each other.
pub struct Progress {
    /// Advanced after every pass that changed global memory.
    epoch: AtomicU64,
    /// For each worker, the epoch in which it was last proved stuck.
    stuck_in: Vec<AtomicU64>,
}

impl Progress {
    const NEVER: u64 = 0;
    const ALWAYS: u64 = u64::MAX;

    pub fn new(workers: usize) -> Self {
        Self {
            epoch: AtomicU64::new(1),
            stuck_in: (0..workers).map(|_| AtomicU64::new(Self::NEVER)).collect(),
        }
    }

    pub fn epoch(&self) -> u64 {
        self.epoch.load(SeqCst)
    }

    pub fn advance(&self) {
        self.epoch.fetch_add(1, SeqCst);
    }

    pub fn retire(&self, worker: usize) {
        self.stuck_in[worker].store(Self::ALWAYS, SeqCst);
    }

    /// Records that a worker is stuck, and says whether all are.
    pub fn report_stuck(&self, worker: usize, epoch: u64) -> bool {
        self.stuck_in[worker].store(epoch, SeqCst);
        self.stuck_in.iter().all(|other| other.load(SeqCst) >= epoch) && self.epoch() == epoch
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
    /// The waves that have not yet come back to where they were.
    waves: Vec<Option<(u64, Status, State)>>,
}

impl Watchdog {
    const FIRST_SNAPSHOT: u64 = 32;

    pub fn restart(&mut self) {
        self.quiet_passes = 0;
        self.snapshots.clear();
    }

    /// To be called after each pass. Returns the epoch in which these groups are stuck, if they are.
    pub fn observe(&mut self, groups: &[Group], epoch: u64) -> Option<u64> {
        if epoch != self.epoch {
            self.epoch = epoch;
            self.restart();
        }
        self.quiet_passes += 1;
        if self.snapshots.iter().zip(groups).any(|(snapshot, group)| snapshot.lds != group.lds) {
            self.snapshots.clear();
        }
        for (snapshot, group) in self.snapshots.iter_mut().zip(groups) {
            for (then, now) in snapshot.waves.iter_mut().zip(&group.waves) {
                then.take_if(|(pc, status, state)| {
                    (*pc, *status) == (now.pc, now.status) && *state == now.state
                });
            }
        }
        if !self.snapshots.is_empty()
            && self.snapshots.iter().flat_map(|snapshot| &snapshot.waves).all(Option::is_none)
        {
            return Some(epoch);
        }
        // Doubling the interval finds a cycle of any length, at a cost that vanishes in long computations.
        if self.quiet_passes >= Self::FIRST_SNAPSHOT && self.quiet_passes.is_power_of_two() {
            self.snapshots = groups.iter().map(Snapshot::of).collect();
        }
        None
    }

    /// Turns must have a fixed length now, for a loop to be seen at the same place again.
    pub fn is_watching(&self) -> bool {
        !self.snapshots.is_empty()
    }
}

impl Snapshot {
    fn of(group: &Group) -> Self {
        let live =
            |wave: &Wave| (wave.status != Status::Done).then(|| (wave.pc, wave.status, wave.state.clone()));
        let waves = group.waves.iter().map(live).collect();
        Self { lds: group.lds.clone(), waves }
    }
}
