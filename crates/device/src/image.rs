//! The machine code chosen from a fatbin, cubin or PTX text.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use redden_sass::{FunctionId, Module, ReadOptions};

use crate::{Error, Result};

pub struct Image {
    module: Module,
    kernels: BTreeMap<String, Arc<KernelInfo>>,
    ids: BTreeMap<String, FunctionId>,
    digest: OnceLock<blake3::Hash>,
}

/// Whose machine code a kernel is, and so whose limits it is launched under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Nvidia,
    Amd,
}

/// What a program may ask about a kernel. The figures are those of its own code, not of a translation.
#[derive(Debug)]
pub struct KernelInfo {
    pub family: Family,
    /// Each parameter's bytes among the arguments.
    pub parameters: Vec<Range<usize>>,
    pub static_shared: u32,
    pub constant_bytes: u32,
    pub local_bytes: u32,
    pub registers: u32,
    pub most_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    /// Such as 89, for sm_89.
    pub architecture: u32,
    /// Such as 80, for compute_80.
    pub virtual_architecture: u32,
}

impl KernelInfo {
    pub fn argument_bytes(&self) -> usize {
        self.parameters.iter().map(|place| place.end).max().unwrap_or(0)
    }

    fn of(module: &Module, id: FunctionId) -> Self {
        let function = module.function(id);
        let place = |parameter: &redden_sass::Parameter| {
            parameter.offset as usize..parameter.offset as usize + parameter.size as usize
        };
        Self {
            family: Family::Nvidia,
            parameters: function.parameters.iter().map(place).collect(),
            static_shared: function.shared_bytes,
            constant_bytes: module.constant_bank(3).map_or(0, |bank| module.segment(bank).size as u32),
            local_bytes: function.stack_bytes.unwrap_or(function.frame_bytes),
            registers: function.registers,
            most_threads: function.max_threads,
            required_block: function.required_block,
            architecture: module.arch.number(),
            virtual_architecture: module.virtual_arch,
        }
    }
}

impl Image {
    /// `source` names the bytes in messages.
    pub fn choose(bytes: &[u8], source: &str) -> Result<Self> {
        let assembled = crate::ptx::assemble_if_needed(bytes, source)?;
        let bytes = assembled.as_deref().unwrap_or(bytes);
        if !Self::is_binary(|index| bytes.get(index).copied()) {
            return Err(Error::BadImage(format!("{source} is not a fatbin, a cubin or PTX")));
        }
        let input = redden_sass::read(source, bytes, &ReadOptions::default());
        let unusable = if redden_sass::best_arch(bytes).is_some() { Error::BadImage } else { Error::NoImage };
        let module = input.map_err(|error| unusable(error.to_string()))?.modules.into_iter().next();
        module.map(Self::from).ok_or_else(|| Error::NoImage(format!("{source} holds no machine code")))
    }

    /// Whether it starts as a fatbin or cubin does. No byte is asked for after the first that rules both out.
    pub fn is_binary(byte_at: impl Fn(usize) -> Option<u8>) -> bool {
        let starts_with = |magic: &[u8; 4]| (0..4).all(|index| byte_at(index) == Some(magic[index]));
        starts_with(b"\x7fELF") || starts_with(&0xBA55_ED50_u32.to_le_bytes())
    }

    /// The architecture that [`Image::choose`] would take, found cheaply.
    pub fn best_architecture(bytes: &[u8]) -> Option<u32> {
        redden_sass::best_arch(bytes)
            .map(|arch| arch.number())
            .or_else(|| crate::ptx::architecture_for(bytes))
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn kernels(&self) -> &BTreeMap<String, Arc<KernelInfo>> {
        &self.kernels
    }

    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels.keys().map(String::as_str)
    }

    pub fn kernel_id(&self, name: &str) -> Result<FunctionId> {
        let missing = || Error::BadImage(format!("{} has no kernel {name}", self.module.name));
        self.ids.get(name).copied().ok_or_else(missing)
    }

    pub fn has_managed_variables(&self) -> bool {
        self.module.symbols.iter().any(|symbol| symbol.managed)
    }

    pub(crate) fn digest(&self) -> &[u8] {
        self.digest.get_or_init(|| blake3::hash(self.module.image())).as_bytes()
    }
}

impl From<Module> for Image {
    fn from(module: Module) -> Self {
        let ids: BTreeMap<_, _> = module.kernels().map(|id| (module.function(id).name.clone(), id)).collect();
        let kernels = ids.iter().map(|(name, &id)| (name.clone(), Arc::new(KernelInfo::of(&module, id))));
        Self { kernels: kernels.collect(), ids, module, digest: OnceLock::new() }
    }
}
