//! Streams: a device's queue, or the open end of a graph under capture.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use redden_device::{Marker, Queue};

use crate::capture::{self, Membership};
use crate::context::Context;
use crate::entry::wants_thread_stream;
use crate::handles::{Handle, Handles, lock};
use crate::process;
use crate::status::{Result, Status};
use crate::work::Work;

pub static STREAMS: Handles<Arc<Stream>> = Handles::new(Status::INVALID_HANDLE);

const LEGACY: Handle = Handle(1);
const PER_THREAD: Handle = Handle(2);
const NON_BLOCKING: u32 = 1;

/// The part of a `cudaStreamAttrValue` that any hint uses.
pub type Hint = [u64; 4];

pub struct Stream {
    pub id: Handle,
    pub context: &'static Context,
    pub queue: Queue,
    pub flags: u32,
    pub capture: Mutex<Option<Membership>>,
    /// Values of `cudaStreamAttrID`, kept so that they can be read back.
    pub hints: Mutex<HashMap<u32, Hint>>,
}

impl Stream {
    fn new(context: &'static Context, queue: Queue, flags: u32) -> Arc<Self> {
        Arc::new(Self {
            id: Handle::fresh(),
            context,
            queue,
            flags,
            capture: Mutex::default(),
            hints: Mutex::default(),
        })
    }

    pub fn create(flags: u32) -> Result<Handle> {
        let context = Context::current()?;
        Status::INVALID_VALUE.unless(flags & !NON_BLOCKING == 0)?;
        let stream = Self::new(context, context.check(context.device.create_queue(flags == 0))?, flags);
        Ok(STREAMS.put(stream.id, stream))
    }

    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        let is_legacy = match handle {
            Handle::NULL => !wants_thread_stream(),
            LEGACY => true,
            PER_THREAD => false,
            _ => {
                process::primary_contexts()?;
                let stream = STREAMS.get(handle)?;
                return stream.context.usable().map(|_| stream);
            }
        };
        let context = Context::current()?;
        // SAFETY: pthread_self has no preconditions.
        let owner = if is_legacy { 0 } else { unsafe { libc::pthread_self() } };
        let mut streams = lock(&context.default_streams);
        if let Some(stream) = streams.get(&owner) {
            return Ok(Arc::clone(stream));
        }
        let queue =
            if is_legacy { Queue::DEFAULT } else { context.check(context.device.create_queue(true))? };
        Ok(Arc::clone(streams.entry(owner).or_insert(Self::new(context, queue, 0))))
    }

    pub fn is_legacy(&self) -> bool {
        self.queue == Queue::DEFAULT
    }

    pub fn is_blocking(&self) -> bool {
        self.flags & NON_BLOCKING == 0
    }

    pub fn is_capturing(&self) -> bool {
        lock(&self.capture).is_some()
    }

    /// Runs the work, or adds it to the graph under capture.
    pub fn submit(&self, work: Work) -> Result<()> {
        if let Some(membership) = &mut *lock(&self.capture) {
            return membership.append(work);
        }
        // Work on the legacy stream waits for every blocking stream, and one under capture never runs.
        if self.is_legacy()
            && capture::invalidate_where(|other| other.context.is(self.context) && other.is_blocking())
        {
            return Err(Status::CAPTURE_IMPLICIT);
        }
        work.run(self)
    }

    pub fn mark(&self) -> Result<Arc<dyn Marker>> {
        self.context.check(self.context.device.mark(self.queue))
    }

    /// For what cannot become part of a graph.
    pub fn forbid_capture(&self) -> Result<()> {
        lock(&self.capture)
            .as_ref()
            .map_or(Ok(()), |member| Err(member.invalidate(Status::CAPTURE_UNSUPPORTED)))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.forbid_capture()?;
        self.context.after_wait(self.context.device.wait(self.queue))
    }

    pub fn query(&self) -> Result<()> {
        self.forbid_capture()?;
        match self.context.device.is_idle(self.queue) {
            Ok(false) => Err(Status::NOT_READY),
            outcome => self.context.after_wait(outcome.map(drop)),
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !self.is_legacy() && !process::is_exiting() {
            let _ = self.context.check(self.context.device.destroy_queue(self.queue));
        }
    }
}
