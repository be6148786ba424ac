//! NVIDIA's machine code itself, on the SASS interpreter.

use std::sync::Arc;

use redden_device::{Counts, Error, FaultKind, Launch, LoadedModule, Result};
use redden_interpreter::{Error as Failure, FaultKind as Kind, Options};
use redden_memory::Memory;
use redden_sass::FunctionId;

use crate::engine::{Engine, MULTIPROCESSORS, Runnable, kind_of};

pub struct Interpreter {
    memory: Arc<Memory>,
    options: Options,
}

impl Interpreter {
    pub fn new(seed: Option<u64>) -> Self {
        // No perturbation: NVIDIA's exact division counts on the very bits of its own reciprocal.
        let options = Options {
            seed: seed.unwrap_or(0),
            multiprocessors: MULTIPROCESSORS,
            together: seed.is_none(),
            ..Options::default()
        };
        Self { memory: Arc::default(), options }
    }
}

impl Engine for Interpreter {
    fn name(&self) -> String {
        "redden SASS interpreter".into()
    }

    fn memory(&self) -> &Arc<Memory> {
        &self.memory
    }

    fn prepare(&self, module: &Arc<LoadedModule>, kernel: &str) -> Result<Box<dyn Runnable>> {
        let kernel = module.image().kernel_id(kernel)?;
        module.image().module().code(kernel).map_err(|error| Error::Refused(error.to_string()))?;
        Ok(Box::new(Interpreted { module: Arc::clone(module), kernel, options: self.options }))
    }
}

struct Interpreted {
    module: Arc<LoadedModule>,
    kernel: FunctionId,
    options: Options,
}

fn interpreter_launch<'a>(
    module: &'a LoadedModule,
    kernel: FunctionId,
    launch: &'a Launch,
) -> redden_interpreter::Launch<'a> {
    redden_interpreter::Launch {
        module: module.image().module(),
        kernel,
        segments: module.segments(),
        services: module.services(),
        grid: launch.grid,
        block: launch.block,
        dynamic_shared: launch.dynamic_shared,
        parameters: &launch.arguments,
        cooperative: launch.cooperative,
    }
}

impl Runnable for Interpreted {
    fn run(&self, memory: &Memory, launch: &Launch) -> Result<Counts> {
        let options =
            Options { spare_stack: self.options.spare_stack.max(launch.stack_bytes), ..self.options };
        let launch = interpreter_launch(&self.module, self.kernel, launch);
        let report = redden_interpreter::run(&launch, memory, &options, None).map_err(interpreter_error)?;
        Ok(Counts { warp_instructions: Some(report.warp_instructions), ..Counts::default() })
    }
}

pub fn interpreter_error(failure: Failure) -> Error {
    let message = failure.to_string();
    let Failure::Fault(fault) = failure else { return Error::Refused(message) };
    let kind = match &fault.kind {
        Kind::Memory(error) => kind_of(error),
        Kind::OutOfRange { .. } | Kind::StackOverflow { .. } => FaultKind::IllegalAddress,
        Kind::Misaligned { .. } => FaultKind::MisalignedAddress,
        Kind::BadJump { .. } | Kind::Unsupported(_) => FaultKind::IllegalInstruction,
        Kind::Deadlock | Kind::StepLimit { .. } => FaultKind::Hang,
        Kind::Trap => FaultKind::Other,
    };
    Error::Fault { kind, message }
}
