//! Holds a translation against its original: the SASS on the interpreter, the AMD code on the emulator.
//!
//! An [`Examination`] makes up launches for a kernel (`analysis` finds what its inputs are, `search` tries
//! values for them), and a [`Comparing`] engine takes a program's real ones. Either way `judge` decides each
//! launch, and `tally` the kernel.
//!
//! Internal to redden: this interface may change in any release.

mod analysis;
mod batch;
mod candidate;
mod examination;
mod format;
mod judge;
mod names;
mod parallel;
mod program;
mod report;
mod search;
mod services;
mod tally;
mod translation;

pub use batch::{Batch, Subject};
pub use candidate::Candidate;
pub use examination::{Cost, Examination};
pub use names::counterpart;
pub use parallel::Workers;
pub use program::{Comparing, read_reports};
pub use report::{Allowance, Difference, Evidence, KernelReport, Share, Verdict, Writer};
pub use search::Pins;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Sass(#[from] redden_sass::Error),
    #[error(transparent)]
    Compiler(#[from] redden_compiler::Error),
    /// redden does not translate the kernel.
    #[error("{0}")]
    Refused(String),
    #[error("{name}: {problem}")]
    Candidate { name: String, problem: String },
    #[error("the launch file does not fit: {0}")]
    LaunchFile(String),
}
