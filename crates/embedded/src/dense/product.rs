//! Products, sums and triangular solves. A vector is a matrix of one column, so these are most of BLAS.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::{Operand, Structure, Transpose, Triangle};
use crate::field::{Field, in_field};
use crate::{Memory, Outcome, Scalar, Tensor};

pub(crate) fn multiply_into<T: Field>(result: MatMut<T>, accumulate: Accum, a: MatRef<T>, b: MatRef<T>) {
    matmul(result, accumulate, a, b, T::one(), Par::Seq);
}

pub(crate) fn multiply<T: Field>(a: MatRef<T>, b: MatRef<T>) -> Mat<T> {
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    multiply_into(result.as_mut(), Accum::Replace, a, b);
    result
}

pub(crate) fn solve_triangular<T: Field>(a: MatRef<T>, half: Triangle, b: MatMut<T>) {
    match half {
        Triangle::Lower => solve_lower_triangular_in_place(a, b, Par::Seq),
        Triangle::Upper => solve_upper_triangular_in_place(a, b, Par::Seq),
    }
}

/// `result = alpha * a * b + beta * addend`. What a factor of zero multiplies is not read.
#[derive(Clone, Debug)]
pub struct Product {
    pub alpha: Scalar,
    pub a: Operand,
    pub b: Operand,
    pub beta: Scalar,
    pub addend: Tensor,
    pub result: Tensor,
    /// Of a symmetric or Hermitian result, only one triangle is written.
    pub structure: Structure,
}

impl Product {
    /// One that updates `c` in place.
    pub fn new(alpha: Scalar, a: impl Into<Operand>, b: impl Into<Operand>, beta: Scalar, c: Tensor) -> Self {
        Self {
            alpha,
            a: a.into(),
            b: b.into(),
            beta,
            addend: c.clone(),
            result: c,
            structure: Structure::General,
        }
    }

    pub fn run(&self, memory: Memory) -> Outcome {
        if self.result.count() == 0 {
            return Ok(());
        }
        in_field!(self.result.ty, T => self.store(memory, self.compute::<T>(memory)?))
    }

    pub(super) fn compute<T: Field>(&self, memory: Memory) -> Outcome<Mat<T>> {
        let (alpha, beta) = (T::of(memory.scalar(self.alpha)?), T::of(memory.scalar(self.beta)?));
        let mut result = match alpha.is_zero() || self.a.shape()[1] == 0 {
            true => Mat::zeros(self.result.rows(), self.result.columns()),
            false => self.plain_product::<T>(memory)?,
        };
        let addend = if beta.is_zero() { None } else { Some(memory.matrix::<T>(&self.addend)?) };
        for j in 0..result.ncols() {
            for (i, number) in result.col_as_slice_mut(j).iter_mut().enumerate() {
                *number = number.times(alpha);
                if let Some(addend) = &addend {
                    *number += addend[(i, j)].times(beta);
                }
            }
        }
        Ok(result)
    }

    fn plain_product<T: Field>(&self, memory: Memory) -> Outcome<Mat<T>> {
        /// A large matrix is usually a general one, and is then used as it was read.
        fn with<T: Field, R>(memory: Memory, operand: &Operand, then: &dyn Fn(MatRef<T>) -> R) -> Outcome<R> {
            if operand.structure != Structure::General || operand.transpose == Transpose::Conjugate {
                return Ok(then(operand.load::<T>(memory)?.as_ref()));
            }
            let numbers = memory.load::<T>(&operand.stored)?;
            let stored =
                MatRef::from_column_major_slice(&numbers, operand.stored.rows(), operand.stored.columns());
            Ok(then(if operand.transpose == Transpose::No { stored } else { stored.transpose() }))
        }
        with(memory, &self.a, &|a| with(memory, &self.b, &|b| multiply(a, b)))?
    }

    fn store<T: Field>(&self, memory: Memory, mut result: Mat<T>) -> Outcome {
        match self.structure {
            Structure::Hermitian(half) => {
                (0..result.nrows()).for_each(|i| result[(i, i)] = T::from(result[(i, i)].re()));
                half.store(memory, &self.result, result.as_ref())
            }
            Structure::Symmetric(half) => half.store(memory, &self.result, result.as_ref()),
            _ => memory.store_matrix(&self.result, result.as_ref()),
        }
    }
}

/// The result is the sum of the terms. One whose factor is zero is not read.
#[derive(Clone, Debug)]
pub struct Sum {
    pub terms: Vec<(Scalar, Operand)>,
    pub result: Tensor,
}

impl Sum {
    pub fn run(&self, memory: Memory) -> Outcome {
        in_field!(self.result.ty, T => self.run_in::<T>(memory))
    }

    fn run_in<T: Field>(&self, memory: Memory) -> Outcome {
        let mut sum: Option<Mat<T>> = None;
        for (factor, operand) in &self.terms {
            let factor = T::of(memory.scalar(*factor)?);
            if !factor.is_zero() {
                let term = operand.load::<T>(memory)?;
                sum = Some(Mat::from_fn(term.nrows(), term.ncols(), |i, j| {
                    let scaled = term[(i, j)].times(factor);
                    sum.as_ref().map_or(scaled, |sum| sum[(i, j)] + scaled)
                }));
            }
        }
        let sum = sum.unwrap_or_else(|| Mat::zeros(self.result.rows(), self.result.columns()));
        memory.store_matrix(&self.result, sum.as_ref())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

/// Replaces `b` by the `x` for which `a * x`, or `x * a`, is `alpha * b`.
#[derive(Clone, Debug)]
pub struct Solve {
    pub alpha: Scalar,
    /// It is triangular.
    pub a: Operand,
    pub side: Side,
    pub b: Tensor,
}

impl Solve {
    pub fn run(&self, memory: Memory) -> Outcome {
        in_field!(self.b.ty, T => self.run_in::<T>(memory))
    }

    fn run_in<T: Field>(&self, memory: Memory) -> Outcome {
        let alpha = T::of(memory.scalar(self.alpha)?);
        if alpha.is_zero() || self.b.count() == 0 {
            return Sum { terms: Vec::new(), result: self.b.clone() }.run(memory);
        }
        let (a, b) = (self.a.load::<T>(memory)?, memory.matrix::<T>(&self.b)?);
        let mut x = Mat::from_fn(b.nrows(), b.ncols(), |i, j| b[(i, j)].times(alpha));
        let is_stored_lower = matches!(
            self.a.structure,
            Structure::Triangular(Triangle::Lower) | Structure::UnitTriangular(Triangle::Lower)
        );
        let is_lower = is_stored_lower == (self.a.transpose == Transpose::No);
        let half = if is_lower { Triangle::Lower } else { Triangle::Upper };
        match self.side {
            Side::Left => solve_triangular(a.as_ref(), half, x.as_mut()),
            Side::Right => solve_triangular(a.transpose(), half.flipped(), x.as_mut().transpose_mut()),
        }
        memory.store_matrix(&self.b, x.as_ref())
    }
}
