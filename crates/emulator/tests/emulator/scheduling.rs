//! Waves that wait for each other make progress, in any order and on any number of threads.

use std::collections::HashSet;
use std::sync::LazyLock;

use redden_emulator::{Launch, Options};

use crate::support::{Device, assemble, compile, strict};

static DEVICE: LazyLock<Device> =
    LazyLock::new(|| Device::new(&compile(include_str!("kernels/cooperation.c"), &[])));

fn settings() -> impl Iterator<Item = Options> {
    let seeded = (1..=4).map(|seed| Options {
        seed: Some(seed),
        threads: seed as usize,
        step_limit: None,

        ..strict()
    });
    [Options::default(), strict()].into_iter().chain(seeded)
}

fn check(kernel: &str, shape: [u32; 2], expected: &[u32]) {
    for options in settings() {
        assert_eq!(
            DEVICE.run(kernel, shape, &vec![0; expected.len()], &options).unwrap(),
            expected,
            "{options:?}"
        );
    }
}

#[test]
fn barriers_ignore_waves_that_have_ended() {
    check("reduce", [200, 256], &[255 * 128; 200]);
}

#[test]
fn a_lock_orders_plain_accesses() {
    check("lock", [500, 128], &[0, 2000]);
}

#[test]
fn groups_can_wait_for_earlier_and_later_ones() {
    check("look_back", [3000, 32], &(1..=3000).collect::<Vec<_>>());
    check("countdown", [40, 32], &(1..=40).rev().collect::<Vec<_>>());
}

#[test]
fn a_wave_can_spin_on_lds() {
    check("handshake", [1, 128], &[5]);
}

#[test]
fn a_busy_lock_starves_no_wave() {
    check("fairness", [1, 64], &[0, 1]);
}

#[test]
fn slow_progress_is_not_a_deadlock() {
    check("lockstep", [1, 64], &[1]);
}

#[test]
fn a_cooperative_grid_can_synchronise() {
    let expected: Vec<_> = [300].into_iter().chain(0..300).chain(1..300).chain([0]).collect();
    for options in settings() {
        let launch = Launch { grid: [300, 1, 1], block: [64, 1, 1], cooperative: true, ..Launch::default() };
        assert_eq!(DEVICE.launch("grid_barrier", launch, &[0; 601], &options).unwrap(), expected);
    }
}

#[test]
fn a_seed_chooses_a_repeatable_order() {
    let order =
        |seed| DEVICE.run("arrivals", [4, 128], &[0; 17], &Options { seed: Some(seed), ..strict() }).unwrap();
    assert_eq!(order(1), order(1));
    assert_eq!((0..8).map(order).collect::<HashSet<_>>().len(), 8);
}

#[test]
fn every_thread_of_a_three_dimensional_grid_runs_once() {
    let launch = Launch { grid: [2, 3, 2], block: [5, 3, 7], ..Launch::default() };
    let expected: Vec<_> = (0..1260).map(|i| (i % 10) | (i / 10 % 9) << 8 | (i / 90) << 16).collect();
    assert_eq!(DEVICE.launch("coordinates", launch, &[0; 1260], &strict()).unwrap(), expected);
}

#[test]
fn the_estimate_of_cycles_follows_rates_and_bank_conflicts() {
    let cycles = |code: &str| {
        let device = Device::new(&assemble(code));
        let options = Options { estimates_cycles: true, ..Options::default() };
        let launch = Launch { grid: [1; 3], block: [32, 1, 1], dynamic_lds: 8192, ..Launch::default() };
        device.module.launch(&device.memory, "test", &launch, &options).unwrap().estimated_cycles.unwrap()
    };
    let nothing = cycles("s_nop 0");
    for (code, expected) in [
        ("v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v1; s_waitcnt 0", 1),
        ("v_exp_f32 v4, v0; v_mul_lo_u32 v5, v0, v0", 8),
        ("v_fma_f64 v[4:5], v[0:1], v[0:1], v[0:1]", 32),
        ("v_lshlrev_b32 v4, 2, v0; ds_load_b32 v5, v4", 1 + 1),
        ("v_lshlrev_b32 v4, 7, v0; ds_load_b32 v5, v4", 1 + 32),
        ("v_lshlrev_b32 v4, 4, v0; ds_load_b128 v[4:7], v4", 1 + 4),
        ("v_mov_b32 v4, 0; ds_load_b128 v[4:7], v4", 1 + 1),
    ] {
        assert_eq!(cycles(code) - nothing, expected, "{code}");
    }
}

#[test]
fn statistics_count_what_ran() {
    let device = Device::new(&assemble("s_branch skip; s_nop 0; skip: ds_store_b32 v1, v0"));
    let launch = Launch { grid: [3, 1, 1], block: [33, 1, 1], ..Launch::default() };
    let stats = device
        .module
        .launch(&device.memory, "test", &launch, &Options { coverage: true, ..strict() })
        .unwrap();
    assert_eq!((stats.wave_instructions, stats.memory_instructions), (6 * 6, 6 * 2));
    let entry = device.module.code_object().kernels()[0].entry();
    assert_eq!(stats.executed, [0, 8, 12, 16, 24, 32].map(|offset| entry + offset));
}

#[test]
fn the_last_work_groups_may_be_smaller() {
    let source = "KERNEL test(GLOBAL u32 *out) {
        u32 x = 24 * GROUP + THREAD, y = 4 * __builtin_amdgcn_workgroup_id_y() + __builtin_amdgcn_workitem_id_y();
        BARRIER();
        out[y * 48 + x] = __builtin_amdgcn_grid_size_x();
    }";
    let launch = Launch { grid: [2, 2, 1], block: [24, 4, 1], remainders: [5, 3, 0], ..Launch::default() };
    let got = Device::new(&compile(source, &[])).launch("test", launch, &[0; 48 * 8], &strict()).unwrap();
    assert_eq!(got, Vec::from_iter((0..48 * 8).map(|at| if at % 48 < 29 && at / 48 < 7 { 29 } else { 0 })));
}
