//! What a launch is given, and what it gives back.

use redden_sass::{FunctionId, Module};

use crate::Perturbation;

#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    pub module: &'a Module,
    pub kernel: FunctionId,
    /// The device address of each of the module's segments, already initialised and relocated.
    pub segments: &'a [u64],
    /// The device address of the services block, or 0 if there is none.
    pub services: u64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    /// The parameters, each at its offset.
    pub parameters: &'a [u8],
    /// All blocks are resident together and may synchronise.
    pub cooperative: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The most warp instructions that the launch may execute.
    pub step_limit: Option<u64>,
    /// Decides what NVIDIA leaves open: the order of blocks, of warps, of the sides of a branch and of the
    /// lanes in one store or atomic, and what registers, shared and local memory hold before they are
    /// written. With 0 orders ascend and all is zero; with 1 they descend; any other is pseudo-random.
    pub seed: u64,
    /// Without it `MUFU` is correctly rounded.
    pub perturbation: Option<Perturbation>,
    /// Bytes of stack for each thread, beyond what the kernel is known to need.
    pub spare_stack: u32,
    /// What the kernel is told of the number of multiprocessors.
    pub multiprocessors: u32,
    /// Only the blocks with these numbers run. The last may be repeated, and runs once.
    pub sample: Option<[u64; 4]>,
    /// Hides the races that a GPU hides by running things together. Blocks form a [cohort](redden_memory::Cohort), and
    /// after a barrier every warp gets as far as its first store to shared memory before any makes one.
    pub together: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            step_limit: None,
            seed: 0,
            perturbation: None,
            spare_stack: 64 << 10,
            multiprocessors: 1,
            sample: None,
            together: false,
        }
    }
}

/// What a finished launch did. The flags name the kinds of result that differ between correct GPUs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub warp_instructions: u64,
    /// A `MUFU` ran.
    pub approximate: bool,
    /// A floating-point matrix product ran.
    pub matrix: bool,
}

impl Report {
    pub(crate) fn add(&mut self, other: Self) {
        self.warp_instructions += other.warp_instructions;
        self.approximate |= other.approximate;
        self.matrix |= other.matrix;
    }
}
