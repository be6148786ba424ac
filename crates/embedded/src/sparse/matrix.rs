//! A sparse matrix in memory, and as a list of its entries.

use faer::{Mat, c64};

use super::indices::{checked, expand, offsets};
use crate::dense::Transpose;
use crate::field::Field;
use crate::{Memory, Outcome, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csr,
    Csc,
    Coo,
    /// As CSR, with a dense block for each entry.
    Bsr {
        height: usize,
        width: usize,
        is_by_rows: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Sparse {
    pub format: Format,
    pub rows: usize,
    pub columns: usize,
    /// Where each row starts, or for CSC each column. For COO, each entry's row.
    pub major: Tensor,
    /// Each entry's other index.
    pub minor: Tensor,
    pub values: Tensor,
    /// What the indices count from.
    pub base: i64,
}

/// Each as its row, its column and its value.
#[derive(Clone, Debug, Default)]
pub struct Entries<T = c64>(pub Vec<(usize, usize, T)>);

impl Sparse {
    /// The row and column of each value, in the order of storage.
    pub(super) fn places(&self, memory: Memory) -> Outcome<Vec<(usize, usize)>> {
        if self.minor.count() == 0 {
            return Ok(Vec::new());
        }
        let (majors, minors) = match self.format {
            Format::Csc => (self.columns, self.rows),
            Format::Bsr { height, width, .. } => (self.rows / height, self.columns / width),
            Format::Csr | Format::Coo => (self.rows, self.columns),
        };
        let (major, minor) = (memory.integers(&self.major)?, memory.integers(&self.minor)?);
        let major = match self.format {
            Format::Coo => checked(&major, self.base, majors)?,
            _ => expand(&major, self.base, minor.len())?,
        };
        let pairs = major.iter().copied().zip(checked(&minor[..major.len()], self.base, minors)?);
        Ok(match self.format {
            Format::Csr | Format::Coo => pairs.collect(),
            Format::Csc => pairs.map(|(column, row)| (row, column)).collect(),
            Format::Bsr { height, width, is_by_rows } => {
                let within =
                    move |k| if is_by_rows { (k / width, k % width) } else { (k % height, k / height) };
                let block = |(row, column): (usize, usize)| {
                    (0..height * width).map(within).map(move |(i, j)| (row * height + i, column * width + j))
                };
                pairs.flat_map(block).collect()
            }
        })
    }

    pub(super) fn entries<T: Field>(&self, memory: Memory, transpose: Transpose) -> Outcome<Entries<T>> {
        let entry = |((i, j), value): ((usize, usize), T)| match transpose {
            Transpose::No => (i, j, value),
            Transpose::Plain => (j, i, value),
            Transpose::Conjugate => (j, i, value.conjugated()),
        };
        Ok(Entries(
            self.places(memory)?.into_iter().zip(memory.load::<T>(&self.values)?).map(entry).collect(),
        ))
    }

    /// Its rows and columns, once it is transposed.
    pub fn shape(&self, transpose: Transpose) -> [usize; 2] {
        if transpose == Transpose::No { [self.rows, self.columns] } else { [self.columns, self.rows] }
    }

    /// They are zeros if the matrix has no values.
    pub fn read(&self, memory: Memory) -> Outcome<Entries> {
        if self.values.address == 0 {
            return Ok(Entries(self.places(memory)?.into_iter().map(|(i, j)| (i, j, c64::ZERO)).collect()));
        }
        self.entries(memory, Transpose::No)
    }

    /// Entries in one row, or for CSC in one column, keep their order.
    fn ordered(&self, entries: &Entries) -> Vec<(usize, usize, c64)> {
        let mut entries = entries.0.clone();
        if self.format == Format::Csc {
            entries.iter_mut().for_each(|(row, column, _)| std::mem::swap(row, column));
        }
        entries.sort_by_key(|entry| entry.0);
        entries
    }

    /// Writes only where the rows or columns start, which needs no room for the entries.
    pub fn write_offsets(&self, memory: Memory, entries: &Entries) -> Outcome {
        if self.format == Format::Coo {
            return Ok(());
        }
        let majors = self.ordered(entries).into_iter().map(|entry| entry.0);
        memory.store_integers(&self.major, offsets(majors, self.major.count() - 1, self.base))
    }

    /// The values are left alone if the matrix has none.
    pub fn write(&self, memory: Memory, entries: &Entries) -> Outcome {
        self.write_offsets(memory, entries)?;
        let entries = self.ordered(entries);
        let sized = |tensor: &Tensor| Tensor::vector(tensor.address, tensor.ty, entries.len());
        if self.format == Format::Coo {
            memory.store_integers(
                &sized(&self.major),
                entries.iter().map(|entry| entry.0 as i64 + self.base),
            )?;
        }
        memory.store_integers(&sized(&self.minor), entries.iter().map(|entry| entry.1 as i64 + self.base))?;
        match self.values.address {
            0 => Ok(()),
            _ => memory.store(&sized(&self.values), &Vec::from_iter(entries.iter().map(|entry| entry.2))),
        }
    }

    pub fn to_dense(&self, memory: Memory, dense: &Tensor) -> Outcome {
        let mut whole = Mat::<c64>::zeros(self.rows, self.columns);
        self.read(memory)?.0.into_iter().for_each(|(i, j, value)| whole[(i, j)] = value);
        memory.store_matrix(dense, whole.as_ref())
    }
}

impl Entries {
    /// Those of a dense matrix that are not zero, row by row.
    pub fn of_dense(memory: Memory, dense: &Tensor) -> Outcome<Self> {
        let whole = &memory.matrix::<c64>(dense)?;
        let all = (0..dense.rows()).flat_map(|i| (0..dense.columns()).map(move |j| (i, j, whole[(i, j)])));
        Ok(Self(all.filter(|entry| entry.2 != c64::ZERO).collect()))
    }
}
