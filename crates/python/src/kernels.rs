//! Translating and verifying machine code.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use redden::{Emit, Options, Selection};
use redden_compiler::Compiler;
use redden_target::Target;
use redden_verify::{Batch, Candidate, Pins, Subject};
use serde_json::json;

use crate::boundary::{input_error, parse, placed_error, released, to_json, tool_error, value_error};

#[derive(FromPyObject)]
enum Source {
    Contents(PyBackedBytes),
    File(PathBuf),
}

fn admitted(target: Target) -> PyResult<Compiler> {
    let compiler = Compiler::find(target).map_err(tool_error)?;
    compiler.admit().map(|()| compiler).map_err(tool_error)
}

/// Where nothing can be assembled, the fault is not the candidate's.
fn read_candidate(bytes: &[u8], target: Target) -> PyResult<Candidate> {
    let blame = |error| Candidate::check_assembler().map_or_else(tool_error, |()| input_error(error));
    Candidate::read("the candidate", bytes, target).map_err(blame)
}

/// Device code, and the kernels of it that are wanted.
#[pyclass(frozen)]
pub struct Input {
    input: redden::Input,
    selection: Selection,
}

#[pymethods]
impl Input {
    #[new]
    fn new(
        py: Python,
        source: Source,
        arch: Option<&str>,
        kernels: Vec<String>,
        module: Option<usize>,
    ) -> PyResult<Self> {
        let architecture = arch.map(parse).transpose()?;
        let input = released(py, || {
            match source {
                Source::Contents(bytes) => redden::Input::from_bytes("<input>", &bytes, architecture),
                Source::File(path) => redden::Input::open(path, architecture),
            }
            .map_err(placed_error)
        })?;
        Ok(Self { input, selection: Selection { kernels, module } })
    }

    fn translate(
        &self,
        py: Python,
        emit: &str,
        target: &str,
        strict: bool,
        exact_matrices: bool,
        keep_going: bool,
    ) -> PyResult<(Option<Vec<u8>>, String)> {
        let emit = match emit {
            "code-object" => Emit::CodeObject,
            "asm" => Emit::Assembly,
            "llvm" => Emit::Llvm,
            _ => return Err(value_error(format!("emit is asm, code-object or llvm, not {emit}"))),
        };
        let options = Options {
            target: parse(target)?,
            emit,
            selection: self.selection.clone(),
            strict,
            exact_matrices,
            keep_going,
        };
        released(py, || {
            if emit != Emit::Llvm {
                admitted(parse(target)?)?;
            }
            let done = self.input.translate(&options).map_err(placed_error)?;
            let warnings = [self.input.notes(), &done.warnings].concat();
            let report = json!({ "kernels": done.kernels, "refused": done.refused, "warnings": warnings });
            Ok((done.output, report.to_string()))
        })
    }

    fn verify(
        &self,
        py: Python,
        candidate: Option<&[u8]>,
        launch: Option<&str>,
        target: &str,
        seed: u64,
    ) -> PyResult<String> {
        let target = redden_emulator::emulated(parse(target)?).map_err(value_error)?;
        let pins = launch.map(Pins::parse).transpose().map_err(value_error)?.unwrap_or_default();
        released(py, || {
            let kernels = self.input.selected_kernels(&self.selection).map_err(placed_error)?;
            if kernels.is_empty() {
                return Err(input_error(format!("{} has no kernels", self.input.name())));
            }
            let subject = match candidate {
                Some(bytes) => Subject::Given(read_candidate(bytes, target)?),
                None => Subject::Own(admitted(target)?),
            };
            let mut reports = Vec::new();
            let keep = |report| {
                reports.push(report);
                anyhow::Ok(())
            };
            Batch::new(&kernels, subject, seed)
                .map_err(input_error)?
                .judge(&pins, keep)
                .map_err(input_error)?;
            let verdict = reports.iter().map(|report| report.verdict).max();
            to_json(json!({ "verdict": verdict, "kernels": reports }))
        })
    }
}
