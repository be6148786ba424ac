//! NVIDIA's `fmod` of doubles divides one significand by another a bit at a time, in unrolled loops. A run of such steps
//! becomes one subtraction of an estimated multiple, and a last step that makes up for the estimate.

use super::cleanup::remove_dead;
use crate::ir::{
    Approximation, BlockId, Dominators, FloatOp, Format, Function, IntOp, Op, Relation, Type, Value, ValueId,
    reverse_postorder, rewrite, single,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A shorter run is no dearer than the estimate, and singles could not estimate a longer one.
const STEPS: std::ops::RangeInclusive<u32> = 4..=16;

/// Subtracts the divisor if that leaves nothing negative.
struct Step {
    dividend: ValueId,
    divisor: ValueId,
}

fn operands<const N: usize>(function: &Function, value: ValueId, op: Op) -> Option<[ValueId; N]> {
    function[value].args[..].try_into().ok().filter(|_| function[value].op == op)
}

fn with_constant(function: &Function, value: ValueId, op: Op, bits: u64) -> Option<ValueId> {
    operands(function, value, op)
        .filter(|&[_, constant]| function.constant(constant) == Some(bits))
        .map(|[x, _]| x)
}

fn step(function: &Function, value: ValueId) -> Option<Step> {
    let [fits, difference, dividend] = operands(function, value, Op::Select)?;
    let [high] = operands(function, with_constant(function, fits, Op::Compare(Relation::Sge), 0)?, Op::High)?;
    let [minuend, divisor] = operands(function, difference, Op::Int(IntOp::Sub))?;
    (high == difference && minuend == dividend && is_significand(function, divisor))
        .then_some(Step { dividend, divisor })
}

/// Whether it lies between 2^52 and 2^53.
fn is_significand(function: &Function, value: ValueId) -> bool {
    let fraction = |[_, high]: [ValueId; 2]| with_constant(function, high, Op::Int(IntOp::Or), 1 << 20);
    let fraction = operands(function, value, Op::Pair).and_then(fraction);
    fraction.is_some_and(|word| with_constant(function, word, Op::Int(IntOp::And), (1 << 20) - 1).is_some())
}

/// The step by the same divisor whose result, doubled, is this value.
fn doubled_step(function: &Function, value: ValueId, divisor: ValueId) -> Option<(ValueId, Step)> {
    let result = with_constant(function, value, Op::Int(IntOp::Shl), 1)?;
    Some((result, step(function, result).filter(|step| function[step.divisor] == function[divisor])?))
}

/// Whether the dividend is below twice the divisor, so that the step leaves its remainder.
fn is_in_range(function: &Function, dominators: &Dominators, homes: &[BlockId], step: Step) -> bool {
    let Step { dividend, divisor } = step;
    // Any other phi could bring what was reduced by the divisor of an earlier round.
    let follows_divisor = |phi: ValueId| {
        let (mut words, block) =
            (function[divisor].args.iter().map(|word| homes[word.index()]), homes[phi.index()]);
        function[phi].op == Op::Phi && words.all(|home| home != block && dominators.dominates(home, block))
    };
    let (mut seen, mut pending) = (FxHashSet::default(), vec![dividend]);
    while let Some(value) = pending.pop() {
        match doubled_step(function, value, divisor) {
            _ if !seen.insert(value) || is_significand(function, value) => {}
            Some((_, before)) => pending.push(before.dividend),
            None if follows_divisor(value) => pending.extend(&function[value].args),
            None => return false,
        }
    }
    true
}

pub(super) fn shorten(function: &mut Function) {
    // The last step of each run, and how many it has.
    let mut runs = FxHashMap::<ValueId, u32>::default();
    let order = reverse_postorder(function);
    for &value in order.iter().flat_map(|&block| &function[block].insts) {
        let Some(own) = step(function, value) else { continue };
        let before = doubled_step(function, own.dividend, own.divisor).map(|(before, _)| before);
        let open = before.filter(|before| runs.get(before).is_some_and(|steps| steps < STEPS.end()));
        let steps = open.and_then(|before| runs.remove(&before)).unwrap_or(0) + 1;
        runs.insert(value, steps);
    }
    runs.retain(|_, steps| STEPS.contains(steps));
    if runs.is_empty() {
        return;
    }
    let (dominators, homes) = (Dominators::new(function, &order), function.homes());
    runs.retain(|&last, _| {
        step(function, last).is_some_and(|last| is_in_range(function, &dominators, &homes, last))
    });
    rewrite(function, |inst| {
        let (b, steps) = (inst.builder, *runs.get(&inst.id)?);
        let divisor = inst.args[1].args_of::<2>(Op::Int(IntOp::Sub))?[1];
        let earlier = |dividend, _| Some(doubled_step(&b.function(), dividend, divisor.id)?.1.dividend);
        let first = b.value((1..steps).try_fold(inst.args[2].id, earlier)?);
        let dividend = nearly_reduced(first, steps - 1, divisor);
        let difference = dividend - divisor;
        Some(difference.high().compare(Relation::Sge, 0).select(difference, dividend))
    });
    remove_dead(function);
}

/// `dividend << shift`, less a multiple of the divisor, and below twice that.
fn nearly_reduced<'b>(dividend: Value<'b>, shift: u32, divisor: Value<'b>) -> Value<'b> {
    let b = dividend.builder;
    let float = |word: Value<'b>| word.unary(Op::IntToFloat { signed: false }, Type::I32);
    let reciprocal = float(divisor.high() + 1).unary(Op::Approximate(Approximation::Reciprocal), Type::I32);
    let scale = reciprocal.float_with(FloatOp::Mul, single((1 << shift) as f32));
    // The high words give a quotient that is up to 0.1 too small, and rounding moves it by 0.02 at most.
    let terms = [float(dividend.high()), scale, b.word((-0.125f32).to_bits())];
    let estimate = Value::float(FloatOp::Fma, Format::F32.nearest(), &terms);
    let quotient = estimate.unary(Op::FloatToInt { signed: false }, Type::I32);
    (dividend << u64::from(shift)) - quotient.to(Type::I64) * divisor
}
