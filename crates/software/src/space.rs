//! The one address space of a process's software devices. A device address is the host address of the same bytes.

use std::any::Any;
use std::collections::HashMap;
use std::fs::File;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use redden_device::{Block, Error, Protection, Result, Sharing, Ticket, VirtualMemory};
use redden_memory::{Memory, MemoryError};
use redden_process::shared::{self, Name};

use crate::pages::{self, Contents, PAGE};
use crate::worker::Worker;

/// Follows each allocation, to keep a small overrun from landing in a neighbour.
const GAP: usize = 256;
const TICKET_KIND: [u8; 8] = *b"reddenMM";

const INVALID_VALUE: i32 = 1;
const INVALID_CONTEXT: i32 = 201;
const INVALID_HANDLE: i32 = 400;

pub struct Space {
    memory: Arc<Memory>,
    worker: Arc<Worker>,
    pub total: u64,
    taken: Arc<AtomicU64>,
    /// The files behind the allocations that have been shared, by address.
    shared: Mutex<HashMap<u64, Arc<File>>>,
    /// The inode of the block that each mapping shows, by address.
    mapped: Mutex<HashMap<u64, u64>>,
}

/// Bytes that count as taken, while it lasts.
struct Share(Arc<AtomicU64>, u64);

impl Drop for Share {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}

struct FileBlock {
    file: File,
    _share: Option<Share>,
}

impl Block for FileBlock {
    fn export(&self) -> Result<OwnedFd> {
        self.file.try_clone().map(Into::into).map_err(|error| failure(INVALID_VALUE, error))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn failure(code: i32, cause: impl ToString) -> Error {
    Error::Driver { code, message: cause.to_string() }
}

fn misuse(error: MemoryError) -> Error {
    match error {
        MemoryError::OutOfMemory { .. } => Error::OutOfMemory,
        other => failure(INVALID_VALUE, other),
    }
}

fn new_file(size: usize) -> Result<File> {
    shared::create(size as u64).map_err(|error| {
        Error::Unavailable(format!(
            "cannot make memory that can be shared: {error}; `ulimit -n` may be too low"
        ))
    })
}

impl Space {
    pub fn new(memory: Arc<Memory>, worker: Arc<Worker>) -> Self {
        // SAFETY: sysconf has no preconditions.
        let total = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
        let (taken, shared, mapped) = Default::default();
        Self { memory, worker, total: total.max(0) as u64, taken, shared, mapped }
    }

    pub fn free_bytes(&self) -> u64 {
        self.total.saturating_sub(self.taken.load(Relaxed))
    }

    fn count(&self, size: usize) -> Result<Share> {
        if size as u64 > self.free_bytes() {
            return Err(Error::OutOfMemory);
        }
        self.taken.fetch_add(size as u64, Relaxed);
        Ok(Share(Arc::clone(&self.taken), size as u64))
    }

    /// Each allocation has pages to itself, so that it can be shared later.
    pub fn allocate(&self, size: usize, is_remote: bool) -> Result<u64> {
        let share = self.count(size)?;
        let address = pages::take(0, size + GAP, Contents::Zeros)?;
        // SAFETY: the pages last until `free`.
        unsafe { self.register(address, size, is_remote)? };
        std::mem::forget(share);
        Ok(address)
    }

    pub fn free(&self, address: u64) -> Result<()> {
        let size = self.unregister(address)?;
        lock(&self.shared).remove(&address);
        self.taken.fetch_sub(size as u64, Relaxed);
        // SAFETY: `allocate` took these, and no kernel is running that knew of them.
        unsafe { pages::give_back(address, size + GAP) };
        Ok(())
    }

    /// # Safety
    /// The range stays mapped and writable until it is unregistered.
    pub unsafe fn register(&self, address: u64, size: usize, is_remote: bool) -> Result<()> {
        // SAFETY: the caller keeps the range until `unregister`, which waits for every kernel.
        unsafe { self.memory.register(address as *mut u8, size as u64, false) }.map_err(misuse)?;
        if is_remote { self.memory.set_remote(address).map_err(misuse) } else { Ok(()) }
    }

    /// Gives the region's size.
    pub fn unregister(&self, address: u64) -> Result<usize> {
        self.drain();
        let size = self.size_of(address);
        self.memory.free(address).map_err(misuse)?;
        // One that another thread launched meanwhile may have seen the region.
        self.drain();
        Ok(size)
    }

    /// A fault is for the next wait to report. All that matters here is that nothing is running.
    fn drain(&self) {
        let _ = self.worker.wait_for(self.worker.latest_ticket());
    }

    fn size_of(&self, address: u64) -> usize {
        self.memory.allocation(address).map_or(0, |range| range.end - range.start) as usize
    }

    /// Moves an allocation's bytes into a file, at the same address. As a job, it runs while no kernel or copy does.
    fn move_into(&self, file: Arc<File>, address: u64, size: usize) -> Result<()> {
        let job = move || {
            // SAFETY: they are an allocation's, which is not freed before its queue is empty.
            let bytes = unsafe { std::slice::from_raw_parts(address as *const u8, size) };
            for (index, page) in
                bytes.chunks(PAGE).enumerate().filter(|(_, page)| page.iter().any(|&byte| byte != 0))
            {
                file.write_all_at(page, (index * PAGE) as u64).map_err(|_| Error::OutOfMemory)?;
            }
            // SAFETY: as above.
            unsafe { pages::replace(address, size, Contents::Shared(&file)) }
        };
        self.worker.wait_for(self.worker.submit(job)?)
    }
}

impl Sharing for Space {
    fn share(&self, address: u64) -> Result<Ticket> {
        let (size, mut shared) = (self.size_of(address), lock(&self.shared));
        let file = match shared.get(&address) {
            Some(file) => Arc::clone(file),
            None => {
                let file = Arc::new(new_file(size)?);
                self.move_into(Arc::clone(&file), address, size)?;
                Arc::clone(shared.entry(address).or_insert(file))
            }
        };
        Ok(Name::of(&file, 0).map_err(|error| failure(INVALID_VALUE, error))?.to_bytes(TICKET_KIND))
    }

    fn open(&self, ticket: &Ticket) -> Result<(u64, usize)> {
        let name = Name::from_bytes(ticket, TICKET_KIND)
            .ok_or_else(|| failure(INVALID_VALUE, "that is no handle of memory"))?;
        if name.is_own() {
            return Err(failure(INVALID_CONTEXT, "a process cannot open its own memory's handle"));
        }
        let lost =
            |error| failure(INVALID_HANDLE, format_args!("cannot open another process's memory: {error}"));
        let file = name.open().map_err(lost)?;
        let size = file.metadata().map_err(lost)?.len() as usize;
        let address = pages::take(0, size, Contents::Shared(&file))?;
        // SAFETY: the pages last until `close`.
        unsafe { self.register(address, size, false) }.map(|()| (address, size))
    }

    fn close(&self, address: u64) -> Result<()> {
        // SAFETY: `open` took these, and no kernel is running that knew of them.
        self.unregister(address).map(|size| unsafe { pages::give_back(address, size) })
    }
}

impl VirtualMemory for Space {
    fn reserve(&self, size: usize, alignment: usize, wanted: u64) -> Result<u64> {
        let room = size.checked_add(alignment).ok_or(Error::OutOfMemory)?;
        let start = pages::take(wanted, room, Contents::Nothing)?;
        let address = start.next_multiple_of(alignment as u64);
        let before = (address - start) as usize;
        // SAFETY: both ends were taken just now.
        unsafe {
            pages::give_back(start, before);
            pages::give_back(address + size as u64, alignment - before);
        }
        Ok(address)
    }

    unsafe fn release(&self, address: u64, size: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { pages::give_back(address, size) };
        Ok(())
    }

    fn create(&self, size: usize, _: bool) -> Result<Box<dyn Block>> {
        Ok(Box::new(FileBlock { _share: Some(self.count(size)?), file: new_file(size)? }))
    }

    fn import(&self, file: BorrowedFd) -> Result<Box<dyn Block>> {
        let file = File::from(file.try_clone_to_owned().map_err(|error| failure(INVALID_VALUE, error))?);
        if !shared::is_one(&file) {
            return Err(failure(INVALID_VALUE, "that descriptor is not of exported memory"));
        }
        Ok(Box::new(FileBlock { file, _share: None }))
    }

    unsafe fn map(&self, address: u64, size: usize, block: &dyn Block) -> Result<()> {
        let file = &(block as &dyn Any)
            .downcast_ref::<FileBlock>()
            .ok_or_else(|| failure(INVALID_VALUE, "a GPU's block"))?
            .file;
        let described = file.metadata().map_err(|error| failure(INVALID_VALUE, error))?;
        if size as u64 > described.len() {
            return Err(failure(INVALID_VALUE, "the mapping is larger than its memory"));
        }
        // SAFETY: the caller's promise.
        unsafe { pages::replace(address, size, Contents::Shared(file))? };
        let mut mapped = lock(&self.mapped);
        if mapped.values().any(|&inode| inode == described.ino()) {
            self.memory.note_alias();
        }
        mapped.insert(address, described.ino());
        Ok(())
    }

    unsafe fn unmap(&self, address: u64, size: usize) -> Result<()> {
        // It is not registered if it was never made accessible.
        _ = self.unregister(address);
        lock(&self.mapped).remove(&address);
        // SAFETY: the caller's promise, and no kernel is running that knew of the range.
        unsafe { pages::replace(address, size, Contents::Nothing) }
    }

    /// The devices share their address space, so what one may do, all may.
    unsafe fn protect(&self, address: u64, size: usize, protection: Protection) -> Result<()> {
        let is_registered = self.memory.allocation(address).is_some();
        match protection {
            Protection::None if is_registered => return self.unregister(address).map(drop),
            Protection::None => return Ok(()),
            // SAFETY: the pages last until `unmap`.
            _ if !is_registered => unsafe { self.register(address, size, false)? },
            // Kernels that are queued were launched under the old protection.
            Protection::Read => self.drain(),
            Protection::ReadWrite => {}
        }
        self.memory.set_read_only(address, protection == Protection::Read).map_err(misuse)
    }
}
