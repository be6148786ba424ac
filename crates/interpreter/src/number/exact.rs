//! Sums and products, exact enough to be rounded once to any format.

use super::{Class, F64, Finite};
use redden_sass::op::Rounding;

/// `a * b * 2^scale`, exactly.
#[inline]
pub fn mul(a: Class, b: Class, scale: i32) -> Class {
    match (a, b) {
        (Class::Finite(a), Class::Finite(b)) => Class::Finite(Finite {
            negative: a.negative != b.negative,
            significand: a.significand * b.significand,
            exponent: a.exponent + b.exponent + scale,
        }),
        (Class::Infinite { negative }, Class::Infinite { negative: other }) => {
            Class::Infinite { negative: negative != other }
        }
        (Class::Infinite { negative }, Class::Finite(other))
        | (Class::Finite(other), Class::Infinite { negative })
            if other.significand != 0 =>
        {
            Class::Infinite { negative: negative != other.negative }
        }
        _ => Class::Nan,
    }
}

/// `a + b`. The rounding decides only the sign of a sum that cancels.
#[inline]
pub fn add(a: Class, b: Class, rounding: Rounding) -> Class {
    match (a, b) {
        (Class::Finite(a), Class::Finite(b)) => Class::Finite(add_finite(a, b, rounding)),
        (Class::Infinite { .. }, Class::Finite(_)) => a,
        (Class::Finite(_), Class::Infinite { .. }) => b,
        _ if a == b => a,
        _ => Class::Nan,
    }
}

#[inline]
pub fn fma(a: Class, b: Class, c: Class, rounding: Rounding) -> Class {
    add(mul(a, b, 0), c, rounding)
}

/// Significands have at most 106 bits. With the larger term at the top of 126, the smaller loses bits only
/// when it is too small to cancel much, and then a sticky one far below the rounding stands for them.
#[inline]
fn add_finite(a: Finite, b: Finite, rounding: Rounding) -> Finite {
    let exponent = match (a.significand, b.significand) {
        (0, 1..) => return b,
        (1.., 0) => return a,
        _ => a.magnitude().max(b.magnitude()) - 125,
    };
    let aligned = |term: Finite| {
        let sticky =
            term.significand != 0 && term.exponent + (term.significand.trailing_zeros() as i32) < exponent;
        let size = term.in_units(exponent, Rounding::Zero) as i128 | i128::from(sticky);
        if term.negative { -size } else { size }
    };
    let sum = aligned(a) + aligned(b);
    let zero_is_negative = if a.negative == b.negative { a.negative } else { rounding == Rounding::Down };
    Finite { negative: sum < 0 || (sum == 0 && zero_is_negative), significand: sum.unsigned_abs(), exponent }
}

/// The NaN that an operation on doubles gives: that of its second operand, else its third, else its first.
pub fn double_nan(operands: &[u64]) -> u64 {
    let mut by_priority = operands.iter().skip(1).chain(operands.first());
    by_priority.find(|&&bits| F64.is_nan(bits)).map_or(F64.nan(), |bits| bits | F64.quiet_bit())
}
