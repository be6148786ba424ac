//! Exit statuses, signals, and hosts that make life hard for a preloaded library.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::{emulate, emulate_with};
use crate::support::{Desk, Ran};

const SM_90: &str = "-gencode=arch=compute_90,code=sm_90";
const UNCHECKED: &str = "never checked";

fn desk_built_with(flags: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write("hosts.cu", include_str!("fixtures/hosts.cu"));
    desk.build("hosts.cu", "hosts", &[&[SM_90], flags].concat());
    desk
}

fn desk() -> Desk {
    static PROGRAM: OnceLock<Vec<u8>> = OnceLock::new();
    let desk = Desk::new();
    desk.write("built", PROGRAM.get_or_init(|| desk_built_with(&[]).read("hosts")));
    desk.tool("install", &["built", "hosts"]);
    desk
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "{what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn has_ended(process: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{}/stat", process.trim()))
        .map_or(true, |stat| stat.contains(") Z "))
}

#[test]
fn success_is_a_failure_if_the_program_never_looked_at_the_error() {
    for desk in [desk(), desk_built_with(&["-O2", "-cudart=shared"])] {
        for kernel in ["refused", "fault"] {
            for manner in ["", "clears", "resets", "_exit"] {
                assert_eq!(
                    emulate(&desk, &["./hosts", kernel, manner]).exits(1).says(&[UNCHECKED]).stdout(),
                    "0\n"
                );
            }
            for manner in ["tests", "asks"] {
                assert_eq!(emulate(&desk, &["./hosts", kernel, manner]).exits(0).stdout(), "-1\n");
            }
            emulate(&desk, &["./hosts", kernel, "fails"]).exits(5);
        }
        emulate(&desk, &["./hosts", "greedy"]).exits(1).says(&["227 KiB", UNCHECKED]);
        assert_eq!(emulate(&desk, &["./hosts", "empty"]).exits(0).stdout(), "42\n");
        let mut without_gpu = desk.redden_command(&["run", "--device", "hip", "--", "./hosts", "answer"]);
        Ran::of(without_gpu.env("REDDEN_HIP_LIBRARY", "/absent")).exits(1).says(&[UNCHECKED]);
    }
}

#[test]
fn exit_does_not_wait_for_an_endless_kernel() {
    let desk = desk();
    emulate(&desk, &["./hosts", "endless", "3"]).exits(3).says(&["while a kernel was running"]);
    desk.redden(&["run", "--device", "interpreter", "--", "./hosts", "endless", "0"]).exits(0);
}

#[test]
fn hosts_that_take_over_sigchld_or_have_a_sanitizer_work() {
    for manner in ["sigchld", "reaper"] {
        assert_eq!(emulate(&desk(), &["./hosts", "answer", manner]).exits(0).stdout(), "42\n");
    }
    let sanitized = desk_built_with(&["-Xcompiler=-fsanitize=address"]);
    assert_eq!(emulate(&sanitized, &["./hosts", "answer"]).exits(0).stdout(), "42\n");
    emulate(&sanitized, &["./hosts", "refused"]).exits(1).says(&[UNCHECKED]);
    emulate(&sanitized, &["./hosts", "refused", "tests"]).exits(0);
}

#[test]
fn a_child_that_loses_the_preload_is_served_or_told_why() {
    let child = ["env", "LD_PRELOAD=libm.so.6", "./hosts", "answer"];
    assert_eq!(emulate(&desk(), &child).exits(1).says(&["static cudart", "LD_PRELOAD"]).stdout(), "");
    assert_eq!(emulate(&desk_built_with(&["-cudart=shared"]), &child).exits(0).stdout(), "42\n");
}

#[test]
fn a_cache_that_cannot_be_run_from_is_passed_over() {
    let desk = desk();
    emulate(&desk, &["./hosts", "answer"]).exits(0);
    // To `access`, this is the same as a file system that is mounted noexec.
    desk.tool("find", &["cache", "-name", "libredden_runtime.so", "-exec", "chmod", "a-x", "{}", ";"]);
    desk.tool("mkdir", &["tmp"]);
    let ran =
        emulate_with(&desk, &[("TMPDIR", "tmp")], &["sh", "-c", "./hosts answer; echo $LD_PRELOAD"]).exits(0);
    assert!(ran.stdout().starts_with("42\n") && ran.stdout().contains("/tmp/redden-"), "{}", ran.stdout());
    emulate_with(&desk, &[("TMPDIR", "/absent")], &["./hosts", "answer"])
        .exits(1)
        .says(&["REDDEN_CACHE", "executed"]);
}

#[test]
fn a_signal_ends_the_program_and_leaves_no_files() {
    let desk = desk();
    desk.tool("mkdir", &["tmp"]);
    for (start, signal) in [
        (&["run", "--stats", "stats.json"][..], "TERM"),
        (&["run", "--stats", "-"], "KILL"),
        (&["verify"], "TERM"),
    ] {
        let mut command = desk.redden_command(&[start, &["--", "./hosts", "endless", "pause"]].concat());
        let mut redden = command
            .env("TMPDIR", desk.path("tmp"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut program, mut output) = (String::new(), BufReader::new(redden.stdout.take().unwrap()));
        output.read_line(&mut program).unwrap();
        desk.tool("sh", &["-c", &format!("kill -{signal} {}", redden.id())]);
        assert!(!redden.wait().unwrap().success());
        eventually("the program is still running", || has_ended(&program));
        eventually("files are left", || desk.path("tmp").read_dir().unwrap().count() == 0);
    }
    assert!(desk.text("stats.json").contains("launches"));
}

#[test]
fn a_signal_ends_the_compilers_and_what_they_have_started() {
    let desk = Desk::new();
    desk.write(
        "script",
        "#!/bin/sh\nsleep 600 &\necho $! > \"$DESK/started\"\ntouch \"$TMPDIR/litter\"\nwait\n",
    );
    desk.tool("install", &["script", "nvcc"]);
    desk.tool("mkdir", &["tmp"]);
    let mut command =
        desk.redden_command(&["dataset", "build", "pair.cu", "--nvcc", "./nvcc", "-o", "rows.jsonl"]);
    let mut redden = command.env("TMPDIR", desk.path("tmp")).env("DESK", desk.path("")).spawn().unwrap();
    eventually("nvcc was not started", || {
        std::fs::read(desk.path("started")).is_ok_and(|text| !text.is_empty())
    });
    desk.tool("sh", &["-c", &format!("kill -INT {0}; kill -TERM {0}", redden.id())]);
    assert!(redden.wait().unwrap().signal().is_some());
    eventually("nvcc's child is still running", || has_ended(&desk.text("started")));
    eventually("files are left", || desk.path("tmp").read_dir().unwrap().count() == 0);
}

#[test]
fn no_output_replaces_an_input_or_the_program() {
    let desk = desk();
    desk.write("rows.jsonl", "{}\n");
    desk.tool("ln", &["hosts", "twin"]);
    let before = ["hosts", "pair.cu", "rows.jsonl"].map(|name| desk.read(name));
    for words in [
        &["run", "--stats", "hosts", "--", "./hosts", "answer"][..],
        &["run", "--stats", "twin", "--", "./hosts", "answer"],
        &["run", "--stats", "pair.cu", "--", "cat", "pair.cu"],
        &["translate", "hosts", "-o", "./hosts"],
        &["port", "pair.cu", "--diff", "--sarif", "pair.cu"],
        &["port", ".", "--diff", "--sarif", "pair.cu"],
        &["dataset", "translate", "rows.jsonl", "-o", "./rows.jsonl"],
    ] {
        desk.redden(words).exits(1).says(&["another name"]);
    }
    assert!(before == ["hosts", "pair.cu", "rows.jsonl"].map(|name| desk.read(name)));
}
