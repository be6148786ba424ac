//! ROCm's code object manager. The types and numbers are those of `amd_comgr.h`.

use std::ffi::CString;

use crate::library::Library;
use crate::{Emit, Result};

/// Data, a set of data, or the settings of an action.
type Handle = u64;

const KIND_SOURCE: u32 = 1;
const KIND_LOG: u32 = 5;
/// The library takes IR as text under the kind that it has for bitcode.
const KIND_BITCODE: u32 = 6;
const KIND_RELOCATABLE: u32 = 7;

/// Calls a function that gives a status.
macro_rules! succeed {
    ($library:expr, $name:ident($($argument:expr),*)) => {
        match call!($library, $name($($argument),*) -> u32) {
            0 => Result::Ok(()),
            status => Err(format!("{} ended with status {status}", stringify!($name)).into()),
        }
    };
}

fn numbers(comgr: &Library) -> Result<(usize, usize)> {
    let (mut major, mut minor) = (0_usize, 0_usize);
    // SAFETY: the types are the header's.
    unsafe { call!(comgr, amd_comgr_get_version(&raw mut major, &raw mut minor)) };
    Ok((major, minor))
}

pub fn version(comgr: &Library) -> Result<String> {
    numbers(comgr).map(|(major, minor)| format!("libamd_comgr {major}.{minor}"))
}

/// `CODEGEN_BC_TO_RELOCATABLE` or `CODEGEN_BC_TO_ASSEMBLY`. Version 3 took out two of the actions before them.
fn action(major: usize, emit: Emit) -> Result<u32> {
    match (major, emit) {
        (2, Emit::Object) => Ok(6),
        (2, Emit::Assembly) => Ok(7),
        (3, Emit::Object) => Ok(4),
        (3, Emit::Assembly) => Ok(5),
        _ => Err(format!("redden knows the interface of versions 2 and 3, and this is {major}").into()),
    }
}

pub fn compile(comgr: &Library, ir: &[u8], emit: Emit, settings: &[CString]) -> Result<Vec<u8>> {
    let [isa, options @ ..] = settings else { return Err("too few arguments".into()) };
    let action = action(numbers(comgr)?.0, emit)?;
    let options = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
    let [mut data, mut inputs, mut outputs, mut info]: [Handle; 4] = [0; 4];
    // SAFETY: the types are the header's, and the library copies what the pointers point at.
    let outcome = unsafe {
        succeed!(comgr, amd_comgr_create_data(KIND_BITCODE, &raw mut data))?;
        succeed!(comgr, amd_comgr_set_data(data, ir.len(), ir.as_ptr()))?;
        succeed!(comgr, amd_comgr_set_data_name(data, c"redden.ll".as_ptr()))?;
        succeed!(comgr, amd_comgr_create_data_set(&raw mut inputs))?;
        succeed!(comgr, amd_comgr_create_data_set(&raw mut outputs))?;
        succeed!(comgr, amd_comgr_data_set_add(inputs, data))?;
        succeed!(comgr, amd_comgr_create_action_info(&raw mut info))?;
        succeed!(comgr, amd_comgr_action_info_set_isa_name(info, isa.as_ptr()))?;
        succeed!(comgr, amd_comgr_action_info_set_logging(info, true))?;
        succeed!(comgr, amd_comgr_action_info_set_option_list(info, options.as_ptr(), options.len()))?;
        succeed!(comgr, amd_comgr_do_action(action, info, inputs, outputs))
    };
    if let Err(failure) = outcome {
        let log = first(comgr, outputs, KIND_LOG).unwrap_or_default();
        return Err(String::from_utf8_lossy(&log)
            .lines()
            .find(|line| line.contains("error"))
            .map_or(failure, Into::into));
    }
    first(comgr, outputs, if emit == Emit::Assembly { KIND_SOURCE } else { KIND_RELOCATABLE })
}

fn first(comgr: &Library, set: Handle, kind: u32) -> Result<Vec<u8>> {
    let (mut data, mut size): (Handle, usize) = (0, 0);
    // SAFETY: the types are the header's, and the buffer has the size that the library asked for.
    unsafe {
        succeed!(comgr, amd_comgr_action_data_get_data(set, kind, 0_usize, &raw mut data))?;
        succeed!(comgr, amd_comgr_get_data(data, &raw mut size, std::ptr::null_mut::<u8>()))?;
        let mut bytes = vec![0_u8; size];
        succeed!(comgr, amd_comgr_get_data(data, &raw mut size, bytes.as_mut_ptr()))?;
        Ok(bytes)
    }
}
