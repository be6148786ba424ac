//! Starting a program with redden's runtime in place of NVIDIA's.

mod libraries;
pub mod self_test;
pub mod stats;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result, anyhow, bail};
pub use libraries::unpack;
use redden_device::{HostObject, Settings};

/// A command that runs `words` (a program and its arguments) under the runtime. Refuses a program that cannot
/// work.
pub fn command(words: &[OsString], settings: &Settings) -> Result<Command> {
    let (program, arguments) = words.split_first().context("no program was given")?;
    check(program).with_context(|| format!("cannot run {}", program.display()))?;
    let folder = unpack()?;
    let mut command = Command::new(program);
    command.args(arguments);
    settings.pass_to(&mut command);
    // The loader splits LD_PRELOAD at spaces, with no way to escape one; a bare name is looked up in the
    // folder.
    let has_space = folder.as_os_str().as_encoded_bytes().contains(&b' ');
    let runtime = if has_space { libraries::RUNTIME.into() } else { folder.join(libraries::RUNTIME) };
    // Last, because a sanitizer's library must be first.
    command.env("LD_PRELOAD", joined([std::env::var_os("LD_PRELOAD"), Some(runtime.into())]));
    command.env("LD_LIBRARY_PATH", joined([Some(folder.into()), std::env::var_os("LD_LIBRARY_PATH")]));
    Ok(command)
}

fn joined(parts: [Option<OsString>; 2]) -> OsString {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(OsStr::new(":"))
}

fn check(program: &OsStr) -> Result<()> {
    let path = which::which(program).map_err(|_| match Path::new(program) {
        path if path.is_dir() => anyhow!("it is a folder"),
        path if path.exists() && path.components().count() > 1 => anyhow!("it is not executable"),
        path if path.exists() => {
            anyhow!("it is not on PATH; for the file in this folder, write ./{}", path.display())
        }
        _ => anyhow!("there is no such program"),
    })?;
    match File::open(path).ok().and_then(HostObject::read).and_then(|object| object.obstacle()) {
        Some(obstacle) => bail!(obstacle),
        None => Ok(()),
    }
}

/// A program's status as a shell reports it.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}
