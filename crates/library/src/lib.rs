//! What the stand-ins for NVIDIA's libraries share. Each has a crate in `libraries/`.
//!
//! A library is a generated [`table`] of its functions, and hand-written [`rows!`] for some of them. A row checks a
//! call, and submits what it means to one of two providers: ROCm, or `redden_embedded` on the CPU. Where the table has
//! a counterpart, ROCm gets the call through that, whether there is a row or not.

mod argument;
mod call;
mod dispatch;
pub mod enums;
mod library;
mod object;
pub mod prelude;
mod provider;
pub mod rocm;
mod row;
mod session;
mod status;
pub mod table;

pub use argument::{Address, Answer, Argument, Count};
pub use call::Call;
pub use dispatch::{Registers, dispatch};
pub use library::{Library, Served};
pub use object::{Object, create, destroy, find, register};
pub use provider::Provider;
pub use row::{Group, Letters, Provision, Row, letters};
pub use session::{Session, open};
pub use status::{Statuses, invalid_unless, own};
