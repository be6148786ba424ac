//! Stream-ordered allocation. A freed block waits for the next request of its size, so neither side has to
//! wait.

use std::sync::{Arc, Mutex, OnceLock};

use redden_device::{Marker, Placement, Queue};

use crate::allocation::{self, Allocation, Origin};
use crate::graph_memory;
use crate::handles::{Handle, Handles, lock};
use crate::status::{Result, Status};
use crate::stream::Stream;
use crate::work::Work;

pub static POOLS: Handles<Arc<Pool>> = Handles::new(Status::INVALID_VALUE);

/// With more waiting than this, the host waits once and gives them all back.
const MOST_IDLE_BLOCKS: usize = 256;
const MOST_IDLE_BYTES: usize = 1 << 30;

pub struct Pool {
    pub handle: Handle,
    pub ordinal: i32,
    pub figures: Mutex<Figures>,
}

pub struct Figures {
    /// The three reuse policies, which are kept only to be read back.
    pub reuse: [i32; 3],
    pub release_threshold: u64,
    pub used: u64,
    pub most_used: u64,
}

impl Pool {
    pub fn create(ordinal: i32) -> Arc<Self> {
        let figures = Figures { reuse: [1; 3], release_threshold: 0, used: 0, most_used: 0 };
        let pool = Arc::new(Self { handle: Handle::fresh(), ordinal, figures: Mutex::new(figures) });
        POOLS.put(pool.handle, Arc::clone(&pool));
        pool
    }

    pub fn note_taken(&self, size: usize) {
        let mut figures = lock(&self.figures);
        figures.used += size as u64;
        figures.most_used = figures.most_used.max(figures.used);
    }

    pub fn note_returned(&self, size: usize) {
        lock(&self.figures).used -= size as u64;
    }

    pub fn allocate(self: &Arc<Self>, size: usize, stream: &Arc<Stream>) -> Result<u64> {
        if size == 0 {
            return Ok(0);
        }
        let context = crate::process::primary_context(self.ordinal)?;
        let context = if stream.context.ordinal == self.ordinal { stream.context } else { context };
        // A graph keeps its blocks for good, so it must not be handed one that earlier work still uses.
        let may_reuse = !stream.is_capturing() && context.is(stream.context);
        let block = match may_reuse.then(|| context.pools.reuse(self, size, stream.queue)).flatten() {
            Some(block) => block,
            None => Allocation::new(context, size, Placement::Device, Origin::Pool(Arc::clone(self)), 0)?,
        };
        let address = block.publish();
        stream.submit(Work::Allocate(block)).map(|()| address)
    }
}

pub fn free(address: u64, stream: &Arc<Stream>) -> Result<()> {
    if address == 0 {
        return Ok(());
    }
    let block = if stream.is_capturing() {
        graph_memory::freeable(address)
    } else {
        allocation::freeable(address, false)
    };
    stream.submit(Work::Free(block?))
}

/// A context's pools, and its blocks that wait for reuse.
#[derive(Default)]
pub struct Pools {
    default: OnceLock<Arc<Pool>>,
    pub chosen: Mutex<Option<Arc<Pool>>>,
    idle: Mutex<Vec<IdleBlock>>,
}

struct IdleBlock {
    block: Arc<Allocation>,
    queue: Queue,
    freed_at: Arc<dyn Marker>,
}

impl Pools {
    pub fn default_pool(&self, ordinal: i32) -> Arc<Pool> {
        Arc::clone(self.default.get_or_init(|| Pool::create(ordinal)))
    }

    pub fn current_pool(&self, ordinal: i32) -> Arc<Pool> {
        lock(&self.chosen).clone().unwrap_or_else(|| self.default_pool(ordinal))
    }

    pub fn retire(&self, block: Arc<Allocation>, queue: Queue, freed_at: Arc<dyn Marker>) {
        let mut idle = lock(&self.idle);
        idle.retain(|other| other.block.id != block.id);
        idle.push(IdleBlock { block, queue, freed_at });
        let bytes: usize = idle.iter().map(|idle| idle.block.size).sum();
        if idle.len() > MOST_IDLE_BLOCKS || bytes > MOST_IDLE_BYTES {
            idle.clear();
        }
    }

    fn reuse(&self, pool: &Pool, size: usize, queue: Queue) -> Option<Arc<Allocation>> {
        let mut idle = lock(&self.idle);
        let index = idle.iter().position(|idle| {
            idle.block.size == size
                && matches!(&idle.block.origin, Origin::Pool(own) if own.handle == pool.handle)
                && Arc::strong_count(&idle.block) == 1
                && (idle.queue == queue || matches!(idle.freed_at.is_reached(), Ok(true)))
        })?;
        Some(idle.swap_remove(index).block).inspect(|block| graph_memory::remove(block))
    }

    /// Gives idle blocks back to the device, and tells whether there were any.
    pub fn trim(&self) -> bool {
        let idle = std::mem::take(&mut *lock(&self.idle));
        !idle.is_empty()
    }
}
