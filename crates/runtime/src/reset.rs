//! Emptying a context.

use std::sync::atomic::Ordering::Relaxed;

use redden_abi::{Result, Status};

use crate::context::{CONTEXTS, Context, Preferences, primary_context};
use crate::handles::lock;
use crate::kernel::library;
use crate::memory::{self, allocation, array, idle, reference, texture};
use crate::process::lifecycle;
use crate::stream;

/// Gives back everything, and forgets a fault.
pub fn reset(context: &Context) {
    if lifecycle::is_exiting() {
        return;
    }
    // A fault found now has been told by the wait, and is about to be forgotten.
    let _ = memory::synchronize(context);
    context.device.recover();
    stream::release_all(context);
    idle::trim(context);
    library::release_all(context);
    reference::release_all(context);
    texture::release_all(context);
    context.drop_services();
    array::release_all(context);
    allocation::release_all(context);
    *lock(&context.preferences) = Preferences::default();
    context.is_active.store(false, Relaxed);
    context.forget_fault();
}

pub fn destroy(context: &Context) -> Result<()> {
    let is_primary = primary_context(context.ordinal)?.is(context);
    Status::INVALID_CONTEXT.unless(!is_primary)?;
    CONTEXTS.remove(context.handle)?;
    reset(context);
    context.is_destroyed.store(true, Relaxed);
    context.pop_if_top();
    Ok(())
}
