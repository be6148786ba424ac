use redden_device::services::{Channel, Format};

use crate::array::{ChannelFormat, DriverFormat};
use crate::entry::unsupported;
use crate::ffi::{In, Out};
use crate::handles::Handle;
use crate::status::{Result, Status};
use crate::texture::{Object, Resource, Settings};

/// `cudaResourceDesc` and `CUDA_RESOURCE_DESC`, which differ in how they spell a format. It is a union, and this is
/// its largest member: an array's handle lies in `address`, and linear memory's size in `width`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Description<F> {
    kind: u32,
    address: u64,
    format: F,
    width: usize,
    height: usize,
    pitch: usize,
}

impl<F: Copy + Default> Description<F> {
    fn resource(self, read: fn(F) -> Result<Format>) -> Result<Resource> {
        let Self { kind, address, format, width, height, pitch } = self;
        Ok(match kind {
            0 => Resource::Array(Handle(address)),
            1 => Resource::Pyramid(Handle(address)),
            2 => Resource::Linear { address, format: read(format)?, bytes: width },
            3 => Resource::Pitched { address, format: read(format)?, width, height, pitch },
            _ => return Err(Status::INVALID_VALUE),
        })
    }

    fn of(object: u64, spell: fn(Format) -> F) -> Result<Self> {
        Ok(match Object::get(object)?.resource {
            Resource::Array(Handle(address)) => Self { kind: 0, address, ..Self::default() },
            Resource::Pyramid(Handle(address)) => Self { kind: 1, address, ..Self::default() },
            Resource::Linear { address, format, bytes } => {
                Self { kind: 2, address, format: spell(format), width: bytes, ..Self::default() }
            }
            Resource::Pitched { address, format, width, height, pitch } => {
                Self { kind: 3, address, format: spell(format), width, height, pitch }
            }
        })
    }
}

/// `CUDA_TEXTURE_DESC`, without its reserved end.
#[derive(Clone, Copy)]
#[repr(C)]
struct DriverSettings {
    modes: [u32; 3],
    filter: u32,
    flags: u32,
    anisotropy: u32,
    level_filter: u32,
    level_bias: f32,
    level_range: [f32; 2],
    border: [f32; 4],
}

impl DriverSettings {
    fn settings(self, format: Format) -> Settings {
        let Self { modes, filter, flags, anisotropy, level_filter, level_bias, level_range, border } = self;
        let [as_integer, normalised_coordinates, srgb, exact_trilinear, seamless] =
            [0, 1, 4, 5, 6].map(|bit| flags >> bit & 1);
        let read_mode =
            u32::from(as_integer == 0 && format.channel != Channel::Float && format.channel_bytes < 4);
        Settings {
            modes,
            filter,
            read_mode,
            srgb,
            border,
            normalised_coordinates,
            anisotropy,
            level_filter,
            level_bias,
            level_range,
            exact_trilinear,
            seamless,
        }
    }
}

fn create_texture(object: Out<u64>, resource: Resource, settings: Settings, view: In<u8>) -> Result<()> {
    if !view.is_null() {
        return unsupported("resource views");
    }
    object.set_with(|| Object { resource, settings: Some(settings) }.create())
}

fn create_surface(object: Out<u64>, resource: Resource) -> Result<()> {
    object.set_with(|| Object { resource, settings: None }.create())
}

entry_points! { "Textures and surfaces":
    /// Refuses resource views, sRGB and filtered seamless cubemaps.
    cudaCreateTextureObject(
        object: Out<u64>, resource: In<Description<ChannelFormat>>, settings: In<Settings>, view: In<u8>,
    ) {
        create_texture(object, resource.get()?.resource(ChannelFormat::format)?, settings.get()?, view)
    }
    /// Refuses the same.
    cuTexObjectCreate(
        object: Out<u64>, resource: In<Description<DriverFormat>>, settings: In<DriverSettings>, view: In<u8>,
    ) {
        let resource = resource.get()?.resource(DriverFormat::format)?;
        create_texture(object, resource, settings.get()?.settings(resource.layout()?.format), view)
    }
    cudaCreateSurfaceObject(object: Out<u64>, resource: In<Description<ChannelFormat>>) {
        create_surface(object, resource.get()?.resource(ChannelFormat::format)?)
    }
    cuSurfObjectCreate(object: Out<u64>, resource: In<Description<DriverFormat>>) {
        create_surface(object, resource.get()?.resource(DriverFormat::format)?)
    }
    /// Waits for the device.
    cudaDestroyTextureObject | cudaDestroySurfaceObject | cuTexObjectDestroy | cuSurfObjectDestroy(object: u64) {
        Object::destroy(object)
    }
    cudaGetTextureObjectResourceDesc | cudaGetSurfaceObjectResourceDesc(
        resource: Out<Description<ChannelFormat>>, object: u64,
    ) {
        resource.set(Description::of(object, ChannelFormat::of)?)
    }
    cuTexObjectGetResourceDesc | cuSurfObjectGetResourceDesc(resource: Out<Description<DriverFormat>>, object: u64) {
        resource.set(Description::of(object, DriverFormat::of)?)
    }
    cudaGetTextureObjectTextureDesc(settings: Out<Settings>, object: u64) {
        settings.set(Object::get(object)?.settings.ok_or(Status::INVALID_VALUE)?)
    }
}
