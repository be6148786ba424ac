//! Reading the last step of Newton's method, which is two multiply-adds:
//!
//! ```text
//! residual = target - other * estimate
//! result   = estimate + factor * residual
//! ```
//!
//! It converges on `target / other`, and where `other` is the estimate itself, on the square root of `target`. ptxas puts
//! the negations wherever it likes.

use crate::ir::{FloatOp, Op, Rounding, Routine, Value};

/// What an iteration converges on.
pub(super) struct Limit<'b> {
    pub exact: Value<'b>,
    /// The operand that decides whether the slow path is needed.
    pub awkward_operand: Value<'b>,
}

/// A value without its negations.
#[derive(Clone, Copy)]
struct Signed<'b> {
    bare: Value<'b>,
    is_negated: bool,
}

impl<'b> Signed<'b> {
    fn of(value: Value<'b>) -> Self {
        let minus_zero = value.format().sign();
        match value.op() {
            Op::Negate(_) => {
                let inner = Self::of(value.arg(0));
                Self { is_negated: !inner.is_negated, ..inner }
            }
            // A residual is negated by an addition that flushes, though it is never denormal.
            Op::Float(FloatOp::Add, _) if value.arg(1).is(minus_zero) => Self::of(value.arg(0)),
            Op::Float(FloatOp::Add, _) if value.arg(0).is(minus_zero) => Self::of(value.arg(1)),
            _ => Self { bare: value, is_negated: false },
        }
    }
}

/// The terms of `target - other * estimate`.
struct Residual<'b> {
    target: Value<'b>,
    other: Value<'b>,
}

impl<'b> Residual<'b> {
    fn read(value: Value<'b>, estimate: Signed<'b>) -> Option<Self> {
        let residual = Signed::of(value);
        let [x, y, addend] =
            residual.bare.args_of(Some(residual.bare.op()).filter(|&op| is_plain_fma(op))?)?;
        let orders = [(Signed::of(x), y), (Signed::of(y), x)];
        let (used, other) = orders.into_iter().find(|(used, _)| used.bare == estimate.bare)?;
        let product_is_subtracted = residual.is_negated ^ used.is_negated ^ estimate.is_negated;
        let target = negated_if(residual.is_negated, addend);
        Some(Self { target, other: negated_if(!product_is_subtracted, other) })
    }
}

fn negated_if(condition: bool, value: Value<'_>) -> Value<'_> {
    if condition { value.negate() } else { value }
}

pub(super) fn is_plain_fma(op: Op) -> bool {
    matches!(op, Op::Float(FloatOp::Fma, mode) if mode.rounding == Rounding::Nearest && !mode.flush)
}

/// `step` is the operands of the last multiply-add. Either of its factors may be the residual.
pub(super) fn limit<'b>(routine: Routine, step: &[Value<'b>]) -> Option<Limit<'b>> {
    let (estimate, mode) = (Signed::of(step[2]), step[2].format().nearest());
    step[..2].iter().find_map(|&factor| {
        let Residual { target, other } = Residual::read(factor, estimate)?;
        match routine {
            Routine::Sqrt if other != step[2] => None,
            Routine::Sqrt => {
                Some(Limit { exact: Value::float(FloatOp::Sqrt, mode, &[target]), awkward_operand: target })
            }
            Routine::Reciprocal if !target.is(mode.format.one()) => None,
            // This is only the reciprocal on the way to a quotient.
            Routine::Divide if matches!(estimate.bare.op(), Op::Approximate(_)) => None,
            Routine::Reciprocal | Routine::Divide => Some(Limit {
                exact: Value::float(FloatOp::Div, mode, &[target, other]),
                awkward_operand: Signed::of(if other.constant().is_some() { target } else { other }).bare,
            }),
        }
    })
}
