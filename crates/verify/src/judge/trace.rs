//! What one run of the original did: which code it reached, who stored what, and what it left to chance.

use std::ops::Range;

use redden_interpreter::{Access, AccessKind, Observer, Registers, Step, Undefined};
use redden_sass::op::*;
use redden_sass::{ConstRef, DriverWord, Gap, Reg, Src};
use rustc_hash::FxHashMap;

use super::Experiment;
use super::latitude::{Divisions, Latitude, multiplies_widely, open_in_source};
use super::races::{Action, Blocks, Conflict, Distance, Finding, Shadow, Thread, Touch};

/// Things that can happen at a site. Launches that add to them are worth comparing.
pub mod seen {
    pub const EXECUTED: u8 = 1;
    pub const SOME_LANES: u8 = 1 << 1;
    pub const LESS: u8 = 1 << 2;
    pub const EQUAL: u8 = 1 << 3;
    pub const GREATER: u8 = 1 << 4;
    /// A comparison's operands had opposite signs.
    pub const MIXED_SIGNS: u8 = 1 << 5;
    /// Several warps executed it.
    pub const LATER_WARP: u8 = 1 << 6;
    /// Something that it stored in global memory was still there at the end.
    pub const LASTING: u8 = 1 << 7;
}

/// A word of memory: the block whose shared memory holds it, if one does, and its address.
pub type Word = (Option<u64>, u64);

/// The words that an access touches. Local memory is never raced for, and has none.
pub fn words(block: u64, access: &Access) -> impl Iterator<Item = Word> + use<> {
    let owner = (access.space == Space::Shared).then_some(block);
    let size = if access.space == Space::Local { 0 } else { access.size.next_multiple_of(4) };
    (access.address & !3..).take(size as usize).step_by(4).map(move |address| (owner, address))
}

/// A digest of a run's steps and addresses, which does not depend on their order.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Course(u64);

impl Course {
    pub fn add(&mut self, event: u64) {
        self.0 = self.0.wrapping_add(event.wrapping_add(1).wrapping_mul(event | 1));
    }
}

#[derive(Default)]
pub struct Trace {
    /// By site, a set of [`seen`] bits.
    pub seen: Vec<u8>,
    pub global: Shadow,
    /// The worst conflict in global memory.
    pub global_conflict: Conflict,
    /// The worst conflict anywhere, and the sites of its two accesses.
    pub conflict: (Conflict, [usize; 2]),
    /// How far apart the threads were that used global memory.
    pub users: Distance,
    pub stored: bool,
    pub atomics: bool,
    /// It read shared or local memory that nothing had written, or a lane that was not there.
    pub read_garbage: bool,
    /// Its threads used shared memory, barriers or atomic operations.
    pub cooperates: bool,
    /// The words that threads race for, each with whether they race to write it.
    pub raced: FxHashMap<Word, bool>,
    /// What binds no translation.
    pub machine: Latitude,
    /// What SASS defines, and the C++ that it came from does not.
    pub source: Latitude,
    pub course: Course,
    /// The end of the shared memory that it used.
    pub shared_used: u64,
    /// The input does not say how much there is.
    pub shared_is_guessed: bool,
    /// It multiplied two large numbers in 64 bits, as no `int` would.
    pub multiplies_widely: bool,
    /// The bytes between the highest local access and the top of the stack, which is negative if that went beyond.
    pub stack_to_spare: Option<i64>,
    pub steps: u64,
    /// By single threads: all, and those that printf makes.
    accesses: u64,
    pub accesses_of_printf: u64,
    float_steps: u64,
}

impl Trace {
    /// The work of running it, in the simplest warp instructions. HIP's printf takes hundreds for a warp's bytes.
    pub fn effort(&self) -> u64 {
        self.steps + 5 * self.float_steps + self.accesses / 2 + 10 * self.accesses_of_printf
    }

    /// What is open to a translation, if it is or is not `foreign`.
    pub fn latitudes(&self, foreign: bool) -> impl Iterator<Item = &Latitude> {
        [&self.machine].into_iter().chain(foreign.then_some(&self.source))
    }

    /// Whether the launch could have raced, and did not. A kernel that races in other launches needs one such.
    pub fn is_free_of_races(&self, experiment: &Experiment) -> bool {
        let (threads, blocks) = experiment.original.axes();
        let several = self.users > Distance::Ordered || !threads.contains(&true);
        let spread = experiment.launch.grid != [1; 3] || !blocks.contains(&true);
        several && spread && self.raced.is_empty()
    }
}

pub struct Tracer<'a> {
    experiment: &'a Experiment<'a>,
    trace: Trace,
    site: usize,
    warp: Thread,
    divisions: Divisions,
    /// The shared addresses that the launch was given.
    shared_range: Range<u64>,
    /// Shared and local memory, by block.
    private: FxHashMap<u64, Shadow>,
    blocks: Blocks,
    first_user: Option<Thread>,
    stack_pointers: [u32; 32],
    /// The addresses of the module's variables, in order, and which of them each site has touched.
    variables: Vec<Range<u64>>,
    variable_of: FxHashMap<usize, usize>,
}

/// Blocks start in order and few are resident at once, so the shadows of the earliest can go.
const MOST_SHADOWED_BLOCKS: usize = 1024;

/// As far as a 32-bit index of 16-byte elements reaches.
const NEAR_A_VARIABLE: u64 = 1 << 36;

impl<'a> Tracer<'a> {
    pub fn new(experiment: &'a Experiment<'a>) -> Self {
        let Experiment { module, original, launch, .. } = *experiment;
        let function = original.function(module);
        let base = u64::from(module.arch.shared_base());
        let fixed = u64::from(function.shared_bytes);
        let size = match launch.dynamic_shared {
            0 => fixed,
            dynamic => fixed.next_multiple_of(16) + u64::from(dynamic),
        };
        let uses_reserved = original.reads_driver_word(module, |word| {
            matches!(word, DriverWord::ReservedSharedEnd | DriverWord::ReservedSharedScratch)
        });
        let mut variables = Vec::from_iter(module.symbols.iter().map(|symbol| experiment.extent(symbol)));
        variables.sort_by_key(|range| range.start);
        Self {
            experiment,
            trace: Trace {
                seen: vec![0; original.graph.instructions.len()],
                shared_is_guessed: function.gaps.contains(&Gap::SharedSize),
                ..Trace::default()
            },
            site: 0,
            warp: Thread::default(),
            divisions: Divisions::default(),
            shared_range: if uses_reserved { 0..u64::MAX } else { base..base + size },
            private: FxHashMap::default(),
            blocks: Blocks::default(),
            first_user: None,
            stack_pointers: [0; 32],
            variables,
            variable_of: FxHashMap::default(),
        }
    }

    pub fn finish(mut self) -> Trace {
        for (_, history) in self.trace.global.all_written() {
            self.trace.seen[history.write.site as usize] |= seen::LASTING;
        }
        self.divisions.finish(&mut self.trace.source);
        self.trace
    }

    /// How many of these bytes of global memory, from the first, nothing has touched.
    pub fn fresh_bytes(&self, address: u64, size: usize) -> usize {
        self.trace.global.fresh_bytes(address, size)
    }

    /// The site of the instruction that is executing.
    pub fn site(&self) -> usize {
        self.site
    }

    /// The instruction may give any value in these lanes.
    fn open(&mut self, step: &Step, lanes: u32, what: &str) {
        self.trace.machine.open((self.site, self.warp), lanes, step, what);
    }

    /// A load out of bounds gives any value, and a store may change anything.
    fn stray(
        latitude: &mut Latitude,
        at: (usize, Thread),
        step: &Step,
        lane: u32,
        action: Action,
        what: &str,
    ) {
        latitude.strays = true;
        match action {
            Action::Read => latitude.open(at, 1 << lane, step, what),
            Action::Write(_) | Action::Update => latitude.make_void(step, what),
        }
    }

    fn comparison(&self, a: Src, b: Src, step: &Step, registers: &Registers) -> Option<u8> {
        let (a, b) = (self.experiment.operand(a, 0, registers)?, self.experiment.operand(b, 0, registers)?);
        Some(each_lane(step.lanes).fold(0, |seen, lane| {
            let (a, b) = (a[lane] as i32, b[lane] as i32);
            let order = [seen::LESS, seen::EQUAL, seen::GREATER][(a.cmp(&b) as i8 + 1) as usize];
            seen | order | if a ^ b < 0 { seen::MIXED_SIGNS } else { 0 }
        }))
    }

    /// Another compiler lays variables out differently, so running from one into the next has no fixed result.
    fn watch_variables(&mut self, step: &Step, lane: u32, address: u64, action: Action) {
        let index = self.variables.partition_point(|range| range.start <= address).saturating_sub(1);
        let is_near = |range: &&Range<u64>| range.start.abs_diff(address) < NEAR_A_VARIABLE;
        let Some(variable) = self.variables.get(index).filter(is_near) else { return };
        let strays = match variable.contains(&address) {
            true => *self.variable_of.entry(self.site).or_insert(index) != index,
            false => !self.experiment.services.owns(address),
        };
        if strays {
            let what = "may run past the end of a variable";
            Self::stray(&mut self.trace.source, (self.site, self.warp), step, lane, action, what);
        }
    }

    fn private_access(&mut self, step: &Step, access: &Access, action: Action, now: Touch) -> Finding {
        let at = (self.site, self.warp);
        let end = access.address + u64::from(access.size);
        let mut address = access.address;
        if access.space == Space::Shared {
            if access.address < self.shared_range.start || end > self.shared_range.end {
                Self::stray(
                    &mut self.trace.machine,
                    at,
                    step,
                    access.lane,
                    action,
                    "goes outside its shared memory",
                );
            }
            self.trace.cooperates = true;
            let base = self.experiment.module.arch.shared_base().into();
            self.trace.shared_used = self.trace.shared_used.max(end.saturating_sub(base));
        } else {
            if access.address < self.stack_pointers[access.lane as usize].into() {
                Self::stray(
                    &mut self.trace.machine,
                    at,
                    step,
                    access.lane,
                    action,
                    "goes outside its stack frame",
                );
            }
            let spare = i64::from(redden_interpreter::STACK_TOP) - end as i64;
            self.trace.stack_to_spare =
                Some(self.trace.stack_to_spare.map_or(spare, |least| least.min(spare)));
            address |= (now.thread.0 % 1024 + 1) << 32;
        }
        let block = now.thread.block();
        if self.private.len() > MOST_SHADOWED_BLOCKS {
            self.private.retain(|&other, _| other.abs_diff(block) < MOST_SHADOWED_BLOCKS as u64 / 4);
        }
        let finding =
            self.private.entry(block).or_default().touch(address, access.size, action, now, &self.blocks);
        self.trace.read_garbage |= finding.unwritten && !matches!(action, Action::Write(_));
        finding
    }

    fn global_access(&mut self, step: &Step, access: &Access, action: Action, now: Touch) -> Finding {
        let finding = self.trace.global.touch(access.address, access.size, action, now, &self.blocks);
        if !finding.unwritten && matches!(order(&step.instruction.op), Some(Order::Constant)) {
            self.open(step, 1 << access.lane, "writes memory that it declares constant");
        }
        self.watch_variables(step, access.lane, access.address, action);
        self.trace.stored |= !matches!(action, Action::Read);
        let distance = self.first_user.get_or_insert(now.thread).distance(now.thread);
        self.trace.users = self.trace.users.max(distance);
        self.trace.global_conflict = self.trace.global_conflict.max(finding.conflict);
        finding
    }
}

pub fn each_lane(mask: u32) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

fn order(op: &Op) -> Option<Order> {
    match *op {
        Op::Memory(
            MemoryOp::Load { order, .. }
            | MemoryOp::Store { order, .. }
            | MemoryOp::Load256 { order, .. }
            | MemoryOp::Store256 { order, .. },
        ) => Some(order),
        _ => None,
    }
}

impl Observer for Tracer<'_> {
    fn before(&mut self, step: &Step, registers: &Registers) {
        self.trace.steps += 1;
        let graph = &self.experiment.original.graph;
        let Some(site) = graph.site(step.site.function, step.site.label.index()) else {
            return self.trace.machine.make_void(step, "jumps into another kernel");
        };
        (self.site, self.warp) = (site, self.experiment.warp(step));
        self.trace.course.add(site as u64);
        self.trace.float_steps += u64::from(matches!(step.instruction.op, Op::Float(_) | Op::Half(_)));
        if step
            .instruction
            .line
            .is_some_and(|line| self.experiment.original.guessed_lines.binary_search(&line).is_ok())
        {
            let lanes = match step.instruction.op {
                Op::Float(FloatOp::Select { condition, .. }) => step.lanes & !registers.test(condition),
                _ => step.lanes,
            };
            if lanes != 0 {
                self.open(step, lanes, "has a NaN or an infinity whose bits the listing does not give");
            }
        }
        let mut seen = seen::EXECUTED;
        seen |= if step.lanes == u32::MAX { 0 } else { seen::SOME_LANES };
        seen |= if step.warp == 0 { 0 } else { seen::LATER_WARP };
        match step.instruction.op {
            Op::Predicate(PredicateOp::Compare { a, b, .. }) => {
                seen |= self.comparison(a, b, step, registers).unwrap_or(0);
            }
            Op::Memory(
                MemoryOp::Load { space: Space::Local | Space::Generic, .. }
                | MemoryOp::Store { space: Space::Local | Space::Generic, .. },
            ) => self.stack_pointers = registers.get(Reg::R(1)),
            Op::Memory(MemoryOp::LoadConstant { from: ConstRef { bank: 3, index, offset }, .. }) => {
                let bank = self
                    .experiment
                    .module
                    .constant_bank(3)
                    .map_or(0, |id| self.experiment.segments[id.0 as usize]);
                let indices = registers.get(index);
                each_lane(step.lanes).for_each(|lane| {
                    let address = bank + u64::from(indices[lane].wrapping_add_signed(offset));
                    self.watch_variables(step, lane as u32, address, Action::Read);
                });
            }
            Op::Texture(TextureOp::SurfaceStore { .. }) => self.trace.stored = true,
            Op::Memory(MemoryOp::Fence { .. })
            | Op::Atomic(
                AtomicOp::Arrive { .. }
                | AtomicOp::BarrierArrive { .. }
                | AtomicOp::BarrierArriveTogether { .. }
                | AtomicOp::ArriveAfterCopies { .. },
            ) => self.blocks.entry(self.warp.block()).or_default().fence = self.trace.steps,
            Op::Convert(_) | Op::Integer(_) | Op::Float(FloatOp::Approximate { .. }) => {
                self.trace.multiplies_widely |=
                    multiplies_widely(self.experiment, step, registers).unwrap_or(false);
                self.divisions.watch(self.experiment, site, step, registers);
                if let Some((what, lanes)) = open_in_source(self.experiment, site, step, registers) {
                    self.trace.source.open((site, self.warp), lanes, step, what);
                }
            }
            _ => {}
        }
        self.trace.seen[site] |= seen;
    }

    fn access(&mut self, step: &Step, access: &Access) {
        let action = match access.kind {
            AccessKind::Load => Action::Read,
            AccessKind::Store(bytes) => Action::Write(bytes),
            AccessKind::Atomic => Action::Update,
        };
        let op = &step.instruction.op;
        let atomic = matches!(op, Op::Atomic(_));
        self.trace.atomics |= atomic;
        self.trace.cooperates |= atomic;
        self.trace.course.add(access.address);
        self.trace.accesses += 1;
        self.trace.accesses_of_printf += u64::from(matches!(op, Op::Control(_)));
        let now = Touch {
            thread: Thread(self.warp.0 + u64::from(access.lane)),
            time: self.trace.steps,
            site: self.site as u32,
            strong: atomic
                || matches!(order(op), Some(Order::Strong(_)))
                || self.experiment.original.idioms[self.site].primes_swap,
            apart: Distance::Ordered,
        };
        // A candidate need not keep the order of a warp's plain global accesses, and none is set for lanes that have parted.
        let (finding, least_race) = match access.space {
            Space::Global | Space::Generic => {
                (self.global_access(step, access, action, now), Conflict::WithinWarp)
            }
            Space::Shared | Space::Local => (self.private_access(step, access, action, now), Conflict::Race),
        };
        if finding.conflict > self.trace.conflict.0 {
            self.trace.conflict = (finding.conflict, [finding.with as usize, self.site]);
        }
        // The interpreter keeps a warp's lanes in step, as redden does. Another compiler's may draw tickets in another order.
        if finding.follows_a_lane
            && let Op::Atomic(AtomicOp::Update { dst: Reg::R(_), function, .. }) = *op
            && matches!(function, AtomicFunction::Add | AtomicFunction::Increment | AtomicFunction::Decrement)
        {
            for site in [finding.with as usize, self.site] {
                self.trace.source.open(
                    (site, self.warp),
                    u32::MAX,
                    step,
                    "counts on the order of a warp's lanes",
                );
            }
        }
        if finding.conflict >= least_race {
            for word in words(self.warp.block(), access) {
                *self.trace.raced.entry(word).or_default() |= finding.among_writes >= least_race;
            }
        }
    }

    fn undefined(&mut self, step: &Step, why: Undefined) {
        match why {
            Undefined::InactiveLane if matches!(step.instruction.op, Op::Matrix(_)) => {
                self.trace.machine.make_void(step, "multiplies matrices with part of a warp");
            }
            Undefined::InactiveLane => self.trace.read_garbage = true,
            Undefined::ConstantOutOfRange => {
                self.trace.machine.strays = true;
                self.open(step, step.lanes, "reads beyond a constant bank");
            }
            Undefined::BarrierBeyondBlock => {
                self.trace.machine.make_void(step, "waits for more threads than its block has");
            }
            Undefined::MachineState => {
                self.open(step, step.lanes, "reads a clock or its place in the machine")
            }
        }
    }

    fn barrier(&mut self, block: [u32; 3], _warps: u32) {
        self.trace.cooperates = true;
        self.blocks.entry(self.experiment.block_number(block)).or_default().barrier = self.trace.steps;
    }
}
