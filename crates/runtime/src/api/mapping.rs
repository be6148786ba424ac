//! Virtual memory management.

use std::os::fd::{BorrowedFd, IntoRawFd};

use redden_abi::memory::{
    AccessDescription, AllocationType, BlockProperties, Granularity, HandleTypes, Location, LocationType,
};
use redden_abi::{Handle, In, Out, Result, Status, Untyped, unsupported};
use redden_device::GRANULE;

use crate::context::{Context, primary_context};
use crate::memory::mapping;

pub fn device_at(location: Location) -> Result<&'static Context> {
    match location.kind {
        LocationType::DEVICE => primary_context(location.id),
        kind if kind.is_named() => unsupported("this use of a location in the host's memory"),
        _ => Err(Status::INVALID_VALUE.into()),
    }
}

/// Programs try other kinds of handle first, and go on without them.
fn device_for(properties: BlockProperties) -> Result<&'static Context> {
    Status::INVALID_VALUE.unless(properties.kind == AllocationType::PINNED)?;
    Status::NOT_SUPPORTED
        .unless(properties.handle_types.is_named())
        .and_then(|()| device_at(properties.location))
}

entry_points! { "Virtual memory", |call|
    /// Both are 2 MiB.
    Driver[cuMemGetAllocationGranularity]
    (granularity: Out<usize>, properties: In<BlockProperties>, option: Granularity) {
        Status::INVALID_VALUE.unless(option.is_named())?;
        device_at(properties.get()?.location).and_then(|_| granularity.set(GRANULE))
    }
    Driver[cuMemAddressReserve]
    (address: Out<u64>, size: usize, alignment: usize, wanted: u64, flags: u64) {
        Status::INVALID_VALUE.unless(flags == 0)?;
        address.set_with(|| mapping::reserve(size, alignment, wanted))
    }
    Driver[cuMemAddressFree]
    (address: u64, size: usize) { mapping::release(address, size) }
    /// In a device's memory only, and never compressed.
    Driver[cuMemCreate]
    (block: Out<Handle>, size: usize, properties: In<BlockProperties>, flags: u64) {
        let properties = BlockProperties { _alloc_flags: [0; 8], ..properties.get()? };
        let context = device_for(properties)?;
        Status::INVALID_VALUE.unless(flags == 0).and_then(|()| mapping::check_granules(0, size))?;
        block.set_with(|| {
            let memory = mapping::of(context)?.create(size, properties.handle_types != HandleTypes::NONE);
            Ok(mapping::add_block(context, properties, Some(size), context.check(memory)?))
        })
    }
    Driver[cuMemRelease]
    (block: Handle) { mapping::drop_reference(block) }
    Driver[cuMemRetainAllocationHandle]
    (block: Out<Handle>, address: u64) { block.set_with(|| mapping::retain(address)) }
    Driver[cuMemGetAllocationPropertiesFromHandle]
    (properties: Out<BlockProperties>, block: Handle) { properties.set(mapping::block(block)?.properties) }
    Driver[cuMemMap]
    (address: u64, size: usize, offset: usize, block: Handle, flags: u64) {
        Status::INVALID_VALUE.unless(flags == 0).and(Status::NOT_SUPPORTED.unless(offset == 0))?;
        mapping::map(address, size, mapping::block(block)?)
    }
    Driver[cuMemUnmap]
    (address: u64, size: usize) { mapping::unmap(address, size) }
    Driver[cuMemSetAccess]
    (address: u64, size: usize, descriptions: In<AccessDescription>, count: usize) {
        Status::INVALID_VALUE.unless(count > 0)?;
        (0..count).try_for_each(|index| {
            let AccessDescription { location, flags } = descriptions.at(index)?;
            Status::INVALID_VALUE.unless(flags.is_named())?;
            mapping::set_access(address, size, device_at(location)?, flags)
        })
    }
    Driver[cuMemGetAccess]
    (flags: Out<u64>, location: In<Location>, address: u64) {
        flags.set(mapping::access(address, device_at(location.get()?)?.ordinal)?.0.into())
    }
    /// As a file descriptor.
    Driver[cuMemExportToShareableHandle]
    (descriptor: Untyped, block: Handle, kind: HandleTypes, flags: u64) {
        let block = mapping::block(block)?;
        let is_allowed = kind == HandleTypes::POSIX_FILE_DESCRIPTOR && kind == block.properties.handle_types;
        Status::INVALID_VALUE.unless(is_allowed && flags == 0 && !descriptor.is_null())?;
        descriptor.set(block.context.check(block.memory.export())?.into_raw_fd())
    }
    Driver[cuMemImportFromShareableHandle]
    (block: Out<Handle>, descriptor: usize, kind: HandleTypes) {
        Status::NOT_SUPPORTED.unless(kind == HandleTypes::POSIX_FILE_DESCRIPTOR)?;
        let number = i32::try_from(descriptor).map_err(|_| Status::INVALID_VALUE)?;
        let context = primary_context(Context::top().map_or(0, |context| context.ordinal))?;
        let location = Location { kind: LocationType::DEVICE, id: context.ordinal };
        let properties = BlockProperties {
            kind: AllocationType::PINNED, handle_types: kind, location, win32_handle_meta_data: 0, _alloc_flags: [0; 8],
        };
        block.set_with(|| {
            // SAFETY: it is only handed to the kernel, which checks it.
            let memory = mapping::of(context)?.import(unsafe { BorrowedFd::borrow_raw(number) });
            Ok(mapping::add_block(context, properties, None, context.check(memory)?))
        })
    }
}
