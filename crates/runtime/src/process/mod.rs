//! What exists once in a process, and needs no device.

pub mod caller;
pub mod exit;
pub mod lifecycle;
pub mod objects;
mod release;
pub mod trace;
pub mod unserved;

use std::fmt::Display;
use std::io::Write;

pub use release::Release;

/// Writes to standard error in one piece. The program goes on if that is closed.
pub fn say(message: impl Display) {
    trace::note(&message);
    let _ = std::io::stderr().write_all(format!("redden: {message}\n").as_bytes());
}
