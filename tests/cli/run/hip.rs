//! Programs built natively for HIP, against the real library. `tools/programs.py --ported` covers what they compute.

use super::{emulate, installed};
use crate::support::{Desk, Ran};

fn hipcc(desk: &Desk, arguments: &[&str]) {
    desk.tool(concat!(env!("CARGO_MANIFEST_DIR"), "/tools/hipcc"), &[&["-w", "-O1"], arguments].concat());
}

#[test]
fn device_libraries_reach_the_host() {
    let desk = Desk::new();
    desk.write("services.hip", include_str!("fixtures/services.hip"));
    // An RPATH wins over LD_LIBRARY_PATH.
    hipcc(&desk, &["services.hip", "-o", "services", "-Wl,--disable-new-dtags"]);
    let line = "x a text of more than seven words' worth, which takes several packets| 2.50 -1099511627776\n";
    let printed = format!("launched\n0: {line}1: {line}hipSuccess 100 {}\n", line.len() + 3);
    let borrowed = format!("hipSuccess {} 0\n", 100 + 2 * ((0..40).sum::<i32>() - 5 + 4999));
    for checks in [&["--stats", "stats.json"][..], &["--strict", "--seed", "3"]] {
        let run = |part| {
            desk.redden(&[&["run", "--device", "emulator"], checks, &["--", "./services", part]].concat())
                .exits(0)
        };
        assert_eq!(run("printf").stdout(), printed);
        assert_eq!(run("malloc").stdout(), borrowed);
        let failed = run("assert").says(&["services.hip:", "`threadIdx.x != limit' failed"]);
        assert_eq!(failed.stdout(), "hipErrorAssert 100 0\n");
        let strayed = run("stray").says(&["kernel _Z5strayPi", "outside every allocation"]);
        assert_eq!(strayed.stdout(), "hipErrorIllegalAddress 100 0\n");
        assert_eq!(run("textures").stdout(), "hipSuccess -1993 200\n");
        assert_eq!(run("grid").stdout(), "hipSuccess 290 0\n");
    }
    let stats: serde_json::Value = serde_json::from_slice(&desk.read("stats.json")).unwrap();
    assert_eq!(stats["kernels"][0]["name"], "_Z4meetPi");
    assert!(stats["wave_instructions"].as_u64().unwrap() > 40);
    desk.redden(&["run", "--device", "interpreter", "--", "./services", "grid"]).says(&["--device emulator"]);
}

#[test]
fn structures_agree_with_the_header_and_modules_load_in_every_form() {
    let desk = Desk::new();
    desk.write("structures.cpp", include_str!("fixtures/structures.cpp"));
    desk.write("add.hip", include_str!("fixtures/add.hip"));
    hipcc(&desk, &["structures.cpp", "-o", "structures"]);
    let chips = ["--offload-arch=gfx1100", "--offload-arch=gfx1151"];
    hipcc(
        &desk,
        &[&chips[..], &["--cuda-device-only", "--offload-compress", "add.hip", "-o", "packed"]].concat(),
    );
    hipcc(&desk, &["--cuda-device-only", "--no-gpu-bundle-output", "add.hip", "-o", "bare"]);
    assert!(desk.read("packed").starts_with(b"CCOB") && desk.read("bare").starts_with(b"\x7fELF"));

    for module in ["packed", "bare"] {
        let ran = emulate(&desk, &["./structures", module]).exits(0).says(&["hipCreateTextureObject"]);
        assert_eq!(ran.stdout(), "gfx1100 11.0 32 65536\n3069\n");
    }
    let on = |chip| {
        desk.redden(&["run", "--device", "emulator", "--target", chip, "--", "./structures", "packed"])
    };
    assert_eq!(on("gfx1151").exits(0).stdout(), "gfx1151 11.5 32 65536\n3069\n");
    on("gfx1102").exits(1).says(&["no code for gfx1102", "gfx1100, gfx1151", "--offload-arch=gfx1102"]);
    desk.write("cut", &desk.read("packed")[..200]);
    emulate(&desk, &["./structures", "cut"]).exits(1).says(&["cut: ", "damaged"]);
}

#[test]
fn a_program_is_served_by_the_release_that_it_was_linked_with() {
    let desk = Desk::new();
    desk.write("library.c", "int hipRuntimeGetVersion(int *version) { return *version = 0; }");
    desk.write("versions", "hip_4.2 { global: *; };");
    desk.write("main.c", "int hipRuntimeGetVersion(int *); int main() { int v; hipRuntimeGetVersion(&v); return v / 10000000; }");
    let linked_with = |major: u32| {
        let soname = format!("-Wl,-soname,libamdhip64.so.{major},--version-script=versions");
        desk.tool("cc", &["-shared", "library.c", &soname, "-o", "library.so"]);
        desk.tool("cc", &["main.c", "library.so", "-o", "main"]);
        emulate(&desk, &["./main"])
    };
    linked_with(6).exits(6);
    linked_with(7).exits(7);
    linked_with(5).exits(1).says(&["libamdhip64.so.5", "HIP 6 and 7"]);
}

#[test]
fn with_a_gpu_a_program_is_left_to_rocm() {
    let desk = Desk::new();
    desk.write("main.cpp", "#include <hip/hip_runtime_api.h>\nint main() { int v; hipRuntimeGetVersion(&v); return v / 100000; }");
    hipcc(&desk, &["main.cpp", "-o", "main"]);
    let mut automatic = desk.redden_command(&["run", "--", "./main"]);
    // 603 for the real HIP 6.3, less the multiples of 256.
    Ran::of(automatic.env("REDDEN_HIP_LIBRARY", installed("rocm/lib/libamdhip64.so"))).exits(603 % 256);
}

#[test]
fn a_translation_runs_only_with_the_block_that_its_kernel_requires() {
    let desk = Desk::new();
    desk.write(
        "fixed.ptx",
        ".version 8.0\n.target sm_89\n.address_size 64\n.entry fixed(.param .u64 out) .reqntid 64, 1, 1 {
           .reg .u64 %at; ld.param.u64 %at, [out]; st.global.u32 [%at], 7; ret;\n}\n",
    );
    desk.write(
        "host.cpp",
        r#"#include <hip/hip_runtime_api.h>
           #include <cstdio>
           #include <cstdlib>
           int main(int, char **words) {
             hipModule_t module; hipFunction_t fixed; int *out; void *arguments[] = {&out};
             hipHostMalloc(&out, 4), *out = 0;
             hipModuleLoad(&module, "fixed.hsaco"), hipModuleGetFunction(&fixed, module, "fixed");
             hipModuleLaunchKernel(fixed, 1, 1, 1, atoi(words[1]), 1, 1, 0, 0, arguments, 0);
             bool ran = hipDeviceSynchronize() == hipSuccess;
             printf("%d %d", ran, *out);
           }"#,
    );
    desk.tool("ptxas", &["-arch=sm_89", "fixed.ptx", "-o", "fixed.cubin"]);
    desk.redden(&["translate", "fixed.cubin"]).exits(0);
    hipcc(&desk, &["host.cpp", "-o", "host"]);
    assert_eq!(["64", "48"].map(|threads| emulate(&desk, &["./host", threads]).stdout()), ["1 7", "0 0"]);
    desk.write("launch.json", r#"{"block": [48]}"#);
    desk.redden(&["verify", "fixed.cubin", "--launch", "launch.json"])
        .exits(1)
        .says(&["requires", "[64, 1, 1]"]);
}
