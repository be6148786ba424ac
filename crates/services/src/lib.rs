//! The services block: what a kernel needs beyond its parameters, laid out in device memory.
//!
//! A translated kernel finds the block's address in its global `__redden_services`; the interpreter is
//! given it at launch. A kernel never calls the host. It leaves records in the [`log`] and a [`Fault`]
//! in the block, and the host collects both when it synchronises.
//!
//! `tools/helpers.py` derives the C helpers' `layout.h` from the layout here. [`host`] is the host's side.
//! All numbers are little-endian.

pub mod format;
pub mod host;
pub mod image;

/// The global through which a translated kernel finds the block.
pub const SYMBOL: &str = "__redden_services";

/// The warps that a multiprocessor holds, and `%nwarpid` for code that asks the device.
pub const WARP_SLOTS: u32 = 48;

/// How many of them code may take, if it has its own value of `%nwarpid`.
pub fn usable_warp_slots(fixed: Option<u32>) -> u32 {
    fixed.map_or(WARP_SLOTS, |slots| slots.min(WARP_SLOTS))
}

/// Byte offsets in the block. Every field is a `u64`, and a block of zeros is valid: it has no room
/// for output, an empty heap and no textures.
pub mod block {
    /// Address of the workspace of `cooperative_groups::grid_group::sync`.
    pub const GRID_WORKSPACE: u64 = 0;
    /// The first [`Fault`](crate::Fault) raised, or zero.
    pub const FAULT: u64 = 8;
    pub const LOG_ADDRESS: u64 = 16;
    pub const LOG_CAPACITY: u64 = 24;
    /// Bytes asked of the log so far. It runs past the capacity when records are lost.
    pub const LOG_USED: u64 = 32;
    /// Address of the heap's first granule.
    pub const HEAP_ADDRESS: u64 = 40;
    /// Address of the heap's bitmap: `u32` words with one bit for each granule, set while it is in use.
    pub const HEAP_BITMAP: u64 = 48;
    /// Granules in the heap, a multiple of 32.
    pub const HEAP_GRANULES: u64 = 56;
    /// Granules that may be in use at once.
    pub const HEAP_LIMIT: u64 = 64;
    pub const HEAP_USED: u64 = 72;
    /// Granules asked for so far; modulo the heap's size, where the next allocation tries first.
    pub const HEAP_CURSOR: u64 = 80;
    /// Address of the table of [`image`](crate::image) descriptors, which a handle indexes.
    pub const IMAGE_TABLE: u64 = 88;
    pub const IMAGE_COUNT: u64 = 96;
    /// Address of a `u32` in host memory, or zero. A kernel sets it to 1 when it prints or raises a fault,
    /// so the host reads the block only when there is something to collect.
    pub const BELL: u64 = 104;
    /// How many the device reports, from 1 to [`MOST_MULTIPROCESSORS`]. Zero counts as 1.
    pub const MULTIPROCESSORS: u64 = 112;
    /// Not zero while no memory of the program's lies in the host, where most atomic operations do not work.
    pub const DEVICE_MEMORY_ONLY: u64 = 120;
    /// For each multiprocessor, a bit for each warp slot, set while a block that has asked for its place holds it.
    pub const TAKEN_SLOTS: u64 = 128;
    pub const MOST_MULTIPROCESSORS: u64 = 256;
    pub const BYTES: u64 = 2176;
}

/// Records of `printf` and `assert`, one after another, in memory that the host keeps zeroed.
///
/// A record is a `u32` size in bytes, a `u32` kind, and items. The kind is written last, so a record
/// that is still being written, or was cut short by a trap, has kind zero. An item is a number (`u64`) or a text (bytes, a NUL, and zeros
/// up to a multiple of eight bytes).
pub mod log {
    pub const HEADER_BYTES: u64 = 8;
    /// The format as a text, then an item for each argument: a text for `%s`, otherwise a number.
    pub const PRINTF: u32 = 1;
    /// Numbers: the line, block x, y, z and thread x, y, z. Texts: the condition, file and function.
    pub const ASSERT: u32 = 2;
}

/// The heap is handed out in granules. An allocation's first granule is its header: a `u64` count of
/// its granules, then that count exclusive-ored with [`SEAL`](heap::SEAL), which `free` checks and clears.
pub mod heap {
    pub const GRANULE_BYTES: u64 = 16;
    pub const SEAL: u64 = 0x7265_6464_656e_2e68;
}

/// A kernel's misuse of a service. The thread records it and goes on (after an assertion, it exits),
/// because a trap on an AMD GPU ends the process before the host can say what happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Assertion = 1,
    BadFree = 2,
    BadHandle = 3,
    SurfaceRange = 4,
    SurfaceAlignment = 5,
    Gradient = 6,
    StackOverflow = 7,
}

impl Fault {
    pub const ALL: [Self; 7] = [
        Self::Assertion,
        Self::BadFree,
        Self::BadHandle,
        Self::SurfaceRange,
        Self::SurfaceAlignment,
        Self::Gradient,
        Self::StackOverflow,
    ];

    pub fn from_word(word: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|&fault| fault as u64 == word)
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Assertion => "an assertion failed",
            Self::BadFree => "free was given a pointer that malloc did not return, or that was already freed",
            Self::BadHandle => "a texture or surface object does not exist",
            Self::SurfaceRange => "a surface was accessed out of range with cudaBoundaryModeTrap",
            Self::SurfaceAlignment => {
                "a surface was accessed at a byte offset that is not a multiple of the size"
            }
            Self::StackOverflow => { "the stack overflowed; recurse less deeply, or raise cudaLimitStackSize, which goes up to 252 KiB" },
            Self::Gradient => "redden does not support choosing a mipmap level or anisotropy from gradients",
        })
    }
}

impl std::error::Error for Fault {}
