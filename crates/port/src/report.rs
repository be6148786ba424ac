//! The outcome of porting a tree, as JSON and as SARIF.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use crate::diagnostic::{any_error, path_as_text};
use crate::{Diagnostic, Platform};

#[derive(Debug, Serialize)]
pub struct Report {
    pub to: Platform,
    /// The folder that holds every input, to which the paths in `changed` are relative.
    #[serde(serialize_with = "path_as_text")]
    pub root: PathBuf,
    pub changed: Vec<Change>,
    /// The compatibility header's name, if it was written.
    pub header: Option<&'static str>,
    pub diagnostics: Vec<Diagnostic>,
    /// The patch, if that was the destination.
    #[serde(skip)]
    pub diff: Vec<u8>,
}

/// A file whose contents or name changed.
#[derive(Debug, Serialize)]
pub struct Change {
    #[serde(serialize_with = "path_as_text")]
    pub from: PathBuf,
    #[serde(serialize_with = "path_as_text")]
    pub to: PathBuf,
}

impl Report {
    /// Whether everything was ported. There may still be warnings.
    pub fn is_complete(&self) -> bool {
        !any_error(&self.diagnostics)
    }

    /// SARIF 2.1.0.
    pub fn sarif(&self) -> Value {
        let rules: BTreeSet<_> = self.diagnostics.iter().map(|diagnostic| diagnostic.rule).collect();
        let rules: Vec<_> = rules.iter().map(|rule| json!({ "id": rule })).collect();
        let result = |diagnostic: &Diagnostic| {
            json!({
                "ruleId": diagnostic.rule,
                "level": diagnostic.severity,
                "message": { "text": format!("{}. {}", diagnostic.message, diagnostic.advice) },
                "locations": [{ "physicalLocation": {
                    "artifactLocation": { "uri": uri(&diagnostic.file) },
                    "region": { "startLine": diagnostic.line, "startColumn": diagnostic.column },
                }}],
            })
        };
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "redden port", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
                "columnKind": "unicodeCodePoints",
                "results": self.diagnostics.iter().map(result).collect::<Vec<_>>(),
            }],
        })
    }
}

fn uri(path: &Path) -> String {
    let escape = |&byte: &u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'+' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if path.is_absolute() { "file://" } else { "" };
    scheme.to_owned() + &path.as_os_str().as_bytes().iter().map(escape).collect::<String>()
}
