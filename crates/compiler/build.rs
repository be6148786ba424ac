//! Builds the worker for the library to embed, and fingerprints the sources that decide what code comes out.

#[path = "../process/embed.rs"]
mod embed;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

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

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    for folder in [
        "../sass/src",
        "../services/src",
        "../target/src",
        "../translate/src",
        "../translate/helpers",
        "src",
        "worker",
    ] {
        println!("cargo::rerun-if-changed={folder}");
        absorb(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=SOURCE_FINGERPRINT={:016x}", hasher.finish());
    embed::build_executable("worker")
}
