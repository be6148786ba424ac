//! Running a compiler's process.

use std::io;
use std::process::Command;

use redden_process::{Carried, Limits};

use crate::{Compiler, Error};

static WORKER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/worker"));

/// How many lines of a compiler's complaint are passed on.
const MOST_LINES: usize = 8;

impl Compiler {
    /// Runs the worker on this compiler's library. Its arguments are described in `worker/main.rs`.
    pub(crate) fn run_worker(
        &self,
        interface: &str,
        arguments: &[&str],
        input: &str,
    ) -> Result<Vec<u8>, Error> {
        let worker = Carried::new(WORKER).map_err(|cause| self.cannot_run(&cause))?;
        let mut command = worker.command();
        command.arg(interface).arg(&self.path).args(arguments);
        if self.kind == crate::Kind::Pinned {
            // It brings all its libraries, and the program's own must not take their place.
            command.envs(self.path.parent().map(|folder| ("LD_LIBRARY_PATH", folder)));
        }
        // redden has a cache of its own.
        self.run(command.env("AMD_COMGR_CACHE", "0"), input)
    }

    /// Gives what it writes to its standard output.
    pub(crate) fn run(&self, command: &Command, input: &str) -> Result<Vec<u8>, Error> {
        let seconds = self.seconds.into();
        let output = redden_process::run(command, input.as_bytes(), Limits { seconds, ..Limits::default() });
        let output = output.map_err(|cause| match cause.kind() {
            io::ErrorKind::TimedOut => self.failure(format!("it took more than the limit of {seconds} s")),
            _ => self.cannot_run(&cause),
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(self.failure(match said.trim() {
            "" => format!("it ended with {}", output.status),
            _ => Vec::from_iter(said.lines().take(MOST_LINES)).join("\n"),
        }))
    }

    fn cannot_run(&self, cause: &io::Error) -> Error {
        Error::Launch { compiler: self.path.display().to_string(), cause: cause.to_string() }
    }
}
