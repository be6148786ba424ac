//! The one place that knows every kind of device by name: [`open`] picks one as the [`Settings`] say.

mod settings;
mod visible;

use std::sync::Arc;

use redden_device::{Device, Result};
use redden_gpu::{cuda, hip};
use redden_software::{Emulator, Interpreter, SoftwareDevice};
pub use settings::{DeviceKind, Settings};
use visible::Visible;

pub struct Opened {
    /// Empty only if `CUDA_VISIBLE_DEVICES` hides them all.
    pub devices: Vec<Arc<dyn Device>>,
    /// What the user should hear, if the choice was not theirs.
    pub note: Option<String>,
}

pub fn open(settings: &Settings) -> Result<Opened> {
    let visible = Visible::from_environment();
    if visible.hides_all() {
        return Ok(Opened { devices: Vec::new(), note: None });
    }
    let Settings { dump, tally, cuda_driver, .. } = settings;
    let count = settings.count.map_or(1, |count| count.get().into());
    let radeons = || {
        let (dump, tally) = (dump.as_deref(), tally.as_deref());
        if hip::hides_devices_as_cuda_does() {
            hip::open(dump, tally, &visible.numbers())
        } else {
            hip::open(dump, tally, &[]).map(|all| visible.among(all))
        }
    };
    let emulators = || -> Result<_> {
        let engine =
            Emulator::new(settings.translator()?, settings.strict, settings.seed, settings.tally.is_some())?;
        Ok(visible.among(SoftwareDevice::open_several(engine, tally.clone(), count)))
    };
    let devices = match settings.device {
        DeviceKind::Hip => radeons()?,
        DeviceKind::Emulator => emulators()?,
        DeviceKind::Interpreter => {
            visible.among(SoftwareDevice::open_several(Interpreter::new(settings.seed), tally.clone(), count))
        }
        // NVIDIA's driver applies the variable itself.
        DeviceKind::Cuda => vec![cuda::open(cuda_driver.as_deref(), dump.clone(), tally.clone())?],
        DeviceKind::Auto => {
            let reason = match hip::may_be_present().then(radeons) {
                Some(Ok(devices)) => return Ok(Opened { devices, note: None }),
                Some(Err(refusal)) => refusal.to_string(),
                None => redden_rocm::Machine::default().obstacle(),
            };
            let note = format!("running kernels on the far slower emulator, because {reason}");
            return Ok(Opened { devices: emulators()?, note: Some(note) });
        }
    };
    Ok(Opened { devices, note: None })
}

/// One emulator, whatever devices the environment hides.
pub fn emulator(settings: &Settings) -> Result<Arc<dyn Device>> {
    let engine =
        Emulator::new(settings.translator()?, settings.strict, settings.seed, settings.tally.is_some())?;
    Ok(SoftwareDevice::open_several(engine, None, 1).remove(0))
}
