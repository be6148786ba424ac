//! The call that is being served. Its interface decides what the same request means, and how a failure is told.

use std::sync::atomic::Ordering::Relaxed;

use redden_abi::{Result, Status};

use super::primary::primary_context;
use super::state::Context;
use crate::process::{Release, lifecycle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    /// CUDA's runtime API.
    Runtime,
    /// CUDA's driver API.
    Driver,
    Hip,
    /// A library that is built on the runtime API.
    Library,
}

/// What the null stream stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultStream {
    Legacy,
    PerThread,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// For messages.
    pub name: &'static str,
    pub interface: Interface,
    pub default_stream: DefaultStream,
}

impl Interface {
    /// Whether a failure is kept for `cudaGetLastError`.
    pub fn keeps_last_error(self) -> bool {
        matches!(self, Self::Runtime | Self::Hip)
    }

    /// The nearest status that this interface has.
    pub fn as_told(self, status: Status) -> Status {
        match (self, status) {
            (Self::Hip, Status::MISALIGNED_ADDRESS) => Status::ILLEGAL_ADDRESS,
            (Self::Hip, Status::STACK_ERROR | Status::ILLEGAL_INSTRUCTION) => Status::LAUNCH_FAILURE,
            (Self::Hip, Status::INVALID_CONFIGURATION | Status::INVALID_CHANNEL_FORMAT) => {
                Status::INVALID_VALUE
            }
            (Self::Hip, Status::INVALID_FILTER | Status::INVALID_NORMALISATION) => Status::INVALID_VALUE,
            (Self::Hip, _) => status,
            // CUDA 13's runtime has dropped the next two, which the driver never had.
            (Self::Runtime | Self::Library, _) if Release::likeliest() < Release::Cuda13 => status,
            (_, Status::INVALID_FUNCTION) => Status::INVALID_HANDLE,
            (_, Status::INVALID_CONFIGURATION) => Status::INVALID_VALUE,
            (Self::Driver, _) if status.description().is_some_and(|it| it.driver_name.is_none()) => {
                Status::INVALID_VALUE
            }
            _ => status,
        }
    }
}

impl Call {
    pub fn is_hip(self) -> bool {
        self.interface == Interface::Hip
    }

    /// The calling thread's context, ready for work.
    pub fn context(self) -> Result<&'static Context> {
        self.admit(self.selected_context()?)
    }

    /// The calling thread's context, even if it has faulted. All but the driver API select the first device if need be.
    pub fn selected_context(self) -> Result<&'static Context> {
        let first = primary_context(0)?;
        match Context::top() {
            Some(context) => Ok(context),
            None if self.interface == Interface::Driver => Err(Status::INVALID_CONTEXT.into()),
            None => {
                first.select();
                Ok(first)
            }
        }
    }

    /// Fails unless the call may use a context now.
    pub fn admit(self, context: &'static Context) -> Result<&'static Context> {
        Status::NOT_PERMITTED.unless(!lifecycle::is_in_host_function())?;
        let is_gone = context.device.properties().is_hardware || lifecycle::left_work_running();
        Status::UNLOADING.unless(!(lifecycle::is_exiting() && is_gone))?;
        Status::CONTEXT_DESTROYED.unless(!context.is_destroyed.load(Relaxed))?;
        context.is_active.store(true, Relaxed);
        context.serves_runtime.fetch_or(self.interface != Interface::Driver, Relaxed);
        context.health().map(|()| context)
    }
}
