//! What differs between NVIDIA architectures, in one table.

use std::{fmt, str::FromStr};

/// An architecture whose machine code redden reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Arch {
    Sm75,
    Sm80,
    Sm86,
    Sm87,
    Sm88,
    Sm89,
    Sm90,
    Sm100,
    Sm103,
    Sm110,
    Sm120,
    Sm121,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
    Z,
}

/// One 32-bit half of a 64-bit value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Low,
    High,
}

/// A word that the driver puts in constant bank 0, below the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DriverWord {
    BlockDim(Axis),
    GridDim(Axis),
    /// Generic address of shared offset 0.
    SharedWindow(Half),
    /// Generic address of local offset 0.
    LocalWindow(Half),
    /// Generic address of constant bank 3, offset 0.
    ConstantWindow(Half),
    /// Generic address of constant bank 0, offset 0 (for `__grid_constant__` parameters).
    Bank0Window(Half),
    /// Generic address of the first parameter (the same, from sm_90).
    ParameterWindow(Half),
    /// The first value of R1.
    StackPointer,
    /// A cache policy that memory instructions carry. Any value will do.
    Descriptor(Half),
    DynamicSharedSize,
    /// Bytes of shared memory that the system keeps; `SR_SMEMSZ` includes them.
    ReservedSharedSize,
    /// Offset of the end of the system's shared memory.
    ReservedSharedEnd,
    /// Offset of the system's shared scratch area, which cooperative groups use for tiles wider than a warp.
    ReservedSharedScratch,
    /// Address of the workspace of a cooperative launch, or 0 in an ordinary launch.
    GridWorkspace(Half),
    GridId(Half),
    MultiprocessorCount,
    /// Chooses whether `fence.proxy.alias` is a fence of the GPU or of the system. Any value will do.
    AliasFenceScope,
}

struct Facts {
    number: u32,
    parameter_base: u32,
    shared_base: u32,
    /// The most that a block may ask for.
    shared_kib: u32,
    words: &'static [(u32, DriverWord)],
}

use {Axis::*, DriverWord::*, Half::*};

#[rustfmt::skip]
const TURING_TO_ADA: &[(u32, DriverWord)] = &[
    (0x0, BlockDim(X)), (0x4, BlockDim(Y)), (0x8, BlockDim(Z)),
    (0xc, GridDim(X)), (0x10, GridDim(Y)), (0x14, GridDim(Z)),
    (0x18, SharedWindow(Low)), (0x1c, SharedWindow(High)),
    (0x20, LocalWindow(Low)), (0x24, LocalWindow(High)),
    (0x28, StackPointer), (0x2c, DynamicSharedSize),
    (0x30, GridId(Low)), (0x34, GridId(High)),
    (0x40, Bank0Window(Low)), (0x44, Bank0Window(High)),
    (0x50, ConstantWindow(Low)), (0x54, ConstantWindow(High)),
    (0x8c, GridWorkspace(High)), (0x90, GridWorkspace(Low)),
    (0x10c, MultiprocessorCount), (0x114, ReservedSharedSize),
    (0x118, Descriptor(Low)), (0x11c, Descriptor(High)),
    (0x120, ReservedSharedEnd), (0x124, ReservedSharedScratch), (0x128, AliasFenceScope),
];

#[rustfmt::skip]
const HOPPER: &[(u32, DriverWord)] = &[
    (0x0, BlockDim(X)), (0x4, BlockDim(Y)), (0x8, BlockDim(Z)),
    (0xc, GridDim(X)), (0x10, GridDim(Y)), (0x14, GridDim(Z)),
    (0x18, SharedWindow(Low)), (0x1c, SharedWindow(High)),
    (0x20, LocalWindow(Low)), (0x24, LocalWindow(High)),
    (0x28, StackPointer), (0x2c, DynamicSharedSize),
    (0x30, GridId(Low)), (0x34, GridId(High)),
    (0x44, GridWorkspace(High)), (0x48, GridWorkspace(Low)),
    (0x68, ReservedSharedEnd), (0x6c, ReservedSharedScratch),
    (0xd0, ConstantWindow(Low)), (0xd4, ConstantWindow(High)),
    (0x10c, MultiprocessorCount), (0x114, ReservedSharedSize),
    (0x18c, AliasFenceScope),
    (0x198, ParameterWindow(Low)), (0x19c, ParameterWindow(High)),
    (0x208, Descriptor(Low)), (0x20c, Descriptor(High)),
];

/// Some of these are read at an offset that is a multiple of `SR_CgaSize`, which is 0 outside a cluster.
#[rustfmt::skip]
const BLACKWELL: &[(u32, DriverWord)] = &[
    (0x120, ConstantWindow(Low)), (0x124, ConstantWindow(High)),
    (0x140, GridId(Low)), (0x144, GridId(High)),
    (0x16c, ReservedSharedSize),
    (0x254, GridWorkspace(High)), (0x258, GridWorkspace(Low)),
    (0x278, ReservedSharedEnd), (0x27c, ReservedSharedScratch),
    (0x2ac, DynamicSharedSize), (0x2d0, MultiprocessorCount), (0x2d8, AliasFenceScope),
    (0x2f8, LocalWindow(Low)), (0x2fc, LocalWindow(High)),
    (0x348, ParameterWindow(Low)), (0x34c, ParameterWindow(High)),
    (0x358, Descriptor(Low)), (0x35c, Descriptor(High)),
    (0x360, BlockDim(X)), (0x364, BlockDim(Y)), (0x368, BlockDim(Z)),
    (0x370, GridDim(X)), (0x374, GridDim(Y)), (0x378, GridDim(Z)),
    (0x37c, StackPointer),
];

impl Arch {
    #[rustfmt::skip]
    pub const ALL: [Arch; 12] = [
        Self::Sm75, Self::Sm80, Self::Sm86, Self::Sm87, Self::Sm88, Self::Sm89, Self::Sm90,
        Self::Sm100, Self::Sm103, Self::Sm110, Self::Sm120, Self::Sm121,
    ];

    fn facts(self) -> Facts {
        let (number, parameter_base, shared_base, shared_kib, words) = match self {
            Self::Sm75 => (75, 0x160, 0, 64, TURING_TO_ADA),
            Self::Sm80 => (80, 0x160, 0, 163, TURING_TO_ADA),
            Self::Sm86 => (86, 0x160, 0, 99, TURING_TO_ADA),
            Self::Sm87 => (87, 0x160, 0, 163, TURING_TO_ADA),
            Self::Sm88 => (88, 0x160, 0, 99, TURING_TO_ADA),
            Self::Sm89 => (89, 0x160, 0, 99, TURING_TO_ADA),
            Self::Sm90 => (90, 0x210, 0x400, 227, HOPPER),
            Self::Sm100 => (100, 0x380, 0x400, 227, BLACKWELL),
            Self::Sm103 => (103, 0x380, 0x400, 227, BLACKWELL),
            Self::Sm110 => (110, 0x380, 0x400, 227, BLACKWELL),
            Self::Sm120 => (120, 0x380, 0x400, 99, BLACKWELL),
            Self::Sm121 => (121, 0x380, 0x400, 99, BLACKWELL),
        };
        Facts { number, parameter_base, shared_base, shared_kib, words }
    }

    /// The number under which the tables of encodings know it. A minor revision adds nothing that redden reads.
    pub(crate) fn encoding(self) -> u32 {
        match self {
            Self::Sm88 => Self::Sm87,
            Self::Sm103 | Self::Sm110 => Self::Sm100,
            Self::Sm121 => Self::Sm120,
            other => other,
        }
        .number()
    }

    /// The bytes of shared memory that a block may have, if it asks.
    pub fn most_shared(self) -> u32 {
        self.facts().shared_kib << 10
    }

    /// `%nwarpid`, where ptxas writes it into the code as a constant.
    pub fn fixed_warp_slots(self) -> Option<u32> {
        match self.number() {
            75 => Some(32),
            80 => Some(64),
            86..90 => Some(48),
            _ => None,
        }
    }

    /// 89 for sm_89.
    pub fn number(self) -> u32 {
        self.facts().number
    }

    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|arch| arch.number() == number)
    }

    /// (8, 9) for sm_89.
    pub fn compute_capability(self) -> (u32, u32) {
        (self.number() / 10, self.number() % 10)
    }

    /// Offset of the first parameter in constant bank 0.
    pub fn parameter_base(self) -> u32 {
        self.facts().parameter_base
    }

    /// Shared address of a kernel's first variable. What lies below belongs to the system.
    pub fn shared_base(self) -> u32 {
        self.facts().shared_base
    }

    /// Bytes of each block's shared memory that the system keeps.
    pub fn reserved_shared(self) -> u32 {
        if self >= Self::Sm80 { 0x400 } else { 0 }
    }

    /// Every known word of constant bank 0 below the parameters, with its offset.
    pub fn driver_words(self) -> &'static [(u32, DriverWord)] {
        self.facts().words
    }

    pub fn driver_word(self, offset: u32) -> Option<DriverWord> {
        self.driver_words().iter().find(|(at, _)| *at == offset).map(|(_, word)| *word)
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.number())
    }
}

impl FromStr for Arch {
    type Err = String;

    /// Accepts `sm_89`, `89`, and the specific forms `sm_90a` and `sm_100f`.
    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.strip_prefix("sm_").unwrap_or(text);
        let digits = digits.strip_suffix(['a', 'f']).unwrap_or(digits);
        digits.parse().ok().and_then(Self::from_number).ok_or_else(|| {
            let known = Self::ALL.map(|arch| arch.to_string()).join(", ");
            format!("unsupported architecture {text}; redden reads {known}")
        })
    }
}
