//! Devices made of host memory and an [`Engine`] that runs kernels on the CPU.
//!
//! [`SoftwareDevice`] is the memory and the queues, which all of them share. The [`Emulator`] runs translations and
//! AMD's own code, and the [`Interpreter`] runs NVIDIA's.

mod device;
mod emulated;
mod engine;
mod interpreted;
mod launcher;
mod pages;
mod space;
mod worker;

pub use device::SoftwareDevice;
pub use emulated::{Emulator, Hostcalls};
pub use engine::{Engine, MULTIPROCESSORS, Runnable};
pub use interpreted::{Interpreter, interpreter_error};
