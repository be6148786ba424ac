//! Pooling and its gradient.

use super::{Blend, Window, sizes};
use crate::{Memory, Outcome, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summary {
    Greatest,
    Mean,
    MeanWithoutPadding,
}

#[derive(Clone, Debug)]
pub struct Pooling {
    pub summary: Summary,
    pub window: Window,
    pub propagates_nans: bool,
}

impl Pooling {
    /// Visits each term of each output, as their places and the term's weight.
    fn for_each_term(
        &self,
        x: &Tensor,
        y: &Tensor,
        numbers: &[f64],
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        let (rank, input, output) = (self.window.steps.len(), sizes(x), sizes(y));
        let (area, places): (usize, usize) =
            (input[..rank].iter().product(), output[..rank].iter().product());
        let sources = self.window.sources(&input, &output);
        for to in 0..y.count() {
            let within = sources.iter().filter_map(|tap| Some(to / places * area + tap[to % places]?));
            if self.summary == Summary::Greatest {
                let wins =
                    |new: f64, old: f64| new > old || if self.propagates_nans { new } else { old }.is_nan();
                let best =
                    within.reduce(|best, next| if wins(numbers[next], numbers[best]) { next } else { best });
                best.into_iter().for_each(|from| visit(from, to, 1.0));
            } else {
                let count =
                    if self.summary == Summary::Mean { sources.len() } else { within.clone().count() };
                within.for_each(|from| visit(from, to, (count as f64).recip()));
            }
        }
    }

    pub fn forward(&self, memory: Memory, x: &Tensor, y: &Tensor, blend: Blend) -> Outcome {
        let (numbers, mut result) = (memory.reals(x)?, vec![0.0; y.count()]);
        self.for_each_term(x, y, &numbers, |from, to, weight| result[to] += weight * numbers[from]);
        blend.store(memory, y, result)
    }

    /// Only the greatest needs `x`.
    pub fn backward(&self, memory: Memory, x: &Tensor, dy: &Tensor, dx: &Tensor, blend: Blend) -> Outcome {
        let numbers = if self.summary == Summary::Greatest { memory.reals(x)? } else { Vec::new() };
        let (gradient, mut result) = (memory.reals(dy)?, vec![0.0; dx.count()]);
        self.for_each_term(dx, dy, &numbers, |from, to, weight| result[from] += weight * gradient[to]);
        blend.store(memory, dx, result)
    }
}
