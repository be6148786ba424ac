//! The emulator as an engine. It runs translations, and the code of HIP programs as it is.

mod hostcall;
mod kernel;
mod native;

use std::sync::Arc;
use std::time::Duration;

pub use hostcall::Hostcalls;
use redden_device::{Error, LoadedModule, NativeImage, Result};
use redden_emulator::{CodeObject, Options};
use redden_jit::{Translator, Variants};
use redden_memory::Memory;
use redden_services::host::Printed;
use redden_target::Target;
use redden_translate::Variant;

use self::kernel::{EmulatedKernel, LoadedCode, Neighbours};
use crate::engine::{Engine, NativeCode, Runnable};

/// The program runs on beside a kernel, and may be about to write what the kernel waits for.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Emulator {
    translator: Arc<Translator>,
    memory: Arc<Memory>,
    hostcalls: Arc<Hostcalls>,
    native_code: Arc<Neighbours>,
    options: Options,
}

impl Emulator {
    /// Stands in for the translator's target.
    pub fn new(
        translator: Translator,
        strict: bool,
        seed: Option<u64>,
        estimates_cycles: bool,
    ) -> Result<Self> {
        redden_emulator::emulated(translator.target()).map_err(Error::Unavailable)?;
        // A seed is there to be repeated, which takes a single thread.
        let options = Options {
            strict,
            estimates_cycles,
            seed,
            perturbation: seed,
            threads: seed.is_some().into(),
            together: seed.is_none() && !strict,
            real_time: seed.is_none(),
            patience: PATIENCE,
            tolerate_stray_reads: !strict,
            ..Options::default()
        };
        let memory = Arc::default();
        Ok(Self {
            translator: Arc::new(translator),
            hostcalls: Arc::new(Hostcalls::new(&memory)),
            memory,
            native_code: Arc::default(),
            options,
        })
    }

    /// Translates a kernel, loads it, and points it at the module's data.
    fn translate(
        &self,
        module: &Arc<LoadedModule>,
        kernel: &str,
        variant: Variant,
    ) -> Result<EmulatedKernel> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::Refused(format!("the emulator cannot load {kernel}: {cause}"))
        };
        let bytes = self.translator.translate(module.image(), kernel, variant)?;
        let code = module.load_once(&bytes, || {
            let loaded = CodeObject::parse(&bytes).and_then(|code| LoadedCode::load(&code, &self.memory));
            let code = loaded.map_err(|error| refuse(&error))?;
            for (name, value) in redden_jit::imports(module) {
                if let Some(global) = code.module.global(name) {
                    self.memory.write(global.start, &value).map_err(|error| refuse(&error))?;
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

    fn target(&self) -> Option<Target> {
        Some(self.translator.target())
    }

    fn memory(&self) -> &Arc<Memory> {
        &self.memory
    }

    fn prepare(&self, module: &Arc<LoadedModule>, kernel: &str) -> Result<Box<dyn Runnable>> {
        let (emulator, own, name) = (self.clone(), Arc::clone(module), kernel.to_owned());
        let load = Box::new(move |variant| emulator.translate(&own, &name, variant));
        Ok(Box::new(Variants::new(module, kernel, self.translator.target(), load)?))
    }

    fn read_native(&self, bytes: &[u8], source: &str) -> Result<Arc<dyn NativeImage>> {
        Ok(Arc::new(native::Image::choose(bytes, source, self.translator.target())?))
    }

    fn load_native(&self, image: &dyn NativeImage) -> Result<Box<dyn NativeCode>> {
        let options = Options { host: Some(Arc::clone(&self.hostcalls) as _), ..self.options.clone() };
        Ok(Box::new(native::Placed::load(image, &self.memory, Arc::clone(&self.native_code), options)?))
    }

    fn take_printed(&self) -> Printed {
        self.hostcalls.take_printed()
    }

    fn recover(&self) {
        self.hostcalls.recover();
    }
}
