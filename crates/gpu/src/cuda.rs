//! NVIDIA GPUs, through the real `libcuda`. Kernels are still lifted from SASS, and then compiled to PTX.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use redden_abi::attributes::DeviceAttribute as Attribute;
use redden_abi::kernels::FunctionAttribute;
use redden_abi::memory::HostFlags;
use redden_device::{Device, Error, Properties, Rectangle, Result, Rows};
use redden_jit::Translator;
use redden_target::Target;

use crate::device::GpuDevice;
use crate::driver::{Driver, Names, Raw};
use crate::gpu::{Gpu, Vendor};
use crate::library::{Loaded, call, imports};

const TARGET: Target = Target::PTX;

imports! { Functions {
    retain_context: "cuDevicePrimaryCtxRetain" (*mut Raw, i32);
    set_context: "cuCtxSetCurrent" (Raw);
    get_name: "cuDeviceGetName" (*mut u8, i32, i32);
    get_total_memory: "cuDeviceTotalMem_v2" (*mut u64, i32);
    get_attribute: "cuDeviceGetAttribute" (*mut u32, Attribute, i32);
    copy_line: "cuMemcpyAsync" (u64, u64, usize, Raw);
    function_attribute: "cuFuncGetAttribute" (*mut i32, FunctionAttribute, Raw);
    set_attribute: "cuFuncSetAttribute" (Raw, FunctionAttribute, i32);
}}

struct Cuda {
    context: Raw,
    own: Functions,
}

impl Vendor for Cuda {
    fn select(&self, driver: &Driver) -> Result<()> {
        // The program's own calls come to redden, so nothing else changes a thread's context.
        thread_local!(static SELECTED: Cell<Raw> = const { Cell::new(0) });
        if SELECTED.get() != self.context {
            // SAFETY: the context is retained for good.
            unsafe { call!(driver, self.own.set_context, self.context)? };
            SELECTED.set(self.context);
        }
        Ok(())
    }

    unsafe fn copy(&self, driver: &Driver, stream: Raw, to: Rows, from: Rows, size: Rectangle) -> Result<()> {
        // SAFETY: the caller keeps both sides valid.
        let copy = |row| unsafe {
            call!(driver, self.own.copy_line, to.row(row), from.row(row), size.width, stream)
        };
        (0..size.height).try_for_each(copy)
    }

    fn widen_shared_memory(&self, driver: &Driver, function: Raw) -> Result<()> {
        let (mut most, mut fixed) = (0, 0);
        // SAFETY: the function is loaded, and the pointers are to locals.
        unsafe {
            call!(
                driver,
                self.own.get_attribute,
                &mut most,
                Attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                0
            )?;
            call!(
                driver,
                self.own.function_attribute,
                &mut fixed,
                FunctionAttribute::SHARED_SIZE_BYTES,
                function
            )?;
            let bytes = most as i32 - fixed;
            call!(
                driver,
                self.own.set_attribute,
                function,
                FunctionAttribute::MAX_DYNAMIC_SHARED_SIZE_BYTES,
                bytes
            )
        }
    }

    fn ordinal(&self) -> i32 {
        0
    }

    fn host_memory_flags(&self) -> HostFlags {
        HostFlags::NONE
    }
}

fn missing(cause: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("NVIDIA's driver was not found: {cause}"))
}

/// Where NVIDIA's library is. It must be asked outside `redden run`, under which its name leads to redden's
/// own.
pub fn find_driver() -> Result<PathBuf> {
    let library = Loaded::open(Path::new("libcuda.so.1"), 0).map_err(missing)?;
    // SAFETY: the function is not called, and dladdr gives a name that lives as long as the library.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(library.function::<*const c_void>("cuInit")?.call, &mut info) == 0 {
            return Err(missing("libcuda.so.1 has no file"));
        }
        std::path::absolute(std::ffi::OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()))
            .map_err(missing)
    }
}

/// The first GPU, through the driver at `path`. `dump` and `tally` are as for the translator and the launches.
pub fn open(path: Option<&Path>, dump: Option<PathBuf>, tally: Option<PathBuf>) -> Result<Arc<dyn Device>> {
    let path = path.ok_or_else(|| missing("REDDEN_CUDA_DRIVER is not set"))?;
    // It must call its own functions, and not redden's of the same names.
    let library = Loaded::open(path, libc::RTLD_DEEPBIND).map_err(missing)?;
    let (driver, own) = (Arc::new(Driver::of(&library, Names::Cuda)?), Functions::bind(&library, 0)?);
    driver.start()?;
    let mut context = 0;
    // SAFETY: the only pointer is to a local.
    unsafe { call!(driver, own.retain_context, &mut context, 0)? };
    let (properties, translator) = (properties(&driver, &own)?, Translator::new(TARGET, dump)?);
    let gpu = Gpu::new(&driver, Cuda { context, own }, translator, tally);
    Ok(GpuDevice::open(gpu, crate::mapping::Functions::of(&library, Names::Cuda), properties))
}

fn properties(driver: &Driver, own: &Functions) -> Result<Properties> {
    let (mut name, mut total_memory) = ([0; 256], 0);
    // SAFETY: each pointer is to a local of the right size.
    unsafe {
        call!(driver, own.get_name, name.as_mut_ptr(), name.len() as i32, 0)?;
        call!(driver, own.get_total_memory, &mut total_memory, 0)?;
    }
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
    let read = |attribute| {
        let mut value = 0;
        // SAFETY: the only pointer is to a local.
        unsafe { call!(driver, own.get_attribute, &mut value, attribute, 0) }.map(|()| value)
    };
    if read(Attribute::COMPUTE_CAPABILITY_MAJOR)? < TARGET.capability / 10 {
        return Err(Error::Unavailable(format!(
            "{name} is older than {TARGET}, for which redden writes PTX"
        )));
    }
    Ok(Properties {
        number: 0,
        name,
        is_hardware: true,
        target: Some(TARGET),
        total_memory,
        multiprocessors: read(Attribute::MULTIPROCESSOR_COUNT)?,
        has_cooperative_launch: read(Attribute::COOPERATIVE_LAUNCH)? != 0,
        clock_khz: read(Attribute::CLOCK_RATE)?,
        memory_clock_khz: read(Attribute::MEMORY_CLOCK_RATE)?,
        memory_bus_bits: read(Attribute::GLOBAL_MEMORY_BUS_WIDTH)?,
        l2_bytes: read(Attribute::L2_CACHE_SIZE)?,
        pci: [read(Attribute::PCI_DOMAIN_ID)?, read(Attribute::PCI_BUS_ID)?, read(Attribute::PCI_DEVICE_ID)?],
        integrated: read(Attribute::INTEGRATED)? != 0,
    })
}
