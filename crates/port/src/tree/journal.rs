//! The folder in which files wait for their names, and the list of renamings that lets another run finish a port in place.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::record::digest;

pub const STAGE: &str = ".redden-port";
const LOCK: &str = "lock";
const JOURNAL: &str = "journal.json";

/// A staged file takes a name. All are relative to the folder that is written.
#[derive(Serialize, Deserialize)]
pub struct Move {
    pub staged: OsString,
    pub name: OsString,
    /// The file that it stands for, and its digest when it was read.
    pub old: Option<(OsString, String)>,
}

/// It is removed when dropped, unless a journal in it has yet to be carried out.
pub struct StagingFolder {
    folder: PathBuf,
    _lock: File,
}

impl StagingFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        let stage = folder.join(STAGE);
        let is_foreign = stage.is_symlink()
            || stage
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_some() && !stage.join(LOCK).exists());
        ensure!(!is_foreign, "{} is in the way; rename it", stage.display());
        fs::create_dir_all(&stage)?;
        let lock = File::options().create(true).append(true).open(stage.join(LOCK))?;
        lock.try_lock().ok().context("another port is writing there")?;
        Ok(Self { folder: folder.into(), _lock: lock })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(STAGE)
    }

    /// With `is_resumable`, the moves are written down first.
    pub fn commit(&self, moves: &[Move], is_resumable: bool) -> Result<()> {
        if is_resumable {
            let draft = self.path().join("draft");
            fs::write(&draft, serde_json::to_vec(moves)?)?;
            fs::rename(draft, self.path().join(JOURNAL))?;
        }
        self.carry_out(moves)
    }

    /// What has been done already is passed over.
    fn carry_out(&self, moves: &[Move]) -> Result<()> {
        let exists = |path: &Path| path.symlink_metadata().is_ok();
        for Move { staged, name, old } in moves {
            let (staged, path) = (self.path().join(staged), self.folder.join(name));
            if exists(&staged) {
                fs::rename(staged, &path).with_context(|| format!("cannot write {}", path.display()))?;
            }
            let old = old.as_ref().map(|(old, _)| self.folder.join(old));
            if let Some(old) = old.filter(|old| *old != path && exists(old)) {
                fs::remove_file(&old).with_context(|| format!("cannot remove {}", old.display()))?;
            }
        }
        _ = fs::remove_file(self.path().join(JOURNAL));
        Ok(())
    }

    /// Fails unless the moves stay in the folder, and would lose nothing that has been written since.
    fn check(&self, moves: &[Move]) -> Result<()> {
        let remedy = format!(
            "move it aside and port again, or remove {} to leave the port half done",
            self.path().display()
        );
        for Move { staged, name, old } in moves {
            for name in [staged, name].into_iter().chain(old.iter().map(|(old, _)| old)) {
                let is_plain = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
                let above = self.folder.join(name).with_file_name("").canonicalize()?;
                ensure!(is_plain && above.starts_with(&self.folder), "it names a file outside its folder");
            }
            let (path, is_waiting) =
                (self.folder.join(name), self.path().join(staged).symlink_metadata().is_ok());
            let replaces_old = old.as_ref().is_some_and(|(old, _)| old == name);
            ensure!(
                !is_waiting || replaces_old || digest(&path).is_err(),
                "{} has appeared since; {remedy}",
                path.display()
            );
            if let Some((old, was)) = old.as_ref().filter(|_| is_waiting || !replaces_old) {
                let old = self.folder.join(old);
                ensure!(
                    digest(&old).ok().is_none_or(|now| now == *was),
                    "{} has changed since; {remedy}",
                    old.display()
                );
            }
        }
        Ok(())
    }
}

impl Drop for StagingFolder {
    fn drop(&mut self) {
        if !self.path().join(JOURNAL).exists() {
            _ = fs::remove_dir_all(self.path());
        }
    }
}

/// Finishes any interrupted port in place of a folder around these paths, and gives the names that they now have.
pub fn finish_interrupted(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    // SAFETY: it has no preconditions.
    let user = unsafe { libc::geteuid() };
    let place = |path: &PathBuf| {
        let path = std::path::absolute(path).ok()?;
        path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
    };
    let places = Vec::from_iter(paths.iter().map(place));
    let mut paths = paths.to_vec();
    for folder in
        std::collections::BTreeSet::from_iter(places.iter().flatten().flat_map(|place| place.ancestors()))
    {
        let journal = folder.join(STAGE).join(JOURNAL);
        if !journal.metadata().is_ok_and(|journal| journal.uid() == user) {
            continue;
        }
        let finish = || {
            let (stage, moves) =
                (StagingFolder::open(folder)?, serde_json::from_slice::<Vec<Move>>(&fs::read(&journal)?)?);
            stage.check(&moves).and_then(|()| stage.carry_out(&moves)).map(|()| moves)
        };
        for Move { name, old, .. } in
            finish().with_context(|| format!("cannot finish the port of {}", folder.display()))?
        {
            let old = old.map(|(old, _)| folder.join(old));
            let renamed = paths.iter_mut().zip(&places).filter(|(_, place)| old.is_some() && **place == old);
            renamed.for_each(|(path, _)| *path = folder.join(&name));
        }
    }
    Ok(paths)
}
