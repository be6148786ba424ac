//! The C entry points, by subject. `entry` explains a row, and `table` lists them all.

#[macro_use]
mod entry;
#[macro_use]
mod unsupported;

mod arrays;
pub(crate) mod boundary;
mod capture;
mod contexts;
mod copies;
pub(crate) mod devices;
mod errors;
mod fills;
mod graph_control;
mod graph_nodes;
mod graphs;
mod hip;
mod jit_options;
mod kernels;
mod linker;
mod mapping;
mod memory;
mod modules;
mod pools;
mod references;
mod registration;
mod sharing;
mod streams;
mod table;
mod textures;

pub use entry::{Entry, Family, Group};
pub use table::{SERVED, exported, refused};
pub use unsupported::{Lack, Refused};
