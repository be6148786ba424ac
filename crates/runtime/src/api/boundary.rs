//! What surrounds every call from C: no panic gets out, and a failure is told as the call's interface tells it.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use redden_abi::{Error, Result, Status};

use crate::context::{Call, Interface};
use crate::process::{caller, exit, say, trace};

thread_local! {
    pub static LAST_ERROR: Cell<Status> = const { Cell::new(Status::SUCCESS) };
}

/// Surrounds a call that answers with a status.
pub fn answer(call: Call, body: &dyn Fn() -> Result<()>) -> Status {
    if call.interface == Interface::Library && trace::is_on() {
        trace::call(call.name, &[]);
    }
    let outcome = catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|_| Err(Status::UNKNOWN.because("internal error; please report it")));
    let Err(error) = outcome else { return Status::SUCCESS };
    let status = call.interface.as_told(tell(call, error));
    if call.interface.keeps_last_error() && status != Status::NOT_READY {
        LAST_ERROR.set(status);
    }
    returning(call, status)
}

/// Surrounds a call that answers with a value.
pub fn compute<T: Default>(_: Call, body: &dyn Fn() -> T) -> T {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_default()
}

/// Says why a call failed, if there is more to that than its status.
pub fn tell(call: Call, error: Error) -> Status {
    if let Some(reason) = error.reason {
        let caller = caller::name().map(|file| format!(" (called by {file})")).unwrap_or_default();
        say(format_args!("error: {}: {reason}{caller}", call.name));
    }
    trace::note(format_args!("fails with {}", error.status.0));
    if error.is_refusal {
        exit::note_failure(error.status);
    }
    error.status
}

/// Every failure that the program is told of passes through here.
pub fn returning(call: Call, status: Status) -> Status {
    exit::note_answer(status, |unseen| call.interface.as_told(unseen));
    status
}
