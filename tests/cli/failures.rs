//! Bad input exits 1, names the file and the cause, and leaves an earlier output as it was.

use crate::support::*;

#[track_caller]
fn assert_refused(desk: &Desk, input: &str, phrases: &[&str]) {
    desk.write("out", "earlier");
    desk.redden(&["translate", input, "-o", "out"]).exits(1).says(&[input]).says(phrases);
    assert_eq!(desk.text("out"), "earlier");
}

/// The listing with `scale`'s multiplication misspelt, and the number of that line.
fn spoilt(mnemonic: &str) -> (Desk, usize) {
    let line = pair_listing().lines().position(|line| line.contains("FMUL ")).unwrap() + 1;
    (Desk::with_listing(&pair_listing().replace("FMUL ", &format!("{mnemonic} "))), line)
}

#[test]
fn files_that_hold_no_machine_code() {
    let desk = Desk::new();
    desk.write("nothing", "");
    desk.write("prose", "Dear reader,\nthere is no code here.\n");
    desk.write(
        "noise",
        (0..4096u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 24) as u8).collect::<Vec<_>>(),
    );
    desk.build("pair.cu", "virtual.fatbin", &["-fatbin", "-gencode=arch=compute_89,code=compute_89"]);
    assert_refused(&desk, "missing", &["No such file"]);
    assert_refused(&desk, ".", &["directory"]);
    assert_refused(&desk, "nothing", &["empty"]);
    assert_refused(&desk, "prose", &["SASS"]);
    assert_refused(&desk, "noise", &["fatbin"]);
    assert_refused(&desk, "/bin/sh", &["no ", "code"]);
    assert_refused(&desk, "virtual.fatbin", &["PTX"]);
}

#[test]
fn an_endless_input_is_refused() {
    assert_refused(&Desk::new(), "/dev/zero", &["larger than"]);
}

#[test]
fn cut_and_corrupt_files() {
    let desk = Desk::new();
    let fatbin = desk.build("pair.cu", "whole", &["-fatbin", "-Xfatbin=-compress-all", SM_89]);
    let cubin = pair_cubin();
    for (kind, bytes) in [("cubin", cubin), ("fatbin", &fatbin)] {
        for length in [8, 40, bytes.len() / 2] {
            desk.write("cut", &bytes[..length]);
            assert_refused(&desk, "cut", &[]);
        }
        let mut corrupt = bytes.to_vec();
        corrupt[if kind == "cubin" { 40..48 } else { 100..200 }].fill(0xff);
        desk.write("corrupt", corrupt);
        assert_refused(&desk, "corrupt", &[]);
    }
    desk.write("cut.sass", &pair_listing()[..pair_listing().find("FMUL ").unwrap() + 8]);
    assert_refused(&desk, "cut.sass", &["is cut"]);
}

#[test]
fn an_unknown_opcode_or_modifier_is_named_with_its_line() {
    for (mnemonic, unknown) in [("FROB", "FROB"), ("FMUL.FANCY", "FANCY")] {
        let (desk, line) = spoilt(mnemonic);
        assert_refused(&desk, "pair.sass", &[&format!("pair.sass:{line}"), unknown, SCALE, "--keep-going"]);
    }
}

#[test]
fn an_unsupported_instruction_in_a_cubin_is_named_with_its_address() {
    let desk = Desk::new();
    desk.write(
        "fence.cu",
        r#"__global__ void meet() { asm("barrier.cluster.arrive; barrier.cluster.wait;"); }"#,
    );
    desk.build("fence.cu", "fence.cubin", &["-cubin", "-arch=sm_90"]);
    assert_refused(&desk, "fence.cubin", &["_Z4meetv", " at 0x0"]);
}

#[test]
fn keep_going_writes_the_other_kernels_and_still_fails() {
    let (desk, line) = spoilt("FROB");
    let ran = desk.redden(&["translate", "pair.sass", "--keep-going", "--json", "-o", "out"]);
    let report = ran.exits(1).says(&["FROB"]).json();
    assert_eq!(desk.kernels_in("out"), [COUNT]);
    assert_eq!(report["kernels"], serde_json::json!([COUNT]));
    assert_eq!(report["refused"][0]["kernel"], SCALE);
    assert_eq!(report["refused"][0]["error"]["line"], line);

    desk.write("out", "earlier");
    desk.redden(&["translate", "pair.sass", "--keep-going", "--kernel", "scale", "-o", "out"]).exits(1);
    assert_eq!(desk.text("out"), "earlier");
    desk.redden(&["translate", "pair.sass", "--kernel", "count", "-o", "out"]).exits(0);
}

#[test]
fn json_reports_an_unreadable_input_too() {
    let report = Desk::new().redden(&["translate", "missing", "--json"]).exits(1).json();
    assert_eq!(report["error"]["file"], "missing");
    assert!(report["output"].is_null());
}

#[test]
fn outputs_that_cannot_be_written() {
    let desk = Desk::with_listing(pair_listing());
    desk.redden(&["translate", "pair.sass", "-o", "no/such/folder.ll"]).exits(1).says(&["no/such/folder.ll"]);
    desk.redden(&["translate", "pair.sass", "-o", "./pair.sass"]).exits(1).says(&["the input"]);
    assert_eq!(desk.text("pair.sass"), pair_listing());
}

#[test]
fn a_missing_compiler_is_named() {
    let desk = Desk::with_listing(pair_listing());
    let mut command = desk.redden_command(&["translate", "pair.sass"]);
    Ran::of(command.env("REDDEN_CLANG", "no-such-clang")).exits(1).says(&["no-such-clang"]);
}

#[test]
fn a_kernel_that_llvm_rejects_is_refused_alone() {
    let desk = Desk::with_listing(pair_listing());
    let clang = desk.clang_after(&format!(r#"grep -q {SCALE} "$ir" && echo broken >&2 && exit 1"#));
    let mut command = desk.redden_command(&["translate", "pair.sass", "--keep-going", "-o", "out"]);
    Ran::of(command.env("REDDEN_CLANG", clang)).exits(1).says(&[SCALE, "broken"]);
    assert_eq!(desk.kernels_in("out"), [COUNT]);
}

#[test]
fn wrong_usage_exits_2() {
    let desk = Desk::new();
    desk.redden(&[]).exits(2);
    desk.redden(&["translate"]).exits(2);
    desk.redden(&["translate", "x", "--emit", "ptx"]).exits(2).says(&["code-object"]);
    desk.redden(&["translate", "x", "--target", "gfx906"]).exits(2).says(&["gfx1100"]);
    desk.redden(&["translate", "x", "--arch", "sm_61"]).exits(2).says(&["sm_75"]);
    desk.redden(&["translate", "x", "--json", "-o", "-"]).exits(2).says(&["--json"]);
}
