use crate::{BUFFER, Case};
use redden_interpreter::{Error, FaultKind};
use redden_memory::{Access, MemoryError};
use redden_sass::op::Space;

#[test]
fn a_bad_store_names_its_thread_and_instruction() {
    let fault = Case { threads: 96, ..Case::new("STG.E [R4.64], R0") }.fault();
    let error = MemoryError::Unmapped { address: BUFFER + 256, size: 4, access: Access::Write };
    assert_eq!(
        (&fault.kind, fault.thread, fault.site.label.0),
        (&FaultKind::Memory(error), [64, 0, 0], 0x50)
    );
    assert!(fault.to_string().ends_with("thread [64, 0, 0], at 0x0050: STG.E [R4.64], R0)"), "{fault}");
}

#[test]
fn each_misuse_has_its_kind() {
    for (body, kind) in [
        ("LDG.E.64 R8, [R2.64+0x4]", FaultKind::Misaligned { address: BUFFER + 4, size: 8 }),
        ("STS [0x4000], R0", FaultKind::OutOfRange { space: Space::Shared, address: 0x4000, size: 4 }),
        ("LDL R8, [0x10]", FaultKind::OutOfRange { space: Space::Local, address: 0x10, size: 4 }),
        ("BPT.TRAP 0x1", FaultKind::Trap),
        ("MOV R8, 0x18; MOV R9, RZ; CALL.ABS.NOINC R8", FaultKind::BadJump { address: 0x18 }),
        ("again: NOP; BRA `again", FaultKind::StepLimit { limit: 5_000_000 }),
    ] {
        assert_eq!(Case::new(body).fault().kind, kind, "{body}");
    }
}

#[test]
fn endless_recursion_overflows_the_stack() {
    let unchecked = "again: IADD3 R1, R1, -0x40, RZ; STL [R1], R0; BRA `again";
    let checked = "again: IADD3 R1, R1, -0x40, RZ; S2R R8, SR_LMEMHIOFF; ISETP.GE.U32.AND P0, PT, R1, R8, PT;
        @P0 BRA `again; BPT.TRAP 0x1";
    for body in [unchecked, checked] {
        assert!(matches!(Case::new(body).fault().kind, FaultKind::StackOverflow { .. }), "{body}");
    }
}

#[test]
fn barriers_that_cannot_complete_are_a_deadlock() {
    let warps = "ISETP.LT.AND P0, PT, R0, 0x20, PT; @P0 BAR.SYNC 0x0; @!P0 BAR.SYNC 0x1";
    let lanes = "ISETP.LT.AND P0, PT, R0, 0x1, PT; @P0 WARPSYNC 0x3; @!P0 WARPSYNC 0x7";
    for body in [warps, lanes] {
        assert_eq!(Case { threads: 64, ..Case::new(body) }.fault().kind, FaultKind::Deadlock, "{body}");
    }
}

#[test]
fn an_unknown_driver_word_is_refused() {
    let error = Case::new("MOV R8, c[0x0][0x1f0]").observed(None).unwrap_err();
    assert!(error.to_string().contains("c[0x0][0x1f0]"), "{error}");
}

#[test]
fn a_launch_of_no_threads_or_too_many_is_refused() {
    for (blocks, threads) in [(0, 32), (1, 0), (1, 1025)] {
        let result = Case { blocks, threads, ..Case::new("NOP") }.observed(None);
        assert!(matches!(result, Err(Error::Launch { .. })), "{result:?}");
    }
}
