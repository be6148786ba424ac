//! The cache of translations, from outside.

use std::process::Stdio;
use std::time::Duration;

use super::{SQUARES, desk, desk_with_squares, emulate, emulate_with};
use crate::support::{Ran, SM_89, assert_holds};

const NO_COMPILER: &[(&str, &str)] = &[("REDDEN_CLANG", "/absent"), ("REDDEN_NVDISASM", "/absent")];

#[test]
fn a_filled_cache_needs_no_compiler_and_serves_one_target() {
    let desk = desk_with_squares();
    desk.redden(&["cache", "fill", "--target", "gfx1151", "squares"]).exits(0);
    emulate_with(&desk, NO_COMPILER, &["./squares"]).exits(1);
    let filled = desk.redden(&["cache", "fill", "--target", "gfx1100", "squares"]).exits(0);
    assert_holds(&filled.stdout(), &["1 of 1 kernels"]);
    assert_eq!(emulate_with(&desk, NO_COMPILER, &["./squares"]).exits(0).stdout(), SQUARES);

    assert_holds(&desk.redden(&["cache", "show"]).stdout(), &["2 entries"]);
    desk.redden(&["cache", "clear"]).exits(0);
    emulate_with(&desk, NO_COMPILER, &["./squares"]).exits(1);
}

#[test]
fn each_kernel_is_compiled_once_though_idle_cores_guess_and_a_neighbour_is_refused() {
    let desk = desk();
    desk.build("many.cu", "many", &["-gencode=arch=compute_90,code=sm_90"]);
    let clang = desk.clang_after(r#"grep -o '@"_Z[^"]*' "$ir" >> "$desk/starts""#);
    for environment in [&[("REDDEN_CLANG", &*clang)][..], NO_COMPILER, &[("REDDEN_CACHE_MIB", "0")]] {
        let ran = emulate_with(&desk, environment, &["./many"]).exits(0);
        assert_eq!((&*ran.stdout(), &*ran.stderr()), ("820\n", ""));
    }
    assert_eq!(desk.text("starts").lines().count(), 40);
}

#[test]
fn only_rows_that_split_a_warp_need_the_scheduler_and_a_filled_cache_serves_both() {
    let desk = desk();
    desk.write("rows.cu", include_str!("fixtures/rows.cu"));
    desk.build("rows.cu", "rows", &[SM_89]);
    for (width, entries) in [("32", "1 entr"), ("96", "1 entr"), ("16", "2 entries"), ("48", "2 entries")] {
        assert_eq!(emulate(&desk, &["./rows", width]).exits(0).stdout(), "0\n");
        assert_holds(&desk.redden(&["cache", "show"]).stdout(), &[entries]);
    }
    desk.redden(&["cache", "clear"]).exits(0);
    desk.redden(&["cache", "fill", "--target", "gfx1100", "rows"]).exits(0);
    assert_eq!(emulate_with(&desk, NO_COMPILER, &["./rows", "64", "16"]).exits(0).stdout(), "0\n0\n");
}

#[test]
fn a_waiting_compiler_is_no_child_and_uses_no_file_of_the_program_s() {
    let desk = desk();
    desk.write("descriptors.cu", include_str!("fixtures/descriptors.cu"));
    desk.build("descriptors.cu", "program", &[SM_89]);
    assert_eq!(emulate(&desk, &["./program"]).exits(0).stdout(), "no child\npipe ended\n7\nuntouched\n");
}

#[test]
fn a_cache_that_is_unwritable_full_or_oddly_named_changes_no_result() {
    let desk = desk_with_squares();
    let temporary = desk.path("");
    let temporary = ("TMPDIR", temporary.to_str().unwrap());
    // Nothing can be made under a file, not even by root.
    for setting in [
        ("REDDEN_CACHE", "squares/cache"),
        ("REDDEN_CACHE_MIB", "0"),
        ("REDDEN_CACHE", "a b"),
        ("REDDEN_CACHE", "a:b"),
    ] {
        let ran = emulate_with(&desk, &[setting, temporary], &["./squares"]).exits(0);
        assert_eq!((&*ran.stdout(), &*ran.stderr()), (SQUARES, ""), "{setting:?}");
    }
    let mut fill = desk.redden_command(&["cache", "fill", "--target", "gfx1100", "squares"]);
    Ran::of(fill.env("REDDEN_CACHE", "squares/cache")).exits(1).says(&["cannot write to the cache"]);
}

#[test]
fn processes_share_a_cold_cache_while_some_are_killed() {
    let desk = desk_with_squares();
    let start = |_| {
        let mut command = desk.redden_command(&["run", "--device", "emulator", "--", "./squares"]);
        command.env("TMPDIR", desk.path("")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut survivors: Vec<_> = (0..16).map(start).collect();
    // Whenever the kills land, the others must be right; the pauses only spread them over the stages of a run.
    for (step, mut victim) in survivors.split_off(8).into_iter().enumerate() {
        std::thread::sleep(Duration::from_millis(8 << step));
        victim.kill().and_then(|()| victim.wait()).unwrap();
    }
    for survivor in survivors {
        assert_eq!(Ran(survivor.wait_with_output().unwrap()).exits(0).stdout(), SQUARES);
    }
    assert_eq!(emulate(&desk, &["./squares"]).exits(0).stdout(), SQUARES);
    assert_eq!(emulate_with(&desk, NO_COMPILER, &["./squares"]).exits(0).stdout(), SQUARES);
}
