//! CUDA arrays. Their layout is ours to choose, so they are plain rows and slices.

use std::sync::Arc;

use redden_abi::arrays::ArrayFlags;
use redden_abi::copies::{Direction, Extent, PitchedPointer, Position};
use redden_abi::{Handle, Result, Status, unsupported};
use redden_device::Placement;
use redden_services::host::descriptor::{Format, Layout, Shape};
use redden_services::image::ROW_ALIGNMENT;

use super::allocation::{Allocation, Origin};
use super::allocator;
use super::transfer::{Transfer, Volume};
use crate::context::{Call, Context, Interface};
use crate::handles::Handles;
use crate::process::lifecycle;

pub static ARRAYS: Handles<Array> = Handles::new(Status::INVALID_HANDLE);
/// The handles of each mipmapped array's levels.
pub static PYRAMIDS: Handles<Vec<Handle>> = Handles::new(Status::INVALID_HANDLE);

/// Where an image that a Radeon's own instructions read must start, and each of its rows.
pub const HIP_ALIGNMENT: u32 = 256;

const PLAIN: ArrayFlags = ArrayFlags::NONE;
const LAYERED: ArrayFlags = ArrayFlags::LAYERED;
const SURFACE: ArrayFlags = ArrayFlags::SURFACE_LOAD_STORE;
const CUBEMAP: ArrayFlags = ArrayFlags::CUBEMAP;
const GATHER: ArrayFlags = ArrayFlags::TEXTURE_GATHER;

/// An array, or one level of a mipmapped array.
#[derive(Clone)]
pub struct Array {
    pub memory: Arc<Allocation>,
    pub layout: Layout,
    pub flags: ArrayFlags,
    is_level: bool,
}

fn shape_of(Extent { width, height, depth }: Extent, flags: ArrayFlags) -> Result<Shape> {
    if !flags.is_within(LAYERED | SURFACE | CUBEMAP | GATHER) {
        return unsupported(format_args!("the array flags {:#x}", flags.0));
    }
    let (shape, fits) = match (flags.without(SURFACE), height, depth) {
        (PLAIN, 0, 0) => (Shape::Line, width <= 131072),
        (PLAIN, _, 0) => (Shape::Plane, width <= 131072 && height <= 65536),
        (PLAIN, 1.., _) => {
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
        _ => return Err(Status::INVALID_VALUE.into()),
    };
    Status::INVALID_VALUE.unless(fits && width > 0).map(|()| shape)
}

/// Makes as many of `wanted` levels as the size allows, in one allocation.
fn allocate(
    call: Call,
    format: Format,
    extent: Extent,
    flags: ArrayFlags,
    wanted: u32,
    is_level: bool,
) -> Result<Vec<Handle>> {
    let (context, shape) = (call.context()?, shape_of(extent, flags)?);
    let size = [extent.width, extent.height, extent.depth].map(|side| side as u32);
    let shrinking = if shape == Shape::Volume { 3 } else { 2 };
    let count = wanted.clamp(1, 1 + size[..shrinking].iter().fold(1, |most, &side| side.max(most)).ilog2());
    let alignment = if call.interface == Interface::Hip { HIP_ALIGNMENT } else { ROW_ALIGNMENT };
    let (mut layouts, mut bytes) = (Vec::new(), 0);
    for level in 0..count {
        let mut size = size;
        size[..shrinking].iter_mut().for_each(|side| *side = (*side >> level).max(1).min(*side));
        let pitch = (size[0] * format.texel_bytes() as u32).next_multiple_of(alignment);
        layouts.push(Layout { address: bytes, format, shape, size, pitch, levels: 1 });
        bytes += u64::from(pitch) * u64::from(size[1].max(1)) * u64::from(size[2].max(1));
    }
    let memory = allocator::reserve(context, bytes as usize, Placement::Device, Origin::Allocated, 0)?;
    let base = memory.publish();
    let array = |layout: Layout| {
        let layout = Layout { address: base + layout.address, ..layout };
        ARRAYS.add(Array { memory: Arc::clone(&memory), layout, flags, is_level })
    };
    Ok(layouts.into_iter().map(array).collect())
}

pub fn create(call: Call, format: Format, extent: Extent, flags: ArrayFlags) -> Result<Handle> {
    Ok(allocate(call, format, extent, flags, 1, false)?[0])
}

pub fn create_pyramid(
    call: Call,
    format: Format,
    extent: Extent,
    levels: u32,
    flags: ArrayFlags,
) -> Result<Handle> {
    Ok(PYRAMIDS.add(allocate(call, format, extent, flags, levels, true)?))
}

fn release(handle: Handle) -> Result<()> {
    let array = ARRAYS.remove(handle)?;
    allocator::synchronize(array.memory.context)?;
    array.memory.withdraw();
    Ok(())
}

pub fn free(call: Call, handle: Handle) -> Result<()> {
    call.context()?;
    if handle == Handle::NULL || lifecycle::is_exiting() {
        return Ok(());
    }
    Status::INVALID_VALUE.unless(!ARRAYS.get(handle)?.is_level)?;
    release(handle)
}

pub fn free_pyramid(call: Call, handle: Handle) -> Result<()> {
    call.context()?;
    if handle == Handle::NULL || lifecycle::is_exiting() {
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

    pub fn copy_from(
        self,
        call: Call,
        from: Self,
        size: usize,
        direction: Direction,
    ) -> Result<Vec<Transfer>> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        while done < size {
            let ((to, room), (from, ready)) = (self.piece_at(done), from.piece_at(done));
            let length = room.min(ready).min(size - done);
            pieces.push(Transfer::line(call, to, from, length, direction)?);
            done += length;
        }
        Ok(pieces)
    }
}
