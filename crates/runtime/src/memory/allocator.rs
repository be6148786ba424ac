//! Taking memory from a device and giving it back, at once.

use std::sync::Arc;

use redden_abi::{Result, Status};
use redden_device::Placement;

use super::allocation::{self, Allocation, Origin};
use super::{idle, shared};
use crate::context::{Call, Context};
use crate::process::lifecycle;

/// Memory that the program does not know of yet.
pub fn reserve(
    context: &'static Context,
    size: usize,
    placement: Placement,
    origin: Origin,
    flags: u32,
) -> Result<Arc<Allocation>> {
    let attempt = || context.check(context.device.allocate(size, placement));
    let address = match attempt() {
        Err(error) if error.status == Status::OUT_OF_MEMORY && idle::trim(context) => attempt(),
        outcome => outcome,
    }?;
    Ok(Allocation::new(context, address, size, placement, origin, flags))
}

/// An empty allocation is the null pointer.
pub fn allocate(call: Call, size: usize, placement: Placement, flags: u32) -> Result<u64> {
    let context = call.context()?;
    if size == 0 {
        return Ok(0);
    }
    Ok(reserve(context, size, placement, Origin::Allocated, flags)?.publish())
}

/// What `cudaFree` and its kin may be given, if `on_host` says which kin. HIP's take either sort.
pub fn freeable(call: Call, address: u64, on_host: bool) -> Result<Arc<Allocation>> {
    allocation::starting_at(address)
        .filter(|found| matches!(found.origin, Origin::Allocated | Origin::Pool(_)))
        .filter(|found| (found.placement == Placement::Host) == on_host || call.is_hip())
        .ok_or(Status::INVALID_VALUE.into())
}

pub fn free(call: Call, address: u64, on_host: bool) -> Result<()> {
    if lifecycle::is_exiting() || call.context().map(|_| address == 0)? {
        return Ok(());
    }
    if !on_host && shared::is_imported(address) {
        return shared::close(address);
    }
    let allocation = freeable(call, address, on_host)?;
    synchronize(allocation.context)?;
    allocation.withdraw();
    Ok(())
}

/// Waits for all of a context's work, after which the idle blocks that no pool keeps go back to the device.
pub fn synchronize(context: &Context) -> Result<()> {
    context.after_wait(context.device.wait_for_all())?;
    idle::trim_to_thresholds(context);
    Ok(())
}
