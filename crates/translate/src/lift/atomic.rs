//! Atomic operations. The guard has been applied by a branch.

use super::{
    Lift, Lifter,
    memory::{scope_of, space_of},
    rounding::{from_bfloat, to_bfloat},
};
use crate::Data;
use crate::ir::{
    self, FloatMode, FloatOp, Format, IntOp, Op, Order, Rounding, SHARED_WINDOW, Scope, Space, Special, Type,
    Value, single,
};
use redden_sass::{
    self as sass, Address, Pred, Reg,
    op::{AtomicFunction, AtomicOp, AtomicType},
};
use redden_services::block;

/// Where an atomic operation acts.
#[derive(Clone, Copy)]
pub(super) struct Cell<'b> {
    pub address: Value<'b>,
    pub space: Space,
    pub scope: Scope,
}

/// How a kernel learns whether a global address may lead to the host's memory.
#[derive(Clone, Copy)]
enum HostMemory {
    /// It makes no difference to the target.
    Harmless,
    /// The services block says if there is any.
    Ask,
    Assume,
}

/// A kernel may outlive the answer, so it asks each time.
fn has_only_device_memory(b: &ir::Builder) -> Value<'_> {
    let address = b.special(Special::Services) + block::DEVICE_MEMORY_ONLY;
    Cell { address, space: Space::Global, scope: Scope::Device }.read(Type::I32).differs(0)
}

impl<'b> Cell<'b> {
    /// Gives the old value.
    pub fn apply(self, op: ir::AtomicOp, data: Value<'b>) -> Value<'b> {
        data.builder.emit(Op::Atomic(op, self.space, self.scope), data.ty(), &[self.address, data])
    }

    /// PCIe carries only additions, swaps and compare-and-swaps. On a Radeon, any other atomic operation on managed or
    /// mapped memory silently does nothing.
    fn apply_anywhere(self, op: ir::AtomicOp, data: Value<'b>, host_memory: HostMemory) -> Value<'b> {
        let (b, ty) = (data.builder, data.ty());
        let crosses = matches!(op, ir::AtomicOp::Add | ir::AtomicOp::Exchange) || self.space == Space::Shared;
        let is_safe = match host_memory {
            HostMemory::Ask if !crosses => has_only_device_memory(b),
            HostMemory::Assume if !crosses => b.truth(false),
            _ => return self.apply(op, data),
        };
        let old = b.variable(ty);
        b.when(is_safe, || b.write(old, self.apply(op, data)));
        b.when(!is_safe, || {
            // Under contention, most minima and maxima change nothing.
            let seen = self.read(ty);
            b.write(old, seen);
            b.when(outcome(op, seen, data).differs(seen), || {
                b.write(old, self.update_from(seen, |found| outcome(op, found, data)));
            });
        });
        b.read(old)
    }

    /// AMD's adder differs from NVIDIA's in denormals and in the bits of NaNs. A term that is finite, and zero or too
    /// large for a denormal to count beside it, makes neither; so only what is there at first can matter.
    fn add_single(self, data: Value<'b>) -> Value<'b> {
        const LEAST_TERM: f32 = 1e-29;
        let (b, seen) = (data.builder, self.read(Type::I32));
        let is_zero_or_between = |x: Value<'b>, least: f32, most: f32| {
            let size = x & !Format::F32.sign();
            size.equals(0) | !(size - single(least)).above(single(most) - single(least))
        };
        let is_same = has_only_device_memory(b)
            & is_zero_or_between(data, LEAST_TERM, f32::MAX)
            & is_zero_or_between(seen, f32::MIN_POSITIVE, f32::INFINITY);
        let old = b.variable(Type::I32);
        b.when(is_same, || b.write(old, self.apply(ir::AtomicOp::FloatAdd, data)));
        b.when(!is_same, || b.write(old, self.update_from(seen, |found| flushed_sum(found, data))));
        b.read(old)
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
        self.update_from(self.read(ty), change)
    }

    fn update_from(self, guess: Value<'b>, change: impl FnOnce(Value<'b>) -> Value<'b>) -> Value<'b> {
        let b = self.address.builder;
        let (seen, again, done) = (b.variable(guess.ty()), b.new_block(), b.new_block());
        b.write(seen, guess);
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
                let has_adder = self.options.target.family.adds_floats_atomically
                    && matches!((self.host_memory(), cell.space), (HostMemory::Ask, Space::Global));
                let old = match (ty, data.value) {
                    (AtomicType::F32, _) if function == AtomicFunction::Add && has_adder => {
                        cell.add_single(self.int_src(data, Type::I32))
                    }
                    (AtomicType::F32Vector { words }, sass::Value::Reg(first)) => {
                        self.update_each(cell, function, AtomicType::F32, first, words)?
                    }
                    (AtomicType::F16Vector { words }, sass::Value::Reg(first)) => {
                        self.update_each(cell, function, AtomicType::F16x2, first, words)?
                    }
                    (AtomicType::Bf16Vector { words }, sass::Value::Reg(first)) => {
                        self.update_each(cell, function, AtomicType::Bf16x2, first, words)?
                    }
                    _ => update(cell, self.host_memory(), function, ty, self.int_src(data, scalar(ty)?))?,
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

    fn host_memory(&self) -> HostMemory {
        match self.options.data {
            _ if !self.options.target.is_amd() => HostMemory::Harmless,
            Data::Imported => HostMemory::Ask,
            // Whoever loads such a code object need not give it a services block.
            Data::Embedded => HostMemory::Assume,
        }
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
            update(cell, self.host_memory(), function, ty, self.reg(first.plus(index)))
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

fn flushed_sum<'b>(x: Value<'b>, y: Value<'b>) -> Value<'b> {
    Value::float(FloatOp::Add, FloatMode { flush: true, ..Format::F32.nearest() }, &[x, y])
}

/// What an operation leaves in memory.
fn outcome<'b>(op: ir::AtomicOp, old: Value<'b>, data: Value<'b>) -> Value<'b> {
    use ir::AtomicOp::*;
    match op {
        Add => old + data,
        Smin => old.int(IntOp::Smin, data),
        Smax => old.int(IntOp::Smax, data),
        Umin => old.int(IntOp::Umin, data),
        Umax => old.int(IntOp::Umax, data),
        Increment => old.below(data).select(old + 1, 0),
        Decrement => (old - 1).below(data).select(old - 1, data),
        And => old & data,
        Or => old | data,
        Xor => old ^ data,
        Exchange => data,
        FloatAdd => flushed_sum(old, data),
    }
}

fn update<'b>(
    cell: Cell<'b>,
    host_memory: HostMemory,
    function: AtomicFunction,
    ty: AtomicType,
    data: Value<'b>,
) -> Lift<Value<'b>> {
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
        // A NaN goes through NVIDIA's adder as it is.
        (AtomicType::F64, Some(op)) => cell.update(Type::I64, |old| {
            data.is_nan().select(data, old.is_nan().select(old, old.float_with(op, data)))
        }),
        (AtomicType::F16x2, Some(op)) => {
            cell.update(Type::I32, |old| Value::float(op, Format::F16x2.nearest(), &[old, data]))
        }
        (AtomicType::Bf16x2, Some(op)) => cell.update(Type::I32, |old| {
            let [low, high] = [0, 16].map(|position| {
                let [x, y] = [old, data].map(|pair| from_bfloat((pair >> position).to(Type::I16)));
                to_bfloat(x.float_with(op, y), Rounding::Nearest)
            });
            low.pair(high)
        }),
        _ => cell.apply_anywhere(op, data, host_memory),
    })
}
