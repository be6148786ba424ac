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
    pub variant: Variant,
}

impl Options {
    pub(crate) fn most_stack_bytes(&self) -> u32 {
        self.target.family.scratch_bytes - SPILL_BYTES
    }
}

/// What is fixed in a translation, although a launch may ask for something else. The default serves nearly every launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The program's `cudaLimitStackSize`, if it matters.
    pub stack_limit: u32,
    /// The launch is one of several that make up a grid along x. The kernel takes one more argument, at the next
    /// multiple of four bytes: a word with the number of the launch's first block, and one with the whole grid's width.
    pub is_piece: bool,
}
