//! The walk over a kernel's code, and its calls.
//!
//! SASS has no calling convention to speak of: a call is a jump, with the return address in some register. So
//! a callee is lifted on the same variables as its caller: afresh for each site, or else as one instance that the sites
//! share, whose return is a switch over them. A first walk shares all that it can, and [`call_graph`] plans a second from that.

use super::{
    Lift, Lifter, Slot,
    call_graph::{self, Plan, Routine, Summary},
    code_pointers, membership,
};
use crate::ir::{self, BlockId, Op, Terminator, Type, Value};
use redden_sass::{
    self as sass, Code, Error, External, FunctionId, INSTRUCTION_BYTES, Instruction, Label, RoutineKind,
    op::{Callee, CodePointer, ControlOp},
};
use rustc_hash::FxHashMap;
use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

/// The most instructions that a kernel may have once its calls are inlined. LLVM would take minutes over more.
const MAX_INSTRUCTIONS: usize = 250_000;

/// What is worked out once for a function, however often it is inlined.
struct Body<'b> {
    code: &'b Code,
    /// The instructions that a branch leads to.
    leaders: Vec<bool>,
    memberships: Vec<membership::Membership>,
}

/// One copy of a routine.
struct Instance {
    routine: Routine,
    kind: RoutineKind,
    /// The instances that share code form a group, numbered by the first of them.
    group: Option<usize>,
    is_shared: bool,
    /// It is one, or one calls it. `passes::division` must see each in its place, and removes most.
    is_slow_path: bool,
    start: BlockId,
    /// Where its `RET`s join.
    end: BlockId,
    sites: Vec<Site>,
}

/// Where a call returns to.
#[derive(Clone, Copy)]
struct Site {
    /// A [`Routine::Pointer`] passes on that of its own caller, whichever it is.
    address: Option<u64>,
    block: BlockId,
}

#[derive(Default)]
pub(super) struct Calls<'b> {
    /// There is none for the first walk.
    plan: Option<&'b Plan>,
    bodies: FxHashMap<FunctionId, Rc<Body<'b>>>,
    instances: Vec<Instance>,
    /// The instances that a group shares.
    shared: FxHashMap<(usize, Routine), usize>,
    blocks: FxHashMap<(usize, Label), BlockId>,
    pending: Vec<(usize, Label, BlockId)>,
    current: usize,
    /// The addresses that each [`Routine::Pointer`] may be given.
    targets: FxHashMap<Option<FunctionId>, Rc<BTreeSet<u64>>>,
    summaries: BTreeMap<Routine, Summary>,
}

impl<'b> Calls<'b> {
    pub(super) fn following(plan: Option<&'b Plan>) -> Self {
        Self { plan, ..Self::default() }
    }

    pub(super) fn functions(&self) -> Vec<FunctionId> {
        self.bodies.keys().copied().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The plan for a second walk, if this was a first that met any call.
    pub(super) fn next_plan(&self, function: &ir::Function) -> Option<Plan> {
        let starts = self.shared.iter().map(|(&(_, routine), &index)| (routine, self.instances[index].start));
        (self.plan.is_none() && !self.shared.is_empty())
            .then(|| call_graph::plan(&self.summaries, function, &starts.collect()))
    }

    fn current(&self) -> &Instance {
        &self.instances[self.current]
    }

    fn summary(&mut self) -> &mut Summary {
        self.summaries.entry(self.current().routine).or_default()
    }

    /// The group of a callee of the current instance, and whether that shares it.
    fn sharing(&self, routine: Routine, kind: RoutineKind) -> (Option<usize>, bool) {
        let caller = self.current();
        match self.plan {
            _ if caller.is_slow_path || slow_path(kind).is_some() => (caller.group, false),
            None => (caller.group, true),
            Some(plan) if caller.group.is_some() => (caller.group, plan.shared.contains(&routine)),
            Some(plan) if plan.recursive.contains(&routine) => (Some(self.instances.len()), true),
            Some(_) => (None, false),
        }
    }
}

fn slow_path(kind: RoutineKind) -> Option<ir::Routine> {
    match kind {
        RoutineKind::Divide => Some(ir::Routine::Divide),
        RoutineKind::Reciprocal => Some(ir::Routine::Reciprocal),
        RoutineKind::Sqrt => Some(ir::Routine::Sqrt),
        RoutineKind::Library | RoutineKind::Unnamed | RoutineKind::User => None,
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn walk(&self) -> Result<(), Error> {
        self.body(self.kernel)?;
        let may_wait = self.calls.borrow().plan.is_some_and(|plan| plan.may_wait);
        self.b.function_mut().traits.interleaves_calls = may_wait;
        let kernel = self.instantiate(Routine::Code(self.kernel, Label(0)), (!may_wait).then_some(0), false);
        self.b.enter(BlockId::ENTRY);
        self.require_block();
        self.b.jump(self.calls.borrow().instances[kernel].start);

        let mut budget = MAX_INSTRUCTIONS;
        while let Some((instance, label, block)) = { self.calls.borrow_mut().pending.pop() } {
            self.calls.borrow_mut().current = instance;
            self.b.enter(block);
            let routine = self.calls.borrow().instances[instance].routine;
            let lifted = match routine {
                Routine::Code(..) => self.block(label),
                Routine::Pointer(within) => Ok(self.call_each(within)),
            };
            let lifted = lifted.unwrap_or_else(|error| {
                self.refuse(error);
                1
            });
            let lifted = if self.calls.borrow().current().is_slow_path { 1 } else { lifted };
            self.calls.borrow_mut().summary().instructions += lifted as u64;
            budget = budget.checked_sub(lifted).ok_or_else(|| {
                let message = format!(
                    "with what it calls, it has over {MAX_INSTRUCTIONS} instructions; split it, or unroll and inline less"
                );
                self.module.error_in(self.kernel, message)
            })?;
        }
        self.calls.borrow().instances.iter().for_each(|instance| self.join_returns(instance));
        Ok(())
    }

    /// Translated code relies on the size of block that a kernel requires, which HIP does not enforce.
    fn require_block(&self) {
        let (b, required) = (self.b, self.module.function(self.kernel).required_block);
        // `redden run` refuses the launch.
        let Some(required) = required.filter(|_| self.options.data == crate::Data::Embedded) else { return };
        let differs = |(size, axis)| b.special(ir::Special::BlockDim(axis)).differs(u64::from(size));
        let (trap, body) = (b.new_block(), b.new_block());
        b.function_mut()[trap].terminator = Terminator::Trap;
        b.jump(body);
        b.enter(body);
        b.leave_if(
            required.into_iter().zip(0..).map(differs).fold(b.truth(false), |any, one| any | one),
            trap,
        );
    }

    fn join_returns(&self, Instance { end, sites, .. }: &Instance) {
        let b = self.b;
        b.enter(*end);
        if let [only] = sites[..] {
            return b.jump(only.block);
        }
        let address = b.read(self.variable(Slot::ReturnAddress, Type::I32));
        let cases = sites.iter().filter_map(|site| Some((site.address?, site.block))).collect();
        match sites.iter().find(|site| site.address.is_none()) {
            Some(any) => b.terminate(Terminator::Switch { value: address.id, cases, default: any.block }),
            None => self.switch(address, cases),
        }
    }

    /// Lifts from `label` to the next leader or the end of control, and gives the number of instructions.
    fn block(&self, label: Label) -> Result<usize, Error> {
        let function = self.current_function();
        let body = self.body(function)?;
        for (index, instruction) in body.code.instructions.iter().enumerate().skip(label.index()) {
            let lifted = index - label.index();
            if lifted > 0 && body.leaders[index] {
                self.b.jump(self.block_at(Label(instruction.offset)));
                return Ok(lifted);
            }
            self.membership.set(body.memberships[index]);
            if !self
                .instruction(instruction)
                .map_err(|why| self.module.error_at(function, instruction, why))?
            {
                return Ok(lifted + 1);
            }
        }
        Err(self
            .module
            .error_in(function, "control runs past the last instruction; is the listing cut short?"))
    }

    fn body(&self, function: FunctionId) -> Result<Rc<Body<'b>>, Error> {
        if let Some(body) = self.calls.borrow().bodies.get(&function) {
            return Ok(body.clone());
        }
        let code = self.module.code(function)?;
        let mut leaders = vec![false; code.instructions.len()];
        for instruction in &code.instructions {
            let targets = match &instruction.op {
                sass::Op::Control(ControlOp::Branch { target, .. }) => std::slice::from_ref(target),
                sass::Op::Control(ControlOp::BranchIndirect { targets, .. }) => targets,
                _ => &[],
            };
            for target in targets {
                leaders.get_mut(target.index()).into_iter().for_each(|leader| *leader = true);
            }
        }
        let body = Rc::new(Body {
            code,
            memberships: membership::find(code, &leaders, |label| self.module.routine_at(function, label)),
            leaders,
        });
        self.calls.borrow_mut().bodies.insert(function, body.clone());
        Ok(body)
    }

    pub(super) fn current_function(&self) -> FunctionId {
        match self.calls.borrow().current().routine {
            Routine::Code(function, _) => function,
            Routine::Pointer(within) => within.unwrap_or(self.kernel),
        }
    }

    pub(super) fn current_routine(&self) -> RoutineKind {
        self.calls.borrow().current().kind
    }

    /// The block for a label of the current instance, which will be lifted in its turn.
    pub(super) fn block_at(&self, label: Label) -> BlockId {
        let current = self.calls.borrow().current;
        self.block_in(current, label)
    }

    fn block_in(&self, instance: usize, label: Label) -> BlockId {
        let Calls { blocks, pending, .. } = &mut *self.calls.borrow_mut();
        *blocks.entry((instance, label)).or_insert_with(|| {
            let block = self.b.new_block();
            pending.push((instance, label, block));
            block
        })
    }

    fn kind_of(&self, routine: Routine) -> RoutineKind {
        match routine {
            Routine::Code(function, label) => self.module.routine_at(function, label),
            Routine::Pointer(_) => RoutineKind::Unnamed,
        }
    }

    fn instantiate(&self, routine: Routine, group: Option<usize>, is_shared: bool) -> usize {
        let (kind, start, end) = (self.kind_of(routine), self.b.new_block(), self.b.new_block());
        let index = self.calls.borrow().instances.len();
        let is_slow_path =
            slow_path(kind).is_some() || index > 0 && self.calls.borrow().current().is_slow_path;
        let instance = Instance { routine, kind, group, is_shared, is_slow_path, start, end, sites: vec![] };
        self.calls.borrow_mut().instances.push(instance);
        if let Some(path) = slow_path(kind) {
            self.b.function_mut().append(start, Op::SlowPath(path), Type::Void, &[]);
        }
        let first =
            self.block_in(index, if let Routine::Code(_, label) = routine { label } else { Label(0) });
        self.b.function_mut()[start].terminator = Terminator::Jump(first);
        index
    }

    /// Ends the block with a call.
    fn enter_routine(&self, routine: Routine, mut site: Site) {
        let mut calls = self.calls.borrow_mut();
        let (kind, fresh) = (self.kind_of(routine), calls.instances.len());
        let (group, is_shared) = calls.sharing(routine, kind);
        let index = group
            .filter(|_| is_shared)
            .map_or(fresh, |it| *calls.shared.entry((it, routine)).or_insert(fresh));
        if is_shared {
            calls.summary().callees.push(routine);
        }
        drop(calls);
        if index == fresh {
            self.instantiate(routine, group, is_shared);
        }
        let instance = &mut self.calls.borrow_mut().instances[index];
        if instance.is_shared {
            let next = self.b.new_block();
            self.b.function_mut()[next].terminator =
                Terminator::Jump(std::mem::replace(&mut site.block, next));
            self.b.terminate(Terminator::Call { callee: instance.start, next });
        } else {
            self.b.jump(instance.start);
        }
        instance.sites.push(site);
    }

    pub(super) fn call(&self, callee: Callee, instruction: &Instruction) -> Lift {
        let function = self.current_function();
        let next = Label(instruction.offset + INSTRUCTION_BYTES);
        let back = self.module.function(function).address + u64::from(next.0);
        let site = Site { address: Some(back), block: self.block_at(next) };
        let pointer = match callee {
            Callee::Local(label) => return Ok(self.enter_routine(Routine::Code(function, label), site)),
            Callee::Function(id) => return Ok(self.enter_routine(Routine::Code(id, Label(0)), site)),
            Callee::External(external) => return self.external(external).map(|()| self.b.jump(site.block)),
            Callee::Indirect(pointer) => pointer,
        };
        let address = self.code_pointer(pointer);
        if let Some(known) = self.known_target(address) {
            return self.call_address(known, site);
        }
        let within = matches!(pointer, CodePointer::Relative(_)).then_some(function);
        if self.targets(within).is_empty() {
            return Err("the input does not say which functions this may call; use the cubin".into());
        }
        self.set(Slot::CallTarget, address);
        // The driver's functions have no `RET` to set it.
        self.set(Slot::ReturnAddress, self.b.word(back as u32));
        Ok(self.enter_routine(Routine::Pointer(within), site))
    }

    fn call_address(&self, address: u64, site: Site) -> Lift {
        match (External::at(address), self.module.code_at(address)) {
            (Some(external), _) => self.external(external).map(|()| self.b.jump(site.block)),
            (None, Some((function, label))) => Ok(self.enter_routine(Routine::Code(function, label), site)),
            (None, None) => Err(format!("no function is at {address:#x}")),
        }
    }

    fn targets(&self, within: Option<FunctionId>) -> Rc<BTreeSet<u64>> {
        let find = || match within {
            Some(function) => code_pointers::within(self.module, function).into(),
            None => code_pointers::address_taken(self.module).into(),
        };
        self.calls.borrow_mut().targets.entry(within).or_insert_with(find).clone()
    }

    /// The body of a [`Routine::Pointer`]. Gives its size, in instructions.
    fn call_each(&self, within: Option<FunctionId>) -> usize {
        let site = {
            let calls = self.calls.borrow();
            let Instance { is_shared, end, sites, .. } = calls.current();
            Site { address: sites[0].address.filter(|_| !is_shared), block: *end }
        };
        let cases = Vec::from_iter(self.targets(within).iter().map(|&address| (address, self.b.new_block())));
        self.switch(self.b.read(self.variable(Slot::CallTarget, Type::I32)), cases.clone());
        for &(address, block) in &cases {
            self.b.enter(block);
            self.guard.set(self.b.truth(true));
            if let Err(why) = self.call_address(address, site) {
                self.refuse(
                    self.module
                        .error_in(self.current_function(), format!("in a call through a pointer: {why}")),
                );
            }
        }
        2 * cases.len()
    }

    pub(super) fn return_to(&self, pointer: CodePointer) -> Lift {
        let calls = self.calls.borrow();
        let instance = &calls.instances[calls.current];
        if calls.current == 0 {
            return Err("a return from a kernel; is this a device function?".into());
        }
        self.set(Slot::ReturnAddress, self.code_pointer(pointer));
        self.b.jump(instance.end);
        Ok(())
    }

    /// A jump to anywhere else is a trap.
    pub(super) fn switch(&self, value: Value<'b>, cases: Vec<(u64, BlockId)>) {
        let default = self.b.new_block();
        self.b.function_mut()[default].terminator = Terminator::Trap;
        self.b.terminate(Terminator::Switch { value: value.id, cases, default });
    }

    /// An absolute code address. They are all below 4 GiB.
    fn code_pointer(&self, pointer: CodePointer) -> Value<'b> {
        match pointer {
            CodePointer::Relative(reg) => {
                self.reg(reg) + self.module.function(self.current_function()).address
            }
            CodePointer::Absolute(reg) => self.reg(reg),
        }
    }

    /// The target of a call whose address was just loaded from the bank of relocations.
    fn known_target(&self, address: Value<'b>) -> Option<u64> {
        let Op::LoadBank { bank: 4, .. } = address.op() else { return address.constant() };
        let (offset, bank) = (address.arg(0).constant()?, self.module.segment(self.module.constant_bank(4)?));
        let relocation = bank.relocations.iter().find(|relocation| relocation.offset == offset)?;
        Some(self.module.resolve(relocation.target, |_| 0))
    }
}
