//! The compiler from SASS to LLVM IR and code objects.
//!
//! Internal to redden: this interface may change in any release.

mod target;
mod toolchain;

pub use target::Target;
pub use toolchain::{Emit, Toolchain, ToolchainError};

use redden_sass::{Error, FunctionId, Module};

/// With [`Data::Imported`], the global that holds the address of each of the module's segments.
pub const SEGMENTS_SYMBOL: &str = "__redden_segments";

/// Where a module's variables live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Data {
    /// In the code object, under their own names.
    #[default]
    Embedded,
    /// Wherever the loader put them, so that kernels translated one at a time share them.
    Imported,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub target: Target,
    pub data: Data,
    /// Refuse a kernel for what its listing lacks, instead of warning.
    pub strict: bool,
}

/// LLVM IR for the kernels that translate, and why the others do not.
#[derive(Clone, Debug)]
pub struct Lifted {
    pub llvm: String,
    pub warnings: Vec<Error>,
    pub refused: Vec<Refusal>,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub kernel: String,
    pub error: Error,
}

/// Translates some kernels of one module.
pub fn lift(module: &Module, kernels: &[FunctionId], options: &Options) -> Lifted {
    lift_together(&[(module, kernels)], options)
}

/// Translates kernels of several modules into one. Their names must differ.
pub fn lift_together(_units: &[(&Module, &[FunctionId])], _options: &Options) -> Lifted {
    Lifted { llvm: String::new(), warnings: Vec::new(), refused: Vec::new() }
}

/// Whether a kernel translates, without writing its IR.
pub fn check(_module: &Module, _kernel: FunctionId, _options: &Options) -> Result<(), Error> {
    Ok(())
}
