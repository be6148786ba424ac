//! HIP's texture and surface objects. One is the address of a Radeon's descriptors, which kernels load.

use redden_abi::textures::{AddressMode, FilterMode, HipTextureDescription, ReadMode};
use redden_abi::{Result, Status, unsupported};
use redden_services::host::descriptor::{Channel, Format, Layout, Shape};
use redden_target::Isa;

use super::array::HIP_ALIGNMENT;

const LONGEST_SIDE: u32 = 1 << 14;
const MOST_SLICES: u32 = 1 << 13;

/// As ROCm's device library reads it.
#[repr(C)]
#[derive(Default)]
pub struct Descriptors {
    resource: [u32; 8],
    /// An `hsa_ext_image_channel_type_t` and an `hsa_ext_image_channel_order_t`.
    channel_type: u32,
    channel_order: u32,
    width: u32,
    _unused: u32,
    sampler: [u32; 8],
}

fn format_code(isa: Isa, format: Format, as_fraction: bool) -> Result<u32> {
    let unsigned = match (format.channel_bytes, format.channels) {
        (1, 1) => 5,
        (2, 1) => 11,
        (1, 2) => 18,
        (4, 1) => 20,
        (2, 2) => 27,
        (1, _) => 46,
        (4, 2) => 48,
        (2, _) => 55,
        _ => 61,
    };
    // RDNA2 has 14 more packed formats before those of four bytes.
    let unsigned = unsigned + if isa == Isa::Gfx10 && unsigned > 30 { 14 } else { 0 };
    let code = match format.channel {
        Channel::Unsigned => unsigned,
        Channel::Signed => unsigned + 1,
        Channel::Float => return Ok(unsigned + 2),
    };
    Status::INVALID_VALUE.unless(!as_fraction || format.channel_bytes < 4)?;
    Ok(if as_fraction { code - 4 } else { code })
}

/// A component that the format lacks is 0, and the fourth 1.
fn selects(format: Format) -> u32 {
    let select = |component| if component < format.channels { 4 + component } else { component / 3 };
    (0..4).fold(0, |word, component| word | select(component) << (3 * component))
}

fn buffer(Layout { address, format, size, .. }: Layout, code: u32) -> [u32; 8] {
    let high = (address >> 32) as u32 | (format.texel_bytes() as u32) << 16;
    [address as u32, high, size[0], code << 12 | selects(format), 0, 0, 0, 0]
}

fn image(
    isa: Isa,
    Layout { address, format, shape, size, pitch, .. }: Layout,
    code: u32,
) -> Result<[u32; 8]> {
    let [width, height, slices] = size.map(|side| side.max(1) - 1);
    let (kind, slices_or_pitch) = match shape {
        Shape::Line => (8, 0),
        Shape::Plane if size[2] == 0 => (9, (pitch / format.texel_bytes() as u32).wrapping_sub(1)),
        Shape::Volume => (10, slices),
        Shape::LayeredLine => (12, slices),
        Shape::Plane => (13, slices),
        Shape::Buffer | Shape::Cube | Shape::LayeredCube => return unsupported("HIP's cube maps"),
    };
    let is_aligned = [address, pitch.into()].iter().all(|it| it.is_multiple_of(HIP_ALIGNMENT.into()));
    let fits = width.max(height).max(slices_or_pitch) < LONGEST_SIDE && slices < MOST_SLICES;
    Status::INVALID_VALUE.unless(is_aligned && fits)?;
    let second = (address >> 40) as u32 | code << if isa == Isa::Gfx12 { 17 } else { 20 } | width << 30;
    let rest = [width >> 2 | height << 14, selects(format) | kind << 28, slices_or_pitch];
    Ok([(address >> 8) as u32, second, rest[0], rest[1], rest[2], 0, 0, 0])
}

fn sampler(settings: HipTextureDescription) -> Result<[u32; 8]> {
    let is_normalised = settings.normalized_coords != 0;
    let mut first = u32::from(!is_normalised) << 15;
    for (axis, mode) in settings.address_mode.into_iter().enumerate() {
        let code = match mode {
            AddressMode::WRAP if is_normalised => 0,
            AddressMode::MIRROR if is_normalised => 1,
            AddressMode::WRAP | AddressMode::MIRROR | AddressMode::CLAMP => 2,
            AddressMode::BORDER if settings.border_color == [0.0; 4] => 6,
            AddressMode::BORDER => return unsupported("a colour for the border of a HIP texture"),
            _ => return Err(Status::INVALID_VALUE.into()),
        };
        first |= code << (3 * axis);
    }
    let filters = if settings.filter_mode == FilterMode::LINEAR { 0b01_01 << 20 } else { 0 };
    Ok([first, 0, filters, 0, 0, 0, 0, 0])
}

impl Descriptors {
    /// A surface has the default settings.
    pub fn new(isa: Isa, layout: Layout, settings: HipTextureDescription) -> Result<Self> {
        if settings.srgb != 0 {
            return unsupported("sRGB textures");
        }
        let (format, as_fraction) = (layout.format, settings.read_mode != ReadMode::ELEMENT_TYPE);
        let code = format_code(isa, format, as_fraction)?;
        if layout.shape == Shape::Buffer {
            return Ok(Self { resource: buffer(layout, code), ..Self::default() });
        }
        let can_be_filtered = as_fraction || format.channel == Channel::Float;
        Status::INVALID_VALUE.unless(can_be_filtered || settings.filter_mode == FilterMode::POINT)?;
        let of_bytes = match (format.channel, as_fraction) {
            (Channel::Signed, true) => 0,
            (Channel::Unsigned, true) => 2,
            (Channel::Signed, false) => 8,
            (Channel::Unsigned, false) => 11,
            (Channel::Float, _) => 13,
        };
        Ok(Self {
            resource: image(isa, layout, code)?,
            channel_type: of_bytes + format.channel_bytes.ilog2(),
            channel_order: [1, 3, 8][format.channels.ilog2() as usize],
            width: layout.size[0],
            _unused: 0,
            sampler: sampler(settings)?,
        })
    }
}
