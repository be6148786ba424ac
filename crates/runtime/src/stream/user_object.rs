//! Things of the program's own that graphs keep alive.

use std::sync::{Arc, Mutex, Weak};

use redden_abi::{Handle, Result, Status};

use super::work::{HostCall, Queue};
use crate::handles::{self, Handles, lock};
use crate::process::lifecycle;

static OBJECTS: Handles<Weak<UserObject>> = Handles::new(Status::INVALID_VALUE);

/// Objects, each with a number of references to it.
pub type References = Vec<(Arc<UserObject>, u32)>;

pub struct UserObject {
    pub handle: Handle,
    destructor: HostCall,
    /// The references that the program holds. It keeps itself alive while there are any.
    held: Mutex<(u64, Option<Arc<UserObject>>)>,
}

impl UserObject {
    pub fn create(destructor: HostCall, references: u32) -> Handle {
        let object = Arc::new(Self { handle: handles::fresh(), destructor, held: Mutex::default() });
        object.retain(references);
        OBJECTS.put(object.handle, Arc::downgrade(&object))
    }

    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        OBJECTS.get(handle)?.upgrade().ok_or(Status::INVALID_VALUE.into())
    }

    pub fn retain(self: &Arc<Self>, count: u32) {
        let (references, own) = &mut *lock(&self.held);
        *references += u64::from(count);
        *own = Some(Arc::clone(self));
    }

    pub fn release(&self, count: u32) -> Result<()> {
        let (references, own) = &mut *lock(&self.held);
        *references = references.checked_sub(count.into()).ok_or(Status::INVALID_VALUE)?;
        own.take_if(|_| *references == 0);
        Ok(())
    }
}

/// On a thread of its own, because whoever dropped the last reference may hold a lock that the destructor wants.
impl Drop for UserObject {
    fn drop(&mut self) {
        let HostCall { function, data } = self.destructor;
        _ = OBJECTS.remove(self.handle);
        if !lifecycle::is_exiting() {
            _ = std::thread::Builder::new().spawn(move || lifecycle::as_host_function(|| function(data)));
        }
    }
}

pub fn keep_until_done(objects: References, queue: Queue) -> Result<()> {
    if objects.is_empty() { Ok(()) } else { queue.run_on_host(move || drop(objects)) }
}
