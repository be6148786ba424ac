//! The libraries that programs link and seldom call. They load, and each function says that it is not supported.

use redden_library::prelude::*;

pub static LIBRARIES: [&Library; 7] = [&CUFILE, &CUPTI, &SPARSELT, &SOLVERMG, &NVJPEG, &NVSHMEM, &NVRTC];

/// Its reads and writes give a count of bytes, or minus one.
static CUFILE: Library = Library::new("cuFile", table!("cufile"), Statuses::all(5007), &[]).failing_with(-1);
static CUPTI: Library = Library::new("CUPTI", table!("cupti"), Statuses::all(27), &[&CUPTI_ROWS]);
static SPARSELT: Library =
    Library::new("cuSPARSELt", table!("sparselt"), Statuses::all(10), &[&SPARSELT_ROWS]);
static SOLVERMG: Library = Library::new("cuSOLVERMg", table!("solvermg"), Statuses::all(9), &[]);
static NVJPEG: Library = Library::new("nvJPEG", table!("nvjpeg"), Statuses::all(9), &[]);
static NVSHMEM: Library = Library::new("NVSHMEM", table!("nvshmem"), Statuses::all(3), &[]);
static NVRTC: Library = Library::new("NVRTC", table!("nvrtc"), Statuses::all(11), &[&NVRTC_ROWS]);

rows! { CUPTI_ROWS: Host, |call|
    ["cuptiGetResultString"] (status: i64, text: Out<u64>) { text.set(call.library.status_name(status).as_ptr() as u64) }
}

rows! { SPARSELT_ROWS: Host, |call|
    ["cusparseLtGetErrorString"] (status: i64) -> &CStr { Ok(call.library.status_name(status)) }
}

rows! { NVRTC_ROWS: Host, |call|
    ["nvrtcGetErrorString"] (status: i64) -> &CStr { Ok(call.library.status_name(status)) }
    /// This stand-in is loaded only where a program links NVRTC and it is not installed.
    ["nvrtcVersion", "nvrtcCreateProgram"] () {
        let remedy = "this needs NVIDIA's own NVRTC; install it, as with `pip install nvidia-cuda-nvrtc`";
        Err(Status::NOT_SUPPORTED.because(remedy).refusal())
    }
}
