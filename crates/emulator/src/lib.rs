//! An emulator for RDNA3 code objects.

mod fault;
mod launch;
mod loader;

pub use fault::{Fault, FaultKind, Site, Violation};
pub use launch::{Launch, Options, Stats};
pub use loader::{Argument, ArgumentKind, CodeObject, Global, Kernel, LoadError, Module};
