//! What descriptors hold, and how hipSPARSE is told of it.

use redden_embedded::dense::Triangle;
use redden_embedded::sparse::{Entries, Format, Sparse};
use redden_library::enums::{Diagonal, data_type_number};
use redden_library::prelude::*;
use redden_library::rocm::{Twin, configure, out, pointer};

use crate::LIBRARY;

/// `cusparseIndexType_t`
#[derive(Clone, Copy)]
pub struct Index(pub Type);

/// `cusparseIndexBase_t`
#[derive(Clone, Copy)]
pub struct Base(pub i64);

/// `cusparseOrder_t`
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    ByColumns = 1,
    ByRows = 2,
}

enumerations! {
    Index { 1 => Self(Type::U16), 2 => Self(Type::I32), 3 => Self(Type::I64) }
    Base { base @ (0 | 1) => Self(base) }
    Order { 1 => Self::ByColumns, 2 => Self::ByRows }
}

pub fn index_number(ty: Type) -> u64 {
    match ty {
        Type::U16 => 1,
        Type::I32 => 2,
        _ => 3,
    }
}

pub const FILL_MODE: i64 = 0;
pub const DIAGONAL_TYPE: i64 = 1;

pub trait State: Clone + Send + 'static {
    fn describe(&self) -> Result<Twin>;
}

pub struct Descriptor<T>(Mutex<(T, Option<Arc<Twin>>)>);

impl<T: State> Object for Descriptor<T> {
    fn twin(&self) -> Result<Option<Arc<Twin>>> {
        let (state, twin) = &mut *lock(&self.0);
        if twin.is_none() {
            *twin = Some(Arc::new(state.describe()?));
        }
        Ok(twin.clone())
    }
}

impl<T: State> Descriptor<T> {
    pub fn create(handle: Out<Handle>, state: T) -> Result<()> {
        create(handle, Self(Mutex::new((state, None))))
    }

    pub fn get(&self) -> T {
        lock(&self.0).0.clone()
    }

    /// For what the twin need not be told.
    pub fn note(&self, change: impl FnOnce(&mut T)) {
        change(&mut lock(&self.0).0);
    }

    /// For a setter. The twin gets the same call, since it may hold an analysis; but one that a graph holds must stay
    /// as it is, and is replaced.
    pub fn change(&self, call: &Call, change: impl FnOnce(&mut T)) -> Result<()> {
        self.note(change);
        let has_twin = {
            let twin = &mut lock(&self.0).1;
            twin.take_if(|twin| Arc::strong_count(twin) > 1 || call.function.counterparts.is_empty());
            twin.is_some()
        };
        if has_twin { call.forward().map(drop) } else { Ok(()) }
    }
}

/// # Safety
/// `words` are the arguments of `create` after the first.
unsafe fn twin(create: &str, destroy: &str, words: &[u64]) -> Result<Twin> {
    // SAFETY: the caller's promise.
    unsafe { Twin::forwarded(&LIBRARY, [create, destroy], words) }
}

#[derive(Clone)]
pub struct SparseMatrix {
    pub first: Sparse,
    pub count: usize,
    /// From one member of the batch to the next: of the major indices, the minor ones and the values.
    pub strides: [i64; 3],
    pub half: Triangle,
    pub diagonal: Diagonal,
}

impl SparseMatrix {
    pub fn member(&self, index: usize) -> Sparse {
        let mut member = self.first.clone();
        for (tensor, stride) in
            [&mut member.major, &mut member.minor, &mut member.values].into_iter().zip(self.strides)
        {
            *tensor = tensor.advanced(if self.count == 1 { 0 } else { stride.wrapping_mul(index as i64) });
        }
        member
    }

    pub fn entries(&self) -> usize {
        self.first.minor.count()
    }

    pub fn set_entries(&mut self, count: usize) {
        let Sparse { format, major, minor, values, .. } = &mut self.first;
        [minor, values]
            .into_iter()
            .chain((*format == Format::Coo).then_some(major))
            .for_each(|it| it.axes[0].size = count);
    }
}

impl Descriptor<SparseMatrix> {
    /// After ROCm has worked out how many entries a result has.
    pub fn learn_size(&self) -> Result<()> {
        let (mut sizes, twin) = ([0i64; 3], self.twin()?.ok_or(Status::INVALID_VALUE)?);
        let [rows, columns, entries] = sizes.each_mut().map(out);
        // SAFETY: these are that function's arguments.
        unsafe { configure(&LIBRARY, "cusparseSpMatGetSize", &[twin.raw, rows, columns, entries])? };
        self.note(|matrix| matrix.set_entries(sizes[2] as usize));
        Ok(())
    }
}

impl State for SparseMatrix {
    fn describe(&self) -> Result<Twin> {
        let Sparse { format, rows, columns, major, minor, values, base } = &self.first;
        let head = [
            *rows as u64,
            *columns as u64,
            self.entries() as u64,
            major.address,
            minor.address,
            values.address,
        ];
        let tail =
            [index_number(major.ty), index_number(minor.ty), *base as u64, data_type_number(values.ty)];
        let (create, tail) = match format {
            Format::Csr => ("cusparseCreateCsr", &tail[..]),
            Format::Csc => ("cusparseCreateCsc", &tail[..]),
            Format::Coo => ("cusparseCreateCoo", &tail[1..]),
            Format::Bsr { .. } => return Err(Status::NOT_SUPPORTED.into()),
        };
        let ([of_major, _, of_values], count) = (self.strides.map(|stride| stride as u64), self.count as u64);
        // SAFETY: these are those functions' arguments.
        unsafe {
            let twin = twin(create, "cusparseDestroySpMat", &[&head, tail].concat())?;
            match format {
                _ if count == 1 => {}
                Format::Coo => {
                    configure(&LIBRARY, "cusparseCooSetStridedBatch", &[twin.raw, count, of_values])?
                }
                _ => configure(
                    &LIBRARY,
                    "cusparseCsrSetStridedBatch",
                    &[twin.raw, count, of_major, of_values],
                )?,
            }
            for (attribute, value) in [(FILL_MODE, self.half as i32), (DIAGONAL_TYPE, self.diagonal as i32)] {
                configure(
                    &LIBRARY,
                    "cusparseSpMatSetAttribute",
                    &[twin.raw, attribute as u64, pointer(&value), 4],
                )?;
            }
            Ok(twin)
        }
    }
}

#[derive(Clone)]
pub struct DenseMatrix {
    pub first: Tensor,
    pub order: Order,
    pub count: usize,
    pub stride: i64,
}

impl DenseMatrix {
    pub fn member(&self, index: usize) -> Tensor {
        self.first.advanced(if self.count == 1 { 0 } else { self.stride.wrapping_mul(index as i64) })
    }

    pub fn leading(&self) -> i64 {
        self.first.axes[usize::from(self.order == Order::ByColumns)].stride
    }
}

impl State for DenseMatrix {
    fn describe(&self) -> Result<Twin> {
        let Tensor { address, ty, .. } = self.first;
        let (rows, columns) = (self.first.rows() as u64, self.first.columns() as u64);
        let words = [rows, columns, self.leading() as u64, address, data_type_number(ty), self.order as u64];
        // SAFETY: these are those functions' arguments.
        unsafe {
            let twin = twin("cusparseCreateDnMat", "cusparseDestroyDnMat", &words)?;
            if self.count > 1 {
                configure(
                    &LIBRARY,
                    "cusparseDnMatSetStridedBatch",
                    &[twin.raw, self.count as u64, self.stride as u64],
                )?;
            }
            Ok(twin)
        }
    }
}

#[derive(Clone)]
pub struct DenseVector(pub Tensor);

impl State for DenseVector {
    fn describe(&self) -> Result<Twin> {
        let words = [self.0.count() as u64, self.0.address, data_type_number(self.0.ty)];
        // SAFETY: these are that function's arguments.
        unsafe { twin("cusparseCreateDnVec", "cusparseDestroyDnVec", &words) }
    }
}

#[derive(Clone)]
pub struct SparseVector {
    pub size: usize,
    pub indices: Tensor,
    pub values: Tensor,
    pub base: i64,
}

impl State for SparseVector {
    fn describe(&self) -> Result<Twin> {
        let Self { size, indices, values, base } = self;
        let head = [*size as u64, values.count() as u64, indices.address, values.address];
        let tail = [index_number(indices.ty), *base as u64, data_type_number(values.ty)];
        // SAFETY: these are that function's arguments.
        unsafe { twin("cusparseCreateSpVec", "cusparseDestroySpVec", &[&head[..], &tail].concat()) }
    }
}

/// `cusparseMatDescr_t`, by NVIDIA's numbers.
#[derive(Clone, Default)]
pub struct Properties {
    pub kind: i64,
    pub half: i64,
    pub diagonal: i64,
    pub base: i64,
}

impl State for Properties {
    fn describe(&self) -> Result<Twin> {
        let settings = [
            ("Type", self.kind),
            ("FillMode", self.half),
            ("DiagType", self.diagonal),
            ("IndexBase", self.base),
        ];
        // SAFETY: these are those functions' arguments.
        unsafe {
            let twin = twin("cusparseCreateMatDescr", "cusparseDestroyMatDescr", &[])?;
            for (name, value) in settings {
                configure(&LIBRARY, &format!("cusparseSetMat{name}"), &[twin.raw, value as u64])?;
            }
            Ok(twin)
        }
    }
}

/// What passes between the steps of a product or a solve.
#[derive(Clone)]
pub struct Progress {
    pub functions: [&'static str; 2],
    /// A product of sparse matrices, until the program has room for it.
    pub product: Arc<Mutex<Entries>>,
    /// The buffer that the analysis was given.
    pub buffer: Address,
    pub analysed: Option<Arc<Analysed>>,
}

/// A solve's own descriptor of its matrix. rocSPARSE keeps the analysis in the matrix, and skips any later one, even of
/// another kind, whereas cuSPARSE lets many solves share a matrix.
pub struct Analysed(pub Handle);

impl Analysed {
    pub fn of(matrix: SparseMatrix) -> Self {
        Self(redden_library::register(Descriptor(Mutex::new((matrix, None)))))
    }
}

impl Drop for Analysed {
    fn drop(&mut self) {
        _ = destroy::<Descriptor<SparseMatrix>>(self.0);
    }
}

impl State for Progress {
    fn describe(&self) -> Result<Twin> {
        // SAFETY: these functions take only the object.
        unsafe { twin(self.functions[0], self.functions[1], &[]) }
    }
}
