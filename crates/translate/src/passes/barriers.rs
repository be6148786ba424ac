//! Finds the barriers before which a block of threads has written nothing but shared memory, as in the main loop of a
//! matrix product. Such a barrier need neither wait for stores nor empty the first cache.

use crate::ir::{
    Barrier, BlockId, Collective, Function, Inst, Op, Order, Scope, Space, Special, ValueId,
    reverse_postorder,
};

pub(super) fn lighten(function: &mut Function) {
    if !function.insts().any(|inst| is_whole_barrier(function, inst)) {
        return;
    }
    let order = reverse_postorder(function);
    let publishing =
        order.iter().filter(|&&block| function[block].insts.iter().any(|&inst| publishes(function, inst)));
    let successors = |block: BlockId| function[block].terminator.successors().to_vec();
    let is_late = reached(function, publishing.flat_map(|&block| successors(block)).collect(), successors);
    let early = |&block: &BlockId| {
        let insts = function[block].insts.iter().take_while(|&&inst| !publishes(function, inst));
        insts.filter(|&&inst| is_whole_barrier(function, &function[inst])).map(move |&inst| (block, inst))
    };
    let barriers = Vec::from_iter(order.iter().filter(|block| !is_late[block.index()]).flat_map(early));

    // A warp that went another way could write, and then meet these at another barrier or by its exit.
    let preds = |block: BlockId| function[block].preds.clone();
    let leads_to_one =
        reached(function, barriers.iter().flat_map(|&(block, _)| preds(block)).collect(), preds);
    let varies = varying(function);
    let mut conditions = order
        .iter()
        .filter(|block| leads_to_one[block.index()])
        .filter_map(|&block| function[block].terminator.operand());
    if conditions.any(|condition| varies[condition.index()]) {
        return;
    }
    for (_, inst) in barriers {
        if let Op::Collective { kind, .. } = &mut function[inst].op {
            *kind = Collective::Barrier(Barrier::SharedOnly);
        }
    }
}

fn is_whole_barrier(function: &Function, inst: &Inst) -> bool {
    matches!(inst.op, Op::Collective { kind: Collective::Barrier(Barrier::Wait), .. })
        && function.constant(inst.args[2]) == Some(0)
}

/// Whether a barrier after it must pass on to other threads what it wrote, or what it learnt of others' writes.
fn publishes(function: &Function, inst: ValueId) -> bool {
    let inst = &function[inst];
    let is_global = matches!(inst.op.space(), Some(Space::Global | Space::Generic));
    match inst.op {
        Op::Store(..) | Op::Atomic(..) | Op::CompareSwap(..) | Op::Load(_, Order::Relaxed(_)) => is_global,
        Op::Fence(_, scope) => scope != Scope::Warp,
        Op::Collective { kind: Collective::Barrier(_), .. } => !is_whole_barrier(function, inst),
        op => matches!(op, Op::Call(_)),
    }
}

fn reached(
    function: &Function,
    mut pending: Vec<BlockId>,
    next: impl Fn(BlockId) -> Vec<BlockId>,
) -> Vec<bool> {
    let mut reached = vec![false; function.blocks.len()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut reached[block.index()], true) {
            pending.extend(next(block));
        }
    }
    reached
}

/// The values in which threads of a block may differ, although they have all gone the same way.
fn varying(function: &Function) -> Vec<bool> {
    let varies_by_itself = |&value: &ValueId| match function[value].op {
        Op::Special(special) => matches!(
            special,
            Special::ThreadId(_)
                | Special::LaneId
                | Special::LocalWindow
                | Special::WarpSlot
                | Special::Multiprocessor
        ),
        Op::Phi | Op::Load(Space::Global, Order::Invariant) => false,
        op => !op.is_pure(),
    };
    let (users, mut varies) = (function.users(), vec![false; function.values.len()]);
    let mut pending = Vec::from_iter((0..function.values.len() as u32).map(ValueId).filter(varies_by_itself));
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut varies[value.index()], true) {
            pending.extend(&users[value.index()]);
        }
    }
    varies
}
