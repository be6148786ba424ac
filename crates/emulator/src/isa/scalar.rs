//! Scalar ALU operations, by the opcodes that `decode::generation` explains. A `bool` is SCC.

use super::float::{F16, Float, Rounding};
use super::integer::{leading_signs, or_minus_one};
use super::operation::{Operation, Value, operations};

fn nonzero<T: Value>(value: T) -> (T, bool) {
    (value, value.raw() != 0)
}

fn carrying(sum: u64) -> (u32, bool) {
    (sum as u32, sum >> 32 != 0)
}

/// The low bits of `value`, as many as bits 22 to 16 of `field` say.
fn extract(value: i128, field: u32, signed: bool) -> i128 {
    let spare = 128 - (field >> 16 & 0x7f);
    let high = value.checked_shl(spare).unwrap_or(0);
    if signed { high >> (spare % 128) } else { (high as u128 >> (spare % 128)) as i128 }
}

fn any_in_quad(mask: u64) -> u64 {
    (mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111_1111_1111_1111
}

fn quad_mask(mask: u64) -> u64 {
    (0..16).map(|quad| (any_in_quad(mask) >> (4 * quad) & 1) << quad).sum()
}

pub fn pack_toward_zero(low: f32, high: f32) -> u32 {
    let half = |value: f32| u32::from(F16::narrow(value.into(), Rounding::Zero).0);
    half(low) | half(high) << 16
}

pub static SOP2: &[Operation] = operations! {
    0 s_add_u32 (a: u32, b: u32) -> (u32, bool) = a.overflowing_add(b);
    1 s_sub_u32 (a: u32, b: u32) -> (u32, bool) = a.overflowing_sub(b);
    2 s_add_i32 (a: i32, b: i32) -> (i32, bool) = a.overflowing_add(b);
    3 s_sub_i32 (a: i32, b: i32) -> (i32, bool) = a.overflowing_sub(b);
    4 s_addc_u32 (a: u32, b: u32, scc: bool) -> (u32, bool) = a.carrying_add(b, scc);
    5 s_subb_u32 (a: u32, b: u32, scc: bool) -> (u32, bool) = a.borrowing_sub(b, scc);
    6 s_absdiff_i32 (a: i32, b: i32) -> (i32, bool) = nonzero(a.wrapping_sub(b).wrapping_abs());
    8 s_lshl_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(a.wrapping_shl(b));
    9 s_lshl_b64 (a: u64, b: u32) -> (u64, bool) = nonzero(a.wrapping_shl(b));
    10 s_lshr_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(a.wrapping_shr(b));
    11 s_lshr_b64 (a: u64, b: u32) -> (u64, bool) = nonzero(a.wrapping_shr(b));
    12 s_ashr_i32 (a: i32, b: u32) -> (i32, bool) = nonzero(a.wrapping_shr(b));
    13 s_ashr_i64 (a: i64, b: u32) -> (i64, bool) = nonzero(a.wrapping_shr(b));
    14 s_lshl1_add_u32 (a: u32, b: u32) -> (u32, bool) = carrying((a.raw() << 1) + b.raw());
    15 s_lshl2_add_u32 (a: u32, b: u32) -> (u32, bool) = carrying((a.raw() << 2) + b.raw());
    16 s_lshl3_add_u32 (a: u32, b: u32) -> (u32, bool) = carrying((a.raw() << 3) + b.raw());
    17 s_lshl4_add_u32 (a: u32, b: u32) -> (u32, bool) = carrying((a.raw() << 4) + b.raw());
    18 s_min_i32 (a: i32, b: i32) -> (i32, bool) = (a.min(b), a < b);
    19 s_min_u32 (a: u32, b: u32) -> (u32, bool) = (a.min(b), a < b);
    20 s_max_i32 (a: i32, b: i32) -> (i32, bool) = (a.max(b), a >= b);
    21 s_max_u32 (a: u32, b: u32) -> (u32, bool) = (a.max(b), a >= b);
    22 s_and_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(a & b);
    23 s_and_b64 (a: u64, b: u64) -> (u64, bool) = nonzero(a & b);
    24 s_or_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(a | b);
    25 s_or_b64 (a: u64, b: u64) -> (u64, bool) = nonzero(a | b);
    26 s_xor_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(a ^ b);
    27 s_xor_b64 (a: u64, b: u64) -> (u64, bool) = nonzero(a ^ b);
    28 s_nand_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(!(a & b));
    29 s_nand_b64 (a: u64, b: u64) -> (u64, bool) = nonzero(!(a & b));
    30 s_nor_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(!(a | b));
    31 s_nor_b64 (a: u64, b: u64) -> (u64, bool) = nonzero(!(a | b));
    32 s_xnor_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(!(a ^ b));
    33 s_xnor_b64 (a: u64, b: u64) -> (u64, bool) = nonzero(!(a ^ b));
    34 s_and_not1_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(a & !b);
    35 s_and_not1_b64 (a: u64, b: u64) -> (u64, bool) = nonzero(a & !b);
    36 s_or_not1_b32 (a: u32, b: u32) -> (u32, bool) = nonzero(a | !b);
    37 s_or_not1_b64 (a: u64, b: u64) -> (u64, bool) = nonzero(a | !b);
    38 s_bfe_u32 (a: u32, b: u32) -> (u32, bool) = nonzero(extract(a.wrapping_shr(b).into(), b, false) as u32);
    39 s_bfe_i32 (a: i32, b: u32) -> (i32, bool) = nonzero(extract(a.wrapping_shr(b).into(), b, true) as i32);
    40 s_bfe_u64 (a: u64, b: u32) -> (u64, bool) = nonzero(extract(a.wrapping_shr(b).into(), b, false) as u64);
    41 s_bfe_i64 (a: i64, b: u32) -> (i64, bool) = nonzero(extract(a.wrapping_shr(b).into(), b, true) as i64);
    42 s_bfm_b32 (a: u32, b: u32) -> u32 = (1u32.wrapping_shl(a) - 1).wrapping_shl(b);
    43 s_bfm_b64 (a: u32, b: u32) -> u64 = (1u64.wrapping_shl(a) - 1).wrapping_shl(b);
    44 s_mul_i32 (a: i32, b: i32) -> i32 = a.wrapping_mul(b);
    45 s_mul_hi_u32 (a: u32, b: u32) -> u32 = ((a.raw() * b.raw()) >> 32) as u32;
    46 s_mul_hi_i32 (a: i32, b: i32) -> i32 = ((i64::from(a) * i64::from(b)) >> 32) as i32;
    48 s_cselect_b32 (a: u32, b: u32, scc: bool) -> u32 = if scc { a } else { b };
    49 s_cselect_b64 (a: u64, b: u64, scc: bool) -> u64 = if scc { a } else { b };
    50 s_pack_ll_b32_b16 (a: u32, b: u32) -> u32 = a & 0xffff | b << 16;
    51 s_pack_lh_b32_b16 (a: u32, b: u32) -> u32 = a & 0xffff | b & 0xffff_0000;
    52 s_pack_hh_b32_b16 (a: u32, b: u32) -> u32 = a >> 16 | b & 0xffff_0000;
    53 s_pack_hl_b32_b16 (a: u32, b: u32) -> u32 = a >> 16 | b << 16;
    64 s_add_f32 (a: f32, b: f32, env: Env) -> f32 = a.plus(b, env);
    65 s_sub_f32 (a: f32, b: f32, env: Env) -> f32 = a.minus(b, env);
    66 s_min_f32 (a: f32, b: f32, env: Env) -> f32 = a.least(b, env);
    67 s_max_f32 (a: f32, b: f32, env: Env) -> f32 = a.greatest(b, env);
    68 s_mul_f32 (a: f32, b: f32, env: Env) -> f32 = a.times(b, env);
    69 s_fmaak_f32 (a: f32, b: f32, literal: f32, env: Env) -> f32 = a.fma(b, literal, env);
    70 s_fmamk_f32 (a: f32, b: f32, literal: f32, env: Env) -> f32 = a.fma(literal, b, env);
    71 s_fmac_f32 (a: f32, b: f32, old: f32, env: Env) -> f32 = a.fma(b, old, env);
    72 s_cvt_pk_rtz_f16_f32 (a: f32, b: f32) -> u32 = pack_toward_zero(a, b);
    73 s_add_f16 (a: F16, b: F16, env: Env) -> F16 = a.plus(b, env);
    74 s_sub_f16 (a: F16, b: F16, env: Env) -> F16 = a.minus(b, env);
    75 s_min_f16 (a: F16, b: F16, env: Env) -> F16 = a.least(b, env);
    76 s_max_f16 (a: F16, b: F16, env: Env) -> F16 = a.greatest(b, env);
    77 s_mul_f16 (a: F16, b: F16, env: Env) -> F16 = a.times(b, env);
    78 s_fmac_f16 (a: F16, b: F16, old: F16, env: Env) -> F16 = a.fma(b, old, env);

    0x2042 s_min_num_f32 (a: f32, b: f32) -> f32 = a.least_number(b);
    0x2043 s_max_num_f32 (a: f32, b: f32) -> f32 = a.greatest_number(b);
    0x204b s_min_num_f16 (a: F16, b: F16) -> F16 = a.least_number(b);
    0x204c s_max_num_f16 (a: F16, b: F16) -> F16 = a.greatest_number(b);
    0x204f s_minimum_f32 (a: f32, b: f32) -> f32 = a.least_or_nan(b);
    0x2050 s_maximum_f32 (a: f32, b: f32) -> f32 = a.greatest_or_nan(b);
    0x2051 s_minimum_f16 (a: F16, b: F16) -> F16 = a.least_or_nan(b);
    0x2052 s_maximum_f16 (a: F16, b: F16) -> F16 = a.greatest_or_nan(b);
    0x2053 s_add_nc_u64 (a: u64, b: u64) -> u64 = a.wrapping_add(b);
    0x2054 s_sub_nc_u64 (a: u64, b: u64) -> u64 = a.wrapping_sub(b);
    0x2055 s_mul_u64 (a: u64, b: u64) -> u64 = a.wrapping_mul(b);
};

/// A second source is the destination's old value.
pub static SOP1: &[Operation] = operations! {
    0 s_mov_b32 (a: u32) -> u32 = a;
    1 s_mov_b64 (a: u64) -> u64 = a;
    2 s_cmov_b32 (a: u32, old: u32, scc: bool) -> u32 = if scc { a } else { old };
    3 s_cmov_b64 (a: u64, old: u64, scc: bool) -> u64 = if scc { a } else { old };
    4 s_brev_b32 (a: u32) -> u32 = a.reverse_bits();
    5 s_brev_b64 (a: u64) -> u64 = a.reverse_bits();
    8 s_ctz_i32_b32 (a: u32) -> u32 = or_minus_one(a.trailing_zeros(), 32);
    9 s_ctz_i32_b64 (a: u64) -> u32 = or_minus_one(a.trailing_zeros(), 64);
    10 s_clz_i32_u32 (a: u32) -> u32 = or_minus_one(a.leading_zeros(), 32);
    11 s_clz_i32_u64 (a: u64) -> u32 = or_minus_one(a.leading_zeros(), 64);
    12 s_cls_i32 (a: i32) -> u32 = leading_signs(a);
    13 s_cls_i32_i64 (a: i64) -> u32 = or_minus_one((a ^ a >> 63).leading_zeros(), 64);
    14 s_sext_i32_i8 (a: u32) -> i32 = (a as i8).into();
    15 s_sext_i32_i16 (a: u32) -> i32 = (a as i16).into();
    16 s_bitset0_b32 (a: u32, old: u32) -> u32 = old & !1u32.wrapping_shl(a);
    17 s_bitset0_b64 (a: u32, old: u64) -> u64 = old & !1u64.wrapping_shl(a);
    18 s_bitset1_b32 (a: u32, old: u32) -> u32 = old | 1u32.wrapping_shl(a);
    19 s_bitset1_b64 (a: u32, old: u64) -> u64 = old | 1u64.wrapping_shl(a);
    20 s_bitreplicate_b64_b32 (a: u32) -> u64 = (0..32).map(|bit| ((a.raw() >> bit & 1) * 3) << (2 * bit)).sum();
    21 s_abs_i32 (a: i32) -> (i32, bool) = nonzero(a.wrapping_abs());
    22 s_bcnt0_i32_b32 (a: u32) -> (u32, bool) = nonzero(a.count_zeros());
    23 s_bcnt0_i32_b64 (a: u64) -> (u32, bool) = nonzero(a.count_zeros());
    24 s_bcnt1_i32_b32 (a: u32) -> (u32, bool) = nonzero(a.count_ones());
    25 s_bcnt1_i32_b64 (a: u64) -> (u32, bool) = nonzero(a.count_ones());
    26 s_quadmask_b32 (a: u32) -> (u32, bool) = nonzero(quad_mask(a.into()) as u32);
    27 s_quadmask_b64 (a: u64) -> (u64, bool) = nonzero(quad_mask(a));
    28 s_wqm_b32 (a: u32) -> (u32, bool) = nonzero(any_in_quad(a.into()) as u32 * 15);
    29 s_wqm_b64 (a: u64) -> (u64, bool) = nonzero(any_in_quad(a) * 15);
    30 s_not_b32 (a: u32) -> (u32, bool) = nonzero(!a);
    31 s_not_b64 (a: u64) -> (u64, bool) = nonzero(!a);
    96 s_ceil_f32 (a: f32) -> f32 = a.ceil();
    97 s_floor_f32 (a: f32) -> f32 = a.floor();
    98 s_trunc_f32 (a: f32) -> f32 = a.trunc();
    99 s_rndne_f32 (a: f32) -> f32 = a.round_ties_even();
    100 s_cvt_f32_i32 (a: i32, env: Env) -> f32 = f32::convert(a.into(), env);
    101 s_cvt_f32_u32 (a: u32, env: Env) -> f32 = f32::convert(a.into(), env);
    102 s_cvt_i32_f32 (a: f32) -> i32 = a as i32;
    103 s_cvt_u32_f32 (a: f32) -> u32 = a as u32;
    104 s_cvt_f16_f32 (a: f32, env: Env) -> F16 = F16::convert(a.into(), env);
    105 s_cvt_f32_f16 (a: F16) -> f32 = a.widen() as f32;
    106 s_cvt_hi_f32_f16 (a: u32) -> f32 = F16((a >> 16) as u16).widen() as f32;
    107 s_ceil_f16 (a: F16) -> F16 = F16::exactly(a.widen().ceil());
    108 s_floor_f16 (a: F16) -> F16 = F16::exactly(a.widen().floor());
    109 s_trunc_f16 (a: F16) -> F16 = F16::exactly(a.widen().trunc());
    110 s_rndne_f16 (a: F16) -> F16 = F16::exactly(a.widen().round_ties_even());

    0x1011 s_ff0_i32_b32 (a: u32) -> u32 = or_minus_one(a.trailing_ones(), 32);
    0x1012 s_ff0_i32_b64 (a: u64) -> u32 = or_minus_one(a.trailing_ones(), 64);
};

/// The SOP1 operations whose result is the new EXEC.
pub static SOP1_EXEC: &[Operation] = operations! {
    32 s_and_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(a & exec);
    33 s_and_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(a & exec);
    34 s_or_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(a | exec);
    35 s_or_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(a | exec);
    36 s_xor_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(a ^ exec);
    37 s_xor_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(a ^ exec);
    38 s_nand_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(!(a & exec));
    39 s_nand_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(!(a & exec));
    40 s_nor_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(!(a | exec));
    41 s_nor_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(!(a | exec));
    42 s_xnor_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(!(a ^ exec));
    43 s_xnor_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(!(a ^ exec));
    44 s_and_not0_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(!a & exec);
    45 s_and_not0_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(!a & exec);
    46 s_or_not0_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(!a | exec);
    47 s_or_not0_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(!a | exec);
    48 s_and_not1_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(a & !exec);
    49 s_and_not1_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(a & !exec);
    50 s_or_not1_saveexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(a | !exec);
    51 s_or_not1_saveexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(a | !exec);
    52 s_and_not0_wrexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(!a & exec);
    53 s_and_not0_wrexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(!a & exec);
    54 s_and_not1_wrexec_b32 (a: u32, exec: u32) -> (u32, bool) = nonzero(a & !exec);
    55 s_and_not1_wrexec_b64 (a: u64, exec: u64) -> (u64, bool) = nonzero(a & !exec);
};

/// The first source is the destination's old value, and the second is the 16-bit immediate.
pub static SOPK: &[Operation] = operations! {
    0 s_movk_i32 (_old: u32, k: i16) -> i32 = k.into();
    2 s_cmovk_i32 (old: i32, k: i16, scc: bool) -> i32 = if scc { k.into() } else { old };
    3 s_cmpk_eq_i32 (a: i32, k: i16) -> bool = a == k.into();
    4 s_cmpk_lg_i32 (a: i32, k: i16) -> bool = a != k.into();
    5 s_cmpk_gt_i32 (a: i32, k: i16) -> bool = a > k.into();
    6 s_cmpk_ge_i32 (a: i32, k: i16) -> bool = a >= k.into();
    7 s_cmpk_lt_i32 (a: i32, k: i16) -> bool = a < k.into();
    8 s_cmpk_le_i32 (a: i32, k: i16) -> bool = a <= k.into();
    9 s_cmpk_eq_u32 (a: u32, k: u16) -> bool = a == k.into();
    10 s_cmpk_lg_u32 (a: u32, k: u16) -> bool = a != k.into();
    11 s_cmpk_gt_u32 (a: u32, k: u16) -> bool = a > k.into();
    12 s_cmpk_ge_u32 (a: u32, k: u16) -> bool = a >= k.into();
    13 s_cmpk_lt_u32 (a: u32, k: u16) -> bool = a < k.into();
    14 s_cmpk_le_u32 (a: u32, k: u16) -> bool = a <= k.into();
    15 s_addk_i32 (old: i32, k: i16) -> (i32, bool) = old.overflowing_add(k.into());
    16 s_mulk_i32 (old: i32, k: i16) -> i32 = old.wrapping_mul(k.into());
};

/// The float comparisons are the vector ALU's.
pub static SOPC: &[Operation] = operations! {
    0 s_cmp_eq_i32 (a: i32, b: i32) -> bool = a == b;
    1 s_cmp_lg_i32 (a: i32, b: i32) -> bool = a != b;
    2 s_cmp_gt_i32 (a: i32, b: i32) -> bool = a > b;
    3 s_cmp_ge_i32 (a: i32, b: i32) -> bool = a >= b;
    4 s_cmp_lt_i32 (a: i32, b: i32) -> bool = a < b;
    5 s_cmp_le_i32 (a: i32, b: i32) -> bool = a <= b;
    6 s_cmp_eq_u32 (a: u32, b: u32) -> bool = a == b;
    7 s_cmp_lg_u32 (a: u32, b: u32) -> bool = a != b;
    8 s_cmp_gt_u32 (a: u32, b: u32) -> bool = a > b;
    9 s_cmp_ge_u32 (a: u32, b: u32) -> bool = a >= b;
    10 s_cmp_lt_u32 (a: u32, b: u32) -> bool = a < b;
    11 s_cmp_le_u32 (a: u32, b: u32) -> bool = a <= b;
    12 s_bitcmp0_b32 (a: u32, b: u32) -> bool = a.wrapping_shr(b) & 1 == 0;
    13 s_bitcmp1_b32 (a: u32, b: u32) -> bool = a.wrapping_shr(b) & 1 == 1;
    14 s_bitcmp0_b64 (a: u64, b: u32) -> bool = a.wrapping_shr(b) & 1 == 0;
    15 s_bitcmp1_b64 (a: u64, b: u32) -> bool = a.wrapping_shr(b) & 1 == 1;
    16 s_cmp_eq_u64 (a: u64, b: u64) -> bool = a == b;
    17 s_cmp_lg_u64 (a: u64, b: u64) -> bool = a != b;
};
