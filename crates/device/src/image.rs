//! The machine code chosen from a fatbin or cubin.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use redden_sass::{FunctionId, Module, ReadOptions};

use crate::{Error, KernelInfo, Result, Vendor};

pub struct Image {
    module: Module,
    kernels: BTreeMap<String, Arc<KernelInfo>>,
    ids: BTreeMap<String, FunctionId>,
    digest: OnceLock<blake3::Hash>,
}

impl Image {
    /// `source` names the bytes in messages.
    pub fn choose(bytes: &[u8], source: &str) -> Result<Self> {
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

    /// A key for caches.
    pub fn digest(&self) -> &[u8] {
        self.digest.get_or_init(|| blake3::hash(self.module.image())).as_bytes()
    }
}

impl From<Module> for Image {
    fn from(module: Module) -> Self {
        let ids: BTreeMap<_, _> = module.kernels().map(|id| (module.function(id).name.clone(), id)).collect();
        let kernels = ids.iter().map(|(name, &id)| (name.clone(), Arc::new(describe(&module, id))));
        Self { kernels: kernels.collect(), ids, module, digest: OnceLock::new() }
    }
}

fn describe(module: &Module, id: FunctionId) -> KernelInfo {
    let function = module.function(id);
    let place = |parameter: &redden_sass::Parameter| {
        parameter.offset as usize..parameter.offset as usize + parameter.size as usize
    };
    KernelInfo {
        vendor: Vendor::Nvidia,
        parameters: function.parameters.iter().map(place).collect(),
        references: function.references.clone(),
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
