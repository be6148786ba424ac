//! Integer comparisons, and operations on predicates.

use super::IntType;
use crate::{Pred, PredSrc, Reg, Src};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BoolOp {
    And,
    Or,
    Xor,
}

/// The `.AND ..., P1` of a comparison: the result is `test op with`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Combine {
    pub op: BoolOp,
    pub with: PredSrc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntCompare {
    False,
    Lt,
    Eq,
    Le,
    Gt,
    Ne,
    Ge,
    True,
}

/// An input of `PLOP3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BoolSrc {
    Pred(PredSrc),
    /// `R5.SIGN`: bit 31.
    Sign(Src),
}

#[derive(Clone, Debug, PartialEq)]
pub enum PredicateOp {
    /// `ISETP.LT.U32.AND P0, P1, R0, R1, PT`: `dsts` get `test` and `!test`, each through `combine`.
    ///
    /// With `.EX`, `lower` is the outcome for the lower words, and stands for the test when `a == b`.
    Compare {
        dsts: [Pred; 2],
        a: Src,
        b: Src,
        compare: IntCompare,
        ty: IntType,
        combine: Combine,
        lower: Option<PredSrc>,
    },
    /// `PLOP3.LUT P0, P1, P2, P3, PT, 0x80, 0x0`: each destination gets bit `4a + 2b + c` of its table.
    Logic { dsts: [Pred; 2], srcs: [BoolSrc; 3], tables: [u8; 2] },
    /// `P2R.B1 R0, PR, R1, 0x7f`: `base`, except that bit `8 * byte + i` is predicate `i` for each bit `i` of
    /// `mask`, which is below 0x80. `uniform` picks `UP0` and up (`UP2UR`).
    Pack { dst: Reg, base: Src, mask: u8, byte: u8, uniform: bool },
    /// `R2P PR, R0.B1, 0x7f`: predicate `i` gets bit `8 * byte + i` of `src`, for each bit `i` of `mask`.
    Unpack { src: Src, mask: u8, byte: u8, uniform: bool },
}
