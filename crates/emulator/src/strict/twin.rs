//! Finds dependence on uninitialised registers, LDS and scratch.
//!
//! Every wave has a twin that starts from noise where the wave starts from zeros. The wave's exchanges with
//! global memory are logged and replayed to the twin. Garbage may flow anywhere else, but if the twin asks for
//! something different or branches differently, two runs on hardware could differ too.

use crate::Violation;
use crate::execute::global::{Port, Request, Update};
use crate::execute::{Outcome, stop};
use crate::isa::{Cache, LANES, Row, each_lane};

/// One block's exchanges, each kind in order.
#[derive(Default)]
pub struct Log {
    requests: Vec<Request>,
    rows: Vec<Row>,
    updates: Vec<Update>,
    scalar_loads: Vec<(u64, [u32; 16])>,
}

pub struct Recorder<'a> {
    port: &'a mut dyn Port,
    log: &'a mut Log,
}

impl<'a> Recorder<'a> {
    pub fn new(port: &'a mut dyn Port, log: &'a mut Log) -> Self {
        log.requests.clear();
        log.rows.clear();
        log.updates.clear();
        log.scalar_loads.clear();
        Self { port, log }
    }

    fn record(&mut self, request: &Request, rows: &[Row]) {
        self.log.requests.push(request.clone());
        self.log.rows.extend_from_slice(rows);
    }
}

impl Port for Recorder<'_> {
    fn load(&mut self, request: &Request, rows: &mut [Row]) -> Outcome {
        self.port.load(request, rows).map(|()| self.record(request, rows))
    }

    fn store(&mut self, request: &Request, rows: &[Row]) -> Outcome {
        self.port.store(request, rows).map(|()| self.record(request, rows))
    }

    fn update(&mut self, request: &Request, update: &Update, old: &mut [Row; 2]) -> Outcome {
        self.log.updates.push(update.clone());
        self.port.update(request, update, old).map(|()| self.record(request, old))
    }

    fn load_scalar(&mut self, address: u64, coherent: bool, words: &mut [u32]) -> Outcome {
        self.port.load_scalar(address, coherent, words)?;
        let mut logged = [0; 16];
        logged[..words.len()].copy_from_slice(words);
        self.log.scalar_loads.push((address, logged));
        Ok(())
    }

    fn await_stores(&mut self, allowed: usize) -> Outcome {
        self.port.await_stores(allowed)
    }

    fn invalidate(&mut self, cache: Cache) {
        self.port.invalidate(cache);
    }

    fn note_clock_read(&mut self) {
        self.port.note_clock_read();
    }
}

/// The twin runs the same block, so it makes the same sequence of calls unless a descriptor is uninitialised.
pub struct Replayer<'a> {
    requests: &'a [Request],
    rows: &'a [Row],
    updates: &'a [Update],
    scalar_loads: &'a [(u64, [u32; 16])],
}

fn take<'a, T>(items: &mut &'a [T], count: usize) -> Outcome<&'a [T]> {
    items.split_off(..count).map_or_else(|| stop(Violation::Uninitialised("a descriptor"), None), Ok)
}

/// Fails for the first of `lanes` in which the wave and its twin differ.
#[inline(always)]
fn agree(what: &'static str, lanes: u32, differs: impl Fn(usize) -> bool) -> Outcome {
    if !(0..LANES).fold(false, |any, lane| any | differs(lane)) {
        return Ok(());
    }
    each_lane(lanes)
        .find(|&lane| differs(lane))
        .map_or(Ok(()), |lane| stop(Violation::Uninitialised(what), Some(lane)))
}

impl<'a> Replayer<'a> {
    pub fn new(log: &'a Log) -> Self {
        Self {
            requests: &log.requests,
            rows: &log.rows,
            updates: &log.updates,
            scalar_loads: &log.scalar_loads,
        }
    }

    /// The rows that went with the wave's matching request.
    fn next(&mut self, request: &Request, rows: usize) -> Outcome<&'a [Row]> {
        let logged = &take(&mut self.requests, 1)?[0];
        if let Some(lane) = each_lane(logged.lanes ^ request.lanes).next() {
            return stop(Violation::Uninitialised("whether a thread accesses memory"), Some(lane));
        }
        agree("an address", request.lanes, |lane| logged.addresses[lane] != request.addresses[lane])?;
        take(&mut self.rows, rows)
    }
}

impl Port for Replayer<'_> {
    fn load(&mut self, request: &Request, rows: &mut [Row]) -> Outcome {
        let logged = self.next(request, rows.len())?;
        rows.iter_mut().zip(logged).for_each(|(row, logged)| row.merge(logged, request.lanes, u32::MAX));
        Ok(())
    }

    fn store(&mut self, request: &Request, rows: &[Row]) -> Outcome {
        let (logged, bits) = (self.next(request, rows.len())?, u32::MAX >> (32 - 8 * request.bytes.min(4)));
        let mut pairs = rows.iter().zip(logged);
        pairs.try_for_each(|(a, b)| {
            agree("a stored value", request.lanes, |lane| (a.0[lane] ^ b.0[lane]) & bits != 0)
        })
    }

    fn update(&mut self, request: &Request, update: &Update, old: &mut [Row; 2]) -> Outcome {
        self.load(request, old)?;
        let logged = &take(&mut self.updates, 1)?[0];
        agree("an atomic's operand", request.lanes, |lane| logged.operands[lane] != update.operands[lane])
    }

    fn load_scalar(&mut self, address: u64, _coherent: bool, words: &mut [u32]) -> Outcome {
        let (logged_address, logged) = &take(&mut self.scalar_loads, 1)?[0];
        words.copy_from_slice(&logged[..words.len()]);
        if address == *logged_address { Ok(()) } else { stop(Violation::Uninitialised("an address"), None) }
    }

    fn await_stores(&mut self, _allowed: usize) -> Outcome {
        Ok(())
    }

    fn invalidate(&mut self, _cache: Cache) {}

    fn note_clock_read(&mut self) {}
}
