//! The opaque values that stand for streams, events and the like. A stale or made-up one is an error, never a
//! crash.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use redden_abi::{Handle, Result, Status};

const FIRST: u64 = 1 << 60;

/// Never given out twice, and above every user address, because kernels go by handle or by their stub's address.
pub fn fresh() -> Handle {
    static NEXT: AtomicU64 = AtomicU64::new(FIRST);
    Handle(NEXT.fetch_add(16, Ordering::Relaxed))
}

/// Whether it is one of redden's, and not an address.
pub fn is_fresh(handle: Handle) -> bool {
    handle.0 >= FIRST
}

pub struct Handles<T> {
    items: Mutex<BTreeMap<Handle, T>>,
    when_missing: Status,
}

impl<T: Clone> Handles<T> {
    pub const fn new(when_missing: Status) -> Self {
        Self { items: Mutex::new(BTreeMap::new()), when_missing }
    }

    pub fn add(&self, item: T) -> Handle {
        self.put(fresh(), item)
    }

    pub fn put(&self, handle: Handle, item: T) -> Handle {
        let replaced = lock(&self.items).insert(handle, item);
        drop(replaced);
        handle
    }

    pub fn get(&self, handle: Handle) -> Result<T> {
        lock(&self.items).get(&handle).cloned().ok_or(self.when_missing.into())
    }

    pub fn remove(&self, handle: Handle) -> Result<T> {
        lock(&self.items).remove(&handle).ok_or(self.when_missing.into())
    }

    /// The items go to the caller, so that they are dropped outside the lock.
    pub fn remove_where(&self, unwanted: impl Fn(&T) -> bool) -> Vec<T> {
        lock(&self.items).extract_if(.., |_, item| unwanted(item)).map(|(_, item)| item).collect()
    }

    pub fn all(&self) -> Vec<T> {
        lock(&self.items).values().cloned().collect()
    }
}

/// A panic is reported as the failure of one call, and must not fail every later one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
