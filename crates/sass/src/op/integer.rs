//! Moves, integer arithmetic and bit operations.

use crate::{Pred, PredSrc, Reg, SpecialReg, Src};

/// Whether operands and result are single registers or pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    W32,
    W64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntType {
    U8,
    S8,
    U16,
    S16,
    U32,
    S32,
    U64,
    S64,
}

impl IntType {
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 8,
            Self::U16 | Self::S16 => 16,
            Self::U32 | Self::S32 => 32,
            Self::U64 | Self::S64 => 64,
        }
    }

    #[inline]
    pub fn signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }
}

/// Which part of `a * b + c` an `IMAD` keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MulPart {
    /// The low 32 bits; `c` has 32.
    Low,
    /// `.HI`: the high 32 bits of the 64-bit sum; `c` has 64.
    High,
    /// `.WIDE`: all 64 bits; `c` has 64.
    Wide,
}

/// What `LEA` shifts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LeaPart {
    /// `a << shift`.
    Low,
    /// `.HI`: the high word of `(upper:a) << shift`.
    High { upper: Src },
    /// `.HI.SX32`: the high word of `sign_extend(a) << shift`.
    HighSigned,
}

/// How `PRMT` reads its selector; the modes are those of PTX's `prmt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PermuteMode {
    /// A nibble for each result byte: 3 bits pick a byte, and the fourth spreads its sign.
    Index,
    /// `.F4E`
    Forward4,
    /// `.B4E`
    Backward4,
    /// `.RC8`
    Replicate8,
    /// `.ECL`
    EdgeClampLeft,
    /// `.ECR`
    EdgeClampRight,
    /// `.RC16`
    Replicate16,
}

/// Where `IDP` finds its factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DotShape {
    /// `.4A`: four bytes of each.
    Bytes,
    /// `.2A.LO`: the two halves of `a`, and bytes 0 and 1 of `b`.
    HalvesLow,
    /// `.2A.HI`: the two halves of `a`, and bytes 2 and 3 of `b`.
    HalvesHigh,
}

/// Where a field is called `lanes`, a type of 8 or 16 bits means that many values packed in one register
/// (`.U8x4`, `.S16x2`), and one of 64 bits means pairs.
#[derive(Clone, Debug, PartialEq)]
pub enum IntegerOp {
    /// `MOV R0, c[0x0][0x28]`, `MOV.64`, `UMOV`, `IMAD.MOV.U32 R0, RZ, RZ, R1`, `CS2R R2, SRZ`.
    ///
    /// Also `RPCMOV.32 Rpc.HI, R5`: code uses `Rpc` only as two spare words, which become R253 and R254.
    Move { dst: Reg, src: Src, width: Width },
    /// `S2R R0, SR_TID.X`, `CS2R R2, SR_CLOCKLO` (64 bits).
    ReadSpecial { dst: Reg, register: SpecialReg, width: Width },
    /// `SEL R0, R1, R2, P0`: `a` if `condition`, else `b`.
    Select { dst: Reg, a: Src, b: Src, condition: PredSrc, width: Width },
    /// `IADD3 R0, P0, P1, -R1, R2, R3`, `IADD3.X R0, ~R1, R2, RZ, P0, !PT`, `IADD`, `IADD.64`, `VIADD`.
    ///
    /// Adds the sources (`neg`, `not`) and both carries, which are false without `.X`. The sum carries 0, 1
    /// or 2 out of `width`: as many of `carry_out` are set, the first one first.
    Add { dst: Reg, carry_out: [Pred; 2], srcs: [Src; 3], carry_in: [PredSrc; 2], width: Width },
    /// `VIADD.16x2 R0, R1, R2`, `VIADD.S8x4.ISAT`: in each lane `a + b` (`neg` applies to each lane).
    PackedAdd { dst: Reg, a: Src, b: Src, lanes: IntType, saturate: bool },
    /// `IMAD R0, R1, R2, -R3`, `IMAD.WIDE.U32.X R0, P0, R2, R3, R4, P1`, `IMAD.HI`.
    ///
    /// `a * b + c + carry_in`, where `c` takes `neg` and `not`. `carry_out` is the carry of that addition,
    /// which has 32 bits for [`MulPart::Low`] and 64 otherwise.
    MulAdd {
        dst: Reg,
        carry_out: Pred,
        a: Src,
        b: Src,
        c: Src,
        carry_in: PredSrc,
        signed: bool,
        part: MulPart,
    },
    /// `LEA R0, P0, R1, R2, 0x3`, `LEA.HI.X R0, R1, R2, R3, 0x3, P0`: `shifted + b + carry_in`.
    ///
    /// `a` and `b` take `neg` and `not`; those of `a` apply to the shifted word.
    ShiftAdd { dst: Reg, carry_out: Pred, a: Src, b: Src, shift: u8, part: LeaPart, carry_in: PredSrc },
    /// `IABS R0, R1`.
    Abs { dst: Reg, src: Src },
    /// `IMNMX.U32 R0, R1, R2, PT`, `VIMNMX.S16x2`, `VIMNMX3` (with `c`): the least if `min`, else the greatest.
    /// `relu` then raises negative results to 0.
    MinMax { dst: Reg, a: Src, b: Src, c: Option<Src>, min: PredSrc, lanes: IntType, relu: bool },
    /// `VIMNMX.S16x2 R0, P0, P1, R1, R2, PT`: as `MinMax` of two 16-bit lanes. `picks_a` say, low lane first, whether
    /// the result equals `a`.
    MinMaxPicks { dst: Reg, picks_a: [Pred; 2], a: Src, b: Src, min: PredSrc, lanes: IntType },
    /// `VIADDMNMX R0, R1, -R2, R3, PT`: as `MinMax`, of the wrapping sum `a + b` (`neg`) and `c`.
    AddMinMax { dst: Reg, a: Src, b: Src, c: Src, min: PredSrc, lanes: IntType, relu: bool },
    /// `VABSDIFF.U32 R0, R1, R2, R3`, `VABSDIFF4.U8.ACC`: `|a - b|` in each lane. With `accumulate` the result
    /// is their sum plus `c`; without, they stay packed and `c` is zero.
    AbsDiff { dst: Reg, a: Src, b: Src, c: Src, lanes: IntType, accumulate: bool },
    /// `IDP.4A.U8.S8 R0, R1, R2, R3`: a dot product, plus `c`.
    Dot { dst: Reg, a: Src, b: Src, c: Src, shape: DotShape, a_signed: bool, b_signed: bool },
    /// `LOP3.LUT P0, R0, R1, R2, R3, 0xc0, !PT`: each result bit is bit `4a + 2b + c` of `table`.
    /// `nonzero` becomes `result != 0 || or`.
    Logic { dst: Reg, nonzero: Pred, srcs: [Src; 3], table: u8, or: PredSrc },
    /// `SHF.R.S32.HI R0, R1, R2, R3` (`low`, `amount`, `high`): shifts the 64 bits `high:low` and keeps the low
    /// word, or the high one if `keep_high`.
    ///
    /// `ty` has 32 or 64 bits. The unsigned amount is taken modulo that if `wrap`, else capped at it. A right
    /// shift is arithmetic if `ty` is signed.
    Shift {
        dst: Reg,
        low: Src,
        amount: Src,
        high: Src,
        right: bool,
        ty: IntType,
        wrap: bool,
        keep_high: bool,
    },
    /// `PRMT R0, R1, 0x5410, R2` (`a`, `selector`, `b`): picks among the bytes of `b:a`.
    Permute { dst: Reg, a: Src, selector: Src, b: Src, mode: PermuteMode },
    /// `BMSK R0, R1, R2`: `count` ones from bit `position`. Both are modulo 32 if `wrap`, else capped at 32.
    BitMask { dst: Reg, position: Src, count: Src, wrap: bool },
    /// `SGXT.U32 R0, R1, 0x8`: extends the low `bits` bits (none gives 0), modulo 32 if `wrap`, else capped.
    Extend { dst: Reg, src: Src, bits: Src, signed: bool, wrap: bool },
    /// `BREV R0, R1`.
    BitReverse { dst: Reg, src: Src },
    /// `POPC R0, ~R1` (`not`).
    PopCount { dst: Reg, src: Src },
    /// `FLO.U32.SH R0, R1` (`not`): the position of the highest one, or if `signed` of the highest bit unlike the
    /// sign; 31 minus that if `as_shift`. Without such a bit the result is -1.
    FindLeadingOne { dst: Reg, src: Src, signed: bool, as_shift: bool },
}
