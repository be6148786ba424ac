//! The format of a texel, as the runtime API and the driver API spell it.

use redden_abi::arrays::{ArrayFormat, ChannelFormat, ChannelKind, DriverFormat};
use redden_abi::{Result, Status, unsupported};
use redden_services::host::descriptor::{Channel, Format};

pub trait Spelling: Copy + Default {
    fn read(self) -> Result<Format>;
    fn of(format: Format) -> Self;
}

fn checked(channel: Channel, bits: u32, channels: u32) -> Option<Format> {
    let has_size = matches!(bits, 16 | 32) || (bits == 8 && channel != Channel::Float);
    (has_size && matches!(channels, 1 | 2 | 4)).then_some(Format {
        channel,
        channel_bytes: bits / 8,
        channels,
    })
}

impl Spelling for ChannelFormat {
    fn read(self) -> Result<Format> {
        let channel = match self.kind {
            ChannelKind::SIGNED => Channel::Signed,
            ChannelKind::UNSIGNED => Channel::Unsigned,
            ChannelKind::FLOAT => Channel::Float,
            ChannelKind::NONE => return Err(Status::INVALID_CHANNEL_FORMAT.into()),
            ChannelKind(other) => {
                return unsupported(format_args!("the planar, packed or compressed channel format {other}"));
            }
        };
        let channels = [self.x, self.y, self.z, self.w].into_iter().filter(|&bits| bits != 0).count() as u32;
        let format = checked(channel, self.x, channels).filter(|&format| Self::of(format) == self);
        format.ok_or(Status::INVALID_CHANNEL_FORMAT.into())
    }

    fn of(format: Format) -> Self {
        let [x, y, z, w] =
            [0, 1, 2, 3].map(|index| if index < format.channels { 8 * format.channel_bytes } else { 0 });
        let kind = match format.channel {
            Channel::Signed => ChannelKind::SIGNED,
            Channel::Unsigned => ChannelKind::UNSIGNED,
            Channel::Float => ChannelKind::FLOAT,
        };
        Self { x, y, z, w, kind }
    }
}

/// What each channel holds, and its bits.
const ARRAY_FORMATS: [(ArrayFormat, Channel, u32); 8] = [
    (ArrayFormat::UNSIGNED_INT8, Channel::Unsigned, 8),
    (ArrayFormat::UNSIGNED_INT16, Channel::Unsigned, 16),
    (ArrayFormat::UNSIGNED_INT32, Channel::Unsigned, 32),
    (ArrayFormat::SIGNED_INT8, Channel::Signed, 8),
    (ArrayFormat::SIGNED_INT16, Channel::Signed, 16),
    (ArrayFormat::SIGNED_INT32, Channel::Signed, 32),
    (ArrayFormat::HALF, Channel::Float, 16),
    (ArrayFormat::FLOAT, Channel::Float, 32),
];

impl Spelling for DriverFormat {
    fn read(self) -> Result<Format> {
        match ARRAY_FORMATS.into_iter().find(|&(format, ..)| format == self.format) {
            Some((_, channel, bits)) => {
                checked(channel, bits, self.num_channels).ok_or(Status::INVALID_VALUE.into())
            }
            None => unsupported(format_args!("the array format {:#x}", self.format.0)),
        }
    }

    fn of(format: Format) -> Self {
        let wanted = (format.channel, 8 * format.channel_bytes);
        let found = ARRAY_FORMATS.into_iter().find(|&(_, channel, bits)| (channel, bits) == wanted);
        Self { format: found.map(|(format, ..)| format).unwrap_or_default(), num_channels: format.channels }
    }
}
