//! The rules for C++, on small texts.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use redden_port::{Platform, Rule, port_text};

fn port(name: &str, text: &str, to: Platform) -> (String, Vec<Rule>) {
    let ported = port_text(Path::new(name), text.as_bytes(), to);
    let again = port_text(&ported.name, &ported.text, to);
    assert_eq!(
        String::from_utf8_lossy(&again.text),
        String::from_utf8_lossy(&ported.text),
        "a second port changed it"
    );
    let text = String::from_utf8(ported.text).unwrap().replace("#include \"redden_hip.h\"\n", "");
    let text = text.replace("#include \"redden_cuda.h\"\n", "");
    (text, ported.diagnostics.iter().map(|diagnostic| diagnostic.rule).collect())
}

#[test]
fn code_changes_and_everything_else_stays() {
    let cases = [
        (
            "puts(\"cudaFree\"); /* cudaFree */ cudaFree(R\"(cudaFree)\"); // cudaFree",
            "puts(\"cudaFree\"); /* cudaFree */ hipFree(R\"(cudaFree)\"); // cudaFree",
        ),
        (
            "#if A\ncudaFree(a);\n#else\ncudaFree(b);\n#endif",
            "#if A\nhipFree(a);\n#else\nhipFree(b);\n#endif",
        ),
        (
            "struct S { int cudaFree; }; void f(S s) { s.cudaFree = cudaFree(0); }",
            "struct S { int cudaFree; }; void f(S s) { s.cudaFree = hipFree(0); }",
        ),
        (
            "void f() { cudaError_t cudaError = cudaSuccess; g(cudaError); }",
            "void f() { hipError_t cudaError = hipSuccess; g(cudaError); }",
        ),
        (
            "struct cuComplex { float r; }; cuComplex z; int cudaMine;",
            "struct cuComplex { float r; }; cuComplex z; int cudaMine;",
        ),
        (
            "#if __CUDA_ARCH__ >= 700 && CUDART_VERSION > 9000\n#endif",
            "#if REDDEN_CUDA_ARCH >= 700 && REDDEN_CUDA_VERSION > 9000\n#endif",
        ),
        ("__global__ void __launch_bounds__(64, 2) k();", "__global__ void REDDEN_LAUNCH_BOUNDS(64, 2) k();"),
        (
            "void f() { a::k<A<B>> << <1, 2>> >(x); cudaThreadSynchronize(); }",
            "void f() { a::k<A<B>> <<<1, 2>>>(x); hipDeviceSynchronize(); }",
        ),
        (
            "#include <cub/cub.cuh>\ncub::Sum s; thrust::cuda::par;",
            "#include <hipcub/hipcub.hpp>\nhipcub::Sum s; thrust::hip::par;",
        ),
        (
            "#include <cublas_v2.h>",
            "#define HIPBLAS_V2 1\n#define HIPBLAS_USE_HIP_HALF 1\n#include <hipblas/hipblas.h>",
        ),
        (
            "#include <cuda/std/limits>\ncuda::std::numeric_limits<int> n;",
            "#include <limits>\nstd::numeric_limits<int> n;",
        ),
        ("struct cudaArray* a; CUstream_st* s;", "struct hipArray* a; ihipStream_t* s;"),
        ("extern \"C\"__global__ void k();", "extern \"C\" __global__ void k();"),
        ("void f() { asm(\"rdtsc\" : \"=a\"(t)); }", "void f() { asm(\"rdtsc\" : \"=a\"(t)); }"),
        ("__device__ void f() { asm(\"\" : \"+f\"(x)); }", "__device__ void f() { asm(\"\" : \"+v\"(x)); }"),
        (
            "cudaMemsetParams p = {d, 0, 7, 4, 9, 1};",
            "hipMemsetParams p = redden::MemsetParams{d, 0, 7, 4, 9, 1};",
        ),
        (
            "#ifdef __HIP_PLATFORM_AMD__\nhipFree(0);\n#else\ncudaFree(0);\n#endif",
            "#ifdef __HIP_PLATFORM_AMD__\nhipFree(0);\n#else\ncudaFree(0);\n#endif",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(port("a.cuh", before, Platform::Hip), (after.into(), vec![]));
    }
}

#[test]
fn what_changes_its_meaning_is_reported() {
    let cases = [
        ("#include <cudnn.h>", Rule::NoCounterpart),
        ("__global__ void f() { g<<<1, 1>>>(); }", Rule::NoCounterpart),
        ("surf2Dwrite(v, s, x, y, cudaBoundaryModeTrap);", Rule::Arguments),
        ("#include <cuda/barrier>", Rule::NoCounterpart),
        ("__device__ void f() { asm(\"wgmma.fence.sync.aligned;\"); }", Rule::InlineAssembly),
        (
            "__device__ void f() { asm(\"addc.u32 %0, %1, 0;\" : \"=r\"(a) : \"r\"(b)); }",
            Rule::InlineAssembly,
        ),
        ("__device__ void f() { while (atomicCAS(lock, 0, 1)); }", Rule::Lockstep),
        (
            "__device__ void f() { if (lane < 9) a = __shfl_sync(M, a, 9); else b = __shfl_sync(M, b, 0); }",
            Rule::Lockstep,
        ),
        ("bool f(cudaDeviceProp p) { return p.major >= 8; }", Rule::ComputeCapability),
        ("auto f = dlsym(library, \"cuInit\");", Rule::RunTimeCode),
        ("#define CALL(name) cuda##name()", Rule::TokenPasting),
        ("void check(cudaError_t e) {} void check(CUresult e) {}", Rule::Collision),
        ("void f(int hipFree) { cudaFree(0); }", Rule::Collision),
    ];
    for (text, rule) in cases {
        assert_eq!(port("a.cuh", text, Platform::Hip).1, [rule], "{text}");
    }
    for safe in [
        "__device__ void f() { if (threadIdx.x == 0) { while (atomicCAS(lock, 0, 1)); } }",
        "__device__ void f() { while (!*flag) {} // redden: checked\n}",
        "#if 0\n#include <cudnn.h>\n#endif",
    ] {
        assert_eq!(port("a.cuh", safe, Platform::Hip).1, [], "{safe}");
    }
}

#[test]
fn statuses_that_cuda_13_dropped_come_from_the_header() {
    let ported = port_text(
        Path::new("a.cpp"),
        b"#include <hipfft/hipfft.h>\nint a = HIPFFT_PARSE_ERROR;",
        Platform::Cuda,
    );
    assert!(String::from_utf8_lossy(&ported.text).contains("#include \"redden_cuda.h\""));
}

#[test]
fn hip_goes_to_cuda() {
    let cases = [
        (
            "hipLaunchKernelGGL(k<A, B>, dim3(1, 2), 64, 0, s, x, y);",
            "k<A, B><<<dim3(1, 2), 64, 0, s>>>(x, y);",
        ),
        ("hipLaunchKernelGGL(HIP_KERNEL_NAME(k<A, B>), 1, 1, 0, 0);", "k<A, B><<<1, 1, 0, 0>>>();"),
        (
            "hipHostMalloc(&p, n, hipHostMallocMapped); int i = hipThreadIdx_x;",
            "cudaHostAlloc(&p, n, cudaHostAllocMapped); int i = threadIdx.x;",
        ),
        (
            "int f(hipDeviceProp_t& p, Mine q) { return p.clockRate + q.clockRate; }",
            "int f(cudaDeviceProp& p, Mine q) { return redden_attribute(&p, cudaDevAttrClockRate) + q.clockRate; }",
        ),
        ("f<std::array{1, 2}>(std::array{3});", "f<std::to_array({1, 2})>(std::array{3});"),
        ("HIP_DYNAMIC_SHARED(float, tile)", "extern __shared__ float tile[];"),
    ];
    for (before, after) in cases {
        assert_eq!(port("a.hip", before, Platform::Cuda), (after.into(), vec![]));
    }
    let kernel = |steps: &str| {
        port("a.hip", &format!("__global__ void k() {{ __shared__ int s[64]; {steps} }}"), Platform::Cuda)
    };
    for unfenced in [
        "for (int i = 16; i; i /= 2) { if (t < i) s[t] += s[t + i]; }",
        "each([&](int i) { if (t < i) s[t] = max(s[t], s[t + i]); });",
        "if (t < 2) { s[t] += s[t + 2]; } if (t < 1) s[t] += s[t + 1];",
    ] {
        let (text, rules) = kernel(unfenced);
        assert!(text.contains(", __syncwarp(__activemask());") && rules == [Rule::Lockstep], "{text}");
    }
    assert_eq!(kernel("for (int i = 16; i; i /= 2) { if (t < i) s[t] += s[t + i]; __syncthreads(); }").1, []);
    assert_eq!(port("a.hip", "#include <rocblas/rocblas.h>", Platform::Cuda).1, [Rule::NoCounterpart]);
    assert_eq!(
        port("a.hip", "hipsolverDgetrf_bufferSize(h, m, n, a, m, &size);", Platform::Cuda).1,
        [Rule::Behaviour]
    );
    assert_eq!(port("a.hip", "hipsolverDgetrf(h, m, n, a, m, work, size, p, info);", Platform::Cuda).1, []);
}

#[test]
fn encodings_and_line_ends_pass_through() {
    let port = |text: &[u8]| port_text(Path::new("a.cu"), text, Platform::Hip).text;
    assert_eq!(
        port(b"\xef\xbb\xbfcudaFree(0);\r\n"),
        b"\xef\xbb\xbf#include <hip/hip_runtime.h>\r\nhipFree(0);\r\n"
    );
    assert_eq!(port(b"// caf\xe9\n#include <cuda.h>\n"), b"// caf\xe9\n#include <hip/hip_runtime.h>\n");
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(
        port(&wide("\u{feff}#include <cuda.h> // \u{4e2d}")),
        wide("\u{feff}#include <hip/hip_runtime.h> // \u{4e2d}")
    );
    let deep = port_text(Path::new("a.cu"), &[b'('; 100_000], Platform::Hip);
    assert_eq!(deep.diagnostics[0].rule, Rule::Unreadable);
}

const PIECES: [&str; 44] = [
    "(",
    ")",
    "{",
    "}",
    "<",
    ">",
    "<<",
    ">>",
    ",",
    ";",
    ":",
    "::",
    "\n",
    "\"",
    "\\",
    "#",
    "##",
    "#include ",
    "#if ",
    "#else",
    "#endif",
    "#define ",
    "asm",
    "\"mov.b32 %0, {%1};\"",
    "\"=r\"",
    "\"0f\"",
    "\u{e9}",
    "cudaFree",
    "hipFree",
    "CUdeviceptr",
    "while",
    "if",
    "else",
    "__device__",
    "x",
    "1",
    "hipLaunchKernelGGL",
    "HIP_DYNAMIC_SHARED",
    "HIP_SYMBOL",
    "malloc",
    "cudaMemsetParams",
    "struct",
    "cub",
    "/*",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 3000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_ported_or_placed(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..24), spaced: bool) {
        let text = pieces.join(if spaced { " " } else { "" });
        for (name, to) in [("a.cu", Platform::Hip), ("a.hip", Platform::Cuda)] {
            let ported = port_text(Path::new(name), text.as_bytes(), to);
            prop_assert!(ported.diagnostics.iter().all(|diagnostic| diagnostic.line <= text.lines().count().max(1)));
        }
    }
}

#[test]
fn an_intrinsic_that_a_macro_completes_keeps_its_meaning() {
    let kernel = |argument: &str| {
        let text =
            format!("#define RN(f, x) f##_rn(x)\n__device__ int g(float x) {{ return RN({argument}, x); }}");
        let ported = port_text(Path::new("a.cu"), text.as_bytes(), Platform::Hip);
        String::from_utf8(ported.self_contained()).unwrap()
    };
    assert!(kernel("__float2int").contains("#define __float2int_rn "));
    assert!(!kernel("__mine").contains("// == "));
}

#[test]
fn mathematical_functions_keep_their_precision() {
    let is_served = |body: &str| {
        let text = format!("__device__ float g(float x) {{ {body} }}");
        let ported = port_text(Path::new("a.cu"), text.as_bytes(), Platform::Hip);
        String::from_utf8(ported.self_contained()).unwrap().contains("// == overloads")
    };
    for body in ["return pow(x, 2);", "return std::pow(x, 2);", "return ::rsqrt(x);", "return y0(x);"] {
        assert!(is_served(body), "{body}");
    }
    for body in ["return powf(x, 2);", "return mine::pow(x, 2);", "float y0 = x; return y0;"] {
        assert!(!is_served(body), "{body}");
    }
}

#[test]
fn an_overload_of_the_programs_own_does_not_hide_the_headers() {
    for (name, section) in [("pow", "overloads"), ("rsqrt", "overloads"), ("min", "minmax")] {
        let text =
            format!("__device__ V {name}(V v, V w);\n__device__ float g(float x) {{ return {name}(x, 2); }}");
        let ported = port_text(Path::new("a.cu"), text.as_bytes(), Platform::Hip);
        assert!(
            String::from_utf8(ported.self_contained()).unwrap().contains(&format!("// == {section}")),
            "{name}"
        );
    }
}

#[test]
fn a_change_of_precision_towards_cuda_is_reported() {
    let rules = |call: &str| {
        port("a.hip", &format!("__device__ float g(float x, int n) {{ return {call}; }}"), Platform::Cuda).1
    };
    for call in ["pow(x, 2)", "std::pow(x, n)", "rsqrt(x)"] {
        assert_eq!(rules(call), [Rule::Behaviour], "{call}");
    }
    for call in ["pow(x, 2.0f)", "rsqrtf(x)", "min(x, n)", "sincos(x, s, c)", "v.pow(2)"] {
        assert_eq!(rules(call), [], "{call}");
    }
}

/// What the body of a kernel becomes, and what is said about it.
fn in_kernel(body: &str) -> (String, Vec<Rule>) {
    let head = "__global__ void k(int* p, int n, float x, unsigned long long wide) { ";
    let (text, rules) = port("a.h", &format!("{head}{body} }}"), Platform::Hip);
    (text.strip_prefix(head).unwrap().strip_suffix(" }").unwrap().into(), rules)
}

#[test]
fn casts_and_shifts_are_clamped_unless_they_plainly_need_not_be() {
    let changed = [
        (
            "p[0] = (int)x + static_cast<unsigned>(x * 2);",
            "p[0] = REDDEN_CAST(int)x + REDDEN_CAST(unsigned)(x * 2);",
        ),
        ("long a = x, b = n;", "long a = REDDEN_CAST(long)(x), b = n;"),
        (
            "n = 1u << n + 1 & 7; wide >>= f(n);",
            "n = 1u << REDDEN_SHIFT(n + 1) & 7; wide >>= REDDEN_SHIFT(f(n));",
        ),
        (
            "n = p[0] >> n | p[1] << (32 - n);",
            "n = p[0] >> REDDEN_SHIFT(n) | p[1] << REDDEN_SHIFT((32 - n));",
        ),
        ("int a, b; if (n) a = 1; b = f(a);", "int a{}, b; if (n) a = 1; b = f(a);"),
    ];
    for (before, after) in changed {
        assert_eq!(in_kernel(before), (after.into(), vec![]));
    }
    let kept = [
        "wide = (size_t)n * (long)p[1] + (unsigned)threadIdx.x + sizeof(int) * 2;",
        "n = n << 3 | n >> (n & 31);",
        "n = p[0] >> n | p[0] << (32 - n);",
        "A<B<int>> a; f<A<int>>(a); void (*g)(int) = 0;",
    ];
    for text in kept {
        assert_eq!(in_kernel(text), (text.into(), vec![]));
    }
    let host = "void f(float x, int n) { std::cout << n << (int)x; }";
    assert_eq!(
        port("a.h", &format!("__device__ int d;\n{host}"), Platform::Hip).0,
        format!("__device__ int d;\n{host}")
    );
}

#[test]
fn locks_and_meetings_are_found_in_their_usual_forms() {
    let hanging = [
        "while (atomicCAS(p, 0, 1)) { __nanosleep(n); if (n < 99) n *= 2; }",
        "int old; do { old = atomicExch(p, 1); } while (old);",
        "for (;;) { if (atomicCAS(p, 0, 1) == 0) break; }",
        "if (threadIdx.x / 32) { *p = __any_sync(~0u, n); return; } p[1] = __any_sync(~0u, n);",
        "int v = p[threadIdx.x]; if (v) n = __shfl_sync(~0u, v, 0); else n = __shfl_sync(~0u, n, 1);",
    ];
    for body in hanging {
        assert_eq!(in_kernel(body).1, [Rule::Lockstep], "{body}");
    }
    let safe = [
        "int old = *p, seen; do { seen = old; old = atomicCAS(p, seen, seen + 1); } while (old != seen);",
        "while (atomicCAS(p + n, 0, 7)) n = (n + 1) % 64;",
        "bool done = false; while (!done) { if (!atomicCAS(p, 0, 1)) { p[1]++; atomicExch(p, 0); done = true; } }",
        "if (threadIdx.x == 0) while (atomicCAS(p, 0, 1)) {}",
        "if (blockIdx.x) n = __shfl_sync(~0u, n, 0); else n = __shfl_sync(~0u, n, 1);",
    ];
    for body in safe {
        assert_eq!(in_kernel(body).1, [], "{body}");
    }
}

#[test]
fn what_is_not_cudas_is_left_alone() {
    let texts = [
        "#ifdef USE_ROCM\nnamespace cub = hipcub;\n#define cudaStreamNonBlocking hipStreamNonBlocking\n#endif",
        "#if defined(__HIP_PLATFORM_AMD__)\ntypedef hipStream_t cudaStream_t;\n#endif",
        "#define cudaHostAlloc(p, n, flags) hipHostMalloc(p, n)\nvoid f() { cudaHostAlloc(0, 1, 2); }",
        "#ifdef __NVCC__\n#pragma nv_diag_suppress 20\n#endif",
        "void f() { asm(\"vadd.f32 q0, q1, q2\"); asm(\"th.vmv.v.x v8, zero\"); asm(\"fmla.4s v0, v1, v2\"); }",
    ];
    for text in texts {
        assert_eq!(port("a.h", text, Platform::Hip), (text.into(), vec![]));
    }
    let switched = "#ifndef USE_ROCM\n#include <cudnn.h>\n#endif";
    assert!(port_text(Path::new("a.h"), switched.as_bytes(), Platform::Hip).is_complete());
}

#[test]
fn nothing_of_cudas_is_left_without_an_error() {
    let cases = [
        ("#include <cudnn_ops.h>", "MIOpen"),
        ("#include <nvml.h>", "AMD SMI"),
        ("__device__ int f() { return printf(\"a\"); }", "its value"),
        ("#include <cuda_next.h>", "Replace"),
        ("void f() { cusparseNextYear(0); }", "Rewrite"),
        ("__device__ void f() { asm(\"exit;\"); }", "Write it"),
    ];
    for (text, advice) in cases {
        let ported = port_text(Path::new("a.cu"), text.as_bytes(), Platform::Hip);
        assert!(!ported.is_complete() && ported.diagnostics[0].advice.contains(advice), "{text}");
    }
    let own = "#define WHAT p, 0, 4\nvoid cublasCheck(int); void f() { cublasCheck(cudaMemset(WHAT)); }";
    assert_eq!(port("a.cpp", own, Platform::Hip).1, []);
}

#[test]
fn libraries_and_pytorch_get_their_names_on_rocm() {
    let cases = [
        (
            "#include <nccl.h>\n#include <nvToolsExt.h>\nnvtxRangeEnd(r);",
            "#include <rccl/rccl.h>\n#include <roctracer/roctx.h>\nroctxRangeStop(r);",
        ),
        (
            "cublasLtHandle_t h; cuFileRead(a, b, c, d, e);",
            "hipblasLtHandle_t h; hipFileRead(a, b, c, d, e);",
        ),
        (
            "CUpointer_attribute a; f(CUDA_ERROR_NOT_INITIALIZED);",
            "hipPointer_attribute a; f(hipErrorNotInitialized);",
        ),
        (
            "#include <ATen/cuda/CUDAContext.h>\nc10::cuda::CUDAGuard g; at::cuda::getDeviceProperties(0); C10_CUDA_KERNEL_LAUNCH_CHECK();",
            "#include <ATen/hip/HIPContext.h>\nc10::hip::HIPGuardMasqueradingAsCUDA g; at::cuda::getDeviceProperties(0); C10_HIP_CHECK(hipGetLastError());",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(port("a.cpp", before, Platform::Hip), (after.into(), vec![]));
    }
    let (text, _) =
        port("a.cpp", "#include <cublas.h>\nfloat f() { return cublasSdot(1, a, 1, b, 1); }", Platform::Hip);
    assert!(text.contains("redden::without_handle(hipblasSdot, 1, a, 1, b, 1)"), "{text}");
}
