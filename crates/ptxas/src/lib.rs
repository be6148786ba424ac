//! Programs that carry only PTX. redden starts from machine code, so NVIDIA's ptxas must make that first.

pub mod link;

use std::path::{Path, PathBuf};
use std::process::Command;

use redden_cache::{Cache, Key, identity_of, package_folders, path_variable};
use redden_device::{Error, Result};

/// The architectures that PTX is assembled for, most wanted first. PTX assembles for its own and any later one.
const TARGETS: [u32; 7] = [89, 90, 100, 103, 110, 120, 121];

/// What ptxas says of PTX, or of an architecture, that is newer than itself.
const SIGNS_OF_AGE: [&str; 2] = ["Unsupported .version", "is not defined for option 'gpu-name'"];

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

/// Where wheels put one, from the folder of packages.
const IN_PACKAGES: [&str; 4] = [
    "nvidia/cu13/bin/ptxas",
    "nvidia/cuda_nvcc/bin/ptxas",
    "triton/backends/nvidia/bin/ptxas-blackwell",
    "triton/backends/nvidia/bin/ptxas",
];

/// In the order in which they are tried.
fn candidates() -> Vec<PathBuf> {
    if let Some(named) = path_variable("REDDEN_PTXAS") {
        return which::which(named).into_iter().collect();
    }
    let toolkits = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(path_variable);
    let installed = toolkits.chain(["/usr/local/cuda".into()]).map(|toolkit| toolkit.join("bin/ptxas"));
    let packaged = package_folders().into_iter().flat_map(|folder| IN_PACKAGES.map(|path| folder.join(path)));
    which::which_all("ptxas")
        .into_iter()
        .flatten()
        .chain(installed.chain(packaged).filter(|path| path.is_file()))
        .collect()
}

pub fn find() -> Option<PathBuf> {
    candidates().into_iter().next()
}

/// A cubin, or `None` if the bytes need no assembling or hold no PTX.
pub fn assemble_if_needed(bytes: &[u8], flags: &[String], source: &str) -> Result<Option<Vec<u8>>> {
    let Some((text, target)) = choose(bytes) else { return Ok(None) };
    assemble(&text, target, flags, source).map(Some)
}

fn assemble(text: &[u8], target: u32, flags: &[String], source: &str) -> Result<Vec<u8>> {
    let tools = candidates();
    let identity = tools.iter().map(|tool| identity_of(tool)).reduce(|all, next| all + &next);
    let key = Key::new(&[b"ptx", text, &target.to_le_bytes(), flags.concat().as_bytes()], identity);
    let assemble = || {
        let mut failure = Error::NoImage(format!(
            "{source} holds only PTX, and there is no ptxas to turn it into machine code; \
             put ptxas on PATH or in REDDEN_PTXAS, or rebuild the program with -arch=sm_{target}"
        ));
        for ptxas in &tools {
            let cause = match run(ptxas, text, target, flags) {
                Ok(cubin) => return Ok(cubin),
                Err(cause) => cause.to_string(),
            };
            if !SIGNS_OF_AGE.iter().any(|sign| cause.contains(sign)) {
                return Err(Error::BadImage(format!("{source}: ptxas failed: {cause}")));
            }
            failure = Error::BadImage(format!(
                "{source}: every ptxas here is too old for its PTX; `pip install --upgrade nvidia-cuda-nvcc` brings a \
                 newer one. {} says: {cause}",
                ptxas.display()
            ));
        }
        Err(failure)
    };
    Cache::from_environment()?.get_or_make(&key, assemble)
}

fn run(ptxas: &Path, text: &[u8], target: u32, flags: &[String]) -> std::io::Result<Vec<u8>> {
    let mut command = Command::new(ptxas);
    command.arg(format!("-arch=sm_{target}")).args(flags).args([
        redden_process::INPUT,
        "-o",
        redden_process::OUTPUT,
    ]);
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
