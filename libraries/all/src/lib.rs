//! All the libraries that redden stands in for, and the one function through which their stand-ins call them.

use std::ffi::{CStr, c_char};

use redden_library::{Library, Registers, dispatch};
use redden_runtime::api::{Lack, refused};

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

/// For `redden doctor`: 1 if a function is one that redden refuses, 2 if it is served only through ROCm, or else 0.
///
/// # Safety
/// The name is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn redden_lack_of(function: *const c_char) -> u32 {
    // SAFETY: the caller's promise.
    let name = unsafe { CStr::from_ptr(function) }.to_str().unwrap_or_default();
    let of_library = |library: &'static Library| {
        let function =
            library.table().functions.get(name).filter(|_| !library.served().contains_key(name))?;
        Some(if library.package.is_some() && !function.counterparts.is_empty() { 2 } else { 1 })
    };
    let is_refused =
        || refused().any(|refused| refused.entry.call.name == name && refused.lack != Lack::Probe);
    std::panic::catch_unwind(|| all().find_map(of_library).unwrap_or_else(|| is_refused().into()))
        .unwrap_or(0)
}
