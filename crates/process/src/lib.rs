//! Running tools, such as a compiler, from inside somebody else's process.
//!
//! That process may ignore `SIGCHLD` or reap every child, so a tool's status cannot be waited for. And it may be killed,
//! when the tool must end too. So a small process of redden's own, `keeper/main.rs`, stands between the two.

mod server;
pub mod shared;

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};

pub use server::Server;

static KEEPER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/keeper"));

/// The names by which a tool that wants files reads its input and writes its output.
pub const INPUT: &str = "/proc/self/fd/0";
pub const OUTPUT: &str = "/proc/self/fd/1";

/// Bounds on a tool. Zero is none.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub seconds: u64,
    /// With this, its files are bounded too.
    pub memory_bytes: u64,
}

/// A file with no name, which needs no folder that allows writing or execution, and which nothing can leave behind.
fn memory_file(contents: &[u8]) -> io::Result<File> {
    // SAFETY: the name is a C string, and the descriptor is new, so nothing else owns it.
    let mut file = match unsafe { libc::memfd_create(c"redden".as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => return Err(io::Error::last_os_error()),
        // SAFETY: as above.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    file.write_all(contents)?;
    file.rewind()?;
    // The copy is numbered 3 or more, even if the program has closed a standard stream, so no redirection replaces it.
    file.try_clone()
}

/// An executable that redden carries.
pub struct Carried(File);

impl Carried {
    pub fn new(bytes: &[u8]) -> io::Result<Self> {
        let file = memory_file(bytes)?;
        // SAFETY: the descriptor is this value's own. It must stay open in the keeper.
        unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFD, 0) };
        Ok(Self(file))
    }

    /// It must be started while this value lives.
    pub fn command(&self) -> Command {
        Command::new(format!("/proc/self/fd/{}", self.0.as_raw_fd()))
    }

    /// In a group of its own, which the terminal's signals pass by.
    fn as_keeper(&self) -> Command {
        let mut command = self.command();
        // Under `redden run` the runtime is preloaded, and no tool has a use for it.
        command.arg0("redden-keeper").process_group(0).env_remove("LD_PRELOAD");
        command
    }
}

/// Runs the program of `tool`, with its arguments, environment and folder. One that takes too long is
/// [`io::ErrorKind::TimedOut`].
pub fn run(tool: &Command, input: &[u8], limits: Limits) -> io::Result<Output> {
    let keeper = Carried::new(KEEPER)?;
    let mut command = keeper.as_keeper();
    let numbers =
        [std::process::id().into(), limits.seconds, limits.memory_bytes].map(|number| number.to_string());
    command.arg("run").args(numbers).arg(tool.get_program()).args(tool.get_args());
    command.envs(tool.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if let Some(folder) = tool.get_current_dir() {
        command.current_dir(folder);
    }
    // A pipe would raise SIGPIPE in the user's program if the tool ended early.
    let mut streams = [memory_file(&[])?, memory_file(&[])?];
    command.stdin(memory_file(input)?).stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?);
    // If the program has reaped the keeper this fails, but no sooner than the keeper ends.
    _ = command.spawn()?.wait();

    let [stdout, stderr] = streams.each_mut().map(|file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    });
    let (stdout, mut stderr) = (stdout?, stderr?);
    let outcome = stderr.split_off(stderr.iter().rposition(|&byte| byte == 0).unwrap_or(0));
    let outcome = String::from_utf8_lossy(&outcome);
    match outcome.split_once(' ').map_or((&*outcome, None), |(kind, number)| (kind, number.parse().ok())) {
        ("\0status", Some(status)) => Ok(Output { status: ExitStatus::from_raw(status), stdout, stderr }),
        ("\0errno", Some(code)) => Err(io::Error::from_raw_os_error(code)),
        ("\0late", _) => Err(io::ErrorKind::TimedOut.into()),
        _ => Err(io::Error::other(format!("it was ended from outside {}", outcome.trim()).trim().to_owned())),
    }
}

/// A temporary folder that goes with this value, or with the process, however that ends.
pub struct Scratch {
    pub path: PathBuf,
    sweeper: Child,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let (folder, keeper) = (tempfile::Builder::new().prefix("redden-").tempdir()?, Carried::new(KEEPER)?);
        let path = std::path::absolute(folder.path())?;
        let sweeper = keeper.as_keeper().arg("sweep").arg(&path).stdin(Stdio::piped()).spawn()?;
        _ = folder.keep();
        Ok(Self { path, sweeper })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes its input first.
        _ = self.sweeper.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, seconds: u64) -> io::Result<Output> {
        run(
            Command::new("sh").args(["-c", script]).env("WORD", "word"),
            b"given",
            Limits { seconds, memory_bytes: 0 },
        )
    }

    #[test]
    fn a_tool_has_its_input_and_environment_and_gives_its_streams_and_status() {
        let output = shell(r#"cat; printf "$WORD\\0!" >&2; exit 7"#, 0).unwrap();
        assert_eq!(
            (output.status.code(), &*output.stdout, &*output.stderr),
            (Some(7), &b"given"[..], &b"word\0!"[..])
        );
        assert_eq!(shell("kill -9 $$", 0).unwrap().status.signal(), Some(9));
    }

    #[test]
    fn a_tool_that_is_missing_or_late_is_an_error() {
        assert_eq!(
            run(&Command::new("/no/tool"), &[], Limits::default()).unwrap_err().kind(),
            io::ErrorKind::NotFound
        );
        assert_eq!(shell("sleep 600", 1).unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
