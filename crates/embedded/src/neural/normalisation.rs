//! Batch normalisation.

use super::pointwise::sums;
use super::{Blend, broadcast, sizes};
use crate::{Memory, Outcome, Tensor};

#[derive(Clone, Debug)]
pub struct Normalisation {
    pub x: Tensor,
    /// Each statistic and parameter has this layout. It is taken over the axes of size one.
    pub scale: Tensor,
    pub epsilon: f64,
}

/// The addresses of a mean, and of a variance or the reciprocal of a deviation.
pub type Statistics = [u64; 2];

struct Data {
    x: Vec<f64>,
    /// For each element, the place of its statistics.
    groups: Vec<usize>,
    members: f64,
    scale: Vec<f64>,
}

impl Data {
    fn means(&self, term: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let terms = self.groups.iter().enumerate().map(|(at, &group)| term(at, group));
        sums(&self.groups, self.scale.len(), terms).into_iter().map(|sum| sum / self.members).collect()
    }

    fn mean_and_variance(&self) -> [Vec<f64>; 2] {
        let mean = self.means(|at, _| self.x[at]);
        let variance = self.means(|at, group| (self.x[at] - mean[group]).powi(2));
        [mean, variance]
    }

    fn standardised(&self, mean: &[f64], inverse: &[f64]) -> Vec<f64> {
        self.groups.iter().zip(&self.x).map(|(&group, x)| (x - mean[group]) * inverse[group]).collect()
    }

    fn output(&self, mean: &[f64], inverse: &[f64], bias: &[f64]) -> Vec<f64> {
        let pairs = self.groups.iter().zip(self.standardised(mean, inverse));
        pairs.map(|(&group, x)| x * self.scale[group] + bias[group]).collect()
    }
}

impl Normalisation {
    fn data(&self, memory: Memory) -> Outcome<Data> {
        let (x, scale) = (memory.reals(&self.x)?, memory.reals(&self.scale)?);
        let groups = broadcast(&sizes(&self.scale), &sizes(&self.x));
        Ok(Data { members: (x.len() / scale.len()) as f64, x, groups, scale })
    }

    fn read(&self, memory: Memory, address: u64) -> Outcome<Vec<f64>> {
        memory.reals(&self.scale.at(address))
    }

    fn inverse_deviations(&self, variance: &[f64]) -> Vec<f64> {
        variance.iter().map(|variance| (variance + self.epsilon).sqrt().recip()).collect()
    }

    pub fn infer(
        &self,
        memory: Memory,
        bias: u64,
        [mean, variance]: Statistics,
        y: &Tensor,
        blend: Blend,
    ) -> Outcome {
        let inverse = self.inverse_deviations(&self.read(memory, variance)?);
        blend.store(
            memory,
            y,
            self.data(memory)?.output(&self.read(memory, mean)?, &inverse, &self.read(memory, bias)?),
        )
    }

    /// `running` moves towards the batch's statistics by the share that goes with it.
    pub fn train(
        &self,
        memory: Memory,
        bias: u64,
        running: Option<(Statistics, f64)>,
        saved: Option<Statistics>,
        (y, blend): (&Tensor, Blend),
    ) -> Outcome {
        let data = self.data(memory)?;
        let [mean, variance] = data.mean_and_variance();
        let inverse = self.inverse_deviations(&variance);
        blend.store(memory, y, data.output(&mean, &inverse, &self.read(memory, bias)?))?;
        if let Some((addresses, share)) = running {
            let correction = data.members / (data.members - 1.0).max(1.0);
            let unbiased = variance.iter().map(|variance| variance * correction).collect();
            for (address, new) in addresses.into_iter().zip([mean.clone(), unbiased]) {
                Blend { alpha: share, beta: 1.0 - share }.store(memory, &self.scale.at(address), new)?;
            }
        }
        let mut saved = saved.into_iter().flatten().zip([mean, inverse]);
        saved.try_for_each(|(address, numbers)| memory.store_reals(&self.scale.at(address), &numbers))
    }

    /// `parameters` has the addresses of the scale's gradient and the bias's.
    pub fn backward(
        &self,
        memory: Memory,
        dy: &Tensor,
        saved: Option<Statistics>,
        (dx, blend): (&Tensor, Blend),
        (parameters, parameter_blend): ([u64; 2], Blend),
    ) -> Outcome {
        let (data, dy) = (self.data(memory)?, memory.reals(dy)?);
        let [mean, inverse] = if let Some([mean, inverse]) = saved {
            [self.read(memory, mean)?, self.read(memory, inverse)?]
        } else {
            let [mean, variance] = data.mean_and_variance();
            [mean, self.inverse_deviations(&variance)]
        };
        let x = data.standardised(&mean, &inverse);
        let (along_x, plain) = (data.means(|at, _| dy[at] * x[at]), data.means(|at, _| dy[at]));
        let gradient = |(at, &group): (usize, &usize)| {
            data.scale[group] * inverse[group] * (dy[at] - plain[group] - x[at] * along_x[group])
        };
        blend.store(memory, dx, data.groups.iter().enumerate().map(gradient).collect())?;
        parameters.into_iter().zip([along_x, plain]).try_for_each(|(address, means)| {
            let sums = means.into_iter().map(|mean| mean * data.members).collect();
            parameter_blend.store(memory, &self.scale.at(address), sums)
        })
    }
}
