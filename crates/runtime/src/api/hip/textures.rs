//! Textures and surfaces.

use redden_abi::arrays::ChannelFormat;
use redden_abi::copies::Direction;
use redden_abi::textures::{HipTextureDescription, HipTextureReference as Reference, ResourceDescription};
use redden_abi::{Handle, In, Out, Result, Status, Untyped, unsupported};
use redden_device::Placement;
use redden_services::host::descriptor::{Layout, Shape};

use crate::context::Call;
use crate::kernel::library::symbol;
use crate::memory::format::Spelling;
use crate::memory::hip_texture::Descriptors;
use crate::memory::texture::Resource;
use crate::memory::transfer::Transfer;
use crate::memory::{self, allocation};

fn upload<T>(call: Call, to: u64, value: &T) -> Result<()> {
    Transfer::line(call, to, std::ptr::from_ref(value) as u64, size_of::<T>(), Direction::HOST_TO_DEVICE)?
        .now(call)
}

fn layout(resource: Resource) -> Result<Layout> {
    // Linear memory may start anywhere, and ends where its allocation does, if that is sooner.
    let Resource::Linear { address, format, bytes } = resource else { return resource.layout() };
    let memory = allocation::containing(address).ok_or(Status::INVALID_VALUE)?;
    let count = bytes.min(memory.size - (address - memory.address) as usize) / format.texel_bytes();
    let size = [u32::try_from(count).map_err(|_| Status::INVALID_VALUE)?, 0, 0];
    Ok(Layout {
        address: memory.device_address(address),
        format,
        shape: Shape::Buffer,
        size,
        pitch: 0,
        levels: 1,
    })
}

fn create(call: Call, resource: Resource, settings: HipTextureDescription) -> Result<u64> {
    let target = call.context()?.device.properties().target.unwrap_or_default();
    let descriptors = Descriptors::new(target.family.isa, layout(resource)?, settings)?;
    let object = memory::allocate(call, size_of_val(&descriptors), Placement::Device, 0)?;
    upload(call, object, &descriptors).map(|()| object)
}

/// Gives the device's copy of a reference another object.
fn rebind(call: Call, reference: In<Reference>, object: impl FnOnce(Reference) -> Result<u64>) -> Result<()> {
    let (on_device, size) = symbol(call, Handle(reference.address()))?;
    Status::INVALID_VALUE.unless(size >= size_of::<Reference>())?;
    let (slot, mut old) = (on_device + std::mem::offset_of!(Reference, texture_object) as u64, 0_u64);
    Transfer::line(call, &raw mut old as u64, slot, size_of::<u64>(), Direction::DEVICE_TO_HOST)?
        .now(call)?;
    let new = object(reference.get()?)?;
    memory::free(call, old, false)?;
    upload(call, slot, &new)
}

entry_points! { "HIP's own forms: textures", |call|
    /// Refuses resource views, sRGB, cube maps and coloured borders.
    Hip[hipCreateTextureObject]
    (object: Out<u64>, resource: In<ResourceDescription>, settings: In<HipTextureDescription>, view: Untyped) {
        if !view.is_null() {
            return unsupported("resource views");
        }
        object.set_with(|| create(call, resource.get()?.try_into()?, settings.get()?))
    }
    Hip[hipCreateSurfaceObject]
    (object: Out<u64>, resource: In<ResourceDescription>) {
        let resource = resource.get()?.try_into()?;
        Status::INVALID_VALUE.unless(matches!(resource, Resource::Array(_)))?;
        object.set_with(|| create(call, resource, HipTextureDescription::default()))
    }
    Hip[hipDestroyTextureObject, hipDestroySurfaceObject]
    (object: u64) { memory::free(call, object, false) }
    Hip[hipBindTexture]
    (offset: Out<usize>, reference: In<Reference>, address: u64, format: In<ChannelFormat>, bytes: usize) {
        offset.set_if_wanted(0);
        let resource = Resource::Linear { address, format: format.get()?.read()?, bytes };
        rebind(call, reference, |Reference { read_mode, srgb, .. }| {
            create(call, resource, HipTextureDescription { read_mode, srgb, ..Default::default() })
        })
    }
    Hip[hipUnbindTexture]
    (reference: In<Reference>) { rebind(call, reference, |_| Ok(0)) }
}
