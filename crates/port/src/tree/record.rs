//! What earlier ports wrote into a folder. It is kept in the cache, so that the folder holds nothing but the port.
//! If it is lost, redden takes every file there for the user's.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use redden_cache::{Cache, Key};

/// Of a file's contents, or of where a link points.
pub fn digest(path: &Path) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    match path.read_link() {
        Ok(target) => hasher.update(b"link").update(target.as_os_str().as_bytes()),
        Err(_) if path.metadata()?.is_file() => {
            hasher.update(b"file").update_reader(std::fs::File::open(path)?)?
        }
        Err(_) => hasher.update(b"other"),
    };
    Ok(hasher.finalize().to_string())
}

#[derive(Default)]
pub struct Record(BTreeSet<String>);

fn key(folder: &Path) -> Key {
    Key::new(&[b"port", folder.as_os_str().as_bytes()], None)
}

fn entry(name: &Path, digest: &str) -> String {
    redden_cache::digest(&[name.as_os_str().as_bytes(), digest.as_bytes()])
}

impl Record {
    pub fn load(folder: &Path) -> Self {
        let text = Cache::from_environment().ok().and_then(|cache| cache.get(&key(folder)));
        Self(text.and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default())
    }

    pub fn has(&self, name: &Path, digest: &str) -> bool {
        self.0.contains(&entry(name, digest))
    }

    pub fn add(&mut self, name: &Path, digest: &str) {
        self.0.insert(entry(name, digest));
    }

    pub fn forget(&mut self, name: &Path, digest: &str) {
        self.0.remove(&entry(name, digest));
    }

    pub fn save(&self, folder: &Path) {
        if let (Ok(cache), Ok(text)) = (Cache::from_environment(), serde_json::to_vec(&self.0)) {
            _ = cache.put(&key(folder), &text);
        }
    }
}
