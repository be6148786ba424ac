//! The layers of neural networks.
//!
//! A tensor's axes are the spatial ones, then the channels', then the batch's. So its `Vec` is in the order NCHW,
//! whatever its strides.

pub mod convolution;
pub mod ctc;
pub mod normalisation;
pub mod pointwise;
pub mod pooling;
pub mod recurrent;
pub mod sampler;
mod window;

pub use window::{Step, Window};

use crate::{Memory, Outcome, Tensor};

/// A result is stored as `alpha * result + beta * old`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    pub alpha: f64,
    pub beta: f64,
}

impl Blend {
    pub const REPLACE: Self = Self { alpha: 1.0, beta: 0.0 };

    pub fn store(self, memory: Memory, tensor: &Tensor, numbers: Vec<f64>) -> Outcome {
        memory.blend(tensor, numbers, [self.alpha, self.beta])
    }
}

/// The sizes of a tensor's axes, the innermost first.
pub fn sizes(tensor: &Tensor) -> Vec<usize> {
    tensor.axes.iter().map(|axis| axis.size).collect()
}

/// For each element of a tensor, its place in a smaller one that is repeated along its axes of size one.
pub fn broadcast(small: &[usize], large: &[usize]) -> Vec<usize> {
    let (mut places, mut stride) = (vec![0], 1);
    for (&own, &size) in small.iter().zip(large) {
        let step = if own == 1 { 0 } else { stride };
        places = (0..size).flat_map(|index| places.iter().map(move |place| place + index * step)).collect();
        stride *= own;
    }
    places
}
