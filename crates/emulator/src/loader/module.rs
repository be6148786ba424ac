//! A code object placed in device memory.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use redden_memory::Memory;

use super::elf::RelocationValue;
use super::{CodeObject, LoadError, malformed};
use crate::schedule::{self, Dispatch};
use crate::{Fault, FaultKind, Launch, Options, Stats};

/// A loaded code object. It can be launched in the memory it was loaded into, or in any copy of that.
pub struct Module {
    code_object: CodeObject,
    base: u64,
    /// Where the last launch left the device's clock.
    clock: AtomicU64,
}

impl Module {
    /// Places the code object in one new allocation, and relocates it.
    pub fn load(code_object: &CodeObject, memory: &Memory) -> Result<Self, LoadError> {
        let base = memory.allocate(code_object.image_size())?;
        Self::initialise(code_object, memory, base)
    }

    /// Like [`Module::load`], at a chosen page-aligned address.
    pub fn load_at(code_object: &CodeObject, memory: &Memory, base: u64) -> Result<Self, LoadError> {
        memory.allocate_at(base, code_object.image_size())?;
        Self::initialise(code_object, memory, base)
    }

    fn initialise(code_object: &CodeObject, memory: &Memory, base: u64) -> Result<Self, LoadError> {
        if let Err(error) = write_image(code_object, memory, base) {
            memory.free(base)?;
            return Err(error);
        }
        Ok(Self { code_object: code_object.clone(), base, clock: AtomicU64::new(0) })
    }

    pub fn code_object(&self) -> &CodeObject {
        &self.code_object
    }

    /// The allocation that holds the module. Freeing it unloads the module.
    pub fn image(&self) -> Range<u64> {
        self.base..self.base + self.code_object.image_size()
    }

    /// The device addresses of a variable.
    pub fn global(&self, name: &str) -> Option<Range<u64>> {
        let globals = self.code_object.globals();
        let global = &globals[globals.binary_search_by(|global| global.name.as_str().cmp(name)).ok()?];
        let end =
            global.offset.checked_add(global.size).filter(|&end| end <= self.code_object.image_size())?;
        Some(self.base + global.offset..self.base + end)
    }

    /// Runs a kernel to its end.
    pub fn launch(
        &self,
        memory: &Memory,
        kernel: &str,
        launch: &Launch,
        options: &Options,
    ) -> Result<Stats, Fault> {
        self.launch_among(&[], memory, kernel, launch, options)
    }

    /// The same for a kernel that may be given pointers to the functions of other modules, as rocFFT's callbacks are.
    pub fn launch_among(
        &self,
        others: &[&Self],
        memory: &Memory,
        kernel: &str,
        launch: &Launch,
        options: &Options,
    ) -> Result<Stats, Fault> {
        let refused = |kind| Fault { kernel: kernel.into(), site: None, kind };
        let unknown = || refused(FaultKind::Launch("the code object has no such kernel".into()));
        let (code, kernel) = (&self.code_object.0.code, self.code_object.kernel(kernel).ok_or_else(unknown)?);
        let mut dispatch =
            Dispatch::new(code, self.base, memory, kernel, launch, options).map_err(refused)?;
        dispatch.other_code.extend(others.iter().map(|other| (other.base, &other.code_object.0.code)));
        let (stats, time) = schedule::run(&dispatch, self.clock.load(Relaxed))?;
        self.clock.fetch_max(time, Relaxed);
        Ok(stats)
    }
}

fn write_image(code_object: &CodeObject, memory: &Memory, base: u64) -> Result<(), LoadError> {
    for segment in &code_object.0.segments {
        memory.write(base + segment.addresses.start, &segment.bytes)?;
    }
    for relocation in &code_object.0.relocations {
        let value = match &relocation.value {
            RelocationValue::FromBase(offset) => base.wrapping_add(*offset),
            RelocationValue::Absolute(value) => *value,
            RelocationValue::Undefined(name) => return Err(LoadError::UndefinedSymbol(name.clone())),
        };
        if relocation.offset.saturating_add(8) > code_object.image_size() {
            return Err(malformed("a relocation lies outside the segments"));
        }
        memory.write(base + relocation.offset, &value.to_le_bytes())?;
    }
    Ok(())
}
