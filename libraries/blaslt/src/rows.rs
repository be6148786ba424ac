//! cuBLASLt's functions.

use redden_embedded::dense::{Operand, Sum, Transpose};
use redden_library::enums::{Compute, Numbered, Property};
use redden_library::prelude::*;

use crate::attributes::Descriptor;
use crate::descriptors::{Algorithm, Layout, Operation, Preference, Transform};
use crate::matmul::{Matmul, Matrices};

/// `cublasLtMatmulHeuristicResult_t`, which starts with a `cublasLtMatmulAlgo_t`.
const HEURISTIC_BYTES: usize = 96;
const ALGORITHM_BYTES: usize = 64;

/// There is one algorithm, and it needs no workspace.
fn offer(result: Untyped) -> Result<()> {
    result.set([0u8; HEURISTIC_BYTES])?;
    Descriptor::<Algorithm>::initialise(result, ALGORITHM_BYTES, &[])
}

fn check(operation: &Descriptor<Operation>, layouts: [Descriptor<Layout>; 4]) -> Result<()> {
    let [a, b, c, d] = layouts.map(|layout| Matrices::of(&layout, 0));
    Matmul::new(operation, [a?, b?, c?, d?]).map(drop)
}

fn layout(ty: i64, rows: i64, columns: i64, leading: i64) -> [(i64, i64); 4] {
    [(Layout::TYPE, ty), (Layout::ROWS, rows), (Layout::COLUMNS, columns), (Layout::LEADING, leading)]
}

fn operation(compute: i64, scale: i64) -> Result<[(i64, i64); 2]> {
    Compute::of(compute).map(|_| [(Operation::COMPUTE_TYPE, compute), (Operation::SCALE_TYPE, scale)])
}

rows! { pub DESCRIPTORS: Host, |call|
    ["cublasLtCreate"] (handle: Out<Handle>) { open(call, handle) }
    ["cublasLtDestroy"] (handle: Handle) { destroy::<Session>(handle) }
    ["cublasLtGetVersion"] () -> i64 {
        let [major, minor, patch] = redden_blas::version(call);
        Ok((10000 * major + 100 * minor + patch).into())
    }
    ["cublasLtGetProperty"] (Property(part): Property, number: Out<i32>) { number.set(redden_blas::version(call)[part]) }
    ["cublasLtGetCudartVersion"] () -> i64 { Ok(1000 * i64::from(call.soname)) }
    ["cublasLtGetStatusName", "cublasLtGetStatusString"] (status: i64) -> &CStr { Ok(call.library.status_name(status)) }
    /// Nothing is logged or cached.
    ["cublasLtLoggerSetLevel", "cublasLtLoggerSetMask", "cublasLtLoggerForceDisable", "cublasLtHeuristicsCacheSetCapacity"] () { Ok(()) }

    ["cublasLtMatrixLayoutCreate"] (result: Out<u64>, ty: i64, rows: i64, columns: i64, leading: i64) {
        Descriptor::<Layout>::create(result, &layout(ty, rows, columns, leading))
    }
    ["cublasLtMatrixLayoutInit_internal"] (memory: Untyped, Count(room): Count, ty: i64, rows: i64, columns: i64, leading: i64) {
        Descriptor::<Layout>::initialise(memory, room, &layout(ty, rows, columns, leading))
    }
    ["cublasLtMatmulDescCreate"] (result: Out<u64>, compute: i64, scale: i64) {
        Descriptor::<Operation>::create(result, &operation(compute, scale)?)
    }
    ["cublasLtMatmulDescInit_internal"] (memory: Untyped, Count(room): Count, compute: i64, scale: i64) {
        Descriptor::<Operation>::initialise(memory, room, &operation(compute, scale)?)
    }
    ["cublasLtMatmulPreferenceCreate"] (result: Out<u64>) { Descriptor::<Preference>::create(result, &[]) }
    ["cublasLtMatmulPreferenceInit_internal"] (memory: Untyped, Count(room): Count) {
        Descriptor::<Preference>::initialise(memory, room, &[])
    }
    ["cublasLtMatrixTransformDescCreate"] (result: Out<u64>, scale: i64) {
        Descriptor::<Transform>::create(result, &[(Transform::SCALE_TYPE, scale)])
    }
    ["cublasLtMatrixTransformDescInit_internal"] (memory: Untyped, Count(room): Count, scale: i64) {
        Descriptor::<Transform>::initialise(memory, room, &[(Transform::SCALE_TYPE, scale)])
    }

    ["cublasLtMatrixLayoutSetAttribute"] (it: Descriptor<Layout>, attribute: i64, value: In<u8>, Count(size): Count) {
        it.set(call, attribute, value, size)
    }
    ["cublasLtMatrixLayoutGetAttribute"]
    (it: Descriptor<Layout>, attribute: i64, value: Out<u8>, Count(size): Count, written: Out<usize>) {
        it.get(call, attribute, value, size, written)
    }
    ["cublasLtMatrixLayoutDestroy"] (it: Untyped) { Descriptor::<Layout>::destroy(it) }
    ["cublasLtMatmulDescSetAttribute"] (it: Descriptor<Operation>, attribute: i64, value: In<u8>, Count(size): Count) {
        it.set(call, attribute, value, size)
    }
    ["cublasLtMatmulDescGetAttribute"]
    (it: Descriptor<Operation>, attribute: i64, value: Out<u8>, Count(size): Count, written: Out<usize>) {
        it.get(call, attribute, value, size, written)
    }
    ["cublasLtMatmulDescDestroy"] (it: Untyped) { Descriptor::<Operation>::destroy(it) }
    ["cublasLtMatmulPreferenceSetAttribute"] (it: Descriptor<Preference>, attribute: i64, value: In<u8>, Count(size): Count) {
        it.set(call, attribute, value, size)
    }
    ["cublasLtMatmulPreferenceGetAttribute"]
    (it: Descriptor<Preference>, attribute: i64, value: Out<u8>, Count(size): Count, written: Out<usize>) {
        it.get(call, attribute, value, size, written)
    }
    ["cublasLtMatmulPreferenceDestroy"] (it: Untyped) { Descriptor::<Preference>::destroy(it) }
    ["cublasLtMatrixTransformDescSetAttribute"] (it: Descriptor<Transform>, attribute: i64, value: In<u8>, Count(size): Count) {
        it.set(call, attribute, value, size)
    }
    ["cublasLtMatrixTransformDescGetAttribute"]
    (it: Descriptor<Transform>, attribute: i64, value: Out<u8>, Count(size): Count, written: Out<usize>) {
        it.get(call, attribute, value, size, written)
    }
    ["cublasLtMatrixTransformDescDestroy"] (it: Untyped) { Descriptor::<Transform>::destroy(it) }
    ["cublasLtMatmulAlgoConfigSetAttribute"] (it: Descriptor<Algorithm>, attribute: i64, value: In<u8>, Count(size): Count) {
        it.set(call, attribute, value, size)
    }
    ["cublasLtMatmulAlgoConfigGetAttribute"]
    (it: Descriptor<Algorithm>, attribute: i64, value: Out<u8>, Count(size): Count, written: Out<usize>) {
        it.get(call, attribute, value, size, written)
    }

    /// There is one algorithm, and it needs no workspace.
    ["cublasLtMatmulAlgoGetHeuristic"]
    (_: Arc<Session>, operation: Descriptor<Operation>, a: Descriptor<Layout>, b: Descriptor<Layout>, c: Descriptor<Layout>,
     d: Descriptor<Layout>, _: Descriptor<Preference>, wanted: i64, results: Untyped, count: Out<i32>) {
        count.set(0).and(invalid_unless(wanted > 0))?;
        check(&operation, [a, b, c, d])?;
        offer(results).and_then(|()| count.set(1))
    }
    ["cublasLtMatmulAlgoCheck"]
    (_: Arc<Session>, operation: Descriptor<Operation>, a: Descriptor<Layout>, b: Descriptor<Layout>, c: Descriptor<Layout>,
     d: Descriptor<Layout>, _: Descriptor<Algorithm>, result: Untyped) {
        check(&operation, [a, b, c, d]).and_then(|()| offer(result))
    }
    ["cublasLtMatmulAlgoGetIds"]
    (_: Arc<Session>, _: (), _: (), _: (), _: (), _: (), _: (), wanted: i64, numbers: Out<i32>, count: Out<i32>) {
        invalid_unless(wanted > 0).and_then(|()| numbers.set(0)).and_then(|()| count.set(1))
    }
    ["cublasLtMatmulAlgoInit"] (_: Arc<Session>, _: (), _: (), _: (), _: (), _: (), _: (), number: i64, memory: Untyped) {
        Descriptor::<Algorithm>::initialise(memory, ALGORITHM_BYTES, &[(Algorithm::ID, number)])
    }
}

rows! { pub PRODUCTS: Both, |call|
    /// On ROCm, scales, gradients and auxiliary outputs run on the CPU, and so does an activation that hipBLASLt lacks.
    ["cublasLtMatmul"]
    (_: Arc<Session>, operation: Descriptor<Operation>, alpha: Address, a: Address, of_a: Descriptor<Layout>, b: Address,
     of_b: Descriptor<Layout>, beta: Address, c: Address, of_c: Descriptor<Layout>, d: Address, of_d: Descriptor<Layout>,
     _: (), _: (), _: (), stream: Handle) {
        let [a, b, c, d] = [(of_a, a), (of_b, b), (of_c, c), (of_d, d)].map(|(layout, address)| Matrices::of(&layout, address));
        let mut matmul = Matmul::new(&operation, [a?, b?, c?, d?])?;
        matmul.set_factors(call, operation.value(Operation::POINTER_MODE), alpha, beta)?;
        matmul.check_pointers()?;
        let same = matmul.clone();
        call.submit_either(stream, move |queue| matmul.on_rocm(queue), move |memory| same.on_cpu(memory))
    }
    /// It runs on the CPU.
    ["cublasLtMatrixTransform"]
    (_: Arc<Session>, transform: Descriptor<Transform>, alpha: Address, a: Address, of_a: Untyped,
     beta: Address, b: Address, of_b: Untyped, c: Address, of_c: Descriptor<Layout>, stream: Handle) {
        let (ty, results) = (Type::of(transform.value(Transform::SCALE_TYPE))?, Matrices::of(&of_c, c)?);
        let mut terms = Vec::new();
        for (factor, address, layout, attribute) in [(alpha, a, of_a, Transform::TRANSPOSE_A), (beta, b, of_b, Transform::TRANSPOSE_B)] {
            if layout.is_null() || address == 0 {
                continue;
            }
            let layout = Descriptor::at(layout)?;
            let (matrices, transpose) = (Matrices::of(&layout, address)?, Transpose::of(transform.value(attribute))?);
            let shape = Operand::from(matrices.first.clone()).with(transpose).shape();
            invalid_unless(shape == [results.first.rows(), results.first.columns()])?;
            let factor = match transform.value(Transform::POINTER_MODE) {
                0 => call.host_scalar(factor, ty)?,
                1 => Scalar::At(factor, ty),
                _ => return unsupported("a factor for each row of a transform"),
            };
            terms.push((factor, matrices, transpose));
        }
        call.submit_either(stream, |_| Err(Status::NOT_SUPPORTED.into()), move |memory| {
            (0..results.count).try_for_each(|index| {
                let term = |(factor, matrices, transpose): &(Scalar, Matrices, Transpose)| {
                    Ok((*factor, Operand::from(matrices.member(memory, index)?).with(*transpose)))
                };
                Sum { terms: terms.iter().map(term).collect::<Outcome<_>>()?, result: results.member(memory, index)? }.run(memory)
            })
        })
    }
}
