//! What every library's rows use.

pub use std::ffi::CStr;
pub use std::sync::{Arc, Mutex};

pub use redden_abi::{Handle, In, Out, Result, Status, Untyped, unsupported};
pub use redden_embedded::{Axis, Batch, Memory, Outcome, Scalar, Tensor, Type};
pub use redden_runtime::library::lock;

pub use crate::{
    Address, Call, Count, Group, Library, Object, Session, Statuses, create, destroy, enumerations,
    invalid_unless, open, own, rows, table,
};
