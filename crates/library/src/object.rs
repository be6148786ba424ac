//! The handles and descriptors that programs create.

use std::any::Any;
use std::sync::Arc;

use redden_abi::{Handle, Out, Result, Status};
use redden_runtime::library::Handles;

use crate::Argument;
use crate::rocm::Twin;
use crate::table::Kind;

static OBJECTS: Handles<Arc<dyn Object>> = Handles::new(Status::INVALID_VALUE);

pub trait Object: Any + Send + Sync {
    /// What a call answers that is given something else.
    fn when_missing() -> Status
    where
        Self: Sized,
    {
        Status::INVALID_VALUE
    }

    /// ROCm's object for it as it is now, for a call that is forwarded. With none, ROCm gets a null pointer.
    fn twin(&self) -> Result<Option<Arc<Twin>>> {
        Ok(None)
    }
}

pub fn create(handle: Out<Handle>, object: impl Object) -> Result<()> {
    handle.set_with(|| Ok(register(object)))
}

pub fn register(object: impl Object) -> Handle {
    OBJECTS.add(Arc::new(object))
}

pub(crate) fn any(handle: Handle) -> Result<Arc<dyn Object>> {
    OBJECTS.get(handle)
}

pub fn find<T: Object>(handle: Handle) -> Result<Arc<T>> {
    let found = any(handle).ok().and_then(|object| (object as Arc<dyn Any + Send + Sync>).downcast().ok());
    found.ok_or(T::when_missing().into())
}

/// Work that is queued or captured keeps what it needs of the object.
pub fn destroy<T: Object>(handle: Handle) -> Result<()> {
    find::<T>(handle).and_then(|_| OBJECTS.remove(handle)).map(drop)
}

impl<T: Object> Argument for Arc<T> {
    fn fits(kind: Kind) -> bool {
        Handle::fits(kind)
    }

    unsafe fn take(word: u64) -> Result<Self> {
        find(Handle(word))
    }
}

impl<T: Object> Argument for Option<Arc<T>> {
    fn fits(kind: Kind) -> bool {
        Handle::fits(kind)
    }

    unsafe fn take(word: u64) -> Result<Self> {
        (word != 0).then(|| find(Handle(word))).transpose()
    }
}
