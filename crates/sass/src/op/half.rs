//! Arithmetic on two 16-bit floats packed in a register. It always rounds to nearest.

use super::{Approximation, Combine, FloatCompare};
use crate::{Half, Pred, PredSrc, Reg, Src};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HalfType {
    F16,
    /// `.BF16_V2`
    Bf16,
}

/// Two 16-bit values: `-|R0|.H1_H1`, or the immediates `0.5, 2` (high one first), packed in 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HalfSrc {
    /// Its `neg` and `abs` apply to both values.
    pub src: Src,
    /// The half of `src` that feeds the low lane.
    pub low: Half,
    /// The half of `src` that feeds the high lane.
    pub high: Half,
    /// `.H0_NH1`, which also exchanges the halves: the low lane is negated once more.
    pub negate_low: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HalfMode {
    pub ty: HalfType,
    /// `.FTZ`
    pub flush: bool,
    /// `.SAT`: clamps to [+0, 1], and NaN becomes +0.
    pub saturate: bool,
    /// `.RELU`: negative results become +0, and NaN becomes 0x7fff.
    pub relu: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HalfOp {
    /// `HADD2 R0, R1.H0_H0, R2`.
    Add { dst: Reg, a: HalfSrc, b: HalfSrc, mode: HalfMode },
    /// `HADD2.F32 R0, -RZ, R1.H0_H0`: the sum of the low lanes as a single, which is how a half is widened.
    AddToSingle { dst: Reg, a: HalfSrc, b: HalfSrc, mode: HalfMode },
    /// `HMUL2 R0, R1, R2`.
    Mul { dst: Reg, a: HalfSrc, b: HalfSrc, mode: HalfMode },
    /// `HFMA2.MMA R0, R1, R2, R3`. `HFMA2 R0, -RZ, RZ, 1, 2`, which loads a constant, is read as a move.
    Fma { dst: Reg, a: HalfSrc, b: HalfSrc, c: HalfSrc, mode: HalfMode },
    /// `HMNMX2 R0, R1, R2, PT`, `VHMNMX` (with `c`): as [`super::FloatOp::MinMax`]. With `xor_sign` the sign of a
    /// result that is not NaN is the XOR of the signs of `a` and `b`, taken before `abs`.
    MinMax {
        dst: Reg,
        a: HalfSrc,
        b: HalfSrc,
        c: Option<HalfSrc>,
        min: PredSrc,
        ty: HalfType,
        flush: bool,
        propagate_nan: bool,
        xor_sign: bool,
    },
    /// `HSET2.BF.GE.AND R0, R1, R2, PT`: in each lane 0, or else 1.0 if `as_float` and 0xffff if not.
    Set {
        dst: Reg,
        a: HalfSrc,
        b: HalfSrc,
        compare: FloatCompare,
        combine: Combine,
        ty: HalfType,
        flush: bool,
        as_float: bool,
    },
    /// `HSETP2.GT.AND P0, P1, R0, R1, PT`: `dsts` get the tests of the low and high lanes, through `combine`.
    /// With `both` (`.H_AND`) they get `low && high` and its opposite.
    Compare {
        dsts: [Pred; 2],
        a: HalfSrc,
        b: HalfSrc,
        compare: FloatCompare,
        combine: Combine,
        ty: HalfType,
        flush: bool,
        both: bool,
    },
    /// `MUFU.EX2.F16 R0, R1.H1`: of the low lane of `src`, into the low half of `dst`; the high half is zero.
    Approximate { dst: Reg, src: HalfSrc, function: Approximation, ty: HalfType },
}
