//! Division, reciprocal and square root, which are correctly rounded only with NVIDIA's own approximations.
//!
//! ptxas refines an approximation by Newton's method, and calls a slow path for awkward operands. Where
//! that shape is found it becomes the IEEE operation. Anywhere else the code stays, and starts from a
//! correctly rounded seed, so being right never depends on a pattern.

mod forks;
mod newton;
mod seeds;

use super::cleanup::simplify;
use crate::ir::{Function, Op, Terminator, Value, ValueId, rewrite};
use forks::Fork;

pub(super) fn raise(function: &mut Function) {
    for fork in replace_iterations(function) {
        function[fork.block].terminator = Terminator::Jump(fork.fast);
    }
    function.update_edges();
    simplify(function);
    seeds::correct(function);
}

/// Puts the IEEE operation in place of each iteration's last step. Gives the forks whose slow path is no longer needed.
fn replace_iterations(function: &mut Function) -> Vec<Fork> {
    let (forks, mut raised) = (forks::by_result(function), Vec::new());
    rewrite(function, |step| {
        let fork = forks.get(&step.id)?;
        let limit = newton::limit(fork.routine, step.args)?;
        guards(fork, step.id, limit.awkward_operand).then(|| {
            raised.push(fork.clone());
            limit.exact
        })
    });
    raised
}

/// Whether a fork belongs to this iteration: it tests the result or the operand, of a double perhaps only the high word.
fn guards(fork: &Fork, result: ValueId, operand: Value<'_>) -> bool {
    let high_word = if operand.op() == Op::Pair { operand.arg(1) } else { operand };
    [result, operand.id, high_word.id].iter().any(|value| fork.tested.contains(value))
}
