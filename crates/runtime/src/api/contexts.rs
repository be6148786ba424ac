use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::context::{CONTEXTS, Context};
use crate::entry::unsupported;
use crate::ffi::{In, Out};
use crate::handles::{Handle, lock};
use crate::process::{primary_context, primary_contexts};
use crate::services::HEAP_LIMIT;
use crate::status::{Result, Status};

fn create(handle: Out<Handle>, flags: u32, ordinal: i32) -> Result<()> {
    handle.set_with(|| {
        let context = Context::create(ordinal, Arc::clone(&primary_context(ordinal)?.device));
        context.flags.store(flags, Relaxed);
        context.push();
        Ok(context.handle)
    })
}

fn named_or_current(handle: Handle) -> Result<&'static Context> {
    if handle == Handle::NULL { Context::selected() } else { CONTEXTS.get(handle) }
}

entry_points! { "Contexts and their settings":
    cuDevicePrimaryCtxRetain / hipDevicePrimaryCtxRetain(handle: Out<Handle>, ordinal: i32) {
        let context = primary_context(ordinal)?;
        handle.set(context.handle)?;
        context.retained.fetch_add(1, Relaxed);
        context.is_active.store(true, Relaxed);
        Ok(())
    }
    cuDevicePrimaryCtxRelease | cuDevicePrimaryCtxRelease_v2 / hipDevicePrimaryCtxRelease(ordinal: i32) {
        let context = primary_context(ordinal)?;
        let before = context.retained.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        if before.map_err(|_| Status::INVALID_CONTEXT)? == 1 && !context.serves_runtime.load(Relaxed) {
            context.reset();
        }
        Ok(())
    }
    cuDevicePrimaryCtxReset | cuDevicePrimaryCtxReset_v2 / hipDevicePrimaryCtxReset(ordinal: i32) {
        primary_context(ordinal).map(Context::reset)
    }
    cuDevicePrimaryCtxSetFlags | cuDevicePrimaryCtxSetFlags_v2 / hipDevicePrimaryCtxSetFlags(
        ordinal: i32, flags: u32
    ) {
        primary_context(ordinal).map(|context| context.flags.store(flags, Relaxed))
    }
    cuDevicePrimaryCtxGetState / hipDevicePrimaryCtxGetState(
        ordinal: i32, flags: Out<u32>, is_active: Out<i32>
    ) {
        let context = primary_context(ordinal)?;
        flags.set(context.flags.load(Relaxed))?;
        is_active.set(context.is_active.load(Relaxed).into())
    }

    cuCtxCreate_v2(handle: Out<Handle>, flags: u32, ordinal: i32) { create(handle, flags, ordinal) }
    cuCtxCreate_v3(handle: Out<Handle>, _affinity: usize, count: i32, flags: u32, ordinal: i32) {
        if count != 0 { unsupported("execution affinity") } else { create(handle, flags, ordinal) }
    }
    cuCtxCreate_v4(handle: Out<Handle>, parameters: In<[u64; 3]>, flags: u32, ordinal: i32) {
        match parameters.get() {
            Ok([affinity, _, graphics]) if affinity != 0 || graphics != 0 => {
                unsupported("execution affinity or contexts shared with graphics")
            }
            _ => create(handle, flags, ordinal),
        }
    }
    cuCtxDestroy_v2(handle: Handle) { CONTEXTS.get(handle)?.destroy() }
    cuCtxSetCurrent / hipCtxSetCurrent(handle: Handle) {
        primary_contexts()?;
        if handle == Handle::NULL {
            Context::pop();
            return Ok(());
        }
        CONTEXTS.get(handle).map(Context::select)
    }
    cuCtxGetCurrent / hipCtxGetCurrent(handle: Out<Handle>) {
        handle.set(Context::top().map_or(Handle::NULL, |context| context.handle))
    }
    cuCtxPushCurrent_v2 / hipCtxPushCurrent(handle: Handle) { CONTEXTS.get(handle).map(Context::push) }
    cuCtxPopCurrent_v2 / hipCtxPopCurrent(handle: Out<Handle>) {
        handle.set_if_wanted(Context::pop().ok_or(Status::INVALID_CONTEXT)?.handle);
        Ok(())
    }
    cuCtxGetDevice_v2(ordinal: Out<i32>, handle: Handle) { ordinal.set(named_or_current(handle)?.ordinal) }
    cuCtxSynchronize_v2(handle: Handle) { named_or_current(handle)?.usable()?.synchronize_on_request() }
    cuCtxGetFlags / hipCtxGetFlags(flags: Out<u32>) { flags.set(Context::selected()?.flags.load(Relaxed)) }
    cuCtxGetId(handle: Handle, id: Out<Handle>) { id.set(named_or_current(handle)?.handle) }
    cuCtxGetApiVersion / hipCtxGetApiVersion(handle: Handle, version: Out<u32>) {
        named_or_current(handle)?;
        version.set(3020)
    }

    cudaDeviceSetLimit | cudaThreadSetLimit | cuCtxSetLimit / hipDeviceSetLimit(limit: u32, value: usize) {
        let context = Context::current()?;
        let is_fixed = limit == HEAP_LIMIT && context.services.has_heap();
        Status::INVALID_VALUE.unless(context.limit(limit)? == value || !is_fixed)?;
        lock(&context.preferences).limits.insert(limit, value);
        Ok(())
    }
    cudaDeviceGetLimit | cudaThreadGetLimit | cuCtxGetLimit / hipDeviceGetLimit(value: Out<usize>, limit: u32) {
        value.set(Context::current()?.limit(limit)?)
    }
    /// A hint: kept, and without effect.
    cudaDeviceSetCacheConfig | cudaThreadSetCacheConfig | cuCtxSetCacheConfig / hipCtxSetCacheConfig
        | hipDeviceSetCacheConfig(preference: u32) {
        Context::current().map(|context| lock(&context.preferences).cache = preference)
    }
    cudaDeviceGetCacheConfig | cudaThreadGetCacheConfig | cuCtxGetCacheConfig / hipCtxGetCacheConfig
        | hipDeviceGetCacheConfig(preference: Out<u32>) {
        preference.set(lock(&Context::current()?.preferences).cache)
    }
    /// A hint: kept, and without effect.
    cudaDeviceSetSharedMemConfig | cuCtxSetSharedMemConfig / hipCtxSetSharedMemConfig
        | hipDeviceSetSharedMemConfig(preference: u32) {
        Context::current().map(|context| lock(&context.preferences).shared_banks = preference)
    }
    cudaDeviceGetSharedMemConfig | cuCtxGetSharedMemConfig / hipCtxGetSharedMemConfig
        | hipDeviceGetSharedMemConfig(preference: Out<u32>) {
        preference.set(lock(&Context::current()?.preferences).shared_banks)
    }
    /// Nothing persists in L2.
    cudaCtxResetPersistingL2Cache | cuCtxResetPersistingL2Cache() { Context::current().map(drop) }
}
