//! Atomic operations. The guard has been applied by a branch.

use super::{
    Lift, Lifter, SHARED_WINDOW,
    memory::{scope_of, space_of},
    rounding::{from_bfloat, to_bfloat},
};
use crate::ir::{self, FloatMode, FloatOp, Format, Op, Order, Rounding, Scope, Space, Type, Value};
use redden_sass::{
    self as sass, Address, Pred, Reg,
    op::{AtomicFunction, AtomicOp, AtomicType},
};

/// Where an atomic operation acts.
#[derive(Clone, Copy)]
pub(super) struct Cell<'b> {
    pub address: Value<'b>,
    pub space: Space,
    pub scope: Scope,
}

impl<'b> Cell<'b> {
    /// Gives the old value.
    pub fn apply(self, op: ir::AtomicOp, data: Value<'b>) -> Value<'b> {
        data.builder.emit(Op::Atomic(op, self.space, self.scope), data.ty(), &[self.address, data])
    }

    pub fn compare_swap(self, expected: Value<'b>, new: Value<'b>) -> Value<'b> {
        new.builder.emit(Op::CompareSwap(self.space, self.scope), new.ty(), &[self.address, expected, new])
    }

    pub fn read(self, ty: Type) -> Value<'b> {
        let b = self.address.builder;
        b.emit(Op::Load(self.space, Order::Relaxed(self.scope)), ty, &[b.truth(true), self.address])
    }

    /// Any operation, by trying until no other thread came between. Gives the old value.
    pub fn update(self, ty: Type, change: impl FnOnce(Value<'b>) -> Value<'b>) -> Value<'b> {
        let b = self.address.builder;
        let (seen, again, done) = (b.variable(ty), b.new_block(), b.new_block());
        b.write(seen, self.read(ty));
        b.jump(again);
        b.enter(again);
        let expected = b.read(seen);
        let found = self.compare_swap(expected, change(expected));
        b.write(seen, found);
        b.branch(found.equals(expected), done, again);
        b.enter(done);
        found
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn atomic(&self, op: &AtomicOp) -> Lift {
        let cell = |address: Address, space, scope| {
            let space = space_of(space);
            Cell { address: self.address(address, space), space, scope }
        };
        let swap = |cell: Cell<'b>, expected: Reg, new: Reg, ty| {
            let ty = scalar(ty)?;
            let expected = self.regs(expected, ty);
            Lift::Ok((cell.compare_swap(expected, self.regs(new, ty)), expected))
        };
        let done = match *op {
            AtomicOp::Update { dst, done, address, data, function, ty, space, scope } => {
                let cell = cell(address, space, scope_of(scope));
                let old = match (ty, data.value) {
                    (AtomicType::F32Vector { words }, sass::Value::Reg(first)) => {
                        self.update_each(cell, function, AtomicType::F32, first, words)?
                    }
                    (AtomicType::F16Vector { words }, sass::Value::Reg(first)) => {
                        self.update_each(cell, function, AtomicType::F16x2, first, words)?
                    }
                    (AtomicType::Bf16Vector { words }, sass::Value::Reg(first)) => {
                        self.update_each(cell, function, AtomicType::Bf16x2, first, words)?
                    }
                    _ => update(cell, function, ty, self.int_src(data, scalar(ty)?))?,
                };
                self.write(dst, old);
                done
            }
            AtomicOp::CompareSwap { dst, done, address, expected, new, ty, space, scope } => {
                self.write(dst, swap(cell(address, space, scope_of(scope)), expected, new, ty)?.0);
                done
            }
            AtomicOp::CompareStore { dst, stored, done, address, expected, new, ty, space } => {
                let scope = if space == sass::op::Space::Shared { Scope::Block } else { Scope::Device };
                let (found, expected) = swap(cell(address, space, scope), expected, new, ty)?;
                self.write(dst, found.equals(expected).to(found.ty()));
                self.write_pred(stored, || found.equals(expected));
                done
            }
            AtomicOp::Arrive { dst, address } => {
                self.write(dst, self.arrive_once(address));
                Pred::True
            }
            AtomicOp::BarrierArrive { dst, address, arrivals, transactions, drop } => {
                self.write(dst, self.arrive(address, self.arrival(arrivals, transactions, drop)));
                Pred::True
            }
            AtomicOp::BarrierArriveTogether { dst, address, arrivals, transactions, drop } => {
                self.write(dst, self.arrive_together(address, self.arrival(arrivals, transactions, drop)));
                Pred::True
            }
            AtomicOp::BarrierTest { dst, address, state } => {
                self.write_pred(dst, || self.phase_is_over(address, state));
                Pred::True
            }
            AtomicOp::ArriveAfterCopies { address, arrival } => {
                self.arrive_after_copies(address, arrival);
                Pred::True
            }
        };
        self.write_pred(done, || self.b.truth(true));
        Ok(())
    }

    fn update_each(
        &self,
        cell: Cell<'b>,
        function: AtomicFunction,
        ty: AtomicType,
        first: Reg,
        words: u8,
    ) -> Lift<Value<'b>> {
        let word = |index: u8| {
            let cell = Cell { address: cell.address + 4 * u64::from(index), ..cell };
            update(cell, function, ty, self.reg(first.plus(index)))
        };
        Ok(Value::gather(&(0..words).map(word).collect::<Lift<Vec<_>>>()?))
    }
}

fn scalar(ty: AtomicType) -> Lift<Type> {
    use AtomicType::*;
    match ty {
        U32 | S32 | F32 | F16x2 | Bf16x2 => Ok(Type::I32),
        U64 | S64 | F64 => Ok(Type::I64),
        B128 => Err("AMD GPUs have no atomic operations on 128 bits".into()),
        F32Vector { .. } | F16Vector { .. } | Bf16Vector { .. } => {
            Err("a vector must be in registers".into())
        }
    }
}

fn update<'b>(cell: Cell<'b>, function: AtomicFunction, ty: AtomicType, data: Value<'b>) -> Lift<Value<'b>> {
    let signed = matches!(ty, AtomicType::S32 | AtomicType::S64);
    let (op, float) = match function {
        AtomicFunction::Add => (ir::AtomicOp::Add, Some(FloatOp::Add)),
        AtomicFunction::Min => {
            (if signed { ir::AtomicOp::Smin } else { ir::AtomicOp::Umin }, Some(FloatOp::Min))
        }
        AtomicFunction::Max => {
            (if signed { ir::AtomicOp::Smax } else { ir::AtomicOp::Umax }, Some(FloatOp::Max))
        }
        AtomicFunction::Increment => (ir::AtomicOp::Increment, None),
        AtomicFunction::Decrement => (ir::AtomicOp::Decrement, None),
        AtomicFunction::And => (ir::AtomicOp::And, None),
        AtomicFunction::Or => (ir::AtomicOp::Or, None),
        AtomicFunction::Xor => (ir::AtomicOp::Xor, None),
        AtomicFunction::Exchange => (ir::AtomicOp::Exchange, None),
    };
    // AMD's own float atomics keep denormals, and do nothing in memory that the host shares.
    let retried = |op, mode| cell.update(data.ty(), |old| Value::float(op, mode, &[old, data]));
    Ok(match (ty, float) {
        (AtomicType::F32, Some(op)) => cell.update(Type::I32, |old| {
            let sum = |flush| Value::float(op, FloatMode { flush, ..Format::F32.nearest() }, &[old, data]);
            // For shared memory the code would fall back on a loop of its own, which keeps denormals.
            match cell.space {
                Space::Generic => {
                    cell.address.high().equals(u64::from(SHARED_WINDOW)).select(sum(false), sum(true))
                }
                _ => sum(true),
            }
        }),
        (AtomicType::F64, Some(op)) => retried(op, Format::F64.nearest()),
        (AtomicType::F16x2, Some(op)) => retried(op, Format::F16x2.nearest()),
        (AtomicType::Bf16x2, Some(op)) => cell.update(Type::I32, |old| {
            let [low, high] = [0, 16].map(|position| {
                let [x, y] = [old, data].map(|pair| from_bfloat((pair >> position).to(Type::I16)));
                to_bfloat(x.float_with(op, y), Rounding::Nearest)
            });
            low.pair(high)
        }),
        _ => cell.apply(op, data),
    })
}
