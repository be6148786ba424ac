//! Scoring answers, and the steps of the dataset commands that a cluster can share out.

use std::path::PathBuf;

use pyo3::prelude::*;
use redden_dataset::{Reference, Row, Sass, build, score};
use redden_target::Target;

use crate::boundary::{from_json, input_error, parse, released, to_json, tool_error, value_error};

#[pyclass(frozen)]
pub struct Judge(redden_dataset::Judge);

#[pymethods]
impl Judge {
    #[new]
    #[pyo3(signature = (seed, target = Target::DEFAULT.row().name))]
    fn new(py: Python, seed: u64, target: &str) -> PyResult<Self> {
        let target = redden_emulator::emulated(parse(target)?).map_err(value_error)?;
        released(py, || redden_dataset::Judge::new(seed, target).map(Self).map_err(tool_error))
    }

    fn score(
        &self,
        py: Python,
        listing: &str,
        data: &str,
        architecture: Option<&str>,
        answers: Vec<String>,
        reference: Option<&str>,
    ) -> PyResult<String> {
        architecture.map(parse::<redden::Architecture>).transpose()?;
        let answers = Vec::from_iter(answers.iter().map(String::as_str));
        let reference = reference.map_or(Reference::Translation, Reference::Given);
        released(py, || {
            let scores = self.0.score(Sass { listing, data, architecture }, &answers, reference);
            to_json(scores.map_err(input_error)?)
        })
    }

    fn score_row(
        &self,
        py: Python,
        row: &str,
        answers: Option<String>,
        architecture: Option<String>,
    ) -> PyResult<String> {
        let options = score::Options { answers, architecture };
        released(py, || {
            let row = Row::parse(row).map_err(input_error)?;
            to_json(score::score_row(&self.0, &row, &options).map_err(input_error)?)
        })
    }
}

#[pyclass]
#[derive(Default)]
pub struct Tally(score::Tally);

#[pymethods]
impl Tally {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn add(&mut self, outcome: &str) -> PyResult<()> {
        from_json(outcome).map(|outcome| self.0.add(&outcome))
    }

    fn summary(&self) -> PyResult<String> {
        to_json(self.0.summary())
    }
}

#[pyclass(frozen)]
pub struct Builder(build::Builder);

#[pymethods]
impl Builder {
    #[new]
    fn new(py: Python, options: &str, target: &str) -> PyResult<Self> {
        let target = redden_emulator::emulated(parse(target)?).map_err(value_error)?;
        released(py, || {
            let options = build::Options { target, ..from_json(options)? };
            build::Builder::new(options).map(Self).map_err(tool_error)
        })
    }

    fn sources(&self, py: Python, paths: Vec<PathBuf>) -> PyResult<String> {
        released(py, || to_json(self.0.sources(&paths).map_err(input_error)?))
    }

    fn rows(&self, py: Python, source: &str) -> PyResult<String> {
        released(py, || to_json(self.0.rows(&from_json(source)?)))
    }
}
