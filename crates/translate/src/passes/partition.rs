//! Cuts control flow with many long edges into a [`chain`] of short parts.
//!
//! LLVM straightens divergent control flow into one sequence of blocks. For each edge it carries a mask of lanes, and
//! the edge's values, past every block that the edge spans. With a large switch, many early exits or the scheduler's routes,
//! its time then grows as the third or fourth power of their number, and it runs out of registers.

use super::chain::{self, Traversal};
use super::{simplify, ssa};
use crate::ir::{BlockId, Builder, Flow, Function, Terminator, ValueId, Variable};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Code is left alone unless so many edges pass over one point of it, for guards make it slower.
const TANGLED_EDGES: i32 = 96;
/// Each of the scheduler's edges carries many values.
const TANGLED_ROUTES: i32 = 32;
/// A part is given at least so many edges from and to other parts, and at most twice as many.
const PART_EDGES: usize = 12;
/// A switch with more cases first finds the part that holds its target.
const MOST_CASES: usize = 8;

pub(super) fn untangle(function: &mut Function) {
    let flow = Flow::new(function);
    let headers = [BlockId::ENTRY].into_iter().chain(flow.loops.iter().map(|natural| natural.header));
    let (sizes, limit) =
        (loop_sizes(&flow), if function.traits.is_scheduled { TANGLED_ROUTES } else { TANGLED_EDGES });
    let is_tangled = |&header: &BlockId| Level::new(function, &flow, &sizes, header).is_tangled(limit);
    let tangled = Vec::from_iter(headers.filter(is_tangled));
    if tangled.is_empty() {
        return;
    }
    ssa::demote(function);
    // Inner loops go first, for that leaves them fewer exits.
    for header in tangled.into_iter().rev() {
        let flow = Flow::new(function);
        let level = Level::new(function, &flow, &loop_sizes(&flow), header);
        if level.is_tangled(limit) {
            let mut parts = level.parts(&flow);
            split_switches(function, header, &mut parts);
            chain::link(function, parts, Traversal::Once);
        }
    }
    ssa::promote_again(function);
    simplify(function);
}

/// The number of blocks in each loop, by its header. The whole function counts as one.
fn loop_sizes(flow: &Flow) -> FxHashMap<BlockId, usize> {
    let loops = flow.loops.iter().map(|natural| (natural.header, natural.blocks.len()));
    loops.chain([(BlockId::ENTRY, flow.order.len())]).collect()
}

/// The body of a loop or of the function, as a graph without cycles. Node 0 is the header.
struct Level {
    /// Each is a block or a whole inner loop, as positions in the flow's order.
    nodes: Vec<Range<usize>>,
    /// For each node, where its edges lead. All that leave the level lead past the last node.
    targets: Vec<Vec<usize>>,
}

impl Level {
    fn new(function: &Function, flow: &Flow, sizes: &FxHashMap<BlockId, usize>, header: BlockId) -> Self {
        let start = flow.positions[header.index()] as usize;
        let end = start + sizes[&header];
        let following = |node: &Range<usize>| {
            let size = sizes.get(flow.order[..end].get(node.end)?).copied().unwrap_or(1);
            Some(node.end..node.end + size)
        };
        let nodes = Vec::from_iter(std::iter::successors(Some(start..start + 1), following));
        let node_of = |block: BlockId| match flow.positions[block.index()] as usize {
            position if position <= start => nodes.len(),
            position => nodes.partition_point(|node| node.end <= position),
        };
        let targets_of = |(index, node): (usize, &Range<usize>)| {
            let successors =
                flow.order[node.clone()].iter().flat_map(|&block| function[block].terminator.successors());
            let targets = Vec::from_iter(successors.map(node_of).filter(|&target| target != index));
            if targets.is_empty() { vec![nodes.len()] } else { targets }
        };
        Self { targets: nodes.iter().enumerate().map(targets_of).collect(), nodes }
    }

    fn is_tangled(&self, limit: i32) -> bool {
        let (mut arriving, mut passing) = (vec![0; self.nodes.len() + 1], 0);
        self.targets.iter().enumerate().any(|(node, targets)| {
            targets.iter().for_each(|&target| arriving[target] += 1);
            passing += targets.len() as i32 - arriving[node];
            passing >= limit
        })
    }

    /// All the blocks but the header.
    fn parts(&self, flow: &Flow) -> Vec<Vec<BlockId>> {
        let mut earliest_source = vec![usize::MAX; self.nodes.len() + 1];
        for (node, targets) in self.targets.iter().enumerate().rev() {
            targets.iter().for_each(|&target| earliest_source[target] = node);
        }
        let (mut parts, mut first) = (Vec::new(), 1);
        while first < self.nodes.len() {
            let end = self.end_of_part(first, &earliest_source);
            parts.push(flow.order[self.nodes[first].start..self.nodes[end - 1].end].to_vec());
            first = end;
        }
        parts
    }

    /// Of the places where the part has about the right size, takes that which cuts the fewest edges.
    fn end_of_part(&self, first: usize, earliest_source: &[usize]) -> usize {
        let (mut entries, mut leaving, mut best) = (0, Vec::<usize>::new(), None);
        for (node, &source) in (first..self.nodes.len()).zip(&earliest_source[first..]) {
            entries += usize::from(source < first);
            leaving.retain(|&target| target != node);
            leaving.extend(self.targets[node].iter().take(2 * PART_EDGES));
            if entries + leaving.len() >= PART_EDGES {
                best = best.into_iter().chain([(leaving.len(), node + 1)]).min();
            }
            if entries + leaving.len() >= 2 * PART_EDGES {
                return best.map_or(node + 1, |(_, end)| end);
            }
        }
        self.nodes.len()
    }
}

/// Turns each large switch into a search for a range of values, and gives each range a switch in the part that it leads to.
fn split_switches(function: &mut Function, header: BlockId, parts: &mut [Vec<BlockId>]) {
    let numbered = parts.iter().zip(0..);
    let part_of = FxHashMap::from_iter(
        numbered.flat_map(|(part, index)| part.iter().map(move |&block| (block, index))),
    );
    let b = Builder::new(std::mem::replace(function, Function::new()), None);
    for block in [header].into_iter().chain(parts.concat()) {
        let Terminator::Switch { value, mut cases, default } = b.function()[block].terminator.clone() else {
            continue;
        };
        let (home, part) =
            (part_of.get(&block).copied(), |case: &(u64, BlockId)| part_of.get(&case.1).copied());
        if cases.iter().filter(|case| part(case) != home).count() <= MOST_CASES {
            continue;
        }
        cases.sort_unstable();
        let mut split = Split::new(&b, block, value, default);
        let mut ranges = Vec::new();
        for run in cases.chunk_by(|one, other| part(one) == part(other)) {
            let switch = split.switch(run);
            // The default must not lie in an earlier part.
            let latest = part_of.get(&default).copied().unwrap_or(usize::MAX);
            part(&run[0])
                .map(|part| part.min(latest))
                .or(home)
                .into_iter()
                .for_each(|part| parts[part].push(switch));
            ranges.push((run[0].0, switch));
        }
        let root = split.search(&ranges);
        b.function_mut()[block].terminator = Terminator::Jump(root);
        home.into_iter().for_each(|home| parts[home].append(&mut split.tests));
    }
    *function = b.finish();
}

struct Split<'b> {
    b: &'b Builder,
    value: Variable,
    default: BlockId,
    /// The blocks of the search.
    tests: Vec<BlockId>,
}

impl<'b> Split<'b> {
    fn new(b: &'b Builder, block: BlockId, value: ValueId, default: BlockId) -> Self {
        let variable = b.variable(b.value(value).ty());
        b.enter(block);
        b.write(variable, b.value(value));
        b.terminate(Terminator::Trap);
        Self { b, value: variable, default, tests: Vec::new() }
    }

    fn switch(&self, cases: &[(u64, BlockId)]) -> BlockId {
        let (b, block) = (self.b, self.b.new_block());
        b.enter(block);
        b.terminate(Terminator::Switch {
            value: b.read(self.value).id,
            cases: cases.to_vec(),
            default: self.default,
        });
        block
    }

    /// `ranges` gives the least value of each, and its block.
    fn search(&mut self, ranges: &[(u64, BlockId)]) -> BlockId {
        if let [(_, only)] = ranges {
            return *only;
        }
        let (lower, upper) = ranges.split_at(ranges.len() / 2);
        let (b, [below, above]) = (self.b, [self.search(lower), self.search(upper)]);
        let block = b.new_block();
        b.enter(block);
        b.branch(b.read(self.value).below(upper[0].0), below, above);
        self.tests.push(block);
        block
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Flow, Stage, verify};
    use crate::passes::random_flow::{graph, walk};
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_tangled_loop_keeps_its_paths(spans in vec(1..150u32, 200), choices in vec(any::<bool>(), 400)) {
            // Each block leads to the next, and to a later one or else the first.
            let edges = (0..).zip(spans).map(|(block, span)| (block + 1, (block + span).min(200)));
            let mut before = graph(&Vec::from_iter(edges));
            before.traits.is_scheduled = true;
            let mut after = before.clone();
            super::untangle(&mut after);
            prop_assert_eq!(verify(&after, Stage::Reducible), Ok(()));
            let flow = Flow::new(&after);
            let body = super::Level::new(&after, &flow, &super::loop_sizes(&flow), flow.loops[0].header);
            prop_assert!(!body.is_tangled(super::TANGLED_EDGES) && after.blocks.len() > before.blocks.len());
            prop_assert_eq!(walk(&after, &choices), walk(&before, &choices));
        }
    }
}
