//! All the libraries that redden stands in for, and the one function through which their stand-ins call them.

use std::ffi::{CStr, c_char};

use redden_library::{Library, Registers, dispatch};

pub fn all() -> impl Iterator<Item = &'static Library> {
    let served = [
        &redden_blas::LIBRARY,
        &redden_blaslt::LIBRARY,
        &redden_fft::LIBRARY,
        &redden_rand::LIBRARY,
        &redden_sparse::LIBRARY,
        &redden_solver::LIBRARY,
        &redden_dnn::LIBRARY,
        &redden_nvml::LIBRARY,
        &redden_nccl::LIBRARY,
    ];
    served.into_iter().chain(redden_linked::LIBRARIES)
}

/// # Safety
/// Only the code that the build script writes into a stand-in calls this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn redden_library_call(
    library: *const c_char,
    soname: u32,
    function: *const c_char,
    registers: &Registers,
    stack: *const u64,
) -> u64 {
    // SAFETY: that code passes two names, and the arguments of the second.
    unsafe {
        let [library, function] =
            [library, function].map(|name| CStr::from_ptr(name).to_str().unwrap_or_default());
        let found = all().find(|known| known.name == library);
        found.map_or(u64::MAX, |library| dispatch(library, soname, function, registers, stack))
    }
}
