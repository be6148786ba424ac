//! Single- and double-precision arithmetic. Every float source takes `neg` and `abs`.

use super::Combine;
use crate::{Pred, PredSrc, Reg, Src};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To nearest, ties to even.
    Nearest,
    /// `.RM`, `.FLOOR`
    Down,
    /// `.RP`, `.CEIL`
    Up,
    /// `.RZ`, `.TRUNC`
    Zero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// `FADD` and so on.
    Single,
    /// `DADD` and so on, on pairs.
    Double,
}

/// The modifiers of an addition or multiplication. Doubles have only `rounding`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatMode {
    pub precision: Precision,
    pub rounding: Rounding,
    /// `.FTZ`: denormal sources and results become zeros of the same sign.
    pub flush: bool,
    /// `.SAT`: the result is clamped to [+0, 1], and NaN becomes +0.
    pub saturate: bool,
}

/// A comparison, as the set of outcomes for which it holds: `.LEU` is `less`, `equal` and `unordered`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatCompare {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub unordered: bool,
}

/// What `MUFU` approximates. Denormal singles are flushed, except by `Tanh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approximation {
    /// The angle is in turns.
    Cos,
    Sin,
    Exp2,
    Log2,
    Reciprocal,
    ReciprocalSqrt,
    Sqrt,
    Tanh,
    /// `.RCP64H`: source and result are the high word of a double.
    ReciprocalHigh,
    /// `.RSQ64H`
    ReciprocalSqrtHigh,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FloatOp {
    /// `FADD.FTZ R0, -R1, |R2|`, `DADD.RM`.
    Add { dst: Reg, a: Src, b: Src, mode: FloatMode },
    /// `FMUL.D2 R0, R1, R2`, `DMUL`: `a * b * 2^scale`, rounded once. `.M2` is 1 and `.D8` is -3.
    Mul { dst: Reg, a: Src, b: Src, scale: i8, mode: FloatMode },
    /// `FFMA R0, R1, R2, R3`, `DFMA`.
    Fma { dst: Reg, a: Src, b: Src, c: Src, mode: FloatMode },
    /// `FMNMX R0, R1, R2, PT`, `FMNMX3` (with `c`): the least if `min`, else the greatest; -0 is below +0.
    /// A NaN source is ignored, unless `propagate_nan` (`.NAN`).
    MinMax { dst: Reg, a: Src, b: Src, c: Option<Src>, min: PredSrc, flush: bool, propagate_nan: bool },
    /// `FMNMX.XORSIGN R0, |R1|, |R2|, PT`: as above, but the sign of a result that is not NaN is the XOR of the
    /// signs of `a` and `b`, taken before `abs`.
    MinMaxXorSign { dst: Reg, a: Src, b: Src, min: PredSrc, flush: bool, propagate_nan: bool },
    /// `FSEL R0, -R1, R2, P0`: the bits of `a` if `condition`, else of `b`. Also used on halves of doubles.
    Select { dst: Reg, a: Src, b: Src, condition: PredSrc, flush: bool },
    /// `FSETP.GT.AND P0, P1, R0, R1, PT`, `DSETP`: `dsts` get `test` and `!test`, each through `combine`.
    Compare {
        dsts: [Pred; 2],
        a: Src,
        b: Src,
        compare: FloatCompare,
        combine: Combine,
        precision: Precision,
        flush: bool,
    },
    /// `FSET.BF.GT.AND R0, R1, R2, PT`: 1.0 or 0.0.
    Set { dst: Reg, a: Src, b: Src, compare: FloatCompare, combine: Combine, flush: bool },
    /// `DSETP.MIN.AND P0, P1, R0, R2, PT`, from which `fmin` and `fmax` of doubles are built. `pick_a`: `a` is
    /// the least or equal (the greater unless `min`; -0 is below +0) or only `b` is NaN. Only this goes through `combine`.
    PickDouble { pick_a: Pred, both_nan: Pred, a: Src, b: Src, min: bool, combine: Combine },
    /// `MUFU.RCP R0, R1`.
    Approximate { dst: Reg, src: Src, function: Approximation },
    /// `FCHK P0, R0, R1`: whether `a / b` needs the slow path. True is always a safe answer.
    CheckDivide { dst: Pred, a: Src, b: Src },
}
