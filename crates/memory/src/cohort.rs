//! The blocks of a launch that a GPU would run all at once.
//!
//! Some programs let a kernel's result overwrite its input, as llama.cpp does in fused products. That is a race, but
//! on a GPU every block has read before the first one writes. An engine runs blocks one after another, so it gets the
//! same effect by holding their stores back until the launch ends, or until anything could be waiting for one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::Memory;

/// What an H100 holds.
const MOST_BLOCKS: u64 = 132 * 32;
const MOST_WARPS: u64 = 132 * 64;
/// Holding a store takes longer than making it, so kernels that write much are let be.
pub(crate) const MOST_STORES: usize = 1 << 14;

pub(crate) struct Store {
    pub address: u64,
    pub size: u8,
    pub bytes: [u8; 16],
}

/// Dropping it lets the stores arrive.
pub struct Cohort<'m> {
    memory: &'m Memory,
    is_open: AtomicBool,
    /// Those of the blocks that have ended.
    held: Mutex<Vec<Store>>,
}

impl<'m> Cohort<'m> {
    pub fn of(memory: &'m Memory, blocks: u64, warps_in_each: u64) -> Option<Self> {
        // A block finds its own held stores by their address.
        if memory.has_aliases() {
            return None;
        }
        let fits = (2..=MOST_BLOCKS).contains(&blocks) && blocks * warps_in_each <= MOST_WARPS;
        fits.then(|| Self { memory, is_open: true.into(), held: Mutex::default() })
    }

    pub(crate) fn is_open(&self) -> bool {
        self.is_open.load(Ordering::Acquire)
    }

    /// Takes a block's stores. With `disbands`, they and all earlier ones arrive, and no later one is held.
    pub(crate) fn take(&self, stores: &mut Vec<Store>, disbands: bool) {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        held.append(stores);
        if disbands || held.len() > MOST_STORES || !self.is_open() {
            self.memory.accessor().make(&mut held);
            self.is_open.store(false, Ordering::Release);
        }
    }
}

impl Drop for Cohort<'_> {
    fn drop(&mut self) {
        self.take(&mut Vec::new(), true);
    }
}
