//! Loaded objects whose own cudart redden could not take over.
//!
//! Many are linked and never used. One that is used comes to this library for its driver, and is refused then.

use std::collections::BTreeMap;
use std::sync::Mutex;

use redden_abi::{Result, Status};

use super::caller;
use super::objects::{file_at, object_at};
use crate::handles::lock;

/// By an address in each. The reason goes once it has been told.
static UNSERVED: Mutex<BTreeMap<u64, Option<String>>> = Mutex::new(BTreeMap::new());

pub fn add(address: u64, reason: String) {
    lock(&UNSERVED).insert(address, Some(reason));
}

pub fn remove(address: u64) {
    lock(&UNSERVED).remove(&address);
}

/// Fails if such an object made the current call.
pub fn refuse_caller() -> Result<()> {
    let addresses: Vec<u64> = lock(&UNSERVED).keys().copied().collect();
    if addresses.is_empty() {
        return Ok(());
    }
    let caller = caller::address().map(|address| object_at(address as *const _));
    let Some(address) = addresses.into_iter().find(|&address| Some(object_at(address as *const _)) == caller)
    else {
        return Ok(());
    };
    let reason = lock(&UNSERVED).get_mut(&address).and_then(Option::take);
    let told =
        |reason| Status::NOT_SUPPORTED.because(format_args!("cannot serve {}: {reason}", file_at(address)));
    Err(reason.map_or(Status::NOT_SUPPORTED.into(), told))
}
