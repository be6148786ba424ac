//! GPU code that a program has handed over, and its life in each context.
//!
//! A library is read when something in it is first used, and a kernel is translated when it is first
//! launched. CUDA's modules and libraries are both a [`Library`] here, and its functions and kernels are both
//! a [`Function`].

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex, OnceLock};

use redden_device::{Image, Kernel, KernelInfo, Placement};

use crate::allocation::{Allocation, Origin};
use crate::code::{Code, PlacedCode};
use crate::context::{CONTEXTS, Context};
use crate::entry::unsupported;
use crate::ffi::PointerSlot;
use crate::handles::{Handle, Handles, lock};
use crate::process;
use crate::status::{Result, Status};

pub static LIBRARIES: Handles<Arc<Library>> = Handles::new(Status::INVALID_HANDLE);
/// Each under its own handle, and under the address of its host stub if it has one.
pub static FUNCTIONS: Handles<Arc<Function>> = Handles::new(Status::INVALID_FUNCTION);
/// Under the address of their host shadow.
pub static VARIABLES: Handles<(Arc<Library>, String)> = Handles::new(Status::INVALID_SYMBOL);

/// What a device claims when the program has shown no GPU code yet.
const DEFAULT_CAPABILITY: u32 = 89;

pub struct Library {
    pub handle: Handle,
    /// The file that it came from, for messages.
    source: String,
    /// A fatbin, a cubin or PTX; or an offload bundle or a code object.
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    image: OnceLock<redden_device::Result<Code>>,
    functions: Mutex<HashMap<String, Arc<Function>>>,
    pub managed: Mutex<Vec<(String, PointerSlot)>>,
}

impl Library {
    pub fn add(handle: Handle, source: String, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Arc<Self> {
        let library = Arc::new(Self {
            handle,
            source,
            bytes: Box::new(bytes),
            image: OnceLock::new(),
            functions: Mutex::default(),
            managed: Mutex::default(),
        });
        LIBRARIES.put(handle, Arc::clone(&library));
        library
    }

    pub fn remove(handle: Handle) -> Result<()> {
        let library = LIBRARIES.remove(handle)?;
        if process::is_exiting() {
            std::mem::forget(library);
            return Ok(());
        }
        // The bytes may be about to be unmapped, and a graph can keep the library alive: it must never read
        // them.
        let _ =
            library.image.set(Err(redden_device::Error::NoImage(format!("{} was unloaded", library.source))));
        lock(&library.functions).clear();
        FUNCTIONS.remove_where(|function| function.library.handle == handle);
        VARIABLES.remove_where(|(owner, _)| owner.handle == handle);
        for context in CONTEXTS.all() {
            let module = lock(&context.modules).remove(&handle);
            drop(module);
        }
        Ok(())
    }

    pub fn image(&self) -> redden_device::Result<Code> {
        self.image.get_or_init(|| Code::choose((*self.bytes).as_ref(), &self.source)).clone()
    }

    /// Does not look whether the kernel exists.
    pub fn function(self: &Arc<Self>, name: &str) -> Arc<Function> {
        let mut functions = lock(&self.functions);
        let function = functions.entry(name.to_owned()).or_insert_with(|| {
            let function = Arc::new(Function {
                handle: Handle::fresh(),
                library: Arc::clone(self),
                name: name.to_owned(),
                c_name: CString::new(name).unwrap_or_default(),
                stub: OnceLock::new(),
                settings: Mutex::default(),
            });
            FUNCTIONS.put(function.handle, Arc::clone(&function));
            function
        });
        Arc::clone(function)
    }

    /// Puts the library's data on the context's device, once.
    pub fn module(&self, context: &'static Context) -> Result<Arc<Module>> {
        if let Some(module) = lock(&context.modules).get(&self.handle) {
            return Ok(Arc::clone(module));
        }
        let image = self.image().inspect_err(|error| context.spoil(Status::of(error), error));
        let image = image.map_err(|error| Status::of(&error))?;
        let holds_copy =
            |other: &&Context| !other.is(context) && lock(&other.modules).contains_key(&self.handle);
        let has_managed = matches!(&image, Code::Nvidia(image) if image.has_managed_variables());
        if has_managed && CONTEXTS.all().iter().any(holds_copy) {
            return unsupported("managed variables that several devices or contexts share");
        }
        let mut modules = lock(&context.modules);
        if let Some(module) = modules.get(&self.handle) {
            return Ok(Arc::clone(module));
        }
        let module = Arc::new(Module::load(context, image)?);
        self.aim_managed_pointers(&module)?;
        modules.insert(self.handle, Arc::clone(&module));
        Ok(module)
    }

    pub fn aim_managed_pointers(&self, module: &Module) -> Result<()> {
        lock(&self.managed).iter().try_for_each(|(name, slot)| slot.set(module.variable(name)?.0))
    }
}

/// The compute capability that devices report: that of the newest machine code chosen from the program.
pub fn capability() -> u32 {
    static SETTLED: OnceLock<u32> = OnceLock::new();
    if let Some(capability) = SETTLED.get() {
        return *capability;
    }
    let libraries = LIBRARIES.all();
    let chosen = libraries.iter().filter_map(|library| Image::best_architecture((*library.bytes).as_ref()));
    chosen.max().map_or(DEFAULT_CAPABILITY, |newest| *SETTLED.get_or_init(|| newest))
}

/// A library in one context.
pub struct Module {
    context: &'static Context,
    loaded: PlacedCode,
    variables: Vec<Arc<Allocation>>,
    kernels: Mutex<HashMap<String, Arc<KernelSlot>>>,
}

/// Threads that want one kernel wait for one translation, and hold up no other kernel.
type KernelSlot = OnceLock<redden_device::Result<Arc<dyn Kernel>>>;

impl Module {
    fn load(context: &'static Context, code: Code) -> Result<Self> {
        let loaded = code.place(context)?;
        let variables = loaded.variables().filter(|variable| variable.size > 0).map(|variable| {
            let allocation = Arc::new(Allocation {
                id: Handle::fresh(),
                context,
                address: variable.address,
                size: variable.size,
                placement: if variable.is_managed { Placement::Managed } else { Placement::Device },
                origin: Origin::Module,
                flags: 0,
            });
            allocation.publish();
            allocation
        });
        let variables = variables.collect();
        Ok(Self { context, variables, loaded, kernels: Mutex::default() })
    }

    pub fn loaded(&self) -> &PlacedCode {
        &self.loaded
    }

    /// Address and size.
    pub fn variable(&self, name: &str) -> Result<(u64, usize)> {
        let variable = self.loaded.variables().find(|variable| variable.name == name);
        variable.map(|variable| (variable.address, variable.size)).ok_or(Status::NOT_FOUND)
    }

    fn kernel(&self, name: &str) -> Result<Arc<dyn Kernel>> {
        let slot = Arc::clone(lock(&self.kernels).entry(name.to_owned()).or_default());
        let kernel = slot.get_or_init(|| self.loaded.kernel(self.context, name).map(Arc::from));
        let kernel = kernel.as_ref().inspect_err(|error| self.context.spoil(Status::of(error), error));
        kernel.cloned().map_err(Status::of)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.variables.iter().for_each(|variable| variable.withdraw());
        // Queued launches may still use the code and the data. A fault stays with the context.
        let _ = self.context.check(self.context.device.wait_for_all());
    }
}

pub struct Function {
    pub handle: Handle,
    pub library: Arc<Library>,
    pub name: String,
    pub c_name: CString,
    /// The address of its host stub.
    pub stub: OnceLock<Handle>,
    pub settings: Mutex<FunctionSettings>,
}

#[derive(Clone, Copy, Default)]
pub struct FunctionSettings {
    pub most_dynamic_shared: Option<u32>,
    pub shared_carveout: Option<i32>,
}

impl Function {
    pub fn info(&self, context: &Context) -> Result<Arc<KernelInfo>> {
        let image = self.library.image().inspect_err(|error| context.spoil(Status::of(error), error));
        image
            .map_err(|error| Status::of(&error))?
            .kernels()
            .get(&self.name)
            .cloned()
            .ok_or(Status::INVALID_FUNCTION)
    }

    pub fn kernel(&self, context: &'static Context) -> Result<Arc<dyn Kernel>> {
        self.library.module(context)?.kernel(&self.name)
    }
}

/// Address and size, in the current context, of the variable that a host shadow stands for.
pub fn symbol(shadow: Handle) -> Result<(u64, usize)> {
    let context = Context::current()?;
    match VARIABLES.get(shadow) {
        Ok((library, name)) => library.module(context)?.variable(&name).map_err(|_| Status::INVALID_SYMBOL),
        // A managed variable has no shadow: the host names it by its real address.
        Err(status) => crate::allocation::starting_at(shadow.0)
            .filter(|found| matches!(found.origin, Origin::Module) && found.placement == Placement::Managed)
            .map(|found| (found.address, found.size))
            .ok_or(status),
    }
}
