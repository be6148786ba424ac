//! Conversions. Float sources take `neg` and `abs`.
//!
//! A source narrower than a register starts at byte `byte` of it (`R0.H1` is 2, `R0.B3` is 3). A 16-bit float
//! result has a zero high half. A narrow integer result is extended according to its type.

use super::{IntType, Rounding};
use crate::{Half, Reg, Src};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    F16,
    Bf16,
    F32,
    F64,
}

/// A format that `F2FP` converts from or to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PackedType {
    F32,
    /// A single whose low 13 bits are zero.
    Tf32,
    F16,
    Bf16,
    E4m3,
    E5m2,
}

/// The values that `F2FP` converts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PackInput {
    /// `.PACK_AB`: two singles, written high one first.
    Two { high: Src, low: Src },
    /// `.PACK_B`, `.MERGE_C`: one single.
    One(Src),
    /// `.UNPACK_B`: two narrow values side by side.
    Packed { src: Src, byte: u8 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConvertOp {
    /// `F2F.F16.F32.RZ R0, R1`. `flush` applies to whichever side is a single.
    FloatToFloat {
        dst: Reg,
        src: Src,
        byte: u8,
        from: FloatType,
        to: FloatType,
        rounding: Rounding,
        flush: bool,
    },
    /// `FRND.FLOOR R0, R1`: to an integral value of the same type.
    Round { dst: Reg, src: Src, byte: u8, ty: FloatType, rounding: Rounding, flush: bool },
    /// `F2I.U32.TRUNC.NTZ R0, R1`, saturating. NaN gives 0 if `nan_to_zero`, else only the top bit of `to`.
    FloatToInt {
        dst: Reg,
        src: Src,
        byte: u8,
        from: FloatType,
        to: IntType,
        rounding: Rounding,
        flush: bool,
        nan_to_zero: bool,
    },
    /// `I2F.F64.U16.RP R0, R1.H1`, `I2FP.F32.S32`.
    IntToFloat { dst: Reg, src: Src, byte: u8, from: IntType, to: FloatType, rounding: Rounding },
    /// `I2I.U8.S32.SAT R0, R1`: clamps a signed 32-bit value.
    Saturate { dst: Reg, src: Src, to: IntType },
    /// `I2IP.U8.S32.SAT R0, R1, R2, R3`: clamps two signed 32-bit values to `bits` bits (2, 4, 8 or 16) and
    /// gives `rest << 2 * bits | high << bits | low`, as PTX's `cvt.pack.sat` does.
    SaturatePack { dst: Reg, high: Src, low: Src, rest: Src, bits: u8, signed: bool },
    /// `F2IP.U8.F32.TRUNC.NTZ R0, R1, R2, R3`: two singles to saturated bytes, `rest << 16 | high << 8 | low`.
    /// NaN gives 0.
    FloatToBytes { dst: Reg, high: Src, low: Src, rest: Src, signed: bool, rounding: Rounding },
    /// `F2FP.BF16.F32.PACK_AB R0, R1, R2`, `F2FP.SATFINITE.E4M3.F32.PACK_AB_MERGE_C R0, R1, R2, RZ`.
    ///
    /// The results lie side by side from bit 0. With `merge` they fill 16 bits, and the high half of `dst` is the
    /// named half of that source. `relu` turns negative results to +0, and `finite` infinite ones to the largest.
    Pack {
        dst: Reg,
        input: PackInput,
        merge: Option<(Src, Half)>,
        from: PackedType,
        to: PackedType,
        rounding: Rounding,
        relu: bool,
        finite: bool,
    },
}
