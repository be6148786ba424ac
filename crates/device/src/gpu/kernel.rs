//! A translated kernel, loaded through the vendor's module interface.

use std::ffi::CString;
use std::sync::Arc;

use super::Gpu;
use super::driver::{NOT_FOUND, Raw, call};
use crate::{Counts, Device, Error, Kernel, KernelInfo, Launch, LaunchRecord, LoadedModule, Queue, Result};

/// Stack for a kernel that recurses, if the program asks for less: a translation's frames are larger than
/// NVIDIA's.
const RECURSION_STACK: u32 = 16 << 10;

pub struct GpuKernel {
    gpu: Arc<Gpu>,
    name: String,
    info: Arc<KernelInfo>,
    recurses: bool,
    code: Raw,
    function: Raw,
    /// HIP keeps pointing into the bytes that it loaded.
    _bytes: Vec<u8>,
    _data: Arc<LoadedModule>,
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| Error::BadImage(format!("the name {name:?} holds a NUL")))
}

impl GpuKernel {
    pub(super) fn load(gpu: &Arc<Gpu>, module: &Arc<LoadedModule>, name: &str) -> Result<Self> {
        let info = Arc::clone(module.image().require_kernel(name)?);
        let mut bytes = gpu.translator.translate(module.image(), name)?;
        // PTX is read as a C string.
        bytes.push(0);
        let (driver, mut code) = (gpu.enter()?, 0);
        // SAFETY: the bytes are a whole code object or PTX text, and outlive the module.
        unsafe { call!(driver, driver.load_module, &mut code, bytes.as_ptr()) }
            .map_err(|error| Error::Refused(format!("the translation of {name} does not load: {error}")))?;
        let mut kernel = Self {
            gpu: Arc::clone(gpu),
            name: name.to_owned(),
            recurses: module.image().module().function(info.id).stack_bytes.is_none(),
            info,
            code,
            function: 0,
            _bytes: bytes,
            _data: Arc::clone(module),
        };
        // SAFETY: the module was just loaded, and the name is a C string.
        unsafe { call!(driver, driver.find_function, &mut kernel.function, code, c_name(name)?.as_ptr())? };
        gpu.vendor.widen_shared_memory(driver, kernel.function)?;
        module.imports().iter().try_for_each(|(global, value)| kernel.set_if_present(global, value))?;
        Ok(kernel)
    }

    fn set_if_present(&self, global: &str, value: &[u8]) -> Result<()> {
        let (driver, mut address, mut size) = (self.gpu.enter()?, 0, 0);
        // SAFETY: the module is loaded, the name is a C string, and the other pointers are to locals.
        let code = unsafe {
            (driver.find_global.call)(&mut address, &mut size, self.code, c_name(global)?.as_ptr())
        };
        if code == NOT_FOUND {
            return Ok(());
        }
        driver.check(driver.find_global.name, code)?;
        if size < value.len() {
            return Err(Error::Refused(format!("{global} in the translation of {} is too small", self.name)));
        }
        // SAFETY: the global has room.
        unsafe { (&self.gpu as &dyn Device).write(address, value) }
    }
}

impl Kernel for GpuKernel {
    fn launch(&self, Queue(stream): Queue, launch: &Launch) -> Result<()> {
        if self.recurses {
            self.gpu.reserve_stack(launch.stack_bytes.max(RECURSION_STACK))?;
        }
        let (driver, function, shared) = (self.gpu.enter()?, self.function, launch.dynamic_shared);
        let ([gx, gy, gz], [bx, by, bz]) = (launch.grid, launch.block);
        let parameters = self.info.parameters.iter().map(|place| launch.arguments[place.clone()].as_ptr());
        let pointers: Vec<_> = parameters.chain([std::ptr::null()]).collect();
        let pointers = pointers.as_ptr();
        // SAFETY: a translation has one argument for each CUDA parameter, of the same size; the call copies
        // them.
        let outcome = unsafe {
            if launch.cooperative {
                call!(
                    driver,
                    driver.launch_cooperative,
                    function,
                    gx,
                    gy,
                    gz,
                    bx,
                    by,
                    bz,
                    shared,
                    stream,
                    pointers
                )
            } else {
                call!(
                    driver,
                    driver.launch,
                    function,
                    gx,
                    gy,
                    gz,
                    bx,
                    by,
                    bz,
                    shared,
                    stream,
                    pointers,
                    std::ptr::null()
                )
            }
        };
        // The launch was valid CUDA, so a refusal means that this GPU cannot do what NVIDIA's would.
        outcome.map_err(|error| match error {
            Error::Fault { .. } => error,
            _ => Error::Refused(format!(
                "cannot launch {} on {:?} blocks of {:?} threads with {shared} bytes of dynamic \
                 shared memory: {error}",
                self.name, launch.grid, launch.block
            )),
        })?;
        LaunchRecord::append(self.gpu.tally.as_deref(), &self.name, Counts::default())
    }

    fn resident_blocks(&self, threads: u32, dynamic_shared: u32) -> Result<Option<u32>> {
        let (driver, mut blocks) = (self.gpu.enter()?, 0);
        // SAFETY: the function is loaded, and the only pointer is to a local.
        unsafe {
            call!(driver, driver.occupancy, &mut blocks, self.function, threads, dynamic_shared as usize)?
        };
        Ok(Some(blocks))
    }
}

impl Drop for GpuKernel {
    fn drop(&mut self) {
        if self.gpu.wait_for_all().is_ok() {
            // SAFETY: the module is loaded, and nothing is running.
            unsafe { (self.gpu.driver.unload_module.call)(self.code) };
        }
    }
}
