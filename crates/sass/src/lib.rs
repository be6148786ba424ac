//! NVIDIA's side as data: containers, listings and machine code become a [`Module`] of typed instructions.
//!
//! Start at [`read`]. What an instruction means is written on its type in [`op`].

mod arch;
mod error;
mod input;
mod module;
pub mod op;
mod operand;

pub use arch::{Arch, Axis, DriverWord, Half};
pub use error::{Error, Place};
pub use input::{Input, InputKind, ReadOptions, image_size, read};
pub use module::*;
pub use op::{Instruction, Op};
pub use operand::*;
