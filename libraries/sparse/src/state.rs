//! Handles, versions and the sizes of buffers.

use redden_library::Argument;
use redden_library::enums::{PointerMode, Property};
use redden_library::prelude::*;
use redden_library::table::Kind;

/// That of the headers from which the table was made.
const VERSION: [i32; 3] = [12, 7, 10];

/// The embedded provider uses no buffer, but programs take a size of zero for a failure.
pub const BUFFER_BYTES: usize = 16;

rows! { pub ROWS: Host, |call|
    ["cusparseCreate"] (handle: Out<Handle>) { open(call, handle) }
    ["cusparseDestroy"] (handle: Handle) { destroy::<Session>(handle) }
    ["cusparseSetStream"] (handle: Arc<Session>, stream: Handle) {
        handle.set_stream(stream);
        Ok(())
    }
    ["cusparseGetStream"] (handle: Arc<Session>, stream: Out<Handle>) { stream.set(handle.stream()) }
    ["cusparseSetPointerMode"] (handle: Arc<Session>, mode: PointerMode) {
        handle.set_device_scalars(mode == PointerMode::Device);
        Ok(())
    }
    ["cusparseGetPointerMode"] (handle: Arc<Session>, mode: Out<i32>) { mode.set(handle.has_device_scalars().into()) }
    ["cusparseGetVersion"] (_: (), number: Out<i32>) { number.set(1000 * VERSION[0] + 100 * VERSION[1] + VERSION[2]) }
    ["cusparseGetProperty"] (Property(part): Property, number: Out<i32>) { number.set(VERSION[part]) }
    ["cusparseGetErrorName", "cusparseGetErrorString"] (status: i64) -> &CStr { Ok(call.library.status_name(status)) }

    ["cusparseSpMV_bufferSize", "cusparseSpMM_bufferSize", "cusparseSDDMM_bufferSize", "cusparseSpSV_bufferSize",
     "cusparseSpSM_bufferSize", "cusparseSparseToDense_bufferSize", "cusparseDenseToSparse_bufferSize",
     "cusparseCsr2cscEx2_bufferSize", "cusparseXcoosort_bufferSizeExt", "cusparseXcsrsort_bufferSizeExt",
     "cusparseXcscsort_bufferSizeExt", "cusparse*csrgeam2_bufferSizeExt": SDCZ]
    (_: Arc<Session>) {
        let mut arguments = call.function.parameters.iter().zip(&call.words);
        let last = arguments.rfind(|(kind, _)| **kind == Kind::Pointer).map_or(0, |(_, &word)| word);
        // SAFETY: each of these has its result in its last pointer.
        let size = unsafe { Out::<usize>::take(last)? };
        size.set(BUFFER_BYTES).and_then(|()| prepare(call))
    }
    ["cusparseSpMV_preprocess", "cusparseSpMM_preprocess", "cusparseSDDMM_preprocess"]
    (_: Arc<Session>) { prepare(call) }
}

/// A step that only ROCm needs. If ROCm cannot do it, the CPU will do the work itself.
pub fn prepare(call: &Call) -> Result<()> {
    match call.forward() {
        Err(error) if error.status != Status::NOT_SUPPORTED => Err(error),
        _ => Ok(()),
    }
}
