//! The attributes in `.nv.info` sections: parameters, resources and launch bounds.

use crate::container::field;
use crate::{Function, Parameter};

const MAX_THREADS: u8 = 0x05;
const PARAMETER_BANK: u8 = 0x0a;
const REQUIRED_BLOCK: u8 = 0x10;
const FRAME_SIZE: u8 = 0x11;
const MIN_STACK_SIZE: u8 = 0x12;
const PARAMETER: u8 = 0x17;
const REGISTERS: u8 = 0x2f;
const JUMP_TABLES: u8 = 0x34;
/// The form for kernels with more than 4 KiB of parameters.
const LARGE_PARAMETER: u8 = 0x45;
const BARRIERS: u8 = 0x4c;

/// The record format whose second field is a length, not a value.
const SIZED: u8 = 4;
const MAX_PARAMETER_BYTES: u32 = 0x8000;

pub struct Attribute<'a> {
    id: u8,
    value: &'a [u8],
}

/// An indirect branch, and the offsets that it may go to.
pub type JumpTable = (u32, Vec<u32>);

pub fn parse(mut bytes: &[u8]) -> Option<Vec<Attribute<'_>>> {
    let mut attributes = Vec::new();
    while let Some((header @ [format, id, ..], rest)) = bytes.split_first_chunk::<4>() {
        let value;
        (value, bytes) = match *format {
            SIZED => rest.split_at_checked(field(header, 2, 2)? as usize)?,
            _ => (&header[2..], rest),
        };
        attributes.push(Attribute { id: *id, value });
    }
    Some(attributes)
}

impl Attribute<'_> {
    fn word(&self, index: usize) -> Option<u32> {
        field(self.value, 4 * index, 4).map(|word| word as u32)
    }

    /// The index of the symbol that it is about, if it is one of those that say so.
    pub fn subject(&self) -> Option<usize> {
        [FRAME_SIZE, MIN_STACK_SIZE, REGISTERS].contains(&self.id).then(|| Some(self.word(0)? as usize))?
    }

    /// Records it in the function that it describes. `None` if it is malformed. Attributes that only guide the
    /// driver's scheduling, patching and debugging are passed over.
    pub fn apply(&self, function: &mut Function, jump_tables: &mut Vec<JumpTable>) -> Option<()> {
        match self.id {
            PARAMETER_BANK => function.parameter_base = self.word(1)? & 0xffff,
            FRAME_SIZE => function.frame_bytes = self.word(1)?,
            MIN_STACK_SIZE => function.stack_bytes = Some(self.word(1)?).filter(|&bytes| bytes != u32::MAX),
            REGISTERS => function.registers = self.word(1)?,
            BARRIERS => function.barriers = (*self.value.first()?).into(),
            MAX_THREADS => {
                function.max_threads =
                    Some(self.word(0)?.saturating_mul(self.word(1)?).saturating_mul(self.word(2)?));
            }
            REQUIRED_BLOCK => function.required_block = Some([self.word(0)?, self.word(1)?, self.word(2)?]),
            PARAMETER | LARGE_PARAMETER => {
                let size = if self.id == PARAMETER { self.word(2)? >> 18 } else { self.word(2)? & 0xffff };
                let offset = self.word(1)? >> 16;
                (offset + size <= MAX_PARAMETER_BYTES)
                    .then(|| function.parameters.push(Parameter { offset, size }))?;
            }
            JUMP_TABLES => {
                let mut at = 0;
                while let Some(branch) = self.word(at) {
                    let end = at + 3 + self.word(at + 2)? as usize;
                    jump_tables
                        .push((branch, (at + 3..end).map(|index| self.word(index)).collect::<Option<_>>()?));
                    at = end;
                }
            }
            _ => {}
        }
        Some(())
    }
}
