//! Kernels with known answers, taken from NVIDIA's machine code through the translator to a device: those that qualify
//! a compiler, and two for what only a GPU and its driver decide. [`wide`] has many more, whose answers are the emulator's.

pub mod wide;

use std::sync::Arc;

use anyhow::{Context, Error, Result, ensure};
use redden_compiler::qualification::{self, BLOCK, Case, GRID, THREADS};
use redden_device::Services;
use redden_device::{Device, Image, Kernel, Launch, LoadedModule, Placement, Queue};

pub struct SelfTest {
    device: Arc<dyn Device>,
    modules: Vec<Arc<LoadedModule>>,
    _services: Services,
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

impl SelfTest {
    pub fn load(device: &Arc<dyn Device>) -> Result<Self> {
        let own = redden_sass::read("the self-test", include_bytes!("driver.sass"), &Default::default())?;
        Self::with(device, qualification::modules().map_err(Error::msg)?.into_iter().chain(own.modules))
    }

    fn with(device: &Arc<dyn Device>, modules: impl Iterator<Item = redden_sass::Module>) -> Result<Self> {
        let services = Services::new(device)?;
        let load = |module| {
            Ok(Arc::new(LoadedModule::load(device, Arc::new(Image::from(module)), services.address())?))
        };
        Ok(Self {
            device: Arc::clone(device),
            modules: modules.map(load).collect::<Result<_>>()?,
            _services: services,
        })
    }

    pub fn run(&self, case: &Case) -> Result<String> {
        let buffer = self.launch(case.kernel, None, Placement::Device, qualification::buffer())?;
        case.check(&buffer).map_err(Error::msg)?;
        Ok(format!("{THREADS} words are right"))
    }

    /// Most atomic operations cannot cross PCIe, and some boards carry none.
    pub fn host_atomics(&self) -> Result<String> {
        const START: u32 = 50;
        const LIMIT: u32 = 99;
        let operations: [fn(u32, u32) -> u32; 8] = [
            |old, own| old + own,
            u32::max,
            u32::min,
            |old, own| old | own,
            |old, own| old & own,
            |old, own| old ^ own,
            |old, _| (old + 1) % (LIMIT + 1),
            |old, _| (old + LIMIT) % (LIMIT + 1),
        ];
        let expected =
            operations.map(|operation| (0..GRID[0]).flat_map(|_| 1..=BLOCK[0]).fold(START, operation));
        for (placement, name) in [(Placement::Managed, "managed"), (Placement::Host, "mapped")] {
            let found = self.launch("_Z12host_atomicsPj", None, placement, bytes(&[START; 8]))?;
            ensure!(
                found == bytes(&expected),
                "atomic operations on {name} memory are lost; the board may lack PCIe atomics"
            );
        }
        Ok("right in managed and in mapped memory".into())
    }

    pub fn cooperative_launch(&self) -> Result<String> {
        let properties = self.device.properties();
        if !properties.has_cooperative_launch {
            return Ok("the driver lacks it, and programs are told so".into());
        }
        let blocks = properties.multiprocessors;
        let found = self.launch("_Z11cooperativePj", Some(blocks), Placement::Device, bytes(&[0; 2]))?;
        ensure!(found == bytes(&[blocks * BLOCK[0]; 2]), "the blocks did not all meet");
        Ok(format!("{blocks} blocks met"))
    }

    fn launch(
        &self,
        kernel: &str,
        cooperating: Option<u32>,
        placement: Placement,
        bytes: Vec<u8>,
    ) -> Result<Vec<u8>> {
        let launch = |buffer| Launch {
            cooperative: cooperating.is_some(),
            ..launch_of(cooperating.unwrap_or(GRID[0]), qualification::arguments(buffer))
        };
        self.on_buffer(kernel, placement, bytes, launch)
    }

    fn kernel(&self, name: &str) -> Result<Box<dyn Kernel>> {
        let holder = self.modules.iter().find(|module| module.image().kernel_id(name).is_ok());
        Ok(self.device.load(holder.context("it is not built in")?, name)?)
    }

    /// Gives the buffer as the kernel left it.
    fn on_buffer(
        &self,
        kernel: &str,
        placement: Placement,
        mut bytes: Vec<u8>,
        launch: impl FnOnce(u64) -> Launch,
    ) -> Result<Vec<u8>> {
        let (device, kernel) = (&self.device, self.kernel(kernel)?);
        let buffer = device.allocate(bytes.len(), placement)?;
        // SAFETY: the buffer was allocated with the size of `bytes`.
        unsafe {
            device.write(buffer, &bytes)?;
            kernel
                .launch(Queue::DEFAULT, &launch(buffer))
                .and_then(|()| device.wait(Queue::DEFAULT))
                .inspect_err(|_| device.recover())?;
            device.read(buffer, &mut bytes)?;
        }
        device.free(buffer, placement)?;
        Ok(bytes)
    }
}

fn launch_of(blocks: u32, arguments: Vec<u8>) -> Launch {
    let (grid, remainders) = ([blocks, 1, 1], [0; 3]);
    Launch {
        grid,
        block: BLOCK,
        remainders,
        dynamic_shared: 0,
        arguments,
        cooperative: false,
        stack_bytes: 0,
    }
}
