//! The one interface between the runtime and whatever runs kernels.

use std::any::Any;
use std::borrow::Cow;
use std::ffi::c_void;
use std::sync::Arc;

use redden_services::host::Printed;

use crate::{
    Error, Hint, Kernel, Launch, LoadedModule, NativeImage, NativeModule, Pattern, Placement, Properties,
    Queue, Recording, Rectangle, Result, Rows, Sharing, VirtualMemory,
};

/// A GPU, or software that stands in for one.
///
/// Work goes into queues and may finish after the call that asked for it has returned. A fault is reported by
/// the next call that waits, and by every such call after it until [`Device::recover`].
pub trait Device: Any + Send + Sync {
    fn properties(&self) -> &Properties;
    /// Bytes not yet allocated.
    fn free_memory(&self) -> Result<u64>;

    /// The address is a multiple of 256. The contents are undefined.
    fn allocate(&self, size: usize, placement: Placement) -> Result<u64>;
    /// Waits for all queued work first.
    fn free(&self, address: u64, placement: Placement) -> Result<()>;
    /// Lets kernels reach host memory, and gives the address that they must use.
    ///
    /// # Safety
    /// The range stays mapped and writable until it is unregistered.
    unsafe fn register(&self, address: u64, size: usize) -> Result<u64>;
    /// Waits for all queued work first.
    fn unregister(&self, address: u64) -> Result<()>;
    /// `place` is a device, or else the host.
    fn hint(&self, _address: u64, _size: usize, _hint: Hint, _place: Option<&dyn Device>) {}
    fn virtual_memory(&self) -> Option<&dyn VirtualMemory>;
    fn sharing(&self) -> Option<&dyn Sharing>;
    /// Whether this device's kernels could be given another device's memory.
    fn can_reach(&self, peer: &dyn Device) -> bool;
    /// Gives them that, for good.
    fn reach(&self, peer: &dyn Device) -> Result<()>;

    /// # Safety
    /// Both sides are valid, in host or device memory, until the queue has passed the copy.
    unsafe fn copy(&self, queue: Queue, to: Rows, from: Rows, size: Rectangle) -> Result<()>;
    /// # Safety
    /// The rows lie in memory that this device allocated or registered, until the queue has passed the fill.
    unsafe fn fill(&self, queue: Queue, to: Rows, pattern: Pattern, size: Rectangle) -> Result<()>;

    /// Readies one kernel, translating it if this device needs that.
    fn load(&self, module: &Arc<LoadedModule>, kernel: &str) -> Result<Box<dyn Kernel>>;
    /// `None` leaves them to be launched one by one.
    fn record(&self, _launches: &[(Arc<dyn Kernel>, &Launch)]) -> Option<Box<dyn Recording>> {
        None
    }
    /// Reads AMD's own code, from an offload bundle or a code object. `source` names the bytes in messages.
    fn read_native(&self, _bytes: &[u8], _source: &str) -> Result<Arc<dyn NativeImage>> {
        Err(Error::native_code())
    }
    /// Places such code on the device.
    fn load_native(&self, _image: &dyn NativeImage) -> Result<Box<dyn NativeModule>> {
        Err(Error::native_code())
    }
    /// What such code has printed since this was last asked.
    fn take_printed(&self) -> Printed {
        Printed::default()
    }

    /// A blocking queue takes turns with [`Queue::DEFAULT`], as CUDA's streams do with the legacy stream.
    fn create_queue(&self, blocking: bool) -> Result<Queue>;
    /// For redden's own copies and fills, which must not wait for a kernel that is waiting for the host.
    fn side_queue(&self) -> Result<Queue>;
    /// Work already in the queue still runs.
    fn destroy_queue(&self, queue: Queue) -> Result<()>;
    /// Makes this GPU the calling thread's, and gives its driver's own stream for a queue: a `hipStream_t` or a
    /// `CUstream`. What a vendor's library puts there is in order with the rest. A device that runs on the CPU has none.
    fn native_stream(&self, _queue: Queue) -> Result<Option<*mut c_void>> {
        Ok(None)
    }
    fn mark(&self, queue: Queue) -> Result<Arc<dyn Marker>>;
    /// Runs `function` on some other thread once the queue gets there. Later work waits for it.
    fn call(&self, queue: Queue, function: HostFunction) -> Result<()>;
    /// Runs a library's work on the CPU, in its place in the queue. Only a device whose memory is the host's can.
    fn compute(&self, _queue: Queue, _job: Computation) -> Result<()> {
        Err(Error::Unavailable("a GPU's memory is out of the CPU's reach".into()))
    }
    fn is_idle(&self, queue: Queue) -> Result<bool>;
    /// Whether every queue is idle, destroyed ones included.
    fn is_all_idle(&self) -> Result<bool>;
    fn wait(&self, queue: Queue) -> Result<()>;
    fn wait_for_all(&self) -> Result<()>;
    /// Forgets a fault, where the device can.
    fn recover(&self);
}

/// These are done when they return, and wait for no other work.
impl dyn Device {
    /// # Safety
    /// The range lies within one allocation of this device's.
    pub unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy_aside(address, bytes.as_ptr() as u64, bytes.len()) }
    }

    /// # Safety
    /// As for `write`.
    pub unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy_aside(bytes.as_mut_ptr() as u64, address, bytes.len()) }
    }

    /// # Safety
    /// As for `write`.
    pub unsafe fn clear(&self, address: u64, size: usize) -> Result<()> {
        let queue = self.side_queue()?;
        // SAFETY: the caller's promise, and the call lasts until the queue has passed the fill.
        unsafe { self.fill(queue, Rows::at(address), Pattern::Byte(0), Rectangle::line(size))? };
        self.wait(queue)
    }

    /// # Safety
    /// Both ranges are valid for the length of the call.
    unsafe fn copy_aside(&self, to: u64, from: u64, size: usize) -> Result<()> {
        let queue = self.side_queue()?;
        // SAFETY: the caller's promise, and the call lasts until the queue has passed the copy.
        unsafe { self.copy(queue, Rows::at(to), Rows::at(from), Rectangle::line(size))? };
        self.wait(queue)
    }
}

/// A point in a queue.
pub trait Marker: Any + Send + Sync {
    fn is_reached(&self) -> Result<bool>;
    fn wait(&self) -> Result<()>;
    /// Holds back what enters a queue from now on, until this point is reached.
    fn hold(&self, device: &dyn Device, queue: Queue) -> Result<()>;
    /// Both markers have been reached, on one device.
    fn milliseconds_since(&self, earlier: &dyn Marker) -> Result<f32>;
}

pub type HostFunction = Box<dyn FnOnce() + Send>;

pub type Computation = Box<dyn FnOnce(&dyn Reach) -> Result<()> + Send>;

/// A device's memory, as the CPU reaches it. A range that does not lie in one allocation gives `None`.
pub trait Reach {
    fn read(&self, address: u64, length: usize) -> Option<Cow<'_, [u8]>>;
    fn write(&self, address: u64, bytes: &[u8]) -> Option<()>;
}
