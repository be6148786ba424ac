//! Routines on a matrix and vectors.

use redden_embedded::dense::{Operand, Product, Side, Solve, Structure, Transpose, Triangle};
use redden_library::enums::Diagonal;
use redden_library::prelude::*;

use crate::gemm::submit_batch;
use crate::level3::{submit_product, update_twice};
use crate::operands::{factors, matrix, vector};

type Strided = (Address, i64);

/// `y = alpha * a * x + beta * y`
fn times_vector(
    call: &Call,
    handle: &Session,
    scalars: [Address; 2],
    a: Operand,
    x: Strided,
    y: Strided,
) -> Result<Product> {
    let [rows, columns] = a.shape();
    // Unlike a product of matrices, one with an empty matrix leaves `y` alone.
    let (x, y) = (
        vector(call.ty, x.0, columns, x.1)?,
        vector(call.ty, y.0, if columns == 0 { 0 } else { rows }, y.1)?,
    );
    let [alpha, beta] = factors(call, handle, scalars, call.ty)?;
    Ok(Product::new(alpha, a, x, beta, y))
}

/// `a += alpha * x * transpose(y)`
fn outer(
    ty: Type,
    alpha: Scalar,
    x: Strided,
    y: Strided,
    transpose: Transpose,
    a: Tensor,
) -> Result<Product> {
    let (x, y) = (vector(ty, x.0, a.rows(), x.1)?, vector(ty, y.0, a.columns(), y.1)?);
    Ok(Product::new(alpha, x, Operand::from(y).with(transpose), Scalar::ONE, a))
}

fn square(call: &Call, address: Address, n: usize, leading: i64, structure: Structure) -> Result<Operand> {
    Ok(Operand::from(matrix(call.ty, address, [n, n], leading)?).shaped(structure))
}

rows! { pub ROWS: Plain, |call|
    ["cublas*gemv_v2": SDCZ]
    (handle: Arc<Session>, transpose: Transpose, m: i64, n: i64, alpha: Address, a: Address, lda: i64, x: Address, incx: i64,
     beta: Address, y: Address, incy: i64) {
        // Whatever its manual says, NVIDIA's takes a negative size for none, and an increment of zero for `x`.
        if m <= 0 || n <= 0 {
            return Ok(());
        }
        let a = Operand::from(matrix(call.ty, a, [m as usize, n as usize], lda)?).with(transpose);
        let mut product = times_vector(call, &handle, [alpha, beta], a, (x, if incx == 0 { 1 } else { incx }), (y, incy))?;
        if incx != 0 {
            return submit_product(call, &handle, product);
        }
        product.b.stored.axes[0].stride = 0;
        call.submit_to_cpu(handle.stream(), move |memory| product.run(memory))
    }
    ["cublas*gemvBatched": SDCZ]
    (handle: Arc<Session>, transpose: Transpose, Count(m): Count, Count(n): Count, alpha: Address, a: Address, lda: i64,
     x: Address, incx: i64, beta: Address, y: Address, incy: i64, Count(count): Count) {
        if incx < 0 || incy < 0 {
            return unsupported("negative increments in a batch of pointers");
        }
        let a = Operand::from(matrix(call.ty, a, [m, n], lda)?).with(transpose);
        let product = times_vector(call, &handle, [alpha, beta], a, (x, incx), (y, incy))?;
        submit_batch(call, &handle, product, count, [Batch::Pointers; 3])
    }
    ["cublas*gemvStridedBatched": SDCZ]
    (handle: Arc<Session>, transpose: Transpose, Count(m): Count, Count(n): Count, alpha: Address, a: Address, lda: i64,
     of_a: i64, x: Address, incx: i64, of_x: i64, beta: Address, y: Address, incy: i64, of_y: i64, Count(count): Count) {
        let a = Operand::from(matrix(call.ty, a, [m, n], lda)?).with(transpose);
        let product = times_vector(call, &handle, [alpha, beta], a, (x, incx), (y, incy))?;
        submit_batch(call, &handle, product, count, [of_a, of_x, of_y].map(Batch::Strided))
    }
    ["cublas*symv_v2": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, alpha: Address, a: Address, lda: i64, x: Address, incx: i64,
     beta: Address, y: Address, incy: i64) {
        let a = square(call, a, n, lda, Structure::Symmetric(half))?;
        submit_product(call, &handle, times_vector(call, &handle, [alpha, beta], a, (x, incx), (y, incy))?)
    }
    ["cublas*hemv_v2": CZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, alpha: Address, a: Address, lda: i64, x: Address, incx: i64,
     beta: Address, y: Address, incy: i64) {
        let a = square(call, a, n, lda, Structure::Hermitian(half))?;
        submit_product(call, &handle, times_vector(call, &handle, [alpha, beta], a, (x, incx), (y, incy))?)
    }
    ["cublas*trmv_v2": SDCZ]
    (handle: Arc<Session>, half: Triangle, transpose: Transpose, diagonal: Diagonal, Count(n): Count, a: Address, lda: i64,
     x: Address, incx: i64) {
        let (a, x) = (square(call, a, n, lda, diagonal.with(half))?.with(transpose), vector(call.ty, x, n, incx)?);
        submit_product(call, &handle, Product::new(Scalar::ONE, a, x.clone(), Scalar::ZERO, x))
    }
    ["cublas*trsv_v2": SDCZ]
    (handle: Arc<Session>, half: Triangle, transpose: Transpose, diagonal: Diagonal, Count(n): Count, a: Address, lda: i64,
     x: Address, incx: i64) {
        let (a, b) = (square(call, a, n, lda, diagonal.with(half))?.with(transpose), vector(call.ty, x, n, incx)?);
        let solve = Solve { alpha: Scalar::ONE, a, side: Side::Left, b };
        call.submit(&handle, move |memory| solve.run(memory))
    }

    ["cublas*ger_v2": SD, "cublas*geru_v2": CZ]
    (handle: Arc<Session>, Count(m): Count, Count(n): Count, alpha: Address, x: Address, incx: i64, y: Address, incy: i64,
     a: Address, lda: i64) {
        let (alpha, a) = (call.scalar(&handle, alpha, call.ty)?, matrix(call.ty, a, [m, n], lda)?);
        submit_product(call, &handle, outer(call.ty, alpha, (x, incx), (y, incy), Transpose::Plain, a)?)
    }
    ["cublas*gerc_v2": CZ]
    (handle: Arc<Session>, Count(m): Count, Count(n): Count, alpha: Address, x: Address, incx: i64, y: Address, incy: i64,
     a: Address, lda: i64) {
        let (alpha, a) = (call.scalar(&handle, alpha, call.ty)?, matrix(call.ty, a, [m, n], lda)?);
        submit_product(call, &handle, outer(call.ty, alpha, (x, incx), (y, incy), Transpose::Conjugate, a)?)
    }
    ["cublas*syr_v2": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, alpha: Address, x: Address, incx: i64, a: Address, lda: i64) {
        let (alpha, a) = (call.scalar(&handle, alpha, call.ty)?, matrix(call.ty, a, [n, n], lda)?);
        let product = outer(call.ty, alpha, (x, incx), (x, incx), Transpose::Plain, a)?;
        submit_product(call, &handle, Product { structure: Structure::Symmetric(half), ..product })
    }
    ["cublas*her_v2": CZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, alpha: Address, x: Address, incx: i64, a: Address, lda: i64) {
        let (alpha, a) = (call.scalar(&handle, alpha, call.ty.real())?, matrix(call.ty, a, [n, n], lda)?);
        let product = outer(call.ty, alpha, (x, incx), (x, incx), Transpose::Conjugate, a)?;
        submit_product(call, &handle, Product { structure: Structure::Hermitian(half), ..product })
    }
    ["cublas*syr2_v2": SDCZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, alpha: Address, x: Address, incx: i64, y: Address, incy: i64,
     a: Address, lda: i64) {
        let (alpha, a) = (call.scalar(&handle, alpha, call.ty)?, matrix(call.ty, a, [n, n], lda)?);
        let product = outer(call.ty, alpha, (x, incx), (y, incy), Transpose::Plain, a)?;
        update_twice(call, &handle, Product { structure: Structure::Symmetric(half), ..product })
    }
    ["cublas*her2_v2": CZ]
    (handle: Arc<Session>, half: Triangle, Count(n): Count, alpha: Address, x: Address, incx: i64, y: Address, incy: i64,
     a: Address, lda: i64) {
        let (alpha, a) = (call.scalar(&handle, alpha, call.ty)?, matrix(call.ty, a, [n, n], lda)?);
        let product = outer(call.ty, alpha, (x, incx), (y, incy), Transpose::Conjugate, a)?;
        update_twice(call, &handle, Product { structure: Structure::Hermitian(half), ..product })
    }
}
