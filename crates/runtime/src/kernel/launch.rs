//! Launches: checking one, copying its arguments, and running it.

use std::sync::Arc;

use redden_abi::contexts::Limit;
use redden_abi::graphs::NodeType;
use redden_abi::kernels::{LaunchKey, Pointers};
use redden_abi::{Handle, Result, Status};
use redden_device::{Launch, ServiceLimits};

use super::code::PlacedCode;
use super::library::{FUNCTIONS, Function};
use super::limits;
use crate::context::{Call, Context};
use crate::process::trace;
use crate::stream::{Queue, Stream, Work};

pub struct KernelCall {
    pub function: Arc<Function>,
    pub launch: Launch,
}

impl Work for KernelCall {
    fn node_type(&self) -> NodeType {
        NodeType::KERNEL
    }

    fn run(&self, Queue { context, id }: Queue) -> Result<()> {
        let Launch { grid, block, dynamic_shared, .. } = &self.launch;
        let (name, ordinal) = (&self.function.name, context.ordinal);
        trace::note(format_args!(
            "launches {name} on device {ordinal}: grid {grid:?}, block {block:?}, shared {dynamic_shared}"
        ));
        let module = self.function.library.module(context)?;
        let kernel = module.kernel(&self.function.name)?;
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
    /// Checks the request and copies its arguments.
    pub fn accept(self, call: Call, context: &'static Context) -> Result<KernelCall> {
        let function = FUNCTIONS.get(self.function)?;
        let info = function.info(context)?;
        let mut arguments = vec![0; info.argument_bytes()];
        match self.arguments {
            Arguments::Separate(pointers) => {
                for (index, place) in info.parameters.iter().enumerate() {
                    arguments[place.clone()].copy_from_slice(pointers.at(index)?.bytes(place.len())?);
                }
            }
            Arguments::Packed(extra) if !arguments.is_empty() => unpack(call, extra, &mut arguments)?,
            Arguments::Packed(_) => {}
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
            let mut accepted = self.accept(call, stream.context)?;
            accepted.launch.remainders = remainders;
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
