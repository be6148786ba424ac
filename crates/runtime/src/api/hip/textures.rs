//! Textures in linear memory. A texture object is the address of a buffer descriptor, which kernels load.

use redden_device::Placement;
use redden_device::services::{Channel, Format};

use crate::allocation;
use crate::array::ChannelFormat;
use crate::entry::unsupported;
use crate::ffi::{In, Out};
use crate::handles::Handle;
use crate::library::symbol;
use crate::status::{Result, Status};
use crate::transfer::{Direction, Transfer};

/// Twelve words for an image, and eight for a sampler.
const OBJECT_WORDS: usize = 20;
const LINEAR: u32 = 2;

/// The start of a `hipResourceDesc` for linear memory.
#[derive(Clone, Copy)]
#[repr(C)]
struct Resource {
    kind: u32,
    address: u64,
    format: ChannelFormat,
    bytes: usize,
}

/// The start of a `hipTextureDesc`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Settings {
    sampling: [u32; 4],
    read_mode: u32,
    srgb: u32,
}

/// The start of a `textureReference`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Reference {
    normalised: u32,
    read_mode: u32,
    sampling: [u32; 9],
    srgb: u32,
    levels: [u32; 5],
    object: u64,
}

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

fn upload<T>(to: u64, value: &T) -> Result<()> {
    Transfer::line(to, std::ptr::from_ref(value) as u64, size_of::<T>(), Direction::TO_DEVICE)?.now()
}

/// It ends where the allocation does, if that is sooner.
fn create(address: u64, format: ChannelFormat, bytes: usize, read_mode: u32, srgb: u32) -> Result<u64> {
    if srgb != 0 {
        return unsupported("sRGB textures");
    }
    let (format, memory) = (format.format()?, allocation::containing(address).ok_or(Status::INVALID_VALUE)?);
    let count = bytes.min(memory.size - (address - memory.address) as usize) / format.texel_bytes();
    // A component that the format lacks is 0, and the fourth 1.
    let select = |component| if component < format.channels { 4 + component } else { component / 3 };
    let (address, mut words) = (memory.device_address(address), [0; OBJECT_WORDS]);
    words[..4].copy_from_slice(&[
        address as u32,
        (address >> 32) as u32 | (format.texel_bytes() as u32) << 16,
        u32::try_from(count).map_err(|_| Status::INVALID_VALUE)?,
        (0..4).fold(format_code(format, read_mode != 0)? << 12, |word, at| word | select(at) << (3 * at)),
    ]);
    let object = allocation::allocate(size_of_val(&words), Placement::Device, 0)?;
    upload(object, &words).map(|()| object)
}

/// Gives the device's copy of a reference another object.
fn rebind(reference: In<Reference>, object: impl FnOnce(Reference) -> Result<u64>) -> Result<()> {
    let (on_device, size) = symbol(Handle(reference.address()))?;
    Status::INVALID_VALUE.unless(size >= size_of::<Reference>())?;
    let (slot, mut old) = (on_device + std::mem::offset_of!(Reference, object) as u64, 0_u64);
    Transfer::line(&raw mut old as u64, slot, size_of::<u64>(), Direction::TO_HOST)?.now()?;
    let new = object(reference.get()?)?;
    allocation::free(old, false)?;
    upload(slot, &new)
}

entry_points! { "HIP's own forms: textures":
    /// Linear memory only, for `tex1Dfetch`.
    / hipCreateTextureObject(object: Out<u64>, resource: In<Resource>, settings: In<Settings>, view: In<u8>) {
        let (Resource { kind, address, format, bytes }, settings) = (resource.get()?, settings.get()?);
        if kind != LINEAR || !view.is_null() {
            return unsupported("HIP textures other than in linear memory");
        }
        object.set_with(|| create(address, format, bytes, settings.read_mode, settings.srgb))
    }
    / hipDestroyTextureObject(object: u64) { allocation::free(object, false) }
    / hipBindTexture(offset: Out<usize>, reference: In<Reference>, address: u64, format: In<ChannelFormat>, bytes: usize) {
        offset.set_if_wanted(0);
        rebind(reference, |old| create(address, format.get()?, bytes, old.read_mode, old.srgb))
    }
    / hipUnbindTexture(reference: In<Reference>) { rebind(reference, |_| Ok(0)) }
}
