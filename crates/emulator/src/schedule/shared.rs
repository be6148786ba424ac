//! What the workers of a launch have in common.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::watchdog::Progress;
use crate::Fault;

pub struct Shared {
    pub workers: usize,
    pub next_group: AtomicU64,
    pub steps: AtomicU64,
    pub progress: Progress,
    pub failure: OnceLock<Fault>,
    pub failed: AtomicBool,
}
