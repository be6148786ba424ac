//! ROCm's handles. Each queue has its own, whichever of the program's handles the work came through: a handle owns
//! a workspace, which two queues must not share, and a graph outlives the program's handle.

use std::sync::{Arc, Mutex};

use redden_abi::{Result, Status};
use redden_device::Placement;
use redden_runtime::library::{is_exiting, lock};
use redden_runtime::{Queue, Stream};

use super::{Package, out};

/// A handle takes tens of MiB, so only those of the queues that were used last are kept.
const MOST_LANES: usize = 8;

pub(super) struct Lanes(Mutex<Vec<(Queue, Arc<Mutex<Lane>>)>>);

impl Lanes {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

/// One library on one queue.
pub struct Lane {
    package: &'static Package,
    pub queue: Queue,
    pub handle: u64,
    /// A `hipStream_t`.
    pub stream: u64,
    scratch: Option<(u64, usize)>,
}

impl Package {
    /// Readies this queue's handle, and has it to itself for the length of `work`.
    pub fn on<T>(&'static self, queue: Queue, work: impl FnOnce(&mut Lane) -> Result<T>) -> Result<T> {
        self.load()?;
        let lane = self.lane(queue);
        let mut lane = lock(&lane);
        lane.ready()?;
        work(&mut lane)
    }

    fn lane(&'static self, queue: Queue) -> Arc<Mutex<Lane>> {
        let mut lanes = lock(&self.lanes.0);
        let found =
            lanes.iter().position(|(other, _)| other.context.is(queue.context) && other.id == queue.id);
        let fresh =
            || Arc::new(Mutex::new(Lane { package: self, queue, handle: 0, stream: 0, scratch: None }));
        let lane = found.map_or_else(fresh, |index| lanes.remove(index).1);
        lanes.insert(0, (queue, Arc::clone(&lane)));
        lanes.truncate(MOST_LANES);
        lane
    }
}

impl Lane {
    fn ready(&mut self) -> Result<()> {
        let (package, lifecycle) = (self.package, self.package.lifecycle);
        // On the emulator, ROCm's libraries call the runtime's own HIP, and so need one of its streams.
        self.stream = match self.queue.native_stream()? {
            Some(native) => native as u64,
            None if Stream::is_live(self.stream) => self.stream,
            None => Stream::alias(self.queue).0,
        };
        let failed = |error: redden_abi::Error| {
            redden_abi::Error { status: Status::NOT_INITIALIZED, ..error }.refusal()
        };
        // SAFETY: all of ROCm's libraries create a handle and set its stream in these forms.
        unsafe {
            if self.handle == 0 && !lifecycle.create.is_empty() {
                package.call(lifecycle.create, &[out(&mut self.handle)]).map_err(failed)?;
            }
            if !lifecycle.set_stream.is_empty() {
                package.call(lifecycle.set_stream, &[self.handle, self.stream]).map_err(failed)?;
            }
        }
        Ok(())
    }

    pub fn set_pointer_mode(&self, is_on_device: bool) -> Result<()> {
        match self.package.lifecycle.set_pointer_mode {
            "" => Ok(()),
            // SAFETY: it takes the handle, and zero for the host or one for the device.
            name => unsafe { self.package.call(name, &[self.handle, is_on_device.into()]) },
        }
    }

    /// Device memory that only this lane's work uses, until it is asked for again.
    pub fn scratch(&mut self, bytes: usize) -> Result<u64> {
        let context = self.queue.context;
        match self.scratch {
            Some((address, size)) if size >= bytes => Ok(address),
            _ => {
                self.free_scratch()?;
                let size = bytes.next_power_of_two();
                let address = context.check(context.device.allocate(size, Placement::Device))?;
                Ok(self.scratch.insert((address, size)).0)
            }
        }
    }

    fn free_scratch(&mut self) -> Result<()> {
        let context = self.queue.context;
        self.scratch
            .take()
            .map_or(Ok(()), |(address, _)| context.check(context.device.free(address, Placement::Device)))
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        if is_exiting() || self.queue.context.device.wait_for_all().is_err() {
            return;
        }
        _ = self.free_scratch();
        if self.handle != 0 {
            // SAFETY: it takes the handle, which nothing uses any more.
            _ = unsafe { self.package.call(self.package.lifecycle.destroy, &[self.handle]) };
        }
    }
}
