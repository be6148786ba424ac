//! A context owns memory, modules and streams on one device, and remembers a fault.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use redden_device::{Device, Error};

use crate::entry::{is_driver_call, say};
use crate::handles::{Handle, Handles, lock};
use crate::library::Module;
use crate::pool::Pools;
use crate::services::ContextServices;
use crate::status::{Result, Status};
use crate::stream::Stream;
use crate::{allocation, array, event, exit, process, stream, work};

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
    is_destroyed: AtomicBool,
    sticky: AtomicI32,
    /// By the handle of their library.
    pub modules: Mutex<HashMap<Handle, Arc<Module>>>,
    /// The legacy stream under 0, and each thread's own under its id.
    pub default_streams: Mutex<HashMap<libc::pthread_t, Arc<Stream>>>,
    pub pools: Pools,
    pub services: ContextServices,
    pub preferences: Mutex<Preferences>,
}

/// Settings that are kept so that they can be read back.
#[derive(Default)]
pub struct Preferences {
    pub limits: HashMap<u32, usize>,
    pub cache: u32,
    pub shared_banks: u32,
}

impl Context {
    /// Contexts are small and few, so they are never freed and can be shared freely.
    pub fn create(ordinal: i32, device: Arc<dyn Device>) -> &'static Self {
        let context = Box::leak(Box::new(Self {
            handle: Handle::fresh(),
            ordinal,
            device,
            flags: AtomicU32::new(0),
            retained: AtomicU32::new(0),
            is_active: AtomicBool::new(false),
            serves_runtime: AtomicBool::new(false),
            is_destroyed: AtomicBool::new(false),
            sticky: AtomicI32::new(0),
            modules: Mutex::default(),
            default_streams: Mutex::default(),
            pools: Pools::default(),
            services: ContextServices::default(),
            preferences: Mutex::default(),
        }));
        CONTEXTS.put(context.handle, context);
        context
    }

    /// The calling thread's context, ready for work.
    pub fn current() -> Result<&'static Self> {
        Self::selected()?.usable()
    }

    /// The calling thread's context, even if it has faulted. A runtime call selects the first device if need
    /// be.
    pub fn selected() -> Result<&'static Self> {
        let first = process::primary_context(0)?;
        match Self::top() {
            Some(context) => Ok(context),
            None if is_driver_call() => Err(Status::INVALID_CONTEXT),
            None => {
                first.select();
                Ok(first)
            }
        }
    }

    pub fn usable(&'static self) -> Result<&'static Self> {
        Status::NOT_PERMITTED.unless(!work::is_in_host_function())?;
        let is_gone = self.device.properties().is_hardware || exit::left_work_running();
        Status::UNLOADING.unless(!(process::is_exiting() && is_gone))?;
        Status::CONTEXT_DESTROYED.unless(!self.is_destroyed.load(Ordering::Relaxed))?;
        self.is_active.store(true, Ordering::Relaxed);
        self.serves_runtime.fetch_or(!is_driver_call(), Ordering::Relaxed);
        self.health().map(|()| self)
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

    pub fn select(&'static self) {
        Self::pop();
        self.push();
    }

    pub fn is(&self, other: &Self) -> bool {
        self.handle == other.handle
    }

    /// The value of a `cudaLimit`.
    pub fn limit(&self, limit: u32) -> Result<usize> {
        let default = crate::limits::ADJUSTABLE.get(limit as usize).ok_or(Status::INVALID_VALUE)?;
        Ok(*lock(&self.preferences).limits.get(&limit).unwrap_or(default))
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
            let status = Status::of(&error);
            match error {
                Error::OutOfMemory => {}
                Error::Fault { .. } | Error::Refused(_) => self.spoil(status, &error),
                Error::Unavailable(_) | Error::BadImage(_) | Error::NoImage(_) | Error::Driver { .. } => {
                    say(format_args!("error: {error}"));
                }
            }
            status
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

    /// Every wait of the host for the device passes through here, with the wait's outcome.
    pub fn after_wait(&self, outcome: redden_device::Result<()>) -> Result<()> {
        self.check(self.collect_output().and(outcome))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.after_wait(self.device.wait_for_all())?;
        self.pools.trim();
        Ok(())
    }

    /// A program that asks to wait for everything also asks to wait for streams under capture, which never run.
    pub fn synchronize_on_request(&self) -> Result<()> {
        Status::CAPTURE_UNSUPPORTED
            .unless(!crate::capture::invalidate_where(|stream| stream.context.is(self)))?;
        self.synchronize()
    }

    /// Gives back everything, and forgets a fault.
    pub fn reset(&self) {
        if process::is_exiting() {
            return;
        }
        // A fault found now has been told by `synchronize`, and is about to be forgotten.
        let _ = self.synchronize();
        self.device.recover();
        event::EVENTS.remove_where(|event| event.context.is(self));
        stream::STREAMS.remove_where(|stream| stream.context.is(self));
        lock(&self.default_streams).clear();
        self.pools.trim();
        lock(&self.modules).clear();
        self.services.clear();
        array::release_all(self);
        allocation::release_all(self);
        *lock(&self.preferences) = Preferences::default();
        self.is_active.store(false, Ordering::Relaxed);
        self.sticky.store(0, Ordering::Relaxed);
    }

    pub fn destroy(&self) -> Result<()> {
        let is_primary = process::primary_context(self.ordinal)?.is(self);
        Status::INVALID_CONTEXT.unless(!is_primary)?;
        CONTEXTS.remove(self.handle)?;
        self.reset();
        self.is_destroyed.store(true, Ordering::Relaxed);
        STACK.with_borrow_mut(|stack| stack.pop_if(|top| top.is(self)));
        Ok(())
    }
}
