//! The compiler from SASS to LLVM IR.
//!
//! ```text
//! SASS ─► `lift` ─► `ir` ─► `passes` ─► `llvm` ─► text
//! ```
//!
//! Internal to redden: this interface may change in any release.

mod ir;
mod lift;
mod llvm;
mod passes;
mod target;
mod variant;

pub use target::Target;
pub use variant::Variant;

use rayon::prelude::*;
use redden_sass::{Error, FunctionId, Module};

/// With [`Data::Imported`], the global that holds the address of each of the module's segments.
pub const SEGMENTS_SYMBOL: &str = "__redden_segments";

/// Begins the name of each constant bank that a listing lacks. No other symbol is left undefined.
pub const MISSING_PREFIX: &str = "__redden_missing_bank";

/// The attribute of a kernel that flushes denormal singles, as LLVM spells it before release 23.
pub const FLUSHING_ATTRIBUTE: &str = r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#;

/// Where a module's variables live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Data {
    /// In the code object, under their own names.
    #[default]
    Embedded,
    /// Wherever the loader put them, so that kernels translated one at a time share them.
    Imported,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub target: Target,
    pub data: Data,
    /// Refuse a kernel for what its listing lacks, instead of warning.
    pub strict: bool,
    pub variant: Variant,
}

/// LLVM IR for the kernels that translate, and why the others do not.
#[derive(Clone, Debug)]
pub struct Lifted {
    pub llvm: String,
    pub kernels: Vec<KernelFacts>,
    pub warnings: Vec<Error>,
    pub refused: Vec<Refusal>,
}

/// What a kernel's code counts on, and so what its descriptor must say.
#[derive(Clone, Debug)]
pub struct KernelFacts {
    pub name: String,
    pub flushes_denormals: bool,
    /// Without the dynamic part.
    pub shared_bytes: u32,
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
    for (unit, &(module, kernels)) in units.iter().enumerate() {
        let translate = |&id: &FunctionId| {
            let (kernel, warnings) = prepare(module, unit, id, options, &mut |_, _| ())?;
            Ok((llvm::kernel(&kernel, options), warnings))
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
        written.push((module, texts));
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
    prepare(module, 0, kernel, options, &mut |_, _| ()).map(drop)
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
    let _ = prepare(module, 0, kernel, options, &mut print);
    text
}

/// Lifts a kernel and runs the passes. Also gives a warning for each thing that its listing lacks.
fn prepare<'m>(
    module: &'m Module,
    unit: usize,
    id: FunctionId,
    options: &Options,
    observer: passes::Observer<'_>,
) -> Result<(llvm::Kernel<'m>, Vec<Error>), Error> {
    if !llvm::is_plain_name(&module.function(id).name) {
        return Err(module
            .error_in(id, "a code object cannot have a kernel of this name; use letters, digits and `_`"));
    }
    let mut lower = |stack_needed| {
        let mut raw = lift::lift(module, id, *options, stack_needed)?;
        let mut banks = passes::Banks { module, kernel: id, refusals: raw.refusals };
        passes::run(&mut raw.function, &mut banks, options.target, observer)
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
    let layout = llvm::Layout::new(module, id, &function).map_err(|why| module.error_in(id, why))?;
    Ok((llvm::Kernel { module, unit, id, function, layout }, warnings))
}
