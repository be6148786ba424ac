//! One host thread's share of a launch.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Dispatch;
use super::group::{Group, Status, Wave};
use super::shared::Shared;
use super::watchdog::Watchdog;
use crate::decode::Block;
use crate::execute::global::Direct;
use crate::execute::{self, Clock, Flow, Outcome, Setting, Stop, Surroundings, Workspace, stop};
use crate::isa::each_lane;
use crate::strict::Checker;
use crate::{Fault, FaultKind, Site, Stats, Violation};
use redden_random::{Random, mix};

/// The length of a turn, in instructions.
const TURN: usize = 4096;
/// What a look at shared memory adds to a turn's length, so that a waiting wave soon makes way.
const POLL_COST: usize = 512;
/// As many waves as the largest RDNA3 chip holds.
const MAX_RESIDENT_WAVES: usize = 3072;
/// The work-groups that a seed interleaves.
const SEEDED_GROUPS: usize = 3;
/// A worker whose waves have only polled for this many passes and instructions is idle.
const IDLE_PASSES: u64 = 8;
const IDLE_INSTRUCTIONS: u64 = 4000;
/// Another work-group starts when every worker is idle, or when waves have polled for this many passes.
const PASSES_BEFORE_HELP: u64 = 4096;
/// An idle worker sleeps rather than yields, so that a busy host wakes it promptly.
const NAP: Duration = Duration::from_micros(10);

pub struct Worker<'a> {
    dispatch: &'a Dispatch<'a>,
    shared: &'a Shared<'a>,
    index: usize,
    groups: Vec<Group>,
    spare: Vec<Group>,
    /// How many work-groups to keep resident.
    wanted: usize,
    watchdog: Watchdog,
    polling_passes: u64,
    /// The passes and instructions so far when this worker last did something useful, or slept.
    active_at: (u64, u64),
    passes: u64,
    admitted_at: u64,
    stuck_since: Option<(u64, Instant)>,
    order: Vec<usize>,
    core: Core<'a>,
}

/// What running a wave needs.
struct Core<'a> {
    dispatch: &'a Dispatch<'a>,
    memory: Direct<'a>,
    workspace: Box<Workspace>,
    issue_cycles: u64,
    setting: Setting,
    checker: Checker,
    random: Random,
    stats: Stats,
    /// The addresses of the blocks that ran, if coverage is wanted.
    covered: Option<HashSet<u64>>,
    /// Some wave of this pass did more than poll.
    worked: bool,
}

impl<'a> Worker<'a> {
    pub fn new(dispatch: &'a Dispatch, shared: &'a Shared, index: usize, time: u64) -> Self {
        let options = dispatch.options;
        let mut setting = dispatch.setting;
        setting.time = time;
        setting.clock = if options.real_time { Clock::Host } else { Clock::Instructions };
        let core = Core {
            dispatch,
            memory: Direct {
                accessor: dispatch.memory.accessor().in_cohort(shared.cohort.as_ref()),
                changed: false,
                tolerates_stray_reads: options.tolerate_stray_reads,
                checks_remote_atomics: options.strict || options.checks_remote_atomics,
                stray_read: None,
            },
            workspace: Box::new(Workspace::new(options.estimates_cycles && !options.strict)),
            issue_cycles: 0,
            setting,
            checker: Checker::new(dispatch.code.family),
            random: Random::from_state(mix(options.seed.unwrap_or(0)).wrapping_add(index as u64)),
            stats: Stats::default(),
            covered: options.coverage.then(HashSet::new),
            worked: false,
        };
        let mut worker = Self {
            dispatch,
            shared,
            index,
            groups: Vec::new(),
            spare: Vec::new(),
            wanted: 1,
            watchdog: Watchdog::default(),
            polling_passes: 0,
            active_at: (0, 0),
            passes: 0,
            admitted_at: 0,
            stuck_since: None,
            order: Vec::new(),
            core,
        };
        if dispatch.cooperative {
            worker.wanted = dispatch.group_count().div_ceil(shared.workers as u64) as usize;
        } else if options.seed.is_some() || options.lockstep {
            worker.wanted = SEEDED_GROUPS.min(worker.capacity());
        }
        worker
    }

    /// The most work-groups that may be resident here.
    fn capacity(&self) -> usize {
        let by_memory = (self.dispatch.options.memory_limit / self.dispatch.group_bytes) as usize;
        let by_hardware = if self.dispatch.cooperative { usize::MAX } else { MAX_RESIDENT_WAVES };
        (by_memory.min(by_hardware / self.dispatch.waves_per_group()) / self.shared.workers).max(1)
    }

    /// Works until `instructions` have run in all. Says whether it finished, or failed, before that.
    pub fn run(&mut self, instructions: u64) -> bool {
        while !self.shared.failed.load(Relaxed) {
            if self.core.stats.wave_instructions >= instructions {
                return false;
            }
            while self.groups.len() < self.wanted && self.admit() {}
            if self.groups.is_empty() {
                break;
            }
            if let Err(failure) = self.pass().and_then(|()| self.review()) {
                self.shared.failure.get_or_init(|| failure);
                self.shared.failed.store(true, Relaxed);
            }
        }
        self.shared.progress.retire(self.index);
        true
    }

    /// The worker's statistics, and the time on its clock.
    pub fn finish(mut self) -> (Stats, u64) {
        self.core.stats.estimated_cycles =
            self.core.workspace.lds_cycles.map(|lds| lds + self.core.issue_cycles);
        let blocks =
            self.core.covered.iter().flatten().filter_map(|&address| self.dispatch.code.block(address));
        self.core.stats.executed = blocks.flat_map(|block| &block.instructions).map(|i| i.address).collect();
        (self.core.stats, self.core.setting.time)
    }

    fn admit(&mut self) -> bool {
        let count = self.dispatch.group_count();
        let next =
            self.shared.next_group.fetch_update(Relaxed, Relaxed, |next| (next < count).then_some(next + 1));
        let Ok(index) = next else { return false };
        self.admitted_at = self.passes;
        let mut group = self.spare.pop().unwrap_or_else(|| Group::new(self.dispatch));
        group.start(self.dispatch, index);
        self.groups.push(group);
        self.watchdog.restart();
        self.polling_passes = 0;
        true
    }

    /// Gives every wave a turn.
    fn pass(&mut self) -> Result<(), Fault> {
        let waves = self.dispatch.waves_per_group();
        self.order.clear();
        self.order
            .extend((0..self.groups.len()).flat_map(|group| (0..waves).map(move |wave| group * 32 + wave)));
        if self.dispatch.options.reversed {
            self.order.reverse();
        }
        let seeded = self.dispatch.options.seed.is_some();
        if seeded {
            let random = &mut self.core.random;
            (1..self.order.len()).rev().for_each(|last| self.order.swap(last, random.index(last + 1)));
        }
        self.core.worked = false;
        for &entry in &self.order {
            let (group, wave) = (&mut self.groups[entry / 32], entry % 32);
            // Turns of one length could end inside the same critical section every time, and starve the rest.
            let length = match (self.watchdog.is_watching(), seeded) {
                (true, _) => TURN,
                _ if self.dispatch.options.lockstep => 1,
                (false, true) => {
                    let longest = TURN >> self.core.random.index(12);
                    1 + self.core.random.index(longest)
                }
                (false, false) => TURN + self.core.random.index(TURN),
            };
            let before = self.core.stats.wave_instructions;
            self.core.turn(group, wave, length).map_err(|stop| self.core.failure(group, wave, *stop))?;
            if let Some(limit) = self.dispatch.options.step_limit {
                let steps = self.core.stats.wave_instructions - before;
                if self.shared.steps.fetch_add(steps, Relaxed) + steps > limit {
                    return Err(self.core.failure(
                        group,
                        wave,
                        Stop { kind: FaultKind::StepLimit(limit), lane: None, index: 0 },
                    ));
                }
            }
        }
        self.groups.iter_mut().for_each(Group::open_barrier);
        Ok(())
    }

    /// Retires finished work-groups, and deals with waves that wait.
    fn review(&mut self) -> Result<(), Fault> {
        let progress = &self.shared.progress;
        let changed = std::mem::take(&mut self.core.memory.changed);
        if changed {
            progress.advance();
        }
        self.passes += 1;
        let (resident, now) = (self.groups.len(), (self.passes, self.core.stats.wave_instructions));
        self.spare.extend(self.groups.extract_if(.., |group| group.is_done()));
        if self.groups.len() < resident {
            self.core.memory.accessor.end_block();
            self.watchdog.restart();
            (self.polling_passes, self.active_at) = (0, now);
            return Ok(());
        }

        let epoch = progress.epoch();
        let stuck = self.watchdog.observe(&self.groups, epoch);
        let waiting = stuck || !self.core.worked;
        if waiting || self.passes - self.admitted_at > PASSES_BEFORE_HELP {
            self.core.memory.accessor.disband();
        }
        self.polling_passes = if waiting { self.polling_passes + 1 } else { 0 };
        let idle = now.0 - self.active_at.0 >= IDLE_PASSES && now.1 - self.active_at.1 >= IDLE_INSTRUCTIONS;
        let idle = idle && waiting && !changed;
        if idle || changed || !waiting {
            self.active_at = now;
        }
        let needs_help =
            (idle && progress.report_idle(self.index, epoch)) || self.polling_passes >= PASSES_BEFORE_HELP;
        if needs_help && resident < self.capacity() && self.admit() {
            return Ok(());
        }
        if needs_help && stuck && progress.report_stuck(self.index, epoch) {
            self.stuck_since.take_if(|(then, _)| *then != epoch);
            let (_, since) = self.stuck_since.get_or_insert_with(|| (epoch, Instant::now()));
            if since.elapsed() >= self.dispatch.options.patience {
                return Err(self.deadlock());
            }
        }
        if idle && self.shared.workers > 1 {
            std::thread::sleep(NAP);
        }
        Ok(())
    }

    /// Blames a wave that spins on a stale cache line if there is one, and otherwise the first that spins.
    fn deadlock(&self) -> Fault {
        let waves = self
            .groups
            .iter()
            .flat_map(|group| group.waves.iter().enumerate().map(move |(i, wave)| (group, i, wave)));
        let spinning = waves.filter(|(.., wave)| wave.status == Status::Running);
        let suspects = spinning
            .map(|(group, i, wave)| (group, i, wave.checks.as_ref().and_then(|checks| checks.stale_read)));
        let Some((group, wave, stale)) = suspects.min_by_key(|(.., stale)| stale.is_none()) else {
            return self.dispatch.fault(FaultKind::Deadlock);
        };
        let kind = stale.map_or(FaultKind::Deadlock, |address| Violation::StaleRead { address }.into());
        self.core.failure(group, wave, Stop { kind, lane: None, index: 0 })
    }
}

impl Core<'_> {
    /// Runs a wave for about `length` instructions, or until it must wait. On a fault, its `pc` is the block's.
    fn turn(&mut self, group: &mut Group, index: usize, length: usize) -> Outcome {
        let Group { id, waves, lds, checks: group_checks, .. } = group;
        let wave = &mut waves[index];
        self.setting.wave_index = index as u32;
        let (mut spent, mut polled) = (0, wave.status != Status::Running);
        while wave.status == Status::Running && spent < length {
            let Some((block, distance)) = self.dispatch.block_at(wave.pc) else {
                return stop(FaultKind::IllegalInstruction("a jump leaves the code".into()), None);
            };
            self.setting.base = self.dispatch.setting.base.wrapping_add(distance);
            if block.writes_lds && std::mem::take(&mut wave.is_ahead) {
                break;
            }
            if block.polls {
                if spent > 0 && spent + POLL_COST > length {
                    break;
                }
                (spent, polled) = (spent + POLL_COST, true);
            }
            if block.vgprs_needed > wave.state.vgpr_count() {
                return Err(undeclared_register(block, wave.state.vgpr_count()));
            }
            let mut around = Surroundings {
                lds,
                port: &mut self.memory,
                workspace: &mut self.workspace,
                setting: self.setting,
            };
            let flow = match wave.checks.as_mut().zip(group_checks.as_mut()) {
                None => execute::run(block, &mut wave.state, &mut around)?,
                Some(checks) => {
                    let around = (&mut *lds, &mut self.memory, &mut *self.workspace, self.setting);
                    self.checker.run(block, &mut wave.state, around, checks.0, checks.1)?
                }
            };
            if self.memory.stray_read.is_some() {
                self.note_stray_read(*id, wave, index);
            }
            if let Some(covered) = &mut self.covered {
                covered.insert(wave.pc);
            }
            let instructions = block.instructions.len();
            self.stats.wave_instructions += instructions as u64;
            self.stats.memory_instructions += u64::from(block.memory_instructions);
            self.issue_cycles += u64::from(block.issue_cycles);
            self.setting.time += instructions as u64;
            spent += instructions;
            let next = if let Flow::Continue(address) = flow { address } else { block.end };
            match flow {
                Flow::Continue(_) => {}
                Flow::Barrier { signals, waits } => {
                    if signals && std::mem::replace(&mut wave.arrival.has_signalled, true) {
                        let kind =
                            Violation::Hazard("a wave signals the barrier twice before it opens").into();
                        return Err(Box::new(Stop { kind, lane: None, index: instructions - 1 }));
                    }
                    if waits {
                        (wave.status, wave.is_ahead) = (Status::AtBarrier, self.dispatch.options.together);
                    }
                }
                Flow::Sleep(duration) => {
                    self.setting.time += 64 * u64::from(duration);
                    (spent, polled) = (length, true);
                }
                Flow::Interrupt => {
                    self.interrupt().map_err(|kind| Stop { kind, lane: None, index: instructions - 1 })?;
                }
                Flow::End => {
                    wave.status = Status::Draining;
                    break;
                }
            }
            wave.pc = next.wrapping_add(distance);
        }
        self.worked |= !polled;

        let mut drained = true;
        if let Some((checks, group_checks)) = wave.checks.as_mut().zip(group_checks.as_mut()) {
            drained =
                checks.end_turn(group_checks, index, &mut self.memory, wave.status == Status::AtBarrier)?;
        }
        if drained && wave.status == Status::Draining {
            wave.status = Status::Done;
        }
        Ok(())
    }

    #[cold]
    fn interrupt(&mut self) -> Result<(), FaultKind> {
        self.memory.changed = true;
        let absent = || FaultKind::Unsupported("interrupts from a kernel that HIP did not launch".into());
        self.dispatch.options.host.as_ref().ok_or_else(absent)?.interrupt()
    }

    #[cold]
    fn note_stray_read(&mut self, group: [u32; 3], wave: &Wave, index: usize) {
        if let Some(stop) = self.memory.stray_read.take().filter(|_| self.stats.stray_read.is_none()) {
            self.stats.stray_read = Some(Box::new(self.locate(group, wave, index, stop)));
        }
    }

    fn failure(&self, group: &Group, index: usize, stop: Stop) -> Fault {
        self.locate(group.id, &group.waves[index], index, stop)
    }

    fn locate(&self, block: [u32; 3], wave: &Wave, index: usize, stop: Stop) -> Fault {
        let instruction =
            self.dispatch.code.block(wave.pc).and_then(|block| block.instructions.get(stop.index));
        let (pc, mnemonic) =
            instruction.map_or((wave.pc, "instruction".into()), |i| (i.address, self.dispatch.code.spell(i)));
        let lane = stop.lane.or(each_lane(wave.state.exec()).next()).unwrap_or(0);
        let site = Site { block, thread: self.dispatch.thread_id(block, index, lane), pc, mnemonic };
        Fault { site: Some(site), ..self.dispatch.fault(stop.kind) }
    }
}

#[cold]
fn undeclared_register(block: &Block, declared: u32) -> Box<Stop> {
    let needs = block.usage().iter().map(|usage| usage.vgprs_needed());
    let (index, needed) =
        needs.enumerate().find(|&(_, needed)| needed > declared).unwrap_or((0, block.vgprs_needed));
    let kind = Violation::RegisterOutOfRange { register: format!("v{}", needed - 1), declared }.into();
    Box::new(Stop { kind, lane: None, index })
}
