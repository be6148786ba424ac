//! What one run of the original did: which code it reached, who stored what, and what it left to chance.

use std::ops::Range;

use redden_interpreter::{Access, AccessKind, Observer, Registers, Step, Undefined};
use redden_sass::op::*;
use redden_sass::{ConstRef, DriverWord, Gap, Pred, Reg, Src};
use rustc_hash::FxHashMap;

use super::races::{Action, Blocks, Conflict, Distance, Shadow, Thread, Touch};
use super::{Doubt, Experiment};
use crate::format::Format;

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
    /// It did something that no translation is bound to follow.
    pub hazard: Option<Doubt>,
    /// It did something that is defined in SASS but not in the C++ that it came from.
    pub undefined_in_source: Option<Doubt>,
    /// The end of the shared memory that it used.
    pub shared_used: u64,
    /// The input does not say how much there is.
    pub shared_is_guessed: bool,
    pub steps: u64,
}

impl Trace {
    /// Whether the launch could have raced, and did not. A kernel that races in other launches needs one such.
    pub fn is_free_of_races(&self, experiment: &Experiment) -> bool {
        let (threads, blocks) = experiment.original.axes();
        let several = self.users > Distance::Ordered || !threads.contains(&true);
        let spread = experiment.launch.grid != [1; 3] || !blocks.contains(&true);
        several && spread && self.conflict.0 < Conflict::Race && self.global_conflict < Conflict::WithinWarp
    }
}

pub struct Tracer<'a> {
    experiment: &'a Experiment<'a>,
    trace: Trace,
    site: usize,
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
        self.trace
    }

    /// Whether nothing has touched a byte of global memory.
    pub fn is_fresh(&self, address: u64) -> bool {
        self.trace.global.is_fresh(address)
    }

    /// The site of the instruction that is executing.
    pub fn site(&self) -> usize {
        self.site
    }

    fn block_number(&self, [x, y, z]: [u32; 3]) -> u64 {
        let [width, height, _] = self.experiment.launch.grid.map(u64::from);
        (u64::from(z) * height + u64::from(y)) * width + u64::from(x)
    }

    fn hazard(&mut self, step: &Step, what: &str) {
        self.trace.hazard.get_or_insert_with(|| Doubt::undefined(what, step.instruction));
    }

    fn comparison(&self, a: Src, b: Src, step: &Step, registers: &Registers) -> Option<u8> {
        let (a, b) = (self.experiment.operand(a, 0, registers)?, self.experiment.operand(b, 0, registers)?);
        Some(active(step).fold(0, |seen, lane| {
            let (a, b) = (a[lane] as i32, b[lane] as i32);
            let order = [seen::LESS, seen::EQUAL, seen::GREATER][(a.cmp(&b) as i8 + 1) as usize];
            seen | order | if a ^ b < 0 { seen::MIXED_SIGNS } else { 0 }
        }))
    }

    /// What another compiler of the same source may answer differently.
    fn undefined_in_source(&self, step: &Step, registers: &Registers) -> Option<&'static str> {
        let is_huge = self.experiment.options.sample.is_some();
        let (what, happens) = match step.instruction.op {
            // This is how every integer division begins.
            Op::Convert(ConvertOp::IntToFloat { src, from, rounding: Rounding::Up, .. }) => {
                let low = self.experiment.operand(src, 0, registers)?;
                let high = if from.bits() == 64 { self.experiment.operand(src, 1, registers)? } else { low };
                ("may divide by zero", active(step).any(|lane| low[lane] | high[lane] == 0))
            }
            Op::Convert(ConvertOp::FloatToInt {
                src,
                from: from @ (FloatType::F32 | FloatType::F64),
                to,
                ..
            }) => {
                let format = if from == FloatType::F64 { Format::F64 } else { Format::F32 };
                let values = self.experiment.floats(src, format, registers)?;
                let limit = 2f64.powi(to.bits() as i32 - i32::from(to.signed()));
                let range = if to.signed() { -limit..limit } else { -0.99..limit };
                (
                    "converts a float that is out of range",
                    active(step).any(|lane| !range.contains(&values[lane])),
                )
            }
            // `__powf` goes by way of this in CUDA, and not in HIP.
            Op::Float(FloatOp::Approximate { src, function: Approximation::Log2, .. }) => {
                let values = self.experiment.floats(src, Format::F32, registers)?;
                ("takes the logarithm of a negative number", active(step).any(|lane| values[lane] < 0.0))
            }
            // SASS does not say which products are signed. In a small grid, one that overflows is meant to.
            Op::Integer(IntegerOp::MulAdd { a, b, part: MulPart::Low, .. }) if is_huge => {
                let (a, b) =
                    (self.experiment.operand(a, 0, registers)?, self.experiment.operand(b, 0, registers)?);
                (
                    "may overflow a signed product",
                    active(step).any(|lane| (a[lane] as i32).checked_mul(b[lane] as i32).is_none()),
                )
            }
            Op::Integer(IntegerOp::ShiftAdd {
                a, shift, part: LeaPart::Low, carry_out: Pred::True, ..
            }) if is_huge => {
                let a = self.experiment.operand(a, 0, registers)?;
                (
                    "may overflow a signed product",
                    active(step).any(|lane| i32::try_from(i64::from(a[lane] as i32) << shift).is_err()),
                )
            }
            Op::Integer(IntegerOp::Shift { amount, ty, wrap: false, .. }) => {
                let amount = self.experiment.operand(amount, 0, registers)?;
                ("shifts by too much", active(step).any(|lane| amount[lane] >= ty.bits()))
            }
            _ => return None,
        };
        happens.then_some(what)
    }

    /// Another compiler lays variables out differently, so running from one into the next has no fixed result.
    fn watch_variables(&mut self, step: &Step, address: u64) {
        let index = self.variables.partition_point(|range| range.start <= address).saturating_sub(1);
        let is_near = |range: &&Range<u64>| range.start.abs_diff(address) < NEAR_A_VARIABLE;
        let Some(variable) = self.variables.get(index).filter(is_near) else { return };
        let strays = match variable.contains(&address) {
            true => *self.variable_of.entry(self.site).or_insert(index) != index,
            false => !self.experiment.services.owns(address),
        };
        if strays {
            let doubt = || Doubt::undefined("may run past the end of a variable", step.instruction);
            self.trace.undefined_in_source.get_or_insert_with(doubt);
        }
    }

    fn private_access(
        &mut self,
        step: &Step,
        access: &Access,
        action: Action,
        now: Touch,
    ) -> (Conflict, u32) {
        let end = access.address + u64::from(access.size);
        let mut address = access.address;
        if access.space == Space::Shared {
            if access.address < self.shared_range.start || end > self.shared_range.end {
                self.hazard(step, "goes outside its shared memory");
            }
            let base = self.experiment.module.arch.shared_base().into();
            self.trace.shared_used = self.trace.shared_used.max(end.saturating_sub(base));
        } else {
            if access.address < self.stack_pointers[access.lane as usize].into() {
                self.hazard(step, "goes outside its stack frame");
            }
            address |= (now.thread.0 % 1024 + 1) << 32;
        }
        let block = now.thread.block();
        if self.private.len() > MOST_SHADOWED_BLOCKS {
            self.private.retain(|&other, _| other.abs_diff(block) < MOST_SHADOWED_BLOCKS as u64 / 4);
        }
        let finding =
            self.private.entry(block).or_default().touch(address, access.size, action, now, &self.blocks);
        self.trace.read_garbage |= finding.unwritten && !matches!(action, Action::Write(_));
        (finding.conflict, finding.with)
    }

    fn global_access(&mut self, step: &Step, access: &Access, action: Action, now: Touch) -> (Conflict, u32) {
        let finding = self.trace.global.touch(access.address, access.size, action, now, &self.blocks);
        if !finding.unwritten && matches!(order(&step.instruction.op), Some(Order::Constant)) {
            self.hazard(step, "writes memory that it declares constant");
        }
        if let Action::Write(&[a, b, c, d, e, f, g, h]) = action
            && redden_interpreter::is_window_address(u64::from_le_bytes([a, b, c, d, e, f, g, h]))
        {
            self.hazard(step, "stores an address of shared or local memory");
        }
        self.watch_variables(step, access.address);
        self.trace.stored |= !matches!(action, Action::Read);
        let distance = self.first_user.get_or_insert(now.thread).distance(now.thread);
        self.trace.users = self.trace.users.max(distance);
        self.trace.global_conflict = self.trace.global_conflict.max(finding.conflict);
        (finding.conflict, finding.with)
    }
}

fn active(step: &Step) -> impl Iterator<Item = usize> {
    (0..32).filter(|lane| step.lanes >> lane & 1 == 1)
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
            return self.hazard(step, "jumps into another kernel");
        };
        self.site = site;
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
                active(step).for_each(|lane| {
                    self.watch_variables(step, bank + u64::from(indices[lane].wrapping_add_signed(offset)))
                });
            }
            Op::Texture(TextureOp::SurfaceStore { .. }) => self.trace.stored = true,
            Op::Memory(MemoryOp::Fence { .. })
            | Op::Atomic(
                AtomicOp::Arrive { .. }
                | AtomicOp::BarrierArrive { .. }
                | AtomicOp::BarrierArriveTogether { .. }
                | AtomicOp::ArriveAfterCopies { .. },
            ) => self.blocks.entry(self.block_number(step.block)).or_default().fence = self.trace.steps,
            Op::Convert(_)
            | Op::Integer(IntegerOp::Shift { .. } | IntegerOp::MulAdd { .. } | IntegerOp::ShiftAdd { .. })
            | Op::Float(FloatOp::Approximate { .. })
                if self.trace.undefined_in_source.is_none() =>
            {
                let what = self.undefined_in_source(step, registers);
                self.trace.undefined_in_source = what.map(|what| Doubt::undefined(what, step.instruction));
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
        let now = Touch {
            thread: Thread(self.block_number(step.block) << 10 | u64::from(32 * step.warp + access.lane)),
            time: self.trace.steps,
            site: self.site as u32,
            strong: atomic
                || matches!(order(op), Some(Order::Strong(_)))
                || self.experiment.original.primes_swap(self.site),
            apart: Distance::Ordered,
        };
        let (conflict, with) = match access.space {
            Space::Global | Space::Generic => self.global_access(step, access, action, now),
            Space::Shared | Space::Local => self.private_access(step, access, action, now),
        };
        if conflict > self.trace.conflict.0 {
            self.trace.conflict = (conflict, [with as usize, self.site]);
        }
    }

    fn undefined(&mut self, step: &Step, why: Undefined) {
        match why {
            Undefined::InactiveLane if matches!(step.instruction.op, Op::Matrix(_)) => {
                self.hazard(step, "multiplies matrices with part of a warp");
            }
            Undefined::InactiveLane => self.trace.read_garbage = true,
            Undefined::ConstantOutOfRange => self.hazard(step, "reads beyond a constant bank"),
            Undefined::BarrierBeyondBlock => self.hazard(step, "waits for more threads than its block has"),
            Undefined::MachineState => self.hazard(step, "reads a clock or its place in the machine"),
        }
    }

    fn barrier(&mut self, block: [u32; 3], _warps: u32) {
        self.blocks.entry(self.block_number(block)).or_default().barrier = self.trace.steps;
    }
}
