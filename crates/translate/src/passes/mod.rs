//! The passes between the lifter and LLVM. [`run`] is the whole pipeline.

mod barriers;
mod batching;
mod carries;
mod chain;
mod cleanup;
mod denormals;
mod dispatch;
mod divergence;
mod division;
mod extrema;
mod failures;
#[cfg(test)]
mod file_tests;
mod flush;
mod generic;
mod halves;
mod induction;
mod loops;
mod matrix;
mod nans;
mod pairs;
mod partition;
mod predication;
mod probing;
#[cfg(test)]
mod random_flow;
mod reducible;
mod remainders;
mod rows;
mod schedule;
mod slots;
mod speculation;
mod spills;
mod ssa;
mod stack;
mod tables;
mod underflow;
mod waiting;

use crate::ir::{self, ConstantBanks, Function, Stage};
use cleanup::{remove_dead, simplify};
use redden_target::{MatrixUnit, Target};

/// A constant read from a bank may be the index of the next read, but real code goes no deeper than this.
const BANK_ROUNDS: usize = 4;

/// What the architecture of the SASS fixes.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    /// The address of the kernel's own shared memory.
    pub shared_base: u32,
    /// `%nwarpid`, if the code has it as a constant.
    pub warp_slots: Option<u32>,
}

/// What passes need beside the function.
struct Context<'a> {
    banks: &'a mut dyn ConstantBanks,
    source: Source,
    matrix_unit: Option<MatrixUnit>,
    /// A version of the kernel that needs no scheduler, between `schedule` and `join-versions`.
    plain: Option<speculation::Plain>,
}

struct Pass {
    name: &'static str,
    /// The stage that the function has reached after it, unless it was further already.
    reaches: Stage,
    run: fn(&mut Function, &mut Context<'_>),
}

macro_rules! passes {
    ($($name:literal $(=> $stage:ident)?: $run:expr;)*) => {
        &[$(Pass { name: $name, reaches: [$(Stage::$stage,)? Stage::Lifted][0], run: $run }),*]
    };
}

const FIRST: &[Pass] = passes! {
    "dispatch" => Dispatched: |function, _| dispatch::lower_calls(function);
    "unify-latches": |function, _| loops::unify_latches(function);
    "promote" => Ssa: |function, _| ssa::promote(function);
    "read-banks" => BanksRead: read_banks;
    "measure-stack" => StackMeasured: |function, _| stack::measure(function);
    "join-carries": |function, _| carries::join(function);
    "simplify": |function, _| simplify(function);
    "raise-division" => DivisionRaised: |function, _| division::raise(function);
    "join-phis": |function, _| pairs::join_phis(function);
    "expand-carries" => CarriesExpanded: |function, _| carries::expand(function);
    "correct-nans" => NansExplicit: |function, _| nans::correct(function);
    "lower-flushes" => FlushesLowered: |function, _| flush::lower(function);
    "pack-tables": |function, _| tables::pack(function);
    "simplify": |function, _| simplify(function);
    "reuse-halves": |function, _| halves::reuse(function);
    "shorten-remainders": |function, _| remainders::shorten(function);
    "resolve-generic" => SpacesResolved: |function, _| generic::resolve(function);
    "promote-spills": |function, _| spills::promote(function);
    "make-reducible" => Reducible: |function, _| reducible::make(function);
};

const FOR_AMD: &[Pass] = passes! {
    "bound-probes": |function, _| probing::bound(function);
    "schedule": |function, context| context.plain = schedule::arrange(function);
    "lower-matrices" => MatricesLowered: |function, context| {
        let Some(unit) = context.matrix_unit else { return };
        matrix::lower(function, unit);
        context.plain.iter_mut().for_each(|plain| matrix::lower(&mut plain.function, unit));
    };
    "join-versions": |function, context| context.plain.take().into_iter().for_each(|plain| plain.join(function));
    "load-zeros": |function, _| predication::load_zeros(function);
    "offset-pointers": |function, _| induction::absorb_offsets(function);
    "chain-extrema": |function, _| extrema::chain(function);
    "batch-accesses": |function, _| batching::order(function);
    "lighten-barriers": |function, _| barriers::lighten(function);
    "merge-failures": |function, _| failures::merge(function);
    "partition": |function, _| partition::untangle(function);
};

/// An NVIDIA GPU schedules lanes by itself.
const FOR_NVIDIA: &[Pass] = passes! {
    "keep-polls": |function, _| waiting::keep_polls(function);
};

const LAST: &[Pass] = passes! {
    "claim-slots": |function, context| slots::claim(function, context.source);
    "place-anchors" => Anchored: |function, _| loops::place_anchors(function);
    "simplify": |function, _| simplify(function);
    "guard-underflow": |function, _| underflow::guard(function);
    "branch-guards" => Final: |function, _| predication::branch(function);
};

fn read_banks(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..BANK_ROUNDS {
        simplify(function);
        if !context.banks.read_known(function) {
            break;
        }
    }
    remove_dead(function);
    context.banks.load_rest(function);
}

/// Is shown the function as it was lifted, and after each pass.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(&str, &Function);

/// An error is a fault of redden's own. Only a build with debug assertions looks for one after every pass.
pub(crate) fn run(
    function: &mut Function,
    banks: &mut dyn ConstantBanks,
    source: Source,
    target: Target,
    observer: Observer<'_>,
) -> Result<(), String> {
    let passes = [FIRST, if target.is_amd() { FOR_AMD } else { FOR_NVIDIA }, LAST];
    run_passes(passes.into_iter().flatten(), function, banks, source, target, observer)
}

fn run_passes<'p>(
    passes: impl IntoIterator<Item = &'p Pass>,
    function: &mut Function,
    banks: &mut dyn ConstantBanks,
    source: Source,
    target: Target,
    observer: Observer<'_>,
) -> Result<(), String> {
    let mut show = |name: &str, function: &Function, stage| {
        observer(name, function);
        let verdict = if cfg!(debug_assertions) || stage == Stage::Final {
            ir::verify(function, stage)
        } else {
            Ok(())
        };
        verdict.map_err(|fault| format!("a fault in redden: its IR is malformed after `{name}`: {fault}"))
    };
    let (mut context, mut stage) =
        (Context { banks, source, matrix_unit: target.family.matrix_unit, plain: None }, Stage::Lifted);
    show("lift", function, stage)?;
    for pass in passes {
        (pass.run)(function, &mut context);
        stage = stage.max(pass.reaches);
        show(pass.name, function, stage)?;
    }
    Ok(())
}
