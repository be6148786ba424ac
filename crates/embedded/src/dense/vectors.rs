//! The routines on vectors that are neither products nor sums.

use faer::{Mat, c64};

use super::Side;
use crate::field::{Field, in_field};
use crate::{Memory, Outcome, Scalar, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Norm,
    SumOfMagnitudes,
    /// These count from one.
    PlaceOfGreatest,
    PlaceOfLeast,
}

pub fn reduce(memory: Memory, x: &Tensor, reduction: Reduction) -> Outcome<f64> {
    let numbers = memory.load::<c64>(x)?;
    let magnitudes = numbers.iter().map(|number| number.taxicab());
    let first_place = |is_better: fn(f64, f64) -> bool| {
        let best =
            (1..).zip(magnitudes.clone()).reduce(|best, it| if is_better(it.1, best.1) { it } else { best });
        best.map_or(0.0, |(place, _): (i64, _)| place as f64)
    };
    Ok(match reduction {
        Reduction::Norm => norm(&numbers),
        Reduction::SumOfMagnitudes => magnitudes.fold(0.0, |sum, magnitude| sum + magnitude),
        Reduction::PlaceOfGreatest => first_place(|a, b| a > b),
        Reduction::PlaceOfLeast => first_place(|a, b| a < b),
    })
}

/// Scaled, so that no square overflows.
pub(super) fn norm<T: Field>(numbers: &[T]) -> f64 {
    let greatest = numbers.iter().map(|number| number.modulus()).fold(0.0, f64::max);
    let scale = if greatest.is_normal() { greatest } else { 1.0 };
    numbers.iter().fold(0.0, |sum, number| sum + (number.modulus() / scale).powi(2)).sqrt() * scale
}

pub fn copy(memory: Memory, from: &Tensor, to: &Tensor) -> Outcome {
    in_field!(to.ty, T => memory.store(to, &memory.load::<T>(from)?))
}

pub fn swap(memory: Memory, x: &Tensor, y: &Tensor) -> Outcome {
    let (xs, ys) = (memory.load::<c64>(x)?, memory.load::<c64>(y)?);
    memory.store(x, &ys).and_then(|()| memory.store(y, &xs))
}

/// Unlike a [`Sum`](super::Sum), it multiplies by a zero too, so NaNs stay.
pub fn scale(memory: Memory, factor: Scalar, x: &Tensor) -> Outcome {
    in_field!(x.ty, T => memory.blend(x, memory.load::<T>(x)?, [T::of(memory.scalar(factor)?), T::from(0.0)]))
}

/// A plane rotation of each pair of elements.
pub fn rotate(memory: Memory, x: &Tensor, y: &Tensor, cosine: Scalar, sine: Scalar) -> Outcome {
    let (cosine, sine) = (memory.scalar(cosine)?.re, memory.scalar(sine)?);
    let pairs = memory.load::<c64>(x)?.into_iter().zip(memory.load::<c64>(y)?);
    let (xs, ys): (Vec<_>, Vec<_>) =
        pairs.map(|(x, y)| (x * cosine + sine * y, y * cosine - sine.conj() * x)).unzip();
    memory.store(x, &xs).and_then(|()| memory.store(y, &ys))
}

/// Multiplies a matrix by a diagonal one, on one side.
pub fn times_diagonal(memory: Memory, a: &Tensor, side: Side, diagonal: &Tensor, result: &Tensor) -> Outcome {
    in_field!(a.ty, T => {
        let (a, diagonal) = (memory.matrix::<T>(a)?, memory.load::<T>(diagonal)?);
        let scaled = |i, j| a[(i, j)] * diagonal[if side == Side::Left { i } else { j }];
        memory.store_matrix(result, Mat::from_fn(a.nrows(), a.ncols(), scaled).as_ref())
    })
}
