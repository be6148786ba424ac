//! Discrete Fourier transforms, with no normalisation.

use faer::c64;
use rustfft::{FftDirection, FftPlanner};

use crate::{Memory, Outcome, Tensor};

/// The tensors have an axis for each length, and then the batch's. Where one side is real, the other has only the
/// first half of its first axis.
#[derive(Clone, Debug)]
pub struct Transform {
    /// The innermost first.
    pub lengths: Vec<usize>,
    pub input: Tensor,
    pub output: Tensor,
    pub is_inverse: bool,
}

impl Transform {
    pub fn run(&self, memory: Memory) -> Outcome {
        let direction = if self.is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
        let mut planner = FftPlanner::new();
        let mut along = |numbers: &mut [c64], stride: usize, length: usize| {
            let (plan, mut line) = (planner.plan_fft(length, direction), vec![c64::ZERO; length]);
            let mut scratch = vec![c64::ZERO; plan.get_inplace_scratch_len()];
            for block in numbers.chunks_mut(stride * length) {
                for start in 0..stride {
                    line.iter_mut()
                        .zip(block[start..].iter().step_by(stride))
                        .for_each(|(to, from)| *to = *from);
                    plan.process_with_scratch(&mut line, &mut scratch);
                    block[start..].iter_mut().step_by(stride).zip(&line).for_each(|(to, from)| *to = *from);
                }
            }
        };

        let (mut numbers, inner) = (memory.load::<c64>(&self.input)?, self.lengths[0]);
        let kept = self.input.rows().min(self.output.rows());
        if self.output.ty.is_complex() {
            along(&mut numbers, 1, inner);
            numbers = numbers.chunks(inner).flat_map(|line| &line[..kept]).copied().collect();
        }
        let mut stride = kept;
        for &length in &self.lengths[1..] {
            along(&mut numbers, stride, length);
            stride *= length;
        }
        if !self.output.ty.is_complex() {
            let whole = |half: &[c64], k: usize| if k < kept { half[k] } else { half[inner - k].conj() };
            numbers = numbers.chunks(kept).flat_map(|half| (0..inner).map(|k| whole(half, k))).collect();
            along(&mut numbers, 1, inner);
        }
        memory.store(&self.output, &numbers)
    }
}
