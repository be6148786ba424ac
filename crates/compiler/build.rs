//! Builds the worker for the library to embed, and fingerprints the sources that decide what code comes out.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn absorb(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    path.hash(hasher);
    if !path.is_dir() {
        return fs::read(path).map(|bytes| hasher.write(&bytes));
    }
    let mut entries =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<PathBuf>>>()?;
    entries.retain(|entry| !entry.ends_with("tests"));
    entries.sort();
    entries.iter().try_for_each(|entry| absorb(entry, hasher))
}

/// Stable cargo cannot depend on an executable. The worker uses nothing but `std`, so rustc alone can build it.
fn build_worker() -> Result<(), Box<dyn Error>> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["worker/main.rs", "--edition=2024", "-Copt-level=1", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg("--target").arg(env::var("TARGET")?);
    let status = rustc.arg("-o").arg(Path::new(&env::var("OUT_DIR")?).join("worker")).status()?;
    if status.success() { Ok(()) } else { Err(format!("{rustc:?} ended with {status}").into()) }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    for folder in
        ["../sass/src", "../services/src", "../translate/src", "../translate/helpers", "src", "worker"]
    {
        println!("cargo::rerun-if-changed={folder}");
        absorb(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=SOURCE_FINGERPRINT={:016x}", hasher.finish());
    build_worker()
}
