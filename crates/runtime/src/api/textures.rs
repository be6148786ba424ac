//! Texture and surface objects.

use redden_abi::arrays::{ChannelFormat, DriverFormat};
use redden_abi::textures::{
    DriverResourceDescription, DriverTextureDescription, ResourceDescription, ResourceType,
    TextureDescription, TextureDescription11,
};
use redden_abi::{Handle, In, Out, Result, Status, Untyped, unsupported};

use crate::context::Call;
use crate::memory::format::Spelling;
use crate::memory::texture::{Object, Resource, in_runtime_terms};

/// The runtime API and the driver API describe a resource alike, but for the spelling of its format.
macro_rules! descriptions {
    ($($description:ident, $format:ident;)*) => {$(
        impl TryFrom<$description> for Resource {
            type Error = redden_abi::Error;

            fn try_from($description { kind, address, format, width, height, pitch }: $description) -> Result<Self> {
                Ok(match kind {
                    ResourceType::ARRAY => Self::Array(Handle(address)),
                    ResourceType::MIPMAPPED_ARRAY => Self::Pyramid(Handle(address)),
                    ResourceType::LINEAR => Self::Linear { address, format: format.read()?, bytes: width },
                    ResourceType::PITCH_2D => Self::Pitched { address, format: format.read()?, width, height, pitch },
                    _ => return Err(Status::INVALID_VALUE.into()),
                })
            }
        }

        impl From<Resource> for $description {
            fn from(resource: Resource) -> Self {
                let at = |kind, address| Self { kind, address, ..Self::default() };
                match resource {
                    Resource::Array(array) => at(ResourceType::ARRAY, array.0),
                    Resource::Pyramid(pyramid) => at(ResourceType::MIPMAPPED_ARRAY, pyramid.0),
                    Resource::Linear { address, format, bytes } => {
                        Self { format: $format::of(format), width: bytes, ..at(ResourceType::LINEAR, address) }
                    }
                    Resource::Pitched { address, format, width, height, pitch } => {
                        Self { format: $format::of(format), width, height, pitch, ..at(ResourceType::PITCH_2D, address) }
                    }
                }
            }
        }
    )*};
}

descriptions! {
    ResourceDescription, ChannelFormat;
    DriverResourceDescription, DriverFormat;
}

fn create_texture(
    call: Call,
    object: Out<u64>,
    resource: Resource,
    settings: TextureDescription,
    view: Untyped,
) -> Result<()> {
    if !view.is_null() {
        return unsupported("resource views");
    }
    object.set_with(|| Object { resource, settings: Some(settings) }.create(call))
}

fn create_surface(call: Call, object: Out<u64>, resource: Resource) -> Result<()> {
    object.set_with(|| Object { resource, settings: None }.create(call))
}

entry_points! { "Textures and surfaces", |call|
    /// Refuses resource views, sRGB and filtered seamless cubemaps.
    Runtime[cudaCreateTextureObject @ 12, cudaCreateTextureObject_v2]
    (object: Out<u64>, resource: In<ResourceDescription>, settings: In<TextureDescription>, view: Untyped) {
        create_texture(call, object, resource.get()?.try_into()?, settings.get()?, view)
    }
    Runtime[cudaCreateTextureObject @ 11]
    (object: Out<u64>, resource: In<ResourceDescription>, settings: In<TextureDescription11>, view: Untyped) {
        create_texture(call, object, resource.get()?.try_into()?, settings.get()?.into(), view)
    }
    /// Refuses the same.
    Driver[cuTexObjectCreate]
    (
        object: Out<u64>, resource: In<DriverResourceDescription>, settings: In<DriverTextureDescription>,
        view: Untyped,
    ) {
        let resource = Resource::try_from(resource.get()?)?;
        create_texture(call, object, resource, in_runtime_terms(settings.get()?, resource.layout()?.format), view)
    }
    Runtime[cudaCreateSurfaceObject]
    (object: Out<u64>, resource: In<ResourceDescription>) {
        create_surface(call, object, resource.get()?.try_into()?)
    }
    Driver[cuSurfObjectCreate]
    (object: Out<u64>, resource: In<DriverResourceDescription>) {
        create_surface(call, object, resource.get()?.try_into()?)
    }
    /// Waits for the device.
    Runtime[cudaDestroyTextureObject, cudaDestroySurfaceObject] Driver[cuTexObjectDestroy, cuSurfObjectDestroy]
    (object: u64) {
        Object::destroy(call, object)
    }
    Runtime[cudaGetTextureObjectResourceDesc, cudaGetSurfaceObjectResourceDesc]
    (resource: Out<ResourceDescription>, object: u64) {
        resource.set(Object::get(call, object)?.resource.into())
    }
    Driver[cuTexObjectGetResourceDesc, cuSurfObjectGetResourceDesc]
    (resource: Out<DriverResourceDescription>, object: u64) {
        resource.set(Object::get(call, object)?.resource.into())
    }
    Runtime[cudaGetTextureObjectTextureDesc @ 11]
    (settings: Out<TextureDescription11>, object: u64) {
        settings.set(Object::get(call, object)?.settings.ok_or(Status::INVALID_VALUE)?.into())
    }
    Runtime[cudaGetTextureObjectTextureDesc @ 12, cudaGetTextureObjectTextureDesc_v2]
    (settings: Out<TextureDescription>, object: u64) {
        settings.set(Object::get(call, object)?.settings.ok_or(Status::INVALID_VALUE)?)
    }
}
