//! Finds the CUDA sources under some paths.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::{Problem, sha1};

const MOST_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// The folder that was searched, or that of a file that was named. Absolute.
    pub root: PathBuf,
    /// From the root.
    pub path: PathBuf,
    pub sha1: String,
    /// The same, unless an earlier source has these bytes beside other headers.
    pub id: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Sources {
    /// In order of path. Of those with the same bytes and the same headers, the first.
    pub distinct: Vec<Source>,
    pub duplicates: u64,
    pub unreadable: Vec<Problem>,
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    ensure!(path.metadata()?.is_file(), "it is not a regular file");
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is larger than the limit of {} MiB", MOST_BYTES >> 20);
    Ok(bytes)
}

impl Sources {
    /// Files that are named, and every `*.cu` in folders, leaving out hidden ones and links to folders.
    pub(super) fn find(paths: &[PathBuf], headers_digest: impl Fn(&Source) -> String) -> Result<Self> {
        let (mut sources, mut found) = (Self::default(), Vec::new());
        for given in paths {
            let start = given.metadata().and_then(|_| std::path::absolute(given));
            let start = start.with_context(|| format!("cannot read {}", given.display()))?;
            let root = if start.is_dir() { start.clone() } else { start.with_file_name("") };
            let is_shown = |entry: &DirEntry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            };
            for entry in WalkDir::new(&start).sort_by_file_name().into_iter().filter_entry(is_shown) {
                let (file, bytes) = match &entry {
                    Ok(entry) if is_source(entry) => (entry.path(), read(entry.path())),
                    Ok(_) => continue,
                    Err(error) => (error.path().unwrap_or(&start), Err(anyhow::anyhow!("{error}"))),
                };
                let path = file.strip_prefix(&root).unwrap_or(file).to_owned();
                match bytes.map(sha1) {
                    Ok(sha1) => found.push(Source { root: root.clone(), path, id: sha1.clone(), sha1 }),
                    Err(cause) => sources
                        .unreadable
                        .push(Problem { place: path.display().to_string(), cause: cause.to_string() }),
                }
            }
        }
        let names = Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(", ");
        ensure!(!found.is_empty() || !sources.unreadable.is_empty(), "there is no .cu file in {names}");

        let mut copies = HashMap::<String, usize>::new();
        found.iter().for_each(|source| *copies.entry(source.sha1.clone()).or_default() += 1);
        let (mut seen, mut ids) = (HashSet::new(), HashSet::new());
        for mut source in found {
            let headers = if copies[&source.sha1] > 1 { headers_digest(&source) } else { String::new() };
            let whole = sha1(source.sha1.clone() + &headers);
            if !seen.insert(whole.clone()) {
                sources.duplicates += 1;
                continue;
            }
            if !ids.insert(source.sha1.clone()) {
                source.id = whole;
            }
            sources.distinct.push(source);
        }
        Ok(sources)
    }
}

fn is_source(entry: &DirEntry) -> bool {
    let is_cuda = entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cu"));
    (is_cuda || entry.depth() == 0) && !entry.path().is_dir()
}
