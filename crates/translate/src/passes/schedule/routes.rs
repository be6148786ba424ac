//! The scheduler's edges: from the head of its loop to each site, and from each site to its tail.
//!
//! LLVM straightens divergent control flow into one chain of blocks, and gives each value on a long edge a register of
//! its own all along it. With plain jumps, every site's values would be alive at once: that takes it minutes, and it
//! spills hundreds of registers. So resumed lanes enter each loop through its header and restore nothing until they
//! have joined the others, and suspended lanes leave each loop through its latch, where their values merge.

use std::ops::RangeInclusive;

use crate::ir::{BlockId, Builder, Loop, Op, Terminator, Type, Variable};
use crate::passes::ssa;

/// A site at which lanes may be suspended.
pub(super) struct Stop<'a> {
    pub number: u32,
    /// Those around it, from the outermost.
    pub loops: Vec<&'a Loop>,
    /// Saves the live values of the lanes.
    pub suspend: BlockId,
    /// Restores them.
    pub resume: BlockId,
    /// Follows the operation when it is done on the spot, and is still empty.
    pub join: BlockId,
}

pub(super) struct Routes<'b> {
    pub b: &'b Builder,
    /// The number of the stop that a lane is on its way to, or 0.
    pub place: Variable,
    /// The variables that suspended lanes keep alive up to the tail.
    pub saved: Vec<Variable>,
    /// For each block, the variables that were live on entry before there were routes.
    pub live: Vec<Vec<Variable>>,
    /// The numbers of the scheduler's variables.
    pub own: RangeInclusive<u32>,
}

impl Routes<'_> {
    /// Connects the stops that share their first `depth` loops. `head` gets a switch, with these `cases` too, that
    /// sends other lanes `onward`; suspended lanes go to `tail`.
    pub fn lay(
        &self,
        stops: &[Stop],
        depth: usize,
        [head, onward, tail]: [BlockId; 3],
        mut cases: Vec<(u64, BlockId)>,
    ) {
        let b = self.b;
        let default = self.edge(onward);
        self.arrive(default);
        let header = |stop: &Stop| stop.loops.get(depth).map(|natural| natural.header);
        // The stops are in an order that keeps each loop's together.
        for group in stops.chunk_by(|one, other| header(one) == header(other)) {
            match group[0].loops.get(depth) {
                None => cases.extend(group.iter().map(|stop| (stop.number.into(), self.connect(stop, tail)))),
                Some(natural) => {
                    let entry = self.without_live_values(natural.header, natural.header);
                    cases.extend(group.iter().map(|stop| (stop.number.into(), self.edge(entry))));
                    let leave = self.exit_through_latch(natural, tail);
                    let body = b.function_mut().split(natural.header, 0);
                    b.function_mut().append(natural.header, Op::Anchor, Type::Void, &[]);
                    self.lay(group, depth + 1, [natural.header, body, leave], Vec::new());
                }
            }
        }
        // Most lanes are resuming nothing, and should not walk down LLVM's tree of comparisons to learn it.
        let switch = b.new_block();
        b.enter(head);
        b.branch(b.read(self.place).equals(0), default, switch);
        b.enter(switch);
        let value = b.read(self.place).unary(Op::Opaque, Type::I32).id;
        let (_, default) = cases.pop().unwrap_or((0, default));
        b.terminate(Terminator::Switch { value, cases, default });
    }

    /// Returns the way in.
    fn connect(&self, &Stop { suspend, resume, join, .. }: &Stop, tail: BlockId) -> BlockId {
        let b = self.b;
        b.function_mut()[suspend].terminator = Terminator::Jump(tail);
        self.arrive(resume);
        let after = b.function_mut().split(join, 0);
        b.enter(join);
        b.effect(Op::Anchor, &[]);
        b.leave_if(b.read(self.place).differs(0), resume);
        b.jump(after);
        self.without_live_values(join, join)
    }

    /// Returns the block from which suspended lanes go to the loop's latch, and from there to `tail`.
    fn exit_through_latch(&self, natural: &Loop, tail: BlockId) -> BlockId {
        let b = self.b;
        let (latch, leaves) = (b.new_block(), b.variable(Type::I1));
        let (again, leave) = (self.edge(latch), self.without_live_values(natural.header, latch));
        natural
            .latches
            .iter()
            .for_each(|&old| b.function_mut()[old].terminator.retarget(natural.header, again));
        self.forget(again, &self.saved);
        for (block, value) in [(again, b.truth(false)), (leave, b.truth(true))] {
            b.function_mut().append(block, Op::Write(leaves), Type::Void, &[value.id]);
        }
        b.enter(latch);
        b.effect(Op::Anchor, &[]);
        b.leave_if(b.read(leaves), tail);
        b.jump(natural.header);
        leave
    }

    /// From the end of this block, lanes are in the kernel's own code.
    fn arrive(&self, block: BlockId) {
        let none = self.b.word(0).id;
        self.b.function_mut().append(block, Op::Write(self.place), Type::Void, &[none]);
    }

    fn edge(&self, target: BlockId) -> BlockId {
        let block = self.b.new_block();
        self.b.function_mut()[block].terminator = Terminator::Jump(target);
        block
    }

    /// A way to `target` on which the kernel's variables that are live at `user` have no value.
    fn without_live_values(&self, user: BlockId, target: BlockId) -> BlockId {
        let block = self.edge(target);
        self.forget(block, self.live[user.index()].iter().filter(|variable| !self.own.contains(&variable.0)));
        block
    }

    fn forget<'v>(&self, block: BlockId, variables: impl IntoIterator<Item = &'v Variable>) {
        ssa::kill(&mut self.b.function_mut(), block, variables.into_iter().copied());
    }
}
