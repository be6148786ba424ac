//! AMD's own code on the emulator.

use std::sync::Arc;

use redden_emulator::Options;

use super::Line;
use super::emulator::{EmulatedKernel, LoadedCode};
use crate::{Error, Kernel, NativeImage, Result, Variable};

/// A managed variable `x` is a pointer, which the runtime aims at storage that starts as `x.managed` does.
const MANAGED_ENDING: &str = ".managed";

/// A code object in a device's memory, with its variables inside it.
pub struct NativeModule {
    code: Arc<LoadedCode>,
    options: Options,
    line: Line,
}

impl NativeModule {
    pub(super) fn load(image: &NativeImage, options: Options, line: Line) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::Refused(format!("the emulator cannot load the program's code object: {cause}"))
        };
        let code = Arc::new(LoadedCode::load(&image.code, &line.memory).map_err(|cause| refuse(&cause))?);
        let module = Self { code, options, line };
        for Variable { name, address, .. } in module.variables().filter(|variable| variable.is_managed) {
            if let Some(pointer) = module.code.module.global(name) {
                module
                    .line
                    .memory
                    .write(pointer.start, &address.to_le_bytes())
                    .map_err(|cause| refuse(&cause))?;
            }
        }
        Ok(module)
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable<'_>> {
        let module = &self.code.module;
        module.code_object().globals().iter().filter_map(|global| {
            let is_pointer = module.global(&format!("{}{MANAGED_ENDING}", global.name)).is_some();
            let managed_name = global.name.strip_suffix(MANAGED_ENDING);
            Some(Variable {
                name: managed_name.unwrap_or(&global.name),
                address: module.global(&global.name).filter(|_| !is_pointer)?.start,
                size: global.size as usize,
                is_managed: managed_name.is_some(),
            })
        })
    }

    pub fn kernel(&self, name: &str) -> Box<dyn Kernel> {
        let kernel = EmulatedKernel::new(Arc::clone(&self.code), name, self.options.clone(), None);
        self.line.kernel(name, Box::new(kernel))
    }
}
