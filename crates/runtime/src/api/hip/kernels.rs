use std::ffi::c_char;

use crate::api::kernels::*;
use crate::context::Context;
use crate::entry::unsupported;
use crate::event::Event;
use crate::ffi::{Dim3, In, Out};
use crate::handles::Handle;
use crate::library::FUNCTIONS;
use crate::status::{Result, Status};
use crate::stream::Stream;
use crate::work::{Arguments, LaunchRequest};

/// `hipFuncAttributes`, whose fields are in alphabetical order.
#[derive(Clone, Copy)]
#[repr(C)]
struct FunctionAttributes {
    first: [i32; 2],
    sizes: [usize; 2],
    middle: [i32; 5],
    static_shared: usize,
}

/// Records each event that is given, before and after the launch.
fn launch_between(request: LaunchRequest, stream: Handle, [start, end]: [Handle; 2]) -> Result<()> {
    let record = |event| match event {
        Handle::NULL => Ok(()),
        _ => Event::get(event)?.record(&*Stream::get(stream)?),
    };
    record(start)?;
    request.queue(stream)?;
    record(end)
}

entry_points! { "HIP's own forms: kernels":
    / hipLaunchCooperativeKernel | hipLaunchCooperativeKernel_spt(
        function: Handle, grid: Dim3, block: Dim3, arguments: In<In<u8>>, dynamic_shared: u32, stream: Handle
    ) {
        let (grid, block, arguments) = (grid.0, block.0, Arguments::Separate(arguments));
        let dynamic_shared = dynamic_shared as usize;
        LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: true }.queue(stream)
    }
    / hipExtLaunchKernel(
        function: Handle, grid: Dim3, block: Dim3, arguments: In<In<u8>>, dynamic_shared: usize, stream: Handle,
        start: Handle, end: Handle
    ) {
        let (grid, block, arguments) = (grid.0, block.0, Arguments::Separate(arguments));
        let request = LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false };
        launch_between(request, stream, [start, end])
    }
    /// A grid that is not a whole number of blocks is refused.
    / hipExtModuleLaunchKernel
        | _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j(
        function: Handle, threads_x: u32, threads_y: u32, threads_z: u32, block_x: u32, block_y: u32,
        block_z: u32, dynamic_shared: usize, stream: Handle, arguments: In<In<u8>>, extra: In<In<u8>>,
        start: Handle, end: Handle
    ) {
        let (threads, block) = ([threads_x, threads_y, threads_z], [block_x, block_y, block_z]);
        Status::INVALID_CONFIGURATION.unless(!block.contains(&0))?;
        if (0..3).any(|axis| threads[axis] % block[axis] != 0) {
            return unsupported("grids whose last block is smaller");
        }
        let grid = std::array::from_fn(|axis| threads[axis] / block[axis]);
        let arguments = Arguments::either(arguments, extra)?;
        let request = LaunchRequest { function, grid, block, dynamic_shared, arguments, cooperative: false };
        launch_between(request, stream, [start, end])
    }
    / hipFuncGetAttributes(attributes: Out<FunctionAttributes>, function: Handle) {
        let context = Context::current()?;
        let get = |number| attribute(context, function, number);
        attributes.set(FunctionAttributes {
            first: [get(BINARY_VERSION)?, get(CACHE_MODE)?],
            sizes: [get(CONSTANT_BYTES)? as usize, get(LOCAL_BYTES)? as usize],
            middle: [
                get(MOST_DYNAMIC_SHARED)?, get(MOST_THREADS)?, get(REGISTERS)?, get(SHARED_CARVEOUT)?,
                get(PTX_VERSION)?,
            ],
            static_shared: get(STATIC_SHARED)? as usize,
        })
    }
    / hipKernelNameRef | hipKernelNameRefByPtr(function: Handle) -> *const c_char {
        FUNCTIONS.get(function).map_or(std::ptr::null(), |function| function.c_name.as_ptr())
    }
    / hipOccupancyMaxPotentialBlockSize | hipModuleOccupancyMaxPotentialBlockSize
        | hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
        grid: Out<u32>, block: Out<u32>, function: Handle, dynamic_shared: usize, limit: u32
    ) {
        suggest_shape(grid, block, function, &|_| dynamic_shared, limit)
    }
}
