//! `malloc` and `free`.

use crate::error::Outcome;
use crate::execute::Executor;
use redden_services::heap::{GRANULE_BYTES, SEAL};
use redden_services::{Fault, block};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// Blocks run on several threads of the host.
static HEAP: Mutex<()> = Mutex::new(());

/// Each word of the bitmap that some granules lie in, by index, with their bits in it.
fn words(granules: Range<u64>) -> impl DoubleEndedIterator<Item = (u64, u64)> {
    (granules.start / 32..granules.end.div_ceil(32)).map(move |word| {
        let below = |granule: u64| (1u64 << granule.saturating_sub(32 * word).min(32)) - 1;
        (word, below(granules.end) & !below(granules.start))
    })
}

impl Executor<'_, '_> {
    pub(super) fn malloc(&mut self, lane: usize, bytes: u64) -> Outcome<u64> {
        let _guard = HEAP.lock().unwrap_or_else(PoisonError::into_inner);
        let size = 1 + bytes.max(1).div_ceil(GRANULE_BYTES);
        let total = self.field(lane, block::HEAP_GRANULES)?;
        let room = self.field(lane, block::HEAP_LIMIT)?.saturating_sub(self.field(lane, block::HEAP_USED)?);
        if size > room.min(total) {
            return Ok(0);
        }
        let start = self.add_to_field(lane, block::HEAP_CURSOR, size)? % total;
        let gap = match self.find_gap(lane, start..total, size)? {
            None => self.find_gap(lane, 0..total, size)?,
            found => found,
        };
        let Some(first) = gap else { return Ok(0) };
        self.toggle(lane, first..first + size)?;
        self.add_to_field(lane, block::HEAP_USED, size)?;
        let header = self.field(lane, block::HEAP_ADDRESS)? + first * GRANULE_BYTES;
        self.change(lane, header, 8, |_| size)?;
        self.change(lane, header + 8, 8, |_| size ^ SEAL)?;
        Ok(header + GRANULE_BYTES)
    }

    pub(super) fn free(&mut self, lane: usize, pointer: u64) -> Outcome {
        if pointer == 0 {
            return Ok(());
        }
        let _guard = HEAP.lock().unwrap_or_else(PoisonError::into_inner);
        let header = pointer.wrapping_sub(GRANULE_BYTES);
        let first = header.wrapping_sub(self.field(lane, block::HEAP_ADDRESS)?) / GRANULE_BYTES;
        let total = self.field(lane, block::HEAP_GRANULES)?;
        if !header.is_multiple_of(GRANULE_BYTES) || first >= total {
            return self.raise(lane, Fault::BadFree);
        }
        let size = self.peek(lane, header, 8)?;
        if self.peek(lane, header + 8, 8)? != size ^ SEAL || size > total - first {
            return self.raise(lane, Fault::BadFree);
        }
        self.change(lane, header + 8, 8, |_| 0)?;
        self.toggle(lane, first..first + size)?;
        self.add_to_field(lane, block::HEAP_USED, size.wrapping_neg()).map(drop)
    }

    /// The first of `size` free granules in a row.
    fn find_gap(&mut self, lane: usize, within: Range<u64>, size: u64) -> Outcome<Option<u64>> {
        let (bitmap, mut first) = (self.field(lane, block::HEAP_BITMAP)?, within.start);
        'search: while first + size <= within.end {
            for (word, bits) in words(first..first + size).rev() {
                if let Some(last_taken) = (self.peek(lane, bitmap + 4 * word, 4)? & bits).checked_ilog2() {
                    first = 32 * word + u64::from(last_taken) + 1;
                    continue 'search;
                }
            }
            return Ok(Some(first));
        }
        Ok(None)
    }

    fn toggle(&mut self, lane: usize, granules: Range<u64>) -> Outcome {
        let bitmap = self.field(lane, block::HEAP_BITMAP)?;
        words(granules)
            .try_for_each(|(word, bits)| self.change(lane, bitmap + 4 * word, 4, |old| old ^ bits).map(drop))
    }
}
