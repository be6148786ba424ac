//! Arithmetic with sparse matrices.

use std::collections::BTreeMap;

use faer::Mat;

use super::{Entries, Sparse};
use crate::dense::{Operand, Transpose, Triangle};
use crate::field::{Field, in_field};
use crate::{Memory, Outcome, Scalar, Tensor};

fn factors<T: Field>(memory: Memory, [alpha, beta]: [Scalar; 2]) -> Outcome<[T; 2]> {
    Ok([T::of(memory.scalar(alpha)?), T::of(memory.scalar(beta)?)])
}

fn by_rows<T: Field>(entries: Entries<T>, rows: usize) -> Vec<Vec<(usize, T)>> {
    let mut lists = vec![Vec::new(); rows];
    entries.0.into_iter().for_each(|(i, j, value)| lists[i].push((j, value)));
    lists
}

fn listed<T: Field>(sums: BTreeMap<(usize, usize), T>) -> Entries {
    Entries(sums.into_iter().map(|((i, j), sum)| (i, j, sum.complex())).collect())
}

fn add<T: Field>(
    memory: Memory,
    factor: Scalar,
    term: &Sparse,
    sums: &mut BTreeMap<(usize, usize), T>,
) -> Outcome {
    let factor = T::of(memory.scalar(factor)?);
    for (i, j, value) in term.entries::<T>(memory, Transpose::No)?.0 {
        *sums.entry((i, j)).or_insert(T::zero()) += value.times(factor);
    }
    Ok(())
}

/// `c = alpha * a * b + beta * c`, of which only `a` is sparse.
pub fn times_dense(
    memory: Memory,
    scalars: [Scalar; 2],
    a: (&Sparse, Transpose),
    b: &Operand,
    c: &Tensor,
) -> Outcome {
    in_field!(c.ty, T => {
        let (entries, b) = (a.0.entries::<T>(memory, a.1)?, b.load::<T>(memory)?);
        let mut sums = vec![T::from(0.0); c.count()];
        for (j, column) in sums.chunks_mut(c.rows().max(1)).enumerate() {
            entries.0.iter().for_each(|&(i, k, value)| column[i] += value * b[(k, j)]);
        }
        memory.blend(c, sums, factors(memory, scalars)?)
    })
}

/// `c = alpha * a * b + beta * c`, at the entries of `c`, which alone is sparse.
pub fn sampled(memory: Memory, scalars: [Scalar; 2], a: &Operand, b: &Operand, c: &Sparse) -> Outcome {
    in_field!(c.values.ty, T => {
        let (a, b) = (a.load::<T>(memory)?, b.load::<T>(memory)?);
        let dot = |(i, j)| (0..a.ncols()).fold(T::from(0.0), |sum, k| sum + a[(i, k)] * b[(k, j)]);
        memory.blend(&c.values, c.places(memory)?.into_iter().map(dot).collect(), factors(memory, scalars)?)
    })
}

/// `alpha * a * b`, plus a multiple of another matrix. Sums that cancel keep their entries.
pub fn times_sparse(
    memory: Memory,
    alpha: Scalar,
    a: &Sparse,
    b: &Sparse,
    addend: Option<(Scalar, &Sparse)>,
) -> Outcome<Entries> {
    in_field!(a.values.ty, T => {
        let (alpha, mut sums) = (T::of(memory.scalar(alpha)?), BTreeMap::new());
        let rows = by_rows(b.entries::<T>(memory, Transpose::No)?, b.rows);
        for (i, k, first) in a.entries::<T>(memory, Transpose::No)?.0 {
            for &(j, second) in &rows[k] {
                *sums.entry((i, j)).or_insert(T::from(0.0)) += (first * second).times(alpha);
            }
        }
        if let Some((beta, addend)) = addend
            && memory.scalar(beta)? != faer::c64::ZERO
        {
            add(memory, beta, addend, &mut sums)?;
        }
        Ok(listed(sums))
    })
}

pub fn sum(memory: Memory, terms: [(Scalar, &Sparse); 2]) -> Outcome<Entries> {
    in_field!(terms[0].1.values.ty, T => {
        let mut sums = BTreeMap::new();
        terms.into_iter().try_for_each(|(factor, term)| add::<T>(memory, factor, term, &mut sums))?;
        Ok(listed(sums))
    })
}

/// The places of a sum's entries, with no values.
pub fn union(memory: Memory, terms: [&Sparse; 2]) -> Outcome<Entries> {
    let places = [terms[0].places(memory)?, terms[1].places(memory)?].concat();
    Ok(listed(places.into_iter().map(|place| (place, 0.0)).collect()))
}

/// One triangle of a sparse matrix. Entries in the other are passed over.
#[derive(Clone, Debug)]
pub struct Triangular {
    pub matrix: Sparse,
    pub half: Triangle,
    pub is_unit: bool,
    pub transpose: Transpose,
}

impl Triangular {
    /// Finds the `x` for which this times `x` is `alpha * b`.
    pub fn solve(&self, memory: Memory, alpha: Scalar, b: &Operand, x: &Tensor) -> Outcome {
        in_field!(x.ty, T => {
            let solution = self.substitute(memory, T::of(memory.scalar(alpha)?), b.load::<T>(memory)?)?;
            memory.store_matrix(x, solution.as_ref())
        })
    }

    fn substitute<T: Field>(&self, memory: Memory, alpha: T, mut x: Mat<T>) -> Outcome<Mat<T>> {
        let n = self.matrix.rows;
        let half = if self.transpose == Transpose::No { self.half } else { self.half.flipped() };
        let rows = by_rows(self.matrix.entries::<T>(memory, self.transpose)?, n);
        for column in 0..x.ncols() {
            let x = x.col_as_slice_mut(column);
            for i in (0..n).map(|step| if half == Triangle::Lower { step } else { n - 1 - step }) {
                let (mut rest, mut diagonal) = (x[i].times(alpha), T::zero());
                for &(j, value) in rows[i].iter().filter(|(j, _)| half.holds(i, *j)) {
                    if i == j { diagonal += value } else { rest -= value * x[j] }
                }
                x[i] = if self.is_unit { rest } else { rest / diagonal };
            }
        }
        Ok(x)
    }
}
