//! A pointer that a loop moves on, and only uses with one fixed offset added, starts with that offset instead.

use super::simplify;
use crate::ir::{BlockId, Flow, Function, IntOp, Loop, Op, Type, ValueId};

const ADD: Op = Op::Int(IntOp::Add);

pub(super) fn absorb_offsets(function: &mut Function) {
    let (flow, users, homes) = (Flow::new(function), function.users(), function.homes());
    let mut changed = false;
    for natural in &flow.loops {
        for phi in function[natural.header].phis.clone() {
            let Some(pointer) = Pointer::of(function, natural, phi) else { continue };
            let [uses, next_uses] = [phi, pointer.next].map(|value| &users[value.index()]);
            let others = uses
                .iter()
                .map(|&user| (phi, user))
                .chain(next_uses.iter().map(|&user| (pointer.next, user)));
            let others = Vec::from_iter(others.filter(|&(_, user)| user != phi && user != pointer.next));
            let offsets: Option<Vec<_>> =
                others.iter().map(|&(value, user)| added_to(function, user, value)).collect();
            // An access takes a constant for nothing.
            let is_fixed = |offset: &ValueId| {
                function.constant(*offset).is_none()
                    && homes
                        .get(offset.index())
                        .is_some_and(|&home| flow.dominators.dominates(home, pointer.preheader))
            };
            let Some(&[offset, ref rest @ ..]) = offsets.as_deref() else { continue };
            if !is_fixed(&offset) || rest.iter().any(|&other| other != offset) {
                continue;
            }
            let start = function[phi].args[pointer.entry];
            function[phi].args[pointer.entry] =
                function.append(pointer.preheader, ADD, Type::I64, &[start, offset]);
            let zero = function.leaf(Op::Const(0), Type::I64);
            others
                .into_iter()
                .for_each(|(value, user)| function[user].args = [value, zero].into_iter().collect());
            changed = true;
        }
    }
    if changed {
        simplify(function);
    }
}

/// The other term, if `sum` adds something else to `value`.
fn added_to(function: &Function, sum: ValueId, value: ValueId) -> Option<ValueId> {
    match (function[sum].op, &function[sum].args[..]) {
        (ADD, &[x, y]) if (x == value) != (y == value) => Some(if x == value { y } else { x }),
        _ => None,
    }
}

/// A phi to which each round adds something.
struct Pointer {
    next: ValueId,
    preheader: BlockId,
    /// Which of the phi's arguments comes from there.
    entry: usize,
}

impl Pointer {
    fn of(function: &Function, natural: &Loop, phi: ValueId) -> Option<Self> {
        let preds = Some(&function[natural.header].preds).filter(|preds| preds.len() == 2)?;
        let entry = preds.iter().position(|&pred| !natural.contains(pred))?;
        let next = function[phi].args[1 - entry];
        let moves_on = function[phi].ty == Type::I64 && added_to(function, next, phi).is_some();
        moves_on.then_some(Self { next, preheader: preds[entry], entry })
    }
}
