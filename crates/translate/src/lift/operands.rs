//! Reading and writing registers, predicates and the other kinds of operand. Writes obey the guard.

use super::Lifter;
use crate::ir::{Op, Space, Special, Type, Value};
use redden_sass::{self as sass, Address, ConstRef, Half, Pred, PredSrc, Reg, RelocationTarget, Src};

/// What a variable of the IR stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Reg(Reg),
    Pred(Pred),
    /// The mask of the last `WARPSYNC`.
    Members,
    ReturnAddress,
    /// The pointer of an indirect call.
    CallTarget,
    /// The results of the last reducing barrier.
    BarrierCount,
    BarrierTruth,
}

impl<'b> Lifter<'b> {
    pub(super) fn get(&self, slot: Slot, ty: Type) -> Value<'b> {
        self.b.read(self.variable(slot, ty)).given(self.guard.get(), true)
    }

    pub(super) fn set(&self, slot: Slot, value: Value<'b>) {
        let (variable, guard) = (self.variable(slot, value.ty()), self.guard.get());
        self.b.write(
            variable,
            if guard.is_ones() { value } else { guard.select(value, self.b.read(variable)) },
        );
    }

    pub(super) fn reg(&self, reg: Reg) -> Value<'b> {
        if reg == Reg::Zero { self.b.word(0) } else { self.get(Slot::Reg(reg), Type::I32) }
    }

    /// A value of type `ty`, from as many registers as it takes.
    pub(super) fn regs(&self, first: Reg, ty: Type) -> Value<'b> {
        let words: Vec<_> =
            (0..ty.bits().div_ceil(32) as u8).map(|word| self.reg(first.plus(word))).collect();
        Value::gather(&words).to(ty)
    }

    /// Writes as many registers as the value takes; a narrow one is extended with zeros.
    pub(super) fn write(&self, first: Reg, value: Value<'b>) {
        let value = if value.ty().bits() < 32 { value.to(Type::I32) } else { value };
        for (word, index) in value.words().into_iter().zip(0..) {
            match first.plus(index) {
                Reg::Zero => {}
                reg => self.set(Slot::Reg(reg), word),
            }
        }
        if first == super::stack::POINTER {
            self.check_stack(self.b.read(self.variable(Slot::Reg(first), Type::I32)));
        }
    }

    pub(super) fn pred(&self, src: PredSrc) -> Value<'b> {
        let value = match src.pred {
            Pred::True => self.b.truth(true),
            pred => self.get(Slot::Pred(pred), Type::I1),
        };
        if src.not { !value } else { value }
    }

    /// The value is built only if something receives it.
    pub(super) fn write_pred(&self, pred: Pred, value: impl FnOnce() -> Value<'b>) {
        if pred != Pred::True {
            self.set(Slot::Pred(pred), value());
        }
    }

    /// The bits of a source of 32 or 64 bits, without its modifiers.
    pub(super) fn bits(&self, src: Src, ty: Type) -> Value<'b> {
        match src.value {
            sass::Value::Reg(reg) => self.regs(reg, ty),
            sass::Value::Imm(bits) => self.b.constant(ty, bits),
            sass::Value::Const(from) => self.constant(from, ty),
            sass::Value::Address(target, half) => {
                let address = relocated(self.b, self.module, target);
                if half == Half::High { address.high() } else { address }.to(ty)
            }
        }
    }

    pub(super) fn int_src(&self, src: Src, ty: Type) -> Value<'b> {
        modified(self.bits(src, ty), src)
    }

    /// A 32-bit integer source.
    pub(super) fn word(&self, src: Src) -> Value<'b> {
        self.int_src(src, Type::I32)
    }

    pub(super) fn float_src(&self, src: Src, ty: Type) -> Value<'b> {
        signed_as(self.bits(src, ty), src)
    }

    pub(super) fn constant(&self, from: ConstRef, ty: Type) -> Value<'b> {
        let offset = self.reg(from.index) + from.offset as u64;
        let op = Op::LoadBank { bank: from.bank, function: self.current_function().0, at: self.offset.get() };
        // The driver's words and the relocations are known word by word.
        if ty.bits() > 32 && matches!(from.bank, 0 | 4) {
            let words = (0..u64::from(ty.bits() / 32)).map(|word| (offset + 4 * word).unary(op, Type::I32));
            return Value::gather(&words.collect::<Vec<_>>());
        }
        offset.unary(op, ty)
    }

    pub(super) fn address(&self, address: Address, space: Space) -> Value<'b> {
        let ty = if matches!(space, Space::Shared | Space::Local) { Type::I32 } else { Type::I64 };
        let base =
            if address.wide_base { self.regs(address.base, ty) } else { self.reg(address.base).to(ty) };
        self.regs(address.uniform, ty) + base * u64::from(address.scale) + address.offset as u64
    }
}

/// Applies an integer source's modifiers.
pub(super) fn modified(value: Value<'_>, src: Src) -> Value<'_> {
    let value = if src.not { !value } else { value };
    if src.neg { -value } else { value }
}

/// Applies a float source's modifiers.
pub(super) fn signed_as(value: Value<'_>, src: Src) -> Value<'_> {
    let value = if src.abs { value.magnitude() } else { value };
    if src.neg { value.negate() } else { value }
}

/// The address that a relocation stands for.
pub(crate) fn relocated<'b>(
    b: &'b crate::ir::Builder,
    module: &sass::Module,
    target: RelocationTarget,
) -> Value<'b> {
    match target {
        RelocationTarget::Data { segment, offset } => b.special(Special::Segment(segment.0)) + offset as u64,
        code => b.constant(Type::I64, module.resolve(code, |_| 0)),
    }
}
