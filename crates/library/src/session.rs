//! What a library's handle stands for.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use redden_abi::{Handle, Out, Result, Status};
use redden_runtime::library::lock;

use crate::{Call, Object, create};

#[derive(Default)]
pub struct Session {
    stream: AtomicU64,
    has_device_scalars: AtomicBool,
    /// Hints, which are kept so that they can be read back.
    hints: Mutex<BTreeMap<&'static str, i64>>,
}

/// Makes a handle, which needs a device.
pub fn open(call: &Call, handle: Out<Handle>) -> Result<()> {
    call.runtime.context()?;
    create(handle, Session::default())
}

impl Object for Session {
    fn when_missing() -> Status {
        Status::NOT_INITIALIZED
    }
}

impl Session {
    pub fn stream(&self) -> Handle {
        Handle(self.stream.load(Relaxed))
    }

    pub fn set_stream(&self, stream: Handle) {
        self.stream.store(stream.0, Relaxed);
    }

    /// Whether factors and results are in device memory: the pointer mode.
    pub fn has_device_scalars(&self) -> bool {
        self.has_device_scalars.load(Relaxed)
    }

    pub fn set_device_scalars(&self, is_on_device: bool) {
        self.has_device_scalars.store(is_on_device, Relaxed);
    }

    pub fn hint(&self, name: &'static str) -> Option<i64> {
        lock(&self.hints).get(name).copied()
    }

    pub fn set_hint(&self, name: &'static str, value: i64) {
        lock(&self.hints).insert(name, value);
    }
}
