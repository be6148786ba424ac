//! Where whole warps run together. Only there may one lane work on another's values.
//!
//! A block is *whole* if, whenever any lane runs it, all 32 do so at once. A program promises that of each block with a
//! matrix product, and the rest follows from the shape of the flow and from branches on which lanes agree.

use super::product_of;
use crate::ir::{BlockId, Flow, Function, Op, Special, ValueId};

const WARP_THREADS: u32 = 32;

/// How many bits `threadIdx.x` has, if its low five are known to be the lane's number.
pub(super) fn thread_bits(function: &Function) -> Option<usize> {
    let width = function.traits.block_width.filter(|width| *width > 0 && width % WARP_THREADS == 0)?;
    Some(width.min(1024).next_power_of_two().ilog2() as usize)
}

pub(super) struct Warps {
    pub flow: Flow,
    /// For each block, how many loops it is in.
    pub depths: Vec<u32>,
    whole: Vec<bool>,
    /// For each value, whether the lanes of a warp may disagree in it.
    varies: Vec<bool>,
}

impl Warps {
    /// Gives each edge between a fork and a join a block of its own.
    pub fn new(function: &mut Function) -> Self {
        // The scheduler's lanes go round its loop apart from each other, and its edges must stay as they are.
        let is_plain = !function.traits.is_scheduled;
        for from in function.block_ids().filter(|_| is_plain) {
            let successors = function[from].terminator.successors();
            for &to in successors.iter().filter(|_| successors.len() > 1) {
                if function[to].preds.len() > 1 {
                    function.split_edge(from, to);
                }
            }
        }
        let flow = Flow::new(function);
        let (mut depths, mut innermost) = (vec![0; function.blocks.len()], vec![None; function.blocks.len()]);
        for (index, natural) in flow.loops.iter().enumerate() {
            for block in &natural.blocks {
                depths[block.index()] += 1;
                innermost[block.index()] = Some(index);
            }
        }
        let multiplies =
            |block: BlockId| function[block].insts.iter().any(|&inst| product_of(&function[inst]).is_some());
        let mut warps =
            Self { flow, depths, whole: function.block_ids().map(multiplies).collect(), varies: Vec::new() };
        warps.whole[BlockId::ENTRY.index()] |= is_plain && thread_bits(function).is_some();
        let equivalent = if is_plain { warps.equivalent_blocks(function, &innermost) } else { Vec::new() };
        loop {
            warps.find_varying(function);
            let mut changed = false;
            while is_plain && warps.spread(function, &equivalent) {
                changed = true;
            }
            if !changed {
                return warps;
            }
        }
    }

    pub fn is_whole(&self, block: BlockId) -> bool {
        self.whole[block.index()]
    }

    /// Whether all lanes come to it by the same edge.
    pub fn is_entered_whole(&self, function: &Function, block: BlockId) -> bool {
        !function.traits.is_scheduled
            && self.is_whole(block)
            && function[block].preds.iter().all(|&pred| self.is_whole(pred))
    }

    pub fn is_uniform(&self, value: ValueId) -> bool {
        self.varies.get(value.index()) == Some(&false)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.flow.loops.iter().any(|natural| natural.header == block)
    }

    /// The pairs of a block and its nearest dominator in the same loop, where no lane runs one without the other.
    fn equivalent_blocks(&self, function: &Function, innermost: &[Option<usize>]) -> Vec<[BlockId; 2]> {
        let Flow { order, dominators, loops, .. } = &self.flow;
        let pair = |(at, &block): (usize, &BlockId)| {
            let own = innermost[block.index()];
            let &start = order[..at]
                .iter()
                .rfind(|above| dominators.dominates(**above, block) && innermost[above.index()] == own)?;
            let (mut pending, mut seen) = (vec![start], vec![start, block]);
            while let Some(from) = pending.pop() {
                let successors = function[from].terminator.successors();
                let strays = |&to: &BlockId| {
                    to == start
                        || !dominators.dominates(start, to)
                        || own.is_some_and(|own| !loops[own].contains(to))
                };
                if successors.is_empty() || successors.iter().any(strays) {
                    return None;
                }
                pending.extend(successors.iter().filter(|to| !seen.contains(to)));
                seen.extend(successors);
            }
            Some([start, block])
        };
        order.iter().enumerate().filter_map(pair).collect()
    }

    /// Returns whether it found more whole blocks.
    fn spread(&mut self, function: &Function, equivalent: &[[BlockId; 2]]) -> bool {
        let mut found = Vec::from_iter(
            equivalent
                .iter()
                .filter(|pair| pair.iter().any(|&block| self.is_whole(block)))
                .flatten()
                .copied(),
        );
        for &block in &self.flow.order {
            let (preds, terminator) = (&function[block].preds, &function[block].terminator);
            let doubtful_preds = preds.iter().filter(|&&pred| !self.is_whole(pred)).count();
            if !self.is_whole(block) {
                found.extend((preds.len() > 1 && doubtful_preds == 0).then_some(block));
                continue;
            }
            // Lanes that take the one doubtful edge leave none for the others. A loop's entry never meets its latch.
            if preds.len() > 1 && (doubtful_preds == 1 || preds.len() == 2 && self.is_header(block)) {
                found.extend(preds);
            }
            // Lanes may gather at a loop's exit one by one, so that it is whole tells nothing about the fork before it.
            let successors = terminator.successors();
            let is_doubtful =
                |to: &&BlockId| !self.is_whole(**to) || self.depths[to.index()] < self.depths[block.index()];
            let agree = terminator.operand().is_none_or(|tested| self.is_uniform(tested));
            if agree || successors.iter().filter(is_doubtful).count() == 1 {
                found.extend(successors.into_iter().filter(|&to| function[to].preds.len() == 1));
            }
        }
        found.into_iter().filter(|block| !std::mem::replace(&mut self.whole[block.index()], true)).count() > 0
    }

    fn find_varying(&mut self, function: &Function) {
        let is_aligned = thread_bits(function).is_some();
        let by_itself = |op: Op| match op {
            Op::Special(Special::ThreadId(axis)) => axis == 0 || !is_aligned,
            Op::Special(Special::LaneId | Special::LocalWindow) => true,
            _ => !op.is_pure() && op != Op::Phi,
        };
        let mut varies = Vec::from_iter(function.values.iter().map(|inst| by_itself(inst.op)));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.flow.order {
                let parts = !self.is_entered_whole(function, block);
                for &value in function[block].phis.iter().chain(&function[block].insts) {
                    let inst = &function[value];
                    if inst.op == Op::Phi && parts || inst.args.iter().any(|arg| varies[arg.index()]) {
                        changed |= !std::mem::replace(&mut varies[value.index()], true);
                    }
                }
            }
        }
        self.varies = varies;
    }
}
