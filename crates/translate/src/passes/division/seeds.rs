//! The iterations that were not recognised. They stay, and start from a correctly rounded seed.

use crate::ir::{
    Approximation, Args, FloatMode, FloatOp, Format, Function, INTEGER_DIVISION_BIAS, IntOp, Op, Type, Value,
    ValueId, rewrite, single,
};

/// Division of narrow integers nudges the reciprocal by fewer units in the last place than this.
const MOST_NUDGE: u64 = 16;

/// Also takes the slow path of every division.
pub(super) fn correct(function: &mut Function) {
    let uses = Uses::new(function);
    rewrite(function, |inst| match (inst.op, inst.args) {
        (Op::SlowPath(_), _) => Some(inst.builder.undefined(Type::Void)),
        (Op::CheckDivide, _) => Some(inst.builder.truth(true)),
        (Op::Seed(function), &[x]) => Some(exact_seed(function, x)),
        (Op::Approximate(function @ (Approximation::Reciprocal | Approximation::ReciprocalSqrt)), &[x]) => {
            (inst.ty == Type::I32 && uses.may_start_iteration(inst.id)).then(|| exact_seed(function, x))
        }
        // Division of 32-bit integers has room for the other rounding as well as for AMD's reciprocal.
        (Op::RoundedUp, &[directed, nearest]) => {
            Some(if uses.only_divides_words(inst.id) { nearest } else { directed })
        }
        _ => None,
    });
}

/// How each value was used before any was replaced.
struct Uses {
    users: Vec<Args>,
    /// For each value, its operation, and its last operand if that is a constant.
    insts: Vec<(Op, Option<u64>)>,
    /// Some division, reciprocal or square root was not recognised.
    routines_remain: bool,
}

impl Uses {
    fn new(function: &Function) -> Self {
        let insts = function
            .values
            .iter()
            .map(|inst| (inst.op, inst.args.last().and_then(|&last| function.constant(last))));
        let routines_remain = function.insts().any(|inst| matches!(inst.op, Op::Seed(_) | Op::CheckDivide));
        Self { users: function.users(), insts: insts.collect(), routines_remain }
    }

    fn of(&self, value: ValueId) -> impl Iterator<Item = (Op, Option<u64>)> {
        self.users[value.index()].iter().map(|user| self.insts[user.index()])
    }

    fn may_start_iteration(&self, approximation: ValueId) -> bool {
        self.of(approximation).any(|user| match user {
            (Op::Int(IntOp::Add), Some(nudge)) => nudge < MOST_NUDGE,
            (Op::Float(FloatOp::Fma, _) | Op::Negate(_), _) => self.routines_remain,
            (Op::Float(FloatOp::Mul, mode), _) => self.routines_remain && mode.flush,
            _ => false,
        })
    }

    /// Whether all that is done with it is to take its reciprocal and bias that, as 32-bit division does.
    fn only_divides_words(&self, divisor: ValueId) -> bool {
        self.users[divisor.index()].iter().all(|&user| {
            self.insts[user.index()].0 == Op::Approximate(Approximation::Reciprocal)
                && self.of(user).all(|next| next == (Op::Int(IntOp::Add), Some(INTEGER_DIVISION_BIAS)))
        })
    }
}

fn exact_seed(function: Approximation, x: Value<'_>) -> Value<'_> {
    match function {
        Approximation::Reciprocal => {
            let mode = FloatMode { flush: true, ..Format::F32.nearest() };
            Value::float(FloatOp::Div, mode, &[x.builder.constant(Type::I32, single(1.0)), x])
        }
        _ => refined_in_double(x.flushed(), x.flushed().unary(Op::Approximate(function), Type::I32)),
    }
}

/// One step towards the reciprocal square root. It fails for zero and infinity, where `start` is already exact.
fn refined_in_double<'b>(x: Value<'b>, start: Value<'b>) -> Value<'b> {
    let number = |value: f64| start.builder.constant(Type::I64, value.to_bits());
    let fma = |x, y, z| Value::float(FloatOp::Fma, Format::F64.nearest(), &[x, y, z]);
    let (x, estimate) = (x.float_resize(Type::I64), start.float_resize(Type::I64));
    let error = fma(x.float_with(FloatOp::Mul, estimate).negate(), estimate, number(1.0));
    let refined =
        fma(estimate.float_with(FloatOp::Mul, number(0.5)), error, estimate).float_resize(Type::I32);
    refined.is_nan().select(start, refined)
}
