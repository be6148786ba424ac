//! NVIDIA's code, once its data is in a device's memory.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Image, Result};

/// A code object or PTX text, which may hold other kernels of the module beside the one asked for.
pub type Code = Arc<[u8]>;

pub struct LoadedModule {
    pub(crate) image: Arc<Image>,
    /// Owns the memory of the segments.
    pub(crate) _storage: Box<dyn Any + Send + Sync>,
    pub(crate) segments: Vec<u64>,
    pub(crate) services: u64,
    /// Whether any of its kernels needs the log, and the heap.
    pub(crate) prints: bool,
    pub(crate) allocates: bool,
    /// Translations, each with what the device made of it.
    pub(crate) code: Mutex<Vec<(Code, Arc<dyn Any + Send + Sync>)>>,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub address: u64,
    pub size: usize,
    pub is_managed: bool,
}

impl LoadedModule {
    pub fn image(&self) -> &Arc<Image> {
        &self.image
    }

    /// The address of each of the image's segments.
    pub fn segments(&self) -> &[u64] {
        &self.segments
    }

    pub fn services(&self) -> u64 {
        self.services
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable<'_>> {
        self.image.module().symbols.iter().map(|symbol| Variable {
            name: &symbol.name,
            address: self.segments[symbol.segment.0 as usize] + symbol.offset,
            size: symbol.size as usize,
            is_managed: symbol.managed,
        })
    }

    /// Loads a translation once, however many of its kernels are used. It stays until the module goes.
    pub fn load_once<T: Any + Send + Sync>(
        &self,
        code: &Code,
        load: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut all = self.code.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = all.iter().find(|(bytes, _)| Arc::ptr_eq(bytes, code));
        if let Some(Ok(loaded)) = earlier.map(|(_, loaded)| Arc::clone(loaded).downcast()) {
            return Ok(loaded);
        }
        let loaded = Arc::new(load()?);
        all.push((Arc::clone(code), Arc::clone(&loaded) as _));
        Ok(loaded)
    }
}
