//! The IR as LLVM's text.
//!
//! What differs between targets is in [`seam`] and in the library file of each, which defines the same small
//! set of `@redden.` functions.

mod data;
mod float;
mod function;
mod library;
mod memory;
mod seam;
mod wmma;

use crate::{KernelFacts, Options, Target, ir::Function};
use redden_sass::{self as sass, Module};
use std::collections::BTreeSet;

pub(crate) use data::is_plain_name;
pub(crate) use memory::Layout;

/// A kernel that is ready to be written.
pub(crate) struct Kernel<'a> {
    pub module: &'a Module,
    /// Tells apart the modules of one output.
    pub unit: usize,
    pub id: sass::FunctionId,
    pub function: Function,
    pub layout: Layout,
}

/// A kernel's text, and the globals of its module that it names.
pub(crate) struct Written {
    text: String,
    pub facts: KernelFacts,
    globals: BTreeSet<data::Global>,
}

pub(crate) fn kernel(kernel: &Kernel<'_>, options: &Options) -> Written {
    function::Writer::new(kernel, options).write()
}

/// A whole LLVM module. `notes` head it as comments.
pub(crate) fn module(units: &[(&Module, Vec<Written>)], notes: &[String], options: &Options) -> String {
    let mut text = String::new();
    for line in notes.iter().flat_map(|note| note.split(['\n', '\r'])) {
        text += &format!("; {line}\n");
    }
    text += &format!("target triple = \"{}\"\n\n", options.target.triple());
    text += &data::globals(units, options);
    let code: String = units.iter().flat_map(|unit| &unit.1).map(|kernel| kernel.text.as_str()).collect();
    text += &code;
    text += &library::needed_by(&code, options.target);
    text += "\n!0 = !{}\n!1 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n";
    if options.target != Target::Sm90 {
        text += "!llvm.module.flags = !{!1}\n";
    }
    text
}
