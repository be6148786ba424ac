//! The IR as LLVM's text.
//!
//! It sees the IR and a [`description`](crate::description), and nothing of SASS. Each target has a library file, which defines the same small
//! set of `@redden.` functions; what cannot be such a function asks the target's row.

mod assembly;
mod collective;
mod data;
mod float;
mod function;
mod integer;
mod kernel;
mod library;
mod memory;
mod memory_model;
mod piece;
mod prologue;
mod symbols;
mod wmma;

use crate::Options;
use crate::description::Unit;

pub(crate) use data::is_plain_name;
pub use kernel::KernelFacts;
pub(crate) use kernel::{Kernel, Layout, Written};
pub use symbols::{DISPATCH_ATTRIBUTE, FLUSHING_ATTRIBUTE, MISSING_PREFIX, SEGMENTS_SYMBOL};

pub(crate) fn kernel(unit: &Unit<'_>, kernel: &Kernel<'_>, options: &Options) -> Written {
    function::Writer::new(unit, kernel, options).write()
}

/// A whole LLVM module. `notes` head it as comments.
pub(crate) fn module(units: &[(Unit<'_>, Vec<Written>)], notes: &[String], options: &Options) -> String {
    let mut text = String::new();
    for line in notes.iter().flat_map(|note| note.split(['\n', '\r'])) {
        text += &format!("; {line}\n");
    }
    text += &format!("target triple = \"{}\"\n\n", options.target.triple());
    let used = units
        .iter()
        .map(|(unit, kernels)| (unit, kernels.iter().flat_map(|kernel| &kernel.globals).copied().collect()));
    text += &data::globals(&Vec::from_iter(used), options);
    let code: String = units.iter().flat_map(|unit| &unit.1).map(|kernel| kernel.text.as_str()).collect();
    text += &code;
    text += &library::needed_by(&code, options.target);
    text += "\n!0 = !{}\n!1 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n";
    if code.contains(function::NO_HOISTING) {
        text += "!2 = distinct !{!2, !{!\"llvm.licm.disable\"}}\n";
    }
    if options.target.is_amd() {
        text += "!llvm.module.flags = !{!1}\n";
    }
    text
}
