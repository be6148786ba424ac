//! The devices that programs run on, behind one trait.
//!
//! Start at [`Device`], and at [`open`], which picks one. A program's GPU code is an [`Image`]; with its data placed
//! on a device it is a [`LoadedModule`]; each kernel of that is translated on first use, through the [`Cache`].

mod cache;
mod device;
mod error;
mod host_object;
mod image;
mod module;
mod ptx;
mod settings;
pub mod software;
mod tally;
mod translator;

use std::sync::Arc;

pub use cache::{Cache, CacheUsage};
pub use device::*;
pub use error::{Error, FaultKind, Result};
pub use host_object::{HostObject, Linkage, StaticFunction};
pub use image::{Image, KernelInfo};
pub use module::{LoadedModule, Variable};
pub use ptx::find_ptxas;
pub use settings::{DeviceKind, Settings};
pub use tally::{Counts, LaunchRecord};
pub use translator::Translator;

use software::{Emulator, Interpreter, SoftwareDevice};

pub struct Opened {
    /// Never empty.
    pub devices: Vec<Arc<dyn Device>>,
    /// What the user should hear, if the choice was not theirs.
    pub note: Option<String>,
}

pub fn open(settings: &Settings) -> Result<Opened> {
    let emulator = || Ok::<_, Error>(vec![SoftwareDevice::open(Emulator::new(settings)?, settings)]);
    let (devices, note) = match settings.device {
        DeviceKind::Emulator => (emulator()?, None),
        DeviceKind::Interpreter => (vec![SoftwareDevice::open(Interpreter::new(settings), settings)], None),
        DeviceKind::Auto => {
            (emulator()?, Some("no AMD GPU was found, so kernels run on the RDNA3 emulator".into()))
        }
    };
    Ok(Opened { devices, note })
}

mod pending {
    pub fn best_arch(bytes: &[u8]) -> Option<redden_sass::Arch> {
        Some(redden_sass::read("", bytes, &Default::default()).ok()?.modules.first()?.arch)
    }
    pub fn ptx(_: &[u8]) -> Result<Vec<(u32, Vec<u8>)>, ()> {
        Err(())
    }
}
