//! NVIDIA GPUs, through the real `libcuda`. Kernels are still lifted from SASS, and then compiled to PTX.

use std::ffi::{CStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::driver::{Code, Driver, Function, Loaded, Names, Raw, call};
use super::{Gpu, PORTABLE_AND_MAPPED, Vendor};
use crate::{Device, Error, Properties, Rectangle, Result, Rows, Settings, Translator};

const TARGET: &str = "sm_90";
const MOST_SHARED: i32 = 64 << 10;

/// `CUdevice_attribute`.
mod attribute {
    pub const CLOCK: u32 = 13;
    pub const MULTIPROCESSORS: u32 = 16;
    pub const INTEGRATED: u32 = 18;
    pub const PCI: [u32; 3] = [50, 33, 34];
    pub const MEMORY_CLOCK: u32 = 36;
    pub const MEMORY_BUS: u32 = 37;
    pub const L2_BYTES: u32 = 38;
    pub const COOPERATIVE_LAUNCH: u32 = 95;
    pub const MAJOR: u32 = 75;
}

struct Cuda {
    context: Raw,
    set_context: Function<unsafe extern "C" fn(Raw) -> Code>,
    copy_line: Function<unsafe extern "C" fn(u64, u64, usize, Raw) -> Code>,
    set_attribute: Function<unsafe extern "C" fn(Raw, u32, i32) -> Code>,
}

impl Vendor for Cuda {
    fn select(&self, driver: &Driver) -> Result<()> {
        // SAFETY: the context is retained for good.
        unsafe { call!(driver, self.set_context, self.context) }
    }

    unsafe fn copy(&self, driver: &Driver, stream: Raw, to: Rows, from: Rows, size: Rectangle) -> Result<()> {
        // SAFETY: the caller keeps both sides valid.
        let copy =
            |row| unsafe { call!(driver, self.copy_line, to.row(row), from.row(row), size.width, stream) };
        (0..size.height).try_for_each(copy)
    }

    fn widen_shared_memory(&self, driver: &Driver, function: Raw) -> Result<()> {
        const MOST_DYNAMIC_SHARED: u32 = 8;
        // SAFETY: the function is loaded.
        unsafe { call!(driver, self.set_attribute, function, MOST_DYNAMIC_SHARED, MOST_SHARED) }
    }

    fn host_memory_flags(&self) -> u32 {
        PORTABLE_AND_MAPPED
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

/// The first GPU.
pub fn open(settings: &Settings) -> Result<Arc<dyn Device>> {
    let path = settings.cuda_driver.as_ref().ok_or_else(|| missing("REDDEN_CUDA_DRIVER is not set"))?;
    // It must call its own functions, and not redden's of the same names.
    let library = Loaded::open(path, libc::RTLD_DEEPBIND).map_err(missing)?;
    let driver = Arc::new(Driver::bind(&library, Names::Cuda)?);
    driver.start()?;
    // SAFETY: the types are those of cuda.h, and every pointer is to a local of the right size.
    unsafe {
        let retain =
            library.function::<unsafe extern "C" fn(*mut Raw, i32) -> Code>("cuDevicePrimaryCtxRetain")?;
        let get_name =
            library.function::<unsafe extern "C" fn(*mut u8, i32, i32) -> Code>("cuDeviceGetName")?;
        let get_total =
            library.function::<unsafe extern "C" fn(*mut u64, i32) -> Code>("cuDeviceTotalMem_v2")?;
        let get =
            library.function::<unsafe extern "C" fn(*mut u32, u32, i32) -> Code>("cuDeviceGetAttribute")?;
        let (mut context, mut name, mut total_memory) = (0, [0; 256], 0);
        call!(driver, retain, &mut context, 0)?;
        call!(driver, get_name, name.as_mut_ptr(), name.len() as i32, 0)?;
        call!(driver, get_total, &mut total_memory, 0)?;
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
        let read = |attribute| {
            let mut value = 0;
            call!(driver, get, &mut value, attribute, 0).map(|()| value)
        };
        if read(attribute::MAJOR)? < 9 {
            return Err(Error::Unavailable(format!(
                "{name} is older than {TARGET}, for which redden writes PTX"
            )));
        }
        let [domain, bus, device] = attribute::PCI.map(read);
        let properties = Properties {
            name,
            is_hardware: true,
            target: Some(TARGET.into()),
            total_memory,
            multiprocessors: read(attribute::MULTIPROCESSORS)?,
            has_cooperative_launch: read(attribute::COOPERATIVE_LAUNCH)? != 0,
            clock_khz: read(attribute::CLOCK)?,
            memory_clock_khz: read(attribute::MEMORY_CLOCK)?,
            memory_bus_bits: read(attribute::MEMORY_BUS)?,
            l2_bytes: read(attribute::L2_BYTES)?,
            pci: [domain?, bus?, device?],
            integrated: read(attribute::INTEGRATED)? != 0,
        };
        let cuda = Cuda {
            context,
            set_context: library.function("cuCtxSetCurrent")?,
            copy_line: library.function("cuMemcpyAsync")?,
            set_attribute: library.function("cuFuncSetAttribute")?,
        };
        Ok(Gpu::open(&driver, cuda, properties, Translator::new(TARGET, settings)?, settings.tally.clone()))
    }
}
