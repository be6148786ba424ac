//! Every range of memory that CUDA knows of, in the one address space that host and devices share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use redden_device::Placement;

use crate::context::Context;
use crate::handles::{Handle, lock};
use crate::pool::Pool;
use crate::process;
use crate::status::{Result, Status};

/// By the address of their first byte.
static LIVE: Mutex<BTreeMap<u64, Arc<Allocation>>> = Mutex::new(BTreeMap::new());

/// The memory goes back to the device when the last reference goes, which a graph or a pool may hold.
pub struct Allocation {
    pub id: Handle,
    pub context: &'static Context,
    pub address: u64,
    pub size: usize,
    pub placement: Placement,
    pub origin: Origin,
    /// As the program gave them.
    pub flags: u32,
}

pub enum Origin {
    Allocated,
    Pool(Arc<Pool>),
    Registered {
        device_address: u64,
    },
    /// Variables of a module, which owns the memory.
    Module,
}

impl Allocation {
    pub fn new(
        context: &'static Context,
        size: usize,
        placement: Placement,
        origin: Origin,
        flags: u32,
    ) -> Result<Arc<Self>> {
        let attempt = || context.check(context.device.allocate(size, placement));
        let address = match attempt() {
            Err(Status::OUT_OF_MEMORY) if context.pools.trim() => attempt(),
            outcome => outcome,
        }?;
        Ok(Arc::new(Self { id: Handle::fresh(), context, address, size, placement, origin, flags }))
    }

    /// Makes the range known, and gives its address.
    pub fn publish(self: &Arc<Self>) -> u64 {
        if self.placement != Placement::Device {
            crate::services::share_host_memory();
        }
        let replaced = lock(&LIVE).insert(self.address, Arc::clone(self));
        if let (None, Origin::Pool(pool)) = (replaced, &self.origin) {
            pool.note_taken(self.size);
        }
        self.address
    }

    pub fn withdraw(&self) {
        let removed = lock(&LIVE).remove(&self.address);
        if let (Some(_), Origin::Pool(pool)) = (removed, &self.origin) {
            pool.note_returned(self.size);
        }
    }

    pub fn holds(&self, address: u64, length: usize) -> bool {
        let offset = address.checked_sub(self.address);
        offset.and_then(|offset| offset.checked_add(length as u64)).is_some_and(|end| end <= self.size as u64)
    }

    /// How kernels reach the byte that the host knows as `address`.
    pub fn device_address(&self, address: u64) -> u64 {
        match self.origin {
            Origin::Registered { device_address } => device_address + (address - self.address),
            Origin::Allocated | Origin::Pool(_) | Origin::Module => address,
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if process::is_exiting() {
            return;
        }
        let device = &self.context.device;
        // A failure is told, and a fault stays with the context for the next call to return.
        let _ = self.context.check(match self.origin {
            Origin::Allocated | Origin::Pool(_) => device.free(self.address, self.placement),
            Origin::Registered { .. } => device.unregister(self.address),
            Origin::Module => Ok(()),
        });
    }
}

pub fn containing(address: u64) -> Option<Arc<Allocation>> {
    overlapping(address, 1)
}

pub fn overlapping(address: u64, length: usize) -> Option<Arc<Allocation>> {
    let live = lock(&LIVE);
    let (_, last) = live.range(..address.saturating_add(length as u64)).next_back()?;
    (address < last.address + last.size as u64).then(|| Arc::clone(last))
}

pub fn starting_at(address: u64) -> Option<Arc<Allocation>> {
    lock(&LIVE).get(&address).cloned()
}

/// An empty allocation is the null pointer.
pub fn allocate(size: usize, placement: Placement, flags: u32) -> Result<u64> {
    let context = Context::current()?;
    if size == 0 {
        return Ok(0);
    }
    Ok(Allocation::new(context, size, placement, Origin::Allocated, flags)?.publish())
}

/// What `cudaFree` and its kin may be given, if `on_host` says which kin. HIP's take either sort.
pub fn freeable(address: u64, on_host: bool) -> Result<Arc<Allocation>> {
    starting_at(address)
        .filter(|found| matches!(found.origin, Origin::Allocated | Origin::Pool(_)))
        .filter(|found| (found.placement == Placement::Host) == on_host || crate::entry::is_hip_call())
        .ok_or(Status::INVALID_VALUE)
}

pub fn free(address: u64, on_host: bool) -> Result<()> {
    if process::is_exiting() || Context::current().map(|_| address == 0)? {
        return Ok(());
    }
    let allocation = freeable(address, on_host)?;
    allocation.context.synchronize()?;
    allocation.withdraw();
    Ok(())
}

pub fn release_all(context: &Context) {
    let owned: Vec<_> = lock(&LIVE).values().filter(|live| live.context.is(context)).cloned().collect();
    owned.iter().for_each(|allocation| allocation.withdraw());
}
