//! Handles, versions, and copies.

use redden_device::{Rectangle, Rows};
use redden_library::enums::{PointerMode, Property};
use redden_library::prelude::*;
use redden_runtime::library::copy;

/// That of the headers from which the table was made.
pub fn version(call: &Call) -> [i32; 3] {
    match call.soname {
        11 => [11, 11, 3],
        12 => [12, 9, 1],
        _ => [13, 4, 3],
    }
}

fn hint(handle: &Session, name: &'static str, value: Out<i32>) -> Result<()> {
    value.set(handle.hint(name).unwrap_or(0) as i32)
}

fn set_hint(handle: &Session, name: &'static str, value: i64, is_valid: bool) -> Result<()> {
    invalid_unless(is_valid).map(|()| handle.set_hint(name, value))
}

/// `size` is the rows, the columns and the bytes of an element. Each side has its leading dimension.
fn copy_matrix(
    call: &Call,
    size: [i64; 3],
    from: (Address, i64),
    to: (Address, i64),
    stream: Option<Handle>,
) -> Result<()> {
    let [rows, columns, bytes] = size;
    invalid_unless(rows >= 0 && columns >= 0 && bytes > 0 && from.1 > 0 && to.1 > 0)?;
    // A vector with no gaps is one long column.
    let [rows, columns] =
        if from.1 == rows && to.1 == rows { [rows.saturating_mul(columns), 1] } else { [rows, columns] };
    let [from, to] =
        [from, to].map(|(address, leading)| (address, if columns == 1 { rows } else { leading }));
    let in_bytes =
        |elements: i64| elements.checked_mul(bytes).map(|bytes| bytes as usize).ok_or(Status::INVALID_VALUE);
    let side = |(address, leading): (Address, i64)| in_bytes(leading).map(|pitch| Rows { address, pitch });
    copy(
        call.runtime,
        side(to)?,
        side(from)?,
        Rectangle { width: in_bytes(rows)?, height: columns as usize },
        stream,
    )
}

rows! { pub ROWS: Host, |call|
    ["cublasCreate_v2"] (handle: Out<Handle>) { open(call, handle) }
    ["cublasDestroy_v2"] (handle: Handle) { destroy::<Session>(handle) }
    ["cublasSetStream_v2"] (handle: Arc<Session>, stream: Handle) {
        handle.set_stream(stream);
        Ok(())
    }
    ["cublasGetStream_v2"] (handle: Arc<Session>, stream: Out<Handle>) { stream.set(handle.stream()) }
    ["cublasSetPointerMode_v2"] (handle: Arc<Session>, mode: PointerMode) {
        handle.set_device_scalars(mode == PointerMode::Device);
        Ok(())
    }
    ["cublasGetPointerMode_v2"] (handle: Arc<Session>, mode: Out<i32>) { mode.set(handle.has_device_scalars().into()) }

    /// Every mode gives full precision.
    ["cublasSetMathMode"] (handle: Arc<Session>, mode: i64) { set_hint(&handle, "math", mode, (0..32).contains(&mode)) }
    ["cublasGetMathMode"] (handle: Arc<Session>, mode: Out<i32>) { hint(&handle, "math", mode) }
    ["cublasSetAtomicsMode"] (handle: Arc<Session>, mode: i64) { set_hint(&handle, "atomics", mode, matches!(mode, 0 | 1)) }
    ["cublasGetAtomicsMode"] (handle: Arc<Session>, mode: Out<i32>) { hint(&handle, "atomics", mode) }
    ["cublasSetSmCountTarget"] (handle: Arc<Session>, count: i64) { set_hint(&handle, "processors", count, count >= 0) }
    ["cublasGetSmCountTarget"] (handle: Arc<Session>, count: Out<i32>) { hint(&handle, "processors", count) }
    ["cublasSetEmulationStrategy"] (handle: Arc<Session>, way: i64) { set_hint(&handle, "emulation", way, (0..3).contains(&way)) }
    ["cublasGetEmulationStrategy"] (handle: Arc<Session>, way: Out<i32>) { hint(&handle, "emulation", way) }
    /// The workspace is not used.
    ["cublasSetWorkspace_v2"] (_: Arc<Session>, workspace: Address) { invalid_unless(workspace.is_multiple_of(256)) }
    /// Nothing is logged.
    ["cublasLoggerConfigure", "cublasSetLoggerCallback"] () { Ok(()) }

    ["cublasGetVersion_v2"] (_: (), number: Out<i32>) {
        let [major, minor, patch] = version(call);
        number.set(10000 * major + 100 * minor + patch)
    }
    ["cublasGetProperty"] (Property(part): Property, number: Out<i32>) { number.set(version(call)[part]) }
    ["cublasGetCudartVersion"] () -> i64 { Ok(1000 * i64::from(call.soname)) }
    ["cublasGetStatusName", "cublasGetStatusString"] (status: i64) -> &CStr { Ok(call.library.status_name(status)) }

    ["cublasSetVector", "cublasGetVector"] (n: i64, bytes: i64, x: Address, incx: i64, y: Address, incy: i64) {
        copy_matrix(call, [1, n, bytes], (x, incx), (y, incy), None)
    }
    ["cublasSetVectorAsync", "cublasGetVectorAsync"]
    (n: i64, bytes: i64, x: Address, incx: i64, y: Address, incy: i64, stream: Handle) {
        copy_matrix(call, [1, n, bytes], (x, incx), (y, incy), Some(stream))
    }
    ["cublasSetMatrix", "cublasGetMatrix"] (m: i64, n: i64, bytes: i64, a: Address, lda: i64, b: Address, ldb: i64) {
        copy_matrix(call, [m, n, bytes], (a, lda), (b, ldb), None)
    }
    ["cublasSetMatrixAsync", "cublasGetMatrixAsync"]
    (m: i64, n: i64, bytes: i64, a: Address, lda: i64, b: Address, ldb: i64, stream: Handle) {
        copy_matrix(call, [m, n, bytes], (a, lda), (b, ldb), Some(stream))
    }
}
