//! A value together with its builder, so that lifting reads as arithmetic: `(a + b) >> 4 & 0xff`.

use super::{Builder, FloatMode, FloatOp, Format, IntOp, IntUnary, Op, Outcomes, Relation, Type, ValueId};
use std::ops;

#[derive(Clone, Copy)]
pub(crate) struct Value<'b> {
    pub id: ValueId,
    pub builder: &'b Builder,
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A second operand: a value, or a number that takes the type of the first.
pub(crate) trait Operand<'b>: Copy {
    fn like(self, first: Value<'b>) -> Value<'b>;
}

impl<'b> Operand<'b> for Value<'b> {
    fn like(self, _: Value<'b>) -> Value<'b> {
        self
    }
}

impl<'b> Operand<'b> for u64 {
    fn like(self, first: Value<'b>) -> Value<'b> {
        first.builder.constant(first.ty(), self)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<'b, T: Operand<'b>> ops::$trait<T> for Value<'b> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.int(IntOp::$op, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Lshr);

impl ops::Not for Value<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.int(IntOp::Xor, u64::MAX)
    }
}

impl ops::Neg for Value<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        0.like(self).int(IntOp::Sub, self)
    }
}

/// Looking at a value.
impl<'b> Value<'b> {
    pub fn op(self) -> Op {
        self.builder.function()[self.id].op
    }

    pub fn ty(self) -> Type {
        self.builder.function()[self.id].ty
    }

    pub fn arg(self, index: usize) -> Self {
        let id = self.builder.function()[self.id].args[index];
        self.builder.value(id)
    }

    /// The first arguments, if the operation is `op`.
    pub fn args_of<const N: usize>(self, op: Op) -> Option<[Self; N]> {
        (self.op() == op).then(|| std::array::from_fn(|index| self.arg(index)))
    }

    /// `x` and `n`, if this is `x op n` for a constant `n`.
    pub fn with_constant(self, op: IntOp) -> Option<(Self, u64)> {
        let [x, n] = self.args_of(Op::Int(op))?;
        Some((x, n.constant()?))
    }

    /// `x`, if this is `!x`.
    pub fn complemented(self) -> Option<Self> {
        self.with_constant(IntOp::Xor).filter(|&(_, n)| n == self.ty().ones()).map(|(x, _)| x)
    }

    pub fn constant(self) -> Option<u64> {
        self.builder.function().constant(self.id)
    }

    pub fn is(self, bits: u64) -> bool {
        self.constant() == Some(bits)
    }

    pub fn is_ones(self) -> bool {
        self.is(self.ty().ones())
    }
}

/// Integers.
impl<'b> Value<'b> {
    pub fn unary(self, op: Op, ty: Type) -> Self {
        self.builder.emit(op, ty, &[self])
    }

    pub fn int(self, op: IntOp, other: impl Operand<'b>) -> Self {
        self.builder.emit(Op::Int(op), self.ty(), &[self, other.like(self)])
    }

    pub fn int_unary(self, op: IntUnary) -> Self {
        self.unary(Op::IntUnary(op), self.ty())
    }

    pub fn ashr(self, amount: impl Operand<'b>) -> Self {
        self.int(IntOp::Ashr, amount)
    }

    pub fn umin(self, other: impl Operand<'b>) -> Self {
        self.int(IntOp::Umin, other)
    }

    pub fn clamp_signed(self, low: i64, high: i64) -> Self {
        self.int(IntOp::Smax, low as u64).int(IntOp::Smin, high as u64)
    }

    pub fn compare(self, relation: Relation, other: impl Operand<'b>) -> Self {
        self.builder.emit(Op::Compare(relation), Type::I1, &[self, other.like(self)])
    }

    pub fn equals(self, other: impl Operand<'b>) -> Self {
        self.compare(Relation::Eq, other)
    }

    pub fn differs(self, other: impl Operand<'b>) -> Self {
        self.compare(Relation::Ne, other)
    }

    /// Unsigned.
    pub fn below(self, other: impl Operand<'b>) -> Self {
        self.compare(Relation::Ult, other)
    }

    /// Unsigned.
    pub fn above(self, other: impl Operand<'b>) -> Self {
        self.compare(Relation::Ugt, other)
    }

    pub fn is_negative(self) -> Self {
        self.compare(Relation::Slt, 0)
    }

    pub fn select(self, then: Self, otherwise: impl Operand<'b>) -> Self {
        self.builder.emit(Op::Select, then.ty(), &[self, then, otherwise.like(then)])
    }

    /// Extends or truncates.
    pub fn resize(self, ty: Type, signed: bool) -> Self {
        match ty.bits().cmp(&self.ty().bits()) {
            std::cmp::Ordering::Less => self.unary(Op::Truncate, ty),
            std::cmp::Ordering::Equal => self,
            std::cmp::Ordering::Greater => {
                self.unary(if signed { Op::SignExtend } else { Op::ZeroExtend }, ty)
            }
        }
    }

    /// Extends with zeros, or truncates.
    pub fn to(self, ty: Type) -> Self {
        self.resize(ty, false)
    }

    pub fn low(self) -> Self {
        self.to(Type::I32)
    }

    pub fn high(self) -> Self {
        self.unary(Op::High, Type::I32)
    }

    /// Twice the width, with this as the low half.
    pub fn pair(self, high: Self) -> Self {
        self.builder.emit(Op::Pair, Type::of_bytes(self.ty().bits() / 4), &[self, high])
    }

    /// The `bits` bits from `position` up, extended to the same type.
    pub fn field(self, position: u32, bits: u32, signed: bool) -> Self {
        (self >> u64::from(position)).to(Type::of_bytes(bits / 8)).resize(self.ty(), signed)
    }

    /// The 32-bit words of a value of 32 bits or more.
    pub fn words(self) -> Vec<Self> {
        match self.ty() {
            Type::I64 => vec![self.low(), self.high()],
            Type::Words(count) => (0..count).map(|index| self.unary(Op::Word(index), Type::I32)).collect(),
            _ => vec![self],
        }
    }

    /// The reverse of [`Self::words`].
    pub fn gather(words: &[Self]) -> Self {
        match *words {
            [word] => word,
            [low, high] => low.pair(high),
            _ => words[0].builder.emit(Op::Gather, Type::Words(words.len() as u8), words),
        }
    }
}

/// Floats. Where no format is given, it is the scalar one of the value's width.
impl<'b> Value<'b> {
    pub fn format(self) -> Format {
        Format::of(self.ty())
    }

    pub fn float(op: FloatOp, mode: FloatMode, args: &[Self]) -> Self {
        args[0].builder.emit(Op::Float(op, mode), args[0].ty(), args)
    }

    /// Rounding to nearest.
    pub fn float_with(self, op: FloatOp, other: impl Operand<'b>) -> Self {
        Self::float(op, self.format().nearest(), &[self, other.like(self)])
    }

    pub fn float_compare(self, outcomes: u8, other: impl Operand<'b>) -> Self {
        let op = Op::FloatCompare(Outcomes(outcomes), self.format().nearest());
        self.builder.emit(op, Type::I1, &[self, other.like(self)])
    }

    pub fn is_nan(self) -> Self {
        self.float_compare(Outcomes::UNORDERED, self)
    }

    pub fn negate(self) -> Self {
        self.unary(Op::Negate(self.format()), self.ty())
    }

    pub fn magnitude(self) -> Self {
        self.unary(Op::Magnitude(self.format()), self.ty())
    }

    pub fn float_resize(self, ty: Type) -> Self {
        if ty == self.ty() { self } else { self.unary(Op::FloatResize, ty) }
    }

    pub fn any_nan(self) -> Self {
        self.unary(Op::AnyNan, self.ty())
    }

    pub fn is_denormal_or_zero(self) -> Self {
        let format = self.format();
        let smallest_normal = 1 << format.infinity().trailing_zeros();
        match self.constant() {
            Some(bits) => self.builder.truth(bits & !format.sign() < smallest_normal),
            None => self.magnitude().float_compare(Outcomes::LESS, smallest_normal),
        }
    }

    /// A denormal becomes the zero of its sign.
    pub fn flushed(self) -> Self {
        self.is_denormal_or_zero().select(self & self.format().sign(), self)
    }
}

/// The bits of a single.
pub(crate) fn single(value: f32) -> u64 {
    value.to_bits().into()
}
