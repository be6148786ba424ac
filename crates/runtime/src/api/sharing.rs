//! Memory and events that processes share, and memory that devices do.

use redden_abi::contexts::{HipPeerAttribute, PeerAttribute};
use redden_abi::memory::{IpcFlags, IpcHandle};
use redden_abi::{Handle, Out, Result, Status};

use crate::context::{CONTEXTS, Call, Context, primary_context};
use crate::handles::lock;
use crate::memory::shared;
use crate::stream::Event;

pub fn can_reach(context: &Context, peer: &Context) -> bool {
    context.ordinal != peer.ordinal && context.device.can_reach(&*peer.device)
}

fn peer_attribute(is_access: bool, ordinal: i32, peer: i32) -> Result<i32> {
    let (context, peer) = (primary_context(ordinal)?, primary_context(peer)?);
    Status::INVALID_DEVICE
        .unless(ordinal != peer.ordinal)
        .map(|()| (is_access && can_reach(context, peer)).into())
}

fn enable(call: Call, peer: &Context, flags: u32) -> Result<()> {
    let context = call.context()?;
    Status::INVALID_VALUE
        .unless(flags == 0)
        .and(Status::INVALID_DEVICE.unless(peer.ordinal != context.ordinal))?;
    Status::NO_PEER_ACCESS.unless(can_reach(context, peer))?;
    context.check(context.device.reach(&*peer.device))?;
    Status::PEER_ALREADY_ENABLED.unless(lock(&context.preferences).peers.insert(peer.handle))
}

fn disable(call: Call, peer: &Context) -> Result<()> {
    Status::PEER_NOT_ENABLED.unless(lock(&call.context()?.preferences).peers.remove(&peer.handle))
}

entry_points! { "Sharing between processes and devices", |call|
    Runtime[cudaIpcGetMemHandle] Driver[cuIpcGetMemHandle] Hip[hipIpcGetMemHandle]
    (handle: Out<IpcHandle>, address: u64) {
        call.context()?;
        handle.set_with(|| Ok(IpcHandle { reserved: shared::share(address)? }))
    }
    Runtime[cudaIpcOpenMemHandle] Driver[cuIpcOpenMemHandle, cuIpcOpenMemHandle_v2] Hip[hipIpcOpenMemHandle]
    (address: Out<u64>, handle: IpcHandle, flags: IpcFlags) {
        Status::INVALID_VALUE.unless(flags.0 == 0 || flags.is_named())?;
        address.set_with(|| shared::open(call.context()?, handle.reserved))
    }
    Runtime[cudaIpcCloseMemHandle] Driver[cuIpcCloseMemHandle] Hip[hipIpcCloseMemHandle]
    (address: u64) { shared::close(address) }
    Runtime[cudaIpcGetEventHandle] Driver[cuIpcGetEventHandle] Hip[hipIpcGetEventHandle]
    (handle: Out<IpcHandle>, event: Handle) { handle.set(IpcHandle { reserved: Event::get(call, event)?.share()? }) }
    /// Making a stream wait for another process's recording makes the calling thread wait too.
    Runtime[cudaIpcOpenEventHandle] Driver[cuIpcOpenEventHandle] Hip[hipIpcOpenEventHandle]
    (event: Out<Handle>, handle: IpcHandle) { event.set_with(|| Event::open(call, &handle.reserved)) }

    Runtime[cudaDeviceCanAccessPeer] Driver[cuDeviceCanAccessPeer] Hip[hipDeviceCanAccessPeer]
    (can: Out<i32>, ordinal: i32, peer: i32) {
        can.set(can_reach(primary_context(ordinal)?, primary_context(peer)?).into())
    }
    /// Only access is reported: atomics and arrays are not promised.
    Runtime[cudaDeviceGetP2PAttribute] Driver[cuDeviceGetP2PAttribute]
    (value: Out<i32>, attribute: PeerAttribute, ordinal: i32, peer: i32) {
        value.set(peer_attribute(attribute == PeerAttribute::ACCESS_SUPPORTED, ordinal, peer)?)
    }
    /// The same.
    Hip[hipDeviceGetP2PAttribute]
    (value: Out<i32>, attribute: HipPeerAttribute, ordinal: i32, peer: i32) {
        value.set(peer_attribute(attribute == HipPeerAttribute::ACCESS_SUPPORTED, ordinal, peer)?)
    }
    Runtime[cudaDeviceEnablePeerAccess] Hip[hipDeviceEnablePeerAccess]
    (peer: i32, flags: u32) { enable(call, primary_context(peer)?, flags) }
    Driver[cuCtxEnablePeerAccess]
    (peer: Handle, flags: u32) { enable(call, CONTEXTS.get(peer)?, flags) }
    /// Kernels can still reach the memory afterwards.
    Runtime[cudaDeviceDisablePeerAccess] Hip[hipDeviceDisablePeerAccess]
    (peer: i32) { disable(call, primary_context(peer)?) }
    /// The same.
    Driver[cuCtxDisablePeerAccess]
    (peer: Handle) { disable(call, CONTEXTS.get(peer)?) }
}
