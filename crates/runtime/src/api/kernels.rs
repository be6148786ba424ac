//! Kernels and launches.

use std::ffi::c_char;

use redden_abi::contexts::{CacheConfig, SharedMemoryConfig};
use redden_abi::kernels::{
    Dim3, DriverLaunchConfig, FunctionAttribute as Attribute, FunctionAttributes, FunctionAttributes11,
    FunctionAttributes12, LaunchAttribute, LaunchAttributeId as Id, LaunchConfig, Pointers,
};
use redden_abi::{Handle, In, Out, Result, Status, unsupported};

use crate::context::{Call, Context, primary_context};
use crate::handles::lock;
use crate::kernel::launch::{Arguments, LaunchRequest};
use crate::kernel::library::FUNCTIONS;
use crate::kernel::limits::{self, WARP, resident_blocks};

/// The share of shared memory in the cache, where the program has no preference.
const DEFAULT_CARVEOUT: i32 = -1;
const CLUSTER_ATTRIBUTES: std::ops::RangeInclusive<Attribute> =
    Attribute::CLUSTER_SIZE_MUST_BE_SET..=Attribute::CLUSTER_SCHEDULING_POLICY_PREFERENCE;

/// Hints on caches, priority, scheduling and overlap, which a launch in plain stream order satisfies.
const LAUNCH_HINTS: [Id; 10] = [
    Id::IGNORE,
    Id::ACCESS_POLICY_WINDOW,
    Id::SYNCHRONIZATION_POLICY,
    Id::CLUSTER_SCHEDULING_POLICY_PREFERENCE,
    Id::PROGRAMMATIC_STREAM_SERIALIZATION,
    Id::PRIORITY,
    Id::MEM_SYNC_DOMAIN_MAP,
    Id::MEM_SYNC_DOMAIN,
    Id::PREFERRED_SHARED_MEMORY_CARVEOUT,
    Id::NVLINK_UTIL_CENTRIC_SCHEDULING,
];

fn launch_with(call: Call, config: LaunchConfig, function: Handle, arguments: Arguments) -> Result<()> {
    let mut cooperative = false;
    for LaunchAttribute { id, value, .. } in config.attributes.all(config.attribute_count as usize)? {
        let is_one_block = matches!([value.first, value.second, value.third], [0, 0, 0] | [1, 1, 1]);
        match id {
            Id::COOPERATIVE => cooperative = value.first != 0,
            Id::CLUSTER_DIMENSION | Id::PREFERRED_CLUSTER_DIMENSION if is_one_block => {}
            Id::CLUSTER_DIMENSION => return unsupported("thread block clusters"),
            _ if LAUNCH_HINTS.contains(&id) => {}
            Id(other) => return unsupported(format_args!("launch attribute {other}")),
        }
    }
    let (grid, block, dynamic_shared) = (config.grid.into(), config.block.into(), config.dynamic_shared);
    LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative }.queue(call, config.stream)
}

pub fn attribute(context: &Context, function: Handle, attribute: Attribute) -> Result<i32> {
    let function = FUNCTIONS.get(function)?;
    let info = function.info(context)?;
    Ok(match attribute {
        Attribute::MAX_THREADS_PER_BLOCK => limits::most_threads(info),
        Attribute::SHARED_SIZE_BYTES => info.static_shared,
        Attribute::CONST_SIZE_BYTES => info.constant_bytes,
        Attribute::LOCAL_SIZE_BYTES => info.local_bytes,
        Attribute::NUM_REGS => info.registers,
        Attribute::PTX_VERSION => info.virtual_architecture,
        Attribute::BINARY_VERSION => info.architecture,
        Attribute::MAX_DYNAMIC_SHARED_SIZE_BYTES => limits::most_dynamic_shared(&function, info),
        Attribute::PREFERRED_SHARED_MEMORY_CARVEOUT => {
            return Ok(lock(&function.settings).shared_carveout.unwrap_or(DEFAULT_CARVEOUT));
        }
        _ if attribute == Attribute::CACHE_MODE_CA || CLUSTER_ATTRIBUTES.contains(&attribute) => 0,
        _ => return Err(Status::INVALID_VALUE.into()),
    } as i32)
}

pub fn all_attributes(context: &Context, function: Handle) -> Result<FunctionAttributes> {
    let get = |which| attribute(context, function, which);
    Ok(FunctionAttributes {
        shared_size_bytes: get(Attribute::SHARED_SIZE_BYTES)? as usize,
        const_size_bytes: get(Attribute::CONST_SIZE_BYTES)? as usize,
        local_size_bytes: get(Attribute::LOCAL_SIZE_BYTES)? as usize,
        max_threads_per_block: get(Attribute::MAX_THREADS_PER_BLOCK)?,
        num_regs: get(Attribute::NUM_REGS)?,
        ptx_version: get(Attribute::PTX_VERSION)?,
        binary_version: get(Attribute::BINARY_VERSION)?,
        cache_mode_ca: get(Attribute::CACHE_MODE_CA)?,
        max_dynamic_shared_size_bytes: get(Attribute::MAX_DYNAMIC_SHARED_SIZE_BYTES)?,
        preferred_shmem_carveout: get(Attribute::PREFERRED_SHARED_MEMORY_CARVEOUT)?,
        _cluster_dim_must_be_set: 0,
    })
}

fn set_attribute(context: &Context, function: Handle, attribute: Attribute, value: i32) -> Result<()> {
    let function = FUNCTIONS.get(function)?;
    let info = function.info(context)?;
    let most_shared = limits::most_shared(info);
    let room = most_shared.saturating_sub(info.static_shared) as i32;
    let mut settings = lock(&function.settings);
    match attribute {
        Attribute::MAX_DYNAMIC_SHARED_SIZE_BYTES if value > room => {
            let (name, most) = (&function.name, most_shared >> 10);
            let reason = format_args!(
                "{name} asks for more than the {most} KiB of shared memory that its architecture has"
            );
            return Err(Status::INVALID_VALUE.because(reason));
        }
        Attribute::MAX_DYNAMIC_SHARED_SIZE_BYTES if value >= 0 => {
            settings.most_dynamic_shared = Some(value as u32)
        }
        Attribute::PREFERRED_SHARED_MEMORY_CARVEOUT if (DEFAULT_CARVEOUT..=100).contains(&value) => {
            settings.shared_carveout = Some(value);
        }
        _ if CLUSTER_ATTRIBUTES.contains(&attribute) => return unsupported("thread block clusters"),
        _ => return Err(Status::INVALID_VALUE.into()),
    }
    Ok(())
}

fn occupancy(call: Call, function: Handle, threads: u32, dynamic_shared: usize) -> Result<u32> {
    resident_blocks(call.context()?, &*FUNCTIONS.get(function)?, threads, dynamic_shared)
}

/// The block size that keeps most threads resident, and the grid that then fills the device.
pub fn suggest_shape(
    call: Call,
    grid: Out<u32>,
    block: Out<u32>,
    function: Handle,
    shared_for: &dyn Fn(u32) -> usize,
    limit: u32,
) -> Result<()> {
    let context = call.context()?;
    let most = attribute(context, function, Attribute::MAX_THREADS_PER_BLOCK)? as u32;
    let most = if limit == 0 { most } else { most.min(limit) };
    let mut best = (0, 0);
    for threads in (1..=most.div_ceil(WARP)).rev().map(|warps| most.min(warps * WARP)) {
        let blocks = occupancy(call, function, threads, shared_for(threads))?;
        if blocks * threads > best.0 * best.1 {
            best = (blocks, threads);
        }
    }
    grid.set(best.0 * context.device.properties().multiprocessors).and(block.set(best.1))
}

entry_points! { "Kernels and launches", |call|
    Runtime[cudaLaunchKernel / cudaLaunchKernel_ptsz, __cudaLaunchKernel / __cudaLaunchKernel_ptsz]
    Hip[hipLaunchKernel / hipLaunchKernel_spt]
    (function: Handle, grid: Dim3, block: Dim3, arguments: Pointers, dynamic_shared: usize, stream: Handle) {
        let (grid, block, arguments) = (grid.into(), block.into(), Arguments::Separate(arguments));
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false }.queue(call, stream)
    }
    Runtime[cudaLaunchCooperativeKernel / cudaLaunchCooperativeKernel_ptsz]
    (function: Handle, grid: Dim3, block: Dim3, arguments: Pointers, dynamic_shared: usize, stream: Handle) {
        let (grid, block, arguments) = (grid.into(), block.into(), Arguments::Separate(arguments));
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: true }.queue(call, stream)
    }
    /// Clusters, launch events and device-updatable nodes are refused.
    Runtime[cudaLaunchKernelExC / cudaLaunchKernelExC_ptsz] Hip[hipLaunchKernelExC]
    (config: In<LaunchConfig>, function: Handle, arguments: Pointers) {
        launch_with(call, config.get()?, function, Arguments::Separate(arguments))
    }
    Driver[cuLaunchKernel / cuLaunchKernel_ptsz] Hip[hipModuleLaunchKernel]
    (
        function: Handle, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        dynamic_shared: u32, stream: Handle, arguments: Pointers, extra: Pointers,
    ) {
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        let (dynamic_shared, arguments) = (dynamic_shared as usize, Arguments::either(arguments, extra)?);
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false }.queue(call, stream)
    }
    Driver[cuLaunchCooperativeKernel / cuLaunchCooperativeKernel_ptsz] Hip[hipModuleLaunchCooperativeKernel]
    (
        function: Handle, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        dynamic_shared: u32, stream: Handle, arguments: Pointers,
    ) {
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        let (dynamic_shared, arguments) = (dynamic_shared as usize, Arguments::Separate(arguments));
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: true }.queue(call, stream)
    }
    Driver[cuLaunchKernelEx / cuLaunchKernelEx_ptsz] Hip[hipDrvLaunchKernelEx]
    (config: In<DriverLaunchConfig>, function: Handle, arguments: Pointers, extra: Pointers) {
        let DriverLaunchConfig { grid, block, dynamic_shared, stream, attributes, attribute_count } = config.get()?;
        let (grid, block, dynamic_shared) = (grid.into(), block.into(), dynamic_shared as usize);
        let config = LaunchConfig { grid, block, dynamic_shared, stream, attributes, attribute_count };
        launch_with(call, config, function, Arguments::either(arguments, extra)?)
    }

    Runtime[cudaGetFuncBySymbol, cudaGetKernel, __cudaGetKernel] Driver[cuKernelGetFunction] Hip[hipGetFuncBySymbol]
    (handle: Out<Handle>, function: Handle) {
        handle.set(FUNCTIONS.get(function)?.handle)
    }
    Runtime[cudaFuncGetAttributes @ 12]
    (attributes: Out<FunctionAttributes12>, function: Handle) {
        attributes.set(FunctionAttributes12 { first: all_attributes(call.context()?, function)?, _clusters: [0; _] })
    }
    Runtime[cudaFuncGetAttributes @ 11]
    (attributes: Out<FunctionAttributes11>, function: Handle) {
        attributes.set(FunctionAttributes11 { first: all_attributes(call.context()?, function)? })
    }
    Driver[cuFuncGetAttribute] Hip[hipFuncGetAttribute]
    (value: Out<i32>, which: Attribute, function: Handle) {
        value.set(attribute(call.context()?, function, which)?)
    }
    Driver[cuKernelGetAttribute]
    (value: Out<i32>, which: Attribute, function: Handle, ordinal: i32) {
        value.set(attribute(primary_context(ordinal)?, function, which)?)
    }
    /// The setting holds for every device.
    Runtime[cudaFuncSetAttribute] Driver[cuFuncSetAttribute] Hip[hipFuncSetAttribute]
    (function: Handle, which: Attribute, value: i32) {
        set_attribute(call.context()?, function, which, value)
    }
    Runtime[cudaKernelSetAttributeForDevice]
    (function: Handle, which: Attribute, value: i32, ordinal: i32) {
        set_attribute(primary_context(ordinal)?, function, which, value)
    }
    Driver[cuKernelSetAttribute]
    (which: Attribute, value: i32, function: Handle, ordinal: i32) {
        set_attribute(primary_context(ordinal)?, function, which, value)
    }
    /// A hint: without effect.
    Runtime[cudaFuncSetCacheConfig] Driver[cuFuncSetCacheConfig, cuKernelSetCacheConfig] Hip[hipFuncSetCacheConfig]
    (function: Handle, _preference: CacheConfig) { FUNCTIONS.get(function).map(drop) }
    /// The same.
    Runtime[cudaFuncSetSharedMemConfig] Driver[cuFuncSetSharedMemConfig] Hip[hipFuncSetSharedMemConfig]
    (function: Handle, _preference: SharedMemoryConfig) { FUNCTIONS.get(function).map(drop) }
    Runtime[cudaFuncGetName] Driver[cuFuncGetName, cuKernelGetName]
    (name: Out<*const c_char>, function: Handle) {
        name.set(FUNCTIONS.get(function)?.c_name.as_ptr())
    }
    Runtime[cudaFuncGetParamInfo] Driver[cuFuncGetParamInfo, cuKernelGetParamInfo]
    (function: Handle, index: usize, offset: Out<usize>, size: Out<usize>) {
        let function = FUNCTIONS.get(function)?;
        let info = function.info(primary_context(0)?)?;
        let place = info.declared().get(index).ok_or(Status::INVALID_VALUE)?;
        size.set_if_wanted(place.len());
        offset.set(place.start)
    }
    Driver[cuFuncGetModule, cuKernelGetLibrary]
    (library: Out<Handle>, function: Handle) {
        library.set(FUNCTIONS.get(function)?.library.handle)
    }
    /// Translates the kernel now.
    Driver[cuFuncLoad]
    (function: Handle) { FUNCTIONS.get(function)?.kernel(call.context()?).map(drop) }

    Runtime[cudaOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags]
    Driver[cuOccupancyMaxActiveBlocksPerMultiprocessor, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags]
    Hip[
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, hipOccupancyMaxActiveBlocksPerMultiprocessor,
        hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
    ]
    (blocks: Out<u32>, function: Handle, threads: u32, dynamic_shared: usize) {
        blocks.set(occupancy(call, function, threads, dynamic_shared)?)
    }
    Runtime[cudaOccupancyAvailableDynamicSMemPerBlock] Driver[cuOccupancyAvailableDynamicSMemPerBlock]
    (bytes: Out<usize>, function: Handle, blocks: u32, threads: u32) {
        Status::INVALID_VALUE.unless((1..=occupancy(call, function, threads, 0)?).contains(&blocks))?;
        let (function, context) = (FUNCTIONS.get(function)?, call.context()?);
        let info = function.info(context)?;
        let share = (context.device.properties().most_shared() / blocks).saturating_sub(info.static_shared);
        bytes.set(share.min(limits::most_dynamic_shared(&function, info)) as usize)
    }
    Driver[cuOccupancyMaxPotentialBlockSize, cuOccupancyMaxPotentialBlockSizeWithFlags]
    (
        grid: Out<u32>, block: Out<u32>, function: Handle, shared_for: Option<extern "C" fn(u32) -> usize>,
        dynamic_shared: usize, limit: u32,
    ) {
        let shared_for = |threads| shared_for.map_or(dynamic_shared, |size| size(threads));
        suggest_shape(call, grid, block, function, &shared_for, limit)
    }
}
