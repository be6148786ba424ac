//! Each check of strict mode, on a right kernel and on the same kernel with a fault planted in it.

use redden_emulator::{FaultKind, Options, Violation};

use crate::support::{Device, assemble, assemble_for, run_assembly, strict};

/// `body` must run cleanly. Returns the violation once `right` has been replaced by `wrong`.
fn plant(body: &str, right: &str, wrong: &str) -> Violation {
    run_assembly(body, [1, 32]).unwrap();
    assert!(body.contains(right));
    match run_assembly(&body.replace(right, wrong), [1, 32]).unwrap_err().kind {
        FaultKind::Violation(violation) => violation,
        other => panic!("{other}"),
    }
}

fn missing_wait(body: &str, right: &str, wrong: &str) -> String {
    match plant(body, right, wrong) {
        Violation::MissingWait { register, .. } => register,
        other => panic!("{other}"),
    }
}

#[test]
fn a_load_must_be_awaited() {
    let two_loads = "global_load_b32 v2, v1, s[0:1]; global_load_b32 v3, v1, s[0:1]; s_waitcnt vmcnt(1)";
    assert_eq!(missing_wait(&format!("{two_loads}; v_mov_b32 v4, v2"), "vmcnt(1)", "vmcnt(2)"), "v2");
    assert_eq!(missing_wait(&format!("{two_loads}; v_mov_b32 v2, 0"), "v2, 0", "v3, 0"), "v3");
    assert_eq!(
        missing_wait("ds_load_b32 v2, v1; s_waitcnt lgkmcnt(0); v_mov_b32 v3, v2", "lgkmcnt", "vmcnt"),
        "v2"
    );
    let scalar = "s_load_b32 s4, s[0:1], 0; s_load_b32 s5, s[0:1], 4; s_waitcnt lgkmcnt(0); s_mov_b32 s6, s4";
    assert_eq!(missing_wait(scalar, "lgkmcnt(0)", "lgkmcnt(1)"), "s4");
    let flat = "v_mov_b32 v2, s0; v_mov_b32 v3, s1; flat_load_b32 v4, v[2:3]; s_waitcnt vmcnt(0) lgkmcnt(0); v_mov_b32 v5, v4";
    assert_eq!(missing_wait(flat, " lgkmcnt(0)", ""), "v4");
}

#[test]
fn registers_must_be_declared() {
    let violation = Violation::RegisterOutOfRange { register: "v48".into(), declared: 48 };
    assert_eq!(plant("v_mov_b32 v47, 0", "v47", "v48"), violation);
    assert_eq!(plant("s_mov_b32 m0, 45; v_movreld_b32 v2, v0", "45", "46"), violation);
}

#[test]
fn results_must_not_depend_on_garbage() {
    const STORE: &str = "s_waitcnt 0; global_store_b32 v1, v3, s[0:1]";
    let depends = |body: &str, right: &str, wrong: &str| plant(&format!("{body}; {STORE}"), right, wrong);
    let value = Violation::Uninitialised("a stored value");
    assert_eq!(depends("v_add_nc_u32 v3, v0, v1", "v0, v1", "v0, v9"), value);
    assert_eq!(
        depends(
            "ds_store_b32 v1, v0; ds_load_b32 v3, v1",
            "ds_store_b32 v1, v0",
            "ds_store_b32 v1, v0 offset:4"
        ),
        value
    );
    assert_eq!(
        depends(
            "scratch_store_b64 off, v[0:1], off; scratch_load_b32 v3, off, off offset:4",
            "offset:4",
            "offset:8"
        ),
        value
    );
    // Garbage is harmless while it is masked, shifted out or not selected.
    assert_eq!(depends("v_lshl_or_b32 v3, v9, 16, v0; v_and_b32 v3, 0xffff, v3", "0xffff", "0x1ffff"), value);
    assert_eq!(
        depends("v_cmp_gt_u32 vcc_lo, 32, v0; v_cndmask_b32 v3, v9, v0, vcc_lo", ", 32", ", 31"),
        value
    );
    assert_eq!(plant("global_load_b32 v2, v1, s[0:1]", "v1", "v9"), Violation::Uninitialised("an address"));
    assert_eq!(
        plant("s_cmp_eq_u32 s2, 0; s_cbranch_scc1 end; s_nop 0; end:", "s2", "s9"),
        Violation::Uninitialised("a branch")
    );
}

#[test]
fn hazards_must_be_covered() {
    let transcendental = "v_rcp_f32 v2, 2.0; s_waitcnt_depctr 0xfff; v_mov_b32 v3, v2";
    assert!(matches!(plant(transcendental, "s_waitcnt_depctr 0xfff", "s_nop 0"), Violation::Hazard(_)));
    let interlocked = assemble_for("gfx1150", "v_rcp_f32 v2, 2.0; v_mov_b32 v3, v2");
    Device::new(&interlocked).run("test", [1, 32], &[], &strict()).unwrap();
    let permute = "v_cmpx_eq_u32 v0, v0; v_mov_b32 v0, v0; v_permlane16_b32 v2, v0, 0, 0";
    assert!(matches!(plant(permute, "v_mov_b32 v0, v0", "v_nop"), Violation::Hazard(_)));
    let barrier = "ds_store_b32 v1, v0; s_waitcnt lgkmcnt(0); s_barrier";
    assert!(matches!(plant(barrier, "lgkmcnt", "vmcnt"), Violation::Hazard(_)));
    let release = "v_mov_b32 v2, 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)";
    assert!(matches!(plant(release, "VGPRS)", "VGPRS); v_mov_b32 v2, 0"), Violation::Hazard(_)));
}

#[test]
fn a_wait_that_cannot_end_is_a_deadlock() {
    let spin = "again: global_load_b32 v2, v1, s[0:1] glc; s_waitcnt 0; v_cmp_eq_u32 vcc_lo, 0, v2; s_cbranch_vccnz again";
    // The second wave would set the flag, but only after a barrier that the first never reaches.
    let behind_barrier = format!(
        "v_cmp_gt_u32 vcc_lo, 32, v0; v_mov_b32 v1, 0; s_cbranch_vccz late; {spin}
         late: s_barrier; global_store_b32 v1, v0, s[0:1]"
    );
    for (body, shape) in [
        (spin, [1, 32]),
        (spin, [7, 64]),
        (&behind_barrier, [1, 64]),
        ("again: s_barrier; s_branch again", [2, 96]),
    ] {
        for options in [strict(), Options { seed: Some(1), threads: 2, ..strict() }] {
            let fault = Device::new(&assemble(body)).run("test", shape, &[0; 64], &options).unwrap_err();
            assert_eq!(fault.kind, FaultKind::Deadlock, "{body}");
        }
    }
}

/// Group 1 sends 42 through word 64 and raises the flag in word 0. Group 0 copies it to word 128.
const MESSAGE: &str = "
    v_mov_b32 v2, 42; s_cmp_eq_u32 s2, 0; s_cbranch_scc1 receive
    global_store_b32 v1, v2, s[0:1] offset:256; s_waitcnt_vscnt null, 0; global_store_b32 v1, v2, s[0:1]; s_endpgm
    receive: PREFETCH
    poll: global_load_b32 v2, v1, s[0:1] glc; s_waitcnt 0; v_cmp_eq_u32 vcc_lo, 0, v2; s_cbranch_vccnz poll
    buffer_gl1_inv; buffer_gl0_inv
    global_load_b32 v2, v1, s[0:1] offset:256; s_waitcnt 0; global_store_b32 v1, v2, s[0:1] offset:512";

#[test]
fn a_message_needs_its_wait_its_glc_and_both_invalidations() {
    let message = MESSAGE.replace("PREFETCH", "global_load_b32 v3, v1, s[0:1] offset:256");
    let received =
        |dropped: &str| run_assembly(&message.replace(dropped, ""), [2, 1]).map(|words| words[128]);
    assert_eq!(received("nothing"), Ok(42));
    for dropped in ["s_waitcnt_vscnt null, 0", "buffer_gl0_inv", "buffer_gl1_inv"] {
        assert_eq!(received(dropped), Ok(0), "without {dropped}");
    }
    assert!(matches!(received(" glc").unwrap_err().kind, FaultKind::Violation(Violation::StaleRead { .. })));
}

#[test]
fn a_barrier_alone_does_not_order_global_memory() {
    // Each of two waves reads its partner's word before and after the partner writes it.
    let exchange = "v_xor_b32 v2, 128, v1; global_load_b32 v3, v2, s[0:1]; s_waitcnt 0; s_barrier
                    global_store_b32 v1, v0, s[0:1]; s_waitcnt_vscnt null, 0; s_barrier; buffer_gl0_inv
                    global_load_b32 v3, v2, s[0:1]; s_waitcnt 0; global_store_b32 v1, v3, s[0:1] offset:256";
    let right = |dropped: &str| {
        run_assembly(&exchange.replace(dropped, ""), [1, 64]).unwrap()[64..128]
            .iter()
            .copied()
            .eq((0..64).map(|i| i ^ 32))
    };
    assert!(right("nothing"));
    assert!(!right("s_waitcnt_vscnt null, 0"));
    assert!(!right("buffer_gl0_inv"));
}
