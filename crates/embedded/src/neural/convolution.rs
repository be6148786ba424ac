//! Convolution and its two gradients, as matrix products with the unfolded input.

use faer::{Accum, Mat, MatMut, MatRef};

use super::{Step, Window, sizes};
use crate::Tensor;
use crate::dense::{multiply, multiply_into};

/// Which of the three tensors is computed from the other two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Forward,
    BackwardData,
    BackwardFilter,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Convolution {
    pub pass: Pass,
    pub input: Tensor,
    /// Its last two axes are the input channels of one group, and the output channels.
    pub filter: Tensor,
    pub output: Tensor,
    pub steps: Vec<Step>,
    /// It is a true convolution, and not a cross-correlation.
    pub is_flipped: bool,
}

impl Convolution {
    fn window(&self) -> Window {
        Window { sizes: sizes(&self.filter)[..self.steps.len()].to_vec(), steps: self.steps.clone() }
    }

    pub fn groups(&self) -> usize {
        self.input.axes[self.steps.len()].size / self.filter.axes[self.steps.len()].size
    }

    /// Whether the sizes of the tensors belong together.
    pub fn is_consistent(&self) -> bool {
        let rank = self.steps.len();
        let [input, filter, output] = [&self.input, &self.filter, &self.output].map(sizes);
        [&input, &filter, &output].iter().all(|sizes| sizes.len() == rank + 2 && !sizes.contains(&0))
            && input[rank] % filter[rank] == 0
            && filter[rank + 1] % self.groups() == 0
            && [output[rank], output[rank + 1]] == [filter[rank + 1], input[rank + 1]]
            && self.window().output(&input).is_some_and(|fitting| fitting == output[..rank])
    }

    /// The two that are read, and the one that is computed.
    pub fn roles(&self) -> ([&Tensor; 2], &Tensor) {
        match self.pass {
            Pass::Forward => ([&self.input, &self.filter], &self.output),
            Pass::BackwardData => ([&self.output, &self.filter], &self.input),
            Pass::BackwardFilter => ([&self.input, &self.output], &self.filter),
        }
    }

    /// Takes the elements of the two that [`Self::roles`] names.
    pub fn compute(&self, [first, second]: [&[f64]; 2]) -> Vec<f64> {
        let (rank, groups) = (self.steps.len(), self.groups());
        let (input, output) = (sizes(&self.input), sizes(&self.output));
        let mut sources = self.window().sources(&input, &output);
        if self.is_flipped {
            sources.reverse();
        }
        // For one image and one group, the input is `area` by `channels`, and the output `places` by `filters`.
        let (area, places): (usize, usize) =
            (input[..rank].iter().product(), output[..rank].iter().product());
        let (channels, filters) = (input[rank] / groups, output[rank] / groups);
        let depth = channels * sources.len();
        let source =
            |place: usize, k: usize| Some(k / sources.len() * area + sources[k % sources.len()][place]?);

        let mut result = vec![0.0; self.roles().1.count()];
        for part in 0..input[rank + 1] * groups {
            let of_input = part * area * channels..(part + 1) * area * channels;
            let of_output = part * places * filters..(part + 1) * places * filters;
            let of_filter = part % groups * depth * filters..(part % groups + 1) * depth * filters;
            let unfolded =
                |image: &[f64]| Mat::from_fn(places, depth, |i, k| source(i, k).map_or(0.0, |at| image[at]));
            match self.pass {
                Pass::Forward => multiply_into(
                    MatMut::from_column_major_slice_mut(&mut result[of_output], places, filters),
                    Accum::Replace,
                    unfolded(&first[of_input]).as_ref(),
                    MatRef::from_column_major_slice(&second[of_filter], depth, filters),
                ),
                Pass::BackwardFilter => multiply_into(
                    MatMut::from_column_major_slice_mut(&mut result[of_filter], depth, filters),
                    Accum::Add,
                    unfolded(&first[of_input]).transpose(),
                    MatRef::from_column_major_slice(&second[of_output], places, filters),
                ),
                Pass::BackwardData => {
                    let gradient = multiply(
                        MatRef::from_column_major_slice(&first[of_output], places, filters),
                        MatRef::from_column_major_slice(&second[of_filter], depth, filters).transpose(),
                    );
                    let image = &mut result[of_input];
                    for k in 0..depth {
                        for (place, term) in gradient.col_as_slice(k).iter().enumerate() {
                            source(place, k).into_iter().for_each(|at| image[at] += term);
                        }
                    }
                }
            }
        }
        result
    }
}
