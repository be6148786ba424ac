//! A context's own state: its device, its settings, and the fault that it remembers.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use redden_abi::contexts::{CacheConfig, Limit, SharedMemoryConfig};
use redden_abi::{Handle, Result, Status};
use redden_device::{Device, Error, FaultKind, Services};

use crate::handles::{self, Handles, lock};
use crate::process::{exit, say};

pub static CONTEXTS: Handles<&'static Context> = Handles::new(Status::INVALID_CONTEXT);

thread_local! {
    /// Never dropped: programs call CUDA from destructors that run after the thread's own.
    static STACK: RefCell<ManuallyDrop<Vec<&'static Context>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

pub struct Context {
    pub handle: Handle,
    pub ordinal: i32,
    pub device: Arc<dyn Device>,
    pub flags: AtomicU32,
    /// How often the driver API has retained it, if it is a primary context.
    pub retained: AtomicU32,
    pub is_active: AtomicBool,
    /// The runtime API has used it, and so holds a reference that the driver API cannot release.
    pub serves_runtime: AtomicBool,
    pub is_destroyed: AtomicBool,
    sticky: AtomicI32,
    /// Made on first use. Launches hold the lock, so none begins while output is being collected.
    pub(super) services: Mutex<Option<Services>>,
    pub preferences: Mutex<Preferences>,
}

/// Settings that are kept so that they can be read back.
#[derive(Default)]
pub struct Preferences {
    pub limits: HashMap<Limit, usize>,
    pub cache: CacheConfig,
    pub shared_banks: SharedMemoryConfig,
    /// The contexts whose memory it has asked for.
    pub peers: HashSet<Handle>,
}

impl Context {
    /// Contexts are small and few, so they are never freed and can be shared freely.
    pub fn create(ordinal: i32, device: Arc<dyn Device>) -> &'static Self {
        let context = Box::leak(Box::new(Self {
            handle: handles::fresh(),
            ordinal,
            device,
            flags: AtomicU32::new(0),
            retained: AtomicU32::new(0),
            is_active: AtomicBool::new(false),
            serves_runtime: AtomicBool::new(false),
            is_destroyed: AtomicBool::new(false),
            sticky: AtomicI32::new(0),
            services: Mutex::default(),
            preferences: Mutex::default(),
        }));
        CONTEXTS.put(context.handle, context);
        context
    }

    pub fn top() -> Option<&'static Self> {
        STACK.with_borrow(|stack| stack.last().copied())
    }

    pub fn push(&'static self) {
        STACK.with_borrow_mut(|stack| stack.push(self));
    }

    pub fn pop() -> Option<&'static Self> {
        STACK.with_borrow_mut(|stack| stack.pop())
    }

    pub fn pop_if_top(&self) {
        STACK.with_borrow_mut(|stack| stack.pop_if(|top| top.is(self)));
    }

    pub fn select(&'static self) {
        Self::pop();
        self.push();
    }

    pub fn is(&self, other: &Self) -> bool {
        self.handle == other.handle
    }

    pub fn limit(&self, limit: Limit) -> Result<usize> {
        let default = match limit {
            Limit::STACK_SIZE => 1 << 10,
            Limit::PRINTF_FIFO_SIZE => 1 << 20,
            Limit::MALLOC_HEAP_SIZE => 8 << 20,
            Limit::DEV_RUNTIME_SYNC_DEPTH => 2,
            Limit::DEV_RUNTIME_PENDING_LAUNCH_COUNT => 2048,
            Limit::MAX_L2_FETCH_GRANULARITY => 64,
            Limit::PERSISTING_L2_CACHE_SIZE => 0,
            _ => return Err(Status::INVALID_VALUE.into()),
        };
        Ok(lock(&self.preferences).limits.get(&limit).copied().unwrap_or(default))
    }

    pub fn health(&self) -> Result<()> {
        let sticky = Status(self.sticky.load(Ordering::Relaxed));
        sticky.unless(sticky == Status::SUCCESS)
    }

    /// Tells a device's error and turns it into a status.
    ///
    /// A kernel that cannot be run spoils the context just as a fault does. Otherwise a program that checks no
    /// launch would copy back, as results, memory that nothing had computed.
    pub fn check<T>(&self, result: redden_device::Result<T>) -> Result<T> {
        result.map_err(|error| {
            let status = status_of(&error);
            match error {
                Error::OutOfMemory => {}
                Error::Fault { .. } | Error::Refused(_) => self.spoil(status, &error),
                Error::Unavailable(_) | Error::BadImage(_) | Error::NoImage(_) | Error::Driver { .. } => {
                    say(format_args!("error: {error}"));
                }
            }
            status.into()
        })
    }

    /// For an error that the context cannot go on after, whatever its kind.
    pub fn require<T>(&self, result: redden_device::Result<T>) -> Result<T> {
        result.map_err(|error| {
            self.spoil(status_of(&error), &error);
            status_of(&error).into()
        })
    }

    /// Makes `status` the answer to every later call. Only the first cause is told.
    pub fn spoil(&self, status: Status, cause: &dyn std::fmt::Display) {
        if self.spoil_quietly(status) {
            say(format_args!("error: {cause}"));
        }
    }

    /// For a cause that has been told already. Says whether it was the first.
    pub fn spoil_quietly(&self, status: Status) -> bool {
        let first = self.sticky.compare_exchange(0, status.0, Ordering::Relaxed, Ordering::Relaxed);
        first.map(|_| exit::note_failure(status)).is_ok()
    }

    pub fn forget_fault(&self) {
        self.sticky.store(Status::SUCCESS.0, Ordering::Relaxed);
    }
}

pub fn status_of(error: &Error) -> Status {
    match error {
        Error::OutOfMemory => Status::OUT_OF_MEMORY,
        Error::Unavailable(_) => Status::NO_DEVICE,
        Error::BadImage(_) => Status::INVALID_IMAGE,
        Error::NoImage(_) | Error::Refused(_) => Status::NO_IMAGE,
        Error::Driver { code, .. } => Status(*code),
        Error::Fault { kind, .. } => match kind {
            FaultKind::IllegalAddress => Status::ILLEGAL_ADDRESS,
            FaultKind::MisalignedAddress => Status::MISALIGNED_ADDRESS,
            FaultKind::IllegalInstruction => Status::ILLEGAL_INSTRUCTION,
            FaultKind::StackOverflow => Status::STACK_ERROR,
            FaultKind::Assertion => Status::ASSERT,
            FaultKind::Hang => Status::TIMEOUT,
            FaultKind::Other => Status::LAUNCH_FAILURE,
        },
    }
}
