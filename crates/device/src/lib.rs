//! What the runtime knows of a device, without knowing any by name.
//!
//! Start at the [`Device`] trait. A program's GPU code is an [`Image`], and with its data placed on a device it is a
//! [`LoadedModule`]. A HIP program's code is a [`NativeImage`]. [`Services`] gives kernels printf, a heap and textures.

mod device;
mod error;
mod image;
mod kernel;
mod loader;
mod mapping;
mod memory;
mod module;
mod native;
mod properties;
mod services;
mod storage;
mod tally;

pub use device::{Computation, Device, HostFunction, Marker, Reach};
pub use error::{Error, FaultKind, Result};
pub use image::Image;
pub use kernel::{Kernel, KernelInfo, Launch, Queue, Recording, Vendor};
pub use mapping::{Block, GRANULE, Protection, Sharing, Ticket, VirtualMemory};
pub use memory::{Hint, Pattern, Placement, Rectangle, Rows};
pub use module::{Code, LoadedModule, Variable};
pub use native::{NativeImage, NativeModule, is_native, native_size};
pub use properties::{NOMINAL_CLOCK_KHZ, Properties};
pub use services::{ServiceLimits, Services};
pub use tally::{Counts, LaunchRecord};
