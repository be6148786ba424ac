//! Cholesky factors, and the inverses of triangles.

use faer::Mat;

use super::product::{multiply, solve_triangular};
use super::{Operand, Structure, Transpose, Triangle, lu};
use crate::field::{Field, in_field};
use crate::{Memory, Outcome, Tensor};

/// Leaves the factor in the lower triangle, or stops at the first minor that is not positive.
fn factor_lower<T: Field>(a: &mut Mat<T>) -> usize {
    for k in 0..a.nrows() {
        let square = a[(k, k)].re();
        if square <= 0.0 || square.is_nan() {
            return k + 1;
        }
        let root = T::from(square.sqrt());
        a.col_as_slice_mut(k)[k..].iter_mut().for_each(|number| *number /= root);
        a[(k, k)] = root;
        let column = a.col_as_slice(k).to_vec();
        for j in k + 1..a.nrows() {
            let pairs = a.col_as_slice_mut(j)[j..].iter_mut().zip(&column[j..]);
            pairs.for_each(|(number, &other)| *number -= other * column[j].conjugated());
        }
    }
    0
}

pub fn factor(memory: Memory, a: &Tensor, half: Triangle) -> Outcome<usize> {
    // The upper triangle, transposed, is the lower one of the conjugate, whose factor is the one wanted.
    let lower = if half == Triangle::Lower { a.clone() } else { a.clone().transposed() };
    in_field!(a.ty, T => {
        let mut factor = memory.matrix::<T>(&lower)?;
        let info = factor_lower(&mut factor);
        Triangle::Lower.store(memory, &lower, factor.as_ref()).map(|()| info)
    })
}

/// The lower triangle which, times its adjoint, is the matrix.
fn lower_factor<T: Field>(memory: Memory, factor: &Tensor, half: Triangle) -> Outcome<Mat<T>> {
    let transpose = if half == Triangle::Lower { Transpose::No } else { Transpose::Conjugate };
    Operand::from(factor.clone()).shaped(Structure::Triangular(half)).with(transpose).load(memory)
}

pub(super) fn adjoint<T: Field>(a: &Mat<T>) -> Mat<T> {
    Mat::from_fn(a.ncols(), a.nrows(), |i, j| a[(j, i)].conjugated())
}

/// Replaces `b` by the solution.
pub fn solve(memory: Memory, factor: &Tensor, half: Triangle, b: &Tensor) -> Outcome {
    in_field!(b.ty, T => {
        let (lower, mut x) = (lower_factor::<T>(memory, factor, half)?, memory.matrix::<T>(b)?);
        solve_triangular(lower.as_ref(), Triangle::Lower, x.as_mut());
        solve_triangular(adjoint(&lower).as_ref(), Triangle::Upper, x.as_mut());
        memory.store_matrix(b, x.as_ref())
    })
}

fn inverse_of<T: Field>(triangle: &Mat<T>, half: Triangle) -> Mat<T> {
    let mut inverse = Mat::identity(triangle.nrows(), triangle.nrows());
    solve_triangular(triangle.as_ref(), half, inverse.as_mut());
    inverse
}

/// Replaces the factor by that triangle of the matrix's inverse.
pub fn invert(memory: Memory, factor: &Tensor, half: Triangle) -> Outcome<usize> {
    let info = lu::first_zero(memory, factor)?;
    if info == 0 {
        in_field!(factor.ty, T => {
            let inverse = inverse_of(&lower_factor::<T>(memory, factor, half)?, Triangle::Lower);
            half.store(memory, factor, multiply(adjoint(&inverse).as_ref(), inverse.as_ref()).as_ref())?
        });
    }
    Ok(info)
}

pub fn invert_triangle(memory: Memory, a: &Tensor, half: Triangle, is_unit: bool) -> Outcome<usize> {
    let info = if is_unit { 0 } else { lu::first_zero(memory, a)? };
    let structure = if is_unit { Structure::UnitTriangular(half) } else { Structure::Triangular(half) };
    if info == 0 {
        in_field!(a.ty, T => {
            let mut inverse = inverse_of(&Operand::from(a.clone()).shaped(structure).load::<T>(memory)?, half);
            if is_unit {
                let stored = memory.matrix::<T>(a)?;
                (0..a.rows()).for_each(|k| inverse[(k, k)] = stored[(k, k)]);
            }
            half.store(memory, a, inverse.as_ref())?
        });
    }
    Ok(info)
}
