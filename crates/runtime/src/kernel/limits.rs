//! The limits that every device claims, and what follows from them for a launch.

use redden_abi::{Result, Status, unsupported};
use redden_device::{KernelInfo, Launch, Vendor};
use redden_sass::Arch;
use redden_services::{WARP_SLOTS, usable_warp_slots};

use super::library::{self, Function};
use crate::context::Context;
use crate::handles::lock;

pub const WARP: u32 = 32;
pub const BLOCK_THREADS: u32 = 1024;
pub const BLOCK: [u32; 3] = [1024, 1024, 64];
pub const GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// What a block may have without asking.
pub const DEFAULT_SHARED: u32 = 48 << 10;
pub const REGISTERS: u32 = 65536;
pub const RESIDENT_BLOCKS: u32 = 16;

/// A multiprocessor's schedulers, or SIMDs, each of which has its own registers.
const PARTITIONS: u32 = 4;
/// NVIDIA hands registers to a warp this many at a time.
const REGISTER_GRANULE: u32 = 256;

fn fixed_warp_slots(architecture: u32) -> Option<u32> {
    Arch::from_number(architecture)?.fixed_warp_slots()
}

/// A program sizes by this what its kernels index with `%nwarpid`.
pub fn resident_threads() -> u32 {
    fixed_warp_slots(library::capability()).unwrap_or(WARP_SLOTS) * WARP
}

fn warps_that_registers_allow(info: &KernelInfo) -> u32 {
    let registers = info.registers.max(1);
    let each = match info.vendor {
        Vendor::Nvidia => REGISTERS / PARTITIONS / (registers * WARP).next_multiple_of(REGISTER_GRANULE),
        Vendor::Amd(gpu) => {
            gpu.register_file.registers / registers.next_multiple_of(gpu.register_file.granule)
        }
    };
    each * PARTITIONS
}

pub fn most_threads(info: &KernelInfo) -> u32 {
    (warps_that_registers_allow(info) * WARP)
        .min(info.most_threads.unwrap_or(BLOCK_THREADS))
        .min(BLOCK_THREADS)
}

pub fn most_dynamic_shared(function: &Function, info: &KernelInfo) -> u32 {
    match info.vendor {
        Vendor::Nvidia => lock(&function.settings)
            .most_dynamic_shared
            .unwrap_or(DEFAULT_SHARED.saturating_sub(info.static_shared)),
        Vendor::Amd(gpu) => gpu.family.shared_bytes.saturating_sub(info.static_shared),
    }
}

/// What a block may have at all. That is more than devices report, for programs that do not ask.
pub fn most_shared(info: &KernelInfo) -> u32 {
    let of = |number| Arch::from_number(number).map_or(DEFAULT_SHARED, Arch::most_shared);
    match info.vendor {
        Vendor::Nvidia => of(library::capability()).max(of(info.architecture)),
        Vendor::Amd(gpu) => gpu.family.shared_bytes,
    }
}

/// Blocks that one multiprocessor holds at a time.
pub fn resident_blocks(
    context: &'static Context,
    function: &Function,
    threads: u32,
    dynamic_shared: usize,
) -> Result<u32> {
    let info = function.info(context)?;
    Status::INVALID_VALUE.unless(threads > 0)?;
    if threads > most_threads(info) || dynamic_shared > most_dynamic_shared(function, info) as usize {
        return Ok(0);
    }
    let warps = warps_that_registers_allow(info).min(usable_warp_slots(fixed_warp_slots(info.architecture)));
    let by_shared =
        context.device.properties().most_shared() / (info.static_shared + dynamic_shared as u32).max(1);
    let blocks = (warps / threads.div_ceil(WARP)).min(by_shared.max(1)).min(RESIDENT_BLOCKS);
    if !context.device.properties().is_hardware {
        return Ok(blocks);
    }
    let own_limit =
        context.check(function.kernel(context)?.resident_blocks(threads, dynamic_shared as u32))?;
    Ok(own_limit.map_or(blocks, |limit| limit.min(blocks)))
}

pub fn check_launch(context: &'static Context, function: &Function, launch: &Launch) -> Result<()> {
    let info = function.info(context)?;
    let fits = |shape: [u32; 3], most: [u32; 3]| (0..3).all(|axis| (1..=most[axis]).contains(&shape[axis]));
    let (most_grid, most_block) = match info.vendor {
        Vendor::Nvidia => (GRID, BLOCK),
        Vendor::Amd(gpu) => {
            let most_threads = gpu.family.grid_threads.unwrap_or(u32::MAX);
            (launch.block.map(|side| most_threads / side.max(1)), [BLOCK_THREADS; 3])
        }
    };
    Status::INVALID_CONFIGURATION.unless(fits(launch.grid, most_grid) && fits(launch.block, most_block))?;
    let threads: u32 = launch.block.iter().product();
    Status::INVALID_CONFIGURATION.unless(threads <= BLOCK_THREADS)?;
    Status::INVALID_VALUE.unless(info.most_threads.is_none_or(|most| threads <= most))?;
    Status::INVALID_VALUE.unless(info.required_block.is_none_or(|required| required == launch.block))?;
    Status::OUT_OF_RESOURCES.unless(threads <= most_threads(info))?;
    let most_shared = most_shared(info);
    if launch.dynamic_shared.saturating_add(info.static_shared) > most_shared {
        let reason =
            format_args!("{} needs more than {} KiB of shared memory", function.name, most_shared >> 10);
        return Err(Status::INVALID_VALUE.because(reason).refusal());
    }
    Status::INVALID_VALUE.unless(launch.dynamic_shared <= most_dynamic_shared(function, info))?;
    if launch.cooperative {
        if !context.device.properties().has_cooperative_launch {
            return unsupported("a cooperative launch on this GPU, whose driver lacks it");
        }
        let each = resident_blocks(context, function, threads, launch.dynamic_shared as usize)?;
        let room = u64::from(each) * u64::from(context.device.properties().multiprocessors);
        let blocks: u64 = launch.grid.iter().map(|&side| u64::from(side)).product();
        Status::COOPERATIVE_TOO_LARGE.unless(blocks <= room)?;
    }
    Ok(())
}
