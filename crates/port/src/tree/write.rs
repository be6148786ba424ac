//! Where a port goes. Every file is first written under a temporary name, and they all get their names at the end.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::{TempDir, TempPath};

pub enum Destination {
    /// Gets a whole tree.
    Folder(PathBuf),
    InPlace,
    /// Nothing is written; the report has a patch.
    Diff,
}

pub struct Stage<'a> {
    destination: &'a Destination,
    root: &'a Path,
    /// On the destination's file system.
    scratch: Option<TempDir>,
}

pub enum Staged {
    Nothing,
    File { temporary: TempPath, name: PathBuf, replaces: Option<PathBuf> },
    Patch(Vec<u8>),
}

impl Destination {
    pub(super) fn folder(&self) -> Option<&Path> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }

    pub(super) fn stage<'a>(&'a self, root: &'a Path) -> Result<Stage<'a>> {
        let folder = self.folder().unwrap_or(root);
        let create = || {
            ensure!(!folder.is_file(), "it is a file, and a folder is needed");
            fs::create_dir_all(folder)?;
            Ok(tempfile::Builder::new().prefix(".redden-port-").tempdir_in(folder)?)
        };
        let scratch = (!matches!(self, Self::Diff)).then(create).transpose();
        Ok(Stage {
            destination: self,
            root,
            scratch: scratch.with_context(|| format!("cannot write to {}", folder.display()))?,
        })
    }
}

impl Stage<'_> {
    pub fn keep(&self, path: &Path) -> Result<Staged> {
        let (Destination::Folder(_), Some(scratch)) = (self.destination, &self.scratch) else {
            return Ok(Staged::Nothing);
        };
        let temporary = tempfile::NamedTempFile::new_in(scratch)?.into_temp_path();
        let source = self.root.join(path);
        fs::copy(&source, &temporary).with_context(|| format!("cannot copy {}", source.display()))?;
        Ok(Staged::File { temporary, name: path.into(), replaces: None })
    }

    /// `old` is the file's earlier name and text, unless it is new.
    pub fn change(&self, old: Option<(&Path, &[u8])>, name: &Path, text: &[u8]) -> Result<Staged> {
        let Some(scratch) = &self.scratch else { return Ok(Staged::Patch(patch(old, name, text)?)) };
        let write = || {
            let mut file = tempfile::Builder::new()
                .permissions(fs::Permissions::from_mode(0o666))
                .tempfile_in(scratch)?;
            file.write_all(text)?;
            if let Some((path, _)) = old {
                file.as_file().set_permissions(self.root.join(path).metadata()?.permissions())?;
            }
            std::io::Result::Ok(file.into_temp_path())
        };
        let temporary = write().with_context(|| format!("cannot write {}", name.display()))?;
        let replaces = old
            .map(|(path, _)| path)
            .filter(|path| *path != name && matches!(self.destination, Destination::InPlace));
        Ok(Staged::File { temporary, name: name.into(), replaces: replaces.map(|path| self.root.join(path)) })
    }

    /// Returns the patch, if that is the destination. `others` are the folders and links that a whole tree needs.
    pub fn commit(self, staged: Vec<Staged>, others: &[PathBuf]) -> Result<Vec<u8>> {
        let folder = self.destination.folder().unwrap_or(self.root);
        for path in others.iter().filter(|path| {
            self.destination.folder().is_some() && folder.join(path).symlink_metadata().is_err()
        }) {
            let (from, to) = (self.root.join(path), folder.join(path));
            let made = match from.read_link() {
                Ok(target) => fs::create_dir_all(to.with_file_name(""))
                    .and_then(|()| std::os::unix::fs::symlink(target, &to)),
                Err(_) if from.is_dir() => fs::create_dir_all(&to),
                Err(_) => Ok(()),
            };
            made.with_context(|| format!("cannot write {}", to.display()))?;
        }
        // A folder that cannot be written to is found before anything is changed.
        let names = staged
            .iter()
            .filter_map(|file| if let Staged::File { name, .. } = file { Some(name) } else { None });
        for parent in
            std::collections::BTreeSet::from_iter(names.map(|name| folder.join(name).with_file_name("")))
        {
            let tried = fs::create_dir_all(&parent).and_then(|()| tempfile::NamedTempFile::new_in(&parent));
            tried.with_context(|| format!("cannot write to {}", parent.display()))?;
        }
        let (mut patch, mut replaced) = (Vec::new(), Vec::new());
        for file in staged {
            match file {
                Staged::Nothing => {}
                Staged::Patch(text) => patch.extend(text),
                Staged::File { temporary, name, replaces } => {
                    let path = folder.join(name);
                    temporary.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
                    replaced.extend(replaces);
                }
            }
        }
        for path in replaced {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(patch)
    }
}

/// As `git apply` and `patch -p1` read it.
fn patch(old: Option<(&Path, &[u8])>, name: &Path, text: &[u8]) -> Result<Vec<u8>> {
    let (from, before) = old.unwrap_or((name, b""));
    let (from, to, mut patch) = (from.display(), name.display(), Vec::new());
    writeln!(patch, "diff --git a/{from} b/{to}")?;
    match old {
        None => writeln!(patch, "new file mode 100644")?,
        Some((path, _)) if path != name => writeln!(patch, "rename from {from}\nrename to {to}")?,
        Some(_) => {}
    }
    if before != text {
        let source = if old.is_some() { format!("a/{from}") } else { "/dev/null".into() };
        writeln!(patch, "--- {source}\n+++ b/{to}")?;
        // After that long it settles for a longer patch.
        let diff = similar::TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(before, text);
        diff.unified_diff().iter_hunks().try_for_each(|hunk| hunk.to_writer(&mut patch))?;
    }
    Ok(patch)
}
