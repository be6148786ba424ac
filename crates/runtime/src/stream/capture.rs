//! Stream capture: work that would have been queued becomes a graph, and events become its edges.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use redden_abi::{Error, Handle, Result, Status};

use super::graph::Graph;
use super::work::{Queue, Work};
use crate::handles::{self, lock};

static OPEN: Mutex<Vec<Arc<Capture>>> = Mutex::new(Vec::new());

/// What a capture needs of a stream.
pub struct Participant {
    pub queue: Queue,
    /// It takes turns with the legacy stream.
    pub is_blocking: bool,
    pub place: Mutex<Option<Membership>>,
}

impl Participant {
    pub fn is_legacy(&self) -> bool {
        self.queue.id == redden_device::Queue::DEFAULT
    }
}

pub struct Capture {
    pub id: Handle,
    pub graph: Arc<Graph>,
    /// The first is the one that began the capture. Empty once it has ended.
    streams: Mutex<Vec<Arc<Participant>>>,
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

    pub fn invalidate(&self, cause: impl Into<Error>) -> Error {
        self.capture.is_invalid.store(true, Ordering::Relaxed);
        cause.into()
    }

    pub fn append(&mut self, work: Arc<dyn Work>) -> Result<()> {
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
    pub fn draw_in(&self, stream: &Arc<Participant>) -> Result<()> {
        let mut streams = lock(&self.capture.streams);
        Status::INVALID_VALUE.unless(!streams.is_empty())?;
        match &mut *lock(&stream.place) {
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

pub fn begin(
    stream: &Arc<Participant>,
    graph: impl FnOnce() -> Arc<Graph>,
    frontier: Vec<Handle>,
) -> Result<()> {
    Status::CAPTURE_UNSUPPORTED.unless(!stream.is_legacy())?;
    Status::ILLEGAL_STATE.unless(lock(&stream.place).is_none())?;
    let capture = Arc::new(Capture {
        id: handles::fresh(),
        graph: graph(),
        streams: Mutex::new(vec![Arc::clone(stream)]),
        is_invalid: AtomicBool::new(false),
    });
    lock(&OPEN).push(Arc::clone(&capture));
    *lock(&stream.place) = Some(Membership { capture, frontier });
    Ok(())
}

pub fn end(stream: &Participant) -> Result<Handle> {
    let origin = lock(&stream.place).clone().ok_or(Status::ILLEGAL_STATE)?;
    let capture = &origin.capture;
    if lock(&capture.streams).first().is_none_or(|first| !std::ptr::eq(&**first, stream)) {
        return Err(origin.invalidate(Status::CAPTURE_UNMATCHED));
    }
    lock(&OPEN).retain(|open| open.id != capture.id);
    let streams = std::mem::take(&mut *lock(&capture.streams));
    let joined = capture.graph.ancestry(&origin.frontier);
    let members: Vec<_> = streams.iter().filter_map(|stream| lock(&stream.place).take()).collect();
    Status::CAPTURE_INVALIDATED.unless(origin.is_valid())?;
    let all_joined = members.iter().flat_map(|member| &member.frontier).all(|node| joined.contains(node));
    Status::CAPTURE_UNJOINED.unless(all_joined).map(|()| capture.graph.handle)
}

/// Spoils every capture that holds such a stream, and tells whether there was one.
pub fn invalidate_where(is_affected: impl Fn(&Participant) -> bool) -> bool {
    let mut affected = lock(&OPEN).clone();
    affected.retain(|capture| lock(&capture.streams).iter().any(|stream| is_affected(stream)));
    affected.iter().for_each(|capture| capture.is_invalid.store(true, Ordering::Relaxed));
    !affected.is_empty()
}
