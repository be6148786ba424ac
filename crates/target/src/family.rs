//! What the GPUs of one generation have in common.

/// An instruction set, with its encodings and its memory model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    Gfx10,
    Gfx11,
    Gfx12,
    Ptx,
}

/// A matrix unit that the translator knows the operand layouts of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixUnit {
    /// WMMA of 16 by 16 by 16, in which both halves of the wave hold all of each factor.
    Rdna3,
    /// The same shape, in which each half holds half of each factor.
    Rdna4,
}

/// A name for code that runs on several GPUs.
#[derive(Debug)]
pub struct Generic {
    pub name: &'static str,
    /// As [`Gpu::elf_machine`](crate::Gpu::elf_machine).
    pub elf_machine: u8,
}

#[derive(Debug)]
pub struct Family {
    pub name: &'static str,
    pub isa: Isa,
    /// The lanes of a wave, as redden uses it.
    pub wave_lanes: u32,
    /// The most shared memory (LDS) that a block can have.
    pub shared_bytes: u32,
    /// The most scratch memory that a thread can have.
    pub scratch_bytes: u32,
    /// The most vector registers that a thread can have.
    pub vector_registers: u32,
    /// The most threads along one side of a grid, where the GPU counts threads and not blocks.
    pub grid_threads: Option<u32>,
    /// Without one, matrix products are made of ordinary arithmetic.
    pub matrix_unit: Option<MatrixUnit>,
    /// It has a dot product of bytes that takes each side's signedness as an operand.
    pub has_mixed_sign_dot: bool,
    /// It has an atomic addition of singles in global memory.
    pub adds_floats_atomically: bool,
    /// It converts to the eight-bit floats E4M3 and E5M2, and its matrix unit multiplies them.
    pub has_tiny_floats: bool,
    /// Its scalar unit has floating-point operations.
    pub has_scalar_floats: bool,
    /// Code waits, with `s_waitcnt_depctr`, before it reads the result of a transcendental operation.
    pub waits_for_transcendentals: bool,
    pub issue_cycles: IssueCycles,
    pub generic: Option<Generic>,
}

/// How long a wave of 32 lanes keeps its SIMD busy with the instructions whose rate differs between generations.
#[derive(Clone, Copy, Debug)]
pub struct IssueCycles {
    /// Arithmetic on doubles.
    pub double: u32,
    /// A matrix product of 16 by 16 by 16, with factors of 16, 8 and 4 bits.
    pub matrix: [u32; 3],
}

pub(crate) const RDNA2: Family = Family {
    name: "RDNA2",
    isa: Isa::Gfx10,
    wave_lanes: 32,
    shared_bytes: 64 << 10,
    scratch_bytes: 256 << 10,
    vector_registers: 256,
    grid_threads: Some(u32::MAX),
    matrix_unit: None,
    has_mixed_sign_dot: false,
    adds_floats_atomically: false,
    has_tiny_floats: false,
    has_scalar_floats: false,
    waits_for_transcendentals: false,
    issue_cycles: IssueCycles { double: 16, matrix: [0; 3] },
    generic: Some(Generic { name: "gfx10-3-generic", elf_machine: 0x53 }),
};

pub(crate) const RDNA3: Family = Family {
    name: "RDNA3",
    isa: Isa::Gfx11,
    matrix_unit: Some(MatrixUnit::Rdna3),
    has_mixed_sign_dot: true,
    adds_floats_atomically: true,
    waits_for_transcendentals: true,
    issue_cycles: IssueCycles { double: 32, matrix: [32, 32, 16] },
    generic: Some(Generic { name: "gfx11-generic", elf_machine: 0x54 }),
    ..RDNA2
};

pub(crate) const RDNA3_5: Family =
    Family { name: "RDNA3.5", has_scalar_floats: true, waits_for_transcendentals: false, ..RDNA3 };

pub(crate) const RDNA4: Family = Family {
    name: "RDNA4",
    isa: Isa::Gfx12,
    matrix_unit: Some(MatrixUnit::Rdna4),
    has_tiny_floats: true,
    issue_cycles: IssueCycles { double: 32, matrix: [16, 8, 8] },
    generic: Some(Generic { name: "gfx12-generic", elf_machine: 0x59 }),
    ..RDNA3_5
};

/// NVIDIA's GPU stands in for a Radeon, so that lifted code can be held against hardware. It is given a Radeon's
/// limits on memory.
pub(crate) const HOPPER: Family =
    Family { name: "Hopper", isa: Isa::Ptx, grid_threads: None, generic: None, ..RDNA2 };
