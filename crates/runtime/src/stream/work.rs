//! One step in a stream, or one node of a graph.

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;

use redden_abi::graphs::NodeType;
use redden_abi::streams::HostFunction;
use redden_abi::{Result, Status};
use redden_device::{Kernel, Launch, Marker};

use crate::context::Context;
use crate::process::lifecycle;

/// A launch, a copy, a library's operation or the like. A graph runs it again and again, long after the call that
/// asked for it, so it holds its own copy of all that the program passed in host memory.
pub trait Work: Any + Send + Sync {
    fn node_type(&self) -> NodeType;
    /// Hands the work to the device. It need not be done when this returns.
    fn run(&self, queue: Queue) -> Result<()>;
    /// The kernel and its launch, if that is all there is to it once it has run in this context.
    fn as_launch(&self, _context: &'static Context) -> Option<(Arc<dyn Kernel>, &Launch)> {
        None
    }
    /// Is called when the work becomes a node.
    fn enter_graph(&self) {}
    /// What must be done for it once, at the start of each launch of the outermost graph that holds it.
    fn preparations(&self) -> Vec<Arc<dyn Work>> {
        Vec::new()
    }
    /// A copy that later changes do not reach, if the work can change at all.
    fn snapshot(&self) -> Option<Arc<dyn Work>> {
        None
    }
}

/// Where a stream's work runs.
#[derive(Clone, Copy)]
pub struct Queue {
    pub context: &'static Context,
    pub id: redden_device::Queue,
}

impl Queue {
    pub fn mark(self) -> Result<Arc<dyn Marker>> {
        self.context.check(self.context.device.mark(self.id))
    }

    /// See [`Device::native_stream`](redden_device::Device::native_stream).
    pub fn native_stream(self) -> Result<Option<*mut c_void>> {
        self.context.check(self.context.device.native_stream(self.id))
    }

    /// Runs `function` on another thread when the queue gets there. It may make no call of CUDA's.
    pub fn run_on_host(self, function: impl FnOnce() + Send + 'static) -> Result<()> {
        self.context
            .check(self.context.device.call(self.id, Box::new(|| lifecycle::as_host_function(function))))
    }
}

pub struct Nothing;

impl Work for Nothing {
    fn node_type(&self) -> NodeType {
        NodeType::EMPTY
    }

    fn run(&self, _: Queue) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct HostCall {
    pub function: extern "C" fn(usize),
    pub data: usize,
}

impl HostCall {
    pub fn new(function: HostFunction, data: usize) -> Result<Self> {
        Ok(Self { function: function.ok_or(Status::INVALID_VALUE)?, data })
    }
}

impl Work for HostCall {
    fn node_type(&self) -> NodeType {
        NodeType::HOST
    }

    fn run(&self, queue: Queue) -> Result<()> {
        let Self { function, data } = *self;
        queue.run_on_host(move || function(data))
    }
}
