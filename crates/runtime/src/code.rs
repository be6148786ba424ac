//! The two kinds of GPU code: NVIDIA's, which is translated, and AMD's, which runs as it is.

use std::collections::BTreeMap;
use std::sync::Arc;

use redden_device::software::NativeModule;
use redden_device::{Image, Kernel, KernelInfo, LoadedModule, NativeImage, Variable};

use crate::context::Context;
use crate::process::primary_context;
use crate::status::Result;

#[derive(Clone)]
pub enum Code {
    Nvidia(Arc<Image>),
    Amd(Arc<NativeImage>),
}

impl Code {
    /// `source` names the bytes in messages.
    pub fn choose(bytes: &[u8], source: &str) -> redden_device::Result<Self> {
        if !NativeImage::is_native(|index| bytes.get(index).copied()) {
            return Image::choose(bytes, source).map(Arc::new).map(Self::Nvidia);
        }
        let target =
            primary_context(0).ok().and_then(|context| context.device.properties().target.as_deref());
        NativeImage::choose(bytes, source, target).map(Arc::new).map(Self::Amd)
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
            Self::Amd(image) => context.device.load_native(&image).map(PlacedCode::Amd),
        })
    }
}

/// Code whose variables are in a device's memory.
pub enum PlacedCode {
    Nvidia(Arc<LoadedModule>),
    Amd(NativeModule),
}

impl PlacedCode {
    pub fn variables(&self) -> Box<dyn Iterator<Item = Variable<'_>> + '_> {
        match self {
            Self::Nvidia(module) => Box::new(module.variables()),
            Self::Amd(module) => Box::new(module.variables()),
        }
    }

    pub fn kernel(&self, context: &Context, name: &str) -> redden_device::Result<Box<dyn Kernel>> {
        match self {
            Self::Nvidia(module) => context.device.load(module, name),
            Self::Amd(module) => Ok(module.kernel(name)),
        }
    }
}
