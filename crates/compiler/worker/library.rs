//! Calls into a shared library by name.

use std::ffi::{CStr, CString, c_char, c_int, c_void};

use crate::Result;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

const RTLD_LAZY: c_int = 1;

pub struct Library(*mut c_void);

/// # Safety
/// `string` is null, or ends with a zero.
pub unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller vouches for it.
    if string.is_null() { String::new() } else { unsafe { CStr::from_ptr(string) }.to_string_lossy().into() }
}

fn found(address: *mut c_void) -> Result<*mut c_void> {
    // SAFETY: dlerror gives a C string or null.
    if address.is_null() { Err(unsafe { text(dlerror()) }.into()) } else { Ok(address) }
}

impl Library {
    pub fn open(path: &CStr) -> Result<Self> {
        // SAFETY: the path is a C string, and the library is made to be loaded at run time.
        found(unsafe { dlopen(path.as_ptr(), RTLD_LAZY) }).map(Self)
    }

    /// # Safety
    /// `F` is the function's type.
    pub unsafe fn function<F>(&self, name: &str) -> Result<F> {
        let name = CString::new(name)?;
        // SAFETY: the handle is dlopen's, and the caller vouches for the type.
        unsafe { Ok(std::mem::transmute_copy(&found(dlsym(self.0, name.as_ptr()))?)) }
    }
}

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

/// Calls a function of a library. Its parameters' types are taken from the arguments.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr),* $(,)?) $(-> $result:ty)?) => {
        $library.function::<unsafe extern "C" fn($(inferred!($argument)),*) $(-> $result)?>(stringify!($name))?(
            $($argument),*
        )
    };
}
