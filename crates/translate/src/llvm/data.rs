//! A module's variables and constant banks, as globals.

use super::Written;
use crate::{Data, MISSING_PREFIX, Options, SEGMENTS_SYMBOL};
use redden_sass::{FunctionId, Module, RelocationTarget, Segment, SegmentId};
use std::{collections::BTreeSet, fmt::Write};

/// A global that kernels may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Global {
    Segment(u32),
    /// The table of the segments' addresses, with [`Data::Imported`].
    Segments,
    Literals(u32),
    MissingBank(u8),
    MissingLiterals(u32),
    Services,
}

impl Global {
    pub(super) fn name(self, module: &Module, unit: usize) -> String {
        let suffix = if unit == 0 { String::new() } else { format!("_{unit}") };
        match self {
            Self::Segment(index) => format!("@__redden_segment{index}{suffix}"),
            Self::Segments => format!("@{SEGMENTS_SYMBOL}{suffix}"),
            Self::Literals(function) => format!("@__redden_literals{function}{suffix}"),
            Self::MissingBank(bank) => format!("@{MISSING_PREFIX}{bank}{suffix}"),
            Self::MissingLiterals(function) => {
                let name = &module.function(FunctionId(function)).name;
                let name = if is_plain_name(name) { name.clone() } else { function.to_string() };
                format!("@\"{MISSING_PREFIX}2_{name}{suffix}\"")
            }
            Self::Services => format!("@{}", redden_services::SYMBOL),
        }
    }
}

/// Whether a name means only itself in IR and in assembly, where LLVM does not always quote it.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let reserved = ["llvm.", "redden.", "redden_", "__redden_", "."];
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c))
        && !reserved.iter().any(|prefix| name.starts_with(prefix))
}

pub(super) fn globals(units: &[(&Module, Vec<Written>)], options: &Options) -> String {
    // The loader looks these up by name, and writes them.
    let visible = if options.target.is_amd() { "protected " } else { "" };
    let filled = |ty: &str| {
        format!("{visible}addrspace(1) externally_initialized global {ty} zeroinitializer, align 8")
    };
    let (mut lines, mut aliased) = (BTreeSet::new(), BTreeSet::new());
    let kernels =
        |module: &Module| module.functions.iter().map(|function| function.name.clone()).collect::<Vec<_>>();
    let mut taken: BTreeSet<_> = units.iter().flat_map(|unit| kernels(unit.0)).collect();
    for (unit, (module, kernels)) in units.iter().enumerate() {
        let mut globals: BTreeSet<_> = kernels.iter().flat_map(|kernel| &kernel.globals).copied().collect();
        if options.data == Data::Embedded {
            globals.extend((0..module.segments.len() as u32).map(Global::Segment));
        }
        for global in globals {
            let definition = match global {
                Global::Segment(index) => segment(module, unit, module.segment(SegmentId(index))),
                Global::Segments => filled(&format!("[{} x i64]", module.segments.len())),
                Global::Services => filled("i64"),
                Global::Literals(function) => {
                    let mut bytes = module.function(FunctionId(function)).constants.clone();
                    bytes.resize(bytes.len().next_multiple_of(16), 0);
                    let (ty, value) = piece(&bytes, 0, bytes.len() as u64);
                    format!("internal addrspace(1) constant {ty} {value}, align 16")
                }
                Global::MissingBank(_) | Global::MissingLiterals(_) => {
                    "external addrspace(1) global [0 x i8], align 16".into()
                }
            };
            lines.insert(format!("{} = {definition}\n", global.name(module, unit)));
        }
        // PTX has no aliases of variables.
        let exported =
            module.symbols.iter().filter(|_| options.data == Data::Embedded && options.target.is_amd());
        let exported = exported.filter(|symbol| !symbol.is_literal() && is_plain_name(&symbol.name));
        for symbol in exported.filter(|symbol| taken.insert(symbol.name.clone())) {
            aliased.insert(Global::Segment(symbol.segment.0).name(module, unit));
            let place = address(module, unit, symbol.segment, symbol.offset as i64);
            lines.insert(format!(
                "@\"{}\" = protected alias [{} x i8], ptr addrspace(1) {place}\n",
                symbol.name, symbol.size
            ));
        }
    }
    // Otherwise LLVM gives a segment the name of its first variable. That gets the whole segment's size and the others
    // none, and the code refers to it by a name that the assembler may take for a register.
    if !aliased.is_empty() {
        let pointer = |name: &String| format!("ptr addrspacecast (ptr addrspace(1) {name} to ptr)");
        let (count, pointers) = (aliased.len(), Vec::from_iter(aliased.iter().map(pointer)).join(", "));
        lines.insert(format!(
            "@llvm.compiler.used = appending addrspace(1) global [{count} x ptr] [{pointers}], section \"llvm.metadata\"\n"
        ));
    }
    lines.into_iter().collect()
}

fn address(module: &Module, unit: usize, segment: SegmentId, offset: i64) -> String {
    format!(
        "getelementptr (i8, ptr addrspace(1) {}, i64 {offset})",
        Global::Segment(segment.0).name(module, unit)
    )
}

fn segment(module: &Module, unit: usize, segment: &Segment) -> String {
    let mut relocations = segment.relocations.clone();
    relocations.sort_by_key(|relocation| relocation.offset);
    let (mut pieces, mut at) = (Vec::new(), 0);
    let mut bytes_up_to = |pieces: &mut Vec<_>, end: u64, then: u64| {
        // The zeros after the initialised part take no room in the text.
        let stored = (segment.bytes.len() as u64).clamp(at, end.max(at));
        pieces.extend(
            [(at, stored), (stored, end)]
                .into_iter()
                .filter(|(from, to)| from < to)
                .map(|(from, to)| piece(&segment.bytes, from, to)),
        );
        at = then;
    };
    for relocation in relocations {
        bytes_up_to(&mut pieces, relocation.offset, relocation.offset + 8);
        pieces.push(match relocation.target {
            RelocationTarget::Data { segment, offset } => {
                ("ptr addrspace(1)".into(), address(module, unit, segment, offset))
            }
            code => ("i64".into(), module.resolve(code, |_| 0).to_string()),
        });
    }
    bytes_up_to(&mut pieces, segment.size.max(1).next_multiple_of(16), 0);
    let types: Vec<_> = pieces.iter().map(|piece| piece.0.as_str()).collect();
    let values: Vec<_> = pieces.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
    let (types, values, align) =
        (types.join(", "), values.join(", "), segment.align.clamp(16, 1 << 16).next_power_of_two());
    format!(
        "private addrspace(1) externally_initialized global <{{ {types} }}> <{{ {values} }}>, align {align}"
    )
}

/// The type and value of a range of bytes, which are zeros if it lies past the end.
fn piece(bytes: &[u8], from: u64, to: u64) -> (String, String) {
    let value = bytes.get(from as usize..to as usize).map_or("zeroinitializer".into(), |bytes| {
        let mut text = String::from("c\"");
        bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
        text + "\""
    });
    (format!("[{} x i8]", to - from), value)
}
