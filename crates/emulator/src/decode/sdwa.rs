//! RDNA2's sub-dword addressing: a word after VOP1, VOP2 or VOPC that picks bytes or halves of the operands.

use super::vector::{Fields, VGPR};
use super::{Decoded, Decoder, illegal};
use crate::isa::{Field, Op, Part, Placement, Rest, View};

fn field(selector: u32) -> Decoded<Field> {
    match selector as u8 {
        byte @ 0..4 => Ok(Field { shift: 8 * byte, bits: 8 }),
        half @ 4..6 => Ok(Field { shift: 16 * (half - 4), bits: 16 }),
        6 => Ok(Field { shift: 0, bits: 32 }),
        _ => illegal("SDWA selector 7 is reserved"),
    }
}

impl Decoder<'_> {
    pub(super) fn sub_dword(&mut self, opcode: u32, mut fields: Fields) -> Decoded {
        self.length += 1;
        let numbers = [self.bits(39, 32), fields.sources[1] - VGPR];
        for (index, low) in [(0, 48), (1, 56)] {
            fields.sources[index] = numbers[index] + if self.bit(low + 7) { 0 } else { VGPR };
            fields.neg |= u32::from(self.bit(low + 4)) << index;
            fields.abs |= u32::from(self.bit(low + 5)) << index;
        }
        let compares = opcode < 0x100;
        if !compares {
            (fields.clamp, fields.output_scale) = (self.bit(45), self.bits(47, 46));
        } else if self.bit(47) {
            fields.target = self.bits(46, 40);
        }
        let (Op::Vector(mut vector), false) = (self.vector(opcode, fields)?, self.has_literal) else {
            return illegal("it cannot use SDWA");
        };
        if vector.dpp.is_some() || vector.source_count > 2 {
            return illegal("it cannot use SDWA");
        }
        for (source, low) in vector.sources[..vector.source_count.into()].iter_mut().zip([48, 56]) {
            source.view = View::Field(field(self.bits(low + 2, low))?, self.bit(low + 3));
        }
        if !compares {
            let rest = match self.bits(44, 43) {
                0 => Rest::Zero,
                1 => Rest::Sign,
                2 => Rest::Kept,
                _ => return illegal("SDWA's dst_unused 3 is reserved"),
            };
            (vector.placement, vector.part) =
                (Some(Placement { field: field(self.bits(42, 40))?, rest }), Part::Whole);
        }
        Ok(Op::Vector(vector))
    }
}
