//! Products and triangular solves, through descriptors.

use redden_embedded::dense::{Operand, Transpose};
use redden_embedded::sparse::Format;
use redden_embedded::sparse::products::{self, Triangular};
use redden_library::enums::{Diagonal, data_type_number, operation_number};
use redden_library::prelude::*;
use redden_library::rocm::Factor;

use crate::descriptors::{DnMat, DnVec, SpMat, Steps};
use crate::objects::{Analysed, SparseMatrix};
use crate::state::{BUFFER_BYTES, prepare};
use crate::{HIPSPARSE, UNSUPPORTED_EVERYWHERE};

fn factors(call: &Call, handle: &Session, [alpha, beta]: [Address; 2], ty: Type) -> Result<[Scalar; 2]> {
    Ok([call.scalar(handle, alpha, ty)?, call.scalar(handle, beta, ty)?])
}

fn check_shapes([m, k]: [usize; 2], [also_k, n]: [usize; 2], result: [usize; 2]) -> Result<()> {
    invalid_unless(k == also_k && result == [m, n])
}

/// A lone matrix serves for every member.
fn check_counts(factors: [usize; 2], result: usize) -> Result<()> {
    invalid_unless(factors.iter().all(|&count| count == 1 || count == result))
}

fn shape(dense: &Tensor) -> [usize; 2] {
    [dense.rows(), dense.columns()]
}

fn triangular(a: SparseMatrix, transpose: Transpose, b: &Operand, x: &Tensor) -> Result<Triangular> {
    check_shapes(a.first.shape(transpose), shape(x), b.shape())
        .and(invalid_unless(a.first.rows == a.first.columns))?;
    Ok(Triangular { matrix: a.first, half: a.half, is_unit: a.diagonal == Diagonal::Unit, transpose })
}

/// `index` is that of the matrix among the arguments.
fn analyse(call: &Call, index: usize, matrix: &SpMat, steps: &Steps, buffer: Address) -> Result<()> {
    let analysed = Arc::new(Analysed::of(matrix.get()));
    steps.note(|steps| (steps.buffer, steps.analysed) = (buffer, Some(analysed)));
    prepare(&call.with_argument(index, analysed_matrix(steps)?.0))
}

fn analysed_matrix(steps: &Steps) -> Result<Handle> {
    Ok(steps.get().analysed.ok_or(Status::INVALID_VALUE)?.0)
}

/// Each step of a product of sparse matrices is first called with no buffer, to learn the size of that.
fn is_query(size: Out<usize>, buffer: Address) -> Result<bool> {
    if buffer == 0 { size.set(BUFFER_BYTES).map(|()| true) } else { Ok(false) }
}

rows! { pub ROWS: Plain, |call|
    ["cusparseSpMV"]
    (handle: Arc<Session>, transpose: Transpose, alpha: Address, a: SpMat, x: DnVec, beta: Address, y: DnVec, ty: Type) {
        let (a, x, y, scalars) = (a.get().first, Operand::from(x.get().0), y.get().0, factors(call, &handle, [alpha, beta], ty)?);
        check_shapes(a.shape(transpose), x.shape(), shape(&y))?;
        call.submit(&handle, move |memory| products::times_dense(memory, scalars, (&a, transpose), &x, &y))
    }
    ["cusparseSpMM"]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, alpha: Address, a: SpMat, b: DnMat, beta: Address, c: DnMat, ty: Type) {
        let (a, b, c, scalars) = (a.get(), b.get(), c.get(), factors(call, &handle, [alpha, beta], ty)?);
        check_shapes(a.first.shape(of_a), Operand::from(b.member(0)).with(of_b).shape(), shape(&c.first))?;
        check_counts([a.count, b.count], c.count)?;
        call.submit(&handle, move |memory| {
            (0..c.count).try_for_each(|index| {
                let b = Operand::from(b.member(index)).with(of_b);
                products::times_dense(memory, scalars, (&a.member(index), of_a), &b, &c.member(index))
            })
        })
    }
    ["cusparseSDDMM"]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, alpha: Address, a: DnMat, b: DnMat, beta: Address, c: SpMat, ty: Type) {
        let (a, b, c, scalars) = (a.get(), b.get(), c.get(), factors(call, &handle, [alpha, beta], ty)?);
        check_counts([a.count, b.count], c.count)?;
        let sides = move |index| (Operand::from(a.member(index)).with(of_a), Operand::from(b.member(index)).with(of_b));
        check_shapes(sides(0).0.shape(), sides(0).1.shape(), c.first.shape(Transpose::No))?;
        call.submit(&handle, move |memory| {
            (0..c.count).try_for_each(|index| products::sampled(memory, scalars, &sides(index).0, &sides(index).1, &c.member(index)))
        })
    }
    ["cusparseSpSV_analysis"] (_: Arc<Session>, _: (), _: (), a: SpMat, _: (), _: (), _: (), _: (), steps: Steps, buffer: Address) {
        analyse(call, 3, &a, &steps, buffer)
    }
    ["cusparseSpSV_solve"]
    (handle: Arc<Session>, transpose: Transpose, alpha: Address, a: SpMat, b: DnVec, x: DnVec, ty: Type, _: (), steps: Steps) {
        let (alpha, b, x) = (call.scalar(&handle, alpha, ty)?, Operand::from(b.get().0), x.get().0);
        let a = triangular(a.get(), transpose, &b, &x)?;
        call.with_argument(3, analysed_matrix(&steps)?.0).submit(&handle, move |memory| a.solve(memory, alpha, &b, &x))
    }

    ["cusparseSpGEMM_workEstimation"]
    (_: Arc<Session>, of_a: Transpose, of_b: Transpose, _: (), a: SpMat, b: SpMat, _: (), c: SpMat, _: (), _: (), _: Steps,
     size: Out<usize>, buffer: Address) {
        let matrices = [a, b, c].map(|matrix| matrix.get().first);
        UNSUPPORTED_EVERYWHERE.unless([of_a, of_b] == [Transpose::No; 2] && matrices.iter().all(|it| it.format == Format::Csr))?;
        let [a, b, c] = matrices.map(|matrix| matrix.shape(Transpose::No));
        check_shapes(a, b, c)?;
        if call.forward()? { Ok(()) } else { is_query(size, buffer).map(drop) }
    }
    ["cusparseSpGEMM_compute"]
    (handle: Arc<Session>, _: (), _: (), alpha: Address, a: SpMat, b: SpMat, beta: Address, c: SpMat, ty: Type, _: (), steps: Steps,
     size: Out<usize>, buffer: Address) {
        if call.forward()? {
            return c.learn_size();
        }
        if is_query(size, buffer)? {
            return Ok(());
        }
        let ([alpha, beta], a, b, old) = (factors(call, &handle, [alpha, beta], ty)?, a.get().first, b.get().first, c.get());
        check_shapes(a.shape(Transpose::No), b.shape(Transpose::No), old.first.shape(Transpose::No))?;
        let (product, addend) = (steps.get().product, (old.entries() > 0).then_some(old.first));
        call.submit_to_cpu(handle.stream(), move |memory| {
            *lock(&product) = products::times_sparse(memory, alpha, &a, &b, addend.as_ref().map(|addend| (beta, addend)))?;
            Ok(())
        })?;
        call.wait(&handle)?;
        let entries = lock(&steps.get().product).0.len();
        c.note(|c| c.set_entries(entries));
        Ok(())
    }
    ["cusparseSpGEMM_copy"] (handle: Arc<Session>, _: (), _: (), alpha: Address, _: (), _: (), beta: Address, c: SpMat, ty: Type, _: (), steps: Steps) {
        factors(call, &handle, [alpha, beta], ty)?;
        if call.forward()? {
            return Ok(());
        }
        let (c, product) = (c.get().first, lock(&steps.get().product).clone());
        invalid_unless(product.0.iter().all(|&(row, column, _)| row < c.rows && column < c.columns))?;
        call.submit_to_cpu(handle.stream(), move |memory| c.write(memory, &product))
    }
}

rows! { pub SOLVE_MANY: Both, |call|
    ["cusparseSpSM_analysis"]
    (_: Arc<Session>, _: (), _: (), _: (), a: SpMat, _: (), _: (), _: (), _: (), steps: Steps, buffer: Address) {
        analyse(call, 4, &a, &steps, buffer)
    }
    ["cusparseSpSM_solve"]
    (handle: Arc<Session>, of_a: Transpose, of_b: Transpose, alpha: Address, a: SpMat, b: DnMat, x: DnMat, ty: Type, _: (), steps: Steps) {
        let (alpha, right, solution) = (call.scalar(&handle, alpha, ty)?, Operand::from(b.get().first).with(of_b), x.get().first);
        let (triangle, buffer) = (triangular(a.get(), of_a, &right, &solution)?, steps.get().buffer);
        let a: SpMat = redden_library::find(analysed_matrix(&steps)?)?;
        let objects: [&dyn Object; 4] = [&*a, &*b, &*x, &*steps];
        let twins = if call.uses_rocm()? { objects.map(|object| object.twin().ok().flatten()) } else { Default::default() };
        // hipSPARSE wants the analysis's buffer again.
        let on_rocm = move |queue| {
            let [Some(a), Some(b), Some(x), Some(steps)] = &twins else { return Err(Status::NOT_SUPPORTED.into()) };
            let (alpha, [of_a, of_b]) = (Factor::new(alpha, ty), [of_a, of_b].map(operation_number));
            HIPSPARSE.on(queue, |lane| {
                lane.set_pointer_mode(alpha.is_on_device())?;
                let words = [lane.handle, of_a, of_b, alpha.pointer(), a.raw, b.raw, x.raw, data_type_number(ty), 0, steps.raw, buffer];
                // SAFETY: these are that function's arguments.
                unsafe { HIPSPARSE.call("hipsparseSpSM_solve", &words) }
            })
        };
        call.submit_either(handle.stream(), on_rocm, move |memory| triangle.solve(memory, alpha, &right, &solution))
    }
}
