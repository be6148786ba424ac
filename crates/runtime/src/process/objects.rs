//! Which loaded object, an executable or a shared library, an address lies in.

use std::ffi::{CStr, c_void};

fn look_up(address: *const c_void) -> libc::Dl_info {
    // SAFETY: dladdr only looks the address up, and leaves the zeros if it finds nothing.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address, &mut info);
        info
    }
}

/// The address that the object is loaded at.
pub fn object_at(address: *const c_void) -> *mut c_void {
    look_up(address).dli_fbase
}

/// That of this code's own object.
pub fn own_object() -> *mut c_void {
    object_at(own_object as *const c_void)
}

/// The name of the object's file, for messages.
pub fn file_at(address: u64) -> String {
    let name = look_up(address as *const c_void).dli_fname;
    if name.is_null() {
        return "the program".into();
    }
    // SAFETY: the name lives as long as the object.
    unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned()
}
