//! Loads, stores, fences and asynchronous copies.

use crate::{Address, ConstRef, Pred, PredSrc, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// `LD`, `ST`, `ATOM`: the address says which of the others it is in.
    Generic,
    Global,
    Shared,
    Local,
}

/// How much is moved. Narrow loads are extended to 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    U8,
    S8,
    U16,
    S16,
    B32,
    B64,
    B128,
}

impl Size {
    #[inline]
    pub fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 => 2,
            Self::B32 => 4,
            Self::B64 => 8,
            Self::B128 => 16,
        }
    }
}

/// The threads that an access or fence is coherent with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// `.CTA`, `.SM`
    Block,
    /// `.GPU`
    Device,
    /// `.SYS`
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// `.CONSTANT`: nothing writes this memory while the kernel runs.
    Constant,
    /// An ordinary access. Volatile shared and local accesses look like this too.
    Weak,
    /// `.STRONG.GPU`, `.MMIO`: a relaxed atomic or volatile access.
    Strong(Scope),
}

#[derive(Clone, Debug, PartialEq)]
pub enum MemoryOp {
    /// `LDG.E.64 R0, desc[UR4][R2.64+0x8]`, `LDS.U8 R0, [R1.X4+UR4]`, `LDL`, `LD`.
    Load { dst: Reg, address: Address, space: Space, size: Size, order: Order },
    /// `STG.E [R2.64], R0`, `STS`, `STL`, `ST`.
    Store { src: Reg, address: Address, space: Space, size: Size, order: Order },
    /// `LDG.E.ENL2.256 R4, R8, desc[UR4][R2.64]`: 32 global bytes, into two runs of four registers, lower
    /// addresses first.
    Load256 { dsts: [Reg; 2], address: Address, order: Order },
    /// `STG.E.ENL2.256 desc[UR4][R2.64], R4, R8`.
    Store256 { srcs: [Reg; 2], address: Address, order: Order },
    /// `LDC.U8 R0, c[0x3][R1+0x4]`, `ULDC.64`, `LDCU.128`.
    LoadConstant { dst: Reg, from: ConstRef, size: Size },
    /// `QSPC.E.S P0, RZ, [R2]`: whether a generic address lies in `space`.
    InSpace { pred: Pred, address: Address, space: Space },
    /// `MEMBAR.SC.GPU` (`sequential`), `MEMBAR.ALL.CTA` (acquire and release).
    Fence { scope: Scope, sequential: bool },
    /// `CCTL.IVALL`: drops the first-level cache, which makes the strong load before it an acquire.
    Invalidate,
    /// `LDGSTS.E.128.ZFILL [R0], [R2.64], P0`: copies from global to shared memory, now or by the next wait.
    ///
    /// If `read` is false nothing is read and zeros are written. With `partial` (`.ZFILL`) the low bits of
    /// `global`, modulo the size, are not address but the number of bytes at the end to zero instead of reading.
    AsyncCopy { shared: Address, global: Address, size: Size, read: PredSrc, partial: bool },
    /// `LDGDEPBAR`, `DEPBAR.LE SB0, 0x1`, `FENCE.VIEW.ASYNC`, `ERRBAR`, `CCTL.E.PF2 [R2]`: a prefetch, a profiler event, or a
    /// wait for the thread's own accesses. It does nothing in an engine that completes each access in order.
    Hint,
}
