//! Allocations that processes share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use redden_abi::{Result, Status, unsupported};
use redden_device::{Placement, Sharing, Ticket};

use super::allocation::{self, Allocation, Origin};
use super::pool::PoolKind;
use crate::context::Context;
use crate::handles::lock;
use crate::process::lifecycle;

/// Each with how often it has been opened. A reset closes them.
static OPENED: Mutex<BTreeMap<Ticket, (Weak<Allocation>, u32)>> = Mutex::new(BTreeMap::new());

fn sharing(context: &'static Context) -> Result<&'static dyn Sharing> {
    context
        .device
        .sharing()
        .map_or_else(|| unsupported("sharing memory with this driver, which lacks it"), Ok)
}

pub fn can_be_shared(allocation: &Allocation) -> bool {
    allocation.placement == Placement::Device && matches!(allocation.origin, Origin::Allocated)
}

/// Of the whole allocation that an address lies in.
pub fn share(address: u64) -> Result<Ticket> {
    let found =
        allocation::containing(address).filter(|found| can_be_shared(found)).ok_or(Status::INVALID_VALUE)?;
    found.context.check(sharing(found.context)?.share(found.address))
}

/// The same, of a block of an exportable pool.
pub fn export(address: u64) -> Result<Ticket> {
    let found = allocation::starting_at(address).ok_or(Status::INVALID_VALUE)?;
    let Origin::Pool(pool) = &found.origin else { return Err(Status::INVALID_VALUE.into()) };
    let PoolKind::Exportable(register) = &pool.kind else { return Err(Status::INVALID_VALUE.into()) };
    let ticket = found.context.check(sharing(found.context)?.share(found.address))?;
    register.add(&ticket).map(|()| ticket).map_err(|error| Status::UNKNOWN.because(error))
}

pub fn is_imported(address: u64) -> bool {
    allocation::starting_at(address).is_some_and(|found| matches!(found.origin, Origin::Opened))
}

pub fn open(context: &'static Context, ticket: Ticket) -> Result<u64> {
    let mut opened = lock(&OPENED);
    if let Some((known, count)) = opened.get_mut(&ticket)
        && let Some(known) = known.upgrade()
    {
        *count += 1;
        return Ok(known.address);
    }
    let (address, size) = context.check(sharing(context)?.open(&ticket))?;
    let allocation = Allocation::new(context, address, size, Placement::Device, Origin::Opened, 0);
    opened.insert(ticket, (Arc::downgrade(&allocation), 1));
    Ok(allocation.publish())
}

pub fn close(address: u64) -> Result<()> {
    if lifecycle::is_exiting() {
        return Ok(());
    }
    let found = allocation::starting_at(address).ok_or(Status::INVALID_VALUE)?;
    let mut opened = lock(&OPENED);
    let is_it = |known: &Weak<Allocation>| std::ptr::eq(known.as_ptr(), &*found);
    let (&ticket, (_, count)) =
        opened.iter_mut().find(|(_, (known, _))| is_it(known)).ok_or(Status::INVALID_VALUE)?;
    *count -= 1;
    if *count == 0 {
        opened.remove(&ticket);
        found.withdraw();
    }
    Ok(())
}
