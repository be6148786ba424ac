//! The image encoding, MIMG, as far as HIP's textures and surfaces use it.

use super::memory::register_after;
use super::{Decoded, Decoder, illegal, unsupported};
use crate::isa::Part::Whole;
use crate::isa::{
    Action, Dimension, ImageAddress, Op, Origin, Piece, Sampling, Space, Transfer, VectorAddress,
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

impl Decoder<'_> {
    pub(super) fn image(&mut self) -> Decoded {
        self.length += usize::from(self.bit(0));
        let opcode = self.bits(25, 18);
        let Some(&(_, mnemonic, form)) = OPCODES.iter().find(|line| line.0 == opcode) else {
            return self.unknown("MIMG", opcode);
        };
        self.mnemonic = mnemonic;
        if self.bits(17, 15) != 0 || self.bits(54, 53) != 0 {
            return unsupported("image instructions with r128, a16, d16, tfe or lwe");
        }
        let dimension = match self.bits(4, 2) {
            0 => Dimension::Line,
            1 => Dimension::Plane,
            2 => Dimension::Volume,
            4 => Dimension::Lines,
            5 => Dimension::Planes,
            _ => return unsupported("cube maps and images with several samples"),
        };
        let components = self.bits(11, 8) as u8;
        if components == 0 || form == Form::Gather && (!components.is_power_of_two() || dimension.axes() != 2)
        {
            return illegal("its components or its dimension do not suit it");
        }
        let skipped = if form == Form::SampleByGradients { 2 * dimension.axes() } else { 0 };
        let mut coordinates = [0; 3];
        for (index, register) in coordinates[..dimension.coordinates()].iter_mut().enumerate() {
            *register = self.address_register((skipped + index) as u32)?;
        }
        let sampling = match form {
            Form::Load | Form::Store => None,
            _ => Some(Sampling {
                sampler: self.scalar_target(4 * self.bits(62, 58), 4)?,
                is_unnormalised: self.bit(7),
                gathers: form == Form::Gather,
            }),
        };
        let descriptor = self.scalar_target(4 * self.bits(52, 48), 8)?;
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
            first: Piece { offset: 0, register: self.byte(40) },
            second: None,
            coherent: self.bit(14),
        }))
    }

    /// They follow one another, unless a third word names the second to the fifth.
    fn address_register(&self, index: u32) -> Decoded<u8> {
        let named = if self.bit(0) { index.min(4) } else { 0 };
        register_after(self.byte(if named == 0 { 32 } else { 56 + 8 * named }), 4 * (index - named))
    }
}
