//! The GPUs that code is made for, as data.
//!
//! Everything else asks a [`Target`] for facts, and never looks at its name. A new GPU of a known [`Family`] is one row
//! in `gpus.rs`.

mod family;
mod gpus;

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::{fmt, str::FromStr};

pub use family::{Family, Generic, Isa, IssueCycles, MatrixUnit};
pub use gpus::{Gpu, RegisterFile};

/// A row of the table of GPUs.
#[derive(Clone, Copy)]
pub struct Target(&'static Gpu);

impl Target {
    pub const DEFAULT: Self = Self(gpus::DEFAULT);
    /// NVIDIA's Hopper, on which lifted code is held against real hardware.
    pub const PTX: Self = Self(gpus::PTX);

    pub fn all() -> impl Iterator<Item = Self> {
        gpus::GPUS.iter().copied().map(Self)
    }

    /// For constants, where it is not dereferenced by itself.
    pub const fn row(self) -> &'static Gpu {
        self.0
    }

    pub fn is_amd(self) -> bool {
        self.family.isa != Isa::Ptx
    }

    pub fn triple(self) -> &'static str {
        if self.is_amd() { "amdgcn-amd-amdhsa" } else { "nvptx64-nvidia-cuda" }
    }

    /// The names of the processors whose code it runs, the closest first.
    pub fn processors(self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.family.generic.as_ref().map(|generic| generic.name))
    }

    /// The name of the processor that a code object is for, and the first GPU that runs it.
    pub fn of_elf_machine(machine: u8) -> Option<(&'static str, Self)> {
        Self::all().filter(|target| target.is_amd()).find_map(|target| match &target.family.generic {
            Some(generic) if generic.elf_machine == machine => Some((generic.name, target)),
            _ => (target.elf_machine == machine).then_some((target.name, target)),
        })
    }
}

impl Deref for Target {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        self.0
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Target {}

impl Hash for Target {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::all().find(|target| target.name == text).ok_or_else(|| {
            let known = Vec::from_iter(Self::all().map(|target| target.name)).join(", ");
            format!("unsupported target {text}; redden makes code for {known}")
        })
    }
}
