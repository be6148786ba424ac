//! From a stand-in's symbol to a row, to ROCm, or to a refusal.
//!
//! Every function of a stand-in is the same few instructions, which save the registers and call the runtime with the
//! function's name. The table then says where its arguments are.

use std::cell::Cell;

use redden_abi::{Handle, Result, Status};
use redden_runtime::library::{answer, is_fresh};

use crate::table::{Function, Kind, Role};
use crate::{Call, Library};

/// Those that carry arguments in the System V convention.
#[repr(C)]
pub struct Registers {
    integers: [u64; 6],
    floats: [u64; 8],
}

/// # Safety
/// `stack` points to the arguments that did not fit in registers.
unsafe fn arguments(function: &Function, registers: &Registers, mut stack: *const u64) -> Vec<u64> {
    let (mut integers, mut floats) = (registers.integers.into_iter(), registers.floats.into_iter());
    let mut spilt = || {
        // SAFETY: the caller's promise, and the table says that the function has this parameter.
        let word = unsafe { stack.read() };
        stack = stack.wrapping_add(1);
        word
    };
    let mut next = |kind: &Kind| match kind {
        Kind::Float => f64::from(f32::from_bits(floats.next().unwrap_or_else(&mut spilt) as u32)).to_bits(),
        // A large one is on the stack, behind no other argument. No row has a small one.
        Kind::Structure => 0,
        Kind::Double => floats.next().unwrap_or_else(&mut spilt),
        Kind::Int | Kind::WorkLength | Kind::Enum(_) => {
            integers.next().unwrap_or_else(&mut spilt) as i32 as u64
        }
        _ => integers.next().unwrap_or_else(&mut spilt),
    };
    function.parameters.iter().map(&mut next).collect()
}

/// Serves one call, and gives what goes into RAX. `soname` is the number at the end of the stand-in's name.
///
/// # Safety
/// The registers and the stack are those of a call of that function.
pub unsafe fn dispatch(
    library: &'static Library,
    soname: u32,
    name: &str,
    registers: &Registers,
    stack: *const u64,
) -> u64 {
    let Some(function) = library.table().functions.get(name) else {
        return library.statuses.not_supported as u64;
    };
    // SAFETY: the caller's promise.
    let call = Call::new(library, function, soname, unsafe { arguments(function, registers, stack) });
    let value = Cell::new(library.failed_value as u64);
    let status = answer(call.runtime, &|| serve(&call).map(|word| value.set(word)));
    if function.role == Role::Value { value.get() } else { library.statuses.number(status) as u64 }
}

fn serve(call: &Call) -> Result<u64> {
    let Call { library, function, .. } = call;
    // What ROCm made, because redden has no such object, only ROCm can use.
    let is_rocms =
        |(kind, &word): (&Kind, &u64)| *kind == Kind::Object && word != 0 && !is_fresh(Handle(word));
    let has_foreign =
        !function.counterparts.is_empty() && function.parameters.iter().zip(&call.words).any(is_rocms);
    let row = library.served().get(function.name);
    if (row.is_none() || has_foreign) && call.forward()? {
        return Ok(0);
    }
    match (row, library.package) {
        (Some(served), _) => (served.row.body)(call),
        (None, Some(package)) if !function.counterparts.is_empty() => Err(lacking(format!(
            "redden has this function of {} only on an AMD GPU, through {}",
            library.title, package.title
        ))),
        (None, _) => Err(lacking(format!("redden does not support this function of {}", library.title))),
    }
}

fn lacking(reason: String) -> redden_abi::Error {
    Status::NOT_SUPPORTED.because(reason).refusal()
}
