//! Bunch and Kaufman's factors of a symmetric matrix, with blocks of one or two rows on the diagonal.
//!
//! The upper form is the lower one with all indices reversed, so only that is written out.

use faer::Mat;

use super::lu::{greatest, pivot_row, swap_rows};
use super::{Operand, Structure, Triangle};
use crate::field::{Field, in_field};
use crate::{Fault, Memory, Outcome, Tensor};

/// The tensor with the indices of its first `axes` reversed, if the form is the upper one.
fn as_lower(tensor: &Tensor, half: Triangle, axes: usize) -> Tensor {
    let mut view = tensor.clone();
    for axis in (0..axes).filter(|_| half == Triangle::Upper && tensor.count() > 0) {
        view = view.advanced((view.axes[axis].size as i64 - 1) * view.axes[axis].stride);
        view.axes[axis].stride *= -1;
    }
    view
}

/// A pivot of one form as that of the other.
fn mirrored(pivot: i64, half: Triangle, n: usize) -> i64 {
    if half == Triangle::Lower { pivot } else { pivot.signum() * (n as i64 + 1 - pivot.abs()) }
}

/// The row to bring in at step `k`, and the size of the block.
fn choose<T: Field>(a: &Mat<T>, k: usize) -> (usize, usize) {
    // This bounds the growth of the elements best.
    let threshold = (1.0 + 17f64.sqrt()) / 8.0;
    let own = a[(k, k)].taxicab();
    let (below, in_column) = greatest(a.col_as_slice(k)[k + 1..].iter().copied());
    if own >= threshold * in_column || own.is_nan() || in_column.is_nan() {
        return (k, 1);
    }
    let row = k + 1 + below;
    let in_row = greatest((k..a.nrows()).filter(|&j| j != row).map(|j| a[(row, j)])).1;
    if own >= threshold * in_column * (in_column / in_row) {
        (k, 1)
    } else if a[(row, row)].taxicab() >= threshold * in_row {
        (row, 1)
    } else {
        (row, 2)
    }
}

/// Multiplies a pair by the inverse of the block of two at `k`.
fn by_block<T: Field>(a: &Mat<T>, k: usize, [x, y]: [T; 2]) -> [T; 2] {
    let off = a[(k + 1, k)];
    let (first, second) = (a[(k, k)] / off, a[(k + 1, k + 1)] / off);
    let determinant = (first * second - T::one()) * off;
    [(second * x - y) / determinant, (first * y - x) / determinant]
}

/// `a` is whole. Gives LAPACK's pivots and `info`.
fn factor_lower<T: Field>(a: &mut Mat<T>) -> (Vec<i64>, usize) {
    let (n, mut pivots, mut info) = (a.nrows(), Vec::new(), 0);
    while let k = pivots.len()
        && k < n
    {
        let (row, size) = choose(a, k);
        let (last, rest) = (k + size - 1, k + size);
        // Earlier columns keep their order.
        (k..n).for_each(|j| a.col_as_slice_mut(j).swap(last, row));
        (k..n).for_each(|i| (a[(i, last)], a[(i, row)]) = (a[(i, row)], a[(i, last)]));
        pivots.extend(vec![if size == 1 { row as i64 + 1 } else { -(row as i64) - 1 }; size]);
        if size == 1 && a[(k, k)].is_zero() {
            info = if info == 0 { k + 1 } else { info };
            continue;
        }
        for i in rest..n {
            let multipliers = match size {
                1 => [a[(i, k)] / a[(k, k)], T::zero()],
                _ => by_block(a, k, [a[(i, k)], a[(i, last)]]),
            };
            for (column, multiplier) in (k..rest).zip(multipliers) {
                a[(i, column)] = multiplier;
                for j in rest..n {
                    let term = multiplier * a[(column, j)];
                    a[(i, j)] -= term;
                }
            }
        }
    }
    (pivots, info)
}

/// Gives LAPACK's `info`.
pub fn factor(memory: Memory, a: &Tensor, half: Triangle, pivots: &Tensor) -> Outcome<usize> {
    let (lower, n) = (as_lower(a, half, 2), a.rows());
    in_field!(a.ty, T => {
        let whole = Operand::from(lower.clone()).shaped(Structure::Symmetric(Triangle::Lower));
        let mut factors = whole.load::<T>(memory)?;
        let (rows, info) = factor_lower(&mut factors);
        memory.store_integers(&as_lower(pivots, half, 1), rows.into_iter().map(|row| mirrored(row, half, n)))?;
        Triangle::Lower.store(memory, &lower, factors.as_ref())?;
        Ok(mirrored(info as i64, half, n) as usize)
    })
}

fn solve_lower<T: Field>(a: &Mat<T>, pivots: &[i64], x: &mut Mat<T>) -> Outcome {
    let (n, mut blocks, mut k) = (a.nrows(), Vec::new(), 0);
    while k < n {
        let rest = k + if pivots[k] > 0 { 1 } else { 2 };
        if rest > n {
            return Err(Fault("the last pivot starts a block of two".into()));
        }
        blocks.push((k..rest, pivot_row(pivots[k].abs(), n)?));
        k = rest;
    }
    for (block, row) in blocks.iter().cloned() {
        swap_rows(x, block.end - 1, row);
        for j in 0..x.ncols() {
            let (x, k) = (x.col_as_slice_mut(j), block.start);
            for i in block.end..n {
                x[i] = block.clone().fold(x[i], |rest, column| rest - a[(i, column)] * x[column]);
            }
            match block.len() {
                1 => x[k] /= a[(k, k)],
                _ => [x[k], x[k + 1]] = by_block(a, k, [x[k], x[k + 1]]),
            }
        }
    }
    for (block, row) in blocks.into_iter().rev() {
        for j in 0..x.ncols() {
            let x = x.col_as_slice_mut(j);
            for column in block.clone() {
                x[column] = (block.end..n).fold(x[column], |rest, i| rest - a[(i, column)] * x[i]);
            }
        }
        swap_rows(x, block.end - 1, row);
    }
    Ok(())
}

/// Replaces `b` by the solution.
pub fn solve(memory: Memory, factors: &Tensor, half: Triangle, pivots: &Tensor, b: &Tensor) -> Outcome {
    let pivots = memory.integers(&as_lower(pivots, half, 1))?;
    let pivots = Vec::from_iter(pivots.into_iter().map(|pivot| mirrored(pivot, half, factors.rows())));
    let b = as_lower(b, half, 1);
    in_field!(b.ty, T => {
        let mut x = memory.matrix::<T>(&b)?;
        solve_lower(&memory.matrix(&as_lower(factors, half, 2))?, &pivots, &mut x)?;
        memory.store_matrix(&b, x.as_ref())
    })
}
