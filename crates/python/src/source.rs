//! Porting source.

use std::path::PathBuf;

use pyo3::prelude::*;
use redden_port::{Destination, Options, Platform, Tree};
use serde_json::json;

use crate::boundary::{input_error, released, to_json, value_error};

fn platform(name: &str) -> PyResult<Platform> {
    match name {
        "hip" => Ok(Platform::Hip),
        "cuda" => Ok(Platform::Cuda),
        _ => Err(value_error(format!("to is hip or cuda, not {name}"))),
    }
}

#[pyfunction]
pub fn port_text(py: Python, name: PathBuf, text: &str, to: &str) -> PyResult<String> {
    let to = platform(to)?;
    released(py, || {
        let ported = redden_port::port_text(&name, text.as_bytes(), to);
        to_json(json!({
            "name": ported.name.to_string_lossy(),
            "text": String::from_utf8_lossy(&ported.self_contained()),
            "diagnostics": ported.diagnostics,
        }))
    })
}

#[pyfunction]
pub fn port_tree(
    py: Python,
    paths: Vec<PathBuf>,
    output: PathBuf,
    to: &str,
    target: Option<String>,
    include_folders: Vec<PathBuf>,
    switches: [bool; 2],
) -> PyResult<String> {
    let [keep_names, force] = switches;
    let (options, destination) = (
        Options { to: platform(to)?, target, include_folders, keep_names, force },
        Destination::Folder(output),
    );
    released(py, || {
        let tree = Tree::open(&paths, options, &destination).map_err(input_error)?;
        to_json(tree.port(&destination).map_err(input_error)?.diagnostics)
    })
}
