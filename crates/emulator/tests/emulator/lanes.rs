//! Instructions that C cannot express, against what AMD's manual says of them.

use crate::support::{Device, assemble, compile, run_assembly, strict};

/// Runs instructions with 100 plus the lane in v2 and 7 in v3, and checks v3.
fn check(instructions: &str, expected: impl Fn(u32) -> u32) {
    let body = format!(
        "v_add_nc_u32 v2, 100, v0; v_mov_b32 v3, 7; {instructions}
         s_waitcnt 0; s_mov_b32 exec_lo, -1; global_store_b32 v1, v3, s[0:1]"
    );
    assert_eq!(
        run_assembly(&body, [1, 32]).unwrap()[..32],
        (0..32).map(expected).collect::<Vec<_>>(),
        "{instructions}"
    );
}

#[test]
fn dpp_shuffles_within_rows() {
    check("v_mov_b32 v3, v2 quad_perm:[1,0,3,2]", |i| 100 + (i ^ 1));
    check("v_mov_b32 v3, v2 row_shr:3", |i| if i % 16 < 3 { 7 } else { 97 + i });
    check("v_add_nc_u32 v3, v2, v3 row_shl:1 bound_ctrl:1", |i| if i % 16 == 15 { 7 } else { 108 + i });
    check("v_mov_b32 v3, v2 row_ror:1", |i| 100 + (i & 16) + (i + 15) % 16);
    check(
        "v_mov_b32 v3, v2 row_mirror row_mask:2 bank_mask:1",
        |i| if i / 4 == 4 { 100 + (i ^ 15) } else { 7 },
    );
    check("v_add3_u32_e64_dpp v3, v2, v3, v3 row_xmask:5", |i| 114 + (i ^ 5));
    check("v_mov_b32 v3, v2 dpp8:[7,6,5,4,3,2,1,0]", |i| 100 + (i ^ 7));
    check("s_mov_b32 exec_lo, -2; v_mov_b32 v3, v2 row_share:0", |i| if i < 16 { 7 } else { 116 });
    check("s_mov_b32 exec_lo, -2; v_mov_b32 v3, v2 row_share:0 fi:1", |i| {
        if i == 0 { 7 } else { 100 + (i & 16) }
    });
}

#[test]
fn permutes_read_inactive_lanes_as_documented() {
    check("s_mov_b32 s4, 0x76543210; v_permlanex16_b32 v3, v2, s4, 0xfedcba98", |i| 100 + (i ^ 16));
    check("v_permlane16_b32 v3, v2, 0, -1", |i| 100 + (i & 16) + if i % 16 < 8 { 0 } else { 15 });
    check("ds_bpermute_b32 v3, v1, v2 offset:8", |i| 100 + (i + 2) % 32);
    check("s_mov_b32 exec_lo, 3; ds_bpermute_b32 v3, v1, v2 offset:4", |i| [101, 0, 7][i.min(2) as usize]);
    check("ds_permute_b32 v3, v1, v2 offset:8", |i| 100 + (i + 30) % 32);
    check("ds_swizzle_b32 v3, v2 offset:swizzle(SWAP,16)", |i| 100 + (i ^ 16));
    check("ds_swizzle_b32 v3, v2 offset:swizzle(QUAD_PERM,3,3,0,1)", |i| {
        100 + (i & !3) + [3, 3, 0, 1][i as usize % 4]
    });
    check("v_readlane_b32 s4, v2, 9; v_writelane_b32 v3, s4, 2", |i| if i == 2 { 109 } else { 7 });
    check("s_mov_b32 exec_lo, 48; v_readfirstlane_b32 s4, v2; v_mov_b32 v3, s4", |i| {
        if i / 2 == 2 { 104 } else { 7 }
    });
    check("v_mbcnt_lo_u32_b32 v3, 0x55555555, 1", |i| 1 + i.div_ceil(2));
}

#[test]
fn pairs_read_before_they_write() {
    check("v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2", |i| 100 + i);
    check("v_swap_b32 v2, v3", |i| 100 + i);
    check("v_pk_add_u16 v3, v3, v2 op_sel:[1,0] op_sel_hi:[0,0]", |i| (107 + i) << 16 | (100 + i));
}

#[test]
fn dot_products_follow_their_signs() {
    check("v_dot4_i32_iu8 v3, 0x01ff, v2, v3 neg_lo:[1,0,0]", |i| 7u32.wrapping_sub(100 + i));
    check("v_dot4_u32_u8 v3, 0x01ff, v2, v3", |i| 7 + 255 * (100 + i));
    check("v_mov_b32 v4, 0x40004200; v_dot2_f32_f16 v3, v4, v4, 0x42c80000 neg_hi:[1,0,0]", |_| {
        105f32.to_bits()
    });
}

#[test]
fn flat_lanes_go_to_different_memories() {
    check(
        "s_mov_b64 s[4:5], src_shared_base; s_mov_b64 s[6:7], src_private_base
         v_add_co_u32 v4, vcc_lo, s0, v1; v_add_co_ci_u32 v5, vcc_lo, s1, 0, vcc_lo
         s_mov_b32 exec_lo, 0xff; v_mov_b32 v4, v1; v_mov_b32 v5, s5
         s_mov_b32 exec_lo, 0xff00; v_mov_b32 v4, 1; v_mov_b32 v5, s7
         s_mov_b32 exec_lo, -1; flat_store_b32 v[4:5], v2 offset:4; s_waitcnt 0
         s_mov_b32 exec_lo, 0xff; ds_load_b32 v3, v1 offset:4; s_waitcnt 0
         s_mov_b32 exec_lo, 0xff00; scratch_load_b32 v3, v4, off offset:4
         s_mov_b32 exec_lo, 0xffff0000; global_load_b32 v3, v1, s[0:1] offset:4",
        |i| 100 + i,
    );
}

#[test]
fn atomics_apply_lane_by_lane() {
    let on_lds = |atomic: &str| format!("v_mov_b32 v4, 0; ds_store_b32 v4, v3; {atomic}");
    check(&on_lds("v_mov_b32 v5, 9; ds_inc_rtn_u32 v3, v4, v5"), |i| (7 + i) % 10);
    check(&on_lds("v_mov_b32 v5, 9; ds_dec_rtn_u32 v3, v4, v5"), |i| (47 - i) % 10);
    check(&on_lds("v_sub_nc_u32 v5, 0, v0; ds_min_rtn_i32 v3, v4, v5"), |i| {
        if i == 0 { 7 } else { 1u32.wrapping_sub(i) }
    });
    check(&on_lds("ds_cmpstore_rtn_b32 v3, v4, v2, v3"), |i| if i == 0 { 7 } else { 100 });
    let on_global = |atomic: &str| format!("v_mov_b32 v4, 512; {atomic}, s[0:1] glc");
    check(&on_global("v_mov_b32 v5, 0.5; global_atomic_add_f32 v3, v4, v5"), |i| (i as f32 / 2.0).to_bits());
    check(&on_global("v_mov_b32 v3, 0; global_atomic_cmpswap_b32 v3, v4, v[2:3]"), |i| {
        if i == 0 { 0 } else { 100 }
    });
    check(&on_global("v_mov_b32 v6, -1; v_mov_b32 v7, 0; global_atomic_add_u64 v[2:3], v4, v[6:7]"), |i| {
        i.saturating_sub(1)
    });
}

#[test]
fn the_clock_advances_while_a_wave_sleeps() {
    let body = "s_sendmsg_rtn_b64 s[4:5], sendmsg(MSG_RTN_GET_REALTIME); s_waitcnt 0; s_sleep 10
                s_sendmsg_rtn_b64 s[6:7], sendmsg(MSG_RTN_GET_REALTIME); s_waitcnt 0
                s_sub_u32 s4, s6, s4; v_mov_b32 v2, s4; global_store_b32 v1, v2, s[0:1]";
    assert!(Device::new(&assemble(body)).run("test", [1, 1], &[0], &strict()).unwrap()[0] >= 640);
}

#[test]
fn matrix_products_use_the_published_layout() {
    let source = "
        #define VECTOR(type, count) __typeof(({ typedef type vector __attribute__((ext_vector_type(count))); (vector)0; }))
        #define A(row, k) ((int)((row) * 3 + (k)) % 7 - 3)
        #define B(k, column) ((int)((k) * 5 + (column) * (column)) % 4)
        KERNEL test(GLOBAL int *out) {
            VECTOR(f16, 16) a, b, half_sums = 1;
            VECTOR(i16, 16) brain_a, brain_b;
            VECTOR(i8, 16) byte_a, byte_b;
            for (int k = 0; k < 16; k++) {
                a[k] = byte_a[k] = A(THREAD % 16, k), b[k] = byte_b[k] = B(k, THREAD % 16);
                brain_a[k] = __builtin_bit_cast(u32, (f32)a[k]) >> 16, brain_b[k] = __builtin_bit_cast(u32, (f32)b[k]) >> 16;
            }
            VECTOR(f32, 8) sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, (VECTOR(f32, 8))1.0f);
            VECTOR(f32, 8) brain_sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(brain_a, brain_b, (VECTOR(f32, 8))1.0f);
            half_sums = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32(a, b, half_sums, 1);
            VECTOR(int, 8) integer_sums = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(
                1, (VECTOR(int, 4))byte_a, 0, (VECTOR(int, 4))byte_b, (VECTOR(int, 8))1, 0);
            for (int r = 0; r < 8; r++) {
                GLOBAL int *at = out + r * 32 + THREAD;
                // RDNA3's sums are a few units of their last place from the integers.
                at[0] = __builtin_rintf(sums[r]), at[256] = __builtin_rintf(brain_sums[r]);
                at[512] = __builtin_rintf(half_sums[2 * r + 1]), at[768] = integer_sums[r];
            }
        }";
    let product = |row: i32, column: i32| {
        (0..16).map(|k| ((row * 3 + k) % 7 - 3) * ((k * 5 + column * column) % 4)).sum::<i32>()
    };
    let expected: Vec<_> = (0..256).map(|i| (1 + product(i / 16, i % 16)) as u32).collect();
    let results = Device::new(&compile(source, &[])).run("test", [1, 32], &[0; 1024], &strict()).unwrap();
    results.chunks(256).for_each(|result| assert_eq!(result, expected));
}
