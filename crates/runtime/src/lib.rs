//! CUDA's runtime and driver interfaces, and HIP's, served over a [`redden_device::Device`].
//!
//! Each module uses only those below it:
//!
//! | module | what it holds |
//! | --- | --- |
//! | [`library`] | what the stand-ins for NVIDIA's libraries need |
//! | `redirect` | makes a statically linked cudart call this library |
//! | [`api`] | the C entry points, each a few lines over the rest |
//! | `attributes`, `reset` | what a device says of itself; emptying a context |
//! | `kernel` | the program's GPU code, and launches |
//! | `memory` | allocations, pools, arrays, textures and copies |
//! | `stream` | [`Work`], and the streams, events and graphs that order it |
//! | `context` | contexts, and the [`Call`] that is being served |
//! | `process`, `handles` | what exists once in a process |
//!
//! Whoever links it supplies the devices, with [`open_devices_with`].

pub mod api;
mod attributes;
mod context;
mod handles;
mod kernel;
pub mod library;
mod memory;
mod process;
mod redirect;
mod reset;
mod stream;

pub use context::{Call, DefaultStream, Interface};
pub use process::{Release, say};
pub use stream::{Queue, Stream, Work};

#[cfg(test)]
open_devices_with!(|| Ok(Vec::new()));
