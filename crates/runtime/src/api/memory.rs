//! Allocating and registering memory, and asking about pointers.

use std::sync::Arc;

use redden_abi::copies::{Extent, PitchedPointer};
use redden_abi::memory::{
    Advice, AttachFlags, DriverMemoryType, HostFlags, Location, LocationType, MemoryType, PointerAttribute,
    PointerAttributes, RegisterFlags,
};
use redden_abi::{Handle, In, Out, Result, Status, Untyped, unsupported};
use redden_device::{Device, Hint, Placement};

use crate::context::{Call, Interface, primary_context, primary_contexts};
use crate::memory::allocation::{self, Allocation, Origin};
use crate::memory::{self, allocate};
use crate::stream::Stream;

const PITCH_ALIGNMENT: usize = 512;
/// The ordinal that a pointer has if CUDA does not know it.
const NO_DEVICE: i32 = -2;

pub fn pointer_attributes(address: u64) -> Result<PointerAttributes> {
    primary_contexts()?;
    let Some(found) = allocation::containing(address) else {
        let kind = MemoryType::UNREGISTERED;
        return Ok(PointerAttributes { kind, device: NO_DEVICE, device_pointer: 0, host_pointer: address });
    };
    let (kind, host_pointer) = match found.placement {
        Placement::Host => (MemoryType::HOST, address),
        Placement::Device => (MemoryType::DEVICE, 0),
        Placement::Managed => (MemoryType::MANAGED, address),
    };
    Ok(PointerAttributes {
        kind,
        device: found.context.ordinal,
        device_pointer: found.device_address(address),
        host_pointer,
    })
}

/// All host memory is mapped, whatever the flags say.
fn give_host(call: Call, address: Out<u64>, size: usize, flags: HostFlags) -> Result<()> {
    let common = HostFlags::PORTABLE | HostFlags::MAPPED | HostFlags::WRITE_COMBINED;
    // These cannot matter where host and device share one memory.
    let of_hip = HostFlags::COHERENT | HostFlags::NON_COHERENT | HostFlags::NUMA_USER;
    Status::INVALID_VALUE.unless(flags.is_within(if call.is_hip() { common | of_hip } else { common }))?;
    give(call, address, size, Placement::Host, (flags | HostFlags::MAPPED).0)
}

pub fn give(call: Call, address: Out<u64>, size: usize, placement: Placement, flags: u32) -> Result<()> {
    Status::INVALID_VALUE.unless(size > 0 || call.interface != Interface::Driver)?;
    address.set_with(|| allocate(call, size, placement, flags))
}

fn allocate_rows(call: Call, width: usize, rows: Option<usize>) -> Result<(u64, usize)> {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Status::OUT_OF_MEMORY)?;
    let size = rows.and_then(|rows| rows.checked_mul(pitch)).ok_or(Status::OUT_OF_MEMORY)?;
    Ok((allocate(call, size, Placement::Device, 0)?, pitch))
}

fn host_allocation(call: Call, address: u64) -> Result<Arc<Allocation>> {
    call.context()?;
    allocation::containing(address)
        .filter(|found| found.placement != Placement::Device)
        .ok_or(Status::INVALID_VALUE.into())
}

fn check_managed(call: Call, address: u64, size: usize) -> Result<()> {
    call.context()?;
    let found = allocation::containing(address).filter(|found| found.placement == Placement::Managed);
    Status::INVALID_VALUE.unless(found.is_some_and(|found| found.holds(address, size)))
}

/// A negative ordinal stands for the host.
fn location_of(id: i32) -> Location {
    Location { kind: if id < 0 { LocationType::HOST } else { LocationType::DEVICE }, id }
}

fn device_or_host(place: Location) -> Result<Option<&'static dyn Device>> {
    (place.kind == LocationType::DEVICE).then(|| Ok(&*primary_context(place.id)?.device)).transpose()
}

fn advise(call: Call, address: u64, size: usize, advice: Advice, place: Location) -> Result<()> {
    check_managed(call, address, size)?;
    // The place is ignored with some advice, and may then be anything.
    if let (true, Ok(place)) = (advice.is_named(), device_or_host(place)) {
        call.context()?.device.hint(address, size, Hint::Advice(advice.0), place);
    }
    Ok(())
}

/// A graph leaves it out.
fn prefetch(call: Call, stream: Handle, address: u64, size: usize, place: Location) -> Result<()> {
    let stream = Stream::get(call, stream)?;
    check_managed(call, address, size)?;
    let place = device_or_host(place)?;
    if !stream.is_capturing() {
        stream.context.device.hint(address, size, Hint::Prefetch(stream.queue().id), place);
    }
    Ok(())
}

/// Of memory that CUDA does not know, every attribute is zero.
fn pointer_attribute(
    value: Untyped,
    attribute: PointerAttribute,
    address: u64,
    found: Option<&Allocation>,
) -> Result<()> {
    let of = |read: &dyn Fn(&Allocation) -> u64| found.map_or(0, read);
    match attribute {
        PointerAttribute::CONTEXT => value.set(of(&|found| found.context.handle.0)),
        PointerAttribute::MEMORY_TYPE => {
            value.set(found.map_or(DriverMemoryType::default(), |found| match found.placement {
                Placement::Host => DriverMemoryType::HOST,
                Placement::Device | Placement::Managed => DriverMemoryType::DEVICE,
            }))
        }
        PointerAttribute::DEVICE_POINTER => value.set(of(&|found| found.device_address(address))),
        PointerAttribute::HOST_POINTER => {
            value.set(of(&|found| if found.placement == Placement::Device { 0 } else { address }))
        }
        PointerAttribute::BUFFER_ID => value.set(of(&|found| found.id.0)),
        PointerAttribute::IS_MANAGED => {
            value.set(of(&|found| (found.placement == Placement::Managed).into()) as u32)
        }
        PointerAttribute::DEVICE_ORDINAL => value.set(found.map_or(NO_DEVICE, |found| found.context.ordinal)),
        PointerAttribute::IS_LEGACY_CUDA_IPC_CAPABLE => {
            value.set(u32::from(found.is_some_and(memory::shared::can_be_shared)))
        }
        PointerAttribute::RANGE_START_ADDR => value.set(of(&|found| found.address)),
        PointerAttribute::RANGE_SIZE => value.set(of(&|found| found.size as u64)),
        PointerAttribute::MAPPED => value.set(u32::from(found.is_some())),
        PointerAttribute::MEMPOOL_HANDLE => {
            value.set(of(&|found| if let Origin::Pool(pool) = &found.origin { pool.handle.0 } else { 0 }))
        }
        PointerAttribute(other) => unsupported(format_args!("pointer attribute {other}")),
    }
}

entry_points! { "Memory", |call|
    Runtime[cudaMalloc] Driver[cuMemAlloc_v2] Hip[hipMalloc]
    (address: Out<u64>, size: usize) {
        give(call, address, size, Placement::Device, 0)
    }
    Runtime[cudaMallocHost] Driver[cuMemAllocHost_v2] Hip[hipMallocHost, hipMemAllocHost]
    (address: Out<u64>, size: usize) {
        give_host(call, address, size, HostFlags::NONE)
    }
    Runtime[cudaHostAlloc] Driver[cuMemHostAlloc] Hip[hipHostMalloc, hipHostAlloc, hipExtHostAlloc]
    (address: Out<u64>, size: usize, flags: HostFlags) { give_host(call, address, size, flags) }
    Runtime[cudaMallocManaged] Driver[cuMemAllocManaged] Hip[hipMallocManaged]
    (address: Out<u64>, size: usize, flags: AttachFlags) {
        Status::INVALID_VALUE.unless(flags.is_named())?;
        give(call, address, size, Placement::Managed, flags.0)
    }
    Runtime[cudaMallocPitch] Driver[cuMemAllocPitch_v2] Hip[hipMallocPitch, hipMemAllocPitch]
    (address: Out<u64>, pitch: Out<usize>, width: usize, height: usize) {
        Status::INVALID_VALUE.unless(!address.is_null() && !pitch.is_null())?;
        let rows = allocate_rows(call, width, Some(height))?;
        address.set(rows.0).and(pitch.set(rows.1))
    }
    Runtime[cudaMalloc3D] Hip[hipMalloc3D]
    (pointer: Out<PitchedPointer>, extent: Extent) {
        pointer.set_with(|| {
            let (address, pitch) = allocate_rows(call, extent.width, extent.height.checked_mul(extent.depth))?;
            Ok(PitchedPointer { address, pitch, width: extent.width, height: extent.height })
        })
    }
    Runtime[cudaFree] Driver[cuMemFree_v2] Hip[hipFree]
    (address: u64) { memory::free(call, address, false) }
    Runtime[cudaFreeHost] Driver[cuMemFreeHost] Hip[hipFreeHost, hipHostFree]
    (address: u64) { memory::free(call, address, true) }

    Runtime[cudaHostRegister] Driver[cuMemHostRegister_v2] Hip[hipHostRegister]
    (address: u64, size: usize, flags: RegisterFlags) {
        let context = call.context()?;
        Status::INVALID_VALUE.unless(address != 0 && size > 0 && address.checked_add(size as u64).is_some())?;
        // To HIP, the bit that means read-only also means coarse-grained, and either may be ignored.
        let ignored = if call.is_hip() { RegisterFlags::READ_ONLY } else { RegisterFlags::NONE };
        if !flags.is_within(RegisterFlags::PORTABLE | RegisterFlags::MAPPED | ignored) {
            return unsupported("registering read-only or I/O memory");
        }
        Status::ALREADY_REGISTERED.unless(allocation::overlapping(address, size).is_none())?;
        // SAFETY: CUDA's contract asks the same of the program.
        let device_address = context.check(unsafe { context.device.register(address, size) })?;
        let (origin, flags) = (Origin::Registered { device_address }, flags | RegisterFlags::MAPPED);
        Allocation::new(context, address, size, Placement::Host, origin, flags.0).publish();
        Ok(())
    }
    Runtime[cudaHostUnregister] Driver[cuMemHostUnregister] Hip[hipHostUnregister]
    (address: u64) {
        call.context()?;
        let found = allocation::starting_at(address).ok_or(Status::NOT_REGISTERED)?;
        Status::NOT_REGISTERED.unless(matches!(found.origin, Origin::Registered { .. }))?;
        memory::synchronize(found.context).map(|()| found.withdraw())
    }
    Runtime[cudaHostGetDevicePointer] Driver[cuMemHostGetDevicePointer_v2] Hip[hipHostGetDevicePointer]
    (alias: Out<u64>, address: u64, flags: u32) {
        Status::INVALID_VALUE.unless(flags == 0)?;
        alias.set(host_allocation(call, address)?.device_address(address))
    }
    Runtime[cudaHostGetFlags] Driver[cuMemHostGetFlags] Hip[hipHostGetFlags]
    (flags: Out<u32>, address: u64) {
        flags.set(host_allocation(call, address)?.flags)
    }

    Runtime[cudaMemGetInfo] Driver[cuMemGetInfo_v2] Hip[hipMemGetInfo]
    (free: Out<u64>, total: Out<u64>) {
        let context = call.context()?;
        free.set_if_wanted(context.check(context.device.free_memory())?);
        total.set_if_wanted(context.device.properties().total_memory);
        Ok(())
    }
    Driver[cuMemGetAddressRange_v2] Hip[hipMemGetAddressRange]
    (base: Out<u64>, size: Out<usize>, address: u64) {
        let found = call.context().map(|_| allocation::containing(address))?.ok_or(Status::NOT_FOUND)?;
        base.set_if_wanted(found.address);
        size.set_if_wanted(found.size);
        Ok(())
    }
    Runtime[cudaPointerGetAttributes]
    (attributes: Out<PointerAttributes>, address: u64) {
        attributes.set(pointer_attributes(address)?)
    }
    Driver[cuPointerGetAttribute] Hip[hipPointerGetAttribute]
    (value: Untyped, attribute: PointerAttribute, address: u64) {
        let found = allocation::containing(address).ok_or(Status::INVALID_VALUE)?;
        pointer_attribute(value, attribute, address, Some(&found))
    }
    Driver[cuPointerGetAttributes] Hip[hipDrvPointerGetAttributes]
    (count: u32, attributes: In<PointerAttribute>, values: In<Untyped>, address: u64) {
        let found = allocation::containing(address);
        (0..count as usize).try_for_each(|index| {
            pointer_attribute(values.at(index)?, attributes.at(index)?, address, found.as_deref())
        })
    }

    /// A hint, which only an AMD GPU is given.
    Runtime[cudaMemAdvise @ 11] Driver[cuMemAdvise] Hip[hipMemAdvise]
    (address: u64, size: usize, advice: Advice, ordinal: i32) {
        advise(call, address, size, advice, location_of(ordinal))
    }
    /// The same.
    Runtime[cudaMemAdvise @ 13, cudaMemAdvise_v2] Driver[cuMemAdvise_v2] Hip[hipMemAdvise_v2]
    (address: u64, size: usize, advice: Advice, place: Location) { advise(call, address, size, advice, place) }
    /// The same.
    Runtime[cudaMemPrefetchAsync @ 11 / cudaMemPrefetchAsync_ptsz]
    Driver[cuMemPrefetchAsync / cuMemPrefetchAsync_ptsz] Hip[hipMemPrefetchAsync]
    (address: u64, size: usize, ordinal: i32, stream: Handle) {
        prefetch(call, stream, address, size, location_of(ordinal))
    }
    /// The same.
    Runtime[
        cudaMemPrefetchAsync @ 13 / cudaMemPrefetchAsync_ptsz,
        cudaMemPrefetchAsync_v2 / cudaMemPrefetchAsync_v2_ptsz
    ]
    Driver[cuMemPrefetchAsync_v2 / cuMemPrefetchAsync_v2_ptsz] Hip[hipMemPrefetchAsync_v2]
    (address: u64, size: usize, place: Location, _flags: u32, stream: Handle) {
        prefetch(call, stream, address, size, place)
    }
    /// Checked, and without effect.
    Runtime[cudaStreamAttachMemAsync / cudaStreamAttachMemAsync_ptsz]
    Driver[cuStreamAttachMemAsync / cuStreamAttachMemAsync_ptsz] Hip[hipStreamAttachMemAsync]
    (stream: Handle, address: u64, size: usize, _flags: u32) {
        Stream::get(call, stream).and_then(|_| check_managed(call, address, size))
    }
}
