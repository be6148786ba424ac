//! Which routines are inlined, and which are lifted once for all their callers.
//!
//! Inlined code is faster, but its size can grow exponentially with the depth of calls, and without end in a recursion.

use super::waits;
use crate::ir::{BlockId, Function};
use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap};
use redden_sass::{FunctionId, Label};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Every call is inlined if that adds no more instructions than this, or than the kernel has.
const FREE_GROWTH: u64 = 7_000;
/// If some must be shared anyway, the others may add this many, or a quarter.
const SHARED_GROWTH: u64 = 500;
/// A call to shared code costs about this many instructions, so a smaller routine is always inlined.
const SMALLEST_SHARED: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Routine {
    /// A function, or a subroutine within one.
    Code(FunctionId, Label),
    /// Calls whatever a pointer names: a subroutine of the given function, or else any function.
    Pointer(Option<FunctionId>),
}

/// What lifting a routine once has shown.
#[derive(Default)]
pub(super) struct Summary {
    pub instructions: u64,
    /// One entry for each call.
    pub callees: Vec<Routine>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub shared: FxHashSet<Routine>,
    pub recursive: FxHashSet<Routine>,
    /// A loop around a call to shared code may wait for another lane. Lanes must then take turns, and so may reconverge
    /// later than ptxas expects anywhere but in a recursion. So each recursion shares code only within itself.
    pub may_wait: bool,
}

/// `function` has each routine once, and `starts` says which begins where.
pub(super) fn plan(
    summaries: &BTreeMap<Routine, Summary>,
    function: &Function,
    starts: &FxHashMap<Routine, BlockId>,
) -> Plan {
    let edges =
        || summaries.iter().flat_map(|(&caller, it)| it.callees.iter().map(move |&callee| (caller, callee)));
    let graph = DiGraphMap::<_, ()>::from_iter(edges());
    let mut plan = Plan::default();
    // With all that each calls.
    let mut sizes = FxHashMap::default();
    let components = kosaraju_scc(&graph);
    for component in &components {
        let callees = || component.iter().flat_map(|routine| &summaries[routine].callees);
        let mut size = summaries[&component[0]].instructions;
        size =
            callees().fold(size, |sum, callee| sum.saturating_add(*sizes.get(callee).unwrap_or(&u64::MAX)));
        if component.len() > 1 || callees().any(|&callee| callee == component[0]) {
            plan.recursive.extend(component);
        }
        sizes.extend(component.iter().map(|&routine| (routine, size)));
    }

    let least = least_shared_size(summaries, &sizes);
    // A return is told by its address, so whatever calls shared code must have only one copy. It has: it is larger.
    let mut called = FxHashSet::default();
    let again = edges().map(|edge| edge.1).filter(|&callee| !called.insert(callee));
    plan.shared = again.filter(|callee| sizes[callee] >= least).collect();
    if !plan.shared.is_empty() {
        let in_blocks = |routines: &Vec<Routine>| {
            Vec::from_iter(routines.iter().filter_map(|it| starts.get(it).copied()))
        };
        let large =
            starts.iter().filter(|(routine, _)| sizes[*routine] >= least).map(|(_, &start)| start).collect();
        plan.may_wait = waits::around_calls(function, components.iter().map(in_blocks), &large);
    }
    plan
}

/// Shares as few routines as will do, from the largest down.
fn least_shared_size(summaries: &BTreeMap<Routine, Summary>, sizes: &FxHashMap<Routine, u64>) -> u64 {
    let own: u64 = summaries.values().map(|summary| summary.instructions).sum();
    let largest = sizes.values().copied().max().unwrap_or(0);
    let total = |least: u64| {
        let single = summaries
            .iter()
            .filter(|(routine, _)| sizes.get(routine).is_some_and(|&it| it >= least.min(largest)));
        let parts = single.flat_map(|(_, summary)| {
            let inlined =
                summary.callees.iter().map(|callee| sizes[callee]).filter(move |&size| size < least);
            inlined.chain([summary.instructions])
        });
        parts.fold(0, u64::saturating_add)
    };
    if total(u64::MAX) <= own + FREE_GROWTH.max(own) {
        return u64::MAX;
    }
    let mut candidates = (0..16).rev().map(|doublings| SMALLEST_SHARED << doublings);
    candidates.find(|&least| total(least) <= own + SHARED_GROWTH.max(own / 4)).unwrap_or(SMALLEST_SHARED)
}
