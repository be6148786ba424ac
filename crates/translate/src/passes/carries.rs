//! Additions and comparisons that SASS does a word at a time become single 64-bit operations.

use super::simplify;
use crate::ir::{Function, Op, Relation, Type, Value, rewrite};

/// Joins each high word with the low word whose carry or outcome it takes.
pub(super) fn join(function: &mut Function) {
    rewrite(function, |inst| match (inst.op, inst.args) {
        (Op::AddWithCarries, &[x, y, z, first, second]) if inst.ty == Type::I32 => {
            let (first, second) = if first.is(0) { (second, first) } else { (first, second) };
            wide_sum([x, y, z], first, second).or_else(|| wide_sum([x, y, z], second, first))
        }
        (Op::CompareHigh(relation), &[x, y, lower]) => {
            let [low_x, low_y] = lower
                .args_of(Op::Compare(relation.unsigned()))
                .or_else(|| lower.args_of(Op::Compare(relation.unsigned().swapped())).map(|[y, x]| [x, y]))?;
            // Either side of a test for equality may have been put first.
            let is_crossed =
                relation == relation.swapped() && x.constant().is_some() && low_y.constant().is_some();
            let [low_x, low_y] = if is_crossed { [low_y, low_x] } else { [low_x, low_y] };
            (low_x.ty() == Type::I32 && x.ty() == Type::I32)
                .then(|| low_x.pair(x).compare(relation, low_y.pair(y)))
        }
        _ => None,
    });
}

fn wide_sum<'b>(highs: [Value<'b>; 3], carry: Value<'b>, second_carry: Value<'b>) -> Option<Value<'b>> {
    let Op::Carry { count: 1, negated } = carry.op() else { return None };
    let args @ [low_sum, x, y, z, carry_in, second_carry_in] = carry.args_of(carry.op())?;
    let (lows, is_negated) = ([x, y, z], |index: usize| negated >> index & 1 == 1);
    let terms = (0..3).filter(|&index| is_negated(index) || !lows[index].is(0)).count();
    let carries_once = terms <= 2 && negated.count_ones() <= 1 && second_carry.is(0);
    let takes_both =
        second_carry.args_of(Op::Carry { count: 2, negated }) == Some(args) && negated.count_ones() <= 1;
    if low_sum.ty() != Type::I32 || !carry_in.is(0) || !second_carry_in.is(0) || !(carries_once || takes_both)
    {
        return None;
    }

    // Any matching of high words to low ones gives the same sum, but one of them finds the values of the source.
    let high = |low: usize, at: usize| if is_negated(low) { !highs[at] } else { highs[at] };
    let orders = [[2, 1, 0], [1, 2, 0], [2, 0, 1], [1, 0, 2], [0, 2, 1], [0, 1, 2]];
    let fit = |order: &[usize; 3]| (0..3).map(|low| kinship(lows[low], high(low, order[low]))).sum::<u32>();
    let order = orders.into_iter().max_by_key(fit)?;
    let sum = (0..3).fold(carry.builder.constant(Type::I64, 0), |sum, low| {
        let term = lows[low].pair(high(low, order[low]));
        if is_negated(low) { sum - term } else { sum + term }
    });
    Some(carry.builder.emit(Op::HighBeside, Type::I32, &[sum, low_sum]))
}

/// How likely two words are to be halves of one value.
fn kinship<'b>(low: Value<'b>, high: Value<'b>) -> u32 {
    match (low.op(), high.op()) {
        _ if low.pairs_with(high) => 4,
        (Op::Const(0), Op::Const(0)) => 4,
        (Op::Const(0), _) => 0,
        (Op::Const(_), Op::Const(_))
        | (Op::Phi, Op::Phi)
        | (Op::Select, Op::Select)
        | (Op::Word(_), Op::Word(_)) => 3,
        _ => 1,
    }
}

/// What could not be joined becomes ordinary arithmetic.
pub(super) fn expand(function: &mut Function) {
    simplify(function);
    rewrite(function, |inst| match (inst.op, inst.args) {
        (Op::HighBeside, &[whole, _]) => Some(whole.high()),
        (Op::AddWithCarries, &[x, y, z, first, second]) => {
            Some(x + y + z + first.to(inst.ty) + second.to(inst.ty))
        }
        (Op::CompareHigh(relation), &[x, y, lower]) => {
            Some(x.equals(y).select(lower, x.compare(relation, y)))
        }
        (Op::Carry { count, negated }, &[_, x, y, z, first, second]) => {
            Some(carries_out([x, y, z], negated, [first, second], count))
        }
        _ => None,
    });
}

fn carries_out<'b>(terms: [Value<'b>; 3], negated: u8, carries: [Value<'b>; 2], count: u8) -> Value<'b> {
    let (b, ty) = (terms[0].builder, terms[0].ty());
    let (mut added, mut taken) = (Vec::new(), Vec::new());
    for (index, term) in terms.into_iter().enumerate() {
        if negated >> index & 1 == 1 { &mut taken } else { &mut added }.push(term);
    }
    added.extend(carries.map(|carry| carry.to(ty)));
    added.retain(|term| !term.is(0));
    if let (&[minuend], &[subtrahend], 1) = (&added[..], &taken[..], count) {
        return minuend.compare(Relation::Uge, subtrahend);
    }
    added.extend(taken.into_iter().flat_map(|term| [!term, b.constant(ty, 1)]));
    let (mut sum, mut once, mut twice) = (b.constant(ty, 0), b.truth(false), b.truth(false));
    for term in added {
        sum = sum + term;
        let carried = sum.below(term);
        (once, twice) = (once | carried, twice | once & carried);
    }
    if count == 1 { once } else { twice }
}
