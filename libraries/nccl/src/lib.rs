//! NCCL, for one rank. Every collective is then a copy.

use std::cell::RefCell;

use redden_device::{Rectangle, Rows};
use redden_library::prelude::*;
use redden_runtime::library::{allocate, copy, free};

const INVALID_USAGE: i32 = 5;
const STATUSES: Statuses = Statuses {
    execution_failed: 1,
    out_of_memory: 1,
    not_initialized: 1,
    invalid_value: 4,
    not_supported: INVALID_USAGE,
};

pub static LIBRARY: Library = Library::new("NCCL", table!("nccl"), STATUSES, &[&ROWS]);

/// That of the headers from which the table was made.
const VERSION: i32 = 23203;
const NO_COLOUR: i64 = -1;

struct Communicator {
    device: i32,
}

impl Object for Communicator {}

type Comm = Arc<Communicator>;

/// The bytes of a `ncclDataType_t`.
#[derive(Clone, Copy)]
struct Element(usize);

/// One of the reductions that give a lone number back as it is.
struct Reduction;

enumerations! {
    Element { 0 | 1 | 10 | 11 => Self(1), 6 | 9 => Self(2), 2 | 3 | 7 => Self(4), 4 | 5 | 8 => Self(8) }
    Reduction { 0..=4 => Self }
}

/// The sends and receives of a group, which are paired when it ends.
#[derive(Default)]
struct Pending {
    depth: usize,
    sends: Vec<(Address, usize)>,
    receives: Vec<(Address, usize, Handle)>,
}

thread_local! {
    static PENDING: RefCell<Pending> = RefCell::default();
}

fn bytes(Count(count): Count, Element(size): Element) -> Result<usize> {
    count.checked_mul(size).ok_or(Status::INVALID_VALUE.into())
}

fn pass(call: &Call, from: Address, to: Address, bytes: usize, stream: Handle) -> Result<()> {
    let line = |address| Rows { address, pitch: bytes };
    if from == to || bytes == 0 {
        Ok(())
    } else {
        copy(call.runtime, line(to), line(from), Rectangle::line(bytes), Some(stream))
    }
}

fn join(call: &Call, handle: Out<Handle>, ranks: i64, rank: i64) -> Result<()> {
    invalid_unless((0..ranks).contains(&rank))?;
    if ranks > 1 {
        return unsupported("more than one rank");
    }
    create(handle, Communicator { device: call.runtime.context()?.ordinal })
}

fn end_group(call: &Call) -> Result<()> {
    let depth = PENDING.with_borrow(|pending| pending.depth).checked_sub(1).ok_or(own(INVALID_USAGE))?;
    PENDING.with_borrow_mut(|pending| pending.depth = depth);
    if depth > 0 {
        return Ok(());
    }
    let Pending { sends, receives, .. } = PENDING.take();
    own(INVALID_USAGE)
        .unless(sends.iter().map(|send| send.1).eq(receives.iter().map(|receive| receive.1)))?;
    sends
        .into_iter()
        .zip(receives)
        .try_for_each(|((from, bytes), (to, _, stream))| pass(call, from, to, bytes, stream))
}

/// With one rank, a message outside a group could never meet its other half.
fn in_group(peer: i64, add: impl FnOnce(&mut Pending)) -> Result<()> {
    invalid_unless(peer == 0)?;
    PENDING.with_borrow_mut(|pending| own(INVALID_USAGE).unless(pending.depth > 0).map(|()| add(pending)))
}

rows! { ROWS: Host, |call|
    ["ncclGetVersion"] (version: Out<i32>) { version.set(VERSION) }
    ["ncclGetErrorString"] (status: i64) -> &CStr { Ok(call.library.status_name(status)) }
    ["ncclGetLastError"] () -> &CStr { Ok(c"") }
    ["ncclGetUniqueId"] (id: Out<[u8; 128]>) { id.set([1; 128]) }

    /// More than one rank is refused.
    ["ncclCommInitRank", "ncclCommInitRankConfig"] (handle: Out<Handle>, ranks: i64, _: (), rank: i64) { join(call, handle, ranks, rank) }
    ["ncclCommInitRankScalable"] (handle: Out<Handle>, ranks: i64, rank: i64) { join(call, handle, ranks, rank) }
    ["ncclCommInitAll"] (handle: Out<Handle>, ranks: i64) { join(call, handle, ranks, 0) }
    ["ncclCommSplit"] (_: Comm, colour: i64, _: (), handle: Out<Handle>) {
        if colour == NO_COLOUR { handle.set(Handle::NULL) } else { join(call, handle, 1, 0) }
    }
    ["ncclCommDestroy", "ncclCommAbort"] (handle: Handle) { if handle == Handle::NULL { Ok(()) } else { destroy::<Communicator>(handle) } }
    ["ncclCommFinalize", "ncclCommDeregister"] (_: Comm) { Ok(()) }
    ["ncclCommRegister"] (_: Comm, buffer: Address, _: (), token: Out<u64>) { token.set(buffer) }
    ["ncclCommCount"] (_: Comm, ranks: Out<i32>) { ranks.set(1) }
    ["ncclCommUserRank", "ncclCommGetAsyncError"] (_: Comm, zero: Out<i32>) { zero.set(0) }
    ["ncclCommCuDevice"] (communicator: Comm, device: Out<i32>) { device.set(communicator.device) }
    ["ncclMemAlloc"] (address: Out<u64>, Count(size): Count) { address.set_with(|| allocate(call.runtime, size)) }
    ["ncclMemFree"] (address: Address) { free(call.runtime, address) }

    ["ncclAllReduce", "ncclAllReduceConfig", "ncclReduceScatter", "ncclReduceScatterConfig"]
    (from: Address, to: Address, count: Count, element: Element, _: Reduction, _: Comm, stream: Handle) {
        pass(call, from, to, bytes(count, element)?, stream)
    }
    ["ncclReduce", "ncclReduceConfig"]
    (from: Address, to: Address, count: Count, element: Element, _: Reduction, root: i64, _: Comm, stream: Handle) {
        invalid_unless(root == 0).and_then(|()| pass(call, from, to, bytes(count, element)?, stream))
    }
    ["ncclAllGather", "ncclAllGatherConfig", "ncclAlltoAll", "ncclAlltoAllConfig"]
    (from: Address, to: Address, count: Count, element: Element, _: Comm, stream: Handle) {
        pass(call, from, to, bytes(count, element)?, stream)
    }
    ["ncclBroadcast", "ncclBroadcastConfig", "ncclGather", "ncclGatherConfig", "ncclScatter", "ncclScatterConfig"]
    (from: Address, to: Address, count: Count, element: Element, root: i64, _: Comm, stream: Handle) {
        invalid_unless(root == 0).and_then(|()| pass(call, from, to, bytes(count, element)?, stream))
    }
    ["ncclBcast"] (_: (), _: (), _: Element, root: i64, _: Comm) { invalid_unless(root == 0) }

    ["ncclGroupStart"] () {
        PENDING.with_borrow_mut(|pending| pending.depth += 1);
        Ok(())
    }
    ["ncclGroupEnd"] () { end_group(call) }
    ["ncclSend"] (from: Address, count: Count, element: Element, peer: i64, _: Comm) {
        let bytes = bytes(count, element)?;
        in_group(peer, |pending| pending.sends.push((from, bytes)))
    }
    ["ncclRecv"] (to: Address, count: Count, element: Element, peer: i64, _: Comm, stream: Handle) {
        let bytes = bytes(count, element)?;
        in_group(peer, |pending| pending.receives.push((to, bytes, stream)))
    }
}
