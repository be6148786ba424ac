//! Texture and surface objects.

use crate::arrays::{ChannelFormat, DriverFormat};

enumerations! {
    ResourceType(u32): cudaResourceType CUresourcetype hipResourceType,
        prefixes cudaResourceType CU_RESOURCE_TYPE_ hipResourceType {
        ARRAY = 0;
        MIPMAPPED_ARRAY = 1;
        LINEAR = 2;
        PITCH_2D = 3;
    }
    AddressMode(u32): cudaTextureAddressMode CUaddress_mode hipTextureAddressMode,
        prefixes cudaAddressMode CU_TR_ADDRESS_MODE_ hipAddressMode {
        WRAP = 0;
        CLAMP = 1;
        MIRROR = 2;
        BORDER = 3;
    }
    FilterMode(u32): cudaTextureFilterMode CUfilter_mode hipTextureFilterMode,
        prefixes cudaFilterMode CU_TR_FILTER_MODE_ hipFilterMode {
        POINT = 0;
        LINEAR = 1;
    }
    ReadMode(u32): cudaTextureReadMode hipTextureReadMode, prefixes cudaReadMode hipReadMode {
        ELEMENT_TYPE = 0;
        NORMALIZED_FLOAT = 1;
    }
    TextureFlags(u32), prefixes CU_TRSF_ {
        READ_AS_INTEGER = 0x01;
        NORMALIZED_COORDINATES = 0x02;
        SRGB = 0x10;
        DISABLE_TRILINEAR_OPTIMIZATION = 0x20;
        SEAMLESS_CUBEMAP = 0x40;
    }
}

flags!(TextureFlags);

structures! {
    /// It holds a union, and this is its largest member.
    #[derive(Default)]
    ResourceDescription: cudaResourceDesc hipResourceDesc {
        kind: ResourceType = "resType",
        /// Or the handle of an array.
        address: u64 = "res.pitch2D.devPtr" | "res.linear.devPtr" | "res.array.array" | "res.mipmap.mipmap",
        format: ChannelFormat = "res.pitch2D.desc" | "res.linear.desc",
        /// Or the bytes of linear memory.
        width: usize = "res.pitch2D.width" | "res.linear.sizeInBytes",
        height: usize = "res.pitch2D.height",
        pitch: usize = "res.pitch2D.pitchInBytes",
        ..
    }
    #[derive(Default)]
    DriverResourceDescription: CUDA_RESOURCE_DESC {
        kind: ResourceType = "resType",
        address: u64 = "res.pitch2D.devPtr" | "res.linear.devPtr" | "res.array.hArray" | "res.mipmap.hMipmappedArray",
        format: DriverFormat = "res.pitch2D." | "res.linear.",
        width: usize = "res.pitch2D.width" | "res.linear.sizeInBytes",
        height: usize = "res.pitch2D.height",
        pitch: usize = "res.pitch2D.pitchInBytes",
        ..
    }
    TextureDescription: cudaTextureDesc @ 12 cudaTextureDesc @ 13 cudaTextureDesc_v2 {
        address_mode: [AddressMode; 3],
        filter_mode: FilterMode,
        read_mode: ReadMode,
        srgb: u32,
        border_color: [f32; 4],
        normalized_coords: u32,
        max_anisotropy: u32,
        mipmap_filter_mode: FilterMode,
        mipmap_level_bias: f32,
        min_mipmap_level_clamp: f32,
        max_mipmap_level_clamp: f32,
        disable_trilinear_optimization: u32,
        seamless_cubemap: u32,
    }
    TextureDescription11: cudaTextureDesc @ 11 {
        address_mode: [AddressMode; 3],
        filter_mode: FilterMode,
        read_mode: ReadMode,
        srgb: u32,
        border_color: [f32; 4],
        normalized_coords: u32,
        max_anisotropy: u32,
        mipmap_filter_mode: FilterMode,
        mipmap_level_bias: f32,
        min_mipmap_level_clamp: f32,
        max_mipmap_level_clamp: f32,
        disable_trilinear_optimization: u32,
    }
    TextureReference: textureReference @ 11 {
        normalized: u32,
        filter_mode: FilterMode,
        address_mode: [AddressMode; 3],
        channel_desc: ChannelFormat,
        srgb: u32,
        max_anisotropy: u32,
        mipmap_filter_mode: FilterMode,
        mipmap_level_bias: f32,
        min_mipmap_level_clamp: f32,
        max_mipmap_level_clamp: f32,
        disable_trilinear_optimization: u32,
        ..
    }
    SurfaceReference: surfaceReference @ 11 {
        channel_desc: ChannelFormat,
    }
    #[derive(Default)]
    DriverTextureDescription: CUDA_TEXTURE_DESC {
        address_mode: [AddressMode; 3],
        filter_mode: FilterMode,
        flags: TextureFlags,
        max_anisotropy: u32,
        mipmap_filter_mode: FilterMode,
        mipmap_level_bias: f32,
        min_mipmap_level_clamp: f32,
        max_mipmap_level_clamp: f32,
        border_color: [f32; 4],
        ..
    }
    #[derive(Default)]
    HipTextureDescription: hipTextureDesc {
        address_mode: [AddressMode; 3],
        filter_mode: FilterMode,
        read_mode: ReadMode,
        srgb: u32,
        border_color: [f32; 4],
        normalized_coords: u32,
        ..
    }
    HipTextureReference: textureReference @ 6 textureReference @ 7 {
        normalized: u32,
        read_mode: ReadMode,
        filter_mode: FilterMode,
        address_mode: [AddressMode; 3],
        channel_desc: ChannelFormat,
        srgb: u32,
        _mipmaps: [u32; 5],
        texture_object: u64,
        ..
    }
}

/// CUDA 12 added one member.
macro_rules! convert {
    ($($field:ident)*) => {
        impl From<TextureDescription11> for TextureDescription {
            fn from(old: TextureDescription11) -> Self {
                Self { $($field: old.$field,)* seamless_cubemap: 0 }
            }
        }

        impl From<TextureDescription> for TextureDescription11 {
            fn from(new: TextureDescription) -> Self {
                Self { $($field: new.$field,)* }
            }
        }
    };
}

convert! {
    address_mode filter_mode read_mode srgb border_color normalized_coords max_anisotropy mipmap_filter_mode
    mipmap_level_bias min_mipmap_level_clamp max_mipmap_level_clamp disable_trilinear_optimization
}
