//! Starting a program with redden's runtime in place of NVIDIA's or AMD's.

mod libraries;
pub mod needs;
pub mod self_test;
pub mod stats;
mod supervise;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use libraries::unpack;
use redden_cache::Cache;
use redden_devices::Settings;
use redden_host::HostObject;
pub use supervise::supervise;

/// A command that runs `words` (a program and its arguments) under the runtime. Refuses a program that cannot
/// work.
pub fn command(words: &[OsString], settings: &Settings) -> Result<Command> {
    let (program, arguments) = words.split_first().context("no program was given")?;
    let cannot_run = || format!("cannot run {}", program.display());
    let object = examine(program).with_context(cannot_run)?;
    let mut folders = vec![unpack()?];
    let mut preloads = vec![folders[0].join(libraries::RUNTIME)];
    if !settings.leaves_hip_to_rocm() {
        folders.push(folders[0].join(libraries::HIP_FOLDER));
        // An RPATH in the program would win over the search path, but not over a library that is loaded already.
        if let Some(name) = object.as_ref().and_then(HostObject::hip_library) {
            preloads.push(folders[1].join(name));
            ensure!(preloads[1].exists(), "{}: it needs {name}, and redden serves HIP 6 and 7", cannot_run());
        }
    }
    let mut command = Command::new(program);
    command.args(arguments);
    settings.pass_to(&mut command);
    // The loader splits LD_PRELOAD at spaces, with no way to escape one; a bare name is looked up in the
    // folders.
    let has_space = folders[0].as_os_str().as_encoded_bytes().contains(&b' ');
    let preloads =
        preloads.iter().map(|path| if has_space { path.file_name() } else { Some(path.as_os_str()) });
    let [others, elsewhere, auditors] = ["LD_PRELOAD", "LD_LIBRARY_PATH", "LD_AUDIT"].map(std::env::var_os);
    command.env(
        "LD_AUDIT",
        joined([Some(folders[0].join(libraries::AUDIT).as_os_str()), auditors.as_deref()].into_iter()),
    );
    // AddressSanitizer wants to be first, lest another library replace the functions that it watches. This replaces none.
    let sanitizer = std::env::var_os("ASAN_OPTIONS");
    command.env(
        "ASAN_OPTIONS",
        joined([Some("verify_asan_link_order=0".as_ref()), sanitizer.as_deref()].into_iter()),
    );
    // Last, because a sanitizer's library must be first.
    command.env("LD_PRELOAD", joined([others.as_deref()].into_iter().chain(preloads)));
    let folders = folders.iter().map(|folder| Some(folder.as_os_str()));
    command.env("LD_LIBRARY_PATH", joined(folders.chain([elsewhere.as_deref()])));
    Ok(command)
}

fn joined<'a>(parts: impl Iterator<Item = Option<&'a OsStr>>) -> OsString {
    parts.flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(OsStr::new(":"))
}

/// `None` for a script.
fn examine(program: &OsStr) -> Result<Option<HostObject>> {
    let path = which::which(program).map_err(|_| match Path::new(program) {
        path if path.is_dir() => anyhow!("it is a folder"),
        path if path.exists() && path.components().count() > 1 => anyhow!("it is not executable"),
        path if path.exists() => {
            anyhow!("it is not on PATH; for the file in this folder, write ./{}", path.display())
        }
        _ => anyhow!("there is no such program"),
    })?;
    let cache = Cache::from_environment()?;
    let object = File::open(path).ok().and_then(|file| HostObject::read(file, &cache));
    match object.as_ref().and_then(HostObject::obstacle) {
        Some(obstacle) => bail!(obstacle),
        None => Ok(object),
    }
}

/// A program's status as a shell reports it.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}
