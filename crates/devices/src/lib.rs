//! The one place that knows every kind of device by name: [`open`] picks one as the [`Settings`] say.

mod settings;

use std::sync::Arc;

use redden_device::{Device, Result};
use redden_gpu::{cuda, hip};
use redden_software::{Emulator, Interpreter, SoftwareDevice};
pub use settings::{DeviceKind, Settings};

pub struct Opened {
    /// Never empty.
    pub devices: Vec<Arc<dyn Device>>,
    /// What the user should hear, if the choice was not theirs.
    pub note: Option<String>,
}

pub fn open(settings: &Settings) -> Result<Opened> {
    let Settings { dump, tally, cuda_driver, .. } = settings;
    let radeons = || hip::open(dump.as_deref(), tally.as_deref());
    let devices = match settings.device {
        DeviceKind::Hip => radeons()?,
        DeviceKind::Emulator => vec![emulator(settings)?],
        DeviceKind::Interpreter => vec![SoftwareDevice::open(Interpreter::new(settings.seed), tally.clone())],
        DeviceKind::Cuda => vec![cuda::open(cuda_driver.as_deref(), dump.clone(), tally.clone())?],
        DeviceKind::Auto => {
            let reason = match hip::may_be_present().then(radeons) {
                Some(Ok(devices)) => return Ok(Opened { devices, note: None }),
                Some(Err(refusal)) => refusal.to_string(),
                None => "there is no AMD GPU".into(),
            };
            let note = format!("running kernels on the RDNA3 emulator, because {reason}");
            return Ok(Opened { devices: vec![emulator(settings)?], note: Some(note) });
        }
    };
    Ok(Opened { devices, note: None })
}

fn emulator(settings: &Settings) -> Result<Arc<dyn Device>> {
    let engine = Emulator::new(settings.translator()?, settings.strict, settings.seed)?;
    Ok(SoftwareDevice::open(engine, settings.tally.clone()))
}
