//! Stores that a wave has issued, but that no other wave can see yet.

use std::collections::VecDeque;
use std::ops::Range;

use crate::execute::global::Request;
use crate::isa::{Row, each_lane};

pub struct Store {
    pub request: Request,
    rows: [Row; 4],
    extent: Range<u64>,
    /// It has outlasted one of its wave's turns.
    old: bool,
}

impl Store {
    pub fn rows(&self) -> &[Row] {
        &self.rows[..self.request.bytes.div_ceil(4) as usize]
    }
}

/// From the lowest byte that a request touches to the highest.
pub fn extent(request: &Request) -> Range<u64> {
    let addresses = each_lane(request.lanes).map(|lane| request.addresses[lane]);
    let (low, high) =
        addresses.fold((u64::MAX, 0), |(low, high), address| (address.min(low), address.max(high)));
    low..high.saturating_add(request.bytes.into())
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Oldest first.
#[derive(Default)]
pub struct StoreQueue(VecDeque<Store>);

impl StoreQueue {
    pub const CAPACITY: usize = 8;

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, request: &Request, rows: &[Row]) {
        let mut store =
            Store { request: request.clone(), rows: Default::default(), extent: extent(request), old: false };
        store.rows[..rows.len()].copy_from_slice(rows);
        self.0.push_back(store);
    }

    /// The oldest store, unless no more than `allowed` are left.
    pub fn pop_beyond(&mut self, allowed: usize) -> Option<Store> {
        if self.0.len() > allowed { self.0.pop_front() } else { None }
    }

    /// How many stores may stay behind when the wave itself touches these addresses.
    pub fn independent_of(&self, request: &Request) -> usize {
        let addresses = if self.is_empty() { 0..0 } else { extent(request) };
        self.0.iter().rev().take_while(|store| !overlap(&store.extent, &addresses)).count()
    }

    /// Marks every store as old, and says how many were not.
    pub fn age(&mut self) -> usize {
        self.0.iter_mut().map(|store| usize::from(!std::mem::replace(&mut store.old, true))).sum()
    }

    /// The newest store, if it may overtake the rest. That is the order which shows a missing wait.
    pub fn pop_overtaking(&mut self) -> Option<Store> {
        let newest = &self.0.back()?.extent;
        let blocked = self.0.iter().rev().skip(1).any(|store| overlap(&store.extent, newest));
        if blocked { None } else { self.0.pop_back() }
    }
}
