//! One row for each GPU. The numbers are those of LLVM's AMDGPU guide.

use crate::family::{Family, HOPPER, RDNA2, RDNA3, RDNA3_5, RDNA4};

/// The vector registers of one SIMD, for waves of 32 lanes.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    pub registers: u32,
    /// A wave is given a multiple of this.
    pub granule: u32,
}

const STANDARD: RegisterFile = RegisterFile { registers: 1024, granule: 16 };
const LARGE: RegisterFile = RegisterFile { registers: 1536, granule: 24 };
const NVIDIA: RegisterFile = RegisterFile { registers: 512, granule: 8 };

#[derive(Debug)]
pub struct Gpu {
    /// As LLVM and ROCm spell it.
    pub name: &'static str,
    pub family: &'static Family,
    /// The compute capability that its own runtime reports: 115 for 11.5.
    pub capability: u32,
    /// The low byte of the flags in a code object's ELF header.
    pub elf_machine: u8,
    pub register_file: RegisterFile,
}

const fn gpu(
    name: &'static str,
    family: &'static Family,
    capability: u32,
    elf_machine: u8,
    register_file: RegisterFile,
) -> Gpu {
    Gpu { name, family, capability, elf_machine, register_file }
}

pub(crate) const DEFAULT: &Gpu = &gpu("gfx1100", &RDNA3, 110, 0x41, LARGE);
pub(crate) const PTX: &Gpu = &gpu("sm_90", &HOPPER, 90, 0, NVIDIA);

pub(crate) static GPUS: &[&Gpu] = &[
    &gpu("gfx1030", &RDNA2, 103, 0x36, STANDARD),
    &gpu("gfx1031", &RDNA2, 103, 0x37, STANDARD),
    &gpu("gfx1032", &RDNA2, 103, 0x38, STANDARD),
    &gpu("gfx1033", &RDNA2, 103, 0x39, STANDARD),
    &gpu("gfx1034", &RDNA2, 103, 0x3e, STANDARD),
    &gpu("gfx1035", &RDNA2, 103, 0x3d, STANDARD),
    &gpu("gfx1036", &RDNA2, 103, 0x45, STANDARD),
    DEFAULT,
    &gpu("gfx1101", &RDNA3, 110, 0x46, LARGE),
    &gpu("gfx1102", &RDNA3, 110, 0x47, STANDARD),
    &gpu("gfx1103", &RDNA3, 110, 0x44, STANDARD),
    &gpu("gfx1150", &RDNA3_5, 115, 0x43, STANDARD),
    &gpu("gfx1151", &RDNA3_5, 115, 0x4a, LARGE),
    &gpu("gfx1152", &RDNA3_5, 115, 0x55, STANDARD),
    &gpu("gfx1153", &RDNA3_5, 115, 0x58, STANDARD),
    &gpu("gfx1200", &RDNA4, 120, 0x48, LARGE),
    &gpu("gfx1201", &RDNA4, 120, 0x4e, LARGE),
    PTX,
];
