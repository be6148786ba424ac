//! The walk over a kernel's code, which inlines every call.
//!
//! SASS has no calling convention to speak of: a call is a jump, with the return address in some register. So
//! a callee is lifted afresh for each call site, on the same variables. Within a recursion, where that would not
//! end, the sites share one instance of each function, whose return is a switch over them.

use super::{
    Lift, Lifter, Slot,
    call_graph::{CallGraph, Entry},
    membership,
};
use crate::ir::{BlockId, Op, Routine, Terminator, Type, Value};
use redden_sass::{
    self as sass, Code, Error, External, FunctionId, INSTRUCTION_BYTES, Instruction, Label, RoutineKind,
    op::{Callee, CodePointer, ControlOp},
};
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, rc::Rc};

/// The most instructions that a kernel may have once its calls are inlined.
const MAX_INSTRUCTIONS: usize = 2_000_000;

/// What is worked out once for a function, however often it is inlined.
struct Body<'b> {
    code: &'b Code,
    /// The instructions that a branch leads to.
    leaders: Vec<bool>,
    memberships: Vec<membership::Membership>,
}

/// One copy of a function or subroutine.
struct Instance {
    entry: Entry,
    kind: RoutineKind,
    /// If it is recursive, the instance by which the recursion was entered.
    group: Option<usize>,
    start: BlockId,
    /// Where its `RET`s join.
    end: BlockId,
    /// Each return address, and its block.
    sites: Vec<(u64, BlockId)>,
}

#[derive(Default)]
pub(super) struct Calls<'b> {
    bodies: FxHashMap<FunctionId, Rc<Body<'b>>>,
    instances: Vec<Instance>,
    /// The instances that a group shares.
    shared: FxHashMap<(usize, Entry), usize>,
    blocks: FxHashMap<(usize, Label), BlockId>,
    pending: Vec<(usize, Label, BlockId)>,
    current: usize,
    graph: CallGraph,
}

impl Calls<'_> {
    pub(super) fn functions(&self) -> Vec<FunctionId> {
        self.bodies.keys().copied().collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn walk(&self) -> Result<(), Error> {
        let first = &self.body(self.kernel)?.code.instructions;
        let kernel = self.instantiate((self.kernel, Label(0)), None);
        self.b.enter(BlockId::ENTRY);
        self.b.jump(self.calls.borrow().instances[kernel].start);

        let mut budget = MAX_INSTRUCTIONS;
        while let Some((instance, label, block)) = { self.calls.borrow_mut().pending.pop() } {
            self.calls.borrow_mut().current = instance;
            self.b.enter(block);
            let lifted = self.block(label).unwrap_or_else(|error| {
                self.refuse(error);
                1
            });
            budget = budget.checked_sub(lifted).ok_or_else(|| {
                let message = format!("with its calls inlined, it has over {MAX_INSTRUCTIONS} instructions");
                self.module.error_at(self.kernel, &first[0], message)
            })?;
        }

        for Instance { end, sites, .. } in &self.calls.borrow().instances {
            self.b.enter(*end);
            match sites[..] {
                [(_, only)] => self.b.jump(only),
                _ => self.switch(self.b.read(self.variable(Slot::ReturnAddress, Type::I32)), sites.clone()),
            }
        }
        Ok(())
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
        let calls = self.calls.borrow();
        calls.instances[calls.current].entry.0
    }

    pub(super) fn current_routine(&self) -> RoutineKind {
        let calls = self.calls.borrow();
        calls.instances[calls.current].kind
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

    fn instantiate(&self, entry: Entry, group: Option<usize>) -> usize {
        let kind = self.module.routine_at(entry.0, entry.1);
        let (start, end) = (self.b.new_block(), self.b.new_block());
        let index = self.calls.borrow().instances.len();
        self.calls.borrow_mut().instances.push(Instance { entry, kind, group, start, end, sites: vec![] });

        let mut function = self.b.function_mut();
        let routine = match kind {
            RoutineKind::Divide => Some(Routine::Divide),
            RoutineKind::Reciprocal => Some(Routine::Reciprocal),
            RoutineKind::Sqrt => Some(Routine::Sqrt),
            RoutineKind::Library | RoutineKind::Unnamed | RoutineKind::User => None,
        };
        if let Some(routine) = routine {
            function.append(start, Op::SlowPath(routine), Type::Void, &[]);
        }
        drop(function);
        let first = self.block_in(index, entry.1);
        self.b.function_mut()[start].terminator = Terminator::Jump(first);
        index
    }

    /// The block that a call to `entry` jumps to.
    fn callee(&self, entry: Entry, site: (u64, BlockId)) -> BlockId {
        let mut calls = self.calls.borrow_mut();
        let (caller, fresh) = (calls.instances[calls.current].group, calls.instances.len());
        let group = calls.graph.is_recursive(self.module, entry).then(|| caller.unwrap_or(fresh));
        let index = group.map_or(fresh, |group| *calls.shared.entry((group, entry)).or_insert(fresh));
        drop(calls);
        if index == fresh {
            self.instantiate(entry, group);
        }
        let instance = &mut self.calls.borrow_mut().instances[index];
        instance.sites.push(site);
        instance.start
    }

    pub(super) fn call(&self, callee: Callee, instruction: &Instruction) -> Lift {
        let function = self.current_function();
        let next = Label(instruction.offset + INSTRUCTION_BYTES);
        let site = (self.module.function(function).address + u64::from(next.0), self.block_at(next));
        let pointer = match callee {
            Callee::Local(label) => return Ok(self.b.jump(self.callee((function, label), site))),
            Callee::Function(id) => return Ok(self.b.jump(self.callee((id, Label(0)), site))),
            Callee::External(external) => return self.external(external).map(|()| self.b.jump(site.1)),
            Callee::Indirect(pointer) => pointer,
        };

        let address = self.code_pointer(pointer);
        let candidates = match (self.known_target(address), pointer) {
            (Some(known), _) => Rc::new([known].into()),
            (None, _) => self.calls.borrow_mut().graph.targets(self.module, function, pointer),
        };
        let cases: Vec<_> = candidates.iter().map(|&address| (address, self.b.new_block())).collect();
        self.switch(address, cases.clone());
        for (address, block) in cases {
            self.b.enter(block);
            let called = match (External::at(address), self.module.code_at(address)) {
                (Some(external), _) => self.external(external).map(|()| site.1),
                (None, Some(entry)) => Ok(self.callee(entry, site)),
                (None, None) => Err(format!("no function is at {address:#x}")),
            };
            match called {
                Ok(target) => self.b.jump(target),
                Err(why) => self.refuse(self.module.error_at(function, instruction, why)),
            }
        }
        if candidates.is_empty() {
            return Err("the input does not say which functions this may call; use the cubin".into());
        }
        Ok(())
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
