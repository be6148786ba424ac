//! From stored texels to what a thread receives. `docs/device-services.md` states the rules.

use half::f16;
use redden_services::image::kind;

/// Of one channel.
#[derive(Clone, Copy)]
pub struct Format {
    pub kind: u32,
    pub bytes: u32,
}

/// The texels of one slice that a read touches: each as stored, with its weight in 256ths.
pub type Quad = [(u32, u32); 4];

/// Shares a weight between two neighbours, the second of which has `fraction` 256ths of it.
pub fn share(weight: u32, fraction: u32, ties_to_second: bool) -> [u32; 2] {
    let second = (weight * fraction + 127 + u32::from(ties_to_second)) / 256;
    [weight - second, second]
}

/// The exponent of a nonzero number's leading bit.
fn exponent(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

fn power(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Format {
    pub fn is_integer(self) -> bool {
        matches!(self.kind, kind::UNSIGNED | kind::SIGNED)
    }

    fn integer(self, texel: u32) -> i32 {
        match (self.kind, self.bytes) {
            (kind::SIGNED | kind::SNORM, 1) => (texel as i8).into(),
            (kind::SIGNED | kind::SNORM, 2) => (texel as i16).into(),
            _ => texel as i32,
        }
    }

    fn normalise(self, value: i32, bytes: u32) -> u32 {
        let one = (1 << (8 * bytes - u32::from(self.kind == kind::SNORM))) - 1;
        (value as f32 / one as f32).max(-1.0).to_bits()
    }

    pub fn unfiltered(self, texel: u32) -> u32 {
        match self.kind {
            kind::UNORM | kind::SNORM => self.normalise(self.integer(texel), self.bytes),
            kind::FLOAT if self.bytes == 2 => match f16::from_bits(texel as u16) {
                // A conversion would make it quiet.
                nan if nan.is_nan() => (texel >> 15) << 31 | 0x7f80_0000 | (texel & 0x3ff) << 13,
                value => value.to_f32().to_bits(),
            },
            _ => self.integer(texel) as u32,
        }
    }

    pub fn blend(self, quads: &[Quad]) -> u32 {
        if self.kind == kind::FLOAT {
            return self.blend_floats(quads).to_bits();
        }
        let sum: i32 =
            quads.as_flattened().iter().map(|&(texel, weight)| self.integer(texel) * weight as i32).sum();
        let sixteen_bits = match (self.kind, self.bytes) {
            (kind::UNORM, 1) => (257 * sum + 128) >> 8,
            (_, 1) => sum + (((sum >> 4) + (sum >> 12) + 4) >> 3),
            _ => (sum + 128) >> 8,
        };
        self.normalise(sixteen_bits, 2)
    }

    /// Every sum here is exact in a double.
    fn blend_floats(self, quads: &[Quad]) -> f32 {
        let is_half = self.bytes == 2;
        let (fraction_bits, least, nan) =
            if is_half { (10, -14, 0x7fff_e000) } else { (23, -126, 0x7fff_ffff) };
        let flush = |value: f32| if value.is_subnormal() { 0f32.copysign(value) } else { value };
        let value = |texel| f64::from(flush(f32::from_bits(self.unfiltered(texel))));
        let values = || quads.as_flattened().iter().map(|&(texel, _)| value(texel));
        match values().filter(|value| !value.is_finite()).reduce(|a, b| a + b) {
            Some(special) if special.is_nan() => return f32::from_bits(nan),
            Some(infinity) => return infinity as f32,
            None if values().all(|value| value == 0.0 && value.is_sign_negative()) => return -0.0,
            None => {}
        }
        let (mut total, mut largest_yet) = (0.0, least);
        for quad in quads {
            let terms = || {
                quad.iter().filter(|tap| tap.1 != 0).map(|&(texel, weight)| (value(texel), f64::from(weight)))
            };
            let largest = terms().map(|(value, _)| exponent(value)).fold(least, i32::max);
            let unit = power(largest - fraction_bits - 4);
            let sum: f64 = terms().map(|(value, weight)| (value / unit).trunc() * weight).sum();
            largest_yet = largest_yet.max(largest);
            let coarse_unit = power((largest_yet + 3).div_euclid(4) * 4 - fraction_bits - 15);
            total =
                ((total / coarse_unit).floor() + (sum * unit / 256.0 / coarse_unit).floor()) * coarse_unit;
        }
        if total == 0.0 {
            return 0.0;
        }
        let leading = if is_half { exponent(total).max(least) } else { exponent(total) };
        let unit = power(leading - fraction_bits);
        let rounded = (total / unit).round() * unit;
        if rounded.abs() < f32::MIN_POSITIVE.into() { 0f64.copysign(total) as f32 } else { rounded as f32 }
    }
}
