//! Arrays, and the formats of their texels.

enumerations! {
    ArrayFlags(u32), prefixes cudaArray CUDA_ARRAY3D_ hipArray {
        LAYERED = 1;
        SURFACE_LOAD_STORE = 2, CUDA_ARRAY3D_SURFACE_LDST;
        CUBEMAP = 4;
        TEXTURE_GATHER = 8;
    }
    ChannelKind(u32): cudaChannelFormatKind hipChannelFormatKind, prefixes cudaChannelFormatKind hipChannelFormatKind {
        SIGNED = 0;
        UNSIGNED = 1;
        FLOAT = 2;
        NONE = 3;
    }
    ArrayFormat(u32): CUarray_format hipArray_Format, prefixes CU_AD_FORMAT_ HIP_AD_FORMAT_ {
        UNSIGNED_INT8 = 0x01;
        UNSIGNED_INT16 = 0x02;
        UNSIGNED_INT32 = 0x03;
        SIGNED_INT8 = 0x08;
        SIGNED_INT16 = 0x09;
        SIGNED_INT32 = 0x0a;
        HALF = 0x10;
        FLOAT = 0x20;
    }
}

flags!(ArrayFlags);

structures! {
    /// The bits of each channel, and what they hold.
    #[derive(Default, PartialEq, Eq)]
    ChannelFormat: cudaChannelFormatDesc hipChannelFormatDesc {
        x: u32,
        y: u32,
        z: u32,
        w: u32,
        kind: ChannelKind = "f",
    }
    /// The same, as the driver API spells it.
    #[derive(Default)]
    DriverFormat {
        format: ArrayFormat,
        num_channels: u32,
    }
    ArrayDescription2d: CUDA_ARRAY_DESCRIPTOR HIP_ARRAY_DESCRIPTOR {
        width: usize,
        height: usize,
        format: DriverFormat = "",
    }
    ArrayDescription3d: CUDA_ARRAY3D_DESCRIPTOR HIP_ARRAY3D_DESCRIPTOR {
        width: usize,
        height: usize,
        depth: usize,
        format: DriverFormat = "",
        flags: ArrayFlags,
    }
}
