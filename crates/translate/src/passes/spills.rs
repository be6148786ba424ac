//! Registers that ptxas spilt become values again, so that the analyses see through them: a branch on a spilt value
//! would otherwise seem to part the lanes.

use super::{simplify, ssa};
use crate::ir::{Function, Inst, Op, Space, Type, rewrite};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// An offset in the stack, and a size in bytes.
type Place = (u64, u64);

pub(super) fn promote(function: &mut Function) {
    let accesses = function.insts().filter(|inst| inst.op.space() == Some(Space::Local));
    let places: Option<BTreeSet<_>> = accesses.map(|inst| place(function, inst)).collect();
    // An index or a generic pointer may reach any word.
    let Some(places) = places.filter(|_| !function.traits.exposes_local) else { return };
    let mut variables = FxHashMap::default();
    for &(offset, size) in &places {
        let nearby = places.range((offset.saturating_sub(16), 0)..(offset + size, 0));
        let is_alone = nearby.filter(|&&(other, bytes)| other + bytes > offset).count() == 1;
        let is_valid = offset % size == 0 && offset + size <= function.traits.stack_bytes.into();
        if let (true, 4 | 8) = (is_alone && is_valid, size) {
            let ty = if size == 4 { Type::I32 } else { Type::I64 };
            variables.insert(offset, function.add_variable(ty));
        }
    }
    if variables.is_empty() {
        return;
    }
    rewrite(function, |inst| {
        (inst.op.space() == Some(Space::Local)).then_some(())?;
        let (b, variable) = (inst.builder, *variables.get(&inst.args[1].constant()?)?);
        let ty = b.function().variables[variable.0 as usize];
        // The builder's own reads and writes are for blocks that it ends itself.
        let old = b.emit(Op::Read(variable), ty, &[]);
        if let &[enabled, _, value] = inst.args {
            b.effect(Op::Write(variable), &[enabled.select(value, old)]);
        }
        Some(old)
    });
    ssa::promote(function);
    simplify(function);
}

fn place(function: &Function, access: &Inst) -> Option<Place> {
    let ty = match access.op {
        Op::Load(..) => access.ty,
        Op::Store(..) => function[access.args[2]].ty,
        _ => return None,
    };
    Some((function.constant(access.args[1])?, u64::from(ty.bits() / 8)))
}
