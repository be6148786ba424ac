//! Generic addresses, which may lie in global, shared or local memory.
//!
//! The code sees made-up windows for shared and local memory, because it counts on their low words being
//! zero. An access goes straight to its space where that is known, and otherwise moves to the target's window.

use crate::{
    ir::{Function, IntOp, Op, Space, Special, Traits, Type, Value, rewrite},
    lift::{LOCAL_WINDOW, SHARED_WINDOW},
};

pub(super) fn resolve(function: &mut Function) {
    let traits = function.traits;
    rewrite(function, |inst| {
        if inst.op == Op::Flat {
            return Some(flat(inst.args[0], traits));
        }
        inst.op.space().filter(|&space| space == Space::Generic)?;
        let mut args = inst.args.to_vec();
        let address = &mut args[inst.op.address_index()];
        let space = match window_of(split(*address).0).constant() {
            Some(window) if window == number(SHARED_WINDOW) => Space::Shared,
            Some(window) if window == number(LOCAL_WINDOW) => Space::Local,
            _ if traits.exposes_shared || traits.exposes_local || traits.exposes_parameters => Space::Generic,
            _ => Space::Global,
        };
        *address = match space {
            Space::Shared | Space::Local => address.low(),
            _ => flat(*address, traits),
        };
        Some(inst.builder.emit(inst.op.in_space(space), inst.ty, &args))
    });
}

/// Accesses that differ by a constant share the work on their base.
fn split(address: Value<'_>) -> (Value<'_>, u64) {
    let near = |&(_, offset): &(Value<'_>, u64)| (offset as i64).unsigned_abs() < 1 << 24;
    address.with_constant(IntOp::Add).filter(near).unwrap_or((address, 0))
}

fn number(window: u32) -> u64 {
    (window >> 16).into()
}

/// The number of the window that a base lies in, or just below.
fn window_of(base: Value<'_>) -> Value<'_> {
    (base.high() + 1) >> 16
}

fn flat(address: Value<'_>, traits: Traits) -> Value<'_> {
    let (base, offset) = split(address);
    let windows = [
        (traits.exposes_shared, SHARED_WINDOW, Special::SharedWindow),
        (traits.exposes_local, LOCAL_WINDOW, Special::LocalWindow),
    ];
    let moved = windows.into_iter().filter(|window| window.0).fold(base, |other, (_, window, start)| {
        let inside = base.builder.special(start) + base.low().resize(Type::I64, true);
        window_of(base).equals(number(window)).select(inside, other)
    });
    moved + offset
}

#[cfg(test)]
mod tests {
    use crate::{ir::text::check_pass, passes::simplify};

    #[test]
    fn an_access_goes_to_the_space_of_its_window() {
        let before = "
            b0:
              %x = I32 Load(Generic,Weak) 0x1:I1 Parameter(0):I64
              %shared = I64 Pair Parameter(8):I32 0x10000:I32
              Store(Generic,Weak) 0x1:I1 %shared %x
              exit";
        let after = "
            b0:
              %x = I32 Load(Global,Weak) 0x1:I1 Parameter(0):I64
              Store(Shared,Weak) 0x1:I1 Parameter(8):I32 %x
              exit";
        let pass = |function: &mut _| {
            super::resolve(function);
            simplify(function);
        };
        check_pass(pass, before, after);
    }
}
