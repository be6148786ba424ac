//! The shape of a transform, and where its numbers lie.

use redden_embedded::fourier::Transform;
use redden_library::prelude::*;

use crate::{INVALID_SIZE, INVALID_TYPE};

/// How one side lies in memory, in cuFFT's advanced layout.
#[derive(Clone)]
pub struct Embedding {
    /// The lengths of the array that holds the numbers, the outermost first.
    pub lengths: Vec<i64>,
    pub stride: i64,
    /// From one member of the batch to the next.
    pub distance: i64,
}

#[derive(Clone)]
pub struct Layout {
    /// The outermost first.
    pub lengths: Vec<i64>,
    /// Of the input and the output. With none, both are packed.
    pub embeddings: Option<[Embedding; 2]>,
    pub types: [Type; 2],
    pub batch: i64,
}

/// The types of the input and the output of a `cufftType`.
pub fn types(kind: i64) -> Result<[Type; 2]> {
    Ok(match kind {
        0x2a => [Type::F32, Type::C32],
        0x2c => [Type::C32, Type::F32],
        0x29 => [Type::C32, Type::C32],
        0x6a => [Type::F64, Type::C64],
        0x6c => [Type::C64, Type::F64],
        0x69 => [Type::C64, Type::C64],
        _ => return Err(INVALID_TYPE.into()),
    })
}

impl Layout {
    pub fn packed(lengths: &[i64], kind: i64, batch: i64) -> Result<Self> {
        Self { lengths: lengths.to_vec(), embeddings: None, types: types(kind)?, batch }.checked()
    }

    pub fn checked(self) -> Result<Self> {
        let [input, output] = self.types;
        let is_float = matches!(input.real(), Type::F16 | Type::Bf16 | Type::F32 | Type::F64);
        INVALID_TYPE.unless(
            is_float && input.real() == output.real() && (input.is_complex() || output.is_complex()),
        )?;
        let total = self
            .lengths
            .iter()
            .try_fold(self.batch, |total, &length| total.checked_mul(length).filter(|_| length > 0));
        INVALID_SIZE.unless(total.is_some_and(|total| total > 0))?;
        invalid_unless(self.embeddings.iter().flatten().all(|side| side.stride > 0))?;
        Ok(self)
    }

    fn side(&self, side: usize, address: Address, is_in_place: bool) -> Tensor {
        let (ty, other) = (self.types[side], self.types[1 - side]);
        let mut sizes = Vec::from_iter(self.lengths.iter().rev().copied());
        let half = sizes[0] / 2 + 1;
        if !other.is_complex() {
            sizes[0] = half;
        }
        let (room, mut stride, distance) = match &self.embeddings {
            Some(sides) => (
                sides[side].lengths.iter().rev().copied().collect(),
                sides[side].stride,
                Some(sides[side].distance),
            ),
            // In place, each row of reals is padded to the length of its transform.
            None if is_in_place && !ty.is_complex() => ([&[2 * half], &sizes[1..]].concat(), 1, None),
            None => (sizes.clone(), 1, None),
        };
        let mut axes = Vec::new();
        for (size, room) in sizes.into_iter().zip(room) {
            axes.push(Axis { size: size as usize, stride });
            stride = stride.saturating_mul(room);
        }
        axes.push(Axis { size: self.batch as usize, stride: distance.unwrap_or(stride) });
        Tensor { address, ty, axes }
    }

    pub fn transform(&self, input: Address, output: Address, is_inverse: bool) -> Transform {
        Transform {
            lengths: self.lengths.iter().rev().map(|&length| length as usize).collect(),
            input: self.side(0, input, input == output),
            output: self.side(1, output, input == output),
            is_inverse,
        }
    }
}
