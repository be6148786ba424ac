//! Placing, initialising and relocating a module's data.

use std::sync::{Arc, Mutex};

use redden_sass::{External, Module, Segment, SegmentKind};

use crate::storage::Storage;
use crate::{Device, Error, Image, LoadedModule, Placement, Result};

/// What [`Device::allocate`] promises.
const ALLOCATION_ALIGNMENT: u64 = 256;
/// A constant bank can be read to its end, whatever part of it the program fills.
const BANK_BYTES: u64 = 64 << 10;

impl LoadedModule {
    /// `services` is the address of the services block that the module's kernels will use, or 0.
    pub fn load(device: &Arc<dyn Device>, image: Arc<Image>, services: u64) -> Result<Self> {
        let (module, mut storage, mut segments) = (image.module(), Storage::new(device), Vec::new());
        for (index, segment) in module.segments.iter().enumerate() {
            let is_managed =
                module.symbols.iter().any(|symbol| symbol.managed && symbol.segment.0 as usize == index);
            let placement = if is_managed { Placement::Managed } else { Placement::Device };
            segments.push(place(&mut storage, segment, placement)?);
        }
        for (segment, &address) in module.segments.iter().zip(&segments) {
            // SAFETY: `place` made room for the segment's size, which `contents` does not exceed.
            unsafe { device.write(address, &contents(module, segment, &segments)?)? };
        }
        let prints = module.mentions(External::Vprintf) || module.mentions(External::AssertFail);
        let allocates = module.mentions(External::Malloc);
        Ok(Self {
            image,
            _storage: Box::new(storage),
            segments,
            services,
            prints,
            allocates,
            code: Mutex::default(),
        })
    }
}

fn place(storage: &mut Storage, segment: &Segment, placement: Placement) -> Result<u64> {
    let least = if segment.kind == SegmentKind::Global { 1 } else { BANK_BYTES };
    let slack = segment.align.saturating_sub(ALLOCATION_ALIGNMENT);
    // Compilers widen loads of a last, odd-sized variable.
    let size = segment.size.max(least).checked_next_multiple_of(16).and_then(|size| size.checked_add(slack));
    let address = storage.allocate_zeroed(size.ok_or(Error::OutOfMemory)? as usize, placement)?;
    Ok(address.next_multiple_of(segment.align.max(1)))
}

/// The segment's bytes as far as the last that is not zero, given the address of each segment.
fn contents(module: &Module, segment: &Segment, addresses: &[u64]) -> Result<Vec<u8>> {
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
        let value = module.resolve(relocation.target, |id| addresses[id.0 as usize]);
        bytes[relocation.offset as usize..][..8].copy_from_slice(&value.to_le_bytes());
    }
    Ok(bytes)
}
