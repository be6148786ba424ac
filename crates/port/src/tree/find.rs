//! Finds the files under some paths, as git would list them.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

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
            let mut walk = ignore::WalkBuilder::new(start);
            walk.hidden(false).ignore(false).git_global(false).require_git(false);
            walk.filter_entry(move |entry| {
                entry.file_name() != ".git" && Some(entry.path()) != output.as_deref()
            });
            for entry in walk.build() {
                let entry = entry.context("cannot list the files")?;
                let list = if entry.path().is_file() { &mut files } else { &mut others };
                list.push(entry.path().strip_prefix(&root)?.to_owned());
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
