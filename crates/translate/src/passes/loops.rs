//! Gives control flow the shape in which LLVM keeps a warp's lanes together, and pins that shape.

use super::cleanup::remove_effects;
use crate::ir::{
    Block, BlockId, Flow, Function, Loop, Op, Order, Scope, Space, Terminator, Type, ValueId, WARP_FENCE,
};

/// Gives each loop one latch of its own. LLVM would make nested loops of several, and lanes would then reach a
/// vote in different rounds. There must be no phis yet.
pub(super) fn unify_latches(function: &mut Function) {
    let loops = Flow::new(function).loops;
    unify_latches_of(function, &loops);
}

pub(super) fn unify_latches_of(function: &mut Function, loops: &[Loop]) {
    for natural in loops {
        let latch = function.add_block();
        function[latch].terminator = Terminator::Jump(natural.header);
        natural.latches.iter().for_each(|&old| function[old].terminator.retarget(natural.header, latch));
    }
    function.update_edges();
}

/// How much arithmetic is worth doing once more than the loop needs it.
const MAX_HOISTED: usize = 8;

/// Moves the little that follows a loop's last test to before it. A latch of its own would cost a divergent loop
/// one more branch in every round.
fn empty_latches(function: &mut Function, loops: &[Loop]) {
    for &latch in loops.iter().flat_map(|natural| &natural.latches) {
        let is_arithmetic =
            |&inst: &ValueId| function[inst].op.is_pure() && function[inst].op.space().is_none();
        let Block { preds, phis, insts, terminator } = &function[latch];
        if let (&[test], [], Terminator::Jump(_)) = (&preds[..], &phis[..], terminator)
            && insts.len() <= MAX_HOISTED
            && insts.iter().all(is_arithmetic)
            && loops.iter().all(|natural| natural.contains(test) == natural.contains(latch))
        {
            let insts = std::mem::take(&mut function[latch].insts);
            function[test].insts.extend(insts);
        }
    }
}

/// In a longer loop, ptxas has left more that does not change than there are registers for.
const MOST_HOISTED_FROM: usize = 2_000;

fn limit_hoisting(function: &mut Function, loops: &[Loop]) {
    for natural in loops {
        if natural.blocks.iter().map(|&block| function[block].insts.len()).sum::<usize>() > MOST_HOISTED_FROM
        {
            function.append(natural.header, Op::NoHoisting, Type::Void, &[]);
        }
    }
}

/// Whether it matters to an operation which lanes run it together, or in what order they do.
fn involves_other_lanes(op: Op) -> bool {
    matches!(op, Op::Collective { .. } | Op::Load(_, Order::Relaxed(_)) | Op::Store(_, Order::Relaxed(_)))
        || matches!(op, Op::Store(Space::Shared, _) | Op::Atomic(..) | Op::CompareSwap(..))
        || matches!(op, Op::Fence(_, Scope::Warp))
}

/// Leaves anchors where paths join and around loops with warp operations, in kernels whose lanes can tell.
pub(super) fn place_anchors(function: &mut Function) {
    for inst in function.values.iter_mut().filter(|inst| inst.op == Op::Yield) {
        // A polled address must be read again each time round.
        inst.op = WARP_FENCE;
    }
    let loops = Flow::new(function).loops;
    empty_latches(function, &loops);
    limit_hoisting(function, &loops);
    if !function.insts().any(|inst| involves_other_lanes(inst.op)) {
        return remove_effects(function, |op| op == Op::Anchor);
    }
    let has =
        |block: &Block, wanted: fn(Op) -> bool| block.insts.iter().any(|&inst| wanted(function[inst].op));
    let mut anchored: Vec<_> = function
        .blocks
        .iter()
        .map(|block| block.preds.len() > 1 && has(block, |op| op == Op::Anchor))
        .collect();
    // An empty latch that one block leads to goes, and that block is then the latch.
    let last_of = |latch: BlockId| match (&function[latch].preds[..], &function[latch].insts[..]) {
        (&[test], []) if loops.iter().all(|natural| natural.contains(test) == natural.contains(latch)) => {
            test
        }
        _ => latch,
    };
    for natural in &loops {
        if natural.blocks.iter().any(|&block| has(&function[block], |op| matches!(op, Op::Collective { .. })))
        {
            let ends = natural.latches.iter().map(|&latch| last_of(latch)).chain([natural.header]);
            ends.for_each(|block| anchored[block.index()] = true);
        }
    }
    remove_effects(function, |op| op == Op::Anchor);
    for block in function.block_ids().filter(|block| anchored[block.index()]) {
        let anchor = function.add_value(Op::Anchor, Type::Void, &[]);
        function[block].insts.insert(0, anchor);
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Op, parse};

    #[test]
    fn only_a_long_loop_is_kept_from_hoisting() {
        let is_kept = |length| {
            let body = "Store(Local,Weak) 0x1:I1 0x0:I32 0x0:I32\n".repeat(length);
            let mut function =
                parse(&format!("b0:\n jump b1\n b1:\n {body} branch Parameter(0):I1 b1 b2\n b2:\n exit"));
            super::place_anchors(&mut function);
            function.insts().any(|inst| inst.op == Op::NoHoisting)
        };
        assert_eq!([0, 1].map(|more| is_kept(super::MOST_HOISTED_FROM + more)), [false, true]);
    }
}
