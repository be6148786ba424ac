//! Translated kernels on the RDNA3 emulator.

use std::sync::{Arc, Once};
use std::time::Duration;

use redden_emulator::{CodeObject, Fault, FaultKind as Kind, LoadError, Module, Options};
use redden_memory::Memory;
use redden_translate::{Target, Variant};

use super::{Engine, Runnable, kind_of};
use crate::{Counts, Error, FaultKind, Launch, LoadedModule, Result, Settings, Translator, Variants};

/// The program runs on beside a kernel, and may be about to write what the kernel waits for.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Emulator {
    translator: Arc<Translator>,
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
            real_time: seed.is_none(),
            patience: PATIENCE,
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
        Ok(Self { translator: Arc::new(translator), options })
    }

    /// Translates a kernel, loads it into `memory`, and points it at the module's data.
    fn translate(
        &self,
        memory: &Arc<Memory>,
        module: &Arc<LoadedModule>,
        kernel: &str,
        variant: Variant,
    ) -> Result<EmulatedKernel> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::Refused(format!("the emulator cannot load {kernel}: {cause}"))
        };
        let bytes = self.translator.translate(module.image(), kernel, variant)?;
        let code = module.load_once(&bytes, || {
            let loaded = CodeObject::parse(&bytes).and_then(|code| LoadedCode::load(&code, memory));
            let code = loaded.map_err(|error| refuse(&error))?;
            for (name, value) in module.imports() {
                if let Some(global) = code.module.global(name) {
                    memory.write(global.start, &value).map_err(|error| refuse(&error))?;
                }
            }
            Ok(code)
        })?;
        Ok(EmulatedKernel::new(code, kernel, self.options.clone(), Some(Arc::clone(module))))
    }
}

impl Engine for Emulator {
    fn name(&self) -> String {
        "redden RDNA3 emulator".into()
    }

    fn target(&self) -> Option<String> {
        Some(self.translator.target().to_string())
    }

    fn native_options(&self) -> Option<Options> {
        Some(self.options.clone())
    }

    fn prepare(
        &self,
        memory: &Arc<Memory>,
        module: &Arc<LoadedModule>,
        kernel: &str,
    ) -> Result<Box<dyn Runnable>> {
        let (emulator, memory, own, name) =
            (self.clone(), Arc::clone(memory), Arc::clone(module), kernel.to_owned());
        let load = Box::new(move |variant| emulator.translate(&memory, &own, &name, variant));
        Ok(Box::new(Variants::new(module, kernel, self.translator.target(), load)?))
    }
}

impl Runnable for Variants<EmulatedKernel> {
    fn run(&self, memory: &Memory, launch: &Launch) -> Result<Counts> {
        let (kernel, mut counts) = (self.serving(launch)?, Counts::default());
        self.pieces(launch, |grid, added| {
            let mut piece = Launch { grid, ..launch.clone() };
            if !added.is_empty() {
                piece.arguments.resize(launch.arguments.len().next_multiple_of(4), 0);
                piece.arguments.extend(added);
            }
            kernel.run(memory, &piece).map(|more| counts.add(more))
        })?;
        Ok(counts)
    }
}

pub(super) struct LoadedCode {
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

pub(super) struct EmulatedKernel {
    code: Arc<LoadedCode>,
    kernel: String,
    options: Options,
    warned: Once,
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
        Self { code, kernel: kernel.to_owned(), options, warned: Once::new(), _data: data }
    }
}

impl Runnable for EmulatedKernel {
    fn run(&self, memory: &Memory, launch: &Launch) -> Result<Counts> {
        let &Launch { grid, block, dynamic_shared, ref arguments, cooperative, stack_bytes } = launch;
        let launch =
            redden_emulator::Launch { grid, block, dynamic_lds: dynamic_shared, arguments, cooperative };
        let options =
            Options { dynamic_stack: self.options.dynamic_stack.max(stack_bytes), ..self.options.clone() };
        let stats = self.code.module.launch(memory, &self.kernel, &launch, &options)?;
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
