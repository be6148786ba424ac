//! Running a compiler's process.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use crate::{Compiler, Error};

static WORKER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/worker"));

/// How many lines of a compiler's complaint are passed on.
const MOST_LINES: usize = 8;

/// A file with no name, which needs no folder that allows writing or execution.
fn memory_file(contents: &[u8]) -> io::Result<File> {
    // SAFETY: the name is a C string, and the descriptor is new, so nothing else owns it.
    let mut file = match unsafe { libc::memfd_create(c"redden-llvm".as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => return Err(io::Error::last_os_error()),
        // SAFETY: as above.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    file.write_all(contents)?;
    file.rewind()?;
    // The copy is numbered 3 or more, even if the program has closed a standard stream, so no redirection replaces it.
    file.try_clone()
}

impl Compiler {
    /// Runs the worker on this compiler's library. Its arguments are described in `worker/main.rs`.
    pub(crate) fn run_worker(
        &self,
        interface: &str,
        arguments: &[&str],
        input: &str,
    ) -> Result<Vec<u8>, Error> {
        let worker = memory_file(WORKER).map_err(|cause| self.cannot_run(&cause))?;
        let mut command = Command::new(format!("/proc/self/fd/{}", worker.as_raw_fd()));
        command.arg0("redden-llvm-worker").arg(interface).arg(&self.path).args(arguments);
        if self.kind == crate::Kind::Pinned {
            // It brings all its libraries, and the program's own must not take their place.
            command.envs(self.path.parent().map(|folder| ("LD_LIBRARY_PATH", folder)));
        }
        // redden has a cache of its own.
        self.run(command.env("AMD_COMGR_CACHE", "0"), input)
    }

    /// Gives what it writes to its standard output.
    pub(crate) fn run(&self, command: &mut Command, input: &str) -> Result<Vec<u8>, Error> {
        // A pipe would raise SIGPIPE in the user's program if the compiler ended early.
        let input = memory_file(input.as_bytes()).map_err(|cause| self.cannot_run(&cause))?;
        // Under `redden run` the runtime is preloaded, and the compiler has no use for it.
        command.stdin(input).env_remove("LD_PRELOAD");
        let seconds = self.seconds;
        if seconds > 0 {
            let set_alarm = move || {
                // SAFETY: it takes a number and cannot fail. The alarm outlasts exec, and ends the process.
                unsafe { libc::alarm(seconds) };
                Ok(())
            };
            // SAFETY: alarm is a bare system call, so it may run between fork and exec.
            unsafe { command.pre_exec(set_alarm) };
        }
        let output = command.output().map_err(|cause| self.cannot_run(&cause))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(self.failure(match output.status.signal() {
            Some(libc::SIGALRM) => format!("it took more than the limit of {seconds} s"),
            _ if said.trim().is_empty() => format!("it ended with {}", output.status),
            _ => Vec::from_iter(said.lines().take(MOST_LINES)).join("\n"),
        }))
    }

    fn cannot_run(&self, cause: &io::Error) -> Error {
        Error::Launch { compiler: self.path.display().to_string(), cause: cause.to_string() }
    }
}
