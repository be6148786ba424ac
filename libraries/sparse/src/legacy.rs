//! The routines that take a matrix as its bare arrays.

use redden_embedded::dense::{Operand, Transpose};
use redden_embedded::sparse::{Format, Sparse, products};
use redden_library::prelude::*;

use crate::descriptors::{MatDescr, sparse};

const MATRIX_TYPE_NOT_SUPPORTED: Status = own(8);

/// The arrays are the values, where the rows start, and the columns.
fn matrix(
    call: &Call,
    format: Format,
    sizes: [Count; 3],
    properties: &MatDescr,
    [values, starts, columns]: [Address; 3],
) -> Result<Sparse> {
    let properties = properties.get();
    MATRIX_TYPE_NOT_SUPPORTED.unless(properties.kind == 0)?;
    let arrays = [(starts, Type::I32), (columns, Type::I32), (values, call.ty)];
    Ok(sparse(format, sizes.map(|size| size.0), arrays, properties.base))
}

/// `direction` is zero if a block is stored by rows.
fn blocks(direction: i64, Count(size): Count) -> Result<Format> {
    invalid_unless(size > 0 && matches!(direction, 0 | 1))?;
    Ok(Format::Bsr { height: size, width: size, is_by_rows: direction == 0 })
}

fn times_dense(
    call: &Call,
    handle: &Session,
    [alpha, beta]: [Address; 2],
    a: (Sparse, Transpose),
    b: Operand,
    c: Tensor,
) -> Result<()> {
    MATRIX_TYPE_NOT_SUPPORTED.unless(a.1 == Transpose::No)?;
    let scalars = [call.scalar(handle, alpha, call.ty)?, call.scalar(handle, beta, call.ty)?];
    call.submit(handle, move |memory| products::times_dense(memory, scalars, (&a.0, a.1), &b, &c))
}

rows! { pub ROWS: Plain, |call|
    ["cusparseXcsrgeam2Nnz"]
    (handle: Arc<Session>, m: Count, n: Count, of_a: MatDescr, in_a: Count, starts_a: Address, columns_a: Address, of_b: MatDescr,
     in_b: Count, starts_b: Address, columns_b: Address, of_c: MatDescr, starts_c: Address, total: Address) {
        let a = matrix(call, Format::Csr, [m, n, in_a], &of_a, [0, starts_a, columns_a])?;
        let b = matrix(call, Format::Csr, [m, n, in_b], &of_b, [0, starts_b, columns_b])?;
        let c = matrix(call, Format::Csr, [m, n, Count(0)], &of_c, [0, starts_c, 0])?;
        call.result(&handle, total, Type::I32)?;
        call.submit(&handle, move |memory| {
            let entries = products::union(memory, [&a, &b])?;
            c.write_offsets(memory, &entries).and_then(|()| memory.set(total, Type::I32, entries.0.len() as f64))
        })
    }
    ["cusparse*csrgeam2": SDCZ]
    (handle: Arc<Session>, m: Count, n: Count, alpha: Address, of_a: MatDescr, in_a: Count, a: Address, starts_a: Address,
     columns_a: Address, beta: Address, of_b: MatDescr, in_b: Count, b: Address, starts_b: Address, columns_b: Address,
     of_c: MatDescr, c: Address, starts_c: Address, columns_c: Address) {
        let a = matrix(call, Format::Csr, [m, n, in_a], &of_a, [a, starts_a, columns_a])?;
        let b = matrix(call, Format::Csr, [m, n, in_b], &of_b, [b, starts_b, columns_b])?;
        let c = matrix(call, Format::Csr, [m, n, Count(0)], &of_c, [c, starts_c, columns_c])?;
        let (alpha, beta) = (call.scalar(&handle, alpha, call.ty)?, call.scalar(&handle, beta, call.ty)?);
        call.submit(&handle, move |memory| c.write(memory, &products::sum(memory, [(alpha, &a), (beta, &b)])?))
    }
    ["cusparse*bsrmv": SDCZ]
    (handle: Arc<Session>, direction: i64, transpose: Transpose, m: Count, n: Count, entries: Count, alpha: Address,
     properties: MatDescr, values: Address, starts: Address, columns: Address, size: Count, x: Address, beta: Address, y: Address) {
        let a = matrix(call, blocks(direction, size)?, [m, n, entries], &properties, [values, starts, columns])?;
        let (x, y) = (Tensor::vector(x, call.ty, a.columns), Tensor::vector(y, call.ty, a.rows));
        times_dense(call, &handle, [alpha, beta], (a, transpose), x.into(), y)
    }
    ["cusparse*bsrmm": SDCZ]
    (handle: Arc<Session>, direction: i64, of_a: Transpose, of_b: Transpose, m: Count, Count(n): Count, k: Count, entries: Count,
     alpha: Address, properties: MatDescr, values: Address, starts: Address, columns: Address, size: Count, b: Address, ldb: i64,
     beta: Address, c: Address, ldc: i64) {
        let a = matrix(call, blocks(direction, size)?, [m, k, entries], &properties, [values, starts, columns])?;
        let [rows, columns] = if of_b == Transpose::No { [a.columns, n] } else { [n, a.columns] };
        invalid_unless(ldb >= rows as i64 && ldc >= a.rows as i64)?;
        let (b, c) = (Tensor::matrix(b, call.ty, rows, columns, ldb), Tensor::matrix(c, call.ty, a.rows, n, ldc));
        times_dense(call, &handle, [alpha, beta], (a, of_a), Operand::from(b).with(of_b), c)
    }
}
