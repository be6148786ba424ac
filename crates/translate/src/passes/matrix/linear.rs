//! Words whose every bit is an exclusive or of bits of the thread's number. Layouts are such, and so are swizzled addresses.

use crate::ir::{Function, IntOp, Op, Relation, Special, Type, ValueId};

pub(super) const LANE_BITS: usize = 5;
const THREAD_BITS: usize = 10;
const LANE: u32 = (1 << LANE_BITS) - 1;

/// The constant, exclusive-ored with the column of each bit that is set in the thread's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    pub columns: [u32; THREAD_BITS],
    pub constant: u32,
}

impl Linear {
    pub fn constant(constant: u32) -> Self {
        Self { columns: [0; THREAD_BITS], constant }
    }

    /// The low bits of the thread's number.
    pub fn thread(bits: usize) -> Self {
        Self { columns: std::array::from_fn(|bit| u32::from(bit < bits) << bit), constant: 0 }
    }

    /// The bits in which threads may differ.
    pub fn varying(self) -> u32 {
        self.columns.iter().fold(0, |all, column| all | column)
    }

    fn possible(self) -> u32 {
        self.varying() | self.constant
    }

    pub fn is_of_lane_alone(self) -> bool {
        self.columns[LANE_BITS..].iter().all(|&column| column == 0)
    }

    /// `change` must be linear itself, as shifts and masks are.
    pub fn map(self, change: impl Fn(u32) -> u32) -> Self {
        Self { columns: self.columns.map(&change), constant: change(self.constant) }
    }

    pub fn xor(self, other: Self) -> Self {
        let columns = std::array::from_fn(|bit| self.columns[bit] ^ other.columns[bit]);
        Self { columns, constant: self.constant ^ other.constant }
    }

    pub fn bit(self, position: usize) -> Self {
        self.map(|word| word >> position & 1)
    }

    /// For each thread, the value in another lane of its warp, which the low bits of `lane` give.
    pub fn at(self, lane: Self) -> Self {
        let of_lane =
            |bits: u32| (0..LANE_BITS).fold(0, |all, bit| all ^ ((bits >> bit & 1) * self.columns[bit]));
        let mut of_warp = self;
        of_warp.columns[..LANE_BITS].fill(0);
        of_warp.xor(lane.map(of_lane))
    }

    /// The form of each value that has one. `thread_bits` is that of [`super::warps::thread_bits`].
    pub fn of_values(
        function: &Function,
        order: &[ValueId],
        thread_bits: Option<usize>,
    ) -> Vec<Option<Self>> {
        let of_leaf = |op| match op {
            Op::Const(bits) => Some(Self::constant(bits as u32)),
            Op::Special(Special::LaneId) => Some(Self::thread(LANE_BITS)),
            Op::Special(Special::ThreadId(0)) => thread_bits.map(Self::thread),
            _ => None,
        };
        let fits = |ty| matches!(ty, Type::I1 | Type::I32);
        let mut forms =
            Vec::from_iter(function.values.iter().map(|inst| of_leaf(inst.op).filter(|_| fits(inst.ty))));
        for &value in order.iter().filter(|&&value| fits(function[value].ty)) {
            let args: Option<Vec<_>> = function[value].args.iter().map(|arg| forms[arg.index()]).collect();
            let ones = function[value].ty.ones() as u32;
            let form = args.and_then(|args| Self::of_result(function[value].op, &args));
            forms[value.index()] = form.map(|form| form.map(|word| word & ones));
        }
        forms
    }

    fn of_result(op: Op, args: &[Self]) -> Option<Self> {
        let known = |form: Self| (form.varying() == 0).then_some(form.constant);
        Some(match (op, args) {
            (Op::Int(IntOp::Xor), &[x, y]) => x.xor(y),
            (Op::Int(IntOp::Add | IntOp::Or), &[x, y]) if x.possible() & y.possible() == 0 => x.xor(y),
            (Op::Int(op), &[x, y]) => {
                let n = known(y)?;
                match op {
                    IntOp::And => x.map(|word| word & n),
                    IntOp::Or => x.map(|word| word & !n).xor(y),
                    IntOp::Shl => x.map(|word| word.wrapping_shl(n)),
                    IntOp::Lshr => x.map(|word| word.wrapping_shr(n)),
                    IntOp::Ashr => x.map(|word| word.cast_signed().wrapping_shr(n).cast_unsigned()),
                    _ => return None,
                }
            }
            (Op::Compare(relation @ (Relation::Eq | Relation::Ne)), &[x, y]) => {
                let difference =
                    Some(x.xor(y)).filter(|difference| difference.possible().is_power_of_two())?;
                difference
                    .map(|word| (word != 0).into())
                    .xor(Self::constant((relation == Relation::Eq).into()))
            }
            (Op::Select, &[condition, x, y]) => {
                let difference = known(x.xor(y))?;
                y.xor(condition.map(|bit| bit * difference))
            }
            (Op::ZeroExtend, &[x]) => x,
            _ => return None,
        })
    }
}

/// Of a pair of registers, what each lane takes: the low five bits name a lane, and the sixth is set for the second register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct View(Linear);

/// Where a bit of a [`View`] comes from.
#[derive(Clone, Copy)]
pub(super) enum Bit {
    Lane(usize),
    Fixed(u32),
}

impl View {
    pub fn new(bits: [Bit; LANE_BITS + 1]) -> Self {
        let mut form = Linear::constant(0);
        for (position, bit) in bits.into_iter().enumerate() {
            match bit {
                Bit::Lane(from) => form.columns[from] |= 1 << position,
                Bit::Fixed(value) => form.constant |= (value & 1) << position,
            }
        }
        Self(form)
    }

    pub fn join(lane: Linear, side: Linear) -> Self {
        Self(lane.map(|word| word & LANE).xor(side.map(|bit| bit << LANE_BITS)))
    }

    /// Each lane takes its own register.
    pub fn own(side: u32) -> Self {
        Self::join(Linear::thread(LANE_BITS), Linear::constant(side))
    }

    pub fn lane(self) -> Linear {
        self.0.map(|word| word & LANE)
    }

    pub fn side(self) -> Linear {
        self.0.bit(LANE_BITS)
    }

    /// The same words, out of a pair that has been turned, or out of one that has not if it was of a turned pair.
    pub fn turned(self) -> Self {
        let swap = |word: u32, low: usize, high: usize| {
            let differs = (word >> low ^ word >> high) & 1;
            word ^ (differs << low | differs << high)
        };
        Self(self.0.map(|word| swap(swap(word, 0, LANE_BITS), 1, 4)))
    }

    /// Whether the two halves of a wave take the same, which doubles the registers that hold a matrix.
    pub fn repeats(self) -> bool {
        self.0.columns[LANE_BITS - 1] == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(form: Linear, thread: u32) -> u32 {
        (0..THREAD_BITS).fold(form.constant, |all, bit| all ^ ((thread >> bit & 1) * form.columns[bit]))
    }

    #[test]
    fn a_form_at_another_lane_is_what_that_lane_computes() {
        let thread = Linear::thread(7);
        let address =
            thread.map(|word| word << 7).xor(thread.map(|word| (word & 7) << 4)).xor(Linear::constant(0x40));
        let lane = View::own(1).turned().lane();
        for thread in 0..128 {
            let giver = thread & !LANE | evaluate(lane, thread);
            assert_eq!(evaluate(address.at(lane), thread), giver << 7 ^ (giver & 7) << 4 ^ 0x40);
        }
    }

    #[test]
    fn a_sum_with_carries_is_not_linear() {
        let sum = |constant| {
            Linear::of_result(Op::Int(IntOp::Add), &[Linear::thread(5), Linear::constant(constant)])
        };
        assert!(sum(32).is_some() && sum(8).is_none());
    }
}
