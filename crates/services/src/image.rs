//! The descriptor of a texture or surface object: byte offsets of its fields, each a `u32` but the first.
//!
//! Texels lie in rows, rows in slices, and slices (of depth, layers or cube faces) one after another.
//! Each further mipmap level follows the one before with no gap. A descriptor of zeros reads as zero.

/// Of the first texel; a `u64`.
pub const ADDRESS: u64 = 0;
/// In texels. The sizes that an image lacks are 1.
pub const WIDTH: u64 = 8;
pub const HEIGHT: u64 = 12;
pub const DEPTH: u64 = 16;
/// A cubemap has six for each cube.
pub const LAYERS: u64 = 20;
/// Bytes from one row of the first level to the next. In the others, rows are padded to [`ROW_ALIGNMENT`].
pub const PITCH: u64 = 24;
/// The [`shape`] of instruction that reaches the image. Any other reads zero, as on NVIDIA's hardware.
pub const SHAPE: u64 = 28;
/// The [`kind`] of every channel.
pub const KIND: u64 = 32;
/// 1, 2 or 4.
pub const CHANNEL_BYTES: u64 = 36;
/// 1, 2 or 4. The others read as zero.
pub const CHANNELS: u64 = 40;
/// A set of [`flag`]s.
pub const FLAGS: u64 = 44;
/// Three address [`mode`]s. Only normalised coordinates wrap or mirror.
pub const MODES: u64 = 48;
pub const LEVELS: u64 = 60;
/// Four channels of the border, each as a texel would hold it.
pub const BORDER: u64 = 64;
/// Signed, in 256ths of a level, as are the two bounds. These are in order and name existing levels.
pub const LEVEL_BIAS: u64 = 80;
pub const LEVEL_MIN: u64 = 84;
pub const LEVEL_MAX: u64 = 88;
/// Three sizes as `TXQ` reports them.
pub const REPORTED_SIZE: u64 = 92;
pub const BYTES: u64 = 128;

/// The rows of an array start on multiples of this, so that a surface access of any size is aligned.
pub const ROW_ALIGNMENT: u32 = 16;

pub mod shape {
    pub const LINE: u32 = 1;
    pub const PLANE: u32 = 2;
    pub const VOLUME: u32 = 3;
    pub const CUBE: u32 = 4;
}

pub mod kind {
    pub const UNSIGNED: u32 = 0;
    pub const SIGNED: u32 = 1;
    pub const FLOAT: u32 = 2;
    /// An unsigned integer, read as a float from 0 to 1.
    pub const UNORM: u32 = 3;
    /// A signed integer, read as a float from -1 to 1.
    pub const SNORM: u32 = 4;
}

pub mod flag {
    /// Coordinates run from 0 to 1.
    pub const NORMALISED: u32 = 1;
    /// Blend neighbouring texels.
    pub const LINEAR: u32 = 2;
    /// Blend neighbouring levels.
    pub const LINEAR_LEVELS: u32 = 4;
    /// Linear memory, which only integer coordinates reach.
    pub const FETCH_ONLY: u32 = 8;
    /// Gradients would change what is read.
    pub const HEEDS_GRADIENTS: u32 = 16;
}

/// As `cudaTextureAddressMode`.
pub mod mode {
    pub const WRAP: u32 = 0;
    pub const CLAMP: u32 = 1;
    pub const MIRROR: u32 = 2;
    pub const BORDER: u32 = 3;
}

/// What a surface access beyond the edge does; as `cudaSurfaceBoundaryMode`.
pub mod boundary {
    pub const ZERO: u32 = 0;
    pub const CLAMP: u32 = 1;
    pub const TRAP: u32 = 2;
}
