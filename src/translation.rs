use std::collections::{HashMap, HashSet};

use redden_compiler::Compiler;
use redden_sass::{FunctionId, Module};
use redden_translate::{Data, Lifted};
use serde::Serialize;

use crate::selection::Unit;
use crate::{Error, Input, Selection, Target};

/// What a translation produces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emit {
    /// An ELF file that the HIP runtime loads.
    #[default]
    CodeObject,
    /// Assembly with kernel descriptors and metadata.
    Assembly,
    /// LLVM IR before LLVM has optimised it. This alone needs no LLVM to be installed.
    Llvm,
}

/// How to translate. The default is a gfx1100 code object with every kernel.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The GPU to compile for.
    pub target: Target,
    /// What to produce.
    pub emit: Emit,
    /// The kernels to translate.
    pub selection: Selection,
    /// Refuse a kernel about which a listing leaves something out, instead of warning.
    pub strict: bool,
    /// Multiply matrices of floats without the matrix unit, which is slow, but exact wherever NVIDIA's is.
    pub exact_matrices: bool,
    /// Produce the kernels that translate even if others are refused.
    pub keep_going: bool,
}

/// The result of [`Input::translate`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Translation {
    /// `None` if every kernel was refused, or any was without [`Options::keep_going`].
    pub output: Option<Vec<u8>>,
    /// The symbols of the kernels that translate.
    pub kernels: Vec<String>,
    /// The kernels that do not.
    pub refused: Vec<Refusal>,
    /// What must be known before relying on the output.
    pub warnings: Vec<String>,
}

/// A kernel that does not translate.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    /// Its symbol.
    pub kernel: String,
    /// The first reason, which may lie in a function that it calls.
    pub error: Error,
}

impl Input {
    /// Translates the selected kernels of all modules into one output.
    ///
    /// A refused kernel is part of the result. An `Err` means that no kernel was selected or that LLVM cannot be run.
    pub fn translate(&self, options: &Options) -> Result<Translation, Error> {
        let mut translation = Translation::default();

        let mut units = self.select(&options.selection)?;
        units.retain(|unit| !unit.kernels.is_empty());
        if units.is_empty() {
            return Err(Error::new(&self.name, "holds no kernel, only data or device functions"));
        }
        translation.leave_out_namesakes(&mut units);

        let mut lifted = lift(&units, options);
        translation.warnings.extend(lifted.warnings.iter().map(ToString::to_string));
        translation.refuse(std::mem::take(&mut lifted.refused), &mut units);
        loop {
            let wanted =
                translation.refused.is_empty() || (options.keep_going && !translation.kernels.is_empty());
            if !wanted {
                return Ok(translation);
            }
            let failure = match compile(lifted, options) {
                Ok(output) => return Ok(Translation { output: Some(output), ..translation }),
                Err(failure) => failure,
            };
            let refusals = match failure {
                redden_compiler::Error::Failed { .. } => rejected_by_llvm(&units, options),
                _ => Vec::new(),
            };
            if refusals.is_empty() {
                return Err(Error::new(&self.name, failure));
            }
            translation.refuse(refusals, &mut units);
            lifted = lift(&units, options);
        }
    }
}

fn lift(units: &[Unit], options: &Options) -> Lifted {
    let parts: Vec<_> = units.iter().map(|unit| (unit.module, &unit.kernels[..])).collect();
    let &Options { target: Target(target), strict, exact_matrices, .. } = options;
    redden_translate::lift_together(
        &parts,
        &redden_translate::Options {
            target,
            strict,
            exact_matrices,
            data: Data::Embedded,
            ..Default::default()
        },
    )
}

fn compile(lifted: Lifted, options: &Options) -> Result<Vec<u8>, redden_compiler::Error> {
    let emit = match options.emit {
        Emit::CodeObject => redden_compiler::Emit::CodeObject,
        Emit::Assembly => redden_compiler::Emit::Assembly,
        Emit::Llvm => return Ok(lifted.llvm.into_bytes()),
    };
    Compiler::find(options.target.0)?.compile(&lifted, emit)
}

/// LLVM fails on a whole file at once, so the kernels at fault are found by compiling each alone.
fn rejected_by_llvm(units: &[Unit], options: &Options) -> Vec<redden_translate::Refusal> {
    let kernels = units.iter().flat_map(|unit| unit.kernels.iter().map(move |&id| (unit, id)));
    let rejected = kernels.filter_map(|(&Unit { index, module, .. }, id)| {
        let failure = compile(lift(&[Unit { index, module, kernels: vec![id] }], options), options).err()?;
        let kernel = module.function(id).name.clone();
        Some(redden_translate::Refusal { kernel, error: module.error_in(id, failure.to_string()) })
    });
    rejected.collect()
}

#[derive(Clone, Copy)]
struct Definition<'a> {
    index: usize,
    module: &'a Module,
    id: FunctionId,
}

impl Definition<'_> {
    fn has_same_code(self, other: Self) -> bool {
        let (ours, theirs) = (self.module.function(self.id), other.module.function(other.id));
        let same_frame = (&ours.parameters, ours.shared_bytes, &ours.constants)
            == (&theirs.parameters, theirs.shared_bytes, &theirs.constants);
        let operations = |of: Self| {
            let code = of.module.code(of.id).ok()?;
            Some(code.instructions.iter().map(|i| (i.guard, i.op.clone())).collect::<Vec<_>>())
        };
        same_frame && operations(self) == operations(other)
    }
}

impl Translation {
    /// Records `refusals`, takes those kernels out of `units`, and lists the rest.
    fn refuse(&mut self, refusals: Vec<redden_translate::Refusal>, units: &mut [Unit]) {
        let names: HashSet<_> = refusals.iter().map(|refusal| &refusal.kernel).collect();
        self.kernels.clear();
        for Unit { module, kernels, .. } in units {
            kernels.retain(|&id| !names.contains(&module.function(id).name));
            self.kernels.extend(kernels.iter().map(|&id| module.function(id).name.clone()));
        }
        let public = |refusal: redden_translate::Refusal| Refusal {
            kernel: refusal.kernel,
            error: Error(refusal.error),
        };
        self.refused.extend(refusals.into_iter().map(public));
    }

    fn leave_out_namesakes(&mut self, units: &mut [Unit]) {
        let mut first_with_name = HashMap::new();
        for &mut Unit { index, module, ref mut kernels } in units {
            kernels.retain(|&id| {
                let here = Definition { index, module, id };
                let first = *first_with_name.entry(&module.function(id).name).or_insert(here);
                let is_first = (first.index, first.id) == (index, id);
                if !is_first {
                    self.leave_out_namesake(first, here);
                }
                is_first
            });
        }
    }

    /// One output has room for one kernel of each name. Translation units often repeat a template, which is
    /// harmless, but they may also each have a static kernel of their own.
    fn leave_out_namesake(&mut self, first: Definition, later: Definition) {
        let kernel = later.module.function(later.id).name.clone();
        let (kept, left) = (first.index, later.index);
        let remedy = format!("--module {left} translates that one");
        if !first.has_same_code(later) {
            let cause = format!("modules {kept} and {left} have different kernels named {kernel}; {remedy}");
            self.refused.push(Refusal { kernel, error: Error::new(&later.module.name, cause) });
        } else if !later.module.segments.is_empty() {
            self.warnings.push(format!(
                "{}: {kernel} is taken from module {kept}; module {left} has the same code beside other data, and {remedy}",
                later.module.name
            ));
        }
    }
}
