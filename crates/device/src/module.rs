//! A module's data, placed, initialised and relocated in device memory.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use redden_sass::{Segment, SegmentKind};

use crate::{Code, Device, Error, Image, Placement, Result};

/// What [`Device::allocate`] promises.
const ALLOCATION_ALIGNMENT: u64 = 256;
/// A constant bank can be read to its end, whatever part of it the program fills.
const BANK_BYTES: u64 = 64 << 10;

pub struct LoadedModule {
    device: Arc<dyn Device>,
    image: Arc<Image>,
    allocations: Vec<(u64, Placement)>,
    segments: Vec<u64>,
    services: u64,
    /// Translations, each with what the device made of it.
    code: Mutex<Vec<(Code, Arc<dyn Any + Send + Sync>)>>,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub address: u64,
    pub size: usize,
    pub is_managed: bool,
}

impl LoadedModule {
    /// `services` is the address of the services block that the module's kernels will use, or 0.
    pub fn load(device: &Arc<dyn Device>, image: Arc<Image>, services: u64) -> Result<Self> {
        let (device, module) = (Arc::clone(device), image.module());
        let mut loaded = Self {
            device,
            image: Arc::clone(&image),
            allocations: Vec::new(),
            segments: Vec::new(),
            services,
            code: Mutex::default(),
        };
        for (index, segment) in module.segments.iter().enumerate() {
            let is_managed =
                module.symbols.iter().any(|symbol| symbol.managed && symbol.segment.0 as usize == index);
            loaded.place(segment, if is_managed { Placement::Managed } else { Placement::Device })?;
        }
        for (segment, &address) in module.segments.iter().zip(&loaded.segments) {
            // SAFETY: `place` made room for the segment's size, which `contents` does not exceed.
            unsafe { loaded.device.write(address, &loaded.contents(segment)?)? };
        }
        Ok(loaded)
    }

    fn place(&mut self, segment: &Segment, placement: Placement) -> Result<()> {
        let least = if segment.kind == SegmentKind::Global { 1 } else { BANK_BYTES };
        let slack = segment.align.saturating_sub(ALLOCATION_ALIGNMENT);
        // Compilers widen loads of a last, odd-sized variable.
        let size =
            segment.size.max(least).checked_next_multiple_of(16).and_then(|size| size.checked_add(slack));
        let size = size.ok_or(Error::OutOfMemory)? as usize;
        let address = self.device.allocate_zeroed(size, placement)?;
        self.allocations.push((address, placement));
        self.segments.push(address.next_multiple_of(segment.align.max(1)));
        Ok(())
    }

    /// The segment's bytes as far as the last that is not zero.
    fn contents(&self, segment: &Segment) -> Result<Vec<u8>> {
        let module = self.image.module();
        let ends = segment.relocations.iter().map(|relocation| relocation.offset.saturating_add(8));
        let length = ends.fold(segment.bytes.len() as u64, u64::max);
        if length > segment.size {
            return Err(Error::BadImage(format!(
                "{}: the data of {} runs past its end",
                module.name, segment.name
            )));
        }
        let mut bytes = segment.bytes.clone();
        bytes.resize(length as usize, 0);
        for relocation in &segment.relocations {
            let value = module.resolve(relocation.target, |id| self.segments[id.0 as usize]);
            bytes[relocation.offset as usize..][..8].copy_from_slice(&value.to_le_bytes());
        }
        Ok(bytes)
    }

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
    pub(crate) fn load_once<T: Any + Send + Sync>(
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

    /// The globals through which a translation finds this module's data, and what each must hold.
    pub fn imports(&self) -> [(&'static str, Vec<u8>); 2] {
        let bytes = |addresses: &[u64]| addresses.iter().flat_map(|address| address.to_le_bytes()).collect();
        [
            (redden_translate::SEGMENTS_SYMBOL, bytes(&self.segments)),
            (redden_services::SYMBOL, bytes(&[self.services])),
        ]
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        for &(address, placement) in &self.allocations {
            // There is nobody to tell, and a fault is reported by the next wait.
            let _ = self.device.free(address, placement);
        }
    }
}
