//! Running a compiler's process.

use std::io;
use std::process::Command;
use std::sync::Mutex;

use redden_process::{Carried, Limits, Server};

use crate::{Compiler, Error};

static WORKER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/worker"));

/// How many lines of a compiler's complaint are passed on.
const MOST_LINES: usize = 8;
/// After a larger request, a worker would keep hundreds of megabytes.
const LARGEST_KEPT: usize = 1 << 20;

/// The workers that wait for a request, each with the command line that started it. Starting one takes longer than
/// compiling most kernels. Nobody waits for this lock, since a fork may have left it held for ever.
static IDLE: Mutex<Vec<(Vec<String>, Server)>> = Mutex::new(Vec::new());

impl Compiler {
    /// Runs the worker on this compiler's library. Its arguments are described in `worker/main.rs`.
    pub(crate) fn run_worker(
        &self,
        interface: &str,
        arguments: &[&str],
        input: &str,
    ) -> Result<Vec<u8>, Error> {
        let worker = Carried::new(WORKER).map_err(|cause| self.cannot_run(&cause))?;
        self.run(&self.worker_command(&worker, interface, arguments), input)
    }

    fn worker_command(&self, worker: &Carried, interface: &str, arguments: &[&str]) -> Command {
        let mut command = worker.command();
        command.arg(interface).arg(&self.path).args(arguments);
        if self.kind == crate::Kind::Pinned {
            // It brings all its libraries, and the program's own must not take their place.
            command.envs(self.path.parent().map(|folder| ("LD_LIBRARY_PATH", folder)));
        }
        // redden has a cache of its own.
        command.env("AMD_COMGR_CACHE", "0");
        command
    }

    /// Asks a worker that serves, which is started unless one is idle.
    pub(crate) fn ask_worker(
        &self,
        interface: &str,
        arguments: &[&str],
        request: &[&[u8]],
    ) -> Result<Vec<u8>, Error> {
        let words = [interface].into_iter().chain(arguments.iter().copied()).map(String::from);
        let key = Vec::from_iter(words.chain([self.identity()]));
        let idle = IDLE.try_lock().ok().and_then(|mut idle| {
            let position = idle.iter().rposition(|other| other.0 == key)?;
            Some(idle.remove(position).1)
        });
        let was_idle = idle.is_some();
        let start = || Server::start(self.worker_command(&Carried::new(WORKER)?, interface, arguments));
        let mut server = idle.map_or_else(start, Ok).map_err(|cause| self.cannot_run(&cause))?;
        match server.ask(request, self.seconds.into()) {
            Ok(answer) => {
                if request.iter().all(|part| part.len() <= LARGEST_KEPT) {
                    IDLE.try_lock().into_iter().zip([(key, server)]).for_each(|(mut idle, it)| idle.push(it));
                }
                Ok(answer)
            }
            Err(cause) if cause.kind() == io::ErrorKind::TimedOut => Err(self.late()),
            // It may have tired of waiting.
            Err(_) if was_idle => self.ask_worker(interface, arguments, request),
            Err(_) => {
                Err(self.complaint(&server.complaints().unwrap_or_default(), "it crashed, or was killed"))
            }
        }
    }

    /// Gives what it writes to its standard output.
    pub(crate) fn run(&self, command: &Command, input: &str) -> Result<Vec<u8>, Error> {
        let seconds = self.seconds.into();
        let output = redden_process::run(command, input.as_bytes(), Limits { seconds, ..Limits::default() });
        let output = output.map_err(|cause| match cause.kind() {
            io::ErrorKind::TimedOut => self.late(),
            _ => self.cannot_run(&cause),
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(self.complaint(&output.stderr, &format!("it ended with {}", output.status)))
    }

    fn complaint(&self, said: &[u8], otherwise: &str) -> Error {
        let said = String::from_utf8_lossy(said);
        self.failure(match said.trim() {
            "" => otherwise.into(),
            _ => Vec::from_iter(said.lines().take(MOST_LINES)).join("\n"),
        })
    }

    fn late(&self) -> Error {
        self.failure(format!("it took more than the limit of {} s", self.seconds))
    }

    fn cannot_run(&self, cause: &io::Error) -> Error {
        Error::Launch { compiler: self.path.display().to_string(), cause: cause.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Compiler, Emit, qualification};

    #[test]
    fn a_worker_s_code_does_not_depend_on_what_it_compiled_before() {
        let (compiler, modules) =
            (Compiler::find(Default::default()).unwrap(), qualification::modules().unwrap());
        let lift = |kernel| redden_translate::lift(&modules[0], &[kernel], &Default::default());
        let kernels = Vec::from_iter(modules[0].kernels().map(lift));
        let compile =
            |kernel| [Emit::Assembly, Emit::CodeObject].map(|emit| compiler.compile(kernel, emit).unwrap());
        let backwards = Vec::from_iter(kernels.iter().rev().map(compile));
        assert!(kernels.iter().map(compile).eq(backwards.into_iter().rev()));
    }
}
