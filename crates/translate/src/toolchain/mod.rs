//! LLVM IR to code objects, through the LLVM that is installed.

mod clang;
mod comgr;

use crate::Target;
use clang::Clang;
use comgr::Comgr;
use std::path::{Path, PathBuf};

/// What [`Toolchain::compile`] makes. For [`Target::Sm90`] both are PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Emit {
    CodeObject,
    Assembly,
}

#[derive(Debug, thiserror::Error)]
pub enum ToolchainError {
    #[error(
        "no LLVM 19 or newer was found: install clang and lld (such as the packages clang-19 and lld-19), \
         or set REDDEN_CLANG to a clang"
    )]
    NotFound,
    #[error("REDDEN_CLANG names {0}, which is not a program; install clang there, or unset it")]
    NoSuchClang(String),
    #[error("cannot run {tool}: {source}")]
    Launch { tool: String, source: std::io::Error },
    #[error("{tool} failed: {said}")]
    Failed { tool: String, said: String },
}

/// An LLVM with the AMDGPU back end: ROCm's library, a clang, or both.
#[derive(Clone, Debug)]
pub struct Toolchain {
    comgr: Option<Comgr>,
    clang: Option<Clang>,
}

/// Options for LLVM itself, whichever program carries it.
const LLVM_OPTIONS: &[&str] = &[
    // A kernel's shared memory must end where the launch's dynamic share begins.
    "-disable-promote-alloca-to-lds",
    // ptxas has already chosen the induction variables, and a second opinion only adds to them.
    "-disable-lsr",
    // ptxas has already combined a warp's atomics where that pays. LLVM 19 does it before it has given the flow
    // of control a structure, when it can take a value that two arms of a divergent branch give for a uniform one.
    "-amdgpu-atomic-optimizer-strategy=None",
    // Otherwise LLVM 19 may spill scalars into a vector register whose inactive lanes are still in use.
    "-amdgpu-prealloc-sgpr-spill-vgprs",
];

/// Changes whenever the file does.
fn file_identity(path: &Path) -> String {
    let file = std::fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()));
    format!("{} {file:?}", path.display())
}

impl Toolchain {
    /// The clang that `REDDEN_CLANG` names; or else ROCm's library, and a clang for what that cannot do.
    /// It runs nothing, unless the only clang has no version in its name.
    pub fn find() -> Result<Self, ToolchainError> {
        let comgr = Comgr::find().filter(|_| std::env::var_os("REDDEN_CLANG").is_none());
        let clang = if comgr.is_some() { Clang::find().ok() } else { Some(Clang::find()?) };
        Ok(Self { comgr, clang })
    }

    /// Gives up on a compilation after so many seconds; 0 is no limit. ROCm's library cannot be stopped, so this
    /// leaves it out if there is a clang.
    pub fn limited(self, seconds: u64) -> Self {
        match self.clang {
            Some(mut clang) => {
                clang.seconds = seconds;
                Self { comgr: None, clang: Some(clang) }
            }
            None => self,
        }
    }

    /// Text that changes whenever the compiler does: a key for caches.
    pub fn identity(&self) -> String {
        self.comgr.iter().map(Comgr::identity).chain(self.clang.iter().map(Clang::identity)).collect()
    }

    /// The compiler's own name and version.
    pub fn version(&self) -> Result<String, ToolchainError> {
        self.comgr.as_ref().map_or_else(|| self.need_clang()?.version(), Comgr::version)
    }

    /// What the user should know before trusting this compiler's code for `target`.
    pub fn warning(&self, target: Target) -> Option<&'static str> {
        self.clang.as_ref().filter(|_| self.comgr.is_none() && target.is_amd())?.warning()
    }

    fn need_clang(&self) -> Result<&Clang, ToolchainError> {
        self.clang.as_ref().ok_or(ToolchainError::NotFound)
    }

    pub fn compile(&self, llvm: &str, target: Target, emit: Emit) -> Result<Vec<u8>, ToolchainError> {
        let comgr = self.comgr.as_ref().filter(|_| target.is_amd());
        let mut output = match comgr.map(|comgr| comgr.compile(llvm, target, emit)) {
            // ROCm 6.2 has the same library version as 6.3, but an LLVM too old for some of the IR.
            Some(outcome) if outcome.is_ok() || self.clang.is_none() => outcome?,
            Some(_) | None => self.need_clang()?.compile(llvm, target, emit)?,
        };
        if emit == Emit::Assembly && target.is_amd() {
            // The comments that head the IR, such as warnings, are also comments in assembly.
            let head: usize =
                llvm.split_inclusive('\n').take_while(|line| line.starts_with(';')).map(str::len).sum();
            output.splice(0..0, llvm[..head].bytes());
        }
        Ok(output)
    }

    /// ROCm's library has no NVPTX back end.
    pub fn has_clang(&self) -> bool {
        self.clang.is_some()
    }

    /// The clangs to try on other people's assembly. The newest knows the most syntax, but rejects some that the
    /// oldest writes.
    pub fn assemblers() -> Result<Vec<PathBuf>, ToolchainError> {
        let mut paths = vec![Clang::newest()?.path, Clang::find()?.path];
        paths.dedup();
        Ok(paths)
    }
}
