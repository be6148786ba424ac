//! Fills.

use redden_abi::copies::{Extent, PitchedPointer, Position};
use redden_abi::{Handle, Result, Status};
use redden_device::Pattern::{Byte, Half, Word};

use crate::context::Call;
use crate::memory::transfer::{Fill, Volume};

fn volume(call: Call, pointer: PitchedPointer, byte: u8, extent: Extent) -> Result<Fill> {
    let volume = Volume::within(pointer, Position::default(), extent).map_err(|_| Status::INVALID_VALUE)?;
    Fill::new(call, volume, Byte(byte), extent)
}

entry_points! { "Fills", |call|
    Runtime[cudaMemset / cudaMemset_ptds] Hip[hipMemset / hipMemset_spt]
    (to: u64, value: i32, count: usize) {
        Fill::line(call, to, Byte(value as u8), count)?.now(call)
    }
    Driver[cuMemsetD8_v2 / cuMemsetD8_v2_ptds] Hip[hipMemsetD8]
    (to: u64, value: u8, count: usize) {
        Fill::line(call, to, Byte(value), count)?.now(call)
    }
    Driver[cuMemsetD16_v2 / cuMemsetD16_v2_ptds] Hip[hipMemsetD16]
    (to: u64, value: u16, count: usize) {
        Fill::line(call, to, Half(value), count)?.now(call)
    }
    Driver[cuMemsetD32_v2 / cuMemsetD32_v2_ptds] Hip[hipMemsetD32]
    (to: u64, value: u32, count: usize) {
        Fill::line(call, to, Word(value), count)?.now(call)
    }
    Runtime[cudaMemsetAsync / cudaMemsetAsync_ptsz] Hip[hipMemsetAsync / hipMemsetAsync_spt]
    (to: u64, value: i32, count: usize, stream: Handle) {
        Fill::line(call, to, Byte(value as u8), count)?.queue(call, stream)
    }
    Driver[cuMemsetD8Async / cuMemsetD8Async_ptsz] Hip[hipMemsetD8Async]
    (to: u64, value: u8, count: usize, stream: Handle) {
        Fill::line(call, to, Byte(value), count)?.queue(call, stream)
    }
    Driver[cuMemsetD16Async / cuMemsetD16Async_ptsz] Hip[hipMemsetD16Async]
    (to: u64, value: u16, count: usize, stream: Handle) {
        Fill::line(call, to, Half(value), count)?.queue(call, stream)
    }
    Driver[cuMemsetD32Async / cuMemsetD32Async_ptsz] Hip[hipMemsetD32Async]
    (to: u64, value: u32, count: usize, stream: Handle) {
        Fill::line(call, to, Word(value), count)?.queue(call, stream)
    }
    Driver[cuStreamWriteValue32 / cuStreamWriteValue32_ptsz, cuStreamWriteValue32_v2 / cuStreamWriteValue32_v2_ptsz]
    (stream: Handle, to: u64, value: u32, _flags: u32) {
        Fill::line(call, to, Word(value), 1)?.queue(call, stream)
    }
    Runtime[cudaMemset2D / cudaMemset2D_ptds] Hip[hipMemset2D / hipMemset2D_spt]
    (to: u64, pitch: usize, value: i32, width: usize, height: usize) {
        Fill::plane(call, to, pitch, Byte(value as u8), width, height)?.now(call)
    }
    Driver[cuMemsetD2D8_v2 / cuMemsetD2D8_v2_ptds] Hip[hipMemsetD2D8]
    (to: u64, pitch: usize, value: u8, width: usize, height: usize) {
        Fill::plane(call, to, pitch, Byte(value), width, height)?.now(call)
    }
    Driver[cuMemsetD2D16_v2 / cuMemsetD2D16_v2_ptds] Hip[hipMemsetD2D16]
    (to: u64, pitch: usize, value: u16, width: usize, height: usize) {
        Fill::plane(call, to, pitch, Half(value), width, height)?.now(call)
    }
    Driver[cuMemsetD2D32_v2 / cuMemsetD2D32_v2_ptds] Hip[hipMemsetD2D32]
    (to: u64, pitch: usize, value: u32, width: usize, height: usize) {
        Fill::plane(call, to, pitch, Word(value), width, height)?.now(call)
    }
    Runtime[cudaMemset2DAsync / cudaMemset2DAsync_ptsz] Hip[hipMemset2DAsync / hipMemset2DAsync_spt]
    (to: u64, pitch: usize, value: i32, width: usize, height: usize, stream: Handle) {
        Fill::plane(call, to, pitch, Byte(value as u8), width, height)?.queue(call, stream)
    }
    Driver[cuMemsetD2D8Async / cuMemsetD2D8Async_ptsz] Hip[hipMemsetD2D8Async]
    (to: u64, pitch: usize, value: u8, width: usize, height: usize, stream: Handle) {
        Fill::plane(call, to, pitch, Byte(value), width, height)?.queue(call, stream)
    }
    Driver[cuMemsetD2D16Async / cuMemsetD2D16Async_ptsz] Hip[hipMemsetD2D16Async]
    (to: u64, pitch: usize, value: u16, width: usize, height: usize, stream: Handle) {
        Fill::plane(call, to, pitch, Half(value), width, height)?.queue(call, stream)
    }
    Driver[cuMemsetD2D32Async / cuMemsetD2D32Async_ptsz] Hip[hipMemsetD2D32Async]
    (to: u64, pitch: usize, value: u32, width: usize, height: usize, stream: Handle) {
        Fill::plane(call, to, pitch, Word(value), width, height)?.queue(call, stream)
    }
    Runtime[cudaMemset3D / cudaMemset3D_ptds] Hip[hipMemset3D / hipMemset3D_spt]
    (to: PitchedPointer, value: i32, extent: Extent) {
        volume(call, to, value as u8, extent)?.now(call)
    }
    Runtime[cudaMemset3DAsync / cudaMemset3DAsync_ptsz] Hip[hipMemset3DAsync / hipMemset3DAsync_spt]
    (to: PitchedPointer, value: i32, extent: Extent, stream: Handle) {
        volume(call, to, value as u8, extent)?.queue(call, stream)
    }
}
