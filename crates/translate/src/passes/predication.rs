//! Guarded loads and stores become branches, one for each run of them under the same guard.

use crate::ir::{
    BlockId, Function, Inst, IntOp, Op, Order, Scope, Space, Special, Terminator, Type, ValueId, ZERO_BYTES,
    reverse_postorder, rewrite,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions a run may span. A longer one would keep too many values waiting.
const MAX_SPAN: usize = 48;

pub(super) fn branch(function: &mut Function) {
    let zeroed = remove_zero_selects(function, |_| true);
    for first in reverse_postorder(function) {
        let insts = std::mem::take(&mut function[first].insts);
        let terminator = std::mem::take(&mut function[first].terminator);
        let (mut block, mut at) = (first, 0);
        while let Some(&inst) = insts.get(at) {
            match guard(function, inst).map(|guard| (guard, function.constant(guard))) {
                None | Some((_, Some(1))) => function[block].insts.push(inst),
                Some((guard, _)) => {
                    let run = Run::starting(function, guard, &insts[at..]);
                    at += run.before.len() + run.inside.len() + run.after.len() - 1;
                    block = run.place(function, guard, block, &zeroed);
                }
            }
            at += 1;
        }
        function[block].terminator = terminator;
        function.rename_pred(first, block);
    }
}

/// A wide load that gives zeros where it is not enabled reads them from memory. Two selects of its address cost less than
/// a branch and a move for each word.
pub(super) fn load_zeros(function: &mut Function) {
    let is_wide = |load: &Inst| {
        matches!(
            (load.op, load.ty),
            (Op::Load(Space::Global, Order::Weak | Order::Invariant), Type::I64 | Type::Words(4))
        )
    };
    let zeroed = remove_zero_selects(function, is_wide);
    if zeroed.is_empty() {
        return;
    }
    // LLVM would work the address out again in each round of a loop.
    let zeros = function.leaf(Op::Special(Special::Zeros), Type::I64);
    let zeros = function.append(BlockId::ENTRY, Op::Opaque, Type::I64, &[zeros]);
    rewrite(function, |inst| {
        let (b, &[enabled, address]) = (inst.builder, inst.args) else { return None };
        zeroed.contains(&inst.id).then_some(())?;
        // Loads with one base and one guard then share the selects.
        let near =
            address.with_constant(IntOp::Add).filter(|&(_, offset)| offset < ZERO_BYTES && offset % 16 == 0);
        let (base, offset) = near.unwrap_or((address, 0));
        let address = enabled.select(base, b.value(zeros)) + offset;
        Some(b.emit(inst.op, inst.ty, &[b.truth(true), address]))
    });
}

/// Where zero is chosen in place of what a guard keeps from being loaded, the load had better give it. Returns those loads.
fn remove_zero_selects(function: &mut Function, wanted: fn(&Inst) -> bool) -> FxHashSet<ValueId> {
    let (mut zeroed, mut replacements) = (FxHashSet::default(), FxHashMap::default());
    let is_complement = |x: ValueId, y: ValueId| {
        function[x].op == Op::Int(IntOp::Xor)
            && function[x].args[0] == y
            && function.constant(function[x].args[1]) == Some(1)
    };
    for &select in function.blocks.iter().flat_map(|block| &block.insts) {
        let (Op::Select, &[condition, x, y]) = (function[select].op, &function[select].args[..]) else {
            continue;
        };
        for (part, zero, holds) in [(x, y, true), (y, x, false)] {
            let is_part = matches!(function[part].op, Op::Word(_) | Op::Truncate | Op::High | Op::ZeroExtend);
            let load = if is_part { function[part].args[0] } else { part };
            let is_guard = |guard| if holds { guard == condition } else { is_complement(guard, condition) };
            if function.constant(zero) == Some(0)
                && matches!(function[load].op, Op::Load(..))
                && wanted(&function[load])
                && is_guard(function[load].args[0])
            {
                zeroed.insert(load);
                replacements.insert(select, part);
            }
        }
    }
    function.blocks.iter_mut().for_each(|block| block.insts.retain(|inst| !replacements.contains_key(inst)));
    function.map_operands(|value| replacements.get(&value).copied().unwrap_or(value));
    zeroed
}

fn guard(function: &Function, inst: ValueId) -> Option<ValueId> {
    matches!(function[inst].op, Op::Load(..) | Op::Store(..)).then(|| function[inst].args[0])
}

/// Guarded accesses, and the arithmetic among them sorted by whether it needs their results.
#[derive(Clone, Default)]
struct Run {
    before: Vec<ValueId>,
    inside: Vec<ValueId>,
    after: Vec<ValueId>,
}

impl Run {
    fn starting(function: &Function, condition: ValueId, insts: &[ValueId]) -> Self {
        let (mut run, mut complete) = (Self::default(), [0; 3]);
        for &inst in insts.iter().take(MAX_SPAN) {
            let waits =
                function[inst].args.iter().any(|arg| run.inside.contains(arg) || run.after.contains(arg));
            match function[inst].op {
                _ if guard(function, inst) == Some(condition) && !waits => {
                    run.inside.push(inst);
                    complete = [run.before.len(), run.inside.len(), run.after.len()];
                }
                Op::Fence(_, Scope::Warp) => run.inside.push(inst),
                op if op.is_pure() => if waits { &mut run.after } else { &mut run.before }.push(inst),
                _ => break,
            }
        }
        for (part, length) in [&mut run.before, &mut run.inside, &mut run.after].into_iter().zip(complete) {
            part.truncate(length);
        }
        run
    }

    /// Ends `block`, and gives the one in which the code goes on.
    fn place(
        self,
        function: &mut Function,
        condition: ValueId,
        block: BlockId,
        zeroed: &FxHashSet<ValueId>,
    ) -> BlockId {
        let (inside, rest) = (function.add_block(), function.add_block());
        function[block].insts.extend(self.before);
        function[block].terminator = Terminator::Branch { condition, then: inside, otherwise: rest };
        function[inside].preds = vec![block];
        function[inside].terminator = Terminator::Jump(rest);
        function[rest].preds = vec![inside, block];
        let always = function.leaf(Op::Const(1), Type::I1);
        for id in self.inside {
            let mut inst = function[id].clone();
            inst.args.iter_mut().take(1).for_each(|guard| *guard = always);
            let copy = function.append(inside, inst.op, inst.ty, &inst.args);
            match inst.op {
                Op::Load(..) => {
                    function[id].op = Op::Phi;
                    let otherwise = match inst.ty {
                        _ if !zeroed.contains(&id) => function.leaf(Op::Undefined, inst.ty),
                        Type::Words(count) => {
                            let zeros = vec![function.leaf(Op::Const(0), Type::I32); count.into()];
                            function.append(block, Op::Gather, inst.ty, &zeros)
                        }
                        _ => function.leaf(Op::Const(0), inst.ty),
                    };
                    function[id].args = [copy, otherwise].into_iter().collect();
                    function[rest].phis.push(id);
                }
                // The other lanes need the fence too.
                Op::Fence(..) => function[rest].insts.push(id),
                _ => {}
            }
        }
        function[rest].insts.extend(self.after);
        rest
    }
}
