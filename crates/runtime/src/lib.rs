//! CUDA's runtime and driver interfaces, and HIP's, served over a [`redden_device::Device`].
//!
//! `redden run` preloads this library. [`api`] holds the C entry points, each a few lines over the objects in
//! the other modules; [`redirect`] makes a statically linked cudart call them too.

#[macro_use]
mod entry;

mod allocation;
mod api;
mod array;
mod attributes;
mod caller;
mod capture;
mod code;
mod context;
mod early_file;
mod event;
mod exit;
mod ffi;
mod graph;
mod graph_memory;
mod handles;
mod library;
mod limits;
mod pool;
mod process;
mod redirect;
mod services;
mod status;
mod stream;
mod texture;
mod transfer;
mod work;
