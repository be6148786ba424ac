//! Loads, stores and fences.

use super::{Lift, Lifter};
use crate::ir::{Fence, LOCAL_WINDOW, Op, Order, SHARED_WINDOW, Scope, Space, Type, Value};
use redden_sass::{
    Address, Reg,
    op::{self as sass, MemoryOp, Size},
};

const QUAD: Type = Type::Words(4);

impl<'b> Lifter<'b> {
    pub(super) fn memory(&self, op: &MemoryOp) -> Lift {
        match *op {
            MemoryOp::Load { dst, address, space, size, order } => {
                let (space, ty) = (space_of(space), Type::of_bytes(size.bytes()));
                self.write_loaded(
                    dst,
                    self.load(space, order_of(order), self.address(address, space), ty),
                    size,
                );
            }
            MemoryOp::Store { src, address, space, size, order } => {
                let (space, ty) = (space_of(space), Type::of_bytes(size.bytes()));
                self.store(space, order_of(order), self.address(address, space), self.regs(src, ty));
            }
            MemoryOp::Load256 { dsts, address, order } => {
                let address = self.address(address, Space::Global);
                let quads =
                    [0, 16].map(|offset| self.load(Space::Global, order_of(order), address + offset, QUAD));
                (0..2).for_each(|index| self.write(dsts[index], quads[index]));
            }
            MemoryOp::Store256 { srcs, address, order } => {
                let address = self.address(address, Space::Global);
                for (src, offset) in srcs.into_iter().zip([0, 16]) {
                    self.store(Space::Global, order_of(order), address + offset, self.regs(src, QUAD));
                }
            }
            MemoryOp::LoadConstant { dst, from, size } => {
                self.write_loaded(dst, self.constant(from, Type::of_bytes(size.bytes())), size);
            }
            MemoryOp::InSpace { pred, address, space } => {
                let window = self.address(address, Space::Generic).high();
                let [shared, local] =
                    [SHARED_WINDOW, LOCAL_WINDOW].map(|high| window.equals(u64::from(high)));
                let inside = match space {
                    sass::Space::Generic => self.b.truth(true),
                    sass::Space::Global => !(shared | local),
                    sass::Space::Shared => shared,
                    sass::Space::Local => local,
                };
                self.write_pred(pred, || inside);
            }
            // A fence in more lanes than asked for does no harm, so these ignore the guard.
            MemoryOp::Fence { scope, sequential } => {
                let fence = if sequential { Fence::Sequential } else { Fence::AcquireRelease };
                self.b.effect(Op::Fence(fence, scope_of(scope)), &[]);
            }
            MemoryOp::Invalidate => self.b.effect(Op::Fence(Fence::Acquire, Scope::System), &[]),
            MemoryOp::AsyncCopy { shared, global, size, read, partial } => {
                self.copy(shared, global, size, self.pred(read), partial);
            }
            MemoryOp::Hint => {}
        }
        Ok(())
    }

    /// In the lanes of the guard.
    pub(super) fn load(&self, space: Space, order: Order, address: Value<'b>, ty: Type) -> Value<'b> {
        self.b.emit(Op::Load(space, order), ty, &[self.guard.get(), address])
    }

    /// In the lanes of the guard.
    pub(super) fn store(&self, space: Space, order: Order, address: Value<'b>, value: Value<'b>) {
        // The lanes of a warp talk through plain accesses, which to LLVM are one thread's own affair.
        let order_lanes = || (space != Space::Local).then(|| self.order_warp());
        order_lanes();
        self.b.effect(Op::Store(space, order), &[self.guard.get(), address, value]);
        order_lanes();
    }

    fn write_loaded(&self, dst: Reg, value: Value<'b>, size: Size) {
        self.write(
            dst,
            if matches!(size, Size::S8 | Size::S16) { value.resize(Type::I32, true) } else { value },
        );
    }

    /// An asynchronous copy, done at once.
    fn copy(&self, shared: Address, global: Address, size: Size, read: Value<'b>, partial: bool) {
        let (b, bytes, ty) = (self.b, u64::from(size.bytes()), Type::of_bytes(size.bytes()));
        let (to, from) = (self.address(shared, Space::Shared), self.address(global, Space::Global));
        let zeroed = if partial { from.low() & (bytes - 1) } else { b.word(0) };
        let from = if partial { from & !(bytes - 1) } else { from };

        let whole = read & zeroed.equals(0);
        let loaded = b.emit(Op::Load(Space::Global, Order::Weak), ty, &[self.guard.get() & whole, from]);
        let words: Vec<_> = loaded.words().into_iter().map(|word| whole.select(word, 0)).collect();
        self.store(Space::Shared, Order::Weak, to, Value::gather(&words));
        if !partial {
            return;
        }

        // The bytes that are left out may lie beyond the allocation, so the others go one by one.
        let (index, next, done) = (b.variable(Type::I32), b.new_block(), b.new_block());
        b.write(index, b.word(0));
        b.branch(self.guard.get() & read & !whole, next, done);
        b.enter(next);
        let (at, always) = (b.read(index), b.truth(true));
        let byte = b.emit(Op::Load(Space::Global, Order::Weak), Type::I8, &[always, from + at.to(Type::I64)]);
        b.effect(Op::Store(Space::Shared, Order::Weak), &[always, to + at, byte]);
        b.write(index, at + 1);
        b.branch((at + 1 + zeroed).below(bytes), next, done);
        b.enter(done);
        self.order_warp();
    }
}

pub(super) fn space_of(space: sass::Space) -> Space {
    match space {
        sass::Space::Generic => Space::Generic,
        sass::Space::Global => Space::Global,
        sass::Space::Shared => Space::Shared,
        sass::Space::Local => Space::Local,
    }
}

pub(super) fn scope_of(scope: sass::Scope) -> Scope {
    match scope {
        sass::Scope::Block => Scope::Block,
        sass::Scope::Device => Scope::Device,
        sass::Scope::System => Scope::System,
    }
}

fn order_of(order: sass::Order) -> Order {
    match order {
        sass::Order::Constant => Order::Invariant,
        sass::Order::Weak => Order::Weak,
        sass::Order::Strong(scope) => Order::Relaxed(scope_of(scope)),
    }
}
