//! Files that are replaced in one step.

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::is_dash;

/// A file that appears whole or not at all. Until then its bytes are in one that has no name, so that a killed run
/// leaves nothing behind.
pub struct Output {
    pub path: PathBuf,
    pub spool: BufWriter<File>,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        let create = || {
            ensure!(!path.is_dir(), "it is a folder");
            let spool =
                if is_stream(path) { tempfile::tempfile() } else { tempfile::tempfile_in(folder(path)?) };
            Ok(Self { path: path.into(), spool: BufWriter::new(spool?) })
        };
        create().with_context(|| format!("cannot write {}", path.display()))
    }

    /// `convert` makes the file's contents from the spool's.
    pub fn finish(self, convert: impl FnOnce(File, &mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        let Self { path, spool } = self;
        let finish = || {
            let mut spool = spool.into_inner()?;
            spool.rewind()?;
            if is_dash(&path) {
                return convert(spool, &mut io::stdout());
            } else if is_stream(&path) {
                return convert(spool, &mut File::create(&path)?);
            }
            let path = path.canonicalize().unwrap_or(path.clone());
            let permissions = path.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
            let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder(&path)?)?;
            convert(spool, &mut file)?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(())
        };
        let is_closed_pipe = |error: &anyhow::Error| {
            error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        };
        match finish() {
            Err(error) if is_closed_pipe(&error) => Ok(()),
            result => result.with_context(|| format!("cannot write {}", path.display())),
        }
    }
}

fn is_stream(path: &Path) -> bool {
    is_dash(path) || path.metadata().is_ok_and(|file| !file.is_file())
}

fn folder(path: &Path) -> io::Result<PathBuf> {
    Ok(std::path::absolute(path)?.with_file_name(""))
}
