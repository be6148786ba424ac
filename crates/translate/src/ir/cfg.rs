//! Facts about control flow: orders, dominators and loops. Predecessor lists must be up to date.

use super::{BlockId, Function};

/// The reachable blocks, each before its successors except along back edges.
pub(crate) fn reverse_postorder(function: &Function) -> Vec<BlockId> {
    let mut seen = vec![false; function.blocks.len()];
    let mut order = Vec::new();
    let mut stack = vec![(BlockId::ENTRY, function[BlockId::ENTRY].terminator.targets())];
    seen[0] = true;
    while let Some((block, successors)) = stack.last_mut() {
        match successors.pop() {
            Some(next) if std::mem::replace(&mut seen[next.index()], true) => {}
            Some(next) => stack.push((next, function[next].terminator.targets())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The position of each block in `order`, or `u32::MAX`.
pub(crate) fn positions(function: &Function, order: &[BlockId]) -> Vec<u32> {
    let mut positions = vec![u32::MAX; function.blocks.len()];
    order.iter().zip(0..).for_each(|(block, position)| positions[block.index()] = position);
    positions
}

pub(crate) struct Dominators {
    /// Each block's subtree, as a range of a preorder walk of the tree.
    spans: Vec<std::ops::Range<u32>>,
}

impl Dominators {
    /// Cooper, Harvey and Kennedy's iteration, on positions in the reverse postorder.
    pub fn new(function: &Function, order: &[BlockId]) -> Self {
        let positions = positions(function, order);
        let mut parents: Vec<Option<usize>> = vec![None; order.len()];
        parents[0] = Some(0);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (at, &block) in order.iter().enumerate().skip(1) {
                let common = |mut a: usize, mut b: usize| {
                    while a != b {
                        let later = if a > b { &mut a } else { &mut b };
                        *later = parents[*later].unwrap_or(0);
                    }
                    a
                };
                let preds = function[block].preds.iter().rev().map(|pred| positions[pred.index()] as usize);
                let parent = preds.filter(|&pred| parents[pred].is_some()).reduce(common);
                changed |= std::mem::replace(&mut parents[at], parent) != parent;
            }
        }

        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|at| sizes[parents[at].unwrap_or(0)] += sizes[at]);
        let mut spans = vec![0..0; function.blocks.len()];
        let mut next_child = vec![0; order.len()];
        for (at, block) in order.iter().enumerate() {
            let parent = parents[at].unwrap_or(0);
            let start = next_child[parent];
            next_child[parent] += sizes[at];
            next_child[at] = start + 1;
            spans[block.index()] = start..start + sizes[at];
        }
        Self { spans }
    }

    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.spans[a.index()].contains(&self.spans[b.index()].start)
    }
}

/// A natural loop: one that is entered only through its header.
pub(crate) struct Loop {
    pub header: BlockId,
    pub latches: Vec<BlockId>,
    /// Sorted, and with those of inner loops.
    pub blocks: Vec<BlockId>,
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// The blocks outside that blocks inside lead to.
    pub fn exits<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = BlockId> + 'a {
        let successors = self.blocks.iter().flat_map(|&block| function[block].terminator.successors());
        successors.filter(|&successor| !self.contains(successor))
    }
}

pub(crate) struct Flow {
    /// A reverse postorder in which the blocks of each loop stand together.
    pub order: Vec<BlockId>,
    pub positions: Vec<u32>,
    pub dominators: Dominators,
    /// Outer ones first.
    pub loops: Vec<Loop>,
    /// The edges that close a cycle with several entries.
    pub irreducible: Vec<(BlockId, BlockId)>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let mut order = reverse_postorder(function);
        let first_positions = positions(function, &order);
        let dominators = Dominators::new(function, &order);
        let (mut loops, mut irreducible) = (Vec::new(), Vec::new());
        let mut member_of = vec![None; function.blocks.len()];
        // Sorting by the positions of a block's headers, then its own, draws each loop together.
        let mut keys: Vec<Vec<u32>> = vec![Vec::new(); function.blocks.len()];
        for &header in &order {
            let position = first_positions[header.index()];
            let back = function[header].preds.iter().filter(|pred| first_positions[pred.index()] >= position);
            let (latches, others): (Vec<BlockId>, Vec<BlockId>) =
                back.partition(|&&pred| dominators.dominates(header, pred));
            irreducible.extend(others.into_iter().map(|pred| (pred, header)));
            if latches.is_empty() {
                keys[header.index()].push(position);
                continue;
            }
            let (mut blocks, mut pending) = (vec![header], latches.clone());
            member_of[header.index()] = Some(header);
            while let Some(block) = pending.pop() {
                if member_of[block.index()].replace(header) != Some(header) {
                    blocks.push(block);
                    pending.extend(&function[block].preds);
                }
            }
            blocks.sort_unstable();
            blocks.iter().for_each(|block| keys[block.index()].push(position));
            loops.push(Loop { header, latches, blocks });
        }
        order.sort_by(|a, b| keys[a.index()].cmp(&keys[b.index()]));
        Self { positions: positions(function, &order), order, dominators, loops, irreducible }
    }
}

/// Marks the blocks that can be reached from `starts`, going no further than blocks for which `stop` holds.
pub(crate) fn reachable(
    function: &Function,
    starts: impl IntoIterator<Item = BlockId>,
    stop: impl Fn(BlockId) -> bool,
) -> Vec<bool> {
    let mut seen = vec![false; function.blocks.len()];
    let mut pending: Vec<_> = starts.into_iter().collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut seen[block.index()], true) && !stop(block) {
            pending.extend(function[block].terminator.successors());
        }
    }
    seen
}
