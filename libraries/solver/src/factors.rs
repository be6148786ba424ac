//! LU, Cholesky, QR and LDL factors, and solving with them.

use redden_embedded::dense::{Operand, Side, Transpose, Triangle, cholesky, ldl, lu, qr};
use redden_library::enums::Diagonal;
use redden_library::prelude::*;

use crate::operands::{batch, matrix, submit};
use crate::state::with_options;

/// The pivots count from one. With none, no rows are exchanged.
fn pivots_for(call: &Call, address: Address, a: &Tensor) -> Option<Tensor> {
    (address != 0).then(|| Tensor::vector(address, call.index_type(), a.rows().min(a.columns())))
}

fn getrf(call: &Call, handle: &Session, a: Tensor, pivots: Address, info: Address) -> Result<()> {
    let pivots = pivots_for(call, pivots, &a);
    submit(call, handle, info, move |memory| lu::factor(memory, &a, pivots.as_ref()))
}

fn getrs(call: &Call, handle: &Session, a: Operand, pivots: Address, b: Tensor, info: Address) -> Result<()> {
    let pivots = pivots_for(call, pivots, &a.stored);
    submit(call, handle, info, move |memory| lu::solve(memory, &a, pivots.as_ref(), &b).map(|()| 0))
}

fn potrs(call: &Call, handle: &Session, half: Triangle, a: Tensor, b: Tensor, info: Address) -> Result<()> {
    submit(call, handle, info, move |memory| cholesky::solve(memory, &a, half, &b).map(|()| 0))
}

fn geqrf(call: &Call, handle: &Session, a: Tensor, taus: Address, info: Address) -> Result<()> {
    let taus = Tensor::vector(taus, a.ty, a.rows().min(a.columns()));
    submit(call, handle, info, move |memory| qr::factor(memory, &a, &taus).map(|()| 0))
}

rows! { pub ROWS: Plain, |call|
    ["cusolverDn*getrf": SDCZ]
    (handle: Arc<Session>, Count(m): Count, Count(n): Count, a: Address, lda: i64, _: (), pivots: Address, info: Address) {
        getrf(call, &handle, matrix(call.ty, a, [m, n], lda)?, pivots, info)
    }
    ["cusolverDnXgetrf"]
    (handle: Arc<Session>, _: (), Count(m): Count, Count(n): Count, ty: Type, a: Address, lda: i64, pivots: Address, _: (),
     _: (), _: (), _: (), _: (), info: Address) {
        getrf(&with_options(call), &handle, matrix(ty, a, [m, n], lda)?, pivots, info)
    }
    ["cusolverDn*getrs": SDCZ]
    (handle: Arc<Session>, transpose: Transpose, Count(n): Count, Count(columns): Count, a: Address, lda: i64, pivots: Address,
     b: Address, ldb: i64, info: Address) {
        let a = Operand::from(matrix(call.ty, a, [n, n], lda)?).with(transpose);
        getrs(call, &handle, a, pivots, matrix(call.ty, b, [n, columns], ldb)?, info)
    }
    ["cusolverDnXgetrs"]
    (handle: Arc<Session>, _: (), transpose: Transpose, Count(n): Count, Count(columns): Count, of_a: Type, a: Address, lda: i64,
     pivots: Address, of_b: Type, b: Address, ldb: i64, info: Address) {
        let a = Operand::from(matrix(of_a, a, [n, n], lda)?).with(transpose);
        getrs(&with_options(call), &handle, a, pivots, matrix(of_b, b, [n, columns], ldb)?, info)
    }

    ["cusolverDn*potrf": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, a: Address, lda: i64, _: (), _: (), info: Address) {
        let a = matrix(call.ty, a, [n, n], lda)?;
        submit(call, &handle, info, move |memory| cholesky::factor(memory, &a, half))
    }
    ["cusolverDnXpotrf"]
    (handle: Arc<Session>, _: (), half: Triangle, Count(n): Count, ty: Type, a: Address, lda: i64, _: (), _: (), _: (), _: (),
     _: (), info: Address) {
        let a = matrix(ty, a, [n, n], lda)?;
        submit(&with_options(call), &handle, info, move |memory| cholesky::factor(memory, &a, half))
    }
    ["cusolverDn*potrfBatched": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, a: Address, lda: i64, infos: Address, Count(count): Count) {
        let a = matrix(call.ty, a, [n, n], lda)?;
        let member = move |memory: Memory, index| cholesky::factor(memory, &memory.member(&a, Batch::Pointers, index)?, half);
        call.submit(&handle, batch(count, infos, member))
    }
    ["cusolverDn*potrs": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, Count(columns): Count, a: Address, lda: i64, b: Address, ldb: i64,
     info: Address) {
        potrs(call, &handle, half, matrix(call.ty, a, [n, n], lda)?, matrix(call.ty, b, [n, columns], ldb)?, info)
    }
    ["cusolverDnXpotrs"]
    (handle: Arc<Session>, _: (), half: Triangle, Count(n): Count, Count(columns): Count, of_a: Type, a: Address, lda: i64,
     of_b: Type, b: Address, ldb: i64, info: Address) {
        potrs(&with_options(call), &handle, half, matrix(of_a, a, [n, n], lda)?, matrix(of_b, b, [n, columns], ldb)?, info)
    }
    ["cusolverDn*potrsBatched": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, Count(columns): Count, a: Address, lda: i64, b: Address, ldb: i64,
     info: Address, Count(count): Count) {
        let (a, b) = (matrix(call.ty, a, [n, n], lda)?, matrix(call.ty, b, [n, columns], ldb)?);
        submit(call, &handle, info, move |memory| {
            for index in 0..count {
                let (a, b) = (memory.member(&a, Batch::Pointers, index)?, memory.member(&b, Batch::Pointers, index)?);
                cholesky::solve(memory, &a, half, &b)?;
            }
            Ok(0)
        })
    }
    ["cusolverDn*potri": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, a: Address, lda: i64, _: (), _: (), info: Address) {
        let a = matrix(call.ty, a, [n, n], lda)?;
        submit(call, &handle, info, move |memory| cholesky::invert(memory, &a, half))
    }
    ["cusolverDnXtrtri"]
    (handle: Arc<Session>, half: Triangle, diagonal: Diagonal, Count(n): Count, ty: Type, a: Address, lda: i64, _: (), _: (),
     _: (), _: (), info: Address) {
        let a = matrix(ty, a, [n, n], lda)?;
        submit(call, &handle, info, move |memory| cholesky::invert_triangle(memory, &a, half, diagonal == Diagonal::Unit))
    }

    ["cusolverDn*geqrf": SDCZ]
    (handle: Arc<Session>, Count(m): Count, Count(n): Count, a: Address, lda: i64, taus: Address, _: (), _: (), info: Address) {
        geqrf(call, &handle, matrix(call.ty, a, [m, n], lda)?, taus, info)
    }
    ["cusolverDnXgeqrf"]
    (handle: Arc<Session>, _: (), Count(m): Count, Count(n): Count, ty: Type, a: Address, lda: i64, _: (), taus: Address, _: (),
     _: (), _: (), _: (), _: (), info: Address) {
        geqrf(&with_options(call), &handle, matrix(ty, a, [m, n], lda)?, taus, info)
    }
    ["cusolverDn*orgqr": SD, "cusolverDn*ungqr": CZ]
    (handle: Arc<Session>, Count(m): Count, Count(n): Count, Count(k): Count, a: Address, lda: i64, taus: Address, _: (), _: (),
     info: Address) {
        invalid_unless(k <= n && n <= m)?;
        let (a, taus) = (matrix(call.ty, a, [m, n], lda)?, Tensor::vector(taus, call.ty, k));
        submit(call, &handle, info, move |memory| qr::expand(memory, &a, &taus).map(|()| 0))
    }
    ["cusolverDn*ormqr": SD, "cusolverDn*unmqr": CZ]
    (handle: Arc<Session>, side: Side, transpose: Transpose, Count(m): Count, Count(n): Count, Count(k): Count, a: Address,
     lda: i64, taus: Address, c: Address, ldc: i64, _: (), _: (), info: Address) {
        let order = if side == Side::Left { m } else { n };
        invalid_unless(k <= order && (transpose != Transpose::Plain || !call.ty.is_complex()))?;
        let (a, c) = (matrix(call.ty, a, [order, k], lda)?, matrix(call.ty, c, [m, n], ldc)?);
        let (taus, is_adjoint) = (Tensor::vector(taus, call.ty, k), transpose != Transpose::No);
        submit(call, &handle, info, move |memory| qr::multiply(memory, &a, &taus, side, is_adjoint, &c).map(|()| 0))
    }

    ["cusolverDn*sytrf": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, a: Address, lda: i64, pivots: Address, _: (), _: (), info: Address) {
        let a = matrix(call.ty, a, [n, n], lda)?;
        let Some(pivots) = pivots_for(call, pivots, &a) else { return unsupported("these factors without pivots") };
        submit(call, &handle, info, move |memory| ldl::factor(memory, &a, half, &pivots))
    }
    ["cusolverDnXsytrs"]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, Count(columns): Count, of_a: Type, a: Address, lda: i64,
     pivots: Address, of_b: Type, b: Address, ldb: i64, _: (), _: (), _: (), _: (), info: Address) {
        let (a, b) = (matrix(of_a, a, [n, n], lda)?, matrix(of_b, b, [n, columns], ldb)?);
        let Some(pivots) = pivots_for(call, pivots, &a) else { return unsupported("these factors without pivots") };
        submit(call, &handle, info, move |memory| ldl::solve(memory, &a, half, &pivots, &b).map(|()| 0))
    }
}
