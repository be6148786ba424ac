//! LU factors with partial pivoting.
//!
//! The factorisations here are written out, because programs read the factors in LAPACK's own form, and a singular
//! matrix must be carried through as LAPACK does it. Each gives LAPACK's `info`: zero, or the step that failed.

use faer::Mat;

use super::product::solve_triangular;
use super::{Operand, Structure, Transpose, Triangle};
use crate::field::{Field, in_field};
use crate::{Fault, Memory, Outcome, Tensor};

pub(super) fn swap_rows<T: Field>(matrix: &mut Mat<T>, first: usize, second: usize) {
    (0..matrix.ncols()).for_each(|j| matrix.col_as_slice_mut(j).swap(first, second));
}

/// The first of the greatest numbers, as its place and its size.
pub(super) fn greatest<T: Field>(numbers: impl Iterator<Item = T>) -> (usize, f64) {
    let sizes = numbers.map(T::taxicab).enumerate();
    sizes.reduce(|best, next| if next.1 > best.1 { next } else { best }).unwrap_or((0, 0.0))
}

/// A row that a pivot names, counting from one.
pub(super) fn pivot_row(pivot: i64, rows: usize) -> Outcome<usize> {
    let row = (pivot as usize).wrapping_sub(1);
    if row < rows {
        Ok(row)
    } else {
        Err(Fault(format!("the pivot {pivot} is no row of a matrix of {rows}")))
    }
}

fn eliminate<T: Field>(a: &mut Mat<T>, may_pivot: bool) -> (Vec<usize>, usize) {
    let (mut pivots, mut info) = (Vec::new(), 0);
    for k in 0..a.nrows().min(a.ncols()) {
        let row = if may_pivot { k + greatest(a.col_as_slice(k)[k..].iter().copied()).0 } else { k };
        pivots.push(row);
        swap_rows(a, k, row);
        let pivot = a[(k, k)];
        if pivot.is_zero() {
            info = if info == 0 { k + 1 } else { info };
        } else {
            a.col_as_slice_mut(k)[k + 1..].iter_mut().for_each(|number| *number /= pivot);
        }
        let multipliers = a.col_as_slice(k)[k + 1..].to_vec();
        for j in k + 1..a.ncols() {
            let (above, below) = a.col_as_slice_mut(j).split_at_mut(k + 1);
            below
                .iter_mut()
                .zip(&multipliers)
                .for_each(|(number, &multiplier)| *number -= multiplier * above[k]);
        }
    }
    (pivots, info)
}

/// With nowhere to put pivots, it takes none.
pub fn factor(memory: Memory, a: &Tensor, pivots: Option<&Tensor>) -> Outcome<usize> {
    in_field!(a.ty, T => {
        let mut factors = memory.matrix::<T>(a)?;
        let (rows, info) = eliminate(&mut factors, pivots.is_some());
        if let Some(pivots) = pivots {
            memory.store_integers(pivots, rows.into_iter().map(|row| row as i64 + 1))?;
        }
        memory.store_matrix(a, factors.as_ref()).map(|()| info)
    })
}

fn solve_in<T: Field>(memory: Memory, factors: &Operand, pivots: Option<&Tensor>, x: &mut Mat<T>) -> Outcome {
    let lower = factors.clone().shaped(Structure::UnitTriangular(Triangle::Lower)).load::<T>(memory)?;
    let upper = factors.clone().shaped(Structure::Triangular(Triangle::Upper)).load::<T>(memory)?;
    let pivots = pivots.map(|pivots| memory.integers(pivots)).transpose()?.unwrap_or_default();
    let rows = pivots.into_iter().map(|pivot| pivot_row(pivot, x.nrows())).collect::<Outcome<Vec<_>>>()?;
    if factors.transpose == Transpose::No {
        rows.into_iter().enumerate().for_each(|(k, row)| swap_rows(x, k, row));
        solve_triangular(lower.as_ref(), Triangle::Lower, x.as_mut());
        solve_triangular(upper.as_ref(), Triangle::Upper, x.as_mut());
    } else {
        solve_triangular(upper.as_ref(), Triangle::Lower, x.as_mut());
        solve_triangular(lower.as_ref(), Triangle::Upper, x.as_mut());
        rows.into_iter().enumerate().rev().for_each(|(k, row)| swap_rows(x, k, row));
    }
    Ok(())
}

/// Replaces `b` by the solution.
pub fn solve(memory: Memory, factors: &Operand, pivots: Option<&Tensor>, b: &Tensor) -> Outcome {
    in_field!(b.ty, T => {
        let mut x = memory.matrix::<T>(b)?;
        solve_in(memory, factors, pivots, &mut x)?;
        memory.store_matrix(b, x.as_ref())
    })
}

/// The first zero on a diagonal, counting from one.
pub fn first_zero(memory: Memory, a: &Tensor) -> Outcome<usize> {
    let a = memory.matrix::<faer::c64>(a)?;
    Ok((0..a.nrows().min(a.ncols())).position(|k| a[(k, k)] == faer::c64::ZERO).map_or(0, |k| k + 1))
}

pub fn invert(memory: Memory, factors: &Tensor, pivots: Option<&Tensor>, inverse: &Tensor) -> Outcome<usize> {
    let info = first_zero(memory, factors)?;
    in_field!(inverse.ty, T => {
        let mut x = Mat::<T>::identity(inverse.rows(), inverse.rows());
        solve_in(memory, &factors.clone().into(), pivots, &mut x)?;
        memory.store_matrix(inverse, x.as_ref()).map(|()| info)
    })
}

/// The same from the matrix itself, which stays as it is.
pub fn invert_whole(memory: Memory, a: &Tensor, inverse: &Tensor) -> Outcome<usize> {
    in_field!(a.ty, T => {
        let (mut factors, mut x) = (memory.matrix::<T>(a)?, Mat::<T>::identity(a.rows(), a.rows()));
        let (rows, info) = eliminate(&mut factors, true);
        rows.into_iter().enumerate().for_each(|(k, row)| swap_rows(&mut x, k, row));
        let lower = Mat::from_fn(a.rows(), a.rows(), |i, j| if i == j { T::from(1.0) } else { factors[(i, j)] });
        solve_triangular(lower.as_ref(), Triangle::Lower, x.as_mut());
        solve_triangular(factors.as_ref(), Triangle::Upper, x.as_mut());
        memory.store_matrix(inverse, x.as_ref()).map(|()| info)
    })
}
