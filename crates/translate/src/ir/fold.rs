//! Local simplification. LLVM does far more, later; these rules expose the constants and patterns that
//! redden's own passes look for.

use super::{
    Builder, FloatOp, Format, IntOp, IntUnary, Op, Operand, Outcomes, Relation, Special, Type, Value,
    fold_division, fold_pairs,
};

pub(super) fn fold<'b>(b: &'b Builder, op: Op, ty: Type, args: &[Value<'b>]) -> Option<Value<'b>> {
    let number = |bits: u64| Some(b.constant(ty, bits));
    match (op, args) {
        (Op::Int(op), &[x, y]) => int(op, x, y),
        (Op::Compare(relation), &[x, y]) => compare(relation, x, y),
        (Op::Select, &[condition, x, y]) => {
            select(condition, x, y).or_else(|| fold_division::correction(condition, x, y))
        }
        (Op::IntUnary(op), &[x]) => {
            let (bits, unused) = (x.constant()?, 64 - ty.bits());
            number(match op {
                IntUnary::Abs => ty.signed(bits).unsigned_abs(),
                IntUnary::PopCount => bits.count_ones().into(),
                IntUnary::LeadingZeros => (bits.leading_zeros() - unused).into(),
                IntUnary::Reverse => bits.reverse_bits() >> unused,
            })
        }
        (Op::ZeroExtend, &[x]) => number(x.constant()?),
        (Op::SignExtend, &[x]) => number(x.ty().signed(x.constant()?) as u64),
        (Op::Truncate, &[x]) => fold_pairs::truncate(x, ty),
        (Op::High, &[x]) => fold_pairs::high(x),
        (Op::HighBeside, &[x, _]) if x.op() != Op::Int(IntOp::Add) => fold_pairs::high(x),
        (Op::Pair, &[low, high]) => fold_pairs::pair(low, high),
        (Op::Word(index), &[x]) => (x.op() == Op::Gather).then(|| x.arg(index.into())),
        (Op::Gather, &[first, ..]) => {
            let [whole] = first.args_of(Op::Word(0)).filter(|[whole]| whole.ty() == ty)?;
            args.iter()
                .zip(0..)
                .all(|(word, at)| word.args_of(Op::Word(at)) == Some([whole]))
                .then_some(whole)
        }
        (Op::FunnelLeft | Op::FunnelRight, &[high, low, amount]) => {
            funnel(op == Op::FunnelLeft, high, low, amount)
        }
        (Op::Permute, &[low, high, selector]) => permute(low, high, selector.constant()? as u32),
        (Op::AddWithCarries, &[x, y, z, first, second]) => (first.is(0) && second.is(0)).then(|| x + y + z),
        (Op::Negate(format), &[x]) => match x.constant() {
            Some(bits) => number(bits ^ format.sign()),
            None => x.args_of(op).map(|[inner]| inner),
        },
        // This is how SASS negates. The narrower formats wait for `passes::nans`.
        (Op::Float(FloatOp::Add, mode), &[x, y]) if mode == Format::F64.nearest() => {
            let zero = mode.format.sign();
            if x.is(zero) { Some(y) } else { y.is(zero).then_some(x) }
        }
        (Op::FloatResize, &[x]) if x.is(x.format().sign()) => number(1 << (ty.bits() - 1)),
        (Op::IntToFloat { .. } | Op::Approximate(_) | Op::FloatToInt { .. }, &[x]) => {
            fold_division::convert(op, ty, x)
        }
        (Op::AnyNan, &[x]) => x.constant().map(|_| x),
        (Op::RoundedUp, &[directed, nearest]) => (directed == nearest).then_some(nearest),
        (Op::Magnitude(format), &[x]) => number(x.constant()? & !format.sign()),
        (Op::FloatCompare(Outcomes(0), _), _) => number(0),
        (Op::FloatCompare(Outcomes(15), _), _) => number(1),
        (Op::Load(..), &[enabled, _]) => enabled.is(0).then(|| b.undefined(ty)),
        _ => None,
    }
}

fn int<'b>(op: IntOp, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    use IntOp::*;
    let ty = x.ty();
    match (x.constant(), y.constant()) {
        (Some(m), Some(n)) => Some(evaluate(op, ty, m, n).like(x)),
        (Some(_), None) if op.commutes() => Some(y.int(op, x)),
        (Some(0), None) if op != Sub => Some(x),
        (_, Some(n)) => with_constant(op, x, n),
        _ if x == y && matches!(op, Sub | Xor) => Some(0.like(x)),
        _ if x == y && matches!(op, And | Or | Umin | Umax | Smin | Smax) => Some(x),
        _ if matches!(op, Shl | Lshr | Ashr) => without_turns(y).map(|amount| x.int(op, amount)),
        _ if op == Add => {
            let negated = |value: Value<'b>| value.args_of::<2>(Op::Int(Sub)).filter(|[zero, _]| zero.is(0));
            negated(y).map(|[_, y]| x - y).or_else(|| negated(x).map(|[_, x]| y - x))
        }
        _ => None,
    }
}

/// A shift's amount without whole multiples of the width. LLVM 19 takes a shift by `32 - n` for a field of `n`
/// bits, and picks an instruction that gives 0 for 32.
fn without_turns(amount: Value<'_>) -> Option<Value<'_>> {
    let width = u64::from(amount.ty().bits());
    let is_turns = |value: Value<'_>| value.constant().is_some_and(|n| n != 0 && n % width == 0);
    match amount.op() {
        Op::Int(IntOp::And) if amount.arg(1).is(width - 1) => Some(amount.arg(0)),
        Op::Int(IntOp::Add) if is_turns(amount.arg(1)) => Some(amount.arg(0)),
        Op::Int(IntOp::Sub) if is_turns(amount.arg(0)) => Some(-amount.arg(1)),
        _ => None,
    }
}

fn with_constant(op: IntOp, x: Value<'_>, n: u64) -> Option<Value<'_>> {
    use IntOp::*;
    let ty = x.ty();
    match op {
        Add | Sub | Or | Xor | Shl | Lshr | Ashr | Umax if n == 0 => Some(x),
        Mul | And | Umin if n == 0 => Some(0.like(x)),
        Or if n == ty.ones() => Some(n.like(x)),
        Shl | Lshr | Ashr if n >= ty.bits().into() => Some(x.int(op, n % u64::from(ty.bits()))),
        Sub => Some(x + n.wrapping_neg()),
        Mul if n.is_power_of_two() => Some(x << u64::from(n.trailing_zeros())),
        Mul if n == ty.ones() => Some(-x),
        And if possible_bits(x, 4) & !n == 0 => Some(x),
        And if possible_bits(x, 4) & n == 0 => Some(0.like(x)),
        Umin if possible_bits(x, 4) <= n => Some(x),
        Add | And | Or | Xor => x.with_constant(op).map(|(inner, m)| inner.int(op, evaluate(op, ty, m, n))),
        _ => None,
    }
}

fn evaluate(op: IntOp, ty: Type, m: u64, n: u64) -> u64 {
    let amount = n % u64::from(ty.bits());
    match op {
        IntOp::Add => m.wrapping_add(n),
        IntOp::Sub => m.wrapping_sub(n),
        IntOp::Mul => m.wrapping_mul(n),
        IntOp::And => m & n,
        IntOp::Or => m | n,
        IntOp::Xor => m ^ n,
        IntOp::Shl => m << amount,
        IntOp::Lshr => m >> amount,
        IntOp::Ashr => (ty.signed(m) >> amount) as u64,
        IntOp::Umin => m.min(n),
        IntOp::Umax => m.max(n),
        IntOp::Smin => ty.signed(m).min(ty.signed(n)) as u64,
        IntOp::Smax => ty.signed(m).max(ty.signed(n)) as u64,
    }
}

/// The bits that may be set, as far as `depth` levels of operands tell.
fn possible_bits(x: Value<'_>, depth: u32) -> u64 {
    let of = |index| possible_bits(x.arg(index), depth - 1);
    match x.op() {
        Op::Const(bits) => bits,
        Op::Special(Special::LaneId) => 31,
        Op::Special(Special::ThreadId(_)) => 1023,
        _ if depth == 0 => x.ty().ones(),
        Op::Int(IntOp::And) => of(0) & of(1),
        Op::Int(IntOp::Or | IntOp::Xor) => of(0) | of(1),
        Op::Select => of(1) | of(2),
        Op::ZeroExtend => of(0),
        _ => x.ty().ones(),
    }
}

fn compare<'b>(relation: Relation, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    use Relation::*;
    let holds = |m: u64, n: u64| {
        let signed = relation != relation.unsigned();
        let order = if signed { x.ty().signed(m).cmp(&x.ty().signed(n)) } else { m.cmp(&n) };
        match relation {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
        }
    };
    let truth = |holds| Some(x.builder.truth(holds));
    match (x.constant(), y.constant()) {
        (Some(m), Some(n)) => truth(holds(m, n)),
        (Some(_), None) => Some(y.compare(relation.swapped(), x)),
        (None, Some(n)) => {
            let greatest = possible_bits(x, 4);
            let ordered = !matches!(relation, Eq | Ne);
            if greatest <= x.ty().ones() >> 1
                && (ordered || n > greatest)
                && holds(0, n) == holds(greatest, n)
            {
                return truth(holds(0, n));
            }
            // A predicate that went through a register comes back as itself.
            let [condition, a, b] = x.args_of(Op::Select)?;
            (a.constant().is_some() && b.constant().is_some())
                .then(|| condition.select(a.compare(relation, y), b.compare(relation, y)))
        }
        (None, None) => (x == y).then(|| x.builder.truth(holds(0, 0))),
    }
}

fn select<'b>(condition: Value<'b>, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    if x == y || condition.is(1) || y.op() == Op::Undefined {
        return Some(x);
    }
    if condition.is(0) || x.op() == Op::Undefined {
        return Some(y);
    }
    if let Some(opposite) = condition.complemented() {
        return Some(opposite.select(y, x));
    }
    if let (Type::I1, Some(then), Some(_)) = (x.ty(), x.constant(), y.constant()) {
        return Some(if then == 1 { condition } else { !condition });
    }
    let (x_here, y_here) = (x.given(condition, true), y.given(condition, false));
    (x_here != x || y_here != y).then(|| condition.select(x_here, y_here))
}

impl<'b> Value<'b> {
    /// What this value is where `condition` is known to be `holds`.
    pub fn given(self, condition: Self, holds: bool) -> Self {
        if let Some(opposite) = condition.complemented() {
            return self.given(opposite, !holds);
        }
        match self.args_of(Op::Select) {
            Some([tested, then, otherwise]) if tested == condition => [otherwise, then][usize::from(holds)],
            _ => self,
        }
    }
}

fn funnel<'b>(left: bool, high: Value<'b>, low: Value<'b>, amount: Value<'b>) -> Option<Value<'b>> {
    let (kept, filler) = if left { (high, low) } else { (low, high) };
    let shift = |value: Value<'b>, left: bool, by: Value<'b>| if left { value << by } else { value >> by };
    if filler.is(0) {
        return Some(shift(kept, left, amount));
    }
    match amount.constant()? % 32 {
        0 => Some(kept),
        by if kept.is(0) || (kept.constant().is_some() && filler.constant().is_some()) => {
            Some(shift(kept, left, amount) | shift(filler, !left, (32 - by).like(amount)))
        }
        _ => None,
    }
}

/// Turns the permutations that only extract or join fields into those operations, which LLVM sees through.
fn permute<'b>(low: Value<'b>, high: Value<'b>, selector: u32) -> Option<Value<'b>> {
    let picks: [u32; 4] = std::array::from_fn(|byte| selector >> (4 * byte) & 15);
    let source = |pick: u32| if pick & 4 == 0 { low } else { high };
    let field = |pick: u32, bytes: u32, signed| source(pick).field(8 * (pick & 3), 8 * bytes, signed);
    let byte = |pick: u32| if pick < 8 { field(pick, 1, false) } else { field(pick, 1, true) >> 24 };
    let is_zero = |pick: u32| source(pick).is(0);
    let is_half = |at: usize| picks[at] < 8 && picks[at] % 4 < 3 && picks[at + 1] == picks[at] + 1;
    let first = picks[0];

    if picks == [0, 1, 2, 3] || picks == [4, 5, 6, 7] {
        return Some(source(first));
    }
    for bytes in [1, 2] {
        let (rest, sign) = (&picks[bytes as usize..], (first + bytes - 1) | 8);
        if first < 8 && (bytes == 1 || is_half(0)) {
            if rest.iter().all(|&pick| is_zero(pick)) {
                return Some(field(first, bytes, false));
            }
            if rest.iter().all(|&pick| pick == sign) {
                return Some(field(first, bytes, true));
            }
        }
    }
    if is_half(2) && is_zero(picks[0]) && is_zero(picks[1]) {
        return Some(field(picks[2], 2, false) << 16);
    }
    if is_half(0) && is_half(2) && first.is_multiple_of(2) && picks[2].is_multiple_of(2) {
        return Some(field(first, 2, false).to(Type::I16).pair(field(picks[2], 2, false).to(Type::I16)));
    }
    // Constants and a lone byte need no permutation.
    let mut variable = picks.iter().filter(|&&pick| source(pick).constant().is_none());
    (variable.next().is_none_or(|&pick| pick < 8) && variable.next().is_none())
        .then(|| (1..4).fold(byte(first), |word, at| word | byte(picks[at]) << (8 * at as u64)))
}
