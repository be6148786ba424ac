//! Device code's view of memory.

use std::sync::Arc;

use crate::{Access, Memory, MemoryError, Region};

/// One thread's handle on a [`Memory`]. It remembers the regions it has met, and keeps them alive.
///
/// Loads acquire, stores release and updates are sequentially consistent.
pub struct Accessor<'m> {
    memory: &'m Memory,
    /// Sorted by base address.
    known: Vec<(u64, Arc<Region>)>,
    latest: usize,
}

impl<'m> Accessor<'m> {
    pub(crate) fn new(memory: &'m Memory) -> Self {
        Self { memory, known: Vec::new(), latest: 0 }
    }

    pub fn memory(&self) -> &'m Memory {
        self.memory
    }

    /// The one region that holds the whole range and allows the access, if there is one. This is the fast
    /// path for many nearby accesses; the other methods explain a `None`, or cross into adjacent regions.
    #[inline]
    pub fn region(&mut self, address: u64, size: u64, access: Access) -> Option<&Region> {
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
