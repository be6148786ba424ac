//! The functions that HIP and NVIDIA's driver have in common. They differ in name, and agree in parameters
//! and codes.

use std::ffi::{CStr, c_char, c_void};

use redden_abi::Status;
use redden_abi::memory::{AttachFlags, HostFlags, RegisterFlags};
use redden_abi::streams::{EventFlags, EventUse, StreamFlags};
use redden_device::{Error, FaultKind, Result};

use crate::library::{Loaded, call, imports};

/// An opaque pointer: a stream, event, module, function or context.
pub type Raw = usize;

#[derive(Clone, Copy)]
pub enum Names {
    Hip,
    Cuda,
}

imports! { Driver {
    error_name: "hipDrvGetErrorName" "cuGetErrorName" (Status, *mut *const c_char);
    initialize: "hipInit" "cuInit" (u32);
    count_devices: "hipGetDeviceCount" "cuDeviceGetCount" (*mut i32);
    synchronize: "hipDeviceSynchronize" "cuCtxSynchronize" ();

    memory_info: "hipMemGetInfo" "cuMemGetInfo_v2" (*mut u64, *mut u64);
    allocate: "hipMalloc" "cuMemAlloc_v2" (*mut u64, usize);
    allocate_host: "hipHostMalloc" "cuMemHostAlloc" (*mut u64, usize, HostFlags);
    allocate_managed: "hipMallocManaged" "cuMemAllocManaged" (*mut u64, usize, AttachFlags);
    free: "hipFree" "cuMemFree_v2" (u64);
    free_host: "hipHostFree" "cuMemFreeHost" (u64);
    register: "hipHostRegister" "cuMemHostRegister_v2" (u64, usize, RegisterFlags);
    unregister: "hipHostUnregister" "cuMemHostUnregister" (u64);
    device_address: "hipHostGetDevicePointer" "cuMemHostGetDevicePointer_v2" (*mut u64, u64, u32);
    fill_bytes: "hipMemsetD8Async" "cuMemsetD8Async" (u64, u8, usize, Raw);
    fill_byte_rows: "hipMemset2DAsync" "cuMemsetD2D8Async" (u64, usize, u32, usize, usize, Raw);
    fill_halves: "hipMemsetD16Async" "cuMemsetD16Async" (u64, u16, usize, Raw);
    fill_words: "hipMemsetD32Async" "cuMemsetD32Async" (u64, u32, usize, Raw);

    load_module: "hipModuleLoadData" "cuModuleLoadData" (*mut Raw, *const u8);
    unload_module: "hipModuleUnload" "cuModuleUnload" (Raw);
    find_function: "hipModuleGetFunction" "cuModuleGetFunction" (*mut Raw, Raw, *const c_char);
    find_global: "hipModuleGetGlobal" "cuModuleGetGlobal_v2" (*mut u64, *mut usize, Raw, *const c_char);
    launch: "hipModuleLaunchKernel" "cuLaunchKernel"
        (Raw, u32, u32, u32, u32, u32, u32, u32, Raw, *const *const u8, *const *const c_void);
    launch_cooperative: "hipModuleLaunchCooperativeKernel" "cuLaunchCooperativeKernel"
        (Raw, u32, u32, u32, u32, u32, u32, u32, Raw, *const *const u8);
    occupancy: "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor" "cuOccupancyMaxActiveBlocksPerMultiprocessor"
        (*mut u32, Raw, u32, usize);

    create_graph: "hipGraphCreate" "cuGraphCreate" (*mut Raw, u32);
    destroy_graph: "hipGraphDestroy" "cuGraphDestroy" (Raw);
    add_launch: "hipGraphAddKernelNode" "cuGraphAddKernelNode" (*mut Raw, Raw, *const Raw, usize, *const c_void);
    instantiate: "hipGraphInstantiateWithFlags" "cuGraphInstantiateWithFlags" (*mut Raw, Raw, u64);
    launch_graph: "hipGraphLaunch" "cuGraphLaunch" (Raw, Raw);
    destroy_executable: "hipGraphExecDestroy" "cuGraphExecDestroy" (Raw);

    create_stream: "hipStreamCreateWithPriority" "cuStreamCreateWithPriority" (*mut Raw, StreamFlags, i32);
    destroy_stream: "hipStreamDestroy" "cuStreamDestroy_v2" (Raw);
    query_stream: "hipStreamQuery" "cuStreamQuery" (Raw);
    synchronize_stream: "hipStreamSynchronize" "cuStreamSynchronize" (Raw);
    wait_for_event: "hipStreamWaitEvent" "cuStreamWaitEvent" (Raw, Raw, EventUse);
    call_host: "hipLaunchHostFunc" "cuLaunchHostFunc" (Raw, Option<extern "C" fn(*mut c_void)>, *mut c_void);
    create_event: "hipEventCreateWithFlags" "cuEventCreate" (*mut Raw, EventFlags);
    destroy_event: "hipEventDestroy" "cuEventDestroy_v2" (Raw);
    record_event: "hipEventRecord" "cuEventRecord" (Raw, Raw);
    query_event: "hipEventQuery" "cuEventQuery" (Raw);
    synchronize_event: "hipEventSynchronize" "cuEventSynchronize" (Raw);
    elapsed_time: "hipEventElapsedTime" "cuEventElapsedTime" (*mut f32, Raw, Raw);
}}

impl Driver {
    pub fn of(library: &Loaded, names: Names) -> Result<Self> {
        Self::bind(library, names as usize)
    }

    pub fn check(&self, function: &str, code: Status) -> Result<()> {
        let kind = match code {
            Status::SUCCESS => return Ok(()),
            Status::OUT_OF_MEMORY => return Err(Error::OutOfMemory),
            Status::ILLEGAL_ADDRESS | Status::INVALID_ADDRESS_SPACE => Some(FaultKind::IllegalAddress),
            Status::TIMEOUT => Some(FaultKind::Hang),
            Status::ASSERT => Some(FaultKind::Assertion),
            Status::STACK_ERROR => Some(FaultKind::StackOverflow),
            Status::ILLEGAL_INSTRUCTION | Status::INVALID_PC => Some(FaultKind::IllegalInstruction),
            Status::MISALIGNED_ADDRESS => Some(FaultKind::MisalignedAddress),
            Status::LAUNCH_FAILURE => Some(FaultKind::Other),
            _ => self.is_stuck_on(code).then_some(FaultKind::Other),
        };
        let mut name = std::ptr::null();
        // SAFETY: the function leaves a static string in `name`, or nothing.
        let name = unsafe {
            (self.error_name.call)(code, &mut name);
            if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
        };
        let message = format!("{function} failed with {} ({})", name.to_string_lossy(), code.0);
        Err(match kind {
            Some(kind) => {
                Error::Fault { kind, message: message + "; the GPU will not serve this process again" }
            }
            // HIP's own codes lie beyond CUDA's last, which means "unknown".
            None => Error::Driver { code: code.0.min(Status::UNKNOWN.0), message },
        })
    }

    /// From ROCm 7 on, a failure on the GPU is every later call's status, and some have codes that look harmless.
    fn is_stuck_on(&self, code: Status) -> bool {
        // SAFETY: the pointer is to a local.
        code != Status::NO_DEVICE && unsafe { (self.count_devices.call)(&mut 0) } == code
    }

    /// For the functions that ask whether something has finished.
    pub fn is_ready(&self, function: &str, code: Status) -> Result<bool> {
        if code == Status::NOT_READY { Ok(false) } else { self.check(function, code).map(|()| true) }
    }

    pub fn start(&self) -> Result<i32> {
        let mut count = 0;
        // SAFETY: the only pointer is to a local.
        unsafe {
            call!(self, self.initialize, 0).and_then(|()| call!(self, self.count_devices, &mut count))?
        };
        Ok(count)
    }
}
