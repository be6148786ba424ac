//! Memory and queues for any [`Engine`].

use std::any::Any;
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use redden_device::{
    Computation, Device, Error, HostFunction, Kernel, LoadedModule, Marker, NOMINAL_CLOCK_KHZ, NativeImage,
    NativeModule, Pattern, Placement, Properties, Queue, Reach, Rectangle, Result, Rows,
};
use redden_memory::{Memory, MemoryError};
use redden_services::host::Printed;

use crate::engine::{Engine, MULTIPROCESSORS};
use crate::launcher::Launcher;
use crate::worker::Worker;

/// Its work is done by whoever asks for it, and the others' by the worker.
const AT_ONCE: Queue = Queue(2);

/// A device address here is the host address of the same bytes.
pub struct SoftwareDevice {
    engine: Box<dyn Engine>,
    launcher: Launcher,
    properties: Properties,
    allocated: AtomicU64,
}

impl SoftwareDevice {
    /// Each launch is counted in the file `tally`.
    pub fn open(engine: impl Engine + 'static, tally: Option<PathBuf>) -> Arc<dyn Device> {
        // SAFETY: sysconf has no preconditions.
        let host_memory = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
        let properties = Properties {
            name: engine.name(),
            is_hardware: false,
            target: engine.target(),
            total_memory: host_memory.max(0) as u64,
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
        let launcher = Launcher { memory: Arc::clone(engine.memory()), worker: Arc::default(), tally };
        Arc::new(Self { engine: Box::new(engine), launcher, properties, allocated: AtomicU64::new(0) })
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

    /// Gives the region's size.
    fn release(&self, address: u64) -> Result<u64> {
        // A fault is for the next wait to report. All that matters here is that nothing is running.
        let _ = self.wait_for_all();
        let size = self.launcher.memory.allocation(address).map_or(0, |range| range.end - range.start);
        self.launcher.memory.free(address).map(|()| size).map_err(misuse)
    }
}

fn misuse(error: MemoryError) -> Error {
    const INVALID_VALUE: i32 = 1;
    match error {
        MemoryError::OutOfMemory { .. } => Error::OutOfMemory,
        other => Error::Driver { code: INVALID_VALUE, message: other.to_string() },
    }
}

impl Device for SoftwareDevice {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn free_memory(&self) -> Result<u64> {
        Ok(self.properties.total_memory.saturating_sub(self.allocated.load(Ordering::Relaxed)))
    }

    fn allocate(&self, size: usize, placement: Placement) -> Result<u64> {
        if size as u64 > self.free_memory()? {
            return Err(Error::OutOfMemory);
        }
        let address = self.launcher.memory.allocate(size as u64).map_err(misuse)?;
        if placement != Placement::Device {
            self.launcher.memory.set_remote(address).map_err(misuse)?;
        }
        self.allocated.fetch_add(size as u64, Ordering::Relaxed);
        Ok(address)
    }

    fn free(&self, address: u64, _: Placement) -> Result<()> {
        self.allocated.fetch_sub(self.release(address)?, Ordering::Relaxed);
        Ok(())
    }

    unsafe fn register(&self, address: u64, size: usize) -> Result<u64> {
        // SAFETY: the caller keeps the range until `unregister`, which waits for every kernel.
        let address = unsafe { self.launcher.memory.register(address as *mut u8, size as u64, false) }
            .map_err(misuse)?;
        self.launcher.memory.set_remote(address).map(|()| address).map_err(misuse)
    }

    fn unregister(&self, address: u64) -> Result<()> {
        self.release(address).map(drop)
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
        let room = self.0.allocation(address)?.end - address;
        // SAFETY: the bytes lie in one allocation, at their own address in the host's memory.
        (length as u64 <= room)
            .then(|| Cow::from(unsafe { std::slice::from_raw_parts(address as *const u8, length) }))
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
