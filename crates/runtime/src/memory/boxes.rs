//! The structures in which programs describe copies of two and three dimensions.

use redden_abi::copies::{
    Copy3d, CopySide, Direction, DriverCopy2d, DriverCopy3d, DriverPlace, Extent, HipCopy2d, HipCopy3d,
    HipPlace, PeerCopy3d, PitchedPointer, Position,
};
use redden_abi::memory::{DriverMemoryType, MemoryType};
use redden_abi::{Handle, Result, Status};

use super::array::{ARRAYS, Array};
use super::transfer::{Transfer, Volume};
use crate::context::{Call, primary_context};

pub trait CopyDescription {
    fn transfer(self, call: Call) -> Result<Transfer>;
}

impl CopyDescription for Copy3d {
    fn transfer(self, call: Call) -> Result<Transfer> {
        let array = |side: CopySide| (side.array != Handle::NULL).then(|| ARRAYS.get(side.array)).transpose();
        let (from, to) = (array(self.from)?, array(self.to)?);
        // With an array on either side, widths count its texels.
        let mut units = from.iter().chain(&to).map(|array| array.layout.format.texel_bytes());
        let unit = units.next().unwrap_or(1);
        Status::INVALID_VALUE.unless(units.all(|other| other == unit))?;
        let extent = Extent { width: self.extent.width.saturating_mul(unit), ..self.extent };
        let volume = |side: CopySide, array: Option<Array>| {
            let at = Position { x: side.at.x.saturating_mul(unit), ..side.at };
            array.map_or_else(|| Volume::within(side.pointer, at, extent), |array| array.within(at, extent))
        };
        Transfer::new(call, volume(self.to, to)?, volume(self.from, from)?, extent, self.direction)
    }
}

/// An equivalent copy, whose positions are zero.
pub fn describe(Transfer { to, from, extent, direction, .. }: Transfer) -> Copy3d {
    let side = |Volume { address, pitch, slice_pitch }| {
        let height = slice_pitch.checked_div(pitch).unwrap_or(0).max(extent.height);
        let pointer = PitchedPointer { address, pitch: pitch.max(extent.width), width: extent.width, height };
        CopySide { pointer, ..CopySide::default() }
    };
    Copy3d { from: side(from), to: side(to), extent, direction }
}

impl CopyDescription for PeerCopy3d {
    fn transfer(self, call: Call) -> Result<Transfer> {
        let Self { from, from_ordinal, to, to_ordinal, extent } = self;
        primary_context(from_ordinal).and(primary_context(to_ordinal))?;
        Copy3d { from, to, extent, direction: Direction::DEVICE_TO_DEVICE }.transfer(call)
    }
}

/// Where one side of a copy lies, as the driver API and HIP's likeness of it say.
enum Place {
    Device(u64),
    /// On the host, or wherever the address says.
    Elsewhere(u64),
    Array(Handle),
    Invalid,
}

impl From<DriverPlace> for Place {
    fn from(place: DriverPlace) -> Self {
        match place.memory_type {
            DriverMemoryType::HOST => Self::Elsewhere(place.host),
            DriverMemoryType::DEVICE => Self::Device(place.device),
            DriverMemoryType::UNIFIED => Self::Elsewhere(place.device),
            DriverMemoryType::ARRAY => Self::Array(place.array),
            _ => Self::Invalid,
        }
    }
}

impl From<HipPlace> for Place {
    fn from(place: HipPlace) -> Self {
        match place.memory_type {
            MemoryType::HOST => Self::Elsewhere(place.host),
            MemoryType::DEVICE => Self::Device(place.device),
            MemoryType::UNIFIED | MemoryType::MANAGED => Self::Elsewhere(place.device),
            MemoryType::ARRAY => Self::Array(place.array),
            _ => Self::Invalid,
        }
    }
}

struct Side {
    place: Place,
    at: Position,
    /// Zero means that rows lie end to end.
    pitch: usize,
    /// The same, for slices.
    height: usize,
}

impl Side {
    fn plane(place: impl Into<Place>, x: usize, y: usize, pitch: usize) -> Self {
        Self::slices(place, Position { x, y, z: 0 }, pitch, 0)
    }

    fn slices(place: impl Into<Place>, at: Position, pitch: usize, height: usize) -> Self {
        Self { place: place.into(), at, pitch, height }
    }

    fn volume(self, extent: Extent) -> Result<Volume> {
        let address = match self.place {
            Place::Device(address) | Place::Elsewhere(address) => address,
            Place::Array(array) => return ARRAYS.get(array)?.within(self.at, extent),
            Place::Invalid => return Err(Status::INVALID_VALUE.into()),
        };
        let pitch = if self.pitch == 0 { extent.width } else { self.pitch };
        let height = if self.height == 0 { extent.height } else { self.height };
        Volume::within(PitchedPointer { address, pitch, width: pitch, height }, self.at, extent)
    }
}

fn between(call: Call, [from, to]: [Side; 2], extent: Extent) -> Result<Transfer> {
    let [from_device, to_device] = [&from, &to].map(|side| matches!(side.place, Place::Device(_)));
    Transfer::new(
        call,
        to.volume(extent)?,
        from.volume(extent)?,
        extent,
        Direction::between(from_device, to_device),
    )
}

/// HIP's structures have the driver API's members, laid out differently.
macro_rules! driver_copies {
    ($($plane:ty, $slices:ty;)*) => {$(
        impl CopyDescription for $plane {
            fn transfer(self, call: Call) -> Result<Transfer> {
                let sides = [self.from, self.to].map(|side| Side::plane(side.place, side.x, side.y, side.pitch));
                between(call, sides, Extent::plane(self.width, self.height))
            }
        }

        impl CopyDescription for $slices {
            fn transfer(self, call: Call) -> Result<Transfer> {
                let sides = [self.from, self.to].map(|side| {
                    Side::slices(side.place, Position { x: side.x, y: side.y, z: side.z }, side.pitch, side.height)
                });
                between(call, sides, Extent { width: self.width, height: self.height, depth: self.depth })
            }
        }
    )*};
}

driver_copies! {
    DriverCopy2d, DriverCopy3d;
    HipCopy2d, HipCopy3d;
}
