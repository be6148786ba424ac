//! Which compiler is used, and which is refused.

use crate::support::{Desk, Ran, SM_89, assert_holds, installed, llvm, pair_listing};

/// A machine on which the pinned LLVM is not installed.
const NOT_PINNED: (&str, &str) = ("XDG_DATA_HOME", "/absent");

fn redden(desk: &Desk, environment: &[(&str, &str)], arguments: &[&str]) -> Ran {
    Ran::of(desk.redden_command(arguments).envs(environment.iter().copied()))
}

fn rocm() -> String {
    installed("rocm").display().to_string()
}

#[test]
fn the_pinned_llvm_needs_no_other_and_comes_before_rocm_s() {
    let (desk, rocm) = (Desk::with_pair(), rocm());
    let environment = [("PATH", ""), ("ROCM_PATH", &*rocm)];
    assert_holds(&redden(&desk, &environment, &["doctor"]).exits(0).stdout(), &["LLVM 21.1.8, pinned"]);
    redden(&desk, &environment, &["verify", "pair.cubin"]).exits(0);
}

#[test]
fn without_any_llvm_doctor_gives_the_command_that_gets_one() {
    let report =
        redden(&Desk::new(), &[NOT_PINNED, ("PATH", ""), ("ROCM_PATH", "/absent")], &["doctor"]).exits(1);
    assert_holds(
        &report.stdout(),
        &["FAIL  compiler", "--prefix /absent/redden/llvm-21.1.8 libllvm21=21.1.8"],
    );
}

/// ROCm 6.3 has the fault of LLVM 19. That the refusal names a kernel shows that the library compiled them all.
#[test]
fn rocm_s_compiler_is_found_and_held_to_the_same_kernels() {
    let environment = [NOT_PINNED, ("PATH", ""), ("ROCM_PATH", &*rocm())];
    let report = redden(&Desk::new(), &environment, &["doctor"]).exits(1);
    assert_holds(&report.stdout(), &["libamd_comgr 2.8", "kernel `early_exit`", "libllvm21"]);
}

/// Version 3 of the interface, made of version 2. The numbers of its actions are from its header.
#[test]
fn comgr_3_is_asked_in_its_own_numbers() {
    let desk = Desk::with_pair();
    desk.write("comgr.c", include_str!("fixtures/comgr_3.c"));
    let (real, path) = (format!("{}/lib/libamd_comgr.so.2", rocm()), format!("-Wl,-rpath,{}/lib", rocm()));
    desk.tool("cc", &["-shared", "-fPIC", "comgr.c", "-Wl,--no-as-needed", &real, &path, "-o", "comgr.so"]);
    let report = redden(&desk, &[("REDDEN_COMGR", "comgr.so")], &["doctor"]).exits(1);
    assert_holds(&report.stdout(), &["libamd_comgr 3.0", "kernel `early_exit`"]);
}

#[test]
fn a_broken_comgr_is_not_hidden_by_a_clang_that_works() {
    let desk = Desk::with_pair();
    std::fs::create_dir(desk.path("lib")).unwrap();
    desk.write("lib/libamd_comgr.so.3", "not a library");
    let environment = [NOT_PINNED, ("ROCM_PATH", ".")];
    redden(&desk, &environment, &["translate", "pair.cubin"])
        .exits(1)
        .says(&["libamd_comgr.so.3", "is refused"]);
    assert_holds(
        &redden(&desk, &environment, &["doctor"]).exits(1).stdout(),
        &["FAIL  compiler", "libllvm21"],
    );
}

#[test]
fn llvm_19_and_22_are_refused_with_the_cause_and_the_remedy() {
    let desk = Desk::with_pair();
    for (clang, kernel) in [("clang-19", "`early_exit`"), ("clang-22", "`three_paths`")] {
        for command in ["translate", "verify"] {
            let refused = redden(&desk, &[("REDDEN_CLANG", clang)], &[command, "pair.cubin"]);
            assert!(!refused.0.status.success());
            refused.says(&["is refused", kernel, "unset REDDEN_CLANG"]);
        }
    }
    assert!(!desk.path("pair.hsaco").exists());
}

#[test]
fn a_compiler_is_examined_once() {
    let desk = Desk::with_pair();
    let clang = desk.clang_after("grep -q @\\\"locks \"$ir\" && echo examined >> \"$desk/log\"");
    for _ in 0..2 {
        redden(&desk, &[("REDDEN_CLANG", &clang)], &["translate", "pair.cubin"]).exits(0);
    }
    assert_eq!(desk.text("log"), "examined\n");
}

/// Each workaround is taken away from LLVM 21 in turn, and the kernel that stands for its fault must notice.
#[test]
fn each_fault_that_is_worked_around_has_a_kernel_that_finds_it() {
    let sabotage = [
        (
            "sinking",
            r#"sed -i '/call void @redden.clobber/d' "$ir"; set -- "${@/-disable-machine-sink/-disable-machine-sink=0}""#,
        ),
        (
            "narrowing",
            r#"sed -i -E 's/call float asm "", "=v,0"\((float [^)]*)\).*/bitcast \1 to float/' "$ir""#,
        ),
        (
            "sign_bytes",
            r#"sed -i -E 's/call (i..) asm "", "=v,0"\((i.. %redden.shield[0-9]*)\).*/bitcast \2 to \1/' "$ir""#,
        ),
        (
            "zero_minus",
            r#"sed -i -E 's/call ([a-z]*) asm "", "=v,0"\(([a-z]* 0[^)]*)\).*/bitcast \2 to \1/' "$ir""#,
        ),
    ];
    for (kernel, script) in sabotage {
        let desk = Desk::new();
        let report = redden(&desk, &[("REDDEN_CLANG", &desk.clang_after(script))], &["doctor"]);
        assert_holds(&report.stdout(), &["FAIL  compiler", &format!("`{kernel}`")]);
    }
}

#[test]
fn a_descriptor_with_the_wrong_float_mode_is_caught() {
    let desk = Desk::new();
    desk.write("flush.cu", "extern \"C\" __global__ void add(float* x) { x[0] += x[1]; }");
    desk.build("flush.cu", "flush.cubin", &["-cubin", SM_89, "-ftz=true"]);
    let clang = desk.clang_after(r#"sed -i '/@"add"/s/preserve-sign,preserve-sign/ieee,ieee/' "$ir""#);
    let refused = redden(&desk, &[("REDDEN_CLANG", &clang)], &["translate", "flush.cubin"]);
    refused.exits(1).says(&["add FLOAT_DENORM_MODE_32 = 3"]);
}

#[test]
fn assembly_from_the_pinned_llvm_suits_older_assemblers() {
    let desk = Desk::with_listing(pair_listing());
    desk.redden(&["translate", "pair.sass", "-o", "pair.s"]).exits(0);
    for assembler in ["llvm-mc-19".into(), llvm("llvm-mc")] {
        desk.tool(
            &assembler,
            &["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj", "pair.s", "-o", "pair.o"],
        );
    }
}

/// The cubin is a tiled attention kernel of ours, as Triton 3.9 compiles it for sm_89.
#[test]
fn triton_s_attention_keeps_its_loads_above_the_barriers() {
    let desk = Desk::new();
    desk.write("attention.cubin", include_bytes!("fixtures/attention.cubin"));
    desk.write("launch.json", include_str!("fixtures/attention.json"));
    for clang in ["", "clang-21"] {
        redden(&desk, &[("REDDEN_CLANG", clang)], &["verify", "attention.cubin", "--launch", "launch.json"])
            .exits(0);
    }
}

/// Kernels of tools/random_listings.py, each of which once showed a fault of LLVM's or of the translator's.
#[test]
fn listings_that_random_testing_found_agree() {
    let desk = Desk::new();
    desk.write("random.sass", include_str!("fixtures/random.sass"));
    desk.write("launch.json", include_str!("fixtures/random.json"));
    for clang in ["", "clang-21"] {
        let verified =
            redden(&desk, &[("REDDEN_CLANG", clang)], &["verify", "random.sass", "--launch", "launch.json"]);
        assert_holds(&verified.exits(0).stdout(), &["(8 agree)"]);
    }
}
