//! A matrix as a routine sees it: perhaps transposed, and perhaps only half stored.

use faer::{Mat, MatRef};

use crate::field::Field;
use crate::{Axis, Memory, Outcome, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transpose {
    No,
    Plain,
    Conjugate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    Lower,
    Upper,
}

impl Triangle {
    pub fn holds(self, row: usize, column: usize) -> bool {
        if self == Self::Lower { row >= column } else { row <= column }
    }

    #[must_use]
    pub fn flipped(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    /// Stores this part of a square matrix, and leaves the rest of the memory alone.
    pub(crate) fn store<T: Field>(self, memory: Memory, tensor: &Tensor, matrix: MatRef<T>) -> Outcome {
        let (down, across) = (tensor.axes[0].stride, tensor.axes[1].stride);
        for j in 0..tensor.columns() {
            let rows = if self == Self::Lower { j..tensor.rows() } else { 0..j + 1 };
            let mut part = tensor.advanced(rows.start as i64 * down + j as i64 * across);
            part.axes = vec![Axis { size: rows.len(), stride: down }];
            memory.store(&part, &Vec::from_iter(rows.map(|i| matrix[(i, j)])))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Structure {
    General,
    Symmetric(Triangle),
    Hermitian(Triangle),
    Triangular(Triangle),
    /// Its diagonal is taken for ones.
    UnitTriangular(Triangle),
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub stored: Tensor,
    pub structure: Structure,
    pub transpose: Transpose,
}

impl From<Tensor> for Operand {
    fn from(stored: Tensor) -> Self {
        Self { stored, structure: Structure::General, transpose: Transpose::No }
    }
}

impl Operand {
    #[must_use]
    pub fn with(self, transpose: Transpose) -> Self {
        Self { transpose, ..self }
    }

    #[must_use]
    pub fn shaped(self, structure: Structure) -> Self {
        Self { structure, ..self }
    }

    /// Its rows and columns, once it is transposed.
    pub fn shape(&self) -> [usize; 2] {
        let (rows, columns) = (self.stored.rows(), self.stored.columns());
        if self.transpose == Transpose::No { [rows, columns] } else { [columns, rows] }
    }

    pub(crate) fn load<T: Field>(&self, memory: Memory) -> Outcome<Mat<T>> {
        let numbers = memory.load::<T>(&self.stored)?;
        let stored = MatRef::from_column_major_slice(&numbers, self.stored.rows(), self.stored.columns());
        let element = |i: usize, j: usize| match self.structure {
            Structure::UnitTriangular(_) if i == j => T::one(),
            Structure::Hermitian(_) if i == j => T::from(stored[(i, i)].re()),
            Structure::Symmetric(half) if !half.holds(i, j) => stored[(j, i)],
            Structure::Hermitian(half) if !half.holds(i, j) => stored[(j, i)].conjugated(),
            Structure::Triangular(half) | Structure::UnitTriangular(half) if !half.holds(i, j) => T::zero(),
            _ => stored[(i, j)],
        };
        let [rows, columns] = self.shape();
        Ok(Mat::from_fn(rows, columns, |i, j| match self.transpose {
            Transpose::No => element(i, j),
            Transpose::Plain => element(j, i),
            Transpose::Conjugate => element(j, i).conjugated(),
        }))
    }
}
