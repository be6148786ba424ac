//! The host's pages, which a software device's memory is made of.

use std::fs::File;
use std::os::fd::AsRawFd;

use redden_device::{Error, Result};

pub const PAGE: usize = 4096;

pub enum Contents<'a> {
    /// Addresses only.
    Nothing,
    Zeros,
    Shared(&'a File),
}

fn map(address: u64, size: usize, contents: Contents, placing: i32) -> Result<u64> {
    let (usable, private) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    let (protection, flags, file) = match contents {
        Contents::Nothing => (libc::PROT_NONE, private | libc::MAP_NORESERVE, -1),
        Contents::Zeros => (usable, private, -1),
        Contents::Shared(file) => (usable, libc::MAP_SHARED, file.as_raw_fd()),
    };
    // SAFETY: nothing is replaced, except for `replace`, whose caller vouches for that.
    let start = unsafe { libc::mmap(address as *mut _, size, protection, flags | placing, file, 0) };
    if start == libc::MAP_FAILED { Err(Error::OutOfMemory) } else { Ok(start as u64) }
}

/// At the address `wanted`, if that is free.
pub fn take(wanted: u64, size: usize, contents: Contents) -> Result<u64> {
    map(wanted, size, contents, 0)
}

/// # Safety
/// The pages came from [`take`], and nothing is using them.
pub unsafe fn replace(address: u64, size: usize, contents: Contents) -> Result<()> {
    map(address, size, contents, libc::MAP_FIXED).map(drop)
}

/// # Safety
/// As for [`replace`].
pub unsafe fn give_back(address: u64, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(address as *mut _, size) };
}
