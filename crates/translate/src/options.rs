//! What a caller may choose about a translation.

use redden_target::Target;

/// What LLVM may need of a thread's scratch memory beside the stack, for spills.
const SPILL_BYTES: u32 = 4 << 10;

/// Where a module's variables live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Data {
    /// In the code object, under their own names.
    #[default]
    Embedded,
    /// Wherever the loader put them, so that kernels translated one at a time share them.
    Imported,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub target: Target,
    pub data: Data,
    /// Refuse a kernel for what its listing lacks, instead of warning.
    pub strict: bool,
    /// Multiply matrices of floats by fused multiply-adds, which are exact wherever NVIDIA's tensor cores are.
    pub exact_matrices: bool,
    pub variant: Variant,
}

impl Options {
    pub(crate) fn most_stack_bytes(&self) -> u32 {
        self.target.family.scratch_bytes - SPILL_BYTES
    }
}

/// What is fixed in a translation, although a launch may ask for something else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The program's `cudaLimitStackSize`, if it matters.
    pub stack_limit: u32,
    /// The launch is one of several that make up a grid. The kernel takes a [`Piece`] as one more argument, at the next
    /// multiple of eight bytes.
    pub is_piece: bool,
    /// A block has more shared memory than the GPU. Past [`resident_shared`], it lies in global memory. Only a piece can.
    pub overflows: bool,
    /// `blockDim.x` is a multiple of 32, so a warp lies within one row of its block.
    pub has_whole_rows: bool,
}

/// Where a launch lies in its grid.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Piece {
    /// The address of the shared memory that overflows, for the launch's first block.
    pub overflow: u64,
    /// The distance to the next block's, which is a multiple of 16.
    pub overflow_bytes: u32,
    pub dynamic_shared: u32,
    pub first_block: [u32; 3],
    pub whole_grid: [u32; 3],
}

impl Piece {
    pub fn to_bytes(self) -> Vec<u8> {
        let words = [self.overflow_bytes, self.dynamic_shared]
            .into_iter()
            .chain(self.first_block)
            .chain(self.whole_grid);
        self.overflow.to_le_bytes().into_iter().chain(words.flat_map(u32::to_le_bytes)).collect()
    }
}

/// How much of a kernel's own shared memory stays on the GPU if some overflows. The rest is room for what redden adds.
pub fn resident_shared(target: Target) -> u32 {
    target.family.shared_bytes - (2 << 10)
}
