//! The times at which a thread may not use a device: after a fork, at exit, and inside a host function.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static FORKED: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);
static LEFT_WORK_RUNNING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

pub extern "C" fn note_fork() {
    FORKED.store(true, Relaxed);
}

/// The device's threads do not survive a fork. As under NVIDIA's driver, the child cannot use CUDA until it execs.
pub fn has_forked() -> bool {
    FORKED.load(Relaxed)
}

pub fn note_exit() {
    EXITING.store(true, Relaxed);
}

/// From here on the device's own library may be gone, so nothing is handed back to it.
pub fn is_exiting() -> bool {
    EXITING.load(Relaxed) || has_forked()
}

/// Says whether this is the first time.
pub fn note_work_left_running() -> bool {
    !LEFT_WORK_RUNNING.swap(true, Relaxed)
}

/// From here on, a call that waited for the device might wait for ever.
pub fn left_work_running() -> bool {
    LEFT_WORK_RUNNING.load(Relaxed)
}

pub fn as_host_function(function: impl FnOnce()) {
    IN_HOST_FUNCTION.set(true);
    function();
    IN_HOST_FUNCTION.set(false);
}

/// CUDA forbids its calls there: one that waited would wait for itself.
pub fn is_in_host_function() -> bool {
    IN_HOST_FUNCTION.get()
}
