use redden_device::Pattern::{Byte, Half, Word};

use crate::ffi::{Extent, PitchedPointer, Position};
use crate::handles::Handle;
use crate::status::{Result, Status};
use crate::transfer::{Fill, Volume};

fn volume(pointer: PitchedPointer, byte: u8, extent: Extent) -> Result<Fill> {
    let volume = Volume::within(pointer, Position::default(), extent).map_err(|_| Status::INVALID_VALUE)?;
    Fill::new(volume, Byte(byte), extent)
}

// The runtime's `int` and the driver's narrower values both arrive in the low bits of a register.
entry_points! { "Fills":
    cudaMemset | cudaMemset_ptds | cuMemsetD8_v2 | cuMemsetD8_v2_ptds / hipMemset | hipMemsetD8 | hipMemset_spt(
        to: u64, value: u32, count: usize
    ) {
        Fill::line(to, Byte(value as u8), count)?.now()
    }
    cuMemsetD16_v2 | cuMemsetD16_v2_ptds / hipMemsetD16(to: u64, value: u16, count: usize) {
        Fill::line(to, Half(value), count)?.now()
    }
    cuMemsetD32_v2 | cuMemsetD32_v2_ptds / hipMemsetD32(to: u64, value: u32, count: usize) {
        Fill::line(to, Word(value), count)?.now()
    }
    cudaMemsetAsync | cudaMemsetAsync_ptsz | cuMemsetD8Async | cuMemsetD8Async_ptsz / hipMemsetAsync
        | hipMemsetAsync_spt | hipMemsetD8Async(
        to: u64, value: u32, count: usize, stream: Handle
    ) {
        Fill::line(to, Byte(value as u8), count)?.queue(stream)
    }
    cuMemsetD16Async | cuMemsetD16Async_ptsz / hipMemsetD16Async(
        to: u64, value: u16, count: usize, stream: Handle
    ) {
        Fill::line(to, Half(value), count)?.queue(stream)
    }
    cuMemsetD32Async | cuMemsetD32Async_ptsz / hipMemsetD32Async(
        to: u64, value: u32, count: usize, stream: Handle
    ) {
        Fill::line(to, Word(value), count)?.queue(stream)
    }
    cudaMemset2D | cudaMemset2D_ptds | cuMemsetD2D8_v2 | cuMemsetD2D8_v2_ptds / hipMemset2D | hipMemset2D_spt
        | hipMemsetD2D8(
        to: u64, pitch: usize, value: u32, width: usize, height: usize
    ) {
        Fill::plane(to, pitch, Byte(value as u8), width, height)?.now()
    }
    cuMemsetD2D16_v2 | cuMemsetD2D16_v2_ptds / hipMemsetD2D16(
        to: u64, pitch: usize, value: u16, width: usize, height: usize
    ) {
        Fill::plane(to, pitch, Half(value), width, height)?.now()
    }
    cuMemsetD2D32_v2 | cuMemsetD2D32_v2_ptds / hipMemsetD2D32(
        to: u64, pitch: usize, value: u32, width: usize, height: usize
    ) {
        Fill::plane(to, pitch, Word(value), width, height)?.now()
    }
    cudaMemset2DAsync | cudaMemset2DAsync_ptsz | cuMemsetD2D8Async | cuMemsetD2D8Async_ptsz / hipMemset2DAsync
        | hipMemset2DAsync_spt | hipMemsetD2D8Async(
        to: u64, pitch: usize, value: u32, width: usize, height: usize, stream: Handle
    ) {
        Fill::plane(to, pitch, Byte(value as u8), width, height)?.queue(stream)
    }
    cuMemsetD2D16Async | cuMemsetD2D16Async_ptsz / hipMemsetD2D16Async(
        to: u64, pitch: usize, value: u16, width: usize, height: usize, stream: Handle
    ) {
        Fill::plane(to, pitch, Half(value), width, height)?.queue(stream)
    }
    cuMemsetD2D32Async | cuMemsetD2D32Async_ptsz / hipMemsetD2D32Async(
        to: u64, pitch: usize, value: u32, width: usize, height: usize, stream: Handle
    ) {
        Fill::plane(to, pitch, Word(value), width, height)?.queue(stream)
    }
    cudaMemset3D | cudaMemset3D_ptds / hipMemset3D | hipMemset3D_spt(
        to: PitchedPointer, value: u32, extent: Extent
    ) {
        volume(to, value as u8, extent)?.now()
    }
    cudaMemset3DAsync | cudaMemset3DAsync_ptsz / hipMemset3DAsync | hipMemset3DAsync_spt(
        to: PitchedPointer, value: u32, extent: Extent, stream: Handle
    ) {
        volume(to, value as u8, extent)?.queue(stream)
    }
}
