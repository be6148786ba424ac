//! Texture and surface objects, from the terms that a program uses to the descriptor that kernels read.

use crate::image::{self, flag, kind, mode, shape};

pub type Descriptor = [u8; image::BYTES as usize];
pub const EMPTY: Descriptor = [0; image::BYTES as usize];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub channel: Channel,
    pub channel_bytes: u32,
    pub channels: u32,
}

impl Format {
    pub fn texel_bytes(self) -> usize {
        (self.channel_bytes * self.channels) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Linear memory.
    Buffer,
    Line,
    LayeredLine,
    /// With or without layers.
    Plane,
    Volume,
    Cube,
    LayeredCube,
}

impl Shape {
    pub fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::LayeredCube)
    }
}

/// Where texels lie.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub address: u64,
    pub format: Format,
    pub shape: Shape,
    /// Width, height, and depth or layers or faces. Those that the shape lacks are 0.
    pub size: [u32; 3],
    pub pitch: u32,
    pub levels: u32,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    /// As `cudaTextureAddressMode`.
    pub modes: [u32; 3],
    pub normalised_coordinates: bool,
    /// Integers of 8 and 16 bits become floats.
    pub normalised_reads: bool,
    pub linear: bool,
    pub linear_levels: bool,
    pub anisotropic: bool,
    pub border: [f32; 4],
    pub level_bias: f32,
    pub level_range: [f32; 2],
    /// Whether the texels are a mipmapped array's, even of one level.
    pub mipmapped: bool,
}

/// Without a sampler, it describes a surface.
pub fn encode(layout: &Layout, sampler: Option<&Sampler>) -> Descriptor {
    let mut descriptor = EMPTY;
    let mut put = |field: u64, words: &[u32]| {
        let places = descriptor[field as usize..].as_chunks_mut().0;
        places.iter_mut().zip(words).for_each(|(place, word)| *place = word.to_le_bytes());
    };
    let &Layout { address, format, size: [width, height, depth], pitch, levels, .. } = layout;
    let (is_surface, is_volume) = (sampler.is_none(), layout.shape == Shape::Volume);
    let reached_by = match layout.shape {
        _ if width == 0 => return EMPTY,
        Shape::Buffer | Shape::LayeredLine => shape::LINE,
        // The compiler reads a texture of one dimension as a plane, and a cube's surface as layers.
        Shape::Line if is_surface => shape::LINE,
        Shape::Cube | Shape::LayeredCube if !is_surface => shape::CUBE,
        Shape::Line | Shape::Plane | Shape::Cube | Shape::LayeredCube => shape::PLANE,
        Shape::Volume => shape::VOLUME,
    };
    let sampler = sampler.copied().unwrap_or_default();
    let kind = match (format.channel, sampler.normalised_reads) {
        (Channel::Float, _) => kind::FLOAT,
        (Channel::Unsigned, false) => kind::UNSIGNED,
        (Channel::Signed, false) => kind::SIGNED,
        (Channel::Unsigned, true) => kind::UNORM,
        (Channel::Signed, true) => kind::SNORM,
    };
    let last_level = 256 * (levels as i32 - 1);
    let [least, most] = sampler.level_range.map(|level| ((level * 256.0) as i32).clamp(0, last_level) as u32);
    let may_repeat = sampler.normalised_coordinates || layout.shape.is_cube();
    let flags = [
        (flag::NORMALISED, may_repeat || sampler.mipmapped),
        (flag::LINEAR, sampler.linear),
        (flag::LINEAR_LEVELS, sampler.linear_levels && sampler.mipmapped),
        (flag::FETCH_ONLY, layout.shape == Shape::Buffer),
        (flag::HEEDS_GRADIENTS, sampler.anisotropic || most > least),
    ];
    let allowed = |mode| if may_repeat || mode == mode::BORDER { mode } else { mode::CLAMP };
    let reported = match layout.shape {
        Shape::Line => [width, 1, 0],
        Shape::LayeredLine => [width, depth, 0],
        Shape::Cube => [width, height, 0],
        Shape::LayeredCube => [width, height, depth / 6],
        Shape::Buffer | Shape::Plane | Shape::Volume => layout.size,
    };

    put(image::ADDRESS, &[address as u32, (address >> 32) as u32]);
    put(image::WIDTH, &[width]);
    put(image::HEIGHT, &[height.max(1)]);
    put(image::DEPTH, &[if is_volume { depth } else { 1 }]);
    put(image::LAYERS, &[if is_volume { 1 } else { depth.max(1) }]);
    put(image::PITCH, &[pitch]);
    put(image::SHAPE, &[reached_by]);
    put(image::KIND, &[kind]);
    put(image::CHANNEL_BYTES, &[format.channel_bytes]);
    put(image::CHANNELS, &[format.channels]);
    put(image::FLAGS, &[flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).sum()]);
    put(image::MODES, &sampler.modes.map(allowed));
    put(image::LEVELS, &[levels]);
    put(image::BORDER, &sampler.border.map(|colour| border(colour, kind, 8 * format.channel_bytes)));
    put(image::LEVEL_BIAS, &[(sampler.level_bias.clamp(-15.0, 15.0) * 256.0) as i32 as u32]);
    put(image::LEVEL_MIN, &[least]);
    put(image::LEVEL_MAX, &[most.max(least)]);
    put(image::REPORTED_SIZE, &reported);
    descriptor
}

/// A channel of the border colour as a texel of this many bits would hold it.
fn border(colour: f32, kind: u32, bits: u32) -> u32 {
    let texel = match kind {
        kind::UNORM | kind::SNORM => {
            // The hardware keeps four bits more than the texel has, and then rounds ties towards zero.
            let magnitude_bits = bits - u32::from(kind == kind::SNORM);
            let colour = f64::from(colour).clamp(if kind == kind::SNORM { -1.0 } else { 0.0 }, 1.0);
            let scale = f64::from(16 << magnitude_bits);
            let exact = (colour.abs() * scale).trunc() / scale * f64::from((1 << magnitude_bits) - 1);
            (exact - 0.5).ceil().copysign(colour) as i32 as u32
        }
        kind::FLOAT if bits == 16 => {
            let nearest = half::f16::from_f32(colour);
            u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > colour.abs())
        }
        // An integer texture takes the float's bits as they are.
        _ => colour.to_bits(),
    };
    texel & (u32::MAX >> (32 - bits))
}
