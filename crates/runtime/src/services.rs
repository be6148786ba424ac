//! A context's printf, assert, heap and image table, and where their output goes.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use redden_device::services::{Limits, Services};
use redden_device::{Error, FaultKind, Queue};

use crate::code::PlacedCode;
use crate::context::{CONTEXTS, Context};
use crate::entry::say;
use crate::handles::lock;
use crate::status::{Result, Status};
use crate::texture::Object;
use crate::work::KernelCall;

/// By `cudaLimit`.
const PRINTF_LIMIT: u32 = 1;
pub const HEAP_LIMIT: u32 = 2;

static SHARES_HOST_MEMORY: AtomicBool = AtomicBool::new(false);

/// Tells kernels, those that are running too, that from now on an address may lead to the host's memory.
pub fn share_host_memory() {
    static TOLD: std::sync::Once = std::sync::Once::new();
    TOLD.call_once(|| {
        SHARES_HOST_MEMORY.store(true, Ordering::SeqCst);
        for context in CONTEXTS.all() {
            let told = lock(&context.services.device)
                .as_ref()
                .map(|services| services.set_device_memory_only(false));
            if let Some(Err(error)) = told {
                context.spoil(Status::of(&error), &error);
            }
        }
    });
}

#[derive(Default)]
pub struct ContextServices {
    /// Made on first use. Launches hold the lock, so none begins while output is being collected.
    device: Mutex<Option<Services>>,
    /// Texture and surface objects, by handle.
    pub objects: Mutex<HashMap<u64, Object>>,
}

impl ContextServices {
    pub fn has_heap(&self) -> bool {
        lock(&self.device).as_ref().is_some_and(Services::has_heap)
    }

    pub fn clear(&self) {
        lock(&self.objects).clear();
        *lock(&self.device) = None;
    }
}

impl Context {
    pub fn with_services<T>(
        &self,
        work: impl FnOnce(&mut Services) -> redden_device::Result<T>,
    ) -> Result<T> {
        let outcome = match &mut *lock(&self.services.device) {
            Some(services) => work(services),
            none => Services::new(&self.device).and_then(|services| {
                services.set_device_memory_only(!SHARES_HOST_MEMORY.load(Ordering::SeqCst))?;
                work(none.insert(services))
            }),
        };
        // The failure may be an earlier kernel's, whose output comes first.
        outcome.or_else(|error| self.after_wait(Err(error)).and(Err(Status::UNKNOWN)))
    }

    pub fn launch(&'static self, call: &KernelCall, queue: Queue) -> Result<()> {
        let (module, kernel) = (call.function.library.module(self)?, call.function.kernel(self)?);
        let PlacedCode::Nvidia(module) = module.loaded() else {
            return self.check(kernel.launch(queue, &call.launch));
        };
        let limits = Limits { printf_bytes: self.limit(PRINTF_LIMIT)?, heap_bytes: self.limit(HEAP_LIMIT)? };
        self.with_services(|services| services.launch(module, &*kernel, queue, &call.launch, limits))
    }

    /// Prints what kernels have printed, and gives the first fault that one has recorded.
    pub fn collect_output(&self) -> redden_device::Result<()> {
        let mut services = lock(&self.services.device);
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
