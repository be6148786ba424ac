//! Keeping a suspended lane's live values until it is resumed.
//!
//! Whatever is kept takes a register all round the scheduler's loop. A lane is at only one site, so the values of
//! different sites share *slots*, as a register allocator would have them do.

use crate::ir::{BlockId, Function, Op, Type, Variable};

pub(super) struct Suspension {
    pub suspend: BlockId,
    pub resume: BlockId,
    /// The kernel's variables that are live across it.
    pub live: Vec<Variable>,
}

struct Slot {
    ty: Type,
    /// The variable that it holds in each suspension.
    holds: Vec<Option<Variable>>,
}

/// Saves and restores the live values at each suspension. Gives the slots, which `head` copies for the resumptions to read.
pub(super) fn preserve(function: &mut Function, suspensions: &[Suspension], head: BlockId) -> Vec<Variable> {
    let slots = assign_slots(function, suspensions);
    let variables = Vec::from_iter(slots.iter().map(|slot| function.add_variable(slot.ty)));
    for (Slot { ty, holds }, &slot) in slots.into_iter().zip(&variables) {
        let at_head = function.add_variable(ty);
        let kept = function.append(head, Op::Read(slot), ty, &[]);
        function.append(head, Op::Write(at_head), Type::Void, &[kept]);
        for (&Suspension { suspend, resume, .. }, held) in suspensions.iter().zip(holds) {
            match held {
                Some(variable) => {
                    copy(function, resume, at_head, variable);
                    copy(function, suspend, variable, slot);
                }
                None => {
                    let nothing = function.leaf(Op::Dead, ty);
                    function.append(suspend, Op::Write(slot), Type::Void, &[nothing]);
                }
            }
        }
    }
    variables
}

/// Gives each variable the first slot of its type that is free wherever it is live.
fn assign_slots(function: &Function, suspensions: &[Suspension]) -> Vec<Slot> {
    let mut live_in = vec![Vec::new(); function.variables.len()];
    for (index, suspension) in suspensions.iter().enumerate() {
        suspension.live.iter().for_each(|variable| live_in[variable.0 as usize].push(index));
    }
    let mut slots: Vec<Slot> = Vec::new();
    for (needed_in, variable) in
        live_in.iter().zip((0..).map(Variable)).filter(|(needed_in, _)| !needed_in.is_empty())
    {
        let ty = slot_type(function.variables[variable.0 as usize]);
        let is_free =
            |slot: &Slot| slot.ty == ty && needed_in.iter().all(|&index| slot.holds[index].is_none());
        let slot = slots.iter().position(is_free).unwrap_or_else(|| {
            slots.push(Slot { ty, holds: vec![None; suspensions.len()] });
            slots.len() - 1
        });
        needed_in.iter().for_each(|&index| slots[slot].holds[index] = Some(variable));
    }
    slots
}

/// A condition would be a mask of lanes, which takes three instructions wherever paths join.
fn slot_type(ty: Type) -> Type {
    if ty.bits() < 32 { Type::I32 } else { ty }
}

/// The copy is opaque so that it stays in this block, which few lanes come to. LLVM would make it on the way past.
fn copy(function: &mut Function, block: BlockId, from: Variable, to: Variable) {
    let [source, target] = [from, to].map(|variable| function.variables[variable.0 as usize]);
    let (ty, mut value) = (slot_type(source), function.append(block, Op::Read(from), source, &[]));
    if source != ty {
        value = function.append(block, Op::ZeroExtend, ty, &[value]);
    }
    if !matches!(ty, Type::Words(_)) {
        value = function.append(block, Op::Opaque, ty, &[value]);
    }
    if target != ty {
        value = function.append(block, Op::Truncate, target, &[value]);
    }
    function.append(block, Op::Write(to), Type::Void, &[value]);
}
