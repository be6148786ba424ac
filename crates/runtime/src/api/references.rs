//! Texture and surface references: those of CUDA 11's runtime, and the driver's.

use redden_abi::arrays::{ArrayDescription2d, ArrayFlags, ArrayFormat, ChannelFormat, DriverFormat};
use redden_abi::textures::{
    AddressMode, DriverTextureDescription, FilterMode, ReadMode, SurfaceReference, TextureFlags,
    TextureReference,
};
use redden_abi::{Handle, In, Out, Result, Status};
use redden_sass::ImageKind;
use redden_services::host::descriptor::Format;

use super::modules::image_of;
use crate::context::Call;
use crate::kernel::code::Code;
use crate::kernel::library::LIBRARIES;
use crate::memory::array::ARRAYS;
use crate::memory::format::Spelling;
use crate::memory::reference::{Binding, HostVariable, REFERENCES, aligned};
use crate::memory::texture::{MOST_LINEAR_TEXELS, Resource};

fn with<T>(call: Call, reference: Handle, action: impl FnOnce(&mut Binding) -> Result<T>) -> Result<T> {
    REFERENCES.get(reference)?.with_binding(call.context()?, action)
}

fn with_settings<T>(
    call: Call,
    reference: Handle,
    action: impl FnOnce(&mut DriverTextureDescription) -> T,
) -> Result<T> {
    with(call, reference, |binding| Ok(action(binding.settings.as_mut().ok_or(Status::INVALID_VALUE)?)))
}

fn bind(call: Call, reference: Handle, resource: Resource, offset: usize) -> Result<()> {
    with(call, reference, |binding| {
        binding.format = DriverFormat::of(resource.layout()?.format);
        (binding.resource, binding.offset) = (Some(resource), offset);
        Ok(())
    })
}

/// Gives where a texture that holds `address` starts, and the bytes that it can have. The program must ask for the
/// distance, unless there is none.
fn start_before(address: u64, offset: Out<usize>) -> Result<(u64, usize, usize)> {
    let (start, room) = aligned(address)?;
    let distance = (address - start) as usize;
    Status::INVALID_VALUE.unless(distance == 0 || !offset.is_null())?;
    offset.set_if_wanted(distance);
    Ok((start, distance, room))
}

/// It ends where the allocation does, if that is sooner.
fn bind_linear(
    call: Call,
    offset: Out<usize>,
    reference: Handle,
    address: u64,
    format: Format,
    bytes: usize,
) -> Result<()> {
    let (address, distance, room) = start_before(address, offset)?;
    let bytes = bytes.saturating_add(distance).min(room).min(MOST_LINEAR_TEXELS * format.texel_bytes());
    bind(call, reference, Resource::Linear { address, format, bytes }, distance)
}

fn bind_surface(call: Call, reference: Handle, array: Handle) -> Result<()> {
    Status::INVALID_VALUE.unless(ARRAYS.get(array)?.flags.has(ArrayFlags::SURFACE_LOAD_STORE))?;
    bind(call, reference, Resource::Array(array), 0)?;
    with(call, reference, |binding| {
        binding.settings = None;
        Ok(())
    })
}

/// The runtime binds only texels of the declared type, or halves to a reference of floats.
fn check_format(reference: In<TextureReference>, format: Format) -> Result<Handle> {
    let handle = REFERENCES.get(Handle(reference.address()))?.handle;
    let (declared, given) = (reference.get()?.channel_desc, ChannelFormat::of(format));
    let widened = ChannelFormat::of(Format { channel_bytes: 4, ..format });
    let holds_halves = DriverFormat::of(format).format == ArrayFormat::HALF;
    Status::INVALID_VALUE.unless(declared == given || holds_halves && declared == widened).map(|()| handle)
}

fn bind_array(call: Call, reference: In<TextureReference>, resource: Resource) -> Result<()> {
    bind(call, check_format(reference, resource.layout()?.format)?, resource, 0)
}

fn find(module: Handle, name: In<u8>, kind: ImageKind) -> Result<Handle> {
    let wanted = (name.text()?, kind);
    let exists =
        matches!(image_of(module)?, Code::Nvidia(image) if image.module().references.contains(&wanted));
    Status::NOT_FOUND.unless(exists)?;
    Ok(LIBRARIES.get(module)?.reference(&wanted.0).handle)
}

fn bound(call: Call, reference: Handle, pick: impl Fn(Resource) -> Option<u64>) -> Result<u64> {
    with(call, reference, |binding| binding.resource.and_then(pick).ok_or(Status::INVALID_VALUE.into()))
}

entry_points! { "Texture and surface references", |call|
    Runtime[__cudaRegisterTexture]
    (library: Handle, settings: In<TextureReference>, name: In<u8>, _name_in_source: In<u8>, _dimensions: i32, read_mode: ReadMode) {
        let reference = LIBRARIES.get(library)?.reference(&name.text()?);
        reference.variable.get_or_init(|| HostVariable { settings, read_mode });
        REFERENCES.put(Handle(settings.address()), reference);
        Ok(())
    }
    Runtime[__cudaRegisterSurface]
    (library: Handle, variable: Handle, name: In<u8>, _name_in_source: In<u8>) {
        REFERENCES.put(variable, LIBRARIES.get(library)?.reference(&name.text()?));
        Ok(())
    }
    Runtime[cudaGetTextureReference, cudaGetSurfaceReference]
    (reference: Out<Handle>, variable: Handle) { REFERENCES.get(variable).and(reference.set(variable)) }
    Runtime[cudaBindTexture]
    (offset: Out<usize>, reference: In<TextureReference>, address: u64, format: In<ChannelFormat>, bytes: usize) {
        let format = format.get()?.read()?;
        bind_linear(call, offset, check_format(reference, format)?, address, format, bytes)
    }
    Runtime[cudaBindTexture2D]
    (
        offset: Out<usize>, reference: In<TextureReference>, address: u64, format: In<ChannelFormat>, width: usize,
        height: usize, pitch: usize,
    ) {
        let format = format.get()?.read()?;
        let (reference, (address, distance, _)) = (check_format(reference, format)?, start_before(address, offset)?);
        bind(call, reference, Resource::Pitched { address, format, width, height, pitch }, distance)
    }
    Runtime[cudaBindTextureToArray]
    (reference: In<TextureReference>, array: Handle) { bind_array(call, reference, Resource::Array(array)) }
    Runtime[cudaBindTextureToMipmappedArray]
    (reference: In<TextureReference>, pyramid: Handle) { bind_array(call, reference, Resource::Pyramid(pyramid)) }
    Runtime[cudaBindSurfaceToArray]
    (reference: In<SurfaceReference>, array: Handle) { bind_surface(call, Handle(reference.address()), array) }
    Runtime[cudaUnbindTexture]
    (reference: Handle) {
        with(call, reference, |binding| {
            binding.resource = None;
            Ok(())
        })
    }
    Runtime[cudaGetTextureAlignmentOffset]
    (offset: Out<usize>, reference: Handle) {
        with(call, reference, |binding| Status::INVALID_BINDING.unless(binding.resource.is_some()).map(|()| binding.offset))
            .and_then(|distance| offset.set(distance))
    }

    Driver[cuModuleGetTexRef]
    (reference: Out<Handle>, module: Handle, name: In<u8>) { reference.set(find(module, name, ImageKind::Texture)?) }
    Driver[cuModuleGetSurfRef]
    (reference: Out<Handle>, module: Handle, name: In<u8>) { reference.set(find(module, name, ImageKind::Surface)?) }
    Driver[cuTexRefSetAddress_v2]
    (offset: Out<usize>, reference: Handle, address: u64, bytes: usize) {
        bind_linear(call, offset, reference, address, with(call, reference, |binding| binding.format.read())?, bytes)
    }
    Driver[cuTexRefSetAddress2D_v3]
    (reference: Handle, shape: In<ArrayDescription2d>, address: u64, pitch: usize) {
        let ArrayDescription2d { width, height, format } = shape.get()?;
        bind(call, reference, Resource::Pitched { address, format: format.read()?, width, height, pitch }, 0)
    }
    Driver[cuTexRefSetArray]
    (reference: Handle, array: Handle) { bind(call, reference, Resource::Array(array), 0) }
    Driver[cuTexRefSetMipmappedArray]
    (reference: Handle, pyramid: Handle) { bind(call, reference, Resource::Pyramid(pyramid), 0) }
    Driver[cuSurfRefSetArray]
    (reference: Handle, array: Handle) { bind_surface(call, reference, array) }
    Driver[cuTexRefSetFormat]
    (reference: Handle, format: ArrayFormat, num_channels: u32) {
        let given = DriverFormat { format, num_channels };
        let new = given.read()?;
        with(call, reference, |binding| {
            if let Some(Resource::Linear { format, .. } | Resource::Pitched { format, .. }) = &mut binding.resource {
                *format = new;
            }
            binding.format = given;
            Ok(())
        })
    }
    Driver[cuTexRefSetAddressMode]
    (reference: Handle, axis: u32, mode: AddressMode) {
        Status::INVALID_VALUE.unless(axis < 3 && mode.is_named())?;
        with_settings(call, reference, |settings| settings.address_mode[axis as usize] = mode)
    }
    Driver[cuTexRefSetFilterMode]
    (reference: Handle, mode: FilterMode) { with_settings(call, reference, |settings| settings.filter_mode = mode) }
    Driver[cuTexRefSetFlags]
    (reference: Handle, flags: TextureFlags) { with_settings(call, reference, |settings| settings.flags = flags) }
    Driver[cuTexRefSetBorderColor]
    (reference: Handle, colour: In<f32>) {
        let colour = [colour.at(0)?, colour.at(1)?, colour.at(2)?, colour.at(3)?];
        with_settings(call, reference, |settings| settings.border_color = colour)
    }
    Driver[cuTexRefSetMaxAnisotropy]
    (reference: Handle, most: u32) { with_settings(call, reference, |settings| settings.max_anisotropy = most) }
    Driver[cuTexRefSetMipmapFilterMode]
    (reference: Handle, mode: FilterMode) { with_settings(call, reference, |settings| settings.mipmap_filter_mode = mode) }
    Driver[cuTexRefSetMipmapLevelBias]
    (reference: Handle, bias: f32) { with_settings(call, reference, |settings| settings.mipmap_level_bias = bias) }
    Driver[cuTexRefSetMipmapLevelClamp]
    (reference: Handle, least: f32, most: f32) {
        with_settings(call, reference, |it| (it.min_mipmap_level_clamp, it.max_mipmap_level_clamp) = (least, most))
    }
    Driver[cuTexRefGetAddress_v2]
    (address: Out<u64>, reference: Handle) {
        address.set(bound(call, reference, |resource| match resource {
            Resource::Linear { address, .. } | Resource::Pitched { address, .. } => Some(address),
            Resource::Array(_) | Resource::Pyramid(_) => None,
        })?)
    }
    Driver[cuTexRefGetArray, cuSurfRefGetArray]
    (array: Out<u64>, reference: Handle) {
        array.set(bound(call, reference, |it| if let Resource::Array(array) = it { Some(array.0) } else { None })?)
    }
    Driver[cuTexRefGetFormat]
    (format: Out<ArrayFormat>, channels: Out<u32>, reference: Handle) {
        let found = with(call, reference, |binding| Ok(binding.format))?;
        format.set_if_wanted(found.format);
        channels.set_if_wanted(found.num_channels);
        Ok(())
    }
    Driver[cuTexRefGetAddressMode]
    (mode: Out<AddressMode>, reference: Handle, axis: u32) {
        let modes = with_settings(call, reference, |settings| settings.address_mode)?;
        mode.set(*modes.get(axis as usize).ok_or(Status::INVALID_VALUE)?)
    }
    Driver[cuTexRefGetFilterMode]
    (mode: Out<FilterMode>, reference: Handle) { mode.set(with_settings(call, reference, |it| it.filter_mode)?) }
    Driver[cuTexRefGetFlags]
    (flags: Out<TextureFlags>, reference: Handle) { flags.set(with_settings(call, reference, |it| it.flags)?) }
}
