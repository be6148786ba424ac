//! Division, reciprocal and square root, which are correctly rounded only with NVIDIA's own approximations.
//!
//! ptxas refines an approximation by Newton's method, and calls a slow path for awkward operands. Where
//! that shape is found it becomes the IEEE operation. Anywhere else the code stays, and starts from a
//! correctly rounded seed, so being right never depends on a pattern.

use super::simplify;
use crate::ir::{
    Approximation, BlockId, FloatOp, Format, Function, IntOp, Op, Rounding, Routine, Terminator, Type, Value,
    ValueId, rewrite, single,
};
use rustc_hash::FxHashMap;

/// How far from a branch's condition its operands are looked for.
const CONDITION_DEPTH: usize = 7;
/// What 32-bit integer division adds to its reciprocal: 2^32 times it, less two in the last place.
pub(crate) const INTEGER_DIVISION_BIAS: u64 = 0x0fff_fffe;

pub(super) fn raise(function: &mut Function) {
    let forks = forks(function);
    let mut raised = Vec::new();
    rewrite(function, |inst| {
        let fork = forks.get(&inst.id)?;
        let (exact, operand) = exact_form(fork.routine, inst.args)?;
        let parts =
            [inst.id, operand.id, if operand.op() == Op::Pair { operand.arg(1).id } else { operand.id }];
        parts.iter().any(|part| fork.tested.contains(part)).then(|| {
            raised.push((fork.block, fork.fast));
            exact
        })
    });
    for (block, fast) in raised {
        function[block].terminator = Terminator::Jump(fast);
    }
    function.update_edges();
    simplify(function);
    correct_seeds(function);
}

/// A branch between a routine's fast and slow paths.
#[derive(Clone)]
struct Fork {
    routine: Routine,
    block: BlockId,
    fast: BlockId,
    /// What its condition is made from.
    tested: Vec<ValueId>,
}

/// The forks, by each multiply-add that their fast path hands on to where the paths join.
fn forks(function: &Function) -> FxHashMap<ValueId, Fork> {
    let mut forks = FxHashMap::default();
    for slow in function.block_ids() {
        let marker = function[slow].insts.iter().find_map(|&inst| match function[inst].op {
            Op::SlowPath(routine) => Some(routine),
            _ => None,
        });
        let (Some(routine), &[block]) = (marker, &function[slow].preds[..]) else { continue };
        let Terminator::Branch { condition, then, otherwise } = function[block].terminator else { continue };
        let fast = if then == slow { otherwise } else { then };
        let (last, join) = match function[fast].terminator {
            Terminator::Jump(join) if function[fast].preds.len() == 1 => (fast, join),
            _ => (block, fast),
        };
        let Some(edge) = function[join].preds.iter().position(|&pred| pred == last) else { continue };

        let (mut tested, mut level) = (vec![condition], 0..1);
        for _ in 0..CONDITION_DEPTH {
            let inner = tested[level.clone()].iter().filter(|&&value| function[value].op.is_pure());
            let mut inner: Vec<_> = inner.flat_map(|&value| function[value].args.clone()).collect();
            inner.sort_unstable();
            inner.dedup();
            tested.extend(inner);
            level = level.end..tested.len();
        }
        let fork = Fork { routine, block, fast, tested };
        for &phi in &function[join].phis {
            let word = function[phi].args[edge];
            let value = if function[word].op == Op::High { function[word].args[0] } else { word };
            if is_fma(function[value].op) {
                forks.insert(value, fork.clone());
            }
        }
    }
    forks
}

fn is_fma(op: Op) -> bool {
    matches!(op, Op::Float(FloatOp::Fma, mode) if mode.rounding == Rounding::Nearest && !mode.flush)
}

/// A value without its negations, and whether there is an odd number of them.
fn unsigned(value: Value<'_>) -> (Value<'_>, bool) {
    let minus_zero = value.format().sign();
    match value.op() {
        Op::Negate(_) => (unsigned(value.arg(0)).0, !unsigned(value.arg(0)).1),
        // A residual is negated by an addition that flushes, though it is never denormal.
        Op::Float(FloatOp::Add, _) if value.arg(1).is(minus_zero) => unsigned(value.arg(0)),
        Op::Float(FloatOp::Add, _) if value.arg(0).is(minus_zero) => unsigned(value.arg(1)),
        _ => (value, false),
    }
}

/// Reads the last step of an iteration, `estimate + factor * (target - other * estimate)`. Gives the operation
/// that it converges on, and the operand that decides on the slow path.
fn exact_form<'b>(routine: Routine, step: &[Value<'b>]) -> Option<(Value<'b>, Value<'b>)> {
    let estimate = unsigned(step[2]);
    let mode = step[2].format().nearest();
    let signed = |value: Value<'b>, negative| if negative { value.negate() } else { value };
    [step[0], step[1]].into_iter().find_map(|residual| {
        let (residual, flipped) = unsigned(residual);
        let [u, v, w] = residual.args_of(Some(residual.op()).filter(|&op| is_fma(op))?)?;
        let (used, other) = [(u, v), (v, u)].into_iter().find(|&(used, _)| unsigned(used).0 == estimate.0)?;
        let target = signed(w, flipped);
        let other = signed(other, !(flipped ^ unsigned(used).1 ^ estimate.1));
        match routine {
            Routine::Sqrt => {
                (other == step[2]).then(|| (Value::float(FloatOp::Sqrt, mode, &[target]), target))
            }
            Routine::Reciprocal if !target.is(mode.format.one()) => None,
            // This is only the reciprocal on the way to a quotient.
            Routine::Divide if matches!(estimate.0.op(), Op::Approximate(_)) => None,
            Routine::Reciprocal | Routine::Divide => {
                let tested = if other.constant().is_some() { target } else { other };
                Some((Value::float(FloatOp::Div, mode, &[target, other]), unsigned(tested).0))
            }
        }
    })
}

/// Gives correctly rounded seeds to the iterations that remain, and takes the slow path of every division.
fn correct_seeds(function: &mut Function) {
    let users = function.users();
    let routines_remain = function.insts().any(|inst| matches!(inst.op, Op::Seed(_) | Op::CheckDivide));
    let ops: Vec<_> = function.values.iter().map(|inst| inst.op).collect();
    let constants: Vec<_> =
        function.values.iter().map(|inst| inst.args.last().map(|arg| ops[arg.index()])).collect();
    let users_of =
        |value: ValueId| users[value.index()].iter().map(|user| (ops[user.index()], constants[user.index()]));

    rewrite(function, |inst| match (inst.op, inst.args) {
        (Op::SlowPath(_), _) => Some(inst.builder.undefined(Type::Void)),
        (Op::CheckDivide, _) => Some(inst.builder.truth(true)),
        (Op::Seed(function), &[x]) => Some(exact_seed(function, x)),
        (Op::Approximate(function @ (Approximation::Reciprocal | Approximation::ReciprocalSqrt)), &[x]) => {
            let needs_it = users_of(inst.id).any(|user| match user {
                // Division of narrow integers nudges the reciprocal by a few units in the last place.
                (Op::Int(IntOp::Add), Some(Op::Const(nudge))) => nudge < 16,
                (Op::Float(FloatOp::Fma, _) | Op::Negate(_), _) => routines_remain,
                (Op::Float(FloatOp::Mul, mode), _) => routines_remain && mode.flush,
                _ => false,
            });
            (needs_it && inst.ty == Type::I32).then(|| exact_seed(function, x))
        }
        // Division of 32-bit integers has room for the other rounding as well as for AMD's reciprocal.
        (Op::RoundedUp, &[directed, nearest]) => {
            let biased = (Op::Int(IntOp::Add), Some(Op::Const(INTEGER_DIVISION_BIAS)));
            let divides = users[inst.id.index()].iter().all(|&user| {
                ops[user.index()] == Op::Approximate(Approximation::Reciprocal)
                    && users_of(user).all(|user| user == biased)
            });
            Some(if divides { nearest } else { directed })
        }
        _ => None,
    });
}

fn exact_seed(function: Approximation, x: Value<'_>) -> Value<'_> {
    let (b, x) = (x.builder, x.flushed());
    if function == Approximation::Reciprocal {
        return b.constant(Type::I32, single(1.0)).float_with(FloatOp::Div, x).flushed();
    }
    // One step in double precision. It fails for zero and infinity, where the start is already exact.
    let number = |value: f64| b.constant(Type::I64, value.to_bits());
    let fma = |x, y, z| Value::float(FloatOp::Fma, Format::F64.nearest(), &[x, y, z]);
    let start = x.unary(Op::Approximate(function), Type::I32);
    let (x, estimate) = (x.float_resize(Type::I64), start.float_resize(Type::I64));
    let error = fma(x.float_with(FloatOp::Mul, estimate).negate(), estimate, number(1.0));
    let refined =
        fma(estimate.float_with(FloatOp::Mul, number(0.5)), error, estimate).float_resize(Type::I32);
    refined.is_nan().select(start, refined)
}
