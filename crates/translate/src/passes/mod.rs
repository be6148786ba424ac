//! The passes between the lifter and LLVM. [`run`] is the whole pipeline.

mod banks;
mod carries;
mod cleanup;
mod divergence;
mod division;
mod flush;
mod generic;
mod loops;
mod matrix;
mod pairs;
mod predication;
mod probing;
mod routes;
mod schedule;
mod speculation;
mod ssa;
mod stack;
mod tables;
mod waiting;

use crate::{Target, ir::Function};
pub(crate) use banks::Banks;
use cleanup::simplify;
pub(crate) use division::INTEGER_DIVISION_BIAS;

/// A constant read from a bank may be the index of the next read, but real code goes no deeper than this.
const BANK_ROUNDS: usize = 4;

pub(crate) fn run(function: &mut Function, banks: &mut Banks<'_>, target: Target) {
    loops::unify_latches(function);
    ssa::promote(function);
    for _ in 0..BANK_ROUNDS {
        simplify(function);
        if !banks.read_known(function) {
            break;
        }
    }
    banks.load_rest(function);
    stack::measure(function);

    carries::join(function);
    simplify(function);
    division::raise(function);
    pairs::join_phis(function);
    carries::expand(function);
    flush::lower(function);
    tables::pack(function);
    simplify(function);
    generic::resolve(function);

    // An NVIDIA GPU schedules lanes by itself.
    if target.is_amd() {
        probing::bound(function);
        let plain = schedule::arrange(function);
        matrix::lower(function);
        if let Some(mut plain) = plain {
            matrix::lower(&mut plain.function);
            plain.join(function);
        }
    } else {
        waiting::keep_polls(function);
    }
    loops::place_anchors(function);
    simplify(function);
    predication::branch(function);
}
