//! Singular values and eigenvalues.

use redden_embedded::dense::Triangle;
use redden_embedded::dense::spectral::{self, Singular};
use redden_library::prelude::*;
use redden_library::rocm::{self, Queue};

use crate::LIBRARY;
use crate::operands::{batch, matrix, submit};

type Stored = (Address, i64);

/// `cusolverEigMode_t`
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Values,
    Vectors,
}

enumerations! { Wanted { 0 => Self::Values, 1 => Self::Vectors } }

/// How far apart the matrices of a batch lie, where no argument says.
fn size(matrix: &Tensor) -> i64 {
    matrix.axes[1].stride.wrapping_mul(matrix.columns() as i64)
}

/// LAPACK's form, in which a letter says which vectors are wanted: all, some, none, or some in place of the matrix.
fn gesvd(jobs: [i64; 2], a: Tensor, values: Address, u: Stored, vt: Stored) -> Result<Singular> {
    let (m, n) = (a.rows(), a.columns());
    invalid_unless(m >= n && jobs != [i64::from(b'O'); 2])?;
    let vectors = |job: i64, (address, leading): Stored, all: [usize; 2], some: [usize; 2]| match job as u8 {
        b'A' => matrix(a.ty, address, all, leading).map(Some),
        b'S' => matrix(a.ty, address, some, leading).map(Some),
        b'O' => matrix(a.ty, a.address, some, a.axes[1].stride).map(Some),
        b'N' => Ok(None),
        _ => Err(Status::INVALID_VALUE.into()),
    };
    let (left, right) = (vectors(jobs[0], u, [m, m], [m, n])?, vectors(jobs[1], vt, [n, n], [n, n])?);
    Ok(Singular { values: Tensor::vector(values, a.ty.real(), n), a, left, right, is_right_adjoint: true })
}

/// The form of the Jacobi routines, which give the right vectors themselves. `kept` limits their number.
fn gesvdj(
    wanted: Wanted,
    kept: Option<usize>,
    a: Tensor,
    values: Address,
    u: Stored,
    v: Stored,
) -> Result<Singular> {
    let vectors = |(address, leading): Stored, rows: usize| {
        (wanted == Wanted::Vectors)
            .then(|| matrix(a.ty, address, [rows, kept.unwrap_or(rows)], leading))
            .transpose()
    };
    let (left, right) = (vectors(u, a.rows())?, vectors(v, a.columns())?);
    let values = Tensor::vector(values, a.ty.real(), kept.unwrap_or(a.rows().min(a.columns())));
    Ok(Singular { a, values, left, right, is_right_adjoint: false })
}

/// `strides` are those of the matrix, the values, and the left and right vectors.
fn singular(
    first: Singular,
    strides: [i64; 4],
    count: usize,
    infos: Address,
) -> impl Fn(Memory) -> Outcome + Send + Sync + 'static {
    batch(count, infos, move |memory, index| {
        let mut member = first.clone();
        let tensors =
            [Some(&mut member.a), Some(&mut member.values), member.left.as_mut(), member.right.as_mut()];
        for (tensor, stride) in
            tensors.into_iter().zip(strides).filter_map(|(tensor, stride)| Some((tensor?, stride)))
        {
            *tensor = tensor.advanced(stride.wrapping_mul(index as i64));
        }
        Ok(if member.run(memory)? { 0 } else { member.values.count() + 1 })
    })
}

#[derive(Clone)]
struct Hermitian {
    wanted: Wanted,
    half: Triangle,
    a: Tensor,
    values: Tensor,
    count: usize,
    infos: Address,
}

impl Hermitian {
    fn new(
        (wanted, half): (Wanted, Triangle),
        a: Tensor,
        values: Address,
        count: usize,
        infos: Address,
    ) -> Self {
        Self { wanted, half, values: Tensor::vector(values, a.ty.real(), a.rows()), a, count, infos }
    }

    fn member(&self, index: usize) -> (Tensor, Tensor) {
        (
            self.a.advanced(size(&self.a).wrapping_mul(index as i64)),
            self.values.advanced((index * self.a.rows()) as i64),
        )
    }

    fn on_cpu(self) -> impl Fn(Memory) -> Outcome + Send + Sync + 'static {
        batch(self.count, self.infos, move |memory, index| {
            let (a, values) = self.member(index);
            let has_converged =
                spectral::hermitian(memory, &a, self.half, &values, self.wanted == Wanted::Vectors)?;
            Ok(if has_converged { 0 } else { a.rows() + 1 })
        })
    }

    fn on_rocm(&self, queue: Queue) -> Result<()> {
        let name = typed(self.a.ty, if self.a.ty.is_complex() { "heevd" } else { "syevd" });
        (0..self.count).try_for_each(|index| {
            let ((a, values), info) = (self.member(index), self.infos + 4 * index as u64);
            let [n, leading] = narrow([a.rows() as i64, a.axes[1].stride])?;
            let words =
                [0, self.wanted as u64, self.half as u64, n, a.address, leading, values.address, 0, 0, info];
            // SAFETY: these are that function's arguments.
            unsafe { rocm::forward(&LIBRARY, queue, &name, &words, false) }
        })
    }

    /// For the generic functions, which hipSOLVER has only in their typed forms.
    fn submit_generic(self, call: &Call, handle: &Session) -> Result<()> {
        let same = self.clone();
        call.submit_either(handle.stream(), move |queue| same.on_rocm(queue), self.on_cpu())
    }
}

fn typed(ty: Type, routine: &str) -> String {
    let letter =
        redden_library::letters::SDCZ.iter().find(|(_, known)| *known == ty).map_or("", |(letter, _)| letter);
    format!("cusolverDn{letter}{routine}")
}

fn narrow<const N: usize>(sizes: [i64; N]) -> Result<[u64; N]> {
    Status::NOT_SUPPORTED
        .unless(sizes.iter().all(|&size| i32::try_from(size).is_ok()))
        .map(|()| sizes.map(|size| size as u64))
}

rows! { pub ROWS: Plain, |call|
    ["cusolverDn*gesvd": SDCZ]
    (handle: Arc<Session>, of_u: i64, of_vt: i64, Count(m): Count, Count(n): Count, a: Address, lda: i64, s: Address,
     u: Address, ldu: i64, vt: Address, ldvt: i64, _: (), _: (), _: (), info: Address) {
        let first = gesvd([of_u & 0xff, of_vt & 0xff], matrix(call.ty, a, [m, n], lda)?, s, (u, ldu), (vt, ldvt))?;
        call.submit(&handle, singular(first, [0; 4], 1, info))
    }
    ["cusolverDn*gesvdj": SDCZ]
    (handle: Arc<Session>, wanted: Wanted, is_thin: i64, Count(m): Count, Count(n): Count, a: Address, lda: i64, s: Address,
     u: Address, ldu: i64, v: Address, ldv: i64, _: (), _: (), info: Address) {
        let first = gesvdj(wanted, (is_thin != 0).then_some(m.min(n)), matrix(call.ty, a, [m, n], lda)?, s, (u, ldu), (v, ldv))?;
        call.submit(&handle, singular(first, [0; 4], 1, info))
    }
    ["cusolverDn*gesvdjBatched": SDCZ]
    (handle: Arc<Session>, wanted: Wanted, Count(m): Count, Count(n): Count, a: Address, lda: i64, s: Address, u: Address,
     ldu: i64, v: Address, ldv: i64, _: (), _: (), infos: Address, _: (), Count(count): Count) {
        let first = gesvdj(wanted, None, matrix(call.ty, a, [m, n], lda)?, s, (u, ldu), (v, ldv))?;
        let strides = [size(&first.a), m.min(n) as i64, first.left.as_ref().map_or(0, size), first.right.as_ref().map_or(0, size)];
        call.submit(&handle, singular(first, strides, count, infos))
    }
    ["cusolverDn*gesvdaStridedBatched": SDCZ]
    (handle: Arc<Session>, wanted: Wanted, Count(rank): Count, Count(m): Count, Count(n): Count, a: Address, lda: i64, of_a: i64,
     s: Address, of_s: i64, u: Address, ldu: i64, of_u: i64, v: Address, ldv: i64, of_v: i64, _: (), _: (), infos: Address,
     residuals: Out<f64>, Count(count): Count) {
        invalid_unless(0 < rank && rank <= n && n <= m)?;
        let first = gesvdj(wanted, Some(rank), matrix(call.ty, a, [m, n], lda)?, s, (u, ldu), (v, ldv))?;
        if !residuals.is_null() {
            residuals.set_all(&vec![0.0; count])?;
        }
        call.submit(&handle, singular(first, [of_a, of_s, of_u, of_v], count, infos))
    }

    ["cusolverDn*syevd": SD, "cusolverDn*heevd": CZ, "cusolverDn*syevj": SD, "cusolverDn*heevj": CZ]
    (handle: Arc<Session>, wanted: Wanted, half: Triangle, Count(n): Count, a: Address, lda: i64, w: Address, _: (), _: (),
     info: Address) {
        call.submit(&handle, Hermitian::new((wanted, half), matrix(call.ty, a, [n, n], lda)?, w, 1, info).on_cpu())
    }
    ["cusolverDn*syevjBatched": SD, "cusolverDn*heevjBatched": CZ]
    (handle: Arc<Session>, wanted: Wanted, half: Triangle, Count(n): Count, a: Address, lda: i64, w: Address, _: (), _: (),
     infos: Address, _: (), Count(count): Count) {
        call.submit(&handle, Hermitian::new((wanted, half), matrix(call.ty, a, [n, n], lda)?, w, count, infos).on_cpu())
    }
    ["cusolverDnXgeev"]
    (handle: Arc<Session>, _: (), left: Wanted, right: Wanted, Count(n): Count, ty: Type, a: Address, lda: i64, of_w: Type,
     w: Address, _: (), _: (), _: (), of_v: Type, v: Address, ldv: i64, _: (), _: (), _: (), _: (), _: (), info: Address) {
        invalid_unless(left == Wanted::Values && of_w.real() == ty.real() && (of_w.is_complex() || !ty.is_complex()))?;
        let (a, values) = (matrix(ty, a, [n, n], lda)?, Tensor::vector(w, of_w, if of_w.is_complex() { n } else { 2 * n }));
        let vectors = (right == Wanted::Vectors).then(|| matrix(of_v, v, [n, n], ldv)).transpose()?;
        submit(call, &handle, info, move |memory| Ok(if spectral::general(memory, &a, &values, vectors.as_ref())? { 0 } else { n }))
    }
}

rows! { pub GENERIC: Both, |call|
    ["cusolverDnXsyevd"]
    (handle: Arc<Session>, _: (), wanted: Wanted, half: Triangle, Count(n): Count, ty: Type, a: Address, lda: i64, _: (),
     w: Address, _: (), _: (), _: (), _: (), _: (), info: Address) {
        Hermitian::new((wanted, half), matrix(ty, a, [n, n], lda)?, w, 1, info).submit_generic(call, &handle)
    }
    ["cusolverDnXsyevBatched"]
    (handle: Arc<Session>, _: (), wanted: Wanted, half: Triangle, Count(n): Count, ty: Type, a: Address, lda: i64, _: (),
     w: Address, _: (), _: (), _: (), _: (), _: (), infos: Address, Count(count): Count) {
        Hermitian::new((wanted, half), matrix(ty, a, [n, n], lda)?, w, count, infos).submit_generic(call, &handle)
    }
    ["cusolverDnXgesvd"]
    (handle: Arc<Session>, _: (), of_u: i64, of_vt: i64, Count(m): Count, Count(n): Count, ty: Type, a: Address, lda: i64, _: (),
     s: Address, _: (), u: Address, ldu: i64, _: (), vt: Address, ldvt: i64, _: (), _: (), _: (), _: (), _: (), info: Address) {
        let jobs = [of_u & 0xff, of_vt & 0xff];
        let first = gesvd(jobs, matrix(ty, a, [m, n], lda)?, s, (u, ldu), (vt, ldvt))?;
        let on_rocm = move |queue| {
            let [of_u, of_vt, m, n, lda, ldu, ldvt] = narrow([jobs[0], jobs[1], m as i64, n as i64, lda, ldu, ldvt])?;
            let words = [0, of_u, of_vt, m, n, a, lda, s, u, ldu, vt, ldvt, 0, 0, 0, info];
            // SAFETY: these are that function's arguments.
            unsafe { rocm::forward(&LIBRARY, queue, &typed(ty, "gesvd"), &words, false) }
        };
        call.submit_either(handle.stream(), on_rocm, singular(first, [0; 4], 1, info))
    }
}
