//! A tree of minima or maxima of floats becomes a chain, of which one instruction takes two links.

use super::cleanup::remove_dead;
use crate::ir::{FloatOp, Format, Function, Op, Value, ValueId, rewrite};

pub(super) fn chain(function: &mut Function) {
    let is_extremum =
        |op| matches!(op, Op::Float(FloatOp::Min | FloatOp::Max, mode) if mode.format == Format::F32);
    if !function.insts().any(|inst| is_extremum(inst.op)) {
        return;
    }
    let (users, homes) = (function.users(), function.homes());
    // Whether it only feeds another of its kind.
    let is_inner = |(inst, value): (&crate::ir::Inst, usize)| {
        is_extremum(inst.op)
            && matches!(users[value][..], [user] if function[user].op == inst.op && homes[user.index()] == homes[value])
    };
    let inner = Vec::from_iter(function.values.iter().zip(0..).map(is_inner));
    let is_inner = |id: ValueId| inner.get(id.index()) == Some(&true);
    rewrite(function, |root| {
        if !is_extremum(root.op) || is_inner(root.id) {
            return None;
        }
        let (mut leaves, mut pending) = (Vec::<Value<'_>>::new(), root.args.to_vec());
        while let Some(value) = pending.pop() {
            if is_inner(value.id) { pending.extend([value.arg(0), value.arg(1)]) } else { leaves.push(value) }
        }
        leaves.into_iter().rev().reduce(|so_far, leaf| root.builder.emit(root.op, root.ty, &[so_far, leaf]))
    });
    remove_dead(function);
}
