//! Streams: a device's queue, or the open end of a graph under capture.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use redden_abi::kernels::LaunchAttributeId;
use redden_abi::streams::{BuiltInStream, StreamFlags, StreamHint};
use redden_abi::{Handle, Result, Status};

use super::capture::{self, Membership, Participant};
use super::work::{Queue, Work};
use crate::context::{Call, Context, DefaultStream, PerContext, primary_contexts};
use crate::handles::{self, Handles, lock};
use crate::process::lifecycle;

pub static STREAMS: Handles<Arc<Stream>> = Handles::new(Status::INVALID_HANDLE);
/// Each thread's own stream under the thread, and the legacy stream under none.
static DEFAULTS: PerContext<Mutex<HashMap<Option<libc::pthread_t>, Arc<Stream>>>> = PerContext::new();

pub struct Stream {
    pub id: Handle,
    pub context: &'static Context,
    pub(crate) flags: StreamFlags,
    pub(crate) participant: Arc<Participant>,
    /// Kept so that they can be read back.
    pub(crate) hints: Mutex<HashMap<LaunchAttributeId, StreamHint>>,
}

impl Stream {
    fn new(context: &'static Context, id: redden_device::Queue, flags: StreamFlags) -> Arc<Self> {
        let (queue, is_blocking) = (Queue { context, id }, !flags.has(StreamFlags::NON_BLOCKING));
        let participant = Arc::new(Participant { queue, is_blocking, place: Mutex::default() });
        Arc::new(Self { id: handles::fresh(), context, flags, participant, hints: Mutex::default() })
    }

    pub(crate) fn create(call: Call, flags: StreamFlags) -> Result<Handle> {
        let context = call.context()?;
        Status::INVALID_VALUE.unless(flags.is_within(StreamFlags::NON_BLOCKING))?;
        let queue = context.check(context.device.create_queue(flags == StreamFlags::NONE))?;
        let stream = Self::new(context, queue, flags);
        Ok(STREAMS.put(stream.id, stream))
    }

    /// Another stream on a software device's queue, which no capture reaches. Through it, ROCm's libraries put their
    /// kernels in that queue when the emulator runs them.
    pub fn alias(queue: Queue) -> Handle {
        let stream = Self::new(queue.context, queue.id, StreamFlags::NON_BLOCKING);
        STREAMS.put(stream.id, stream)
    }

    /// A reset of the device ends every stream.
    pub fn is_live(handle: u64) -> bool {
        STREAMS.get(Handle(handle)).is_ok()
    }

    /// The stream that a handle means in this call.
    pub fn get(call: Call, handle: Handle) -> Result<Arc<Self>> {
        let default = match BuiltInStream(handle.0) {
            _ if handle == Handle::NULL => call.default_stream,
            BuiltInStream::LEGACY => DefaultStream::Legacy,
            BuiltInStream::PER_THREAD => DefaultStream::PerThread,
            _ => {
                primary_contexts()?;
                let stream = STREAMS.get(handle)?;
                return call.admit(stream.context).map(|_| stream);
            }
        };
        let context = call.context()?;
        // SAFETY: pthread_self has no preconditions.
        let owner = (default == DefaultStream::PerThread).then(|| unsafe { libc::pthread_self() });
        let mut streams = lock(DEFAULTS.of(context));
        if let Some(stream) = streams.get(&owner) {
            return Ok(Arc::clone(stream));
        }
        let queue = match default {
            DefaultStream::Legacy => redden_device::Queue::DEFAULT,
            DefaultStream::PerThread => context.check(context.device.create_queue(true))?,
        };
        Ok(Arc::clone(streams.entry(owner).or_insert(Self::new(context, queue, StreamFlags::NONE))))
    }

    pub fn queue(&self) -> Queue {
        self.participant.queue
    }

    /// Its place in a capture, if it is in one.
    pub(crate) fn membership(&self) -> Option<Membership> {
        lock(&self.participant.place).clone()
    }

    pub fn is_capturing(&self) -> bool {
        lock(&self.participant.place).is_some()
    }

    /// Runs the work, or adds it to the graph under capture.
    pub fn submit(&self, work: impl Work) -> Result<()> {
        if let Some(membership) = &mut *lock(&self.participant.place) {
            return membership.append(Arc::new(work));
        }
        self.run(&work)
    }

    /// For a stream that is not capturing.
    pub(super) fn run(&self, work: &dyn Work) -> Result<()> {
        // Work on the legacy stream waits for every blocking stream, and one under capture never runs.
        let is_waited_for = |other: &Participant| other.queue.context.is(self.context) && other.is_blocking;
        Status::CAPTURE_IMPLICIT
            .unless(!(self.participant.is_legacy() && capture::invalidate_where(is_waited_for)))?;
        work.run(self.queue())
    }

    /// For what cannot become part of a graph.
    pub fn forbid_capture(&self) -> Result<()> {
        self.membership().map_or(Ok(()), |member| Err(member.invalidate(Status::CAPTURE_UNSUPPORTED)))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.forbid_capture()?;
        self.context.after_wait(self.context.device.wait(self.queue().id))
    }

    pub fn query(&self) -> Result<()> {
        self.forbid_capture()?;
        match self.context.device.is_idle(self.queue().id) {
            Ok(false) => Err(Status::NOT_READY.into()),
            outcome => self.context.after_wait(outcome.map(drop)),
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !self.participant.is_legacy() && !lifecycle::is_exiting() {
            let _ = self.context.check(self.context.device.destroy_queue(self.queue().id));
        }
    }
}

pub fn release_all(context: &Context) {
    STREAMS.remove_where(|stream| stream.context.is(context));
    lock(DEFAULTS.of(context)).clear();
}
