//! Running a program to its end, where redden has something to do afterwards.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};

use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;

/// Signals that ask redden to end go to the program instead. If redden is killed, so is the program.
pub fn supervise(command: &mut Command) -> io::Result<ExitStatus> {
    let end_with_parent = || {
        // SAFETY: this option takes one number.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
        Ok(())
    };
    // SAFETY: prctl is a bare system call, so it may run between fork and exec.
    unsafe { command.pre_exec(end_with_parent) };
    let mut signals = SignalsInfo::<WithOrigin>::new([SIGCHLD])?;
    let mut program = command.spawn()?;
    // Only now, so that the program inherits those that are ignored, as under `nohup`.
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().try_for_each(|signal| signals.add_signal(signal))?;
    loop {
        if let Some(status) = program.try_wait()? {
            return Ok(status);
        }
        // The terminal's come from no process, and have reached the program already.
        for origin in signals.wait().filter(|origin| origin.signal != SIGCHLD && origin.process.is_some()) {
            // SAFETY: it takes numbers, and the first is still the program's, which has not been waited for.
            unsafe { libc::kill(program.id() as i32, origin.signal) };
        }
    }
}
