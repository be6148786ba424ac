//! Floating-point dot products. Each expected value is worked out by hand from the rules in `isa/dot.rs`.

use crate::support::run_on;

const ONES: u32 = 0x3c00_3c00;

fn dot(processor: &str, instruction: &str, [a, b, c]: [u32; 3]) -> u32 {
    let body = format!(
        "v_mov_b32 v2, {a:#x}; v_mov_b32 v3, {b:#x}; v_mov_b32 v4, {c:#x}
         {instruction} v5, v2, v3, v4; global_store_dword v1, v5, s[0:1]"
    );
    run_on(processor, &body, [1, 1]).unwrap()[0]
}

fn halves(processor: &str, a: u32, b: u32, c: f32) -> f32 {
    f32::from_bits(dot(processor, "v_dot2_f32_f16", [a, b, c.to_bits()]))
}

#[test]
fn rdna3_loses_a_unit_for_each_product_that_opposes_the_addend() {
    let unit = 0.5f32.powi(24);
    assert_eq!(halves("gfx1100", ONES, ONES, -2.0), 2.0 * unit);
    assert_eq!(halves("gfx1100", 0xbc00_bc00, ONES, 2.0), -2.0 * unit);
    assert_eq!(halves("gfx1100", ONES, ONES, 2.0), 4.0);
    // Beside a large addend, the units are rounded away.
    assert_eq!(halves("gfx1100", ONES, ONES, -100.0), -98.0);
    for processor in ["gfx1030", "gfx1201"] {
        assert_eq!(halves(processor, ONES, ONES, -2.0).to_bits(), 0);
    }
}

#[test]
fn rdna4_rounds_small_products_down() {
    // The products are 1 and 2^-28, or its negative.
    let [tiny, negative] = [0x0400_3c00, 0x8400_3c00];
    assert_eq!(halves("gfx1201", tiny, tiny, -1.0), 0.0);
    assert_eq!(halves("gfx1201", negative, tiny, -1.0), -(0.5f32.powi(24)));
}

#[test]
fn only_rdna3_flushes() {
    let denormal_by_one = [0x0040, 0x3f80, 0];
    assert_eq!(dot("gfx1100", "v_dot2_f32_bf16", denormal_by_one), 0);
    assert_eq!(dot("gfx1201", "v_dot2_f32_bf16", denormal_by_one), 0x0040_0000);
    assert_eq!(halves("gfx1100", 0x0002, 0x3c00, 0.0), 0.5f32.powi(23));
}

#[test]
fn a_nan_factor_beats_an_invalid_product_and_that_a_nan_addend() {
    for processor in ["gfx1100", "gfx1201"] {
        let of = |a, b| dot(processor, "v_dot2_f32_f16", [a, b, 0x7f80_0001]);
        assert_eq!(
            [of(0x7e00_7c00, 0), of(0x7c00, 0), of(ONES, ONES)],
            [0xffc0_0a3d, 0xffc0_0000, 0x7fc0_0001]
        );
    }
}

#[test]
fn eight_bit_floats_have_their_own_ranges() {
    // As E4M3, 0x7c is 384 and 0x38 is 1. As E5M2, 0x7c is infinite and 0x38 is a half.
    assert_eq!(dot("gfx1201", "v_dot4_f32_fp8_bf8", [0x7c00, 0x3800, 0]), 192f32.to_bits());
    assert_eq!(dot("gfx1201", "v_dot4_f32_bf8_fp8", [0x7c00, 0x3800, 0]), f32::INFINITY.to_bits());
}
