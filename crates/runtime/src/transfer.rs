//! Copies and fills of up to three dimensions, checked against the allocations that they touch.

use std::sync::Arc;

use redden_device::{Pattern, Placement, Rectangle, Rows};

use crate::allocation::{self, Allocation};
use crate::context::Context;
use crate::entry::is_hip_call;
use crate::ffi::{Extent, PitchedPointer, Position};
use crate::handles::Handle;
use crate::status::{Result, Status};
use crate::stream::Stream;
use crate::work::Work;

/// One side of a copy or fill.
#[derive(Clone, Copy)]
pub struct Volume {
    pub address: u64,
    pub pitch: usize,
    pub slice_pitch: usize,
}

impl Volume {
    pub fn line(address: u64) -> Self {
        Self { address, pitch: 0, slice_pitch: 0 }
    }

    pub fn plane(address: u64, pitch: usize, width: usize) -> Result<Self> {
        Status::INVALID_PITCH.unless(width <= pitch).map(|()| Self { address, pitch, slice_pitch: 0 })
    }

    /// The part of a pitched allocation that starts at `at` and is `extent` large.
    pub fn within(whole: PitchedPointer, at: Position, extent: Extent) -> Result<Self> {
        let is_line = extent.height <= 1 && extent.depth <= 1;
        Status::INVALID_PITCH.unless(is_line || extent.width <= whole.pitch)?;
        Status::INVALID_VALUE.unless(is_line || at.x.saturating_add(extent.width) <= whole.pitch)?;
        Status::INVALID_VALUE
            .unless(extent.depth <= 1 || at.y.saturating_add(extent.height) <= whole.height)?;
        let first = Self {
            address: whole.address,
            pitch: whole.pitch,
            slice_pitch: whole.pitch.saturating_mul(whole.height),
        };
        let address = first.offset(at).and_then(|offset| whole.address.checked_add(offset as u64));
        Status::INVALID_VALUE.unless(whole.address != 0)?;
        Ok(Self { address: address.ok_or(Status::INVALID_VALUE)?, ..first })
    }

    fn offset(self, at: Position) -> Option<usize> {
        at.z.checked_mul(self.slice_pitch)?.checked_add(at.y.checked_mul(self.pitch)?)?.checked_add(at.x)
    }

    fn slice(self, index: usize) -> Rows {
        Rows { address: self.address + (index * self.slice_pitch) as u64, pitch: self.pitch }
    }

    /// The allocation that holds the whole extent, or `None` for ordinary host memory.
    fn backing(self, extent: Extent, must_be_known: bool) -> Result<Option<Arc<Allocation>>> {
        // A missing device or an earlier fault is the likelier cause of a bad address, and CUDA names it first.
        Context::current()?;
        let end = Position { x: extent.width, y: extent.height - 1, z: extent.depth - 1 };
        let length = self.offset(end).filter(|_| self.address != 0).ok_or(Status::INVALID_VALUE)?;
        match allocation::containing(self.address) {
            Some(found) if found.holds(self.address, length) => Ok(Some(found)),
            Some(_) => Err(Status::INVALID_VALUE),
            None => Status::INVALID_VALUE.unless(!must_be_known).map(|()| None),
        }
    }
}

/// `cudaMemcpyKind`. Addresses tell where memory is, so this only says which sides must be known to CUDA.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Direction(pub u32);

impl Direction {
    pub const TO_DEVICE: Self = Self(1);
    pub const TO_HOST: Self = Self(2);
    pub const ON_DEVICE: Self = Self(3);
    pub const INFERRED: Self = Self(4);

    pub fn between(from_device: bool, to_device: bool) -> Self {
        Self(u32::from(from_device) << 1 | u32::from(to_device))
    }

    fn starts_on_device(self) -> bool {
        self == Self::TO_HOST || self == Self::ON_DEVICE
    }

    fn ends_on_device(self) -> bool {
        self == Self::TO_DEVICE || self == Self::ON_DEVICE
    }

    /// HIP goes by the addresses alone once it knows one of them.
    fn as_hip_takes_it(self, sides: [Volume; 2]) -> Self {
        const WITHOUT_COMPUTE_UNITS: Direction = Direction(1024);
        let knows_a_side = sides.iter().any(|side| allocation::containing(side.address).is_some());
        match self {
            WITHOUT_COMPUTE_UNITS => Self::ON_DEVICE,
            Self::TO_DEVICE | Self::TO_HOST | Self::ON_DEVICE if knows_a_side => Self::INFERRED,
            _ => self,
        }
    }

    /// For copies whose destination is on the device whatever the program says.
    pub fn to_device(self) -> Result<Self> {
        Status::INVALID_DIRECTION.unless(self.ends_on_device() || self == Self::INFERRED).map(|()| self)
    }

    pub fn out_of_device(self) -> Result<Self> {
        Status::INVALID_DIRECTION.unless(self.starts_on_device() || self == Self::INFERRED).map(|()| self)
    }
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Volume,
    pub from: Volume,
    pub extent: Extent,
    pub direction: Direction,
    /// The program may touch such memory as soon as the call returns.
    has_pageable_side: bool,
}

impl Transfer {
    pub fn new(to: Volume, from: Volume, extent: Extent, direction: Direction) -> Result<Self> {
        let direction = if is_hip_call() { direction.as_hip_takes_it([to, from]) } else { direction };
        Status::INVALID_DIRECTION.unless(direction.0 <= Direction::INFERRED.0)?;
        let mut has_pageable_side = false;
        if !extent.is_empty() {
            has_pageable_side |= to.backing(extent, direction.ends_on_device())?.is_none();
            has_pageable_side |= from.backing(extent, direction.starts_on_device())?.is_none();
        }
        Ok(Self { to, from, extent, direction, has_pageable_side })
    }

    pub fn line(to: u64, from: u64, size: usize, direction: Direction) -> Result<Self> {
        Self::new(Volume::line(to), Volume::line(from), Extent::line(size), direction)
    }

    /// Copies on the default stream, and waits.
    pub fn now(self) -> Result<()> {
        let stream = Stream::get(Handle::NULL)?;
        stream.submit(Work::Copy(self))?;
        stream.synchronize()
    }

    pub fn queue(self, stream: Handle) -> Result<()> {
        let stream = Stream::get(stream)?;
        stream.submit(Work::Copy(self))?;
        if self.has_pageable_side && !stream.is_capturing() { stream.synchronize() } else { Ok(()) }
    }

    pub fn run(&self, stream: &Stream) -> Result<()> {
        let (context, size) =
            (stream.context, Rectangle { width: self.extent.width, height: self.extent.height });
        for index in 0..if self.extent.is_empty() { 0 } else { self.extent.depth } {
            let (to, from) = (self.to.slice(index), self.from.slice(index));
            // SAFETY: `new` checked the sides that CUDA knows of; the program vouches for its own host memory.
            context.check(unsafe { context.device.copy(stream.queue, to, from, size) })?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Fill {
    pub to: Volume,
    pub pattern: Pattern,
    pub extent: Extent,
    host_can_see_it: bool,
}

impl Fill {
    pub fn new(mut to: Volume, pattern: Pattern, extent: Extent) -> Result<Self> {
        let mut host_can_see_it = false;
        if !extent.is_empty() {
            let is_aligned = (to.address as usize | to.pitch).is_multiple_of(pattern.size());
            let backing = to.backing(extent, true)?.filter(|_| is_aligned).ok_or(Status::INVALID_VALUE)?;
            host_can_see_it = backing.placement != Placement::Device;
            to.address = backing.device_address(to.address);
        }
        Ok(Self { to, pattern, extent, host_can_see_it })
    }

    /// `width` counts elements.
    pub fn plane(address: u64, pitch: usize, pattern: Pattern, width: usize, height: usize) -> Result<Self> {
        let width = width.checked_mul(pattern.size()).ok_or(Status::INVALID_VALUE)?;
        Status::INVALID_VALUE.unless(height <= 1 || width <= pitch)?;
        let pitch = if height > 1 { pitch } else { 0 };
        Self::new(Volume { address, pitch, slice_pitch: 0 }, pattern, Extent::plane(width, height))
    }

    pub fn line(address: u64, pattern: Pattern, count: usize) -> Result<Self> {
        Self::plane(address, 0, pattern, count, 1)
    }

    pub fn now(self) -> Result<()> {
        let stream = Stream::get(Handle::NULL)?;
        stream.submit(Work::Fill(self))?;
        if self.host_can_see_it { stream.synchronize() } else { Ok(()) }
    }

    pub fn queue(self, stream: Handle) -> Result<()> {
        Stream::get(stream)?.submit(Work::Fill(self))
    }

    pub fn run(&self, stream: &Stream) -> Result<()> {
        let (context, size) =
            (stream.context, Rectangle { width: self.extent.width, height: self.extent.height });
        for index in 0..if self.extent.is_empty() { 0 } else { self.extent.depth } {
            // SAFETY: `new` found the rows within one allocation, and freeing that waits for queued work.
            context.check(unsafe {
                context.device.fill(stream.queue, self.to.slice(index), self.pattern, size)
            })?;
        }
        Ok(())
    }
}
