//! Typed operands. Uniform registers and predicates are variants of the ordinary ones, so `UIADD3` and
//! `IADD3` are one operation.

use crate::{Axis, Half, RelocationTarget};

/// A register, or the first of a run of them for a wider value (low word first).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reg {
    /// `RZ` or `URZ`: reads as zero at any width, and discards what is written.
    Zero,
    /// `R0` to `R254`.
    R(u8),
    /// `UR0` and up: one value for the whole warp.
    U(u8),
}

impl Reg {
    /// The register `words` further on.
    #[must_use]
    #[inline]
    pub fn plus(self, words: u8) -> Self {
        let further = |index: u8| index.checked_add(words).filter(|&index| index < u8::MAX);
        match self {
            Self::Zero => Self::Zero,
            Self::R(index) => further(index).map_or(Self::Zero, Self::R),
            Self::U(index) => further(index).map_or(Self::Zero, Self::U),
        }
    }
}

/// A predicate register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pred {
    /// `PT` or `UPT`: reads as true, and discards what is written.
    True,
    /// `P0` to `P6`.
    P(u8),
    /// `UP0` to `UP6`.
    U(u8),
}

/// A predicate that is read: `P0`, `!UP1`, `!PT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PredSrc {
    pub pred: Pred,
    pub not: bool,
}

impl PredSrc {
    pub const TRUE: Self = Self { pred: Pred::True, not: false };
    pub const FALSE: Self = Self { pred: Pred::True, not: true };
}

/// `c[0x3][R2+0x10]`: the byte address is `index + offset`, wrapping at 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstRef {
    pub bank: u8,
    /// [`Reg::Zero`] when there is none.
    pub index: Reg,
    pub offset: i32,
}

/// Where a source's bits come from. The operation says whether 32 or 64 are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// Never [`Reg::Zero`], which becomes `Imm(0)`.
    Reg(Reg),
    /// The bits of the operand in its own type and width: `1.5` in a `DADD` is all 64 bits of the double,
    /// and `-0x1` is `0xffff_ffff` in a 32-bit operand. Code addresses (`32@lo(f + .L_x_0@srel)`) are these too.
    Imm(u64),
    Const(ConstRef),
    /// `32@lo(table)`, `32@hi(table)`: half of an address that is known only once data is placed.
    Address(RelocationTarget, Half),
}

/// A source operand. `abs` applies before `neg`. A modifier is set only where the operation says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Src {
    pub value: Value,
    /// `-R0`. Floats: flips the sign, so `-RZ` is -0.0. Integers: `!x + 1`, and the 1 takes part in carries.
    pub neg: bool,
    /// `|R0|`, floats only.
    pub abs: bool,
    /// `~R0`, integers only, never with `neg`.
    pub not: bool,
}

impl Src {
    pub const ZERO: Self = Self::plain(Value::Imm(0));

    pub const fn plain(value: Value) -> Self {
        Self { value, neg: false, abs: false, not: false }
    }
}

impl From<Reg> for Src {
    fn from(reg: Reg) -> Self {
        if reg == Reg::Zero { Self::ZERO } else { Self::plain(Value::Reg(reg)) }
    }
}

/// A memory address: `base * scale + uniform + offset`.
///
/// Global and generic addresses have 64 bits, and `uniform` is then a pair. Shared and local addresses have
/// 32 and wrap. Descriptors (`desc[UR4]`) only tune caches and are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// [`Reg::Zero`] when there is none.
    pub base: Reg,
    /// Whether `base` is a pair (`[R2.64]`, or `[R2]` under `.E`). If not, it is zero-extended (`[R2.U32+UR4]`).
    pub wide_base: bool,
    /// 1, or 4, 8 or 16 for `[R2.X4]` and so on.
    pub scale: u8,
    /// [`Reg::Zero`] when there is none.
    pub uniform: Reg,
    pub offset: i32,
}

/// An instruction of the same function, by byte offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

/// Bytes in every instruction.
pub const INSTRUCTION_BYTES: u32 = 16;

impl Label {
    /// Its position in [`crate::Code::instructions`].
    #[inline]
    pub fn index(self) -> usize {
        (self.0 / INSTRUCTION_BYTES) as usize
    }
}

/// What `S2R`, `S2UR`, `CS2R` and `CS2UR` read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpecialReg {
    /// `SR_TID.X`
    ThreadId(Axis),
    /// `SR_CTAID.X`
    BlockId(Axis),
    /// `SR_LANEID`
    LaneId,
    /// `SR_EQMASK`: the lane's own bit.
    EqMask,
    /// `SR_LTMASK`: the bits of lower lanes.
    LtMask,
    LeMask,
    GtMask,
    GeMask,
    /// `SR_CLOCKLO`, `SR_CLOCKHI`. A 64-bit read of the low half gives both.
    Clock(Half),
    /// `SR_GLOBALTIMERLO`, `SR_GLOBALTIMERHI`, in nanoseconds.
    GlobalTimer(Half),
    /// `SR_CgaCtaId`: the block's rank in its cluster, so 0.
    ClusterRank,
    /// `SR_CgaSize`: 0 outside a cluster.
    ClusterSize,
    /// `SR_SWINHI`: high word of the generic address of shared offset 0. The low word is 0.
    SharedWindowHigh,
    /// `SR_LMEMHIOFF`: the lowest value that R1 may take.
    StackLimit,
    /// `SR_SMEMSZ`: all the block's shared memory, the reserved part included.
    SharedSize,
    /// `SR_VIRTUALSMID`: `%smid`.
    MultiprocessorId,
    /// `SR_VIRTID`: `%warpid` in bits 8 to 14, the lane in bits 0 to 4.
    VirtualId,
    /// `SR_VIRTCFG`: `%nwarpid` in bits 8 to 15.
    VirtualConfig,
}
