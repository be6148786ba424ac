//! Translated kernels on the RDNA3 emulator.

use std::sync::{Arc, Once};

use redden_emulator::{CodeObject, Fault, FaultKind as Kind, Module, Options, Stats};
use redden_memory::Memory;
use redden_translate::Target;

use super::{Engine, Runnable, kind_of};
use crate::{Counts, Error, FaultKind, Launch, LoadedModule, Result, Settings, Translator};

pub struct Emulator {
    translator: Translator,
    options: Options,
}

impl Emulator {
    pub fn new(settings: &Settings) -> Result<Self> {
        let Settings { strict, seed, .. } = *settings;
        // A seed is there to be repeated, which takes a single thread.
        let options = Options {
            strict,
            seed,
            wobble: seed,
            threads: seed.is_some().into(),
            tolerate_stray_reads: !strict,
            ..Options::default()
        };
        let translator =
            Translator::new(settings.target.as_deref().unwrap_or(Target::default().name()), settings)?;
        if !translator.target().is_emulated() {
            return Err(Error::Unavailable(format!(
                "the emulator runs gfx11 chips only, not {}",
                translator.target()
            )));
        }
        Ok(Self { translator, options })
    }

    /// Translates a kernel, loads it into `memory`, and points it at the module's data.
    pub fn translate(
        &self,
        memory: &Arc<Memory>,
        module: &Arc<LoadedModule>,
        kernel: &str,
    ) -> Result<Translation> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::Refused(format!("the emulator cannot load {kernel}: {cause}"))
        };
        let code = self.translator.translate(module.image(), kernel)?;
        let code = CodeObject::parse(&code)
            .and_then(|code| Module::load(&code, memory))
            .map_err(|error| refuse(&error))?;
        for (name, bytes) in module.imports() {
            if let Some(global) = code.global(name) {
                memory.write(global.start, &bytes).map_err(|error| refuse(&error))?;
            }
        }
        let (kernel, memory, options) = (kernel.to_owned(), Arc::clone(memory), self.options.clone());
        Ok(Translation { code, kernel, options, memory, warned: Once::new(), _data: Arc::clone(module) })
    }
}

impl Engine for Emulator {
    fn name(&self) -> String {
        "redden RDNA3 emulator".into()
    }

    fn target(&self) -> Option<String> {
        Some(self.translator.target().to_string())
    }

    fn prepare(
        &self,
        memory: &Arc<Memory>,
        module: &Arc<LoadedModule>,
        kernel: &str,
    ) -> Result<Box<dyn Runnable>> {
        Ok(Box::new(self.translate(memory, module, kernel)?))
    }
}

/// A translated kernel, loaded. It runs in the memory that it was loaded into, or in a copy of that.
pub struct Translation {
    code: Module,
    kernel: String,
    options: Options,
    memory: Arc<Memory>,
    warned: Once,
    _data: Arc<LoadedModule>,
}

impl Translation {
    pub fn code(&self) -> &Module {
        &self.code
    }

    pub fn launch(
        &self,
        memory: &Memory,
        launch: &Launch,
        options: &Options,
    ) -> std::result::Result<Stats, Fault> {
        let &Launch { grid, block, dynamic_shared, ref arguments, cooperative, stack_bytes } = launch;
        let launch =
            redden_emulator::Launch { grid, block, dynamic_lds: dynamic_shared, arguments, cooperative };
        let options = Options { dynamic_stack: options.dynamic_stack.max(stack_bytes), ..options.clone() };
        self.code.launch(memory, &self.kernel, &launch, &options)
    }
}

impl Runnable for Translation {
    fn run(&self, memory: &Memory, launch: &Launch) -> Result<Counts> {
        let stats = self.launch(memory, launch, &self.options)?;
        if let Some(read) = &stats.stray_read {
            self.warned
                .call_once(|| eprintln!("redden: warning: {read}; it read zeros (--strict stops here)"));
        }
        Ok(Counts {
            wave_instructions: Some(stats.wave_instructions),
            memory_instructions: Some(stats.memory_instructions),
            warp_instructions: None,
        })
    }
}

impl Drop for Translation {
    fn drop(&mut self) {
        let _ = self.memory.free(self.code.image().start);
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let kind = match &fault.kind {
            Kind::Memory(error) => kind_of(error),
            Kind::LdsOutOfRange { .. } | Kind::ScratchOverflow { .. } => FaultKind::IllegalAddress,
            Kind::IllegalInstruction(_) | Kind::Unsupported(_) => FaultKind::IllegalInstruction,
            Kind::Deadlock | Kind::StepLimit(_) => FaultKind::Hang,
            Kind::Launch(_) | Kind::Trap { .. } | Kind::Violation(_) | Kind::MemoryLimit(_) => {
                FaultKind::Other
            }
        };
        Self::Fault { kind, message: fault.to_string() }
    }
}
