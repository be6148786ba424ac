//! Memory, streams and events.

use redden_abi::copies::Direction;
use redden_abi::memory::{DeviceMemoryKind, HipPointerAttributes, MemoryType, PointerAttributes};
use redden_abi::streams::EventFlags;
use redden_abi::{Handle, In, Out, PointerSlot, Status};
use redden_device::Placement;

use super::devices::load_managed_variables;
use crate::api::memory::{give, pointer_attributes};
use crate::handles::lock;
use crate::kernel::library::LIBRARIES;
use crate::memory::allocation;
use crate::memory::transfer::Transfer;
use crate::stream::{Event, Stream};

entry_points! { "HIP's own forms: memory, streams and events", |call|
    /// The flags are kept, and without effect.
    Hip[hipExtMallocWithFlags]
    (address: Out<u64>, size: usize, kind: DeviceMemoryKind) {
        Status::INVALID_VALUE.unless(kind.is_named())?;
        give(call, address, size, Placement::Device, kind.0)
    }
    Hip[hipPointerGetAttributes]
    (attributes: Out<HipPointerAttributes>, address: u64) {
        let PointerAttributes { kind, device, device_pointer, host_pointer } = pointer_attributes(address)?;
        let is_managed = (kind == MemoryType::MANAGED).into();
        let allocation_flags = allocation::containing(address).map_or(0, |found| found.flags);
        attributes.set(HipPointerAttributes { kind, device, device_pointer, host_pointer, is_managed, allocation_flags })
    }
    Hip[hipMemPtrGetInfo]
    (address: u64, size: Out<usize>) {
        size.set(allocation::containing(address).ok_or(Status::INVALID_VALUE)?.size)
    }
    Hip[hipMemcpyWithStream]
    (to: u64, from: u64, size: usize, direction: Direction, stream: Handle) {
        Transfer::line(call, to, from, size, direction)?.queue(call, stream)?;
        Stream::get(call, stream)?.synchronize()
    }
    Hip[__hipRegisterManagedVar]
    (library: Handle, slot: PointerSlot, _first_value: usize, name: In<u8>) {
        lock(&LIBRARIES.get(library)?.managed).push((name.text()?, slot));
        load_managed_variables(call, library)
    }
    Hip[hipGetStreamDeviceId]
    (stream: Handle) -> i32 {
        Stream::get(call, stream).map_or(-1, |stream| stream.context.ordinal)
    }
    Hip[hipEventCreateWithFlags]
    (event: Out<Handle>, flags: EventFlags) {
        // These cannot matter where host and device share one memory.
        let fences = EventFlags::DISABLE_SYSTEM_FENCE | EventFlags::RELEASE_TO_DEVICE | EventFlags::RELEASE_TO_SYSTEM;
        event.set_with(|| Event::create(call, flags.without(fences)))
    }
}
