//! Texture and surface objects. A handle is an index into the context's table of descriptors.

use redden_device::services::{Channel, Format, Layout, Sampler, Shape};

use crate::allocation;
use crate::array::{ARRAYS, PYRAMIDS};
use crate::context::Context;
use crate::entry::unsupported;
use crate::handles::{Handle, lock};
use crate::status::{Result, Status};

/// The alignments that the device reports. Nothing here needs them, but a program may test for the refusal.
const ADDRESS_ALIGNMENT: u64 = 512;
const PITCH_ALIGNMENT: usize = 32;

#[derive(Clone, Copy)]
pub enum Resource {
    Array(Handle),
    Pyramid(Handle),
    Linear { address: u64, format: Format, bytes: usize },
    Pitched { address: u64, format: Format, width: usize, height: usize, pitch: usize },
}

/// `cudaTextureDesc`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Settings {
    pub modes: [u32; 3],
    pub filter: u32,
    pub read_mode: u32,
    pub srgb: u32,
    pub border: [f32; 4],
    pub normalised_coordinates: u32,
    pub anisotropy: u32,
    pub level_filter: u32,
    pub level_bias: f32,
    pub level_range: [f32; 2],
    pub exact_trilinear: u32,
    pub seamless: u32,
}

/// As the program described it. A surface has no settings.
#[derive(Clone, Copy)]
pub struct Object {
    pub resource: Resource,
    pub settings: Option<Settings>,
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
                Status::INVALID_VALUE.unless(width <= 1 << 28)?;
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

impl Settings {
    fn sampler(self, layout: &Layout, mipmapped: bool) -> Result<Sampler> {
        let switches = self.filter | self.read_mode | self.level_filter;
        Status::INVALID_VALUE.unless(switches <= 1 && self.modes.iter().all(|&mode| mode <= 3))?;
        let (format, linear, normalised_reads) = (layout.format, self.filter == 1, self.read_mode == 1);
        let is_float = format.channel == Channel::Float;
        let can_normalise = !is_float && format.channel_bytes < 4;
        let gives_floats = is_float || (normalised_reads && can_normalise);
        Status::INVALID_FILTER.unless(gives_floats || !linear)?;
        Status::INVALID_NORMALISATION.unless(can_normalise || !normalised_reads)?;

        let is_seamless = self.seamless != 0 && layout.shape.is_cube();
        if self.srgb != 0
            && normalised_reads
            && (format.channel, format.channel_bytes) == (Channel::Unsigned, 1)
        {
            return unsupported("sRGB textures");
        } else if is_seamless && linear {
            return unsupported("filtering across the faces of a seamless cubemap");
        } else if mipmapped && self.level_filter == 1 && !gives_floats {
            return unsupported("blending between the mipmap levels of an integer texture");
        }
        const CLAMP: u32 = 1;
        Ok(Sampler {
            modes: if is_seamless { [CLAMP; 3] } else { self.modes },
            normalised_coordinates: self.normalised_coordinates != 0,
            normalised_reads,
            linear,
            linear_levels: self.level_filter == 1,
            anisotropic: self.anisotropy > 1,
            border: self.border,
            level_bias: self.level_bias,
            level_range: self.level_range,
            mipmapped,
        })
    }
}

impl Object {
    pub fn create(self) -> Result<u64> {
        let (context, layout) = (Context::current()?, self.resource.layout()?);
        Status::INVALID_VALUE
            .unless(self.settings.is_some() || matches!(self.resource, Resource::Array(_)))?;
        let mipmapped = matches!(self.resource, Resource::Pyramid(_));
        let sampler = self.settings.map(|settings| settings.sampler(&layout, mipmapped)).transpose()?;
        let handle = context.with_services(|services| services.add_image(&layout, sampler.as_ref()))?.into();
        lock(&context.services.objects).insert(handle, self);
        Ok(handle)
    }

    pub fn get(handle: u64) -> Result<Self> {
        lock(&Context::current()?.services.objects).get(&handle).copied().ok_or(Status::INVALID_VALUE)
    }

    pub fn destroy(handle: u64) -> Result<()> {
        let context = Context::current()?;
        if handle == 0 || crate::process::is_exiting() {
            return Ok(());
        }
        lock(&context.services.objects).remove(&handle).ok_or(Status::INVALID_VALUE)?;
        context.with_services(|services| services.remove_image(handle as u32))
    }
}
