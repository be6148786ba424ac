use std::ffi::{CStr, c_char};

use crate::entry::LAST_ERROR;
use crate::ffi::Out;
use crate::status::{Description, Result, Status};

const UNRECOGNIZED: &CStr = c"unrecognized error code";

fn describe_for_driver(
    status: Status,
    text: Out<*const c_char>,
    pick: fn(&Description) -> &'static CStr,
) -> Result<()> {
    let known = status.description().filter(|description| !description.driver_name.is_empty());
    text.set(known.map_or(std::ptr::null(), |description| pick(description).as_ptr()))?;
    Status::INVALID_VALUE.unless(known.is_some())
}

fn recall(status: Status) -> i32 {
    crate::exit::note_answer(status);
    status.0
}

entry_points! { "Errors":
    cudaGetLastError / hipExtGetLastError | hipGetLastError() -> i32 { recall(LAST_ERROR.replace(Status::SUCCESS)) }
    cudaPeekAtLastError / hipPeekAtLastError() -> i32 { recall(LAST_ERROR.get()) }
    cudaGetErrorName(status: Status) -> *const c_char {
        status.description().map_or(UNRECOGNIZED, |description| description.runtime_name).as_ptr()
    }
    cudaGetErrorString(status: Status) -> *const c_char {
        status.description().map_or(UNRECOGNIZED, |description| description.text).as_ptr()
    }
    cuGetErrorName(status: Status, name: Out<*const c_char>) {
        describe_for_driver(status, name, |description| description.driver_name)
    }
    cuGetErrorString(status: Status, text: Out<*const c_char>) {
        describe_for_driver(status, text, |description| description.text)
    }
}
