//! What `translate` writes, judged by LLVM's tools.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

fn assemble(desk: &Desk, assembly: &str, target: &str) {
    let cpu = format!("-mcpu={target}");
    desk.tool(
        &llvm("llvm-mc"),
        &["-triple=amdgcn-amd-amdhsa", &cpu, "-filetype=obj", assembly, "-o", "assembled.o"],
    );
}

#[test]
fn assembly_is_whole_and_assembles() {
    let desk = Desk::new();
    desk.build("data.cu", "data.cubin", &["-cubin", SM_89]);
    desk.redden(&["translate", "data.cubin", "--emit", "asm", "-o", "out"]).exits(0);
    assert_holds(
        &desk.text("out"),
        &[r#".amdgcn_target "amdgcn-amd-amdhsa--gfx1100""#, ".amdhsa_kernel mirror", ".amdgpu_metadata"],
    );
    assemble(&desk, "out", "gfx1100");
    assert_eq!(desk.kernels_in("assembled.o"), ["mirror"]);
    desk.redden(&["verify", "data.cubin", "--candidate", "out"]).exits(0);
}

#[test]
fn variables_keep_their_names_and_sizes_through_assembly() {
    let desk = Desk::new();
    desk.write("names.cu", include_str!("fixtures/names.cu"));
    desk.build("names.cu", "names.cubin", &["-cubin", SM_89]);
    desk.redden(&["translate", "names.cubin", "-o", "names.s"]).exits(0);
    assemble(&desk, "names.s", "gfx1100");
    let symbols = desk.tool(&llvm("llvm-nm"), &["--portability", "--radix=d", "assembled.o"]);
    let size = |name| symbols.lines().find(|line| line.split(' ').next() == Some(name))?.split(' ').nth(3);
    assert_eq!(["v0", "off", "m0", "s1", "vcc"].map(size), ["12", "20", "4", "8192", "8192"].map(Some));
    desk.redden(&["verify", "names.cubin", "--candidate", "names.s"]).exits(0);
}

#[test]
fn llvm_ir_is_valid_in_the_oldest_and_the_newest_llvm() {
    let desk = Desk::with_listing(pair_listing());
    desk.redden(&["translate", "pair.sass", "-o", "pair.ll"]).exits(0);
    assert_holds(&desk.text("pair.ll"), &["amdgpu_kernel", SCALE, COUNT]);
    for assembler in [llvm("llvm-as"), "llvm-as-19".into()] {
        desk.tool(&assembler, &["pair.ll", "-o", "pair.bc"]);
    }
}

#[test]
fn a_kernel_has_one_argument_for_each_parameter_at_the_same_offset() {
    let desk = Desk::with_listing(pair_listing());
    desk.redden(&["translate", "pair.sass", "--kernel", SCALE]).exits(0);
    let notes = desk.tool(&llvm("llvm-readelf"), &["--notes", "pair.hsaco"]);
    let values = |key| notes.lines().filter_map(move |line| Some(line.split_once(key)?.1.trim()));
    let arguments = values(".offset:").zip(values(".size:")).zip(values(".value_kind:"));
    let visible: Vec<_> =
        arguments.filter(|(_, kind)| !kind.starts_with("hidden")).map(|(at, _)| at).collect();
    assert_eq!(visible, [("0", "8"), ("8", "8"), ("16", "4"), ("20", "4")]);
    assert_eq!(values(".wavefront_size:").collect::<Vec<_>>(), ["32"]);
}

#[test]
fn every_target_compiles() {
    let desk = Desk::new();
    desk.build("data.cu", "data.cubin", &["-cubin", SM_89]);
    desk.write("data.sass", desk.tool("nvdisasm", &["data.cubin"]));
    for target in redden_target::Target::all().filter(|target| target.is_amd()).map(|target| target.name) {
        desk.redden(&["translate", "data.sass", "--target", target, "-o", "out"]).exits(0);
        assert_holds(&desk.tool(&llvm("llvm-readelf"), &["--notes", "out"]), &[&format!("--{target}")]);
        desk.redden(&["verify", "data.sass", "--candidate", "out"]).exits(0);
    }
}

#[test]
fn the_same_input_gives_the_same_bytes_anywhere() {
    let desks = [Desk::with_listing(pair_listing()), Desk::with_listing(pair_listing())];
    for emit in ["code-object", "asm", "llvm"] {
        let [first, second] = desks.each_ref().map(|desk| {
            desk.redden(&[
                "translate",
                desk.path("pair.sass").to_str().unwrap(),
                "--emit",
                emit,
                "-o",
                "out",
            ])
            .exits(0);
            desk.read("out")
        });
        assert!(first == second, "--emit {emit} differs between runs");
    }
}

#[test]
fn a_dash_is_standard_input_or_output() {
    let desk = Desk::with_pair();
    desk.redden(&["translate", "pair.cubin", "-o", "out"]).exits(0);
    let mut command = desk.redden_command(&["translate", "-", "-o", "-"]);
    let piped = Ran::of(command.stdin(File::open(desk.path("pair.cubin")).unwrap())).exits(0);
    assert!(piped.0.stdout == desk.read("out"));
}

#[test]
fn an_output_is_replaced_through_a_link_and_keeps_its_permissions() {
    let desk = Desk::with_listing(pair_listing());
    desk.write("real", "earlier");
    fs::set_permissions(desk.path("real"), fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real", desk.path("link")).unwrap();
    desk.redden(&["translate", "pair.sass", "--emit", "llvm", "-o", "link"]).exits(0);
    assert_holds(&desk.text("real"), &[SCALE]);
    assert!(desk.path("link").is_symlink());
    assert_eq!(fs::metadata(desk.path("real")).unwrap().permissions().mode() & 0o777, 0o640);
}

/// Each name is written over a real kernel's, which has the same length, in the cubin's string tables.
#[test]
fn symbol_names_stay_text() {
    let desk = Desk::new();
    let plain = "a_name_of_twenty_four_ch";
    desk.write("named.cu", format!(r#"extern "C" __global__ void {plain}(int* p) {{ *p = 7; }}"#));
    let cubin = desk.build("named.cu", "named.cubin", &["-cubin", SM_89]);
    for name in [
        "$(touch hit)`touch hit`;",
        "a\"() {\n}\n@b = global i8 ",
        "x\n.error \"injected\"\n;\\00",
        "llvm.trap.and.more.words",
    ] {
        let mut patched = cubin.clone();
        for at in (0..cubin.len()).filter(|&at| cubin[at..].starts_with(plain.as_bytes())) {
            patched[at..at + plain.len()].copy_from_slice(name.as_bytes());
        }
        desk.write("named.cubin", patched);
        let ran = desk.redden(&["translate", "named.cubin", "-o", "out.s", "--json"]);
        if ran.0.status.success() {
            assert_eq!(ran.json()["kernels"], serde_json::json!([name]));
            assemble(&desk, "out.s", "gfx1100");
            assert_eq!(desk.kernels_in("assembled.o").len(), 1);
        } else {
            assert_eq!(ran.exits(1).says(&["named.cubin", "name"]).json()["kernels"], serde_json::json!([]));
        }
        assert!(!desk.path("hit").exists());
    }
}

#[test]
fn file_names_stay_text() {
    let desk = Desk::new();
    let name = "./-a \"b\"\n$(touch hit).cubin";
    desk.write(name, pair_cubin());
    desk.redden(&["translate", name, "-o", "out.s"]).exits(0);
    assemble(&desk, "out.s", "gfx1100");
    assert!(!desk.path("hit").exists());
}

#[test]
fn completions_and_man_pages_know_every_command() {
    let desk = Desk::new();
    desk.write("redden.bash", desk.redden(&["completions", "bash"]).exits(0).stdout());
    let ask = ". ./redden.bash; COMP_WORDS=(redden dataset sc); COMP_CWORD=2; _redden redden sc dataset; echo $COMPREPLY";
    assert_eq!(desk.tool("bash", &["-c", ask]), "score\n");
    assert_holds(&desk.redden(&["man"]).exits(0).stdout(), &[".TH redden 1", "redden\\-verify(1)"]);
    desk.redden(&["man", "-o", "man1"]).exits(0);
    assert_holds(&desk.text("man1/redden-dataset-build.1"), &["\\-\\-levels"]);
}

#[test]
fn runs_of_flushing_products_translate_to_ptx() {
    let desk = Desk::new();
    desk.write("runs.cu", include_str!("../programs/advanced/flushed_runs.cu"));
    desk.build("runs.cu", "runs.cubin", &["-cubin", SM_89]);
    desk.redden(&["translate", "runs.cubin", "--target", "sm_90", "-o", "runs.ptx"]).exits(0);
    assert_eq!(desk.text("runs.ptx").matches(".entry").count(), 4);
}
