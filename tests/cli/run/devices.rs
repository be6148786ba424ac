//! The choice of device, the HIP device on a stand-in library, ROCm's compiler, and `doctor`.

use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use super::{SQUARES, desk, desk_with_squares, installed};
use crate::support::{Desk, Ran, SM_89, assert_holds};

/// Runs redden where HIP reports these GPUs.
fn with_gpus(desk: &Desk, gpus: &str, arguments: &[&str]) -> Ran {
    Ran::of(&mut command_with_gpus(desk, gpus, arguments))
}

fn command_with_gpus(desk: &Desk, gpus: &str, arguments: &[&str]) -> Command {
    static LIBRARY: OnceLock<Vec<u8>> = OnceLock::new();
    let build = || {
        let engine = Path::new(env!("CARGO_BIN_EXE_redden")).with_file_name("deps/libredden_hip_stand_in.so");
        desk.write("hip.cpp", redden_hip_stand_in::HIP_SOURCE);
        let mut compile =
            desk.command("c++", &["-std=c++17", "-shared", "-fPIC", "-D__HIP_PLATFORM_AMD__", "hip.cpp"]);
        Ran::of(compile.arg(engine).arg("-isystem").arg(installed("hip-headers"))).exits(0);
        desk.read("a.out")
    };
    desk.write("libamdhip64.so", LIBRARY.get_or_init(build));
    let mut command = desk.redden_command(arguments);
    command.env("REDDEN_HIP_LIBRARY", desk.path("libamdhip64.so")).env("STAND_IN_GPUS", gpus);
    command
}

#[test]
fn auto_takes_a_gpu_in_silence_and_the_emulator_with_one_note() {
    let desk = desk_with_squares();
    let on_gpu = with_gpus(&desk, "gfx1101", &["run", "--stats", "-", "--", "./squares"]).exits(0);
    assert!(on_gpu.stdout().starts_with(SQUARES) && !on_gpu.stdout().contains("wave_instructions"));
    assert_eq!(on_gpu.stderr(), "");
    let emulated =
        with_gpus(&desk, "", &["run", "--", "./squares"]).exits(0).says(&["emulator", "no AMD GPU"]);
    assert_eq!((&*emulated.stdout(), emulated.stderr().lines().count()), (SQUARES, 1));
}

#[test]
fn a_gpu_that_redden_cannot_serve_is_refused_by_name() {
    let desk = desk_with_squares();
    let on = |gpu| with_gpus(&desk, gpu, &["run", "--device", "hip", "--", "./squares"]).exits(1);
    on("gfx90a:sramecc+:xnack-").says(&["gfx90a", "waves of 64"]);
    assert_holds(&on("gfx1010").says(&["gfx1010"]).stdout(), &["cudaErrorNoDevice"]);
}

#[test]
fn several_gpus_are_described_and_get_their_own_code() {
    let desk = desk();
    desk.build("two_gpus.cu", "program", &[SM_89]);
    let ran = with_gpus(&desk, "gfx1100 gfx906 gfx1151", &["run", "--", "./program"]).exits(0);
    let facts = "6 GiB, 42 units, 1000000 2002 2003 2004, at 5:6:7, integrated 0";
    assert_eq!(ran.stdout(), format!("Stand-in 0: {facts}\nStand-in 2: {facts}\ncudaSuccess 42\n"));
}

#[test]
fn a_graph_that_stays_the_same_hands_its_runs_of_kernels_to_hip() {
    let (desk, source) =
        (desk(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/runtime/graph_replays"));
    desk.tool("nvcc", &["-std=c++17", SM_89, &format!("{source}.cu"), "-o", "program"]);
    let mut command = command_with_gpus(&desk, "gfx1100", &["run", "--", "./program"]);
    let ran = Ran::of(command.env("STAND_IN_TELLS_GRAPHS", "1")).exits(0);
    assert_eq!(ran.stdout(), std::fs::read_to_string(format!("{source}.out")).unwrap());
    let sizes = [4, 3, 4, 3, 3, 3, 3, 3];
    assert_eq!(ran.stderr(), sizes.map(|kernels| format!("a graph of {kernels} kernels\n")).concat());
}

#[test]
fn recorded_programs_print_the_same_through_hip() {
    let (desk, recorded) = (desk(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs"));
    let runtime = [
        "streams_diamond",
        "memory_kinds",
        "pitched_boxes",
        "driver_memory_launch",
        "graph_capture_update",
        "stack_limit",
        "virtual_memory",
        "between_processes",
        "large_shared",
        "driver_references",
    ];
    for (folder, name) in
        runtime.map(|name| ("runtime", name)).into_iter().chain([("advanced", "host_atomics")])
    {
        let recorded = recorded.join(folder);
        desk.build(
            recorded.join(name).with_extension("cu").to_str().unwrap(),
            name,
            &[SM_89, "-w", "-lcuda"],
        );
        let mut command =
            command_with_gpus(&desk, "gfx1100", &["run", "--device", "hip", "--", &format!("./{name}")]);
        let ran = Ran::of(command.envs((name == "between_processes").then_some(("STAND_IN_SHARING", "1"))))
            .exits(0);
        assert_eq!(
            ran.stdout(),
            std::fs::read_to_string(recorded.join(name).with_extension("out")).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn hints_and_peers_reach_hip() {
    let desk = desk();
    let calls = "int main() { void* data; cudaMemLocation second = {cudaMemLocationTypeDevice, 1}, host = {cudaMemLocationTypeHost}; \
        return cudaMallocManaged(&data, 4096) || cudaMemPrefetchAsync(data, 512, host, 0) || \
        cudaMemAdvise(data, 256, cudaMemAdviseSetPreferredLocation, second) || cudaDeviceEnablePeerAccess(1, 0); }";
    desk.write("hints.cu", calls);
    desk.build("hints.cu", "hints", &[SM_89]);
    let mut command = command_with_gpus(&desk, "gfx1100 gfx1101", &["run", "--", "./hints"]);
    let told = Ran::of(command.env("STAND_IN_TELL", "1")).exits(0).stdout();
    assert_eq!(told, "prefetch 512 to -1\nadvice 3 for 256 on 1\n0 reaches 1\n");
}

#[test]
fn the_self_test_passes_on_each_device() {
    let desk = desk();
    // LLVM's faults differ from one generation to the next.
    let gpus = ["gfx1030", "gfx1100", "gfx1201"].map(|gpu| ("hip", gpu));
    for (device, gpu) in [("emulator", "gfx1100"), ("interpreter", "gfx1100")].into_iter().chain(gpus) {
        let report =
            with_gpus(&desk, gpu, &["doctor", "--self-test", "--strict", "--device", device]).exits(0);
        assert_eq!(
            report.stdout().matches("words are right").count(),
            redden_compiler::qualification::CASES.len()
        );
        assert_holds(&report.stdout(), &["right in managed and in mapped memory", "blocks met"]);
    }
}

#[test]
fn the_real_hip_has_every_function_that_redden_asks_for() {
    let desk = desk();
    let mut doctor = desk.redden_command(&["doctor", "--device", "hip"]);
    let report =
        Ran::of(doctor.env("ROCM_PATH", installed("rocm")).env("HIP_VISIBLE_DEVICES", "-1")).exits(1);
    assert_holds(&report.stdout(), &["HIP finds no AMD GPU"]);
}

#[test]
fn doctor_fails_without_a_compiler() {
    let report = Ran::of(desk().redden_command(&["doctor"]).env("REDDEN_CLANG", "/absent")).exits(1);
    assert_holds(&report.stdout(), &["FAIL  compiler", "REDDEN_CLANG names /absent"]);
}

#[test]
fn a_kernel_may_wait_for_the_host_on_the_strict_emulator() {
    let desk = desk();
    desk.write("late_host.cu", include_str!("fixtures/late_host.cu"));
    desk.build("late_host.cu", "program", &[SM_89]);
    let mut run = desk.redden_command(&["run", "--device", "emulator", "--strict", "--", "./program"]);
    assert_eq!(Ran::of(&mut run).exits(0).stdout(), "cudaSuccess 7\n");
}

fn desk_with_limits() -> Desk {
    static PROGRAM: OnceLock<Vec<u8>> = OnceLock::new();
    let desk = desk();
    desk.write("limits.cu", include_str!("fixtures/limits.cu"));
    desk.write("other.cu", "__device__ int seven = 7; __global__ void copy_seven(int* to) { *to = seven; }");
    desk.write("built", PROGRAM.get_or_init(|| desk.build("limits.cu", "built", &[SM_89, "other.cu"])));
    desk.tool("install", &["built", "limits"]);
    desk
}

#[test]
fn a_gpu_without_cooperative_launches_says_so_and_goes_on() {
    let desk = desk_with_limits();
    let without = |words| {
        Ran::of(command_with_gpus(&desk, "gfx1100", words).env("STAND_IN_NO_COOPERATIVE", "1")).exits(0)
    };
    let words = ["run", "--", "./limits", "cooperative"];
    assert_eq!(with_gpus(&desk, "gfx1100", &words).exits(0).stdout(), "1 cudaSuccess cudaSuccess\n");
    assert_eq!(
        without(&words).says(&["cooperative launch"]).stdout(),
        "0 cudaErrorNotSupported cudaSuccess\n"
    );
    assert_holds(&without(&["doctor", "--self-test"]).stdout(), &["the driver lacks it"]);
}

#[test]
fn nothing_of_reddens_waits_for_a_kernel_that_waits_for_the_host() {
    let desk = desk_with_limits();
    let beside = with_gpus(&desk, "gfx1100", &["run", "--", "./limits", "beside"]).exits(0);
    assert_eq!(beside.stdout(), "kernel 0\nhost 0\nkernel 1\nhost 1\ncudaSuccess 7\n");
    for device in ["emulator", "interpreter"] {
        assert_eq!(
            desk.redden(&["run", "--device", device, "--", "./limits", "behind"]).exits(0).stdout(),
            "cudaSuccess 7\n"
        );
    }
}

#[test]
fn a_grid_too_wide_for_one_dispatch_takes_several() {
    let ran = with_gpus(&desk_with_limits(), "gfx1100", &["run", "--", "./limits", "wide"]).exits(0);
    // 1024 threads leave room for 2^22 - 1 blocks, so the third dispatch has the last five.
    assert_eq!(ran.stdout(), "cudaSuccess: 8388611 blocks, the last is 8388610, 5 of the last five ran\n");
}

#[test]
fn the_full_self_test_compares_times_and_reports() {
    let desk = desk();
    let full = ["doctor", "--self-test", "--full"];
    let printed = with_gpus(&desk, "gfx1201", &full).exits(0).says(&["redden-report.txt"]).stdout();
    assert!(printed.matches("4096 results are the emulator's").count() > 70, "{printed}");
    assert_holds(&printed, &["microseconds each", "GB/s", "GFLOP/s in halves"]);
    assert!(desk.read("redden-report.txt").ends_with(printed.as_bytes()));

    // NVIDIA's tensor cores round otherwise, and all else is the same.
    let printed = desk
        .redden(&[&full[..], &["--device", "interpreter", "--target", "gfx1030"]].concat())
        .exits(1)
        .stdout();
    let failed = printed.lines().filter_map(|line| line.strip_prefix("FAIL")?.split_whitespace().next());
    assert_eq!(Vec::from_iter(failed), ["mma_bf16", "mma_e4m3", "mma_e5m2", "mma_f16", "mma_f16_near_one"]);
    assert_holds(&printed, &["and on the emulator"]);

    desk.write("notes", "mine");
    desk.redden(&[&full[..], &["--report", "notes"]].concat()).exits(1).says(&["is no report"]);
    assert_eq!(desk.read("notes"), b"mine");
}

#[test]
fn hip_is_found_among_python_packages() {
    let desk = desk_with_squares();
    let mut command = command_with_gpus(&desk, "gfx1032", &["run", "--device", "hip", "--", "./squares"]);
    let folder = desk.path("venv/lib/python3.12/site-packages/_rocm_sdk_core/lib");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::rename(desk.path("libamdhip64.so"), folder.join("libamdhip64.so.7")).unwrap();
    command.env_remove("REDDEN_HIP_LIBRARY").env("VIRTUAL_ENV", desk.path("venv"));
    assert_eq!(Ran::of(&mut command).exits(0).stdout(), SQUARES);
}

#[test]
fn a_fault_that_hip_survives_is_not_passed_over() {
    let desk = desk();
    desk.write(
        "stray.cu",
        "__global__ void stray(int* at) { *at = 1; }
         int main() { stray<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); }",
    );
    desk.tool("nvcc", &[SM_89, "stray.cu", "-o", "stray"]);
    // A bad access, and two failures whose codes other calls give for harmless reasons.
    for code in ["700", "701", "1"] {
        let mut command = command_with_gpus(&desk, "gfx1100", &["run", "--", "./stray"]);
        Ran::of(command.env("STAND_IN_FAULT", code)).exits(1).says(&["will not serve this process again"]);
    }
}

#[test]
fn only_rdna3_needs_an_option_for_exact_sums_of_small_integers() {
    let desk = desk();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/advanced/mma_ldmatrix_stages.cu");
    desk.tool("nvcc", &[SM_89, source.to_str().unwrap(), "-o", "sums"]);
    let recorded = std::fs::read_to_string(source.with_extension("out")).unwrap();
    let is_exact = |options: &[&str]| {
        desk.redden(&[&["run", "--device", "emulator"], options, &["./sums"]].concat()).exits(0).stdout()
            == recorded
    };
    assert!(!is_exact(&[]) && is_exact(&["--exact-matrices"]) && is_exact(&["--target", "gfx1201"]));
}
