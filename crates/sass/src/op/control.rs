//! Branches, calls, reconvergence and barriers.
//!
//! A field named `condition` is a second guard (`@P0 BRA P1, target`): both must hold.

use crate::{External, FunctionId, Label, Pred, PredSrc, Reg, Src};

/// A convergence barrier, `B0` to `B15`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Convergence(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BranchWhen {
    /// `BRA`, `BRA.U UP0`.
    Always,
    /// `BRA.DIV UR4`: if some live lane of the mask is not executing this with the others. Without an operand
    /// the mask is all ones. A guard is part of the test: if it fails in any lane, all the lanes branch.
    Diverged(Src),
    /// `BRA.CONV`: the opposite.
    Converged(Src),
    /// `@P0 BRA.U.ANY`: every lane goes if the guard and condition hold in any.
    AnyLane,
}

/// A code address held in a register pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CodePointer {
    /// `.REL`: a byte offset in this function.
    Relative(Reg),
    /// `.ABS`: [`crate::Function::address`] plus an offset, or [`External::address`].
    Absolute(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A subroutine within this function's code.
    Local(Label),
    Function(FunctionId),
    External(External),
    Indirect(CodePointer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BarrierReduction {
    Count,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BarrierKind {
    Sync,
    /// `.ARV`: counts as arrived, and does not wait.
    Arrive,
    /// `.RED.POPC`: waits, and reduces a predicate for [`ControlOp::BarrierResult`].
    Reduce(BarrierReduction, PredSrc),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ControlOp {
    /// `NOP`. Where it is reached, it may be what remains of `__syncwarp()`.
    Nop,
    /// `BRA target`, and a `CALL.REL.NOINC` that is only a jump.
    Branch { target: Label, condition: PredSrc, when: BranchWhen },
    /// `BRX R2 -0x290`, `BRXU`: to the byte offset in the pair `offset`. `targets` is empty if the input omits it.
    BranchIndirect { offset: Reg, targets: Vec<Label>, condition: PredSrc },
    /// `CALL.REL.NOINC target`, `CALL.ABS.NOINC R2`. It is only a jump: the code before it has put the return
    /// address in registers. An external returns to the next instruction.
    Call { callee: Callee, condition: PredSrc },
    /// `RET.REL.NODEC R20 function`, `RET.ABS.NODEC R20 0x0`.
    Return { to: CodePointer, condition: PredSrc },
    /// `LEPC R20` (its own address), `LEPC R20, target`: the pair gets the absolute address of `target`.
    CodeAddress { dst: Reg, target: Label },
    /// `EXIT`.
    Exit { condition: PredSrc },
    /// `BPT.TRAP`: ends the launch with an error.
    Trap,
    /// `BSSY B0, join`: the executing lanes will meet again at a `BSYNC B0`, which is just before `join`.
    Diverge { barrier: Convergence, join: Label },
    /// `BSYNC B0`.
    Reconverge { barrier: Convergence },
    /// `BREAK B0`: these lanes will not come to the `BSYNC`.
    Break { barrier: Convergence, condition: PredSrc },
    /// `BMOV.32.CLEAR R0, B6`: saves a barrier's lanes, around a call.
    SaveConvergence { dst: Reg, barrier: Convergence, clear: bool },
    /// `BMOV.32 B6, R0`.
    RestoreConvergence { barrier: Convergence, src: Src },
    /// `WARPSYNC R0`, `WARPSYNC.ALL`: waits for the live lanes of `mask`. With `exclusive`, lanes that name
    /// different masks go on separately.
    WarpSync { mask: Src, exclusive: bool },
    /// `WARPSYNC.COLLECTIVE R0, end`: the live lanes of `mask` meet, perhaps from different places in the code,
    /// and run what comes before `ENDCOLLECTIVE` as one, each on its own operands. `end` follows that.
    Collective { mask: Src, end: Label },
    /// `ENDCOLLECTIVE`.
    EndCollective,
    /// `YIELD`: lets other lanes of the warp run.
    Yield,
    /// `NANOSLEEP R0`.
    Sleep { nanoseconds: Src },
    /// `BAR.SYNC 0x0`, `BAR.ARV 0x1, 0x40`, `BAR.RED.OR 0x0, P0`. Without `threads` it is for the whole block.
    ///
    /// Only the low 4 bits of `id` count. With `packed` (`BAR.SYNC R6, R6`) `id` and `threads` are the same
    /// register, whose high half is the count, or 0 for the whole block.
    Barrier { id: Src, threads: Option<Src>, packed: bool, kind: BarrierKind },
    /// `B2R.RESULT R0, P0`: the count, or the truth value, of the thread's last reducing barrier.
    BarrierResult { count: Reg, truth: Pred },
}
