//! Memory that the program places itself, and memory that processes share.

use std::any::Any;
use std::os::fd::{BorrowedFd, OwnedFd};

use crate::Result;

/// The unit of blocks and of their addresses, as on NVIDIA's GPUs. AMD's is a divisor of it.
pub const GRANULE: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    None,
    Read,
    ReadWrite,
}

/// Memory with no address. Mappings do not keep it, so it must outlive them.
pub trait Block: Any + Send + Sync {
    fn export(&self) -> Result<OwnedFd>;
}

/// Addresses and sizes are multiples of [`GRANULE`].
pub trait VirtualMemory {
    /// Takes the address `wanted` if that is free.
    fn reserve(&self, size: usize, alignment: usize, wanted: u64) -> Result<u64>;
    /// # Safety
    /// The range is a whole reservation, in which nothing is mapped.
    unsafe fn release(&self, address: u64, size: usize) -> Result<()>;
    fn create(&self, size: usize, is_exportable: bool) -> Result<Box<dyn Block>>;
    fn import(&self, file: BorrowedFd) -> Result<Box<dyn Block>>;
    /// Nothing can reach the range until it is given a [`Protection`].
    ///
    /// # Safety
    /// The range lies in a reservation, and nothing is mapped in it.
    unsafe fn map(&self, address: u64, size: usize, block: &dyn Block) -> Result<()>;
    /// Waits for all queued work first.
    ///
    /// # Safety
    /// The range is one whole mapping.
    unsafe fn unmap(&self, address: u64, size: usize) -> Result<()>;
    /// What this device's kernels may do with a mapping.
    ///
    /// # Safety
    /// As for `unmap`.
    unsafe fn protect(&self, address: u64, size: usize, protection: Protection) -> Result<()>;
}

/// Names an allocation to other processes.
pub type Ticket = [u8; 64];

pub trait Sharing {
    /// `address` starts an allocation in the device's own memory.
    fn share(&self, address: u64) -> Result<Ticket>;
    /// Gives the address and the size of another process's allocation.
    fn open(&self, ticket: &Ticket) -> Result<(u64, usize)>;
    /// Waits for all queued work first.
    fn close(&self, address: u64) -> Result<()>;
}
