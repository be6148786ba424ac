//! A GPU's memory, queues and markers.

use std::any::Any;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use redden_abi::memory::{AttachFlags, HostFlags, RegisterFlags};
use redden_abi::streams::{EventFlags, EventUse, StreamFlags};
use redden_device::{
    Device, Error, Hint, HostFunction, Kernel, Launch, LoadedModule, Marker, Pattern, Placement, Properties,
    Queue, Recording, Rectangle, Result, Rows, Sharing, VirtualMemory,
};

use crate::driver::{Driver, Raw};
use crate::gpu::Gpu;
use crate::kernel::GpuKernel;
use crate::library::call;
use crate::mapping::{self, Mapper};
use crate::recording::GpuRecording;

pub struct GpuDevice {
    gpu: Arc<Gpu>,
    mapper: Option<Mapper>,
    properties: Properties,
    queues: Mutex<Queues>,
    /// Events whose markers are gone.
    spare_events: Arc<Mutex<Vec<Raw>>>,
}

/// The program's own.
#[derive(Default)]
struct Queues {
    live: Vec<Queue>,
    /// Of those that it has destroyed, which may still be running.
    ends: Vec<Arc<dyn Marker>>,
}

impl GpuDevice {
    pub fn open(gpu: Gpu, mapping: Option<mapping::Functions>, properties: Properties) -> Arc<dyn Device> {
        let (queues, spare_events) = Default::default();
        let gpu = Arc::new(gpu);
        let mapper = mapping.map(|functions| Mapper { gpu: Arc::clone(&gpu), functions });
        Arc::new(Self { gpu, mapper, properties, queues, spare_events })
    }

    fn enter(&self) -> Result<&Driver> {
        self.gpu.enter()
    }
}

fn ordinal_of(device: &dyn Device) -> Option<i32> {
    (device as &dyn Any).downcast_ref::<GpuDevice>().map(|device| device.gpu.vendor.ordinal())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Rows that lie end to end are one long row.
fn merged(size: Rectangle, sides: &[Rows]) -> Rectangle {
    if sides.iter().all(|side| side.pitch == size.width) {
        Rectangle::line(size.width * size.height)
    } else {
        size
    }
}

impl Device for GpuDevice {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn free_memory(&self) -> Result<u64> {
        let (driver, mut free, mut total) = (self.enter()?, 0, 0);
        // SAFETY: both pointers are to locals.
        unsafe { call!(driver, driver.memory_info, &mut free, &mut total)? };
        Ok(free)
    }

    fn allocate(&self, size: usize, placement: Placement) -> Result<u64> {
        let (driver, mut address) = (self.enter()?, 0);
        let host_flags = HostFlags::PORTABLE | HostFlags::MAPPED | self.gpu.vendor.host_memory_flags();
        // SAFETY: the only pointer is to a local.
        unsafe {
            match placement {
                Placement::Device => call!(driver, driver.allocate, &mut address, size),
                Placement::Host => call!(driver, driver.allocate_host, &mut address, size, host_flags),
                Placement::Managed => {
                    call!(driver, driver.allocate_managed, &mut address, size, AttachFlags::GLOBAL)
                }
            }?
        };
        Ok(address)
    }

    fn free(&self, address: u64, placement: Placement) -> Result<()> {
        self.wait_for_all()?;
        let driver = &self.gpu.driver;
        let free = if placement == Placement::Host { driver.free_host } else { driver.free };
        // SAFETY: the driver checks the address against its allocations, and nothing is running.
        unsafe { call!(driver, free, address) }
    }

    unsafe fn register(&self, address: u64, size: usize) -> Result<u64> {
        let (driver, mut alias) = (self.enter()?, 0);
        // SAFETY: the caller keeps the range.
        unsafe {
            call!(driver, driver.register, address, size, RegisterFlags::PORTABLE | RegisterFlags::MAPPED)?;
            call!(driver, driver.device_address, &mut alias, address, 0)?;
        }
        Ok(alias)
    }

    fn unregister(&self, address: u64) -> Result<()> {
        self.wait_for_all()?;
        // SAFETY: the driver checks the address against its registrations, and nothing is running.
        unsafe { call!(self.gpu.driver, self.gpu.driver.unregister, address) }
    }

    fn hint(&self, address: u64, size: usize, hint: Hint, place: Option<&dyn Device>) {
        if self.enter().is_ok() {
            self.gpu.vendor.hint(address, size, hint, place.and_then(ordinal_of));
        }
    }

    fn virtual_memory(&self) -> Option<&dyn VirtualMemory> {
        self.mapper.as_ref().map(|mapper| mapper as _)
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        self.mapper.as_ref().map(|mapper| mapper as _)
    }

    fn can_reach(&self, peer: &dyn Device) -> bool {
        ordinal_of(peer).is_some_and(|peer| self.gpu.vendor.can_reach(peer))
    }

    fn reach(&self, peer: &dyn Device) -> Result<()> {
        let peer = ordinal_of(peer).ok_or_else(|| Error::Unavailable("the peer is not a GPU".into()))?;
        self.gpu.vendor.reach(self.enter()?, peer)
    }

    unsafe fn copy(&self, queue: Queue, to: Rows, from: Rows, size: Rectangle) -> Result<()> {
        if size.width == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise is the same.
        unsafe { self.gpu.vendor.copy(self.enter()?, queue.0, to, from, merged(size, &[to, from])) }
    }

    unsafe fn fill(&self, Queue(stream): Queue, to: Rows, pattern: Pattern, size: Rectangle) -> Result<()> {
        let (driver, Rectangle { width, height }) = (self.enter()?, merged(size, &[to]));
        let (count, mut rows) = (width / pattern.size(), (0..height).map(|row| to.row(row)));
        // SAFETY: the caller keeps the rows valid.
        unsafe {
            match pattern {
                Pattern::Byte(byte) if height == 1 => {
                    call!(driver, driver.fill_bytes, to.address, byte, count, stream)
                }
                Pattern::Byte(byte) => {
                    call!(
                        driver,
                        driver.fill_byte_rows,
                        to.address,
                        to.pitch,
                        byte.into(),
                        width,
                        height,
                        stream
                    )
                }
                Pattern::Half(half) => {
                    rows.try_for_each(|row| call!(driver, driver.fill_halves, row, half, count, stream))
                }
                Pattern::Word(word) => {
                    rows.try_for_each(|row| call!(driver, driver.fill_words, row, word, count, stream))
                }
            }
        }
    }

    fn load(&self, module: &Arc<LoadedModule>, name: &str) -> Result<Box<dyn Kernel>> {
        Ok(Box::new(GpuKernel::load(&self.gpu, module, name)?))
    }

    fn record(&self, launches: &[(Arc<dyn Kernel>, &Launch)]) -> Option<Box<dyn Recording>> {
        // Each launch is counted as it is made.
        let recording = self.gpu.tally.is_none().then(|| GpuRecording::new(&self.gpu, launches))?;
        Some(Box::new(recording.ok()?))
    }

    fn create_queue(&self, blocking: bool) -> Result<Queue> {
        let (driver, mut stream) = (self.enter()?, 0);
        let flags = if blocking { StreamFlags::NONE } else { StreamFlags::NON_BLOCKING };
        // SAFETY: the only pointer is to a local.
        unsafe { call!(driver, driver.create_stream, &mut stream, flags, 0)? };
        lock(&self.queues).live.push(Queue(stream));
        Ok(Queue(stream))
    }

    fn side_queue(&self) -> Result<Queue> {
        self.gpu.side_stream().map(Queue)
    }

    fn destroy_queue(&self, queue: Queue) -> Result<()> {
        self.gpu.free_overflow_of(queue.0)?;
        let (driver, Queues { live, ends }) = (self.enter()?, &mut *lock(&self.queues));
        live.retain(|&other| other != queue);
        ends.retain(|end| matches!(end.is_reached(), Ok(false)));
        ends.extend(self.mark(queue));
        // SAFETY: a queue holds a stream that `create_queue` made.
        unsafe { call!(driver, driver.destroy_stream, queue.0) }
    }

    fn native_stream(&self, Queue(stream): Queue) -> Result<Option<*mut c_void>> {
        self.enter().map(|_| Some(stream as *mut c_void))
    }

    fn mark(&self, queue: Queue) -> Result<Arc<dyn Marker>> {
        let driver = self.enter()?;
        let mut event = lock(&self.spare_events).pop().unwrap_or(0);
        // SAFETY: the only pointer is to a local, and the stream is one that `create_queue` made.
        unsafe {
            if event == 0 {
                call!(driver, driver.create_event, &mut event, EventFlags::NONE)?;
            }
            let marker = Arc::new(GpuMarker {
                gpu: Arc::clone(&self.gpu),
                event,
                spare_events: Arc::clone(&self.spare_events),
            });
            call!(driver, driver.record_event, event, queue.0).map(|()| marker as Arc<dyn Marker>)
        }
    }

    fn call(&self, queue: Queue, function: HostFunction) -> Result<()> {
        extern "C" fn run(function: *mut c_void) {
            // SAFETY: the driver passes back, once, the box that `call` gave it.
            let function = unsafe { Box::from_raw(function.cast::<HostFunction>()) };
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(function));
        }
        let driver = self.enter()?;
        // SAFETY: the stream is one that `create_queue` made, and `run` takes the pointer for what it is.
        unsafe {
            call!(driver, driver.call_host, queue.0, Some(run), Box::into_raw(Box::new(function)).cast())
        }
    }

    fn is_idle(&self, queue: Queue) -> Result<bool> {
        let driver = self.enter()?;
        // SAFETY: the stream is one that `create_queue` made.
        driver.is_ready(driver.query_stream.name, unsafe { (driver.query_stream.call)(queue.0) })
    }

    fn is_all_idle(&self) -> Result<bool> {
        let Queues { live, ends } = &*lock(&self.queues);
        let queues =
            [Queue::DEFAULT].into_iter().chain(live.iter().copied()).map(|queue| self.is_idle(queue));
        queues
            .chain(ends.iter().map(|end| end.is_reached()))
            .find(|idle| !matches!(idle, Ok(true)))
            .unwrap_or(Ok(true))
    }

    fn wait(&self, queue: Queue) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: the stream is one that `create_queue` made.
        unsafe { call!(driver, driver.synchronize_stream, queue.0) }
    }

    fn wait_for_all(&self) -> Result<()> {
        self.gpu.wait_for_all()
    }

    /// A real GPU's fault lasts as long as the process.
    fn recover(&self) {}
}

struct GpuMarker {
    gpu: Arc<Gpu>,
    event: Raw,
    spare_events: Arc<Mutex<Vec<Raw>>>,
}

impl Marker for GpuMarker {
    fn is_reached(&self) -> Result<bool> {
        let driver = self.gpu.enter()?;
        // SAFETY: the event lives as long as the marker.
        driver.is_ready(driver.query_event.name, unsafe { (driver.query_event.call)(self.event) })
    }

    fn wait(&self) -> Result<()> {
        let driver = self.gpu.enter()?;
        // SAFETY: the event lives as long as the marker.
        unsafe { call!(driver, driver.synchronize_event, self.event) }
    }

    fn hold(&self, device: &dyn Device, queue: Queue) -> Result<()> {
        // The null stream means that of the selected GPU, which need not be the event's.
        let driver = (device as &dyn Any)
            .downcast_ref::<GpuDevice>()
            .map_or(&self.gpu, |device| &device.gpu)
            .enter()?;
        // SAFETY: the event lives as long as the marker, and the stream is one that `create_queue` made.
        unsafe { call!(driver, driver.wait_for_event, queue.0, self.event, EventUse::DEFAULT) }
    }

    fn milliseconds_since(&self, earlier: &dyn Marker) -> Result<f32> {
        let foreign = || Error::Unavailable("the events belong to different devices".into());
        let earlier = (earlier as &dyn Any).downcast_ref::<Self>().ok_or_else(foreign)?;
        let (driver, mut milliseconds) = (self.gpu.enter()?, 0.0);
        // SAFETY: both events live as long as their markers.
        unsafe { call!(driver, driver.elapsed_time, &mut milliseconds, earlier.event, self.event)? };
        Ok(milliseconds)
    }
}

impl Drop for GpuMarker {
    fn drop(&mut self) {
        lock(&self.spare_events).push(self.event);
    }
}
