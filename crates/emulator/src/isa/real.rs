//! Vector floating-point operations and conversions, by VOP3 opcode (VOP2 is 0x100 lower, and VOP1 0x180).
//!
//! The executor flushes denormal operands and results as the MODE register says.

use super::Element::{self, E4M3, E5M2};
use super::approximate::{
    approximate, cos_turns, reciprocal, reciprocal_double, roughly, sin_turns, two_over_pi,
};
use super::division::{fix_up, fused_step, scale};
use super::float::{F16, Float};
use super::integer::pack;
use super::operation::{Env, Operation, Unflushed, operations};
use super::scalar::pack_toward_zero;

/// The whole part of a magnitude, saturated, and zero for a NaN. Unlike a cast, this vectorises.
#[inline(always)]
fn whole_part(value: f32) -> u32 {
    let shift = 158 - value.exponent();
    let whole = (value.to_bits() << 8 | 1 << 31).wrapping_shr(shift as u32);
    let saturated = if shift < 0 { u32::MAX } else { whole };
    if (shift > 31) | value.is_nan() { 0 } else { saturated }
}

#[inline(always)]
fn to_signed(value: f32) -> u32 {
    let whole = whole_part(value);
    if value < 0.0 { whole.min(1 << 31).wrapping_neg() } else { whole.min(i32::MAX as u32) }
}

fn signed_normal(value: f64) -> i16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16
}

fn unsigned_normal(value: f64) -> u16 {
    (value.clamp(0.0, 1.0) * 65535.0).round_ties_even() as u16
}

fn insert_byte(value: f32, index: u32, word: u32) -> u32 {
    let shift = index % 4 * 8;
    word & !(0xff << shift) | u32::from(value.round_ties_even() as u8) << shift
}

/// A direction's cube face, its two coordinates on that face, and twice its major axis.
fn cube(x: f32, y: f32, z: f32) -> [f32; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, 2.0 * z] } else { [4.0, x, -y, 2.0 * z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, 2.0 * y] } else { [2.0, x, z, 2.0 * y] }
    } else if x < 0.0 {
        [1.0, z, -y, 2.0 * x]
    } else {
        [0.0, -z, -y, 2.0 * x]
    }
}

fn half(value: F16, function: fn(f64) -> f64) -> F16 {
    F16::exactly(function(value.widen()))
}

#[inline(always)]
fn reciprocal_root(value: f64) -> f64 {
    1.0 / value.sqrt()
}

#[inline(always)]
fn mixed_half(a: f32, b: f32, c: f32, env: Env) -> F16 {
    F16::convert(a.fma(b, c, env).into(), env)
}

fn median_number<F: Float>(a: F, b: F, c: F) -> F {
    let median = a.median(b, c, Env::default());
    if median.nan() { median.quieted() } else { median }
}

/// The singles that the two low bytes stand for.
fn widen_bytes(bytes: u32, element: Element) -> u64 {
    let single = |shift: u32| u64::from((element.unpack(bytes >> shift).value as f32).to_bits());
    single(8) << 32 | single(0)
}

fn narrow_to_bytes(low: f32, high: f32, element: Element) -> u16 {
    (element.round(high.into()) << 8 | element.round(low.into())) as u16
}

pub static OPERATIONS: &[Operation] = operations! {
    0x103 v_add_f32 simd (a: f32, b: f32, env: Env) -> f32 = a.plus(b, env);
    0x104 v_sub_f32 simd (a: f32, b: f32, env: Env) -> f32 = a.minus(b, env);
    0x105 v_subrev_f32 simd (a: f32, b: f32, env: Env) -> f32 = b.minus(a, env);
    0x107 v_mul_dx9_zero_f32 (a: f32, b: f32, env: Env) -> f32 = if a == 0.0 || b == 0.0 { 0.0 } else { a.times(b, env) };
    0x108 v_mul_f32 simd (a: f32, b: f32, env: Env) -> f32 = a.times(b, env);
    0x10f v_min_f32 simd (a: f32, b: f32, env: Env) -> f32 = a.least(b, env);
    0x110 v_max_f32 simd (a: f32, b: f32, env: Env) -> f32 = a.greatest(b, env);
    0x12f v_cvt_pk_rtz_f16_f32 (a: f32, b: f32) -> u32 = pack_toward_zero(a, b);
    0x132 v_add_f16 simd (a: F16, b: F16, env: Env) -> F16 = a.plus(b, env);
    0x133 v_sub_f16 (a: F16, b: F16, env: Env) -> F16 = a.minus(b, env);
    0x134 v_subrev_f16 (a: F16, b: F16, env: Env) -> F16 = b.minus(a, env);
    0x135 v_mul_f16 simd (a: F16, b: F16, env: Env) -> F16 = a.times(b, env);
    0x139 v_max_f16 (a: F16, b: F16, env: Env) -> F16 = a.greatest(b, env);
    0x13a v_min_f16 (a: F16, b: F16, env: Env) -> F16 = a.least(b, env);
    0x13b v_ldexp_f16 (a: F16, b: i16, env: Env) -> F16 = a.ldexp(b.into(), env);

    0x183 v_cvt_i32_f64 (a: f64) -> i32 = a as i32;
    0x184 v_cvt_f64_i32 simd (a: i32) -> f64 = a.into();
    0x185 v_cvt_f32_i32 simd (a: i32, env: Env) -> f32 = f32::convert(a.into(), env);
    0x186 v_cvt_f32_u32 simd (a: u32, env: Env) -> f32 = f32::convert(a.into(), env);
    0x187 v_cvt_u32_f32 simd (a: f32) -> u32 = if a < 0.0 { 0 } else { whole_part(a) };
    0x188 v_cvt_i32_f32 simd (a: f32) -> u32 = to_signed(a);
    0x18a v_cvt_f16_f32 simd (a: f32, env: Env) -> F16 = F16::convert(a.into(), env);
    0x18b v_cvt_f32_f16 simd (a: F16) -> f32 = f32::exactly(a.widen());
    0x18c v_cvt_nearest_i32_f32 (a: f32) -> i32 = (a.widen() + 0.5).floor() as i32;
    0x18d v_cvt_floor_i32_f32 (a: f32) -> i32 = a.floor() as i32;
    0x18e v_cvt_off_f32_i4 (a: i32) -> f32 = (a << 28 >> 28) as f32 / 16.0;
    0x18f v_cvt_f32_f64 simd (a: f64, env: Env) -> f32 = f32::narrow(a, env.round_double);
    0x190 v_cvt_f64_f32 simd (a: f32) -> f64 = a.into();
    0x191 v_cvt_f32_ubyte0 simd (a: u32) -> f32 = (a as u8).into();
    0x192 v_cvt_f32_ubyte1 (a: u32) -> f32 = ((a >> 8) as u8).into();
    0x193 v_cvt_f32_ubyte2 (a: u32) -> f32 = ((a >> 16) as u8).into();
    0x194 v_cvt_f32_ubyte3 (a: u32) -> f32 = ((a >> 24) as u8).into();
    0x195 v_cvt_u32_f64 (a: f64) -> u32 = a as u32;
    0x196 v_cvt_f64_u32 simd (a: u32) -> f64 = a.into();
    0x197 v_trunc_f64 simd (a: f64) -> f64 = a.trunc();
    0x198 v_ceil_f64 (a: f64) -> f64 = a.ceil();
    0x199 v_rndne_f64 simd (a: f64) -> f64 = a.round_ties_even();
    0x19a v_floor_f64 simd (a: f64) -> f64 = a.floor();
    0x1a0 v_fract_f32 (a: f32, env: Env) -> f32 = a.fraction(env);
    0x1a1 v_trunc_f32 simd (a: f32) -> f32 = a.trunc();
    0x1a2 v_ceil_f32 (a: f32) -> f32 = a.ceil();
    0x1a3 v_rndne_f32 simd (a: f32) -> f32 = a.round_ties_even();
    0x1a4 v_floor_f32 simd (a: f32) -> f32 = a.floor();
    0x1a5 v_exp_f32 (a: f32, env: Env) -> f32 = approximate(a.flushed().widen().exp2(), env).flushed();
    0x1a7 v_log_f32 (a: f32, env: Env) -> f32 = approximate(a.flushed().widen().log2(), env);
    0x1aa v_rcp_f32 simd (a: f32, env: Env) -> f32 = reciprocal(a.flushed(), env).flushed();
    // Promised to be good enough for integer division, which an error of a whole ulp is not.
    0x1ab v_rcp_iflag_f32 simd (a: f32) -> f32 = (1.0 / a.flushed()).flushed();
    0x1ae v_rsq_f32 simd (a: f32, env: Env) -> f32 = approximate(reciprocal_root(a.flushed().widen()), env);
    0x1af v_rcp_f64 simd (a: f64, env: Env) -> f64 = reciprocal_double(a, env);
    0x1b1 v_rsq_f64 simd (a: f64, env: Env) -> f64 = roughly(reciprocal_root(a), env);
    0x1b3 v_sqrt_f32 simd (a: f32, env: Env) -> f32 = approximate(a.flushed().widen().sqrt(), env);
    0x1b4 v_sqrt_f64 (a: f64, env: Env) -> f64 = roughly(a.sqrt(), env);
    0x1b5 v_sin_f32 (a: f32, env: Env) -> f32 = approximate(sin_turns(a.into()), env);
    0x1b6 v_cos_f32 (a: f32, env: Env) -> f32 = approximate(cos_turns(a.into()), env);
    0x1bc v_frexp_exp_i32_f64 (a: f64) -> i32 = a.frexp().1;
    0x1bd v_frexp_mant_f64 (a: f64) -> f64 = a.frexp().0;
    0x1be v_fract_f64 (a: f64, env: Env) -> f64 = a.fraction(env);
    0x1bf v_frexp_exp_i32_f32 (a: f32) -> i32 = a.frexp().1;
    0x1c0 v_frexp_mant_f32 (a: f32) -> f32 = a.frexp().0;
    0x1d0 v_cvt_f16_u16 (a: u16, env: Env) -> F16 = F16::convert(a.into(), env);
    0x1d1 v_cvt_f16_i16 (a: i16, env: Env) -> F16 = F16::convert(a.into(), env);
    0x1d2 v_cvt_u16_f16 (a: F16) -> u16 = a.widen() as u16;
    0x1d3 v_cvt_i16_f16 (a: F16) -> i16 = a.widen() as i16;
    0x1d4 v_rcp_f16 (a: F16) -> F16 = half(a, f64::recip);
    0x1d5 v_sqrt_f16 (a: F16) -> F16 = half(a, f64::sqrt);
    0x1d6 v_rsq_f16 (a: F16) -> F16 = half(a, reciprocal_root);
    0x1d7 v_log_f16 (a: F16) -> F16 = half(a, f64::log2);
    0x1d8 v_exp_f16 (a: F16) -> F16 = half(a, f64::exp2);
    0x1d9 v_frexp_mant_f16 (a: F16) -> F16 = a.frexp().0;
    0x1da v_frexp_exp_i16_f16 (a: F16) -> i16 = a.frexp().1 as i16;
    0x1db v_floor_f16 (a: F16) -> F16 = half(a, f64::floor);
    0x1dc v_ceil_f16 (a: F16) -> F16 = half(a, f64::ceil);
    0x1dd v_trunc_f16 (a: F16) -> F16 = half(a, f64::trunc);
    0x1de v_rndne_f16 (a: F16) -> F16 = half(a, f64::round_ties_even);
    0x1df v_fract_f16 (a: F16, env: Env) -> F16 = a.fraction(env);
    0x1e0 v_sin_f16 (a: F16) -> F16 = half(a, sin_turns);
    0x1e1 v_cos_f16 (a: F16) -> F16 = half(a, cos_turns);
    0x1e3 v_cvt_norm_i16_f16 (a: F16) -> i16 = signed_normal(a.widen());
    0x1e4 v_cvt_norm_u16_f16 (a: F16) -> u16 = unsigned_normal(a.widen());

    0x209 v_fma_dx9_zero_f32 (a: f32, b: f32, c: f32, env: Env) -> f32 =
        if a == 0.0 || b == 0.0 { c } else { a.fma(b, c, env) };
    0x20c v_cubeid_f32 (x: f32, y: f32, z: f32) -> f32 = cube(x, y, z)[0];
    0x20d v_cubesc_f32 (x: f32, y: f32, z: f32) -> f32 = cube(x, y, z)[1];
    0x20e v_cubetc_f32 (x: f32, y: f32, z: f32) -> f32 = cube(x, y, z)[2];
    0x20f v_cubema_f32 (x: f32, y: f32, z: f32) -> f32 = cube(x, y, z)[3];
    0x213 v_fma_f32 simd (a: f32, b: f32, c: f32, env: Env) -> f32 = a.fma(b, c, env);
    0x214 v_fma_f64 simd (a: f64, b: f64, c: f64, env: Env) -> f64 = a.fma(b, c, env);
    0x218 v_mullit_f32 (a: f32, b: f32, c: f32, env: Env) -> f32 =
        if !(b > f32::MIN && c > 0.0) { f32::MIN } else if a == 0.0 || b == 0.0 { 0.0 } else { a.times(b, env) };
    0x219 v_min3_f32 simd (a: f32, b: f32, c: f32, env: Env) -> f32 = a.least(b, env).least(c, env);
    0x21c v_max3_f32 simd (a: f32, b: f32, c: f32, env: Env) -> f32 = a.greatest(b, env).greatest(c, env);
    0x21f v_med3_f32 (a: f32, b: f32, c: f32, env: Env) -> f32 = a.median(b, c, env);
    0x226 v_cvt_pk_u8_f32 (a: f32, b: u32, c: u32) -> u32 = insert_byte(a, b, c);
    0x227 v_div_fixup_f32 simd (a: f32, b: f32, c: f32, env: Env) -> f32 = fix_up(a, b, c, env);
    0x228 v_div_fixup_f64 simd (a: f64, b: f64, c: f64, env: Env) -> f64 = fix_up(a, b, c, env);
    0x237 v_div_fmas_f32 simd (a: Unflushed<f32>, b: Unflushed<f32>, c: Unflushed<f32>, scaled: bool, env: Env) -> f32 =
        fused_step(a.0, b.0, c.0, scaled, env);
    0x238 v_div_fmas_f64 (a: Unflushed<f64>, b: Unflushed<f64>, c: Unflushed<f64>, scaled: bool, env: Env) -> f64 =
        fused_step(a.0, b.0, c.0, scaled, env);
    0x248 v_fma_f16 simd (a: F16, b: F16, c: F16, env: Env) -> F16 = a.fma(b, c, env);
    0x249 v_min3_f16 (a: F16, b: F16, c: F16, env: Env) -> F16 = a.least(b, env).least(c, env);
    0x24c v_max3_f16 (a: F16, b: F16, c: F16, env: Env) -> F16 = a.greatest(b, env).greatest(c, env);
    0x24f v_med3_f16 (a: F16, b: F16, c: F16, env: Env) -> F16 = a.median(b, c, env);
    0x254 v_div_fixup_f16 (a: F16, b: F16, c: F16, env: Env) -> F16 = fix_up(a, b, c, env);
    0x25e v_maxmin_f32 (a: f32, b: f32, c: f32, env: Env) -> f32 = a.greatest(b, env).least(c, env);
    0x25f v_minmax_f32 (a: f32, b: f32, c: f32, env: Env) -> f32 = a.least(b, env).greatest(c, env);
    0x260 v_maxmin_f16 (a: F16, b: F16, c: F16, env: Env) -> F16 = a.greatest(b, env).least(c, env);
    0x261 v_minmax_f16 (a: F16, b: F16, c: F16, env: Env) -> F16 = a.least(b, env).greatest(c, env);
    0x2fc v_div_scale_f32 simd (a: f32, b: f32, c: f32) -> (f32, bool) = scale(a, b, c);
    0x2fd v_div_scale_f64 simd (a: f64, b: f64, c: f64) -> (f64, bool) = scale(a, b, c);
    0x306 v_cvt_pk_i16_f32 (a: f32, b: f32) -> u32 = pack(a as i16, b as i16);
    0x307 v_cvt_pk_u16_f32 (a: f32, b: f32) -> u32 = pack(a as u16, b as u16);
    0x311 v_pack_b32_f16 simd (a: F16, b: F16) -> u32 = pack(a, b);
    0x312 v_cvt_pk_norm_i16_f16 (a: F16, b: F16) -> u32 = pack(signed_normal(a.widen()), signed_normal(b.widen()));
    0x313 v_cvt_pk_norm_u16_f16 (a: F16, b: F16) -> u32 = pack(unsigned_normal(a.widen()), unsigned_normal(b.widen()));
    0x31c v_ldexp_f32 simd (a: f32, b: i32, env: Env) -> f32 = a.ldexp(b, env);
    0x321 v_cvt_pk_norm_i16_f32 (a: f32, b: f32) -> u32 = pack(signed_normal(a.into()), signed_normal(b.into()));
    0x322 v_cvt_pk_norm_u16_f32 (a: f32, b: f32) -> u32 = pack(unsigned_normal(a.into()), unsigned_normal(b.into()));
    0x327 v_add_f64 simd (a: f64, b: f64, env: Env) -> f64 = a.plus(b, env);
    0x328 v_mul_f64 simd (a: f64, b: f64, env: Env) -> f64 = a.times(b, env);
    0x329 v_min_f64 (a: f64, b: f64, env: Env) -> f64 = a.least(b, env);
    0x32a v_max_f64 (a: f64, b: f64, env: Env) -> f64 = a.greatest(b, env);
    0x32b v_ldexp_f64 (a: f64, b: i32, env: Env) -> f64 = a.ldexp(b, env);
    0x32f v_trig_preop_f64 (a: f64, segment: u32) -> f64 = two_over_pi(a, segment);

    0x210d v_min_num_f64 (a: f64, b: f64) -> f64 = a.least_number(b);
    0x210e v_max_num_f64 (a: f64, b: f64) -> f64 = a.greatest_number(b);
    0x2115 v_min_num_f32 simd (a: f32, b: f32) -> f32 = a.least_number(b);
    0x2116 v_max_num_f32 simd (a: f32, b: f32) -> f32 = a.greatest_number(b);
    0x2130 v_min_num_f16 (a: F16, b: F16) -> F16 = a.least_number(b);
    0x2131 v_max_num_f16 (a: F16, b: F16) -> F16 = a.greatest_number(b);
    0x21ec v_cvt_f32_fp8 (a: u32) -> u32 = widen_bytes(a, E4M3) as u32;
    0x21ed v_cvt_f32_bf8 (a: u32) -> u32 = widen_bytes(a, E5M2) as u32;
    0x21ee v_cvt_pk_f32_fp8 (a: u16) -> u64 = widen_bytes(a.into(), E4M3);
    0x21ef v_cvt_pk_f32_bf8 (a: u16) -> u64 = widen_bytes(a.into(), E5M2);
    0x2229 v_min3_num_f32 simd (a: f32, b: f32, c: f32) -> f32 = a.least_number(b).least_number(c);
    0x222a v_max3_num_f32 simd (a: f32, b: f32, c: f32) -> f32 = a.greatest_number(b).greatest_number(c);
    0x222b v_min3_num_f16 (a: F16, b: F16, c: F16) -> F16 = a.least_number(b).least_number(c);
    0x222c v_max3_num_f16 (a: F16, b: F16, c: F16) -> F16 = a.greatest_number(b).greatest_number(c);
    0x222d v_minimum3_f32 (a: f32, b: f32, c: f32) -> f32 = a.least_or_nan(b).least_or_nan(c);
    0x222e v_maximum3_f32 (a: f32, b: f32, c: f32) -> f32 = a.greatest_or_nan(b).greatest_or_nan(c);
    0x222f v_minimum3_f16 (a: F16, b: F16, c: F16) -> F16 = a.least_or_nan(b).least_or_nan(c);
    0x2230 v_maximum3_f16 (a: F16, b: F16, c: F16) -> F16 = a.greatest_or_nan(b).greatest_or_nan(c);
    0x2231 v_med3_num_f32 (a: f32, b: f32, c: f32) -> f32 = median_number(a, b, c);
    0x2232 v_med3_num_f16 (a: F16, b: F16, c: F16) -> F16 = median_number(a, b, c);
    0x2268 v_minmax_num_f32 (a: f32, b: f32, c: f32) -> f32 = a.least_number(b).greatest_number(c);
    0x2269 v_maxmin_num_f32 (a: f32, b: f32, c: f32) -> f32 = a.greatest_number(b).least_number(c);
    0x226a v_minmax_num_f16 (a: F16, b: F16, c: F16) -> F16 = a.least_number(b).greatest_number(c);
    0x226b v_maxmin_num_f16 (a: F16, b: F16, c: F16) -> F16 = a.greatest_number(b).least_number(c);
    0x226c v_minimummaximum_f32 (a: f32, b: f32, c: f32) -> f32 = a.least_or_nan(b).greatest_or_nan(c);
    0x226d v_maximumminimum_f32 (a: f32, b: f32, c: f32) -> f32 = a.greatest_or_nan(b).least_or_nan(c);
    0x226e v_minimummaximum_f16 (a: F16, b: F16, c: F16) -> F16 = a.least_or_nan(b).greatest_or_nan(c);
    0x226f v_maximumminimum_f16 (a: F16, b: F16, c: F16) -> F16 = a.greatest_or_nan(b).least_or_nan(c);
    0x2341 v_minimum_f64 (a: f64, b: f64) -> f64 = a.least_or_nan(b);
    0x2342 v_maximum_f64 (a: f64, b: f64) -> f64 = a.greatest_or_nan(b);
    0x2365 v_minimum_f32 (a: f32, b: f32) -> f32 = a.least_or_nan(b);
    0x2366 v_maximum_f32 (a: f32, b: f32) -> f32 = a.greatest_or_nan(b);
    0x2367 v_minimum_f16 (a: F16, b: F16) -> F16 = a.least_or_nan(b);
    0x2368 v_maximum_f16 (a: F16, b: F16) -> F16 = a.greatest_or_nan(b);
    0x2369 v_cvt_pk_fp8_f32 (a: f32, b: f32) -> u16 = narrow_to_bytes(a, b, E4M3);
    0x236a v_cvt_pk_bf8_f32 (a: f32, b: f32) -> u16 = narrow_to_bytes(a, b, E5M2);
};

/// By VOP3P opcode. The decoder widens the half-precision operands of `v_fma_mix`.
pub static MIXED_PRECISION: &[Operation] = operations! {
    32 v_fma_mix_f32 simd (a: f32, b: f32, c: f32, env: Env) -> f32 = a.fma(b, c, env);
    33 v_fma_mixlo_f16 simd (a: f32, b: f32, c: f32, env: Env) -> F16 = mixed_half(a, b, c, env);
    34 v_fma_mixhi_f16 simd (a: f32, b: f32, c: f32, env: Env) -> F16 = mixed_half(a, b, c, env);
};
