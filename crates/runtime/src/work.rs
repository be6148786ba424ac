//! One step in a stream, or one node of a graph.

use std::cell::Cell;
use std::sync::Arc;

use redden_device::Launch;

use crate::allocation::Allocation;
use crate::context::Context;
use crate::event::Event;
use crate::ffi::In;
use crate::graph::Graph;
use crate::handles::Handle;
use crate::library::{FUNCTIONS, Function};
use crate::limits;
use crate::status::{Result, Status};
use crate::stream::Stream;
use crate::transfer::{Fill, Transfer};

#[derive(Clone)]
pub enum Work {
    Kernel(KernelCall),
    Copy(Transfer),
    Fill(Fill),
    Host(HostCall),
    Graph(Arc<Graph>),
    Nothing,
    Wait(Arc<Event>),
    Record(Arc<Event>),
    Allocate(Arc<Allocation>),
    Free(Arc<Allocation>),
}

impl Work {
    /// Hands the work to the device.
    pub fn run(&self, stream: &Stream) -> Result<()> {
        let context = stream.context;
        match self {
            Self::Kernel(call) => context.launch(call, stream.queue),
            Self::Copy(transfer) => transfer.run(stream),
            Self::Fill(fill) => fill.run(stream),
            &Self::Host(call) => run_on_host(stream, move || (call.function)(call.data)),
            Self::Graph(graph) => graph.in_order()?.iter().try_for_each(|node| node.work().run(stream)),
            Self::Nothing => Ok(()),
            Self::Wait(event) => event.hold(stream),
            Self::Record(event) => event.record(stream),
            Self::Allocate(block) => {
                block.publish();
                Ok(())
            }
            Self::Free(block) => {
                block.withdraw();
                context.pools.retire(Arc::clone(block), stream.queue, stream.mark()?);
                Ok(())
            }
        }
    }

    /// `cudaGraphNodeType`.
    pub fn node_type(&self) -> u32 {
        match self {
            Self::Kernel(_) => 0,
            Self::Copy(_) => 1,
            Self::Fill(_) => 2,
            Self::Host(_) => 3,
            Self::Graph(_) => 4,
            Self::Nothing => 5,
            Self::Wait(_) => 6,
            Self::Record(_) => 7,
            Self::Allocate(_) => 10,
            Self::Free(_) => 11,
        }
    }

    /// A copy that later changes to a child graph do not reach.
    pub fn snapshot(&self) -> Self {
        match self {
            Self::Graph(child) => Self::Graph(child.duplicate()),
            other => other.clone(),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct HostCall {
    pub function: extern "C" fn(usize),
    pub data: usize,
}

impl HostCall {
    pub fn new(function: Option<extern "C" fn(usize)>, data: usize) -> Result<Self> {
        Ok(Self { function: function.ok_or(Status::INVALID_VALUE)?, data })
    }
}

thread_local! {
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// CUDA forbids its calls there: one that waited would wait for itself.
pub fn is_in_host_function() -> bool {
    IN_HOST_FUNCTION.get()
}

pub fn run_on_host(stream: &Stream, function: impl FnOnce() + Send + 'static) -> Result<()> {
    let guarded = move || {
        IN_HOST_FUNCTION.set(true);
        function();
        IN_HOST_FUNCTION.set(false);
    };
    stream.context.check(stream.context.device.call(stream.queue, Box::new(guarded)))
}

#[derive(Clone)]
pub struct KernelCall {
    pub function: Arc<Function>,
    pub launch: Launch,
}

/// A launch as a program asks for it.
#[derive(Clone, Copy)]
pub struct LaunchRequest {
    pub function: Handle,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: usize,
    pub arguments: Arguments,
    pub cooperative: bool,
}

#[derive(Clone, Copy)]
pub enum Arguments {
    /// A pointer to each.
    Separate(In<In<u8>>),
    /// The driver's `extra` list, which names one buffer that holds them all.
    Packed(In<In<u8>>),
}

impl Arguments {
    pub fn either(separate: In<In<u8>>, extra: In<In<u8>>) -> Result<Self> {
        Status::INVALID_VALUE.unless(separate.is_null() || extra.is_null())?;
        Ok(if extra.is_null() { Self::Separate(separate) } else { Self::Packed(extra) })
    }
}

impl LaunchRequest {
    /// Checks the request and copies its arguments.
    pub fn accept(self, context: &'static Context) -> Result<KernelCall> {
        let function = FUNCTIONS.get(self.function)?;
        let info = function.info(context)?;
        let mut arguments = vec![0; info.argument_bytes()];
        match self.arguments {
            Arguments::Separate(pointers) => {
                for (index, place) in info.parameters.iter().enumerate() {
                    arguments[place.clone()].copy_from_slice(pointers.at(index)?.bytes(place.len())?);
                }
            }
            Arguments::Packed(extra) if !arguments.is_empty() => unpack(extra, &mut arguments)?,
            Arguments::Packed(_) => {}
        }
        let dynamic_shared = u32::try_from(self.dynamic_shared).map_err(|_| Status::INVALID_VALUE)?;
        let Self { grid, block, cooperative, .. } = self;
        let stack_bytes = u32::try_from(context.limit(limits::STACK_SIZE)?).unwrap_or(u32::MAX);
        let launch = Launch { grid, block, dynamic_shared, arguments, cooperative, stack_bytes };
        limits::check_launch(context, &function, &launch)?;
        Ok(KernelCall { function, launch })
    }

    pub fn queue(self, stream: Handle) -> Result<()> {
        let launched =
            Stream::get(stream).and_then(|stream| stream.submit(Work::Kernel(self.accept(stream.context)?)));
        // An NVIDIA GPU might have run it. Other bad launches, such as those of no blocks, do nothing there either.
        launched.inspect_err(|&status| {
            if [Status::NO_DEVICE, Status::COOPERATIVE_TOO_LARGE].contains(&status) {
                crate::exit::note_failure(status);
            }
        })
    }
}

fn unpack(extra: In<In<u8>>, arguments: &mut [u8]) -> Result<()> {
    const BUFFER: u64 = 1;
    const SIZE: u64 = 2;
    let end = if crate::entry::is_hip_call() { 3 } else { 0 };
    let (mut buffer, mut size) = (None, 0);
    for index in (0..).step_by(2) {
        match extra.at(index)?.address() {
            key if key == end => break,
            BUFFER => buffer = Some(extra.at(index + 1)?),
            SIZE => size = extra.at(index + 1)?.cast::<usize>().get()?,
            _ => return Err(Status::INVALID_VALUE),
        }
    }
    let buffer = buffer.filter(|_| size >= arguments.len()).ok_or(Status::INVALID_VALUE)?;
    arguments.copy_from_slice(buffer.bytes(arguments.len())?);
    Ok(())
}
