//! Events that processes share. Each is two numbers in shared memory: how often it was recorded, and how often reached.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use redden_abi::{Result, Status};
use redden_device::{Device, Error, Marker, Ticket};
use redden_process::shared::{self, Name};

use super::work::Queue;
use crate::handles::lock;

const TICKET_KIND: [u8; 8] = *b"reddenEV";
/// All of a process's lie in one file, since programs keep thousands. A place is never used twice.
const PLACES: u64 = 1 << 24;
const POLL: Duration = Duration::from_micros(50);

#[repr(C)]
struct Counts {
    recorded: AtomicU64,
    reached: AtomicU64,
}

const FILE_BYTES: u64 = PLACES * size_of::<Counts>() as u64;

/// This process's file, and how many of its places are taken.
static OWN: Mutex<Option<(File, u64)>> = Mutex::new(None);
/// Every file that has been mapped. They stay so.
static MAPPED: Mutex<BTreeMap<Name, &'static [Counts]>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Counter {
    name: Name,
    counts: &'static Counts,
}

fn failure(error: std::io::Error) -> redden_abi::Error {
    Status::INVALID_HANDLE.because(format_args!("cannot share an event between processes: {error}"))
}

fn map(file: &File) -> Result<&'static [Counts]> {
    Status::INVALID_VALUE.unless(file.metadata().map_err(failure)?.len() == FILE_BYTES)?;
    let usable = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the mapping is new, as long as the file and never removed, and any bits are valid counts.
    unsafe {
        let start = libc::mmap(
            std::ptr::null_mut(),
            FILE_BYTES as usize,
            usable,
            libc::MAP_SHARED,
            file.as_raw_fd(),
            0,
        );
        Status::OUT_OF_MEMORY.unless(start != libc::MAP_FAILED)?;
        Ok(std::slice::from_raw_parts(start.cast(), PLACES as usize))
    }
}

impl Counter {
    pub fn create() -> Result<Self> {
        let mut own = lock(&OWN);
        let (file, taken) = match &mut *own {
            Some(own) => own,
            none => none.insert((shared::create(FILE_BYTES).map_err(failure)?, 0)),
        };
        Status::OUT_OF_MEMORY.unless(*taken < PLACES)?;
        *taken += 1;
        Self::at(Name::of(file, *taken - 1).map_err(failure)?)
    }

    pub fn open(ticket: &Ticket) -> Result<Self> {
        let name = Name::from_bytes(ticket, TICKET_KIND).ok_or(Status::INVALID_VALUE)?;
        Status::INVALID_CONTEXT.unless(!name.is_own()).and_then(|()| Self::at(name))
    }

    fn at(name: Name) -> Result<Self> {
        let (mut file, mut mapped) = (name, lock(&MAPPED));
        file.detail = 0;
        let all = match mapped.get(&file) {
            Some(&all) => all,
            None => *mapped.entry(file).or_insert(map(&file.open().map_err(failure)?)?),
        };
        Ok(Self { name, counts: all.get(name.detail as usize).ok_or(Status::INVALID_VALUE)? })
    }

    pub fn ticket(self) -> Ticket {
        self.name.to_bytes(TICKET_KIND)
    }

    /// Gives the number of this recording.
    pub fn record(self, queue: Queue) -> Result<u64> {
        let number = self.counts.recorded.fetch_add(1, SeqCst) + 1;
        queue.run_on_host(move || _ = self.counts.reached.fetch_max(number, SeqCst)).map(|()| number)
    }

    /// The latest recording, unless it is the one numbered `own`.
    pub fn foreign_marker(self, own: u64) -> Option<Arc<dyn Marker>> {
        let number = self.counts.recorded.load(SeqCst);
        (number != own).then(|| Arc::new(Recording { counts: self.counts, number }) as _)
    }
}

struct Recording {
    counts: &'static Counts,
    number: u64,
}

impl Marker for Recording {
    fn is_reached(&self) -> redden_device::Result<bool> {
        Ok(self.counts.reached.load(SeqCst) >= self.number)
    }

    fn wait(&self) -> redden_device::Result<()> {
        while !self.is_reached()? {
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    /// The caller waits. A host function that did would hold up this process's own recordings, which the other may await.
    fn hold(&self, _: &dyn Device, _: redden_device::Queue) -> redden_device::Result<()> {
        self.wait()
    }

    fn milliseconds_since(&self, _: &dyn Marker) -> redden_device::Result<f32> {
        Err(Error::Unavailable("an event that processes share has no time".into()))
    }
}
