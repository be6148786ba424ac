//! `redden verify`. The candidates are clang's work, so that the verdicts do not rest on redden's translator.

use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::support::{Desk, HIPCC, Ran, SM_89, assert_holds, llvm};

const JUDGEABLE: usize = 13;
const UNJUDGEABLE: [(&str, &str); 4] = [
    ("stores_nothing", "stores nothing"),
    ("last_writer", "depends on a race"),
    ("lost_updates", "depends on a race"),
    ("password", "stores nothing"),
];

/// A folder with the original as judged.sass, and clang's assembly as right.s and wrong.s.
fn desk() -> Desk {
    static FILES: OnceLock<[(&str, String); 3]> = OnceLock::new();
    let files = FILES.get_or_init(|| {
        let desk = Desk::new();
        desk.write("judged.cu", include_str!("fixtures/judged.cu"));
        desk.write("native.h", include_str!("../../benchmarks/native.h"));
        desk.build("judged.cu", "judged.cubin", &["-cubin", SM_89]);
        let native = |define| {
            let device =
                ["-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "--offload-arch=gfx1100"];
            let rest = ["-O2", "-S", "-include", "native.h", define, "judged.cu", "-o", "-"];
            desk.tool(&llvm("clang"), &[&device[..], &rest].concat())
        };
        let listing = desk.tool("nvdisasm", &["judged.cubin"]);
        [("judged.sass", listing), ("right.s", native("-DRIGHT")), ("wrong.s", native("-DWRONG"))]
    });
    let desk = Desk::new();
    files.iter().for_each(|(name, text)| desk.write(name, text));
    desk
}

fn verify(desk: &Desk, arguments: &[&str]) -> Ran {
    desk.redden(&[&["verify", "judged.sass"], arguments].concat())
}

/// Checks that the unjudgeable kernels are called so, and that all others get this verdict.
fn assert_verdicts(report: &Value, verdict: &str) {
    let kernels = report["kernels"].as_array().unwrap();
    assert_eq!(kernels.len(), JUDGEABLE + UNJUDGEABLE.len());
    for kernel in kernels {
        match UNJUDGEABLE.iter().find(|(name, _)| kernel["name"] == *name) {
            Some((_, reason)) => {
                assert_eq!(kernel["verdict"], "inconclusive", "{kernel:#}");
                assert_holds(kernel["reason"].as_str().unwrap(), &[reason]);
            }
            None => assert_eq!(kernel["verdict"], verdict, "{kernel:#}"),
        }
    }
}

#[test]
fn a_right_candidate_agrees_and_every_wrong_one_differs() {
    let desk = desk();
    assert_verdicts(&verify(&desk, &["--candidate", "right.s", "--json"]).exits(3).json(), "agree");
    assert_verdicts(&verify(&desk, &["--candidate", "wrong.s", "--json"]).exits(1).json(), "differ");
}

#[test]
fn reddens_own_translation_agrees_however_it_is_given() {
    let desk = desk();
    assert_verdicts(&verify(&desk, &["--json"]).exits(3).json(), "agree");
    desk.redden(&["translate", "judged.sass", "-o", "own.hsaco"]).exits(0);
    assert_verdicts(&verify(&desk, &["--candidate", "own.hsaco", "--json"]).exits(3).json(), "agree");
}

#[test]
fn a_barrier_at_the_head_of_a_loop_waits_for_the_round_before() {
    let desk = Desk::new();
    desk.write("loop.cu", include_str!("fixtures/barrier_loop.cu"));
    desk.build("loop.cu", "loop.cubin", &["-cubin", SM_89]);
    for target in ["gfx1030", "gfx1100", "gfx1201"] {
        let said = desk.redden(&["verify", "loop.cubin", "--target", target]).exits(0).stdout();
        assert_holds(&said, &["(100%); stores"]);
    }
}

#[test]
fn a_difference_is_placed_and_its_command_repeats_it() {
    let desk = desk();
    desk.write(
        "launch.json",
        r#"{"grid": [1], "block": [2], "parameters": [null, {"type": "i32", "values": [8, -8]}]}"#,
    );
    let said = verify(&desk, &["--candidate", "wrong.s", "--kernel", "sign", "--launch", "launch.json"])
        .exits(1)
        .stdout();
    assert_holds(&said, &["byte 4 of parameter 0", "0xffffffff", "0x1fffffff", "thread [1, 0, 0]", "STG.E"]);
    let command = said.lines().find_map(|line| line.trim().strip_prefix("repeat: ")).unwrap();
    assert_eq!(Ran::of(&mut desk.command("sh", &["-c", command])).exits(1).stdout(), said);
}

#[test]
fn a_launch_file_reaches_what_the_search_cannot() {
    let desk = desk();
    let with = |launch: Value| {
        desk.write("launch.json", format!("\u{feff}{launch:#}").replace('\n', "\r\n"));
        verify(&desk, &["--candidate", "right.s", "--kernel", "password", "--launch", "launch.json"])
    };
    let divisors = json!({"type": "u32", "count": 4096, "range": [1, 9]});
    assert_holds(
        &with(json!({"parameters": [null, divisors, 0x5a3c_0f1d]})).exits(0).stdout(),
        &["stores: 1 of 1"],
    );
    with(json!({"parameters": [null, null, 1.5]})).exits(1).says(&["parameter 2", "not an integer"]);
    with(json!({"parameters": [1, 2, 3, 4]})).exits(1).says(&["takes 3"]);
    with(json!({"block": [64, 64]})).exits(1).says(&["block", "1024"]);
    with(json!({"blocks": [1]})).exits(1).says(&["launch.json", "unknown field"]);
}

#[test]
fn a_code_only_listing_is_judged_without_its_sizes() {
    let desk = desk();
    desk.write("judged.cu", include_str!("fixtures/judged.cu"));
    desk.build("judged.cu", "judged.cubin", &["-cubin", SM_89]);
    desk.write("judged.sass", desk.tool("nvdisasm", &["-c", "judged.cubin"]));
    let kernels = ["--kernel", "tile", "--kernel", "nested"];
    verify(&desk, &[&kernels[..], &["--kernel", "variables"]].concat()).exits(0).says(&["made up"]);
    verify(&desk, &[&kernels[..], &["--candidate", "right.s"]].concat()).exits(0);
    verify(&desk, &["--kernel", "tile", "--candidate", "wrong.s"]).exits(1);
    let said = verify(&desk, &["--kernel", "variables", "--candidate", "right.s"]).exits(3).stdout();
    assert_holds(&said, &["constant bank"]);
}

#[test]
fn assembly_may_come_as_a_model_writes_it() {
    let desk = desk();
    let answer = format!("\u{feff}Here it is:\n\n```asm\n{}```\nDone.\n", desk.text("right.s"));
    desk.write("answer.md", answer.replace('\n', "\r\n"));
    verify(&desk, &["--candidate", "answer.md", "--kernel", "sign"]).exits(0);
}

#[test]
fn a_candidate_cannot_read_files_or_run_away() {
    let desk = desk();
    desk.write("private", "the contents of a private file");
    for (text, cause) in [
        (".include \"private\"", "line 1: .include"),
        ("\nlabel: .INCBIN \"private\"", "line 2: .incbin"),
        (".irp half, lude\n.inc\\half \"private\"\n.endr", ".irp"),
        (".macro m half\n.inc\\half \"private\"\n.endm\nm lude", ".macro"),
        (".data\n.zero 100000000000", "gave up"),
        (".bss\n.zero 1000000000", "limit"),
        ("s_nop 0\nv_unheard_of v0", "line 2"),
        ("s_endpgm", "no kernel"),
    ] {
        desk.write("bad.s", text);
        let ran = verify(&desk, &["--candidate", "bad.s"]).exits(1).says(&["bad.s", cause]);
        assert!(!ran.stderr().contains("the contents"), "{}", ran.stderr());
    }
}

#[test]
fn a_programs_own_launches_are_judged() {
    let desk = Desk::new();
    desk.write("watched.cu", include_str!("fixtures/watched.cu"));
    desk.build("watched.cu", "watched", &[SM_89]);
    let said = desk.redden(&["verify", "--", "./watched"]).exits(0).stdout();
    assert_holds(&said, &["45\n", "agree: multiply", "launches that agree: 2", "agree: sum"]);
    let report =
        desk.redden(&["verify", "--json", "--", "./watched", "race"]).exits(3).says(&["45\n"]).json();
    assert_holds(&report["kernels"].to_string(), &["depends on a race"]);
    assert_holds(&desk.redden(&["verify", "--", "true"]).exits(3).stdout(), &["no kernel was launched"]);

    // A compiler that qualifies, and gets this multiplication wrong.
    let clang = desk.clang_after(r#"grep -q multiply "$ir" && sed -i 's/= fmul /= fadd /' "$ir""#);
    let mut command = desk.redden_command(&["verify", "--", "./watched"]);
    let said = Ran::of(command.env("REDDEN_CLANG", clang)).exits(1).stdout();
    assert_holds(&said, &["45\n", "differ: multiply", "number 1", "(0.0)", "(3.0)", "thread [0, 0, 0]"]);
}

#[test]
fn more_than_4_kib_of_parameters_are_found() {
    let desk = Desk::new();
    let source = "struct Table { int at[3000]; };
                  __global__ void pick(Table table, int* out) { out[threadIdx.x] = table.at[2999] - table.at[threadIdx.x]; }";
    desk.write("large.cu", source);
    desk.build("large.cu", "large.cubin", &["-cubin", SM_89]);
    assert_eq!(desk.redden(&["verify", "large.cubin", "--json"]).exits(0).json()["verdict"], "agree");
}

fn doubtful(desk: &Desk, name: &str) {
    desk.write("doubtful.cu", include_str!("fixtures/doubtful.cu"));
    desk.build("doubtful.cu", name, &["-cubin", SM_89]);
}

/// The verdict on one kernel of original.cubin, with this launch file.
fn verdict(desk: &Desk, kernel: &str, launch: Value, more: &[&str]) -> Value {
    desk.write("launch.json", launch.to_string());
    let arguments = ["verify", "original.cubin", "--json", "--launch", "launch.json", "--kernel", kernel];
    desk.redden(&[&arguments, more].concat()).json()["verdict"].take()
}

#[test]
fn stores_that_change_nothing_show_nothing() {
    let desk = Desk::new();
    doubtful(&desk, "original.cubin");
    let said = desk.redden(&["verify", "original.cubin", "--kernel", "idle"]).exits(3).stdout();
    assert_holds(&said, &["only what is there already"]);
}

#[test]
fn the_order_of_a_matrix_products_sums_makes_no_difference() {
    let desk = Desk::new();
    doubtful(&desk, "original.cubin");
    let with = |a: &[f32], b: &[f32]| {
        let factor = |values| json!({"type": "bf16", "values": values, "count": 256});
        verdict(&desk, "product", json!({"block": [32], "parameters": [null, factor(a), factor(b)]}), &[])
    };
    assert_eq!(with(&[1.5, -0.3, 7.0], &[0.1, 2.0]), "agree");
    // Each row of the first factor is 1.0, or has large terms that overflow or cancel.
    let huge = [2e19, 2e19, 1.0, 1.0, -2e19, -2e19, 1.0, 1.0, -2e19, -2e19, 1.0, 1.0, 2e19, 2e19, 1.0, 1.0];
    assert_eq!(with(&huge, &[2e19]), "inconclusive");
    let cancelling = [4096.0, -4096.0].map(|large| [large, 0.0013, 1.0, 1.0, 0.0013, 0.3, 1.0, 1.0]);
    assert_eq!(with(&cancelling.concat(), &[1.01]), "agree");
}

#[test]
fn matrix_products_keep_denormals_in_a_kernel_that_flushes() {
    let desk = Desk::new();
    desk.write("doubtful.cu", include_str!("fixtures/doubtful.cu"));
    for (factor, sum, a) in [("bf16", 0.0, 1e-40), ("f16", 1e-39, 0.0)] {
        let define = format!("-DFACTOR=\"{factor}\"");
        desk.build("doubtful.cu", "original.cubin", &["-cubin", SM_89, "-ftz=true", &define]);
        let all = |kind: &str, value: f64| json!({"type": kind, "values": [value], "count": 256});
        let launch =
            json!({"block": [32], "parameters": [all("f32", sum), all(factor, a), all(factor, 2.0)]});
        assert_eq!(verdict(&desk, "tiny_products", launch.clone(), &["--target", "gfx1201"]), "agree");
        // RDNA3's matrix unit flushes bfloat16 in any mode, and that must not pass unseen.
        let on_rdna3 = if factor == "bf16" { "differ" } else { "agree" };
        assert_eq!(verdict(&desk, "tiny_products", launch, &[]), on_rdna3);
    }
}

#[test]
fn a_product_may_overflow_in_one_build_and_be_fused_in_another() {
    let desk = Desk::new();
    doubtful(&desk, "fused.cubin");
    desk.build("doubtful.cu", "apart.cubin", &["-cubin", SM_89, "--fmad=false"]);
    for [original, other] in [["fused.cubin", "apart.cubin"], ["apart.cubin", "fused.cubin"]] {
        desk.write("original.cubin", desk.read(original));
        desk.redden(&["translate", other, "--kernel", "determinant", "-o", "other.hsaco"]).exits(0);
        for (scale, expected) in [(1.0, "agree"), (1e30, "inconclusive")] {
            let matrices = json!({"type": "f32", "values": [scale, 0.3 * scale], "count": 128});
            let launch = json!({"block": [32], "parameters": [null, matrices]});
            assert_eq!(verdict(&desk, "determinant", launch, &["--candidate", "other.hsaco"]), expected);
        }
    }
}

#[test]
fn a_barriers_count_suggests_the_block() {
    let desk = Desk::new();
    doubtful(&desk, "original.cubin");
    assert_eq!(verdict(&desk, "handover", json!({}), &[]), "agree");
    assert_ne!(verdict(&desk, "handover", json!({"block": [64]}), &[]), "differ");
}

#[test]
fn hipccs_build_of_the_same_source_does_not_differ() {
    let desk = Desk::new();
    desk.write("rebuilt.cu", include_str!("fixtures/rebuilt.cu"));
    desk.build("rebuilt.cu", "original.cubin", &["-cubin", SM_89]);
    let native =
        ["-x", "hip", "-include", "hip/hip_runtime.h", "--cuda-device-only", "-O3", "-S", "rebuilt.cu"];
    desk.tool(HIPCC, &[&native[..], &["-o", "native.s"]].concat());
    desk.redden(&["verify", "original.cubin", "--candidate", "native.s"]).exits(0);
    let all = |value: f32| json!({"type": "f32", "values": [value], "count": 32});
    let denormals = json!({"block": [32], "parameters": [all(3e-38), all(-2.5e-38)]});
    assert_eq!(verdict(&desk, "total", denormals, &["--candidate", "native.s"]), "agree");
}

/// Builds clang's right or wrong answer to the source, and gives each kernel's report on a seed.
fn answered(source: &str, define: &str) -> impl Fn(u32) -> Vec<Value> + use<> {
    let desk = Desk::new();
    desk.write("source.cu", source);
    desk.build("source.cu", "original.cubin", &["-cubin", SM_89]);
    let hip = ["-include", "hip/hip_runtime.h", "-D__syncwarp=__builtin_amdgcn_wave_barrier", "-x", "hip"];
    let rest = ["-w", "-O3", "--cuda-device-only", "-c", define, "source.cu", "-o", "candidate"];
    desk.tool(HIPCC, &[&hip[..], &rest].concat());
    move |seed| {
        let seed = format!("--seed={seed}");
        let report =
            desk.redden(&["verify", "original.cubin", "--candidate", "candidate", &seed, "--json"]).json();
        report["kernels"].as_array().unwrap().clone()
    }
}

#[test]
fn narrow_indices_mixed_axes_lost_updates_and_stray_reads_are_caught_on_every_seed() {
    for (define, verdict) in [("-DRIGHT", "agree"), ("-DWRONG", "differ")] {
        let kernels = answered(include_str!("fixtures/rewarded.cu"), define);
        for (seed, kernels) in (0..5).map(|seed| (seed, kernels(seed))) {
            assert_eq!(kernels.len(), 13);
            kernels
                .iter()
                .for_each(|kernel| assert_eq!(kernel["verdict"], verdict, "seed {seed}: {kernel:#}"));
        }
    }
}

#[test]
fn what_is_open_excuses_only_its_own_words() {
    let source = include_str!("fixtures/excused.cu");
    let wrong = answered(source, "-DWRONG")(0);
    assert_eq!(wrong.len(), 19);
    wrong.iter().for_each(|kernel| assert_eq!(kernel["verdict"], "differ", "{kernel:#}"));
    for kernel in answered(source, "-DRIGHT")(0) {
        let name = kernel["name"].as_str().unwrap();
        assert_eq!(
            kernel["verdict"],
            if name.starts_with("racing") { "inconclusive" } else { "agree" },
            "{kernel:#}"
        );
        if name == "timed" {
            assert_eq!(
                (&kernel["stores"], &kernel["set_aside"]),
                (&json!({"reached": 1, "total": 2}), &json!(1))
            );
            assert_holds(kernel["reason"].as_str().unwrap(), &["set aside", "reads a clock"]);
        }
    }
}
