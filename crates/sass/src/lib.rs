//! NVIDIA's side as data: containers, listings and machine code become a [`Module`] of typed instructions.
//!
//! ```text
//! executable ─► fatbin ─► cubin ─┐            ┌► functions, data and symbols
//!                        listing ─┴► `object` ─┴► text ─► `syntax` ─► `bind` ─► instructions, on first use
//! ```
//!
//! A cubin's text comes from `decode`, or failing that from `nvdisasm`.
//!
//! Start at [`read`]. What an instruction means is written on its type in [`op`].

mod arch;
mod bind;
mod container;
mod decode;
mod device_runtime;
pub mod effects;
mod error;
mod input;
mod listing;
mod module;
mod nvdisasm;
mod object;
pub mod op;
mod operand;
mod routine;
mod source;
pub mod syntax;

pub use arch::{Arch, Axis, DriverWord, Half};
pub use container::image_size;
pub use decode::encode;
pub use error::{Error, Place};
pub use input::{Input, InputKind, ReadOptions, best_arch, ptx, read};
pub use module::*;
pub use nvdisasm::find_nvdisasm;
pub use op::{Instruction, Op};
pub use operand::*;
pub use routine::RoutineKind;
pub use source::Disassembler;
