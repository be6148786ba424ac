//! Buffer instructions at the ends of their ranges, as AMD's manual describes them.

use crate::support::{Device, assemble, strict};

const RAW: u32 = 0x3001_4fac;
const STRUCTURED: u32 = 0x0001_4fac;

/// Runs four threads on the numbers from 100 on, with a descriptor of them in s[4:7].
fn run(stride: u32, records: u32, kind: u32, body: &str) -> Vec<u32> {
    let descriptor = format!(
        "s_mov_b32 s4, s0; s_or_b32 s5, s1, {}; s_mov_b32 s6, {records}; s_mov_b32 s7, {kind}",
        stride << 16
    );
    let code = assemble(&format!("{descriptor}; {body}"));
    Device::new(&code).run("test", [1, 4], &Vec::from_iter(100..132), &strict()).unwrap()
}

/// What the body leaves in v[2:3], for each thread.
fn loaded(stride: u32, records: u32, kind: u32, body: &str) -> Vec<u32> {
    let keep = "s_waitcnt vmcnt(0); v_lshlrev_b32 v1, 3, v0; global_store_b64 v1, v[2:3], s[0:1] offset:96";
    run(stride, records, kind, &format!("v_mov_b32 v2, -1; v_mov_b32 v3, -1; {body}; {keep}"))[24..].to_vec()
}

#[test]
fn each_word_of_a_raw_access_is_checked() {
    let load = "buffer_load_b64 v[2:3], v1, s[4:7], 4 offen offset:4";
    assert_eq!(loaded(0, 20, RAW, load), [102, 103, 103, 104, 104, 0, 0, 0]);
    let store = "v_lshlrev_b32 v1, 3, v0; v_mov_b32 v2, 1; v_mov_b32 v3, 2; buffer_store_b64 v[2:3], v1, s[4:7], 0 offen";
    assert_eq!(run(0, 12, RAW, store)[..5], [1, 2, 1, 103, 104]);
}

#[test]
fn a_structured_access_stays_within_the_records_and_within_its_own() {
    let load = "buffer_load_b64 v[2:3], v0, s[4:7], 0 idxen offset:8";
    assert_eq!(loaded(12, 3, STRUCTURED, load), [102, 0, 105, 0, 108, 0, 0, 0]);
}

#[test]
fn a_narrow_load_beyond_the_end_clears_only_its_half() {
    let halves = loaded(0, 2, RAW, "buffer_load_d16_hi_b16 v2, v1, s[4:7], 0 offen");
    assert_eq!([halves[0], halves[2]], [100 << 16 | 0xffff, 0xffff]);
}

#[test]
fn an_atomic_beyond_the_end_is_dropped() {
    let add = "v_mov_b32 v2, 5; buffer_atomic_add_u32 v2, v1, s[4:7], 0 offen glc";
    assert_eq!(run(0, 8, RAW, &format!("{add}; s_waitcnt vmcnt(0)"))[..3], [105, 106, 102]);
    assert_eq!(Vec::from_iter(loaded(0, 8, RAW, add).into_iter().step_by(2)), [100, 101, 0, 0]);
}

#[test]
fn a_scalar_load_reads_zeros_beyond_the_end() {
    let load =
        "s_buffer_load_b64 s[8:9], s[4:7], 4; s_waitcnt lgkmcnt(0); v_mov_b32 v2, s8; v_mov_b32 v3, s9";
    assert_eq!(loaded(0, 8, RAW, load)[..2], [101, 0]);
}
