//! From a generator's words to numbers.

use std::f64::consts::TAU;

use redden_library::prelude::Type;

#[derive(Clone, Copy)]
pub enum Distribution {
    Bits,
    /// Above zero, and up to one.
    Uniform(Type),
    Normal {
        ty: Type,
        mean: f64,
        deviation: f64,
        is_exponentiated: bool,
    },
}

/// A single takes one word, and a double two. Each is the middle of its step.
fn uniform(ty: Type, next: &mut dyn FnMut() -> u32) -> f64 {
    if ty == Type::F32 {
        return (next() as f32).mul_add(2f32.powi(-32), 2f32.powi(-33)).into();
    }
    let bits = u64::from(next()) ^ u64::from(next()) << 21;
    (bits as f64).mul_add(2f64.powi(-53), 2f64.powi(-54))
}

impl Distribution {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bits => 4,
            Self::Uniform(ty) | Self::Normal { ty, .. } => ty.bytes(),
        }
    }

    pub fn is_paired(self) -> bool {
        matches!(self, Self::Normal { .. })
    }

    /// Appends one number, or a pair of normal ones by Box and Muller's method.
    pub fn draw(self, next: &mut dyn FnMut() -> u32, output: &mut Vec<u8>) {
        match self {
            Self::Bits => output.extend(next().to_le_bytes()),
            Self::Uniform(ty) => ty.encode(uniform(ty, next).into(), output),
            Self::Normal { ty, mean, deviation, is_exponentiated } => {
                let radius = (-2.0 * uniform(ty, next).ln()).sqrt();
                let (sine, cosine) = (TAU * uniform(ty, next)).sin_cos();
                for number in [sine, cosine].map(|part| mean + deviation * radius * part) {
                    ty.encode(if is_exponentiated { number.exp() } else { number }.into(), output);
                }
            }
        }
    }
}
