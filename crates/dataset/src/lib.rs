//! Datasets of aligned SASS and AMD assembly: `build` makes one from CUDA sources, `translate` gives one its AMD side, and
//! `score` judges that side or a model's answers.
//!
//! ```text
//! source ─► `build` ─► `listing` ─┐                        ┌► `journal` ─► `table`
//!                                  ├► `original` ─► `judge` ┤
//!             `table` ─► `shape` ─┘                        └► `score`: summary, results, report
//! ```
//!
//! Each job is a function of one source or one row, so that it can also be handed to a cluster.
//!
//! Internal to redden: this interface may change in any release.

mod answer;
pub mod build;
mod chat;
mod journal;
mod judge;
mod listing;
mod original;
pub mod score;
mod shape;
mod table;
pub mod translate;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use journal::{Problem, Product, Written};
pub use judge::{Judge, Mark, Reference, Score, TIMEOUT};
pub use original::Sass;
pub use shape::Shape;
pub use table::{Format, Row};

/// Hears how a job is going, from any thread.
pub trait Observer: Sync {
    fn start(&self, total: u64);
    fn advance(&self);
    /// Something that the user should know, and that stops nothing.
    fn tell(&self, message: &str);
}

/// How a job is run. None of it changes the results.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// `None` is one for each core.
    pub jobs: Option<NonZeroUsize>,
    pub observer: &'a dyn Observer,
}

/// A panic over one file or row must not end a run over thousands.
fn contained<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("redden failed on it, which is a bug".into()))
}

fn sha1(bytes: impl AsRef<[u8]>) -> String {
    sha1_smol::Sha1::from(bytes).digest().to_string()
}
