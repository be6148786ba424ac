//! Contexts and their settings.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use redden_abi::contexts::{CacheConfig, ContextParameters, Limit, SharedMemoryConfig};
use redden_abi::{Handle, In, Out, Result, Status, Untyped, unsupported};

use super::devices::synchronize;
use crate::context::{CONTEXTS, Call, Context, primary_context, primary_contexts};
use crate::handles::lock;
use crate::reset::{destroy, reset};

/// CUDA 3.2 was the last to change what a context is.
const CONTEXT_VERSION: u32 = 3020;

fn create(handle: Out<Handle>, flags: u32, ordinal: i32) -> Result<()> {
    handle.set_with(|| {
        let context = Context::create(ordinal, Arc::clone(&primary_context(ordinal)?.device));
        context.flags.store(flags, Relaxed);
        context.push();
        Ok(context.handle)
    })
}

fn named_or_current(call: Call, handle: Handle) -> Result<&'static Context> {
    if handle == Handle::NULL { call.selected_context() } else { CONTEXTS.get(handle) }
}

entry_points! { "Contexts and their settings", |call|
    Driver[cuDevicePrimaryCtxRetain] Hip[hipDevicePrimaryCtxRetain]
    (handle: Out<Handle>, ordinal: i32) {
        let context = primary_context(ordinal)?;
        handle.set(context.handle)?;
        context.retained.fetch_add(1, Relaxed);
        context.is_active.store(true, Relaxed);
        Ok(())
    }
    Driver[cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2] Hip[hipDevicePrimaryCtxRelease]
    (ordinal: i32) {
        let context = primary_context(ordinal)?;
        let before = context.retained.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        if before.map_err(|_| Status::INVALID_CONTEXT)? == 1 && !context.serves_runtime.load(Relaxed) {
            reset(context);
        }
        Ok(())
    }
    Driver[cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2] Hip[hipDevicePrimaryCtxReset]
    (ordinal: i32) {
        primary_context(ordinal).map(reset)
    }
    Driver[cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2] Hip[hipDevicePrimaryCtxSetFlags]
    (ordinal: i32, flags: u32) {
        primary_context(ordinal).map(|context| context.flags.store(flags, Relaxed))
    }
    Driver[cuDevicePrimaryCtxGetState] Hip[hipDevicePrimaryCtxGetState]
    (ordinal: i32, flags: Out<u32>, is_active: Out<i32>) {
        let context = primary_context(ordinal)?;
        flags.set(context.flags.load(Relaxed))?;
        is_active.set(context.is_active.load(Relaxed).into())
    }

    Driver[cuCtxCreate_v2]
    (handle: Out<Handle>, flags: u32, ordinal: i32) { create(handle, flags, ordinal) }
    Driver[cuCtxCreate_v3]
    (handle: Out<Handle>, _affinity: Untyped, count: i32, flags: u32, ordinal: i32) {
        if count != 0 { unsupported("execution affinity") } else { create(handle, flags, ordinal) }
    }
    Driver[cuCtxCreate_v4]
    (handle: Out<Handle>, parameters: In<ContextParameters>, flags: u32, ordinal: i32) {
        match parameters.get() {
            Ok(given) if !given.affinity.is_null() || !given.graphics.is_null() => {
                unsupported("execution affinity or contexts shared with graphics")
            }
            _ => create(handle, flags, ordinal),
        }
    }
    Driver[cuCtxDestroy_v2]
    (handle: Handle) { destroy(CONTEXTS.get(handle)?) }
    Driver[cuCtxSetCurrent] Hip[hipCtxSetCurrent]
    (handle: Handle) {
        primary_contexts()?;
        if handle == Handle::NULL {
            Context::pop();
            return Ok(());
        }
        CONTEXTS.get(handle).map(Context::select)
    }
    Driver[cuCtxGetCurrent] Hip[hipCtxGetCurrent]
    (handle: Out<Handle>) {
        handle.set(Context::top().map_or(Handle::NULL, |context| context.handle))
    }
    Driver[cuCtxPushCurrent_v2] Hip[hipCtxPushCurrent]
    (handle: Handle) { CONTEXTS.get(handle).map(Context::push) }
    Driver[cuCtxPopCurrent_v2] Hip[hipCtxPopCurrent]
    (handle: Out<Handle>) {
        handle.set_if_wanted(Context::pop().ok_or(Status::INVALID_CONTEXT)?.handle);
        Ok(())
    }
    Driver[cuCtxGetDevice_v2]
    (ordinal: Out<i32>, handle: Handle) { ordinal.set(named_or_current(call, handle)?.ordinal) }
    Driver[cuCtxSynchronize_v2]
    (handle: Handle) { synchronize(call.admit(named_or_current(call, handle)?)?) }
    Driver[cuCtxGetFlags] Hip[hipCtxGetFlags]
    (flags: Out<u32>) { flags.set(call.selected_context()?.flags.load(Relaxed)) }
    Driver[cuCtxGetId]
    (handle: Handle, id: Out<Handle>) { id.set(named_or_current(call, handle)?.handle) }
    Driver[cuCtxGetApiVersion] Hip[hipCtxGetApiVersion]
    (handle: Handle, version: Out<u32>) {
        named_or_current(call, handle)?;
        version.set(CONTEXT_VERSION)
    }

    Runtime[cudaDeviceSetLimit, cudaThreadSetLimit] Driver[cuCtxSetLimit] Hip[hipDeviceSetLimit]
    (limit: Limit, value: usize) {
        let context = call.context()?;
        let is_fixed = limit == Limit::MALLOC_HEAP_SIZE && context.has_heap();
        Status::INVALID_VALUE.unless(context.limit(limit)? == value || !is_fixed)?;
        lock(&context.preferences).limits.insert(limit, value);
        Ok(())
    }
    Runtime[cudaDeviceGetLimit, cudaThreadGetLimit] Driver[cuCtxGetLimit] Hip[hipDeviceGetLimit]
    (value: Out<usize>, limit: Limit) {
        value.set(call.context()?.limit(limit)?)
    }
    /// A hint: kept, and without effect.
    Runtime[cudaDeviceSetCacheConfig, cudaThreadSetCacheConfig] Driver[cuCtxSetCacheConfig]
    Hip[hipCtxSetCacheConfig, hipDeviceSetCacheConfig]
    (preference: CacheConfig) {
        call.context().map(|context| lock(&context.preferences).cache = preference)
    }
    Runtime[cudaDeviceGetCacheConfig, cudaThreadGetCacheConfig] Driver[cuCtxGetCacheConfig]
    Hip[hipCtxGetCacheConfig, hipDeviceGetCacheConfig]
    (preference: Out<CacheConfig>) {
        preference.set(lock(&call.context()?.preferences).cache)
    }
    /// A hint: kept, and without effect.
    Runtime[cudaDeviceSetSharedMemConfig] Driver[cuCtxSetSharedMemConfig]
    Hip[hipCtxSetSharedMemConfig, hipDeviceSetSharedMemConfig]
    (preference: SharedMemoryConfig) {
        call.context().map(|context| lock(&context.preferences).shared_banks = preference)
    }
    Runtime[cudaDeviceGetSharedMemConfig] Driver[cuCtxGetSharedMemConfig]
    Hip[hipCtxGetSharedMemConfig, hipDeviceGetSharedMemConfig]
    (preference: Out<SharedMemoryConfig>) {
        preference.set(lock(&call.context()?.preferences).shared_banks)
    }
    /// Nothing persists in L2.
    Runtime[cudaCtxResetPersistingL2Cache] Driver[cuCtxResetPersistingL2Cache]
    () { call.context().map(drop) }
}
