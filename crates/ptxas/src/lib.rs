//! Programs that carry only PTX. redden starts from machine code, so NVIDIA's ptxas must make that first.

use std::path::{Path, PathBuf};
use std::process::Command;

use redden_cache::{Cache, Key, identity_of, path_variable};
use redden_device::{Error, Result};

/// The architectures that PTX is assembled for, most wanted first. PTX assembles for its own and any later one.
const TARGETS: [u32; 4] = [89, 90, 100, 120];

/// The version after `.target sm_`, if this is PTX text.
fn stated_target(text: &[u8]) -> Option<u32> {
    let text = std::str::from_utf8(text).ok()?;
    let target = text.lines().find_map(|line| line.trim_start().strip_prefix(".target"))?;
    target.trim_start().strip_prefix("sm_")?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The PTX to assemble and the architecture to assemble it for, if there is no usable machine code.
fn choose(bytes: &[u8]) -> Option<(Vec<u8>, u32)> {
    if redden_sass::best_arch(bytes).is_some() {
        return None;
    }
    let candidates = match stated_target(bytes) {
        Some(version) => vec![(version, bytes.to_vec())],
        None => redden_sass::ptx(bytes).ok()?,
    };
    TARGETS.into_iter().find_map(|target| {
        let newest =
            candidates.iter().filter(|(version, _)| *version <= target).max_by_key(|(version, _)| version)?;
        Some((newest.1.clone(), target))
    })
}

/// The architecture of the machine code that the bytes hold, or would be assembled for. It is found cheaply.
pub fn best_architecture(bytes: &[u8]) -> Option<u32> {
    redden_sass::best_arch(bytes).map(|arch| arch.number()).or_else(|| Some(choose(bytes)?.1))
}

pub fn find() -> Option<PathBuf> {
    if let Some(named) = path_variable("REDDEN_PTXAS") {
        return which::which(named).ok();
    }
    let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(path_variable);
    let mut installed = toolkits.chain(["/usr/local/cuda".into()]).map(|toolkit| toolkit.join("bin/ptxas"));
    which::which("ptxas").ok().or_else(|| installed.find(|path| path.is_file()))
}

/// A cubin, or `None` if the bytes need no assembling or hold no PTX.
pub fn assemble_if_needed(bytes: &[u8], source: &str) -> Result<Option<Vec<u8>>> {
    let Some((text, target)) = choose(bytes) else { return Ok(None) };
    let ptxas = find();
    let key = Key::new(&[b"ptx", &text, &target.to_le_bytes()], ptxas.as_deref().map(identity_of));
    let assemble = || {
        let ptxas = ptxas.ok_or_else(|| {
            Error::NoImage(format!(
                "{source} holds only PTX, and there is no ptxas to turn it into machine code; \
                 put ptxas on PATH or in REDDEN_PTXAS, or rebuild the program with -arch=sm_{target}"
            ))
        })?;
        run(&ptxas, &text, target)
            .map_err(|cause| Error::BadImage(format!("{source}: ptxas failed: {cause}")))
    };
    Cache::from_environment()?.get_or_make(&key, assemble).map(Some)
}

fn run(ptxas: &Path, text: &[u8], target: u32) -> std::io::Result<Vec<u8>> {
    let mut command = Command::new(ptxas);
    command.arg(format!("-arch=sm_{target}")).args([redden_process::INPUT, "-o", redden_process::OUTPUT]);
    let done = redden_process::run(
        &command,
        text.split(|&byte| byte == 0).next().unwrap_or(text),
        Default::default(),
    )?;
    if !done.status.success() {
        return Err(std::io::Error::other(String::from_utf8_lossy(&done.stderr).trim().to_owned()));
    }
    Ok(done.stdout)
}
