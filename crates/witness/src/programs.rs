//! `programs.txt`: the forms that only a whole program can witness, each after the name of a test program that has it.
//!
//! An NVIDIA GPU ran those builds when the program's output was recorded, and the tests hold both engines against it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use redden_sass::ReadOptions;

use crate::ARCH;
use crate::form::{Depth, Feature, Features, Form};

pub struct Sighting {
    pub program: String,
    pub form: Form,
}

impl Sighting {
    fn new(program: &str, text: &str) -> Self {
        Self { program: program.into(), form: Form { text: text.into(), word: 0 } }
    }

    pub fn features(&self) -> Vec<Feature> {
        Features::default().of(&self.form, ARCH, Depth::Singles)
    }
}

pub fn own_file() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs.txt")
}

pub fn read() -> Result<Vec<Sighting>> {
    let text = std::fs::read_to_string(own_file())?;
    let parse = |line: &str| line.split_once(' ').map(|(program, text)| Sighting::new(program, text));
    text.lines().map(|line| parse(line).with_context(|| format!("malformed line `{line}`"))).collect()
}

/// Writes the file from executables named `PROGRAM-HASH`, with one instruction for each of `wanted` that they have.
pub fn index(executables: &[PathBuf], mut wanted: BTreeSet<Feature>) -> Result<()> {
    let mut lines = Vec::new();
    for path in executables {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let program = name.split('-').next().unwrap_or_default();
        // Some programs have no kernel.
        let input =
            redden_sass::read(&name, &std::fs::read(path)?, &ReadOptions { arch: Some(ARCH), module: None });
        for module in input.iter().flat_map(|input| &input.modules) {
            let code = module.function_ids().filter_map(|id| module.code(id).ok());
            for instruction in code.flat_map(|code| &code.instructions) {
                let guarded = instruction.text.strip_prefix('@').and_then(|text| text.split_once(' '));
                let text = guarded.map_or(&*instruction.text, |(_, rest)| rest.trim_start());
                let features = Sighting::new(program, text).features();
                if features.iter().filter(|feature| wanted.remove(feature)).count() > 0 {
                    lines.push(format!("{program} {text}\n"));
                }
            }
        }
    }
    lines.sort();
    Ok(std::fs::write(own_file(), lines.concat())?)
}
