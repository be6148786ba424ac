//! `redden port` on files and trees. `tools/programs.py --ported` covers what ported programs compute.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Desk, HIPCC, SM_89, assert_holds};

const MAIN: &str = r#"#include <cstdio>
#include "twice.cuh"
__global__ void fill(int* out) { out[threadIdx.x] = twice(__shfl_sync(~0u, threadIdx.x, 21)); }
int main() {
  int *device, host = 0;
  cudaMalloc(&device, 128);
  fill<<<1, 32>>>(device);
  cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost);
  printf("cudaMemcpy gave %d\n", host);
}
"#;
const MAKEFILE: &str = "NVCC = nvcc\nNVCCFLAGS = -O1 -gencode arch=compute_89,code=sm_89 -Xcompiler -Wall,-fPIC -Iinclude\n\
                        app: src/main.cu\n\t$(NVCC) $(NVCCFLAGS) src/main.cu -o app\n";

fn project() -> Desk {
    let desk = Desk::new();
    for folder in ["p/src", "p/include", "p/build", "p/empty"] {
        fs::create_dir_all(desk.path(folder)).unwrap();
    }
    desk.write("p/src/main.cu", MAIN);
    desk.write("p/include/twice.cuh", "#pragma once\n__device__ inline int twice(int x) { return 2 * x; }\n");
    desk.write("p/Makefile", MAKEFILE);
    desk.write("p/data.bin", b"\0cudaMalloc\xff");
    fs::set_permissions(desk.path("p/data.bin"), fs::Permissions::from_mode(0o750)).unwrap();
    desk.write("p/.gitignore", "build/\n");
    desk.write("p/build/stale.cu", "cudaFree(0);\n");
    desk
}

/// Each file becomes the text beside it, which a second port leaves alone.
fn assert_ports_once(flags: &[&str], cases: &[(&str, &str, &str)]) {
    for &(name, before, after) in cases {
        let desk = Desk::new();
        desk.write(name, before);
        for _ in 0..2 {
            desk.redden(&[&["port", name, "--in-place"], flags].concat()).exits(0);
            assert_eq!(desk.text(name), after);
        }
    }
}

#[test]
fn a_tree_ports_whole_builds_and_runs_and_comes_back() {
    let desk = project();
    desk.redden(&["port", "p", "-o", "hip"]).exits(0);
    assert_eq!(desk.read("hip/data.bin"), desk.read("p/data.bin"));
    assert_eq!(desk.path("hip/data.bin").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(desk.path("hip/empty").is_dir() && !desk.path("hip/build").exists());
    assert_holds(
        &desk.text("hip/Makefile"),
        &["NVCC = hipcc\n", "-O1 --offload-arch=gfx1100 -Wall -fPIC -Iinclude\n"],
    );
    desk.tool("make", &["-C", "hip", concat!("NVCC=", env!("CARGO_MANIFEST_DIR"), "/tools/hipcc")]);
    let run = |program| desk.redden(&["run", "--device", "emulator", "--", program]).exits(0).stdout();
    assert_eq!(run("hip/app"), "cudaMemcpy gave 42\n");
    assert_eq!(desk.redden(&["port", "hip", "--diff"]).exits(0).stdout(), "");

    desk.redden(&["port", "hip", "--to", "cuda", "-o", "back"]).exits(0);
    desk.tool("nvcc", &[SM_89, "-Iback/include", "back/src/main.cu", "-o", "again"]);
    assert_eq!(run("./again"), "cudaMemcpy gave 42\n");
}

#[test]
fn the_patch_the_folder_and_the_port_in_place_are_the_same() {
    let desk = project();
    fs::remove_dir_all(desk.path("p/build")).unwrap();
    desk.tool("cp", &["-a", "p", "patched"]);
    desk.redden(&["port", "p", "-o", "hip"]).exits(0);
    desk.write("port.patch", desk.redden(&["port", "p", "--diff"]).exits(0).stdout());
    desk.tool("git", &["apply", "--directory=patched", "port.patch"]);
    desk.redden(&["port", "p", "--in-place"]).exits(0);
    for other in ["patched", "p"] {
        assert_eq!(desk.tool("diff", &["-r", "hip", other]), "");
    }
}

#[test]
fn a_file_takes_its_headers_along() {
    let desk = project();
    desk.write("p/src/twice.cuh", "cudaError_t twice();\n");
    let report = desk.redden(&["port", "p/src/main.cu", "-o", "hip", "--json"]).exits(0).json();
    assert_eq!(report["changed"][1]["to"], "twice.hip.h");
    assert_eq!(desk.text("hip/twice.hip.h"), "hipError_t twice();\n");
}

#[test]
fn what_cannot_be_ported_is_placed_in_every_format_and_nothing_is_overwritten() {
    let desk = project();
    desk.write("p/odd name.cu", "int main() {\n  cudaDeviceFlushGPUDirectRDMAWrites(0, 0);\n}\n");
    desk.redden(&["port", "p", "-o", "hip", "--sarif", "port.sarif"])
        .exits(1)
        .says(&["p/odd name.cu:2:3: error: HIP has no cudaDeviceFlushGPUDirectRDMAWrites [no-counterpart]"]);
    let sarif: serde_json::Value = serde_json::from_slice(&desk.read("port.sarif")).unwrap();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "p/odd%20name.cu");
    assert_eq!(place["region"]["startLine"], 2);

    desk.write("p/src/main.hip", "// mine\n");
    let report = desk.redden(&["port", "p/src", "--in-place", "--json"]).exits(1).json();
    assert_eq!(report["diagnostics"][0]["rule"], "collision");
    assert_eq!(desk.text("p/src/main.hip"), "// mine\n");

    desk.write("p/redden_hip.h", "// mine too\n");
    desk.write("p/new.cu", MAIN);
    desk.redden(&["port", "p", "--in-place"]).exits(1).says(&["redden_hip.h is in the way"]);
    assert_eq!(desk.text("p/new.cu"), MAIN);
    desk.redden(&["port", "p", "-o", "p"]).exits(1).says(&["--in-place"]);
    desk.redden(&["port", "p"]).exits(2);
}

#[test]
fn build_files_change_word_by_word() {
    let cases = [
        (
            "CMakeLists.txt",
            "project(CUDA LANGUAGES CXX CUDA) # CUDA\n",
            "project(CUDA LANGUAGES CXX HIP)\nadd_compile_definitions(__HIP_PLATFORM_AMD__) # CUDA\n",
        ),
        (
            "CMakeLists.txt",
            "set(CMAKE_CUDA_ARCHITECTURES 75 80-real)\n",
            "set(CMAKE_HIP_ARCHITECTURES gfx1100)\n",
        ),
        (
            "CMakeLists.txt",
            "find_package(CUDAToolkit 12.0 REQUIRED)\ntarget_link_libraries(app\n  CUDA::cublas)\nadd_executable(app a.cu)\n",
            "find_package(hip REQUIRED)\nfind_package(hipblas REQUIRED)\ntarget_link_libraries(app\n  roc::hipblas)\nadd_executable(app a.hip)\n",
        ),
        (
            "CMakeLists.txt",
            "target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)\n",
            "target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-gline-tables-only>)\n",
        ),
        (
            "Makefile",
            "%.o: %.cu # nvcc\n\t/usr/local/cuda-12.6/bin/nvcc -arch=sm_80 -arch sm_90 -Xptxas \"-v -O2\" -dc $<\n",
            "%.o: %.hip # nvcc\n\t/opt/rocm/bin/hipcc --offload-arch=gfx1100 -fgpu-rdc -c $<\n",
        ),
        (
            "Makefile",
            "LIBS+=-lcudart -L$(CUDA_HOME)/lib64\nO = $(S:.cu=.o)\n",
            "LIBS+=-lamdhip64 -L$(CUDA_HOME)/lib\nO = $(S:.hip=.o)\n",
        ),
        (
            "Makefile",
            "a:\n\tnvcc -t 4 -t=0 -Xcompiler -O3,-ffast-math,-g a.cu -lnccl\n\tnvfortran -cuda b.f90\n",
            "a:\n\thipcc -Xarch_host -O3 -Xarch_host -ffast-math -g a.hip -lrccl\n\tnvfortran -cuda b.f90\n",
        ),
        (
            "CMakeLists.txt",
            "target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-ffast-math>)\n",
            "target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:HIP>:SHELL:-Xarch_host\\ -ffast-math>)\n",
        ),
        (
            "setup.py",
            "CUDAExtension('a', ['a.cu'], {'nvcc': ['-O3', '-gencode', 'arch=compute_80,code=sm_80', '-lineinfo']}) # a.cu\n",
            "CUDAExtension('a', ['a.hip'], {'nvcc': ['-O3', '--offload-arch=gfx1100', '-gline-tables-only']}) # a.cu\n",
        ),
        (
            "build.sh",
            "echo nvcc a.cu\ncmake -G Ninja\n./configure --cuda\nnvcc -G -std c++17 a.cu\n",
            "echo nvcc a.cu\ncmake -G Ninja\n./configure --cuda\nhipcc -ggdb -std=c++17 a.hip\n",
        ),
    ];
    assert_ports_once(&[], &cases);
}

#[test]
fn towards_cuda_flags_follow_their_variables_and_a_build_for_both_changes_sides() {
    let cases = [
        (
            "Makefile",
            "CXX ?= hipcc\nW = -Wall -D__HIP_PLATFORM_AMD__\nALL = $(W) -fPIC\nC = -Wall\na:\n\t$(CXX) $(ALL) a.hip\n\tgcc $(C) b.c\n",
            "CXX ?= nvcc\nW = -Xcompiler=-Wall -D__HIP_PLATFORM_NVIDIA__\nALL = $(W) -Xcompiler=-fPIC\nC = -Wall\na:\n\t$(CXX) $(ALL) a.cu\n\tgcc $(C) b.c\n",
        ),
        ("a.sh", "hipcc -Xcompiler -Wall a.hip\n", "nvcc -Xcompiler -Wall a.cu\n"),
        (
            "Makefile",
            "GPU := HIP\nNAME := HIP\nifeq ($(GPU), CUDA)\nendif\n",
            "GPU := CUDA\nNAME := HIP\nifeq ($(GPU), CUDA)\nendif\n",
        ),
        (
            "CMakeLists.txt",
            "set(GPU \"HIP\" CACHE STRING \"\")\nenable_language(${GPU})\nif(GPU STREQUAL HIP)\nlink_libraries(roc::rocblas)\nendif()\nlink_libraries(roc::rocthrust)\n",
            "set(GPU \"CUDA\" CACHE STRING \"\")\nenable_language(${GPU})\nif(GPU STREQUAL HIP)\nlink_libraries(roc::rocblas)\nendif()\nlink_libraries(CUDA::cudart)\n",
        ),
    ];
    assert_ports_once(&["--to", "cuda"], &cases);
}

const FORMS: &str = r#"#include <cuda.h>
#include <cuda_runtime.h>
static const char* name(cudaError_t status) { return cudaGetErrorName(status); }
static const char* name(CUresult) { return "driver"; }
__device__ float table; // for --default-stream per-thread too
void calls(float* p, size_t n, cudaStream_t s, cudaArray_t a, cudaGraph_t g, cudaGraphNode_t* nodes, CUcontext* c) {
  name(cudaMallocPitch(&p, &n, 4, 4));
  name(cuCtxCreate(c, NULL, 0, 0));
  cudaMemcpyAsync(p, p, n, cudaMemcpyDefault);
  cudaMemcpy2DAsync(p, n, p, n, 1, 1, cudaMemcpyDefault);
  cudaMemcpy2DToArrayAsync(a, 0, 0, p, n, 1, 1, cudaMemcpyDefault);
  cudaMemcpy2DFromArrayAsync(p, n, a, 0, 0, 1, 1, cudaMemcpyDefault);
  cudaMemcpy2DArrayToArray(a, 0, 0, a, 0, 0, 1, 1);
  cudaMemcpy3DAsync((cudaMemcpy3DParms*)p);
  cudaMemsetAsync(p, 0, n);
  cudaMemset2DAsync(p, n, 0, 1, 1);
  cudaMemset3DAsync(cudaPitchedPtr{}, 0, cudaExtent{});
  cudaMemcpyToSymbol(table, p, 4);
  cudaMemcpyToSymbolAsync(table, p, 4);
  cudaMemcpyFromSymbolAsync(p, table, 4, 0, cudaMemcpyDefault);
  cudaMemAdvise(p, n, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeDevice, 0});
  cudaMemPrefetchAsync(p, n, cudaMemLocation{cudaMemLocationTypeHost, 0}, 0);
  cudaStreamCaptureStatus status;
  cudaStreamGetCaptureInfo(s, &status);
  cudaStreamGetCaptureInfo(s, &status, nullptr, &g, nullptr, nullptr, &n);
  cudaStreamUpdateCaptureDependencies(s, nodes, nullptr, 1, 0);
  cudaGraphGetEdges(g, nodes, nodes, nullptr, &n);
  cudaGraphAddDependencies(g, nodes, nodes, NULL, 1);
  cudaGraphRemoveDependencies(g, nodes, nodes, 0, 1);
  cudaGraphNodeGetDependencies(*nodes, nodes, nullptr, &n);
  cudaGraphNodeGetDependentNodes(*nodes, nodes, nullptr, &n);
  cudaGraphAddMemcpyNodeToSymbol(nodes, g, nodes, 0, table, p, 4, 0, cudaMemcpyDefault);
  cudaGraphAddMemcpyNodeFromSymbol(nodes, g, nodes, 0, p, table, 4, 0, cudaMemcpyDefault);
  cudaGraphInstantiateWithFlags((cudaGraphExec_t*)p, g);
}
"#;

#[test]
fn the_forms_of_calls_that_nvcc_takes_compile_with_either_default_stream() {
    let desk = Desk::new();
    desk.write("forms.cpp", FORMS);
    desk.tool("nvcc", &["-x", "cu", "-cuda", "forms.cpp"]);
    desk.redden(&["port", "forms.cpp", "--in-place"]).exits(0).says(&["[collision]"]);
    for streams in ["-DLEGACY", "-DHIP_API_PER_THREAD_DEFAULT_STREAM"] {
        desk.tool(HIPCC, &["-fsyntax-only", "-w", streams, "forms.cpp"]);
    }
}

/// The libraries' headers are not installed; `tools/port_names` takes their names from them.
#[test]
fn every_replacement_for_a_name_of_the_runtime_is_declared() {
    let tables = [
        include_str!("../../crates/port/names/to_hip/runtime.txt"),
        include_str!("../../crates/port/names/to_hip/rtc.txt"),
    ];
    let names = tables.iter().flat_map(|table| table.lines().skip(1)).filter_map(|row| row.split(' ').nth(1));
    let names = names.filter(|name| name.to_ascii_lowercase().contains("hip") && !name.contains('.'));
    // hipCUB's, hipFFT's, and a macro that the program defines.
    let elsewhere = ["HIPCUB_", "XtDesc", "PER_THREAD_DEFAULT"];
    let names = names.filter(|name| !elsewhere.iter().any(|part| name.contains(part)));
    let uses = Vec::from_iter(names.map(|name| format!("#ifndef {name}\nusing ::{name};\n#endif\n")));
    assert!(uses.len() > 1000);
    let headers = ["hip_runtime", "hip_complex", "hip_math_constants", "hip_gl_interop", "hiprtc"];
    let includes = headers.map(|header| format!("#include <hip/{header}.h>\n")).concat();
    let desk = Desk::new();
    desk.write("hip.cpp", format!("{includes}namespace all {{\n{}}}\n", uses.concat()));
    desk.tool(HIPCC, &["-fsyntax-only", "-w", "hip.cpp"]);
}

#[test]
fn an_output_folder_loses_only_what_redden_wrote_and_nobody_changed() {
    let desk = project();
    desk.redden(&["port", "p", "-o", "hip"]).exits(0);
    desk.write("p/src/main.cu", MAIN.replace("21", "20"));
    desk.redden(&["port", "p", "-o", "hip"]).exits(0);
    assert_holds(&desk.text("hip/src/main.hip"), &["20"]);

    desk.write("hip/src/main.hip", "// mended by hand\n");
    desk.write("p/data.bin", "newer");
    desk.redden(&["port", "p", "-o", "hip"]).exits(1).says(&["src/main.hip", "--force"]);
    assert_eq!(desk.text("hip/src/main.hip"), "// mended by hand\n");
    assert_ne!(desk.read("hip/data.bin"), b"newer");
    desk.redden(&["port", "p", "-o", "hip", "--force"]).exits(0);
    assert_holds(&desk.text("hip/src/main.hip"), &["hipMalloc"]);

    desk.write("p/u.h", "cudaError_t top;\n");
    desk.write("p/src/u.h", "cudaError_t below;\n");
    desk.redden(&["port", "p/u.h", "p/src/u.h", "-o", "p/src", "--force"]).exits(1).says(&["an input"]);
    desk.redden(&["port", "p/src/u.h", "-o", "other", "--sarif", "p/u.h"]).exits(1);
    assert_eq!([desk.text("p/u.h"), desk.text("p/src/u.h")], ["cudaError_t top;\n", "cudaError_t below;\n"]);
}

#[test]
fn what_git_tracks_is_ported_and_links_stay_links() {
    let desk = project();
    desk.write(".gitignore", "*\n");
    std::os::unix::fs::symlink("twice.cuh", desk.path("p/include/alias.cuh")).unwrap();
    desk.tool("git", &["init", "-q", "p"]);
    desk.tool("git", &["-C", "p", "add", "--force", "build/stale.cu"]);
    desk.redden(&["port", "p", "--in-place"]).exits(0);
    assert_holds(&desk.text("p/build/stale.hip"), &["hipFree"]);
    assert_holds(&desk.text("p/src/main.hip"), &["hipMalloc"]);
    assert_eq!(desk.path("p/include/alias.hip.h").read_link().unwrap().to_str(), Some("twice.hip.h"));
}

#[test]
fn with_its_names_kept_a_tree_still_builds() {
    let desk = project();
    desk.write("p/CMakeLists.txt", "add_executable(app src/main.cu)\n");
    desk.redden(&["port", "p", "--in-place", "--keep-names"]).exits(0);
    assert_holds(&desk.text("p/CMakeLists.txt"), &["(src/main.cu PROPERTIES LANGUAGE HIP)"]);
    desk.tool("make", &["-C", "p", &format!("NVCC={HIPCC}")]);
    assert_eq!(
        desk.redden(&["run", "--device", "emulator", "--", "p/app"]).exits(0).stdout(),
        "cudaMemcpy gave 42\n"
    );
}

const AWKWARD: &str = r#"#include <cuda.h>
#include <cuda_fp16.h>
#include "shared.h"
#ifdef __NVCC__
inline __host__ __device__ void operator+=(float2& a, float2 b) { a.x += b.x; a.y += b.y; }
#endif
__device__ float atomicMax(float* p, float v) { return __int_as_float(atomicMax((int*)p, __float_as_int(v))); }
__global__ void k(float2* p, cudaTextureObject_t t) { p[0] += tex1Dfetch<float2>(t, 0); atomicMax(&p->x, 1.f); }
struct CUctx_st* context;
#ifdef __cuda_cuda_h__
int start() { return CU_STREAM_WAIT_VALUE_GEQ + cudaGraphDebugDotFlagsKernelNodeParams; }
#endif
int main() {
  __half a = 1.5f, b = 2.0f;
  a += a * b;
  k<<<make_uint3(1, 1, 1), 1>>>(0, 0);
  return start() + (a < b);
}
"#;

#[test]
fn what_nvcc_and_the_hosts_compiler_build_still_builds() {
    let desk = Desk::new();
    fs::create_dir(desk.path("p")).unwrap();
    desk.write("p/gpu.cu", AWKWARD);
    desk.write("p/shared.h", "#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ < 12\n#error old\n#endif\n");
    desk.write("p/cpu.cpp", "#include \"shared.h\"\nstruct float2 { int own; };\n");
    desk.write("p/host.cpp", "#include <cuda_runtime.h>\nstatic_assert(alignof(double4) == 16, \"\");\n");
    desk.tool("nvcc", &["-cuda", "p/gpu.cu"]);
    desk.redden(&["port", "p", "-o", "hip"]).exits(0);
    desk.tool(HIPCC, &["-std=c++17", "-fsyntax-only", "-w", "hip/gpu.hip", "hip/host.cpp"]);
    desk.tool("g++", &["-fsyntax-only", "hip/cpu.cpp"]);
}

#[test]
fn a_check_finds_what_does_not_compile_and_what_computes_something_else() {
    let desk = project();
    let check = || desk.redden(&["port", "p", "--diff", "--check", "--hipcc", HIPCC]);
    check().exits(0);
    let differing = "\n__global__ void which(int* p) {\n#ifdef __HIP_PLATFORM_AMD__\n*p = 1;\n#else\n*p = 2;\n#endif\n}\n";
    desk.write("p/which.cu", differing);
    desk.write("p/odd.cu", "#ifdef __HIP_PLATFORM_AMD__\nnonsense;\n#endif\n");
    check().exits(1).says(&[
        "p/which.cu:2:1: error: the ported kernel",
        "[difference]",
        "p/odd.cu:1:1: error",
        "[compilation]",
    ]);
}

#[test]
fn a_port_in_place_that_is_killed_is_finished_by_the_next() {
    let desk = project();
    (0..500).for_each(|number| desk.write(&format!("p/src/part{number}.cu"), MAIN));
    fs::remove_dir_all(desk.path("p/build")).unwrap();
    desk.redden(&["port", "p", "-o", "hip"]).exits(0);
    let mut first = std::process::Command::new(env!("CARGO_BIN_EXE_redden"));
    let mut first = first.arg("port").arg(desk.path("p")).arg("--in-place").spawn().unwrap();
    while desk.path("p/src/main.cu").exists() && first.try_wait().unwrap().is_none() {}
    first.kill().and_then(|()| first.wait()).unwrap();
    desk.redden(&["port", "p", "--in-place"]).exits(0);
    assert_eq!(desk.tool("diff", &["-r", "hip", "p"]), "");
}

#[test]
fn flags_for_the_host_that_a_variable_hides_are_an_error() {
    let desk = Desk::new();
    desk.write("Makefile", "a:\n\tnvcc -Xcompiler $(HOST) a.cu\n");
    desk.redden(&["port", "Makefile", "--diff"]).exits(1).says(&["$(HOST) will reach kernels"]);
}
