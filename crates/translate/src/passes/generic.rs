//! Generic addresses, which may lie in global, shared or local memory.
//!
//! The code sees made-up windows for shared and local memory, because it counts on their low words being
//! zero. An access goes straight to its space where that is known, and otherwise moves to the target's window.

use crate::ir::{
    BlockId, Dominators, Function, IntOp, LOCAL_WINDOW, Op, SHARED_WINDOW, Space, Special, Traits, Type,
    Value, ValueId, reverse_postorder, rewrite,
};
use rustc_hash::FxHashMap;

/// A step of a pointer is below 2 to this power, which is far less than the distance between windows.
const STEP_BITS: u32 = 44;

pub(super) fn resolve(function: &mut Function) {
    let is_generic = |op: Op| op == Op::Flat || op.space() == Some(Space::Generic);
    if !function.insts().any(|inst| is_generic(inst.op)) {
        return;
    }
    let (traits, order, homes) = (function.traits, reverse_postorder(function), function.homes());
    let (dominators, origins) = (Dominators::new(function, &order), origins(function, &order));
    let origin_of = |inst: &crate::ir::Inst| {
        is_generic(inst.op).then(|| origins[inst.args[inst.op.address_index()].index()])
    };
    let origins: Vec<_> = function.values.iter().map(origin_of).collect();
    // For a base, the last access from it that was sure to be made: its offset, address and block.
    let mut made: FxHashMap<ValueId, (i64, ValueId, BlockId)> = FxHashMap::default();

    rewrite(function, |inst| {
        let b = inst.builder;
        let window = window_of(b.value(origins[inst.id.index()]?));
        let mut args = inst.args.to_vec();
        let is_sure = inst.op.address_index() == 0 || args[0].is_ones();
        let address = &mut args[inst.op.address_index()];
        if inst.op == Op::Flat {
            return Some(*address + distance(*address, window, traits));
        }
        let space = match window.constant() {
            Some(window) if window == number(SHARED_WINDOW) => Space::Shared,
            Some(window) if window == number(LOCAL_WINDOW) => Space::Local,
            _ if traits.exposes_shared || traits.exposes_local || traits.exposes_parameters => Space::Generic,
            _ => Space::Global,
        };
        match space {
            Space::Shared | Space::Local => *address = address.low(),
            // A flat access goes to the space that its base lies in, before its offset is added. LLVM 19 splits an
            // offset off even where that leaves the base just below its window, so it sees only valid bases.
            Space::Generic => {
                let (base, offset) = address.with_constant(IntOp::Add).unwrap_or((*address, 0));
                let (offset, block) = (offset as i64, homes[inst.id.index()]);
                let is_near = |&&(earlier, _, home): &&(i64, ValueId, BlockId)| {
                    (0..4096).contains(&offset.wrapping_sub(earlier)) && dominators.dominates(home, block)
                };
                *address = match made.get(&base.id).filter(is_near) {
                    Some(&(earlier, valid, _)) => b.value(valid) + offset.wrapping_sub(earlier) as u64,
                    None => {
                        let whole = (base + distance(base, window, traits) + offset as u64)
                            .unary(Op::Opaque, Type::I64);
                        made.extend(is_sure.then_some((base.id, (offset, whole.id, block))));
                        whole
                    }
                };
            }
            _ => {}
        }
        Some(b.emit(inst.op.in_space(space), inst.ty, &args))
    });
}

/// For each value, one from which it differs by steps alone, and which so lies by the same window. A pointer that
/// walks through an array is then placed once, before its loop.
fn origins(function: &Function, order: &[BlockId]) -> Vec<ValueId> {
    let sources = |value: ValueId| {
        let inst = &function[value];
        match (inst.ty, inst.op) {
            (Type::I64, Op::Phi) => &inst.args[..],
            (Type::I64, Op::Select) => &inst.args[1..],
            (Type::I64, Op::Int(IntOp::Add)) if is_step(function, inst.args[1]) => &inst.args[..1],
            (Type::I64, Op::Int(IntOp::Add)) if is_step(function, inst.args[0]) => &inst.args[1..],
            _ => &[],
        }
    };
    let values = order.iter().flat_map(|&block| function[block].phis.iter().chain(&function[block].insts));
    let derived: Vec<_> = values.copied().filter(|&value| !sources(value).is_empty()).collect();
    let mut origins: Vec<_> = (0..function.values.len() as u32).map(|id| Some(ValueId(id))).collect();
    derived.iter().for_each(|value| origins[value.index()] = None);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &value in &derived {
            let mut known = sources(value).iter().filter_map(|source| origins[source.index()]);
            let first = known.next();
            let is_one = origins[value.index()] != Some(value) && known.all(|origin| Some(origin) == first);
            let origin = if is_one { first } else { Some(value) };
            changed |= std::mem::replace(&mut origins[value.index()], origin) != origin;
        }
    }
    origins.into_iter().zip(0..).map(|(origin, id)| origin.unwrap_or(ValueId(id))).collect()
}

fn is_step(function: &Function, value: ValueId) -> bool {
    let inst = &function[value];
    let is_word = |value: ValueId| matches!(function[value].op, Op::ZeroExtend | Op::SignExtend);
    let scales_word =
        |limit: u64| is_word(inst.args[0]) && function.constant(inst.args[1]).is_some_and(|by| by <= limit);
    match inst.op {
        Op::Const(bits) => (bits as i64).unsigned_abs() < 1 << STEP_BITS,
        Op::Int(IntOp::Shl) => scales_word((STEP_BITS - 32).into()),
        Op::Int(IntOp::Mul) => scales_word(1 << (STEP_BITS - 32)),
        _ => is_word(value),
    }
}

fn number(window: u32) -> u64 {
    (window >> 16).into()
}

/// The number of the window that an address lies in, or some steps away from.
fn window_of(address: Value<'_>) -> Value<'_> {
    (address.high() + 0x4000) >> 16
}

/// From a made-up window to the target's own.
fn distance<'b>(base: Value<'b>, window: Value<'b>, traits: Traits) -> Value<'b> {
    let b = window.builder;
    let windows = [
        (traits.exposes_shared, SHARED_WINDOW, Special::SharedWindow),
        (traits.exposes_local, LOCAL_WINDOW, Special::LocalWindow),
    ];
    windows.into_iter().filter(|window| window.0).fold(b.constant(Type::I64, 0), |other, (_, high, start)| {
        // The system's shared memory lies at negative offsets, which only the low word holds truly.
        let made_up_start = match high == SHARED_WINDOW && traits.reserved_shared > 0 {
            true => base - base.low().resize(Type::I64, true),
            false => b.constant(Type::I64, u64::from(high) << 32),
        };
        window.equals(number(high)).select(b.special(start) - made_up_start, other)
    })
}
