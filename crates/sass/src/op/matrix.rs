//! Tensor-core instructions. Fragments are laid out over lanes and registers as PTX's `mma` documents.

use crate::{Address, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    F16,
    Bf16,
    Tf32,
    F32,
    F64,
    E4m3,
    E5m2,
    U4,
    S4,
    U8,
    S8,
    S32,
    /// `BMMA.AND.POPC`: bits, whose product is their AND.
    BitAnd,
    /// `BMMA.XOR.POPC`
    BitXor,
}

/// A is `m` by `k`, B is `k` by `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub m: u8,
    pub n: u8,
    pub k: u16,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MatrixOp {
    /// `HMMA.16816.F32.BF16 R0, R4, R8, R0`, `IMMA.16832.S8.S8`, `DMMA.884`, `QMMA`: `A * B + C`, with A by rows and
    /// B by columns. `accumulator` is the type of C and the result. `saturate` clamps an integer result.
    MulAdd {
        dst: Reg,
        a: Reg,
        b: Reg,
        c: Reg,
        shape: Shape,
        a_type: Element,
        b_type: Element,
        accumulator: Element,
        saturate: bool,
    },
    /// `LDSM.16.MT88.4 R0, [R4]`: PTX's `ldmatrix`, for 1, 2 or 4 matrices of 8 by 8 16-bit values in shared memory.
    Load { dst: Reg, address: Address, count: u8, transpose: bool },
    /// `STSM.16.M88.4 [R4], R0`: PTX's `stmatrix`.
    Store { src: Reg, address: Address, count: u8, transpose: bool },
    /// `MOVM.16.MT88 R0, R1`: PTX's `movmatrix`.
    Transpose { dst: Reg, src: Reg },
    /// `MOVM.U4TO8.M832 R0, R2`, from sm_100: an 8 by 32 fragment of unsigned 4-bit values, as one of bytes in a
    /// pair. Code widens both factors of a product so, and any order within a row then gives the same result.
    WidenNibbles { dst: Reg, src: Reg },
}
