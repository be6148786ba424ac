//! The functions that HIP and NVIDIA's driver have in common. They differ in name, and agree in parameters
//! and codes.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use crate::{Error, FaultKind, Result};

/// An opaque pointer: a stream, event, module, function or context.
pub type Raw = usize;
pub type Code = i32;

pub const NOT_FOUND: Code = 500;
pub const NOT_READY: Code = 600;
pub const COOPERATIVE_TOO_LARGE: Code = 720;

/// A function of the library, which remembers its name for messages.
#[derive(Clone, Copy)]
pub struct Function<F> {
    pub name: &'static str,
    pub call: F,
}

/// Calls a [`Function`], and gives `Result<()>`.
macro_rules! call {
    ($driver:expr, $function:expr $(, $argument:expr)* $(,)?) => {
        $driver.check($function.name, ($function.call)($($argument),*))
    };
}
pub(super) use call;

/// A library that stays loaded, because its threads and exit handlers outlive any use of it.
pub struct Loaded(&'static Library);

impl Loaded {
    pub fn open(path: &Path, flags: i32) -> std::result::Result<Self, libloading::Error> {
        // SAFETY: the path names a GPU driver's library, which is made to be loaded this way.
        let library = unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL | flags)? };
        Ok(Self(Box::leak(Box::new(library))))
    }

    /// # Safety
    /// `F` is the function's real type.
    pub unsafe fn function<F: Copy>(&self, name: &'static str) -> Result<Function<F>> {
        // SAFETY: the caller's promise.
        let found = unsafe { self.0.get::<F>(name.as_bytes()) };
        found
            .map(|symbol| Function { name, call: *symbol })
            .map_err(|error| Error::Unavailable(error.to_string()))
    }
}

#[derive(Clone, Copy)]
pub enum Names {
    Hip,
    Cuda,
}

macro_rules! driver {
    ($($field:ident: $hip:literal $cuda:literal ($($parameter:ty),*);)*) => {
        pub struct Driver {
            $(pub $field: Function<unsafe extern "C" fn($($parameter),*) -> Code>,)*
        }

        impl Driver {
            pub fn bind(library: &Loaded, names: Names) -> Result<Self> {
                let name = |hip, cuda| match names { Names::Hip => hip, Names::Cuda => cuda };
                // SAFETY: the types are those of both vendors' headers.
                unsafe { Ok(Self { $($field: library.function(name($hip, $cuda))?,)* }) }
            }
        }
    };
}

driver! {
    error_name: "hipDrvGetErrorName" "cuGetErrorName" (Code, *mut *const c_char);
    initialize: "hipInit" "cuInit" (u32);
    count_devices: "hipGetDeviceCount" "cuDeviceGetCount" (*mut i32);
    synchronize: "hipDeviceSynchronize" "cuCtxSynchronize" ();

    memory_info: "hipMemGetInfo" "cuMemGetInfo_v2" (*mut u64, *mut u64);
    allocate: "hipMalloc" "cuMemAlloc_v2" (*mut u64, usize);
    allocate_host: "hipHostMalloc" "cuMemHostAlloc" (*mut u64, usize, u32);
    allocate_managed: "hipMallocManaged" "cuMemAllocManaged" (*mut u64, usize, u32);
    free: "hipFree" "cuMemFree_v2" (u64);
    free_host: "hipHostFree" "cuMemFreeHost" (u64);
    register: "hipHostRegister" "cuMemHostRegister_v2" (u64, usize, u32);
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
        (Raw, u32, u32, u32, u32, u32, u32, u32, Raw, *const *const u8, *const c_void);
    launch_cooperative: "hipModuleLaunchCooperativeKernel" "cuLaunchCooperativeKernel"
        (Raw, u32, u32, u32, u32, u32, u32, u32, Raw, *const *const u8);
    occupancy: "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor" "cuOccupancyMaxActiveBlocksPerMultiprocessor"
        (*mut u32, Raw, u32, usize);

    create_stream: "hipStreamCreateWithPriority" "cuStreamCreateWithPriority" (*mut Raw, u32, i32);
    destroy_stream: "hipStreamDestroy" "cuStreamDestroy_v2" (Raw);
    query_stream: "hipStreamQuery" "cuStreamQuery" (Raw);
    synchronize_stream: "hipStreamSynchronize" "cuStreamSynchronize" (Raw);
    wait_for_event: "hipStreamWaitEvent" "cuStreamWaitEvent" (Raw, Raw, u32);
    call_host: "hipLaunchHostFunc" "cuLaunchHostFunc" (Raw, extern "C" fn(*mut c_void), *mut c_void);
    create_event: "hipEventCreateWithFlags" "cuEventCreate" (*mut Raw, u32);
    record_event: "hipEventRecord" "cuEventRecord" (Raw, Raw);
    query_event: "hipEventQuery" "cuEventQuery" (Raw);
    synchronize_event: "hipEventSynchronize" "cuEventSynchronize" (Raw);
    elapsed_time: "hipEventElapsedTime" "cuEventElapsedTime" (*mut f32, Raw, Raw);
}

impl Driver {
    pub fn check(&self, function: &str, code: Code) -> Result<()> {
        let kind = match code {
            0 => return Ok(()),
            2 => return Err(Error::OutOfMemory),
            700 | 717 => Some(FaultKind::IllegalAddress),
            702 => Some(FaultKind::Hang),
            710 => Some(FaultKind::Assertion),
            714 => Some(FaultKind::StackOverflow),
            715 | 718 => Some(FaultKind::IllegalInstruction),
            716 => Some(FaultKind::MisalignedAddress),
            719 => Some(FaultKind::Other),
            _ => None,
        };
        let mut name = std::ptr::null();
        // SAFETY: the function leaves a static string in `name`, or nothing.
        let name = unsafe {
            (self.error_name.call)(code, &mut name);
            if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
        };
        let message = format!("{function} failed with {} ({code})", name.to_string_lossy());
        Err(match kind {
            Some(kind) => Error::Fault { kind, message },
            // HIP's own codes lie beyond CUDA's last, which means "unknown".
            None => Error::Driver { code: code.min(999), message },
        })
    }

    /// For the functions that ask whether something has finished.
    pub fn is_ready(&self, function: &str, code: Code) -> Result<bool> {
        if code == NOT_READY { Ok(false) } else { self.check(function, code).map(|()| true) }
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
