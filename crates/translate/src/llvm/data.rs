//! A module's variables and constant banks, as globals.

use super::symbols::{MISSING_PREFIX, SEGMENTS_SYMBOL};
use crate::description::{Address, Segment, Unit};
use crate::{Data, Options, ir::ZERO_BYTES};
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
    Zeros,
}

impl Global {
    pub(super) fn name(self, unit: &Unit<'_>) -> String {
        let suffix = if unit.number == 0 { String::new() } else { format!("_{}", unit.number) };
        match self {
            Self::Segment(index) => format!("@__redden_segment{index}{suffix}"),
            Self::Segments => format!("@{SEGMENTS_SYMBOL}{suffix}"),
            Self::Literals(function) => format!("@__redden_literals{function}{suffix}"),
            Self::MissingBank(bank) => format!("@{MISSING_PREFIX}{bank}{suffix}"),
            Self::MissingLiterals(function) => {
                let name = unit.functions[function as usize].name;
                let name = if is_plain_name(name) { name.into() } else { function.to_string() };
                format!("@\"{MISSING_PREFIX}2_{name}{suffix}\"")
            }
            Self::Zeros => "@__redden_zeros".into(),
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

/// Defines the globals that each unit's kernels name, and with [`Data::Embedded`] all its data.
pub(super) fn globals(units: &[(&Unit<'_>, BTreeSet<Global>)], options: &Options) -> String {
    let is_embedded = options.data == Data::Embedded;
    let mut lines = BTreeSet::new();
    for (unit, named) in units {
        let segments = (0..unit.segments.len() as u32).map(Global::Segment).filter(|_| is_embedded);
        for global in named.iter().copied().chain(segments) {
            lines.insert(format!("{} = {}\n", global.name(unit), definition(global, unit, options)));
        }
    }
    // PTX has no aliases of variables.
    if is_embedded && options.target.is_amd() {
        lines.extend(aliases(&Vec::from_iter(units.iter().map(|&(unit, _)| unit))));
    }
    lines.into_iter().collect()
}

fn definition(global: Global, unit: &Unit<'_>, options: &Options) -> String {
    // The loader looks these up by name, and writes them.
    let visible = if options.target.is_amd() { "protected " } else { "" };
    let filled = |ty: &str| {
        format!("{visible}addrspace(1) externally_initialized global {ty} zeroinitializer, align 8")
    };
    match global {
        Global::Segment(index) => segment(unit, &unit.segments[index as usize]),
        Global::Segments => filled(&format!("[{} x i64]", unit.segments.len())),
        Global::Zeros => {
            format!("internal addrspace(1) constant [{ZERO_BYTES} x i8] zeroinitializer, align 16")
        }
        Global::Services => filled("i64"),
        Global::Literals(function) => {
            let mut bytes = unit.functions[function as usize].literals.to_vec();
            bytes.resize(bytes.len().next_multiple_of(16), 0);
            let (ty, value) = piece(&bytes, 0, bytes.len() as u64);
            format!("internal addrspace(1) constant {ty} {value}, align 16")
        }
        Global::MissingBank(_) | Global::MissingLiterals(_) => {
            "external addrspace(1) global [0 x i8], align 16".into()
        }
    }
}

/// Gives each variable its own name within its segment, unless a function or an earlier variable has that.
fn aliases(units: &[&Unit<'_>]) -> Vec<String> {
    let mut taken: BTreeSet<_> =
        units.iter().flat_map(|unit| &unit.functions).map(|function| function.name).collect();
    let (mut lines, mut aliased) = (Vec::new(), BTreeSet::new());
    for unit in units {
        for variable in unit.variables.iter().filter(|it| is_plain_name(it.name) && taken.insert(it.name)) {
            aliased.insert(Global::Segment(variable.segment).name(unit));
            let (name, size, place) =
                (variable.name, variable.size, address(unit, variable.segment, variable.offset as i64));
            lines.push(format!("@\"{name}\" = protected alias [{size} x i8], ptr addrspace(1) {place}\n"));
        }
    }
    // Otherwise LLVM gives a segment the name of its first variable. That gets the whole segment's size and the others
    // none, and the code refers to it by a name that the assembler may take for a register.
    if !aliased.is_empty() {
        let pointer = |name: &String| format!("ptr addrspacecast (ptr addrspace(1) {name} to ptr)");
        let (count, pointers) = (aliased.len(), Vec::from_iter(aliased.iter().map(pointer)).join(", "));
        lines.push(format!(
            "@llvm.compiler.used = appending addrspace(1) global [{count} x ptr] [{pointers}], section \"llvm.metadata\"\n"
        ));
    }
    lines
}

fn address(unit: &Unit<'_>, segment: u32, offset: i64) -> String {
    format!("getelementptr (i8, ptr addrspace(1) {}, i64 {offset})", Global::Segment(segment).name(unit))
}

fn segment(unit: &Unit<'_>, segment: &Segment<'_>) -> String {
    let mut addresses = segment.addresses.clone();
    addresses.sort_by_key(|&(offset, _)| offset);
    let (mut pieces, mut at) = (Vec::new(), 0);
    let mut bytes_up_to = |pieces: &mut Vec<_>, end: u64, then: u64| {
        // The zeros after the initialised part take no room in the text.
        let stored = (segment.bytes.len() as u64).clamp(at, end.max(at));
        pieces.extend(
            [(at, stored), (stored, end)]
                .into_iter()
                .filter(|(from, to)| from < to)
                .map(|(from, to)| piece(segment.bytes, from, to)),
        );
        at = then;
    };
    for (place, held) in addresses {
        bytes_up_to(&mut pieces, place, place + 8);
        pieces.push(match held {
            Address::Data { segment, offset } => ("ptr addrspace(1)".into(), address(unit, segment, offset)),
            Address::Fixed(number) => ("i64".into(), number.to_string()),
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
