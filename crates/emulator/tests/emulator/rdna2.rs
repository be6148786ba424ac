//! What RDNA2 has of its own, against what AMD's manual says of it.

use redden_emulator::{FaultKind, Violation};

use crate::support::run_on;

/// Runs instructions with 0x8182_8384 in v2 and 0x1122_3344 in v3, and gives v3.
fn result(instructions: &str) -> u32 {
    let body = format!(
        "v_mov_b32 v2, 0x81828384; v_mov_b32 v3, 0x11223344; {instructions}; s_waitcnt 0; global_store_dword v1, v3, s[0:1]"
    );
    run_on("gfx1030", &body, [1, 1]).unwrap()[0]
}

#[test]
fn sdwa_picks_and_places_bytes_and_halves() {
    assert_eq!(result("v_mov_b32_sdwa v3, v2 dst_sel:DWORD src0_sel:BYTE_2"), 0x82);
    assert_eq!(result("v_mov_b32_sdwa v3, sext(v2) dst_sel:DWORD src0_sel:WORD_1"), 0xffff_8182);
    let placed = |rest| result(&format!("v_mov_b32_sdwa v3, v2 dst_sel:BYTE_1 dst_unused:UNUSED_{rest}"));
    assert_eq!(["PAD", "SEXT", "PRESERVE"].map(placed), [0x8400, 0xffff_8400, 0x1122_8444]);
}

#[test]
fn m0_and_null_and_the_operands_of_a_swap_are_the_other_way_round() {
    assert_eq!(result("s_mov_b32 m0, 5; s_mov_b32 null, 6; v_add_nc_u32 v3, m0, null"), 5);
    assert_eq!(result("ds_write_b32 v1, v2; ds_cmpst_b32 v1, v2, v3; ds_read_b32 v3, v1"), 0x1122_3344);
}

#[test]
fn byte_dot_products_are_signed() {
    assert_eq!(result("v_dot4c_i32_i8 v3, 2, v2"), 0x1122_3344 - 2 * 124);
}

#[test]
fn a_flag_from_another_work_group_needs_both_glc_and_dlc() {
    let message = "s_cmp_eq_u32 s2, 0; s_cbranch_scc1 poll; v_mov_b32 v2, 1; global_store_dword v1, v2, s[0:1]; s_endpgm
                   poll: global_load_dword v2, v1, s[0:1] glc dlc; s_waitcnt vmcnt(0)
                   v_cmp_eq_u32 vcc_lo, 0, v2; s_cbranch_vccnz poll";
    run_on("gfx1030", message, [2, 1]).unwrap();
    let fault = run_on("gfx1030", &message.replace(" dlc", ""), [2, 1]).unwrap_err();
    assert!(matches!(fault.kind, FaultKind::Violation(Violation::StaleRead { .. })));
    let fault = run_on("gfx1030", &message.replace("vmcnt", "lgkmcnt"), [2, 1]).unwrap_err();
    assert!(matches!(fault.kind, FaultKind::Violation(Violation::MissingWait { .. })));
}
