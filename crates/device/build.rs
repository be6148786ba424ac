//! Fingerprints the translator's sources, so that the cache never serves one build's output to another.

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

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["../sass", "../services", "../translate"] {
        println!("cargo::rerun-if-changed={folder}");
        absorb(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=TRANSLATOR_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}
