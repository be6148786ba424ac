//! Singular values and eigenvalues. Each routine says whether it converged; if not, its results are NaNs.

use faer::linalg::solvers::{Eigen, SelfAdjointEigen, Svd};
use faer::{Mat, c64};

use super::cholesky::adjoint;
use super::vectors::norm;
use super::{Operand, Structure, Triangle};
use crate::field::{Field, in_field};
use crate::{Memory, Outcome, Tensor};

fn give_up<'a>(memory: Memory, results: impl IntoIterator<Item = &'a Tensor>) -> Outcome<bool> {
    for result in results {
        memory.store(result, &vec![c64::new(f64::NAN, f64::NAN); result.count()])?;
    }
    Ok(false)
}

/// A power of two that brings the elements near one, so that squares neither overflow nor vanish. `None` unless
/// all are finite.
fn normalise<T: Field>(a: &mut Mat<T>) -> Option<f64> {
    let greatest = a.is_all_finite().then(|| a.norm_max())?;
    let scale = if greatest.is_normal() { greatest.log2().floor().exp2() } else { 1.0 };
    (0..a.ncols()).for_each(|j| a.col_as_slice_mut(j).iter_mut().for_each(|x| *x *= T::from(scale.recip())));
    Some(scale)
}

/// Each result takes as many of the first values or vectors as it has room for.
#[derive(Clone, Debug)]
pub struct Singular {
    pub a: Tensor,
    /// In descending order.
    pub values: Tensor,
    pub left: Option<Tensor>,
    pub right: Option<Tensor>,
    /// The right vectors are stored as the rows of their adjoint.
    pub is_right_adjoint: bool,
}

impl Singular {
    pub fn run(&self, memory: Memory) -> Outcome<bool> {
        if self.a.count() == 0 {
            return Ok(true);
        }
        in_field!(self.a.ty, T => self.run_in::<T>(memory))
    }

    fn run_in<T: Field>(&self, memory: Memory) -> Outcome<bool> {
        let (mut a, rank) = (memory.matrix::<T>(&self.a)?, self.a.rows().min(self.a.columns()));
        let vectors = || self.left.iter().chain(&self.right);
        let is_thin = vectors().all(|vectors| vectors.rows().min(vectors.columns()) <= rank);
        let scale = normalise(&mut a);
        let found =
            scale.and_then(|_| if is_thin { Svd::new_thin(a.as_ref()) } else { Svd::new(a.as_ref()) }.ok());
        let (Some(scale), Some(found)) = (scale, found) else {
            return give_up(memory, vectors().chain([&self.values]));
        };
        let values = Vec::from_iter((0..self.values.count()).map(|k| found.S()[k].re() * scale));
        memory.store_reals(&self.values, &values)?;
        if let Some(left) = &self.left {
            memory.store_matrix(left, found.U())?;
        }
        match &self.right {
            Some(right) if self.is_right_adjoint => {
                memory.store_matrix(right, adjoint(&found.V().cloned()).as_ref())?
            }
            Some(right) => memory.store_matrix(right, found.V())?,
            None => {}
        }
        Ok(true)
    }
}

/// The eigenvalues are in ascending order. The vectors, if they are wanted, replace the matrix.
pub fn hermitian(
    memory: Memory,
    a: &Tensor,
    half: Triangle,
    values: &Tensor,
    wants_vectors: bool,
) -> Outcome<bool> {
    if a.count() == 0 {
        return Ok(true);
    }
    let vectors = wants_vectors.then_some(a);
    in_field!(a.ty, T => {
        let mut whole = Operand::from(a.clone()).shaped(Structure::Hermitian(half)).load::<T>(memory)?;
        let scale = normalise(&mut whole);
        let found = scale.and_then(|_| SelfAdjointEigen::new(whole.as_ref(), faer::Side::Lower).ok());
        let (Some(scale), Some(found)) = (scale, found) else { return give_up(memory, vectors.into_iter().chain([values])) };
        memory.store_reals(values, &Vec::from_iter((0..a.rows()).map(|k| found.S()[k].re() * scale)))?;
        vectors.map_or(Ok(()), |vectors| memory.store_matrix(vectors, found.U()))?;
    });
    Ok(true)
}

/// LAPACK's form of an eigenvector has length one, and its greatest element is real.
fn standardised(vector: Vec<c64>) -> Vec<c64> {
    let greatest = vector.iter().copied().max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or(c64::ONE);
    let factor = greatest.conj() / (greatest.norm() * norm(&vector));
    vector.into_iter().map(|number| number * factor).collect()
}

/// Of a real matrix, conjugate eigenvalues lie together, the one above the real axis first. Real `values` take all
/// real parts and then all imaginary ones; real `vectors` take the two parts of a pair's first vector.
pub fn general(memory: Memory, a: &Tensor, values: &Tensor, vectors: Option<&Tensor>) -> Outcome<bool> {
    let n = a.rows();
    if n == 0 {
        return Ok(true);
    }
    let found = if a.ty.is_complex() {
        let mut whole = memory.matrix::<c64>(a)?;
        normalise(&mut whole).and_then(|scale| Some((scale, Eigen::new(whole.as_ref()).ok()?)))
    } else {
        let mut whole = memory.matrix::<f64>(a)?;
        normalise(&mut whole).and_then(|scale| Some((scale, Eigen::new_from_real(whole.as_ref()).ok()?)))
    };
    let Some((scale, found)) = found else { return give_up(memory, vectors.into_iter().chain([values])) };
    let pair = |k| (found.S()[k] * scale, standardised(found.U().col(k).iter().copied().collect()));
    let mut pairs: Vec<(c64, Vec<c64>)> = (0..n).map(pair).collect();
    let mut k = 0;
    while k + 1 < n && !a.ty.is_complex() {
        if pairs[k].0.im < 0.0 {
            pairs.swap(k, k + 1);
        }
        k += if pairs[k].0.im == 0.0 { 1 } else { 2 };
    }
    let mut numbers = Vec::from_iter(pairs.iter().map(|pair| pair.0));
    if !values.ty.is_complex() {
        numbers.extend(pairs.iter().map(|pair| c64::from(pair.0.im)));
    }
    memory.store(values, &numbers)?;
    if let Some(vectors) = vectors {
        let is_second = |j: usize| !vectors.ty.is_complex() && pairs[j].0.im < 0.0;
        let element =
            |i: usize, j: usize| if is_second(j) { c64::from(pairs[j - 1].1[i].im) } else { pairs[j].1[i] };
        memory.store_matrix(vectors, Mat::<c64>::from_fn(n, n, element).as_ref())?;
    }
    Ok(true)
}
