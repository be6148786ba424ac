//! The registers that an instruction names.

use super::operation::Width;
use super::*;

/// The unit in which pending loads are tracked: half of a vector register, or a scalar register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot(u16);

impl Slot {
    /// Leaves room for register ranges that run past v255, which are refused later.
    const FIRST_SCALAR: u16 = 2 * 272;
    pub const COUNT: usize = Self::FIRST_SCALAR as usize + 160;

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn vgpr(self) -> Option<u32> {
        (self.0 < Self::FIRST_SCALAR).then_some(u32::from(self.0 / 2))
    }

    pub fn sgpr(self) -> Option<u8> {
        self.0.checked_sub(Self::FIRST_SCALAR).map(|number| number as u8)
    }
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.vgpr() {
            Some(number) => write!(f, "v{number}"),
            None => write!(f, "s{}", self.0 - Self::FIRST_SCALAR),
        }
    }
}

#[derive(Default)]
pub struct Slots(pub Vec<Slot>);

impl Slots {
    fn vgprs(&mut self, first: u8, count: usize, part: Part) {
        for low in (u16::from(first) * 2..).step_by(2).take(count) {
            self.0.extend((part != Part::High).then_some(Slot(low)));
            self.0.extend((part != Part::Low).then_some(Slot(low + 1)));
        }
    }

    fn vgpr(&mut self, number: u8) {
        self.vgprs(number, 1, Part::Whole);
    }

    fn sgprs(&mut self, first: u8, count: usize) {
        if first < sgpr::SCC {
            self.0.extend((Slot::FIRST_SCALAR + u16::from(first)..).take(count).map(Slot));
        }
    }

    fn origin(&mut self, origin: Origin) {
        match origin {
            Origin::Vgpr(number) => self.vgpr(number),
            Origin::Sgpr(number) => self.sgprs(number, 1),
            Origin::SgprPair(number) => self.sgprs(number, 2),
            Origin::Constant(_) => {}
        }
    }
}

#[derive(Default)]
pub struct Usage {
    pub reads: Slots,
    pub writes: Slots,
}

impl Usage {
    pub fn of(op: &Op) -> Self {
        let mut usage = Self::default();
        let Self { reads, writes } = &mut usage;
        match op {
            Op::Scalar(scalar) => {
                scalar.sources.iter().for_each(|&source| reads.origin(source));
                let is_word = matches!(
                    scalar.writes,
                    ScalarWrite::Word | ScalarWrite::SaveExec | ScalarWrite::AlsoExec
                );
                writes.sgprs(scalar.target, if is_word { 1 } else { 2 });
            }
            Op::Vector(vector) => usage.vector(vector),
            Op::Pair(pair) => pair.iter().for_each(|vector| usage.vector(vector)),
            Op::CrossLane(cross) => usage.cross_lane(cross),
            Op::Matrix(matrix) => {
                matrix
                    .factors
                    .iter()
                    .for_each(|&first| reads.vgprs(first, matrix.factor_registers, Part::Whole));
                if let Origin::Vgpr(first) = matrix.addend {
                    reads.vgprs(first, matrix.sum_registers, matrix.part);
                }
                writes.vgprs(matrix.target, matrix.sum_registers, matrix.part);
            }
            Op::ScalarLoad(load) => {
                reads.origin(load.base);
                reads.origin(load.index);
                load.buffer.into_iter().for_each(|descriptor| reads.sgprs(descriptor, 4));
                writes.sgprs(load.target, load.words());
            }
            Op::Transfer(transfer) => usage.transfer(transfer),
            Op::System(system) => match *system {
                System::Get { target, .. } => writes.sgprs(target, 1),
                System::SetMode { value, .. } => reads.origin(value),
                System::GetPc { target } => writes.sgprs(target, 2),
                System::RealTime { target, wide } => writes.sgprs(target, 1 + usize::from(wide)),
                System::Relative { target, source, words, .. } => {
                    reads.origin(source);
                    writes.sgprs(target, words.into());
                }
                System::VectorNop | System::SwapHalves | System::ReleaseVgprs => {}
            },
            Op::Control(control) => match *control {
                Control::Branch { register, .. } => reads.sgprs(register, 1),
                Control::Call { link, .. } => writes.sgprs(link, 2),
                Control::Jump { address, link } => {
                    reads.origin(address);
                    writes.sgprs(link, 2);
                }
                Control::Interrupt => reads.sgprs(super::sgpr::M0, 1),
                Control::Barrier { .. } | Control::Sleep(_) | Control::Trap(_) | Control::End => {}
            },
            Op::Nop | Op::Wait(_) | Op::Invalidate(_) | Op::Invalid(_) => {}
        }
        usage
    }

    /// How many vector registers a wave needs for this instruction.
    pub fn vgprs_needed(&self) -> u32 {
        self.reads
            .0
            .iter()
            .chain(&self.writes.0)
            .filter_map(|slot| slot.vgpr())
            .max()
            .map_or(0, |last| last + 1)
    }

    fn vector(&mut self, vector: &Vector) {
        let rows = |width| if width == Width::Double { 2 } else { 1 };
        for source in &vector.sources[..vector.source_count.into()] {
            let part = match source.view {
                View::Plain if source.ty.width == Width::Half => Part::Low,
                View::High => Part::High,
                View::Halves(low, high) if low == high => Part::half(low),
                View::Widened(part) => part,
                View::Plain | View::Halves(..) | View::Field(..) => Part::Whole,
            };
            match source.origin {
                Origin::Vgpr(first) => self.reads.vgprs(first, rows(source.ty.width), part),
                scalar => self.reads.origin(scalar),
            }
        }
        vector.flag_source.into_iter().for_each(|source| self.reads.origin(source));
        if vector.placement.is_some_and(|placement| placement.rest == Rest::Kept) {
            self.reads.vgpr(vector.target);
        }
        if let Some(result) = vector.operation.result {
            self.writes.vgprs(vector.target, rows(result.width), vector.part);
        }
        self.writes.sgprs(vector.flag_target, 1);
    }

    fn cross_lane(&mut self, cross: &CrossLane) {
        let Self { reads, writes } = self;
        match *cross {
            CrossLane::Read { target, source, lane } => {
                reads.vgpr(source);
                lane.into_iter().for_each(|lane| reads.origin(lane));
                writes.sgprs(target, 1);
            }
            CrossLane::Write { target, value, lane } => {
                reads.origin(value);
                reads.origin(lane);
                writes.vgpr(target);
            }
            CrossLane::Permute16 { target, source, selectors, .. } => {
                reads.vgpr(source);
                match selectors {
                    Selectors::Shared(both) => both.into_iter().for_each(|selector| reads.origin(selector)),
                    Selectors::EachLane(number) => reads.vgpr(number),
                }
                writes.vgpr(target);
            }
            CrossLane::Relative { ref vector, .. } => self.vector(vector),
            CrossLane::Uniform { ref vector, target } => {
                reads.origin(vector.sources[0].origin);
                writes.sgprs(target, 1);
            }
            CrossLane::Swizzle { target, source, .. } => {
                reads.vgpr(source);
                writes.vgpr(target);
            }
            CrossLane::Permute { target, source, index, .. } => {
                reads.vgpr(source);
                reads.vgpr(index);
                writes.vgpr(target);
            }
        }
    }

    fn transfer(&mut self, transfer: &Transfer) {
        let Self { reads, writes } = self;
        match transfer.vector_address {
            VectorAddress::Word(number) => reads.vgpr(number),
            VectorAddress::Pair(first) => reads.vgprs(first, 2, Part::Whole),
            VectorAddress::Buffer(BufferAddress { descriptor, index, offset, .. }) => {
                index.into_iter().chain(offset).for_each(|number| reads.vgpr(number));
                reads.sgprs(descriptor, 4);
            }
            VectorAddress::Image(ImageAddress { descriptor, dimension, coordinates, sampling, .. }) => {
                coordinates[..dimension.coordinates()].iter().for_each(|&number| reads.vgpr(number));
                reads.sgprs(descriptor, 8);
                sampling.into_iter().for_each(|sampling| reads.sgprs(sampling.sampler, 4));
            }
            VectorAddress::None | VectorAddress::Lane => {}
        }
        reads.origin(transfer.scalar_address);
        let words = transfer.words();
        for piece in transfer.pieces() {
            match transfer.action {
                Action::Load { part, .. } => writes.vgprs(piece.register, words, part),
                Action::Store { part } => reads.vgprs(piece.register, words, part),
                Action::Atomic { kind, second_operand, target } => {
                    reads.vgprs(piece.register, words, Part::Whole);
                    if kind.takes_second_operand() {
                        reads.vgprs(second_operand, words, Part::Whole);
                    }
                    target.into_iter().for_each(|target| writes.vgprs(target, words, Part::Whole));
                }
            }
        }
    }
}
