use std::sync::Arc;

use redden_device::Placement;

use crate::allocation::{self, Allocation, Origin, allocate};
use crate::context::Context;
use crate::entry::{is_driver_call, is_hip_call, unsupported};
use crate::ffi::{Extent, In, Out, PitchedPointer, Untyped};
use crate::handles::Handle;
use crate::process::{Release, primary_contexts};
use crate::status::{Result, Status};
use crate::stream::Stream;

const PITCH_ALIGNMENT: usize = 512;
pub const MAPPED: u32 = 2;
const NO_DEVICE: i32 = -2;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PointerAttributes {
    memory_type: u32,
    ordinal: i32,
    device_address: u64,
    host_address: u64,
}

impl PointerAttributes {
    pub fn of(address: u64) -> Result<Self> {
        primary_contexts()?;
        let Some(found) = allocation::containing(address) else {
            let (memory_type, ordinal, device_address, host_address) = (0, NO_DEVICE, 0, address);
            return Ok(Self { memory_type, ordinal, device_address, host_address });
        };
        let (memory_type, host_address) = match found.placement {
            Placement::Host => (1, address),
            Placement::Device => (2, 0),
            Placement::Managed => (3, address),
        };
        let (ordinal, device_address) = (found.context.ordinal, found.device_address(address));
        Ok(Self { memory_type, ordinal, device_address, host_address })
    }
}

pub fn give(address: Out<u64>, size: usize, placement: Placement, flags: u32) -> Result<()> {
    Status::INVALID_VALUE.unless(size > 0 || !is_driver_call())?;
    address.set_with(|| allocate(size, placement, flags))
}

fn allocate_rows(width: usize, rows: Option<usize>) -> Result<(u64, usize)> {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Status::OUT_OF_MEMORY)?;
    let size = rows.and_then(|rows| rows.checked_mul(pitch)).ok_or(Status::OUT_OF_MEMORY)?;
    Ok((allocate(size, Placement::Device, 0)?, pitch))
}

fn host_allocation(address: u64) -> Result<Arc<Allocation>> {
    Context::current()?;
    allocation::containing(address)
        .filter(|found| found.placement != Placement::Device)
        .ok_or(Status::INVALID_VALUE)
}

/// Advice about where managed memory should live cannot change a result, so it is checked and dropped.
fn take_hint(address: u64, size: usize) -> Result<()> {
    Context::current()?;
    let found = allocation::containing(address).filter(|found| found.placement == Placement::Managed);
    Status::INVALID_VALUE.unless(found.is_some_and(|found| found.holds(address, size)))
}

fn take_hint_on(stream: Handle, address: u64, size: usize) -> Result<()> {
    Stream::get(stream).and_then(|_| take_hint(address, size))
}

/// `CUpointer_attribute`. Of memory that CUDA does not know, every attribute is zero.
fn pointer_attribute(value: Untyped, attribute: u32, address: u64, found: Option<&Allocation>) -> Result<()> {
    let of = |read: &dyn Fn(&Allocation) -> u64| found.map_or(0, read);
    match attribute {
        1 => value.set(of(&|found| found.context.handle.0)),
        2 => value.set(of(&|found| if found.placement == Placement::Host { 1 } else { 2 }) as u32),
        3 => value.set(of(&|found| found.device_address(address))),
        4 => value.set(of(&|found| if found.placement == Placement::Device { 0 } else { address })),
        7 => value.set(of(&|found| found.id.0)),
        8 => value.set(of(&|found| (found.placement == Placement::Managed).into()) as u32),
        9 => value.set(found.map_or(NO_DEVICE, |found| found.context.ordinal)),
        11 => value.set(of(&|found| found.address)),
        12 => value.set(of(&|found| found.size as u64)),
        13 => value.set(u32::from(found.is_some())),
        17 => value.set(of(&|found| if let Origin::Pool(pool) = &found.origin { pool.handle.0 } else { 0 })),
        _ => unsupported(format_args!("pointer attribute {attribute}")),
    }
}

entry_points! { "Memory":
    cudaMalloc | cuMemAlloc_v2 / hipMalloc(address: Out<u64>, size: usize) {
        give(address, size, Placement::Device, 0)
    }
    cudaMallocHost | cuMemAllocHost_v2 / hipMallocHost | hipMemAllocHost(address: Out<u64>, size: usize) {
        give(address, size, Placement::Host, MAPPED)
    }
    cudaHostAlloc | cuMemHostAlloc(address: Out<u64>, size: usize, flags: u32) {
        Status::INVALID_VALUE.unless(flags < 8)?;
        give(address, size, Placement::Host, flags | MAPPED)
    }
    cudaMallocManaged | cuMemAllocManaged / hipMallocManaged(address: Out<u64>, size: usize, flags: u32) {
        Status::INVALID_VALUE.unless(matches!(flags, 1 | 2))?;
        give(address, size, Placement::Managed, flags)
    }
    cudaMallocPitch | cuMemAllocPitch_v2 / hipMallocPitch | hipMemAllocPitch(
        address: Out<u64>, pitch: Out<usize>, width: usize, height: usize
    ) {
        Status::INVALID_VALUE.unless(!address.is_null() && !pitch.is_null())?;
        let rows = allocate_rows(width, Some(height))?;
        address.set(rows.0).and(pitch.set(rows.1))
    }
    cudaMalloc3D / hipMalloc3D(pointer: Out<PitchedPointer>, extent: Extent) {
        pointer.set_with(|| {
            let (address, pitch) = allocate_rows(extent.width, extent.height.checked_mul(extent.depth))?;
            Ok(PitchedPointer { address, pitch, width: extent.width, height: extent.height })
        })
    }
    cudaFree | cuMemFree_v2 / hipFree(address: u64) { allocation::free(address, false) }
    cudaFreeHost | cuMemFreeHost / hipFreeHost | hipHostFree(address: u64) { allocation::free(address, true) }

    cudaHostRegister | cuMemHostRegister_v2 / hipHostRegister(address: u64, size: usize, flags: u32) {
        let context = Context::current()?;
        Status::INVALID_VALUE.unless(address != 0 && size > 0 && address.checked_add(size as u64).is_some())?;
        // To HIP, the bit that means read-only also means coarse-grained, and either may be ignored.
        if flags & !(if is_hip_call() { 11 } else { 3 }) != 0 {
            return unsupported("registering read-only or I/O memory");
        }
        Status::ALREADY_REGISTERED.unless(allocation::overlapping(address, size).is_none())?;
        // SAFETY: CUDA's contract asks the same of the program.
        let device_address = context.check(unsafe { context.device.register(address, size) })?;
        let (id, placement, origin) = (Handle::fresh(), Placement::Host, Origin::Registered { device_address });
        Arc::new(Allocation { id, context, address, size, placement, origin, flags: flags | MAPPED }).publish();
        Ok(())
    }
    cudaHostUnregister | cuMemHostUnregister / hipHostUnregister(address: u64) {
        Context::current()?;
        let found = allocation::starting_at(address).ok_or(Status::NOT_REGISTERED)?;
        Status::NOT_REGISTERED.unless(matches!(found.origin, Origin::Registered { .. }))?;
        found.context.synchronize().map(|()| found.withdraw())
    }
    cudaHostGetDevicePointer | cuMemHostGetDevicePointer_v2 / hipHostGetDevicePointer(
        alias: Out<u64>, address: u64, flags: u32
    ) {
        Status::INVALID_VALUE.unless(flags == 0)?;
        alias.set(host_allocation(address)?.device_address(address))
    }
    cudaHostGetFlags | cuMemHostGetFlags / hipHostGetFlags(flags: Out<u32>, address: u64) {
        flags.set(host_allocation(address)?.flags)
    }

    cudaMemGetInfo | cuMemGetInfo_v2 / hipMemGetInfo(free: Out<u64>, total: Out<u64>) {
        let context = Context::current()?;
        free.set_if_wanted(context.check(context.device.free_memory())?);
        total.set_if_wanted(context.device.properties().total_memory);
        Ok(())
    }
    cuMemGetAddressRange_v2 / hipMemGetAddressRange(base: Out<u64>, size: Out<usize>, address: u64) {
        let found = Context::current().and(allocation::containing(address).ok_or(Status::NOT_FOUND))?;
        base.set_if_wanted(found.address);
        size.set_if_wanted(found.size);
        Ok(())
    }
    cudaPointerGetAttributes(attributes: Out<PointerAttributes>, address: u64) {
        attributes.set(PointerAttributes::of(address)?)
    }
    cuPointerGetAttribute / hipPointerGetAttribute(value: Untyped, attribute: u32, address: u64) {
        let found = allocation::containing(address).ok_or(Status::INVALID_VALUE)?;
        pointer_attribute(value, attribute, address, Some(&found))
    }
    cuPointerGetAttributes / hipDrvPointerGetAttributes(
        count: u32, attributes: In<u32>, values: In<Untyped>, address: u64
    ) {
        let found = allocation::containing(address);
        (0..count as usize).try_for_each(|index| {
            pointer_attribute(values.at(index)?, attributes.at(index)?, address, found.as_deref())
        })
    }

    /// A hint: checked, and without effect.
    cudaMemAdvise | cudaMemAdvise_v2 | cuMemAdvise | cuMemAdvise_v2 / hipMemAdvise | hipMemAdvise_v2(
        address: u64, size: usize
    ) {
        take_hint(address, size)
    }
    /// A hint: checked, and without effect.
    cudaMemPrefetchAsync | cudaMemPrefetchAsync_ptsz(
        address: u64, size: usize, _place: u64, fourth: Handle, fifth: Handle
    ) {
        take_hint_on(if Release::certain()? == Release::Cuda12 { fourth } else { fifth }, address, size)
    }
    /// The same.
    cuMemPrefetchAsync | cuMemPrefetchAsync_ptsz / hipMemPrefetchAsync(
        address: u64, size: usize, _ordinal: i32, stream: Handle
    ) {
        take_hint_on(stream, address, size)
    }
    /// The same.
    cudaMemPrefetchAsync_v2 | cudaMemPrefetchAsync_v2_ptsz | cuMemPrefetchAsync_v2 | cuMemPrefetchAsync_v2_ptsz
        / hipMemPrefetchAsync_v2(
        address: u64, size: usize, _place: u64, _flags: u32, stream: Handle
    ) {
        take_hint_on(stream, address, size)
    }
    /// The same.
    cudaStreamAttachMemAsync | cudaStreamAttachMemAsync_ptsz | cuStreamAttachMemAsync
        | cuStreamAttachMemAsync_ptsz / hipStreamAttachMemAsync(
        stream: Handle, address: u64, size: usize, _flags: u32
    ) {
        take_hint_on(stream, address, size)
    }
}
