//! Routines on vectors.

use redden_embedded::dense::vectors::{self, Reduction};
use redden_embedded::dense::{Operand, Product, Sum, Transpose};
use redden_library::prelude::*;

use crate::operands::any_vector;

/// Routines on one vector do nothing unless its increment is positive.
fn lone_vector(ty: Type, address: Address, length: i64, increment: i64) -> Tensor {
    any_vector(ty, address, if increment > 0 { length } else { 0 }, increment)
}

fn reduce(
    call: &Call,
    handle: &Session,
    x: Tensor,
    reduction: Reduction,
    result: Address,
    ty: Type,
) -> Result<()> {
    call.result(handle, result, ty)?;
    call.submit(handle, move |memory| memory.set(result, ty, vectors::reduce(memory, &x, reduction)?))
}

fn dot(
    call: &Call,
    handle: &Session,
    x: Tensor,
    transpose: Transpose,
    y: Tensor,
    result: Address,
    ty: Type,
) -> Result<()> {
    call.result(handle, result, ty)?;
    let product = Product::new(
        Scalar::ONE,
        Operand::from(x).with(transpose),
        y,
        Scalar::ZERO,
        Tensor::vector(result, ty, 1),
    );
    call.submit(handle, move |memory| product.run(memory))
}

fn axpy(call: &Call, handle: &Session, alpha: Scalar, x: Tensor, y: Tensor) -> Result<()> {
    let sum = Sum { terms: vec![(alpha, x.into()), (Scalar::ONE, y.clone().into())], result: y };
    call.submit(handle, move |memory| sum.run(memory))
}

fn scale(call: &Call, handle: &Session, alpha: Scalar, x: Tensor) -> Result<()> {
    call.submit(handle, move |memory| vectors::scale(memory, alpha, &x))
}

fn rotate(
    call: &Call,
    handle: &Session,
    [x, y]: [Tensor; 2],
    cosine: Address,
    sine: (Address, Type),
) -> Result<()> {
    let (cosine, sine) = (call.scalar(handle, cosine, call.ty.real())?, call.scalar(handle, sine.0, sine.1)?);
    call.submit(handle, move |memory| vectors::rotate(memory, &x, &y, cosine, sine))
}

rows! { pub ROWS: Plain, |call|
    ["cublas*nrm2_v2": SD_SC_DZ] (handle: Arc<Session>, n: i64, x: Address, incx: i64, result: Address) {
        reduce(call, &handle, lone_vector(call.ty, x, n, incx), Reduction::Norm, result, call.ty.real())
    }
    ["cublasNrm2Ex"] (handle: Arc<Session>, n: i64, x: Address, ty: Type, incx: i64, result: Address, result_type: Type) {
        reduce(call, &handle, lone_vector(ty, x, n, incx), Reduction::Norm, result, result_type)
    }
    ["cublas*asum_v2": SD_SC_DZ] (handle: Arc<Session>, n: i64, x: Address, incx: i64, result: Address) {
        reduce(call, &handle, lone_vector(call.ty, x, n, incx), Reduction::SumOfMagnitudes, result, call.ty.real())
    }
    ["cublasI*amax_v2": LOWER_CASE] (handle: Arc<Session>, n: i64, x: Address, incx: i64, result: Address) {
        reduce(call, &handle, lone_vector(call.ty, x, n, incx), Reduction::PlaceOfGreatest, result, call.index_type())
    }
    ["cublasI*amin_v2": LOWER_CASE] (handle: Arc<Session>, n: i64, x: Address, incx: i64, result: Address) {
        reduce(call, &handle, lone_vector(call.ty, x, n, incx), Reduction::PlaceOfLeast, result, call.index_type())
    }

    ["cublas*dot_v2": SD, "cublas*dotu_v2": CZ]
    (handle: Arc<Session>, n: i64, x: Address, incx: i64, y: Address, incy: i64, result: Address) {
        let ty = call.ty;
        dot(call, &handle, any_vector(ty, x, n, incx), Transpose::Plain, any_vector(ty, y, n, incy), result, ty)
    }
    ["cublas*dotc_v2": CZ] (handle: Arc<Session>, n: i64, x: Address, incx: i64, y: Address, incy: i64, result: Address) {
        let ty = call.ty;
        dot(call, &handle, any_vector(ty, x, n, incx), Transpose::Conjugate, any_vector(ty, y, n, incy), result, ty)
    }
    ["cublasDotEx"]
    (handle: Arc<Session>, n: i64, x: Address, of_x: Type, incx: i64, y: Address, of_y: Type, incy: i64, result: Address, ty: Type) {
        dot(call, &handle, any_vector(of_x, x, n, incx), Transpose::Plain, any_vector(of_y, y, n, incy), result, ty)
    }
    ["cublasDotcEx"]
    (handle: Arc<Session>, n: i64, x: Address, of_x: Type, incx: i64, y: Address, of_y: Type, incy: i64, result: Address, ty: Type) {
        dot(call, &handle, any_vector(of_x, x, n, incx), Transpose::Conjugate, any_vector(of_y, y, n, incy), result, ty)
    }

    ["cublas*axpy_v2": SDCZ] (handle: Arc<Session>, n: i64, alpha: Address, x: Address, incx: i64, y: Address, incy: i64) {
        let ty = call.ty;
        axpy(call, &handle, call.scalar(&handle, alpha, ty)?, any_vector(ty, x, n, incx), any_vector(ty, y, n, incy))
    }
    ["cublasAxpyEx"]
    (handle: Arc<Session>, n: i64, alpha: Address, ty: Type, x: Address, of_x: Type, incx: i64, y: Address, of_y: Type, incy: i64) {
        axpy(call, &handle, call.scalar(&handle, alpha, ty)?, any_vector(of_x, x, n, incx), any_vector(of_y, y, n, incy))
    }
    ["cublas*scal_v2": SDCZ] (handle: Arc<Session>, n: i64, alpha: Address, x: Address, incx: i64) {
        scale(call, &handle, call.scalar(&handle, alpha, call.ty)?, lone_vector(call.ty, x, n, incx))
    }
    ["cublas*scal_v2": CS_ZD] (handle: Arc<Session>, n: i64, alpha: Address, x: Address, incx: i64) {
        scale(call, &handle, call.scalar(&handle, alpha, call.ty.real())?, lone_vector(call.ty, x, n, incx))
    }
    ["cublasScalEx"] (handle: Arc<Session>, n: i64, alpha: Address, ty: Type, x: Address, of_x: Type, incx: i64) {
        scale(call, &handle, call.scalar(&handle, alpha, ty)?, lone_vector(of_x, x, n, incx))
    }

    ["cublas*copy_v2": SDCZ] (handle: Arc<Session>, n: i64, x: Address, incx: i64, y: Address, incy: i64) {
        let (x, y) = (any_vector(call.ty, x, n, incx), any_vector(call.ty, y, n, incy));
        call.submit(&handle, move |memory| vectors::copy(memory, &x, &y))
    }
    ["cublas*swap_v2": SDCZ] (handle: Arc<Session>, n: i64, x: Address, incx: i64, y: Address, incy: i64) {
        let (x, y) = (any_vector(call.ty, x, n, incx), any_vector(call.ty, y, n, incy));
        call.submit(&handle, move |memory| vectors::swap(memory, &x, &y))
    }
    ["cublas*rot_v2": SDCZ]
    (handle: Arc<Session>, n: i64, x: Address, incx: i64, y: Address, incy: i64, cosine: Address, sine: Address) {
        let vectors = [any_vector(call.ty, x, n, incx), any_vector(call.ty, y, n, incy)];
        rotate(call, &handle, vectors, cosine, (sine, call.ty))
    }
    ["cublas*rot_v2": CS_ZD]
    (handle: Arc<Session>, n: i64, x: Address, incx: i64, y: Address, incy: i64, cosine: Address, sine: Address) {
        let vectors = [any_vector(call.ty, x, n, incx), any_vector(call.ty, y, n, incy)];
        rotate(call, &handle, vectors, cosine, (sine, call.ty.real()))
    }
}
