//! Kernels and launches.

use std::ffi::c_char;

use redden_abi::kernels::{Dim3, HipFunctionAttributes, Pointers};
use redden_abi::{Handle, Out, Result, Status};

use crate::api::kernels::{all_attributes, suggest_shape};
use crate::context::Call;
use crate::kernel::launch::{Arguments, LaunchRequest};
use crate::kernel::library::FUNCTIONS;
use crate::stream::{Event, Stream};

/// Records each event that is given, before and after the launch.
fn launch_between(
    call: Call,
    (request, remainders): (LaunchRequest, [u32; 3]),
    stream: Handle,
    [start, end]: [Handle; 2],
) -> Result<()> {
    let record = |event| match event {
        Handle::NULL => Ok(()),
        _ => Event::get(call, event)?.record(&*Stream::get(call, stream)?),
    };
    record(start)?;
    request.queue_with_remainders(call, stream, remainders)?;
    record(end)
}

entry_points! { "HIP's own forms: kernels", |call|
    Hip[hipLaunchCooperativeKernel / hipLaunchCooperativeKernel_spt]
    (function: Handle, grid: Dim3, block: Dim3, arguments: Pointers, dynamic_shared: u32, stream: Handle) {
        let (grid, block, arguments) = (grid.into(), block.into(), Arguments::Separate(arguments));
        let dynamic_shared = dynamic_shared as usize;
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: true }.queue(call, stream)
    }
    Hip[hipExtLaunchKernel]
    (
        function: Handle, grid: Dim3, block: Dim3, arguments: Pointers, dynamic_shared: usize, stream: Handle,
        start: Handle, end: Handle,
    ) {
        let (grid, block, arguments) = (grid.into(), block.into(), Arguments::Separate(arguments));
        let request = LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false };
        launch_between(call, (request, [0; 3]), stream, [start, end])
    }
    Hip[
        hipExtModuleLaunchKernel,
        _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
    ]
    (
        function: Handle, threads_x: u32, threads_y: u32, threads_z: u32, block_x: u32, block_y: u32, block_z: u32,
        dynamic_shared: usize, stream: Handle, arguments: Pointers, extra: Pointers, start: Handle, end: Handle,
    ) {
        let (threads, block) = ([threads_x, threads_y, threads_z], [block_x, block_y, block_z]);
        Status::INVALID_CONFIGURATION.unless(!block.contains(&0))?;
        let grid = std::array::from_fn(|axis| threads[axis].div_ceil(block[axis]));
        let remainders = std::array::from_fn(|axis| threads[axis] % block[axis]);
        let arguments = Arguments::either(arguments, extra)?;
        let request = LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false };
        launch_between(call, (request, remainders), stream, [start, end])
    }
    Hip[hipFuncGetAttributes]
    (attributes: Out<HipFunctionAttributes>, function: Handle) {
        let all = all_attributes(call.context()?, function)?;
        attributes.set(HipFunctionAttributes {
            binary_version: all.binary_version,
            cache_mode_ca: all.cache_mode_ca,
            const_size_bytes: all.const_size_bytes,
            local_size_bytes: all.local_size_bytes,
            max_dynamic_shared_size_bytes: all.max_dynamic_shared_size_bytes,
            max_threads_per_block: all.max_threads_per_block,
            num_regs: all.num_regs,
            preferred_shmem_carveout: all.preferred_shmem_carveout,
            ptx_version: all.ptx_version,
            shared_size_bytes: all.shared_size_bytes,
        })
    }
    Hip[hipKernelNameRef, hipKernelNameRefByPtr]
    (function: Handle) -> *const c_char {
        FUNCTIONS.get(function).map_or(std::ptr::null(), |function| function.c_name.as_ptr())
    }
    Hip[
        hipOccupancyMaxPotentialBlockSize, hipModuleOccupancyMaxPotentialBlockSize,
        hipModuleOccupancyMaxPotentialBlockSizeWithFlags
    ]
    (grid: Out<u32>, block: Out<u32>, function: Handle, dynamic_shared: usize, limit: u32) {
        suggest_shape(call, grid, block, function, &|_| dynamic_shared, limit)
    }
}
