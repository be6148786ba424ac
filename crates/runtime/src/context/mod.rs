//! Contexts: each is a device as one part of the program sees it.

mod call;
mod local;
mod primary;
mod services;
mod state;

pub use call::{Call, DefaultStream, Interface};
pub use local::PerContext;
pub use primary::{primary_context, primary_contexts};
pub use services::share_host_memory;
pub use state::{CONTEXTS, Context, Preferences, status_of};
