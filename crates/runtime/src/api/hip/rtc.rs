//! hipRTC, which stays ROCm's own. HIP 6 exports it too, so its stand-in must find it.

use std::ffi::{c_char, c_void};

use crate::say;

/// `HIPRTC_ERROR_INTERNAL_ERROR`
extern "C" fn missing() -> i32 {
    say(format_args!(
        "error: the program calls hipRTC, and libhiprtc.so.6 cannot be loaded; install ROCm's HIP"
    ));
    11
}

extern "C" fn missing_text() -> *const c_char {
    c"libhiprtc.so.6 cannot be loaded".as_ptr()
}

/// # Safety
/// `name` is a C string. Only the code that the build script writes into the stand-in calls this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn redden_hiprtc_function(name: *const c_char) -> *const c_void {
    // SAFETY: the caller's promise, and the library is made to be loaded this way. It is never closed.
    unsafe {
        let library = libc::dlopen(c"libhiprtc.so.6".as_ptr(), libc::RTLD_NOW);
        match if library.is_null() { library } else { libc::dlsym(library, name) } {
            found if !found.is_null() => found,
            _ if std::ffi::CStr::from_ptr(name) == c"hiprtcGetErrorString" => missing_text as _,
            _ => missing as _,
        }
    }
}
