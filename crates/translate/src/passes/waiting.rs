//! Finds the loops in which a lane may be waiting for another lane of its own warp, as for a lock.
//!
//! An AMD wave stays in a loop until every lane has left it, so the lane that could end the wait never runs.

use crate::ir::{
    BlockId, Collective, Fence, Flow, Function, Loop, Op, Order, Relation, Scope, Space, Terminator, Type,
    ValueId, reachable,
};
use rustc_hash::FxHashSet;

/// How far back the making of an address is followed.
const ADDRESS_DEPTH: u32 = 6;

/// For NVPTX: ptxas would drop a loop that only repeats a plain load, and move later loads ahead of it.
pub(super) fn keep_polls(function: &mut Function) {
    let flow = Flow::new(function);
    let loops = Loops::new(function, &flow);
    let polling = flow.loops.iter().filter(|natural| loops.polls(natural));
    let is_plain = |&value: &ValueId| function[value].op == Op::Load(Space::Shared, Order::Weak);
    let polls: FxHashSet<_> = polling.flat_map(|natural| loops.deciding(natural)).filter(is_plain).collect();
    for block in function.block_ids() {
        for inst in std::mem::take(&mut function[block].insts) {
            function[block].insts.push(inst);
            if polls.contains(&inst) {
                function[inst].op = Op::Load(Space::Shared, Order::Relaxed(Scope::Block));
                function.append(block, Op::Fence(Fence::Acquire, Scope::Block), Type::Void, &[]);
            }
        }
    }
}

pub(super) struct Loops<'a> {
    function: &'a Function,
    flow: &'a Flow,
    homes: Vec<BlockId>,
}

impl<'a> Loops<'a> {
    pub fn new(function: &'a Function, flow: &'a Flow) -> Self {
        Self { function, flow, homes: function.homes() }
    }

    fn insts(&self, natural: &'a Loop) -> impl Iterator<Item = (BlockId, Op, ValueId)> + use<'a> {
        let function = self.function;
        natural
            .blocks
            .iter()
            .flat_map(move |&block| function[block].insts.iter().map(move |&id| (block, function[id].op, id)))
    }

    fn runs_every_round(&self, natural: &Loop, block: BlockId) -> bool {
        natural.latches.iter().all(|&latch| self.flow.dominators.dominates(block, latch))
    }

    /// Whether the loop goes round until another thread changes memory.
    pub fn polls(&self, natural: &'a Loop) -> bool {
        // ptxas marks every loop that may wait, except polls of shared memory that it thinks are plain reads.
        let marked = self.insts(natural).any(|(_, op, _)| op == Op::Yield);
        let writes = |op| matches!(op, Op::Store(..) | Op::Atomic(..) | Op::CompareSwap(..) | Op::Call(_));
        if self.is_lock_free(natural) || !marked && self.insts(natural).any(|(_, op, _)| writes(op)) {
            return false;
        }
        self.polled(natural).any(|address| marked || !self.changes(natural, address, ADDRESS_DEPTH))
    }

    /// The addresses at which another thread could make the loop end.
    fn polled(&self, natural: &'a Loop) -> impl Iterator<Item = ValueId> {
        let insts = self.deciding(natural).into_iter().map(|value| &self.function[value]);
        let observing = insts.filter(|inst| match inst.op {
            Op::Load(space, order) => space == Space::Shared || matches!(order, Order::Relaxed(_)),
            op => matches!(op, Op::Atomic(..) | Op::CompareSwap(..)),
        });
        observing.map(|inst| inst.args[inst.op.address_index()])
    }

    /// Whether a loop that must yield polls another address in each round, and does nothing else that waits.
    pub fn probes(&self, natural: &'a Loop) -> bool {
        !self.insts(natural).any(|(_, op, _)| matches!(op, Op::Sleep | Op::Collective { syncs: true, .. }))
            && self.must_yield(natural)
            && self.polled(natural).all(|address| self.changes(natural, address, ADDRESS_DEPTH))
    }

    /// Whether a loop that [polls](Self::polls) has to let other lanes of the warp run.
    pub fn must_yield(&self, natural: &'a Loop) -> bool {
        let function = self.function;
        let whole_warp = |(block, op, id): (BlockId, Op, ValueId)| {
            matches!(op, Op::Collective { syncs: true, .. })
                && function.constant(function[id].args[0]) == Some(u32::MAX.into())
                && self.runs_every_round(natural, block)
        };
        if self.insts(natural).any(whole_warp) {
            return false;
        }
        if self.insts(natural).any(|(_, op, _)| op == Op::Yield) {
            return true;
        }
        // Without a mark, ptxas may count on the warp leaving together, and then shuffles without synchronising.
        let later = reachable(function, [natural.header], |_| false);
        let mut later = function
            .block_ids()
            .filter(|block| later[block.index()])
            .flat_map(|block| &function[block].insts);
        !later.any(|&inst| {
            matches!(function[inst].op, Op::Collective { kind: Collective::Shuffle(_), syncs: false })
        })
    }

    /// Whether a value may differ from round to round.
    fn changes(&self, natural: &Loop, value: ValueId, depth: u32) -> bool {
        let inst = &self.function[value];
        natural.contains(self.homes[value.index()])
            && (!inst.op.is_pure()
                || depth == 0
                || inst.args.iter().any(|&arg| self.changes(natural, arg, depth - 1)))
    }

    /// The values in a loop that bear on whether it ends.
    fn deciding(&self, natural: &'a Loop) -> FxHashSet<ValueId> {
        let function = self.function;
        let conditions = |blocks: &mut dyn Iterator<Item = &BlockId>| -> Vec<_> {
            blocks.filter_map(|&block| function[block].terminator.operand()).collect()
        };
        let leaves = |block: &&BlockId| {
            function[**block].terminator.targets().iter().any(|&next| !natural.contains(next))
        };
        let mut branches = Some(conditions(&mut natural.blocks.iter()));
        let stores = self
            .insts(natural)
            .filter(|(_, op, _)| matches!(op, Op::Store(Space::Local | Space::Generic, _)));
        let mut spilled = Some(stores.map(|(_, _, store)| function[store].args[2]).collect::<Vec<_>>());

        let mut pending = conditions(&mut natural.blocks.iter().filter(leaves));
        if !natural.blocks.iter().filter(leaves).all(|&block| self.runs_every_round(natural, block)) {
            pending.extend(branches.take().unwrap_or_default());
        }
        let mut deciding = FxHashSet::default();
        while let Some(value) = pending.pop() {
            let (inst, home) = (&function[value], self.homes[value.index()]);
            if !natural.contains(home) || !deciding.insert(value) {
                continue;
            }
            pending.extend(&inst.args);
            let reloads = matches!(inst.op, Op::Load(Space::Local | Space::Generic, _));
            if reloads {
                pending.extend(spilled.take().unwrap_or_default());
            }
            if reloads || inst.op == Op::Phi && home != natural.header {
                pending.extend(branches.take().unwrap_or_default());
            }
        }
        deciding
    }

    /// Whether the loop retries a compare-and-swap with the value last seen, and ends when that succeeds.
    fn is_lock_free(&self, natural: &Loop) -> bool {
        let function = self.function;
        natural.blocks.iter().any(|&block| {
            let Terminator::Branch { condition, then, otherwise } = function[block].terminator else {
                return false;
            };
            let Some((equal, [x, y])) = self.equality(condition) else { return false };
            let leaves = !natural.contains(if equal { then } else { otherwise });
            let retries = |swap: ValueId, expected: ValueId| {
                let (swap_inst, seen) = (&function[swap], &function[expected]);
                let fresh = match seen.op {
                    Op::Phi => self.homes[expected.index()] == natural.header && seen.args.contains(&swap),
                    Op::Load(..) => {
                        natural.contains(self.homes[expected.index()])
                            && swap_inst.args.first() == seen.args.get(1)
                    }
                    _ => false,
                };
                matches!(swap_inst.op, Op::CompareSwap(..)) && swap_inst.args[1] == expected && fresh
            };
            leaves && self.runs_every_round(natural, block) && (retries(x, y) || retries(y, x))
        })
    }

    /// Whether a condition says that two values are equal or that they differ, and the values.
    fn equality(&self, condition: ValueId) -> Option<(bool, [ValueId; 2])> {
        let inst = &self.function[condition];
        match inst.op {
            Op::Compare(relation @ (Relation::Eq | Relation::Ne)) => {
                Some((relation == Relation::Eq, [inst.args[0], inst.args[1]]))
            }
            Op::Int(crate::ir::IntOp::Xor) if self.function.constant(inst.args[1]) == Some(1) => {
                self.equality(inst.args[0]).map(|(equal, values)| (!equal, values))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Flow, parse};

    fn polls(expected: &str) -> bool {
        let function = parse(&format!(
            "b0:\n jump b1
             b1:
               %seen = I32 Phi b0:0x0:I32 b1:%found
               Yield
               %found = I32 CompareSwap(Global,Device) Parameter(0):I64 {expected} 0x1:I32
               %failed = I1 Compare(Ne) %found {expected}
               branch %failed b1 b2
             b2:\n exit"
        ));
        let flow = Flow::new(&function);
        super::Loops::new(&function, &flow).polls(&flow.loops[0])
    }

    #[test]
    fn a_lock_waits_and_a_retry_does_not() {
        assert!(polls("0x0:I32"));
        assert!(!polls("%seen"));
    }
}
