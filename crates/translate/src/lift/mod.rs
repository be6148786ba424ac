//! SASS to the IR: the meaning of each instruction, one file for each family, and the calls between routines.
//!
//! A warp's uniform registers are kept for each lane like any other; LLVM finds again what is uniform.

#![expect(clippy::unit_arg, reason = "`Ok(emit(..))` is how a one-line lift succeeds")]

mod atomic;
mod banks;
mod call_graph;
mod calls;
mod code_pointers;
mod control;
mod convert;
mod describe;
mod float;
mod half;
mod integer;
mod logic;
mod matrix;
mod mbarrier;
mod membership;
mod memory;
mod operands;
mod predicate;
mod rounding;
mod services;
mod stack;
mod texture;
mod waits;
mod warp;

use crate::{
    Options,
    ir::{Builder, Function, Op, Terminator, Type, Value, Variable},
};
use call_graph::Plan;
use calls::Calls;
use membership::Membership;
use operands::Slot;
use redden_sass::{self as sass, Error, FunctionId, Instruction, Module};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

pub(crate) use banks::Banks;
pub(crate) use describe::{describe_kernel, describe_unit};
pub use stack::stack_limit_for;

/// Why an instruction cannot be translated.
type Lift<T = ()> = Result<T, String>;

/// A kernel as it comes from the lifter.
pub(crate) struct Raw {
    pub function: Function,
    /// What each [`Op::Refuse`] stands for.
    pub refusals: Vec<Error>,
    /// The kernel and the functions that it may call.
    pub sources: Vec<FunctionId>,
}

struct Lifter<'b> {
    b: &'b Builder,
    module: &'b Module,
    kernel: FunctionId,
    options: Options,
    stack_is_bounded: bool,
    variables: RefCell<FxHashMap<Slot, Variable>>,
    calls: RefCell<Calls<'b>>,
    refusals: RefCell<Vec<Error>>,
    /// Of the instruction in hand: where it is in its function.
    offset: Cell<u32>,
    /// Of the instruction in hand: the lanes that write its results.
    guard: Cell<Value<'b>>,
    /// Of the instruction in hand: the `WARPSYNC` that it belongs to.
    membership: Cell<Membership>,
}

/// `stack_needed` is what an earlier lift of the kernel turned out to need.
pub(crate) fn lift(
    module: &Module,
    kernel: FunctionId,
    options: Options,
    stack_needed: Option<u32>,
) -> Result<Raw, Error> {
    if stack_needed.is_some() {
        return lift_with_stack(module, kernel, options, stack_needed);
    }
    let stated = module.function(kernel).stack_bytes;
    let raw = lift_with_stack(module, kernel, options, stated)?;
    // The stated size leaves out what `alloca` takes.
    if stated.is_some() && raw.sources.iter().any(|&id| module.code(id).is_ok_and(stack::is_dynamic)) {
        return lift_with_stack(module, kernel, options, None);
    }
    Ok(raw)
}

fn lift_with_stack(
    module: &Module,
    kernel: FunctionId,
    options: Options,
    bound: Option<u32>,
) -> Result<Raw, Error> {
    match walk(module, kernel, options, bound, None)? {
        (raw, None) => Ok(raw),
        (_, plan) => Ok(walk(module, kernel, options, bound, plan.as_ref())?.0),
    }
}

/// Also gives a plan, if the kernel should be lifted again by one.
fn walk(
    module: &Module,
    kernel: FunctionId,
    options: Options,
    bound: Option<u32>,
    plan: Option<&Plan>,
) -> Result<(Raw, Option<Plan>), Error> {
    let builder = Builder::new(Function::new(), None);
    builder.function_mut().traits.stack_bytes = stack::size(module.function(kernel), bound, &options);
    let width = module.function(kernel).required_block.map(|block| block[0]);
    builder.function_mut().traits.block_width = width;
    builder.function_mut().traits.has_whole_rows =
        width.map_or(options.variant.has_whole_rows, |width| width % 32 == 0);
    let lifter = Lifter {
        b: &builder,
        module,
        kernel,
        options,
        stack_is_bounded: bound.is_some(),
        variables: RefCell::default(),
        calls: Calls::following(plan).into(),
        refusals: RefCell::default(),
        guard: builder.truth(true).into(),
        offset: Cell::default(),
        membership: Cell::default(),
    };
    lifter.walk()?;
    let (refusals, calls) = (lifter.refusals.take(), lifter.calls.take());
    let (sources, plan) = (calls.functions(), calls.next_plan(&builder.function()));
    drop((lifter, calls));
    let mut function = builder.finish();
    function.update_edges();
    Ok((Raw { function, refusals, sources }, plan))
}

impl<'b> Lifter<'b> {
    /// Lifts one instruction, and says whether control may go on to the next.
    fn instruction(&self, instruction: &'b Instruction) -> Lift<bool> {
        self.offset.set(instruction.offset);
        self.guard.set(self.b.truth(true));
        self.guard.set(self.pred(instruction.guard));
        match &instruction.op {
            sass::Op::Control(op) => return self.control(op, instruction),
            sass::Op::Integer(op) => self.integer(op),
            sass::Op::Predicate(op) => self.predicate(op),
            sass::Op::Float(op) => self.float(op),
            sass::Op::Half(op) => self.half(op),
            sass::Op::Convert(op) => self.convert(op),
            sass::Op::Memory(op) => self.memory(op),
            sass::Op::Warp(op) => self.warp(op),
            sass::Op::Atomic(op) => self.branching(|| self.atomic(op)),
            sass::Op::Texture(op) => self.branching(|| self.texture(op)),
            sass::Op::Matrix(op) => self.branching(|| self.matrix(op)),
        }
        .map(|()| true)
    }

    /// Applies the guard by a branch, for what cannot be run in every lane and then discarded.
    fn branching(&self, body: impl FnOnce() -> Lift) -> Lift {
        self.b.when(self.guard.replace(self.b.truth(true)), body)
    }

    /// Ends the block with an error that counts only if the block turns out to be reachable.
    fn refuse(&self, error: Error) {
        let mut refusals = self.refusals.borrow_mut();
        self.b.effect(Op::Refuse(refusals.len() as u32), &[]);
        self.b.terminate(Terminator::Trap);
        refusals.push(error);
    }

    fn variable(&self, slot: Slot, ty: Type) -> Variable {
        *self.variables.borrow_mut().entry(slot).or_insert_with(|| self.b.variable(ty))
    }
}
