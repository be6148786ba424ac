//! An emulator for RDNA2, RDNA3 and RDNA4 code objects.
//!
//! [`CodeObject::parse`] reads one, [`Module::load`] places it in a [`redden_memory::Memory`], and
//! [`Module::launch`] runs a kernel. Inside, `isa` says what instructions mean, `decode` reads them,
//! `execute` runs them on one wave, `schedule` runs a grid of waves, and `strict` adds the checks.

mod decode;
mod execute;
mod fault;
mod isa;
mod launch;
mod loader;
mod schedule;
mod strict;
mod targets;

pub use fault::{Fault, FaultKind, Site, Violation};
pub use isa::Simd;
pub use launch::{Host, Launch, Options, Stats};
pub use loader::{Argument, ArgumentKind, CodeObject, Global, Kernel, LoadError, Module, Survey};
pub use targets::emulated;
