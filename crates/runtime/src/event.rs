//! Events: the latest point in a stream at which each was recorded.

use std::sync::{Arc, Mutex};

use redden_device::Marker;

use crate::capture::Membership;
use crate::context::Context;
use crate::handles::{Handle, Handles, lock};
use crate::status::{Result, Status};
use crate::stream::Stream;

pub static EVENTS: Handles<Arc<Event>> = Handles::new(Status::INVALID_HANDLE);

const BLOCKING_SYNC: u32 = 1;
const WITHOUT_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;

pub struct Event {
    pub handle: Handle,
    pub context: &'static Context,
    is_timed: bool,
    point: Mutex<Point>,
}

#[derive(Clone)]
enum Point {
    Unrecorded,
    Queued(Arc<dyn Marker>),
    Captured(Membership),
}

impl Event {
    pub fn create(flags: u32) -> Result<Handle> {
        let context = Context::current()?;
        let is_timed = flags & WITHOUT_TIMING == 0;
        Status::INVALID_VALUE.unless(flags & !(BLOCKING_SYNC | WITHOUT_TIMING | INTERPROCESS) == 0)?;
        Status::INVALID_VALUE.unless(flags & INTERPROCESS == 0 || !is_timed)?;
        let event = Self { handle: Handle::fresh(), context, is_timed, point: Mutex::new(Point::Unrecorded) };
        Ok(EVENTS.put(event.handle, Arc::new(event)))
    }

    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        crate::process::primary_contexts()?;
        let event = EVENTS.get(handle)?;
        event.context.usable().map(|_| event)
    }

    pub fn record(&self, stream: &Stream) -> Result<()> {
        Status::INVALID_HANDLE.unless(self.context.is(stream.context))?;
        let membership = lock(&stream.capture).clone();
        *lock(&self.point) = match membership {
            Some(membership) => Point::Captured(membership),
            None => Point::Queued(stream.mark()?),
        };
        Ok(())
    }

    /// `None` if the event was never recorded, which counts as complete.
    fn marker(&self) -> Result<Option<Arc<dyn Marker>>> {
        match &*lock(&self.point) {
            Point::Unrecorded => Ok(None),
            Point::Queued(marker) => Ok(Some(Arc::clone(marker))),
            Point::Captured(place) if place.has_ended() => Err(Status::INVALID_VALUE),
            Point::Captured(place) => Err(place.invalidate(Status::CAPTURED_EVENT)),
        }
    }

    /// Makes a stream that is not capturing wait for the event.
    pub fn hold(&self, stream: &Stream) -> Result<()> {
        self.marker()?
            .map_or(Ok(()), |marker| stream.context.check(marker.hold(&*stream.context.device, stream.queue)))
    }

    /// Makes any stream wait for the event. A captured event draws the stream into its capture.
    pub fn precede(&self, stream: &Arc<Stream>) -> Result<()> {
        let point = lock(&self.point).clone();
        let own = lock(&stream.capture).clone();
        match (point, own) {
            (Point::Captured(membership), _) => membership.draw_in(stream),
            (Point::Queued(_), Some(own)) => Err(own.invalidate(Status::CAPTURE_ISOLATION)),
            (Point::Queued(_) | Point::Unrecorded, _) => self.hold(stream),
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.marker()?.map_or(Ok(()), |marker| self.context.after_wait(marker.wait()))
    }

    pub fn query(&self) -> Result<()> {
        match self.marker()?.map_or(Ok(true), |marker| marker.is_reached()) {
            Ok(false) => Err(Status::NOT_READY),
            outcome => self.context.after_wait(outcome.map(drop)),
        }
    }

    pub fn milliseconds_since(&self, start: &Self) -> Result<f32> {
        let timed = |event: &Self| event.marker()?.filter(|_| event.is_timed).ok_or(Status::INVALID_HANDLE);
        let (earlier, later) = (timed(start)?, timed(self)?);
        Status::INVALID_HANDLE.unless(self.context.is(start.context))?;
        start.query()?;
        self.query()?;
        self.context.check(later.milliseconds_since(&*earlier))
    }
}
