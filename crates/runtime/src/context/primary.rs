//! The process's devices, each with its primary context. They are opened on first use, and finish their work at exit.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use redden_abi::{Result, Status};
use redden_device::Device;

use super::state::{CONTEXTS, Context};
use crate::process::{lifecycle, say};

/// How long work that nobody waited for is given to finish, so that its output and its faults are told.
const GRACE: Duration = Duration::from_secs(2);

/// Names the function that opens the devices. The one crate that links the runtime into a library must use this once.
///
/// It is bound by the linker, because a program's constructors may call the runtime before any of its own have run.
#[macro_export]
macro_rules! open_devices_with {
    ($open:expr) => {
        #[unsafe(no_mangle)]
        fn __redden_open_devices()
        -> ::redden_device::Result<Vec<::std::sync::Arc<dyn ::redden_device::Device>>> {
            $open()
        }
    };
}

// SAFETY: `open_devices_with` defines it, with this type.
unsafe extern "Rust" {
    safe fn __redden_open_devices() -> redden_device::Result<Vec<Arc<dyn Device>>>;
}

struct Opened {
    process: u32,
    contexts: Vec<&'static Context>,
}

static OPENED: OnceLock<Option<Opened>> = OnceLock::new();

pub fn primary_contexts() -> Result<&'static [&'static Context]> {
    Status::NOT_INITIALIZED.unless(!lifecycle::has_forked())?;
    Ok(&OPENED.get_or_init(open).as_ref().ok_or(Status::NO_DEVICE)?.contexts)
}

pub fn primary_context(ordinal: i32) -> Result<&'static Context> {
    primary_contexts()?.get(ordinal as usize).copied().ok_or(Status::INVALID_DEVICE.into())
}

fn open() -> Option<Opened> {
    let devices = __redden_open_devices()
        .inspect_err(|error| say(format_args!("error: {error}")))
        .ok()
        .filter(|all| !all.is_empty())?;
    // SAFETY: both are plain functions of this library, which is never unloaded.
    unsafe {
        libc::atexit(finish);
        libc::pthread_atfork(None, None, Some(lifecycle::note_fork));
    }
    let contexts = (0..).zip(devices).map(|(ordinal, device)| Context::create(ordinal, device)).collect();
    Some(Opened { process: std::process::id(), contexts })
}

extern "C" fn finish() {
    let is_ours = matches!(OPENED.get(), Some(Some(opened)) if opened.process == std::process::id());
    if is_ours && !lifecycle::is_in_host_function() {
        let _ = std::panic::catch_unwind(finish_work);
    }
    lifecycle::note_exit();
}

/// Lets queued work finish, if that is soon.
fn finish_work() {
    let deadline = Instant::now() + GRACE;
    for context in CONTEXTS.all() {
        let mut idle = context.device.is_all_idle();
        while matches!(idle, Ok(false)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
            idle = context.device.is_all_idle();
        }
        let is_running = matches!(idle, Ok(false));
        _ = context.after_wait(idle.map(drop));
        if is_running && lifecycle::note_work_left_running() {
            say("note: the program ended while a kernel was running");
        }
    }
}
