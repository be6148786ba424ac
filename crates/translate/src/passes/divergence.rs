//! Finds the divergent branches after which lanes may have to synchronise from different places.
//!
//! An AMD wave runs each arm of a branch, and each loop, to its end before the other lanes go on. Lanes that
//! reach the same operation in the same round therefore reach it together. That is enough unless, while some
//! lanes are at an operation, others are held elsewhere with one of the same kind ahead of them.

use crate::ir::{BlockId, Collective, Flow, Function, IntOp, Op, Relation, Space, Special, Type, ValueId};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A set of kinds of [`Collective`].
type Kinds = u32;

const BARRIER: Kinds = 1;

/// The kind of an operation that its members must all come to, or no kind.
fn kind(op: Op) -> Kinds {
    let Op::Collective { kind, syncs: true } = op else { return 0 };
    match kind {
        Collective::Barrier(_) | Collective::Converge => BARRIER,
        Collective::WarpSync => 1 << 1,
        Collective::Ballot => 1 << 2,
        Collective::Match => 1 << 3,
        Collective::Reduce(_) => 1 << 4,
        Collective::Shuffle(mode) => 1 << (5 + mode),
        Collective::Wmma(_) | Collective::Mma(_) => 0,
    }
}

/// Whether it is a word or a condition that cannot depend on the low five bits of its first argument.
pub(super) fn drops_lane(function: &Function, value: ValueId) -> bool {
    let inst = &function[value];
    let [word, constant] = inst.args[..] else { return false };
    let (Type::I32, Some(constant)) = (function[word].ty, function.constant(constant)) else { return false };
    match inst.op {
        // A shift by 31 only spreads a sign.
        Op::Int(IntOp::Lshr | IntOp::Ashr) => (5..31).contains(&constant),
        Op::Int(IntOp::And) | Op::Compare(Relation::Ult | Relation::Uge | Relation::Slt | Relation::Sge) => {
            constant % 32 == 0
        }
        Op::Compare(Relation::Ule | Relation::Ugt | Relation::Sle | Relation::Sgt) => constant % 32 == 31,
        _ => false,
    }
}

/// The blocks that end in such a branch, if the lanes of a warp agree in the values `uniform`. The flow must be reducible.
pub(super) fn hazards(function: &Function, flow: &Flow, uniform: &[ValueId]) -> Vec<BlockId> {
    hazards_among(function, flow, uniform, |_| true)
}

/// The same for barriers, and for the operations whose mask of members is `concerned`.
pub(super) fn hazards_among(
    function: &Function,
    flow: &Flow,
    uniform: &[ValueId],
    concerned: impl Fn(ValueId) -> bool,
) -> Vec<BlockId> {
    let kind_of = |&inst: &ValueId| match kind(function[inst].op) {
        kind @ (0 | BARRIER) => kind,
        kind => Kinds::from(concerned(function[inst].args[0])) * kind,
    };
    let own = |block: BlockId| function[block].insts.iter().map(kind_of);
    let mut analysis = Analysis {
        function,
        flow,
        concerned: &concerned,
        uniform: uniform.iter().copied().collect(),
        here: function.block_ids().map(|block| own(block).fold(0, |all, kind| all | kind)).collect(),
        ahead: vec![0; function.blocks.len()],
        varies: function.values.iter().map(|inst| varies_by_itself(inst.op)).collect(),
        left_unevenly: vec![false; flow.loops.len()],
        forced: vec![false; function.blocks.len()],
        hazards: Vec::new(),
    };
    uniform.iter().for_each(|value| analysis.varies[value.index()] = false);
    if analysis.here.iter().all(|&kinds| kinds == 0) {
        return Vec::new();
    }

    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in flow.order.iter().rev() {
            let later = function[block]
                .terminator
                .targets()
                .iter()
                .fold(0, |all, next| all | analysis.ahead[next.index()]);
            // No lane passes a barrier while another is held.
            let ahead =
                own(block).rev().fold(later, |later, kind| if kind == BARRIER { kind } else { later | kind });
            changed |= std::mem::replace(&mut analysis.ahead[block.index()], ahead) != ahead;
        }
    }
    analysis.run();
    analysis.hazards
}

fn varies_by_itself(op: Op) -> bool {
    match op {
        Op::Special(special) => {
            matches!(special, Special::ThreadId(_) | Special::LaneId | Special::LocalWindow)
        }
        Op::Load(space, _) => matches!(space, Space::Local | Space::Generic),
        _ => matches!(op, Op::Atomic(..) | Op::CompareSwap(..) | Op::Call(_)),
    }
}

struct Analysis<'a> {
    function: &'a Function,
    flow: &'a Flow,
    concerned: &'a dyn Fn(ValueId) -> bool,
    uniform: FxHashSet<ValueId>,
    /// For each block, the kinds in it.
    here: Vec<Kinds>,
    /// For each block, the kinds that a lane may come to from its start.
    ahead: Vec<Kinds>,
    /// For each value, whether lanes that compute it together may disagree.
    varies: Vec<bool>,
    /// For each loop, whether lanes may leave it in different rounds.
    left_unevenly: Vec<bool>,
    /// For each block, whether it branches on a value from such a loop.
    forced: Vec<bool>,
    hazards: Vec<BlockId>,
}

impl Analysis<'_> {
    fn run(&mut self) {
        let (function, flow) = (self.function, self.flow);
        let mut followed = vec![false; function.blocks.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &flow.order {
                for &value in function[block].phis.iter().chain(&function[block].insts) {
                    if !self.varies[value.index()] && self.inherits(value) {
                        (self.varies[value.index()], changed) = (true, true);
                    }
                }
                let condition = function[block].terminator.operand();
                let parts =
                    condition.is_some_and(|value| self.varies[value.index()] || self.forced[block.index()]);
                if parts && !std::mem::replace(&mut followed[block.index()], true) {
                    self.follow(block);
                    changed = true;
                }
            }
        }
    }

    fn inherits(&self, value: ValueId) -> bool {
        let inst = &self.function[value];
        let varies = |index: usize| self.varies[inst.args[index].index()];
        match inst.op {
            Op::Collective { kind: Collective::Shuffle(_), .. } => {
                // Under another mask, it may read from lanes with which nothing is agreed.
                varies(2) && (varies(1) || !(self.concerned)(inst.args[0]))
            }
            Op::Collective { kind: Collective::Match, .. } => varies(0) || varies(1),
            Op::Collective { kind: Collective::Mma(_), .. } => true,
            Op::Collective { .. } => varies(0),
            _ if self.uniform.contains(&value) => false,
            _ => (0..inst.args.len()).any(varies),
        }
    }

    /// Follows the lanes that part at `branch`, in the order that the wave runs them, until they are together.
    fn follow(&mut self, branch: BlockId) {
        let (function, flow) = (self.function, self.flow);
        // Where lanes are held, by position: which group they are, or `None` if several join there.
        let mut held: BTreeMap<u32, Option<BlockId>> = BTreeMap::new();
        let mut hazard = false;
        let (mut block, mut group) = (branch, None);
        loop {
            let mut arrivals = Vec::new();
            for next in function[block].terminator.successors() {
                if flow.positions[next.index()] > flow.positions[block.index()] {
                    arrivals.push((next, group.unwrap_or(next)));
                } else if let Some(index) = flow.loops.iter().position(|natural| natural.header == next)
                    && flow.loops[index].contains(branch)
                {
                    // These lanes go round again while the others wait outside.
                    let natural = &flow.loops[index];
                    let inside = natural.blocks.iter().fold(0, |all, block| all | self.here[block.index()]);
                    let others =
                        function[block].terminator.successors().into_iter().filter(|&other| other != next);
                    hazard |= inside
                        & others.fold(self.ahead_of(&held), |all, other| all | self.ahead[other.index()])
                        != 0;
                    self.leave_unevenly(index);
                    arrivals.extend(natural.exits(function).flat_map(|exit| [(exit, exit), (exit, next)]));
                }
            }
            // Lanes with no synchronising operation ahead are as good as gone.
            for (next, group) in arrivals.into_iter().filter(|(next, _)| self.ahead[next.index()] != 0) {
                let known = held.entry(flow.positions[next.index()]).or_insert(Some(group));
                *known = known.filter(|&known| known == group);
            }

            let Some((position, arrived)) = held.pop_first() else { break };
            block = flow.order[position as usize];
            group = arrived.or(Some(block));
            if arrived.is_none() {
                function[block].phis.iter().for_each(|phi| self.varies[phi.index()] = true);
            }
            if held.is_empty() {
                break;
            }
            hazard |= self.here[block.index()] & self.ahead_of(&held) != 0;
        }
        self.hazards.extend(hazard.then_some(branch));
    }

    fn ahead_of(&self, held: &BTreeMap<u32, Option<BlockId>>) -> Kinds {
        held.keys().fold(0, |all, &position| all | self.ahead[self.flow.order[position as usize].index()])
    }

    /// A value that is the same for the lanes in each round differs between lanes that left in different ones.
    fn leave_unevenly(&mut self, index: usize) {
        if std::mem::replace(&mut self.left_unevenly[index], true) {
            return;
        }
        let (function, natural) = (self.function, &self.flow.loops[index]);
        let values = |block: BlockId| function[block].phis.iter().chain(&function[block].insts);
        let inner: FxHashSet<_> = natural.blocks.iter().flat_map(|&block| values(block)).collect();
        let after =
            &self.flow.order[self.flow.positions[natural.header.index()] as usize + natural.blocks.len()..];
        for &block in after {
            for &user in
                values(block).filter(|&&user| function[user].args.iter().any(|arg| inner.contains(arg)))
            {
                self.varies[user.index()] = true;
            }
            self.forced[block.index()] |=
                function[block].terminator.operand().is_some_and(|value| inner.contains(&value));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Flow, parse};

    const SHUFFLE: &str = "Collective(kind:Shuffle(0),syncs:true) 0xffffffff:I32 Special(LaneId):I32 0x0:I32";
    const BARRIER: &str = "Collective(kind:Barrier(Wait),syncs:true) 0xffffffff:I32 0x0:I32 0x0:I32 0x0:I1";

    fn is_hazard(tested: &str, rest: &str) -> bool {
        let function = parse(&format!("b0:\n %c = I1 Compare(Ult) {tested} 0x10:I32\n {rest}"));
        !super::hazards(&function, &Flow::new(&function), &[]).is_empty()
    }

    #[test]
    fn shuffles_in_both_arms_may_be_partners_if_the_lanes_part() {
        let arms = format!("branch %c b1 b2\n b1:\n {SHUFFLE}\n exit\n b2:\n {SHUFFLE}\n exit");
        assert!(is_hazard("Special(LaneId):I32", &arms));
        assert!(!is_hazard("Special(BlockId(0)):I32", &arms));
    }

    #[test]
    fn a_branch_between_whole_warps_parts_no_lanes() {
        let hazards = |limit: u32, aligned| {
            let function = parse(&format!(
                "b0:\n %c = I1 Compare(Ult) Special(ThreadId(0)):I32 {limit:#x}:I32
                 branch %c b1 b2\n b1:\n {SHUFFLE}\n exit\n b2:\n {SHUFFLE}\n exit"
            ));
            let mut uniform = function.blocks[0].insts.clone();
            uniform.retain(|&value| aligned && super::drops_lane(&function, value));
            super::hazards(&function, &Flow::new(&function), &uniform).len()
        };
        assert_eq!([hazards(64, true), hazards(48, true)], [0, 1]);
        assert_eq!(hazards(64, false), 1);
    }

    #[test]
    fn a_barrier_keeps_later_shuffles_from_pairing_with_earlier_ones() {
        let skip = |between| {
            format!("branch %c b1 b2\n b1:\n {SHUFFLE}\n jump b2\n b2:\n {between}\n {SHUFFLE}\n exit")
        };
        assert!(is_hazard("Special(LaneId):I32", &skip("")));
        assert!(!is_hazard("Special(LaneId):I32", &skip(BARRIER)));
    }

    #[test]
    fn a_shuffle_that_some_rounds_skip_may_be_partners_across_rounds() {
        let rounds = |skipped, always| {
            format!(
                "jump b1\n b1:\n branch %c b2 b3\n b2:\n {skipped}\n jump b3
                 b3:\n {always}\n branch Parameter(0):I1 b4 b5\n b4:\n jump b1\n b5:\n exit"
            )
        };
        assert!(is_hazard("Special(LaneId):I32", &rounds(SHUFFLE, "")));
        assert!(!is_hazard("Special(LaneId):I32", &rounds("", SHUFFLE)));
    }
}
