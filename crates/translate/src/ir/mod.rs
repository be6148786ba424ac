//! A small SSA form, for what LLVM cannot know: which lanes run together, which registers are halves of one
//! value, and which sequences are a division.
//!
//! Values are bit patterns; an operation says how it reads them. Registers start as variables
//! ([`Op::Read`], [`Op::Write`]), so that control flow is easy to change, and become values in `passes::ssa`.

mod builder;
mod cfg;
mod conventions;
mod fold;
mod fold_division;
mod fold_pairs;
mod op;
#[cfg(test)]
mod parse;
mod rewrite;
mod routines;
mod signature;
mod text;
mod value;
mod verify;

pub(crate) use self::{
    builder::Builder,
    cfg::*,
    conventions::*,
    op::*,
    rewrite::rewrite,
    routines::{Skeleton, calls},
    value::*,
    verify::{Stage, verify},
};
#[cfg(test)]
pub(crate) use parse::parse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ValueId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockId(pub u32);

impl ValueId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Type {
    Void,
    I1,
    I8,
    I16,
    I32,
    I64,
    /// Several 32-bit words.
    Words(u8),
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 => 32,
            Self::I64 => 64,
            Self::Words(count) => 32 * u32::from(count),
        }
    }

    /// The type of a memory access.
    pub fn of_bytes(bytes: u32) -> Self {
        match bytes {
            1 => Self::I8,
            2 => Self::I16,
            4 => Self::I32,
            8 => Self::I64,
            _ => Self::Words((bytes / 4) as u8),
        }
    }

    pub fn ones(self) -> u64 {
        u64::MAX.checked_shr(64u32.saturating_sub(self.bits())).unwrap_or(0)
    }

    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }
}

pub(crate) type Args = SmallVec<[ValueId; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Inst {
    pub op: Op,
    pub ty: Type,
    pub args: Args,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Terminator {
    Jump(BlockId),
    Branch {
        condition: ValueId,
        then: BlockId,
        otherwise: BlockId,
    },
    Switch {
        value: ValueId,
        cases: Vec<(u64, BlockId)>,
        default: BlockId,
    },
    /// Until `passes::dispatch`: a jump to code that several places share, and that comes back to `next` by a switch.
    /// Only calls lead to `callee`, and only returns from it to `next`.
    Call {
        callee: BlockId,
        next: BlockId,
    },
    #[default]
    Exit,
    Trap,
}

impl Terminator {
    /// One entry for each edge.
    pub fn targets(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            Self::Jump(target) => [*target].into_iter().collect(),
            Self::Branch { then, otherwise, .. } => [*then, *otherwise].into(),
            Self::Call { callee, next } => [*callee, *next].into(),
            Self::Switch { cases, default, .. } => {
                cases.iter().map(|case| case.1).chain([*default]).collect()
            }
            Self::Exit | Self::Trap => SmallVec::new(),
        }
    }

    /// Each target once.
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        let mut targets = self.targets();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    pub fn retarget(&mut self, from: BlockId, to: BlockId) {
        self.map_targets(|target| if target == from { to } else { target });
    }

    pub fn map_targets(&mut self, map: impl Fn(BlockId) -> BlockId) {
        let change = |target: &mut BlockId| *target = map(*target);
        match self {
            Self::Jump(target) => change(target),
            Self::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(change),
            Self::Call { callee, next } => [callee, next].into_iter().for_each(change),
            Self::Switch { cases, default, .. } => {
                cases.iter_mut().map(|case| &mut case.1).chain([default]).for_each(change);
            }
            Self::Exit | Self::Trap => {}
        }
    }

    pub fn operand(&self) -> Option<ValueId> {
        match self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(*value),
            Self::Jump(_) | Self::Call { .. } | Self::Exit | Self::Trap => None,
        }
    }

    pub fn operand_mut(&mut self) -> Option<&mut ValueId> {
        match self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(value),
            Self::Jump(_) | Self::Call { .. } | Self::Exit | Self::Trap => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// Each once. A phi's arguments are in this order.
    pub preds: Vec<BlockId>,
    pub phis: Vec<ValueId>,
    pub insts: Vec<ValueId>,
    pub terminator: Terminator,
}

/// What holds for a kernel as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Traits {
    /// Every single-precision operation flushes denormals, so the hardware's mode does it.
    #[serde(skip_serializing_if = "is_default")]
    pub flushes_denormals: bool,
    /// Which spaces a generic address may point into, besides global memory.
    #[serde(skip_serializing_if = "is_default")]
    pub exposes_shared: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub exposes_local: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub exposes_parameters: bool,
    /// The bytes of the system's shared memory that it uses.
    #[serde(skip_serializing_if = "is_default")]
    pub reserved_shared: u32,
    /// It has the loop of `passes::schedule`.
    #[serde(skip_serializing_if = "is_default")]
    pub is_scheduled: bool,
    /// It has a loop of `passes::dispatch`.
    #[serde(skip_serializing_if = "is_default")]
    pub is_dispatched: bool,
    /// A lane may wait for another across a [`Terminator::Call`], so `passes::dispatch` must let each go on in turn.
    #[serde(skip_serializing_if = "is_default")]
    pub interleaves_calls: bool,
    /// `blockDim.x`, if every launch must have the same.
    #[serde(skip_serializing_if = "is_default")]
    pub block_width: Option<u32>,
    /// `blockDim.x` is a multiple of 32.
    #[serde(skip_serializing_if = "is_default")]
    pub has_whole_rows: bool,
    /// It traps if that is not so, and has no scheduler in return.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_whole_rows: bool,
    /// The size of a thread's stack, which is also the first value of R1.
    #[serde(skip_serializing_if = "is_default")]
    pub stack_bytes: u32,
    /// The size that would do, if it had no stated bound and `passes::stack` found one.
    #[serde(skip_serializing_if = "is_default")]
    pub stack_needed: Option<u32>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One kernel, with all that it calls.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub values: Vec<Inst>,
    pub blocks: Vec<Block>,
    pub variables: Vec<Type>,
    pub traits: Traits,
    leaves: FxHashMap<(Op, Type), ValueId>,
}

impl Function {
    pub fn new() -> Self {
        Self {
            values: Vec::new(),
            blocks: vec![Block::default()],
            variables: Vec::new(),
            traits: Traits::default(),
            leaves: FxHashMap::default(),
        }
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn add_variable(&mut self, ty: Type) -> Variable {
        self.variables.push(ty);
        Variable(self.variables.len() as u32 - 1)
    }

    /// A value that is in no block yet.
    pub fn add_value(&mut self, op: Op, ty: Type, args: &[ValueId]) -> ValueId {
        self.values.push(Inst { op, ty, args: args.into() });
        ValueId(self.values.len() as u32 - 1)
    }

    pub fn append(&mut self, block: BlockId, op: Op, ty: Type, args: &[ValueId]) -> ValueId {
        let value = self.add_value(op, ty, args);
        self[block].insts.push(value);
        value
    }

    /// The one value for an operation that [is a leaf](Op::is_leaf).
    pub fn leaf(&mut self, op: Op, ty: Type) -> ValueId {
        let next = ValueId(self.values.len() as u32);
        let value = *self.leaves.entry((op, ty)).or_insert(next);
        if value == next {
            self.add_value(op, ty, &[]);
        }
        value
    }

    pub fn constant(&self, value: ValueId) -> Option<u64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    pub fn block_ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// Every instruction but phis and leaves.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts).map(|&value| &self[value])
    }

    /// The block of each value; leaves count as being in the entry.
    pub fn homes(&self) -> Vec<BlockId> {
        let mut homes = vec![BlockId::ENTRY; self.values.len()];
        for id in self.block_ids() {
            self[id].phis.iter().chain(&self[id].insts).for_each(|value| homes[value.index()] = id);
        }
        homes
    }

    /// The instructions and phis that read each value.
    pub fn users(&self) -> Vec<Args> {
        let mut users = vec![Args::new(); self.values.len()];
        for &user in self.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.insts)) {
            self[user].args.iter().for_each(|arg| users[arg.index()].push(user));
        }
        users
    }

    /// Changes every operand, of phis and terminators too.
    pub fn map_operands(&mut self, change: impl Fn(ValueId) -> ValueId) {
        self.map_operands_from(BlockId::ENTRY, change);
    }

    /// The same, in `first` and the blocks that were added after it.
    pub fn map_operands_from(&mut self, first: BlockId, change: impl Fn(ValueId) -> ValueId) {
        for block in &mut self.blocks[first.index()..] {
            let operands = block.terminator.operand_mut().into_iter();
            operands.for_each(|operand| *operand = change(*operand));
            for value in block.phis.iter().chain(&block.insts) {
                self.values[value.index()].args.iter_mut().for_each(|arg| *arg = change(*arg));
            }
        }
    }

    /// Moves a block's instructions from `at` on, and its terminator, to a new block. The first part is left
    /// without a terminator.
    pub fn split(&mut self, block: BlockId, at: usize) -> BlockId {
        let rest = self.add_block();
        self[rest].insts = self[block].insts.split_off(at);
        self[rest].terminator = std::mem::take(&mut self[block].terminator);
        self.rename_pred(block, rest);
        rest
    }

    /// Puts a new, empty block on an edge.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId) -> BlockId {
        let edge = self.add_block();
        self[from].terminator.retarget(to, edge);
        (self[edge].preds, self[edge].terminator) = (vec![from], Terminator::Jump(to));
        self.rename_pred(from, edge);
        edge
    }

    /// Adds a copy of a function that has no variables. Gives the copy's entry, and its value for each of `other`'s.
    pub fn absorb(&mut self, other: &Self) -> (BlockId, Vec<ValueId>) {
        let copy = |inst: &Inst| match inst.op.is_leaf() {
            true => self.leaf(inst.op, inst.ty),
            false => self.add_value(inst.op, inst.ty, &inst.args),
        };
        let copies: Vec<_> = other.values.iter().map(copy).collect();
        let entry = BlockId(self.blocks.len() as u32);
        for mut block in other.blocks.iter().cloned() {
            block.phis.iter_mut().chain(&mut block.insts).for_each(|value| *value = copies[value.index()]);
            block.preds.iter_mut().for_each(|pred| pred.0 += entry.0);
            block.terminator.map_targets(|target| BlockId(target.0 + entry.0));
            self.blocks.push(block);
        }
        self.map_operands_from(entry, |value| copies[value.index()]);
        (entry, copies)
    }

    /// Tells the successors of `new` that their edges from `old` now come from it.
    pub fn rename_pred(&mut self, old: BlockId, new: BlockId) {
        for successor in self[new].terminator.successors() {
            self[successor].preds.iter_mut().filter(|pred| **pred == old).for_each(|pred| *pred = new);
        }
    }

    /// Brings predecessor lists and phis up to date with the terminators, and empties unreachable blocks.
    /// A block with phis may have lost edges, but not gained any.
    pub fn update_edges(&mut self) {
        let mut preds: Vec<Option<Vec<BlockId>>> = vec![None; self.blocks.len()];
        preds[0] = Some(Vec::new());
        for block in reverse_postorder(self) {
            for successor in self[block].terminator.successors() {
                preds[successor.index()].get_or_insert_default().push(block);
            }
        }
        for (block, preds) in self.blocks.iter_mut().zip(preds) {
            match preds {
                None => *block = Block::default(),
                Some(preds) if block.phis.is_empty() => block.preds = preds,
                Some(preds) if preds.len() == block.preds.len() => {}
                Some(preds) => {
                    for phi in &block.phis {
                        let mut kept = block.preds.iter().map(|pred| preds.contains(pred));
                        self.values[phi.index()].args.retain(|_| kept.next().unwrap_or(false));
                    }
                    block.preds.retain(|pred| preds.contains(pred));
                }
            }
        }
    }
}

macro_rules! index_by_id {
    ($id:ty, $field:ident, $item:ty) => {
        impl Index<$id> for Function {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Function {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    };
}

index_by_id!(ValueId, values, Inst);
index_by_id!(BlockId, blocks, Block);
