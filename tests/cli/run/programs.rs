//! Programs as they come, and programs that cannot work.

use std::os::unix::process::ExitStatusExt;

use super::{SQUARES, desk, desk_with_squares, emulate, emulate_with, installed};
use crate::support::{Ran, SM_89, assert_holds, cuda_12};

#[test]
fn arguments_output_and_status_are_the_programs_own() {
    let desk = desk();
    let ran =
        emulate(&desk, &["sh", "-c", r#"printf '%s|' "$@"; exit 7"#, "sh", "--stats", "a b", ""]).exits(7);
    assert_eq!((&*ran.stdout(), &*ran.stderr()), ("--stats|a b||", ""));
    assert_eq!(emulate(&desk, &["sh", "-c", "kill -TERM $$"]).0.status.signal(), Some(15));
    desk.redden(&["run", "--stats", "stats.json", "--", "sh", "-c", "kill -TERM $$"]).exits(128 + 15);
}

#[test]
fn what_cannot_be_started_is_named() {
    let desk = desk();
    emulate(&desk, &["./absent"]).exits(1).says(&["./absent", "no such program"]);
    emulate(&desk, &["./squares.cu"]).exits(1).says(&["not executable"]);
    emulate_with(&desk, &[("REDDEN_SEED", "many")], &["true"]).exits(1).says(&["REDDEN_SEED=many"]);
    desk.redden(&["run", "--stats", "absent/stats.json", "--", "true"]).exits(1).says(&["absent/stats.json"]);
    desk.redden(&["run", "--target", "sm_90", "--", "true"]).exits(1).says(&["sm_90"]);
    desk.redden(&["run"]).exits(2);
}

#[test]
fn statistics_cover_child_processes() {
    let desk = desk_with_squares();
    let stats = |script| {
        desk.redden(&["run", "--device", "emulator", "--stats", "stats.json", "--", "sh", "-c", script])
            .exits(0);
        serde_json::from_str::<serde_json::Value>(&desk.text("stats.json")).unwrap()
    };
    let (once, twice) = (stats("./squares"), stats("./squares && cd / && $OLDPWD/squares"));
    assert_eq!((&twice["kernels"][0]["name"], &twice["launches"]), (&"_Z10add_squarePj".into(), &4.into()));
    let count = once["wave_instructions"].as_u64().filter(|&count| count > 0).unwrap();
    assert_eq!(twice["kernels"][0]["wave_instructions"], 2 * count);
}

#[test]
fn launched_kernels_can_be_dumped() {
    let desk = desk_with_squares();
    desk.redden(&["run", "--device", "emulator", "--dump", "dump", "--", "./squares"]).exits(0);
    assert_holds(&desk.text("dump/_Z10add_squarePj.s"), &["global_atomic_add"]);
    assert_holds(&desk.text("dump/_Z10add_squarePj.ir"), &["=== lift\n", "=== promote\n", "Atomic(Add"]);
    assert_holds(&desk.text("dump/_Z10add_squarePj.ll"), &["atomicrmw"]);
}

#[test]
fn each_release_of_cuda_gets_its_own_layouts_however_it_is_linked() {
    for nvcc in ["nvcc", &cuda_12("nvcc")] {
        let desk = desk();
        desk.tool(nvcc, &[SM_89, "-w", "-c", "interfaces.cu"]);
        for cudart in ["static", "shared"] {
            desk.tool(nvcc, &[SM_89, "-cudart", cudart, "interfaces.o", "-o", "program"]);
            let ran = emulate(&desk, &["./program"]).exits(0);
            assert_eq!(ran.stdout(), "done\n", "{nvcc}, {cudart}");
            let said = ran.stderr();
            assert_eq!(said.lines().count(), 1, "{said}");
            assert_holds(
                &said,
                &["error: cudaGraphicsUnregisterResource: ", "without a display", "(called by program)"],
            );
        }
    }
}

#[test]
fn libraries_with_a_private_cudart_work_when_linked_opened_and_reopened() {
    let desk = desk();
    desk.write(
        "libopened.so",
        desk.build("squares.cu", "liblinked.so", &[SM_89, "-shared", "-DLIBRARY", "-Xcompiler=-fPIC"]),
    );
    desk.tool("cc", &["opener.c", "-L.", "-llinked", "-Wl,-rpath,$ORIGIN", "-o", "opener"]);
    let ran = emulate(&desk, &["./opener", "./libopened.so", "./libopened.so"]).exits(0);
    assert_eq!((ran.stdout(), ran.stderr()), (SQUARES.repeat(3), String::new()));
}

#[test]
fn another_preloaded_library_is_not_called_before_it_is_ready() {
    let desk = desk_with_squares();
    desk.write("wrapper.c", include_str!("fixtures/wrapper.c"));
    desk.tool("cc", &["-shared", "-fPIC", "wrapper.c", "-o", "wrapper.so"]);
    let wrapper = desk.path("wrapper.so");
    let ran = emulate_with(&desk, &[("LD_PRELOAD", wrapper.to_str().unwrap())], &["./squares"]);
    assert_eq!(ran.exits(0).stdout(), SQUARES);
}

#[test]
fn python_loads_and_launches_a_cubin_through_nvidias_bindings() {
    let desk = desk();
    desk.build("squares.cu", "squares.cubin", &[SM_89, "-cubin"]);
    desk.write("client.py", include_str!("fixtures/client.py"));
    let python = installed("python/bin/python");
    assert_eq!(emulate(&desk, &[python.to_str().unwrap(), "client.py"]).exits(0).stdout(), "85344\n");
}

#[test]
fn host_objects_link_against_the_runtime_alone() {
    let desk = desk();
    desk.tool(&cuda_12("nvcc"), &[SM_89, "-c", "squares.cu"]);
    let flags = desk.redden(&["run", "--link-flags"]).exits(0).stdout();
    desk.tool(
        "c++",
        &["squares.o", "-o", "linked"].into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>(),
    );
    assert_eq!(
        Ran::of(desk.command("./linked", &[]).env("REDDEN_DEVICE", "emulator")).exits(0).stdout(),
        SQUARES
    );
}

#[test]
fn the_best_machine_code_is_chosen_and_reported() {
    let desk = desk();
    desk.build("squares.cu", "several", &["-gencode=arch=compute_75,code=[sm_75,sm_86,compute_75]"]);
    let ran = emulate_with(&desk, &[("REDDEN_PTXAS", "/absent")], &["./several"]).exits(0);
    assert_eq!(ran.stdout(), "cudaSuccess 85344 sm_86\n");
}

#[test]
fn a_child_graph_can_be_cloned_but_not_moved() {
    let desk = desk();
    desk.write("child.cu", include_str!("fixtures/child.cu"));
    desk.build("child.cu", "child", &[SM_89]);
    assert_eq!(emulate(&desk, &["./child"]).says(&["moving a child graph"]).stdout(), "0 801 ");
}

#[test]
fn ptx_alone_needs_ptxas() {
    let desk = desk();
    desk.build("squares.cu", "virtual", &["-gencode=arch=compute_75,code=compute_75"]);
    let ran = emulate_with(&desk, &[("REDDEN_PTXAS", "/absent")], &["./virtual"])
        .exits(1)
        .says(&["only PTX", "ptxas"]);
    assert_holds(&ran.stdout(), &["cudaErrorNoKernelImageForDevice"]);
    assert_eq!(emulate(&desk, &["./virtual"]).exits(0).stdout(), SQUARES);
}

#[test]
fn a_program_that_cannot_be_served_is_told_before_it_fails() {
    let desk = desk();
    desk.write("empty.c", "int squares(void) { return 0; }");
    desk.tool("cc", &["-shared", "empty.c", "-Wl,-soname,libcutensor.so.2", "-o", "libcutensor.so"]);
    desk.tool("cc", &["opener.c", "-L.", "-lcutensor", "-o", "algebra"]);
    emulate(&desk, &["./algebra"]).exits(1).says(&["needs libcutensor.so.2"]);
}

#[test]
fn trouble_is_told_even_to_a_program_that_checks_nothing() {
    let desk = desk();
    desk.build("trouble.cu", "trouble", &["-gencode=arch=compute_90,code=sm_90"]);
    let overrun = emulate(&desk, &["./trouble", "overrun"]).says(&[
        "_Z7overrunPi",
        "block (100,0,0)",
        "outside every allocation",
    ]);
    assert_eq!(overrun.stdout(), "cudaErrorIllegalAddress\n");
    emulate(&desk, &["./trouble", "unawaited"]).exits(1).says(&["outside every allocation"]);
    let refused = emulate(&desk, &["./trouble", "refused"]).says(&["cannot translate", "_Z9clusteredPi"]);
    assert_eq!(refused.stdout(), "cudaErrorNoKernelImageForDevice\n");
    assert_eq!(
        emulate(&desk, &["./trouble", "fork"]).stdout(),
        "cudaErrorInitializationError\ncudaSuccess\n"
    );
}
