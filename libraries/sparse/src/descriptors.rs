//! Making, reading and changing descriptors.

use redden_embedded::dense::Triangle;
use redden_embedded::sparse::{Format, Sparse};
use redden_library::enums::{Diagonal, Numbered, data_type_number};
use redden_library::prelude::*;

use crate::objects::*;

pub type SpMat = Arc<Descriptor<SparseMatrix>>;
pub type DnMat = Arc<Descriptor<DenseMatrix>>;
pub type SpVec = Arc<Descriptor<SparseVector>>;
pub type DnVec = Arc<Descriptor<DenseVector>>;
pub type MatDescr = Arc<Descriptor<Properties>>;
pub type Steps = Arc<Descriptor<Progress>>;

/// For blocks, the sizes count blocks. The arrays are the major indices, the minor ones and the values.
pub fn sparse(
    format: Format,
    [rows, columns, entries]: [usize; 3],
    arrays: [(Address, Type); 3],
    base: i64,
) -> Sparse {
    let (majors, [height, width]) = match format {
        Format::Coo => (entries, [1, 1]),
        Format::Csr => (rows + 1, [1, 1]),
        Format::Csc => (columns + 1, [1, 1]),
        Format::Bsr { height, width, .. } => (rows + 1, [height, width]),
    };
    let array = |index: usize, size| Tensor::vector(arrays[index].0, arrays[index].1, size);
    let (rows, columns) = (rows.saturating_mul(height), columns.saturating_mul(width));
    let values = array(2, entries.saturating_mul(height).saturating_mul(width));
    Sparse { format, rows, columns, major: array(0, majors), minor: array(1, entries), values, base }
}

fn create_sparse(
    handle: Out<Handle>,
    format: Format,
    sizes: [Count; 3],
    arrays: [(Address, Type); 3],
    base: Base,
) -> Result<()> {
    let first = sparse(format, sizes.map(|size| size.0), arrays, base.0);
    invalid_unless(sizes[2].0 <= sizes[0].0.saturating_mul(sizes[1].0))?;
    Descriptor::create(
        handle,
        SparseMatrix { first, count: 1, strides: [0; 3], half: Triangle::Lower, diagonal: Diagonal::Stored },
    )
}

fn create_progress(handle: Out<Handle>, functions: [&'static str; 2]) -> Result<()> {
    Descriptor::create(handle, Progress { functions, product: Arc::default(), buffer: 0, analysed: None })
}

/// Destroying a null descriptor does nothing.
fn release<T: State>(handle: Handle) -> Result<()> {
    if handle == Handle::NULL { Ok(()) } else { destroy::<Descriptor<T>>(handle) }
}

fn set_batch(call: &Call, matrix: &SpMat, count: usize, strides: [i64; 3]) -> Result<()> {
    invalid_unless(count > 0 && strides.iter().all(|&stride| stride >= 0))?;
    matrix.change(call, |matrix| (matrix.count, matrix.strides) = (count, strides))
}

fn tell<T: Copy, const N: usize>(places: [Out<T>; N], values: [T; N]) -> Result<()> {
    places.into_iter().zip(values).try_for_each(|(place, value)| place.set(value))
}

fn tell_sizes(matrix: &SparseMatrix, places: [Out<i64>; 3]) -> Result<()> {
    tell(
        places,
        [matrix.first.rows, matrix.first.columns, matrix.first.values.count()].map(|size| size as i64),
    )
}

fn set_property(
    call: &Call,
    properties: &MatDescr,
    value: i64,
    last: i64,
    field: fn(&mut Properties) -> &mut i64,
) -> Result<()> {
    invalid_unless((0..=last).contains(&value))?;
    properties.change(call, |properties| *field(properties) = value)
}

rows! { pub ROWS: Host, |call|
    ["cusparseCreateCsr", "cusparseCreateConstCsr"]
    (handle: Out<Handle>, m: Count, n: Count, entries: Count, starts: Address, columns: Address, values: Address,
     of_starts: Index, of_columns: Index, base: Base, ty: Type) {
        create_sparse(handle, Format::Csr, [m, n, entries], [(starts, of_starts.0), (columns, of_columns.0), (values, ty)], base)
    }
    ["cusparseCreateCsc", "cusparseCreateConstCsc"]
    (handle: Out<Handle>, m: Count, n: Count, entries: Count, starts: Address, rows: Address, values: Address,
     of_starts: Index, of_rows: Index, base: Base, ty: Type) {
        create_sparse(handle, Format::Csc, [m, n, entries], [(starts, of_starts.0), (rows, of_rows.0), (values, ty)], base)
    }
    ["cusparseCreateCoo", "cusparseCreateConstCoo"]
    (handle: Out<Handle>, m: Count, n: Count, entries: Count, rows: Address, columns: Address, values: Address, index: Index,
     base: Base, ty: Type) {
        create_sparse(handle, Format::Coo, [m, n, entries], [(rows, index.0), (columns, index.0), (values, ty)], base)
    }
    ["cusparseCreateBsr", "cusparseCreateConstBsr"]
    (handle: Out<Handle>, m: Count, n: Count, entries: Count, Count(height): Count, Count(width): Count, starts: Address,
     columns: Address, values: Address, of_starts: Index, of_columns: Index, base: Base, ty: Type, order: Order) {
        invalid_unless(height > 0 && width > 0)?;
        let format = Format::Bsr { height, width, is_by_rows: order == Order::ByRows };
        create_sparse(handle, format, [m, n, entries], [(starts, of_starts.0), (columns, of_columns.0), (values, ty)], base)
    }
    ["cusparseDestroySpMat"] (handle: Handle) { release::<SparseMatrix>(handle) }
    ["cusparseCsrSetPointers", "cusparseCscSetPointers", "cusparseCooSetPointers"]
    (matrix: SpMat, major: Address, minor: Address, values: Address) {
        matrix.change(call, |SparseMatrix { first, .. }| {
            (first.major.address, first.minor.address, first.values.address) = (major, minor, values)
        })
    }
    ["cusparseSpMatSetValues"] (matrix: SpMat, values: Address) { matrix.change(call, |it| it.first.values.address = values) }
    ["cusparseSpMatGetValues", "cusparseConstSpMatGetValues"] (matrix: SpMat, values: Out<u64>) {
        values.set(matrix.get().first.values.address)
    }
    ["cusparseCsrSetStridedBatch"] (matrix: SpMat, Count(count): Count, of_starts: i64, of_entries: i64) {
        set_batch(call, &matrix, count, [of_starts, of_entries, of_entries])
    }
    ["cusparseCooSetStridedBatch"] (matrix: SpMat, Count(count): Count, stride: i64) { set_batch(call, &matrix, count, [stride; 3]) }
    ["cusparseBsrSetStridedBatch"] (matrix: SpMat, Count(count): Count, of_starts: i64, of_columns: i64, of_values: i64) {
        set_batch(call, &matrix, count, [of_starts, of_columns, of_values])
    }
    ["cusparseSpMatGetStridedBatch"] (matrix: SpMat, count: Out<i32>) { count.set(matrix.get().count as i32) }
    ["cusparseSpMatGetSize"] (matrix: SpMat, m: Out<i64>, n: Out<i64>, entries: Out<i64>) { tell_sizes(&matrix.get(), [m, n, entries]) }
    ["cusparseSpMatGetIndexBase"] (matrix: SpMat, base: Out<i32>) { base.set(matrix.get().first.base as i32) }
    ["cusparseSpMatGetFormat"] (matrix: SpMat, format: Out<i32>) {
        format.set(match matrix.get().first.format {
            Format::Csr => 1,
            Format::Csc => 2,
            Format::Coo => 3,
            Format::Bsr { .. } => 6,
        })
    }
    ["cusparseCsrGet", "cusparseConstCsrGet", "cusparseCscGet", "cusparseConstCscGet"]
    (matrix: SpMat, m: Out<i64>, n: Out<i64>, entries: Out<i64>, major: Out<u64>, minor: Out<u64>, values: Out<u64>,
     of_major: Out<i32>, of_minor: Out<i32>, base: Out<i32>, ty: Out<i32>) {
        let (all, it) = (matrix.get(), matrix.get().first);
        let numbers = [index_number(it.major.ty), index_number(it.minor.ty), it.base as u64, data_type_number(it.values.ty)];
        tell_sizes(&all, [m, n, entries])?;
        tell([major, minor, values], [it.major.address, it.minor.address, it.values.address])?;
        tell([of_major, of_minor, base, ty], numbers.map(|number| number as i32))
    }
    ["cusparseCooGet", "cusparseConstCooGet"]
    (matrix: SpMat, m: Out<i64>, n: Out<i64>, entries: Out<i64>, rows: Out<u64>, columns: Out<u64>, values: Out<u64>,
     index: Out<i32>, base: Out<i32>, ty: Out<i32>) {
        let (all, it) = (matrix.get(), matrix.get().first);
        tell_sizes(&all, [m, n, entries])?;
        tell([rows, columns, values], [it.major.address, it.minor.address, it.values.address])?;
        tell([index, base, ty], [index_number(it.major.ty), it.base as u64, data_type_number(it.values.ty)].map(|number| number as i32))
    }
    ["cusparseSpMatSetAttribute"] (matrix: SpMat, attribute: i64, value: In<i32>, size: i64) {
        let (value, mut changed) = (invalid_unless(size == 4).and_then(|()| value.get())?.into(), matrix.get());
        match attribute {
            FILL_MODE => changed.half = Triangle::of(value)?,
            DIAGONAL_TYPE => changed.diagonal = Diagonal::of(value)?,
            _ => return Err(Status::INVALID_VALUE.into()),
        }
        matrix.change(call, |matrix| *matrix = changed)
    }
    ["cusparseSpMatGetAttribute"] (matrix: SpMat, attribute: i64, value: Out<i32>, size: i64) {
        invalid_unless(size == 4 && matches!(attribute, FILL_MODE | DIAGONAL_TYPE))?;
        value.set(if attribute == FILL_MODE { matrix.get().half as i32 } else { matrix.get().diagonal as i32 })
    }

    ["cusparseCreateDnMat", "cusparseCreateConstDnMat"]
    (handle: Out<Handle>, Count(m): Count, Count(n): Count, leading: i64, values: Address, ty: Type, order: Order) {
        invalid_unless(leading >= if order == Order::ByColumns { m } else { n } as i64)?;
        let first = match order {
            Order::ByColumns => Tensor::matrix(values, ty, m, n, leading),
            Order::ByRows => Tensor::matrix(values, ty, n, m, leading).transposed(),
        };
        Descriptor::create(handle, DenseMatrix { first, order, count: 1, stride: 0 })
    }
    ["cusparseDestroyDnMat"] (handle: Handle) { release::<DenseMatrix>(handle) }
    ["cusparseDnMatSetValues"] (matrix: DnMat, values: Address) { matrix.change(call, |it| it.first.address = values) }
    ["cusparseDnMatGetValues", "cusparseConstDnMatGetValues"] (matrix: DnMat, values: Out<u64>) { values.set(matrix.get().first.address) }
    ["cusparseDnMatSetStridedBatch"] (matrix: DnMat, Count(count): Count, stride: i64) {
        invalid_unless(count > 0 && stride >= 0)?;
        matrix.change(call, |matrix| (matrix.count, matrix.stride) = (count, stride))
    }
    ["cusparseDnMatGetStridedBatch"] (matrix: DnMat, count: Out<i32>, stride: Out<i64>) {
        count.set(matrix.get().count as i32).and_then(|()| stride.set(matrix.get().stride))
    }
    ["cusparseDnMatGet", "cusparseConstDnMatGet"]
    (matrix: DnMat, m: Out<i64>, n: Out<i64>, leading: Out<i64>, values: Out<u64>, ty: Out<i32>, order: Out<i32>) {
        let it = matrix.get();
        tell([m, n, leading], [it.first.rows() as i64, it.first.columns() as i64, it.leading()])?;
        values.set(it.first.address).and_then(|()| tell([ty, order], [data_type_number(it.first.ty) as i32, it.order as i32]))
    }

    ["cusparseCreateDnVec", "cusparseCreateConstDnVec"] (handle: Out<Handle>, Count(size): Count, values: Address, ty: Type) {
        Descriptor::create(handle, DenseVector(Tensor::vector(values, ty, size)))
    }
    ["cusparseDestroyDnVec"] (handle: Handle) { release::<DenseVector>(handle) }
    ["cusparseDnVecSetValues"] (vector: DnVec, values: Address) { vector.change(call, |it| it.0.address = values) }
    ["cusparseDnVecGetValues", "cusparseConstDnVecGetValues"] (vector: DnVec, values: Out<u64>) { values.set(vector.get().0.address) }
    ["cusparseDnVecGet", "cusparseConstDnVecGet"] (vector: DnVec, size: Out<i64>, values: Out<u64>, ty: Out<i32>) {
        let DenseVector(it) = vector.get();
        size.set(it.count() as i64).and(values.set(it.address)).and(ty.set(data_type_number(it.ty) as i32))
    }
    ["cusparseCreateSpVec", "cusparseCreateConstSpVec"]
    (handle: Out<Handle>, Count(size): Count, Count(entries): Count, indices: Address, values: Address, index: Index,
     Base(base): Base, ty: Type) {
        let (indices, values) = (Tensor::vector(indices, index.0, entries), Tensor::vector(values, ty, entries));
        Descriptor::create(handle, SparseVector { size, indices, values, base })
    }
    ["cusparseDestroySpVec"] (handle: Handle) { release::<SparseVector>(handle) }
    ["cusparseSpVecSetValues"] (vector: SpVec, values: Address) { vector.change(call, |it| it.values.address = values) }

    ["cusparseCreateMatDescr"] (handle: Out<Handle>) { Descriptor::create(handle, Properties::default()) }
    ["cusparseDestroyMatDescr"] (handle: Handle) { release::<Properties>(handle) }
    ["cusparseSetMatType"] (it: MatDescr, value: i64) { set_property(call, &it, value, 3, |it| &mut it.kind) }
    ["cusparseSetMatFillMode"] (it: MatDescr, value: i64) { set_property(call, &it, value, 1, |it| &mut it.half) }
    ["cusparseSetMatDiagType"] (it: MatDescr, value: i64) { set_property(call, &it, value, 1, |it| &mut it.diagonal) }
    ["cusparseSetMatIndexBase"] (it: MatDescr, value: i64) { set_property(call, &it, value, 1, |it| &mut it.base) }
    ["cusparseGetMatType"] (it: MatDescr) -> i64 { Ok(it.get().kind) }
    ["cusparseGetMatFillMode"] (it: MatDescr) -> i64 { Ok(it.get().half) }
    ["cusparseGetMatDiagType"] (it: MatDescr) -> i64 { Ok(it.get().diagonal) }
    ["cusparseGetMatIndexBase"] (it: MatDescr) -> i64 { Ok(it.get().base) }

    ["cusparseSpGEMM_createDescr"] (it: Out<Handle>) { create_progress(it, ["cusparseSpGEMM_createDescr", "cusparseSpGEMM_destroyDescr"]) }
    ["cusparseSpSV_createDescr"] (it: Out<Handle>) { create_progress(it, ["cusparseSpSV_createDescr", "cusparseSpSV_destroyDescr"]) }
    ["cusparseSpSM_createDescr"] (it: Out<Handle>) { create_progress(it, ["cusparseSpSM_createDescr", "cusparseSpSM_destroyDescr"]) }
    ["cusparseSpGEMM_destroyDescr", "cusparseSpSV_destroyDescr", "cusparseSpSM_destroyDescr"] (handle: Handle) {
        release::<Progress>(handle)
    }
}
