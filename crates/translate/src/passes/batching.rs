//! Puts accesses to memory in an order in which one wait serves many.

use crate::ir::{Collective, Function, Op, Order, Space, Type, ValueId, WARP_FENCE};
use rustc_hash::FxHashSet;

/// How many words of copies may wait in registers.
const MAX_WAITING_WORDS: u32 = 32;

pub(super) fn order(function: &mut Function) {
    for block in function.block_ids() {
        let insts = std::mem::take(&mut function[block].insts);
        let insts = stores_last(function, insts);
        function[block].insts = upper_halves_last(function, insts);
    }
}

/// It needs its operands, and touches no memory.
fn only_computes(op: Op) -> bool {
    op.is_pure()
        || matches!(op, Op::Collective { kind: Collective::Wmma(_) | Collective::Shuffle(_), syncs: false })
}

fn is_global_load(op: Op) -> bool {
    matches!(op, Op::Load(Space::Global, Order::Weak | Order::Invariant))
}

/// Whether it is what a load from global memory gave, or zeros in its place, as far as `depth` levels of operands tell.
fn is_copy(function: &Function, value: ValueId, depth: u32) -> bool {
    let (inst, below) = (&function[value], |&arg: &ValueId| depth > 0 && is_copy(function, arg, depth - 1));
    match inst.op {
        Op::Gather | Op::Pair | Op::Word(_) | Op::Truncate => below(&inst.args[0]),
        Op::Select => inst.args[1..].iter().any(below),
        op => is_global_load(op),
    }
}

/// A copy to shared memory stores as late as it may, so that its load is under way with the next ones, and during arithmetic.
fn stores_last(function: &Function, insts: Vec<ValueId>) -> Vec<ValueId> {
    let (mut done, mut waiting, mut words) = (Vec::new(), Vec::new(), 0);
    for id in insts {
        let inst = &function[id];
        let copies = inst.op == Op::Store(Space::Shared, Order::Weak) && is_copy(function, inst.args[2], 4);
        if copies || inst.op == WARP_FENCE && words > 0 {
            words += inst.args.get(2).map_or(0, |&value| function[value].ty.bits().div_ceil(32));
            waiting.push(id);
        } else if only_computes(inst.op) || is_global_load(inst.op) && words < MAX_WAITING_WORDS {
            done.push(id);
        } else {
            words = 0;
            done.extend(waiting.drain(..).chain([id]));
        }
    }
    [done, waiting].concat()
}

/// A load into the upper half of a register waits for that into the lower. If the last of them goes first, none after it waits.
fn upper_halves_last(function: &mut Function, insts: Vec<ValueId>) -> Vec<ValueId> {
    let is_load = |half: &ValueId| function[*half].op == Op::Load(Space::Shared, Order::Apart);
    let pairs =
        insts.iter().map(|&inst| &function[inst]).filter(|inst| inst.op == Op::Pair && inst.ty == Type::I32);
    let uppers =
        FxHashSet::from_iter(pairs.filter(|pair| pair.args.iter().all(is_load)).map(|pair| pair.args[1]));
    let (mut done, mut held) = (Vec::new(), Held::default());
    for id in insts {
        let (op, depends) = (function[id].op, function[id].args.iter().any(|arg| held.all.contains(arg)));
        if op.has_effect() || depends && !op.is_pure() {
            std::mem::take(&mut held).release(function, &mut done);
        }
        if uppers.contains(&id) || depends && op.is_pure() {
            held.all.insert(id);
            if op.is_pure() { &mut held.users } else { &mut held.loads }.push(id);
        } else {
            done.push(id);
        }
    }
    held.release(function, &mut done);
    done
}

#[derive(Default)]
struct Held {
    loads: Vec<ValueId>,
    users: Vec<ValueId>,
    all: FxHashSet<ValueId>,
}

impl Held {
    fn release(self, function: &mut Function, done: &mut Vec<ValueId>) {
        let is_pair = |&user: &ValueId| function[user].op == Op::Pair && function[user].ty == Type::I32;
        let pairs = Vec::from_iter(self.users.iter().copied().filter(is_pair));
        done.extend(self.loads.into_iter().rev().chain(self.users));
        // Only in the block of their loads are halves joined for nothing, and LLVM would put that off.
        done.extend((!pairs.is_empty()).then(|| function.add_value(Op::Demand, Type::Void, &pairs)));
    }
}
