//! The memories with 32-bit addresses: a work-group's LDS and a wave's scratch.

use super::{Outcome, stop};
use crate::FaultKind;
use crate::isa::{LANES, Row, each_lane};
use redden_random::mix;

/// What registers and local memories hold before they are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    Zero,
    /// Differs from zero in every byte, and from place to place.
    Noise(u64),
}

impl Fill {
    pub fn word(self, place: usize) -> u32 {
        match self {
            Self::Zero => 0,
            Self::Noise(seed) => mix(seed.wrapping_add(place as u64)) as u32 | 0x0101_0101,
        }
    }

    pub fn row(self, index: usize) -> Row {
        Row::from_fn(|lane| self.word(index * LANES + lane))
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Lds {
    /// Counts atomics that changed something, so that taking and releasing a lock leaves a trace.
    updates: u64,
    /// As much as hardware allocates. All of it can be read.
    bytes: Vec<u8>,
    /// As much as was asked for.
    size: u32,
    /// Where writes must end.
    writable: u32,
}

impl Lds {
    const GRANULE: u32 = 1024;

    pub fn new(size: u32, strict: bool, fill: Fill) -> Self {
        let allocated = size.next_multiple_of(Self::GRANULE);
        let bytes = (0..allocated as usize / 4).flat_map(|place| fill.word(place).to_le_bytes()).collect();
        Self { updates: 0, bytes, size, writable: if strict { size } else { allocated } }
    }

    pub fn reset_to(&mut self, fresh: &Self) {
        self.bytes.copy_from_slice(&fresh.bytes);
    }

    #[cold]
    fn out_of_range<T>(&self, address: u32, lane: usize) -> Outcome<T> {
        stop(FaultKind::LdsOutOfRange { address, size: self.size }, Some(lane))
    }

    /// Loads the chosen lanes of `rows`. Less than a word is zero-extended.
    #[inline]
    pub fn load(&self, addresses: &Row, lanes: u32, bytes: u32, rows: &mut [Row]) -> Outcome {
        match bytes {
            1 => self.gather::<1>(addresses, lanes, rows),
            2 => self.gather::<2>(addresses, lanes, rows),
            4 => self.gather::<4>(addresses, lanes, rows),
            8 => self.gather::<8>(addresses, lanes, rows),
            12 => self.gather::<12>(addresses, lanes, rows),
            _ => self.gather::<16>(addresses, lanes, rows),
        }
    }

    fn gather<const BYTES: usize>(&self, addresses: &Row, lanes: u32, rows: &mut [Row]) -> Outcome {
        let rows = &mut rows[..BYTES.div_ceil(4)];
        for lane in each_lane(lanes) {
            let address = addresses.0[lane];
            let Some(bytes) = self.bytes.get(address as usize..address as usize + BYTES) else {
                return self.out_of_range(address, lane);
            };
            for (row, chunk) in rows.iter_mut().zip(bytes.chunks(4)) {
                let mut word = [0; 4];
                word[..BYTES.min(4)].copy_from_slice(chunk);
                row.0[lane] = u32::from_le_bytes(word);
            }
        }
        Ok(())
    }

    #[inline]
    pub fn store(&mut self, addresses: &Row, lanes: u32, bytes: u32, rows: &[Row]) -> Outcome {
        match bytes {
            1 => self.scatter::<1>(addresses, lanes, rows),
            2 => self.scatter::<2>(addresses, lanes, rows),
            4 => self.scatter::<4>(addresses, lanes, rows),
            8 => self.scatter::<8>(addresses, lanes, rows),
            12 => self.scatter::<12>(addresses, lanes, rows),
            _ => self.scatter::<16>(addresses, lanes, rows),
        }
    }

    fn scatter<const BYTES: usize>(&mut self, addresses: &Row, lanes: u32, rows: &[Row]) -> Outcome {
        let (rows, writable) = (&rows[..BYTES.div_ceil(4)], &mut self.bytes[..self.writable as usize]);
        for lane in each_lane(lanes) {
            let address = addresses.0[lane];
            let Some(bytes) = writable.get_mut(address as usize..address as usize + BYTES) else {
                return self.out_of_range(address, lane);
            };
            for (row, chunk) in rows.iter().zip(bytes.chunks_mut(4)) {
                chunk.copy_from_slice(&row.0[lane].to_le_bytes()[..BYTES.min(4)]);
            }
        }
        Ok(())
    }

    /// Replaces a word or a double word, and returns the old value.
    pub fn update(
        &mut self,
        address: u32,
        lane: usize,
        size: u32,
        change: impl Fn(u64) -> u64,
    ) -> Outcome<u64> {
        if !address.is_multiple_of(size) {
            let error = redden_memory::MemoryError::Misaligned { address: address.into(), size: size.into() };
            return stop(error, Some(lane));
        }
        if address.saturating_add(size) > self.writable {
            return self.out_of_range(address, lane);
        }
        let words = self.bytes[address as usize..][..size as usize].as_chunks_mut::<4>().0;
        let old =
            words.iter().rev().fold(0, |value, word| value << 32 | u64::from(u32::from_le_bytes(*word)));
        let new = change(old);
        self.updates += u64::from((old ^ new) << (64 - 8 * size) != 0);
        for (word, shift) in words.iter_mut().zip([0, 32]) {
            *word = ((new >> shift) as u32).to_le_bytes();
        }
        Ok(old)
    }
}

/// Each thread's private memory, interleaved by words as on hardware. It grows as it is touched.
#[derive(Clone, PartialEq, Eq)]
pub struct Scratch {
    rows: Vec<Row>,
    size: u32,
    fill: Fill,
}

impl Scratch {
    pub fn new(size: u32, fill: Fill) -> Self {
        Self { rows: Vec::new(), size, fill }
    }

    pub fn reset(&mut self) {
        self.rows.clear();
    }

    /// The rows from `address` up to `bytes` after it.
    #[inline]
    fn reach(&mut self, address: u32, bytes: u32, lane: usize) -> Outcome<&mut [Row]> {
        let end = (address as usize + bytes as usize).div_ceil(4);
        if end > self.rows.len() {
            if end > self.size.div_ceil(4) as usize {
                return stop(FaultKind::ScratchOverflow { address, size: self.size }, Some(lane));
            }
            let fill = self.fill;
            self.rows.extend((self.rows.len()..end).map(|index| fill.row(1024 + index)));
        }
        Ok(&mut self.rows[address as usize / 4..end])
    }

    /// The rows of an aligned access that has the same address in all the chosen lanes, as a spill has.
    #[inline(always)]
    fn shared_address(addresses: &Row, lanes: u32, bytes: u32) -> Option<(u32, usize)> {
        let first = each_lane(lanes).next()?;
        let address = addresses.0[first];
        let differing = (0..LANES).fold(0, |set, lane| set | u32::from(addresses.0[lane] != address) << lane);
        (differing & lanes == 0 && (address | bytes).is_multiple_of(4)).then_some((address, first))
    }

    #[inline(always)]
    pub fn load(&mut self, addresses: &Row, lanes: u32, bytes: u32, rows: &mut [Row]) -> Outcome {
        let Some((address, lane)) = Self::shared_address(addresses, lanes, bytes) else {
            return self.gather(addresses, lanes, bytes, rows);
        };
        for (row, stored) in rows.iter_mut().zip(self.reach(address, bytes, lane)?) {
            row.merge(stored, lanes, u32::MAX);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn store(&mut self, addresses: &Row, lanes: u32, bytes: u32, rows: &[Row]) -> Outcome {
        let Some((address, lane)) = Self::shared_address(addresses, lanes, bytes) else {
            return self.scatter(addresses, lanes, bytes, rows);
        };
        for (row, stored) in rows.iter().zip(self.reach(address, bytes, lane)?) {
            stored.merge(row, lanes, u32::MAX);
        }
        Ok(())
    }

    #[inline(never)]
    pub fn gather(&mut self, addresses: &Row, lanes: u32, bytes: u32, rows: &mut [Row]) -> Outcome {
        let mask = u32::MAX >> (32 - 8 * bytes.min(4));
        for lane in each_lane(lanes) {
            let (stored, shift) = (self.reach(addresses.0[lane], bytes, lane)?, addresses.0[lane] % 4 * 8);
            for (index, row) in rows.iter_mut().enumerate() {
                let word = |index: usize| stored.get(index).map_or(0, |row| u64::from(row.0[lane]));
                row.0[lane] = ((word(index) | word(index + 1) << 32) >> shift) as u32 & mask;
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn scatter(&mut self, addresses: &Row, lanes: u32, bytes: u32, rows: &[Row]) -> Outcome {
        for lane in each_lane(lanes) {
            let (stored, shift) = (self.reach(addresses.0[lane], bytes, lane)?, addresses.0[lane] % 4 * 8);
            let mask = u64::MAX >> (64 - 8 * bytes.min(4)) << shift;
            for (index, row) in rows.iter().enumerate() {
                let value = u64::from(row.0[lane]) << shift;
                for (stored, half) in stored[index..].iter_mut().zip([0, 32]) {
                    stored.0[lane] ^= (stored.0[lane] ^ (value >> half) as u32) & (mask >> half) as u32;
                }
            }
        }
        Ok(())
    }
}
