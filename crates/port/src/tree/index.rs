//! Finds a file by the end of its path, as an `#include` or a build file gives it.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Index<'a>(FxHashMap<&'a Path, Vec<&'a Path>>);

impl<'a> Index<'a> {
    /// The paths come in order.
    pub fn new(paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut index = Self::default();
        for path in paths {
            let mut rest = path.iter();
            while !rest.as_path().as_os_str().is_empty() {
                index.0.entry(rest.as_path()).or_default().push(path);
                rest.next();
            }
        }
        index
    }

    /// Of the files whose paths end so, the one that shares most folders with `near`.
    pub fn nearest(&self, tail: &Path, near: &Path) -> Option<&'a Path> {
        let namesakes = self.0.get(tail)?;
        let next = namesakes.partition_point(|&path| path < near);
        let shared =
            |path: &&Path| path.components().zip(near.components()).take_while(|(a, b)| a == b).count();
        namesakes[next.saturating_sub(1)..].iter().take(2).copied().max_by_key(shared)
    }
}
