//! A wave's access to global memory.

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU32, fence};

use redden_memory::{Access, Accessor, MemoryError, Region};

use super::{Outcome, Stop, stop};
use crate::Violation;
use crate::isa::atomic::{Atomic, Flush};
use crate::isa::{Bypass, Cache, LANES, Row, each_lane};

/// The places that one instruction touches.
#[derive(Clone)]
pub struct Request {
    pub addresses: [u64; LANES],
    pub lanes: u32,
    pub bytes: u32,
    pub bypass: Bypass,
    /// The instruction's position in its block.
    pub index: u8,
}

#[derive(Clone)]
pub struct Update {
    pub kind: Atomic,
    pub operands: [[u64; 2]; LANES],
}

/// Loads and updates write only the request's lanes of `rows`, zero-extending less than a word.
pub trait Port {
    fn load(&mut self, request: &Request, rows: &mut [Row]) -> Outcome;
    fn store(&mut self, request: &Request, rows: &[Row]) -> Outcome;
    fn update(&mut self, request: &Request, update: &Update, old: &mut [Row; 2]) -> Outcome;
    fn load_scalar(&mut self, address: u64, coherent: bool, words: &mut [u32]) -> Outcome;
    /// Completes all but the newest `allowed` stores.
    fn await_stores(&mut self, allowed: usize) -> Outcome;
    fn invalidate(&mut self, cache: Cache);
    /// A wave that looks at the clock may be waiting for it.
    fn note_clock_read(&mut self);
}

/// Memory with no caches and no delay.
pub struct Direct<'m> {
    pub accessor: Accessor<'m>,
    /// Something happened that could end another wave's wait.
    pub changed: bool,
    pub tolerates_stray_reads: bool,
    pub checks_remote_atomics: bool,
    /// The first tolerated read since this was last taken.
    pub stray_read: Option<Stop>,
}

pub fn at_lane<T>(result: Result<T, MemoryError>, lane: usize) -> Outcome<T> {
    result.or_else(|error| stop(error, Some(lane)))
}

/// The aligned words of a region, and their address.
fn words(region: &Region) -> (&[AtomicU32], u64) {
    let range = region.range();
    let start = range.start.next_multiple_of(4);
    (if start < range.end { region.words(start, ((range.end - start) / 4) as usize) } else { &[] }, start)
}

/// An aligned run of `COUNT` words. Rotating sends a misaligned offset out of range.
#[inline(always)]
fn run_at<const COUNT: usize>(words: &[AtomicU32], offset: u64) -> Option<&[AtomicU32; COUNT]> {
    words.get(usize::try_from(offset.rotate_right(2)).ok()?..)?.first_chunk()
}

impl Direct<'_> {
    /// Serves the lanes that share the first one's region, up to the first that does not. Returns the rest.
    fn gather<const COUNT: usize>(&mut self, request: &Request, lanes: u32, rows: &mut [Row]) -> u32 {
        let first = request.addresses[lanes.trailing_zeros() as usize % LANES];
        let Some(region) = self.accessor.region(first, 1, Access::Read) else { return lanes };
        let ((words, start), rows) = (words(region), &mut rows[..COUNT]);
        for lane in each_lane(lanes) {
            let Some(run) = run_at::<COUNT>(words, request.addresses[lane].wrapping_sub(start)) else {
                return lanes >> lane << lane;
            };
            for (row, word) in rows.iter_mut().zip(run) {
                row.0[lane] = word.load(Acquire);
            }
        }
        0
    }

    fn scatter<const COUNT: usize>(&mut self, request: &Request, lanes: u32, rows: &[Row]) -> u32 {
        let first = request.addresses[lanes.trailing_zeros() as usize % LANES];
        let Some(region) = self.accessor.region(first, 1, Access::Write) else { return lanes };
        let ((words, start), rows) = (words(region), &rows[..COUNT]);
        for lane in each_lane(lanes) {
            let Some(run) = run_at::<COUNT>(words, request.addresses[lane].wrapping_sub(start)) else {
                return lanes >> lane << lane;
            };
            for (row, word) in rows.iter().zip(run) {
                word.store(row.0[lane], Release);
            }
            region.mark_written(request.addresses[lane], 4 * COUNT as u64);
        }
        0
    }

    fn load_lane(
        &mut self,
        address: u64,
        bytes: u32,
        lane: usize,
        rows: &mut [Row],
    ) -> Result<(), MemoryError> {
        let mut words = [[0; 4]; 4];
        if bytes <= 8 {
            let value = self.accessor.load(address, bytes.into())?;
            words.as_flattened_mut()[..8].copy_from_slice(&value.to_le_bytes());
        } else {
            self.accessor.read(address, &mut words.as_flattened_mut()[..bytes as usize])?;
        }
        rows.iter_mut().zip(words).for_each(|(row, word)| row.0[lane] = u32::from_le_bytes(word));
        Ok(())
    }

    /// A load has failed: reads zeros instead, if that is allowed.
    #[cold]
    fn stray(&mut self, error: MemoryError, request: &Request, lane: usize, rows: &mut [Row]) -> Outcome {
        if !(self.tolerates_stray_reads && self.accessor.memory().is_near_allocation(request.addresses[lane]))
        {
            return stop(error, Some(lane));
        }
        rows.iter_mut().for_each(|row| row.0[lane] = 0);
        self.stray_read.get_or_insert(Stop {
            kind: error.into(),
            lane: Some(lane),
            index: request.index.into(),
        });
        Ok(())
    }

    fn store_lane(&mut self, address: u64, bytes: u32, lane: usize, rows: &[Row]) -> Result<(), MemoryError> {
        let value = rows.iter().rev().fold(0, |value, row| value << 32 | u128::from(row.0[lane]));
        if self.accessor.holds_stores() && self.accessor.hold(address, bytes as u8, value) {
            Ok(())
        } else if bytes <= 8 {
            self.accessor.store(address, bytes.into(), value as u64)
        } else {
            self.accessor.write(address, &value.to_le_bytes()[..bytes as usize])
        }
    }
}

// Programs publish a flag and a value in one 8-byte or 16-byte access, and count on its being indivisible.
// So coherent loads and all stores of those sizes take the path that does not split them into words.
impl Port for Direct<'_> {
    fn load(&mut self, request: &Request, rows: &mut [Row]) -> Outcome {
        let mut lanes = request.lanes;
        while lanes != 0 {
            lanes = match request.bytes {
                4 => self.gather::<1>(request, lanes, rows),
                8 if request.bypass == Bypass::None => self.gather::<2>(request, lanes, rows),
                16 if request.bypass == Bypass::None => self.gather::<4>(request, lanes, rows),
                _ => lanes,
            };
            if let Some(lane) = each_lane(lanes).next() {
                if let Err(error) = self.load_lane(request.addresses[lane], request.bytes, lane, rows) {
                    self.stray(error, request, lane, rows)?;
                }
                lanes &= lanes - 1;
            }
        }
        Ok(())
    }

    fn store(&mut self, request: &Request, rows: &[Row]) -> Outcome {
        let mut lanes = request.lanes;
        self.changed |= lanes != 0;
        while lanes != 0 {
            if request.bytes == 4 && !self.accessor.holds_stores() {
                lanes = self.scatter::<1>(request, lanes, rows);
            }
            if let Some(lane) = each_lane(lanes).next() {
                at_lane(self.store_lane(request.addresses[lane], request.bytes, lane, rows), lane)?;
                lanes &= lanes - 1;
            }
        }
        Ok(())
    }

    fn update(&mut self, request: &Request, update: &Update, old: &mut [Row; 2]) -> Outcome {
        // The adder in the cache ignores the MODE register.
        let flush = Flush { inputs: update.kind == Atomic::FloatAdd, result: false };
        let needs_device_memory = self.checks_remote_atomics
            && !matches!(update.kind, Atomic::Add | Atomic::Swap | Atomic::CompareSwap);
        for lane in each_lane(request.lanes) {
            let address = request.addresses[lane];
            if needs_device_memory
                && self.accessor.region(address, 1, Access::Read).is_some_and(Region::is_remote)
            {
                return stop(Violation::RemoteAtomic { address }, Some(lane));
            }
            let mut new = 0;
            let result = self.accessor.update(address, request.bytes.into(), |old| {
                new = update.kind.apply(request.bytes, old, update.operands[lane], flush);
                new
            });
            let value = at_lane(result, lane)?;
            self.changed |= (value ^ new) << (64 - 8 * request.bytes) != 0;
            (old[0].0[lane], old[1].0[lane]) = (value as u32, (value >> 32) as u32);
        }
        Ok(())
    }

    fn load_scalar(&mut self, address: u64, _coherent: bool, out: &mut [u32]) -> Outcome {
        if let Some(region) = self.accessor.region(address, 4 * out.len() as u64, Access::Read) {
            let words = region.words(address, out.len());
            out.iter_mut().zip(words).for_each(|(out, word)| *out = word.load(Acquire));
            return Ok(());
        }
        // Compilers round scalar loads up to a power of two, so only some of the bytes need to exist.
        let (mut bytes, size) = ([[0; 4]; 16], 4 * out.len());
        let mut outcome = self.accessor.read(address, &mut bytes.as_flattened_mut()[..size]);
        for (offset, byte) in (0..size as u64).zip(bytes.as_flattened_mut()) {
            if let Ok(value) = self.accessor.load(address.wrapping_add(offset), 1) {
                *byte = value as u8;
                outcome = if offset < 4 { Ok(()) } else { outcome };
            }
        }
        out.iter_mut().zip(bytes).for_each(|(out, word)| *out = u32::from_le_bytes(word));
        outcome.or_else(|error| stop(error, None))
    }

    fn await_stores(&mut self, _allowed: usize) -> Outcome {
        fence(SeqCst);
        Ok(())
    }

    fn invalidate(&mut self, _cache: Cache) {}

    fn note_clock_read(&mut self) {
        self.accessor.disband();
        self.changed = true;
    }
}
