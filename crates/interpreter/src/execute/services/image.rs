//! A texture's or surface's descriptor, and which of its texels a coordinate selects.

use redden_services::image::{self, flag, mode};

pub struct Image(pub [u8; image::BYTES as usize]);

/// One mipmap level.
pub struct Level {
    address: u64,
    /// Width, height and depth.
    pub size: [u32; 3],
    pitch: u32,
}

impl Level {
    /// The address of a row. Slices count depth or layers, whichever the image has.
    pub fn row(&self, y: u32, slice: u32) -> u64 {
        let row = u64::from(slice) * u64::from(self.size[1]) + u64::from(y);
        self.address.wrapping_add(row.wrapping_mul(self.pitch.into()))
    }
}

/// Along one axis: the texels on either side of a coordinate, where `None` is the border, and the
/// second one's weight in 256ths.
#[derive(Clone, Copy)]
pub struct Span {
    pub texels: [Option<u32>; 2],
    pub weight: u32,
}

impl Span {
    pub fn on(texel: u32) -> Self {
        Self { texels: [Some(texel); 2], weight: 0 }
    }
}

/// A float as the texture unit takes it.
pub fn number(bits: u32) -> f64 {
    let value = f32::from_bits(bits);
    if value.is_nan() || value.is_subnormal() { 0.0 } else { f64::from(value).clamp(-1e9, 1e9) }
}

impl Image {
    pub fn get(&self, field: u64) -> u32 {
        self.element(field, 0)
    }

    pub fn element(&self, field: u64, index: usize) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[field as usize / 4 + index])
    }

    pub fn has(&self, flag: u32) -> bool {
        self.get(image::FLAGS) & flag != 0
    }

    pub fn texel_bytes(&self) -> u32 {
        self.get(image::CHANNEL_BYTES) * self.get(image::CHANNELS)
    }

    pub fn level(&self, index: u32) -> Level {
        let mut level = Level {
            address: u64::from(self.element(image::ADDRESS, 1)) << 32 | u64::from(self.get(image::ADDRESS)),
            size: [image::WIDTH, image::HEIGHT, image::DEPTH].map(|field| self.get(field)),
            pitch: self.get(image::PITCH),
        };
        for _ in 0..index {
            let size = level.size.map(|side| (side / 2).max(1));
            let address = level.row(0, level.size[2] * self.get(image::LAYERS));
            level = Level {
                address,
                size,
                pitch: (size[0] * self.texel_bytes()).next_multiple_of(image::ROW_ALIGNMENT),
            };
        }
        level
    }

    /// The one or two levels that a level of detail selects, each with its weight in 256ths.
    pub fn levels_at(&self, detail: f64) -> impl Iterator<Item = (u32, u32)> + use<> {
        let signed = |field| i64::from(self.get(field) as i32);
        let wanted = (detail * 256.0) as i64 + signed(image::LEVEL_BIAS);
        let steps = wanted.min(signed(image::LEVEL_MAX)).max(signed(image::LEVEL_MIN)) as u32;
        let steps = if self.has(flag::LINEAR_LEVELS) { steps } else { (steps + 128) / 256 * 256 };
        let (finer, weight) = (steps / 256, steps % 256);
        [(finer, 256 - weight), (finer + 1, weight)].into_iter().filter(|&(_, weight)| weight != 0)
    }

    /// A normalised coordinate is given as two terms, because their sum may not fit a double.
    pub fn span(&self, level: &Level, axis: usize, (origin, coordinate): (f64, f64), linear: bool) -> Span {
        let (mode, size) = (self.element(image::MODES, axis), i64::from(level.size[axis]));
        let mut half_steps = (coordinate * 512.0).floor() as i128;
        if self.has(flag::NORMALISED) {
            let bits = match level.size {
                [width, height, _] if width.max(height) > 65536 => 23,
                [width, height, depth] if width.max(height) > 8192 || depth > 4096 => 22,
                _ => 21,
            };
            let fixed = |term: f64| (term * f64::from(1 << bits)).floor() as i128;
            half_steps = ((fixed(origin) + fixed(coordinate)) * i128::from(size) * 512) >> bits;
        }
        let (first, weight) = if linear {
            let steps = ((half_steps + 1) >> 1) - 128;
            ((steps >> 8) as i64, steps as u32 % 256)
        } else {
            ((half_steps >> 9) as i64, 0)
        };
        let texels = [first, first + 1].map(|index| match mode {
            mode::WRAP => Some(index.rem_euclid(size)),
            mode::MIRROR => Some(index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size))),
            mode::BORDER => (0..size).contains(&index).then_some(index),
            _ => Some(index.clamp(0, size - 1)),
        });
        let is_clamped = mode == mode::CLAMP && texels[0] == texels[1];
        Span {
            texels: texels.map(|index| index.map(|index| index as u32)),
            weight: if is_clamped { 0 } else { weight },
        }
    }
}

/// The face that a direction points at, and the place on it from -1 to 1. The direction's longest component is 1.
pub fn cube_face([x, y, z]: [f64; 3]) -> (u32, [f64; 2]) {
    if z.abs() >= x.abs().max(y.abs()) {
        if z.is_sign_negative() { (5, [-x, -y]) } else { (4, [x, -y]) }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { (3, [x, -z]) } else { (2, [x, z]) }
    } else if x < 0.0 {
        (1, [z, -y])
    } else {
        (0, [-z, -y])
    }
}
