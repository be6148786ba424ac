//! One kernel at a time through the translator, by way of the cache.

use std::path::{Path, PathBuf};

use redden_translate::{Data, Emit, Options, Target, Toolchain, ToolchainError};

use crate::cache::{Cache, Key, digest};
use crate::{Error, Image, Result, Settings, progress};

pub struct Translator {
    options: Options,
    /// Without one, the cache can still be read.
    toolchain: std::result::Result<Toolchain, ToolchainError>,
    cache: Cache,
    dump: Option<PathBuf>,
}

impl Translator {
    pub fn new(target: &str, settings: &Settings) -> Result<Self> {
        let target = target.parse().map_err(Error::Unavailable)?;
        Ok(Self {
            options: Options { target, data: Data::Imported, strict: true },
            toolchain: Toolchain::find(),
            cache: Cache::from_environment()?,
            dump: settings.dump.clone(),
        })
    }

    pub fn target(&self) -> Target {
        self.options.target
    }

    /// A code object, or PTX text.
    pub fn translate(&self, image: &Image, kernel: &str) -> Result<Vec<u8>> {
        if let Some(folder) = &self.dump {
            self.dump(folder, image, kernel)?;
        }
        self.cache.get_or_make(&self.key(image, kernel), || {
            let name = image.module().function(image.kernel_id(kernel)?).demangled_name();
            progress::while_doing(&format!("translating {name}"), || self.build(image, kernel))
        })
    }

    /// Makes sure that the cache holds a kernel.
    pub fn fill_cache(&self, image: &Image, kernel: &str) -> Result<()> {
        let key = self.key(image, kernel);
        if self.cache.get(&key).is_some() {
            return Ok(());
        }
        let stored = self.cache.put(&key, &self.build(image, kernel)?);
        stored.map_err(|error| Error::Unavailable(format!("cannot write to the cache: {error}")))
    }

    fn key(&self, image: &Image, kernel: &str) -> Key {
        let translator = concat!(env!("CARGO_PKG_VERSION"), " ", env!("TRANSLATOR_FINGERPRINT"));
        let options = format!("{:?}", self.options);
        let compiler =
            self.toolchain.as_ref().ok().filter(|tools| self.target().is_amd() || tools.clang().is_ok());
        let compiler = compiler.map(Toolchain::identity);
        Key::new(&[translator.as_bytes(), options.as_bytes(), image.digest(), kernel.as_bytes()], compiler)
    }

    fn build(&self, image: &Image, kernel: &str) -> Result<Vec<u8>> {
        self.compile(&self.lift(image, kernel)?, kernel, Emit::CodeObject)
    }

    fn lift(&self, image: &Image, kernel: &str) -> Result<String> {
        let lifted = redden_translate::lift(image.module(), &[image.kernel_id(kernel)?], &self.options);
        match lifted.refused.first() {
            Some(refusal) => Err(Error::Refused(format!("cannot translate {}", refusal.error))),
            None => Ok(lifted.llvm),
        }
    }

    fn compile(&self, llvm: &str, kernel: &str, emit: Emit) -> Result<Vec<u8>> {
        let refuse = |error: &ToolchainError| Error::Refused(format!("cannot compile {kernel}: {error}"));
        let toolchain = self.toolchain.as_ref().map_err(refuse)?;
        toolchain.compile(llvm, self.target(), emit).map_err(|error| refuse(&error))
    }

    fn dump(&self, folder: &Path, image: &Image, kernel: &str) -> Result<()> {
        const LONGEST_STEM: usize = 200;
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || *c == '_';
        let mut stem: String = kernel.chars().filter(is_plain).take(LONGEST_STEM).collect();
        if stem != kernel {
            stem = format!("{stem}-{}", &digest(&[kernel.as_bytes()])[..8]);
        }
        let write = |extension: &str, contents: &[u8]| {
            let path = folder.join(format!("{stem}.{extension}"));
            std::fs::create_dir_all(folder)
                .and_then(|()| std::fs::write(&path, contents))
                .map_err(|error| Error::Unavailable(format!("cannot write {}: {error}", path.display())))
        };
        if let Ok(listing) = image.module().listing(image.kernel_id(kernel)?) {
            write("sass", listing.as_bytes())?;
        }
        let llvm = self.lift(image, kernel)?;
        write("ll", llvm.as_bytes())?;
        write("s", &self.compile(&llvm, kernel, Emit::Assembly)?)
    }
}
