//! Finding, qualifying and running LLVM.
//!
//! ```text
//! LLVM IR ─► `invoke` (another process) ─► object ─► `link` ─► code object ─► `check`
//! ```
//!
//! One LLVM is [pinned](PINNED_VERSION) and comes with redden. Any other must first pass the kernels of
//! [`qualification`].

mod check;
mod find;
mod invoke;
mod link;
mod process;
pub mod qualification;
mod shield;
mod vcc_wait;
mod webs;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use find::{PINNED_VERSION, assemblers, pass_pinned_to};
use invoke::Dialect;
use redden_target::{Isa, Target};
use redden_translate::Lifted;

/// Changes with every source file that has a say in the code that comes out.
pub const FINGERPRINT: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("SOURCE_FINGERPRINT"));

/// What [`Compiler::compile`] makes. For [`Target::PTX`] both are PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Emit {
    CodeObject,
    Assembly,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("no LLVM was found; {}", find::remedy())]
    NotFound,
    #[error("{variable} names {name}, which is not there; correct it, or unset it")]
    NoSuchFile { variable: &'static str, name: String },
    #[error("cannot run {compiler}: {cause}")]
    Launch { compiler: String, cause: String },
    /// The compiler cannot be trusted with any kernel.
    #[error("{compiler} is refused, because {cause}; {remedy}")]
    Refused { compiler: String, cause: String, remedy: String },
    /// The compiler cannot make right code of this module.
    #[error("{compiler} failed: {said}")]
    Failed { compiler: String, said: String },
}

/// How an LLVM is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Pinned,
    /// Another `libLLVM`.
    Library,
    /// ROCm's `libamd_comgr`.
    Comgr,
    Clang,
}

/// An LLVM, for one target. Clones share what has been learnt of it.
#[derive(Clone, Debug)]
pub struct Compiler {
    kind: Kind,
    path: PathBuf,
    /// The environment variable that chose it, if one did.
    chosen_by: Option<&'static str>,
    target: Target,
    /// How long one compilation may take; 0 is no limit.
    seconds: u32,
    admission: Arc<OnceLock<Result<Dialect, Error>>>,
}

impl Compiler {
    /// The one that the environment names, or else the pinned one, or else the first that is installed. Whatever
    /// then goes wrong with it, no other takes its place. Nothing is run, so a warm cache costs no process.
    pub fn find(target: Target) -> Result<Self, Error> {
        let find::Found { kind, path, chosen_by } = find::first(target)?;
        Ok(Self { kind, path, chosen_by, target, seconds: 0, admission: Arc::default() })
    }

    /// Gives up on a compilation after so many seconds; 0 is no limit.
    pub fn limited(self, seconds: u64) -> Self {
        Self { seconds: seconds.try_into().unwrap_or(u32::MAX), ..self }
    }

    pub fn target(&self) -> Target {
        self.target
    }

    /// Text that changes whenever the compiler does: a key for caches.
    pub fn identity(&self) -> String {
        match self.kind {
            Kind::Pinned => format!("pinned LLVM {PINNED_VERSION}"),
            _ => redden_cache::identity_of(&self.path),
        }
    }

    /// Its name, version and place.
    pub fn describe(&self) -> Result<String, Error> {
        let standing = if self.kind == Kind::Pinned { ", pinned" } else { "" };
        Ok(format!("{}{standing} ({})", self.version()?, self.path.display()))
    }

    /// Fails unless redden will use this compiler. [`Compiler::compile`] asks too.
    pub fn admit(&self) -> Result<(), Error> {
        self.dialect().map(drop)
    }

    /// Runs the qualifying kernels now, even on the pinned compiler, and gives their number.
    pub fn examine(&self) -> Result<usize, Error> {
        qualification::examine(self)?.map(|_| qualification::CASES.len()).map_err(|cause| self.refusal(cause))
    }

    fn dialect(&self) -> Result<Dialect, Error> {
        let admit = || match self.kind {
            Kind::Pinned => Ok(Dialect::Llvm19),
            _ => qualification::remembered(self)?.map_err(|cause| self.refusal(cause)),
        };
        self.admission.get_or_init(admit).clone()
    }

    /// `module` must have been lifted for this compiler's target.
    pub fn compile(&self, module: &Lifted, emit: Emit) -> Result<Vec<u8>, Error> {
        self.compile_in(self.dialect()?, module, emit)
    }

    fn compile_in(&self, dialect: Dialect, module: &Lifted, emit: Emit) -> Result<Vec<u8>, Error> {
        let llvm = dialect.spell(&module.llvm);
        let output = self.invoke(&llvm, emit)?;
        if !self.target.is_amd() {
            return Ok(output);
        }
        let is_rdna4 = self.target.family.isa == Isa::Gfx12;
        let mended = |text: &[u8]| {
            let text = portable_assembly(&module.llvm, &String::from_utf8_lossy(text));
            if is_rdna4 { vcc_wait::insert(&text) } else { text }
        };
        match emit {
            Emit::Assembly => Ok(mended(&output).into()),
            Emit::CodeObject => {
                let link = |object: &[u8]| link::link(object).map_err(|cause| self.failure(cause));
                let mut linked = link(&output)?;
                if is_rdna4 && vcc_wait::may_be_missing(&linked) {
                    let text = mended(&self.invoke(&llvm, Emit::Assembly)?);
                    linked = link(&self.invoke(&vcc_wait::as_module(self.target.triple(), &text), emit)?)?;
                }
                check::code_object(&linked, &module.kernels).map_err(|cause| self.failure(cause))?;
                Ok(linked)
            }
        }
    }

    fn refusal(&self, cause: String) -> Error {
        let compiler = self.describe().unwrap_or_else(|_| self.path.display().to_string());
        Error::Refused { compiler, cause, remedy: find::remedy_for(self.chosen_by) }
    }

    fn failure(&self, said: String) -> Error {
        Error::Failed { compiler: self.path.display().to_string(), said }
    }
}

/// Assembly that LLVM 19 and later all accept, headed by the comments that head the IR, such as warnings.
fn portable_assembly(llvm: &str, assembly: &str) -> String {
    let notes = llvm.split_inclusive('\n').take_while(|line| line.starts_with(';'));
    // This only says how much code to prefetch.
    let is_hint = |line: &&str| line.trim_start().starts_with(".amdhsa_inst_pref_size");
    let text: String = notes.chain(assembly.split_inclusive('\n').filter(|line| !is_hint(line))).collect();
    text.replace("amdgcn-amd-amdhsa-unknown-gfx", "amdgcn-amd-amdhsa--gfx")
}
