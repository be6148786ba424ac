//! Launches: checking one, copying its arguments, and running it.

use std::ops::Range;
use std::sync::Arc;

use redden_abi::contexts::Limit;
use redden_abi::graphs::NodeType;
use redden_abi::kernels::{LaunchKey, Pointers};
use redden_abi::{Handle, Result, Status, unsupported};
use redden_device::{Kernel, Launch, ServiceLimits};

use super::code::PlacedCode;
use super::library::{FUNCTIONS, Function};
use super::limits;
use crate::context::{Call, Context};
use crate::memory::reference::Lease;
use crate::process::trace;
use crate::stream::{Queue, Stream, Work, capture};

pub struct KernelCall {
    pub function: Arc<Function>,
    pub launch: Launch,
}

impl KernelCall {
    /// A launch keeps what each reference is bound to now.
    fn add_references(&mut self, stream: &Stream) -> Result<Vec<Arc<Lease>>> {
        let info = self.function.info(stream.context)?;
        if info.references.is_empty() {
            return Ok(Vec::new());
        }
        if stream.is_capturing() {
            capture::invalidate_where(|other| other.queue.id == stream.queue().id);
            return Err(Status::CAPTURE_UNSUPPORTED.into());
        }
        let places = &info.parameters[info.declared().len()..];
        let add = |(name, place): (&String, &Range<usize>)| {
            let lease = self.function.library.reference(name).lease(stream.context)?;
            self.launch.arguments[place.clone()].copy_from_slice(&lease.handle.to_le_bytes());
            Ok(lease)
        };
        info.references.iter().zip(places).map(add).collect()
    }
}

impl Work for KernelCall {
    fn node_type(&self) -> NodeType {
        NodeType::KERNEL
    }

    fn as_launch(&self, context: &'static Context) -> Option<(Arc<dyn Kernel>, &Launch)> {
        let kernel = (!self.launch.cooperative && !trace::is_on()).then(|| self.function.kernel(context))?;
        Some((kernel.ok()?, &self.launch))
    }

    fn run(&self, Queue { context, id }: Queue) -> Result<()> {
        let Launch { grid, block, dynamic_shared, .. } = &self.launch;
        let (name, ordinal) = (&self.function.name, context.ordinal);
        trace::note(format_args!(
            "launches {name} on device {ordinal}: grid {grid:?}, block {block:?}, shared {dynamic_shared}"
        ));
        let (module, kernel) = self.function.loaded(context)?;
        let PlacedCode::Nvidia(module) = module.loaded() else {
            return context.check(kernel.launch(id, &self.launch));
        };
        let limits = ServiceLimits {
            printf_bytes: context.limit(Limit::PRINTF_FIFO_SIZE)?,
            heap_bytes: context.limit(Limit::MALLOC_HEAP_SIZE)?,
        };
        context.with_services(|services| services.launch(module, &*kernel, id, &self.launch, limits))
    }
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
    Separate(Pointers),
    /// The driver's `extra` list, which names one buffer that holds them all.
    Packed(Pointers),
}

impl Arguments {
    pub fn either(separate: Pointers, extra: Pointers) -> Result<Self> {
        Status::INVALID_VALUE.unless(separate.is_null() || extra.is_null())?;
        Ok(if extra.is_null() { Self::Separate(separate) } else { Self::Packed(extra) })
    }
}

impl LaunchRequest {
    /// For a node of a graph, which CUDA does not let use references.
    pub fn accept(self, call: Call, context: &'static Context) -> Result<KernelCall> {
        let accepted = self.copy(call, context)?;
        if !accepted.function.info(context)?.references.is_empty() {
            return unsupported("texture and surface references in a graph");
        }
        Ok(accepted)
    }

    /// Checks the request and copies its arguments.
    fn copy(self, call: Call, context: &'static Context) -> Result<KernelCall> {
        let function = FUNCTIONS.get(self.function)?;
        let info = function.info(context)?;
        let mut arguments = vec![0; info.argument_bytes()];
        match self.arguments {
            Arguments::Separate(pointers) => {
                for (index, place) in info.declared().iter().enumerate() {
                    arguments[place.clone()].copy_from_slice(pointers.at(index)?.bytes(place.len())?);
                }
            }
            Arguments::Packed(extra) => {
                if let Some(end) = info.declared().iter().map(|place| place.end).max() {
                    unpack(call, extra, &mut arguments[..end])?;
                }
            }
        }
        let dynamic_shared = u32::try_from(self.dynamic_shared).map_err(|_| Status::INVALID_VALUE)?;
        let Self { grid, block, cooperative, .. } = self;
        let stack_bytes = u32::try_from(context.limit(Limit::STACK_SIZE)?).unwrap_or(u32::MAX);
        let launch =
            Launch { grid, block, remainders: [0; 3], dynamic_shared, arguments, cooperative, stack_bytes };
        limits::check_launch(context, &function, &launch)?;
        Ok(KernelCall { function, launch })
    }

    pub fn queue(self, call: Call, stream: Handle) -> Result<()> {
        self.queue_with_remainders(call, stream, [0; 3])
    }

    pub fn queue_with_remainders(self, call: Call, stream: Handle, remainders: [u32; 3]) -> Result<()> {
        let launched = Stream::get(call, stream).and_then(|stream| {
            let mut accepted = self.copy(call, stream.context)?;
            accepted.launch.remainders = remainders;
            let _until_queued = accepted.add_references(&stream)?;
            stream.submit(accepted)
        });
        // An NVIDIA GPU might have run it. Other bad launches, such as those of no blocks, do nothing there either.
        launched.map_err(|error| match error.status {
            Status::NO_DEVICE | Status::COOPERATIVE_TOO_LARGE => error.refusal(),
            _ => error,
        })
    }
}

fn unpack(call: Call, extra: Pointers, arguments: &mut [u8]) -> Result<()> {
    let end = if call.is_hip() { LaunchKey::HIP_END } else { LaunchKey::DRIVER_END };
    let (mut buffer, mut size) = (None, 0);
    for index in (0..).step_by(2) {
        match LaunchKey(extra.at(index)?.address()) {
            key if key == end => break,
            LaunchKey::BUFFER_POINTER => buffer = Some(extra.at(index + 1)?),
            LaunchKey::BUFFER_SIZE => size = extra.at(index + 1)?.cast::<usize>().get()?,
            _ => return Err(Status::INVALID_VALUE.into()),
        }
    }
    let buffer = buffer.filter(|_| size >= arguments.len()).ok_or(Status::INVALID_VALUE)?;
    arguments.copy_from_slice(buffer.bytes(arguments.len())?);
    Ok(())
}
