//! Work, and what puts it in order: streams, events and graphs.

pub mod capture;
mod counter;
mod event;
mod executable;
mod graph;
mod replay;
mod streams;
pub mod user_object;
mod work;

pub use event::{EVENTS, Event, Record, Wait};
pub use executable::{EXECUTABLES, Executable};
pub use graph::{GRAPHS, Graph, Node};
pub use streams::{STREAMS, Stream};
pub use work::{HostCall, Nothing, Queue, Work};

use crate::context::Context;

pub fn release_all(context: &Context) {
    EVENTS.remove_where(|event| event.context.is(context));
    streams::release_all(context);
}
