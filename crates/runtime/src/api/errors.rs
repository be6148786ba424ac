//! The last error, and the names and texts of statuses.

use std::ffi::{CStr, c_char};

use redden_abi::{Description, Out, Result, Status};

use super::boundary::{LAST_ERROR, returning};
use crate::context::{Call, Interface};

const UNRECOGNIZED: &CStr = c"unrecognized error code";

/// What an interface calls a status.
struct Words {
    name: &'static CStr,
    text: &'static CStr,
}

fn words(call: Call, status: Status) -> Option<Words> {
    let &Description { runtime_name, driver_name, hip_name, text, hip_text, .. } = status.description()?;
    Some(match call.interface {
        Interface::Runtime | Interface::Library => Words { name: runtime_name, text },
        Interface::Driver => Words { name: driver_name?, text },
        Interface::Hip => Words { name: hip_name?, text: hip_text },
    })
}

/// For the functions that cannot fail.
fn words_or_guess(call: Call, status: Status) -> Words {
    let guess = || words(call, Status::UNKNOWN).filter(|_| call.is_hip());
    words(call, status).or_else(guess).unwrap_or(Words { name: UNRECOGNIZED, text: UNRECOGNIZED })
}

fn give(place: Out<*const c_char>, text: Option<&'static CStr>) -> Result<()> {
    place.set(text.map_or(std::ptr::null(), CStr::as_ptr))?;
    Status::INVALID_VALUE.unless(text.is_some())
}

entry_points! { "Errors", |call|
    Runtime[cudaGetLastError] Hip[hipExtGetLastError, hipGetLastError]
    () -> Status { returning(call, LAST_ERROR.replace(Status::SUCCESS)) }
    Runtime[cudaPeekAtLastError] Hip[hipPeekAtLastError]
    () -> Status { returning(call, LAST_ERROR.get()) }
    Runtime[cudaGetErrorName] Hip[hipGetErrorName]
    (status: Status) -> *const c_char { words_or_guess(call, status).name.as_ptr() }
    Runtime[cudaGetErrorString] Hip[hipGetErrorString]
    (status: Status) -> *const c_char { words_or_guess(call, status).text.as_ptr() }
    Driver[cuGetErrorName] Hip[hipDrvGetErrorName]
    (status: Status, name: Out<*const c_char>) { give(name, words(call, status).map(|words| words.name)) }
    Driver[cuGetErrorString] Hip[hipDrvGetErrorString]
    (status: Status, text: Out<*const c_char>) { give(text, words(call, status).map(|words| words.text)) }
}
