use crate::Case;

const SEEDS: std::ops::Range<u64> = 0..6;

#[test]
fn lanes_reconverge_after_loops_of_any_length() {
    // Lane n loops 100n times, for many turns in all, and then sees who is with it.
    let body = "IMAD R8, R0, 0x64, RZ; BSSY B0, `join;
        again: IADD3 R8, R8, -0x1, RZ; ISETP.GT.AND P0, PT, R8, RZ, PT; @P0 BRA `again;
        BSYNC B0; join: VOTE.ANY R9, PT, PT; STG.E [R4.64], R9";
    for seed in SEEDS {
        assert_eq!(Case::new(body).with_seed(seed).words()[..32], [u32::MAX; 32]);
    }
}

#[test]
fn a_lock_makes_progress_among_lanes_warps_and_blocks() {
    let body = "MOV R8, RZ; MOV R9, 0x1; BSSY B0, `held;
        again: YIELD; ATOMG.E.CAS.STRONG.GPU PT, R10, [R2], R8, R9; ISETP.NE.AND P0, PT, R10, RZ, PT; @P0 BRA `again;
        BSYNC B0; held: LDG.E R10, [R2.64+0x4]; IADD3 R10, R10, 0x1, RZ; STG.E [R2.64+0x4], R10; STG.E [R2.64], RZ";
    for seed in SEEDS {
        let mut case = Case { blocks: 5, threads: 70, ..Case::new(body).with_seed(seed) };
        case.options.step_limit = None;
        assert_eq!(case.words()[..2], [0, 350]);
    }
}

#[test]
fn a_block_may_wait_for_a_later_one() {
    // Blocks finish from the last to the first.
    let body = "IADD3 R8, -R6, 0x13, RZ;
        again: LDG.E.STRONG.GPU R9, [R2.64]; YIELD; ISETP.NE.AND P0, PT, R9, R8, PT; @P0 BRA `again;
        IADD3 R8, R8, 0x1, RZ; STG.E.STRONG.GPU [R2.64], R8";
    for seed in SEEDS {
        let mut case = Case { blocks: 20, threads: 1, ..Case::new(body).with_seed(seed) };
        case.options.step_limit = None;
        assert_eq!(case.words()[0], 20);
    }
}

#[test]
fn seeds_decide_races_and_repeat() {
    let last_writer = |seed| {
        let case = Case::new("IMAD R8, R6, 0x40, R0; STG.E [R2.64], R8").with_seed(seed);
        Case { blocks: 4, threads: 64, ..case }.words()[0]
    };
    assert_eq!([last_writer(0), last_writer(1)], [255, 0]);
    assert_eq!(last_writer(5), last_writer(5));
    assert!((2..10).any(|seed| last_writer(seed) != last_writer(2)));
}

#[test]
fn seeds_fill_what_was_never_written() {
    for body in ["MOV R8, R40", "LDS R8, [0x404]", "LDL R8, [R1+-0x8]"] {
        let first = |seed| Case::new(&format!("{body}; STG.E [R4.64], R8")).with_seed(seed).words()[0];
        assert!(first(0) == 0 && first(1) != 0 && first(1) != first(2), "{body}");
    }
}
