//! Exchanges between the lanes of a warp. They involve the lanes that execute the instruction together.

use crate::{Pred, PredSrc, Reg, Src};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShuffleMode {
    Index,
    Up,
    Down,
    Butterfly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VoteMode {
    All,
    Any,
    /// `.EQ`: all agree.
    Same,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    And,
    Or,
    Xor,
    Sum,
    Min,
    Max,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WarpOp {
    /// `SHFL.BFLY PT, R0, R1, 0x10, 0x1f`: PTX's `shfl`, with `lane` as its `b` and `bounds` as its `c`.
    Shuffle { dst: Reg, in_range: Pred, src: Src, lane: Src, bounds: Src, mode: ShuffleMode },
    /// `VOTE.ANY R0, P0, !P1`, `VOTEU`: `ballot` gets the mask of the lanes where `src` holds.
    Vote { ballot: Reg, result: Pred, src: PredSrc, mode: VoteMode },
    /// `MATCH.ANY R0, R1`: the mask of the lanes that hold the same value, which has 64 bits if `wide`.
    MatchAny { dst: Reg, src: Reg, wide: bool },
    /// `MATCH.ALL P0, R0, R1`: the mask of all the lanes and true if they agree, else 0 and false.
    MatchAll { dst: Reg, same: Pred, src: Reg, wide: bool },
    /// `REDUX.SUM.S32 UR4, R0`, `CREDUX`.
    Reduce { dst: Reg, src: Src, reduction: Reduction, signed: bool },
    /// `R2UR UR4, R0`, `R2UR.OR P0, UR4, R0`: the value of the lowest lane. `differs` is set in lanes that hold
    /// another, and with `accumulate` it also stays set. Without `differs`, compilers use it on uniform values.
    ToUniform { dst: Reg, differs: Pred, src: Src, accumulate: bool },
    /// `ELECT P0, UR4, PT`: `elected` is true in the lowest lane where `candidate` holds, and `lane` gets its number.
    Elect { elected: Pred, lane: Reg, candidate: PredSrc },
}
