//! The raw material of `--stats`: a line for each launch, so that child processes and crashes lose nothing.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What a launch executed, as far as the device counts it.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Counts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wave_instructions: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_instructions: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_cycles: Option<u64>,
    /// SASS instructions, on the interpreter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warp_instructions: Option<u64>,
}

impl Counts {
    pub fn add(&mut self, other: Self) {
        let sum =
            |total: Option<u64>, more: Option<u64>| more.map(|more| more + total.unwrap_or(0)).or(total);
        self.wave_instructions = sum(self.wave_instructions, other.wave_instructions);
        self.memory_instructions = sum(self.memory_instructions, other.memory_instructions);
        self.estimated_cycles = sum(self.estimated_cycles, other.estimated_cycles);
        self.warp_instructions = sum(self.warp_instructions, other.warp_instructions);
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct LaunchRecord {
    pub kernel: String,
    pub counts: Counts,
}

impl LaunchRecord {
    pub fn append(file: Option<&Path>, kernel: &str, counts: Counts) -> Result<()> {
        let Some(file) = file else { return Ok(()) };
        let append = || {
            let mut line = serde_json::to_vec(&Self { kernel: kernel.to_owned(), counts })?;
            line.push(b'\n');
            File::options().append(true).open(file)?.write_all(&line)
        };
        append().map_err(|error| {
            Error::Unavailable(format!("cannot count a launch in {}: {error}", file.display()))
        })
    }
}
