//! Where lanes may have to be suspended: at each operation that waits, between a point of divergence and reconvergence.

use crate::ir::{Block, BlockId, Collective, Flow, Function, Loop, Op, Terminator, Type, ValueId, reachable};

/// An instruction at which lanes may be suspended, alone in its block.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub inst: ValueId,
    pub block: BlockId,
}

/// How much of a block lanes may run while the warp is diverged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Diverged {
    Nowhere,
    /// As far as the barrier at this position, where they reconverge.
    Until(usize),
    Throughout,
}

/// Finds the sites that follow `origins`, the blocks at whose end a warp may diverge, and gives each its own block.
pub(super) fn isolate(function: &mut Function, flow: &Flow, origins: &[BlockId]) -> Vec<Site> {
    reconverge_before_loops(function, flow, origins);
    let diverged = diverged_parts(function, origins);
    let order = Flow::new(function).order;
    order.into_iter().flat_map(|block| isolate_in(function, block, diverged[block.index()])).collect()
}

fn waits(op: Op) -> bool {
    matches!(op, Op::Yield | Op::Collective { syncs: true, .. })
}

/// Whether it is a barrier that all the lanes of the warp come to.
fn reconverges(function: &Function, inst: ValueId) -> bool {
    let inst = &function[inst];
    matches!(inst.op, Op::Collective { kind: Collective::Barrier(_) | Collective::Converge, syncs: true })
        && function.constant(inst.args[0]) == Some(u32::MAX.into())
}

/// Lanes that are to wait at a barrier at the head of a loop may as well wait before the loop. Its iterations are then
/// free of the scheduler.
fn reconverge_before_loops(function: &mut Function, flow: &Flow, origins: &[BlockId]) {
    let diverged = diverged_parts(function, origins);
    for natural in &flow.loops {
        if !origins.iter().any(|&origin| natural.contains(origin))
            && matches!(diverged[natural.header.index()], Diverged::Until(_))
            && let Some(entry) = only_entry(function, natural)
            && let Some(&first) =
                function[natural.header].insts.iter().find(|&&inst| waits(function[inst].op))
            && reconverges(function, first)
        {
            let (preheader, all_lanes) =
                (function.split_edge(entry, natural.header), function[first].args[0]);
            let converge = Op::Collective { kind: Collective::Converge, syncs: true };
            function.append(preheader, converge, Type::Void, &[all_lanes]);
        }
    }
}

fn only_entry(function: &Function, natural: &Loop) -> Option<BlockId> {
    let mut entries = function[natural.header].preds.iter().copied().filter(|&pred| !natural.contains(pred));
    entries.next().filter(|_| entries.next().is_none())
}

/// For each block. Lanes reconverge at a barrier if it is the only one that they can reach first.
fn diverged_parts(function: &Function, origins: &[BlockId]) -> Vec<Diverged> {
    let first_barrier = |block: &Block| block.insts.iter().position(|&inst| reconverges(function, inst));
    let barriers = Vec::from_iter(function.blocks.iter().map(first_barrier));
    let mut parts = vec![Diverged::Nowhere; function.blocks.len()];
    for &origin in origins {
        let starts = || function[origin].terminator.successors();
        let near = reachable(function, starts(), |block| barriers[block.index()].is_some());
        let has_one_barrier =
            near.iter().zip(&barriers).filter(|(near, barrier)| **near && barrier.is_some()).count() == 1;
        let reached = if has_one_barrier { near } else { reachable(function, starts(), |_| false) };
        for block in (0..parts.len()).filter(|&block| reached[block]) {
            let part =
                barriers[block].filter(|_| has_one_barrier).map_or(Diverged::Throughout, Diverged::Until);
            parts[block] = parts[block].max(part);
        }
        parts[origin.index()] = Diverged::Throughout;
    }
    parts
}

/// Works from the end of the block, so that splitting it moves no instruction that is still to come.
fn isolate_in(function: &mut Function, block: BlockId, diverged: Diverged) -> Vec<Site> {
    let count = match diverged {
        Diverged::Nowhere => 0,
        Diverged::Until(barrier) => barrier + 1,
        Diverged::Throughout => function[block].insts.len(),
    };
    let mut sites = Vec::new();
    for at in (0..count).rev() {
        let inst = function[block].insts[at];
        if waits(function[inst].op) {
            split_with_jump(function, block, at + 1);
            sites.push(Site { inst, block: split_with_jump(function, block, at) });
        }
    }
    sites
}

/// Gives the block of the instructions from `at` on.
fn split_with_jump(function: &mut Function, block: BlockId, at: usize) -> BlockId {
    let rest = function.split(block, at);
    function[block].terminator = Terminator::Jump(rest);
    function[rest].preds = vec![block];
    rest
}

#[cfg(test)]
mod tests {
    use super::Diverged;
    use crate::ir::{Flow, parse};

    #[test]
    fn lanes_reconverge_at_the_only_barrier_that_they_can_reach() {
        let barrier = "Collective(kind:Barrier(Wait),syncs:true) 0xffffffff:I32 0x0:I32 0x0:I32 0x0:I1";
        let last_block = |arms: &str, join: &str| {
            let function = parse(&format!(
                "b0:\n branch Parameter(0):I1 b1 b2\n b1:\n {arms}\n jump b3\n b2:\n {arms}\n jump b3
                 b3:\n {join}\n jump b4\n b4:\n exit"
            ));
            let last = *Flow::new(&function).order.last().unwrap();
            super::diverged_parts(&function, &[crate::ir::BlockId::ENTRY])[last.index()]
        };
        assert_eq!(
            [last_block("", barrier), last_block(barrier, "")],
            [Diverged::Nowhere, Diverged::Throughout]
        );
    }
}
