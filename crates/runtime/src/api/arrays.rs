use crate::array::{self, ARRAYS, ChannelFormat, DriverFormat, PYRAMIDS, Run};
use crate::ffi::{Extent, In, Out, Position};
use crate::handles::Handle;
use crate::status::{Result, Status};
use crate::transfer::{Direction, Transfer, Volume};

/// `CUDA_ARRAY_DESCRIPTOR`.
#[derive(Clone, Copy)]
#[repr(C)]
struct DriverPlane {
    width: usize,
    height: usize,
    format: DriverFormat,
}

/// `CUDA_ARRAY3D_DESCRIPTOR`.
#[derive(Clone, Copy)]
#[repr(C)]
struct DriverVolume {
    extent: Extent,
    format: DriverFormat,
    flags: u32,
}

/// An array, a byte of a row, and the row.
type Corner = (Handle, usize, usize);

fn rectangle((array, x, y): Corner, extent: Extent) -> Result<Volume> {
    ARRAYS.get(array)?.within(Position { x, y, z: 0 }, extent)
}

fn run((array, x, y): Corner, length: usize) -> Result<Run> {
    ARRAYS.get(array)?.run_at(x, y, length)
}

fn plane_in(to: Corner, from: u64, pitch: usize, extent: Extent, direction: Direction) -> Result<Transfer> {
    let from = Volume::plane(from, pitch, extent.width)?;
    Transfer::new(rectangle(to, extent)?, from, extent, direction.to_device()?)
}

fn plane_out(to: u64, pitch: usize, from: Corner, extent: Extent, direction: Direction) -> Result<Transfer> {
    let to = Volume::plane(to, pitch, extent.width)?;
    Transfer::new(to, rectangle(from, extent)?, extent, direction.out_of_device()?)
}

fn run_in(to: Corner, from: Run, size: usize, direction: Direction) -> Result<Vec<Transfer>> {
    run(to, size)?.copy_from(from, size, direction.to_device()?)
}

fn run_out(to: u64, from: Corner, size: usize, direction: Direction) -> Result<Vec<Transfer>> {
    Run::linear(to).copy_from(run(from, size)?, size, direction.out_of_device()?)
}

fn now(pieces: Vec<Transfer>) -> Result<()> {
    pieces.into_iter().try_for_each(Transfer::now)
}

fn queue(pieces: Vec<Transfer>, stream: Handle) -> Result<()> {
    pieces.into_iter().try_for_each(|piece| piece.queue(stream))
}

entry_points! { "Arrays":
    cudaCreateChannelDesc / hipCreateChannelDesc(x: u32, y: u32, z: u32, w: u32, kind: u32) -> ChannelFormat {
        ChannelFormat { bits: [x, y, z, w], kind }
    }
    /// Channels are integers or floats: planar, packed and compressed formats are refused, as are sparse arrays.
    cudaMallocArray / hipMallocArray(
        array: Out<Handle>, format: In<ChannelFormat>, width: usize, height: usize, flags: u32
    ) {
        array.set_with(|| array::create(format.get()?.format()?, Extent { width, height, depth: 0 }, flags))
    }
    cudaMalloc3DArray / hipMalloc3DArray(
        array: Out<Handle>, format: In<ChannelFormat>, extent: Extent, flags: u32
    ) {
        array.set_with(|| array::create(format.get()?.format()?, extent, flags))
    }
    cudaMallocMipmappedArray(array: Out<Handle>, format: In<ChannelFormat>, extent: Extent, levels: u32, flags: u32) {
        array.set_with(|| array::create_pyramid(format.get()?.format()?, extent, levels, flags))
    }
    cuArrayCreate_v2 / hipArrayCreate(array: Out<Handle>, plane: In<DriverPlane>) {
        let DriverPlane { width, height, format } = plane.get()?;
        array.set_with(|| array::create(format.format()?, Extent { width, height, depth: 0 }, 0))
    }
    cuArray3DCreate_v2 / hipArray3DCreate(array: Out<Handle>, volume: In<DriverVolume>) {
        let DriverVolume { extent, format, flags } = volume.get()?;
        array.set_with(|| array::create(format.format()?, extent, flags))
    }
    cuMipmappedArrayCreate(array: Out<Handle>, volume: In<DriverVolume>, levels: u32) {
        let DriverVolume { extent, format, flags } = volume.get()?;
        array.set_with(|| array::create_pyramid(format.format()?, extent, levels, flags))
    }
    cudaFreeArray | cuArrayDestroy / hipArrayDestroy | hipFreeArray(array: Handle) { array::free(array) }
    cudaFreeMipmappedArray | cuMipmappedArrayDestroy(array: Handle) { array::free_pyramid(array) }
    cudaGetMipmappedArrayLevel | cuMipmappedArrayGetLevel(level: Out<Handle>, array: Handle, index: u32) {
        level.set(*PYRAMIDS.get(array)?.get(index as usize).ok_or(Status::INVALID_VALUE)?)
    }

    cudaGetChannelDesc / hipGetChannelDesc(format: Out<ChannelFormat>, array: Handle) {
        format.set(ChannelFormat::of(ARRAYS.get(array)?.layout.format))
    }
    cudaArrayGetInfo / hipArrayGetInfo(
        format: Out<ChannelFormat>, extent: Out<Extent>, flags: Out<u32>, array: Handle
    ) {
        let array = ARRAYS.get(array)?;
        format.set_if_wanted(ChannelFormat::of(array.layout.format));
        extent.set_if_wanted(array.extent());
        flags.set_if_wanted(array.flags);
        Ok(())
    }
    cuArrayGetDescriptor_v2 / hipArrayGetDescriptor(plane: Out<DriverPlane>, array: Handle) {
        let array = ARRAYS.get(array)?;
        let Extent { width, height, depth } = array.extent();
        Status::INVALID_VALUE.unless(depth == 0)?;
        plane.set(DriverPlane { width, height, format: DriverFormat::of(array.layout.format) })
    }
    cuArray3DGetDescriptor_v2 / hipArray3DGetDescriptor(volume: Out<DriverVolume>, array: Handle) {
        let array = ARRAYS.get(array)?;
        let format = DriverFormat::of(array.layout.format);
        volume.set(DriverVolume { extent: array.extent(), format, flags: array.flags })
    }

    cudaMemcpy2DToArray | cudaMemcpy2DToArray_ptds / hipMemcpy2DToArray | hipMemcpy2DToArray_spt(
        to: Handle, x: usize, y: usize, from: u64, pitch: usize, width: usize, height: usize, direction: Direction,
    ) {
        plane_in((to, x, y), from, pitch, Extent::plane(width, height), direction)?.now()
    }
    cudaMemcpy2DToArrayAsync | cudaMemcpy2DToArrayAsync_ptsz / hipMemcpy2DToArrayAsync
        | hipMemcpy2DToArrayAsync_spt(
        to: Handle, x: usize, y: usize, from: u64, pitch: usize, width: usize, height: usize, direction: Direction,
        stream: Handle,
    ) {
        plane_in((to, x, y), from, pitch, Extent::plane(width, height), direction)?.queue(stream)
    }
    cudaMemcpy2DFromArray | cudaMemcpy2DFromArray_ptds / hipMemcpy2DFromArray | hipMemcpy2DFromArray_spt(
        to: u64, pitch: usize, from: Handle, x: usize, y: usize, width: usize, height: usize, direction: Direction,
    ) {
        plane_out(to, pitch, (from, x, y), Extent::plane(width, height), direction)?.now()
    }
    cudaMemcpy2DFromArrayAsync | cudaMemcpy2DFromArrayAsync_ptsz / hipMemcpy2DFromArrayAsync
        | hipMemcpy2DFromArrayAsync_spt(
        to: u64, pitch: usize, from: Handle, x: usize, y: usize, width: usize, height: usize, direction: Direction,
        stream: Handle,
    ) {
        plane_out(to, pitch, (from, x, y), Extent::plane(width, height), direction)?.queue(stream)
    }
    cudaMemcpy2DArrayToArray | cudaMemcpy2DArrayToArray_ptds / hipMemcpy2DArrayToArray(
        to: Handle, to_x: usize, to_y: usize, from: Handle, x: usize, y: usize, width: usize, height: usize,
        direction: Direction,
    ) {
        let extent = Extent::plane(width, height);
        let (to, from) = (rectangle((to, to_x, to_y), extent)?, rectangle((from, x, y), extent)?);
        Transfer::new(to, from, extent, direction.to_device()?.out_of_device()?)?.now()
    }
    cudaMemcpyToArray | cudaMemcpyToArray_ptds / hipMemcpyToArray(
        to: Handle, x: usize, y: usize, from: u64, size: usize, direction: Direction,
    ) {
        now(run_in((to, x, y), Run::linear(from), size, direction)?)
    }
    cudaMemcpyToArrayAsync | cudaMemcpyToArrayAsync_ptsz(
        to: Handle, x: usize, y: usize, from: u64, size: usize, direction: Direction, stream: Handle,
    ) {
        queue(run_in((to, x, y), Run::linear(from), size, direction)?, stream)
    }
    cudaMemcpyFromArray | cudaMemcpyFromArray_ptds / hipMemcpyFromArray | hipMemcpyFromArray_spt(
        to: u64, from: Handle, x: usize, y: usize, size: usize, direction: Direction,
    ) {
        now(run_out(to, (from, x, y), size, direction)?)
    }
    cudaMemcpyFromArrayAsync | cudaMemcpyFromArrayAsync_ptsz(
        to: u64, from: Handle, x: usize, y: usize, size: usize, direction: Direction, stream: Handle,
    ) {
        queue(run_out(to, (from, x, y), size, direction)?, stream)
    }
    cudaMemcpyArrayToArray | cudaMemcpyArrayToArray_ptds(
        to: Handle, to_x: usize, to_y: usize, from: Handle, x: usize, y: usize, size: usize, direction: Direction,
    ) {
        now(run_in((to, to_x, to_y), run((from, x, y), size)?, size, direction.out_of_device()?)?)
    }
    cuMemcpyHtoA_v2 | cuMemcpyHtoA_v2_ptds | cuMemcpyDtoA_v2 | cuMemcpyDtoA_v2_ptds / hipMemcpyDtoA
        | hipMemcpyHtoA(
        to: Handle, x: usize, from: u64, size: usize,
    ) {
        now(run_in((to, x, 0), Run::linear(from), size, Direction::INFERRED)?)
    }
    cuMemcpyAtoH_v2 | cuMemcpyAtoH_v2_ptds | cuMemcpyAtoD_v2 | cuMemcpyAtoD_v2_ptds / hipMemcpyAtoD
        | hipMemcpyAtoH(
        to: u64, from: Handle, x: usize, size: usize,
    ) {
        now(run_out(to, (from, x, 0), size, Direction::INFERRED)?)
    }
}
