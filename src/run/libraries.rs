//! The libraries that the executable carries, and where they are unpacked.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use redden_cache::Cache;

pub const RUNTIME: &str = "libredden_runtime.so";

/// HIP's libraries lie apart, because the HIP device must find the real one.
pub const HIP_FOLDER: &str = "hip";

pub const AUDIT: &str = "libredden_audit.so";

/// By their paths in the folder.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The driver's library has no symbol versions, so the runtime itself can go by that name.
const ALIASES: [(&str, &str); 3] =
    [("libcuda.so.1", RUNTIME), ("libcuda.so", RUNTIME), ("hip/libamdhip64.so", "libamdhip64.so.6")];

/// Another build's libraries are removed once they have lain unused this long.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The folder that holds the libraries: in the cache, or among temporary files if the cache cannot be written or run from.
pub fn unpack() -> Result<PathBuf> {
    let in_cache = Cache::from_environment()?.folder().map(|cache| unpack_under(&cache.join("runtime")));
    if let Some(Ok(folder)) = in_cache {
        return Ok(folder);
    }
    let fallback = private_temporary_folder().and_then(|folder| unpack_under(&folder));
    fallback.context(
        "cannot unpack the runtime in the cache or among temporary files; \
         set REDDEN_CACHE to a folder whose files can be written and executed",
    )
}

/// Code is loaded from here, so nobody else may be able to write to it.
fn private_temporary_folder() -> Result<PathBuf> {
    let user = tempfile::tempfile()?.metadata()?.uid();
    let folder = std::path::absolute(std::env::temp_dir().join(format!("redden-{user}")))?;
    DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let found = folder.symlink_metadata()?;
    ensure!(
        found.is_dir() && found.uid() == user && found.mode() & 0o022 == 0,
        "{} is not private",
        folder.display()
    );
    Ok(folder)
}

fn unpack_under(parent: &Path) -> Result<PathBuf> {
    let folder = parent.join(env!("RUNTIME_DIGEST"));
    let has_separator = folder.as_os_str().as_encoded_bytes().iter().any(|byte| b":;$".contains(byte));
    ensure!(!has_separator, "the loader cannot be told of {}", folder.display());
    for &(name, bytes) in FILES {
        let path = folder.join(name);
        if !path.metadata().is_ok_and(|file| file.len() == bytes.len() as u64) {
            fs::create_dir_all(path.parent().unwrap_or(&folder))?;
            let readable = fs::Permissions::from_mode(0o755);
            let mut file = tempfile::Builder::new().permissions(readable).tempfile_in(&folder)?;
            file.write_all(bytes)?;
            file.persist(path)?;
            remove_unused(parent);
        }
    }
    // The loader would only warn, and the program would run on with no GPU.
    ensure!(
        which::which(folder.join(RUNTIME)).is_ok(),
        "{} is on a file system that is mounted noexec",
        parent.display()
    );
    // A name with no version is for linking, and stands for the newest.
    let unversioned =
        FILES.iter().rev().filter(|(file, _)| !file.contains('/') && !file.starts_with("libcudart"));
    let unversioned =
        unversioned.filter_map(|&(file, _)| Some((&file[..file.find(".so.")? + ".so".len()], file)));
    for (alias, file) in
        ALIASES.into_iter().chain(unversioned).map(|(alias, file)| (folder.join(alias), file))
    {
        // Another process may get there first.
        symlink(file, &alias).or_else(|error| if alias.exists() { Ok(()) } else { Err(error) })?;
    }
    let _ = File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now()));
    Ok(folder)
}

fn remove_unused(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let idle =
            entry.metadata().and_then(|folder| folder.modified()).ok().and_then(|time| time.elapsed().ok());
        if idle.is_some_and(|idle| idle > KEPT_FOR) && entry.path().join(RUNTIME).exists() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
