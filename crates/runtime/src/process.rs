//! What exists once in a process: its devices, the CUDA release that it was built with, and its exit.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use redden_device::{Device, Settings};

use crate::context::Context;
use crate::entry::{fail, say};
use crate::status::{Result, Status};

/// The version of CUDA's interfaces that redden serves.
pub const DRIVER_VERSION: i32 = 13000;

struct Process {
    id: u32,
    primary_contexts: Vec<&'static Context>,
}

static PROCESS: OnceLock<Result<Process>> = OnceLock::new();
static FORKED: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);

/// One for each device. The devices are opened on first use.
pub fn primary_contexts() -> Result<&'static [&'static Context]> {
    Status::NOT_INITIALIZED.unless(!FORKED.load(Ordering::Relaxed))?;
    PROCESS.get_or_init(start).as_ref().map(|process| &process.primary_contexts[..]).map_err(|status| *status)
}

pub fn primary_context(ordinal: i32) -> Result<&'static Context> {
    primary_contexts()?.get(ordinal as usize).copied().ok_or(Status::INVALID_DEVICE)
}

/// From here on the device's own library may be gone, so nothing is handed back to it.
pub fn is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed) || FORKED.load(Ordering::Relaxed)
}

fn open_devices() -> redden_device::Result<Vec<Arc<dyn Device>>> {
    let settings = Settings::from_environment()?;
    if let Some(engine) = redden_verify::Comparing::from_environment(&settings)? {
        return Ok(vec![redden_device::software::SoftwareDevice::open(engine, &settings)]);
    }
    let opened = redden_device::open(&settings)?;
    if let Some(note) = opened.note {
        say(format_args!("note: {note}"));
    }
    Ok(opened.devices)
}

fn start() -> Result<Process> {
    let devices = open_devices().map_err(|error| {
        say(format_args!("error: {error}"));
        Status::NO_DEVICE
    })?;
    // SAFETY: both are plain functions of this library, which is never unloaded.
    unsafe {
        libc::atexit(finish);
        libc::pthread_atfork(None, None, Some(forked));
    }
    let primary_contexts =
        (0..).zip(devices).map(|(ordinal, device)| Context::create(ordinal, device)).collect();
    Ok(Process { id: std::process::id(), primary_contexts })
}

/// The device's threads do not survive a fork. As under NVIDIA's driver, the child cannot use CUDA until it
/// execs.
extern "C" fn forked() {
    FORKED.store(true, Ordering::Relaxed);
}

extern "C" fn finish() {
    let is_ours = matches!(PROCESS.get(), Some(Ok(process)) if process.id == std::process::id());
    if is_ours && !crate::work::is_in_host_function() {
        let _ = std::panic::catch_unwind(crate::exit::finish_work);
    }
    EXITING.store(true, Ordering::Relaxed);
}

/// CUDA 13 gave some functions new parameters under their old names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Release {
    Cuda12 = 1,
    Cuda13 = 2,
}

static RELEASES_SEEN: AtomicU32 = AtomicU32::new(0);

impl Release {
    pub fn note(self) {
        RELEASES_SEEN.fetch_or(self as u32, Ordering::Relaxed);
    }

    /// For where the difference is one of detail.
    pub fn likeliest() -> Self {
        if RELEASES_SEEN.load(Ordering::Relaxed) == Self::Cuda12 as u32 { Self::Cuda12 } else { Self::Cuda13 }
    }

    /// For where a wrong guess would misread the arguments.
    pub fn certain() -> Result<Self> {
        if RELEASES_SEEN.load(Ordering::Relaxed).count_ones() == 1 {
            return Ok(Self::likeliest());
        }
        let reason =
            "its parameters differ between CUDA 12 and 13, and this process shows signs of both or neither";
        Err(fail(Status::NOT_SUPPORTED, reason))
    }
}
