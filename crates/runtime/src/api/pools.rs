//! Stream-ordered memory.

use redden_abi::memory::{
    Access, AccessDescription, AllocationType, GraphMemoryAttribute as OfGraphs, HandleTypes, IpcHandle,
    Location, LocationType, PoolAttribute, PoolProperties,
};
use redden_abi::{Handle, In, Out, Result, Status, Untyped, unsupported};

use super::mapping::device_at;
use super::sharing::can_reach;
use crate::context::{Context, primary_context};
use crate::handles::lock;
use crate::memory::ledger::with_ledger;
use crate::memory::pool::{CHOSEN, POOLS, Pool, PoolKind};
use crate::memory::register::Register;
use crate::memory::{idle, ordered, shared};
use crate::stream::Stream;

const REUSE_POLICIES: [PoolAttribute; 3] = [
    PoolAttribute::REUSE_FOLLOW_EVENT_DEPENDENCIES,
    PoolAttribute::REUSE_ALLOW_OPPORTUNISTIC,
    PoolAttribute::REUSE_ALLOW_INTERNAL_DEPENDENCIES,
];
const ENABLED: i32 = 1;

/// The primary context of the device that a pool is to lie on.
pub fn device_of(pool: PoolProperties) -> Result<&'static Context> {
    let is_on_device =
        pool.alloc_type == AllocationType::PINNED && pool.location.kind == LocationType::DEVICE;
    if !is_on_device || !pool.handle_types.is_named() || pool.max_size != 0 {
        return unsupported(
            "pools that are capped, not in device memory, or shared other than by a file descriptor",
        );
    }
    primary_context(pool.location.id)
}

entry_points! { "Stream-ordered memory", |call|
    Runtime[cudaMallocAsync / cudaMallocAsync_ptsz] Driver[cuMemAllocAsync / cuMemAllocAsync_ptsz] Hip[hipMallocAsync]
    (address: Out<u64>, size: usize, stream: Handle) {
        let stream = Stream::get(call, stream)?;
        let pool = Pool::current_of(primary_context(stream.context.ordinal)?);
        address.set_with(|| ordered::allocate(&pool, size, &stream))
    }
    Runtime[cudaMallocFromPoolAsync / cudaMallocFromPoolAsync_ptsz]
    Driver[cuMemAllocFromPoolAsync / cuMemAllocFromPoolAsync_ptsz] Hip[hipMallocFromPoolAsync]
    (address: Out<u64>, size: usize, pool: Handle, stream: Handle) {
        address.set_with(|| ordered::allocate(&POOLS.get(pool)?, size, &*Stream::get(call, stream)?))
    }
    Runtime[cudaFreeAsync / cudaFreeAsync_ptsz] Driver[cuMemFreeAsync / cuMemFreeAsync_ptsz] Hip[hipFreeAsync]
    (address: u64, stream: Handle) {
        ordered::free(call, address, &*Stream::get(call, stream)?)
    }
    Runtime[cudaDeviceGetDefaultMemPool] Driver[cuDeviceGetDefaultMemPool] Hip[hipDeviceGetDefaultMemPool]
    (pool: Out<Handle>, ordinal: i32) {
        pool.set(Pool::default_of(primary_context(ordinal)?).handle)
    }
    Runtime[cudaDeviceGetMemPool] Driver[cuDeviceGetMemPool] Hip[hipDeviceGetMemPool]
    (pool: Out<Handle>, ordinal: i32) {
        pool.set(Pool::current_of(primary_context(ordinal)?).handle)
    }
    Runtime[cudaDeviceSetMemPool] Driver[cuDeviceSetMemPool] Hip[hipDeviceSetMemPool]
    (ordinal: i32, pool: Handle) {
        let (context, pool) = (primary_context(ordinal)?, POOLS.get(pool)?);
        Status::INVALID_VALUE.unless(pool.ordinal == ordinal)?;
        *lock(CHOSEN.of(context)) = Some(pool);
        Ok(())
    }
    Runtime[cudaMemPoolCreate] Driver[cuMemPoolCreate] Hip[hipMemPoolCreate]
    (pool: Out<Handle>, properties: In<PoolProperties>) {
        let properties = properties.get()?;
        let kind = match properties.handle_types {
            HandleTypes::NONE => PoolKind::Private,
            _ => PoolKind::Exportable(Register::new().map_err(|error| Status::UNKNOWN.because(error))?),
        };
        pool.set_with(|| Ok(Pool::create(device_of(properties)?.ordinal, kind).handle))
    }
    Runtime[cudaMemPoolExportToShareableHandle] Driver[cuMemPoolExportToShareableHandle]
    (descriptor: Untyped, pool: Handle, kind: HandleTypes) {
        let PoolKind::Exportable(register) = &POOLS.get(pool)?.kind else { return Err(Status::INVALID_VALUE.into()) };
        Status::INVALID_VALUE.unless(kind == HandleTypes::POSIX_FILE_DESCRIPTOR && !descriptor.is_null())?;
        descriptor.set(register.export().map_err(|error| Status::UNKNOWN.because(error))?)
    }
    Runtime[cudaMemPoolImportFromShareableHandle] Driver[cuMemPoolImportFromShareableHandle]
    (pool: Out<Handle>, descriptor: usize, kind: HandleTypes) {
        Status::INVALID_VALUE.unless(kind == HandleTypes::POSIX_FILE_DESCRIPTOR)?;
        let register = Register::import(descriptor).map_err(|_| Status::INVALID_VALUE)?;
        pool.set_with(|| Ok(Pool::create(call.context()?.ordinal, PoolKind::Imported(register)).handle))
    }
    Runtime[cudaMemPoolExportPointer] Driver[cuMemPoolExportPointer]
    (block: Out<IpcHandle>, address: u64) { block.set_with(|| Ok(IpcHandle { reserved: shared::export(address)? })) }
    /// Freeing the block waits for the device.
    Runtime[cudaMemPoolImportPointer] Driver[cuMemPoolImportPointer]
    (address: Out<u64>, pool: Handle, block: In<IpcHandle>) {
        let ticket = block.get()?.reserved;
        Status::INVALID_VALUE.unless(matches!(&POOLS.get(pool)?.kind, PoolKind::Imported(register) if register.lists(&ticket)))?;
        address.set_with(|| shared::open(call.context()?, ticket))
    }
    Runtime[cudaMemPoolDestroy] Driver[cuMemPoolDestroy] Hip[hipMemPoolDestroy]
    (pool: Handle) {
        let context = primary_context(POOLS.get(pool)?.ordinal)?;
        Status::INVALID_VALUE.unless(Pool::default_of(context).handle != pool)?;
        lock(CHOSEN.of(context)).take_if(|chosen| chosen.handle == pool);
        lock(&POOLS.remove(pool)?.figures).release_threshold = 0;
        Ok(())
    }
    Runtime[cudaMemPoolTrimTo] Driver[cuMemPoolTrimTo] Hip[hipMemPoolTrimTo]
    (pool: Handle, _bytes_to_keep: usize) {
        idle::trim(primary_context(POOLS.get(pool)?.ordinal)?);
        Ok(())
    }
    Runtime[cudaDeviceGraphMemTrim] Driver[cuDeviceGraphMemTrim] Hip[hipDeviceGraphMemTrim]
    (ordinal: i32) {
        idle::trim(primary_context(ordinal)?);
        Ok(())
    }
    /// Used and reserved memory are both what graphs have set aside. No two of their blocks share memory.
    Runtime[cudaDeviceGetGraphMemAttribute] Driver[cuDeviceGetGraphMemAttribute]
    (ordinal: i32, attribute: OfGraphs, bytes: Out<u64>) {
        with_ledger(primary_context(ordinal)?.ordinal, |ledger| match attribute {
            OfGraphs::USED_MEM_CURRENT | OfGraphs::RESERVED_MEM_CURRENT => bytes.set(ledger.bytes()),
            OfGraphs::USED_MEM_HIGH | OfGraphs::RESERVED_MEM_HIGH => bytes.set(ledger.most_bytes),
            _ => Err(Status::INVALID_VALUE.into()),
        })
    }
    Runtime[cudaDeviceSetGraphMemAttribute] Driver[cuDeviceSetGraphMemAttribute]
    (ordinal: i32, attribute: OfGraphs, bytes: In<u64>) {
        let is_high_mark = matches!(attribute, OfGraphs::USED_MEM_HIGH | OfGraphs::RESERVED_MEM_HIGH);
        Status::INVALID_VALUE.unless(is_high_mark && bytes.get()? == 0)?;
        with_ledger(primary_context(ordinal)?.ordinal, |ledger| ledger.most_bytes = ledger.bytes());
        Ok(())
    }
    /// A device that is given any access can reach all of the pool's device's memory.
    Runtime[cudaMemPoolSetAccess] Driver[cuMemPoolSetAccess] Hip[hipMemPoolSetAccess]
    (pool: Handle, descriptions: In<AccessDescription>, count: usize) {
        let pool = POOLS.get(pool)?;
        let owner = primary_context(pool.ordinal)?;
        (0..count).try_for_each(|index| {
            let AccessDescription { location, flags } = descriptions.at(index)?;
            let context = device_at(location)?;
            Status::INVALID_VALUE.unless(flags.is_named())?;
            if context.is(owner) {
                return Status::INVALID_DEVICE.unless(flags == Access::READ_WRITE);
            }
            if flags != Access::NONE {
                Status::INVALID_DEVICE.unless(can_reach(context, owner))?;
                context.check(context.device.reach(&*owner.device))?;
            }
            lock(&pool.figures).peers.insert(context.ordinal, flags);
            Ok(())
        })
    }
    Runtime[cudaMemPoolGetAccess] Driver[cuMemPoolGetAccess] Hip[hipMemPoolGetAccess]
    (flags: Out<Access>, pool: Handle, location: In<Location>) {
        let (pool, ordinal) = (POOLS.get(pool)?, device_at(location.get()?)?.ordinal);
        let given = lock(&pool.figures).peers.get(&ordinal).copied().unwrap_or_default();
        flags.set(if ordinal == pool.ordinal { Access::READ_WRITE } else { given })
    }
    /// The reuse policies are kept, and without effect.
    Runtime[cudaMemPoolSetAttribute] Driver[cuMemPoolSetAttribute] Hip[hipMemPoolSetAttribute]
    (pool: Handle, attribute: PoolAttribute, value: Untyped) {
        let pool = POOLS.get(pool)?;
        let mut figures = lock(&pool.figures);
        match attribute {
            _ if REUSE_POLICIES.contains(&attribute) => _ = figures.policies.insert(attribute, value.get()?),
            PoolAttribute::RELEASE_THRESHOLD => figures.release_threshold = value.get()?,
            PoolAttribute::RESERVED_MEM_HIGH | PoolAttribute::USED_MEM_HIGH if value.get::<u64>()? == 0 => {
                figures.most_used = figures.used;
            }
            _ => return Err(Status::INVALID_VALUE.into()),
        }
        Ok(())
    }
    /// Reserved memory is what is used and what is kept.
    Runtime[cudaMemPoolGetAttribute] Driver[cuMemPoolGetAttribute] Hip[hipMemPoolGetAttribute]
    (pool: Handle, attribute: PoolAttribute, value: Untyped) {
        let pool = POOLS.get(pool)?;
        let kept = idle::bytes_in(&pool, primary_context(pool.ordinal)?);
        let figures = lock(&pool.figures);
        match attribute {
            _ if REUSE_POLICIES.contains(&attribute) => value.set(*figures.policies.get(&attribute).unwrap_or(&ENABLED)),
            PoolAttribute::RELEASE_THRESHOLD => value.set(figures.release_threshold),
            PoolAttribute::USED_MEM_CURRENT => value.set(figures.used),
            PoolAttribute::USED_MEM_HIGH => value.set(figures.most_used),
            PoolAttribute::RESERVED_MEM_CURRENT => value.set(figures.used + kept),
            PoolAttribute::RESERVED_MEM_HIGH => value.set(figures.most_used.max(figures.used + kept)),
            _ => Err(Status::INVALID_VALUE.into()),
        }
    }
}
