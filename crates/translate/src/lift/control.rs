//! Branches, reconvergence and barriers.

use super::{Lift, Lifter, Membership, Slot};
use crate::ir::{Barrier, Collective, Op, Terminator, Type, Value, WARP_FENCE};
use redden_sass::{
    INSTRUCTION_BYTES, Instruction, Label, Src,
    op::{BarrierKind, BarrierReduction, BranchWhen, ControlOp},
};
use redden_services::Fault;

impl<'b> Lifter<'b> {
    /// Says whether control may go on to the next instruction.
    pub(super) fn control(&self, op: &ControlOp, instruction: &Instruction) -> Lift<bool> {
        let b = self.b;
        match *op {
            ControlOp::Branch { target, condition, when } => {
                let taken = self.guard.get() & self.pred(condition);
                let taken = match when {
                    BranchWhen::Always => taken,
                    // The path for a diverged warp is right for any warp, and it names the lanes that must
                    // take part. The guard is only part of the test for divergence.
                    BranchWhen::Diverged(_) => b.truth(true),
                    BranchWhen::Converged(_) => b.truth(false),
                    BranchWhen::AnyLane => self.ballot_here(taken).differs(0),
                };
                return self.leave(taken, || Ok(b.jump(self.block_at(target))));
            }
            ControlOp::BranchIndirect { offset, ref targets, condition } => {
                if targets.is_empty() {
                    return Err("the input does not give this jump's targets; use the cubin".into());
                }
                return self.leave(self.guard.get() & self.pred(condition), || {
                    let mut cases: Vec<_> =
                        targets.iter().map(|&to| (to.0.into(), self.block_at(to))).collect();
                    cases.sort_unstable();
                    cases.dedup();
                    Ok(self.switch(self.reg(offset), cases))
                });
            }
            ControlOp::Call { callee, condition } => {
                let next = self.block_at(Label(instruction.offset + INSTRUCTION_BYTES));
                if self.leave(self.guard.get() & self.pred(condition), || self.call(callee, instruction))? {
                    b.jump(next);
                }
                return Ok(false);
            }
            ControlOp::Return { to, condition } => {
                return self.leave(self.guard.get() & self.pred(condition), || self.return_to(to));
            }
            ControlOp::Exit { condition } => {
                return self
                    .leave(self.guard.get() & self.pred(condition), || Ok(b.terminate(Terminator::Exit)));
            }
            ControlOp::Trap => return self.leave(self.guard.get(), || Ok(b.terminate(Terminator::Trap))),
            ControlOp::CodeAddress { dst, target } => {
                let address = self.module.function(self.current_function()).address + u64::from(target.0);
                self.write(dst, b.constant(Type::I64, address));
            }

            // LLVM brings lanes together again by itself; it only has to keep the place where they join.
            // A NOP may be a `__syncwarp()` that ptxas knew to be converged.
            ControlOp::Reconverge { .. } => b.effect(Op::Anchor, &[]),
            ControlOp::Nop => self.order_warp(),
            ControlOp::Diverge { .. }
            | ControlOp::Break { .. }
            | ControlOp::RestoreConvergence { .. }
            | ControlOp::EndCollective => {}
            ControlOp::SaveConvergence { dst, .. } => self.write(dst, b.word(0)),

            ControlOp::WarpSync { mask, .. } | ControlOp::Collective { mask, .. } => self.warp_sync(mask)?,
            ControlOp::Yield => b.effect(Op::Yield, &[]),
            ControlOp::Sleep { .. } => {
                b.effect(Op::Yield, &[]);
                self.branching(|| Ok(b.effect(Op::Sleep, &[])))?;
            }
            ControlOp::Barrier { id, threads, packed, kind } => {
                self.branching(|| Ok(self.barrier(id, threads, packed, kind)))?;
            }
            ControlOp::BarrierResult { count, truth } => {
                self.write(count, self.get(Slot::BarrierCount, Type::I32));
                self.write_pred(truth, || self.get(Slot::BarrierTruth, Type::I1));
            }
        }
        Ok(true)
    }

    /// Where `condition` holds, goes into `body`, which ends its block. Says whether any lanes may remain.
    fn leave(&self, condition: Value<'b>, body: impl FnOnce() -> Lift) -> Lift<bool> {
        self.guard.set(self.b.truth(true));
        match condition.constant() {
            Some(0) => Ok(true),
            Some(_) => body().map(|()| false),
            None => {
                let (away, rest) = (self.b.new_block(), self.b.new_block());
                self.b.branch(condition, away, rest);
                self.b.enter(away);
                body()?;
                self.b.enter(rest);
                Ok(true)
            }
        }
    }

    pub(super) fn order_warp(&self) {
        self.b.effect(WARP_FENCE, &[]);
    }

    fn warp_sync(&self, mask: Src) -> Lift {
        let members = self.word(mask);
        self.b.write(self.variable(Slot::Members, Type::I32), members);
        if self.membership.get() == Membership::WholeMask {
            // A routine of the library only exchanges registers, but this may also be a `__syncwarp()`.
            if !self.current_routine().is_library() {
                self.order_warp();
            }
            return Ok(());
        }
        self.branching(|| {
            Ok(self.b.effect(Op::Collective { kind: Collective::WarpSync, syncs: true }, &[members]))
        })
    }

    fn barrier(&self, id: Src, threads: Option<Src>, packed: bool, kind: BarrierKind) {
        let b = self.b;
        let threads = threads.map_or(b.word(0), |count| self.word(count) >> if packed { 16 } else { 0 });
        let run = |kind, condition| {
            let op = Op::Collective { kind: Collective::Barrier(kind), syncs: true };
            b.emit(op, Type::I32, &[b.word(u32::MAX), self.word(id) & 15, threads, condition])
        };
        match kind {
            BarrierKind::Sync => _ = run(Barrier::Wait, b.truth(false)),
            BarrierKind::Arrive => _ = run(Barrier::Arrive, b.truth(false)),
            BarrierKind::Reduce(reduction, condition) => {
                // All hold if none fails.
                let all = reduction == BarrierReduction::And;
                let count = run(Barrier::Count, self.pred(condition) ^ b.truth(all));
                self.set(Slot::BarrierCount, count);
                self.set(Slot::BarrierTruth, if all { count.equals(0) } else { count.differs(0) });
            }
        }
    }

    /// Where the stack's depth has no known bound, a thread that outgrows it says so and exits.
    pub(super) fn check_stack(&self, pointer: Value<'b>) {
        if self.stack_is_bounded {
            return;
        }
        let b = self.b;
        b.effect(Op::StackPointer, &[pointer]);
        let (overflow, rest) = (b.new_block(), b.new_block());
        let size = b.function().traits.stack_bytes;
        b.branch(pointer.above(u64::from(size)), overflow, rest);
        b.enter(overflow);
        let fault = b.constant(Type::I64, Fault::StackOverflow as u64);
        self.call_helper(crate::ir::Helper::Raise, Type::Void, &[fault]);
        b.terminate(Terminator::Exit);
        b.enter(rest);
    }
}
