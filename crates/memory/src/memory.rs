//! The address space: allocation, and the host's view of it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::{Access, Accessor, MemoryError, Region};

/// The unit in which on-demand memory appears.
pub const PAGE_SIZE: u64 = 4096;

/// Gives the first contents of the on-demand page at an address. It must depend on the address alone.
pub type PageFiller = Arc<dyn Fn(u64, &mut [u8]) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Demand {
    addresses: Range<u64>,
    budget: u64,
    used: u64,
    pub fill: PageFiller,
}

#[derive(Default)]
pub(crate) struct Map {
    pub regions: BTreeMap<u64, Arc<Region>>,
    pub demand: Option<Demand>,
}

impl Map {
    fn find(&self, address: u64) -> Option<&Arc<Region>> {
        self.regions
            .range(..=address)
            .next_back()
            .map(|(_, region)| region)
            .filter(|r| r.contains(address, 1))
    }

    fn is_free(&self, address: u64, size: u64) -> bool {
        address.checked_add(size.max(1)).is_some_and(|end| {
            self.regions
                .range(..end)
                .next_back()
                .is_none_or(|(&base, r)| base != address && r.range().end <= address)
        })
    }

    fn insert(&mut self, region: Region) -> Arc<Region> {
        let region = Arc::new(region);
        self.regions.insert(region.range().start, region.clone());
        region
    }
}

/// A device address space. Every method may be called from any thread, also while kernels run.
#[derive(Default)]
pub struct Memory {
    map: RwLock<Map>,
    tracked: bool,
    has_aliases: AtomicBool,
}

impl Memory {
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty memory that records which bytes device code writes: see [`Memory::written`].
    pub fn recording() -> Self {
        Self { tracked: true, ..Self::default() }
    }

    // A panic cannot leave the map half updated, so poisoning carries no information.
    pub(crate) fn map(&self) -> RwLockReadGuard<'_, Map> {
        self.map.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn map_mut(&self) -> RwLockWriteGuard<'_, Map> {
        self.map.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Allocates zeroed memory, aligned to 512 bytes or more, whose device address is also its host address.
    pub fn allocate(&self, size: u64) -> Result<u64, MemoryError> {
        // The host's choice may collide with a region that is backed elsewhere. Holding on to it forces another.
        let mut collided = Vec::new();
        while collided.len() < 1 << 16 {
            let region = Region::identity(size, self.tracked)?;
            let mut map = self.map_mut();
            if map.is_free(region.range().start, size) {
                return Ok(map.insert(region).range().start);
            }
            collided.push(region);
        }
        Err(MemoryError::OutOfMemory { size })
    }

    /// Allocates zeroed memory at a chosen device address, which the host cannot dereference.
    pub fn allocate_at(&self, address: u64, size: u64) -> Result<(), MemoryError> {
        let mut map = self.map_mut();
        if !map.is_free(address, size) {
            return Err(MemoryError::Overlap { address, size });
        }
        map.insert(Region::private(address, size, self.tracked)?);
        Ok(())
    }

    /// Makes host memory accessible to the device at its own address, until [`Memory::free`].
    ///
    /// # Safety
    /// The range must stay readable, and writable unless `read_only`, until it has been freed here and every
    /// [`Accessor`] made before then has been dropped. Host writes must not be asked of a read-only range.
    pub unsafe fn register(&self, host: *mut u8, size: u64, read_only: bool) -> Result<u64, MemoryError> {
        let address = host.addr() as u64;
        let mut map = self.map_mut();
        if !map.is_free(address, size) {
            return Err(MemoryError::Overlap { address, size });
        }
        // SAFETY: the caller's promise.
        map.insert(unsafe { Region::foreign(host, size, self.tracked) }).set_read_only(read_only);
        Ok(address)
    }

    /// Removes the region that starts at `address`. Its bytes outlive any kernel that is still using them.
    pub fn free(&self, address: u64) -> Result<(), MemoryError> {
        self.map_mut().regions.remove(&address).map(drop).ok_or(MemoryError::NotAllocated { address })
    }

    /// Forbids or allows device writes to the region that starts at `address`. The host can always write.
    pub fn set_read_only(&self, address: u64, read_only: bool) -> Result<(), MemoryError> {
        let map = self.map();
        map.regions.get(&address).ok_or(MemoryError::NotAllocated { address })?.set_read_only(read_only);
        Ok(())
    }

    /// Says that the region that starts at `address` stands for the host's memory: see [`Region::is_remote`].
    pub fn set_remote(&self, address: u64) -> Result<(), MemoryError> {
        self.map()
            .regions
            .get(&address)
            .map(|region| region.set_remote(true))
            .ok_or(MemoryError::NotAllocated { address })
    }

    /// Says that some bytes have two addresses from now on.
    pub fn note_alias(&self) {
        self.has_aliases.store(true, Relaxed);
    }

    pub fn has_aliases(&self) -> bool {
        self.has_aliases.load(Relaxed)
    }

    /// Backs each page of `addresses` when it is first touched, up to `budget` bytes in all.
    /// A page that is partly covered by an allocation never appears.
    pub fn back_on_demand(&self, addresses: Range<u64>, budget: u64, fill: PageFiller) {
        self.map_mut().demand = Some(Demand { addresses, budget, used: 0, fill });
    }

    /// The extent of the region that holds `address`.
    pub fn allocation(&self, address: u64) -> Option<Range<u64>> {
        self.map().find(address).map(|region| region.range())
    }

    /// Whether an address lies so near a region that a GPU, which maps memory in large pages, would
    /// probably let it be read. Some programs fetch a row beyond an array and then ignore it.
    pub fn is_near_allocation(&self, address: u64) -> bool {
        const MARGIN: u64 = 64 << 10;
        let map = self.map();
        let last = map.regions.range(..address.saturating_add(MARGIN)).next_back();
        last.is_some_and(|(_, region)| address < region.range().end.saturating_add(MARGIN))
    }

    /// Every region in order of address, on-demand pages included.
    pub fn allocations(&self) -> Vec<Range<u64>> {
        self.map().regions.values().map(|region| region.range()).collect()
    }

    /// A handle for one thread of device code, to be kept no longer than a launch.
    pub fn accessor(&self) -> Accessor<'_> {
        Accessor::new(self)
    }

    /// The region that holds `address`, made now if it is an on-demand page.
    pub(crate) fn resolve(&self, address: u64) -> Result<Option<Arc<Region>>, MemoryError> {
        let fill = {
            let map = self.map();
            match (map.find(address), &map.demand) {
                (None, Some(demand)) if demand.addresses.contains(&address) => demand.fill.clone(),
                (found, _) => return Ok(found.cloned()),
            }
        };
        let base = address - address % PAGE_SIZE;
        let mut contents = [0; PAGE_SIZE as usize];
        fill(base, &mut contents);

        let mut map = self.map_mut();
        if !map.is_free(base, PAGE_SIZE) {
            return Ok(map.find(address).cloned());
        }
        if let Some(demand) = &mut map.demand {
            if demand.used + PAGE_SIZE > demand.budget {
                return Err(MemoryError::OverBudget { address, budget: demand.budget });
            }
            demand.used += PAGE_SIZE;
        }
        let mut page = Region::private(base, PAGE_SIZE, self.tracked)?;
        page.on_demand = true;
        page.write(base, &contents);
        Ok(Some(map.insert(page)))
    }

    /// The adjacent regions that cover a range, each with its share as offsets from `address`.
    pub(crate) fn cover(&self, address: u64, size: u64, access: Access) -> Result<Vec<Piece>, MemoryError> {
        let unmapped = MemoryError::Unmapped { address, size, access };
        let end = address.checked_add(size).ok_or(unmapped.clone())?;
        let (mut pieces, mut next) = (Vec::new(), address);
        while next < end {
            let region = self.resolve(next)?.ok_or(unmapped.clone())?;
            let stop = region.range().end.min(end);
            pieces.push((region, (next - address) as usize..(stop - address) as usize));
            next = stop;
        }
        Ok(pieces)
    }

    /// A read by the host.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        for (region, part) in self.cover(address, bytes.len() as u64, Access::Read)? {
            region.read(address + part.start as u64, &mut bytes[part]);
        }
        Ok(())
    }

    /// A write by the host: all or nothing, allowed in read-only regions, and not recorded.
    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        for (region, part) in self.cover(address, bytes.len() as u64, Access::Write)? {
            region.write(address + part.start as u64, &bytes[part]);
        }
        Ok(())
    }

    /// The same regions at the same device addresses, with private backing. The copy records device writes,
    /// starting from none, and shares the source of on-demand pages.
    pub fn copy(&self) -> Result<Memory, MemoryError> {
        let source = self.map();
        let mut map = Map { regions: BTreeMap::new(), demand: source.demand.clone() };
        let mut buffer = [0; PAGE_SIZE as usize];
        for region in source.regions.values() {
            let Range { start, end } = region.range();
            let mut twin = Region::private(start, end - start, true)?;
            twin.set_remote(region.is_remote());
            twin.on_demand = region.on_demand;
            twin.set_read_only(region.is_read_only());
            for address in (start..end).step_by(buffer.len()) {
                let chunk = &mut buffer[..(end - address).min(PAGE_SIZE) as usize];
                region.read(address, chunk);
                // Leaving zero pages untouched keeps the copy of a large, unused allocation free.
                if chunk.iter().fold(0, |bits, byte| bits | byte) != 0 {
                    twin.write(address, chunk);
                }
            }
            map.insert(twin);
        }
        Ok(Memory { map: RwLock::new(map), tracked: true, has_aliases: false.into() })
    }

    /// The bytes that device code wrote, in order, if this memory is a copy or [`Memory::recording`].
    pub fn written(&self) -> Vec<Range<u64>> {
        let mut ranges = Vec::new();
        self.map().regions.values().for_each(|region| region.collect_written(&mut ranges));
        ranges
    }
}

type Piece = (Arc<Region>, Range<usize>);
