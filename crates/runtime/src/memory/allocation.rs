//! Every range of memory that CUDA knows of, in the one address space that host and devices share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use redden_abi::Handle;
use redden_device::Placement;

use super::pool::Pool;
use crate::context::{Context, share_host_memory};
use crate::handles::{self, lock};
use crate::process::lifecycle;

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
    /// One mapping of virtual memory, which `mapping` owns.
    Mapped,
    /// Another process's.
    Opened,
}

impl Allocation {
    pub fn new(
        context: &'static Context,
        address: u64,
        size: usize,
        placement: Placement,
        origin: Origin,
        flags: u32,
    ) -> Arc<Self> {
        Arc::new(Self { id: handles::fresh(), context, address, size, placement, origin, flags })
    }

    /// Makes the range known, and gives its address.
    pub fn publish(self: &Arc<Self>) -> u64 {
        if self.placement != Placement::Device {
            share_host_memory();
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

    /// Mappings that lie end to end count as one.
    pub fn holds(&self, address: u64, length: usize) -> bool {
        let Some(end) = address.checked_add(length as u64).filter(|_| address >= self.address) else {
            return false;
        };
        let mut reached = self.address + self.size as u64;
        while reached < end && matches!(self.origin, Origin::Mapped) {
            let Some(next) = starting_at(reached).filter(|next| matches!(next.origin, Origin::Mapped)) else {
                break;
            };
            reached += next.size as u64;
        }
        end <= reached
    }

    /// How kernels reach the byte that the host knows as `address`.
    pub fn device_address(&self, address: u64) -> u64 {
        match self.origin {
            Origin::Registered { device_address } => device_address + (address - self.address),
            _ => address,
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if lifecycle::is_exiting() {
            return;
        }
        let device = &self.context.device;
        // A failure is told, and a fault stays with the context for the next call to return.
        let _ = self.context.check(match self.origin {
            Origin::Allocated | Origin::Pool(_) => device.free(self.address, self.placement),
            Origin::Registered { .. } => device.unregister(self.address),
            Origin::Opened => device.sharing().map_or(Ok(()), |sharing| sharing.close(self.address)),
            Origin::Module | Origin::Mapped => Ok(()),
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

pub fn release_all(context: &Context) {
    // Virtual memory belongs to no context.
    let is_owned =
        |live: &&Arc<Allocation>| live.context.is(context) && !matches!(live.origin, Origin::Mapped);
    let owned: Vec<_> = lock(&LIVE).values().filter(is_owned).cloned().collect();
    owned.iter().for_each(|allocation| allocation.withdraw());
}
