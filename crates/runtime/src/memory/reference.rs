//! Texture and surface references: names in a module, which the host binds to memory.
//!
//! Each launch is given an object for what the reference stands for at that moment.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use redden_abi::arrays::{ArrayFormat, DriverFormat};
use redden_abi::textures::{
    AddressMode, DriverTextureDescription, ReadMode, TextureDescription, TextureReference,
};
use redden_abi::{Handle, In, Result, Status};
use redden_services::host::descriptor::{self, Descriptor, Format};

use super::allocation;
use super::texture::{ADDRESS_ALIGNMENT, Object, Resource, in_runtime_terms};
use crate::context::{Context, PerContext};
use crate::handles::{self, Handles, lock};

/// Each under its own handle, and under the address of its host variable if it has one.
pub static REFERENCES: Handles<Arc<Reference>> = Handles::new(Status::INVALID_TEXTURE);
/// By the handle of their reference.
static BINDINGS: PerContext<Mutex<HashMap<Handle, Binding>>> = PerContext::new();
/// Objects that no new launch will use.
static RETIRED: PerContext<Mutex<Vec<Arc<Lease>>>> = PerContext::new();

/// Removing an object waits for the device, so that is done for many at once.
const MOST_RETIRED: usize = 1024;
/// It is past the end of any table. As on an NVIDIA GPU, reading through it is a fault.
const UNBOUND: u32 = u32::MAX;

pub struct Reference {
    pub handle: Handle,
    pub library: Handle,
    pub variable: OnceLock<HostVariable>,
}

/// What nvcc makes of a `texture<>`. The program may change its settings between launches, with no call.
pub struct HostVariable {
    pub settings: In<TextureReference>,
    pub read_mode: ReadMode,
}

// SAFETY: the variable is a global of the program's, which is only read here.
unsafe impl Send for HostVariable {}
// SAFETY: the same.
unsafe impl Sync for HostVariable {}

/// A reference's state in one context.
pub struct Binding {
    pub resource: Option<Resource>,
    /// From the start of the resource to the address that was bound.
    pub offset: usize,
    /// The driver API's, for linear memory.
    pub format: DriverFormat,
    /// The driver API's. A surface has none.
    pub settings: Option<DriverTextureDescription>,
    latest: Option<(Descriptor, Arc<Lease>)>,
}

/// An object stays while this does, and until all work that was queued by then has finished.
pub struct Lease {
    pub handle: u32,
}

impl Default for Binding {
    fn default() -> Self {
        let settings =
            DriverTextureDescription { address_mode: [AddressMode::CLAMP; 3], ..Default::default() };
        let format = DriverFormat { format: ArrayFormat::FLOAT, num_channels: 1 };
        Self { resource: None, offset: 0, format, settings: Some(settings), latest: None }
    }
}

/// The last address at which a texture can start, and the bytes from there to the end of the allocation.
pub fn aligned(address: u64) -> Result<(u64, usize)> {
    let memory = allocation::containing(address).ok_or(Status::INVALID_VALUE)?;
    let start = (address - memory.address) / ADDRESS_ALIGNMENT * ADDRESS_ALIGNMENT;
    Ok((memory.address + start, memory.size - start as usize))
}

impl HostVariable {
    fn description(&self) -> Result<TextureDescription> {
        let given = self.settings.get()?;
        Ok(TextureDescription {
            address_mode: given.address_mode,
            filter_mode: given.filter_mode,
            read_mode: self.read_mode,
            srgb: given.srgb,
            border_color: [0.0; 4],
            normalized_coords: given.normalized,
            max_anisotropy: given.max_anisotropy,
            mipmap_filter_mode: given.mipmap_filter_mode,
            mipmap_level_bias: given.mipmap_level_bias,
            min_mipmap_level_clamp: given.min_mipmap_level_clamp,
            max_mipmap_level_clamp: given.max_mipmap_level_clamp,
            disable_trilinear_optimization: given.disable_trilinear_optimization,
            seamless_cubemap: 0,
        })
    }
}

impl Reference {
    pub fn create(library: Handle) -> Arc<Self> {
        let reference = Arc::new(Self { handle: handles::fresh(), library, variable: OnceLock::new() });
        REFERENCES.put(reference.handle, Arc::clone(&reference));
        reference
    }

    pub fn with_binding<T>(
        &self,
        context: &Context,
        action: impl FnOnce(&mut Binding) -> Result<T>,
    ) -> Result<T> {
        action(lock(BINDINGS.of(context)).entry(self.handle).or_default())
    }

    fn settings(&self, binding: &Binding, format: Format) -> Result<Option<TextureDescription>> {
        match self.variable.get() {
            Some(variable) => variable.description().map(Some),
            None => Ok(binding.settings.map(|settings| in_runtime_terms(settings, format))),
        }
    }

    pub fn lease(&self, context: &'static Context) -> Result<Arc<Lease>> {
        self.with_binding(context, |binding| {
            // A program may free what is still bound, and then launch a kernel that does not read it.
            let Some((resource, layout)) = binding.resource.and_then(|it| Some((it, it.layout().ok()?)))
            else {
                return Ok(Arc::new(Lease { handle: UNBOUND }));
            };
            let sampler =
                Object { resource, settings: self.settings(binding, layout.format)? }.sampler(&layout)?;
            let wanted = descriptor::encode(&layout, sampler.as_ref());
            if let Some((_, lease)) = binding.latest.as_ref().filter(|(latest, _)| *latest == wanted) {
                return Ok(Arc::clone(lease));
            }
            let handle = context.with_services(|services| services.add_image(&layout, sampler.as_ref()))?;
            let lease = Arc::new(Lease { handle });
            if let Some((_, old)) = binding.latest.replace((wanted, Arc::clone(&lease))) {
                retire(context, old)?;
            }
            Ok(lease)
        })
    }
}

fn retire(context: &'static Context, lease: Arc<Lease>) -> Result<()> {
    let mut retired = lock(RETIRED.of(context));
    retired.push(lease);
    if retired.len() > MOST_RETIRED {
        for lease in retired.extract_if(.., |lease| Arc::strong_count(lease) == 1) {
            context.with_services(|services| services.remove_image(lease.handle))?;
        }
    }
    Ok(())
}

pub fn release_all(context: &Context) {
    lock(BINDINGS.of(context)).clear();
    lock(RETIRED.of(context)).clear();
}
