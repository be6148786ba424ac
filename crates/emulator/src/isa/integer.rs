//! Vector integer and bitwise operations, by VOP3 opcode (VOP2 is 0x100 lower, and VOP1 0x180).

use super::operation::{Env, Operation, Value, operations};

/// A bit count, or -1 if the search ran through all `width` bits.
#[inline(always)]
pub fn or_minus_one(count: u32, width: u32) -> u32 {
    if count == width { u32::MAX } else { count }
}

#[inline(always)]
pub fn leading_signs(value: i32) -> u32 {
    or_minus_one((value ^ value >> 31).leading_zeros(), 32)
}

/// Fits an exact result into its type: by wrapping, or by saturating if the instruction says `clamp`.
#[inline(always)]
fn fit<T: Value + TryFrom<i64>>(exact: i64, low: T, high: T, env: Env) -> T {
    if env.clamp {
        T::try_from(exact).unwrap_or(if exact < 0 { low } else { high })
    } else {
        T::from_raw(exact as u64)
    }
}

macro_rules! fit {
    ($ty:ty, $exact:expr, $env:expr) => {
        fit($exact, <$ty>::MIN, <$ty>::MAX, $env)
    };
}

#[inline(always)]
fn wide(value: impl Into<i64>) -> i64 {
    value.into()
}

#[inline(always)]
fn with_carry(exact: i64, env: Env) -> (u32, bool) {
    (fit!(u32, exact, env), exact >> 32 != 0)
}

#[inline(always)]
fn i24(value: i32) -> i64 {
    (value << 8 >> 8).into()
}

#[inline(always)]
fn u24(value: u32) -> i64 {
    (value & 0xff_ffff).into()
}

#[inline(always)]
fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

#[inline(always)]
fn join(high: u32, low: u32) -> u64 {
    high.raw() << 32 | low.raw()
}

#[inline(always)]
fn signed_field(value: i32, offset: u32, width: u32) -> i32 {
    let spare = width.wrapping_neg();
    if width.is_multiple_of(32) {
        0
    } else {
        value.wrapping_shr(offset).wrapping_shl(spare).wrapping_shr(spare)
    }
}

#[inline(always)]
fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let byte = |shift: u32| {
        let selector = selectors >> shift & 0xff;
        let plain = if selector & 4 == 0 { low } else { high } >> (selector % 4 * 8);
        let sign = if selector & 2 == 0 { low } else { high } >> (15 + selector % 2 * 16) & 1;
        let fill = if selector < 12 { sign } else { u32::from(selector > 12) };
        (if selector < 8 { plain } else { fill.wrapping_neg() } & 0xff) << shift
    };
    byte(0) | byte(8) | byte(16) | byte(24)
}

/// The `bits`-wide elements of a word.
#[inline(always)]
pub fn elements(word: u32, bits: u32, signed: bool) -> impl Iterator<Item = i64> {
    (0..32 / bits).map(move |index| {
        let high = word << (32 - bits * (index + 1));
        if signed { (high as i32 >> (32 - bits)).into() } else { (high >> (32 - bits)).into() }
    })
}

fn differences(a: u32, b: u32, bits: u32, skip_zero: bool) -> i64 {
    let pairs = elements(a, bits, false).zip(elements(b, bits, false));
    pairs.map(|(x, y)| if skip_zero && y == 0 { 0 } else { (x - y).abs() }).sum()
}

fn sliding_differences(a: u64, b: u32, sums: u64, skip_zero: bool) -> u64 {
    let sum =
        |i: u32| differences((a >> (8 * i)) as u32, b, 8, skip_zero) as u64 + (sums >> (16 * i) & 0xffff);
    (0..4).map(|i| (sum(i) & 0xffff) << (16 * i)).sum()
}

/// The two low bits of `signs` say which inputs are signed.
#[inline(always)]
pub fn dot(a: u32, b: u32, bits: u32, signs: u8) -> i64 {
    elements(a, bits, signs & 1 != 0).zip(elements(b, bits, signs & 2 != 0)).map(|(x, y)| x * y).sum()
}

fn average_bytes(a: u32, b: u32, round: u32) -> u32 {
    let byte = |word: u32, shift: u32| word >> shift & 0xff;
    [0, 8, 16, 24].map(|at| (byte(a, at) + byte(b, at) + (round >> at & 1)) >> 1 << at).iter().sum()
}

#[inline(always)]
pub fn pack(low: impl Value, high: impl Value) -> u32 {
    (low.raw() | high.raw() << 16) as u32
}

#[inline(always)]
fn multiply_add_unsigned(a: u32, b: u32, c: u64, env: Env) -> (u64, bool) {
    let sum = (a.raw() * b.raw()).wrapping_add(c);
    (if env.clamp && sum < c { u64::MAX } else { sum }, sum < c)
}

/// The flag is bit 64 of the exact sum.
#[inline(always)]
fn multiply_add_signed(a: i32, b: i32, c: i64, env: Env) -> (i64, bool) {
    let product = wide(a) * wide(b);
    let sum = if env.clamp { product.saturating_add(c) } else { product.wrapping_add(c) };
    (sum, (product & c | (product | c) & !sum) < 0)
}

pub static OPERATIONS: &[Operation] = operations! {
    0x101 v_cndmask_b32 simd (a: u32, b: u32, condition: bool) -> u32 = if condition { b } else { a };
    0x109 v_mul_i32_i24 simd (a: i32, b: i32, env: Env) -> i32 = fit!(i32, i24(a) * i24(b), env);
    0x10a v_mul_hi_i32_i24 simd (a: i32, b: i32) -> i32 = ((i24(a) * i24(b)) >> 32) as i32;
    0x10b v_mul_u32_u24 simd (a: u32, b: u32, env: Env) -> u32 = fit!(u32, u24(a) * u24(b), env);
    0x10c v_mul_hi_u32_u24 simd (a: u32, b: u32) -> u32 = ((u24(a) * u24(b)) >> 32) as u32;
    0x111 v_min_i32 simd (a: i32, b: i32) -> i32 = a.min(b);
    0x112 v_max_i32 simd (a: i32, b: i32) -> i32 = a.max(b);
    0x113 v_min_u32 simd (a: u32, b: u32) -> u32 = a.min(b);
    0x114 v_max_u32 simd (a: u32, b: u32) -> u32 = a.max(b);
    0x118 v_lshlrev_b32 simd (a: u32, b: u32) -> u32 = b.wrapping_shl(a);
    0x119 v_lshrrev_b32 simd (a: u32, b: u32) -> u32 = b.wrapping_shr(a);
    0x11a v_ashrrev_i32 simd (a: u32, b: i32) -> i32 = b.wrapping_shr(a);
    0x11b v_and_b32 simd (a: u32, b: u32) -> u32 = a & b;
    0x11c v_or_b32 simd (a: u32, b: u32) -> u32 = a | b;
    0x11d v_xor_b32 simd (a: u32, b: u32) -> u32 = a ^ b;
    0x11e v_xnor_b32 simd (a: u32, b: u32) -> u32 = !(a ^ b);
    0x120 v_add_co_ci_u32 simd (a: u32, b: u32, carry: bool, env: Env) -> (u32, bool) =
        with_carry(wide(a) + wide(b) + wide(carry), env);
    0x121 v_sub_co_ci_u32 simd (a: u32, b: u32, borrow: bool, env: Env) -> (u32, bool) =
        with_carry(wide(a) - wide(b) - wide(borrow), env);
    0x122 v_subrev_co_ci_u32 simd (a: u32, b: u32, borrow: bool, env: Env) -> (u32, bool) =
        with_carry(wide(b) - wide(a) - wide(borrow), env);
    0x125 v_add_nc_u32 simd (a: u32, b: u32, env: Env) -> u32 = fit!(u32, wide(a) + wide(b), env);
    0x126 v_sub_nc_u32 simd (a: u32, b: u32, env: Env) -> u32 = fit!(u32, wide(a) - wide(b), env);
    0x127 v_subrev_nc_u32 simd (a: u32, b: u32, env: Env) -> u32 = fit!(u32, wide(b) - wide(a), env);

    0x181 v_mov_b32 simd (a: u32) -> u32 = a;
    0x19c v_mov_b16 simd (a: u16) -> u16 = a;
    0x1b7 v_not_b32 simd (a: u32) -> u32 = !a;
    0x1b8 v_bfrev_b32 (a: u32) -> u32 = a.reverse_bits();
    0x1b9 v_clz_i32_u32 simd (a: u32) -> u32 = or_minus_one(a.leading_zeros(), 32);
    0x1ba v_ctz_i32_b32 simd (a: u32) -> u32 = or_minus_one(a.trailing_zeros(), 32);
    0x1bb v_cls_i32 (a: i32) -> u32 = leading_signs(a);
    0x1e2 v_sat_pk_u8_i16 (a: i32) -> i16 = (a as i16).clamp(0, 255) | ((a >> 16) as i16).clamp(0, 255) << 8;
    0x1e9 v_not_b16 (a: u16) -> u16 = !a;
    0x1ea v_cvt_i32_i16 (a: i16) -> i32 = a.into();
    0x1eb v_cvt_u32_u16 (a: u16) -> u32 = a.into();

    0x20a v_mad_i32_i24 simd (a: i32, b: i32, c: i32, env: Env) -> i32 = fit!(i32, i24(a) * i24(b) + wide(c), env);
    0x20b v_mad_u32_u24 simd (a: u32, b: u32, c: u32, env: Env) -> u32 = fit!(u32, u24(a) * u24(b) + wide(c), env);
    0x210 v_bfe_u32 simd (a: u32, b: u32, c: u32) -> u32 = a.wrapping_shr(b) & !u32::MAX.wrapping_shl(c);
    0x211 v_bfe_i32 simd (a: i32, b: u32, c: u32) -> i32 = signed_field(a, b, c);
    0x212 v_bfi_b32 simd (a: u32, b: u32, c: u32) -> u32 = a & b | !a & c;
    0x215 v_lerp_u8 (a: u32, b: u32, c: u32) -> u32 = average_bytes(a, b, c);
    0x216 v_alignbit_b32 simd (a: u32, b: u32, c: u16) -> u32 = b >> (c % 32) | a << 1 << (31 - c % 32);
    0x217 v_alignbyte_b32 (a: u32, b: u32, c: u16) -> u32 = (join(a, b) >> (c % 4 * 8)) as u32;
    0x21a v_min3_i32 simd (a: i32, b: i32, c: i32) -> i32 = a.min(b).min(c);
    0x21b v_min3_u32 simd (a: u32, b: u32, c: u32) -> u32 = a.min(b).min(c);
    0x21d v_max3_i32 simd (a: i32, b: i32, c: i32) -> i32 = a.max(b).max(c);
    0x21e v_max3_u32 simd (a: u32, b: u32, c: u32) -> u32 = a.max(b).max(c);
    0x220 v_med3_i32 simd (a: i32, b: i32, c: i32) -> i32 = median(a, b, c);
    0x221 v_med3_u32 (a: u32, b: u32, c: u32) -> u32 = median(a, b, c);
    0x222 v_sad_u8 (a: u32, b: u32, c: u32, env: Env) -> u32 = fit!(u32, differences(a, b, 8, false) + wide(c), env);
    0x223 v_sad_hi_u8 (a: u32, b: u32, c: u32, env: Env) -> u32 =
        fit!(u32, (differences(a, b, 8, false) << 16) + wide(c), env);
    0x224 v_sad_u16 (a: u32, b: u32, c: u32, env: Env) -> u32 = fit!(u32, differences(a, b, 16, false) + wide(c), env);
    0x225 v_sad_u32 (a: u32, b: u32, c: u32, env: Env) -> u32 = fit!(u32, wide(a.abs_diff(b)) + wide(c), env);
    0x239 v_msad_u8 (a: u32, b: u32, c: u32, env: Env) -> u32 = fit!(u32, differences(a, b, 8, true) + wide(c), env);
    0x23a v_qsad_pk_u16_u8 (a: u64, b: u32, c: u64) -> u64 = sliding_differences(a, b, c, false);
    0x23b v_mqsad_pk_u16_u8 (a: u64, b: u32, c: u64) -> u64 = sliding_differences(a, b, c, true);
    0x240 v_xor3_b32 simd (a: u32, b: u32, c: u32) -> u32 = a ^ b ^ c;
    0x241 v_mad_u16 simd (a: u16, b: u16, c: u16, env: Env) -> u16 = fit!(u16, wide(a) * wide(b) + wide(c), env);
    0x244 v_perm_b32 simd (a: u32, b: u32, c: u32) -> u32 = permute_bytes(a, b, c);
    0x245 v_xad_u32 simd (a: u32, b: u32, c: u32) -> u32 = (a ^ b).wrapping_add(c);
    0x246 v_lshl_add_u32 simd (a: u32, b: u32, c: u32) -> u32 = a.wrapping_shl(b).wrapping_add(c);
    0x247 v_add_lshl_u32 simd (a: u32, b: u32, c: u32) -> u32 = a.wrapping_add(b).wrapping_shl(c);
    0x24a v_min3_i16 (a: i16, b: i16, c: i16) -> i16 = a.min(b).min(c);
    0x24b v_min3_u16 (a: u16, b: u16, c: u16) -> u16 = a.min(b).min(c);
    0x24d v_max3_i16 (a: i16, b: i16, c: i16) -> i16 = a.max(b).max(c);
    0x24e v_max3_u16 (a: u16, b: u16, c: u16) -> u16 = a.max(b).max(c);
    0x250 v_med3_i16 (a: i16, b: i16, c: i16) -> i16 = median(a, b, c);
    0x251 v_med3_u16 (a: u16, b: u16, c: u16) -> u16 = median(a, b, c);
    0x253 v_mad_i16 (a: i16, b: i16, c: i16, env: Env) -> i16 = fit!(i16, wide(a) * wide(b) + wide(c), env);
    0x255 v_add3_u32 simd (a: u32, b: u32, c: u32) -> u32 = a.wrapping_add(b).wrapping_add(c);
    0x256 v_lshl_or_b32 simd (a: u32, b: u32, c: u32) -> u32 = a.wrapping_shl(b) | c;
    0x257 v_and_or_b32 simd (a: u32, b: u32, c: u32) -> u32 = a & b | c;
    0x258 v_or3_b32 simd (a: u32, b: u32, c: u32) -> u32 = a | b | c;
    0x259 v_mad_u32_u16 (a: u16, b: u16, c: u32, env: Env) -> u32 = fit!(u32, wide(a) * wide(b) + wide(c), env);
    0x25a v_mad_i32_i16 (a: i16, b: i16, c: i32, env: Env) -> i32 = fit!(i32, wide(a) * wide(b) + wide(c), env);
    0x25d v_cndmask_b16 simd (a: u16, b: u16, condition: bool) -> u16 = if condition { b } else { a };
    0x262 v_maxmin_u32 simd (a: u32, b: u32, c: u32) -> u32 = a.max(b).min(c);
    0x263 v_minmax_u32 simd (a: u32, b: u32, c: u32) -> u32 = a.min(b).max(c);
    0x264 v_maxmin_i32 simd (a: i32, b: i32, c: i32) -> i32 = a.max(b).min(c);
    0x265 v_minmax_i32 simd (a: i32, b: i32, c: i32) -> i32 = a.min(b).max(c);
    0x2fe v_mad_u64_u32 simd (a: u32, b: u32, c: u64, env: Env) -> (u64, bool) = multiply_add_unsigned(a, b, c, env);
    0x2ff v_mad_i64_i32 simd (a: i32, b: i32, c: i64, env: Env) -> (i64, bool) = multiply_add_signed(a, b, c, env);
    0x300 v_add_co_u32 simd (a: u32, b: u32, env: Env) -> (u32, bool) = with_carry(wide(a) + wide(b), env);
    0x301 v_sub_co_u32 simd (a: u32, b: u32, env: Env) -> (u32, bool) = with_carry(wide(a) - wide(b), env);
    0x302 v_subrev_co_u32 simd (a: u32, b: u32, env: Env) -> (u32, bool) = with_carry(wide(b) - wide(a), env);
    0x303 v_add_nc_u16 simd (a: u16, b: u16, env: Env) -> u16 = fit!(u16, wide(a) + wide(b), env);
    0x304 v_sub_nc_u16 simd (a: u16, b: u16, env: Env) -> u16 = fit!(u16, wide(a) - wide(b), env);
    0x305 v_mul_lo_u16 simd (a: u16, b: u16) -> u16 = a.wrapping_mul(b);
    0x309 v_max_u16 (a: u16, b: u16) -> u16 = a.max(b);
    0x30a v_max_i16 (a: i16, b: i16) -> i16 = a.max(b);
    0x30b v_min_u16 (a: u16, b: u16) -> u16 = a.min(b);
    0x30c v_min_i16 (a: i16, b: i16) -> i16 = a.min(b);
    0x30d v_add_nc_i16 (a: i16, b: i16, env: Env) -> i16 = fit!(i16, wide(a) + wide(b), env);
    0x30e v_sub_nc_i16 (a: i16, b: i16, env: Env) -> i16 = fit!(i16, wide(a) - wide(b), env);
    0x31d v_bfm_b32 (a: u32, b: u32) -> u32 = (1u32.wrapping_shl(a) - 1).wrapping_shl(b);
    0x31e v_bcnt_u32_b32 simd (a: u32, b: u32) -> u32 = a.count_ones().wrapping_add(b);
    0x31f v_mbcnt_lo_u32_b32 simd (a: u32, b: u32, env: Env) -> u32 =
        (a & !(u32::MAX << env.lane)).count_ones().wrapping_add(b);
    0x320 v_mbcnt_hi_u32_b32 (_above_the_wave: u32, b: u32) -> u32 = b;
    0x323 v_cvt_pk_u16_u32 (a: u32, b: u32) -> u32 = a.min(0xffff) | b.min(0xffff) << 16;
    0x324 v_cvt_pk_i16_i32 (a: i32, b: i32) -> u32 = pack(a.clamp(-0x8000, 0x7fff) as i16, b.clamp(-0x8000, 0x7fff));
    0x325 v_sub_nc_i32 (a: i32, b: i32, env: Env) -> i32 = fit!(i32, wide(a) - wide(b), env);
    0x326 v_add_nc_i32 (a: i32, b: i32, env: Env) -> i32 = fit!(i32, wide(a) + wide(b), env);
    0x32c v_mul_lo_u32 simd (a: u32, b: u32) -> u32 = a.wrapping_mul(b);
    0x32d v_mul_hi_u32 simd (a: u32, b: u32) -> u32 = ((a.raw() * b.raw()) >> 32) as u32;
    0x32e v_mul_hi_i32 simd (a: i32, b: i32) -> i32 = ((wide(a) * wide(b)) >> 32) as i32;
    0x338 v_lshlrev_b16 simd (a: u16, b: u16) -> u16 = b << (a % 16);
    0x339 v_lshrrev_b16 simd (a: u16, b: u16) -> u16 = b >> (a % 16);
    0x33a v_ashrrev_i16 (a: u16, b: i16) -> i16 = b >> (a % 16);
    0x33c v_lshlrev_b64 simd (a: u32, b: u64) -> u64 = b.wrapping_shl(a);
    0x33d v_lshrrev_b64 simd (a: u32, b: u64) -> u64 = b.wrapping_shr(a);
    0x33e v_ashrrev_i64 simd (a: u32, b: i64) -> i64 = b.wrapping_shr(a);
    0x362 v_and_b16 simd (a: u16, b: u16) -> u16 = a & b;
    0x363 v_or_b16 simd (a: u16, b: u16) -> u16 = a | b;
    0x364 v_xor_b16 simd (a: u16, b: u16) -> u16 = a ^ b;
};

/// By VOP3P opcode.
pub static DOT_PRODUCTS: &[Operation] = operations! {
    22 v_dot4_i32_iu8 (a: u32, b: u32, c: i32, env: Env) -> i32 = fit!(i32, dot(a, b, 8, env.variant) + wide(c), env);
    23 v_dot4_u32_u8 (a: u32, b: u32, c: u32, env: Env) -> u32 = fit!(u32, dot(a, b, 8, 0) + wide(c), env);
    24 v_dot8_i32_iu4 (a: u32, b: u32, c: i32, env: Env) -> i32 = fit!(i32, dot(a, b, 4, env.variant) + wide(c), env);
    25 v_dot8_u32_u4 (a: u32, b: u32, c: u32, env: Env) -> u32 = fit!(u32, dot(a, b, 4, 0) + wide(c), env);
    0x1014 v_dot2_i32_i16 (a: u32, b: u32, c: i32, env: Env) -> i32 = fit!(i32, dot(a, b, 16, 3) + wide(c), env);
    0x1015 v_dot2_u32_u16 (a: u32, b: u32, c: u32, env: Env) -> u32 = fit!(u32, dot(a, b, 16, 0) + wide(c), env);
};
