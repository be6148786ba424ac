//! Code objects: reading them, and placing them in device memory.

mod descriptor;
mod elf;
mod metadata;
mod module;
mod survey;

pub(crate) use descriptor::Descriptor;
pub use elf::{CodeObject, Global};
pub use metadata::{Argument, ArgumentKind, Kernel};
pub use module::Module;
pub use survey::Survey;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("not a loadable AMDGPU code object: {0}")]
    Malformed(String),
    #[error("the emulator does not support {0}")]
    Unsupported(String),
    #[error("the code object uses the symbol `{0}` but does not define it")]
    UndefinedSymbol(String),
    #[error(transparent)]
    Memory(#[from] redden_memory::MemoryError),
}

fn malformed(reason: impl ToString) -> LoadError {
    LoadError::Malformed(reason.to_string())
}
