//! AMD's own code on the emulator.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use redden_device::{Error, KernelInfo, NativeImage, Result, Variable, Vendor};
use redden_emulator::{CodeObject, Options};
use redden_memory::Memory;
use redden_target::Target;

use super::kernel::{EmulatedKernel, LoadedCode, Neighbours};
use crate::engine::{NativeCode, Runnable};

/// A managed variable `x` is a pointer, which the runtime aims at storage that starts as `x.managed` does.
const MANAGED_ENDING: &str = ".managed";

/// The code object chosen from an offload bundle, or given alone.
pub struct Image {
    code: CodeObject,
    kernels: BTreeMap<String, Arc<KernelInfo>>,
}

impl Image {
    /// Libraries choose their launches by the device's name, so the code of a sibling of `target` would not do.
    pub fn choose(bytes: &[u8], source: &str, target: Target) -> Result<Self> {
        let damaged = |cause: &dyn Display| Error::BadImage(format!("{source}: {cause}"));
        let unfit = |held: &str| {
            Error::NoImage(format!(
                "{source} holds no code for {target}, only for [{held}]; build it with --offload-arch={target}, \
                 or name another chip with --target"
            ))
        };
        let processors = Vec::from_iter(target.processors());
        let code = if redden_bundle::is_bundle(|index| bytes.get(index).copied()) {
            match redden_bundle::choose(bytes, &processors) {
                Ok(file) => CodeObject::parse(&file),
                Err(redden_bundle::Error::Unreadable(cause)) => return Err(damaged(&cause)),
                Err(redden_bundle::Error::NoMatch(held)) => return Err(unfit(&held.join(", "))),
            }
        } else {
            CodeObject::parse(bytes)
        };
        let code = code.map_err(|cause| damaged(&cause))?;
        if !processors.contains(&code.processor()) {
            return Err(unfit(code.processor()));
        }
        let kernels =
            code.kernels().iter().map(|kernel| (kernel.name.clone(), Arc::new(describe(kernel, target))));
        Ok(Self { kernels: kernels.collect(), code })
    }
}

impl NativeImage for Image {
    fn kernels(&self) -> &BTreeMap<String, Arc<KernelInfo>> {
        &self.kernels
    }
}

fn describe(kernel: &redden_emulator::Kernel, target: Target) -> KernelInfo {
    let given = kernel.arguments.iter().filter(|argument| !argument.kind.is_hidden());
    KernelInfo {
        vendor: Vendor::Amd(target),
        parameters: given.map(|it| it.offset as usize..it.offset as usize + it.size as usize).collect(),
        references: Vec::new(),
        static_shared: kernel.lds_size,
        constant_bytes: 0,
        local_bytes: kernel.scratch_size,
        registers: kernel.vgprs,
        most_threads: Some(kernel.max_block_size),
        required_block: None,
        architecture: target.capability,
        virtual_architecture: 0,
    }
}

/// A code object in memory, with its variables inside it.
pub struct Placed {
    code: Arc<LoadedCode>,
    neighbours: Arc<Neighbours>,
    options: Options,
}

impl Placed {
    pub fn load(
        image: &dyn NativeImage,
        memory: &Arc<Memory>,
        neighbours: Arc<Neighbours>,
        options: Options,
    ) -> Result<Self> {
        let refuse = |cause: &dyn Display| {
            Error::Refused(format!("the emulator cannot load the program's code object: {cause}"))
        };
        let image: &Image = (image as &dyn Any).downcast_ref().ok_or_else(Error::native_code)?;
        let code = Arc::new(LoadedCode::load(&image.code, memory).map_err(|cause| refuse(&cause))?);
        neighbours.add(&code);
        let placed = Self { code, neighbours, options };
        for Variable { name, address, is_managed, .. } in placed.variables() {
            if let Some(pointer) = placed.code.module.global(name).filter(|_| is_managed) {
                memory.write(pointer.start, &address.to_le_bytes()).map_err(|cause| refuse(&cause))?;
            }
        }
        Ok(placed)
    }
}

impl NativeCode for Placed {
    fn variables(&self) -> Vec<Variable<'_>> {
        let module = &self.code.module;
        let variables = module.code_object().globals().iter().filter_map(|global| {
            let is_pointer = module.global(&format!("{}{MANAGED_ENDING}", global.name)).is_some();
            let managed_name = global.name.strip_suffix(MANAGED_ENDING);
            Some(Variable {
                name: managed_name.unwrap_or(&global.name),
                address: module.global(&global.name).filter(|_| !is_pointer)?.start,
                size: global.size as usize,
                is_managed: managed_name.is_some(),
            })
        });
        variables.collect()
    }

    fn prepare(&self, kernel: &str) -> Box<dyn Runnable> {
        Box::new(
            EmulatedKernel::new(Arc::clone(&self.code), kernel, self.options.clone(), None)
                .among(Arc::clone(&self.neighbours)),
        )
    }
}
