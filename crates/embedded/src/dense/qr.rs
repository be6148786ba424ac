//! QR factors as Householder reflectors: each is `1 - tau * v * adjoint(v)`, with `v` below the diagonal after an
//! unstored one.

use faer::Mat;

use super::cholesky::adjoint;
use super::product::solve_triangular;
use super::vectors::norm;
use super::{Side, Triangle, lu};
use crate::field::{Field, in_field};
use crate::{Memory, Outcome, Tensor};

/// Turns a column into its length, signed to avoid cancellation, and the reflector that does that. Gives `tau`.
fn make_reflector<T: Field>(column: &mut [T]) -> T {
    let head = column[0];
    if norm(&column[1..]) == 0.0 && head.complex().im == 0.0 {
        return T::zero();
    }
    let length = T::from(-norm(column).copysign(head.re()));
    column[1..].iter_mut().for_each(|number| *number /= head - length);
    column[0] = length;
    (length - head) / length
}

fn reflect<T: Field>(tail: &[T], tau: T, column: &mut [T]) {
    if tau.is_zero() {
        return;
    }
    let along = tail.iter().zip(&column[1..]).fold(column[0], |sum, (&v, &x)| sum + v.conjugated() * x) * tau;
    column[0] -= along;
    column[1..].iter_mut().zip(tail).for_each(|(x, &v)| *x -= v * along);
}

fn factor_in<T: Field>(a: &mut Mat<T>) -> Vec<T> {
    let steps = a.nrows().min(a.ncols());
    let step = |k| {
        let tau = make_reflector(&mut a.col_as_slice_mut(k)[k..]);
        let tail = a.col_as_slice(k)[k + 1..].to_vec();
        (k + 1..a.ncols()).for_each(|j| reflect(&tail, tau.conjugated(), &mut a.col_as_slice_mut(j)[k..]));
        tau
    };
    (0..steps).map(step).collect()
}

/// Multiplies `c` on the left by Q, or by its adjoint.
fn apply<T: Field>(reflectors: &Mat<T>, taus: &[T], is_adjoint: bool, c: &mut Mat<T>) {
    for step in 0..taus.len() {
        let k = if is_adjoint { step } else { taus.len() - 1 - step };
        let tau = if is_adjoint { taus[k].conjugated() } else { taus[k] };
        (0..c.ncols()).for_each(|j| {
            reflect(&reflectors.col_as_slice(k)[k + 1..], tau, &mut c.col_as_slice_mut(j)[k..])
        });
    }
}

pub fn factor(memory: Memory, a: &Tensor, taus: &Tensor) -> Outcome {
    in_field!(a.ty, T => {
        let mut factors = memory.matrix::<T>(a)?;
        memory.store(taus, &factor_in(&mut factors))?;
        memory.store_matrix(a, factors.as_ref())
    })
}

/// Replaces the reflectors by the first columns of Q.
pub fn expand(memory: Memory, a: &Tensor, taus: &Tensor) -> Outcome {
    in_field!(a.ty, T => {
        let mut q = Mat::<T>::identity(a.rows(), a.columns());
        apply(&memory.matrix(a)?, &memory.load(taus)?, false, &mut q);
        memory.store_matrix(a, q.as_ref())
    })
}

/// Multiplies `c` by Q, or by its adjoint.
pub fn multiply(
    memory: Memory,
    a: &Tensor,
    taus: &Tensor,
    side: Side,
    is_adjoint: bool,
    c: &Tensor,
) -> Outcome {
    in_field!(a.ty, T => {
        let (reflectors, taus, mut product) = (memory.matrix::<T>(a)?, memory.load(taus)?, memory.matrix(c)?);
        if side == Side::Left {
            apply(&reflectors, &taus, is_adjoint, &mut product);
        } else {
            product = adjoint(&product);
            apply(&reflectors, &taus, !is_adjoint, &mut product);
            product = adjoint(&product);
        }
        memory.store_matrix(c, product.as_ref())
    })
}

/// Factors a tall matrix, and leaves the solution of least squares at the top of `b`. Gives LAPACK's `info`.
pub fn least_squares(memory: Memory, a: &Tensor, b: &Tensor) -> Outcome<usize> {
    in_field!(a.ty, T => {
        let (mut factors, mut x, n) = (memory.matrix::<T>(a)?, memory.matrix::<T>(b)?, a.columns());
        let taus = factor_in(&mut factors);
        apply(&factors, &taus, true, &mut x);
        solve_triangular(factors.subrows(0, n), Triangle::Upper, x.subrows_mut(0, n));
        memory.store_matrix(a, factors.as_ref())?;
        memory.store_matrix(b, x.as_ref())?;
    });
    lu::first_zero(memory, a)
}
