//! Leaving Python for a piece of work, and coming back with a result or an exception.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::FromStr;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::import_exception!(redden._errors, Error);
pyo3::import_exception!(redden._errors, InputError);
pyo3::import_exception!(redden._errors, ToolError);

/// As much as the command's main thread has, and more: analysis recurses over a kernel's structure.
const STACK_BYTES: usize = 16 << 20;

/// Does `work` without the GIL.
///
/// Its threads end with the call. Those of a lasting pool would be missing in a child after `fork`, which is how
/// data loaders start their workers, and the child would wait for them for ever.
pub fn released<T: Send>(py: Python, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    py.detach(|| {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(tool_error)?;
        catch_unwind(AssertUnwindSafe(|| pool.install(work)))
            .unwrap_or_else(|_| Err(Error::new_err("redden failed on this input, which is a bug")))
    })
}

pub fn input_error(cause: impl Display) -> PyErr {
    InputError::new_err(format!("{cause:#}"))
}

pub fn placed_error(error: redden::Error) -> PyErr {
    InputError::new_err((
        error.to_string(),
        error.line(),
        error.function().map(String::from),
        error.address(),
    ))
}

pub fn tool_error(cause: impl Display) -> PyErr {
    ToolError::new_err(format!("{cause:#}"))
}

pub fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// An argument such as `sm_89`.
pub fn parse<T: FromStr<Err: Display>>(text: &str) -> PyResult<T> {
    text.parse().map_err(value_error)
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(value_error)
}

pub fn to_json(value: impl Serialize) -> PyResult<String> {
    serde_json::to_string(&value).map_err(value_error)
}
