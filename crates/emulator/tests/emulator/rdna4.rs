//! What RDNA4 has of its own, against what AMD's manual says of it.

use redden_emulator::{FaultKind, Violation};

use crate::support::run_on;

/// Runs instructions with 100 plus the lane in v2 and 7 in v3, and gives each lane's v3.
fn results(instructions: &str) -> Vec<u32> {
    let body = format!(
        "v_add_nc_u32 v2, 100, v0; v_mov_b32 v3, 7; {instructions}; s_wait_idle; global_store_b32 v1, v3, s[0:1]"
    );
    run_on("gfx1201", &body, [1, 32]).unwrap()[..32].to_vec()
}

/// `body` must run cleanly. Returns the fault once `right` has been replaced by `wrong`.
fn plant(body: &str, right: &str, wrong: &str) -> FaultKind {
    run_on("gfx1201", body, [2, 64]).unwrap();
    run_on("gfx1201", &body.replace(right, wrong), [2, 64]).unwrap_err().kind
}

#[test]
fn its_own_operations() {
    assert_eq!(
        results("v_xor_b32 v4, 3, v0; v_permlanex16_var_b32 v3, v2, v4"),
        Vec::from_iter((0..32).map(|i| 100 + (i ^ 19)))
    );
    assert_eq!(
        results("s_mov_b32 exec_lo, 0; v_s_rcp_f32 s4, -4.0; s_mov_b32 exec_lo, -1; v_mov_b32 v3, s4")[0],
        (-0.25f32).to_bits()
    );
    assert_eq!(results("v_min_num_f32 v3, 0x7f800001, 2.0")[0], 2f32.to_bits());
    assert_eq!(results("v_minimum_f32 v3, 0x7f800001, 2.0")[0], 0x7fc0_0001);
    // 448 is the largest E4M3, and 0.5 is 0x30.
    assert_eq!(results("v_cvt_pk_fp8_f32 v3, 0x43e00000, -0.5")[0], 0xb07e);
    assert_eq!(results("v_mov_b32 v4, 0x7e00; v_cvt_f32_fp8 v3, v4 byte_sel:1")[0], 448f32.to_bits());
}

#[test]
fn each_counter_has_its_own_wait() {
    let uses = ["global_load_b32 v2, v1, s[0:1]; s_wait_loadcnt 0", "ds_load_b32 v2, v1; s_wait_dscnt 0"]
        .map(|load| format!("{load}; v_mov_b32 v3, v2"));
    let scalar = "s_load_u8 s4, s[0:1], 1; s_wait_kmcnt 0; s_mov_b32 s5, s4";
    // Loads from memory may land in any order.
    let twice = "global_load_b32 v2, v1, s[0:1]; s_wait_loadcnt 0; global_load_b32 v2, v1, s[0:1]";
    for (body, right, wrong) in [
        (&*uses[0], "loadcnt", "dscnt"),
        (&uses[1], "dscnt", "kmcnt"),
        (scalar, "kmcnt", "dscnt"),
        (twice, "loadcnt", "dscnt"),
    ] {
        assert!(
            matches!(plant(body, right, wrong), FaultKind::Violation(Violation::MissingWait { .. })),
            "{body}"
        );
    }
}

#[test]
fn a_scalar_that_the_vector_unit_has_read_must_be_awaited() {
    for (write, wait, read) in [
        ("s_mov_b32 s4, 1", "0xfffe", "s_mov_b32 s6, s4"),
        ("v_cmp_eq_u32 s4, v0, v0", "0xf1ff", "v_mov_b32 v2, s4"),
        ("v_cmp_eq_u32 vcc_lo, v0, v0", "0xfffd", "v_mov_b32 v2, vcc_lo"),
    ] {
        let body = format!("v_add_nc_u32 v2, s5, vcc_lo; {write}; s_wait_alu {wait}; {read}");
        assert!(matches!(plant(&body, wait, "0xffff"), FaultKind::Violation(Violation::Hazard(_))), "{body}");
    }
}

#[test]
fn a_wave_waits_only_for_signals() {
    // The second wave signals, and only then waits for what the first writes beyond the barrier.
    let body = "v_cmp_gt_u32 vcc_lo, 32, v0; v_mov_b32 v2, 0; v_mov_b32 v3, 1; s_barrier_signal -1; s_cbranch_vccz late
                s_barrier_wait -1; global_store_b32 v2, v3, s[0:1]; s_endpgm
                late: global_load_b32 v3, v2, s[0:1] scope:SCOPE_DEV; s_wait_loadcnt 0
                v_cmp_eq_u32 vcc_lo, 0, v3; s_cbranch_vccnz late; s_barrier_wait -1";
    assert_eq!(plant(body, "s_barrier_signal -1;", ""), FaultKind::Deadlock);
    let twice = plant(
        "s_barrier_signal -1; s_barrier_wait -1; s_barrier_signal -1; s_barrier_wait -1",
        "s_barrier_wait -1;",
        "",
    );
    assert!(matches!(twice, FaultKind::Violation(Violation::Hazard(_))));
}

#[test]
fn a_message_between_work_groups_needs_the_device_as_its_scope() {
    let message = "v_mov_b32 v2, 42; s_cmp_eq_u32 ttmp9, 0; s_cbranch_scc1 receive
        global_store_b32 v1, v2, s[0:1] offset:256; s_wait_storecnt 0; global_store_b32 v1, v2, s[0:1]; s_endpgm
        receive: global_load_b32 v3, v1, s[0:1] offset:256
        poll: global_load_b32 v2, v1, s[0:1] scope:SCOPE_DEV; s_wait_loadcnt 0; v_cmp_eq_u32 vcc_lo, 0, v2; s_cbranch_vccnz poll
        global_inv scope:SCOPE_DEV
        global_load_b32 v2, v1, s[0:1] offset:256; s_wait_loadcnt 0; global_store_b32 v1, v2, s[0:1] offset:512";
    let received =
        |right, wrong| run_on("gfx1201", &message.replace(right, wrong), [2, 1]).map(|words| words[128]);
    assert_eq!(received("nothing", ""), Ok(42));
    assert_eq!(received("s_wait_storecnt 0", ""), Ok(0));
    assert_eq!(received("inv scope:SCOPE_DEV", "inv scope:SCOPE_SE"), Ok(0));
    let fault = received("] scope:SCOPE_DEV", "] scope:SCOPE_SE").unwrap_err();
    assert!(matches!(fault.kind, FaultKind::Violation(Violation::StaleRead { .. })));
}
