//! LLVM IR to code objects, through the LLVM that is installed.

mod clang;

use crate::Target;
use clang::Clang;

/// What [`Toolchain::compile`] makes. For [`Target::Sm90`] both are PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Emit {
    CodeObject,
    Assembly,
}

#[derive(Debug, thiserror::Error)]
pub enum ToolchainError {
    #[error(
        "no LLVM 19 or newer was found: install clang and lld (such as the packages clang-22 and lld-22), \
         or set REDDEN_CLANG to a clang"
    )]
    NotFound,
    #[error("cannot run {tool}: {source}")]
    Launch { tool: String, source: std::io::Error },
    #[error("{tool} failed: {said}")]
    Failed { tool: String, said: String },
}

/// An LLVM with the AMDGPU back end.
#[derive(Clone, Debug)]
pub struct Toolchain {
    clang: Clang,
}

/// Options for LLVM itself, whichever program carries it.
const LLVM_OPTIONS: &[&str] = &[
    // A kernel's shared memory must end where the launch's dynamic share begins.
    "-disable-promote-alloca-to-lds",
    // ptxas has already chosen the induction variables, and a second opinion only adds to them.
    "-disable-lsr",
];

impl Toolchain {
    /// The clang that `REDDEN_CLANG` names, or else the newest one installed. It runs nothing, unless the only
    /// clang has no version in its name.
    pub fn find() -> Result<Self, ToolchainError> {
        Clang::find().map(|clang| Self { clang })
    }

    /// Text that changes whenever the compiler does: a key for caches.
    pub fn identity(&self) -> String {
        self.clang.identity()
    }

    /// The compiler's own name and version.
    pub fn version(&self) -> Result<String, ToolchainError> {
        self.clang.version()
    }

    pub fn compile(&self, llvm: &str, target: Target, emit: Emit) -> Result<Vec<u8>, ToolchainError> {
        let mut output = self.clang.compile(llvm, target, emit)?;
        if emit == Emit::Assembly && target.is_amd() {
            // The comments that head the IR, such as warnings, are also comments in assembly.
            let head: usize =
                llvm.split_inclusive('\n').take_while(|line| line.starts_with(';')).map(str::len).sum();
            output.splice(0..0, llvm[..head].bytes());
        }
        Ok(output)
    }

    /// The clang itself, for callers that assemble or link in their own way.
    pub fn clang(&self) -> &std::path::Path {
        &self.clang.path
    }
}
