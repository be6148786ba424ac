//! Whether a loop around a call may be waiting for another lane. It errs on the side of yes, and `passes::waiting` has
//! the exact test, for loops that are whole.

use crate::ir::{BlockId, Function, Op, Order, Skeleton, Space, Terminator};
use rustc_hash::{FxHashMap, FxHashSet};

/// A set of the kinds of operation below.
type Signs = u8;

/// A load that may be volatile.
const POLLS: Signs = 1;
const WRITES: Signs = 2;
const YIELDS: Signs = 4;

fn signs_of(op: Op) -> Signs {
    match op {
        Op::Load(Space::Shared, _) | Op::Load(_, Order::Relaxed(_)) => POLLS,
        Op::Atomic(..) | Op::CompareSwap(..) => POLLS | WRITES,
        Op::Store(..) | Op::Call(_) => WRITES,
        Op::Yield => YIELDS,
        _ => 0,
    }
}

/// Routines are named by their first blocks. `components` has those of each recursion together, and callees first.
pub(super) fn around_calls(
    function: &Function,
    components: impl Iterator<Item = Vec<BlockId>>,
    shared: &FxHashSet<BlockId>,
) -> bool {
    let Skeleton { flow, routine_of, .. } = Skeleton::new(function);
    let mut blocks_of = FxHashMap::<_, Vec<_>>::default();
    flow.order.iter().for_each(|&block| blocks_of.entry(routine_of[block.index()]).or_default().push(block));
    let callee = |block: BlockId| match function[block].terminator {
        Terminator::Call { callee, .. } => Some(callee),
        _ => None,
    };
    let signs_in = |blocks: &[BlockId], known: &FxHashMap<BlockId, Signs>| {
        let own =
            blocks.iter().flat_map(|&block| &function[block].insts).map(|&inst| signs_of(function[inst].op));
        let called = blocks.iter().filter_map(|&block| known.get(&callee(block)?).copied());
        own.chain(called).fold(0, |all, more| all | more)
    };
    let mut known = FxHashMap::default();
    for component in components {
        let blocks = component.iter().filter_map(|start| blocks_of.get(start)).flatten();
        let signs = signs_in(&Vec::from_iter(blocks.copied()), &known);
        known.extend(component.into_iter().map(|start| (start, signs)));
    }
    let is_broken = |&block: &BlockId| callee(block).is_some_and(|start| shared.contains(&start));
    flow.loops.iter().filter(|natural| natural.blocks.iter().any(is_broken)).any(|natural| {
        let signs = signs_in(&natural.blocks, &known);
        signs & POLLS != 0 && (signs & YIELDS != 0 || signs & WRITES == 0)
    })
}
