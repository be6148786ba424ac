//! The one interface between the runtime and whatever runs kernels.

use std::any::Any;
use std::sync::Arc;

use crate::services::Printed;
use crate::software::NativeModule;
use crate::{LoadedModule, NativeImage, Result};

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

    /// # Safety
    /// Both sides are valid, in host or device memory, until the queue has passed the copy.
    unsafe fn copy(&self, queue: Queue, to: Rows, from: Rows, size: Rectangle) -> Result<()>;
    /// # Safety
    /// The rows lie in memory that this device allocated or registered, until the queue has passed the fill.
    unsafe fn fill(&self, queue: Queue, to: Rows, pattern: Pattern, size: Rectangle) -> Result<()>;

    /// Readies one kernel, translating it if this device needs that.
    fn load(&self, module: &Arc<LoadedModule>, kernel: &str) -> Result<Box<dyn Kernel>>;
    /// Places AMD's own code on the device.
    fn load_native(&self, _image: &NativeImage) -> Result<NativeModule> {
        Err(crate::native::needs_emulator())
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
    fn mark(&self, queue: Queue) -> Result<Arc<dyn Marker>>;
    /// Runs `function` on some other thread once the queue gets there. Later work waits for it.
    fn call(&self, queue: Queue, function: HostFunction) -> Result<()>;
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

    pub fn allocate_zeroed(&self, size: usize, placement: Placement) -> Result<u64> {
        let (queue, address) = (self.side_queue()?, self.allocate(size, placement)?);
        // SAFETY: that is the allocation just made.
        unsafe { self.fill(queue, Rows::at(address), Pattern::Byte(0), Rectangle::line(size))? };
        self.wait(queue).map(|()| address)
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

/// A kernel that is ready to run on the device that loaded it.
pub trait Kernel: Send + Sync {
    fn launch(&self, queue: Queue, launch: &Launch) -> Result<()>;
    /// How many blocks of this shape one multiprocessor holds at a time, if the device sets a limit of its own.
    fn resident_blocks(&self, _threads: u32, _dynamic_shared: u32) -> Result<Option<u32>> {
        Ok(None)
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue(pub(crate) usize);

impl Queue {
    pub const DEFAULT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Device,
    /// Host memory that kernels reach at the same address. It stays readable after a fault.
    Host,
    /// Memory that host and kernels share at one address, wherever it is fastest.
    Managed,
}

/// One side of a copy: rows that start `pitch` bytes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub address: u64,
    pub pitch: usize,
}

impl Rows {
    /// For a single row, whose pitch does not matter.
    pub fn at(address: u64) -> Self {
        Self { address, pitch: 0 }
    }

    pub fn row(self, index: usize) -> u64 {
        self.address + (index * self.pitch) as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rectangle {
    /// In bytes.
    pub width: usize,
    pub height: usize,
}

impl Rectangle {
    pub fn line(width: usize) -> Self {
        Self { width, height: 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Byte(u8),
    Half(u16),
    Word(u32),
}

impl Pattern {
    pub fn size(self) -> usize {
        match self {
            Self::Byte(_) => 1,
            Self::Half(_) => 2,
            Self::Word(_) => 4,
        }
    }

    pub fn value(self) -> u32 {
        match self {
            Self::Byte(byte) => byte.into(),
            Self::Half(half) => half.into(),
            Self::Word(word) => word,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// In blocks.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    /// Every parameter at its CUDA offset.
    pub arguments: Vec<u8>,
    /// All blocks must be resident together.
    pub cooperative: bool,
    /// The stack that the program asked for each thread, which matters only with recursion or `alloca`.
    pub stack_bytes: u32,
}

/// The rate at which translated code for an AMD GPU and the interpreter count cycles: one for each nanosecond.
pub(crate) const NOMINAL_CLOCK_KHZ: u32 = 1_000_000;

/// What differs from one device to the next. The rest of what a program may ask is fixed by the runtime.
#[derive(Clone, Debug)]
pub struct Properties {
    pub name: String,
    pub is_hardware: bool,
    /// What kernels are translated for, if they are.
    pub target: Option<String>,
    pub total_memory: u64,
    pub multiprocessors: u32,
    pub has_cooperative_launch: bool,
    /// The rate of `clock64`.
    pub clock_khz: u32,
    pub memory_clock_khz: u32,
    pub memory_bus_bits: u32,
    pub l2_bytes: u32,
    /// Domain, bus and device.
    pub pci: [u32; 3],
    pub integrated: bool,
}
