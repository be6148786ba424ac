//! `redden run --trace` and `redden doctor PROGRAM`.

use super::{SQUARES, desk, desk_with_squares};
use crate::support::{SM_89, assert_holds};

#[test]
fn a_trace_has_calls_and_launches_and_replaces_only_a_trace() {
    let desk = desk_with_squares();
    let trace = |file| {
        desk.redden(&[
            "run",
            "--device",
            "emulator",
            "--trace",
            file,
            "--",
            "sh",
            "-c",
            "cd / && $OLDPWD/squares",
        ])
    };
    for _ in 0..2 {
        assert_eq!(trace("log").exits(0).stdout(), SQUARES);
    }
    let log = desk.text("log");
    assert_holds(&log, &["__cudaRegisterFatBinary(wrapper=0x", " cudaMemcpy"]);
    assert_eq!(log.matches("launches _Z10add_squarePj on device 0: grid [").count(), 2);
    desk.write("notes", "mine");
    trace("notes").exits(1).says(&["notes", "no trace"]);
    assert_eq!(desk.text("notes"), "mine");
}

#[test]
fn the_doctor_says_what_a_program_needs() {
    let desk = desk_with_squares();
    let clear = desk.redden(&["doctor", "./squares"]).exits(0).stdout();
    assert_eq!(clear.lines().count(), 1, "{clear}");
    desk.tool("nvcc", &[SM_89, "-w", "interfaces.cu", "-o", "interfaces"]);
    let calls = desk.redden(&["doctor", "interfaces"]).exits(0).stdout();
    assert_holds(&calls, &["it may call cudaGraphicsUnregisterResource, which redden does not serve"]);
    desk.build("trouble.cu", "trouble", &["-gencode=arch=compute_90,code=sm_90"]);
    assert_holds(
        &desk.redden(&["doctor", "trouble"]).exits(0).stdout(),
        &["kernels are refused", "_Z9clusteredPi"],
    );
    desk.redden(&["doctor", "squares.cu"]).exits(1).says(&["no executable", "folder"]);
}

#[test]
fn the_doctor_follows_libraries() {
    let desk = desk();
    desk.write("inner.c", "int cublasXtCreate(void*); int squares(void) { return cublasXtCreate(0); }");
    desk.tool("cc", &["-shared", "-fPIC", "inner.c", "-o", "libinner.so"]);
    let link = ["opener.c", "-L.", "-linner", "-Wl,--allow-shlib-undefined", "-o"];
    desk.tool("cc", &[&link[..], &["found", "-Wl,-rpath,$ORIGIN"]].concat());
    desk.tool("cc", &[&link[..], &["lost"]].concat());
    for subject in ["found", "."] {
        assert_holds(
            &desk.redden(&["doctor", subject]).exits(0).stdout(),
            &["libinner.so", "cublasXtCreate"],
        );
    }
    assert_holds(
        &desk.redden(&["doctor", "lost"]).exits(1).stdout(),
        &["needs libinner.so, which is not installed"],
    );
}
