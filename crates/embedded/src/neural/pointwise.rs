//! Activations and softmax.

use super::{Blend, broadcast};
use crate::{Memory, Outcome, Tensor};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    Identity,
    Sigmoid,
    Tanh,
    /// It is linear from zero to the ceiling.
    Relu {
        ceiling: f64,
        propagates_nans: bool,
    },
    Elu(f64),
    Swish(f64),
}

pub(super) fn sigmoid(x: f64) -> f64 {
    (1.0 + (-x).exp()).recip()
}

impl Activation {
    pub fn value(self, x: f64) -> f64 {
        match self {
            Self::Identity => x,
            Self::Sigmoid => sigmoid(x),
            Self::Tanh => x.tanh(),
            Self::Relu { propagates_nans: true, .. } if x.is_nan() => x,
            Self::Relu { ceiling, .. } => x.max(0.0).min(ceiling),
            Self::Elu(scale) if x < 0.0 => scale * x.exp_m1(),
            Self::Elu(_) => x,
            Self::Swish(beta) => x * sigmoid(beta * x),
        }
    }

    /// At the input `x`, which gave `y`.
    pub fn slope(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Identity => 1.0,
            Self::Sigmoid => y * (1.0 - y),
            Self::Tanh => 1.0 - y * y,
            Self::Relu { ceiling, .. } => f64::from(x > 0.0 && x < ceiling),
            Self::Elu(scale) if x <= 0.0 => y + scale,
            Self::Elu(_) => 1.0,
            Self::Swish(beta) => sigmoid(beta * x) * (1.0 + beta * x * (1.0 - sigmoid(beta * x))),
        }
    }
}

/// Sums elements into the groups that `groups` puts them in.
pub(super) fn sums(groups: &[usize], count: usize, terms: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; count];
    groups.iter().zip(terms).for_each(|(&group, term)| sums[group] += term);
    sums
}

/// Sums a tensor into a smaller one, along that one's axes of size one.
pub fn sum_into(memory: Memory, large: &Tensor, small: &Tensor, blend: Blend) -> Outcome {
    let groups = broadcast(&super::sizes(small), &super::sizes(large));
    blend.store(memory, small, sums(&groups, small.count(), memory.reals(large)?.into_iter()))
}

#[derive(Clone, Debug)]
pub struct Softmax {
    /// The tensor's sizes, with one for each axis along which it is normalised.
    pub groups: Vec<usize>,
    pub is_logarithmic: bool,
}

impl Softmax {
    pub fn forward(&self, memory: Memory, x: &Tensor, y: &Tensor, blend: Blend) -> Outcome {
        let (groups, count) = (broadcast(&self.groups, &super::sizes(x)), self.groups.iter().product());
        let (mut x, mut greatest) = (memory.reals(x)?, vec![f64::NEG_INFINITY; count]);
        groups.iter().zip(&x).for_each(|(&group, &x)| greatest[group] = greatest[group].max(x));
        groups.iter().zip(&mut x).for_each(|(&group, x)| *x -= greatest[group]);
        let totals = sums(&groups, count, x.iter().map(|x| x.exp()));
        let share = |(&group, x): (&usize, f64)| match self.is_logarithmic {
            true => x - totals[group].ln(),
            false => x.exp() / totals[group],
        };
        blend.store(memory, y, groups.iter().zip(x).map(share).collect())
    }

    pub fn backward(&self, memory: Memory, y: &Tensor, dy: &Tensor, dx: &Tensor, blend: Blend) -> Outcome {
        let (groups, count) = (broadcast(&self.groups, &super::sizes(y)), self.groups.iter().product());
        let (y, dy) = (memory.reals(y)?, memory.reals(dy)?);
        let terms = y.iter().zip(&dy).map(|(y, &dy)| if self.is_logarithmic { dy } else { y * dy });
        let totals = sums(&groups, count, terms);
        let gradient = |at: usize| match self.is_logarithmic {
            true => dy[at] - y[at].exp() * totals[groups[at]],
            false => y[at] * (dy[at] - totals[groups[at]]),
        };
        blend.store(memory, dx, (0..y.len()).map(gradient).collect())
    }
}
