//! The routines that touch only indices, or move values by them.

use faer::c64;

use crate::{Fault, Memory, Outcome, Tensor};

/// The indices, counting from zero.
pub(super) fn checked(indices: &[i64], base: i64, limit: usize) -> Outcome<Vec<usize>> {
    let check = |&index: &i64| match index.wrapping_sub(base) as usize {
        place if place < limit => Ok(place),
        _ => Err(Fault(format!("the index {index} is not among the {limit} that start at {base}"))),
    };
    indices.iter().map(check).collect()
}

/// The row of each entry, from where the rows start.
pub(super) fn expand(offsets: &[i64], base: i64, entries: usize) -> Outcome<Vec<usize>> {
    let offsets = checked(offsets, base, entries + 1)?;
    if !offsets.is_sorted() || offsets.first().is_some_and(|&first| first != 0) {
        return Err(Fault("the offsets of a sparse matrix must rise from its base".into()));
    }
    Ok(offsets
        .windows(2)
        .enumerate()
        .flat_map(|(row, ends)| std::iter::repeat_n(row, ends[1] - ends[0]))
        .collect())
}

/// Where the rows start, from the row of each entry.
pub(super) fn offsets(rows: impl Iterator<Item = usize>, count: usize, base: i64) -> Vec<i64> {
    let mut offsets = vec![0; count + 1];
    offsets[0] = base;
    rows.for_each(|row| offsets[row + 1] += 1);
    (0..count).for_each(|row| offsets[row + 1] += offsets[row]);
    offsets
}

pub fn compress(memory: Memory, rows: &Tensor, starts: &Tensor, base: i64) -> Outcome {
    let count = starts.count() - 1;
    memory.store_integers(
        starts,
        offsets(checked(&memory.integers(rows)?, base, count)?.into_iter(), count, base),
    )
}

pub fn decompress(memory: Memory, starts: &Tensor, rows: &Tensor, base: i64) -> Outcome {
    let found = expand(&memory.integers(starts)?, base, rows.count())?;
    memory.store_integers(rows, found.into_iter().map(|row| row as i64 + base))
}

/// Sorts pairs of indices, and moves the elements of `carried` with them.
pub fn sort_pairs(memory: Memory, major: &Tensor, minor: &Tensor, carried: Option<&Tensor>) -> Outcome {
    let keys = memory.integers(major)?.into_iter().zip(memory.integers(minor)?);
    reorder(memory, keys.collect(), [major, minor].into_iter().chain(carried))
}

/// The same within each row of a compressed matrix.
pub fn sort_rows(
    memory: Memory,
    starts: &Tensor,
    minor: &Tensor,
    base: i64,
    carried: Option<&Tensor>,
) -> Outcome {
    let rows = expand(&memory.integers(starts)?, base, minor.count())?.into_iter().map(|row| row as i64);
    reorder(memory, rows.zip(memory.integers(minor)?).collect(), [minor].into_iter().chain(carried))
}

fn reorder<'a>(memory: Memory, keys: Vec<(i64, i64)>, arrays: impl Iterator<Item = &'a Tensor>) -> Outcome {
    let mut order = Vec::from_iter(0..keys.len());
    order.sort_by_key(|&place| keys[place]);
    for array in arrays {
        let old = memory.integers(array)?;
        memory.store_integers(array, order.iter().map(|&place| old[place]))?;
    }
    Ok(())
}

pub fn gather(memory: Memory, dense: &Tensor, indices: &Tensor, base: i64, values: &Tensor) -> Outcome {
    let (all, places) =
        (memory.load::<c64>(dense)?, checked(&memory.integers(indices)?, base, dense.count())?);
    memory.store(values, &Vec::from_iter(places.into_iter().map(|place| all[place])))
}

pub fn scatter(memory: Memory, values: &Tensor, indices: &Tensor, base: i64, dense: &Tensor) -> Outcome {
    let places = checked(&memory.integers(indices)?, base, dense.count())?;
    let mut pairs = places.into_iter().zip(memory.load::<c64>(values)?);
    pairs.try_for_each(|(place, value)| memory.set(dense.advanced(place as i64).address, dense.ty, value))
}
