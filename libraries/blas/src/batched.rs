//! Factorisations of many small matrices, which arrays of pointers name.

use redden_embedded::dense::{Operand, Transpose, lu, qr};
use redden_library::prelude::*;

use crate::UNSUPPORTED_EVERYWHERE;
use crate::operands::matrix;

/// One matrix's part of an array of pivots, if there is one.
fn pivots_of(all: Address, n: usize, index: usize) -> Option<Tensor> {
    (all != 0).then(|| Tensor::vector(all, Type::I32, n).advanced((index * n) as i64))
}

/// Runs each member, and stores what it gives in an array, if there is one.
fn for_each(
    call: &Call,
    handle: &Session,
    (count, infos): (usize, Address),
    member: impl Fn(Memory, usize) -> Outcome<usize> + Send + Sync + 'static,
) -> Result<()> {
    call.submit(handle, move |memory| {
        let found = (0..count).map(|index| Ok(member(memory, index)? as i64)).collect::<Outcome<Vec<_>>>()?;
        if infos == 0 {
            Ok(())
        } else {
            memory.store_integers(&Tensor::vector(infos, Type::I32, count), found)
        }
    })
}

/// Some routines also tell the host which argument was wrong, counting from the one after the handle.
fn check(info: Out<i32>, conditions: &[(i32, bool)]) -> Result<()> {
    let wrong = conditions.iter().find(|(_, holds)| !holds).map_or(0, |(argument, _)| -argument);
    info.set(wrong).and(invalid_unless(wrong == 0))
}

rows! { pub ROWS: Plain, |call|
    ["cublas*getrfBatched": SDCZ]
    (handle: Arc<Session>, Count(n): Count, a: Address, lda: i64, pivots: Address, infos: Address, Count(count): Count) {
        let a = matrix(call.ty, a, [n, n], lda)?;
        for_each(call, &handle, (count, infos), move |memory, index| {
            lu::factor(memory, &memory.member(&a, Batch::Pointers, index)?, pivots_of(pivots, n, index).as_ref())
        })
    }
    ["cublas*getrsBatched": SDCZ]
    (handle: Arc<Session>, transpose: Transpose, n: i64, columns: i64, a: Address, lda: i64, pivots: Address, b: Address,
     ldb: i64, info: Out<i32>, count: i64) {
        check(info, &[(2, n >= 0), (3, columns >= 0), (5, lda >= n.max(1)), (8, ldb >= n.max(1)), (10, count >= 0)])?;
        let n = n as usize;
        let (a, b) = (matrix(call.ty, a, [n, n], lda)?, matrix(call.ty, b, [n, columns as usize], ldb)?);
        for_each(&call.with_unwanted_result(9), &handle, (count as usize, 0), move |memory, index| {
            let factors = Operand::from(memory.member(&a, Batch::Pointers, index)?).with(transpose);
            let b = memory.member(&b, Batch::Pointers, index)?;
            lu::solve(memory, &factors, pivots_of(pivots, n, index).as_ref(), &b).map(|()| 0)
        })
    }
    ["cublas*getriBatched": SDCZ]
    (handle: Arc<Session>, Count(n): Count, a: Address, lda: i64, pivots: Address, c: Address, ldc: i64, infos: Address,
     Count(count): Count) {
        let (a, c) = (matrix(call.ty, a, [n, n], lda)?, matrix(call.ty, c, [n, n], ldc)?);
        for_each(call, &handle, (count, infos), move |memory, index| {
            let (a, c) = (memory.member(&a, Batch::Pointers, index)?, memory.member(&c, Batch::Pointers, index)?);
            lu::invert(memory, &a, pivots_of(pivots, n, index).as_ref(), &c)
        })
    }
    ["cublas*matinvBatched": SDCZ]
    (handle: Arc<Session>, Count(n): Count, a: Address, lda: i64, c: Address, ldc: i64, infos: Address, Count(count): Count) {
        const LARGEST: usize = 32;
        invalid_unless(n <= LARGEST)?;
        let (a, c) = (matrix(call.ty, a, [n, n], lda)?, matrix(call.ty, c, [n, n], ldc)?);
        for_each(call, &handle, (count, infos), move |memory, index| {
            let (a, c) = (memory.member(&a, Batch::Pointers, index)?, memory.member(&c, Batch::Pointers, index)?);
            lu::invert_whole(memory, &a, &c)
        })
    }
    ["cublas*geqrfBatched": SDCZ]
    (handle: Arc<Session>, m: i64, n: i64, a: Address, lda: i64, taus: Address, info: Out<i32>, count: i64) {
        check(info, &[(1, m >= 0), (2, n >= 0), (4, lda >= m.max(1)), (7, count >= 0)])?;
        let (a, taus) = (matrix(call.ty, a, [m as usize, n as usize], lda)?, Tensor::vector(taus, call.ty, m.min(n) as usize));
        for_each(&call.with_unwanted_result(6), &handle, (count as usize, 0), move |memory, index| {
            let (a, taus) = (memory.member(&a, Batch::Pointers, index)?, memory.member(&taus, Batch::Pointers, index)?);
            qr::factor(memory, &a, &taus).map(|()| 0)
        })
    }
    ["cublas*gelsBatched": SDCZ]
    (handle: Arc<Session>, transpose: Transpose, m: i64, n: i64, columns: i64, a: Address, lda: i64, c: Address, ldc: i64,
     info: Out<i32>, infos: Address, count: i64) {
        let conditions = [(2, m >= 0), (3, n >= 0), (4, columns >= 0), (6, lda >= m.max(1)), (8, ldc >= m.max(1))];
        check(info, &conditions).and(invalid_unless(count >= 0))?;
        UNSUPPORTED_EVERYWHERE.unless(transpose == Transpose::No && m >= n)?;
        let m = m as usize;
        let (a, c) = (matrix(call.ty, a, [m, n as usize], lda)?, matrix(call.ty, c, [m, columns as usize], ldc)?);
        for_each(&call.with_unwanted_result(9), &handle, (count as usize, infos), move |memory, index| {
            let (a, c) = (memory.member(&a, Batch::Pointers, index)?, memory.member(&c, Batch::Pointers, index)?);
            qr::least_squares(memory, &a, &c)
        })
    }
}
