//! Handles, and the options of the iterative routines.

use std::sync::OnceLock;

use redden_library::enums::Property;
use redden_library::prelude::*;
use redden_library::rocm::Twin;

use crate::LIBRARY;

/// An object whose settings matter only to ROCm: the embedded routines are direct, and always sort.
pub struct Options {
    functions: [&'static str; 2],
    twin: OnceLock<Result<Arc<Twin>>>,
}

impl Options {
    const GENERAL: [&str; 2] = ["cusolverDnCreateParams", "cusolverDnDestroyParams"];
    const OF_EIGENVALUES: [&str; 2] = ["cusolverDnCreateSyevjInfo", "cusolverDnDestroySyevjInfo"];
    const OF_SINGULAR_VALUES: [&str; 2] = ["cusolverDnCreateGesvdjInfo", "cusolverDnDestroyGesvdjInfo"];

    fn new(functions: [&'static str; 2]) -> Self {
        Self { functions, twin: OnceLock::new() }
    }
}

impl Object for Options {
    fn twin(&self) -> Result<Option<Arc<Twin>>> {
        // SAFETY: these functions take only the object.
        self.twin
            .get_or_init(|| unsafe { Twin::forwarded(&LIBRARY, self.functions, &[]) }.map(Arc::new))
            .clone()
            .map(Some)
    }
}

/// The call with options in its second argument, which may be null for cuSOLVER but not for hipSOLVER.
pub fn with_options(call: &Call) -> Call {
    static USUAL: OnceLock<Handle> = OnceLock::new();
    call.with_argument(1, USUAL.get_or_init(|| redden_library::register(Options::new(Options::GENERAL))).0)
}

/// That of the headers from which the table was made.
fn version(call: &Call) -> [i32; 3] {
    if call.soname == 11 { [11, 7, 5] } else { [12, 2, 0] }
}

rows! { pub ROWS: Host, |call|
    ["cusolverDnCreate", "cusolverSpCreate"] (handle: Out<Handle>) { open(call, handle) }
    ["cusolverDnDestroy", "cusolverSpDestroy"] (handle: Handle) { destroy::<Session>(handle) }
    ["cusolverDnSetStream", "cusolverSpSetStream"] (handle: Arc<Session>, stream: Handle) {
        handle.set_stream(stream);
        Ok(())
    }
    ["cusolverDnGetStream", "cusolverSpGetStream"] (handle: Arc<Session>, stream: Out<Handle>) { stream.set(handle.stream()) }
    ["cusolverDnSetDeterministicMode"] (handle: Arc<Session>, mode: i64) {
        invalid_unless(matches!(mode, 1 | 2)).map(|()| handle.set_hint("determinism", mode))
    }
    ["cusolverDnGetDeterministicMode"] (handle: Arc<Session>, mode: Out<i32>) { mode.set(handle.hint("determinism").unwrap_or(1) as i32) }
    /// Every mode gives full precision.
    ["cusolverDnSetMathMode"] (handle: Arc<Session>, mode: i64) {
        handle.set_hint("math", mode);
        Ok(())
    }
    ["cusolverDnGetMathMode"] (handle: Arc<Session>, mode: Out<i32>) { mode.set(handle.hint("math").unwrap_or(1) as i32) }
    ["cusolverGetVersion"] (number: Out<i32>) {
        let [major, minor, patch] = version(call);
        number.set(1000 * major + 100 * minor + patch)
    }
    ["cusolverGetProperty"] (Property(part): Property, number: Out<i32>) { number.set(version(call)[part]) }

    ["cusolverDnCreateParams"] (options: Out<Handle>) { create(options, Options::new(Options::GENERAL)) }
    ["cusolverDnCreateSyevjInfo"] (options: Out<Handle>) { create(options, Options::new(Options::OF_EIGENVALUES)) }
    ["cusolverDnCreateGesvdjInfo"] (options: Out<Handle>) { create(options, Options::new(Options::OF_SINGULAR_VALUES)) }
    ["cusolverDnDestroyParams", "cusolverDnDestroySyevjInfo", "cusolverDnDestroyGesvdjInfo"] (options: Handle) {
        destroy::<Options>(options)
    }
    ["cusolverDnSetAdvOptions"] (_: Arc<Options>) { Ok(()) }
    /// The embedded routines are direct, and always sort.
    ["cusolverDnXsyevjSetTolerance", "cusolverDnXsyevjSetMaxSweeps", "cusolverDnXsyevjSetSortEig",
     "cusolverDnXgesvdjSetTolerance", "cusolverDnXgesvdjSetMaxSweeps", "cusolverDnXgesvdjSetSortEig"]
    (_: Arc<Options>) { call.forward().map(drop) }
    /// The embedded routines report one sweep, and no residual.
    ["cusolverDnXsyevjGetSweeps", "cusolverDnXgesvdjGetSweeps"] (_: Arc<Session>, _: Arc<Options>, sweeps: Out<i32>) {
        if call.forward()? { Ok(()) } else { sweeps.set(1) }
    }
    ["cusolverDnXsyevjGetResidual", "cusolverDnXgesvdjGetResidual"] (_: Arc<Session>, _: Arc<Options>, residual: Out<f64>) {
        if call.forward()? { Ok(()) } else { residual.set(0.0) }
    }
}
