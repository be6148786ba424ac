//! Runs SASS as NVIDIA hardware does. It shares the typed instructions with the translator and none of
//! their semantics, so each is a check on the other.
//!
//! Start at [`run`]. From the outside in: `grid` hands blocks to threads of the host, `block` takes turns
//! among warps and keeps the named barriers, `paths` decides which lanes of a warp run together, `execute`
//! carries out one instruction for those lanes, and `number` is the arithmetic.

mod block;
mod error;
mod execute;
mod grid;
mod host;
mod kernel;
mod lanes;
mod launch;
mod mbarrier;
mod multiprocessors;
mod number;
mod observer;
mod paths;
mod random;
mod registers;
mod warp;

pub use error::{Error, Fault, FaultKind};
pub use grid::run;
pub use kernel::{STACK_TOP, is_window_address};
pub use launch::{Launch, Options, Report};
pub use observer::{Access, AccessKind, Observer, Site, Step, Undefined};
pub use random::Perturbation;
pub use registers::Registers;
