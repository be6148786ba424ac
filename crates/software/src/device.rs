//! Memory and queues for any [`Engine`].

use std::any::Any;
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use redden_device::{
    Computation, Device, Error, HostFunction, Kernel, LoadedModule, Marker, NOMINAL_CLOCK_KHZ, NativeImage,
    NativeModule, Pattern, Placement, Properties, Queue, Reach, Rectangle, Result, Rows, Sharing,
    VirtualMemory,
};
use redden_memory::Memory;
use redden_services::host::Printed;

use crate::engine::{Engine, MULTIPROCESSORS};
use crate::launcher::Launcher;
use crate::space::Space;
use crate::worker::Worker;

/// Its work is done by whoever asks for it, and the others' by the worker.
const AT_ONCE: Queue = Queue(2);

/// Several in a process share their engine, their memory and their one queue.
#[derive(Clone)]
pub struct SoftwareDevice {
    engine: Arc<dyn Engine>,
    launcher: Launcher,
    space: Arc<Space>,
    properties: Properties,
}

impl SoftwareDevice {
    /// Each launch is counted in the file `tally`.
    pub fn open(engine: impl Engine + 'static, tally: Option<PathBuf>) -> Arc<dyn Device> {
        Arc::new(Self::new(engine, tally))
    }

    pub fn open_several(
        engine: impl Engine + 'static,
        tally: Option<PathBuf>,
        count: u32,
    ) -> Vec<Arc<dyn Device>> {
        let first = Self::new(engine, tally);
        let numbered = |number| Properties { number, pci: [0, number, 0], ..first.properties.clone() };
        (0..count)
            .map(|number| Arc::new(Self { properties: numbered(number), ..first.clone() }) as _)
            .collect()
    }

    fn new(engine: impl Engine + 'static, tally: Option<PathBuf>) -> Self {
        let launcher = Launcher { memory: Arc::clone(engine.memory()), worker: Arc::default(), tally };
        let space = Arc::new(Space::new(Arc::clone(&launcher.memory), Arc::clone(&launcher.worker)));
        let properties = Properties {
            name: engine.name(),
            number: 0,
            is_hardware: false,
            target: engine.target(),
            total_memory: space.total,
            multiprocessors: MULTIPROCESSORS,
            has_cooperative_launch: true,
            clock_khz: NOMINAL_CLOCK_KHZ,
            // Nominal, and not zero, because programs divide by them.
            memory_clock_khz: 1_000_000,
            memory_bus_bits: 64,
            l2_bytes: 1 << 20,
            pci: [0; 3],
            integrated: false,
        };
        Self { engine: Arc::new(engine), launcher, space, properties }
    }

    fn queue(&self, queue: Queue, job: impl FnOnce() + Send + 'static) -> Result<()> {
        if queue == AT_ONCE {
            job();
            return Ok(());
        }
        let infallible = move || {
            job();
            Ok(())
        };
        self.launcher.worker.submit(infallible).map(drop)
    }
}

impl Device for SoftwareDevice {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn free_memory(&self) -> Result<u64> {
        Ok(self.space.free_bytes())
    }

    fn allocate(&self, size: usize, placement: Placement) -> Result<u64> {
        self.space.allocate(size, placement != Placement::Device)
    }

    fn free(&self, address: u64, _: Placement) -> Result<()> {
        self.space.free(address)
    }

    unsafe fn register(&self, address: u64, size: usize) -> Result<u64> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.space.register(address, size, true) }.map(|()| address)
    }

    fn unregister(&self, address: u64) -> Result<()> {
        self.space.unregister(address).map(drop)
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        Some(&*self.space)
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(&*self.space)
    }

    fn can_reach(&self, _: &dyn Device) -> bool {
        true
    }

    fn reach(&self, _: &dyn Device) -> Result<()> {
        Ok(())
    }

    unsafe fn copy(&self, queue: Queue, to: Rows, from: Rows, size: Rectangle) -> Result<()> {
        self.queue(queue, move || {
            for row in 0..size.height {
                // SAFETY: the caller keeps both sides valid, and no kernel is using them.
                unsafe { std::ptr::copy(from.row(row) as *const u8, to.row(row) as *mut u8, size.width) };
            }
        })
    }

    unsafe fn fill(&self, queue: Queue, to: Rows, pattern: Pattern, size: Rectangle) -> Result<()> {
        self.queue(queue, move || {
            for row in 0..size.height {
                // SAFETY: the caller keeps the rows valid, and no kernel is using them.
                let bytes = unsafe { std::slice::from_raw_parts_mut(to.row(row) as *mut u8, size.width) };
                repeat_into(bytes, &pattern.value().to_le_bytes()[..pattern.size()]);
            }
        })
    }

    fn load(&self, module: &Arc<LoadedModule>, kernel: &str) -> Result<Box<dyn Kernel>> {
        Ok(self.launcher.kernel(kernel, self.engine.prepare(module, kernel)?))
    }

    fn read_native(&self, bytes: &[u8], source: &str) -> Result<Arc<dyn NativeImage>> {
        self.engine.read_native(bytes, source)
    }

    fn load_native(&self, image: &dyn NativeImage) -> Result<Box<dyn NativeModule>> {
        Ok(self.launcher.module(self.engine.load_native(image)?))
    }

    fn take_printed(&self) -> Printed {
        self.engine.take_printed()
    }

    fn create_queue(&self, _: bool) -> Result<Queue> {
        Ok(Queue(1))
    }

    fn side_queue(&self) -> Result<Queue> {
        Ok(AT_ONCE)
    }

    fn destroy_queue(&self, _: Queue) -> Result<()> {
        Ok(())
    }

    fn mark(&self, _: Queue) -> Result<Arc<dyn Marker>> {
        let reached = Arc::new(OnceLock::new());
        let slot = Arc::clone(&reached);
        let ticket = self.launcher.worker.submit(move || {
            slot.get_or_init(Instant::now);
            Ok(())
        })?;
        Ok(Arc::new(SoftwareMarker { worker: Arc::clone(&self.launcher.worker), ticket, reached }))
    }

    fn call(&self, queue: Queue, function: HostFunction) -> Result<()> {
        self.queue(queue, function)
    }

    fn compute(&self, _: Queue, job: Computation) -> Result<()> {
        let memory = Arc::clone(&self.launcher.memory);
        self.launcher.worker.submit(move || job(&InPlace(&memory))).map(drop)
    }

    fn is_idle(&self, _: Queue) -> Result<bool> {
        self.is_all_idle()
    }

    fn is_all_idle(&self) -> Result<bool> {
        self.launcher.worker.has_finished(self.launcher.worker.latest_ticket())
    }

    fn wait(&self, queue: Queue) -> Result<()> {
        if queue == AT_ONCE { Ok(()) } else { self.wait_for_all() }
    }

    fn wait_for_all(&self) -> Result<()> {
        self.launcher.worker.wait_for(self.launcher.worker.latest_ticket())
    }

    fn recover(&self) {
        self.launcher.worker.forget_fault();
        self.engine.recover();
    }
}

/// Is used only on the worker's thread, so no kernel is running, and nothing is freed.
struct InPlace<'a>(&'a Memory);

impl Reach for InPlace<'_> {
    fn read(&self, address: u64, length: usize) -> Option<Cow<'_, [u8]>> {
        let (mut reached, end) = (self.0.allocation(address)?.end, address.checked_add(length as u64)?);
        // Mappings may lie end to end.
        while reached < end {
            reached = self.0.allocation(reached)?.end;
        }
        // SAFETY: the bytes are all allocated, at their own address in the host's memory.
        Some(Cow::from(unsafe { std::slice::from_raw_parts(address as *const u8, length) }))
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Option<()> {
        self.0.write(address, bytes).ok()
    }
}

/// Doubles the filled part at each step, so that the work is a few large copies.
fn repeat_into(bytes: &mut [u8], pattern: &[u8]) {
    let mut filled = pattern.len().min(bytes.len());
    bytes[..filled].copy_from_slice(&pattern[..filled]);
    while filled < bytes.len() {
        let step = filled.min(bytes.len() - filled);
        bytes.copy_within(..step, filled);
        filled += step;
    }
}

struct SoftwareMarker {
    worker: Arc<Worker>,
    ticket: u64,
    reached: Arc<OnceLock<Instant>>,
}

impl Marker for SoftwareMarker {
    fn is_reached(&self) -> Result<bool> {
        self.worker.has_finished(self.ticket)
    }

    fn wait(&self) -> Result<()> {
        self.worker.wait_for(self.ticket)
    }

    /// Everything later is behind this point in the one queue already.
    fn hold(&self, _: &dyn Device, _: Queue) -> Result<()> {
        Ok(())
    }

    fn milliseconds_since(&self, earlier: &dyn Marker) -> Result<f32> {
        let earlier = (earlier as &dyn Any).downcast_ref::<Self>().and_then(|marker| marker.reached.get());
        let (&start, &end) = earlier
            .zip(self.reached.get())
            .ok_or_else(|| Error::Unavailable("an event was never reached".into()))?;
        Ok(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    }
}
