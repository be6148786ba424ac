//! One GPU, and the driver that reaches it.

use std::collections::HashMap;
use std::ffi::c_void;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use redden_abi::graphs::DriverKernelLaunch;
use redden_abi::memory::HostFlags;
use redden_abi::streams::StreamFlags;
use redden_device::{Error, Hint, Rectangle, Result, Rows};
use redden_jit::{OVERFLOW_BYTES, Translator};

use crate::driver::{Driver, Raw};
use crate::library::call;

const HIGH_PRIORITY: i32 = -1;

/// What HIP and NVIDIA's driver do differently.
pub trait Vendor: Send + Sync {
    /// Makes this GPU the calling thread's.
    fn select(&self, driver: &Driver) -> Result<()>;
    /// # Safety
    /// As for [`Device::copy`](redden_device::Device::copy).
    unsafe fn copy(&self, driver: &Driver, stream: Raw, to: Rows, from: Rows, size: Rectangle) -> Result<()>;
    /// Lets a function take all the shared memory that a block may have.
    fn widen_shared_memory(&self, driver: &Driver, function: Raw) -> Result<()>;
    /// Hands `add` the driver's own description of a graph's kernel node.
    fn kernel_node(
        &self,
        node: DriverKernelLaunch,
        add: &mut dyn FnMut(*const c_void) -> Result<()>,
    ) -> Result<()> {
        add((&raw const node).cast())
    }
    /// What host memory needs besides being portable and mapped.
    fn host_memory_flags(&self) -> HostFlags;
    /// The driver's own number for this GPU.
    fn ordinal(&self) -> i32;
    /// Whether memory is imported by the address of a descriptor, and not by its number.
    fn takes_descriptor_by_address(&self) -> bool {
        false
    }
    /// `place` is a GPU's ordinal, or else the host.
    fn hint(&self, _address: u64, _size: usize, _hint: Hint, _place: Option<i32>) {}
    fn can_reach(&self, _peer: i32) -> bool {
        false
    }
    fn reach(&self, _driver: &Driver, _peer: i32) -> Result<()> {
        Err(Error::Unavailable("this device has no peers".into()))
    }
}

pub struct Gpu {
    pub driver: Arc<Driver>,
    pub vendor: Box<dyn Vendor>,
    pub translator: Translator,
    /// The file in which launches are counted.
    pub tally: Option<PathBuf>,
    side_stream: OnceLock<Result<Raw>>,
    /// For each stream that has needed it, the memory into which shared memory overflows.
    overflows: Mutex<HashMap<Raw, u64>>,
}

impl Gpu {
    pub fn new(
        driver: &Arc<Driver>,
        vendor: impl Vendor + 'static,
        translator: Translator,
        tally: Option<PathBuf>,
    ) -> Self {
        Self {
            driver: Arc::clone(driver),
            vendor: Box::new(vendor),
            translator,
            tally,
            side_stream: OnceLock::new(),
            overflows: Mutex::default(),
        }
    }

    /// The driver, with this GPU selected.
    pub fn enter(&self) -> Result<&Driver> {
        self.vendor.select(&self.driver).map(|()| &*self.driver)
    }

    /// A stream that waits for no other. HIP deals its streams out over four hardware queues, but has others for each
    /// priority.
    pub fn side_stream(&self) -> Result<Raw> {
        let create = || {
            let (driver, mut stream) = (self.enter()?, 0);
            // SAFETY: the only pointer is to a local.
            unsafe {
                call!(driver, driver.create_stream, &mut stream, StreamFlags::NON_BLOCKING, HIGH_PRIORITY)?
            };
            Ok(stream)
        };
        self.side_stream.get_or_init(create).clone()
    }

    /// # Safety
    /// The range lies in this GPU's memory.
    pub unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        let (stream, driver, from) = (self.side_stream()?, self.enter()?, Rows::at(bytes.as_ptr() as u64));
        // SAFETY: the caller's promise, and the call lasts until the copy is done.
        unsafe {
            self.vendor.copy(driver, stream, Rows::at(address), from, Rectangle::line(bytes.len()))?;
            call!(driver, driver.synchronize_stream, stream)
        }
    }

    pub fn overflow_of(&self, stream: Raw) -> Result<u64> {
        let mut overflows = self.overflows.lock().unwrap_or_else(PoisonError::into_inner);
        let address = overflows.entry(stream).or_default();
        if *address == 0 {
            // SAFETY: the only pointer is to a number.
            unsafe { call!(self.enter()?, self.driver.allocate, address, OVERFLOW_BYTES as usize)? };
        }
        Ok(*address)
    }

    /// A later stream may get the same handle while this one's work is still running.
    pub fn free_overflow_of(&self, stream: Raw) -> Result<()> {
        let address = self.overflows.lock().unwrap_or_else(PoisonError::into_inner).remove(&stream);
        let Some(address) = address.filter(|&address| address != 0) else { return Ok(()) };
        // SAFETY: the stream is still alive, and it alone used the memory.
        unsafe {
            call!(self.enter()?, self.driver.synchronize_stream, stream)?;
            call!(self.driver, self.driver.free, address)
        }
    }

    pub fn wait_for_all(&self) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: it takes nothing.
        unsafe { call!(driver, driver.synchronize) }
    }
}
