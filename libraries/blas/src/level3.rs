//! Routines on matrices, other than the general product.

use redden_embedded::dense::{Operand, Product, Side, Solve, Structure, Sum, Transpose, Triangle, vectors};
use redden_library::enums::Diagonal;
use redden_library::prelude::*;

use crate::operands::{any_vector, factors, matrix, operand};

type Stored = (Address, i64);

pub fn submit_product(call: &Call, handle: &Session, product: Product) -> Result<()> {
    call.submit(handle, move |memory| product.run(memory))
}

/// Also adds the product with its two matrices exchanged, which makes the sum symmetric or Hermitian.
pub fn update_twice(call: &Call, handle: &Session, first: Product) -> Result<()> {
    call.submit(handle, move |memory| {
        let (alpha, mut second) = (memory.scalar(first.alpha)?, first.clone());
        std::mem::swap(&mut second.a.stored, &mut second.b.stored);
        let is_hermitian = matches!(first.structure, Structure::Hermitian(_));
        (second.alpha, second.beta) =
            (Scalar::Value(if is_hermitian { alpha.conj() } else { alpha }), Scalar::ONE);
        first.run(memory).and_then(|()| second.run(memory))
    })
}

/// The square matrix on one side of another of `m` by `n`.
fn beside(call: &Call, side: Side, [m, n]: [usize; 2], a: Stored, structure: Structure) -> Result<Operand> {
    let size = if side == Side::Left { m } else { n };
    Ok(Operand::from(matrix(call.ty, a.0, [size, size], a.1)?).shaped(structure))
}

fn sided(
    call: &Call,
    [alpha, beta]: [Scalar; 2],
    side: Side,
    a: Operand,
    size: [usize; 2],
    b: Stored,
    c: Stored,
) -> Result<Product> {
    let (b, c) = (matrix(call.ty, b.0, size, b.1)?, matrix(call.ty, c.0, size, c.1)?);
    Ok(if side == Side::Left {
        Product::new(alpha, a, b, beta, c)
    } else {
        Product::new(alpha, b, a, beta, c)
    })
}

/// `c = alpha * a * transpose(b) + beta * c`, in one triangle of `c`.
fn rank_update(
    call: &Call,
    [alpha, beta]: [Scalar; 2],
    (structure, transpose): (Structure, Transpose),
    [n, k]: [usize; 2],
    [a, b, c]: [Stored; 3],
) -> Result<Product> {
    let mirror =
        if matches!(structure, Structure::Hermitian(_)) { Transpose::Conjugate } else { Transpose::Plain };
    invalid_unless(transpose == Transpose::No || transpose == mirror || !call.ty.is_complex())?;
    let other = if transpose == Transpose::No { mirror } else { Transpose::No };
    let (a, b) = (operand(call.ty, a.0, transpose, [n, k], a.1)?, operand(call.ty, b.0, other, [k, n], b.1)?);
    Ok(Product { structure, ..Product::new(alpha, a, b, beta, matrix(call.ty, c.0, [n, n], c.1)?) })
}

rows! { pub ROWS: Plain, |call|
    ["cublas*symm_v2": SDCZ]
    (handle: Arc<Session>, side: Side, half: Triangle, Count(m): Count, Count(n): Count, alpha: Address, a: Address, lda: i64,
     b: Address, ldb: i64, beta: Address, c: Address, ldc: i64) {
        let a = beside(call, side, [m, n], (a, lda), Structure::Symmetric(half))?;
        let scalars = factors(call, &handle, [alpha, beta], call.ty)?;
        submit_product(call, &handle, sided(call, scalars, side, a, [m, n], (b, ldb), (c, ldc))?)
    }
    ["cublas*hemm_v2": CZ]
    (handle: Arc<Session>, side: Side, half: Triangle, Count(m): Count, Count(n): Count, alpha: Address, a: Address, lda: i64,
     b: Address, ldb: i64, beta: Address, c: Address, ldc: i64) {
        let a = beside(call, side, [m, n], (a, lda), Structure::Hermitian(half))?;
        let scalars = factors(call, &handle, [alpha, beta], call.ty)?;
        submit_product(call, &handle, sided(call, scalars, side, a, [m, n], (b, ldb), (c, ldc))?)
    }
    ["cublas*trmm_v2": SDCZ]
    (handle: Arc<Session>, side: Side, half: Triangle, transpose: Transpose, diagonal: Diagonal, Count(m): Count,
     Count(n): Count, alpha: Address, a: Address, lda: i64, b: Address, ldb: i64, c: Address, ldc: i64) {
        let a = beside(call, side, [m, n], (a, lda), diagonal.with(half))?.with(transpose);
        let scalars = [call.scalar(&handle, alpha, call.ty)?, Scalar::ZERO];
        submit_product(call, &handle, sided(call, scalars, side, a, [m, n], (b, ldb), (c, ldc))?)
    }
    ["cublas*trsm_v2": SDCZ]
    (handle: Arc<Session>, side: Side, half: Triangle, transpose: Transpose, diagonal: Diagonal, Count(m): Count,
     Count(n): Count, alpha: Address, a: Address, lda: i64, b: Address, ldb: i64) {
        let a = beside(call, side, [m, n], (a, lda), diagonal.with(half))?.with(transpose);
        let solve = Solve { alpha: call.scalar(&handle, alpha, call.ty)?, a, side, b: matrix(call.ty, b, [m, n], ldb)? };
        call.submit(&handle, move |memory| solve.run(memory))
    }
    ["cublas*trsmBatched": SDCZ]
    (handle: Arc<Session>, side: Side, half: Triangle, transpose: Transpose, diagonal: Diagonal, Count(m): Count,
     Count(n): Count, alpha: Address, a: Address, lda: i64, b: Address, ldb: i64, Count(count): Count) {
        let a = beside(call, side, [m, n], (a, lda), diagonal.with(half))?.with(transpose);
        let all = Solve { alpha: call.scalar(&handle, alpha, call.ty)?, a, side, b: matrix(call.ty, b, [m, n], ldb)? };
        call.submit(&handle, move |memory| {
            (0..count).try_for_each(|index| {
                let mut solve = all.clone();
                solve.a.stored = memory.member(&all.a.stored, Batch::Pointers, index)?;
                solve.b = memory.member(&all.b, Batch::Pointers, index)?;
                solve.run(memory)
            })
        })
    }

    ["cublas*syrk_v2": SDCZ]
    (handle: Arc<Session>, half: Triangle, transpose: Transpose, Count(n): Count, Count(k): Count, alpha: Address,
     a: Address, lda: i64, beta: Address, c: Address, ldc: i64) {
        let (scalars, form) = (factors(call, &handle, [alpha, beta], call.ty)?, (Structure::Symmetric(half), transpose));
        submit_product(call, &handle, rank_update(call, scalars, form, [n, k], [(a, lda), (a, lda), (c, ldc)])?)
    }
    ["cublas*herk_v2": CZ]
    (handle: Arc<Session>, half: Triangle, transpose: Transpose, Count(n): Count, Count(k): Count, alpha: Address,
     a: Address, lda: i64, beta: Address, c: Address, ldc: i64) {
        let (scalars, form) = (factors(call, &handle, [alpha, beta], call.ty.real())?, (Structure::Hermitian(half), transpose));
        submit_product(call, &handle, rank_update(call, scalars, form, [n, k], [(a, lda), (a, lda), (c, ldc)])?)
    }
    ["cublas*syrkx": SDCZ]
    (handle: Arc<Session>, half: Triangle, transpose: Transpose, Count(n): Count, Count(k): Count, alpha: Address,
     a: Address, lda: i64, b: Address, ldb: i64, beta: Address, c: Address, ldc: i64) {
        let (scalars, form) = (factors(call, &handle, [alpha, beta], call.ty)?, (Structure::Symmetric(half), transpose));
        submit_product(call, &handle, rank_update(call, scalars, form, [n, k], [(a, lda), (b, ldb), (c, ldc)])?)
    }
    ["cublas*syr2k_v2": SDCZ]
    (handle: Arc<Session>, half: Triangle, transpose: Transpose, Count(n): Count, Count(k): Count, alpha: Address,
     a: Address, lda: i64, b: Address, ldb: i64, beta: Address, c: Address, ldc: i64) {
        let (scalars, form) = (factors(call, &handle, [alpha, beta], call.ty)?, (Structure::Symmetric(half), transpose));
        update_twice(call, &handle, rank_update(call, scalars, form, [n, k], [(a, lda), (b, ldb), (c, ldc)])?)
    }
    ["cublas*her2k_v2": CZ]
    (handle: Arc<Session>, half: Triangle, transpose: Transpose, Count(n): Count, Count(k): Count, alpha: Address,
     a: Address, lda: i64, b: Address, ldb: i64, beta: Address, c: Address, ldc: i64) {
        let scalars = [call.scalar(&handle, alpha, call.ty)?, call.scalar(&handle, beta, call.ty.real())?];
        let form = (Structure::Hermitian(half), transpose);
        update_twice(call, &handle, rank_update(call, scalars, form, [n, k], [(a, lda), (b, ldb), (c, ldc)])?)
    }

    ["cublas*geam": SDCZ]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, Count(m): Count, Count(n): Count, alpha: Address, a: Address,
     lda: i64, beta: Address, b: Address, ldb: i64, c: Address, ldc: i64) {
        let [alpha, beta] = factors(call, &handle, [alpha, beta], call.ty)?;
        let mut terms = Vec::new();
        for (factor, address, transpose, leading) in [(alpha, a, of_a, lda), (beta, b, of_b, ldb)] {
            invalid_unless(address != c || c == 0 || transpose == Transpose::No && leading == ldc)?;
            terms.push((factor, operand(call.ty, address, transpose, [m, n], leading)?));
        }
        let sum = Sum { terms, result: matrix(call.ty, c, [m, n], ldc)? };
        call.submit(&handle, move |memory| sum.run(memory))
    }
    ["cublas*dgmm": SDCZ]
    (handle: Arc<Session>, side: Side, Count(m): Count, Count(n): Count, a: Address, lda: i64, x: Address, incx: i64,
     c: Address, ldc: i64) {
        let (a, c) = (matrix(call.ty, a, [m, n], lda)?, matrix(call.ty, c, [m, n], ldc)?);
        let x = any_vector(call.ty, x, if side == Side::Left { m } else { n } as i64, incx);
        call.submit(&handle, move |memory| vectors::times_diagonal(memory, &a, side, &x, &c))
    }
}
