//! Which multiprocessor a block is on, and which of its warp slots the block has.
//!
//! Only a block that asks is given a place, so that no other is ever kept waiting for one.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A block's warps have consecutive slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub multiprocessor: u32,
    pub first_slot: u32,
}

pub struct Multiprocessors {
    /// For each, the first slots that are taken. All blocks of a launch have one size.
    taken: Mutex<Vec<Vec<u32>>>,
    slots: u32,
    warps: u32,
}

impl Multiprocessors {
    pub fn new(count: u32, slots: u32, warps_in_block: u32) -> Self {
        Self { taken: Mutex::new(vec![Vec::new(); count.max(1) as usize]), slots, warps: warps_in_block }
    }

    fn taken(&self) -> MutexGuard<'_, Vec<Vec<u32>>> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Blocks go round the multiprocessors by their number, passing over those that are full.
    pub fn claim(&self, block_number: u64) -> Option<Place> {
        let mut taken = self.taken();
        let count = taken.len() as u64;
        (block_number % count..).take(taken.len()).find_map(|turn| {
            let own = &mut taken[(turn % count) as usize];
            let mut starts = (0..self.slots / self.warps).map(|index| index * self.warps);
            let first_slot = starts.find(|start| !own.contains(start))?;
            own.push(first_slot);
            Some(Place { multiprocessor: (turn % count) as u32, first_slot })
        })
    }

    pub fn release(&self, place: Place) {
        self.taken()[place.multiprocessor as usize].retain(|&start| start != place.first_slot);
    }
}
