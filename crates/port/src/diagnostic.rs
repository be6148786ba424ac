//! What could not be ported, or was ported with a difference.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The result will not compile, or will misbehave, until someone acts.
    Error,
    Warning,
}

/// The kind of a diagnostic. Its name in kebab case is public, in every format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    NoCounterpart,
    Arguments,
    InlineAssembly,
    Lockstep,
    ComputeCapability,
    Behaviour,
    RunTimeCode,
    TokenPasting,
    Collision,
    MissingHeader,
    Build,
    Unreadable,
    Compilation,
    Difference,
}

#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    /// The original file. Lines and columns count from 1, in the original too.
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
    pub severity: Severity,
    pub rule: Rule,
    pub message: String,
    pub advice: String,
}

pub(crate) fn path_as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

pub(crate) fn any_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, column, severity, rule, message, advice } = self;
        write!(f, "{}:{line}:{column}: ", file.display())?;
        severity.serialize(&mut *f)?;
        write!(f, ": {message} [")?;
        rule.serialize(&mut *f)?;
        write!(f, "]\n    {advice}")
    }
}

/// A diagnostic that does not yet know its place.
#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    rule: Rule,
    message: String,
    advice: String,
}

impl Finding {
    pub fn error(rule: Rule, message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { severity: Severity::Error, rule, message: message.into(), advice: advice.into() }
    }

    pub fn warning(rule: Rule, message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, message, advice) }
    }

    /// No more than a warning, for a reason.
    pub fn unless(self, reason: &str) -> Self {
        Self { severity: Severity::Warning, advice: format!("{} {reason}", self.advice), ..self }
    }

    pub fn at(self, file: &Path, line: usize, column: usize) -> Diagnostic {
        let Self { severity, rule, message, advice } = self;
        Diagnostic { file: file.into(), line, column, severity, rule, message, advice }
    }
}

/// Turns byte offsets in `text` into lines and columns, in one pass.
pub(crate) fn locate(file: &Path, text: &[u8], mut findings: Vec<(usize, Finding)>) -> Vec<Diagnostic> {
    findings.sort_by_key(|(offset, _)| *offset);
    let (mut done, mut line, mut column) = (crate::encoding::mark_length(text), 1, 1);
    let place = |(offset, finding): (usize, Finding)| {
        while done < offset {
            match text[done] {
                b'\r' if text.get(done + 1) == Some(&b'\n') => {}
                b'\n' | b'\r' => (line, column) = (line + 1, 1),
                0x80..0xc0 => {}
                _ => column += 1,
            }
            done += 1;
        }
        finding.at(file, line, column)
    };
    findings.into_iter().map(place).collect()
}
