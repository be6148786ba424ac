//! NVIDIA's machine code itself, on the SASS interpreter.

use std::sync::Arc;

use redden_interpreter::{Error as Failure, FaultKind as Kind, Options};
use redden_memory::Memory;
use redden_sass::FunctionId;

use super::{Engine, MULTIPROCESSORS, Runnable, kind_of};
use crate::{Counts, Error, FaultKind, Launch, LoadedModule, Result, Settings};

pub struct Interpreter {
    options: Options,
}

impl Interpreter {
    pub fn new(settings: &Settings) -> Self {
        // No perturbation: NVIDIA's exact division counts on the very bits of its own reciprocal.
        let seed = settings.seed.unwrap_or(0);
        Self { options: Options { seed, multiprocessors: MULTIPROCESSORS, ..Options::default() } }
    }
}

impl Engine for Interpreter {
    fn name(&self) -> String {
        "redden SASS interpreter".into()
    }

    fn prepare(
        &self,
        _: &Arc<Memory>,
        module: &Arc<LoadedModule>,
        kernel: &str,
    ) -> Result<Box<dyn Runnable>> {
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

pub fn interpreter_launch<'a>(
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
        let report = redden_interpreter::run(&launch, memory, &options, None)?;
        Ok(Counts { warp_instructions: Some(report.warp_instructions), ..Counts::default() })
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let message = failure.to_string();
        let Failure::Fault(fault) = failure else { return Self::Refused(message) };
        let kind = match &fault.kind {
            Kind::Memory(error) => kind_of(error),
            Kind::OutOfRange { .. } | Kind::StackOverflow { .. } => FaultKind::IllegalAddress,
            Kind::Misaligned { .. } => FaultKind::MisalignedAddress,
            Kind::BadJump { .. } | Kind::Unsupported(_) => FaultKind::IllegalInstruction,
            Kind::Deadlock | Kind::StepLimit { .. } => FaultKind::Hang,
            Kind::Trap => FaultKind::Other,
        };
        Self::Fault { kind, message }
    }
}
