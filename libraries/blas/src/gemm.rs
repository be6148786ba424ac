//! The general matrix product, in all its types and batches.

use redden_embedded::dense::{Operand, Product, Transpose};
use redden_library::enums::{Compute, data_type_number, operation_number};
use redden_library::prelude::*;
use redden_library::rocm::{self, Factor, Queue};

use crate::level3::submit_product;
use crate::operands::{factors, matrix, operand};
use crate::{LIBRARY, UNSUPPORTED_EVERYWHERE};

/// The type of alpha and beta, for factors and a result that go together.
pub fn scale_type(Compute(compute): Compute, factors: [Type; 2], result: Type) -> Result<Type> {
    use Type::*;
    UNSUPPORTED_EVERYWHERE.unless(factors[0] == factors[1])?;
    match (compute, factors[0], result) {
        (F16, F16, F16) | (I32, I8, I32) | (F64, F64, F64) => Ok(compute),
        (F32, F16, F16) | (F32, Bf16, Bf16) | (F32, I8 | F16 | Bf16 | F32, F32) => Ok(compute),
        (F32, C32, C32) | (F64, C64, C64) => Ok(result),
        _ => Err(UNSUPPORTED_EVERYWHERE.into()),
    }
}

/// A matrix's address, type and leading dimension.
type Typed = (Address, Type, i64);

fn product(
    call: &Call,
    handle: &Session,
    (transposes, [m, n, k]): ([Transpose; 2], [Count; 3]),
    scalars: [Address; 2],
    [a, b, c]: [Typed; 3],
    compute: Compute,
) -> Result<Product> {
    let first = operand(a.1, a.0, transposes[0], [m.0, k.0], a.2)?;
    let (second, result) =
        (operand(b.1, b.0, transposes[1], [k.0, n.0], b.2)?, matrix(c.1, c.0, [m.0, n.0], c.2)?);
    let [alpha, beta] = factors(call, handle, scalars, scale_type(compute, [a.1, b.1], c.1)?)?;
    Ok(Product::new(alpha, first, second, beta, result))
}

/// One whose types the function's name gives.
fn uniform(
    call: &Call,
    handle: &Session,
    shape: ([Transpose; 2], [Count; 3]),
    scalars: [Address; 2],
    matrices: [(Address, i64); 3],
) -> Result<Product> {
    let matrices = matrices.map(|(address, leading)| (address, call.ty, leading));
    product(call, handle, shape, scalars, matrices, Compute(call.ty.real()))
}

fn run_batch(memory: Memory, first: &Product, count: usize, [a, b, c]: [Batch; 3]) -> Outcome {
    (0..count).try_for_each(|index| {
        let mut product = first.clone();
        product.a.stored = memory.member(&first.a.stored, a, index)?;
        product.b.stored = memory.member(&first.b.stored, b, index)?;
        product.result = memory.member(&first.result, c, index)?;
        product.addend = product.result.clone();
        product.run(memory)
    })
}

pub fn submit_batch(
    call: &Call,
    handle: &Session,
    first: Product,
    count: usize,
    batches: [Batch; 3],
) -> Result<()> {
    call.submit(handle, move |memory| run_batch(memory, &first, count, batches))
}

/// A batch of products that update their results in place, for the calls that the table cannot forward.
#[derive(Clone)]
pub struct Gemm {
    pub product: Product,
    pub compute: Compute,
    pub count: usize,
    /// Of the two factors and the result.
    pub strides: [i64; 3],
}

/// How hipBLAS can be told of an operand, or of its transpose: the operation and the leading dimension.
fn by_columns(operand: &Operand, is_transposed: bool) -> Result<(Transpose, i64)> {
    let (down, across) = (operand.stored.axes[0], operand.stored.axes[1]);
    let (is_by_rows, leading) = match (down.stride, across.stride) {
        (1, leading) if leading >= down.size as i64 => (false, leading),
        (leading, 1) => (true, leading),
        _ => return Err(Status::NOT_SUPPORTED.into()),
    };
    match (operand.transpose, is_by_rows != is_transposed) {
        (transpose, false) => Ok((transpose, leading)),
        (Transpose::No, true) => Ok((Transpose::Plain, leading)),
        (Transpose::Conjugate, true) if operand.stored.ty.is_complex() => Err(Status::NOT_SUPPORTED.into()),
        (_, true) => Ok((Transpose::No, leading)),
    }
}

impl Gemm {
    pub fn on_rocm(&self, queue: Queue) -> Result<()> {
        let Product { alpha, beta, a, b, result, .. } = &self.product;
        // A result that is stored by rows is computed as its transpose.
        let (of_result, ldc) = by_columns(&result.clone().into(), false)?;
        let is_transposed = of_result != Transpose::No;
        let mut sides = [(a, self.strides[0], result.rows()), (b, self.strides[1], result.columns())];
        if is_transposed {
            sides.reverse();
        }
        let [(first, stride_a, m), (second, stride_b, n)] = sides;
        let ((of_a, lda), (of_b, ldb)) =
            (by_columns(first, is_transposed)?, by_columns(second, is_transposed)?);
        let scale =
            scale_type(self.compute, [a.stored.ty, b.stored.ty], result.ty).or(Err(Status::NOT_SUPPORTED))?;
        let [alpha, beta] = [alpha, beta].map(|&scalar| Factor::new(scalar, scale));
        let sizes = [m as i64, n as i64, a.shape()[1] as i64, lda, ldb, ldc];
        let fits = sizes.iter().all(|&size| i32::try_from(size).is_ok());
        Status::NOT_SUPPORTED.unless(fits && alpha.is_on_device() == beta.is_on_device())?;

        let described = |tensor: &Tensor, leading: i64, stride: i64| {
            [tensor.address, data_type_number(tensor.ty), leading.max(1) as u64, stride as u64]
        };
        let words = [
            &[
                0,
                operation_number(of_a),
                operation_number(of_b),
                m as u64,
                n as u64,
                sizes[2] as u64,
                alpha.pointer(),
            ][..],
            &described(&first.stored, lda, stride_a),
            &described(&second.stored, ldb, stride_b),
            &[beta.pointer()],
            &described(result, ldc, self.strides[2]),
            &[self.count as u64, self.compute.number(), 0],
        ];
        // SAFETY: these are that function's arguments, and the scalars outlive the call.
        unsafe {
            rocm::forward(
                &LIBRARY,
                queue,
                "cublasGemmStridedBatchedEx",
                &words.concat(),
                alpha.is_on_device(),
            )
        }
    }

    fn submit(self, call: &Call, handle: &Session) -> Result<()> {
        let Self { product, count, strides, .. } = self.clone();
        let on_cpu = move |memory: Memory| run_batch(memory, &product, count, strides.map(Batch::Strided));
        call.submit_either(handle.stream(), move |queue| self.on_rocm(queue), on_cpu)
    }
}

rows! { pub ROWS: Plain, |call|
    ["cublas*gemm_v2": SDCZ, "cublas*gemm": H]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, m: Count, n: Count, k: Count, alpha: Address, a: Address,
     lda: i64, b: Address, ldb: i64, beta: Address, c: Address, ldc: i64) {
        let product = uniform(call, &handle, ([of_a, of_b], [m, n, k]), [alpha, beta], [(a, lda), (b, ldb), (c, ldc)])?;
        submit_product(call, &handle, product)
    }
    ["cublas*gemmBatched": SDCZ, "cublas*gemmBatched": H]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, m: Count, n: Count, k: Count, alpha: Address, a: Address,
     lda: i64, b: Address, ldb: i64, beta: Address, c: Address, ldc: i64, Count(count): Count) {
        let product = uniform(call, &handle, ([of_a, of_b], [m, n, k]), [alpha, beta], [(a, lda), (b, ldb), (c, ldc)])?;
        submit_batch(call, &handle, product, count, [Batch::Pointers; 3])
    }
    ["cublas*gemmStridedBatched": SDCZ, "cublas*gemmStridedBatched": H]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, m: Count, n: Count, k: Count, alpha: Address, a: Address,
     lda: i64, stride_a: i64, b: Address, ldb: i64, stride_b: i64, beta: Address, c: Address, ldc: i64, stride_c: i64,
     Count(count): Count) {
        let product = uniform(call, &handle, ([of_a, of_b], [m, n, k]), [alpha, beta], [(a, lda), (b, ldb), (c, ldc)])?;
        submit_batch(call, &handle, product, count, [stride_a, stride_b, stride_c].map(Batch::Strided))
    }
    ["cublasGemmEx"]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, m: Count, n: Count, k: Count, alpha: Address, a: Address,
     type_a: Type, lda: i64, b: Address, type_b: Type, ldb: i64, beta: Address, c: Address, type_c: Type, ldc: i64,
     compute: Compute) {
        let matrices = [(a, type_a, lda), (b, type_b, ldb), (c, type_c, ldc)];
        submit_product(call, &handle, product(call, &handle, ([of_a, of_b], [m, n, k]), [alpha, beta], matrices, compute)?)
    }
    ["cublasGemmBatchedEx"]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, m: Count, n: Count, k: Count, alpha: Address, a: Address,
     type_a: Type, lda: i64, b: Address, type_b: Type, ldb: i64, beta: Address, c: Address, type_c: Type, ldc: i64,
     Count(count): Count, compute: Compute) {
        let matrices = [(a, type_a, lda), (b, type_b, ldb), (c, type_c, ldc)];
        let product = product(call, &handle, ([of_a, of_b], [m, n, k]), [alpha, beta], matrices, compute)?;
        submit_batch(call, &handle, product, count, [Batch::Pointers; 3])
    }
    ["cublasGemmStridedBatchedEx"]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, m: Count, n: Count, k: Count, alpha: Address, a: Address,
     type_a: Type, lda: i64, stride_a: i64, b: Address, type_b: Type, ldb: i64, stride_b: i64, beta: Address, c: Address,
     type_c: Type, ldc: i64, stride_c: i64, Count(count): Count, compute: Compute) {
        let matrices = [(a, type_a, lda), (b, type_b, ldb), (c, type_c, ldc)];
        let product = product(call, &handle, ([of_a, of_b], [m, n, k]), [alpha, beta], matrices, compute)?;
        submit_batch(call, &handle, product, count, [stride_a, stride_b, stride_c].map(Batch::Strided))
    }
}

rows! { pub VARIANTS: Both, |call|
    ["cublasSgemmEx", "cublasCgemmEx"]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, m: Count, n: Count, k: Count, alpha: Address, a: Address,
     type_a: Type, lda: i64, b: Address, type_b: Type, ldb: i64, beta: Address, c: Address, type_c: Type, ldc: i64) {
        let (matrices, compute) = ([(a, type_a, lda), (b, type_b, ldb), (c, type_c, ldc)], Compute(Type::F32));
        let product = product(call, &handle, ([of_a, of_b], [m, n, k]), [alpha, beta], matrices, compute)?;
        Gemm { product, compute, count: 1, strides: [0; 3] }.submit(call, &handle)
    }
    /// They take four real products, like the others.
    ["cublas*gemm3m": CZ]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, m: Count, n: Count, k: Count, alpha: Address, a: Address,
     lda: i64, b: Address, ldb: i64, beta: Address, c: Address, ldc: i64) {
        let product = uniform(call, &handle, ([of_a, of_b], [m, n, k]), [alpha, beta], [(a, lda), (b, ldb), (c, ldc)])?;
        Gemm { product, compute: Compute(call.ty.real()), count: 1, strides: [0; 3] }.submit(call, &handle)
    }
}
