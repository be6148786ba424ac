//! Arrays in a device's memory, and how they are read and written.

use std::borrow::Cow;

use faer::{Mat, MatRef, c64};

use crate::Type;
use crate::field::Field;

/// What would have made a kernel fault.
#[derive(Debug)]
pub struct Fault(pub String);

pub type Outcome<T = ()> = Result<T, Fault>;

/// The most elements of one array, which bounds the host memory that an array with strides of zero can take.
const MOST_ELEMENTS: usize = 1 << 33;

/// A device's memory. A range that does not lie in one allocation is a fault.
pub trait Bytes {
    fn read(&self, address: u64, length: usize) -> Outcome<Cow<'_, [u8]>>;
    fn write(&self, address: u64, bytes: &[u8]) -> Outcome;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub size: usize,
    /// In elements.
    pub stride: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tensor {
    /// Of the element whose indices are all zero.
    pub address: u64,
    pub ty: Type,
    /// In a `Vec` of its elements, the first of these varies fastest. So a matrix has its rows' axis first.
    pub axes: Vec<Axis>,
}

impl Tensor {
    pub fn vector(address: u64, ty: Type, size: usize) -> Self {
        Self { address, ty, axes: vec![Axis { size, stride: 1 }] }
    }

    /// One whose columns are `leading` elements apart.
    pub fn matrix(address: u64, ty: Type, rows: usize, columns: usize, leading: i64) -> Self {
        Self {
            address,
            ty,
            axes: vec![Axis { size: rows, stride: 1 }, Axis { size: columns, stride: leading }],
        }
    }

    pub fn rows(&self) -> usize {
        self.axes[0].size
    }

    pub fn columns(&self) -> usize {
        self.axes.get(1).map_or(1, |axis| axis.size)
    }

    pub fn count(&self) -> usize {
        self.axes.iter().fold(1, |count, axis| count.saturating_mul(axis.size))
    }

    #[must_use]
    pub fn transposed(mut self) -> Self {
        self.axes.resize(2, Axis { size: 1, stride: 0 });
        self.axes.swap(0, 1);
        self
    }

    #[must_use]
    pub fn at(&self, address: u64) -> Self {
        Self { address, ..self.clone() }
    }

    #[must_use]
    pub fn advanced(&self, elements: i64) -> Self {
        self.at(self.address.wrapping_add_signed(elements.wrapping_mul(self.ty.bytes() as i64)))
    }

    /// The offsets of its lowest and highest elements, if they are not absurd.
    fn reach(&self) -> Outcome<(i64, i64)> {
        let ends = self.axes.iter().map(|axis| (axis.size as i128 - 1) * i128::from(axis.stride));
        let (low, high) = ends.fold((0, 0), |(low, high), end| (low + end.min(0), high + end.max(0)));
        if self.count() > MOST_ELEMENTS || high - low > 1 << 56 {
            return Err(Fault(format!("the array at {:#x} is larger than any allocation", self.address)));
        }
        Ok((low as i64, high as i64))
    }

    /// Its first axis, with those that go on where that ends; and the offset at which each such run starts.
    fn runs(&self) -> (Axis, Vec<i64>) {
        let mut axes = self.axes.iter().copied().filter(|axis| axis.size != 1).peekable();
        let mut run = axes.next().unwrap_or(Axis { size: 1, stride: 1 });
        while let Some(next) = axes.next_if(|next| next.stride == run.stride * run.size as i64) {
            run.size *= next.size;
        }
        let mut starts = vec![0];
        for axis in axes {
            let shifted = |index| starts.iter().map(move |start| start + index * axis.stride);
            starts = (0..axis.size as i64).flat_map(shifted).collect();
        }
        (run, starts)
    }
}

/// A number that the program gave in host memory, or that will be in device memory when it is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Value(c64),
    At(u64, Type),
}

impl Scalar {
    pub const ZERO: Self = Self::Value(c64::ZERO);
    pub const ONE: Self = Self::Value(c64::ONE);
}

/// Where the members of a batch lie.
#[derive(Clone, Copy, Debug)]
pub enum Batch {
    /// This many elements apart.
    Strided(i64),
    /// Wherever an array of pointers says.
    Pointers,
}

#[derive(Clone, Copy)]
pub struct Memory<'a>(pub &'a dyn Bytes);

impl Memory<'_> {
    pub(crate) fn load<T: Field>(self, tensor: &Tensor) -> Outcome<Vec<T>> {
        if tensor.count() == 0 {
            return Ok(Vec::new());
        }
        let ((low, high), size) = (tensor.reach()?, tensor.ty.bytes());
        let bytes = self.0.read(tensor.advanced(low).address, (high - low + 1) as usize * size)?;
        let (run, starts) = tensor.runs();
        let mut numbers = Vec::with_capacity(tensor.count());
        for start in starts {
            let places = (0..run.size as i64).map(|index| (start - low + index * run.stride) as usize * size);
            // Singles are common enough to have a loop of their own.
            match tensor.ty {
                Type::F32 => numbers.extend(places.map(|at| T::of(Type::F32.decode(&bytes[at..at + 4])))),
                ty => numbers.extend(places.map(|at| T::of(ty.decode(&bytes[at..])))),
            }
        }
        Ok(numbers)
    }

    /// Writes nothing between the elements.
    pub(crate) fn store<T: Field>(self, tensor: &Tensor, numbers: &[T]) -> Outcome {
        if tensor.count() == 0 {
            return Ok(());
        }
        tensor.reach()?;
        let (size, (run, starts)) = (tensor.ty.bytes(), tensor.runs());
        let mut bytes = Vec::with_capacity(run.size * size);
        for (start, numbers) in starts.into_iter().zip(numbers.chunks(run.size)) {
            bytes.clear();
            numbers.iter().for_each(|number| tensor.ty.encode(number.complex(), &mut bytes));
            let piece = if run.stride == 1 { bytes.len() } else { size };
            for (index, bytes) in (0..).zip(bytes.chunks(piece)) {
                let offset = (start + index * run.stride) * size as i64;
                self.0.write(tensor.address.wrapping_add_signed(offset), bytes)?;
            }
        }
        Ok(())
    }

    pub(crate) fn matrix<T: Field>(self, tensor: &Tensor) -> Outcome<Mat<T>> {
        Ok(MatRef::from_column_major_slice(&self.load::<T>(tensor)?, tensor.rows(), tensor.columns())
            .cloned())
    }

    pub(crate) fn store_matrix<T: Field>(self, tensor: &Tensor, matrix: MatRef<T>) -> Outcome {
        let numbers = (0..tensor.columns()).flat_map(|j| (0..tensor.rows()).map(move |i| matrix[(i, j)]));
        self.store(tensor, &Vec::from_iter(numbers))
    }

    /// Stores `alpha * numbers + beta * old`. The old contents are not read if `beta` is zero.
    pub(crate) fn blend<T: Field>(
        self,
        tensor: &Tensor,
        mut numbers: Vec<T>,
        [alpha, beta]: [T; 2],
    ) -> Outcome {
        numbers.iter_mut().for_each(|number| *number = number.times(alpha));
        if !beta.is_zero() {
            numbers.iter_mut().zip(self.load::<T>(tensor)?).for_each(|(new, old)| *new += old.times(beta));
        }
        self.store(tensor, &numbers)
    }

    pub fn reals(self, tensor: &Tensor) -> Outcome<Vec<f64>> {
        self.load(tensor)
    }

    pub fn store_reals(self, tensor: &Tensor, numbers: &[f64]) -> Outcome {
        self.store(tensor, numbers)
    }

    pub fn integers(self, tensor: &Tensor) -> Outcome<Vec<i64>> {
        Ok(self.reals(tensor)?.into_iter().map(|number| number as i64).collect())
    }

    pub fn store_integers(self, tensor: &Tensor, integers: impl IntoIterator<Item = i64>) -> Outcome {
        self.store(tensor, &Vec::from_iter(integers.into_iter().map(|integer| integer as f64)))
    }

    pub fn scalar(self, scalar: Scalar) -> Outcome<c64> {
        match scalar {
            Scalar::Value(value) => Ok(value),
            Scalar::At(address, ty) => Ok(ty.decode(&self.0.read(address, ty.bytes())?)),
        }
    }

    pub fn set(self, address: u64, ty: Type, number: impl Into<c64>) -> Outcome {
        self.store(&Tensor::vector(address, ty, 1), &[number.into()])
    }

    /// One member of a batch. `first` has the address that the program gave for the whole.
    pub fn member(self, first: &Tensor, batch: Batch, index: usize) -> Outcome<Tensor> {
        match batch {
            Batch::Strided(stride) => Ok(first.advanced(stride.wrapping_mul(index as i64))),
            Batch::Pointers if first.count() == 0 => Ok(first.clone()),
            Batch::Pointers => {
                let pointer = Tensor::vector(first.address, Type::I64, 1).advanced(index as i64);
                Ok(first.at(self.integers(&pointer)?[0] as u64))
            }
        }
    }
}
