//! WMMA: D = A * B + C, where C and D are 16 by 16.
//!
//! Lanes `i` and `i + 16` hold row `i` of A and column `i` of B, C and D.
//!
//! | | the upper lanes of a factor hold | row `r` of the sum is in |
//! | --- | --- | --- |
//! | RDNA3 | the same as the lower | register `r / 2`, of the upper lanes if `r` is odd |
//! | RDNA4 | the products that are added later | element `r % 8`, of the upper lanes from row 8 on |

use redden_target::MatrixUnit::{Rdna3, Rdna4};

use super::{Outcome, State, stop};
use crate::Violation;
use crate::isa::Element::{self, Bf16, F16, F32, I32};
use crate::isa::dot::{Factors, factors, rdna3_step, rdna4_step};
use crate::isa::integer::dot;
use crate::isa::operation::for_each_simd_level;
use crate::isa::{LANES, Matrix, Origin, Simd};

const SIZE: usize = 16;

/// By row and column, each in the low bits of a word.
type Sums = [[u32; SIZE]; SIZE];
/// A factor's words in the order in which they are multiplied, each for every row of A or column of B.
type Words<'a> = Vec<&'a [u32; SIZE]>;

pub fn multiply(matrix: &Matrix, state: &mut State, simd: Simd) -> Outcome {
    match state.exec() {
        0 => return Ok(()),
        u32::MAX => {}
        _ => return stop(Violation::Hazard("a matrix instruction needs all 32 lanes active"), None),
    }
    let [a, b] = matrix.factors.map(|first| &state.vgprs[first.into()..][..matrix.factor_registers]);
    if matrix.unit == Rdna3 && a.iter().chain(b).any(|row| row.0[..SIZE] != row.0[SIZE..]) {
        return stop(Violation::Hazard("lanes 16 to 31 of a matrix factor must repeat lanes 0 to 15"), None);
    }
    let halves = if matrix.unit == Rdna3 { 0..1 } else { 0..2 };
    let [a, b]: [Words; 2] = [a, b].map(|rows| {
        halves.clone().flat_map(|half| rows.iter().map(move |row| &row.0.as_chunks().0[half])).collect()
    });
    let mut sums: Sums = std::array::from_fn(|row| {
        let (register, lane, shift) = place(matrix, row);
        std::array::from_fn(|column| match matrix.addend {
            Origin::Vgpr(first) => state.vgprs[usize::from(first) + register].0[lane + column] >> shift,
            constant => state.uniform(constant) as u32 >> shift,
        })
    });

    type Accumulate = unsafe fn(&Matrix, &Words, &Words, &mut Sums);
    static ACCUMULATE: [Accumulate; 3] = for_each_simd_level!(
        <> (matrix: &Matrix, a: &Words, b: &Words, sums: &mut Sums) -> () { accumulate(matrix, a, b, sums) }
    );
    // SAFETY: `Setting::new` checked that the host has this level.
    unsafe { ACCUMULATE[simd as usize](matrix, &a, &b, &mut sums) };

    let mask = u32::MAX >> (32 - matrix.output.bits());
    for (row, sums) in sums.iter().enumerate() {
        let (register, lane, shift) = place(matrix, row);
        for (word, sum) in state.vgprs[usize::from(matrix.target) + register].0[lane..].iter_mut().zip(sums) {
            *word = *word & !(mask << shift) | (sum & mask) << shift;
        }
    }
    Ok(())
}

/// The register, the first lane and the lowest bit of a row of C or D.
fn place(matrix: &Matrix, row: usize) -> (usize, usize, u32) {
    match (matrix.unit, matrix.sum_registers) {
        (Rdna3, _) => (row / 2, row % 2 * SIZE, matrix.part.shift()),
        (Rdna4, 8) => (row % 8, row / 8 * LANES / 2, 0),
        (Rdna4, _) => (row % 8 / 2, row / 8 * LANES / 2, row as u32 % 2 * 16),
    }
}

#[inline(always)]
fn accumulate(matrix: &Matrix, a: &Words, b: &Words, sums: &mut Sums) {
    if matrix.output == I32 {
        return accumulate_integers(matrix, a, b, sums);
    }
    let sign = 1 << (matrix.output.bits() - 1);
    let (clear, flip) = (u32::from(matrix.neg_hi >> 2) * sign, u32::from(matrix.neg >> 2) * sign);
    sums.as_flattened_mut().iter_mut().for_each(|sum| *sum = *sum & !clear ^ flip);
    // Each format of the sum gets a loop of its own, which then runs on vectors.
    match (matrix.inputs[0].bits(), matrix.output) {
        (8, _) => in_pairs_of_words::<4>(matrix, a, b, sums, F32),
        (_, F16) => accumulate_pairs(matrix, a, b, sums, F16),
        (_, Bf16) => accumulate_pairs(matrix, a, b, sums, Bf16),
        _ => accumulate_pairs(matrix, a, b, sums, F32),
    }
}

#[inline(always)]
fn accumulate_pairs(matrix: &Matrix, a: &Words, b: &Words, sums: &mut Sums, output: Element) {
    if matrix.unit == Rdna4 {
        return in_pairs_of_words::<2>(matrix, a, b, sums, output);
    }
    for (a, b) in a.iter().zip(b) {
        let (a, b) = (unpack::<2>(matrix, 0, a), unpack::<2>(matrix, 1, b));
        for (row, sums) in sums.iter_mut().enumerate() {
            for (column, sum) in sums.iter_mut().enumerate() {
                *sum = rdna3_step(a.at(row), b.at(column), *sum, output);
            }
        }
    }
}

#[inline(always)]
fn in_pairs_of_words<const COUNT: usize>(
    matrix: &Matrix,
    a: &Words,
    b: &Words,
    sums: &mut Sums,
    output: Element,
) {
    for (a, b) in a.chunks_exact(2).zip(b.chunks_exact(2)) {
        let a = [unpack::<COUNT>(matrix, 0, a[0]), unpack(matrix, 0, a[1])];
        let b = [unpack::<COUNT>(matrix, 1, b[0]), unpack(matrix, 1, b[1])];
        for (row, sums) in sums.iter_mut().enumerate() {
            for (column, sum) in sums.iter_mut().enumerate() {
                *sum = rdna4_step(
                    [a[0].at(row), a[1].at(row)],
                    [b[0].at(column), b[1].at(column)],
                    *sum,
                    output,
                );
            }
        }
    }
}

/// One word of each row or column, laid out so that neighbours load as a vector.
struct Line<const COUNT: usize> {
    values: [[f64; SIZE]; COUNT],
    exponents: [[i64; SIZE]; COUNT],
}

impl<const COUNT: usize> Line<COUNT> {
    #[inline(always)]
    fn at(&self, place: usize) -> Factors<COUNT> {
        let mut found: Factors<COUNT> = [Default::default(); _];
        for (index, factor) in found.iter_mut().enumerate() {
            (factor.value, factor.exponent) = (self.values[index][place], self.exponents[index][place]);
        }
        found
    }
}

#[inline(always)]
fn unpack<const COUNT: usize>(matrix: &Matrix, side: usize, words: &[u32; SIZE]) -> Line<COUNT> {
    let flip = u32::from(matrix.neg >> side & 1) << 15 | u32::from(matrix.neg_hi >> side & 1) << 31;
    let (element, mut line) = (matrix.inputs[side], Line { values: [[0.0; _]; _], exponents: [[0; _]; _] });
    for (place, word) in words.iter().enumerate() {
        let found = factors::<COUNT>(word ^ flip, element, matrix.unit == Rdna3 && element == Bf16);
        for (index, factor) in found.into_iter().enumerate() {
            (line.values[index][place], line.exponents[index][place]) = (factor.value, factor.exponent);
        }
    }
    line
}

/// With `clamp`, the sum saturates at each step: 16 bits of the factors on RDNA3, and each half of the wave on RDNA4.
#[inline(always)]
fn accumulate_integers(matrix: &Matrix, a: &Words, b: &Words, sums: &mut Sums) {
    let (masks, words): (&[u32], _) = match matrix.unit {
        _ if !matrix.clamp => (&[u32::MAX], a.len()),
        Rdna3 => (&[0xffff, 0xffff_0000], 1),
        Rdna4 => (&[u32::MAX], matrix.factor_registers),
    };
    for (a, b) in a.chunks(words).zip(b.chunks(words)) {
        for mask in masks {
            for (row, sums) in sums.iter_mut().enumerate() {
                let mut step = [0_i32; SIZE];
                for (a, b) in a.iter().zip(b) {
                    for (step, &b) in step.iter_mut().zip(*b) {
                        *step += match matrix.inputs[0] {
                            Element::I4 => dot(a[row] & mask, b, 4, matrix.neg),
                            _ => dot(a[row] & mask, b, 8, matrix.neg),
                        } as i32;
                    }
                }
                for (sum, step) in sums.iter_mut().zip(step) {
                    let old = *sum as i32;
                    *sum =
                        if matrix.clamp { old.saturating_add(step) } else { old.wrapping_add(step) } as u32;
                }
            }
        }
    }
}
