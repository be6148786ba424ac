//! What runs a software device's kernels.

use std::sync::Arc;

use redden_device::{Counts, Error, FaultKind, Launch, LoadedModule, NativeImage, Result, Variable};
use redden_memory::{Memory, MemoryError};
use redden_services::host::Printed;
use redden_target::Target;

/// Enough for the grids that programs fix for cooperative launches; few enough that those which scale stay
/// quick.
pub const MULTIPROCESSORS: u32 = 32;

pub trait Engine: Send + Sync {
    /// The device's name, as programs print it.
    fn name(&self) -> String;
    /// What it translates kernels for, if it does.
    fn target(&self) -> Option<Target> {
        None
    }
    /// The device's memory.
    fn memory(&self) -> &Arc<Memory>;
    fn prepare(&self, module: &Arc<LoadedModule>, kernel: &str) -> Result<Box<dyn Runnable>>;

    /// This and the rest are as those of [`Device`](redden_device::Device), for an engine that runs AMD's own code.
    fn read_native(&self, _bytes: &[u8], _source: &str) -> Result<Arc<dyn NativeImage>> {
        Err(Error::native_code())
    }
    fn load_native(&self, _image: &dyn NativeImage) -> Result<Box<dyn NativeCode>> {
        Err(Error::native_code())
    }
    fn take_printed(&self) -> Printed {
        Printed::default()
    }
    fn recover(&self) {}
}

/// A kernel as an engine has prepared it.
pub trait Runnable: Send + Sync {
    /// Runs one launch to its end.
    fn run(&self, memory: &Memory, launch: &Launch) -> Result<Counts>;
}

/// A code object that an engine has placed in memory.
pub trait NativeCode: Send + Sync {
    fn variables(&self) -> Vec<Variable<'_>>;
    fn prepare(&self, kernel: &str) -> Box<dyn Runnable>;
}

pub fn kind_of(error: &MemoryError) -> FaultKind {
    if matches!(error, MemoryError::Misaligned { .. }) {
        FaultKind::MisalignedAddress
    } else {
        FaultKind::IllegalAddress
    }
}
