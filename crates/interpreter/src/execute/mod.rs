//! One turn of one warp. Each family of instructions has a file here, as it has in `redden_sass::op`.

mod atomic;
mod control;
mod convert;
mod float;
mod half;
mod integer;
mod matrix;
mod memory;
mod operand;
mod predicate;
mod services;
mod space;
mod warp;

use crate::error::{LaneFault, Outcome};
use crate::host::Host;
use crate::kernel::Kernel;
use crate::lanes::{WARP_SIZE, first_lane};
use crate::multiprocessors::Place;
use crate::paths::{Arrival, Choice, State};
use crate::warp::Warp;
use crate::{Error, FaultKind, Observer, Registers, Site, Step, Undefined};
use redden_sass::op::{IntegerOp, MemoryOp, Space};
use redden_sass::{INSTRUCTION_BYTES, Instruction, Label, Op, SpecialReg};

/// The most instructions in a turn.
const TURN: u32 = 1024;

/// Why a warp's turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// It gave way, having changed no memory.
    Polling,
    Working,
    Barrier(Arrival),
    Exited,
    /// It can never run again.
    Stuck,
}

/// Where the running path goes after an instruction.
enum Flow {
    Next,
    Jump(Site),
    /// Its lanes have been parked, or have exited.
    Parked,
    /// It ends the turn, and is parked behind the others in this state.
    GiveWay(State),
    /// It ends the turn, and tries the instruction again later.
    Retry,
}

pub struct Executor<'e, 'h> {
    kernel: &'e Kernel<'e>,
    host: &'e mut Host<'h>,
    block: [u32; 3],
    place: &'e mut Option<Place>,
    shared: &'e mut [u32],
    warp: &'e mut Warp,
    site: Site,
    instruction: &'e Instruction,
    /// The lanes of the running path.
    active: u32,
    /// Those of them that execute the instruction.
    lanes: u32,
    changed_memory: bool,
}

impl<'e, 'h> Executor<'e, 'h> {
    pub fn take_turn(
        kernel: &'e Kernel<'e>,
        host: &'e mut Host<'h>,
        block: [u32; 3],
        place: &'e mut Option<Place>,
        shared: &'e mut [u32],
        warp: &'e mut Warp,
    ) -> Result<Pause, Error> {
        let site = kernel.entry();
        let Some(instruction) = kernel.launch.module.code(site.function)?.instructions.first() else {
            return Err(kernel.fault(FaultKind::BadJump { address: 0 }, block, 0, site));
        };
        let mut executor = Self {
            kernel,
            host,
            block,
            place,
            shared,
            warp,
            site,
            instruction,
            active: 0,
            lanes: 0,
            changed_memory: false,
        };
        let mut steps = 0;
        loop {
            let path = match executor.warp.paths.choose() {
                Choice::Run(path) => path,
                Choice::Barrier(arrival) => return Ok(Pause::Barrier(arrival)),
                Choice::Exited => return Ok(Pause::Exited),
                Choice::Stuck => return Ok(Pause::Stuck),
            };
            executor.active = path.lanes;
            if let Some(pause) = executor.run_path(path.next, &mut steps)? {
                return Ok(pause);
            }
        }
    }

    /// Runs the active lanes until they are parked, or the turn ends.
    fn run_path(&mut self, mut next: Site, steps: &mut u32) -> Result<Option<Pause>, Error> {
        let module = self.kernel.launch.module;
        let mut code = &module.code(next.function)?.instructions[..];
        loop {
            if (*steps >= TURN || self.warp.is_ahead && self.makes_way(code.get(next.label.index())))
                && !self.warp.paths.in_collective()
            {
                self.warp.paths.postpone(next, self.active, State::Ready);
                return Ok(Some(Pause::Working));
            }
            *steps = steps.saturating_add(1);
            match self.step(next, code).map_err(|fault| self.locate(fault))? {
                Flow::Next => next = self.following(),
                Flow::Jump(target) => {
                    if target.function != next.function {
                        code = &module.code(target.function)?.instructions;
                    }
                    next = target;
                }
                Flow::Parked => return Ok(None),
                Flow::Retry => {
                    self.warp.paths.postpone(next, self.active, State::Ready);
                    return Ok(Some(Pause::Polling));
                }
                Flow::GiveWay(state) => {
                    self.warp.paths.postpone(self.following(), self.active, state);
                    return Ok(Some(if self.changed_memory { Pause::Working } else { Pause::Polling }));
                }
            }
        }
    }

    fn makes_way(&mut self, next: Option<&Instruction>) -> bool {
        let op = next.map(|instruction| &instruction.op);
        self.warp.is_ahead =
            !matches!(op, Some(Op::Memory(MemoryOp::Store { space: Space::Shared | Space::Generic, .. })));
        !self.warp.is_ahead
    }

    #[inline(always)]
    fn step(&mut self, site: Site, code: &'e [Instruction]) -> Outcome<Flow> {
        self.lanes = self.active;
        let Some(instruction) = code.get(site.label.index()) else {
            let address = self.kernel.launch.module.function(site.function).address + u64::from(site.label.0);
            return Err(self.fault(FaultKind::BadJump { address }));
        };
        (self.site, self.instruction) = (site, instruction);
        if self.host.steps_left == 0 {
            return Err(
                self.fault(FaultKind::StepLimit { limit: self.kernel.options.step_limit.unwrap_or(0) })
            );
        }
        self.host.steps_left -= 1;
        self.host.report.warp_instructions += 1;
        self.lanes &= self.warp.registers.test(instruction.guard);
        if self.lanes == 0 {
            return Ok(self.skip(&instruction.op));
        }
        self.observe(|observer, step, registers| observer.before(step, registers));
        let flow = self.execute(&instruction.op)?;
        self.observe(|observer, step, registers| observer.after(step, registers));
        Ok(flow)
    }

    #[inline(always)]
    fn execute(&mut self, op: &Op) -> Outcome<Flow> {
        match op {
            Op::Integer(IntegerOp::ReadSpecial {
                register: SpecialReg::MultiprocessorId | SpecialReg::VirtualId,
                ..
            }) if !self.find_place() => {
                return Ok(Flow::Retry);
            }
            Op::Integer(op) => self.integer(op)?,
            Op::Predicate(op) => self.predicate(op)?,
            Op::Float(op) => self.float(op)?,
            Op::Half(op) => self.half(op)?,
            Op::Convert(op) => self.convert(op)?,
            Op::Memory(op) => self.memory(op)?,
            Op::Atomic(op) => return self.atomic(op),
            Op::Warp(op) => self.exchange(op)?,
            Op::Control(op) => return self.control(op),
            Op::Texture(op) => self.texture(op)?,
            Op::Matrix(op) => self.matrix(op)?,
        }
        Ok(Flow::Next)
    }

    /// False while every multiprocessor is full.
    fn find_place(&mut self) -> bool {
        let ([x, y, z], [width, height, _]) =
            (self.block.map(u64::from), self.kernel.launch.grid.map(u64::from));
        *self.place = self.place.or_else(|| self.kernel.multiprocessors.claim(x + width * (y + height * z)));
        self.place.is_some()
    }

    fn following(&self) -> Site {
        self.at(Label(self.site.label.0 + INSTRUCTION_BYTES))
    }

    /// A place in the running function.
    fn at(&self, label: Label) -> Site {
        Site { function: self.site.function, label }
    }

    /// A lane's place in its block.
    fn thread(&self, lane: usize) -> u32 {
        self.warp.index * WARP_SIZE as u32 + lane as u32
    }

    #[inline(always)]
    fn observe(&mut self, tell: impl FnOnce(&mut dyn Observer, &Step, &mut Registers)) {
        if let Some(observer) = &mut self.host.observer {
            let Self { site, instruction, block, lanes, .. } = *self;
            let step = Step { site, instruction, block, warp: self.warp.index, lanes };
            tell(*observer, &step, &mut self.warp.registers);
        }
    }

    fn undefined(&mut self, why: Undefined) {
        self.observe(|observer, step, _| observer.undefined(step, why));
    }

    /// A fault of the whole instruction, laid on its first lane.
    fn fault(&self, kind: FaultKind) -> LaneFault {
        LaneFault::new(first_lane(self.lanes), kind)
    }

    fn unsupported(&self, what: impl Into<String>) -> LaneFault {
        self.fault(FaultKind::Unsupported(what.into()))
    }

    #[cold]
    fn locate(&self, fault: LaneFault) -> Error {
        let (lane, kind) = *fault.0;
        self.kernel.fault(kind, self.block, self.thread(lane), self.site)
    }
}
