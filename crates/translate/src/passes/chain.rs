//! Replaces the edges between parts of a function by a chain of guards.
//!
//! A lane that leaves a part notes the number of its *place*, the block that it wants, and passes each later part
//! unless that holds its place. Every part then has one way in and one way out, which LLVM can structure in a time that
//! does not depend on the others. The guards form a tree, so that passing many parts costs few of them.

use super::ssa;
use crate::ir::{BlockId, Builder, Collective, Function, Op, Terminator, Type, Variable, reachable};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// How many guards stand one after another at each level of the tree.
const FAN_OUT: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Traversal {
    /// No edge leads to an earlier part.
    Once,
    /// The chain is a loop, and each round takes every lane on by at least one part.
    Fairly,
    /// The chain is a loop, and a part runs only once no lane is in an earlier one.
    EarliestFirst,
}

/// Each of `parts` is a list of blocks. The function's values must be variables.
pub(super) fn link(function: &mut Function, mut parts: Vec<Vec<BlockId>>, traversal: Traversal) {
    let is_reached = reachable(function, [BlockId::ENTRY], |_| false);
    parts.iter_mut().for_each(|part| part.retain(|block| is_reached[block.index()]));
    parts.retain(|part| !part.is_empty());
    move_ends_outside(function, &parts);
    function.update_edges();
    let (places, live) = (Places::new(function, &parts), ssa::live_in(function));

    let b = Builder::new(std::mem::replace(function, Function::new()), None);
    let carried = places.blocks.iter().flat_map(|block| &live[block.index()]).copied().collect();
    let joins = Vec::from_iter(parts.iter().map(|_| b.new_block()));
    let (start, place) = (b.new_block(), b.variable(Type::I32));
    let chain = Chain { b: &b, traversal, place, places, joins, live, carried };
    chain.divert_edges(&parts, start);
    chain.lay(start);
    *function = b.finish();
    function.update_edges();
}

/// A thread's end would be a second way out of its part.
fn move_ends_outside(function: &mut Function, parts: &[Vec<BlockId>]) {
    for end in [Terminator::Exit, Terminator::Trap] {
        let outside = function.add_block();
        for &block in parts.iter().flatten() {
            if function[block].terminator == end {
                function[block].terminator = Terminator::Jump(outside);
            }
        }
        function[outside].terminator = end;
    }
}

/// The blocks that lanes come to by way of the chain, numbered in its order.
struct Places {
    /// The entries of each part in turn, and then the blocks outside.
    blocks: Vec<BlockId>,
    numbers: FxHashMap<BlockId, u32>,
    /// The number of each part's first entry, and then that of the first block outside.
    firsts: Vec<u32>,
    part_of: FxHashMap<BlockId, usize>,
}

impl Places {
    fn new(function: &Function, parts: &[Vec<BlockId>]) -> Self {
        let numbered = parts.iter().zip(0..);
        let part_of: FxHashMap<_, _> =
            numbered.flat_map(|(part, index)| part.iter().map(move |&block| (block, index))).collect();
        let (mut blocks, mut firsts) = (Vec::new(), vec![0]);
        for (index, part) in parts.iter().enumerate() {
            let is_elsewhere = |pred| part_of.get(pred) != Some(&index);
            blocks.extend(part.iter().filter(|&&block| function[block].preds.iter().any(is_elsewhere)));
            firsts.push(blocks.len() as u32);
        }
        let targets = parts.iter().flatten().flat_map(|&block| function[block].terminator.targets());
        blocks.extend(BTreeSet::from_iter(targets.filter(|target| !part_of.contains_key(target))));
        Self { numbers: blocks.iter().copied().zip(0..).collect(), blocks, firsts, part_of }
    }
}

struct Chain<'b> {
    b: &'b Builder,
    traversal: Traversal,
    place: Variable,
    places: Places,
    /// Where the lanes that leave each part meet.
    joins: Vec<BlockId>,
    /// For each block, the variables that were live on entry before there was a chain.
    live: Vec<Vec<Variable>>,
    /// Those that are live at any place.
    carried: BTreeSet<Variable>,
}

impl Chain<'_> {
    fn divert_edges(&self, parts: &[Vec<BlockId>], start: BlockId) {
        let function = &mut *self.b.function_mut();
        let preds = self.places.blocks.iter().flat_map(|&block| &function[block].preds);
        let outside =
            BTreeSet::from_iter(preds.copied().filter(|pred| !self.places.part_of.contains_key(pred)));
        self.divert(function, &Vec::from_iter(outside), start, &self.carried);
        for (part, &join) in parts.iter().zip(&self.joins) {
            // The other variables have one value on all the ways out.
            let insts = part.iter().flat_map(|&block| &function[block].insts);
            let written = insts.filter_map(|&inst| match function[inst].op {
                Op::Write(variable) => self.carried.get(&variable).copied(),
                _ => None,
            });
            self.divert(function, part, join, &written.collect());
        }
    }

    /// Leads the edges from `sources` to other parts by way of `join`, where the variables `merged` need phis.
    fn divert(
        &self,
        function: &mut Function,
        sources: &[BlockId],
        join: BlockId,
        merged: &BTreeSet<Variable>,
    ) {
        let part_of = |block: BlockId| self.places.part_of.get(&block);
        let mut edges = FxHashMap::default();
        for &source in sources {
            for target in function[source].terminator.successors() {
                if part_of(target) != part_of(source) && !edges.contains_key(&target) {
                    edges.insert(target, self.edge(function, target, join, merged));
                }
            }
            function[source].terminator.map_targets(|target| edges.get(&target).copied().unwrap_or(target));
        }
    }

    fn edge(
        &self,
        function: &mut Function,
        target: BlockId,
        join: BlockId,
        merged: &BTreeSet<Variable>,
    ) -> BlockId {
        let edge = function.add_block();
        let needed = FxHashSet::from_iter(&self.live[target.index()]);
        ssa::kill(function, edge, merged.iter().filter(|variable| !needed.contains(variable)).copied());
        let number = function.leaf(Op::Const(self.places.numbers[&target].into()), Type::I32);
        function.append(edge, Op::Write(self.place), Type::Void, &[number]);
        function[edge].terminator = Terminator::Jump(join);
        edge
    }

    fn lay(&self, start: BlockId) {
        let (b, head) = (self.b, self.b.new_block());
        b.enter(start);
        b.jump(head);
        b.enter(head);
        self.meet();
        self.guard_each(0, self.joins.len());
        let outside = self.places.firsts[self.joins.len()];
        if self.traversal != Traversal::Once {
            b.effect(Op::NoHoisting, &[]);
            b.leave_if(b.read(self.place).below(u64::from(outside)), head);
        }
        self.go_to_one_of(outside, self.places.blocks.len() as u32);
    }

    /// Where lanes arrive with constant places. If LLVM could see those, it would restore the edges.
    fn meet(&self) {
        let b = self.b;
        b.effect(Op::Anchor, &[]);
        b.write(self.place, b.read(self.place).unary(Op::Opaque, Type::I32));
    }

    /// The parts from `first` to before `end`.
    fn guard_each(&self, first: usize, end: usize) {
        let (b, step) = (self.b, (end - first).div_ceil(FAN_OUT).max(1));
        for from in (first..end).step_by(step) {
            let to = end.min(from + step);
            let [low, high] = [from, to].map(|part| u64::from(self.places.firsts[part]));
            let place = b.read(self.place);
            let is_here = match self.traversal {
                Traversal::Fairly if from > first => (place - low).below(high - low),
                Traversal::EarliestFirst if from > first => {
                    let ballot = Op::Collective { kind: Collective::Ballot, syncs: false };
                    place.below(high)
                        & b.emit(ballot, Type::I32, &[b.word(u32::MAX), place.below(low)]).equals(0)
                }
                _ => place.below(high),
            };
            b.when(is_here, || {
                if to - from > 1 {
                    return self.guard_each(from, to);
                }
                self.go_to_one_of(low as u32, high as u32);
                b.enter(self.joins[from]);
            });
            self.meet();
        }
    }

    /// Ends the block for lanes whose places are from `first` to before `end`.
    fn go_to_one_of(&self, first: u32, end: u32) {
        let b = self.b;
        let mut cases = (first..end).map(|number| (number.into(), self.places.blocks[number as usize]));
        match cases.next() {
            None => b.terminate(Terminator::Trap),
            Some((_, only)) if cases.len() == 0 => b.jump(only),
            Some((_, default)) => b.terminate(Terminator::Switch {
                value: b.read(self.place).id,
                cases: cases.collect(),
                default,
            }),
        }
    }
}
