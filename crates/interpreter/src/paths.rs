//! Independent thread scheduling: which lanes of a warp run together, and which run next.
//!
//! A path is a set of lanes with one program counter. Branches split paths, and they merge only where
//! hardware merges them: at `BSYNC`, `WARPSYNC` and `BAR`. Of these, `BSYNC` is a preference. Lanes give up
//! waiting there for others that keep yielding or are themselves blocked, which is how every thread makes
//! progress; the compiler knows this, and does not count on convergence after such a region.

use crate::Site;
use crate::lanes::{Row, WARP_SIZE, first_lane, has, lanes};
use redden_sass::op::{BarrierReduction, Convergence};
use redden_sass::{INSTRUCTION_BYTES, Label};

/// Yields that lanes at a `BSYNC` sit through before they first give up. A short loop that yields thus
/// still reconverges. After that the warp is taken to be contending for a lock, and they give up at once.
const PATIENCE: u32 = 256;

/// Lanes that have come to one of the block's barriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    pub barrier: usize,
    /// `None` for the whole block.
    pub threads: Option<u32>,
    pub waits: bool,
    pub reduction: Option<BarrierReduction>,
    pub lanes: u32,
    pub votes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    /// Ready, and the last thing that it did was to yield.
    Yielded,
    Reconverging(Convergence),
    /// At a `WARPSYNC`, for the lanes of the mask.
    Syncing {
        mask: u32,
        kind: SyncKind,
    },
    AtBarrier(Arrival),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncKind {
    Plain,
    /// Lanes with another mask do not go on with these.
    Exclusive,
    /// Lanes from every place go on as one, until `ENDCOLLECTIVE` sends each back to its `end`.
    Collective {
        end: Site,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Path {
    /// The next instruction; for a path that waits, the one after the wait.
    pub next: Site,
    pub lanes: u32,
    pub state: State,
}

pub enum Choice {
    Run(Path),
    Barrier(Arrival),
    Exited,
    /// The lanes wait for each other in ways that do not match.
    Stuck,
}

pub struct Paths {
    /// All but the running path. The last that is ready runs next.
    parked: Vec<Path>,
    pub live: u32,
    /// For each convergence barrier, the lanes that each lane expects there. A copy for each lane keeps
    /// apart the uses of one barrier at different depths of a recursion.
    expected: Vec<Row>,
    /// Where the lanes of a collective region came from.
    collected: Vec<Path>,
    yields: u32,
    patience: u32,
}

impl Path {
    fn can_run(&self) -> bool {
        matches!(self.state, State::Ready | State::Yielded)
    }
}

impl Paths {
    pub fn new(entry: Site, lanes: u32) -> Self {
        let parked = vec![Path { next: entry, lanes, state: State::Ready }];
        Self {
            parked,
            live: lanes,
            expected: Vec::new(),
            collected: Vec::new(),
            yields: 0,
            patience: PATIENCE,
        }
    }

    /// Sets a path aside, ahead of all others.
    pub fn park(&mut self, next: Site, lanes: u32, state: State) {
        if lanes != 0 {
            self.parked.push(Path { next, lanes, state });
        }
    }

    /// Sets a path aside, behind all others.
    pub fn postpone(&mut self, next: Site, lanes: u32, state: State) {
        self.parked.insert(0, Path { next, lanes, state });
    }

    pub fn expected(&mut self, barrier: Convergence) -> &mut Row {
        let index = usize::from(barrier.0);
        if index >= self.expected.len() {
            self.expected.resize(index + 1, [0; WARP_SIZE]);
        }
        &mut self.expected[index]
    }

    /// These lanes neither wait at the barrier any more, nor are waited for.
    pub fn leave(&mut self, barrier: Convergence, leaving: u32) {
        for (lane, expected) in self.expected(barrier).iter_mut().enumerate() {
            *expected = if has(leaving, lane) { 0 } else { *expected & !leaving };
        }
    }

    pub fn in_collective(&self) -> bool {
        !self.collected.is_empty()
    }

    pub fn end_collective(&mut self) {
        while let Some(path) = self.collected.pop() {
            self.park(path.next, path.lanes, State::Ready);
        }
    }

    /// Some waiting lane and its instruction, for a message.
    pub fn waiting_place(&self) -> Option<(Site, u32)> {
        let &Path { next, lanes, .. } = self.parked.first()?;
        let label = Label(next.label.0.saturating_sub(INSTRUCTION_BYTES));
        Some((Site { label, ..next }, first_lane(lanes) as u32))
    }

    /// Decides what the warp does next, once every live lane is parked.
    pub fn choose(&mut self) -> Choice {
        if self.live == 0 {
            return Choice::Exited;
        }
        if let Some(collective) = self.finish_waits() {
            return Choice::Run(collective);
        }
        if self.parked.iter().all(|path| path.state != State::Ready) {
            self.relieve_reconvergence();
        }
        if let Some(index) = self.parked.iter().rposition(Path::can_run) {
            return Choice::Run(self.parked.remove(index));
        }
        self.gather_at_barrier().map_or(Choice::Stuck, Choice::Barrier)
    }

    fn lanes_where(&self, mut test: impl FnMut(&Path) -> bool) -> u32 {
        self.parked.iter().filter(|path| test(path)).fold(0, |lanes, path| lanes | path.lanes)
    }

    /// Makes the paths that hold these lanes ready, merging those that are at one place.
    fn release(&mut self, lanes: u32) {
        let mut left = lanes;
        while let Some(next) = self.parked.iter().find(|path| path.lanes & left != 0).map(|path| path.next) {
            let here = self.lanes_where(|path| path.next == next) & left;
            self.take(here);
            self.park(next, here, State::Ready);
            left &= !here;
        }
    }

    fn take(&mut self, lanes: u32) {
        self.parked.retain_mut(|path| {
            path.lanes &= !lanes;
            path.lanes != 0
        });
    }

    /// The lanes that wait at a barrier for the same company as `lane`, and that company.
    fn company(&mut self, barrier: Convergence, lane: usize) -> (u32, u32) {
        let waiting = self.lanes_where(|path| path.state == State::Reconverging(barrier));
        let (live, expected) = (self.live, self.expected(barrier));
        let same = lanes(waiting).filter(|&other| expected[other] == expected[lane]);
        (same.fold(0, |mask, other| mask | 1 << other), expected[lane] & live)
    }

    /// Releases the lanes whose company has come. A collective region is returned, to be run at once.
    fn finish_waits(&mut self) -> Option<Path> {
        let mut unseen = self.lanes_where(|path| !path.can_run());
        while let Some(&path) = self.parked.iter().find(|path| path.lanes & unseen != 0) {
            let (present, wanted) = match path.state {
                State::Reconverging(barrier) => self.company(barrier, first_lane(path.lanes & unseen)),
                State::Syncing { mask, .. } => {
                    let same =
                        |other: &Path| matches!(other.state, State::Syncing { mask: m, .. } if m == mask);
                    (self.lanes_where(same), mask & self.live)
                }
                State::Ready | State::Yielded | State::AtBarrier(_) => {
                    unseen &= !path.lanes;
                    continue;
                }
            };
            unseen &= !present;
            if wanted & !present != 0 {
                continue;
            }
            match path.state {
                State::Syncing { kind: SyncKind::Collective { .. }, .. } => {
                    return Some(self.collect(path, present));
                }
                State::Reconverging(_) => self.yields = 0,
                _ => {}
            }
            self.release(present);
        }
        None
    }

    /// The compiler gives all the regions that may meet the same registers, so any one's code serves all.
    fn collect(&mut self, leader: Path, lanes: u32) -> Path {
        for path in self.parked.iter().filter(|path| path.lanes & lanes != 0) {
            let next = match path.state {
                State::Syncing { kind: SyncKind::Collective { end }, .. } => end,
                _ => path.next,
            };
            match self.collected.iter_mut().find(|other| other.next == next) {
                Some(other) => other.lanes |= path.lanes,
                None => self.collected.push(Path { next, ..*path }),
            }
        }
        self.take(lanes);
        Path { next: leader.next, lanes, state: State::Ready }
    }

    /// Called when each path waits or has yielded: lets lanes at a `BSYNC` go on without the rest.
    fn relieve_reconvergence(&mut self) {
        let spinning = self.parked.iter().any(Path::can_run);
        let mut waits: Vec<_> = (self.parked.iter())
            .filter_map(|path| match path.state {
                State::Reconverging(barrier) => Some((barrier, first_lane(path.lanes))),
                _ => None,
            })
            .collect();
        if waits.is_empty() {
            return;
        }
        if spinning {
            self.yields += 1;
            if self.yields < self.patience {
                return;
            }
            self.patience = 0;
        } else {
            // The innermost region alone may be enough.
            waits.sort_by_key(|&(barrier, lane)| self.expected(barrier)[lane].count_ones());
            waits.truncate(1);
        }
        for (barrier, lane) in waits {
            let (present, _) = self.company(barrier, lane);
            self.leave(barrier, present);
            self.release(present);
        }
    }

    /// The warp arrives at a barrier once, when none of its lanes can do anything else.
    fn gather_at_barrier(&mut self) -> Option<Arrival> {
        let mut arrivals = self.parked.iter().filter_map(|path| match path.state {
            State::AtBarrier(arrival) => Some(arrival),
            _ => None,
        });
        let mut whole = arrivals.next()?;
        for part in arrivals {
            if part.barrier == whole.barrier {
                whole.lanes |= part.lanes;
                whole.votes |= part.votes;
                whole.waits |= part.waits;
            }
        }
        self.release(whole.lanes);
        Some(whole)
    }
}
