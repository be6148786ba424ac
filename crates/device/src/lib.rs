//! The devices that programs run on, behind one trait.
//!
//! Start at [`Device`], and at [`open`], which picks one. A program's GPU code is an [`Image`]; with its data
//! placed on a device it is a [`LoadedModule`]; each kernel of that is translated on first use, through the
//! [`Cache`]. A HIP program's code is a [`NativeImage`], and needs no translation.

mod device;
mod dump;
mod error;
mod gpu;
mod host_object;
mod image;
mod module;
mod native;
mod progress;
mod ptx;
pub mod services;
mod settings;
pub mod software;
mod tally;
mod translator;
mod variants;

use std::sync::Arc;

pub use device::*;
pub use dump::Dump;
pub use error::{Error, FaultKind, Result};
pub use host_object::{HostObject, Linkage, StaticFunction};
pub use image::{Family, Image, KernelInfo};
pub use module::{LoadedModule, Variable};
pub use native::{Hostcalls, NativeImage};
pub use progress::while_doing;
pub use ptx::{assemble_if_needed, find_ptxas};
pub use redden_cache::{Cache, CacheUsage};
pub use settings::{DeviceKind, Settings};
pub use tally::{Counts, LaunchRecord};
pub use translator::{Code, Translator};
pub use variants::Variants;

use software::{Emulator, Interpreter, SoftwareDevice};

pub struct Opened {
    /// Never empty.
    pub devices: Vec<Arc<dyn Device>>,
    /// What the user should hear, if the choice was not theirs.
    pub note: Option<String>,
}

pub fn open(settings: &Settings) -> Result<Opened> {
    let emulator = || Emulator::new(settings).map(|engine| vec![SoftwareDevice::open(engine, settings)]);
    let devices = match settings.device {
        DeviceKind::Hip => gpu::hip::open(settings)?,
        DeviceKind::Emulator => emulator()?,
        DeviceKind::Interpreter => vec![SoftwareDevice::open(Interpreter::new(settings), settings)],
        DeviceKind::Cuda => vec![gpu::cuda::open(settings)?],
        DeviceKind::Auto => {
            let reason = match gpu::hip::may_be_present().then(|| gpu::hip::open(settings)) {
                Some(Ok(devices)) => return Ok(Opened { devices, note: None }),
                Some(Err(refusal)) => refusal.to_string(),
                None => "there is no AMD GPU".into(),
            };
            let note = format!("running kernels on the RDNA3 emulator, because {reason}");
            return Ok(Opened { devices: emulator()?, note: Some(note) });
        }
    };
    Ok(Opened { devices, note: None })
}
