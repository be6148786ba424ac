//! The exit status. A failure that the program never saw is not a success.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::Relaxed};

use redden_abi::Status;

const FAILURE: c_int = 1;

/// The status of the last failure of a kernel or refusal of a call, until the program has used it; and whose it is.
static UNSEEN: AtomicI32 = AtomicI32::new(0);
static UNSEEN_BY: AtomicU32 = AtomicU32::new(0);

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Handlers run last to first, and the program's own may yet look at a status.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = {
    extern "C" fn register() {
        // SAFETY: it is a plain function of this library, which is never unloaded.
        unsafe { on_exit(judge, std::ptr::null_mut()) };
    }
    register
};

/// Notes that something which the program asked for was not done.
pub fn note_failure(status: Status) {
    UNSEEN_BY.store(std::process::id(), Relaxed);
    UNSEEN.store(status.0, Relaxed);
}

/// Notes that the current call is about to return `status`. `as_told` is how its interface numbers a failure.
pub fn note_answer(status: Status, as_told: impl Fn(Status) -> Status) {
    let unseen = Status(UNSEEN.load(Relaxed));
    if unseen != Status::SUCCESS && as_told(unseen) == status && super::caller::uses_status() {
        _ = UNSEEN.compare_exchange(unseen.0, 0, Relaxed, Relaxed);
    }
}

/// The status to end with. It may be asked in a signal handler, or in a child that shares this memory.
fn verdict(status: c_int) -> c_int {
    let is_false_success =
        status & 0xff == 0 && UNSEEN_BY.load(Relaxed) == std::process::id() && UNSEEN.swap(0, Relaxed) != 0;
    if !is_false_success {
        return status;
    }
    let message =
        "redden: error: the program never checked the error above, so its results cannot be trusted\n";
    // SAFETY: the text is valid for its length.
    unsafe { libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len()) };
    FAILURE
}

extern "C" fn judge(status: c_int, _: *mut c_void) {
    if verdict(status) != status {
        // SAFETY: called again, glibc's `exit` goes on with the handlers that are left, and ends with the new status.
        unsafe { libc::exit(FAILURE) };
    }
}

/// This runs no handlers.
#[unsafe(no_mangle)]
extern "C" fn _exit(status: c_int) -> ! {
    loop {
        // SAFETY: it takes a number.
        unsafe { libc::syscall(libc::SYS_exit_group, verdict(status)) };
    }
}
