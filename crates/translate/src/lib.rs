//! The compiler from SASS to LLVM IR.
//!
//! ```text
//! SASS ─► `lift` ─► `ir` ─► `passes` ─► `llvm` ─► text
//!           └────► `description` ────────┘
//! ```
//!
//! Only `lift` and this file know SASS. Internal to redden: this interface may change in any release.

mod description;
mod ir;
mod lift;
mod llvm;
mod options;
mod passes;

pub use lift::stack_limit_for;
pub use llvm::{DISPATCH_ATTRIBUTE, FLUSHING_ATTRIBUTE, KernelFacts, MISSING_PREFIX, SEGMENTS_SYMBOL};
pub use options::{Data, Options, Piece, Variant, resident_shared};

use rayon::prelude::*;
use redden_sass::{Error, FunctionId, Module};

/// LLVM IR for the kernels that translate, and why the others do not.
#[derive(Clone, Debug)]
pub struct Lifted {
    pub llvm: String,
    pub kernels: Vec<KernelFacts>,
    pub warnings: Vec<Error>,
    pub refused: Vec<Refusal>,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub kernel: String,
    pub error: Error,
}

/// Translates some kernels of one module.
pub fn lift(module: &Module, kernels: &[FunctionId], options: &Options) -> Lifted {
    lift_together(&[(module, kernels)], options)
}

/// Translates kernels of several modules into one. Their names must differ.
pub fn lift_together(units: &[(&Module, &[FunctionId])], options: &Options) -> Lifted {
    let (mut warnings, mut refused, mut written) = (Vec::new(), Vec::new(), Vec::new());
    for (number, &(module, kernels)) in units.iter().enumerate() {
        let unit = lift::describe_unit(module, number);
        let translate = |&id: &FunctionId| {
            let (kernel, warnings) = prepare(module, id, options, &mut |_, _| ())?;
            Ok((llvm::kernel(&unit, &kernel, options), warnings))
        };
        let results: Vec<Result<_, Error>> = match kernels {
            [only] => vec![translate(only)],
            _ => kernels.par_iter().map(translate).collect(),
        };
        let mut texts = Vec::new();
        for (&id, result) in kernels.iter().zip(results) {
            match result {
                Ok((text, gaps)) => {
                    texts.push(text);
                    warnings.extend(gaps);
                }
                Err(error) => refused.push(Refusal { kernel: module.function(id).name.clone(), error }),
            }
        }
        written.push((unit, texts));
    }
    // The file's name stays out, so that the same content gives the same output.
    let note = |warning: &Error| {
        format!("warning: {}: {}", warning.place.function.as_deref().unwrap_or_default(), warning.message)
    };
    let llvm = llvm::module(&written, &warnings.iter().map(note).collect::<Vec<_>>(), options);
    let kernels = written.into_iter().flat_map(|unit| unit.1).map(|kernel| kernel.facts).collect();
    Lifted { llvm, kernels, warnings, refused }
}

/// Whether a kernel translates, without writing its IR.
pub fn check(module: &Module, kernel: FunctionId, options: &Options) -> Result<(), Error> {
    prepare(module, kernel, options, &mut |_, _| ()).map(drop)
}

/// A kernel's IR as it is lifted and after each pass, as text.
pub fn trace(module: &Module, kernel: FunctionId, options: &Options) -> String {
    let (mut text, mut last) = (String::new(), String::new());
    let mut print = |pass: &str, function: &ir::Function| {
        let now = function.to_string();
        text += &if now == last { format!("=== {pass}: no change\n") } else { format!("=== {pass}\n{now}") };
        last = now;
    };
    // A kernel that is refused is traced as far as it gets.
    let _ = prepare(module, kernel, options, &mut print);
    text
}

/// Lifts a kernel and runs the passes. Also gives a warning for each thing that its listing lacks.
fn prepare<'m>(
    module: &'m Module,
    id: FunctionId,
    options: &Options,
    observer: passes::Observer<'_>,
) -> Result<(llvm::Kernel<'m>, Vec<Error>), Error> {
    let interface = lift::describe_kernel(module, id);
    if !llvm::is_plain_name(interface.name) {
        return Err(module
            .error_in(id, "a code object cannot have a kernel of this name; use letters, digits and `_`"));
    }
    let mut lower = |stack_needed| {
        let mut raw = lift::lift(module, id, *options, stack_needed)?;
        let mut banks = lift::Banks { module, kernel: id, refusals: raw.refusals };
        let source =
            passes::Source { shared_base: interface.shared_base, warp_slots: module.arch.fixed_warp_slots() };
        passes::run(&mut raw.function, &mut banks, source, options.target, observer)
            .map_err(|fault| module.error_in(id, fault))?;
        Ok::<_, Error>(lift::Raw { refusals: banks.refusals, ..raw })
    };
    let first = lower(None)?;
    let lift::Raw { function, refusals, sources } = match first.function.traits.stack_needed {
        None => first,
        needed => lower(needed)?,
    };
    let reached = function.insts().filter_map(|inst| match inst.op {
        ir::Op::Refuse(index) => Some(&refusals[index as usize]),
        _ => None,
    });
    if let Some(first) = reached.min_by_key(|error| error.place.offset) {
        return Err(first.clone());
    }

    let gaps = sources.into_iter().flat_map(|source| {
        module.function(source).gaps.iter().map(move |gap| module.error_in(source, gap.to_string()))
    });
    let warnings: Vec<_> = gaps.collect();
    if let Some(first) = warnings.first().filter(|_| options.strict) {
        return Err(first.clone());
    }
    let layout = llvm::Layout::new(&interface, &function, options).map_err(|why| module.error_in(id, why))?;
    Ok((llvm::Kernel { interface, function, layout }, warnings))
}
