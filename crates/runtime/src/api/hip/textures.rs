//! Textures in linear memory. A texture object is the address of a buffer descriptor, which kernels load.

use redden_abi::arrays::ChannelFormat;
use redden_abi::copies::Direction;
use redden_abi::textures::{
    HipTextureDescription, HipTextureReference as Reference, ReadMode, ResourceDescription, ResourceType,
};
use redden_abi::{Handle, In, Out, Result, Status, Untyped, unsupported};
use redden_device::Placement;
use redden_services::host::descriptor::{Channel, Format};

use crate::context::Call;
use crate::kernel::library::symbol;
use crate::memory::format::Spelling;
use crate::memory::transfer::Transfer;
use crate::memory::{self, allocation};

/// Twelve words for an image, and eight for a sampler.
const OBJECT_WORDS: usize = 20;

/// RDNA3's number for it.
fn format_code(format: Format, as_fraction: bool) -> Result<u32> {
    let unsigned = match (format.channel_bytes, format.channels) {
        (1, 1) => 5,
        (2, 1) => 11,
        (1, 2) => 18,
        (4, 1) => 20,
        (2, 2) => 27,
        (1, _) => 46,
        (4, 2) => 48,
        (2, _) => 55,
        _ => 61,
    };
    let code = match format.channel {
        Channel::Unsigned => unsigned,
        Channel::Signed => unsigned + 1,
        Channel::Float => return Ok(unsigned + 2),
    };
    Status::INVALID_VALUE.unless(!as_fraction || format.channel_bytes < 4)?;
    Ok(if as_fraction { code - 4 } else { code })
}

fn upload<T>(call: Call, to: u64, value: &T) -> Result<()> {
    Transfer::line(call, to, std::ptr::from_ref(value) as u64, size_of::<T>(), Direction::HOST_TO_DEVICE)?
        .now(call)
}

/// It ends where the allocation does, if that is sooner.
fn create(
    call: Call,
    address: u64,
    format: ChannelFormat,
    bytes: usize,
    read_mode: ReadMode,
    srgb: u32,
) -> Result<u64> {
    if srgb != 0 {
        return unsupported("sRGB textures");
    }
    let (format, memory) = (format.read()?, allocation::containing(address).ok_or(Status::INVALID_VALUE)?);
    let count = bytes.min(memory.size - (address - memory.address) as usize) / format.texel_bytes();
    // A component that the format lacks is 0, and the fourth 1.
    let select = |component| if component < format.channels { 4 + component } else { component / 3 };
    let (address, mut words) = (memory.device_address(address), [0; OBJECT_WORDS]);
    words[..4].copy_from_slice(&[
        address as u32,
        (address >> 32) as u32 | (format.texel_bytes() as u32) << 16,
        u32::try_from(count).map_err(|_| Status::INVALID_VALUE)?,
        (0..4).fold(format_code(format, read_mode != ReadMode::ELEMENT_TYPE)? << 12, |word, at| {
            word | select(at) << (3 * at)
        }),
    ]);
    let object = memory::allocate(call, size_of_val(&words), Placement::Device, 0)?;
    upload(call, object, &words).map(|()| object)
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
    /// Linear memory only, for `tex1Dfetch`.
    Hip[hipCreateTextureObject]
    (object: Out<u64>, resource: In<ResourceDescription>, settings: In<HipTextureDescription>, view: Untyped) {
        let ResourceDescription { kind, address, format, width: bytes, .. } = resource.get()?;
        let settings = settings.get()?;
        if kind != ResourceType::LINEAR || !view.is_null() {
            return unsupported("HIP textures other than in linear memory");
        }
        object.set_with(|| create(call, address, format, bytes, settings.read_mode, settings.srgb))
    }
    Hip[hipDestroyTextureObject]
    (object: u64) { memory::free(call, object, false) }
    Hip[hipBindTexture]
    (offset: Out<usize>, reference: In<Reference>, address: u64, format: In<ChannelFormat>, bytes: usize) {
        offset.set_if_wanted(0);
        rebind(call, reference, |old| create(call, address, format.get()?, bytes, old.read_mode, old.srgb))
    }
    Hip[hipUnbindTexture]
    (reference: In<Reference>) { rebind(call, reference, |_| Ok(0)) }
}
