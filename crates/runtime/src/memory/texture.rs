//! Texture and surface objects. A handle is an index into the context's table of descriptors.

use std::collections::HashMap;
use std::sync::Mutex;

use redden_abi::textures::{
    AddressMode, DriverTextureDescription, FilterMode, ReadMode, TextureDescription, TextureFlags,
};
use redden_abi::{Handle, Result, Status, unsupported};
use redden_services::host::descriptor::{Channel, Format, Layout, Sampler, Shape};

use super::allocation;
use super::array::{ARRAYS, PYRAMIDS};
use crate::context::{Call, Context, PerContext};
use crate::handles::lock;
use crate::process::lifecycle;

/// By handle.
static OBJECTS: PerContext<Mutex<HashMap<u64, Object>>> = PerContext::new();

/// The alignments that the device reports. Nothing here needs them, but a program may test for the refusal.
pub const ADDRESS_ALIGNMENT: u64 = 512;
pub const PITCH_ALIGNMENT: usize = 32;
pub const MOST_LINEAR_TEXELS: usize = 1 << 28;

#[derive(Clone, Copy)]
pub enum Resource {
    Array(Handle),
    Pyramid(Handle),
    Linear { address: u64, format: Format, bytes: usize },
    Pitched { address: u64, format: Format, width: usize, height: usize, pitch: usize },
}

/// As the program described it. A surface has no settings.
#[derive(Clone, Copy)]
pub struct Object {
    pub resource: Resource,
    pub settings: Option<TextureDescription>,
}

/// How kernels reach memory that a texture is to lie in.
fn reachable(address: u64) -> Result<u64> {
    let memory = allocation::containing(address).ok_or(Status::INVALID_VALUE)?;
    // A device need not align its allocations as strictly as NVIDIA's do.
    let is_aligned =
        [address, address - memory.address].iter().any(|at| at.is_multiple_of(ADDRESS_ALIGNMENT));
    Status::INVALID_VALUE.unless(is_aligned).map(|()| memory.device_address(address))
}

impl Resource {
    pub fn layout(self) -> Result<Layout> {
        match self {
            Self::Array(array) => Ok(ARRAYS.get(array)?.layout),
            Self::Pyramid(pyramid) => {
                let levels = PYRAMIDS.get(pyramid)?;
                Ok(Layout { levels: levels.len() as u32, ..ARRAYS.get(levels[0])?.layout })
            }
            Self::Linear { address, format, bytes } => {
                let width = bytes / format.texel_bytes();
                Status::INVALID_VALUE.unless(width <= MOST_LINEAR_TEXELS)?;
                let size = [width as u32, 0, 0];
                Ok(Layout {
                    address: reachable(address)?,
                    format,
                    shape: Shape::Buffer,
                    size,
                    pitch: 0,
                    levels: 1,
                })
            }
            Self::Pitched { address, format, width, height, pitch } => {
                let fits = width <= 131072 && height <= 65000 && pitch <= 2097120;
                Status::INVALID_VALUE.unless(fits && pitch.is_multiple_of(PITCH_ALIGNMENT))?;
                let (size, pitch) =
                    ([if height == 0 { 0 } else { width as u32 }, height as u32, 0], pitch as u32);
                Ok(Layout {
                    address: reachable(address)?,
                    format,
                    shape: Shape::Plane,
                    size,
                    pitch,
                    levels: 1,
                })
            }
        }
    }
}

/// The driver API reads narrow integers as floats unless it is told not to.
pub fn in_runtime_terms(given: DriverTextureDescription, format: Format) -> TextureDescription {
    let has = |flag| given.flags.has(flag);
    let is_narrow_integer = format.channel != Channel::Float && format.channel_bytes < 4;
    let reads_floats = is_narrow_integer && !has(TextureFlags::READ_AS_INTEGER);
    TextureDescription {
        address_mode: given.address_mode,
        filter_mode: given.filter_mode,
        read_mode: if reads_floats { ReadMode::NORMALIZED_FLOAT } else { ReadMode::ELEMENT_TYPE },
        srgb: has(TextureFlags::SRGB).into(),
        border_color: given.border_color,
        normalized_coords: has(TextureFlags::NORMALIZED_COORDINATES).into(),
        max_anisotropy: given.max_anisotropy,
        mipmap_filter_mode: given.mipmap_filter_mode,
        mipmap_level_bias: given.mipmap_level_bias,
        min_mipmap_level_clamp: given.min_mipmap_level_clamp,
        max_mipmap_level_clamp: given.max_mipmap_level_clamp,
        disable_trilinear_optimization: has(TextureFlags::DISABLE_TRILINEAR_OPTIMIZATION).into(),
        seamless_cubemap: has(TextureFlags::SEAMLESS_CUBEMAP).into(),
    }
}

fn sampler(settings: TextureDescription, layout: &Layout, mipmapped: bool) -> Result<Sampler> {
    let TextureDescription { address_mode, filter_mode, read_mode, mipmap_filter_mode, .. } = settings;
    let has_modes = filter_mode.is_named() && mipmap_filter_mode.is_named() && read_mode.is_named();
    Status::INVALID_VALUE.unless(has_modes && address_mode.into_iter().all(AddressMode::is_named))?;
    let [linear, linear_levels] = [filter_mode, mipmap_filter_mode].map(|mode| mode == FilterMode::LINEAR);
    let (format, normalised_reads) = (layout.format, read_mode == ReadMode::NORMALIZED_FLOAT);
    let is_float = format.channel == Channel::Float;
    let can_normalise = !is_float && format.channel_bytes < 4;
    let gives_floats = is_float || (normalised_reads && can_normalise);
    Status::INVALID_FILTER.unless(gives_floats || !linear)?;
    Status::INVALID_NORMALISATION.unless(can_normalise || !normalised_reads)?;

    let is_seamless = settings.seamless_cubemap != 0 && layout.shape.is_cube();
    let holds_bytes = (format.channel, format.channel_bytes) == (Channel::Unsigned, 1);
    if settings.srgb != 0 && normalised_reads && holds_bytes {
        return unsupported("sRGB textures");
    } else if is_seamless && linear {
        return unsupported("filtering across the faces of a seamless cubemap");
    } else if mipmapped && linear_levels && !gives_floats {
        return unsupported("blending between the mipmap levels of an integer texture");
    }
    Ok(Sampler {
        modes: if is_seamless { [AddressMode::CLAMP; 3] } else { address_mode }.map(|mode| mode.0),
        normalised_coordinates: settings.normalized_coords != 0,
        normalised_reads,
        linear,
        linear_levels,
        anisotropic: settings.max_anisotropy > 1,
        border: settings.border_color,
        level_bias: settings.mipmap_level_bias,
        level_range: [settings.min_mipmap_level_clamp, settings.max_mipmap_level_clamp],
        mipmapped,
    })
}

impl Object {
    pub fn sampler(self, layout: &Layout) -> Result<Option<Sampler>> {
        Status::INVALID_VALUE
            .unless(self.settings.is_some() || matches!(self.resource, Resource::Array(_)))?;
        let mipmapped = matches!(self.resource, Resource::Pyramid(_));
        self.settings.map(|settings| sampler(settings, layout, mipmapped)).transpose()
    }

    pub fn create(self, call: Call) -> Result<u64> {
        let (context, layout) = (call.context()?, self.resource.layout()?);
        let sampler = self.sampler(&layout)?;
        let handle = context.with_services(|services| services.add_image(&layout, sampler.as_ref()))?.into();
        lock(OBJECTS.of(context)).insert(handle, self);
        Ok(handle)
    }

    pub fn get(call: Call, handle: u64) -> Result<Self> {
        lock(OBJECTS.of(call.context()?)).get(&handle).copied().ok_or(Status::INVALID_VALUE.into())
    }

    pub fn destroy(call: Call, handle: u64) -> Result<()> {
        let context = call.context()?;
        if handle == 0 || lifecycle::is_exiting() {
            return Ok(());
        }
        lock(OBJECTS.of(context)).remove(&handle).ok_or(Status::INVALID_VALUE)?;
        context.with_services(|services| services.remove_image(handle as u32))
    }
}

pub fn release_all(context: &Context) {
    lock(OBJECTS.of(context)).clear();
}
