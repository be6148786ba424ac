//! What exists once in a process, and needs no device.

mod caller;
pub mod exit;
pub mod lifecycle;
pub mod objects;
mod release;

use std::fmt::Display;
use std::io::Write;

pub use release::Release;

/// Writes to standard error in one piece. The program goes on if that is closed.
pub fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("redden: {message}\n").as_bytes());
}
