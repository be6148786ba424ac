use std::ffi::c_char;

use crate::context::Context;
use crate::entry::unsupported;
use crate::ffi::{Dim3, In, Out};
use crate::handles::{Handle, lock};
use crate::library::FUNCTIONS;
use crate::limits::{self, MOST_SHARED, WARP, resident_blocks};
use crate::process::primary_context;
use crate::status::{Result, Status};
use crate::work::{Arguments, LaunchRequest};

// `CUfunction_attribute`; the runtime's settable ones have the same numbers.
pub const MOST_THREADS: u32 = 0;
pub const STATIC_SHARED: u32 = 1;
pub const CONSTANT_BYTES: u32 = 2;
pub const LOCAL_BYTES: u32 = 3;
pub const REGISTERS: u32 = 4;
pub const PTX_VERSION: u32 = 5;
pub const BINARY_VERSION: u32 = 6;
pub const CACHE_MODE: u32 = 7;
pub const MOST_DYNAMIC_SHARED: u32 = 8;
pub const SHARED_CARVEOUT: u32 = 9;
const FIRST_CLUSTER_ATTRIBUTE: u32 = 10;
const LAST_CLUSTER_ATTRIBUTE: u32 = 15;

/// `cudaFuncAttributes`, as far as CUDA 12 and 13 agree. `rest` runs from `maxThreadsPerBlock` to the cluster
/// fields.
#[derive(Clone, Copy)]
#[repr(C)]
struct FunctionAttributes {
    sizes: [usize; 3],
    rest: [i32; 13],
}

/// `cudaLaunchConfig_t`, or `CUlaunchConfig` if the size of shared memory is a `u32`.
#[derive(Clone, Copy)]
#[repr(C)]
struct LaunchConfig<Size> {
    grid: [u32; 3],
    block: [u32; 3],
    dynamic_shared: Size,
    stream: Handle,
    attributes: In<LaunchAttribute>,
    attribute_count: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct LaunchAttribute {
    id: u32,
    padding: u32,
    value: [u32; 16],
}

impl<Size: Into<u64>> LaunchConfig<Size> {
    fn launch(self, function: Handle, arguments: Arguments) -> Result<()> {
        let mut cooperative = false;
        for LaunchAttribute { id, value, .. } in self.attributes.all(self.attribute_count as usize)? {
            match (id, &value[..3]) {
                (2, _) => cooperative = value[0] != 0,
                (4 | 11, [0, 0, 0] | [1, 1, 1]) => {}
                (4, _) => return unsupported("thread block clusters"),
                // Hints on caches, priority, scheduling and overlap, which a launch in plain stream order
                // satisfies.
                (0 | 1 | 3 | 5 | 6 | 8 | 9 | 10 | 14 | 16, _) => {}
                _ => return unsupported(format_args!("launch attribute {id}")),
            }
        }
        let (grid, block, dynamic_shared) = (self.grid, self.block, self.dynamic_shared.into() as usize);
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative }.queue(self.stream)
    }
}

pub fn attribute(context: &Context, function: Handle, attribute: u32) -> Result<i32> {
    let function = FUNCTIONS.get(function)?;
    let info = function.info(context)?;
    Ok(match attribute {
        MOST_THREADS => limits::most_threads(&info),
        STATIC_SHARED => info.static_shared,
        CONSTANT_BYTES => info.constant_bytes,
        LOCAL_BYTES => info.local_bytes,
        REGISTERS => info.registers,
        PTX_VERSION => info.virtual_architecture,
        BINARY_VERSION => info.architecture,
        MOST_DYNAMIC_SHARED => limits::most_dynamic_shared(&function, &info),
        SHARED_CARVEOUT => lock(&function.settings).shared_carveout.unwrap_or(-1) as u32,
        CACHE_MODE | FIRST_CLUSTER_ATTRIBUTE..=LAST_CLUSTER_ATTRIBUTE => 0,
        _ => return Err(Status::INVALID_VALUE),
    } as i32)
}

fn set_attribute(context: &Context, function: Handle, attribute: u32, value: i32) -> Result<()> {
    let function = FUNCTIONS.get(function)?;
    let room = MOST_SHARED.saturating_sub(function.info(context)?.static_shared) as i32;
    let mut settings = lock(&function.settings);
    match attribute {
        MOST_DYNAMIC_SHARED if value > room => {
            let reason = format_args!(
                "{} asks for more than the 64 KiB of shared memory that RDNA3 has",
                function.name
            );
            return Err(crate::entry::fail(Status::INVALID_VALUE, reason));
        }
        MOST_DYNAMIC_SHARED if value >= 0 => settings.most_dynamic_shared = Some(value as u32),
        SHARED_CARVEOUT if (-1..=100).contains(&value) => settings.shared_carveout = Some(value),
        FIRST_CLUSTER_ATTRIBUTE..=LAST_CLUSTER_ATTRIBUTE => return unsupported("thread block clusters"),
        _ => return Err(Status::INVALID_VALUE),
    }
    Ok(())
}

fn occupancy(function: Handle, threads: u32, dynamic_shared: usize) -> Result<u32> {
    resident_blocks(Context::current()?, &*FUNCTIONS.get(function)?, threads, dynamic_shared)
}

/// The block size that keeps most threads resident, and the grid that then fills the device.
pub fn suggest_shape(
    grid: Out<u32>,
    block: Out<u32>,
    function: Handle,
    shared_for: &dyn Fn(u32) -> usize,
    limit: u32,
) -> Result<()> {
    let context = Context::current()?;
    let most = attribute(context, function, MOST_THREADS)? as u32;
    let most = if limit == 0 { most } else { most.min(limit) };
    let mut best = (0, 0);
    for threads in (1..=most.div_ceil(WARP)).rev().map(|warps| most.min(warps * WARP)) {
        let blocks = occupancy(function, threads, shared_for(threads))?;
        if blocks * threads > best.0 * best.1 {
            best = (blocks, threads);
        }
    }
    grid.set(best.0 * context.device.properties().multiprocessors).and(block.set(best.1))
}

entry_points! { "Kernels and launches":
    cudaLaunchKernel | cudaLaunchKernel_ptsz | __cudaLaunchKernel | __cudaLaunchKernel_ptsz / hipLaunchKernel
        | hipLaunchKernel_spt(
        function: Handle, grid: Dim3, block: Dim3, arguments: In<In<u8>>, dynamic_shared: usize, stream: Handle
    ) {
        let (grid, block, arguments) = (grid.0, block.0, Arguments::Separate(arguments));
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false }.queue(stream)
    }
    cudaLaunchCooperativeKernel | cudaLaunchCooperativeKernel_ptsz(
        function: Handle, grid: Dim3, block: Dim3, arguments: In<In<u8>>, dynamic_shared: usize, stream: Handle
    ) {
        let (grid, block, arguments) = (grid.0, block.0, Arguments::Separate(arguments));
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: true }.queue(stream)
    }
    /// Clusters, launch events and device-updatable nodes are refused.
    cudaLaunchKernelExC | cudaLaunchKernelExC_ptsz / hipLaunchKernelExC(
        config: In<LaunchConfig<u64>>, function: Handle, arguments: In<In<u8>>
    ) {
        config.get()?.launch(function, Arguments::Separate(arguments))
    }
    cuLaunchKernel | cuLaunchKernel_ptsz / hipModuleLaunchKernel(
        function: Handle, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        dynamic_shared: u32, stream: Handle, arguments: In<In<u8>>, extra: In<In<u8>>
    ) {
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        let (dynamic_shared, arguments) = (dynamic_shared as usize, Arguments::either(arguments, extra)?);
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false }.queue(stream)
    }
    cuLaunchCooperativeKernel | cuLaunchCooperativeKernel_ptsz / hipModuleLaunchCooperativeKernel(
        function: Handle, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        dynamic_shared: u32, stream: Handle, arguments: In<In<u8>>
    ) {
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        let (dynamic_shared, arguments) = (dynamic_shared as usize, Arguments::Separate(arguments));
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: true }.queue(stream)
    }
    cuLaunchKernelEx | cuLaunchKernelEx_ptsz / hipDrvLaunchKernelEx(
        config: In<LaunchConfig<u32>>, function: Handle, arguments: In<In<u8>>, extra: In<In<u8>>
    ) {
        config.get()?.launch(function, Arguments::either(arguments, extra)?)
    }

    cudaGetFuncBySymbol | cudaGetKernel | __cudaGetKernel | cuKernelGetFunction / hipGetFuncBySymbol(
        handle: Out<Handle>, function: Handle
    ) {
        handle.set(FUNCTIONS.get(function)?.handle)
    }
    cudaFuncGetAttributes(attributes: Out<FunctionAttributes>, function: Handle) {
        let context = Context::current()?;
        let mut all = FunctionAttributes { sizes: [0; 3], rest: [0; 13] };
        for (size, number) in all.sizes.iter_mut().zip(STATIC_SHARED..) {
            *size = attribute(context, function, number)? as usize;
        }
        for (field, number) in all.rest.iter_mut().zip([MOST_THREADS].into_iter().chain(REGISTERS..)) {
            *field = attribute(context, function, number)?;
        }
        attributes.set(all)
    }
    cuFuncGetAttribute / hipFuncGetAttribute(value: Out<i32>, number: u32, function: Handle) {
        value.set(attribute(Context::current()?, function, number)?)
    }
    cuKernelGetAttribute(value: Out<i32>, number: u32, function: Handle, ordinal: i32) {
        value.set(attribute(primary_context(ordinal)?, function, number)?)
    }
    /// A block may have 64 KiB of shared memory in all. The setting holds for every device.
    cudaFuncSetAttribute | cuFuncSetAttribute / hipFuncSetAttribute(function: Handle, number: u32, value: i32) {
        set_attribute(Context::current()?, function, number, value)
    }
    cudaKernelSetAttributeForDevice(function: Handle, number: u32, value: i32, ordinal: i32) {
        set_attribute(primary_context(ordinal)?, function, number, value)
    }
    cuKernelSetAttribute(number: u32, value: i32, function: Handle, ordinal: i32) {
        set_attribute(primary_context(ordinal)?, function, number, value)
    }
    /// A hint: without effect.
    cudaFuncSetCacheConfig | cudaFuncSetSharedMemConfig | cuFuncSetCacheConfig | cuFuncSetSharedMemConfig
        | cuKernelSetCacheConfig / hipFuncSetCacheConfig | hipFuncSetSharedMemConfig(
        function: Handle, _preference: u32
    ) {
        FUNCTIONS.get(function).map(drop)
    }
    cudaFuncGetName | cuFuncGetName | cuKernelGetName(name: Out<*const c_char>, function: Handle) {
        name.set(FUNCTIONS.get(function)?.c_name.as_ptr())
    }
    cudaFuncGetParamInfo | cuFuncGetParamInfo | cuKernelGetParamInfo(
        function: Handle, index: usize, offset: Out<usize>, size: Out<usize>
    ) {
        let info = FUNCTIONS.get(function)?.info(primary_context(0)?)?;
        let place = info.parameters.get(index).ok_or(Status::INVALID_VALUE)?;
        size.set_if_wanted(place.len());
        offset.set(place.start)
    }
    cuFuncGetModule | cuKernelGetLibrary(library: Out<Handle>, function: Handle) {
        library.set(FUNCTIONS.get(function)?.library.handle)
    }
    /// Translates the kernel now.
    cuFuncLoad(function: Handle) { FUNCTIONS.get(function)?.kernel(Context::current()?).map(drop) }

    cudaOccupancyMaxActiveBlocksPerMultiprocessor | cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
        | cuOccupancyMaxActiveBlocksPerMultiprocessor | cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
        / hipModuleOccupancyMaxActiveBlocksPerMultiprocessor
        | hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
        | hipOccupancyMaxActiveBlocksPerMultiprocessor | hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: Out<u32>, function: Handle, threads: u32, dynamic_shared: usize
    ) {
        blocks.set(occupancy(function, threads, dynamic_shared)?)
    }
    cudaOccupancyAvailableDynamicSMemPerBlock | cuOccupancyAvailableDynamicSMemPerBlock(
        bytes: Out<usize>, function: Handle, blocks: u32, threads: u32
    ) {
        Status::INVALID_VALUE.unless((1..=occupancy(function, threads, 0)?).contains(&blocks))?;
        let function = FUNCTIONS.get(function)?;
        let info = function.info(Context::current()?)?;
        let share = (MOST_SHARED / blocks).saturating_sub(info.static_shared);
        bytes.set(share.min(limits::most_dynamic_shared(&function, &info)) as usize)
    }
    cuOccupancyMaxPotentialBlockSize | cuOccupancyMaxPotentialBlockSizeWithFlags(
        grid: Out<u32>, block: Out<u32>, function: Handle, shared_for: Option<extern "C" fn(u32) -> usize>,
        dynamic_shared: usize, limit: u32
    ) {
        let shared_for = |threads| shared_for.map_or(dynamic_shared, |size| size(threads));
        suggest_shape(grid, block, function, &shared_for, limit)
    }
}
