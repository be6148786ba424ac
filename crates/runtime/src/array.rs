//! CUDA arrays. Their layout is ours to choose, so they are plain rows and slices.

use std::sync::Arc;

use redden_device::Placement;
use redden_device::services::{Channel, Format, Layout, ROW_ALIGNMENT, Shape};

use crate::allocation::{Allocation, Origin};
use crate::context::Context;
use crate::entry::unsupported;
use crate::ffi::{Extent, PitchedPointer, Position};
use crate::handles::{Handle, Handles};
use crate::status::{Result, Status};
use crate::transfer::{Direction, Transfer, Volume};

pub static ARRAYS: Handles<Array> = Handles::new(Status::INVALID_HANDLE);
/// The handles of each mipmapped array's levels.
pub static PYRAMIDS: Handles<Vec<Handle>> = Handles::new(Status::INVALID_HANDLE);

const LAYERED: u32 = 1;
const SURFACE: u32 = 2;
const CUBEMAP: u32 = 4;
const GATHER: u32 = 8;

/// An array, or one level of a mipmapped array.
#[derive(Clone)]
pub struct Array {
    pub memory: Arc<Allocation>,
    pub layout: Layout,
    pub flags: u32,
    is_level: bool,
}

/// `cudaChannelFormatDesc`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ChannelFormat {
    pub bits: [u32; 4],
    pub kind: u32,
}

/// By `cudaChannelFormatKind`.
const CHANNELS: [Channel; 3] = [Channel::Signed, Channel::Unsigned, Channel::Float];

fn checked(channel: Channel, bits: u32, channels: u32) -> Option<Format> {
    let has_size = matches!(bits, 16 | 32) || (bits == 8 && channel != Channel::Float);
    (has_size && matches!(channels, 1 | 2 | 4)).then_some(Format {
        channel,
        channel_bytes: bits / 8,
        channels,
    })
}

impl ChannelFormat {
    pub fn format(self) -> Result<Format> {
        const NONE: u32 = 3;
        if self.kind > NONE {
            return unsupported(format_args!(
                "the planar, packed or compressed channel format {}",
                self.kind
            ));
        }
        let channels = self.bits.iter().filter(|&&bits| bits != 0).count() as u32;
        let format =
            CHANNELS.get(self.kind as usize).and_then(|&channel| checked(channel, self.bits[0], channels));
        format.filter(|&format| Self::of(format).bits == self.bits).ok_or(Status::INVALID_CHANNEL_FORMAT)
    }

    pub fn of(format: Format) -> Self {
        let bits =
            [0, 1, 2, 3].map(|index| if index < format.channels { 8 * format.channel_bytes } else { 0 });
        Self { bits, kind: CHANNELS.iter().take_while(|&&channel| channel != format.channel).count() as u32 }
    }
}

/// A `CUarray_format`, and the number of channels that always follows it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct DriverFormat {
    code: u32,
    channels: u32,
}

impl DriverFormat {
    const CODES: [(u32, Channel, u32); 8] = [
        (0x01, Channel::Unsigned, 8),
        (0x02, Channel::Unsigned, 16),
        (0x03, Channel::Unsigned, 32),
        (0x08, Channel::Signed, 8),
        (0x09, Channel::Signed, 16),
        (0x0a, Channel::Signed, 32),
        (0x10, Channel::Float, 16),
        (0x20, Channel::Float, 32),
    ];

    pub fn format(self) -> Result<Format> {
        match Self::CODES.into_iter().find(|&(code, ..)| code == self.code) {
            Some((_, channel, bits)) => checked(channel, bits, self.channels).ok_or(Status::INVALID_VALUE),
            None => unsupported(format_args!("the array format {:#x}", self.code)),
        }
    }

    pub fn of(format: Format) -> Self {
        let wanted = (format.channel, 8 * format.channel_bytes);
        let found = Self::CODES.into_iter().find(|&(_, channel, bits)| (channel, bits) == wanted);
        Self { code: found.map_or(0, |(code, ..)| code), channels: format.channels }
    }
}

fn shape_of(Extent { width, height, depth }: Extent, flags: u32) -> Result<Shape> {
    if flags & !(LAYERED | SURFACE | CUBEMAP | GATHER) != 0 {
        return unsupported(format_args!("the array flags {flags:#x}"));
    }
    let (shape, fits) = match (flags & !SURFACE, height, depth) {
        (0, 0, 0) => (Shape::Line, width <= 131072),
        (0, _, 0) => (Shape::Plane, width <= 131072 && height <= 65536),
        (0, 1.., _) => {
            let side = width.max(height);
            (Shape::Volume, side.max(depth) <= 16384 || (side <= 8192 && depth <= 32768))
        }
        (GATHER, 1.., 0) => (Shape::Plane, width.max(height) <= 32768),
        (LAYERED, 0, 1..=2048) => (Shape::LayeredLine, width <= 32768),
        (LAYERED, _, 1..=2048) => (Shape::Plane, width.max(height) <= 32768),
        (kind, _, 6..=2046) if kind == CUBEMAP | LAYERED || (kind == CUBEMAP && depth == 6) => {
            let shape = if kind == CUBEMAP { Shape::Cube } else { Shape::LayeredCube };
            (shape, width == height && width <= 32768 && depth % 6 == 0)
        }
        _ => return Err(Status::INVALID_VALUE),
    };
    Status::INVALID_VALUE.unless(fits && width > 0).map(|()| shape)
}

/// Makes as many of `wanted` levels as the size allows, in one allocation.
fn allocate(format: Format, extent: Extent, flags: u32, wanted: u32, is_level: bool) -> Result<Vec<Handle>> {
    let (context, shape) = (Context::current()?, shape_of(extent, flags)?);
    let size = [extent.width, extent.height, extent.depth].map(|side| side as u32);
    let shrinking = if shape == Shape::Volume { 3 } else { 2 };
    let count = wanted.clamp(1, 1 + size[..shrinking].iter().fold(1, |most, &side| side.max(most)).ilog2());
    let (mut layouts, mut bytes) = (Vec::new(), 0);
    for level in 0..count {
        let mut size = size;
        size[..shrinking].iter_mut().for_each(|side| *side = (*side >> level).max(1).min(*side));
        let pitch = (size[0] * format.texel_bytes() as u32).next_multiple_of(ROW_ALIGNMENT);
        layouts.push(Layout { address: bytes, format, shape, size, pitch, levels: 1 });
        bytes += u64::from(pitch) * u64::from(size[1].max(1)) * u64::from(size[2].max(1));
    }
    let memory = Allocation::new(context, bytes as usize, Placement::Device, Origin::Allocated, 0)?;
    let base = memory.publish();
    let array = |layout: Layout| {
        let layout = Layout { address: base + layout.address, ..layout };
        ARRAYS.add(Array { memory: Arc::clone(&memory), layout, flags, is_level })
    };
    Ok(layouts.into_iter().map(array).collect())
}

pub fn create(format: Format, extent: Extent, flags: u32) -> Result<Handle> {
    Ok(allocate(format, extent, flags, 1, false)?[0])
}

pub fn create_pyramid(format: Format, extent: Extent, levels: u32, flags: u32) -> Result<Handle> {
    Ok(PYRAMIDS.add(allocate(format, extent, flags, levels, true)?))
}

fn release(handle: Handle) -> Result<()> {
    let array = ARRAYS.remove(handle)?;
    array.memory.context.synchronize()?;
    array.memory.withdraw();
    Ok(())
}

pub fn free(handle: Handle) -> Result<()> {
    Context::current()?;
    if handle == Handle::NULL || crate::process::is_exiting() {
        return Ok(());
    }
    Status::INVALID_VALUE.unless(!ARRAYS.get(handle)?.is_level)?;
    release(handle)
}

pub fn free_pyramid(handle: Handle) -> Result<()> {
    Context::current()?;
    if handle == Handle::NULL || crate::process::is_exiting() {
        return Ok(());
    }
    PYRAMIDS.remove(handle)?.into_iter().try_for_each(release)
}

pub fn release_all(context: &Context) {
    ARRAYS.remove_where(|array| array.memory.context.is(context));
    PYRAMIDS.remove_where(|levels| ARRAYS.get(levels[0]).is_err());
}

impl Array {
    /// In texels, with 0 for a side that it lacks.
    pub fn extent(&self) -> Extent {
        let [width, height, depth] = self.layout.size.map(|side| side as usize);
        Extent { width, height, depth }
    }

    /// One side of a copy. `at.x` and `extent.width` are in bytes.
    pub fn within(&self, at: Position, extent: Extent) -> Result<Volume> {
        let (own, pitch) = (self.extent(), self.layout.pitch as usize);
        let height = own.height.max(1);
        let sides = [
            (at.x, extent.width, self.row_bytes()),
            (at.y, extent.height, height),
            (at.z, extent.depth, own.depth.max(1)),
        ];
        let fits = sides.into_iter().all(|(start, length, most)| start.saturating_add(length) <= most);
        Status::INVALID_VALUE.unless(fits)?;
        Volume::within(
            PitchedPointer { address: self.layout.address, pitch, width: pitch, height },
            at,
            extent,
        )
    }

    /// `length` bytes that run on from row to row.
    pub fn run_at(&self, x: usize, y: usize, length: usize) -> Result<Run> {
        let start = self.within(Position { x, y, z: 0 }, Extent::line(0))?;
        let (row_bytes, rows) = (self.row_bytes(), self.extent().height.max(1) - y);
        Status::INVALID_VALUE.unless(x.saturating_add(length) <= rows * row_bytes)?;
        Ok(Run { address: start.address - x as u64, pitch: start.pitch, row_bytes, skipped: x })
    }

    fn row_bytes(&self) -> usize {
        self.extent().width * self.layout.format.texel_bytes()
    }
}

/// One side of a copy that takes no notice of where rows end.
#[derive(Clone, Copy)]
pub struct Run {
    address: u64,
    pitch: usize,
    row_bytes: usize,
    skipped: usize,
}

impl Run {
    pub fn linear(address: u64) -> Self {
        Self { address, pitch: usize::MAX, row_bytes: usize::MAX, skipped: 0 }
    }

    /// The address of a byte, and how many from there on lie end to end.
    fn piece_at(self, offset: usize) -> (u64, usize) {
        let offset = self.skipped + offset;
        if self.pitch == self.row_bytes {
            return (self.address.wrapping_add(offset as u64), usize::MAX);
        }
        let (row, x) = (offset / self.row_bytes, offset % self.row_bytes);
        (self.address + (row * self.pitch + x) as u64, self.row_bytes - x)
    }

    pub fn copy_from(self, from: Self, size: usize, direction: Direction) -> Result<Vec<Transfer>> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        while done < size {
            let ((to, room), (from, ready)) = (self.piece_at(done), from.piece_at(done));
            let length = room.min(ready).min(size - done);
            pieces.push(Transfer::line(to, from, length, direction)?);
            done += length;
        }
        Ok(pieces)
    }
}
