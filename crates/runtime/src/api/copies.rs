//! Copies between pointers and symbols.

use redden_abi::copies::{
    Copy3d, Direction, DriverCopy2d, DriverCopy3d, Extent, HipCopy2d, HipCopy3d, PeerCopy3d,
};
use redden_abi::{Handle, In, Out, Result, Status};

use crate::context::{CONTEXTS, Call, primary_context};
use crate::kernel::library::symbol;
use crate::memory::boxes::CopyDescription;
use crate::memory::synchronize;
use crate::memory::transfer::{Transfer, Volume};

fn plane(
    call: Call,
    to: (u64, usize),
    from: (u64, usize),
    width: usize,
    height: usize,
    direction: Direction,
) -> Result<Transfer> {
    let (to, from) = (Volume::plane(to.0, to.1, width)?, Volume::plane(from.0, from.1, width)?);
    Transfer::new(call, to, from, Extent::plane(width, height), direction)
}

fn peer(call: Call, to: u64, to_ordinal: i32, from: u64, from_ordinal: i32, size: usize) -> Result<Transfer> {
    primary_context(to_ordinal).and(primary_context(from_ordinal))?;
    Transfer::line(call, to, from, size, Direction::DEVICE_TO_DEVICE)
}

fn within_symbol(call: Call, shadow: Handle, offset: usize, size: usize) -> Result<u64> {
    let (address, length) = symbol(call, shadow)?;
    let fits = offset.checked_add(size).is_some_and(|end| end <= length);
    Status::INVALID_VALUE.unless(fits).map(|()| address + offset as u64)
}

pub fn to_symbol(
    call: Call,
    shadow: Handle,
    from: u64,
    size: usize,
    offset: usize,
    direction: Direction,
) -> Result<Transfer> {
    Transfer::line(call, within_symbol(call, shadow, offset, size)?, from, size, direction.to_device()?)
}

pub fn from_symbol(
    call: Call,
    to: u64,
    shadow: Handle,
    size: usize,
    offset: usize,
    direction: Direction,
) -> Result<Transfer> {
    Transfer::line(call, to, within_symbol(call, shadow, offset, size)?, size, direction.out_of_device()?)
}

entry_points! { "Copies and symbols", |call|
    Runtime[cudaMemcpy / cudaMemcpy_ptds] Hip[hipMemcpy / hipMemcpy_spt]
    (to: u64, from: u64, size: usize, direction: Direction) {
        Transfer::line(call, to, from, size, direction)?.now(call)
    }
    /// Every asynchronous copy waits if one side is pageable memory.
    Runtime[cudaMemcpyAsync / cudaMemcpyAsync_ptsz] Hip[hipMemcpyAsync / hipMemcpyAsync_spt]
    (to: u64, from: u64, size: usize, direction: Direction, stream: Handle) {
        Transfer::line(call, to, from, size, direction)?.queue(call, stream)
    }
    Runtime[cudaMemcpy2D / cudaMemcpy2D_ptds] Hip[hipMemcpy2D / hipMemcpy2D_spt]
    (to: u64, to_pitch: usize, from: u64, from_pitch: usize, width: usize, height: usize, direction: Direction) {
        plane(call, (to, to_pitch), (from, from_pitch), width, height, direction)?.now(call)
    }
    Runtime[cudaMemcpy2DAsync / cudaMemcpy2DAsync_ptsz] Hip[hipMemcpy2DAsync / hipMemcpy2DAsync_spt]
    (
        to: u64, to_pitch: usize, from: u64, from_pitch: usize, width: usize, height: usize, direction: Direction,
        stream: Handle,
    ) {
        plane(call, (to, to_pitch), (from, from_pitch), width, height, direction)?.queue(call, stream)
    }
    Runtime[cudaMemcpy3D / cudaMemcpy3D_ptds] Hip[hipMemcpy3D / hipMemcpy3D_spt]
    (copy: In<Copy3d>) {
        copy.get()?.transfer(call)?.now(call)
    }
    Runtime[cudaMemcpy3DAsync / cudaMemcpy3DAsync_ptsz] Hip[hipMemcpy3DAsync / hipMemcpy3DAsync_spt]
    (copy: In<Copy3d>, stream: Handle) {
        copy.get()?.transfer(call)?.queue(call, stream)
    }
    Runtime[cudaMemcpyPeer] Hip[hipMemcpyPeer]
    (to: u64, to_ordinal: i32, from: u64, from_ordinal: i32, size: usize) {
        let transfer = peer(call, to, to_ordinal, from, from_ordinal, size)?;
        synchronize(primary_context(from_ordinal)?)?;
        synchronize(primary_context(to_ordinal)?)?;
        transfer.now(call)
    }
    Driver[cuMemcpyPeer / cuMemcpyPeer_ptds]
    (to: u64, to_context: Handle, from: u64, from_context: Handle, size: usize) {
        let transfer = Transfer::line(call, to, from, size, Direction::DEVICE_TO_DEVICE)?;
        synchronize(CONTEXTS.get(from_context)?)?;
        synchronize(CONTEXTS.get(to_context)?)?;
        transfer.now(call)
    }
    Driver[cuMemcpyPeerAsync / cuMemcpyPeerAsync_ptsz]
    (to: u64, to_context: Handle, from: u64, from_context: Handle, size: usize, stream: Handle) {
        CONTEXTS.get(to_context).and(CONTEXTS.get(from_context))?;
        Transfer::line(call, to, from, size, Direction::DEVICE_TO_DEVICE)?.queue(call, stream)
    }
    Runtime[cudaMemcpyPeerAsync] Hip[hipMemcpyPeerAsync]
    (to: u64, to_ordinal: i32, from: u64, from_ordinal: i32, size: usize, stream: Handle) {
        peer(call, to, to_ordinal, from, from_ordinal, size)?.queue(call, stream)
    }
    Runtime[cudaMemcpy3DPeerAsync / cudaMemcpy3DPeerAsync_ptsz] Hip[hipMemcpy3DPeerAsync]
    (copy: In<PeerCopy3d>, stream: Handle) {
        copy.get()?.transfer(call)?.queue(call, stream)
    }
    Runtime[cudaMemcpy3DPeer / cudaMemcpy3DPeer_ptds] Hip[hipMemcpy3DPeer]
    (copy: In<PeerCopy3d>) {
        let copy = copy.get()?;
        synchronize(primary_context(copy.from_ordinal)?)?;
        synchronize(primary_context(copy.to_ordinal)?)?;
        copy.transfer(call)?.now(call)
    }

    Runtime[cudaGetSymbolAddress] Hip[hipGetSymbolAddress]
    (address: Out<u64>, shadow: Handle) {
        address.set(symbol(call, shadow)?.0)
    }
    Runtime[cudaGetSymbolSize] Hip[hipGetSymbolSize]
    (size: Out<usize>, shadow: Handle) { size.set(symbol(call, shadow)?.1) }
    Runtime[cudaMemcpyToSymbol / cudaMemcpyToSymbol_ptds] Hip[hipMemcpyToSymbol / hipMemcpyToSymbol_spt]
    (shadow: Handle, from: u64, size: usize, offset: usize, direction: Direction) {
        to_symbol(call, shadow, from, size, offset, direction)?.now(call)
    }
    Runtime[cudaMemcpyToSymbolAsync / cudaMemcpyToSymbolAsync_ptsz]
    Hip[hipMemcpyToSymbolAsync / hipMemcpyToSymbolAsync_spt]
    (shadow: Handle, from: u64, size: usize, offset: usize, direction: Direction, stream: Handle) {
        to_symbol(call, shadow, from, size, offset, direction)?.queue(call, stream)
    }
    Runtime[cudaMemcpyFromSymbol / cudaMemcpyFromSymbol_ptds] Hip[hipMemcpyFromSymbol / hipMemcpyFromSymbol_spt]
    (to: u64, shadow: Handle, size: usize, offset: usize, direction: Direction) {
        from_symbol(call, to, shadow, size, offset, direction)?.now(call)
    }
    Runtime[cudaMemcpyFromSymbolAsync / cudaMemcpyFromSymbolAsync_ptsz]
    Hip[hipMemcpyFromSymbolAsync / hipMemcpyFromSymbolAsync_spt]
    (to: u64, shadow: Handle, size: usize, offset: usize, direction: Direction, stream: Handle) {
        from_symbol(call, to, shadow, size, offset, direction)?.queue(call, stream)
    }

    Driver[cuMemcpy / cuMemcpy_ptds]
    (to: u64, from: u64, size: usize) {
        Transfer::line(call, to, from, size, Direction::DEFAULT)?.now(call)
    }
    Driver[cuMemcpyAsync / cuMemcpyAsync_ptsz]
    (to: u64, from: u64, size: usize, stream: Handle) {
        Transfer::line(call, to, from, size, Direction::DEFAULT)?.queue(call, stream)
    }
    Driver[cuMemcpyHtoD_v2 / cuMemcpyHtoD_v2_ptds] Hip[hipMemcpyHtoD]
    (to: u64, from: u64, size: usize) {
        Transfer::line(call, to, from, size, Direction::HOST_TO_DEVICE)?.now(call)
    }
    Driver[cuMemcpyHtoDAsync_v2 / cuMemcpyHtoDAsync_v2_ptsz] Hip[hipMemcpyHtoDAsync]
    (to: u64, from: u64, size: usize, stream: Handle) {
        Transfer::line(call, to, from, size, Direction::HOST_TO_DEVICE)?.queue(call, stream)
    }
    Driver[cuMemcpyDtoH_v2 / cuMemcpyDtoH_v2_ptds] Hip[hipMemcpyDtoH]
    (to: u64, from: u64, size: usize) {
        Transfer::line(call, to, from, size, Direction::DEVICE_TO_HOST)?.now(call)
    }
    Driver[cuMemcpyDtoHAsync_v2 / cuMemcpyDtoHAsync_v2_ptsz] Hip[hipMemcpyDtoHAsync]
    (to: u64, from: u64, size: usize, stream: Handle) {
        Transfer::line(call, to, from, size, Direction::DEVICE_TO_HOST)?.queue(call, stream)
    }
    Driver[cuMemcpyDtoD_v2 / cuMemcpyDtoD_v2_ptds] Hip[hipMemcpyDtoD]
    (to: u64, from: u64, size: usize) {
        Transfer::line(call, to, from, size, Direction::DEVICE_TO_DEVICE)?.now(call)
    }
    Driver[cuMemcpyDtoDAsync_v2 / cuMemcpyDtoDAsync_v2_ptsz] Hip[hipMemcpyDtoDAsync]
    (to: u64, from: u64, size: usize, stream: Handle) {
        Transfer::line(call, to, from, size, Direction::DEVICE_TO_DEVICE)?.queue(call, stream)
    }
    Driver[cuMemcpy2D_v2 / cuMemcpy2D_v2_ptds, cuMemcpy2DUnaligned_v2 / cuMemcpy2DUnaligned_v2_ptds]
    (copy: In<DriverCopy2d>) {
        copy.get()?.transfer(call)?.now(call)
    }
    Hip[hipDrvMemcpy2DUnaligned, hipMemcpyParam2D]
    (copy: In<HipCopy2d>) {
        copy.get()?.transfer(call)?.now(call)
    }
    Driver[cuMemcpy2DAsync_v2 / cuMemcpy2DAsync_v2_ptsz]
    (copy: In<DriverCopy2d>, stream: Handle) {
        copy.get()?.transfer(call)?.queue(call, stream)
    }
    Hip[hipMemcpyParam2DAsync]
    (copy: In<HipCopy2d>, stream: Handle) {
        copy.get()?.transfer(call)?.queue(call, stream)
    }
    Driver[cuMemcpy3D_v2 / cuMemcpy3D_v2_ptds]
    (copy: In<DriverCopy3d>) {
        copy.get()?.transfer(call)?.now(call)
    }
    Hip[hipDrvMemcpy3D]
    (copy: In<HipCopy3d>) {
        copy.get()?.transfer(call)?.now(call)
    }
    Driver[cuMemcpy3DAsync_v2 / cuMemcpy3DAsync_v2_ptsz]
    (copy: In<DriverCopy3d>, stream: Handle) {
        copy.get()?.transfer(call)?.queue(call, stream)
    }
    Hip[hipDrvMemcpy3DAsync]
    (copy: In<HipCopy3d>, stream: Handle) {
        copy.get()?.transfer(call)?.queue(call, stream)
    }
}
