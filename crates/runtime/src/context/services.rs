//! A context's printf, assert, heap and image table, and where their output goes.

use std::sync::atomic::{AtomicBool, Ordering};

use redden_abi::{Result, Status};
use redden_device::{Error, FaultKind, Services};

use super::state::{CONTEXTS, Context};
use crate::handles::lock;
use crate::process::say;

static SHARES_HOST_MEMORY: AtomicBool = AtomicBool::new(false);

/// Tells kernels, those that are running too, that from now on an address may lead to the host's memory.
pub fn share_host_memory() {
    static TOLD: std::sync::Once = std::sync::Once::new();
    TOLD.call_once(|| {
        SHARES_HOST_MEMORY.store(true, Ordering::SeqCst);
        for context in CONTEXTS.all() {
            let told =
                lock(&context.services).as_ref().map(|services| services.set_device_memory_only(false));
            // The failure stays with that context.
            let _ = context.require(told.transpose());
        }
    });
}

impl Context {
    pub fn with_services<T>(
        &self,
        work: impl FnOnce(&mut Services) -> redden_device::Result<T>,
    ) -> Result<T> {
        let outcome = match &mut *lock(&self.services) {
            Some(services) => work(services),
            none => Services::new(&self.device).and_then(|services| {
                services.set_device_memory_only(!SHARES_HOST_MEMORY.load(Ordering::SeqCst))?;
                work(none.insert(services))
            }),
        };
        // The failure may be an earlier kernel's, whose output comes first.
        outcome.or_else(|error| self.after_wait(Err(error)).and(Err(Status::UNKNOWN.into())))
    }

    pub fn has_heap(&self) -> bool {
        lock(&self.services).as_ref().is_some_and(Services::has_heap)
    }

    pub fn drop_services(&self) {
        *lock(&self.services) = None;
    }

    /// Every wait of the host for the device passes through here, with the wait's outcome.
    pub fn after_wait(&self, outcome: redden_device::Result<()>) -> Result<()> {
        self.check(self.collect_output().and(outcome))
    }

    /// Prints what kernels have printed, and gives the first fault that one has recorded.
    fn collect_output(&self) -> redden_device::Result<()> {
        let mut services = lock(&self.services);
        let native = self.device.take_printed();
        native.write_out();
        if !native.assertions.is_empty() {
            self.spoil_quietly(Status::ASSERT);
            return Err(Error::Fault { kind: FaultKind::Assertion, message: "an assertion failed".into() });
        }
        let Some((printed, outcome)) = services.as_mut().map(Services::collect) else { return Ok(()) };
        printed.write_out();
        if printed.is_incomplete {
            say("warning: kernels printed more than the buffer holds, and the rest is lost; \
                 raise cudaLimitPrintfFifoSize, or synchronise more often");
        }
        if matches!(outcome, Err(Error::Fault { kind: FaultKind::Assertion, .. }))
            && !printed.assertions.is_empty()
        {
            self.spoil_quietly(Status::ASSERT);
        }
        outcome
    }
}
