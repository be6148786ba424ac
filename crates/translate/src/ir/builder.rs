//! Appends instructions to a function, simplifying them and reusing equal ones on the way.

use super::{BlockId, Dominators, Function, Inst, Op, Terminator, Type, Value, ValueId, Variable, fold};
use rustc_hash::FxHashMap;
use std::{
    cell::{Cell, Ref, RefCell, RefMut},
    collections::BTreeMap,
};

/// Rules call on rules; past this depth a value is left as it is, which bounds the time that each takes.
const MAX_FOLD_DEPTH: u32 = 12;

/// It is shared by reference, so that every [`Value`] can build on itself.
pub(crate) struct Builder {
    function: RefCell<Function>,
    block: Cell<BlockId>,
    known: RefCell<FxHashMap<Inst, (ValueId, BlockId)>>,
    /// Without these, values are reused only within a block.
    dominators: Option<Dominators>,
    /// The variables touched in this block, and whether each was written.
    variables: RefCell<BTreeMap<u32, (ValueId, bool)>>,
    depth: Cell<u32>,
}

impl Builder {
    pub fn new(function: Function, dominators: Option<Dominators>) -> Self {
        Self {
            function: function.into(),
            block: BlockId::ENTRY.into(),
            known: RefCell::default(),
            dominators,
            variables: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    pub fn finish(self) -> Function {
        self.function.into_inner()
    }

    pub fn function(&self) -> Ref<'_, Function> {
        self.function.borrow()
    }

    pub fn function_mut(&self) -> RefMut<'_, Function> {
        self.function.borrow_mut()
    }

    pub fn value(&self, id: ValueId) -> Value<'_> {
        Value { id, builder: self }
    }

    pub fn emit<'b>(&'b self, op: Op, ty: Type, args: &[Value<'b>]) -> Value<'b> {
        if op.is_leaf() {
            let id = self.function_mut().leaf(op, ty);
            return self.value(id);
        }
        self.folded(op, ty, args).unwrap_or_else(|| self.place(op, ty, args, None))
    }

    /// A simpler value that equals the instruction, if the rules know one.
    pub(super) fn folded<'b>(&'b self, op: Op, ty: Type, args: &[Value<'b>]) -> Option<Value<'b>> {
        let depth = self.depth.get();
        if depth >= MAX_FOLD_DEPTH {
            return None;
        }
        self.depth.set(depth + 1);
        let folded = fold::fold(self, op, ty, args);
        self.depth.set(depth);
        folded
    }

    /// Appends an instruction, under the number `id` if given, unless an equal one is available here.
    pub(super) fn place(&self, op: Op, ty: Type, args: &[Value<'_>], id: Option<ValueId>) -> Value<'_> {
        let block = self.block.get();
        let inst = Inst { op, ty, args: args.iter().map(|arg| arg.id).collect() };
        if let Some(&(value, home)) = self.known.borrow().get(&inst)
            && (home == block || self.dominators.as_ref().is_some_and(|tree| tree.dominates(home, block)))
        {
            return self.value(value);
        }
        let mut function = self.function_mut();
        let id = id.unwrap_or_else(|| function.add_value(op, ty, &[]));
        function[id].args.clone_from(&inst.args);
        function[block].insts.push(id);
        if op.is_pure() {
            self.known.borrow_mut().insert(inst, (id, block));
        }
        self.value(id)
    }

    pub fn effect(&self, op: Op, args: &[Value<'_>]) {
        self.place(op, Type::Void, args, None);
    }

    pub fn constant(&self, ty: Type, bits: u64) -> Value<'_> {
        self.emit(Op::Const(bits & ty.ones()), ty, &[])
    }

    pub fn word(&self, bits: u32) -> Value<'_> {
        self.constant(Type::I32, bits.into())
    }

    pub fn truth(&self, holds: bool) -> Value<'_> {
        self.constant(Type::I1, holds.into())
    }

    pub fn undefined(&self, ty: Type) -> Value<'_> {
        self.emit(Op::Undefined, ty, &[])
    }

    pub fn dead(&self, ty: Type) -> Value<'_> {
        self.emit(Op::Dead, ty, &[])
    }

    pub fn special(&self, special: super::Special) -> Value<'_> {
        use super::Special::*;
        let ty = match special {
            ThreadId(_) | BlockId(_) | BlockDim(_) | GridDim(_) | LaneId | DynamicSharedBytes
            | Multiprocessor | WarpSlot => Type::I32,
            Parameters | SharedWindow | LocalWindow | Segment(_) | Literals(_) | MissingBank(_)
            | Services | Zeros => Type::I64,
        };
        self.emit(Op::Special(special), ty, &[])
    }

    pub fn variable(&self, ty: Type) -> Variable {
        self.function_mut().add_variable(ty)
    }

    pub fn read(&self, variable: Variable) -> Value<'_> {
        let mut variables = self.variables.borrow_mut();
        let (id, _) = *variables.entry(variable.0).or_insert_with(|| {
            let ty = self.function().variables[variable.0 as usize];
            (self.place(Op::Read(variable), ty, &[], None).id, false)
        });
        self.value(id)
    }

    pub fn write(&self, variable: Variable, value: Value<'_>) {
        self.variables.borrow_mut().insert(variable.0, (value.id, true));
    }

    pub fn new_block(&self) -> BlockId {
        self.function_mut().add_block()
    }

    pub fn enter(&self, block: BlockId) {
        self.block.set(block);
    }

    /// Ends the block. Predecessor lists wait for [`Function::update_edges`].
    pub fn terminate(&self, terminator: Terminator) {
        for (variable, (value, written)) in self.variables.take() {
            if written {
                self.effect(Op::Write(Variable(variable)), &[self.value(value)]);
            }
        }
        self.function_mut()[self.block.get()].terminator = terminator;
    }

    pub fn jump(&self, target: BlockId) {
        self.terminate(Terminator::Jump(target));
    }

    pub fn branch(&self, condition: Value<'_>, then: BlockId, otherwise: BlockId) {
        self.terminate(Terminator::Branch { condition: condition.id, then, otherwise });
    }

    /// Leaves for `target` if `condition` holds, and otherwise goes on in a new block.
    pub fn leave_if(&self, condition: Value<'_>, target: BlockId) {
        let rest = self.new_block();
        self.branch(condition, target, rest);
        self.enter(rest);
    }

    /// Runs `body` only where `condition` holds. Its results leave through variables.
    pub fn when<T>(&self, condition: Value<'_>, body: impl FnOnce() -> T) -> T {
        if condition.is_ones() {
            return body();
        }
        let (inside, after) = (self.new_block(), self.new_block());
        self.branch(condition, inside, after);
        self.enter(inside);
        let result = body();
        self.jump(after);
        self.enter(after);
        result
    }
}
