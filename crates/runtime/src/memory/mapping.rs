//! Virtual memory management: the program reserves addresses, makes blocks, and maps one to the other.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

use redden_abi::memory::{Access, BlockProperties};
use redden_abi::{Handle, Result, Status, unsupported};
use redden_device::{GRANULE, Placement, Protection, VirtualMemory};

use super::allocation::{self, Allocation, Origin};
use crate::context::{Context, primary_context};
use crate::handles::{self, lock};
use crate::process::lifecycle;

static SPACE: Mutex<Space> =
    Mutex::new(Space { reservations: BTreeMap::new(), blocks: BTreeMap::new(), mappings: BTreeMap::new() });

struct Space {
    /// Their sizes, by address.
    reservations: BTreeMap<u64, usize>,
    /// Each with the number of references that the program holds.
    blocks: BTreeMap<Handle, (Arc<Block>, u32)>,
    mappings: BTreeMap<u64, Mapping>,
}

pub struct Block {
    handle: Handle,
    pub context: &'static Context,
    pub properties: BlockProperties,
    /// Not known of one that was imported.
    size: Option<usize>,
    pub memory: ManuallyDrop<Box<dyn redden_device::Block>>,
}

impl Drop for Block {
    fn drop(&mut self) {
        if !lifecycle::is_exiting() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.memory) };
        }
    }
}

struct Mapping {
    block: Arc<Block>,
    size: usize,
    /// By the ordinal of each device that has any.
    access: BTreeMap<i32, Access>,
}

pub fn of(context: &'static Context) -> Result<&'static dyn VirtualMemory> {
    context
        .device
        .virtual_memory()
        .map_or_else(|| unsupported("virtual memory with this driver, which lacks it"), Ok)
}

pub fn check_granules(address: u64, size: usize) -> Result<()> {
    let is_whole = size > 0 && (address as usize | size).is_multiple_of(GRANULE);
    Status::INVALID_VALUE.unless(is_whole && address.checked_add(size as u64).is_some())
}

pub fn reserve(size: usize, alignment: usize, wanted: u64) -> Result<u64> {
    let context = primary_context(0)?;
    check_granules(wanted, size)?;
    Status::INVALID_VALUE.unless(alignment == 0 || alignment.is_power_of_two())?;
    let address = context.check(of(context)?.reserve(size, alignment.max(GRANULE), wanted))?;
    lock(&SPACE).reservations.insert(address, size);
    Ok(address)
}

pub fn release(address: u64, size: usize) -> Result<()> {
    let (context, mut space) = (primary_context(0)?, lock(&SPACE));
    Status::INVALID_VALUE
        .unless(space.reservations.get(&address) == Some(&size) && space.is_unmapped(address, size))?;
    space.reservations.remove(&address);
    if lifecycle::is_exiting() {
        return Ok(());
    }
    // SAFETY: that has just been checked.
    context.check(unsafe { of(context)?.release(address, size) })
}

/// Gives the program its first reference to new memory.
pub fn add_block(
    context: &'static Context,
    properties: BlockProperties,
    size: Option<usize>,
    memory: Box<dyn redden_device::Block>,
) -> Handle {
    let (handle, memory) = (handles::fresh(), ManuallyDrop::new(memory));
    lock(&SPACE).blocks.insert(handle, (Arc::new(Block { handle, context, properties, size, memory }), 1));
    handle
}

pub fn block(handle: Handle) -> Result<Arc<Block>> {
    Ok(Arc::clone(&lock(&SPACE).blocks.get(&handle).ok_or(Status::INVALID_VALUE)?.0))
}

/// Another reference to the block that is mapped at an address.
pub fn retain(address: u64) -> Result<Handle> {
    let mut space = lock(&SPACE);
    let block = Arc::clone(&space.containing(address)?.block);
    space.blocks.entry(block.handle).or_insert((Arc::clone(&block), 0)).1 += 1;
    Ok(block.handle)
}

/// The memory lasts while it is mapped.
pub fn drop_reference(handle: Handle) -> Result<()> {
    let mut space = lock(&SPACE);
    let (_, references) = space.blocks.get_mut(&handle).ok_or(Status::INVALID_VALUE)?;
    *references -= 1;
    if *references == 0 {
        space.blocks.remove(&handle);
    }
    Ok(())
}

pub fn map(address: u64, size: usize, block: Arc<Block>) -> Result<()> {
    check_granules(address, size)?;
    Status::NOT_SUPPORTED.unless(block.size.is_none_or(|whole| whole == size))?;
    let mut space = lock(&SPACE);
    Status::INVALID_VALUE.unless(space.is_reserved(address, size) && space.is_unmapped(address, size))?;
    // SAFETY: that has just been checked.
    block.context.check(unsafe { of(block.context)?.map(address, size, &**block.memory) })?;
    space.mappings.insert(address, Mapping { block, size, access: BTreeMap::new() });
    Ok(())
}

pub fn unmap(address: u64, size: usize) -> Result<()> {
    let removed: Vec<_> = {
        let mut space = lock(&SPACE);
        let starts = space.whole_mappings(address, size)?;
        starts.iter().filter_map(|start| space.mappings.remove_entry(start)).collect()
    };
    for (start, Mapping { block, size, .. }) in removed.into_iter().filter(|_| !lifecycle::is_exiting()) {
        allocation::starting_at(start).inspect(|known| known.withdraw());
        // SAFETY: it is one whole mapping.
        block.context.check(unsafe { of(block.context)?.unmap(start, size) })?;
    }
    Ok(())
}

/// Copies and libraries know of a mapping while some device may reach it.
pub fn set_access(address: u64, size: usize, context: &'static Context, access: Access) -> Result<()> {
    let mut space = lock(&SPACE);
    for start in space.whole_mappings(address, size)? {
        let Some(mapping) = space.mappings.get_mut(&start) else { continue };
        mapping.access.insert(context.ordinal, access);
        let widest = mapping.access.values().max().copied().unwrap_or_default();
        let protection = match if context.device.properties().is_hardware { access } else { widest } {
            Access::NONE => Protection::None,
            Access::READ => Protection::Read,
            _ => Protection::ReadWrite,
        };
        // SAFETY: it is one whole mapping.
        context.check(unsafe { of(context)?.protect(start, mapping.size, protection) })?;
        match (allocation::starting_at(start), widest) {
            (Some(known), Access::NONE) => known.withdraw(),
            (Some(_), _) | (None, Access::NONE) => {}
            (None, _) => {
                Allocation::new(
                    mapping.block.context,
                    start,
                    mapping.size,
                    Placement::Device,
                    Origin::Mapped,
                    0,
                )
                .publish();
            }
        }
    }
    Ok(())
}

pub fn access(address: u64, ordinal: i32) -> Result<Access> {
    Ok(lock(&SPACE).containing(address)?.access.get(&ordinal).copied().unwrap_or_default())
}

impl Space {
    fn containing(&self, address: u64) -> Result<&Mapping> {
        let last = self.mappings.range(..=address).next_back();
        Ok(last
            .filter(|&(start, mapping)| address - start < mapping.size as u64)
            .ok_or(Status::INVALID_VALUE)?
            .1)
    }

    fn is_unmapped(&self, address: u64, size: usize) -> bool {
        let last = self.mappings.range(..address + size as u64).next_back();
        last.is_none_or(|(start, mapping)| start + mapping.size as u64 <= address)
    }

    /// Reservations may lie end to end.
    fn is_reserved(&self, address: u64, size: usize) -> bool {
        let Some((&(mut reached), _)) = self.reservations.range(..=address).next_back() else { return false };
        while let Some(&next) = self.reservations.get(&reached) {
            reached += next as u64;
        }
        reached >= address + size as u64
    }

    /// Where the mappings start that make up a range exactly.
    fn whole_mappings(&self, address: u64, size: usize) -> Result<Vec<u64>> {
        check_granules(address, size)?;
        let (mut starts, mut reached, end) = (Vec::new(), address, address + size as u64);
        while reached < end {
            starts.push(reached);
            reached += self.mappings.get(&reached).ok_or(Status::INVALID_VALUE)?.size as u64;
        }
        Status::INVALID_VALUE.unless(reached == end).map(|()| starts)
    }
}
