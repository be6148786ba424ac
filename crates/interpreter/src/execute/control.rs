//! Branches, calls, reconvergence and barriers. What a wait means is in `paths` and `block`.

use super::operand::select;
use super::{Executor, Flow};
use crate::error::{LaneFault, Outcome};
use crate::lanes::{Row, WARP_SIZE, first_lane, lanes, mask_where};
use crate::paths::{Arrival, State, SyncKind};
use crate::{FaultKind, Site, Undefined};
use redden_sass::op::{BarrierKind, BranchWhen, Callee, CodePointer, ControlOp, Width};
use redden_sass::{External, Label, Op, PredSrc, Src};

/// The distinct values that some lanes hold, each with the lanes that hold it.
fn groups<T: Copy + PartialEq>(values: Row<T>, mut lanes: u32) -> impl Iterator<Item = (T, u32)> {
    std::iter::from_fn(move || {
        let value = values[first_lane(lanes)];
        let group = lanes & mask_where(|lane| values[lane] == value);
        lanes &= !group;
        (group != 0).then_some((value, group))
    })
}

impl Executor<'_, '_> {
    pub(super) fn control(&mut self, op: &ControlOp) -> Outcome<Flow> {
        match *op {
            ControlOp::Branch { target, condition, when } => {
                let willing = self.passing(condition);
                let taken = match when {
                    BranchWhen::Always => willing,
                    BranchWhen::AnyLane if willing != 0 => self.active,
                    BranchWhen::Diverged(mask) if !self.converged(&mask, willing)? => self.active,
                    BranchWhen::Converged(mask) if self.converged(&mask, willing)? => willing,
                    BranchWhen::AnyLane | BranchWhen::Diverged(_) | BranchWhen::Converged(_) => 0,
                };
                return Ok(self.branch(self.at(target), taken));
            }
            ControlOp::BranchIndirect { offset, targets: _, condition } => {
                return self.jump_through(CodePointer::Relative(offset), condition);
            }
            ControlOp::Call { callee, condition } => {
                let target = match callee {
                    Callee::Local(label) => self.at(label),
                    Callee::Function(function) => Site { function, label: Label(0) },
                    Callee::External(external) => {
                        return self.call_external(external, self.passing(condition));
                    }
                    Callee::Indirect(pointer) => return self.jump_through(pointer, condition),
                };
                return Ok(self.branch(target, self.passing(condition)));
            }
            ControlOp::Return { to, condition } => return self.jump_through(to, condition),
            ControlOp::CodeAddress { dst, target } => {
                self.write_wide(dst, [self.function_address() + u64::from(target.0); WARP_SIZE], Width::W64);
            }
            ControlOp::Exit { condition } => return Ok(self.exit(self.passing(condition))),
            ControlOp::Trap => {
                // Unoptimised code checks its own stack.
                let overflow =
                    lanes(self.lanes).find_map(|lane| Some(LaneFault::new(lane, self.stack_overflow(lane)?)));
                return Err(overflow.unwrap_or_else(|| self.fault(FaultKind::Trap)));
            }
            ControlOp::Diverge { barrier, join: _ } => {
                let members = self.lanes;
                let expected = self.warp.paths.expected(barrier);
                *expected = select(members, &[members; WARP_SIZE], expected);
            }
            ControlOp::Reconverge { barrier } => {
                let (waiting, live) = (self.lanes, self.warp.paths.live);
                let expected = self.warp.paths.expected(barrier);
                if lanes(waiting).any(|lane| expected[lane] & live & !waiting != 0) {
                    self.warp.paths.park(self.following(), waiting, State::Reconverging(barrier));
                    return Ok(self.without(waiting));
                }
            }
            ControlOp::Break { barrier, condition } => {
                self.warp.paths.leave(barrier, self.passing(condition))
            }
            ControlOp::SaveConvergence { dst, barrier, clear } => {
                let expected = self.warp.paths.expected(barrier);
                let saved = *expected;
                if clear {
                    *expected = select(self.lanes, &[0; WARP_SIZE], &saved);
                }
                self.write(dst, saved);
            }
            ControlOp::RestoreConvergence { barrier, ref src } => {
                let saved = self.bits(src)?;
                let expected = self.warp.paths.expected(barrier);
                *expected = select(self.lanes, &saved, expected);
            }
            ControlOp::WarpSync { ref mask, exclusive } => {
                return self.synchronise(mask, if exclusive { SyncKind::Exclusive } else { SyncKind::Plain });
            }
            ControlOp::Collective { ref mask, end } => {
                return self.synchronise(mask, SyncKind::Collective { end: self.at(end) });
            }
            ControlOp::EndCollective if self.warp.paths.in_collective() => {
                self.warp.paths.end_collective();
                return Ok(Flow::Parked);
            }
            // A sleep may be as short as no time at all, but the warp's other lanes run meanwhile.
            ControlOp::Yield | ControlOp::Sleep { nanoseconds: _ } => {
                return Ok(Flow::GiveWay(State::Yielded));
            }
            ControlOp::Nop | ControlOp::EndCollective => {}
            ControlOp::Barrier { ref id, ref threads, packed, kind } => {
                return self.barrier(id, threads, packed, kind);
            }
            ControlOp::BarrierResult { count, truth } => {
                let (votes, holds) = self.warp.barrier_result;
                self.write(count, [votes; WARP_SIZE]);
                self.write_predicate(truth, holds);
            }
        }
        Ok(Flow::Next)
    }

    /// What happens when no lane's guard holds. For `BRA.DIV` that is one more way to have diverged.
    pub(super) fn skip(&self, op: &Op) -> Flow {
        match *op {
            Op::Control(ControlOp::Branch { target, when: BranchWhen::Diverged(_), .. }) => {
                Flow::Jump(self.at(target))
            }
            _ => Flow::Next,
        }
    }

    fn passing(&self, condition: PredSrc) -> u32 {
        self.lanes & self.test(condition)
    }

    fn function_address(&self) -> u64 {
        self.kernel.launch.module.function(self.site.function).address
    }

    /// Whether the live lanes of each lane's mask are among these, and they are the whole path.
    fn converged(&mut self, mask: &Src, together: u32) -> Outcome<bool> {
        let masks = self.word(mask)?;
        Ok(together == self.active
            && lanes(together).all(|lane| masks[lane] & self.warp.paths.live & !together == 0))
    }

    /// The running path goes on without some lanes, which have been parked or have exited.
    fn without(&mut self, gone: u32) -> Flow {
        self.active &= !gone;
        if self.active == 0 { Flow::Parked } else { Flow::Next }
    }

    pub(super) fn exit(&mut self, leaving: u32) -> Flow {
        self.warp.paths.live &= !leaving;
        self.without(leaving)
    }

    fn branch(&mut self, target: Site, taken: u32) -> Flow {
        if taken == self.active {
            return Flow::Jump(target);
        }
        if taken == 0 || self.host.order.pick(2) == 0 {
            self.warp.paths.park(target, taken, State::Ready);
            return self.without(taken);
        }
        self.warp.paths.park(self.following(), self.active & !taken, State::Ready);
        self.active = taken;
        Flow::Jump(target)
    }

    fn jump_through(&mut self, pointer: CodePointer, condition: PredSrc) -> Outcome<Flow> {
        let (base, offsets) = match pointer {
            CodePointer::Relative(reg) => (self.function_address(), self.pair(reg)),
            CodePointer::Absolute(reg) => (0, self.pair(reg)),
        };
        for (offset, group) in groups(offsets, self.passing(condition)) {
            let address = base.wrapping_add(offset);
            if let Some(external) = External::at(address) {
                self.call_external(external, group)?;
                continue;
            }
            let place = self.kernel.launch.module.code_at(address);
            let (function, label) =
                place.ok_or_else(|| LaneFault::new(first_lane(group), FaultKind::BadJump { address }))?;
            if group == self.active {
                return Ok(Flow::Jump(Site { function, label }));
            }
            self.warp.paths.park(Site { function, label }, group, State::Ready);
            self.active &= !group;
        }
        Ok(self.without(0))
    }

    fn synchronise(&mut self, mask: &Src, kind: SyncKind) -> Outcome<Flow> {
        let (masks, coming) = (self.word(mask)?, self.lanes);
        let all_here = lanes(coming).all(|lane| masks[lane] & self.warp.paths.live & !coming == 0);
        let one_group = groups(masks, coming).nth(1).is_none() && coming == self.active;
        if all_here && (kind == SyncKind::Plain || one_group) {
            return Ok(Flow::Next);
        }
        for (mask, group) in groups(masks, coming) {
            self.warp.paths.park(self.following(), group, State::Syncing { mask, kind });
        }
        Ok(self.without(coming))
    }

    fn barrier(&mut self, id: &Src, threads: &Option<Src>, packed: bool, kind: BarrierKind) -> Outcome<Flow> {
        let lane = first_lane(self.lanes);
        let threads =
            self.bits(threads.as_ref().unwrap_or(&Src::ZERO))?[lane] >> if packed { 16 } else { 0 } & 0xfff;
        if threads > self.kernel.threads.next_multiple_of(32) {
            self.undefined(Undefined::BarrierBeyondBlock);
        }
        let (reduction, votes) = match kind {
            BarrierKind::Reduce(reduction, vote) => (Some(reduction), self.passing(vote)),
            BarrierKind::Sync | BarrierKind::Arrive => (None, 0),
        };
        let arrival = Arrival {
            barrier: self.bits(id)?[lane] as usize % 16,
            threads: (threads != 0).then_some(threads),
            waits: kind != BarrierKind::Arrive,
            reduction,
            lanes: self.lanes,
            votes,
        };
        self.warp.paths.park(self.following(), self.lanes, State::AtBarrier(arrival));
        Ok(self.without(self.lanes))
    }
}
