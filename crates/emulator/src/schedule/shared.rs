//! What the workers of a launch have in common.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64};

use redden_memory::Cohort;

use super::watchdog::Progress;
use crate::Fault;

pub struct Shared<'a> {
    pub cohort: Option<Cohort<'a>>,
    pub workers: usize,
    pub next_group: AtomicU64,
    pub steps: AtomicU64,
    pub progress: Progress,
    pub failure: OnceLock<Fault>,
    pub failed: AtomicBool,
}
