//! The branches between a routine's fast and slow paths.

use super::newton::is_plain_fma;
use crate::ir::{BlockId, Function, Op, Routine, Terminator, ValueId};
use rustc_hash::FxHashMap;

/// How far from a branch's condition its operands are looked for.
const CONDITION_DEPTH: usize = 7;

#[derive(Clone)]
pub(super) struct Fork {
    pub routine: Routine,
    /// The block that ends in the branch.
    pub block: BlockId,
    pub fast: BlockId,
    /// What its condition is made from.
    pub tested: Vec<ValueId>,
}

/// The forks, by each multiply-add that their fast path hands on to where the paths join.
pub(super) fn by_result(function: &Function) -> FxHashMap<ValueId, Fork> {
    let mut forks = FxHashMap::default();
    for fork in function.block_ids().filter_map(|block| fork_before(function, block)) {
        let results =
            fast_results(function, &fork).into_iter().filter(|&value| is_plain_fma(function[value].op));
        forks.extend(results.map(|value| (value, fork.clone())));
    }
    forks
}

/// The fork that leads to a block, if that starts a slow path.
fn fork_before(function: &Function, slow: BlockId) -> Option<Fork> {
    let routine = function[slow].insts.iter().find_map(|&inst| match function[inst].op {
        Op::SlowPath(routine) => Some(routine),
        _ => None,
    })?;
    let [block] = function[slow].preds[..] else { return None };
    let Terminator::Branch { condition, then, otherwise } = function[block].terminator else { return None };
    let fast = if then == slow { otherwise } else { then };
    Some(Fork { routine, block, fast, tested: sources(function, condition) })
}

/// A value and what it is computed from, level by level.
fn sources(function: &Function, value: ValueId) -> Vec<ValueId> {
    let (mut all, mut level) = (vec![value], vec![value]);
    for _ in 0..CONDITION_DEPTH {
        let computed = level.iter().map(|&value| &function[value]).filter(|inst| inst.op.is_pure());
        level = computed.flat_map(|inst| inst.args.iter().copied()).collect();
        level.sort_unstable();
        level.dedup();
        all.extend(&level);
    }
    all
}

/// What the phis at the join take from the fast path. For the high word of a double, that is the double.
fn fast_results(function: &Function, fork: &Fork) -> Vec<ValueId> {
    let (last, join) = match function[fork.fast].terminator {
        Terminator::Jump(join) if function[fork.fast].preds.len() == 1 => (fork.fast, join),
        // The fast path is empty.
        _ => (fork.block, fork.fast),
    };
    let Some(edge) = function[join].preds.iter().position(|&pred| pred == last) else { return Vec::new() };
    let whole = |word: ValueId| if function[word].op == Op::High { function[word].args[0] } else { word };
    function[join].phis.iter().map(|&phi| whole(function[phi].args[edge])).collect()
}
