//! What a device says of itself.

use redden_target::Target;

/// The rate at which translated code for an AMD GPU and the interpreter count cycles: one for each nanosecond.
pub const NOMINAL_CLOCK_KHZ: u32 = 1_000_000;

/// What differs from one device to the next. The rest of what a program may ask is fixed by the runtime.
#[derive(Clone, Debug)]
pub struct Properties {
    pub name: String,
    /// Its place among all devices, before `CUDA_VISIBLE_DEVICES` has hidden or reordered any.
    pub number: u32,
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
    pub fn uuid(&self) -> [u8; 16] {
        (u128::from_be_bytes(*b"redden\0\0\0\0\0\0\0\0\0\0") | u128::from(self.number)).to_be_bytes()
    }

    /// As NVML and `CUDA_VISIBLE_DEVICES` write it.
    pub fn uuid_text(&self) -> String {
        let digits = format!("{:032x}", u128::from_be_bytes(self.uuid()));
        format!(
            "GPU-{}",
            [&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-")
        )
    }

    /// The most shared memory that a block may have. A device that translates nothing keeps to the default target's.
    pub fn most_shared(&self) -> u32 {
        self.target.unwrap_or_default().family.shared_bytes
    }
}
