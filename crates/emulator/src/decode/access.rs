//! What the tables of vector memory instructions have in common.

use super::{Decoded, illegal};
use crate::isa::Part::Whole;
use crate::isa::atomic::Atomic;
use crate::isa::{Action, Bypass, Part};

#[derive(Clone, Copy)]
pub enum Form {
    Load(Part),
    LoadSigned(Part),
    Store(Part),
    /// Two accesses, whose offsets count in this many elements.
    LoadTwo(i32),
    StoreTwo(i32),
    LoadByLane,
    StoreByLane,
    Update(Atomic),
    /// An LDS atomic that returns the old value. A flat one says so with `glc`.
    Fetch(Atomic),
}
use Form::*;

/// Opcode, mnemonic, bytes for each lane and access, and form.
pub type Line = (u32, &'static str, u32, Form);

impl Form {
    /// Outside LDS, it follows the first.
    pub fn second_operand(self, data: u8, bytes: u32) -> Decoded<u8> {
        match self {
            Update(kind) if kind.takes_second_operand() => register_after(data, bytes),
            _ => Ok(data),
        }
    }

    pub fn action(self, second_operand: u8, target: u8, flat_returns: bool) -> Action {
        match self {
            Load(part) => Action::Load { signed: false, part },
            LoadSigned(part) => Action::Load { signed: true, part },
            LoadTwo(_) | LoadByLane => Action::Load { signed: false, part: Whole },
            Store(part) => Action::Store { part },
            StoreTwo(_) | StoreByLane => Action::Store { part: Whole },
            Update(kind) => Action::Atomic { kind, second_operand, target: flat_returns.then_some(target) },
            Fetch(kind) => Action::Atomic { kind, second_operand, target: Some(target) },
        }
    }
}

pub fn register_after(first: u8, bytes: u32) -> Decoded<u8> {
    first.checked_add((bytes / 4) as u8).map_or_else(|| illegal("its registers run past v255"), Ok)
}

/// RDNA2 has a bit for each of the two caches.
pub fn bypass_by_bits(glc: bool, dlc: bool) -> Bypass {
    match (glc, dlc) {
        (false, _) => Bypass::None,
        (true, false) => Bypass::First,
        (true, true) => Bypass::Both,
    }
}

/// RDNA4 names a scope: a compute unit, a shader engine, the device or the system.
pub fn bypass_by_scope(scope: u32) -> Bypass {
    bypass_by_bits(scope >= 1, scope >= 2)
}
