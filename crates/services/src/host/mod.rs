//! The host's side of the services: it writes texture descriptors, and reads and formats the log.

pub mod descriptor;
mod items;
mod log;
mod printf;
mod records;

pub use log::Log;
pub use records::Printed;
