//! Copies and fills of up to three dimensions, checked against the allocations that they touch.

use std::sync::Arc;

use redden_abi::copies::{Direction, Extent, PitchedPointer, Position};
use redden_abi::graphs::NodeType;
use redden_abi::{Handle, Result, Status};
use redden_device::{Pattern, Placement, Rectangle, Rows};

use super::allocation::{self, Allocation};
use crate::context::Call;
use crate::stream::{Queue, Stream, Work};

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
    fn backing(self, call: Call, extent: Extent, must_be_known: bool) -> Result<Option<Arc<Allocation>>> {
        // A missing device or an earlier fault is the likelier cause of a bad address, and CUDA names it first.
        call.context()?;
        let end = Position { x: extent.width, y: extent.height - 1, z: extent.depth - 1 };
        let length = self.offset(end).filter(|_| self.address != 0).ok_or(Status::INVALID_VALUE)?;
        match allocation::containing(self.address) {
            Some(found) if found.holds(self.address, length) => Ok(Some(found)),
            Some(_) => Err(Status::INVALID_VALUE.into()),
            None => Status::INVALID_VALUE.unless(!must_be_known).map(|()| None),
        }
    }
}

/// HIP goes by the addresses alone once it knows one of them.
fn as_hip_takes_it(direction: Direction, sides: [Volume; 2]) -> Direction {
    let knows_a_side = sides.iter().any(|side| allocation::containing(side.address).is_some());
    match direction {
        Direction::DEVICE_TO_DEVICE_NO_CU => Direction::DEVICE_TO_DEVICE,
        _ if knows_a_side && (direction.starts_on_device() || direction.ends_on_device()) => {
            Direction::DEFAULT
        }
        _ => direction,
    }
}

/// The size of each slice of an extent, and their numbers.
fn slices(extent: Extent) -> (Rectangle, std::ops::Range<usize>) {
    (
        Rectangle { width: extent.width, height: extent.height },
        0..if extent.is_empty() { 0 } else { extent.depth },
    )
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Volume,
    pub from: Volume,
    pub extent: Extent,
    /// Addresses tell where memory is, so this only says which sides must be known to CUDA.
    pub direction: Direction,
    /// The program may touch such memory as soon as the call returns.
    has_pageable_side: bool,
}

impl Transfer {
    pub fn new(call: Call, to: Volume, from: Volume, extent: Extent, direction: Direction) -> Result<Self> {
        let direction = if call.is_hip() { as_hip_takes_it(direction, [to, from]) } else { direction };
        Status::INVALID_DIRECTION.unless(direction <= Direction::DEFAULT)?;
        let mut has_pageable_side = false;
        if !extent.is_empty() {
            has_pageable_side |= to.backing(call, extent, direction.ends_on_device())?.is_none();
            has_pageable_side |= from.backing(call, extent, direction.starts_on_device())?.is_none();
        }
        Ok(Self { to, from, extent, direction, has_pageable_side })
    }

    pub fn line(call: Call, to: u64, from: u64, size: usize, direction: Direction) -> Result<Self> {
        Self::new(call, Volume::line(to), Volume::line(from), Extent::line(size), direction)
    }

    /// Copies on the default stream, and waits.
    pub fn now(self, call: Call) -> Result<()> {
        let stream = Stream::get(call, Handle::NULL)?;
        stream.submit(self)?;
        stream.synchronize()
    }

    pub fn queue(self, call: Call, stream: Handle) -> Result<()> {
        let stream = Stream::get(call, stream)?;
        stream.submit(self)?;
        if self.has_pageable_side && !stream.is_capturing() { stream.synchronize() } else { Ok(()) }
    }
}

impl Work for Transfer {
    fn node_type(&self) -> NodeType {
        NodeType::MEMCPY
    }

    fn run(&self, Queue { context, id }: Queue) -> Result<()> {
        let (size, indices) = slices(self.extent);
        for index in indices {
            let (to, from) = (self.to.slice(index), self.from.slice(index));
            // SAFETY: `new` checked the sides that CUDA knows of; the program vouches for its own host memory.
            context.check(unsafe { context.device.copy(id, to, from, size) })?;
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
    pub fn new(call: Call, mut to: Volume, pattern: Pattern, extent: Extent) -> Result<Self> {
        let mut host_can_see_it = false;
        if !extent.is_empty() {
            let is_aligned = (to.address as usize | to.pitch).is_multiple_of(pattern.size());
            let backing =
                to.backing(call, extent, true)?.filter(|_| is_aligned).ok_or(Status::INVALID_VALUE)?;
            host_can_see_it = backing.placement != Placement::Device;
            to.address = backing.device_address(to.address);
        }
        Ok(Self { to, pattern, extent, host_can_see_it })
    }

    /// `width` counts elements.
    pub fn plane(
        call: Call,
        address: u64,
        pitch: usize,
        pattern: Pattern,
        width: usize,
        height: usize,
    ) -> Result<Self> {
        let width = width.checked_mul(pattern.size()).ok_or(Status::INVALID_VALUE)?;
        Status::INVALID_VALUE.unless(height <= 1 || width <= pitch)?;
        let pitch = if height > 1 { pitch } else { 0 };
        Self::new(call, Volume { address, pitch, slice_pitch: 0 }, pattern, Extent::plane(width, height))
    }

    pub fn line(call: Call, address: u64, pattern: Pattern, count: usize) -> Result<Self> {
        Self::plane(call, address, 0, pattern, count, 1)
    }

    pub fn now(self, call: Call) -> Result<()> {
        let stream = Stream::get(call, Handle::NULL)?;
        stream.submit(self)?;
        if self.host_can_see_it { stream.synchronize() } else { Ok(()) }
    }

    pub fn queue(self, call: Call, stream: Handle) -> Result<()> {
        Stream::get(call, stream)?.submit(self)
    }
}

impl Work for Fill {
    fn node_type(&self) -> NodeType {
        NodeType::MEMSET
    }

    fn run(&self, Queue { context, id }: Queue) -> Result<()> {
        let (size, indices) = slices(self.extent);
        for index in indices {
            // SAFETY: `new` found the rows within one allocation, and freeing that waits for queued work.
            context.check(unsafe { context.device.fill(id, self.to.slice(index), self.pattern, size) })?;
        }
        Ok(())
    }
}
