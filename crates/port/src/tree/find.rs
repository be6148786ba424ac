//! Finds the files under some paths, as git would list them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::journal::STAGE;

pub struct Found {
    /// The deepest folder that holds every path.
    pub root: PathBuf,
    pub shown: PathBuf,
    /// Relative to the root. Links to files are among them.
    pub files: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

/// Without `.` and `..`, by its text alone.
pub fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}

/// With the links in its folders resolved.
fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.metadata()?.is_dir(), path.parent(), path.file_name()) {
        (false, Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

/// What git prints in a folder, if it succeeds.
fn git(folder: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    // A repository can name a program for that setting.
    git.current_dir(folder).args(["-c", "core.fsmonitor=false"]).args(arguments);
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    git.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}

/// The files that git tracks in a folder, which no pattern hides, if it is in a repository.
fn tracked(folder: &Path) -> Option<Vec<PathBuf>> {
    folder.ancestors().find(|above| above.join(".git").exists())?;
    let listed = git(folder, &["ls-files", "-z"])?;
    let names = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Some(
        names
            .map(|name| folder.join(OsStr::from_bytes(name)))
            .filter(|path| path.symlink_metadata().is_ok())
            .collect(),
    )
}

impl Found {
    /// An earlier `output` among them is left out.
    pub fn under(paths: &[PathBuf], output: Option<&Path>) -> Result<Self> {
        let resolve =
            |path: &PathBuf| resolved(path).with_context(|| format!("cannot read {}", path.display()));
        let starts = paths.iter().map(resolve).collect::<Result<Vec<_>>>()?;
        let first = starts.first().context("there is nothing to port")?;
        let holds_all =
            |folder: &&Path| folder.is_dir() && starts.iter().all(|start| start.starts_with(folder));
        let root =
            first.ancestors().find(holds_all).context("the paths have no folder in common")?.to_owned();
        let output = output.and_then(|folder| folder.canonicalize().ok());
        ensure!(
            output.as_ref() != Some(&root),
            "the output is the input's own folder; use --in-place, or name another"
        );

        let (mut files, mut others) = (Vec::new(), Vec::new());
        for start in &starts {
            let output = output.clone();
            let tracked = start.is_dir().then(|| tracked(start)).flatten();
            // Rules from above count only in a repository, and not if they hide the very folder that was named.
            let is_in_repository = tracked.is_some() && git(start, &["check-ignore", "-q", "."]).is_none();
            let knows_tracked = tracked.is_some() || !start.join(".git").exists();
            let mut walk = ignore::WalkBuilder::new(start);
            walk.hidden(false)
                .ignore(false)
                .git_global(false)
                .git_ignore(knows_tracked)
                .git_exclude(knows_tracked);
            walk.parents(is_in_repository).require_git(is_in_repository);
            let is_output = |path: &PathBuf| output.as_ref().is_some_and(|output| path.starts_with(output));
            let mut paths = Vec::from_iter(tracked.into_iter().flatten().filter(|path| !is_output(path)));
            walk.filter_entry(move |entry| {
                ![".git", STAGE].map(OsStr::new).contains(&entry.file_name())
                    && Some(entry.path()) != output.as_deref()
            });
            for entry in walk.build() {
                let path = entry.context("cannot list the files")?.into_path();
                if path != *start && path.join(".git").exists() {
                    paths.extend(self::tracked(&path).into_iter().flatten());
                }
                paths.push(path);
            }
            for path in paths {
                let list = if path.is_file() { &mut files } else { &mut others };
                list.push(path.strip_prefix(&root)?.to_owned());
            }
        }
        for list in [&mut files, &mut others] {
            list.sort();
            list.dedup();
        }
        let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
        let shown = root.strip_prefix(&here).unwrap_or(&root).to_owned();
        Ok(Self { root, shown, files, others })
    }
}
