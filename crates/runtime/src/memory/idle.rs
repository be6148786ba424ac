//! Blocks that were freed in a stream. Each waits for the next request of its size, so that neither side has to wait.

use std::sync::{Arc, Mutex};

use redden_abi::Result;
use redden_device::Marker;

use super::allocation::{Allocation, Origin};
use super::pool::Pool;
use crate::context::{Context, PerContext};
use crate::handles::lock;
use crate::stream::Queue;

/// With more waiting than this, the host waits once and gives them all back.
const MOST_BLOCKS: usize = 256;
const MOST_BYTES: usize = 1 << 30;

static IDLE: PerContext<Mutex<Vec<IdleBlock>>> = PerContext::new();

struct IdleBlock {
    block: Arc<Allocation>,
    queue: redden_device::Queue,
    freed_at: Arc<dyn Marker>,
}

pub fn retire(block: Arc<Allocation>, queue: Queue) -> Result<()> {
    let freed_at = queue.mark()?;
    let mut idle = lock(IDLE.of(queue.context));
    idle.retain(|other| other.block.id != block.id);
    idle.push(IdleBlock { block, queue: queue.id, freed_at });
    let bytes: usize = idle.iter().map(|idle| idle.block.size).sum();
    if idle.len() > MOST_BLOCKS || bytes > MOST_BYTES {
        idle.clear();
    }
    Ok(())
}

/// A block that is free by the time that `queue` gets to use it.
pub fn reuse(pool: &Pool, size: usize, queue: Queue) -> Option<Arc<Allocation>> {
    let mut idle = lock(IDLE.of(queue.context));
    let index = idle.iter().position(|idle| {
        idle.block.size == size
            && matches!(&idle.block.origin, Origin::Pool(own) if own.handle == pool.handle)
            && Arc::strong_count(&idle.block) == 1
            && (idle.queue == queue.id || matches!(idle.freed_at.is_reached(), Ok(true)))
    })?;
    Some(idle.swap_remove(index).block)
}

/// Gives idle blocks back to the device, and tells whether there were any.
pub fn trim(context: &Context) -> bool {
    let idle = std::mem::take(&mut *lock(IDLE.of(context)));
    !idle.is_empty()
}
