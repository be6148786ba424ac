//! `recordings.txt`: a line for each form, of its answer, its text and, if the text does not give them, its bits.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use redden_sass::Op;
use redden_sass::encode::Encodings;
use redden_sass::op::{FloatOp, HalfOp};

use crate::ARCH;
use crate::form::Form;
use crate::stage::{self, Record, Scene};

/// Of an approximate result, every so many threads' is kept.
pub const SAMPLE_STRIDE: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// `?`: not yet run.
    Unknown,
    /// `fault`: the GPU cannot run it, or gave two answers.
    Fault,
    /// The start of the BLAKE3 hash of all the records.
    Digest(u32),
    /// `~` and words with commas between them, where an empty one repeats the last.
    Samples(Vec<u32>),
}

/// Which word of a record holds a result that no engine need give bit for bit.
pub fn inexact_word(op: &Op) -> Option<usize> {
    match op {
        Op::Float(FloatOp::Approximate { .. }) | Op::Half(HalfOp::Approximate { .. }) => Some(0),
        Op::Float(FloatOp::CheckDivide { .. }) => Some(2),
        _ => None,
    }
}

impl Answer {
    pub fn of(scene: &Scene, records: &[Record]) -> Self {
        if let Some(word) = inexact_word(&scene.op) {
            return Self::Samples(records.iter().step_by(SAMPLE_STRIDE).map(|record| record[word]).collect());
        }
        let [a, b, c, d, ..] = *blake3::hash(&stage::bytes(records.as_flattened())).as_bytes();
        Self::Digest(u32::from_be_bytes([a, b, c, d]))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let word = |digits| u32::from_str_radix(digits, 16).ok();
        Some(match (text, text.strip_prefix('~')) {
            ("?", _) => Self::Unknown,
            ("fault", _) => Self::Fault,
            (_, None) => Self::Digest(word(text)?),
            (_, Some(list)) => {
                let repeat = |last: &mut Option<u32>, digits: &str| {
                    *last = if digits.is_empty() { *last } else { u32::from_str_radix(digits, 16).ok() };
                    Some(*last)
                };
                Self::Samples(list.split(',').scan(None, repeat).collect::<Option<_>>()?)
            }
        })
    }

    pub fn is_witness(&self) -> bool {
        matches!(self, Self::Digest(_) | Self::Samples(_))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("?"),
            Self::Fault => f.write_str("fault"),
            Self::Digest(digest) => write!(f, "{digest:08x}"),
            Self::Samples(words) => words.iter().enumerate().try_for_each(|(at, word)| match at {
                0 => write!(f, "~{word:x}"),
                _ if words[at - 1] == *word => f.write_str(","),
                _ => write!(f, ",{word:x}"),
            }),
        }
    }
}

#[derive(Clone)]
pub struct Recording {
    pub form: Form,
    pub answer: Answer,
}

/// The file of the checkout that this was built from.
pub fn own_file() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings.txt")
}

pub fn read(path: &Path) -> Result<Vec<Recording>> {
    let encodings = Encodings::of(ARCH).map_err(anyhow::Error::msg)?;
    let parse = |line: &str| {
        let (answer, rest) = line.split_once(' ')?;
        let (text, word) = match rest.split_once(';') {
            Some((text, bits)) => (text, u128::from_str_radix(bits, 16).ok()?),
            None => (rest, encodings.assemble(rest)?),
        };
        Some(Recording { form: Form { text: text.into(), word }, answer: Answer::parse(answer)? })
    };
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    text.par_lines()
        .map(|line| parse(line).with_context(|| format!("{}: malformed line `{line}`", path.display())))
        .collect()
}

pub fn write(path: &Path, recordings: &mut [Recording]) -> Result<()> {
    let encodings = Encodings::of(ARCH).map_err(anyhow::Error::msg)?;
    recordings.sort_by(|a, b| a.form.text.cmp(&b.form.text));
    let line = |Recording { form: Form { text, word }, answer }: &Recording| match encodings.assemble(text) {
        Some(assembled) if assembled == *word => format!("{answer} {text}\n"),
        _ => format!("{answer} {text};{word:x}\n"),
    };
    Ok(std::fs::write(path, recordings.par_iter().map(line).collect::<String>())?)
}
