//! Blocks that were freed in a stream. Each waits for the next request of its size, so that neither side has to wait.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use redden_abi::Result;
use redden_device::Marker;

use super::allocation::{Allocation, Origin};
use super::pool::Pool;
use crate::context::{Context, PerContext};
use crate::handles::lock;
use crate::stream::Queue;

/// With more waiting than this, the host waits once and gives back all that pools do not keep.
const MOST_BLOCKS: usize = 256;
const MOST_BYTES: usize = 1 << 30;

static IDLE: PerContext<Mutex<Vec<IdleBlock>>> = PerContext::new();

struct IdleBlock {
    block: Arc<Allocation>,
    queue: redden_device::Queue,
    freed_at: Arc<dyn Marker>,
}

impl IdleBlock {
    fn pool(&self) -> Option<&Pool> {
        if let Origin::Pool(pool) = &self.block.origin { Some(pool) } else { None }
    }
}

/// For each block, whether its pool keeps it. The latest are kept first.
fn are_kept(idle: &[IdleBlock]) -> Vec<bool> {
    let mut room = HashMap::new();
    let mut keep = |idle: &IdleBlock| {
        let left = idle.pool().map(|pool| room.entry(pool.handle).or_insert_with(|| pool.bytes_to_keep()))?;
        *left = left.checked_sub(idle.block.size as u64)?;
        Some(())
    };
    let mut kept: Vec<_> = idle.iter().rev().map(|idle| keep(idle).is_some()).collect();
    kept.reverse();
    kept
}

fn drop_spare(idle: &mut Vec<IdleBlock>) {
    let mut kept = are_kept(idle).into_iter();
    idle.retain(|_| kept.next().unwrap_or(false));
}

pub fn retire(block: Arc<Allocation>, queue: Queue) -> Result<()> {
    let freed_at = queue.mark()?;
    let mut idle = lock(IDLE.of(queue.context));
    idle.retain(|other| other.block.id != block.id);
    idle.push(IdleBlock { block, queue: queue.id, freed_at });
    let spare =
        || idle.iter().zip(are_kept(&idle)).filter(|(_, is_kept)| !is_kept).map(|(idle, _)| idle.block.size);
    if spare().count() > MOST_BLOCKS || spare().sum::<usize>() > MOST_BYTES {
        drop_spare(&mut idle);
    }
    Ok(())
}

/// A block that is free by the time that `queue` gets to use it.
pub fn reuse(pool: &Pool, size: usize, queue: Queue) -> Option<Arc<Allocation>> {
    let mut idle = lock(IDLE.of(queue.context));
    let index = idle.iter().position(|idle| {
        idle.block.size == size
            && idle.pool().is_some_and(|own| own.handle == pool.handle)
            && Arc::strong_count(&idle.block) == 1
            && (idle.queue == queue.id || matches!(idle.freed_at.is_reached(), Ok(true)))
    })?;
    Some(idle.remove(index).block)
}

/// Gives back to the device what pools do not keep.
pub fn trim_to_thresholds(context: &Context) {
    drop_spare(&mut lock(IDLE.of(context)));
}

pub fn bytes_in(pool: &Pool, context: &Context) -> u64 {
    let idle = lock(IDLE.of(context));
    idle.iter()
        .filter(|idle| idle.pool().is_some_and(|own| own.handle == pool.handle))
        .map(|idle| idle.block.size as u64)
        .sum()
}

/// Gives idle blocks back to the device, and tells whether there were any.
pub fn trim(context: &Context) -> bool {
    let idle = std::mem::take(&mut *lock(IDLE.of(context)));
    !idle.is_empty()
}
