//! Instructions as the executor takes them, with every field resolved.

use redden_target::MatrixUnit;

use super::atomic::Atomic;
use super::operation::{Operation, Type};
use super::{Element, LANES};
use crate::FaultKind;

/// Numbers of the scalar registers that have names. The last two are the emulator's own.
pub mod sgpr {
    pub const VCC: u8 = 106;
    /// On RDNA4, the work-group's y and z, the wave's number, and the work-group's x.
    pub const TTMP7: u8 = 115;
    pub const NULL: u8 = 124;
    pub const M0: u8 = 125;
    pub const EXEC: u8 = 126;
    pub const SCC: u8 = 128;
    /// Takes the results that an instruction sends to `null`.
    pub const DISCARD: u8 = 130;
}

/// The high words of the flat addresses that mean LDS and scratch. No host address has them.
pub const SHARED_APERTURE: u32 = 0x1000_0000;
pub const PRIVATE_APERTURE: u32 = 0x2000_0000;

pub struct Instruction {
    pub op: Op,
    /// In the code object.
    pub address: u64,
    pub size: u8,
    pub mnemonic: &'static str,
}

#[repr(u8)]
pub enum Op {
    Nop,
    Scalar(Scalar),
    Vector(Vector),
    /// Two operations that read their operands before either writes: VOPD, packed halves, or a swap.
    Pair(Box<[Vector; 2]>),
    CrossLane(CrossLane),
    Matrix(Matrix),
    ScalarLoad(ScalarLoad),
    Transfer(Transfer),
    Wait(Wait),
    Invalidate(Cache),
    System(System),
    Control(Control),
    /// Faults if it is reached.
    Invalid(Box<FaultKind>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Vgpr(u8),
    Sgpr(u8),
    SgprPair(u8),
    Constant(u64),
}

pub struct Scalar {
    pub operation: &'static Operation,
    pub sources: [Origin; 3],
    pub target: u8,
    pub writes: ScalarWrite,
    pub variant: u8,
    /// The denormal mode applies.
    pub float: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScalarWrite {
    Word,
    Pair,
    /// The result goes to EXEC, and the old EXEC to the target.
    SaveExec,
    /// The result goes to both.
    AlsoExec,
    /// The same two, for 64 lanes.
    SaveExecPair,
    AlsoExecPair,
}

#[derive(Clone)]
pub struct Vector {
    pub operation: &'static Operation,
    pub sources: [Source; 3],
    pub source_count: u8,
    /// The lane mask that a carry or a selection reads.
    pub flag_source: Option<Origin>,
    pub target: u8,
    /// Which bits of the target a 16-bit or 32-bit result replaces.
    pub part: Part,
    /// The scalar register that takes each lane's flag.
    pub flag_target: u8,
    pub clamp: bool,
    /// The `omod` field.
    pub output_scale: u8,
    /// Before RDNA4, only some modes heed that field.
    pub always_scales: bool,
    pub placement: Option<Placement>,
    pub variant: u8,
    pub dpp: Option<Box<Dpp>>,
    /// The MODE register matters.
    pub float: bool,
    /// It has no modifier and no DPP.
    pub unmodified: bool,
}

impl Vector {
    pub fn is_modified(&self) -> bool {
        self.sources.iter().any(Source::is_modified)
            || self.clamp
            || self.output_scale != 0
            || self.dpp.is_some()
            || self.placement.is_some()
    }
}

#[derive(Clone, Copy)]
pub struct Source {
    pub origin: Origin,
    pub ty: Type,
    pub view: View,
    /// Sign bits that `abs` clears, and that `neg` then flips. They are in the high word of a double.
    pub clear: u32,
    pub flip: u32,
}

impl Source {
    #[inline(always)]
    pub fn is_modified(&self) -> bool {
        self.view != View::Plain || self.clear | self.flip != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Plain,
    /// The high half, moved down.
    High,
    /// Each half of the operand is the low (false) or the high half of the register.
    Halves(bool, bool),
    /// A half-precision value, converted to single precision.
    Widened(Part),
    /// Some bits, moved down, and whether their sign is extended.
    Field(Field, bool),
}

/// A byte, a half or the whole of a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub shift: u8,
    pub bits: u8,
}

impl Field {
    #[inline(always)]
    pub fn of(self, word: u32, signed: bool) -> u32 {
        let high = word << (32 - self.bits - self.shift);
        if signed { (high as i32 >> (32 - self.bits)) as u32 } else { high >> (32 - self.bits) }
    }
}

/// Where SDWA puts a result.
#[derive(Clone, Copy)]
pub struct Placement {
    pub field: Field,
    pub rest: Rest,
}

/// What the other bits become.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Zero,
    /// The sign above the field, and zeros below.
    Sign,
    Kept,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    Low,
    High,
}

impl Part {
    pub fn half(high: bool) -> Self {
        if high { Self::High } else { Self::Low }
    }

    #[inline(always)]
    pub fn mask(self) -> u32 {
        match self {
            Self::Whole => u32::MAX,
            Self::Low => 0xffff,
            Self::High => 0xffff_0000,
        }
    }

    #[inline(always)]
    pub fn shift(self) -> u32 {
        if self == Self::High { 16 } else { 0 }
    }
}

/// A shuffle of the first source.
#[derive(Clone)]
pub struct Dpp {
    /// The lane that each lane reads, unless it would fall outside its row.
    pub from: [Option<u8>; LANES],
    /// The lanes that the row and bank masks let write.
    pub enabled: u32,
    pub fetch_inactive: bool,
    /// A lane with nothing to read gets zero, rather than being disabled.
    pub zero_if_invalid: bool,
}

pub enum CrossLane {
    /// Without a lane, the first active one.
    Read {
        target: u8,
        source: u8,
        lane: Option<Origin>,
    },
    Write {
        target: u8,
        value: Origin,
        lane: Origin,
    },
    Permute16 {
        target: u8,
        source: u8,
        selectors: Selectors,
        across: bool,
        fetch_inactive: bool,
        zero_if_invalid: bool,
    },
    /// A move whose registers are offset by bit fields of M0, given as shift and mask.
    Relative {
        vector: Vector,
        source: (u32, u32),
        target: (u32, u32),
    },
    Swizzle {
        target: u8,
        source: u8,
        from: [u8; LANES],
    },
    /// `ds_bpermute` gathers, and `ds_permute` scatters.
    Permute {
        target: u8,
        source: u8,
        index: u8,
        offset: u32,
        gather: bool,
        fetch_inactive: bool,
    },
    /// A vector operation on scalars, whose result goes to a scalar register.
    Uniform {
        vector: Vector,
        target: u8,
    },
}

/// Four bits for each lane of a row.
#[derive(Clone, Copy)]
pub enum Selectors {
    Shared([Origin; 2]),
    EachLane(u8),
}

/// A product of two matrices, added to one of 16 by 16.
pub struct Matrix {
    pub unit: MatrixUnit,
    pub inputs: [Element; 2],
    pub output: Element,
    pub factors: [u8; 2],
    pub factor_registers: usize,
    pub addend: Origin,
    pub target: u8,
    pub sum_registers: usize,
    /// Where RDNA3's 16-bit accumulators sit in their registers.
    pub part: Part,
    pub neg: u8,
    pub neg_hi: u8,
    pub clamp: bool,
}

pub struct ScalarLoad {
    pub target: u8,
    pub bytes: u8,
    /// Less than a word is extended by its sign.
    pub signed: bool,
    pub base: Origin,
    pub index: Origin,
    pub offset: i32,
    pub coherent: bool,
    /// The first of the four registers of a buffer descriptor, which takes the place of `base`.
    pub buffer: Option<u8>,
}

impl ScalarLoad {
    pub fn words(&self) -> usize {
        self.bytes.div_ceil(4).into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Lds,
    Scratch,
    Global,
    Flat,
}

/// A vector memory instruction. Its address is the sum of the parts that it has.
pub struct Transfer {
    pub space: Space,
    pub vector_address: VectorAddress,
    pub scalar_address: Origin,
    pub bytes: u32,
    pub action: Action,
    pub first: Piece,
    /// The second access of an LDS instruction with two addresses.
    pub second: Option<Piece>,
    pub bypass: Bypass,
}

/// The vector caches that a load goes past.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bypass {
    None,
    /// The compute unit's, which is enough among the waves of a work-group.
    First,
    Both,
}

#[derive(Clone, Copy)]
pub enum VectorAddress {
    None,
    Word(u8),
    Pair(u8),
    /// Four times the lane's number.
    Lane,
    Buffer(BufferAddress),
    Image(ImageAddress),
}

/// A place in the buffer that four scalar registers describe.
#[derive(Clone, Copy)]
pub struct BufferAddress {
    pub descriptor: u8,
    pub index: Option<u8>,
    pub offset: Option<u8>,
    /// The descriptor gives the element's format, and each component is converted to a word.
    pub is_formatted: bool,
}

/// A place in the image that eight scalar registers describe.
#[derive(Clone, Copy)]
pub struct ImageAddress {
    pub descriptor: u8,
    pub dimension: Dimension,
    /// The registers of as many coordinates as the dimension has.
    pub coordinates: [u8; 3],
    /// A bit for each component that has a data register.
    pub components: u8,
    pub sampling: Option<Sampling>,
}

/// Numbered as in the instruction's `dim` field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dimension {
    Line = 0,
    Plane = 1,
    Volume = 2,
    Lines = 4,
    Planes = 5,
}

impl Dimension {
    /// Those along which texels are filtered.
    pub fn axes(self) -> usize {
        match self {
            Self::Line | Self::Lines => 1,
            Self::Plane | Self::Planes => 2,
            Self::Volume => 3,
        }
    }

    pub fn coordinates(self) -> usize {
        self.axes() + usize::from(matches!(self, Self::Lines | Self::Planes))
    }
}

#[derive(Clone, Copy)]
pub struct Sampling {
    /// The first of four scalar registers.
    pub sampler: u8,
    /// Coordinates count texels, whatever the sampler says.
    pub is_unnormalised: bool,
    /// It gives one component of each of the four texels that a filter would blend.
    pub gathers: bool,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: i32,
    /// The first register of a load's target, or of the data of a store or an atomic.
    pub register: u8,
}

#[derive(Clone, Copy)]
pub enum Action {
    Load { signed: bool, part: Part },
    Store { part: Part },
    Atomic { kind: Atomic, second_operand: u8, target: Option<u8> },
}

impl Transfer {
    pub fn words(&self) -> usize {
        self.bytes.div_ceil(4) as usize
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        std::iter::once(self.first).chain(self.second)
    }

    /// Whether it is a read of the kind that waits for other waves are built from.
    pub fn polls(&self) -> bool {
        self.returns_data() && (self.bypass != Bypass::None || matches!(self.action, Action::Atomic { .. }))
    }

    pub fn returns_data(&self) -> bool {
        matches!(self.action, Action::Load { .. } | Action::Atomic { target: Some(_), .. })
    }
}

/// How many operations of each kind may still be outstanding afterwards.
#[derive(Clone, Copy, Default)]
pub struct Wait {
    pub loads: Option<u8>,
    pub stores: Option<u8>,
    /// Before RDNA4, these count among the loads.
    pub samples: Option<u8>,
    pub lds: Option<u8>,
    /// Scalar memory and messages. Before RDNA4, they share a counter with LDS.
    pub scalar: Option<u8>,
    pub alu: AluWait,
}

impl Wait {
    pub const IDLE: Self = Self {
        loads: Some(0),
        stores: Some(0),
        samples: Some(0),
        lds: Some(0),
        scalar: Some(0),
        alu: AluWait { vector_results: true, vector_scalars: true, vector_vcc: true, scalar_results: true },
    };
}

/// The results that have all been written afterwards.
#[derive(Clone, Copy, Default)]
pub struct AluWait {
    pub vector_results: bool,
    /// What the vector ALU writes to scalar registers other than VCC.
    pub vector_scalars: bool,
    pub vector_vcc: bool,
    pub scalar_results: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cache {
    /// A compute unit's.
    L0,
    /// A shader array's.
    L1,
    /// RDNA4's `global_inv`: those that a load of its scope goes past.
    Within(Bypass),
    Scalar,
}

#[derive(Clone, Copy)]
pub enum HardwareRegister {
    Mode,
    Apertures,
    WaveId,
    Cycles { shift: u32, mask: u32 },
}

pub enum System {
    Get {
        target: u8,
        register: HardwareRegister,
        shift: u32,
        mask: u32,
    },
    SetMode {
        value: Origin,
        shift: u32,
        mask: u32,
    },
    GetPc {
        target: u8,
    },
    RealTime {
        target: u8,
        wide: bool,
    },
    /// A scalar move whose source or target is offset by M0.
    Relative {
        target: u8,
        source: Origin,
        words: u8,
        indexed_target: bool,
    },
    /// `v_nop`, which separates vector instructions that must not be adjacent.
    VectorNop,
    /// `v_permlane64_b32`, which does nothing in a wave of 32 lanes.
    SwapHalves,
    ReleaseVgprs,
}

#[derive(Clone, Copy)]
pub enum Control {
    /// Taken if the register's being zero is as stated.
    Branch {
        target: u64,
        register: u8,
        if_zero: bool,
    },
    Call {
        target: u64,
        link: u8,
    },
    /// To a device address.
    Jump {
        address: Origin,
        link: u8,
    },
    /// RDNA4 does these in two instructions.
    Barrier {
        signals: bool,
        waits: bool,
    },
    Sleep(u8),
    Trap(u16),
    /// Calls on the host.
    Interrupt,
    End,
}
