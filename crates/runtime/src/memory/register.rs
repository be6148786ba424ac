//! What the descriptor of an exported pool stands for. Blocks are shared one by one, and programs find a block's pool
//! by trying each, so the file lists the blocks that are the pool's own.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{BorrowedFd, IntoRawFd, RawFd};
use std::os::unix::fs::FileExt;

use redden_device::Ticket;

pub struct Register(File);

impl Register {
    pub fn new() -> io::Result<Self> {
        tempfile::tempfile().map(Self)
    }

    pub fn export(&self) -> io::Result<RawFd> {
        self.0.try_clone().map(File::into_raw_fd)
    }

    pub fn import(descriptor: usize) -> io::Result<Self> {
        let descriptor = RawFd::try_from(descriptor).map_err(io::Error::other)?;
        // SAFETY: it is not negative, and is only duplicated, which fails if it is not open.
        unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned().map(|own| Self(own.into()))
    }

    pub fn add(&self, ticket: &Ticket) -> io::Result<()> {
        if self.lists(ticket) { Ok(()) } else { (&self.0).write_all(ticket) }
    }

    pub fn lists(&self, ticket: &Ticket) -> bool {
        let entries = self.0.metadata().map_or(0, |file| file.len()) / ticket.len() as u64;
        let mut entry = *ticket;
        (0..entries).rev().any(|index| {
            self.0.read_exact_at(&mut entry, index * ticket.len() as u64).is_ok() && entry == *ticket
        })
    }
}
