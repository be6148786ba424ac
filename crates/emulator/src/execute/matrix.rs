//! WMMA: D = A * B + C on 16 by 16 matrices.
//!
//! Lane `i` holds row `i` of A and column `i` of B, and lanes 16 to 31 repeat lanes 0 to 15. Register `r`
//! of C and D holds row `2r` in the low lanes and row `2r + 1` in the high ones.

use super::{Outcome, State, stop};
use crate::Violation;
use crate::isa::float::{F16, Float};
use crate::isa::integer::dot;
use crate::isa::operation::{BrainPair, HalfPair, for_each_simd_level};
use crate::isa::real::{dot2, to_brain};
use crate::isa::{Element, LANES, Matrix, Origin, Row, Simd};

const SIZE: usize = 16;

pub fn multiply(matrix: &Matrix, state: &mut State, simd: Simd) -> Outcome {
    match state.exec() {
        0 => return Ok(()),
        u32::MAX => {}
        _ => return stop(Violation::Hazard("a matrix instruction needs all 32 lanes active"), None),
    }
    let [a, b] = matrix.factors.map(|first| &state.vgprs[first.into()..][..matrix.factor_registers()]);
    if a.iter().chain(b).any(|row| row.0[..SIZE] != row.0[SIZE..]) {
        return stop(Violation::Hazard("lanes 16 to 31 of a matrix factor must repeat lanes 0 to 15"), None);
    }
    let mut sums: [Row; 8] = std::array::from_fn(|index| match matrix.addend {
        Origin::Vgpr(first) => state.vgprs[usize::from(first) + index],
        constant => Row([state.uniform(constant) as u32; LANES]),
    });

    type Accumulate = unsafe fn(&Matrix, &[Row], &[Row], &mut [Row; 8]);
    static FLOATS: [Accumulate; 3] = for_each_simd_level!(
        <> (matrix: &Matrix, a: &[Row], b: &[Row], sums: &mut [Row; 8]) -> () { accumulate_floats(matrix, a, b, sums) }
    );
    match matrix.output {
        Element::I32 => accumulate_integers(matrix, a, b, &mut sums),
        // SAFETY: `Setting::new` checked that the host has this level.
        _ => unsafe { FLOATS[simd as usize](matrix, a, b, &mut sums) },
    }
    for (register, sum) in state.vgprs[matrix.target.into()..].iter_mut().zip(&sums) {
        register.merge(sum, u32::MAX, matrix.part.mask());
    }
    Ok(())
}

fn accumulate_integers(matrix: &Matrix, a: &[Row], b: &[Row], sums: &mut [Row; 8]) {
    for (row, sums) in sums.iter_mut().flat_map(|register| register.0.as_chunks_mut::<SIZE>().0).enumerate() {
        for (column, sum) in sums.iter_mut().enumerate() {
            let products = a.iter().zip(b).map(|(a, b)| match matrix.input {
                Element::I4 => dot(a.0[row], b.0[column], 4, matrix.neg),
                _ => dot(a.0[row], b.0[column], 8, matrix.neg),
            });
            let exact = i64::from(*sum as i32) + products.sum::<i64>();
            *sum = if matrix.clamp { exact.clamp(i32::MIN.into(), i32::MAX.into()) } else { exact } as u32;
        }
    }
}

/// A chain of two-element dot products, each rounded to the accumulator's format.
#[inline(always)]
fn accumulate_floats(matrix: &Matrix, a: &[Row], b: &[Row], sums: &mut [Row; 8]) {
    let [mut left, mut right] = [[[[0.0; 2]; SIZE]; 8]; 2];
    for (index, (rows, pairs)) in [(a, &mut left), (b, &mut right)].into_iter().enumerate() {
        let flip = u32::from(matrix.neg >> index & 1) << 15 | u32::from(matrix.neg_hi >> index & 1) << 31;
        for (row, pairs) in rows.iter().zip(pairs) {
            for (word, pair) in row.0.iter().zip(pairs) {
                let word = word ^ flip;
                *pair = if matrix.input == Element::F16 {
                    HalfPair(word).widen()
                } else {
                    BrainPair(word).widen()
                };
            }
        }
    }
    let shift = matrix.part.shift();
    for (row, sums) in sums.iter_mut().flat_map(|register| register.0.as_chunks_mut::<SIZE>().0).enumerate() {
        let sign = if matrix.output == Element::F32 { 1 << 31 } else { 1 << 15 };
        let (clear, flip) = (u32::from(matrix.neg_hi >> 2) * sign, u32::from(matrix.neg >> 2) * sign);
        sums.iter_mut().for_each(|sum| *sum = *sum >> shift & !clear ^ flip);
        for (left, right) in left.iter().zip(&right) {
            let steps = sums.iter_mut().zip(right);
            let step = |right: &[f64; 2], sum: f64| dot2(left[row], *right, sum);
            match matrix.output {
                Element::F16 => {
                    steps.for_each(|(sum, b)| *sum = F16::exactly(step(b, F16(*sum as u16).widen())).0.into())
                }
                Element::Bf16 => {
                    steps.for_each(|(sum, b)| *sum = to_brain(step(b, BrainPair(*sum).widen()[0])).into())
                }
                _ => {
                    steps.for_each(|(sum, b)| *sum = (step(b, f32::from_bits(*sum).into()) as f32).to_bits())
                }
            }
        }
        sums.iter_mut().for_each(|sum| *sum <<= shift);
    }
}
