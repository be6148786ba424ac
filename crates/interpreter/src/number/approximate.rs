//! The functions of `MUFU`. NVIDIA promises only a bound on their error, so they are computed in double
//! precision, and a [`Perturbation`] can move them.

use super::{F32, F64, Format};
use crate::Perturbation;
use redden_sass::op::{Approximation, Rounding};
use std::f64::consts::TAU;

/// The sine of an angle in turns, exactly 0 and 1 at the quarters.
fn sine(turns: f64) -> f64 {
    let reduced = turns - turns.round_ties_even();
    let folded = if reduced.abs() > 0.25 { 0.5f64.copysign(reduced) - reduced } else { reduced };
    if turns == 0.0 { turns } else { (folded * TAU).sin() }
}

fn value(function: Approximation, x: f64) -> f64 {
    match function {
        Approximation::Sin => sine(x),
        Approximation::Cos => sine(0.25 - x.abs().fract()),
        Approximation::Exp2 => x.exp2(),
        Approximation::Log2 => x.log2(),
        Approximation::Reciprocal | Approximation::ReciprocalHigh => x.recip(),
        Approximation::ReciprocalSqrt | Approximation::ReciprocalSqrtHigh => x.sqrt().recip(),
        Approximation::Sqrt => x.sqrt(),
        Approximation::Tanh => x.tanh(),
    }
}

/// How far from `exact` a result may be before it is rounded.
fn tolerance(function: Approximation, exact: f64, format: Format) -> f64 {
    let rounding_step = 0.5f64.powi(format.fraction_bits as i32 + 1);
    match function {
        Approximation::Sin | Approximation::Cos => 0.5f64.powi(22),
        Approximation::Log2 => exact.abs().max(1.0) * 0.5f64.powi(23),
        Approximation::Reciprocal | Approximation::Sqrt => exact.abs() * rounding_step,
        Approximation::Exp2 | Approximation::ReciprocalSqrt => exact.abs() * rounding_step * 2.0,
        Approximation::ReciprocalHigh | Approximation::ReciprocalSqrtHigh => exact.abs() * 0.5f64.powi(21),
        Approximation::Tanh => exact.abs() * 0.5f64.powi(12),
    }
}

/// `format` is that of operand and result, except for the functions of a double's high word.
pub fn approximate(function: Approximation, bits: u64, format: Format, moved: Option<Perturbation>) -> u64 {
    let high_word = matches!(function, Approximation::ReciprocalHigh | Approximation::ReciprocalSqrtHigh);
    let (format, bits) = if high_word { (F64, bits << 32) } else { (format, bits) };
    let flush = format.exponent_bits >= F32.exponent_bits && function != Approximation::Tanh;
    let operand = format.convert(format.flushed(bits, flush), F64, Rounding::Nearest);
    let mut result = value(function, f64::from_bits(operand));
    if result.is_nan() {
        return if high_word { F32.nan() } else { format.nan() };
    }
    // Zeros, infinities and powers of two are the results that hardware gets right.
    if let Some(mut moved) = moved.filter(|_| result.to_bits() << 12 != 0) {
        if function == Approximation::Reciprocal {
            moved.gain = moved.gain.clamp(-1.0, 1.0);
        }
        result += moved.share(bits, format.fraction_bits) * tolerance(function, result, format);
    }
    let rounded = format.flushed(F64.convert(result.to_bits(), format, Rounding::Nearest), flush);
    if high_word { rounded >> 32 } else { rounded }
}
