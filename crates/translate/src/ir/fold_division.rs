//! Division by `warpSize`. It is a constant only to ptxas, which divides by it as by any number: from a reciprocal, with
//! two corrections.

use super::{Approximation, IntOp, Op, Relation, Type, Value};

/// The steps that make the reciprocal, where they are exact on every GPU.
pub(super) fn convert(op: Op, ty: Type, x: Value<'_>) -> Option<Value<'_>> {
    let bits = u32::try_from(x.constant()?).ok().filter(|_| ty == Type::I32 && x.ty() == Type::I32)?;
    let single = f32::from_bits(bits);
    let result = match op {
        Op::IntToFloat { .. } if bits < 1 << 24 => (bits as f32).to_bits(),
        Op::Approximate(Approximation::Reciprocal) if bits << 9 == 0 && (1.0..1e9).contains(&single) => {
            single.recip().to_bits()
        }
        Op::FloatToInt { .. } if (0.0..2e9).contains(&single) => single as u32,
        _ => return None,
    };
    Some(x.builder.word(result))
}

/// The first correction, for a power of two. The estimate is at most one too low, so this makes it exact.
pub(super) fn correction<'b>(
    condition: Value<'b>,
    then: Value<'b>,
    otherwise: Value<'b>,
) -> Option<Value<'b>> {
    let [rest, divisor] = condition.args_of(Op::Compare(Relation::Uge))?;
    let divisor = divisor.constant().filter(|n| n.is_power_of_two() && rest.ty() == Type::I32)?;
    let [x, y] = rest.args_of(Op::Int(IntOp::Add))?;
    [(x, y), (y, x)].into_iter().find_map(|(dividend, product)| {
        let (estimate, factor) = scaled(product);
        let (wide, reciprocal) = estimate.args_of::<1>(Op::High)?[0].with_constant(IntOp::Mul)?;
        let divides = wide.args_of(Op::ZeroExtend) == Some([dividend])
            && reciprocal + 1 == (1 << 32) / divisor
            && factor.wrapping_add(divisor as u32) == 0;
        match then.with_constant(IntOp::Add).filter(|&(same, _)| divides && same == otherwise)? {
            (_, 1) if otherwise == estimate => Some(dividend >> u64::from(divisor.trailing_zeros())),
            (_, step) if otherwise == rest && step == factor.into() => Some(dividend & (divisor - 1)),
            _ => None,
        }
    })
}

/// A word as another times a constant.
fn scaled(value: Value<'_>) -> (Value<'_>, u32) {
    let shifted = || value.with_constant(IntOp::Shl).map(|(inner, by)| (inner, 1 << (by % 32)));
    let (inner, factor) = value.with_constant(IntOp::Mul).or_else(shifted).unwrap_or((value, 1));
    match inner.args_of(Op::Int(IntOp::Sub)) {
        Some([zero, negated]) if zero.is(0) => (negated, (factor as u32).wrapping_neg()),
        _ => (inner, factor as u32),
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Approximation, Builder, Function, Op, Relation, Type};

    #[test]
    fn ptxas_s_division_by_32_is_a_shift_and_a_mask() {
        let b = Builder::new(Function::new(), None);
        let (x, divisor) = (b.emit(Op::Parameter(0), Type::I32, &[]), b.word(32));
        let step = |value: crate::ir::Value<'_>, op| b.value(value.unary(op, Type::I32).id);
        let reciprocal =
            step(step(divisor, Op::IntToFloat { signed: false }), Op::Approximate(Approximation::Reciprocal));
        let first = step(reciprocal + 0x0fff_fffe, Op::FloatToInt { signed: false });
        let better = first + (first.to(Type::I64) * (-first * divisor).to(Type::I64)).high();
        let mut quotient = (better.to(Type::I64) * x.to(Type::I64)).high();
        let mut rest = quotient * -divisor + x;
        for _ in 0..2 {
            let is_short = rest.compare(Relation::Uge, divisor);
            (quotient, rest) =
                (is_short.select(quotient + 1, quotient), is_short.select(rest - divisor, rest));
        }
        assert!([quotient, rest] == [x >> 5, x & 31]);
    }
}
