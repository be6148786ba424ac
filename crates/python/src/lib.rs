//! The extension module `redden._native`. The package in `python/redden` gives it its public, typed form.
//!
//! Structured results cross as JSON text, with the fields that the commands print.

mod boundary;
mod dataset;
mod kernels;
mod source;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::dataset::{Builder, Judge, Tally};
    #[pymodule_export]
    use crate::kernels::Input;
    #[pymodule_export]
    use crate::source::{port_text, port_tree};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The `redden` command. Gives its exit status.
    #[pyfunction]
    fn command_line(py: Python, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| redden::command_line(arguments));
        (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
    }
}
