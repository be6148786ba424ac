//! Stream capture: work that would have been queued becomes a graph, and events become its edges.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::graph::Graph;
use crate::handles::{Handle, lock};
use crate::status::{Result, Status};
use crate::stream::Stream;
use crate::work::Work;

static OPEN: Mutex<Vec<Arc<Capture>>> = Mutex::new(Vec::new());

pub struct Capture {
    pub id: Handle,
    pub graph: Arc<Graph>,
    /// The first is the one that began the capture. Empty once it has ended.
    streams: Mutex<Vec<Arc<Stream>>>,
    is_invalid: AtomicBool,
}

/// A place in a capture, held by a stream or an event.
#[derive(Clone)]
pub struct Membership {
    pub capture: Arc<Capture>,
    /// The nodes that whatever comes next depends on.
    pub frontier: Vec<Handle>,
}

impl Membership {
    pub fn is_valid(&self) -> bool {
        !self.capture.is_invalid.load(Ordering::Relaxed)
    }

    pub fn has_ended(&self) -> bool {
        lock(&self.capture.streams).is_empty()
    }

    pub fn invalidate(&self, cause: Status) -> Status {
        self.capture.is_invalid.store(true, Ordering::Relaxed);
        cause
    }

    pub fn append(&mut self, work: Work) -> Result<()> {
        Status::CAPTURE_INVALIDATED.unless(self.is_valid())?;
        self.frontier = vec![self.capture.graph.add(work, &self.frontier)?];
        Ok(())
    }

    pub fn depend_on(&mut self, nodes: &[Handle]) {
        for node in nodes {
            if !self.frontier.contains(node) {
                self.frontier.push(*node);
            }
        }
    }

    /// Makes `stream` wait for this place.
    pub fn draw_in(&self, stream: &Arc<Stream>) -> Result<()> {
        let mut streams = lock(&self.capture.streams);
        Status::INVALID_VALUE.unless(!streams.is_empty())?;
        match &mut *lock(&stream.capture) {
            Some(own) if own.capture.id == self.capture.id => own.depend_on(&self.frontier),
            Some(own) => return Err(own.invalidate(self.invalidate(Status::CAPTURE_MERGE))),
            None if stream.is_legacy() => return Err(self.invalidate(Status::CAPTURE_IMPLICIT)),
            vacant @ None => {
                *vacant = Some(self.clone());
                streams.push(Arc::clone(stream));
            }
        }
        Ok(())
    }
}

pub fn begin(stream: &Arc<Stream>, graph: impl FnOnce() -> Arc<Graph>, frontier: Vec<Handle>) -> Result<()> {
    Status::CAPTURE_UNSUPPORTED.unless(!stream.is_legacy())?;
    Status::ILLEGAL_STATE.unless(!stream.is_capturing())?;
    let capture = Arc::new(Capture {
        id: Handle::fresh(),
        graph: graph(),
        streams: Mutex::new(vec![Arc::clone(stream)]),
        is_invalid: AtomicBool::new(false),
    });
    lock(&OPEN).push(Arc::clone(&capture));
    *lock(&stream.capture) = Some(Membership { capture, frontier });
    Ok(())
}

pub fn end(stream: &Stream) -> Result<Handle> {
    let origin = lock(&stream.capture).clone().ok_or(Status::ILLEGAL_STATE)?;
    let capture = &origin.capture;
    if lock(&capture.streams).first().is_none_or(|first| first.id != stream.id) {
        return Err(origin.invalidate(Status::CAPTURE_UNMATCHED));
    }
    lock(&OPEN).retain(|open| open.id != capture.id);
    let streams = std::mem::take(&mut *lock(&capture.streams));
    let joined = capture.graph.ancestry(&origin.frontier);
    let members: Vec<_> = streams.iter().filter_map(|stream| lock(&stream.capture).take()).collect();
    Status::CAPTURE_INVALIDATED.unless(origin.is_valid())?;
    let all_joined = members.iter().flat_map(|member| &member.frontier).all(|node| joined.contains(node));
    Status::CAPTURE_UNJOINED.unless(all_joined).map(|()| capture.graph.handle)
}

/// Spoils every capture that holds such a stream, and tells whether there was one.
pub fn invalidate_where(is_affected: impl Fn(&Stream) -> bool) -> bool {
    let mut affected = lock(&OPEN).clone();
    affected.retain(|capture| lock(&capture.streams).iter().any(|stream| is_affected(stream)));
    affected.iter().for_each(|capture| capture.is_invalid.store(true, Ordering::Relaxed));
    !affected.is_empty()
}
