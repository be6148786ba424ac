//! The files of `--dump`: a kernel at each step of its translation.

use std::path::{Path, PathBuf};

use redden_cache::digest;
use redden_device::{Error, Result};
use redden_sass::{FunctionId, Module};
use redden_translate::Options;

const LONGEST_STEM: usize = 200;

pub struct Dump {
    folder: PathBuf,
    stem: String,
}

impl Dump {
    /// Writes the kernel's IR after each pass.
    pub fn start(folder: &Path, module: &Module, id: FunctionId, options: &Options) -> Result<Self> {
        let kernel = &module.function(id).name;
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || *c == '_';
        let mut stem: String = kernel.chars().filter(is_plain).take(LONGEST_STEM).collect();
        if stem != *kernel {
            stem = format!("{stem}-{}", &digest(&[kernel.as_bytes()])[..8]);
        }
        let dump = Self { folder: folder.into(), stem };
        dump.write("ir", redden_translate::trace(module, id, options).as_bytes())?;
        Ok(dump)
    }

    pub(crate) fn write(&self, extension: &str, contents: &[u8]) -> Result<()> {
        let path = self.folder.join(format!("{}.{extension}", self.stem));
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| std::fs::write(&path, contents))
            .map_err(|error| Error::Unavailable(format!("cannot write {}: {error}", path.display())))
    }
}
