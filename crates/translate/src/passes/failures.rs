//! An assertion that was inlined many times reports its failure from one place, since LLVM is slow over each call.

use super::cleanup::remove_dead;
use crate::ir::{BlockId, Function, Inst, Op, Terminator, Type, ValueId, reverse_postorder};
use rustc_hash::FxHashMap;

/// How many levels of arithmetic may lie between an argument and the addresses and constants that give it.
const DEPTH: u32 = 4;

/// An instruction and all below it, operands first: each operation, its type and its number of operands.
type Tree = Vec<(Op, Type, usize)>;

pub(super) fn merge(function: &mut Function) {
    let mut sites = Vec::new();
    for block in reverse_postorder(function)
        .into_iter()
        .filter(|&block| function[block].terminator == Terminator::Exit)
    {
        let (mut tree, call) = (Tree::new(), function[block].insts.last().copied());
        if let Some(call) = call.filter(|&call| matches!(function[call].op, Op::Call(_)))
            && flatten(function, call, DEPTH, &mut tree)
        {
            sites.push((block, tree));
        }
    }
    let mut counts = FxHashMap::<&Tree, usize>::default();
    sites.iter().for_each(|(_, tree)| *counts.entry(tree).or_default() += 1);
    let mut shared = FxHashMap::default();
    for (block, tree) in sites.iter().filter(|(_, tree)| counts[tree] > 1) {
        let target = *shared.entry(tree).or_insert_with(|| block_of(function, tree));
        function[*block].insts.pop();
        function[*block].terminator = Terminator::Jump(target);
    }
    if !shared.is_empty() {
        function.update_edges();
        remove_dead(function);
    }
}

/// Says whether the operands are the same wherever they are computed.
fn flatten(function: &Function, value: ValueId, depth: u32, tree: &mut Tree) -> bool {
    let Inst { op, ty, ref args } = function[value];
    let is_fixed =
        |&arg: &ValueId| depth > 0 && function[arg].op.is_pure() && flatten(function, arg, depth - 1, tree);
    let all_are = args.iter().all(is_fixed);
    tree.push((op, ty, args.len()));
    all_are
}

fn block_of(function: &mut Function, tree: &Tree) -> BlockId {
    let (block, mut stack) = (function.add_block(), Vec::new());
    for &(op, ty, operands) in tree {
        let args = stack.split_off(stack.len() - operands);
        stack.push(if op.is_leaf() { function.leaf(op, ty) } else { function.append(block, op, ty, &args) });
    }
    block
}
