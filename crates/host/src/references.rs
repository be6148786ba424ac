//! Where x86-64 code mentions certain addresses.
//!
//! Nothing is decoded. An operand that gives one of a few hundred addresses exactly, after the right opcode, is no accident.

use std::collections::HashSet;

use crate::elf::Section;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// A call, or a jump that stands for one.
    Call,
    /// The address itself is put in a register.
    Address,
    /// What is at the address is.
    Load,
}

pub struct Reference {
    pub from: u64,
    pub to: u64,
    pub kind: Use,
}

const CALL: u8 = 0xe8;
const JUMP: u8 = 0xe9;
const LEA: u8 = 0x8d;
/// `mov`, `movq` and `movhps`.
const LOADS: [u8; 3] = [0x8b, 0x7e, 0x16];
/// In code that is not position-independent.
const MOV_EDI: u8 = 0xbf;

/// In the order of the code.
pub fn references(code: Section, targets: impl IntoIterator<Item = u64>) -> Vec<Reference> {
    let targets = HashSet::<u64>::from_iter(targets);
    let (Some(&lowest), Some(&highest)) = (targets.iter().min(), targets.iter().max()) else { return vec![] };
    let is_rip_relative = |mod_rm: u8| mod_rm & 0xc7 == 0x05;
    let mut found = Vec::new();
    for (offset, window) in code.bytes.windows(6).enumerate() {
        let &[before, last, a, b, c, d] = window else { continue };
        let (operand, from) = (i32::from_le_bytes([a, b, c, d]), code.address_of(offset + 1));
        let relative = from.wrapping_add(5).wrapping_add_signed(operand.into());
        let (kind, to) = match last {
            CALL | JUMP => (Use::Call, relative),
            MOV_EDI => (Use::Address, operand as u64),
            _ if !is_rip_relative(last) => continue,
            _ if before == LEA => (Use::Address, relative),
            _ if LOADS.contains(&before) => (Use::Load, relative),
            _ => continue,
        };
        if (lowest..=highest).contains(&to) && targets.contains(&to) {
            found.push(Reference { from, to, kind });
        }
    }
    found
}
