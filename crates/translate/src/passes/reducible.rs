//! Gives each cycle that has several entries a single header, which sends lanes on to the entry that they wanted.
//! The passes that follow reason about natural loops only, and LLVM has got such cycles wrong.

use super::{loops, simplify, ssa};
use crate::ir::{
    BlockId, Builder, Dominators, Flow, Function, Op, Terminator, Type, positions, reachable,
    reverse_postorder,
};

pub(super) fn make(function: &mut Function) {
    if Flow::new(function).irreducible.is_empty() {
        return;
    }
    ssa::demote(function);
    // Each round leaves one more block that heads no such cycle, and never will again.
    while let Some(cycle) = Cycle::outermost(function) {
        let b = Builder::new(std::mem::replace(function, Function::new()), None);
        cycle.give_header(&b);
        *function = b.finish();
        function.update_edges();
    }
    loops::unify_latches(function);
    ssa::promote_again(function);
    simplify(function);
}

struct Cycle {
    /// Each entry, with the blocks outside that lead to it. The earliest in reverse postorder is the first.
    entries: Vec<(BlockId, Vec<BlockId>)>,
    /// The blocks inside that go back to the first entry, but for the latches of a natural loop of its own.
    closers: Vec<BlockId>,
}

impl Cycle {
    fn outermost(function: &Function) -> Option<Self> {
        let order = reverse_postorder(function);
        let (positions, dominators) = (positions(function, &order), Dominators::new(function, &order));
        let is_before = |a: BlockId, b: BlockId| positions[a.index()] < positions[b.index()];
        let closers_of = |block: BlockId| {
            let closes = |pred: &BlockId| !is_before(*pred, block) && !dominators.dominates(block, *pred);
            Vec::from_iter(function[block].preds.iter().copied().filter(closes))
        };
        let (first, closers) =
            order.iter().map(|&block| (block, closers_of(block))).find(|found| !found.1.is_empty())?;

        // The cycle is what lies on a way from `first` back to it, through no earlier block.
        let ahead = reachable(function, [first], |block| is_before(block, first));
        let (mut inside, mut pending) = (vec![false; function.blocks.len()], vec![first]);
        while let Some(block) = pending.pop() {
            if ahead[block.index()]
                && !is_before(block, first)
                && !std::mem::replace(&mut inside[block.index()], true)
            {
                pending.extend(&function[block].preds);
            }
        }
        let entry = |&block: &BlockId| {
            let outside =
                Vec::from_iter(function[block].preds.iter().copied().filter(|pred| !inside[pred.index()]));
            (inside[block.index()] && !outside.is_empty()).then_some((block, outside))
        };
        Some(Self { entries: order.iter().filter_map(entry).collect(), closers })
    }

    fn give_header(&self, b: &Builder) {
        let (header, wanted) = (b.new_block(), b.variable(Type::I32));
        let divert = |sources: &[BlockId], entry: BlockId, number: u32| {
            let edge = b.new_block();
            sources.iter().for_each(|&source| b.function_mut()[source].terminator.retarget(entry, edge));
            b.enter(edge);
            b.write(wanted, b.word(number));
            b.jump(header);
        };
        for ((entry, outside), number) in self.entries.iter().zip(0..) {
            divert(outside, *entry, number);
        }
        let first = self.entries[0].0;
        divert(&self.closers, first, 0);

        b.enter(header);
        // If LLVM could see the numbers, it might thread the edges back to where they were.
        let value = b.read(wanted).unary(Op::Opaque, Type::I32).id;
        let cases = (0..).zip(&self.entries).skip(1).map(|(number, entry)| (number, entry.0)).collect();
        b.terminate(Terminator::Switch { value, cases, default: first });
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Flow, Stage, verify};
    use crate::passes::random_flow::{graph, walk};
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_graph_becomes_reducible_and_keeps_its_paths(
            edges in vec((0..24u32, 0..24u32), 2..24),
            choices in vec(any::<bool>(), 60),
        ) {
            let before = graph(&edges);
            let mut after = before.clone();
            super::make(&mut after);
            prop_assert_eq!(verify(&after, Stage::Ssa), Ok(()));
            prop_assert!(Flow::new(&after).irreducible.is_empty());
            prop_assert_eq!(walk(&after, &choices), walk(&before, &choices));
        }
    }
}
