//! The program's GPU code, from the bytes that it hands over to a launch.

pub mod code;
pub mod launch;
pub mod library;
pub mod limits;
mod module;
