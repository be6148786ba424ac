//! Ports source and build files between CUDA and HIP.
//!
//! A port is a list of small edits to the original bytes, so whatever no rule touches stays as it was.
//! [`port_text`] ports one source file in memory, and [`Tree`] ports files and folders on disk.
//!
//! | module | job |
//! | --- | --- |
//! | `syntax` | C++ as tokens, with brackets matched and conditions weighed, in every preprocessor branch |
//! | `names` | the tables of names and headers, which `tools/port_names` derives |
//! | `compat` | the compatibility header, put together from the sections that a port needs |
//! | `source` | the rules for C++ |
//! | `ptx` | inline PTX to C++ |
//! | `build` | the rules for Makefiles, shell scripts and CMake |
//! | `tree` | finding, renaming and writing files |

mod build;
mod compat;
mod diagnostic;
mod edits;
mod encoding;
mod files;
mod names;
mod ptx;
mod report;
mod source;
mod syntax;
mod tree;

use std::path::{Path, PathBuf};

pub use diagnostic::{Diagnostic, Finding, Rule, Severity};
pub use report::{Change, Report};
pub use tree::{Destination, Tree, Unit};

/// What to port to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    #[default]
    Hip,
    Cuda,
}

impl Platform {
    fn name(self) -> &'static str {
        self.pick("HIP", "CUDA")
    }

    fn other(self) -> Self {
        self.pick(Self::Cuda, Self::Hip)
    }

    fn pick<T>(self, hip: T, cuda: T) -> T {
        match self {
            Self::Hip => hip,
            Self::Cuda => cuda,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub to: Platform,
    /// The GPU that ported build files name. By default gfx1100 or sm_89.
    pub target: Option<String>,
    /// Where to look for included files, besides the including file's folder and the tree.
    pub include_folders: Vec<PathBuf>,
    /// No file is renamed.
    pub keep_names: bool,
    /// An output folder's files are replaced, whoever wrote them.
    pub force: bool,
}

/// One ported source file.
#[derive(Debug)]
pub struct PortedText {
    /// The name that the file should now have.
    pub name: PathBuf,
    pub text: Vec<u8>,
    /// The compatibility header, if the text needs it beside it.
    pub header: Option<Header>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Header {
    pub name: &'static str,
    pub text: String,
}

impl PortedText {
    /// Whether all of it was ported. There may still be warnings.
    pub fn is_complete(&self) -> bool {
        !diagnostic::any_error(&self.diagnostics)
    }

    /// The text with the compatibility header in place of the line that includes it.
    pub fn self_contained(&self) -> Vec<u8> {
        let Some(header) = &self.header else { return self.text.clone() };
        let line = format!("#include \"{}\"", header.name);
        let places = Vec::from_iter(memchr::memmem::find_iter(&self.text, line.as_bytes()));
        // If several branches include it, it goes before them all.
        let at = if let [only] = places[..] { only } else { encoding::mark_length(&self.text) };
        let mut text = self.text.clone();
        places.iter().rev().for_each(|&place| drop(text.drain(place..place + line.len())));
        text.splice(at..at, header.text.bytes().filter(|_| !places.is_empty()));
        text
    }
}

/// Ports one source file. `name` gives its language and labels its diagnostics; no file is read.
pub fn port_text(name: &Path, text: &[u8], to: Platform) -> PortedText {
    let survey = source::Survey::of(text, to);
    let place = source::Place {
        path: name,
        inherited: &source::Inherited::default().beside(survey.traits),
        traits: survey.traits,
        sees_declarations: !survey
            .includes
            .iter()
            .any(|include| include.quoted && !include.is_of(to.other())),
        header: compat::file_name(to).into(),
        find_local: &|_| source::Local::Unknown,
    };
    let ported = source::port(text, to, &place);
    let header = Header { name: compat::file_name(to), text: ported.needs.header(to) };
    PortedText {
        name: files::renamed(name, to, survey.has_device_code),
        text: ported.text,
        header: (!ported.needs.is_empty()).then_some(header),
        diagnostics: ported.diagnostics,
    }
}
