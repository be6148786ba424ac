//! Judging one launch, made up or real.
//!
//! A [`Baseline`] is a traced run of the original. [`Baseline::judge`] runs a translation from the same memory. There is one
//! rule for what then differs: a word is excused only if perturbing the original moves that same word. `trace` and `latitude`
//! find what the launch leaves open, `perturb` varies just that, and `compare` applies the rule.

mod baseline;
mod compare;
mod doubt;
mod experiment;
mod latitude;
mod perturb;
mod races;
mod stores;
mod tolerance;
mod trace;
mod variant;

pub use self::baseline::Baseline;
pub use self::doubt::{Doubt, DoubtKind};
pub use self::experiment::{Experiment, Run};
pub use self::tolerance::tolerance;
pub use self::trace::{Trace, Tracer, seen};
use crate::report::{Allowance, Evidence};

#[derive(Default)]
pub struct Agreement {
    pub allowances: Vec<Allowance>,
    /// The stores that it does not cover, since a few of their words differ and are open, and why they are.
    pub open_sites: Vec<usize>,
    pub doubt: Option<Doubt>,
}

pub enum Outcome {
    Agree(Agreement),
    Differ(Evidence),
    Doubt(Doubt),
}
