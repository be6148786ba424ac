//! The shared library that `redden run` loads into a program: the runtime, with the devices that the user chose.

use std::sync::Arc;

use redden_device::{Device, Result};
use redden_devices::Settings;
// Its one function is exported from here.
use redden_libraries as _;
use redden_software::SoftwareDevice;
use redden_verify::Comparing;

redden_runtime::open_devices_with!(open);

fn open() -> Result<Vec<Arc<dyn Device>>> {
    let settings = Settings::from_environment()?;
    if let Some(folder) = &settings.verdicts {
        let engine = Comparing::new(settings.translator()?, folder.clone(), settings.seed.unwrap_or(0));
        return Ok(vec![SoftwareDevice::open(engine, settings.tally)]);
    }
    let opened = redden_devices::open(&settings)?;
    if let Some(note) = opened.note {
        redden_runtime::say(format_args!("note: {note}"));
    }
    Ok(opened.devices)
}
