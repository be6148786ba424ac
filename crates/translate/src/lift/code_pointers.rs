//! Which functions a call through a pointer may reach.

use redden_sass::{External, FunctionId, Module, Op, RelocationTarget, Value, op::IntegerOp};
use std::collections::BTreeSet;

/// The subroutines of a function that are the program's own.
pub(super) fn within(module: &Module, function: FunctionId) -> BTreeSet<u64> {
    let subroutines = module.code(function).map_or(&[][..], |code| &code.subroutines);
    let users = subroutines.iter().filter(|subroutine| !subroutine.kind().is_library());
    users.map(|subroutine| module.function(function).address + u64::from(subroutine.entry.0)).collect()
}

/// The functions whose address the module's data or code holds.
pub(super) fn address_taken(module: &Module) -> BTreeSet<u64> {
    let is_entry = |&address: &u64| {
        module.code_at(address).is_some_and(|(id, label)| label.0 == 0 && !module.function(id).is_kernel)
    };
    let in_data = (module.segments.iter().flat_map(|segment| &segment.relocations))
        .filter(|relocation| !matches!(relocation.target, RelocationTarget::Data { .. }))
        .map(|relocation| module.resolve(relocation.target, |_| 0))
        .filter(|address| is_entry(address) || External::at(*address).is_some());
    let literals = module.functions.iter().flat_map(|function| function.constants.as_chunks().0);
    let code = module.function_ids().filter_map(|id| module.code(id).ok());
    let immediates =
        code.flat_map(|code| &code.instructions).filter_map(|instruction| match instruction.op {
            Op::Integer(IntegerOp::Move {
                src: redden_sass::Src { value: Value::Imm(bits), .. }, ..
            }) => Some(bits),
            _ => None,
        });
    let in_code = literals.map(|&word| u32::from_le_bytes(word).into()).chain(immediates);
    in_data.chain(in_code.filter(is_entry)).collect()
}
