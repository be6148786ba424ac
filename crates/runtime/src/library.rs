//! What the stand-ins for NVIDIA's libraries need of the runtime.

use std::borrow::Cow;

use redden_abi::copies::{Direction, Extent};
use redden_abi::{Handle, Result};
use redden_device::{Computation, Device, Placement, Reach, Rectangle, Rows};

pub use crate::api::boundary::answer;
pub use crate::api::devices::DRIVER_VERSION;
pub use crate::attributes::capability;
pub use crate::context::{Context, primary_contexts};
pub use crate::handles::{Handles, is_fresh, lock};
use crate::memory::transfer::{Transfer, Volume};
use crate::memory::{self, allocation};
pub use crate::process::lifecycle::is_exiting;
use crate::{Call, Queue};

/// Whether kernels can reach an address.
pub fn is_device_memory(address: u64) -> bool {
    is_one_allocation(address, 0)
}

/// Copies in a stream's order or, with no stream, as `cudaMemcpy2D` does.
pub fn copy(call: Call, to: Rows, from: Rows, size: Rectangle, stream: Option<Handle>) -> Result<()> {
    let side = |rows: Rows| Volume::plane(rows.address, rows.pitch, size.width);
    let extent = Extent { height: size.height, ..Extent::line(size.width) };
    let transfer = Transfer::new(call, side(to)?, side(from)?, extent, Direction::DEFAULT)?;
    match stream {
        Some(stream) => transfer.queue(call, stream),
        None => transfer.now(call),
    }
}

pub fn allocate(call: Call, size: usize) -> Result<u64> {
    memory::allocate(call, size, Placement::Device, 0)
}

pub fn free(call: Call, address: u64) -> Result<()> {
    memory::free(call, address, false)
}

/// Runs a job on the CPU, in its place in a queue. For a GPU, that means waiting for the queue and copying.
pub fn compute(Queue { context, id }: Queue, job: Computation) -> Result<()> {
    let device = &*context.device;
    if !device.properties().is_hardware {
        return context.check(device.compute(id, job));
    }
    context.after_wait(device.wait(id))?;
    context.check(job(&Staged(device)))
}

struct Staged<'a>(&'a dyn Device);

pub fn is_one_allocation(address: u64, length: usize) -> bool {
    let found = allocation::containing(address).or_else(|| memory::ledger::containing(address));
    found.is_some_and(|allocation| allocation.holds(address, length))
}

impl Reach for Staged<'_> {
    fn read(&self, address: u64, length: usize) -> Option<Cow<'_, [u8]>> {
        let mut bytes = is_one_allocation(address, length).then(|| vec![0; length])?;
        // SAFETY: the range has just been checked.
        unsafe { self.0.read(address, &mut bytes) }.ok().map(|()| bytes.into())
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Option<()> {
        // SAFETY: the range is checked first.
        is_one_allocation(address, bytes.len()).then(|| unsafe { self.0.write(address, bytes) }.ok())?
    }
}

pub fn runtime_version() -> i32 {
    crate::Release::likeliest().version()
}
