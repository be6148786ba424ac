//! The image encodings, as far as HIP's textures and surfaces use them.

use redden_target::Isa;

use super::access::{bypass_by_bits, bypass_by_scope, register_after};
use super::{Decoded, Decoder, Encoding, illegal, unsupported};
use crate::isa::Part::Whole;
use crate::isa::{
    Action, Bypass, Dimension, ImageAddress, Op, Origin, Piece, Sampling, Space, Transfer, VectorAddress,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Load,
    Store,
    Sample,
    /// Two gradients for each axis come before the coordinates.
    SampleByGradients,
    Gather,
}

/// Only images of one level run, so a level of detail, which follows the coordinates, has no effect.
const OPCODES: &[(u32, &str, Form)] = &[
    (0, "image_load", Form::Load),
    (6, "image_store", Form::Store),
    (27, "image_sample", Form::Sample),
    (28, "image_sample_d", Form::SampleByGradients),
    (29, "image_sample_l", Form::Sample),
    (31, "image_sample_lz", Form::Sample),
    (50, "image_gather4_lz", Form::Gather),
];

/// What each generation keeps in other bits.
struct Fields {
    opcode: u32,
    dimension: u32,
    components: u8,
    data: u8,
    descriptor: u32,
    sampler: u32,
    is_unnormalised: bool,
    /// Any of r128, a16, d16, tfe and lwe.
    options: u32,
    bypass: Bypass,
    /// The registers of the first parts of the address. The rest follow the last.
    address: Vec<u8>,
}

impl Decoder<'_> {
    fn image_fields(&mut self) -> Fields {
        let bytes = |d: &Self, count: u32| (0..count).map(|index| d.byte(64 + 8 * index)).collect::<Vec<_>>();
        if self.isa == Isa::Gfx12 {
            let has_sampler = self.bit(29);
            let fifth = (!has_sampler).then(|| self.byte(56));
            return Fields {
                opcode: self.bits(21, 14),
                dimension: self.bits(2, 0),
                components: self.bits(25, 22) as u8,
                data: self.byte(32),
                descriptor: self.bits(49, 41),
                sampler: self.bits(63, 55),
                is_unnormalised: self.bit(13),
                options: self.bits(6, 3) | if has_sampler { self.bits(40, 40) } else { self.bits(55, 55) },
                bypass: bypass_by_scope(self.bits(51, 50)),
                address: bytes(self, 4).into_iter().chain(fifth).collect(),
            };
        }
        let is_old = self.isa == Isa::Gfx10;
        let more_words = if is_old { self.bits(2, 1) } else { self.bits(0, 0) };
        self.length += more_words as usize;
        let fields = Fields {
            opcode: self.bits(25, 18),
            dimension: self.bits(4, 2),
            components: self.bits(11, 8) as u8,
            data: self.byte(40),
            descriptor: 4 * self.bits(52, 48),
            sampler: 4 * self.bits(62, 58),
            is_unnormalised: self.bit(7),
            options: self.bits(17, 15) | self.bits(54, 53),
            bypass: bypass_by_bits(self.bit(14), true),
            address: [self.byte(32)].into_iter().chain(bytes(self, 4 * more_words)).collect(),
        };
        if !is_old {
            return fields;
        }
        Fields {
            opcode: self.bits(0, 0) << 7 | self.bits(24, 18),
            dimension: self.bits(5, 3),
            sampler: 4 * self.bits(57, 53),
            is_unnormalised: self.bit(12),
            options: self.bits(17, 15) | self.bits(63, 62),
            bypass: bypass_by_bits(self.bit(13), self.bit(7)),
            ..fields
        }
    }

    pub(super) fn image(&mut self) -> Decoded {
        let fields = self.image_fields();
        let opcode = self.opcode(Encoding::Image, fields.opcode)?;
        let Some(&(_, mnemonic, form)) = OPCODES.iter().find(|line| line.0 == opcode) else {
            return self.unknown(Encoding::Image);
        };
        self.mnemonic = mnemonic;
        if fields.options != 0 {
            return unsupported("image instructions with r128, a16, d16, tfe or lwe");
        }
        let dimension = match fields.dimension {
            0 => Dimension::Line,
            1 => Dimension::Plane,
            2 => Dimension::Volume,
            4 => Dimension::Lines,
            5 => Dimension::Planes,
            _ => return unsupported("cube maps and images with several samples"),
        };
        let components = fields.components;
        if components == 0 || form == Form::Gather && (!components.is_power_of_two() || dimension.axes() != 2)
        {
            return illegal("its components or its dimension do not suit it");
        }
        let skipped = if form == Form::SampleByGradients { 2 * dimension.axes() } else { 0 };
        let mut coordinates = [0; 3];
        for (index, register) in coordinates[..dimension.coordinates()].iter_mut().enumerate() {
            let named = (skipped + index).min(fields.address.len() - 1);
            *register = register_after(fields.address[named], 4 * (skipped + index - named) as u32)?;
        }
        let sampling = match form {
            Form::Load | Form::Store => None,
            _ => Some(Sampling {
                sampler: self.scalar_target(fields.sampler, 4)?,
                is_unnormalised: fields.is_unnormalised,
                gathers: form == Form::Gather,
            }),
        };
        let descriptor = self.scalar_target(fields.descriptor, 8)?;
        let address = ImageAddress { descriptor, dimension, coordinates, components, sampling };
        Ok(Op::Transfer(Transfer {
            space: Space::Global,
            vector_address: VectorAddress::Image(address),
            scalar_address: Origin::Constant(0),
            bytes: 4 * if form == Form::Gather { 4 } else { components.count_ones() },
            action: match form {
                Form::Store => Action::Store { part: Whole },
                _ => Action::Load { signed: false, part: Whole },
            },
            first: Piece { offset: 0, register: fields.data },
            second: None,
            bypass: fields.bypass,
        }))
    }
}
