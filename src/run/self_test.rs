//! The kernels that qualify a compiler, taken from NVIDIA's machine code through the translator to a device.

use std::sync::Arc;

use anyhow::{Context, Error, Result};
use redden_compiler::qualification::{self, BLOCK, Case, GRID, THREADS};
use redden_device::{Device, Image, Launch, LoadedModule, Placement, Queue};

pub struct SelfTest {
    device: Arc<dyn Device>,
    modules: Vec<Arc<LoadedModule>>,
}

impl SelfTest {
    pub fn load(device: &Arc<dyn Device>) -> Result<Self> {
        let load = |module| Ok(Arc::new(LoadedModule::load(device, Arc::new(Image::from(module)), 0)?));
        let modules =
            qualification::modules().map_err(Error::msg)?.into_iter().map(load).collect::<Result<_>>()?;
        Ok(Self { device: Arc::clone(device), modules })
    }

    pub fn run(&self, case: &Case) -> Result<String> {
        let buffer = self.launch(case.kernel).inspect_err(|_| self.device.recover())?;
        case.check(&buffer).map_err(Error::msg)?;
        Ok(format!("{THREADS} words are right"))
    }

    fn launch(&self, kernel: &str) -> Result<Vec<u8>> {
        let holder = self.modules.iter().find(|module| module.image().kernel_id(kernel).is_ok());
        let (device, kernel) =
            (&self.device, self.device.load(holder.context("it is not built in")?, kernel)?);
        let mut bytes = qualification::buffer();
        let buffer = device.allocate(bytes.len(), Placement::Device)?;
        let launch = Launch {
            grid: GRID,
            block: BLOCK,
            dynamic_shared: 0,
            arguments: qualification::arguments(buffer),
            cooperative: false,
            stack_bytes: 0,
        };
        // SAFETY: the buffer was allocated with the size of `bytes`.
        unsafe {
            device.write(buffer, &bytes)?;
            kernel.launch(Queue::DEFAULT, &launch)?;
            device.read(buffer, &mut bytes)?;
        }
        device.free(buffer, Placement::Device)?;
        Ok(bytes)
    }
}
