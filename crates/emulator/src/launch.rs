//! What a launch takes and gives.

use std::sync::Arc;
use std::time::Duration;

use crate::{ArgumentKind, FaultKind};

/// The part of a HIP runtime that ROCm's device libraries rely on.
pub trait Host: std::fmt::Debug + Send + Sync {
    /// The value of a hidden argument that points at one of its services.
    fn provide(&self, argument: ArgumentKind, launch: &Launch) -> Result<u64, FaultKind>;
    /// A wave has sent an interrupt. Its thread waits meanwhile.
    fn interrupt(&self) -> Result<(), FaultKind>;
}

/// One launch of a kernel.
#[derive(Clone, Debug, Default)]
pub struct Launch<'a> {
    /// In work-groups, as CUDA counts it.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Along each axis, the threads of the last work-group if it has fewer, or else zero.
    pub remainders: [u32; 3],
    pub dynamic_lds: u32,
    /// The explicit arguments at their offsets; missing bytes are zero. Hidden arguments are filled in.
    pub arguments: &'a [u8],
    /// Every work-group is resident from the start.
    pub cooperative: bool,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Checks waits, hazards, uninitialised values and cache coherence.
    pub strict: bool,
    /// Varies the order of waves.
    pub seed: Option<u64>,
    /// Waves of a few work-groups go side by side, and each makes way before each store. So of two that read and then
    /// write a word with no atomic operation, one loses its update.
    pub lockstep: bool,
    /// Hides the races that a GPU hides by running things together. Blocks form a [cohort](redden_memory::Cohort), and
    /// after a barrier every warp gets as far as its first store to shared memory before any makes one.
    pub together: bool,
    /// The last work-group and the last wave go first.
    pub reversed: bool,
    /// Only the work-groups with these numbers run. The last may be repeated, and runs once. The grid may then have more
    /// threads than a dispatch packet can count.
    pub sample: Option<[u64; 4]>,
    /// Moves the results of approximate instructions within their documented error.
    /// Without it they are computed in double precision and rounded to nearest.
    pub perturbation: Option<u64>,
    /// Clocks follow the host's, at 100 MHz. Otherwise they count instructions, so that a launch can be repeated.
    pub real_time: bool,
    /// Stops the launch after about this many wave instructions.
    pub step_limit: Option<u64>,
    /// How long stuck waves wait for the host to change memory before they count as a deadlock.
    pub patience: Duration,
    /// Bounds the host memory that resident waves take for registers, LDS and scratch.
    pub memory_limit: u64,
    /// Host threads; 0 means one for each core. With 1, a launch is reproducible.
    pub threads: usize,
    /// Scratch bytes for each thread, beyond its fixed frame, in a kernel with a dynamic stack.
    pub dynamic_stack: u32,
    /// A vector load just outside an allocation gives zeros and [`Stats::stray_read`], rather than a fault.
    pub tolerate_stray_reads: bool,
    /// On [remote](redden_memory::Region::is_remote) memory, an atomic operation that PCIe does not carry is a fault.
    /// A Radeon drops it. Strict mode implies this.
    pub checks_remote_atomics: bool,
    /// Collects [`Stats::executed`].
    pub coverage: bool,
    /// Collects [`Stats::estimated_cycles`], unless it is strict.
    pub estimates_cycles: bool,
    /// The widest host instructions to use, if the host has them.
    pub simd: crate::Simd,
    /// Without one, the pointers to ROCm's services are null and an interrupt is a fault.
    pub host: Option<Arc<dyn Host>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            strict: false,
            seed: None,
            lockstep: false,
            together: false,
            reversed: false,
            sample: None,
            perturbation: None,
            real_time: false,
            step_limit: None,
            patience: Duration::ZERO,
            memory_limit: 16 << 30,
            threads: 0,
            dynamic_stack: 16 << 10,
            tolerate_stray_reads: false,
            checks_remote_atomics: false,
            coverage: false,
            estimates_cycles: false,
            simd: crate::Simd::Avx512,
            host: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Every instruction that a wave issued; a VOPD pair counts once.
    pub wave_instructions: u64,
    /// The scalar loads, LDS, global, flat and scratch instructions among them.
    pub memory_instructions: u64,
    /// The cycles that a GPU would take to issue them all, by its published rates and with LDS's bank conflicts.
    pub estimated_cycles: Option<u64>,
    /// The code object's addresses of the instructions that ran, in order, if asked for.
    pub executed: Vec<u64>,
    /// One of the reads that were tolerated.
    pub stray_read: Option<Box<crate::Fault>>,
}
