//! Calls to routines that several places share become a loop around a [`chain`].
//!
//! Each routine is cut into *segments* with one entry: its start, each return from a call, and each block where paths
//! from different segments join. Callees come before their callers, and a routine's segments are in the order of its
//! flow. If the earliest segment that any lane wants always runs first, lanes reconverge just where they would if every
//! call were inlined.

use super::chain::{self, Traversal};
use super::loops;
use crate::ir::{BlockId, Flow, Function, Skeleton, Terminator, calls};
use petgraph::{graphmap::DiGraphMap, visit::DfsPostOrder};
use rustc_hash::FxHashMap;

pub(super) fn lower_calls(function: &mut Function) {
    if calls(function).next().is_none() {
        return;
    }
    function.traits.is_dispatched = true;
    let kernel = function.split(BlockId::ENTRY, 0);
    function[BlockId::ENTRY].terminator = Terminator::Jump(kernel);
    // Lanes must finish a loop's round together.
    loops::unify_latches_of(function, &Skeleton::new(function).flow.loops);
    let Routines { mut segments, graph, kernel_calls } = Routines::new(function, kernel);

    // The kernel need not be in the loop if that is entered from one place.
    let (roots, traversal) = match function.traits.interleaves_calls {
        true => (kernel_calls, Traversal::Fairly),
        false if kernel_calls.len() == 1 => (kernel_calls, Traversal::EarliestFirst),
        false => (vec![kernel], Traversal::EarliestFirst),
    };
    for (block, callee, _) in Vec::from_iter(calls(function)) {
        function[block].terminator = Terminator::Jump(callee);
    }
    for root in roots {
        let mut walk = DfsPostOrder::new(&graph, root);
        let routines = std::iter::from_fn(|| walk.next(&graph));
        let parts = routines.flat_map(|routine| segments.remove(&routine).unwrap_or_default()).collect();
        chain::link(function, parts, traversal);
    }
}

/// A routine is named by its first block.
struct Routines {
    /// Each routine's, in order.
    segments: FxHashMap<BlockId, Vec<Vec<BlockId>>>,
    /// From callers to callees.
    graph: DiGraphMap<BlockId, ()>,
    /// One entry for each call in the kernel itself.
    kernel_calls: Vec<BlockId>,
}

impl Routines {
    fn new(function: &Function, kernel: BlockId) -> Self {
        let Skeleton { function: skeleton, flow, routine_of } = Skeleton::new(function);
        let heads = segment_heads(function, &skeleton, &flow);
        let mut members = FxHashMap::<_, Vec<_>>::default();
        flow.order[1..]
            .iter()
            .for_each(|&block| members.entry(heads[block.index()]).or_default().push(block));
        let mut segments = FxHashMap::<_, Vec<_>>::default();
        for block in &flow.order {
            segments.entry(routine_of[block.index()]).or_default().extend(members.remove(block));
        }
        let edges = || calls(function).map(|(block, callee, _)| (routine_of[block.index()], callee));
        let kernel_calls = edges().filter(|edge| edge.0 == kernel).map(|edge| edge.1).collect();
        Self { segments, graph: edges().collect(), kernel_calls }
    }
}

/// For each block, the first block of its segment.
fn segment_heads(function: &Function, skeleton: &Function, flow: &Flow) -> Vec<BlockId> {
    let is_call = |&block: &BlockId| matches!(function[block].terminator, Terminator::Call { .. });
    // Lanes that leave a loop in different rounds must wait for each other.
    let broken = flow.loops.iter().filter(|natural| natural.blocks.iter().any(is_call));
    let exits = broken.flat_map(|natural| natural.exits(skeleton));
    // Once the entry leads to these too, a segment is what one child of the entry dominates.
    let mut entered = skeleton.clone();
    if let Terminator::Switch { cases, .. } = &mut entered[BlockId::ENTRY].terminator {
        cases.extend(calls(function).map(|(_, _, next)| next).chain(exits).map(|head| (0, head)));
    }
    entered.update_edges();
    let dominators = Flow::new(&entered).dominators;
    let mut heads = vec![BlockId::ENTRY; function.blocks.len()];
    for &block in &flow.order[1..] {
        let above = skeleton[block].preds.iter().map(|pred| heads[pred.index()]);
        let mut dominating =
            above.filter(|&head| head != BlockId::ENTRY && dominators.dominates(head, block));
        heads[block.index()] = dominating.next().unwrap_or(block);
    }
    heads
}
