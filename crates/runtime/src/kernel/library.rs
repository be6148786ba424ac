//! GPU code that a program has handed over, and its life in each context.
//!
//! A library is read when something in it is first used, and a kernel is translated when it is first
//! launched. CUDA's modules and libraries are both a [`Library`] here, and its functions and kernels are both
//! a [`Function`].

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use redden_abi::{Handle, PointerSlot, Result, Status, unsupported};
use redden_device::{Kernel, KernelInfo, Placement};

use super::code::Code;
use super::module::Module;
use crate::context::{CONTEXTS, Call, Context, PerContext};
use crate::handles::{self, Handles, lock};
use crate::memory::allocation::{self, Origin};
use crate::memory::reference::{REFERENCES, Reference};
use crate::process::lifecycle;

pub static LIBRARIES: Handles<Arc<Library>> = Handles::new(Status::INVALID_HANDLE);
/// Each under its own handle, and under the address of its host stub if it has one.
pub static FUNCTIONS: Handles<Arc<Function>> = Handles::new(Status::INVALID_FUNCTION);
/// Under the address of their host shadow.
pub static VARIABLES: Handles<(Arc<Library>, String)> = Handles::new(Status::INVALID_SYMBOL);
/// By the handle of their library.
static MODULES: PerContext<Mutex<HashMap<Handle, Arc<Module>>>> = PerContext::new();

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
    references: Mutex<HashMap<String, Arc<Reference>>>,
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
            references: Mutex::default(),
            managed: Mutex::default(),
        });
        LIBRARIES.put(handle, Arc::clone(&library));
        library
    }

    pub fn remove(handle: Handle) -> Result<()> {
        let library = LIBRARIES.remove(handle)?;
        if lifecycle::is_exiting() {
            std::mem::forget(library);
            return Ok(());
        }
        // The bytes may be about to be unmapped, and a graph can keep the library alive: it must never read
        // them.
        let _ =
            library.image.set(Err(redden_device::Error::NoImage(format!("{} was unloaded", library.source))));
        lock(&library.functions).clear();
        FUNCTIONS.remove_where(|function| function.library.handle == handle);
        REFERENCES.remove_where(|reference| reference.library == handle);
        VARIABLES.remove_where(|(owner, _)| owner.handle == handle);
        for context in CONTEXTS.all() {
            let module = lock(MODULES.of(context)).remove(&handle);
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
                handle: handles::fresh(),
                library: Arc::clone(self),
                name: name.to_owned(),
                c_name: CString::new(name).unwrap_or_default(),
                stub: OnceLock::new(),
                settings: Mutex::default(),
                info: OnceLock::new(),
                last_loaded: Mutex::default(),
            });
            FUNCTIONS.put(function.handle, Arc::clone(&function));
            function
        });
        Arc::clone(function)
    }

    /// Does not look whether the reference exists.
    pub fn reference(&self, name: &str) -> Arc<Reference> {
        Arc::clone(
            lock(&self.references).entry(name.to_owned()).or_insert_with(|| Reference::create(self.handle)),
        )
    }

    /// Puts the library's data on the context's device, once.
    pub fn module(&self, context: &'static Context) -> Result<Arc<Module>> {
        if let Some(module) = lock(MODULES.of(context)).get(&self.handle) {
            return Ok(Arc::clone(module));
        }
        let image = context.require(self.image())?;
        let holds_copy =
            |other: &&Context| !other.is(context) && lock(MODULES.of(other)).contains_key(&self.handle);
        let has_managed = matches!(&image, Code::Nvidia(image) if image.has_managed_variables());
        if has_managed && CONTEXTS.all().iter().any(holds_copy) {
            return unsupported("managed variables that several devices or contexts share");
        }
        let mut modules = lock(MODULES.of(context));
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
    let chosen =
        libraries.iter().filter_map(|library| redden_ptxas::best_architecture((*library.bytes).as_ref()));
    chosen.max().map_or(DEFAULT_CAPABILITY, |newest| *SETTLED.get_or_init(|| newest))
}

pub struct Function {
    pub handle: Handle,
    pub library: Arc<Library>,
    pub name: String,
    pub c_name: CString,
    /// The address of its host stub.
    pub stub: OnceLock<Handle>,
    pub settings: Mutex<FunctionSettings>,
    /// These two spare each launch several searches by a name, which may be thousands of bytes long.
    info: OnceLock<Arc<KernelInfo>>,
    last_loaded: Mutex<Option<Loaded>>,
}

/// The context owns both, and may drop them.
type Loaded = (Weak<Module>, Weak<dyn Kernel>);

#[derive(Clone, Copy, Default)]
pub struct FunctionSettings {
    pub most_dynamic_shared: Option<u32>,
    pub shared_carveout: Option<i32>,
}

impl Function {
    pub fn info(&self, context: &Context) -> Result<&KernelInfo> {
        if let Some(info) = self.info.get() {
            return Ok(info);
        }
        let image = context.require(self.library.image())?;
        let info = image.kernels().get(&self.name).ok_or(Status::INVALID_FUNCTION)?;
        Ok(self.info.get_or_init(|| Arc::clone(info)))
    }

    pub fn loaded(&self, context: &'static Context) -> Result<(Arc<Module>, Arc<dyn Kernel>)> {
        let last =
            lock(&self.last_loaded).as_ref().map(|(module, kernel)| (module.upgrade(), kernel.upgrade()));
        if let Some((Some(module), Some(kernel))) = last
            && module.is_in(context)
        {
            return Ok((module, kernel));
        }
        let module = self.library.module(context)?;
        let kernel = module.kernel(&self.name)?;
        *lock(&self.last_loaded) = Some((Arc::downgrade(&module), Arc::downgrade(&kernel)));
        Ok((module, kernel))
    }

    pub fn kernel(&self, context: &'static Context) -> Result<Arc<dyn Kernel>> {
        Ok(self.loaded(context)?.1)
    }
}

/// Address and size, in the current context, of the variable that a host shadow stands for.
pub fn symbol(call: Call, shadow: Handle) -> Result<(u64, usize)> {
    let context = call.context()?;
    match VARIABLES.get(shadow) {
        Ok((library, name)) => {
            library.module(context)?.variable(&name).map_err(|_| Status::INVALID_SYMBOL.into())
        }
        // A managed variable has no shadow: the host names it by its real address.
        Err(error) => allocation::starting_at(shadow.0)
            .filter(|found| matches!(found.origin, Origin::Module) && found.placement == Placement::Managed)
            .map(|found| (found.address, found.size))
            .ok_or(error),
    }
}

pub fn release_all(context: &Context) {
    lock(MODULES.of(context)).clear();
}
