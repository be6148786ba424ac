//! Values and masks across the 32 lanes of a warp.

pub const WARP_SIZE: usize = 32;
pub const ALL_LANES: u32 = u32::MAX;

/// A value for each lane.
pub type Row<T = u32> = [T; WARP_SIZE];

/// Computes every lane, executing or not, which lets the host use its vector instructions.
#[inline(always)]
pub fn row<T: Copy + Default>(mut value: impl FnMut(usize) -> T) -> Row<T> {
    let mut row = [T::default(); WARP_SIZE];
    for (lane, slot) in row.iter_mut().enumerate() {
        *slot = value(lane);
    }
    row
}

/// Computes only the lanes of `mask`, for values that cost more.
#[inline(always)]
pub fn sparse_row<T: Copy + Default>(mask: u32, mut value: impl FnMut(usize) -> T) -> Row<T> {
    let mut row = [T::default(); WARP_SIZE];
    for lane in lanes(mask) {
        row[lane] = value(lane);
    }
    row
}

#[inline(always)]
pub fn mask_where(mut test: impl FnMut(usize) -> bool) -> u32 {
    (0..WARP_SIZE).fold(0, |mask, lane| mask | if test(lane) { 1 << lane } else { 0 })
}

#[inline(always)]
pub fn has(mask: u32, lane: usize) -> bool {
    mask & (1 << lane) != 0
}

pub fn all_or_none(truth: bool) -> u32 {
    if truth { ALL_LANES } else { 0 }
}

/// The lowest lane of a mask that is not empty.
pub fn first_lane(mask: u32) -> usize {
    mask.trailing_zeros() as usize % WARP_SIZE
}

/// The lanes of a mask, ascending.
#[inline(always)]
pub fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let lane = first_lane(mask);
            mask &= mask - 1;
            lane
        })
    })
}
