//! How a C call gets in: the table of entry points, and what surrounds every call.

use std::cell::Cell;
use std::fmt::Display;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::status::{Result, Status};

/// Defines exported C functions, and `GROUP`, which lists them.
///
/// Names joined by `|` share one body. A name tells how the call behaves: `cuda...` keeps the thread's last
/// error and creates a context on demand, `cu...` does neither, and `..._ptsz` or `..._ptds` takes the null
/// stream for the thread's own. HIP's names follow a `/`. They behave as `cuda...` does, with `..._spt` for
/// the thread's stream, and are exported under a prefix that redden's own `libamdhip64` jumps to. A body
/// gives `Result<()>` unless it states a return type. Doc comments go into the manual.
macro_rules! entry_points {
    ($title:literal: $(
        $(#[doc = $note:literal])* $($name:ident)|* $(/ $($hip:ident)|+)?
        ($($parameters:tt)*) $(-> $type:ty)? $body:block
    )*) => {
        pub(crate) static GROUP: $crate::entry::Group = $crate::entry::Group {
            title: $title,
            families: &[$($crate::entry::Family {
                note: concat!($($note),*),
                entries: entry_points!(
                    @family [$("" $name)* $($("redden_hip_" $hip)+)?] ($($parameters)*) [$($type)?] $body
                ),
            }),*],
        };
    };
    (@family [$($prefix:literal $name:ident)+] $parameters:tt [] $body:block) => {{
        #[allow(clippy::too_many_arguments)]
        fn body $parameters -> $crate::status::Result<()> $body
        &[$(entry_points!(@export $prefix $name $parameters i32, answer)),+]
    }};
    (@family [$($prefix:literal $name:ident)+] $parameters:tt [$type:ty] $body:block) => {{
        fn body $parameters -> $type $body
        &[$(entry_points!(@export $prefix $name $parameters $type, compute)),+]
    }};
    (@export $prefix:literal $name:ident
        ($($parameter:ident: $type:ty),* $(,)?) $result:ty, $surround:ident
    ) => {{
        #[unsafe(export_name = concat!($prefix, stringify!($name)))]
        #[allow(non_snake_case)]
        extern "C" fn $name($($parameter: $type),*) -> $result {
            $crate::entry::$surround(stringify!($name), &|| body($($parameter),*))
        }
        $crate::entry::Entry { name: stringify!($name), address: $name as *const () }
    }};
}

pub struct Group {
    #[cfg_attr(not(test), expect(dead_code, reason = "read when the manual is generated"))]
    pub title: &'static str,
    pub families: &'static [Family],
}

/// Entry points that share a body.
pub struct Family {
    #[cfg_attr(not(test), expect(dead_code, reason = "read when the manual is generated"))]
    pub note: &'static str,
    pub entries: &'static [Entry],
}

pub struct Entry {
    pub name: &'static str,
    pub address: *const (),
}

// SAFETY: the pointer is the address of a function, and nothing is written through it.
unsafe impl Sync for Entry {}

thread_local! {
    static CALL: Cell<&'static str> = const { Cell::new("") };
    pub static LAST_ERROR: Cell<Status> = const { Cell::new(Status::SUCCESS) };
}

pub fn is_driver_call() -> bool {
    let name = CALL.get();
    name.starts_with("cu") && !name.starts_with("cuda")
}

/// A few of HIP's functions have C++ linkage.
pub fn is_hip_name(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(['h', 'Z'])
}

pub fn is_hip_call() -> bool {
    is_hip_name(CALL.get())
}

pub fn wants_thread_stream() -> bool {
    let name = CALL.get();
    name.ends_with("_ptsz") || name.ends_with("_ptds") || name.ends_with("_spt")
}

/// Surrounds a call that answers with a status.
pub fn answer(name: &'static str, body: &dyn Fn() -> Result<()>) -> i32 {
    let outer = CALL.replace(name);
    let status = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(result) => result.err().unwrap_or(Status::SUCCESS),
        Err(_) => fail(Status::UNKNOWN, "internal error; please report it"),
    };
    let status = if is_hip_call() {
        status.as_told_by_hip()
    } else {
        status.as_told_by(is_driver_call(), crate::process::Release::likeliest())
    };
    if !is_driver_call() && status != Status::SUCCESS && status != Status::NOT_READY {
        LAST_ERROR.set(status);
    }
    crate::exit::note_answer(status);
    CALL.set(outer);
    status.0
}

/// Surrounds a call that answers with a value.
pub fn compute<T: Default>(name: &'static str, body: &dyn Fn() -> T) -> T {
    let outer = CALL.replace(name);
    let value = catch_unwind(AssertUnwindSafe(body)).unwrap_or_default();
    CALL.set(outer);
    value
}

/// Writes to standard error in one piece. The program goes on if that is closed.
pub fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("redden: {message}\n").as_bytes());
}

/// Says why the current call fails.
pub fn fail(status: Status, reason: impl Display) -> Status {
    say(format_args!("error: {}: {reason}", CALL.get()));
    status
}

pub fn unsupported<T>(what: impl Display) -> Result<T> {
    crate::exit::note_failure(Status::NOT_SUPPORTED);
    Err(fail(Status::NOT_SUPPORTED, format_args!("redden does not support {what}")))
}
