use redden_device::Placement;

use super::devices::load_managed_variables;
use crate::allocation;
use crate::api::memory::{MAPPED, PointerAttributes, give};
use crate::event::Event;
use crate::ffi::{In, Out, PointerSlot};
use crate::handles::{Handle, lock};
use crate::library::LIBRARIES;
use crate::status::Status;
use crate::stream::Stream;
use crate::transfer::{Direction, Transfer};

/// Flags on coherence, fences and NUMA placement, which cannot matter where host and device share one memory.
const COHERENCE_FLAGS: u32 = 0xe000_0000;

/// `hipPointerAttribute_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct LongerPointerAttributes {
    common: PointerAttributes,
    is_managed: u32,
    flags: u32,
}

entry_points! { "HIP's own forms: memory, streams and events":
    / hipHostMalloc | hipHostAlloc | hipExtHostAlloc(address: Out<u64>, size: usize, flags: u32) {
        Status::INVALID_VALUE.unless(flags & !COHERENCE_FLAGS < 8)?;
        give(address, size, Placement::Host, flags | MAPPED)
    }
    /// The flags are kept, and without effect.
    / hipExtMallocWithFlags(address: Out<u64>, size: usize, flags: u32) {
        Status::INVALID_VALUE.unless(flags <= 4)?;
        give(address, size, Placement::Device, flags)
    }
    / hipPointerGetAttributes(attributes: Out<LongerPointerAttributes>, address: u64) {
        let (common, found) = (PointerAttributes::of(address)?, allocation::containing(address));
        let is_managed = found.as_ref().is_some_and(|found| found.placement == Placement::Managed).into();
        attributes.set(LongerPointerAttributes { common, is_managed, flags: found.map_or(0, |it| it.flags) })
    }
    / hipMemPtrGetInfo(address: u64, size: Out<usize>) {
        size.set(allocation::containing(address).ok_or(Status::INVALID_VALUE)?.size)
    }
    / hipMemcpyWithStream(to: u64, from: u64, size: usize, direction: Direction, stream: Handle) {
        Transfer::line(to, from, size, direction)?.queue(stream)?;
        Stream::get(stream)?.synchronize()
    }
    / __hipRegisterManagedVar(library: Handle, slot: PointerSlot, _first_value: usize, name: In<u8>) {
        lock(&LIBRARIES.get(library)?.managed).push((name.text()?, slot));
        load_managed_variables(library)
    }
    / hipGetStreamDeviceId(stream: Handle) -> i32 {
        Stream::get(stream).map_or(-1, |stream| stream.context.ordinal)
    }
    / hipEventCreateWithFlags(event: Out<Handle>, flags: u32) {
        event.set_with(|| Event::create(flags & !COHERENCE_FLAGS))
    }
}
