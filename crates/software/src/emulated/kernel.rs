//! A code object in the emulator's memory, and the launches of its kernels.

use std::sync::{Arc, Mutex, Once, PoisonError, Weak};

use redden_device::{Counts, Error, FaultKind, Launch, LoadedModule, Result};
use redden_emulator::{CodeObject, Fault, FaultKind as Kind, LoadError, Module, Options};
use redden_jit::{OVERFLOW_BYTES, Variants};
use redden_memory::Memory;

use crate::engine::{Runnable, kind_of};

pub struct LoadedCode {
    pub module: Module,
    memory: Arc<Memory>,
}

impl LoadedCode {
    pub fn load(code: &CodeObject, memory: &Arc<Memory>) -> std::result::Result<Self, LoadError> {
        Ok(Self { module: Module::load(code, memory)?, memory: Arc::clone(memory) })
    }
}

impl Drop for LoadedCode {
    fn drop(&mut self) {
        let _ = self.memory.free(self.module.image().start);
    }
}

/// The loaded code of a HIP program. Its kernels may call into any of it.
#[derive(Default)]
pub struct Neighbours(Mutex<Vec<Weak<LoadedCode>>>);

impl Neighbours {
    pub fn add(&self, code: &Arc<LoadedCode>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(code));
    }

    fn loaded(&self) -> Vec<Arc<LoadedCode>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|code| code.strong_count() > 0);
        all.iter().filter_map(Weak::upgrade).collect()
    }
}

pub struct EmulatedKernel {
    code: Arc<LoadedCode>,
    kernel: String,
    options: Options,
    warned: Once,
    neighbours: Arc<Neighbours>,
    /// What a translation reaches outside its code object.
    _data: Option<Arc<LoadedModule>>,
}

impl EmulatedKernel {
    pub fn new(
        code: Arc<LoadedCode>,
        kernel: &str,
        options: Options,
        data: Option<Arc<LoadedModule>>,
    ) -> Self {
        Self {
            code,
            kernel: kernel.to_owned(),
            options,
            warned: Once::new(),
            neighbours: Arc::default(),
            _data: data,
        }
    }

    pub fn among(self, neighbours: Arc<Neighbours>) -> Self {
        Self { neighbours, ..self }
    }
}

impl Runnable for EmulatedKernel {
    fn run(&self, memory: &Memory, launch: &Launch) -> Result<Counts> {
        let &Launch { grid, block, remainders, dynamic_shared, ref arguments, cooperative, stack_bytes } =
            launch;
        let launch = redden_emulator::Launch {
            grid,
            block,
            remainders,
            dynamic_lds: dynamic_shared,
            arguments,
            cooperative,
        };
        let options =
            Options { dynamic_stack: self.options.dynamic_stack.max(stack_bytes), ..self.options.clone() };
        let neighbours = self.neighbours.loaded();
        let others = Vec::from_iter(neighbours.iter().map(|code| &code.module));
        let stats = self
            .code
            .module
            .launch_among(&others, memory, &self.kernel, &launch, &options)
            .map_err(convert)?;
        if let Some(read) = &stats.stray_read {
            self.warned
                .call_once(|| eprintln!("redden: warning: {read}; it read zeros (--strict stops here)"));
        }
        Ok(Counts {
            wave_instructions: Some(stats.wave_instructions),
            memory_instructions: Some(stats.memory_instructions),
            estimated_cycles: stats.estimated_cycles,
            warp_instructions: None,
        })
    }
}

impl Runnable for Variants<EmulatedKernel> {
    fn run(&self, memory: &Memory, launch: &Launch) -> Result<Counts> {
        let (kernel, mut counts) = (self.serving(launch)?, Counts::default());
        let overflow = self.overflows(launch).then(|| memory.allocate(OVERFLOW_BYTES.into())).transpose();
        let overflow = overflow.map_err(|_| Error::OutOfMemory)?;
        let outcome = self.pieces(launch, overflow.unwrap_or(0), |piece, added| {
            let mut piece = piece.clone();
            if !added.is_empty() {
                piece.arguments.resize(launch.arguments.len().next_multiple_of(8), 0);
                piece.arguments.extend(added);
            }
            kernel.run(memory, &piece).map(|more| counts.add(more))
        });
        overflow.map(|address| memory.free(address));
        outcome.map(|()| counts)
    }
}

fn convert(fault: Fault) -> Error {
    let kind = match &fault.kind {
        Kind::Memory(error) => kind_of(error),
        Kind::LdsOutOfRange { .. } | Kind::ScratchOverflow { .. } => FaultKind::IllegalAddress,
        Kind::IllegalInstruction(_) | Kind::Unsupported(_) => FaultKind::IllegalInstruction,
        Kind::Deadlock | Kind::StepLimit(_) => FaultKind::Hang,
        Kind::Launch(_) | Kind::Trap { .. } | Kind::Violation(_) | Kind::MemoryLimit(_) => FaultKind::Other,
    };
    Error::Fault { kind, message: fault.to_string() }
}
