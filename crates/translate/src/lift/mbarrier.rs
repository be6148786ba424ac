//! The barriers that live in shared memory. The guard has been applied by a branch.
//!
//! Code reads and writes their bits directly, so they keep NVIDIA's layouts, and an arrival is a compare-and-swap.
//! Waiting is a loop in the code itself, which `passes::waiting` finds. Asynchronous copies are done at once,
//! so what should follow them does too.

use super::{Lifter, atomic::Cell, warp::lowest};
use crate::ir::{Collective, Fence, IntOp, Op, Scope, Space, Special, Type, Value};
use redden_sass::{
    Address, Src,
    op::{CopyArrival, Transactions},
};

/// A count in a barrier of sm_90. It holds the negative of what is still to come, and wraps.
#[derive(Clone, Copy)]
struct Count {
    position: u64,
    bits: u64,
}

const EXPECTED: Count = Count { position: 1, bits: 20 };
const TRANSACTIONS: Count = Count { position: 21, bits: 21 };
const PENDING: Count = Count { position: 43, bits: 20 };
const PHASE: u64 = 1 << 63;

impl Count {
    fn mask(self) -> u64 {
        ((1 << self.bits) - 1) << self.position
    }

    fn add<'b>(self, state: Value<'b>, amount: Value<'b>) -> Value<'b> {
        let sum = state + (amount.to(Type::I64) << self.position);
        state & !self.mask() | sum & self.mask()
    }
}

/// What happens to a barrier of sm_90.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'b> {
    threads: Value<'b>,
    /// The transactions completed, less those newly expected.
    completed: Value<'b>,
    /// Whether later phases do without these threads.
    drop: bool,
}

impl<'b> Arrival<'b> {
    fn applied_to(self, state: Value<'b>) -> Value<'b> {
        let state = if self.drop { EXPECTED.add(state, self.threads) } else { state };
        let state = TRANSACTIONS.add(PENDING.add(state, self.threads), self.completed);
        let reloaded = (state & EXPECTED.mask()) << (PENDING.position - EXPECTED.position);
        let complete = (state & (PENDING.mask() | TRANSACTIONS.mask())).equals(0);
        complete.select(state ^ PHASE | reloaded, state)
    }
}

impl<'b> Lifter<'b> {
    /// One arrival, before sm_90. Gives the old state.
    pub(super) fn arrive_once(&self, address: Address) -> Value<'b> {
        self.releasing(address).update(Type::I64, |state| {
            let (expected, pending) = (state.low(), state.high() + 1);
            // The last arrival carries into the phase, and leaves the bits below it clear.
            let reloaded = pending | (expected | 0x4000_0000) & 0x7fff_ffff;
            expected.pair((pending & 0x7fff_ffff).equals(0).select(reloaded, pending))
        })
    }

    pub(super) fn arrival(&self, threads: Src, transactions: Transactions, drop: bool) -> Arrival<'b> {
        let completed = match transactions {
            Transactions::Expect(count) => -self.word(count),
            Transactions::Complete(count) => self.word(count),
        };
        Arrival { threads: self.word(threads), completed, drop }
    }

    /// Gives the old state.
    pub(super) fn arrive(&self, address: Address, arrival: Arrival<'b>) -> Value<'b> {
        self.releasing(address).update(Type::I64, |state| arrival.applied_to(state))
    }

    /// One lane arrives for all that are here with the same barrier. Gives them, and the high word of the old state.
    pub(super) fn arrive_together(&self, address: Address, arrival: Arrival<'b>) -> Value<'b> {
        let (b, barrier) = (self.b, self.releasing(address));
        let here = |kind, args: [_; 2]| b.emit(Op::Collective { kind, syncs: false }, Type::I32, &args);
        let peers = here(Collective::Match, [b.word(u32::MAX), barrier.address]);
        let [threads, completed] = [arrival.threads, arrival.completed]
            .map(|own| here(Collective::Reduce(IntOp::Add), [peers, own]));
        let (leader, seen) = (lowest(peers), b.variable(Type::I32));
        b.write(seen, b.word(0));
        b.when(leader.equals(b.special(Special::LaneId)), || {
            let all = Arrival { threads, completed, ..arrival };
            b.write(seen, barrier.update(Type::I64, |state| all.applied_to(state)).high());
        });
        b.effect(Op::Anchor, &[]);
        peers.pair(self.shuffle_here(b.read(seen), leader))
    }

    pub(super) fn arrive_after_copies(&self, address: Address, arrival: CopyArrival) {
        let (none, one) = (self.b.word(0), self.b.word(1));
        let arrive = |threads, completed| self.arrive(address, Arrival { threads, completed, drop: false });
        match arrival {
            CopyArrival::Arrive => self.arrive_once(address),
            CopyArrival::Count => arrive(one, none),
            CopyArrival::Transaction => arrive(none, one),
        };
    }

    /// Whether the phase in the top bit of `state` is over.
    pub(super) fn phase_is_over(&self, address: Address, state: Src) -> Value<'b> {
        let barrier = self.mbarrier(address);
        let high = Cell { address: barrier.address + 4, ..barrier }.read(Type::I32);
        self.b.effect(Op::Fence(Fence::Acquire, Scope::Block), &[]);
        (high ^ self.word(state)).is_negative()
    }

    fn mbarrier(&self, address: Address) -> Cell<'b> {
        Cell { address: self.address(address, Space::Shared), space: Space::Shared, scope: Scope::Block }
    }

    /// The barrier, after a fence: whoever sees an arrival must see what the thread stored before it.
    fn releasing(&self, address: Address) -> Cell<'b> {
        self.b.effect(Op::Fence(Fence::AcquireRelease, Scope::Block), &[]);
        self.mbarrier(address)
    }
}
