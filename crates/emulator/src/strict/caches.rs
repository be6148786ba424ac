//! The caches that hardware does not keep coherent, modelled so that a read really can be stale.
//!
//! A stale read is not a fault in itself, since a race may be harmless. It shows as a wrong result, or as a
//! wait that never ends.

use std::ops::Range;

use redden_memory::{Access, MemoryError};

use super::stores::{Store, StoreQueue, extent};
use crate::execute::Outcome;
use crate::execute::global::{Direct, Port, Request, Update, at_lane};
use crate::isa::{Bypass, Cache, Row, each_lane};

const LINE: u64 = 128;

#[derive(Clone)]
struct Line {
    /// The part of the line that lies within one allocation.
    addresses: Range<u64>,
    generation: u64,
    bytes: [u8; LINE as usize],
}

/// A direct-mapped cache.
struct Level {
    /// For each set, one more than its position in `lines`. Lines are made as needed, to keep launches cheap.
    sets: Vec<u16>,
    lines: Vec<Line>,
    /// Lines of earlier generations are invalid.
    generation: u64,
}

impl Level {
    fn new(bytes: u64) -> Self {
        Self { sets: vec![0; (bytes / LINE) as usize], lines: Vec::new(), generation: 0 }
    }

    /// Hashed, so that arrays with the same alignment do not evict each other in step.
    fn set(&self, address: u64) -> usize {
        ((address / LINE).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (self.sets.len() - 1)
    }

    fn find(&self, address: u64) -> Option<usize> {
        let index = usize::from(self.sets[self.set(address)].checked_sub(1)?);
        let line = &self.lines[index];
        (line.generation == self.generation && line.addresses.contains(&address)).then_some(index)
    }

    fn insert(&mut self, line: Line) -> usize {
        let set = self.set(line.addresses.start);
        let line = Line { generation: self.generation, ..line };
        match self.sets[set].checked_sub(1) {
            Some(index) => self.lines[usize::from(index)] = line,
            None => {
                self.lines.push(line);
                self.sets[set] = self.lines.len() as u16;
            }
        }
        usize::from(self.sets[set] - 1)
    }

    fn evict(&mut self, address: u64) {
        if let Some(index) = self.sets[self.set(address)].checked_sub(1) {
            let line = &mut self.lines[usize::from(index)];
            if line.addresses.start / LINE == address / LINE {
                line.addresses = 0..0;
            }
        }
    }
}

/// The caches of one work-group processor.
pub struct Caches {
    /// One for each compute unit, and the scalar cache.
    first: [Level; 3],
    second: Level,
    wgp_mode: bool,
}

const SCALAR: usize = 2;

impl Caches {
    pub fn new(wgp_mode: bool) -> Self {
        Self {
            first: [32 << 10, 32 << 10, 16 << 10].map(Level::new),
            second: Level::new(128 << 10),
            wgp_mode,
        }
    }

    pub fn unit_of(&self, wave: usize) -> usize {
        if self.wgp_mode { wave % 2 } else { 0 }
    }
}

/// Global memory as one wave sees it.
pub struct Cached<'a, 'm> {
    pub memory: &'a mut Direct<'m>,
    pub caches: &'a mut Caches,
    pub unit: usize,
    pub stores: &'a mut StoreQueue,
    pub stale_read: &'a mut Option<u64>,
}

impl Cached<'_, '_> {
    /// The line of a first-level cache that holds `address`, fetched if need be.
    fn line(&mut self, level: usize, address: u64) -> Option<&Line> {
        let Caches { first, second, .. } = &mut *self.caches;
        let first = &mut first[level];
        let index = match (first.find(address), second.find(address).filter(|_| level != SCALAR)) {
            (Some(index), _) => index,
            (None, Some(index)) => first.insert(second.lines[index].clone()),
            (None, None) => {
                let allocation = self.memory.accessor.region(address, 1, Access::Read)?.range();
                let base = address - address % LINE;
                let addresses = base.max(allocation.start)..base.saturating_add(LINE).min(allocation.end);
                let mut bytes = [0; LINE as usize];
                let part = (addresses.start - base) as usize..(addresses.end - base) as usize;
                self.memory.accessor.read(addresses.start, &mut bytes[part]).ok()?;
                let line = Line { addresses, generation: 0, bytes };
                if level != SCALAR {
                    second.insert(line.clone());
                }
                first.insert(line)
            }
        };
        Some(&first.lines[index])
    }

    /// Replaces a value just read from memory by the cached one. A value that straddles lines stays fresh.
    fn overlay(&mut self, level: usize, address: u64, size: u32, value: &mut u32) {
        let Some(line) =
            self.line(level, address).filter(|line| address + u64::from(size) <= line.addresses.end)
        else {
            return;
        };
        let bytes = &line.bytes[(address % LINE) as usize..][..size as usize];
        let cached = match bytes.try_into() {
            Ok(word) => u32::from_le_bytes(word),
            Err(_) => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)),
        };
        if std::mem::replace(value, cached) != cached {
            *self.stale_read = Some(address);
        }
    }

    /// Whatever goes past a cache drops its copy.
    fn evict(&mut self, request: &Request, bypass: Bypass) {
        let mut previous = u64::MAX;
        for lane in each_lane(request.lanes) {
            for address in
                [request.addresses[lane], request.addresses[lane].wrapping_add(u64::from(request.bytes) - 1)]
            {
                if std::mem::replace(&mut previous, address / LINE) != address / LINE {
                    self.caches.first[self.unit].evict(address);
                    if bypass == Bypass::Both {
                        self.caches.second.evict(address);
                    }
                }
            }
        }
    }

    fn commit(&mut self, store: &Store) -> Outcome {
        self.evict(&store.request, Bypass::Both);
        self.memory.store(&store.request, store.rows())
    }

    fn drain(&mut self, allowed: usize) -> Outcome {
        while let Some(store) = self.stores.pop_beyond(allowed) {
            self.commit(&store)?;
        }
        Ok(())
    }

    /// Every store arrives by the end of its wave's next turn.
    pub fn let_stores_age(&mut self, at_barrier: bool) -> Outcome {
        let young = self.stores.age();
        self.drain(young)?;
        self.memory.changed |= young > 0;
        if !at_barrier && let Some(store) = self.stores.pop_overtaking() {
            self.commit(&store)?;
        }
        Ok(())
    }

    /// A delayed store must fault where it is issued.
    fn check_writable(&mut self, request: &Request) -> Outcome {
        let all = extent(request);
        if self.memory.accessor.region(all.start, all.end - all.start, Access::Write).is_some() {
            return Ok(());
        }
        for lane in each_lane(request.lanes) {
            let (address, size) = (request.addresses[lane], u64::from(request.bytes));
            if (0..size)
                .any(|i| self.memory.accessor.region(address.wrapping_add(i), 1, Access::Write).is_none())
            {
                // The write fails as a whole, with the right reason.
                let result: Result<(), MemoryError> =
                    self.memory.accessor.write(address, &[0; 16][..size as usize]);
                at_lane(result, lane)?;
            }
        }
        Ok(())
    }
}

impl Port for Cached<'_, '_> {
    fn load(&mut self, request: &Request, rows: &mut [Row]) -> Outcome {
        self.drain(self.stores.independent_of(request))?;
        self.memory.load(request, rows)?;
        if request.bypass != Bypass::None {
            self.evict(request, request.bypass);
            *self.stale_read = None;
        }
        if request.bypass == Bypass::Both {
            return Ok(());
        }
        for lane in each_lane(request.lanes) {
            for (row, address) in rows.iter_mut().zip((request.addresses[lane]..).step_by(4)) {
                self.overlay(self.unit, address, request.bytes.min(4), &mut row.0[lane]);
            }
        }
        Ok(())
    }

    fn store(&mut self, request: &Request, rows: &[Row]) -> Outcome {
        // Within one compute unit, memory operations stay in order and compilers emit no waits for them.
        if !self.caches.wgp_mode || request.lanes == 0 {
            self.evict(request, Bypass::Both);
            return self.memory.store(request, rows);
        }
        self.check_writable(request)?;
        self.stores.push(request, rows);
        self.drain(StoreQueue::CAPACITY)
    }

    fn update(&mut self, request: &Request, update: &Update, old: &mut [Row; 2]) -> Outcome {
        self.drain(self.stores.independent_of(request))?;
        self.evict(request, Bypass::Both);
        *self.stale_read = None;
        self.memory.update(request, update, old)
    }

    fn load_scalar(&mut self, address: u64, coherent: bool, words: &mut [u32]) -> Outcome {
        self.memory.load_scalar(address, coherent, words)?;
        for (word, offset) in words.iter_mut().zip((0..).step_by(4)) {
            if coherent {
                self.caches.first[SCALAR].evict(address.wrapping_add(offset));
            } else {
                self.overlay(SCALAR, address.wrapping_add(offset), 4, word);
            }
        }
        Ok(())
    }

    fn await_stores(&mut self, allowed: usize) -> Outcome {
        self.drain(allowed)?;
        self.memory.await_stores(allowed)
    }

    fn invalidate(&mut self, cache: Cache) {
        let level = match cache {
            Cache::Within(Bypass::None) => return,
            Cache::Within(Bypass::Both) => {
                return [Cache::L1, Cache::L0].into_iter().for_each(|it| self.invalidate(it));
            }
            Cache::L0 | Cache::Within(Bypass::First) => &mut self.caches.first[self.unit],
            Cache::L1 => &mut self.caches.second,
            Cache::Scalar => &mut self.caches.first[SCALAR],
        };
        level.generation += 1;
    }

    fn note_clock_read(&mut self) {
        self.memory.note_clock_read();
    }
}
