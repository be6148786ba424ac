//! The GPUs that code is made for.

use std::{fmt, str::FromStr};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Target {
    Gfx1030,
    #[default]
    Gfx1100,
    Gfx1101,
    Gfx1102,
    Gfx1103,
    Gfx1150,
    Gfx1151,
    Gfx1200,
    Gfx1201,
    /// PTX for NVIDIA's Hopper, so that lifted code can be held against real hardware.
    Sm90,
}

impl Target {
    const NAMES: [(Self, &'static str); 10] = [
        (Self::Gfx1030, "gfx1030"),
        (Self::Gfx1100, "gfx1100"),
        (Self::Gfx1101, "gfx1101"),
        (Self::Gfx1102, "gfx1102"),
        (Self::Gfx1103, "gfx1103"),
        (Self::Gfx1150, "gfx1150"),
        (Self::Gfx1151, "gfx1151"),
        (Self::Gfx1200, "gfx1200"),
        (Self::Gfx1201, "gfx1201"),
        (Self::Sm90, "sm_90"),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|(target, _)| target)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn is_amd(self) -> bool {
        self != Self::Sm90
    }

    /// Whether the emulator runs its code. The other AMD targets are only known to compile.
    pub fn is_emulated(self) -> bool {
        self.name().starts_with("gfx11")
    }

    /// Whether it has RDNA3's matrix instructions. RDNA4's lay their operands out differently.
    pub(crate) fn has_wmma(self) -> bool {
        self.name().starts_with("gfx11")
    }

    pub fn triple(self) -> &'static str {
        if self.is_amd() { "amdgcn-amd-amdhsa" } else { "nvptx64-nvidia-cuda" }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::all().find(|target| target.name() == text).ok_or_else(|| {
            let known = Self::NAMES.map(|(_, name)| name).join(", ");
            format!("unsupported target {text}; redden makes code for {known}")
        })
    }
}
