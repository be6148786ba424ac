//! Where a port goes. Every file is first written under a temporary name, and they all get their names at the end.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::{MetadataExt, lchown, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::journal::{Move, StagingFolder};
use super::patch;
use super::record::{Record, digest};

pub enum Destination {
    /// Gets a whole tree. Of the files that are there, only those that a port wrote and nobody has changed are replaced.
    Folder(PathBuf),
    /// The same, for a folder of the caller's that no later port will write to.
    Temporary(PathBuf),
    InPlace,
    /// Nothing is written; the report has a patch.
    Diff,
}

pub struct Stage<'a> {
    destination: &'a Destination,
    root: &'a Path,
    /// The folder that is written, with its links resolved, and where files wait in it.
    staging: Option<(PathBuf, StagingFolder)>,
    count: AtomicU64,
}

pub enum Staged {
    Nothing,
    /// `from` is the input that it comes from.
    File {
        staged: PathBuf,
        name: PathBuf,
        from: Option<PathBuf>,
    },
    Patch(Vec<u8>),
}

impl Destination {
    pub(super) fn folder(&self) -> Option<&Path> {
        if let Self::Folder(folder) | Self::Temporary(folder) = self { Some(folder) } else { None }
    }

    pub(super) fn stage<'a>(&'a self, root: &'a Path) -> Result<Stage<'a>> {
        let folder = self.folder().unwrap_or(root);
        let create = || {
            ensure!(!folder.is_file(), "it is a file, and a folder is needed");
            fs::create_dir_all(folder)?;
            let folder = folder.canonicalize()?;
            // What an interrupted run left goes when this is dropped.
            drop(StagingFolder::open(&folder)?);
            StagingFolder::open(&folder).map(|staging| (folder, staging))
        };
        let staging = (!matches!(self, Self::Diff)).then(create).transpose();
        let staging = staging.with_context(|| format!("cannot write to {}", folder.display()))?;
        Ok(Stage { destination: self, root, staging, count: AtomicU64::new(0) })
    }
}

/// Gives a file the owner and mode of another. Only root can give a file away, and others may still keep its group.
fn take_after(path: &Path, model: &Metadata) -> std::io::Result<()> {
    _ = lchown(path, Some(model.uid()), Some(model.gid())).or_else(|_| lchown(path, None, Some(model.gid())));
    if path.is_symlink() { Ok(()) } else { fs::set_permissions(path, model.permissions()) }
}

impl Stage<'_> {
    fn is_whole_tree(&self) -> bool {
        self.destination.folder().is_some()
    }

    fn add(
        &self,
        from: Option<&Path>,
        name: &Path,
        make: impl FnOnce(&Path) -> std::io::Result<()>,
    ) -> Result<Staged> {
        let Some((_, staging)) = &self.staging else { return Ok(Staged::Nothing) };
        let staged = staging.path().join(self.count.fetch_add(1, Ordering::Relaxed).to_string());
        let write = || {
            make(&staged)?;
            let model =
                |from: PathBuf| if staged.is_symlink() { from.symlink_metadata() } else { from.metadata() };
            from.map_or(Ok(()), |from| take_after(&staged, &model(self.root.join(from))?))
        };
        write().with_context(|| format!("cannot write {}", name.display()))?;
        Ok(Staged::File { staged, name: name.into(), from: from.map(PathBuf::from) })
    }

    pub fn keep(&self, path: &Path) -> Result<Staged> {
        let source = self.root.join(path);
        match self.is_whole_tree() {
            false => Ok(Staged::Nothing),
            true if source.is_symlink() => self.link(path, path, &source.canonicalize()?),
            true => self.add(Some(path), path, |staged| fs::copy(source, staged).map(drop)),
        }
    }

    /// `old` is the file's earlier name and text, unless it is new.
    pub fn change(&self, old: Option<(&Path, &[u8])>, name: &Path, text: &[u8]) -> Result<Staged> {
        if self.staging.is_none() {
            return Ok(Staged::Patch(patch::of_file(old, name, text)?));
        }
        self.add(old.map(|(path, _)| path), name, |staged| fs::write(staged, text))
    }

    /// The link at `path` becomes one at `name`, to `target`.
    pub fn link(&self, path: &Path, name: &Path, target: &Path) -> Result<Staged> {
        let old = self.root.join(path).read_link()?;
        if !self.is_whole_tree() && (path, &*old) == (name, target) {
            Ok(Staged::Nothing)
        } else if self.staging.is_none() {
            Ok(Staged::Patch(patch::of_link([path, &old], [name, target])))
        } else {
            self.add(Some(path), name, |staged| symlink(target, staged))
        }
    }

    /// Returns the patch, if that is the destination. `others` are the folders and links that a whole tree needs.
    /// `is_input` takes absolute paths.
    pub fn commit(
        self,
        staged: Vec<Staged>,
        others: &[PathBuf],
        is_input: impl Fn(&Path) -> bool,
        force: bool,
    ) -> Result<Vec<u8>> {
        let (mut patch, mut files) = (Vec::new(), Vec::new());
        for each in staged {
            match each {
                Staged::Nothing => {}
                Staged::Patch(text) => patch.extend(text),
                Staged::File { staged, name, from } => files.push(Waiting { staged, name, from }),
            }
        }
        let Some((folder, staging)) = &self.staging else { return Ok(patch) };
        self.restore_hard_links(&files)?;
        if let Destination::Folder(_) = self.destination {
            claim(folder, &files, is_input, force)?;
        }
        let made = if self.is_whole_tree() { self.copy_others(folder, others)? } else { Vec::new() };
        // A folder that cannot be written to is found before anything is changed.
        for parent in BTreeSet::from_iter(files.iter().map(|file| folder.join(&file.name).with_file_name("")))
        {
            let tried = fs::create_dir_all(&parent).and_then(|()| tempfile::tempfile_in(&parent));
            tried.with_context(|| format!("cannot write to {}", parent.display()))?;
        }
        let as_move = |Waiting { staged, name, from }| {
            let old = from.filter(|_| !self.is_whole_tree());
            let old = old.map(|old: PathBuf| digest(&folder.join(&old)).map(|digest| (old.into(), digest)));
            Ok(Move {
                staged: staged.file_name().unwrap_or_default().into(),
                name: name.into(),
                old: old.transpose()?,
            })
        };
        staging
            .commit(&files.into_iter().map(as_move).collect::<Result<Vec<_>>>()?, !self.is_whole_tree())?;
        // Last, since a folder may not be writable.
        made.iter()
            .rev()
            .try_for_each(|path| take_after(&folder.join(path), &self.root.join(path).symlink_metadata()?))?;
        Ok(patch)
    }

    /// Names of one file stay so, if their ports are the same.
    fn restore_hard_links(&self, files: &[Waiting]) -> Result<()> {
        let mut first = FxHashMap::default();
        for (file, from) in files.iter().filter_map(|file| Some((file, file.from.as_ref()?))) {
            let old = self.root.join(from).symlink_metadata()?;
            if old.nlink() > 1
                && let Some(earlier) =
                    first.insert((old.dev(), old.ino(), digest(&file.staged)?), &file.staged)
            {
                fs::remove_file(&file.staged).and_then(|()| fs::hard_link(earlier, &file.staged))?;
            }
        }
        Ok(())
    }

    /// Gives those that were not there yet.
    fn copy_others<'p>(&self, folder: &Path, others: &'p [PathBuf]) -> Result<Vec<&'p PathBuf>> {
        let is_wanted = |path: &&PathBuf| self.root.join(path).is_symlink() || self.root.join(path).is_dir();
        let missing =
            others.iter().filter(is_wanted).filter(|path| folder.join(path).symlink_metadata().is_err());
        let missing = Vec::from_iter(missing);
        for path in &missing {
            let to = folder.join(path);
            let made = match self.root.join(path).read_link() {
                Ok(target) => fs::create_dir_all(to.with_file_name("")).and_then(|()| symlink(target, &to)),
                Err(_) => fs::create_dir_all(&to),
            };
            made.with_context(|| format!("cannot write {}", to.display()))?;
        }
        Ok(missing)
    }
}

struct Waiting {
    staged: PathBuf,
    name: PathBuf,
    from: Option<PathBuf>,
}

/// Fails unless all that the files would replace is redden's to replace, and records them as its own.
fn claim(folder: &Path, files: &[Waiting], is_input: impl Fn(&Path) -> bool, force: bool) -> Result<()> {
    const MOST_NAMED: usize = 10;
    let (mut record, mut in_the_way) = (Record::load(folder), Vec::new());
    for Waiting { staged, name, .. } in files {
        let (path, new) = (folder.join(name), digest(staged)?);
        if path.symlink_metadata().is_ok() {
            let place = path.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default());
            ensure!(
                !is_input(&place),
                "{}: the port would replace an input; name another output",
                path.display()
            );
            ensure!(
                path.is_symlink() || !path.is_dir(),
                "{} is a folder, and a file belongs there",
                path.display()
            );
            let old = digest(&path).with_context(|| format!("cannot read {}", path.display()))?;
            in_the_way.extend((old != new && !record.has(name, &old)).then(|| name.display().to_string()));
            record.forget(name, &old);
        }
        record.add(name, &new);
    }
    let more = in_the_way
        .len()
        .checked_sub(MOST_NAMED + 1)
        .map_or(String::new(), |more| format!(" and {} more", more + 1));
    ensure!(
        force || in_the_way.is_empty(),
        "{} has files that redden did not write, or that have been changed since: {}{more}; nothing was written. \
         Name another output, or give --force to replace them",
        folder.display(),
        in_the_way[..in_the_way.len().min(MOST_NAMED)].join(", ")
    );
    record.save(folder);
    Ok(())
}
