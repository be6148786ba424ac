use crate::array::{ARRAYS, Array};
use crate::ffi::{Extent, In, Out, PitchedPointer, Position};
use crate::handles::Handle;
use crate::library::symbol;
use crate::process::primary_context;
use crate::status::{Result, Status};
use crate::transfer::{Direction, Transfer, Volume};

/// One side of a `cudaMemcpy3DParms`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Side {
    array: Handle,
    at: Position,
    pointer: PitchedPointer,
}

/// `cudaMemcpy3DParms`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoxCopy {
    from: Side,
    to: Side,
    extent: Extent,
    direction: Direction,
}

/// `cudaMemcpy3DPeerParms`: each side is followed by its device.
#[derive(Clone, Copy)]
#[repr(C)]
struct PeerBoxCopy {
    from: Side,
    from_ordinal: i32,
    to: Side,
    to_ordinal: i32,
    extent: Extent,
}

impl BoxCopy {
    pub fn transfer(self) -> Result<Transfer> {
        let array = |side: Side| (side.array != Handle::NULL).then(|| ARRAYS.get(side.array)).transpose();
        let (from, to) = (array(self.from)?, array(self.to)?);
        // With an array on either side, widths count its texels.
        let mut units = from.iter().chain(&to).map(|array| array.layout.format.texel_bytes());
        let unit = units.next().unwrap_or(1);
        Status::INVALID_VALUE.unless(units.all(|other| other == unit))?;
        let extent = Extent { width: self.extent.width.saturating_mul(unit), ..self.extent };
        let volume = |side: Side, array: Option<Array>| {
            let at = Position { x: side.at.x.saturating_mul(unit), ..side.at };
            array.map_or_else(|| Volume::within(side.pointer, at, extent), |array| array.within(at, extent))
        };
        Transfer::new(volume(self.to, to)?, volume(self.from, from)?, extent, self.direction)
    }

    pub fn describing(Transfer { to, from, extent, direction, .. }: Transfer) -> Self {
        let side = |Volume { address, pitch, slice_pitch }| {
            let height = slice_pitch.checked_div(pitch).unwrap_or(0).max(extent.height);
            let pointer =
                PitchedPointer { address, pitch: pitch.max(extent.width), width: extent.width, height };
            Side { pointer, ..Side::default() }
        };
        Self { from: side(from), to: side(to), extent, direction }
    }
}

impl PeerBoxCopy {
    fn transfer(self) -> Result<Transfer> {
        primary_context(self.from_ordinal).and(primary_context(self.to_ordinal))?;
        BoxCopy { from: self.from, to: self.to, extent: self.extent, direction: Direction::ON_DEVICE }
            .transfer()
    }
}

/// Where one side of a driver copy lies.
#[derive(Clone, Copy)]
#[repr(C)]
struct DriverMemory {
    memory_type: u32,
    host: u64,
    device: u64,
    array: Handle,
}

/// One side of a `CUDA_MEMCPY2D`.
#[derive(Clone, Copy)]
#[repr(C)]
struct DriverPlane {
    x: usize,
    y: usize,
    memory: DriverMemory,
    pitch: usize,
}

/// One side of a `CUDA_MEMCPY3D`.
#[derive(Clone, Copy)]
#[repr(C)]
struct DriverVolume {
    at: Position,
    level: usize,
    memory: DriverMemory,
    reserved: usize,
    pitch: usize,
    height: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct DriverPlaneCopy {
    from: DriverPlane,
    to: DriverPlane,
    width: usize,
    height: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverBoxCopy {
    from: DriverVolume,
    to: DriverVolume,
    extent: Extent,
}

impl DriverPlaneCopy {
    fn transfer(self) -> Result<Transfer> {
        let volume = |DriverPlane { x, y, memory, pitch }| DriverVolume {
            at: Position { x, y, z: 0 },
            level: 0,
            memory,
            reserved: 0,
            pitch,
            height: 0,
        };
        let extent = Extent::plane(self.width, self.height);
        DriverBoxCopy { from: volume(self.from), to: volume(self.to), extent }.transfer()
    }
}

impl DriverBoxCopy {
    pub fn transfer(self) -> Result<Transfer> {
        const HOST: u32 = 1;
        const DEVICE: u32 = 2;
        const ARRAY: u32 = 3;
        const UNIFIED: u32 = 4;
        const HIP_ARRAY: u32 = 10;
        const HIP_UNIFIED: u32 = 11;
        let volume = |DriverVolume { at, memory, pitch, height, .. }| {
            let address = match memory.memory_type {
                HOST => memory.host,
                DEVICE | UNIFIED | HIP_UNIFIED => memory.device,
                // HIP's number for managed memory.
                ARRAY if crate::entry::is_hip_call() => memory.device,
                ARRAY | HIP_ARRAY => return ARRAYS.get(memory.array)?.within(at, self.extent),
                _ => return Err(Status::INVALID_VALUE),
            };
            // Zero means that rows, or slices, lie end to end.
            let pitch = if pitch == 0 { self.extent.width } else { pitch };
            let height = if height == 0 { self.extent.height } else { height };
            Volume::within(PitchedPointer { address, pitch, width: pitch, height }, at, self.extent)
        };
        let direction =
            Direction::between(self.from.memory.memory_type == DEVICE, self.to.memory.memory_type == DEVICE);
        Transfer::new(volume(self.to)?, volume(self.from)?, self.extent, direction)
    }
}

fn plane(
    to: (u64, usize),
    from: (u64, usize),
    width: usize,
    height: usize,
    direction: Direction,
) -> Result<Transfer> {
    let (to, from) = (Volume::plane(to.0, to.1, width)?, Volume::plane(from.0, from.1, width)?);
    Transfer::new(to, from, Extent::plane(width, height), direction)
}

fn peer(to: u64, to_ordinal: i32, from: u64, from_ordinal: i32, size: usize) -> Result<Transfer> {
    primary_context(to_ordinal).and(primary_context(from_ordinal))?;
    Transfer::line(to, from, size, Direction::ON_DEVICE)
}

fn within_symbol(shadow: Handle, offset: usize, size: usize) -> Result<u64> {
    let (address, length) = symbol(shadow)?;
    let fits = offset.checked_add(size).is_some_and(|end| end <= length);
    Status::INVALID_VALUE.unless(fits).map(|()| address + offset as u64)
}

pub fn to_symbol(
    shadow: Handle,
    from: u64,
    size: usize,
    offset: usize,
    direction: Direction,
) -> Result<Transfer> {
    Transfer::line(within_symbol(shadow, offset, size)?, from, size, direction.to_device()?)
}

pub fn from_symbol(
    to: u64,
    shadow: Handle,
    size: usize,
    offset: usize,
    direction: Direction,
) -> Result<Transfer> {
    Transfer::line(to, within_symbol(shadow, offset, size)?, size, direction.out_of_device()?)
}

entry_points! { "Copies and symbols":
    cudaMemcpy | cudaMemcpy_ptds / hipMemcpy | hipMemcpy_spt(
        to: u64, from: u64, size: usize, direction: Direction
    ) {
        Transfer::line(to, from, size, direction)?.now()
    }
    /// Every asynchronous copy waits if one side is pageable memory.
    cudaMemcpyAsync | cudaMemcpyAsync_ptsz / hipMemcpyAsync | hipMemcpyAsync_spt(
        to: u64, from: u64, size: usize, direction: Direction, stream: Handle
    ) {
        Transfer::line(to, from, size, direction)?.queue(stream)
    }
    cudaMemcpy2D | cudaMemcpy2D_ptds / hipMemcpy2D | hipMemcpy2D_spt(
        to: u64, to_pitch: usize, from: u64, from_pitch: usize, width: usize, height: usize,
        direction: Direction
    ) {
        plane((to, to_pitch), (from, from_pitch), width, height, direction)?.now()
    }
    cudaMemcpy2DAsync | cudaMemcpy2DAsync_ptsz / hipMemcpy2DAsync | hipMemcpy2DAsync_spt(
        to: u64, to_pitch: usize, from: u64, from_pitch: usize, width: usize, height: usize,
        direction: Direction, stream: Handle
    ) {
        plane((to, to_pitch), (from, from_pitch), width, height, direction)?.queue(stream)
    }
    cudaMemcpy3D | cudaMemcpy3D_ptds / hipMemcpy3D | hipMemcpy3D_spt(copy: In<BoxCopy>) {
        copy.get()?.transfer()?.now()
    }
    cudaMemcpy3DAsync | cudaMemcpy3DAsync_ptsz / hipMemcpy3DAsync | hipMemcpy3DAsync_spt(
        copy: In<BoxCopy>, stream: Handle
    ) {
        copy.get()?.transfer()?.queue(stream)
    }
    cudaMemcpyPeer / hipMemcpyPeer(to: u64, to_ordinal: i32, from: u64, from_ordinal: i32, size: usize) {
        let transfer = peer(to, to_ordinal, from, from_ordinal, size)?;
        primary_context(from_ordinal)?.synchronize()?;
        primary_context(to_ordinal)?.synchronize()?;
        transfer.now()
    }
    cudaMemcpyPeerAsync / hipMemcpyPeerAsync(
        to: u64, to_ordinal: i32, from: u64, from_ordinal: i32, size: usize, stream: Handle
    ) {
        peer(to, to_ordinal, from, from_ordinal, size)?.queue(stream)
    }
    cudaMemcpy3DPeerAsync | cudaMemcpy3DPeerAsync_ptsz / hipMemcpy3DPeerAsync(
        copy: In<PeerBoxCopy>, stream: Handle
    ) {
        copy.get()?.transfer()?.queue(stream)
    }
    cudaMemcpy3DPeer | cudaMemcpy3DPeer_ptds / hipMemcpy3DPeer(copy: In<PeerBoxCopy>) {
        let copy = copy.get()?;
        primary_context(copy.from_ordinal)?.synchronize()?;
        primary_context(copy.to_ordinal)?.synchronize()?;
        copy.transfer()?.now()
    }

    cudaGetSymbolAddress / hipGetSymbolAddress(address: Out<u64>, shadow: Handle) {
        address.set(symbol(shadow)?.0)
    }
    cudaGetSymbolSize / hipGetSymbolSize(size: Out<usize>, shadow: Handle) { size.set(symbol(shadow)?.1) }
    cudaMemcpyToSymbol | cudaMemcpyToSymbol_ptds / hipMemcpyToSymbol | hipMemcpyToSymbol_spt(
        shadow: Handle, from: u64, size: usize, offset: usize, direction: Direction
    ) {
        to_symbol(shadow, from, size, offset, direction)?.now()
    }
    cudaMemcpyToSymbolAsync | cudaMemcpyToSymbolAsync_ptsz / hipMemcpyToSymbolAsync
        | hipMemcpyToSymbolAsync_spt(
        shadow: Handle, from: u64, size: usize, offset: usize, direction: Direction, stream: Handle
    ) {
        to_symbol(shadow, from, size, offset, direction)?.queue(stream)
    }
    cudaMemcpyFromSymbol | cudaMemcpyFromSymbol_ptds / hipMemcpyFromSymbol | hipMemcpyFromSymbol_spt(
        to: u64, shadow: Handle, size: usize, offset: usize, direction: Direction
    ) {
        from_symbol(to, shadow, size, offset, direction)?.now()
    }
    cudaMemcpyFromSymbolAsync | cudaMemcpyFromSymbolAsync_ptsz / hipMemcpyFromSymbolAsync
        | hipMemcpyFromSymbolAsync_spt(
        to: u64, shadow: Handle, size: usize, offset: usize, direction: Direction, stream: Handle
    ) {
        from_symbol(to, shadow, size, offset, direction)?.queue(stream)
    }

    cuMemcpy | cuMemcpy_ptds(to: u64, from: u64, size: usize) {
        Transfer::line(to, from, size, Direction::INFERRED)?.now()
    }
    cuMemcpyAsync | cuMemcpyAsync_ptsz(to: u64, from: u64, size: usize, stream: Handle) {
        Transfer::line(to, from, size, Direction::INFERRED)?.queue(stream)
    }
    cuMemcpyHtoD_v2 | cuMemcpyHtoD_v2_ptds / hipMemcpyHtoD(to: u64, from: u64, size: usize) {
        Transfer::line(to, from, size, Direction::TO_DEVICE)?.now()
    }
    cuMemcpyHtoDAsync_v2 | cuMemcpyHtoDAsync_v2_ptsz / hipMemcpyHtoDAsync(
        to: u64, from: u64, size: usize, stream: Handle
    ) {
        Transfer::line(to, from, size, Direction::TO_DEVICE)?.queue(stream)
    }
    cuMemcpyDtoH_v2 | cuMemcpyDtoH_v2_ptds / hipMemcpyDtoH(to: u64, from: u64, size: usize) {
        Transfer::line(to, from, size, Direction::TO_HOST)?.now()
    }
    cuMemcpyDtoHAsync_v2 | cuMemcpyDtoHAsync_v2_ptsz / hipMemcpyDtoHAsync(
        to: u64, from: u64, size: usize, stream: Handle
    ) {
        Transfer::line(to, from, size, Direction::TO_HOST)?.queue(stream)
    }
    cuMemcpyDtoD_v2 | cuMemcpyDtoD_v2_ptds / hipMemcpyDtoD(to: u64, from: u64, size: usize) {
        Transfer::line(to, from, size, Direction::ON_DEVICE)?.now()
    }
    cuMemcpyDtoDAsync_v2 | cuMemcpyDtoDAsync_v2_ptsz / hipMemcpyDtoDAsync(
        to: u64, from: u64, size: usize, stream: Handle
    ) {
        Transfer::line(to, from, size, Direction::ON_DEVICE)?.queue(stream)
    }
    cuMemcpy2D_v2 | cuMemcpy2D_v2_ptds | cuMemcpy2DUnaligned_v2 | cuMemcpy2DUnaligned_v2_ptds
        / hipDrvMemcpy2DUnaligned | hipMemcpyParam2D(
        copy: In<DriverPlaneCopy>
    ) {
        copy.get()?.transfer()?.now()
    }
    cuMemcpy2DAsync_v2 | cuMemcpy2DAsync_v2_ptsz / hipMemcpyParam2DAsync(
        copy: In<DriverPlaneCopy>, stream: Handle
    ) {
        copy.get()?.transfer()?.queue(stream)
    }
    cuMemcpy3D_v2 | cuMemcpy3D_v2_ptds / hipDrvMemcpy3D(copy: In<DriverBoxCopy>) {
        copy.get()?.transfer()?.now()
    }
    cuMemcpy3DAsync_v2 | cuMemcpy3DAsync_v2_ptsz / hipDrvMemcpy3DAsync(
        copy: In<DriverBoxCopy>, stream: Handle
    ) {
        copy.get()?.transfer()?.queue(stream)
    }
}
