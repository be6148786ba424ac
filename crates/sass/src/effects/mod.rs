//! What each instruction reads and writes, and what that says of the types of those words.
//!
//! Nothing here computes a result, and neither engine uses it. Predicates are left out, as are reads that say nothing of
//! a type, such as those of a barrier's number.

mod roles;

pub use roles::Roles;

use crate::op::*;
use crate::{Address, ConstRef, Pred, PredSrc, Reg, Src, Value};

/// Somewhere that one word lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Reg),
    Constant(ConstRef),
    /// A word at a fixed offset from the stack pointer.
    Stack(i32),
    /// All of shared memory, and the stack where it is indexed.
    Scratch,
    /// This word of what the instruction reads from, or writes to, global memory.
    Global(u8),
}

/// How a result depends on a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Copy,
    /// Some of its bits are kept, as when a sign is set or two halves are packed.
    Bits,
    /// It is added unscaled, so it may be the base of an address.
    Addend,
    Operand,
}

#[derive(Debug, Default)]
pub struct Effects {
    /// From, to, and how.
    pub links: Vec<(Place, Place, Link)>,
    pub uses: Vec<(Place, Roles)>,
    /// What is written, and the float format that the instruction itself gives it.
    pub results: Vec<(Place, Roles)>,
}

/// The registers that an instruction writes.
pub fn written_registers(op: &Op) -> impl Iterator<Item = Reg> + use<> {
    let places = Effects::of(op).results.into_iter();
    places.filter_map(|(place, _)| if let Place::Register(reg) = place { Some(reg) } else { None })
}

const STACK_POINTER: Reg = Reg::R(1);
const LONG: &[Roles] = &[Roles::LOWER, Roles::UPPER];
const PAIR: &[Roles] = &[Roles::F64_LOW, Roles::F64_HIGH];

fn word(src: impl Into<Src>, index: u8) -> Place {
    match src.into().value {
        Value::Reg(reg) => Place::Register(reg.plus(index)),
        Value::Const(at) => {
            Place::Constant(ConstRef { offset: at.offset.wrapping_add(4 * i32::from(index)), ..at })
        }
        Value::Imm(_) | Value::Address(..) => Place::Register(Reg::Zero),
    }
}

fn width_words(width: Width) -> u8 {
    match width {
        Width::W32 => 1,
        Width::W64 => 2,
    }
}

fn size_words(size: Size) -> u8 {
    size.bytes().div_ceil(4) as u8
}

fn type_words(ty: IntType) -> u8 {
    ty.bits().div_ceil(32) as u8
}

fn halves(ty: IntType) -> &'static [Roles] {
    &LONG[..type_words(ty).into()]
}

fn precision(precision: Precision) -> &'static [Roles] {
    match precision {
        Precision::Single => &[Roles::F32],
        Precision::Double => PAIR,
    }
}

fn float_type(ty: FloatType) -> &'static [Roles] {
    match ty {
        FloatType::F16 => &[Roles::F16],
        FloatType::Bf16 => &[Roles::BF16],
        FloatType::F32 => &[Roles::F32],
        FloatType::F64 => PAIR,
    }
}

fn half_type(ty: HalfType) -> &'static [Roles] {
    match ty {
        HalfType::F16 => &[Roles::F16],
        HalfType::Bf16 => &[Roles::BF16],
    }
}

fn packed_type(ty: PackedType) -> &'static [Roles] {
    match ty {
        PackedType::F32 | PackedType::Tf32 => &[Roles::F32],
        PackedType::F16 => &[Roles::F16],
        PackedType::Bf16 => &[Roles::BF16],
        PackedType::E4m3 | PackedType::E5m2 => &[Roles::NONE],
    }
}

fn atomic_type(ty: AtomicType) -> &'static [Roles] {
    match ty {
        AtomicType::U32 | AtomicType::S32 => &[Roles::NONE],
        AtomicType::U64 | AtomicType::S64 => &[Roles::NONE; 2],
        AtomicType::B128 => &[Roles::NONE; 4],
        AtomicType::F32 => &[Roles::F32],
        AtomicType::F64 => PAIR,
        AtomicType::F16x2 => &[Roles::F16],
        AtomicType::Bf16x2 => &[Roles::BF16],
        AtomicType::F32Vector { words } => &[Roles::F32; 4][..words.min(4).into()],
        AtomicType::F16Vector { words } => &[Roles::F16; 4][..words.min(4).into()],
        AtomicType::Bf16Vector { words } => &[Roles::BF16; 4][..words.min(4).into()],
    }
}

/// The roles of the registers that hold a lane's share of a matrix.
fn fragment(element: Element, rows: impl Into<usize>, columns: impl Into<usize>) -> Vec<Roles> {
    let (bits, roles): (usize, &[Roles]) = match element {
        Element::F16 => (16, &[Roles::F16]),
        Element::Bf16 => (16, &[Roles::BF16]),
        Element::Tf32 | Element::F32 => (32, &[Roles::F32]),
        Element::F64 => (64, PAIR),
        Element::BitAnd | Element::BitXor => (1, &[Roles::NONE]),
        Element::U4 | Element::S4 => (4, &[Roles::NONE]),
        Element::E4m3 | Element::E5m2 | Element::U8 | Element::S8 => (8, &[Roles::NONE]),
        Element::S32 => (32, &[Roles::NONE]),
    };
    let registers = rows.into() * columns.into() * bits / (32 * 32);
    roles.iter().copied().cycle().take(registers).collect()
}

impl Effects {
    pub fn of(op: &Op) -> Self {
        let mut effects = Self::default();
        match op {
            Op::Integer(op) => effects.integer(op),
            Op::Predicate(op) => effects.predicate(op),
            Op::Float(op) => effects.float(op),
            Op::Half(op) => effects.half(op),
            Op::Convert(op) => effects.convert(op),
            Op::Memory(op) => effects.memory(op),
            Op::Atomic(op) => effects.atomic(op),
            Op::Warp(op) => effects.warp(op),
            Op::Control(op) => effects.control(op),
            Op::Texture(op) => effects.texture(op),
            Op::Matrix(op) => effects.matrix(op),
        }
        effects
    }

    fn link(&mut self, from: Place, to: Place, link: Link) {
        self.links.push((from, to, link));
        self.results.push((to, Roles::NONE));
    }

    /// Each word of `dst` comes from the same word of every source.
    fn wide(&mut self, dst: Reg, srcs: &[Src], words: u8, link: Link) {
        for index in 0..words {
            srcs.iter().for_each(|&src| self.link(word(src, index), word(dst, index), link));
        }
    }

    fn operands(&mut self, dst: Reg, srcs: &[Src]) {
        self.wide(dst, srcs, 1, Link::Operand);
    }

    fn reads(&mut self, srcs: &[Src], roles: &[Roles]) {
        for &src in srcs {
            self.uses.extend((0..).zip(roles).map(|(index, &role)| (word(src, index), role)));
        }
    }

    fn writes(&mut self, dst: Reg, roles: &[Roles]) {
        self.results.extend((0..).zip(roles).map(|(index, &role)| (word(dst, index), role)));
    }

    fn arithmetic(&mut self, dst: Reg, srcs: &[Src], roles: &[Roles]) {
        self.reads(srcs, roles);
        self.writes(dst, roles);
    }

    fn clobbers(&mut self, dst: Reg, words: u8) {
        self.writes(dst, &vec![Roles::NONE; words.into()]);
    }

    fn integer(&mut self, op: &IntegerOp) {
        use IntegerOp::*;
        match *op {
            Move { dst, src, width } => self.wide(dst, &[src], width_words(width), Link::Copy),
            ReadSpecial { dst, width, .. } => self.clobbers(dst, width_words(width)),
            Select { dst, a, b, width, .. } => self.wide(dst, &[a, b], width_words(width), Link::Copy),
            Add { dst, srcs, width, carry_in, carry_out } => {
                match width {
                    Width::W64 => self.reads(&srcs, LONG),
                    Width::W32 if carry_in != [PredSrc::FALSE; 2] => self.reads(&srcs, &[Roles::UPPER]),
                    Width::W32 if carry_out != [Pred::True; 2] => self.reads(&srcs, &[Roles::LOWER]),
                    Width::W32 => {}
                }
                for src in srcs {
                    let link = if src.neg || src.not { Link::Operand } else { Link::Addend };
                    self.wide(dst, &[src], width_words(width), link);
                }
            }
            MulAdd { dst, a, b, c, part, .. } => {
                let by_one = |other: Src| part == MulPart::Low && other.value == Value::Imm(1);
                self.wide(dst, &[a], 1, if by_one(b) { Link::Addend } else { Link::Operand });
                self.wide(dst, &[b], 1, if by_one(a) { Link::Addend } else { Link::Operand });
                match part {
                    MulPart::Low => self.wide(dst, &[c], 1, Link::Addend),
                    MulPart::High => self.operands(dst, &[c]),
                    MulPart::Wide => {
                        self.wide(dst, &[c], 2, Link::Addend);
                        self.reads(&[a, b], &[Roles::LOWER]);
                        self.reads(&[c], LONG);
                    }
                }
            }
            ShiftAdd { dst, a, b, part, .. } => {
                self.operands(dst, &[a]);
                self.wide(dst, &[b], 1, Link::Addend);
                if let LeaPart::High { upper } = part {
                    self.operands(dst, &[upper]);
                }
            }
            MinMax { dst, a, b, c, lanes, .. } => {
                let srcs = [a, b, c.unwrap_or(Src::ZERO)];
                self.wide(dst, &srcs, type_words(lanes), Link::Operand);
                self.reads(&srcs, &[Roles::COMPARED]);
            }
            MinMaxPicks { dst, a, b, .. } => self.operands(dst, &[a, b]),
            Logic { dst, srcs, .. } => self.wide(dst, &srcs, 1, Link::Bits),
            Permute { dst, a, selector, b, .. } => {
                self.wide(dst, &[a, b], 1, Link::Bits);
                self.operands(dst, &[selector]);
            }
            AddMinMax { dst, a, b, c, .. }
            | AbsDiff { dst, a, b, c, .. }
            | Dot { dst, a, b, c, .. }
            | Shift { dst, low: a, amount: b, high: c, .. } => self.operands(dst, &[a, b, c]),
            PackedAdd { dst, a, b, .. }
            | BitMask { dst, position: a, count: b, .. }
            | Extend { dst, src: a, bits: b, .. } => self.operands(dst, &[a, b]),
            Abs { dst, src }
            | BitReverse { dst, src }
            | PopCount { dst, src }
            | FindLeadingOne { dst, src, .. } => self.operands(dst, &[src]),
        }
    }

    fn predicate(&mut self, op: &PredicateOp) {
        match *op {
            PredicateOp::Compare { a, b, ty, lower, .. } => {
                self.reads(&[a, b], if lower.is_some() { &[Roles::UPPER] } else { halves(ty) });
                self.reads(&[a, b], &vec![Roles::COMPARED; type_words(ty).into()]);
            }
            PredicateOp::Pack { dst, base, .. } => self.operands(dst, &[base]),
            PredicateOp::Unpack { src, .. } => self.reads(&[src], &[Roles::INTEGER]),
            PredicateOp::Logic { .. } => {}
        }
    }

    fn float(&mut self, op: &FloatOp) {
        use FloatOp::*;
        match *op {
            Add { dst, a, b, mode } | Mul { dst, a, b, mode, .. } => {
                self.arithmetic(dst, &[a, b], precision(mode.precision));
            }
            Fma { dst, a, b, c, mode } => self.arithmetic(dst, &[a, b, c], precision(mode.precision)),
            MinMax { dst, a, b, c, .. } => self.arithmetic(dst, &[a, b, c.unwrap_or(a)], &[Roles::F32]),
            Select { dst, a, b, .. } => self.wide(dst, &[a, b], 1, Link::Copy),
            Compare { a, b, precision: of, .. } => self.reads(&[a, b], precision(of)),
            Set { dst, a, b, .. } | MinMaxXorSign { dst, a, b, .. } => {
                self.arithmetic(dst, &[a, b], &[Roles::F32])
            }
            PickDouble { a, b, .. } => self.reads(&[a, b], PAIR),
            Approximate { dst, src, function } => {
                let high =
                    matches!(function, Approximation::ReciprocalHigh | Approximation::ReciprocalSqrtHigh);
                self.arithmetic(dst, &[src], &[if high { Roles::F64_HIGH } else { Roles::F32 }]);
            }
            CheckDivide { a, b, .. } => self.reads(&[a, b], &[Roles::F32]),
        }
    }

    fn half(&mut self, op: &HalfOp) {
        use HalfOp::*;
        match *op {
            Add { dst, a, b, mode: HalfMode { ty, .. } }
            | Mul { dst, a, b, mode: HalfMode { ty, .. } }
            | Set { dst, a, b, ty, .. } => self.arithmetic(dst, &[a.src, b.src], half_type(ty)),
            AddToSingle { dst, a, b, mode } => {
                self.reads(&[a.src, b.src], half_type(mode.ty));
                self.writes(dst, &[Roles::F32]);
            }
            Fma { dst, a, b, c, mode } => self.arithmetic(dst, &[a.src, b.src, c.src], half_type(mode.ty)),
            MinMax { dst, a, b, c, ty, .. } => {
                self.arithmetic(dst, &[a.src, b.src, c.unwrap_or(a).src], half_type(ty));
            }
            Compare { a, b, ty, .. } => self.reads(&[a.src, b.src], half_type(ty)),
            Approximate { dst, src, ty, .. } => self.arithmetic(dst, &[src.src], half_type(ty)),
        }
    }

    fn convert(&mut self, op: &ConvertOp) {
        use ConvertOp::*;
        match *op {
            FloatToFloat { dst, src, from, to, .. } => {
                self.reads(&[src], float_type(from));
                self.writes(dst, float_type(to));
            }
            Round { dst, src, ty, .. } => self.arithmetic(dst, &[src], float_type(ty)),
            FloatToInt { dst, src, from, to, .. } => {
                self.reads(&[src], float_type(from));
                self.clobbers(dst, type_words(to));
            }
            IntToFloat { dst, src, from, to, .. } => {
                self.reads(&[src], &vec![Roles::INTEGER; type_words(from).into()]);
                self.reads(&[src], halves(from));
                self.writes(dst, float_type(to));
            }
            Saturate { dst, src, .. } => self.operands(dst, &[src]),
            SaturatePack { dst, high, low, rest, .. } => self.operands(dst, &[high, low, rest]),
            FloatToBytes { dst, high, low, rest, .. } => {
                self.reads(&[high, low], &[Roles::F32]);
                self.operands(dst, &[rest]);
            }
            Pack { dst, input, from, to, .. } => {
                match input {
                    PackInput::Two { high, low } => self.reads(&[high, low], packed_type(from)),
                    PackInput::One(src) | PackInput::Packed { src, .. } => {
                        self.reads(&[src], packed_type(from));
                    }
                }
                self.writes(dst, packed_type(to));
            }
        }
    }

    /// Notes the use of an address, and gives the places that one word of the access may touch.
    fn access(&mut self, address: Address, space: Space, index: u8) -> Vec<Place> {
        let Address { base, uniform, wide_base, offset, .. } = address;
        if let Space::Global | Space::Generic = space {
            let pointer = &[Roles::POINTER_LOW, Roles::POINTER_HIGH];
            self.reads(&[base.into()], if wide_base { pointer } else { &[Roles::INDEX] });
            self.reads(&[uniform.into()], pointer);
        } else {
            self.reads(&[base.into(), uniform.into()], &[Roles::INDEX]);
        }
        match space {
            Space::Global => vec![Place::Global(index)],
            Space::Generic => vec![Place::Global(index), Place::Scratch],
            Space::Local if base == STACK_POINTER => vec![Place::Stack(offset / 4 + i32::from(index))],
            Space::Local | Space::Shared => vec![Place::Scratch],
        }
    }

    fn load(&mut self, dsts: impl IntoIterator<Item = Reg>, address: Address, space: Space) {
        for (index, dst) in (0..).zip(dsts) {
            for place in self.access(address, space, index) {
                self.link(place, Place::Register(dst), Link::Copy);
            }
        }
    }

    fn store(&mut self, srcs: impl IntoIterator<Item = Place>, address: Address, space: Space) {
        for (index, src) in (0..).zip(srcs) {
            for place in self.access(address, space, index) {
                self.link(src, place, Link::Copy);
            }
        }
    }

    fn memory(&mut self, op: &MemoryOp) {
        use MemoryOp::*;
        match *op {
            Load { dst, address, space, size, .. } => self.load(run(dst, size_words(size)), address, space),
            Store { src, address, space, size, .. } => {
                self.store(run(src, size_words(size)).map(Place::Register), address, space);
            }
            Load256 { dsts, address, .. } => {
                self.load(dsts.into_iter().flat_map(|dst| run(dst, 4)), address, Space::Global);
            }
            Store256 { srcs, address, .. } => {
                let srcs = srcs.into_iter().flat_map(|src| run(src, 4));
                self.store(srcs.map(Place::Register), address, Space::Global);
            }
            LoadConstant { dst, from, size } => {
                self.reads(&[from.index.into()], &[Roles::INDEX]);
                self.wide(dst, &[Src::plain(Value::Const(from))], size_words(size), Link::Copy);
            }
            InSpace { .. } => {}
            AsyncCopy { shared, global, size, .. } => {
                self.access(global, Space::Global, 0);
                self.store((0..size_words(size)).map(Place::Global), shared, Space::Shared);
            }
            Fence { .. } | Invalidate | Hint => {}
        }
    }

    fn exchange(&mut self, dst: Reg, data: Src, address: Address, ty: AtomicType, space: Space) {
        let roles = atomic_type(ty);
        self.load(run(dst, roles.len() as u8), address, space);
        self.store((0..roles.len() as u8).map(|index| word(data, index)), address, space);
        self.reads(&[data], roles);
        for (index, &role) in (0..).zip(roles) {
            for place in self.access(address, space, index) {
                self.uses.push((place, role));
                self.results.push((place, role));
            }
        }
    }

    fn atomic(&mut self, op: &AtomicOp) {
        use AtomicOp::*;
        match *op {
            Update { dst, address, data, ty, space, .. } => self.exchange(dst, data, address, ty, space),
            CompareSwap { dst, address, new, ty, space, .. } => {
                self.exchange(dst, new.into(), address, ty, space);
            }
            CompareStore { dst, address, new, ty, space, .. } => {
                self.exchange(Reg::Zero, new.into(), address, ty, space);
                self.clobbers(dst, 1);
            }
            Arrive { dst, .. } | BarrierArrive { dst, .. } | BarrierArriveTogether { dst, .. } => {
                self.clobbers(dst, 2)
            }
            BarrierTest { .. } | ArriveAfterCopies { .. } => {}
        }
    }

    fn warp(&mut self, op: &WarpOp) {
        use WarpOp::*;
        match *op {
            Shuffle { dst, src, lane, .. } => {
                self.wide(dst, &[src], 1, Link::Copy);
                self.reads(&[lane], &[Roles::INTEGER]);
            }
            ToUniform { dst, src, .. } => self.wide(dst, &[src], 1, Link::Copy),
            Reduce { dst, src, .. } => self.operands(dst, &[src]),
            MatchAny { dst, src, .. } | MatchAll { dst, src, .. } => {
                self.reads(&[src.into()], &[Roles::COMPARED]);
                self.clobbers(dst, 1);
            }
            Vote { ballot: dst, .. } | Elect { lane: dst, .. } => self.clobbers(dst, 1),
        }
    }

    fn control(&mut self, op: &ControlOp) {
        match *op {
            ControlOp::CodeAddress { dst, .. } => self.clobbers(dst, 2),
            ControlOp::SaveConvergence { dst, .. } | ControlOp::BarrierResult { count: dst, .. } => {
                self.clobbers(dst, 1);
            }
            // The others write no register, and read none that an input decides the type of.
            _ => {}
        }
    }

    fn texel(&mut self, at: Texel, coordinates: Roles) {
        self.reads(&[at.handle], &[Roles::IMAGE]);
        self.reads(&at.coordinates.map(Src::from), &[coordinates]);
    }

    fn texture(&mut self, op: &TextureOp) {
        use TextureOp::*;
        match *op {
            Sample { dsts, at, .. } | Gather { dsts, at, .. } => {
                self.texel(at, Roles::F32);
                dsts.into_iter().for_each(|dst| self.writes(dst, &[Roles::F32]));
            }
            Fetch { dsts, at, .. } => {
                self.texel(at, Roles::INDEX);
                dsts.into_iter().for_each(|dst| self.clobbers(dst, 1));
            }
            Dimensions { dsts, handle, .. } => {
                self.reads(&[handle], &[Roles::IMAGE]);
                dsts.into_iter().for_each(|dst| self.clobbers(dst, 1));
            }
            SurfaceLoad { dst, at, size, .. } => {
                self.texel(at, Roles::INDEX);
                self.clobbers(dst, size_words(size));
            }
            SurfaceStore { src, at, size, .. } => {
                self.texel(at, Roles::INDEX);
                for index in 0..size_words(size) {
                    self.link(word(src, index), Place::Global(index), Link::Copy);
                }
            }
        }
    }

    fn matrix(&mut self, op: &MatrixOp) {
        match *op {
            MatrixOp::MulAdd {
                dst, a, b, c, shape: Shape { m, n, k }, a_type, b_type, accumulator, ..
            } => {
                self.reads(&[a.into()], &fragment(a_type, m, k));
                self.reads(&[b.into()], &fragment(b_type, k, n));
                self.arithmetic(dst, &[c.into()], &fragment(accumulator, m, n));
            }
            MatrixOp::Load { dst, address, count, .. } => self.load(run(dst, count), address, Space::Shared),
            MatrixOp::Store { src, address, count, .. } => {
                self.store(run(src, count).map(Place::Register), address, Space::Shared);
            }
            MatrixOp::WidenNibbles { dst, src } => self.wide(dst, &[src.into()], 2, Link::Copy),
            MatrixOp::Transpose { dst, src } => self.wide(dst, &[src.into()], 1, Link::Copy),
        }
    }
}

fn run(first: Reg, words: u8) -> impl Iterator<Item = Reg> {
    (0..words).map(move |index| first.plus(index))
}
