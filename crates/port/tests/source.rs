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
