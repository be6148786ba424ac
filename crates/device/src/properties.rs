//! What a device says of itself.

use redden_target::Target;

/// The rate at which translated code for an AMD GPU and the interpreter count cycles: one for each nanosecond.
pub const NOMINAL_CLOCK_KHZ: u32 = 1_000_000;

/// What differs from one device to the next. The rest of what a program may ask is fixed by the runtime.
#[derive(Clone, Debug)]
pub struct Properties {
    pub name: String,
    pub is_hardware: bool,
    /// What kernels are translated for, if they are.
    pub target: Option<Target>,
    pub total_memory: u64,
    pub multiprocessors: u32,
    pub has_cooperative_launch: bool,
    /// The rate of `clock64`.
    pub clock_khz: u32,
    pub memory_clock_khz: u32,
    pub memory_bus_bits: u32,
    pub l2_bytes: u32,
    /// Domain, bus and device.
    pub pci: [u32; 3],
    pub integrated: bool,
}

impl Properties {
    /// The most shared memory that a block may have. A device that translates nothing keeps to the default target's.
    pub fn most_shared(&self) -> u32 {
        self.target.unwrap_or_default().family.shared_bytes
    }
}
