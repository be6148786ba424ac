//! A translated kernel, loaded through the vendor's module interface.

use std::ffi::CString;
use std::sync::Arc;

use redden_abi::Status;
use redden_device::{Counts, Error, Kernel, KernelInfo, Launch, LaunchRecord, LoadedModule, Queue, Result};
use redden_jit::Variants;
use redden_translate::Variant;

use crate::driver::Raw;
use crate::gpu::Gpu;
use crate::library::{Function, call};

/// A translation in the driver's hands.
struct GpuCode {
    gpu: Arc<Gpu>,
    handle: Raw,
    /// HIP keeps pointing into the bytes that it loaded.
    _bytes: Vec<u8>,
}

pub struct GpuKernel {
    gpu: Arc<Gpu>,
    name: String,
    info: Arc<KernelInfo>,
    /// Their module owns the code as well as the data.
    functions: Variants<Raw>,
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| Error::BadImage(format!("the name {name:?} holds a NUL")))
}

impl GpuKernel {
    pub fn load(gpu: &Arc<Gpu>, module: &Arc<LoadedModule>, name: &str) -> Result<Self> {
        let (own_gpu, own_module, own_name) = (Arc::clone(gpu), Arc::clone(module), name.to_owned());
        let load = Box::new(move |variant| Self::function(&own_gpu, &own_module, &own_name, variant));
        let functions = Variants::new(module, name, gpu.translator.target(), load)?;
        let info = Arc::clone(&module.image().kernels()[name]);
        Ok(Self { gpu: Arc::clone(gpu), name: name.to_owned(), info, functions })
    }

    fn function(gpu: &Arc<Gpu>, module: &LoadedModule, name: &str, variant: Variant) -> Result<Raw> {
        let bytes = gpu.translator.translate(module.image(), name, variant)?;
        let code = module
            .load_once(&bytes, || GpuCode::load(gpu, module, &bytes))
            .map_err(|error| Error::Refused(format!("the translation of {name} does not load: {error}")))?;
        let (driver, mut function) = (gpu.enter()?, 0);
        // SAFETY: the code is loaded, and the name is a C string.
        unsafe { call!(driver, driver.find_function, &mut function, code.handle, c_name(name)?.as_ptr())? };
        gpu.vendor.widen_shared_memory(driver, function).map(|()| function)
    }

    /// A pointer to each.
    pub fn arguments(&self, launch: &Launch, added: &[u8]) -> Vec<*const u8> {
        let parameters = self.info.parameters.iter().map(|place| launch.arguments[place.clone()].as_ptr());
        parameters.chain([added.as_ptr()]).collect()
    }

    /// The function that serves a launch, if that is one ordinary dispatch.
    pub fn whole(&self, launch: &Launch) -> Option<Raw> {
        let is_whole = !launch.cooperative && !self.functions.splits(launch);
        Some(*is_whole.then(|| self.functions.serving(launch))?.ok()?)
    }

    fn dispatch(&self, function: Raw, stream: Raw, launch: &Launch, added: &[u8]) -> Result<()> {
        let (driver, [bx, by, bz], shared) = (self.gpu.enter()?, launch.block, launch.dynamic_shared);
        let [gx, gy, gz] = launch.grid;
        let pointers = self.arguments(launch, added);
        let pointers = pointers.as_ptr();
        // SAFETY: a translation has one argument for each CUDA parameter, of the same size, and perhaps the added one;
        // the call copies them.
        let (name, code) = unsafe {
            if launch.cooperative {
                let Function { name, call } = driver.launch_cooperative;
                (name, call(function, gx, gy, gz, bx, by, bz, shared, stream, pointers))
            } else {
                let Function { name, call } = driver.launch;
                (name, call(function, gx, gy, gz, bx, by, bz, shared, stream, pointers, std::ptr::null()))
            }
        };
        // The launch was valid CUDA, so a refusal means that this GPU cannot do what NVIDIA's would.
        driver.check(name, code).map_err(|error| match error {
            Error::Fault { .. } => error,
            _ if code == Status::COOPERATIVE_TOO_LARGE => error,
            _ => Error::Refused(format!(
                "cannot launch {} on {:?} blocks of {:?} threads with {shared} bytes of dynamic \
                 shared memory: {error}",
                self.name, launch.grid, launch.block
            )),
        })
    }
}

impl GpuCode {
    fn load(gpu: &Arc<Gpu>, module: &LoadedModule, bytes: &[u8]) -> Result<Self> {
        // PTX is read as a C string.
        let (driver, bytes, mut handle) = (gpu.enter()?, [bytes, &[0]].concat(), 0);
        // SAFETY: the bytes are a whole code object or PTX text, and outlive the handle.
        unsafe { call!(driver, driver.load_module, &mut handle, bytes.as_ptr())? };
        let code = Self { gpu: Arc::clone(gpu), handle, _bytes: bytes };
        for (global, value) in redden_jit::imports(module) {
            if let Some(address) = code.global(global, value.len())? {
                // SAFETY: the global has room, and lives as long as the code.
                unsafe { gpu.write(address, &value)? };
            }
        }
        Ok(code)
    }

    /// The address of a global of at least `least_bytes`, if the code has it.
    fn global(&self, global: &str, least_bytes: usize) -> Result<Option<u64>> {
        let (driver, mut address, mut size) = (self.gpu.enter()?, 0, 0);
        // SAFETY: the module is loaded, the name is a C string, and the other pointers are to locals.
        let code = unsafe {
            (driver.find_global.call)(&mut address, &mut size, self.handle, c_name(global)?.as_ptr())
        };
        if code == Status::NOT_FOUND {
            return Ok(None);
        }
        driver.check(driver.find_global.name, code)?;
        if size < least_bytes {
            return Err(Error::Refused(format!("{global} is too small")));
        }
        Ok(Some(address))
    }
}

impl Kernel for GpuKernel {
    fn launch(&self, Queue(stream): Queue, launch: &Launch) -> Result<()> {
        let function = *self.functions.serving(launch)?;
        let overflow = if self.functions.overflows(launch) { self.gpu.overflow_of(stream)? } else { 0 };
        // Pieces of two launches may take turns in a stream, since none leaves anything in the overflow.
        self.functions
            .pieces(launch, overflow, |piece, added| self.dispatch(function, stream, piece, added))?;
        LaunchRecord::append(self.gpu.tally.as_deref(), &self.name, Counts::default())
    }

    fn resident_blocks(&self, threads: u32, dynamic_shared: u32) -> Result<Option<u32>> {
        if self.info.static_shared + dynamic_shared > self.gpu.translator.target().family.shared_bytes {
            return Ok(None);
        }
        let (driver, mut blocks) = (self.gpu.enter()?, 0);
        // SAFETY: the function is loaded, and the only pointer is to a local.
        unsafe {
            call!(
                driver,
                driver.occupancy,
                &mut blocks,
                *self.functions.usual,
                threads,
                dynamic_shared as usize
            )?
        };
        Ok(Some(blocks))
    }
}

impl Drop for GpuCode {
    fn drop(&mut self) {
        if self.gpu.wait_for_all().is_ok() {
            // SAFETY: the module is loaded, and nothing is running.
            unsafe { (self.gpu.driver.unload_module.call)(self.handle) };
        }
    }
}
