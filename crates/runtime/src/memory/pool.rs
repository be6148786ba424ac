//! Pools of stream-ordered memory. A pool holds no memory of its own, only settings and figures.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use redden_abi::memory::{Access, PoolAttribute};
use redden_abi::{Handle, Status};

use super::register::Register;
use crate::context::{Context, PerContext};
use crate::handles::{self, Handles, lock};

pub static POOLS: Handles<Arc<Pool>> = Handles::new(Status::INVALID_VALUE);
static DEFAULT: PerContext<OnceLock<Arc<Pool>>> = PerContext::new();
/// The pool that the program has put in place of a primary context's default one.
pub static CHOSEN: PerContext<Mutex<Option<Arc<Pool>>>> = PerContext::new();

pub struct Pool {
    pub handle: Handle,
    pub ordinal: i32,
    pub kind: PoolKind,
    pub figures: Mutex<Figures>,
}

pub enum PoolKind {
    Private,
    Exportable(Register),
    /// Another process's, from which nothing can be allocated.
    Imported(Register),
}

#[derive(Default)]
pub struct Figures {
    /// The reuse policies that the program has set, which are kept only to be read back.
    pub policies: HashMap<PoolAttribute, i32>,
    pub release_threshold: u64,
    pub used: u64,
    /// Since the program last cleared it.
    pub most_used: u64,
    peak: u64,
    /// The other devices that may reach its memory.
    pub peers: HashMap<i32, Access>,
}

impl Pool {
    pub fn create(ordinal: i32, kind: PoolKind) -> Arc<Self> {
        let pool = Arc::new(Self { handle: handles::fresh(), ordinal, kind, figures: Mutex::default() });
        POOLS.put(pool.handle, Arc::clone(&pool));
        pool
    }

    pub fn default_of(primary: &Context) -> Arc<Self> {
        Arc::clone(DEFAULT.of(primary).get_or_init(|| Self::create(primary.ordinal, PoolKind::Private)))
    }

    pub fn current_of(primary: &Context) -> Arc<Self> {
        lock(CHOSEN.of(primary)).clone().unwrap_or_else(|| Self::default_of(primary))
    }

    /// Of idle blocks. One serves only a request of its own size, so there is no use in more than was ever in use.
    pub fn bytes_to_keep(&self) -> u64 {
        let figures = lock(&self.figures);
        figures.release_threshold.saturating_sub(figures.used).min(figures.peak)
    }

    pub fn note_taken(&self, size: usize) {
        let mut figures = lock(&self.figures);
        figures.used += size as u64;
        figures.most_used = figures.most_used.max(figures.used);
        figures.peak = figures.peak.max(figures.used);
    }

    pub fn note_returned(&self, size: usize) {
        lock(&self.figures).used -= size as u64;
    }
}
