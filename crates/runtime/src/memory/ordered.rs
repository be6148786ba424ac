//! Allocating and freeing as work in a stream or a graph.

use std::sync::Arc;

use redden_abi::graphs::NodeType;
use redden_abi::{Result, Status};
use redden_device::Placement;

use super::allocation::{Allocation, Origin};
use super::pool::{Pool, PoolKind};
use super::{allocator, idle, ledger, shared};
use crate::context::{Call, primary_context};
use crate::stream::{Queue, Stream, Work};

pub fn allocate(pool: &Arc<Pool>, size: usize, stream: &Stream) -> Result<u64> {
    Status::INVALID_VALUE.unless(!matches!(pool.kind, PoolKind::Imported(_)))?;
    if size == 0 {
        return Ok(0);
    }
    let context =
        if stream.context.ordinal == pool.ordinal { stream.context } else { primary_context(pool.ordinal)? };
    // A graph keeps its blocks for good, so it must not be handed one that earlier work still uses.
    let may_reuse = !stream.is_capturing() && context.is(stream.context);
    let block = match may_reuse.then(|| idle::reuse(pool, size, stream.queue())).flatten() {
        Some(block) => {
            ledger::remove(&block);
            block
        }
        None => allocator::reserve(context, size, Placement::Device, Origin::Pool(Arc::clone(pool)), 0)?,
    };
    let address = block.publish();
    stream.submit(Allocate(block)).map(|()| address)
}

pub fn free(call: Call, address: u64, stream: &Stream) -> Result<()> {
    match address {
        0 => Ok(()),
        _ if stream.is_capturing() => stream.submit(Free::in_graph(call, address)?),
        _ if shared::is_imported(address) => shared::close(address),
        _ => stream.submit(Free(allocator::freeable(call, address, false)?)),
    }
}

pub struct Allocate(pub Arc<Allocation>);

impl Work for Allocate {
    fn node_type(&self) -> NodeType {
        NodeType::MEM_ALLOC
    }

    fn run(&self, _: Queue) -> Result<()> {
        self.0.publish();
        Ok(())
    }

    fn enter_graph(&self) {
        ledger::add(&self.0);
    }
}

pub struct Free(Arc<Allocation>);

impl Free {
    /// The graph that allocates the block need not have run yet.
    pub fn in_graph(call: Call, address: u64) -> Result<Self> {
        ledger::find(address).map_or_else(|| allocator::freeable(call, address, false), Ok).map(Self)
    }
}

impl Work for Free {
    fn node_type(&self) -> NodeType {
        NodeType::MEM_FREE
    }

    fn run(&self, queue: Queue) -> Result<()> {
        self.0.withdraw();
        idle::retire(Arc::clone(&self.0), queue)
    }
}
