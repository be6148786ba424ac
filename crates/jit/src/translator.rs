//! Kernels through the translator as they are needed, by way of the cache.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use redden_cache::{Cache, Key};
use redden_compiler::{Compiler, Emit};
use redden_device::{Code, Error, Image, Result};
use redden_sass::FunctionId;
use redden_target::Target;
use redden_translate::{Data, Lifted, Options, Variant};

use crate::{Dump, prefetch::Prefetcher, progress, variants::USUAL};

/// The variable that `--exact-matrices` sets.
pub const EXACT_MATRICES: &str = "REDDEN_EXACT_MATRICES";

#[derive(Clone)]
pub struct Translator {
    options: Options,
    /// Without one, the cache can still be read.
    compiler: std::result::Result<Compiler, redden_compiler::Error>,
    cache: Cache,
    dump: Option<PathBuf>,
    prefetcher: Arc<Prefetcher>,
}

/// A cache entry holds the flag as its last byte.
struct Translation {
    code: Code,
    needs_whole_rows: bool,
}

impl Translator {
    /// Each step of each translation is written into the folder `dump`.
    pub fn new(target: Target, dump: Option<PathBuf>) -> Result<Self> {
        let exact_matrices = redden_cache::variable::<u8>(EXACT_MATRICES)?.is_some_and(|value| value != 0);
        Ok(Self {
            options: Options { target, data: Data::Imported, strict: true, exact_matrices, variant: USUAL },
            compiler: Compiler::find(target),
            cache: Cache::from_environment()?,
            dump,
            prefetcher: Arc::default(),
        })
    }

    pub fn target(&self) -> Target {
        self.options.target
    }

    pub fn translate(&self, image: &Arc<Image>, kernel: &str, variant: Variant) -> Result<Code> {
        // Most kernels are the same for any rows.
        let first = self.translation(image, kernel, Variant { has_whole_rows: true, ..variant })?;
        match first.needs_whole_rows && !variant.has_whole_rows {
            true => Ok(self.translation(image, kernel, variant)?.code),
            false => Ok(first.code),
        }
    }

    fn translation(&self, image: &Arc<Image>, kernel: &str, variant: Variant) -> Result<Translation> {
        let (translator, id) = (self.of(variant), image.kernel_id(kernel)?);
        if let Some(folder) = &self.dump {
            translator.dump(folder, image, id)?;
        }
        if let Some(known) = translator.cached(image, kernel) {
            return Ok(known);
        }
        let title = format!("translating {}", image.module().function(id).demangled_name());
        progress::while_doing(&title, || {
            let usual = self.clone();
            self.prefetcher.note_miss(image, id, move |image, kernel| usual.keep(image, kernel).is_ok());
            translator.cached(image, kernel).map_or_else(|| Ok(translator.make(image, kernel)?.0), Ok)
        })
    }

    /// Makes sure that the cache holds a kernel, for any shape of block.
    pub fn fill_cache(&self, image: &Image, kernel: &str) -> Result<()> {
        if self.keep(image, kernel)?.needs_whole_rows {
            self.of(Variant { has_whole_rows: false, ..USUAL }).keep(image, kernel)?;
        }
        Ok(())
    }

    fn of(&self, variant: Variant) -> Self {
        Self { options: Options { variant, ..self.options }, ..self.clone() }
    }

    fn keep(&self, image: &Image, kernel: &str) -> Result<Translation> {
        if let Some(known) = self.cached(image, kernel) {
            return Ok(known);
        }
        let (made, stored) = self.make(image, kernel)?;
        stored
            .map(|()| made)
            .map_err(|error| Error::Unavailable(format!("cannot write to the cache: {error}")))
    }

    fn cached(&self, image: &Image, kernel: &str) -> Option<Translation> {
        let mut entry = self.cache.get(&self.key(image, kernel))?;
        Some(Translation { needs_whole_rows: entry.pop()? != 0, code: entry.into() })
    }

    /// Also says whether the cache took it.
    fn make(&self, image: &Image, kernel: &str) -> Result<(Translation, std::io::Result<()>)> {
        let lifted = self.lift(image, kernel)?;
        let needs_whole_rows = lifted.kernels.iter().any(|facts| facts.needs_whole_rows);
        let code = self.compile(&lifted, kernel, Emit::CodeObject)?;
        let stored =
            self.cache.put(&self.key(image, kernel), &[&code[..], &[needs_whole_rows.into()]].concat());
        Ok((Translation { code: code.into(), needs_whole_rows }, stored))
    }

    fn key(&self, image: &Image, kernel: &str) -> Key {
        let options = format!("{:?}", self.options);
        let inputs =
            [redden_compiler::FINGERPRINT.as_bytes(), options.as_bytes(), image.digest(), kernel.as_bytes()];
        Key::new(&inputs, self.compiler.as_ref().ok().map(Compiler::identity))
    }

    fn lift(&self, image: &Image, kernel: &str) -> Result<Lifted> {
        let lifted = redden_translate::lift(image.module(), &[image.kernel_id(kernel)?], &self.options);
        match lifted.refused.first() {
            Some(refusal) => Err(Error::Refused(format!("cannot translate {}", refusal.error))),
            None => Ok(lifted),
        }
    }

    fn compile(&self, module: &Lifted, kernel: &str, emit: Emit) -> Result<Vec<u8>> {
        let compiled = self.compiler.clone().and_then(|compiler| compiler.compile(module, emit));
        compiled.map_err(|error| Error::Refused(format!("cannot compile {kernel}: {error}")))
    }

    fn dump(&self, folder: &Path, image: &Image, id: FunctionId) -> Result<()> {
        let kernel = &image.module().function(id).name;
        let dump = Dump::start(folder, image.module(), id, &self.options)?;
        if let Ok(listing) = image.module().listing(id) {
            dump.write("sass", listing.as_bytes())?;
        }
        let lifted = self.lift(image, kernel)?;
        dump.write("ll", lifted.llvm.as_bytes())?;
        dump.write("s", &self.compile(&lifted, kernel, Emit::Assembly)?)
    }
}
