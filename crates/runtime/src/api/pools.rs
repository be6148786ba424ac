use crate::entry::unsupported;
use crate::ffi::{In, Out, Untyped};
use crate::graph_memory::with_ledger;
use crate::handles::{Handle, lock};
use crate::pool::{self, POOLS, Pool};
use crate::process::primary_context;
use crate::status::{Result, Status};
use crate::stream::Stream;

const RELEASE_THRESHOLD: usize = 4;
const RESERVED_NOW: usize = 5;
const RESERVED_MOST: usize = 6;
const USED_NOW: usize = 7;
const USED_MOST: usize = 8;

const GRAPHS_USED_NOW: u32 = 0;
const GRAPHS_USED_MOST: u32 = 1;
const GRAPHS_RESERVED_NOW: u32 = 2;
const GRAPHS_RESERVED_MOST: u32 = 3;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PoolProperties {
    allocation_type: u32,
    handle_types: u32,
    location_type: u32,
    ordinal: i32,
    security: u64,
    most_bytes: usize,
    reserved: [u8; 56],
}

impl PoolProperties {
    pub fn ordinal(&self) -> Result<i32> {
        const PINNED: u32 = 1;
        const DEVICE: u32 = 1;
        if (self.allocation_type, self.location_type, self.handle_types, self.most_bytes)
            != (PINNED, DEVICE, 0, 0)
        {
            return unsupported("pools that are exportable, capped, or not in device memory");
        }
        primary_context(self.ordinal).map(|context| context.ordinal)
    }
}

entry_points! { "Stream-ordered memory":
    cudaMallocAsync | cudaMallocAsync_ptsz | cuMemAllocAsync | cuMemAllocAsync_ptsz / hipMallocAsync(
        address: Out<u64>, size: usize, stream: Handle
    ) {
        let stream = Stream::get(stream)?;
        let ordinal = stream.context.ordinal;
        address.set_with(|| primary_context(ordinal)?.pools.current_pool(ordinal).allocate(size, &stream))
    }
    cudaMallocFromPoolAsync | cudaMallocFromPoolAsync_ptsz | cuMemAllocFromPoolAsync
        | cuMemAllocFromPoolAsync_ptsz / hipMallocFromPoolAsync(
        address: Out<u64>, size: usize, pool: Handle, stream: Handle
    ) {
        address.set_with(|| POOLS.get(pool)?.allocate(size, &Stream::get(stream)?))
    }
    cudaFreeAsync | cudaFreeAsync_ptsz | cuMemFreeAsync | cuMemFreeAsync_ptsz / hipFreeAsync(
        address: u64, stream: Handle
    ) {
        pool::free(address, &Stream::get(stream)?)
    }
    cudaDeviceGetDefaultMemPool | cuDeviceGetDefaultMemPool / hipDeviceGetDefaultMemPool(
        pool: Out<Handle>, ordinal: i32
    ) {
        pool.set(primary_context(ordinal)?.pools.default_pool(ordinal).handle)
    }
    cudaDeviceGetMemPool | cuDeviceGetMemPool / hipDeviceGetMemPool(pool: Out<Handle>, ordinal: i32) {
        pool.set(primary_context(ordinal)?.pools.current_pool(ordinal).handle)
    }
    cudaDeviceSetMemPool | cuDeviceSetMemPool / hipDeviceSetMemPool(ordinal: i32, pool: Handle) {
        let (context, pool) = (primary_context(ordinal)?, POOLS.get(pool)?);
        Status::INVALID_VALUE.unless(pool.ordinal == ordinal)?;
        *lock(&context.pools.chosen) = Some(pool);
        Ok(())
    }
    cudaMemPoolCreate | cuMemPoolCreate / hipMemPoolCreate(pool: Out<Handle>, properties: In<PoolProperties>) {
        pool.set_with(|| Ok(Pool::create(properties.get()?.ordinal()?).handle))
    }
    cudaMemPoolDestroy | cuMemPoolDestroy / hipMemPoolDestroy(pool: Handle) {
        let ordinal = POOLS.get(pool)?.ordinal;
        let pools = &primary_context(ordinal)?.pools;
        Status::INVALID_VALUE.unless(pools.default_pool(ordinal).handle != pool)?;
        lock(&pools.chosen).take_if(|chosen| chosen.handle == pool);
        POOLS.remove(pool).map(drop)
    }
    cudaMemPoolTrimTo | cuMemPoolTrimTo / hipMemPoolTrimTo(pool: Handle, _bytes_to_keep: usize) {
        primary_context(POOLS.get(pool)?.ordinal)?.pools.trim();
        Ok(())
    }
    cudaDeviceGraphMemTrim | cuDeviceGraphMemTrim / hipDeviceGraphMemTrim(ordinal: i32) {
        primary_context(ordinal)?.pools.trim();
        Ok(())
    }
    /// Used and reserved memory are both what graphs have set aside. No two of their blocks share memory.
    cudaDeviceGetGraphMemAttribute | cuDeviceGetGraphMemAttribute(ordinal: i32, attribute: u32, bytes: Out<u64>) {
        with_ledger(primary_context(ordinal)?.ordinal, |ledger| match attribute {
            GRAPHS_USED_NOW | GRAPHS_RESERVED_NOW => bytes.set(ledger.bytes()),
            GRAPHS_USED_MOST | GRAPHS_RESERVED_MOST => bytes.set(ledger.most_bytes),
            _ => Err(Status::INVALID_VALUE),
        })
    }
    cudaDeviceSetGraphMemAttribute | cuDeviceSetGraphMemAttribute(ordinal: i32, attribute: u32, bytes: In<u64>) {
        Status::INVALID_VALUE
            .unless(matches!(attribute, GRAPHS_USED_MOST | GRAPHS_RESERVED_MOST) && bytes.get()? == 0)?;
        with_ledger(primary_context(ordinal)?.ordinal, |ledger| ledger.most_bytes = ledger.bytes());
        Ok(())
    }
    /// Policies and the release threshold are kept, and without effect.
    cudaMemPoolSetAttribute | cuMemPoolSetAttribute / hipMemPoolSetAttribute(
        pool: Handle, attribute: u32, value: Untyped
    ) {
        let pool = POOLS.get(pool)?;
        let mut figures = lock(&pool.figures);
        match attribute as usize {
            policy @ 1..=3 => figures.reuse[policy - 1] = value.get()?,
            RELEASE_THRESHOLD => figures.release_threshold = value.get()?,
            RESERVED_MOST | USED_MOST if value.get::<u64>()? == 0 => figures.most_used = figures.used,
            _ => return Err(Status::INVALID_VALUE),
        }
        Ok(())
    }
    /// Reserved memory is reported as equal to used memory.
    cudaMemPoolGetAttribute | cuMemPoolGetAttribute / hipMemPoolGetAttribute(
        pool: Handle, attribute: u32, value: Untyped
    ) {
        let pool = POOLS.get(pool)?;
        let figures = lock(&pool.figures);
        match attribute as usize {
            policy @ 1..=3 => value.set(figures.reuse[policy - 1]),
            RELEASE_THRESHOLD => value.set(figures.release_threshold),
            RESERVED_NOW | USED_NOW => value.set(figures.used),
            RESERVED_MOST | USED_MOST => value.set(figures.most_used),
            _ => Err(Status::INVALID_VALUE),
        }
    }
}
