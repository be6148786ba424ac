//! Translations, and whatever else is slow to make, kept on disk.
//!
//! An entry is a file named for its inputs, holding a checksum and the contents. It appears by a rename, so
//! readers need no lock, and whatever a kill or a full disk leaves behind is a miss. The cache only ever
//! saves time: no failure to write it is an error.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::SystemTime;

const DEFAULT_MEBIBYTES: u64 = 1024;
/// Entries are spread over this many folders, each with its share of the limit, so trimming reads only one.
const SHELVES: u64 = 16;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidVariable(String);

/// An empty variable counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The folders of Python packages from which this process has loaded libraries.
pub fn package_folders() -> BTreeSet<PathBuf> {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let is_one = |folder: &&Path| folder.ends_with("site-packages") || folder.ends_with("dist-packages");
    let files = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
    files.filter_map(|file| file.ancestors().find(is_one)).map(Into::into).collect()
}

pub fn variable<T: FromStr<Err: std::fmt::Display>>(name: &str) -> Result<Option<T>, InvalidVariable> {
    let Some(value) = path_variable(name) else { return Ok(None) };
    let parsed = value.to_string_lossy().parse().map(Some);
    parsed.map_err(|cause| InvalidVariable(format!("{name}={} is not valid: {cause}", value.display())))
}

#[derive(Clone)]
pub struct Cache {
    /// `None` if the user has no home.
    folder: Option<PathBuf>,
    limit: u64,
}

#[derive(Debug, Default)]
pub struct CacheUsage {
    pub entries: usize,
    pub bytes: u64,
}

pub struct Key {
    inputs: String,
    /// The compiler that makes the entry. Where none is installed, any compiler's entry will do.
    tool: Option<String>,
}

impl Key {
    pub fn new(inputs: &[&[u8]], tool: Option<String>) -> Self {
        Self {
            inputs: digest(inputs),
            tool: tool.map(|identity| digest(&[identity.as_bytes()])[..16].to_owned()),
        }
    }

    /// What the file of this key's entry holds, unless it is damaged.
    pub fn contents_of(&self, entry: &[u8]) -> Option<Vec<u8>> {
        let (sum, contents) = entry.split_at_checked(blake3::OUT_LEN)?;
        (checksum(self, contents) == *sum).then(|| contents.to_vec())
    }
}

pub fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.len().to_le_bytes()).update(part);
    }
    hasher.finalize().to_hex()[..40].to_owned()
}

/// Tells one installed version of a tool from another, without the cost of starting it.
pub fn identity_of(tool: &Path) -> String {
    let tool = tool.canonicalize().unwrap_or_else(|_| tool.to_owned());
    let stamp = tool.metadata().map(|file| format!("{} {}", file.len(), file.mtime())).unwrap_or_default();
    format!("{} {stamp}", tool.display())
}

fn files_in(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
        .filter(|file| file.1.is_file())
        .collect()
}

impl Cache {
    pub fn from_environment() -> Result<Self, InvalidVariable> {
        let usual =
            || path_variable("XDG_CACHE_HOME").or_else(|| Some(path_variable("HOME")?.join(".cache")));
        let folder = path_variable("REDDEN_CACHE").or_else(|| Some(usual()?.join("redden")));
        let mebibytes: u64 = variable("REDDEN_CACHE_MIB")?.unwrap_or(DEFAULT_MEBIBYTES);
        let folder = folder.and_then(|folder| std::path::absolute(folder).ok());
        Ok(Self { folder, limit: mebibytes.saturating_mul(1 << 20) })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    fn shelf(&self, digit: &str) -> Option<PathBuf> {
        Some(self.folder()?.join("code").join(digit))
    }

    fn files(&self) -> impl Iterator<Item = (PathBuf, fs::Metadata)> {
        (0..SHELVES).filter_map(|digit| self.shelf(&format!("{digit:x}"))).flat_map(|shelf| files_in(&shelf))
    }

    pub fn usage(&self) -> CacheUsage {
        self.files().fold(CacheUsage::default(), |usage, (_, file)| CacheUsage {
            entries: usage.entries + 1,
            bytes: usage.bytes + file.len(),
        })
    }

    pub fn clear(&self) -> io::Result<()> {
        self.files().try_for_each(|(path, _)| match fs::remove_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })
    }

    pub fn get_or_make<E>(&self, key: &Key, make: impl FnOnce() -> Result<Vec<u8>, E>) -> Result<Vec<u8>, E> {
        if let Some(contents) = self.get(key) {
            return Ok(contents);
        }
        let contents = make()?;
        let _ = self.put(key, &contents);
        Ok(contents)
    }

    /// The file that an entry is written to.
    pub fn place(&self, key: &Key) -> Option<PathBuf> {
        Some(self.shelf(&key.inputs[..1])?.join(format!(
            "{}.{}",
            key.inputs,
            key.tool.as_deref().unwrap_or("any")
        )))
    }

    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let candidates = match &key.tool {
            Some(_) => vec![self.place(key)?],
            None => files_in(&self.shelf(&key.inputs[..1])?).into_iter().map(|(path, _)| path).collect(),
        };
        candidates.iter().filter(|path| path.file_stem() == Some(key.inputs.as_ref())).find_map(|path| {
            let entry = fs::read(path).ok()?;
            // The date decides what is evicted first. On a read-only disk nothing is.
            let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
            key.contents_of(&entry)
        })
    }

    pub fn put(&self, key: &Key, contents: &[u8]) -> io::Result<()> {
        let nowhere = || io::Error::other("there is no cache folder; set REDDEN_CACHE");
        let shelf = self.shelf(&key.inputs[..1]).ok_or_else(nowhere)?;
        let size = (blake3::OUT_LEN + contents.len()) as u64;
        let too_large =
            || io::Error::other("the entry is too large for the cache's limit; raise REDDEN_CACHE_MIB");
        let room = (self.limit / SHELVES).checked_sub(size).ok_or_else(too_large)?;
        fs::create_dir_all(&shelf)?;
        trim(&shelf, room);
        let readable = std::os::unix::fs::PermissionsExt::from_mode(0o644);
        let mut file = tempfile::Builder::new().permissions(readable).tempfile_in(&shelf)?;
        file.write_all(checksum(key, contents).as_bytes())?;
        file.write_all(contents)?;
        file.persist(self.place(key).ok_or_else(nowhere)?)?;
        Ok(())
    }
}

fn checksum(key: &Key, contents: &[u8]) -> blake3::Hash {
    blake3::Hasher::new().update(key.inputs.as_bytes()).update(contents).finalize()
}

/// Keeps the most recently used files that fit in `room`.
fn trim(shelf: &Path, room: u64) {
    let mut files = files_in(shelf);
    files.sort_by_key(|(_, file)| std::cmp::Reverse((file.mtime(), file.mtime_nsec())));
    let mut total = 0;
    for (path, file) in files {
        total += file.len();
        if total > room {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: u32, tool: Option<&str>) -> Key {
        Key::new(&[&number.to_le_bytes()], tool.map(String::from))
    }

    fn cache(folder: &tempfile::TempDir, limit: u64) -> Cache {
        Cache { folder: Some(folder.path().into()), limit }
    }

    #[test]
    fn an_entry_belongs_to_its_inputs_and_its_compiler() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(&folder, 1 << 20);
        cache.put(&key(1, Some("new")), b"code").unwrap();
        assert_eq!(cache.get(&key(1, Some("new"))).unwrap(), b"code");
        assert_eq!(cache.get(&key(1, None)).unwrap(), b"code");
        assert_eq!(cache.get(&key(1, Some("old"))), None);
        assert!((2..100).all(|other| cache.get(&key(other, None)).is_none()));
    }

    #[test]
    fn a_damaged_entry_is_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (cache(&folder, 1 << 20), key(1, Some("tool")));
        cache.put(&key, b"code").unwrap();
        let (path, _) = cache.files().next().unwrap();
        let whole = fs::read(&path).unwrap();
        for damaged in [&[][..], &whole[..10], &whole[..whole.len() - 1], &[&whole[..], b"!"].concat()] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.get(&key), None);
            assert_eq!(cache.get_or_make(&key, || io::Result::Ok(b"code".to_vec())).unwrap(), b"code");
            assert_eq!(fs::read(&path).unwrap(), whole);
        }
    }

    #[test]
    fn the_limit_holds_and_spares_what_is_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(&folder, 64 << 10);
        for number in 0..300 {
            cache.put(&key(number, Some("tool")), &[0; 1000]).unwrap();
            assert!(cache.get(&key(0, Some("tool"))).is_some());
        }
        assert!((32 << 10..=64 << 10).contains(&cache.usage().bytes));
        cache.clear().unwrap();
        assert_eq!(cache.usage().entries, 0);
    }

    #[test]
    fn a_cache_that_cannot_be_written_only_costs_time() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache { folder: Some(file.path().into()), limit: 1 << 20 };
        assert_eq!(cache.get_or_make(&key(1, Some("tool")), || io::Result::Ok(vec![7])).unwrap(), [7]);
    }
}
