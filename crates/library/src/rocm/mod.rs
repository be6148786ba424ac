//! ROCm's libraries, as the provider on an AMD GPU.

mod forward;
mod lanes;
mod package;

pub(crate) use forward::UNWANTED;
pub use forward::{Forwarded, Twin, configure, forward};
pub use lanes::Lane;
pub use package::{Lifecycle, Package};
use redden_embedded::{Scalar, Type};
pub use redden_runtime::Queue;

/// An argument that points to a value.
pub fn pointer<T: ?Sized>(value: &T) -> u64 {
    std::ptr::from_ref(value).cast::<u8>() as u64
}

/// An argument that points to where a result goes.
pub fn out<T: ?Sized>(place: &mut T) -> u64 {
    std::ptr::from_mut(place).cast::<u8>() as u64
}

/// A scalar in the form that ROCm is given a pointer to.
pub struct Factor {
    bytes: Vec<u8>,
    on_device: Option<u64>,
}

impl Factor {
    pub fn new(scalar: Scalar, ty: Type) -> Self {
        let mut factor = Self { bytes: Vec::with_capacity(16), on_device: None };
        match scalar {
            Scalar::Value(value) => ty.encode(value, &mut factor.bytes),
            Scalar::At(address, _) => factor.on_device = Some(address),
        }
        factor
    }

    pub fn is_on_device(&self) -> bool {
        self.on_device.is_some()
    }

    pub fn pointer(&self) -> u64 {
        self.on_device.unwrap_or(self.bytes.as_ptr() as u64)
    }
}
