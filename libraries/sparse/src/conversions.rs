//! From one format to another, and sorting.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use redden_embedded::sparse::{Entries, Format, Sparse, indices};
use redden_library::prelude::*;

use crate::UNSUPPORTED_EVERYWHERE;
use crate::descriptors::{DnMat, DnVec, MatDescr, SpMat, SpVec, sparse};
use crate::objects::Base;

fn integers(address: Address, count: usize) -> Tensor {
    Tensor::vector(address, Type::I32, count)
}

fn optional(address: Address, count: usize) -> Option<Tensor> {
    (address != 0).then(|| integers(address, count))
}

fn alike(sparse: &SpMat, dense: &DnMat) -> Result<(Sparse, Tensor)> {
    let (sparse, dense) = (sparse.get().first, dense.get().first);
    invalid_unless([sparse.rows, sparse.columns] == [dense.rows(), dense.columns()])?;
    UNSUPPORTED_EVERYWHERE.unless(!matches!(sparse.format, Format::Bsr { .. })).map(|()| (sparse, dense))
}

fn sort_rows(
    call: &Call,
    handle: &Session,
    [rows, entries]: [usize; 2],
    base: i64,
    [starts, minor, carried]: [Address; 3],
) -> Result<()> {
    let (starts, minor, carried) =
        (integers(starts, rows + 1), integers(minor, entries), optional(carried, entries));
    call.submit(handle, move |memory| {
        if entries == 0 {
            Ok(())
        } else {
            indices::sort_rows(memory, &starts, &minor, base, carried.as_ref())
        }
    })
}

fn sort_pairs(
    call: &Call,
    handle: &Session,
    entries: usize,
    [major, minor, carried]: [Address; 3],
) -> Result<()> {
    let (major, minor, carried) =
        (integers(major, entries), integers(minor, entries), optional(carried, entries));
    call.submit(handle, move |memory| indices::sort_pairs(memory, &major, &minor, carried.as_ref()))
}

rows! { pub ROWS: Plain, |call|
    ["cusparseSparseToDense"] (handle: Arc<Session>, from: SpMat, to: DnMat) {
        let (from, to) = alike(&from, &to)?;
        call.submit(&handle, move |memory| from.to_dense(memory, &to))
    }
    ["cusparseDenseToSparse_analysis"] (handle: Arc<Session>, from: DnMat, to: SpMat) {
        let (sparse, dense) = alike(&to, &from)?;
        if call.forward()? {
            return to.learn_size();
        }
        let count = Arc::new(AtomicUsize::new(0));
        let found = Arc::clone(&count);
        call.submit_to_cpu(handle.stream(), move |memory| {
            let entries = Entries::of_dense(memory, &dense)?;
            found.store(entries.0.len(), Relaxed);
            if sparse.major.address == 0 { Ok(()) } else { sparse.write_offsets(memory, &entries) }
        })?;
        call.wait(&handle).map(|()| to.note(|to| to.set_entries(count.load(Relaxed))))
    }
    ["cusparseDenseToSparse_convert"] (handle: Arc<Session>, from: DnMat, to: SpMat) {
        let (to, from) = alike(&to, &from)?;
        call.submit(&handle, move |memory| to.write(memory, &Entries::of_dense(memory, &from)?))
    }
    ["cusparseCsr2cscEx2"]
    (handle: Arc<Session>, Count(m): Count, Count(n): Count, Count(entries): Count, values: Address, starts: Address,
     columns: Address, new_values: Address, new_starts: Address, rows: Address, ty: Type, has_values: i64, Base(base): Base) {
        let matrix = |format, major, minor, values| {
            let values = if has_values == 0 { 0 } else { values };
            sparse(format, [m, n, entries], [(major, Type::I32), (minor, Type::I32), (values, ty)], base)
        };
        let (from, to) = (matrix(Format::Csr, starts, columns, values), matrix(Format::Csc, new_starts, rows, new_values));
        call.submit(&handle, move |memory| to.write(memory, &from.read(memory)?))
    }
    ["cusparseXcoo2csr"] (handle: Arc<Session>, rows: Address, Count(entries): Count, Count(m): Count, starts: Address, Base(base): Base) {
        call.submit(&handle, move |memory| indices::compress(memory, &integers(rows, entries), &integers(starts, m + 1), base))
    }
    ["cusparseXcsr2coo"] (handle: Arc<Session>, starts: Address, Count(entries): Count, Count(m): Count, rows: Address, Base(base): Base) {
        call.submit(&handle, move |memory| indices::decompress(memory, &integers(starts, m + 1), &integers(rows, entries), base))
    }
    ["cusparseCreateIdentityPermutation"] (handle: Arc<Session>, Count(n): Count, places: Address) {
        call.submit(&handle, move |memory| memory.store_integers(&integers(places, n), 0..n as i64))
    }
    ["cusparseXcoosortByRow"] (handle: Arc<Session>, _: Count, _: Count, Count(entries): Count, rows: Address, columns: Address, carried: Address) {
        sort_pairs(call, &handle, entries, [rows, columns, carried])
    }
    ["cusparseXcoosortByColumn"] (handle: Arc<Session>, _: Count, _: Count, Count(entries): Count, rows: Address, columns: Address, carried: Address) {
        sort_pairs(call, &handle, entries, [columns, rows, carried])
    }
    ["cusparseXcsrsort"]
    (handle: Arc<Session>, Count(m): Count, _: Count, Count(entries): Count, it: MatDescr, starts: Address, columns: Address, carried: Address) {
        sort_rows(call, &handle, [m, entries], it.get().base, [starts, columns, carried])
    }
    ["cusparseXcscsort"]
    (handle: Arc<Session>, _: Count, Count(n): Count, Count(entries): Count, it: MatDescr, starts: Address, rows: Address, carried: Address) {
        sort_rows(call, &handle, [n, entries], it.get().base, [starts, rows, carried])
    }
    ["cusparseGather"] (handle: Arc<Session>, from: DnVec, to: SpVec) {
        let (from, to) = (from.get().0, to.get());
        call.submit(&handle, move |memory| indices::gather(memory, &from, &to.indices, to.base, &to.values))
    }
    ["cusparseScatter"] (handle: Arc<Session>, from: SpVec, to: DnVec) {
        let (from, to) = (from.get(), to.get().0);
        call.submit(&handle, move |memory| indices::scatter(memory, &from.values, &from.indices, from.base, &to))
    }
}
