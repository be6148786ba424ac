//! Translates NVIDIA machine code (SASS) to that of AMD's Radeons.
//!
//! This is the library behind `redden translate` and `redden inspect`.
//!
//! ```no_run
//! let input = redden::Input::open("program", None)?;
//! let translation = input.translate(&redden::Options::default())?;
//! for refusal in &translation.refused {
//!     eprintln!("{}", refusal.error);
//! }
//! if let Some(code_object) = translation.output {
//!     std::fs::write("program.hsaco", code_object)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod cli;
mod error;
mod input;
mod inspection;
mod machines;
mod run;
mod selection;
mod translation;

/// The `redden` command, which the Python package has too. No part of the stable interface.
#[doc(hidden)]
pub use cli::main as command_line;
pub use error::Error;
pub use input::Input;
pub use inspection::{Kernel, Parameter};
pub use machines::{Architecture, Target};
pub use selection::Selection;
pub use translation::{Emit, Options, Refusal, Translation};
