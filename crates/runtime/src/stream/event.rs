//! Events: the latest point in a stream at which each was recorded.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use redden_abi::graphs::NodeType;
use redden_abi::streams::EventFlags;
use redden_abi::{Handle, Result, Status};
use redden_device::{Marker, Ticket};

use super::capture::Membership;
use super::counter::Counter;
use super::streams::Stream;
use super::work::{Queue, Work};
use crate::context::{Call, Context, primary_contexts};
use crate::handles::{self, Handles, lock};

pub static EVENTS: Handles<Arc<Event>> = Handles::new(Status::INVALID_HANDLE);

pub struct Event {
    pub handle: Handle,
    pub context: &'static Context,
    is_timed: bool,
    point: Mutex<Point>,
    /// If processes share it: its counter, and the number of this process's last recording.
    shared: Option<(Counter, AtomicU64)>,
}

#[derive(Clone)]
enum Point {
    Unrecorded,
    Queued(Arc<dyn Marker>),
    Captured(Membership),
}

impl Event {
    pub fn create(call: Call, flags: EventFlags) -> Result<Handle> {
        let (context, is_timed) = (call.context()?, !flags.has(EventFlags::DISABLE_TIMING));
        let known = EventFlags::BLOCKING_SYNC | EventFlags::DISABLE_TIMING | EventFlags::INTERPROCESS;
        Status::INVALID_VALUE
            .unless(flags.is_within(known) && !(flags.has(EventFlags::INTERPROCESS) && is_timed))?;
        let counter = flags.has(EventFlags::INTERPROCESS).then(Counter::create).transpose()?;
        Ok(Self::add(context, is_timed, counter))
    }

    /// Another process's.
    pub fn open(call: Call, ticket: &Ticket) -> Result<Handle> {
        Ok(Self::add(call.context()?, false, Some(Counter::open(ticket)?)))
    }

    fn add(context: &'static Context, is_timed: bool, counter: Option<Counter>) -> Handle {
        let (point, shared) =
            (Mutex::new(Point::Unrecorded), counter.map(|counter| (counter, AtomicU64::new(0))));
        let event = Self { handle: handles::fresh(), context, is_timed, point, shared };
        EVENTS.put(event.handle, Arc::new(event))
    }

    pub fn share(&self) -> Result<Ticket> {
        Ok(self.shared.as_ref().ok_or(Status::INVALID_HANDLE)?.0.ticket())
    }

    pub fn get(call: Call, handle: Handle) -> Result<Arc<Self>> {
        primary_contexts()?;
        let event = EVENTS.get(handle)?;
        call.admit(event.context).map(|_| event)
    }

    pub fn record(&self, stream: &Stream) -> Result<()> {
        self.set_point(stream.queue(), stream.membership())
    }

    fn set_point(&self, queue: Queue, membership: Option<Membership>) -> Result<()> {
        Status::INVALID_HANDLE.unless(self.context.is(queue.context))?;
        *lock(&self.point) = match membership {
            Some(membership) => Point::Captured(membership),
            None => {
                if let Some((counter, own)) = &self.shared {
                    own.store(counter.record(queue)?, Relaxed);
                }
                Point::Queued(queue.mark()?)
            }
        };
        Ok(())
    }

    /// `None` if the event was never recorded, which counts as complete.
    fn marker(&self) -> Result<Option<Arc<dyn Marker>>> {
        let foreign =
            self.shared.as_ref().and_then(|(counter, own)| counter.foreign_marker(own.load(Relaxed)));
        match &*lock(&self.point) {
            Point::Unrecorded | Point::Queued(_) if foreign.is_some() => Ok(foreign),
            Point::Unrecorded => Ok(None),
            Point::Queued(marker) => Ok(Some(Arc::clone(marker))),
            Point::Captured(place) if place.has_ended() => Err(Status::INVALID_VALUE.into()),
            Point::Captured(place) => Err(place.invalidate(Status::CAPTURED_EVENT)),
        }
    }

    /// Makes a queue wait for the event.
    fn hold(&self, Queue { context, id }: Queue) -> Result<()> {
        self.marker()?.map_or(Ok(()), |marker| context.check(marker.hold(&*context.device, id)))
    }

    /// Makes any stream wait for the event. A captured event draws the stream into its capture.
    pub fn precede(&self, stream: &Stream) -> Result<()> {
        let point = lock(&self.point).clone();
        match (point, stream.membership()) {
            (Point::Captured(membership), _) => membership.draw_in(&stream.participant),
            (Point::Queued(_), Some(own)) => Err(own.invalidate(Status::CAPTURE_ISOLATION)),
            (Point::Queued(_) | Point::Unrecorded, _) => self.hold(stream.queue()),
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.marker()?.map_or(Ok(()), |marker| self.context.after_wait(marker.wait()))
    }

    pub fn query(&self) -> Result<()> {
        match self.marker()?.map_or(Ok(true), |marker| marker.is_reached()) {
            Ok(false) => Err(Status::NOT_READY.into()),
            outcome => self.context.after_wait(outcome.map(drop)),
        }
    }

    pub fn milliseconds_since(&self, start: &Self) -> Result<f32> {
        let timed = |event: &Self| -> Result<_> {
            Ok(event.marker()?.filter(|_| event.is_timed).ok_or(Status::INVALID_HANDLE)?)
        };
        let (earlier, later) = (timed(start)?, timed(self)?);
        Status::INVALID_HANDLE.unless(self.context.is(start.context))?;
        start.query()?;
        self.query()?;
        self.context.check(later.milliseconds_since(&*earlier))
    }
}

/// Records an event that lives outside the graph.
pub struct Record(pub Arc<Event>);

impl Work for Record {
    fn node_type(&self) -> NodeType {
        NodeType::EVENT_RECORD
    }

    fn run(&self, queue: Queue) -> Result<()> {
        self.0.set_point(queue, None)
    }
}

/// Waits for such an event.
pub struct Wait(pub Arc<Event>);

impl Work for Wait {
    fn node_type(&self) -> NodeType {
        NodeType::WAIT_EVENT
    }

    fn run(&self, queue: Queue) -> Result<()> {
        self.0.hold(queue)
    }
}
