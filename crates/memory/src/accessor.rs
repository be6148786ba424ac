//! Device code's view of memory.

use std::ops::Range;
use std::sync::Arc;

use crate::cohort::{Cohort, MOST_STORES, Store};
use crate::{Access, Memory, MemoryError, Region};

/// One thread's handle on a [`Memory`]. It remembers the regions it has met, and keeps them alive.
///
/// Loads acquire, stores release and updates are sequentially consistent.
pub struct Accessor<'m> {
    memory: &'m Memory,
    /// Sorted by base address.
    known: Vec<(u64, Arc<Region>)>,
    latest: usize,
    cohort: Option<&'m Cohort<'m>>,
    /// The running block's stores that have not arrived, and a range that takes them all in.
    held: Vec<Store>,
    held_within: Range<u64>,
}

impl<'m> Accessor<'m> {
    pub(crate) fn new(memory: &'m Memory) -> Self {
        Self { memory, known: Vec::new(), latest: 0, cohort: None, held: Vec::new(), held_within: 0..0 }
    }

    pub fn memory(&self) -> &'m Memory {
        self.memory
    }

    /// The one region that holds the whole range and allows the access, if there is one. This is the fast
    /// path for many nearby accesses; the other methods explain a `None`, or cross into adjacent regions.
    #[inline]
    pub fn region(&mut self, address: u64, size: u64, access: Access) -> Option<&Region> {
        if !self.held.is_empty() {
            self.show_own_stores(address, size);
        }
        self.find(address, size, access)
    }

    #[inline]
    fn find(&mut self, address: u64, size: u64, access: Access) -> Option<&Region> {
        if !self.known.get(self.latest).is_some_and(|(_, region)| region.contains(address, 1)) {
            self.latest = self.search(address)?;
        }
        let region = &*self.known[self.latest].1;
        (region.contains(address, size) && (access == Access::Read || !region.is_read_only()))
            .then_some(region)
    }

    fn search(&mut self, address: u64) -> Option<usize> {
        let after = self.known.partition_point(|&(base, _)| base <= address);
        if after > 0 && self.known[after - 1].1.contains(address, 1) {
            return Some(after - 1);
        }
        let region = self.memory.resolve(address).ok()??;
        let base = region.range().start;
        let index = self.known.partition_point(|&(other, _)| other <= base);
        // Whatever we knew between the new base and the address has been freed since.
        self.known.splice(index..after, [(base, region)]);
        Some(index)
    }

    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        match self.region(address, bytes.len() as u64, Access::Read) {
            Some(region) => region.read(address, bytes),
            None => self.memory.read(address, bytes)?,
        }
        Ok(())
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        let size = bytes.len() as u64;
        if let Some(region) = self.region(address, size, Access::Write) {
            region.write(address, bytes);
            region.mark_written(address, size);
            return Ok(());
        }
        let pieces = self.memory.cover(address, size, Access::Write)?;
        if pieces.iter().any(|(region, _)| region.is_read_only()) {
            return Err(MemoryError::ReadOnly { address, size });
        }
        for (region, part) in pieces {
            region.mark_written(address + part.start as u64, part.len() as u64);
            region.write(address + part.start as u64, &bytes[part]);
        }
        Ok(())
    }

    /// Reads a little-endian integer of 1, 2, 4 or 8 bytes, indivisibly if it is aligned.
    #[inline]
    pub fn load(&mut self, address: u64, size: u64) -> Result<u64, MemoryError> {
        if let Some(region) = self.region(address, size, Access::Read) {
            return Ok(region.load(address, size));
        }
        let mut bytes = [0; 8];
        self.read(address, &mut bytes[..size as usize])?;
        Ok(u64::from_le_bytes(bytes))
    }

    /// Writes the low 1, 2, 4 or 8 bytes of `value`, indivisibly if they are aligned.
    #[inline]
    pub fn store(&mut self, address: u64, size: u64, value: u64) -> Result<(), MemoryError> {
        match self.region(address, size, Access::Write) {
            Some(region) => region.store(address, size, value),
            None => self.write(address, &value.to_le_bytes()[..size as usize])?,
        }
        Ok(())
    }

    /// Atomically replaces an aligned integer of 1, 2, 4 or 8 bytes, and returns its old value.
    /// `change` may be called more than once.
    pub fn update(
        &mut self,
        address: u64,
        size: u64,
        change: impl FnMut(u64) -> u64,
    ) -> Result<u64, MemoryError> {
        self.disband();
        if !address.is_multiple_of(size) {
            return Err(MemoryError::Misaligned { address, size });
        }
        if let Some(region) = self.region(address, size, Access::Write) {
            return Ok(region.update(address, size, change));
        }
        Err(match self.memory.resolve(address)? {
            Some(region) if region.is_read_only() => MemoryError::ReadOnly { address, size },
            _ => MemoryError::Unmapped { address, size, access: Access::Write },
        })
    }
}

/// Holding stores back for a [`Cohort`].
impl<'m> Accessor<'m> {
    #[must_use]
    pub fn in_cohort(mut self, cohort: Option<&'m Cohort<'m>>) -> Self {
        self.cohort = cohort;
        self
    }

    #[inline]
    pub fn holds_stores(&self) -> bool {
        self.cohort.is_some()
    }

    /// Holds back a store of the low bytes of `value`. If it says no, the caller makes the store.
    pub fn hold(&mut self, address: u64, size: u8, value: u128) -> bool {
        let is_open = self.cohort.is_some_and(Cohort::is_open) && self.held.len() < MOST_STORES;
        if !is_open || self.find(address, size.into(), Access::Write).is_none() {
            self.disband();
            return false;
        }
        let (end, all) = (address + u64::from(size), &self.held_within);
        self.held_within =
            if self.held.is_empty() { address..end } else { all.start.min(address)..all.end.max(end) };
        self.held.push(Store { address, size, bytes: value.to_le_bytes() });
        true
    }

    pub fn end_block(&mut self) {
        if let Some(cohort) = self.cohort.filter(|_| !self.held.is_empty()) {
            cohort.take(&mut self.held, false);
        }
    }

    /// For any sign that blocks wait for one another, or for the host.
    #[inline]
    pub fn disband(&mut self) {
        if let Some(cohort) = self.cohort.take() {
            cohort.take(&mut self.held, true);
        }
    }

    /// A block sees its own stores. Whoever asks for a region may touch any of it.
    #[cold]
    fn show_own_stores(&mut self, address: u64, size: u64) {
        let held = self.held_within.clone();
        let touched = self.find(address, size, Access::Read).map(Region::range);
        if touched.is_none_or(|touched| touched.start < held.end && held.start < touched.end) {
            let mut stores = std::mem::take(&mut self.held);
            self.make(&mut stores);
            self.held = stores;
        }
    }

    pub(crate) fn make(&mut self, stores: &mut Vec<Store>) {
        for Store { address, size, bytes } in stores.drain(..) {
            // Each was checked when it was held.
            _ = match size {
                ..=8 => self.store(address, size.into(), u128::from_le_bytes(bytes) as u64),
                _ => self.write(address, &bytes[..size.into()]),
            };
        }
    }
}

impl Drop for Accessor<'_> {
    fn drop(&mut self) {
        self.end_block();
    }
}
