//! Arrays, and copies to and from them.

use redden_abi::arrays::{
    ArrayDescription2d, ArrayDescription3d, ArrayFlags, ChannelFormat, ChannelKind, DriverFormat,
};
use redden_abi::copies::{Direction, Extent, Position};
use redden_abi::{Handle, In, Out, Result, Status};

use crate::context::Call;
use crate::memory::array::{self, ARRAYS, PYRAMIDS, Run};
use crate::memory::format::Spelling;
use crate::memory::transfer::{Transfer, Volume};

/// An array, a byte of a row, and the row.
type Corner = (Handle, usize, usize);

fn rectangle((array, x, y): Corner, extent: Extent) -> Result<Volume> {
    ARRAYS.get(array)?.within(Position { x, y, z: 0 }, extent)
}

fn run((array, x, y): Corner, length: usize) -> Result<Run> {
    ARRAYS.get(array)?.run_at(x, y, length)
}

fn plane_in(
    call: Call,
    to: Corner,
    from: u64,
    pitch: usize,
    extent: Extent,
    direction: Direction,
) -> Result<Transfer> {
    let from = Volume::plane(from, pitch, extent.width)?;
    Transfer::new(call, rectangle(to, extent)?, from, extent, direction.to_device()?)
}

fn plane_out(
    call: Call,
    to: u64,
    pitch: usize,
    from: Corner,
    extent: Extent,
    direction: Direction,
) -> Result<Transfer> {
    let to = Volume::plane(to, pitch, extent.width)?;
    Transfer::new(call, to, rectangle(from, extent)?, extent, direction.out_of_device()?)
}

fn run_in(call: Call, to: Corner, from: Run, size: usize, direction: Direction) -> Result<Vec<Transfer>> {
    run(to, size)?.copy_from(call, from, size, direction.to_device()?)
}

fn run_out(call: Call, to: u64, from: Corner, size: usize, direction: Direction) -> Result<Vec<Transfer>> {
    Run::linear(to).copy_from(call, run(from, size)?, size, direction.out_of_device()?)
}

fn now(call: Call, pieces: Vec<Transfer>) -> Result<()> {
    pieces.into_iter().try_for_each(|piece| piece.now(call))
}

fn queue(call: Call, pieces: Vec<Transfer>, stream: Handle) -> Result<()> {
    pieces.into_iter().try_for_each(|piece| piece.queue(call, stream))
}

entry_points! { "Arrays", |call|
    Runtime[cudaCreateChannelDesc] Hip[hipCreateChannelDesc]
    (x: u32, y: u32, z: u32, w: u32, kind: ChannelKind) -> ChannelFormat {
        ChannelFormat { x, y, z, w, kind }
    }
    /// Channels are integers or floats: planar, packed and compressed formats are refused, as are sparse arrays.
    Runtime[cudaMallocArray] Hip[hipMallocArray]
    (array: Out<Handle>, format: In<ChannelFormat>, width: usize, height: usize, flags: ArrayFlags) {
        array.set_with(|| array::create(call, format.get()?.read()?, Extent { width, height, depth: 0 }, flags))
    }
    Runtime[cudaMalloc3DArray] Hip[hipMalloc3DArray]
    (array: Out<Handle>, format: In<ChannelFormat>, extent: Extent, flags: ArrayFlags) {
        array.set_with(|| array::create(call, format.get()?.read()?, extent, flags))
    }
    Runtime[cudaMallocMipmappedArray]
    (array: Out<Handle>, format: In<ChannelFormat>, extent: Extent, levels: u32, flags: ArrayFlags) {
        array.set_with(|| array::create_pyramid(call, format.get()?.read()?, extent, levels, flags))
    }
    Driver[cuArrayCreate_v2] Hip[hipArrayCreate]
    (array: Out<Handle>, plane: In<ArrayDescription2d>) {
        let ArrayDescription2d { width, height, format } = plane.get()?;
        array.set_with(|| array::create(call, format.read()?, Extent { width, height, depth: 0 }, ArrayFlags::NONE))
    }
    Driver[cuArray3DCreate_v2] Hip[hipArray3DCreate]
    (array: Out<Handle>, volume: In<ArrayDescription3d>) {
        let ArrayDescription3d { width, height, depth, format, flags } = volume.get()?;
        let extent = Extent { width, height, depth };
        array.set_with(|| array::create(call, format.read()?, extent, flags))
    }
    Driver[cuMipmappedArrayCreate]
    (array: Out<Handle>, volume: In<ArrayDescription3d>, levels: u32) {
        let ArrayDescription3d { width, height, depth, format, flags } = volume.get()?;
        let extent = Extent { width, height, depth };
        array.set_with(|| array::create_pyramid(call, format.read()?, extent, levels, flags))
    }
    Runtime[cudaFreeArray] Driver[cuArrayDestroy] Hip[hipArrayDestroy, hipFreeArray]
    (array: Handle) { array::free(call, array) }
    Runtime[cudaFreeMipmappedArray] Driver[cuMipmappedArrayDestroy]
    (array: Handle) { array::free_pyramid(call, array) }
    Runtime[cudaGetMipmappedArrayLevel] Driver[cuMipmappedArrayGetLevel]
    (level: Out<Handle>, array: Handle, index: u32) {
        level.set(*PYRAMIDS.get(array)?.get(index as usize).ok_or(Status::INVALID_VALUE)?)
    }

    Runtime[cudaGetChannelDesc] Hip[hipGetChannelDesc]
    (format: Out<ChannelFormat>, array: Handle) {
        format.set(ChannelFormat::of(ARRAYS.get(array)?.layout.format))
    }
    Runtime[cudaArrayGetInfo] Hip[hipArrayGetInfo]
    (format: Out<ChannelFormat>, extent: Out<Extent>, flags: Out<ArrayFlags>, array: Handle) {
        let array = ARRAYS.get(array)?;
        format.set_if_wanted(ChannelFormat::of(array.layout.format));
        extent.set_if_wanted(array.extent());
        flags.set_if_wanted(array.flags);
        Ok(())
    }
    Driver[cuArrayGetDescriptor_v2] Hip[hipArrayGetDescriptor]
    (plane: Out<ArrayDescription2d>, array: Handle) {
        let array = ARRAYS.get(array)?;
        let Extent { width, height, depth } = array.extent();
        Status::INVALID_VALUE.unless(depth == 0)?;
        plane.set(ArrayDescription2d { width, height, format: DriverFormat::of(array.layout.format) })
    }
    Driver[cuArray3DGetDescriptor_v2] Hip[hipArray3DGetDescriptor]
    (volume: Out<ArrayDescription3d>, array: Handle) {
        let array = ARRAYS.get(array)?;
        let (Extent { width, height, depth }, format) = (array.extent(), DriverFormat::of(array.layout.format));
        volume.set(ArrayDescription3d { width, height, depth, format, flags: array.flags })
    }

    Runtime[cudaMemcpy2DToArray / cudaMemcpy2DToArray_ptds] Hip[hipMemcpy2DToArray / hipMemcpy2DToArray_spt]
    (to: Handle, x: usize, y: usize, from: u64, pitch: usize, width: usize, height: usize, direction: Direction) {
        plane_in(call, (to, x, y), from, pitch, Extent::plane(width, height), direction)?.now(call)
    }
    Runtime[cudaMemcpy2DToArrayAsync / cudaMemcpy2DToArrayAsync_ptsz]
    Hip[hipMemcpy2DToArrayAsync / hipMemcpy2DToArrayAsync_spt]
    (
        to: Handle, x: usize, y: usize, from: u64, pitch: usize, width: usize, height: usize, direction: Direction,
        stream: Handle,
    ) {
        plane_in(call, (to, x, y), from, pitch, Extent::plane(width, height), direction)?.queue(call, stream)
    }
    Runtime[cudaMemcpy2DFromArray / cudaMemcpy2DFromArray_ptds] Hip[hipMemcpy2DFromArray / hipMemcpy2DFromArray_spt]
    (to: u64, pitch: usize, from: Handle, x: usize, y: usize, width: usize, height: usize, direction: Direction) {
        plane_out(call, to, pitch, (from, x, y), Extent::plane(width, height), direction)?.now(call)
    }
    Runtime[cudaMemcpy2DFromArrayAsync / cudaMemcpy2DFromArrayAsync_ptsz]
    Hip[hipMemcpy2DFromArrayAsync / hipMemcpy2DFromArrayAsync_spt]
    (
        to: u64, pitch: usize, from: Handle, x: usize, y: usize, width: usize, height: usize, direction: Direction,
        stream: Handle,
    ) {
        plane_out(call, to, pitch, (from, x, y), Extent::plane(width, height), direction)?.queue(call, stream)
    }
    Runtime[cudaMemcpy2DArrayToArray / cudaMemcpy2DArrayToArray_ptds] Hip[hipMemcpy2DArrayToArray]
    (
        to: Handle, to_x: usize, to_y: usize, from: Handle, x: usize, y: usize, width: usize, height: usize,
        direction: Direction,
    ) {
        let extent = Extent::plane(width, height);
        let (to, from) = (rectangle((to, to_x, to_y), extent)?, rectangle((from, x, y), extent)?);
        Transfer::new(call, to, from, extent, direction.to_device()?.out_of_device()?)?.now(call)
    }
    Runtime[cudaMemcpyToArray / cudaMemcpyToArray_ptds] Hip[hipMemcpyToArray]
    (to: Handle, x: usize, y: usize, from: u64, size: usize, direction: Direction) {
        now(call, run_in(call, (to, x, y), Run::linear(from), size, direction)?)
    }
    Runtime[cudaMemcpyToArrayAsync / cudaMemcpyToArrayAsync_ptsz]
    (to: Handle, x: usize, y: usize, from: u64, size: usize, direction: Direction, stream: Handle) {
        queue(call, run_in(call, (to, x, y), Run::linear(from), size, direction)?, stream)
    }
    Runtime[cudaMemcpyFromArray / cudaMemcpyFromArray_ptds] Hip[hipMemcpyFromArray / hipMemcpyFromArray_spt]
    (to: u64, from: Handle, x: usize, y: usize, size: usize, direction: Direction) {
        now(call, run_out(call, to, (from, x, y), size, direction)?)
    }
    Runtime[cudaMemcpyFromArrayAsync / cudaMemcpyFromArrayAsync_ptsz]
    (to: u64, from: Handle, x: usize, y: usize, size: usize, direction: Direction, stream: Handle) {
        queue(call, run_out(call, to, (from, x, y), size, direction)?, stream)
    }
    Runtime[cudaMemcpyArrayToArray / cudaMemcpyArrayToArray_ptds]
    (to: Handle, to_x: usize, to_y: usize, from: Handle, x: usize, y: usize, size: usize, direction: Direction) {
        now(call, run_in(call, (to, to_x, to_y), run((from, x, y), size)?, size, direction.out_of_device()?)?)
    }
    Driver[cuMemcpyHtoA_v2 / cuMemcpyHtoA_v2_ptds, cuMemcpyDtoA_v2 / cuMemcpyDtoA_v2_ptds]
    Hip[hipMemcpyDtoA, hipMemcpyHtoA]
    (to: Handle, x: usize, from: u64, size: usize) {
        now(call, run_in(call, (to, x, 0), Run::linear(from), size, Direction::DEFAULT)?)
    }
    Driver[cuMemcpyAtoH_v2 / cuMemcpyAtoH_v2_ptds, cuMemcpyAtoD_v2 / cuMemcpyAtoD_v2_ptds]
    Hip[hipMemcpyAtoD, hipMemcpyAtoH]
    (to: u64, from: Handle, x: usize, size: usize) {
        now(call, run_out(call, to, (from, x, 0), size, Direction::DEFAULT)?)
    }
}
