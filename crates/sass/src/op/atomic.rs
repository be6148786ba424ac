//! Atomic operations, and the barriers that live in shared memory (PTX's `mbarrier`).

use super::{Scope, Space};
use crate::{Address, Pred, Reg, Src};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicType {
    U32,
    S32,
    U64,
    S64,
    /// `.128`, for exchanges only.
    B128,
    /// `.F32.FTZ.RN`: denormals are flushed.
    F32,
    F64,
    F16x2,
    Bf16x2,
    /// Vectors in 2 or 4 registers, from sm_90. Each register is updated on its own, as the types above.
    F32Vector {
        words: u8,
    },
    F16Vector {
        words: u8,
    },
    Bf16Vector {
        words: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicFunction {
    Add,
    Min,
    Max,
    /// `old >= data ? 0 : old + 1`
    Increment,
    /// `old == 0 || old > data ? data : old - 1`
    Decrement,
    And,
    Or,
    Xor,
    Exchange,
}

/// What a `SYNCS.ARRIVE` adds to the count of outstanding transactions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transactions {
    /// `T0`, `T1`, `TR`: expects this many more.
    Expect(Src),
    /// `TX`: this many have completed.
    Complete(Src),
}

/// What `ARRIVES.LDGSTSBAR` does to a barrier once the thread's asynchronous copies are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CopyArrival {
    /// Before sm_90: as [`AtomicOp::Arrive`].
    Arrive,
    /// `.ARVCNT`: as [`AtomicOp::BarrierArrive`] with one arrival.
    Count,
    /// `.TRANSCNT`: as [`AtomicOp::BarrierArrive`] with one transaction completed.
    Transaction,
}

/// All are relaxed; fences around them give order.
#[derive(Clone, Debug, PartialEq)]
pub enum AtomicOp {
    /// `ATOMG.E.ADD.STRONG.GPU PT, R0, [R2.64], R4`, `ATOMS`, `ATOM`, `RED` and `REDG` (no `dst`). `dst` gets the old
    /// value. `ATOMS.POPC.INC.32` adds an immediate 1, and `SYNCS.EXCH.64` is an exchange.
    ///
    /// `done` is set unless the hardware lacks the operation in the space of a generic address, when the code
    /// falls back on a loop. An engine that has every operation everywhere always sets it.
    Update {
        dst: Reg,
        done: Pred,
        address: Address,
        data: Src,
        function: AtomicFunction,
        ty: AtomicType,
        space: Space,
        scope: Scope,
    },
    /// `ATOMG.E.CAS.STRONG.GPU PT, R0, [R2], R4, R5`: `dst` gets the old value, and `done` is as above.
    CompareSwap {
        dst: Reg,
        done: Pred,
        address: Address,
        expected: Reg,
        new: Reg,
        ty: AtomicType,
        space: Space,
        scope: Scope,
    },
    /// `ATOMS.CAST.SPIN R0, [R1], R2, R3`, `ATOMS.CAST.SPIN P0, [R1], R2, R3`: a compare-and-swap that gives
    /// 1 in `dst` and true in `stored` if it stored, else 0 and false. `done` is as above.
    CompareStore {
        dst: Reg,
        stored: Pred,
        done: Pred,
        address: Address,
        expected: Reg,
        new: Reg,
        ty: AtomicType,
        space: Space,
    },
    /// `ATOMS.ARRIVE.64 R0, [R2]`, sm_80 to sm_89: one arrival at a barrier; the pair `dst` gets its old state.
    ///
    /// The low word is `2^30 - expected`. The high word is the phase in bit 31 over `2^31 - pending`; an arrival
    /// adds 1 to it, and the one that flips the phase also takes `expected` from bits 0 to 30.
    Arrive { dst: Reg, address: Address },
    /// `SYNCS.ARRIVE.TRANS64.A1T0 R0, [UR4], RZ`, from sm_90; the pair `dst` gets the barrier's old state.
    ///
    /// Bits 1 to 20 hold `2^20 - expected`, bits 21 to 41 the transactions, bits 43 to 62 `2^20 - pending`, and bit
    /// 63 the phase, which flips when nothing is pending or outstanding. With `drop` (`.OPTOUT`) later phases expect
    /// that many fewer.
    BarrierArrive { dst: Reg, address: Address, arrivals: Src, transactions: Transactions, drop: bool },
    /// `SYNCS.ARRIVE.TRANS64.TMASK.ART0 R4, [R15+URZ], R6`: as above, but the pair `dst` gets the mask of the lanes
    /// and the high word of the state from before any of them arrived.
    BarrierArriveTogether {
        dst: Reg,
        address: Address,
        arrivals: Src,
        transactions: Transactions,
        drop: bool,
    },
    /// `SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R0`: whether the phase differs from bit 31 of `state`.
    BarrierTest { dst: Pred, address: Address, state: Src },
    /// `ARRIVES.LDGSTSBAR.64 [UR4]`.
    ArriveAfterCopies { address: Address, arrival: CopyArrival },
}
