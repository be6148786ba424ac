//! The operations whose last bits AMD does not promise.
//!
//! Without a seed each is the nearest value to the true one. With a seed it is another value within the
//! documented error, and always the same one for the same operand, as on a real chip.

use std::f64::consts::TAU;

use super::float::{Float, Rounding};
use super::operation::Env;
use redden_random::mix;

#[inline(always)]
fn noise(value: f64, env: Env) -> u64 {
    mix(value.to_bits() ^ u64::from(env.perturbation))
}

/// Single precision with an error below one ulp: either neighbour of `exact`.
#[inline(always)]
pub fn approximate(exact: f64, env: Env) -> f32 {
    let nearest = exact as f32;
    if env.perturbation == 0 || !nearest.is_normal() {
        return nearest;
    }
    f32::narrow(exact, if noise(exact, env) & 1 == 0 { Rounding::Down } else { Rounding::Up })
}

/// Double precision with an error of up to 2^29 ulp.
#[inline(always)]
pub fn roughly(nearest: f64, env: Env) -> f64 {
    if env.perturbation == 0 || !nearest.is_normal() {
        return nearest;
    }
    f64::from_bits(nearest.to_bits() ^ noise(nearest, env) >> 35)
}

/// One step of Newton's method towards `1 / value`.
#[inline(always)]
fn refine<F: Float>(estimate: F, value: F) -> F {
    let env = Env::default();
    let error = F::from_raw(value.raw() ^ F::SIGN).fma(estimate, F::exactly(1.0), env);
    error.fma(estimate, estimate, env)
}

/// AMD promises that Newton's method takes the estimate to the nearest value, which rules some estimates out.
#[inline(always)]
pub fn reciprocal(value: f32, env: Env) -> f32 {
    let (nearest, estimate) = (1.0 / value, approximate(1.0 / value.widen(), env));
    if env.perturbation != 0 && refine(estimate, value) == nearest { estimate } else { nearest }
}

#[inline(always)]
pub fn reciprocal_double(value: f64, env: Env) -> f64 {
    let (nearest, estimate) = (1.0 / value, roughly(1.0 / value, env));
    if env.perturbation != 0 && refine(refine(estimate, value), value) == nearest {
        estimate
    } else {
        nearest
    }
}

/// The sine of an angle in turns, exact at the quarters.
pub fn sin_turns(turns: f64) -> f64 {
    let angle = if turns == 0.0 { turns } else { turns - turns.round() };
    let folded = if angle.abs() > 0.25 { 0.5f64.copysign(angle) - angle } else { angle };
    (folded * TAU).sin()
}

pub fn cos_turns(turns: f64) -> f64 {
    ((0.25 - (turns - turns.round()).abs()) * TAU).sin()
}

/// The first 1201 binary places of 2/pi.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b0000,
];

/// The 53 bits of 2/pi that step `segment` of reducing `angle` needs.
pub fn two_over_pi(angle: f64, segment: u32) -> f64 {
    let skipped = segment as usize % 32 * 53 + (angle.exponent() - 1077).max(0) as usize;
    let word = |index: usize| u128::from(TWO_OVER_PI.get(index).copied().unwrap_or(0));
    let bits = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> 75;
    let scale = -53 - skipped as i32 + if angle.exponent() >= 1968 { 128 } else { 0 };
    (bits as f64).fma_scaled(1.0, 0.0, scale, Rounding::Zero)
}
