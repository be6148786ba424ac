//! The two kinds of GPU code: NVIDIA's, which is translated, and AMD's, which runs as it is.

use std::collections::BTreeMap;
use std::sync::Arc;

use redden_abi::Result;
use redden_device::{Error, Image, Kernel, KernelInfo, LoadedModule, NativeImage, NativeModule, Variable};

use crate::context::{Context, primary_context};

#[derive(Clone)]
pub enum Code {
    Nvidia(Arc<Image>),
    Amd(Arc<dyn NativeImage>),
}

impl Code {
    /// `source` names the bytes in messages.
    pub fn choose(bytes: &[u8], source: &str) -> redden_device::Result<Self> {
        if redden_device::is_native(|index| bytes.get(index).copied()) {
            let first = primary_context(0).map_err(|_| Error::native_code())?;
            return first.device.read_native(bytes, source).map(Self::Amd);
        }
        let assembled = redden_ptxas::assemble_if_needed(bytes, &[], source)?;
        Image::choose(assembled.as_deref().unwrap_or(bytes), source).map(Arc::new).map(Self::Nvidia)
    }

    pub fn kernels(&self) -> &BTreeMap<String, Arc<KernelInfo>> {
        match self {
            Self::Nvidia(image) => image.kernels(),
            Self::Amd(image) => image.kernels(),
        }
    }

    pub fn place(self, context: &Context) -> Result<PlacedCode> {
        context.check(match self {
            Self::Nvidia(image) => {
                let services = context.with_services(|services| Ok(services.address()))?;
                LoadedModule::load(&context.device, image, services).map(Arc::new).map(PlacedCode::Nvidia)
            }
            Self::Amd(image) => context.device.load_native(&*image).map(PlacedCode::Amd),
        })
    }
}

/// Code whose variables are in a device's memory.
pub enum PlacedCode {
    Nvidia(Arc<LoadedModule>),
    Amd(Box<dyn NativeModule>),
}

impl PlacedCode {
    pub fn variables(&self) -> Box<dyn Iterator<Item = Variable<'_>> + '_> {
        match self {
            Self::Nvidia(module) => Box::new(module.variables()),
            Self::Amd(module) => Box::new(module.variables().into_iter()),
        }
    }

    pub fn kernel(&self, context: &Context, name: &str) -> redden_device::Result<Box<dyn Kernel>> {
        match self {
            Self::Nvidia(module) => context.device.load(module, name),
            Self::Amd(module) => Ok(module.kernel(name)),
        }
    }
}
