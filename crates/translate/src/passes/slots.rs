//! `%smid` and `%warpid`. A block that reads them claims slots for its warps when it starts, and its last thread gives
//! them back: see `helpers/slots.c`.

use super::{Source, cleanup::remove_dead};
use crate::ir::{
    AtomicOp, Barrier, BlockId, Builder, Collective, Fence, Function, Helper, Op, Order, Scope, Space,
    Special, Terminator, Type, reverse_postorder,
};

/// Two words, the block's place and its live threads, padded to keep what follows aligned.
const SHARED_BYTES: u32 = 16;

pub(super) fn claim(function: &mut Function, source: Source) {
    remove_dead(function);
    let tested = function.blocks.iter().filter_map(|block| block.terminator.operand());
    let users = function.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.insts));
    let mut operands = users.flat_map(|&user| function[user].args.iter().copied()).chain(tested);
    if !operands
        .any(|value| matches!(function[value].op, Op::Special(Special::Multiprocessor | Special::WarpSlot)))
    {
        return;
    }
    function.traits.reserved_shared += SHARED_BYTES;
    let words = source.shared_base.wrapping_sub(function.traits.reserved_shared);
    let body = function.split(BlockId::ENTRY, 0);
    function[BlockId::ENTRY].terminator = Terminator::Jump(body);
    let mut exits = reverse_postorder(function);
    exits.retain(|&block| function[block].terminator == Terminator::Exit);

    let b = Builder::new(std::mem::replace(function, Function::new()), None);
    let (always, services, [place_at, live_at]) = (
        b.truth(true),
        b.special(Special::Services),
        [0, 4].map(|offset| b.word(words.wrapping_add(offset))),
    );
    let number = |id: fn(u8) -> Special, size: fn(u8) -> Special| {
        (b.special(id(2)) * b.special(size(1)) + b.special(id(1))) * b.special(size(0)) + b.special(id(0))
    };
    b.enter(BlockId::ENTRY);
    let [x, y, z] = [0, 1, 2].map(|axis| b.special(Special::BlockDim(axis)));
    let (thread, threads) = (number(Special::ThreadId, Special::BlockDim), x * y * z);
    let warps = (threads + 31) >> 5;
    b.when(thread.equals(0), || {
        let block = number(Special::BlockId, Special::GridDim);
        let slots = b.word(redden_services::usable_warp_slots(source.warp_slots));
        let place = b.emit(Op::Call(Helper::ClaimSlots), Type::I32, &[services, block, warps, slots]);
        b.effect(Op::Store(Space::Shared, Order::Weak), &[always, place_at, place]);
        b.effect(Op::Store(Space::Shared, Order::Weak), &[always, live_at, threads]);
    });
    let barrier = Op::Collective { kind: Collective::Barrier(Barrier::Wait), syncs: false };
    b.emit(barrier, Type::I32, &[b.word(u32::MAX), b.word(0), b.word(0), b.truth(false)]);
    // Programs keep data by slot, so what its last holder stored must come before what this one does.
    b.effect(Op::Fence(Fence::Acquire, Scope::Device), &[]);
    let place = b.emit(Op::Load(Space::Shared, Order::Weak), Type::I32, &[always, place_at]);
    let found = [(Special::Multiprocessor, place >> 8), (Special::WarpSlot, (place & 0xff) + (thread >> 5))];
    let found = found.map(|(special, value)| (b.special(special).id, value.id));
    b.jump(body);

    let leave = b.new_block();
    exits.into_iter().for_each(|exit| b.function_mut()[exit].terminator = Terminator::Jump(leave));
    b.enter(leave);
    b.effect(Op::Fence(Fence::AcquireRelease, Scope::Device), &[]);
    let live = b.emit(
        Op::Atomic(AtomicOp::Add, Space::Shared, Scope::Block),
        Type::I32,
        &[live_at, b.word(u32::MAX)],
    );
    b.when(live.equals(1), || b.effect(Op::Call(Helper::ReleaseSlots), &[services, place, warps]));
    b.terminate(Terminator::Exit);

    *function = b.finish();
    function.update_edges();
    function.map_operands(|value| found.iter().find(|pair| pair.0 == value).map_or(value, |pair| pair.1));
}
