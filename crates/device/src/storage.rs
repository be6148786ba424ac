//! Device memory that redden keeps for itself.

use std::sync::Arc;

use crate::{Device, Placement, Result};

/// Allocations that are freed together, when this is dropped.
pub struct Storage {
    device: Arc<dyn Device>,
    allocations: Vec<(u64, Placement)>,
}

impl Storage {
    pub fn new(device: &Arc<dyn Device>) -> Self {
        Self { device: Arc::clone(device), allocations: Vec::new() }
    }

    pub fn allocate(&mut self, size: usize, placement: Placement) -> Result<u64> {
        self.device.allocate(size, placement).inspect(|&address| self.allocations.push((address, placement)))
    }

    pub fn allocate_zeroed(&mut self, size: usize, placement: Placement) -> Result<u64> {
        let address = self.allocate(size, placement)?;
        // SAFETY: that is the allocation just made.
        unsafe { self.device.clear(address, size) }.map(|()| address)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        for &(address, placement) in &self.allocations {
            // There is nobody to tell, and a fault is reported by the next wait.
            let _ = self.device.free(address, placement);
        }
    }
}
