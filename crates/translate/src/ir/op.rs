//! The operations. Each comment gives the arguments in order. None has undefined behaviour on any bits.

use serde::{Deserialize, Serialize};

/// Every part of an operation is a small value, which the text form prints and parses.
macro_rules! plain_data {
    ($($item:item)*) => {
        $(#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)] $item)*
    };
}

plain_data! {
    #[derive(PartialOrd, Ord)]
    pub(crate) struct Variable(pub u32);

    /// Shift amounts have the type of the value, and are taken modulo its width.
    pub(crate) enum IntOp { Add, Sub, Mul, And, Or, Xor, Shl, Lshr, Ashr, Umin, Umax, Smin, Smax }

    pub(crate) enum IntUnary { Abs, PopCount, LeadingZeros, Reverse }

    pub(crate) enum Relation { Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge }

    pub(crate) enum Format { F16, F16x2, F32, F64 }

    pub(crate) enum Rounding { Nearest, Down, Up, Zero }

    /// `Min` and `Max` ignore a NaN, and put -0 below +0. `Round` is to an integral value.
    pub(crate) enum FloatOp { Add, Mul, Fma, Div, Sqrt, Min, Max, Round }

    pub(crate) struct FloatMode {
        pub format: Format,
        pub rounding: Rounding,
        /// Denormal arguments and results are zeros.
        pub flush: bool,
    }

    /// The outcomes for which a float comparison holds, as a set of the bits below.
    pub(crate) struct Outcomes(pub u8);

    /// Good to about one unit in the last place of a single, with denormal singles flushed except by `Sin`. Angles are in turns.
    pub(crate) enum Approximation { Reciprocal, ReciprocalSqrt, Sqrt, Exp2, Log2, Sin, Cos }

    /// The same throughout a thread. Axes are 0 to 2.
    pub(crate) enum Special {
        ThreadId(u8),
        BlockId(u8),
        BlockDim(u8),
        GridDim(u8),
        LaneId,
        DynamicSharedBytes,
        /// The address of the first parameter.
        Parameters,
        /// The target's own generic addresses of shared and local offset 0.
        SharedWindow,
        LocalWindow,
        /// The address of one of the module's segments.
        Segment(u32),
        /// The address of a kernel's own constant bank, which serves the functions that it calls too.
        Literals(u32),
        /// The address of a constant bank that the listing lacks.
        MissingBank(u8),
        Services,
        /// The address of [`ZERO_BYTES`] of zeros in global memory.
        Zeros,
        /// Until `passes::slots`: the number of the block's multiprocessor, and that of the warp within it.
        Multiprocessor,
        WarpSlot,
    }

    /// Shared, local and parameter addresses have 32 bits; the others 64.
    pub(crate) enum Space { Global, Constant, Parameter, Shared, Local, Generic }

    pub(crate) enum Scope { Warp, Block, Device, System }

    /// `Apart` is weak, but LLVM may neither join it to another such access nor change their order.
    pub(crate) enum Order { Weak, Apart, Invariant, Relaxed(Scope) }

    pub(crate) enum Fence { Acquire, AcquireRelease, Sequential }

    pub(crate) enum AtomicOp {
        Add, Smin, Smax, Umin, Umax, Increment, Decrement, And, Or, Xor, Exchange,
        /// Of singles, with whatever the target makes of denormals and NaNs.
        FloatAdd,
    }

    /// What the lanes of a warp do together. The first argument is the mask of the members.
    pub(crate) enum Collective {
        /// Nothing but waiting for the members, as `__syncwarp` does.
        WarpSync,
        /// Within `passes::schedule`: waits as a barrier does, but only for the warp.
        Converge,
        /// (members, value, lane): that lane's value. The number tells apart kinds that cannot be partners.
        Shuffle(u8),
        /// (members, condition): the members where it holds.
        Ballot,
        /// (members, value): the members that hold the same.
        Match,
        /// (members, value)
        Reduce(IntOp),
        /// (members, id, threads, condition), across the block; `threads` is 0 for all of it.
        Barrier(Barrier),
        /// (members, a, b, c): the matrix unit's `a * b + c`, in its own layout. All 32 lanes must be here already.
        Wmma(Wmma),
        /// (members, eight words of C, tiles), until `passes::matrix`: `A * B + C` in NVIDIA's layout. The tiles are
        /// A's two bands of 8 rows and B's two of 8 columns, each in the order of k. Bit 0 of a word's index picks one
        /// of two neighbouring columns, bit 1 the band of B and bit 2 that of A.
        Mma(Wmma),
    }

    /// The elements of the factors. Sums are singles or words.
    pub(crate) enum Wmma {
        F16,
        Bf16,
        /// Eight-bit floats, each side E5M2 or else E4M3.
        Tiny { a_is_e5m2: bool, b_is_e5m2: bool },
        Bytes { a_signed: bool, b_signed: bool },
        Nibbles { a_signed: bool, b_signed: bool },
    }

    pub(crate) enum Barrier {
        Wait,
        /// Waits for the whole block, which has written nothing but shared memory.
        SharedOnly,
        Arrive,
        /// Waits, and gives the number of threads where the condition holds.
        Count,
    }

    /// The library routines behind the correctly rounded operations.
    pub(crate) enum Routine { Divide, Reciprocal, Sqrt }

    /// An entry point of the device helpers, `redden_` and its name in snake case.
    pub(crate) enum Helper {
        Malloc,
        Free,
        Printf,
        Assert,
        Raise,
        ClaimSlots,
        ReleaseSlots,
        SurfaceAddress,
        TextureSample,
        TextureCheckGradients,
        TextureGather,
        TextureFetch,
        TextureSize,
    }

    pub(crate) enum Op {
        Const(u64),
        /// What a register holds before it is written.
        Undefined,
        /// What a variable holds where nothing will read it. Unlike `Undefined`, it costs no instruction or register.
        Dead,
        Special(Special),
        /// The parameter bytes at this offset.
        Parameter(u32),

        Phi,
        Read(Variable),
        /// (value)
        Write(Variable),

        Int(IntOp),
        IntUnary(IntUnary),
        Compare(Relation),
        /// (condition, then, otherwise)
        Select,
        ZeroExtend,
        SignExtend,
        /// The low bits.
        Truncate,
        /// The high word of 64 bits.
        High,
        /// (low, high)
        Pair,
        /// (high, low, amount): the high word of the pair shifted left, modulo 32.
        FunnelLeft,
        /// (high, low, amount): the low word of the pair shifted right, modulo 32.
        FunnelRight,
        /// (low, high, selector): a nibble picks each byte from the pair, and its top bit spreads that byte's sign.
        Permute,
        /// (a, b, c): the sum of `c` and the products of the four bytes of `a` and `b`.
        Dot { a_signed: bool, b_signed: bool },
        /// (a, b, c): the sum of the single `c` and the products of the two halves of `a` and `b`, rounded as the GPU does.
        DotHalves,
        /// (x): in the low byte, the eight-bit float nearest to a single that is within its range.
        ToTiny { is_e5m2: bool },
        Gather,
        Word(u8),

        /// (a, b, c, carry, carry), until `passes::carries`: the sum of all five.
        AddWithCarries,
        /// (sum, a, b, c, carry, carry), until `passes::carries`: whether that sum carries out at least `count`,
        /// where the terms with a bit in `negated` count as their complement and one.
        Carry { count: u8, negated: u8 },
        /// (a, b, lower), until `passes::carries`: `lower` if the words are equal, and otherwise their comparison.
        CompareHigh(Relation),
        /// (value, low): as [`Op::High`], and a promise that `low` is the low word, by which a pair finds `value`.
        HighBeside,

        /// Until `passes::nans`, a single or half NaN that this or a conversion gives is NVIDIA's. After it, any.
        Float(FloatOp, FloatMode),
        /// (a, b) or (a, b, c), until `passes::underflow`: a product or FMA of singles, with NVIDIA's flush of its result.
        FlushedProduct(FloatMode),
        /// (singles): the least of their magnitudes, NaNs apart. A denormal may count as zero.
        LeastMagnitude,
        FloatCompare(Outcomes, FloatMode),
        Negate(Format),
        Magnitude(Format),
        /// To the format of the result's width, rounding to nearest.
        FloatResize,
        /// The same, but a NaN becomes the one that NVIDIA's arithmetic gives.
        CanonicalNan(Format),
        /// Until `passes::nans`: the same, for a use whose result is discarded if this is a NaN.
        AnyNan,
        /// Towards zero, saturating; NaN gives 0.
        FloatToInt { signed: bool },
        /// To nearest.
        IntToFloat { signed: bool },
        Approximate(Approximation),
        /// An approximation that starts an iteration which needs more of it than the target promises.
        Seed(Approximation),
        /// (up, nearest), until `passes::division`: an integer converted upwards, and what might do instead.
        RoundedUp,
        /// Marks the entry of a routine's slow path, until `passes::division`.
        SlowPath(Routine),
        /// (a, b), until `passes::division`: whether `a / b` needs the slow path. True is always right.
        CheckDivide,

        /// (offset) in a constant bank, for the instruction `at` an offset in `function`, until `passes::banks`.
        LoadBank { bank: u8, function: u32, at: u32 },
        /// (enabled, address)
        Load(Space, Order),
        /// (enabled, address, value)
        Store(Space, Order),
        /// (address, value): the old value.
        Atomic(AtomicOp, Space, Scope),
        /// (address, expected, new): the old value.
        CompareSwap(Space, Scope),
        Fence(Fence, Scope),
        /// (address), until `passes::generic`: the target's own generic address for one of SASS's.
        Flat,
        /// (value): the same, of which LLVM knows nothing.
        Opaque,
        /// (condition): true if it is, which is seldom, and perhaps otherwise, so that a whole wave can go one way.
        Rarely,
        /// (words): LLVM must have computed them by here.
        Demand,
        /// (value), until `passes::stack`: the stack pointer's new value, where its depth has no stated bound.
        StackPointer,

        /// With `syncs`, the live members must all come to this, or to another of its kind. Without, it is for
        /// those of them that are active.
        Collective { kind: Collective, syncs: bool },
        /// Lanes that parted run together again from here. LLVM may neither copy nor bypass it.
        Anchor,
        /// What LLVM moved out of the innermost loop around this would take more registers than it is worth.
        NoHoisting,
        /// Other lanes may run here, and this one may be waiting for them.
        Yield,
        Sleep,
        Clock,
        /// Nanoseconds.
        Time,
        Call(Helper),
        /// What cannot be translated, by its place in the lifter's list. It is an error only if reachable.
        Refuse(u32),
    }
}

pub(crate) const ZERO_BYTES: u64 = 1024;

/// Keeps the lanes' accesses to memory on their own side. It costs no instruction.
pub(crate) const WARP_FENCE: Op = Op::Fence(Fence::AcquireRelease, Scope::Warp);

/// The shuffle that tells a lane where its row of a tile lies. The tile's rows have 16 bytes, and are aligned so.
pub(crate) const ROW_ADDRESS: Collective = Collective::Shuffle(4);

impl Outcomes {
    pub const EQUAL: u8 = 1;
    pub const GREATER: u8 = 2;
    pub const LESS: u8 = 4;
    pub const UNORDERED: u8 = 8;
}

impl IntOp {
    pub fn commutes(self) -> bool {
        !matches!(self, Self::Sub | Self::Shl | Self::Lshr | Self::Ashr)
    }
}

impl FloatOp {
    pub fn product_of(operands: usize) -> Self {
        if operands == 2 { Self::Mul } else { Self::Fma }
    }
}

impl Relation {
    pub fn unsigned(self) -> Self {
        match self {
            Self::Slt => Self::Ult,
            Self::Sle => Self::Ule,
            Self::Sgt => Self::Ugt,
            Self::Sge => Self::Uge,
            unsigned => unsigned,
        }
    }

    /// The relation that holds with the operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
        }
    }
}

impl Format {
    pub fn of(ty: super::Type) -> Self {
        match ty.bits() {
            16 => Self::F16,
            32 => Self::F32,
            _ => Self::F64,
        }
    }

    pub fn sign(self) -> u64 {
        match self {
            Self::F16 => 0x8000,
            Self::F16x2 => 0x8000_8000,
            Self::F32 => 0x8000_0000,
            Self::F64 => 1 << 63,
        }
    }

    /// The bits of infinity, which are also those of the exponent.
    pub fn infinity(self) -> u64 {
        match self {
            Self::F16 => 0x7c00,
            Self::F16x2 => 0x7c00_7c00,
            Self::F32 => 0x7f80_0000,
            Self::F64 => 0x7ff << 52,
        }
    }

    pub fn one(self) -> u64 {
        (self.infinity() >> 1) & self.infinity()
    }

    pub fn nearest(self) -> FloatMode {
        FloatMode { format: self, rounding: Rounding::Nearest, flush: false }
    }
}

impl Op {
    /// A leaf has no arguments and no block: it is available everywhere.
    pub fn is_leaf(self) -> bool {
        matches!(self, Self::Const(_) | Self::Undefined | Self::Dead | Self::Special(_) | Self::Parameter(_))
    }

    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Load(_, order) => matches!(order, Order::Relaxed(_)),
            Self::Collective { kind, syncs } => syncs || matches!(kind, Collective::Barrier(_)),
            _ => matches!(
                self,
                Self::Write(_)
                    | Self::SlowPath(_)
                    | Self::StackPointer
                    | Self::Store(..)
                    | Self::Atomic(..)
                    | Self::CompareSwap(..)
                    | Self::Fence(..)
                    | Self::Demand
                    | Self::Anchor
                    | Self::NoHoisting
                    | Self::Yield
                    | Self::Sleep
                    | Self::Call(_)
                    | Self::Refuse(_)
            ),
        }
    }

    /// Whether the result follows from the arguments alone, wherever it is computed.
    pub fn is_pure(self) -> bool {
        match self {
            Self::Load(space, _) => matches!(space, Space::Constant | Space::Parameter),
            Self::Phi | Self::Read(_) | Self::Collective { .. } | Self::Clock | Self::Time => false,
            _ => !self.has_effect(),
        }
    }

    /// The space of a memory access.
    pub fn space(self) -> Option<Space> {
        match self {
            Self::Load(space, _)
            | Self::Store(space, _)
            | Self::Atomic(_, space, _)
            | Self::CompareSwap(space, _) => Some(space),
            _ => None,
        }
    }

    /// The same access in another space.
    pub fn in_space(mut self, other: Space) -> Self {
        if let Self::Load(space, _)
        | Self::Store(space, _)
        | Self::Atomic(_, space, _)
        | Self::CompareSwap(space, _) = &mut self
        {
            *space = other;
        }
        self
    }

    /// Which argument of a memory access is its address.
    pub fn address_index(self) -> usize {
        matches!(self, Self::Load(..) | Self::Store(..)).into()
    }
}
