//! Loads, stores and samples of images that have one level and lie in plain rows.

use redden_target::Isa;

use super::format::Format;
use super::global::{Port, Request};
use super::{Outcome, State, Surroundings, stop};
use crate::FaultKind;
use crate::isa::{Action, Bypass, Dimension, ImageAddress, LANES, Row, Sampling, Transfer, each_lane};

/// Rows start at multiples of this, unless the descriptor has a pitch.
const ROW_ALIGNMENT: u64 = 256;
/// Coordinates are rounded to a 256th of a texel.
const STEPS: i64 = 256;

/// For each lane, a texel's column, row and slice, or nothing beyond the border.
type Places = [Option<[u64; 3]>; LANES];

struct Image {
    base: u64,
    format: Format,
    /// In the order of the coordinates.
    size: [u64; 3],
    /// The bytes that a step in each coordinate takes.
    strides: [u64; 3],
}

fn refuse<T>(what: &str, words: &[u32]) -> Outcome<T> {
    stop(FaultKind::Unsupported(format!("the {what} descriptor {words:08x?}")), None)
}

impl Image {
    fn of(isa: Isa, words: &[u32], dimension: Dimension) -> Outcome<Self> {
        let field = |word: usize, shift: u32, bits: u32| u64::from(words[word] >> shift & ((1 << bits) - 1));
        let (levels, format, side_bits) = match isa {
            Isa::Gfx12 => (field(1, 12, 5) | field(1, 25, 5), field(1, 17, 8), 16),
            Isa::Gfx10 => (field(5, 4, 4), field(1, 20, 9), 14),
            _ => (field(1, 16, 4), field(1, 20, 8), 14),
        };
        // Levels, tiling, a first slice and compression.
        let is_plain = levels | field(3, 12, 13) | field(4, 16, 13) | field(6, 21, 1) == 0;
        let format = Format::new(isa, format as u32, words[3]);
        let Some(format) = format.filter(|_| is_plain && field(3, 28, 4) == 8 + dimension as u64) else {
            return refuse("image", words);
        };
        let (width, height) =
            (1 + (field(1, 30, 2) | field(2, 0, side_bits - 2) << 2), 1 + field(2, 14, side_bits));
        let (depth_or_pitch, texel) = (1 + field(4, 0, side_bits), u64::from(format.bytes()));
        let row = (width * texel).next_multiple_of(ROW_ALIGNMENT);
        let (size, row) = match dimension {
            Dimension::Line => ([width, 1, 1], row),
            Dimension::Plane => ([width, height, 1], row.max(depth_or_pitch * texel)),
            Dimension::Lines => ([width, depth_or_pitch, 1], row),
            Dimension::Volume | Dimension::Planes => ([width, height, depth_or_pitch], row),
        };
        Ok(Self {
            base: (field(1, 0, 8) << 32 | u64::from(words[0])) << 8,
            format,
            size,
            strides: [texel, row, row * height],
        })
    }
}

/// One instruction's way to the texels.
struct Texels<'a> {
    image: Image,
    port: &'a mut dyn Port,
    exec: u32,
    bypass: Bypass,
    index: u8,
}

impl Texels<'_> {
    fn request(&self, places: &Places) -> Request {
        let Self { image, bypass, index, .. } = self;
        let bytes = image.format.bytes();
        let mut request = Request { addresses: [0; LANES], lanes: 0, bytes, bypass: *bypass, index: *index };
        for lane in each_lane(self.exec) {
            if let Some(place) =
                places[lane].filter(|place| place.iter().zip(image.size).all(|(&at, size)| at < size))
            {
                request.addresses[lane] =
                    image.base + (0..3).map(|axis| place[axis] * image.strides[axis]).sum::<u64>();
                request.lanes |= 1 << lane;
            }
        }
        request
    }

    /// The four components. Beyond the image, every channel is zero.
    fn load(&mut self, places: &Places) -> Outcome<[Row; 4]> {
        let (request, mut words) = (self.request(places), [Row::default(); 4]);
        self.port.load(&request, &mut words[..request.bytes.div_ceil(4) as usize])?;
        Ok(std::array::from_fn(|component| self.image.format.component(&words, component)))
    }

    fn store(&mut self, places: &Places, components: &[Row; 4]) -> Outcome {
        let request = self.request(places);
        self.port.store(&request, &self.image.format.pack(components)[..request.bytes.div_ceil(4) as usize])
    }
}

/// What becomes of a coordinate outside the image.
#[derive(Clone, Copy)]
enum Edge {
    Wrap,
    Mirror,
    Clamp,
    Border,
}

impl Edge {
    fn apply(self, at: i64, size: i64) -> Option<u64> {
        let inside = match self {
            Self::Wrap => at.rem_euclid(size),
            Self::Mirror => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
            Self::Clamp => at.clamp(0, size - 1),
            Self::Border => (0..size).contains(&at).then_some(at)?,
        };
        Some(inside as u64)
    }
}

struct Sampler {
    edges: [Edge; 3],
    is_normalised: bool,
    is_linear: bool,
}

impl Sampler {
    fn of(words: &[u32], sampling: Sampling, format: Format) -> Outcome<Self> {
        let edges = [0, 3, 6].map(|shift| match words[0] >> shift & 7 {
            0 => Some(Edge::Wrap),
            1 => Some(Edge::Mirror),
            2 => Some(Edge::Clamp),
            6 => Some(Edge::Border),
            _ => None,
        });
        // One filter for magnification, minification and depth, and a border of transparent black.
        let is_linear = match words[2] >> 20 & 0x3f {
            0b00_00_00 | 0b01_00_00 => Some(false),
            0b00_01_01 | 0b10_01_01 if format.can_be_filtered() => Some(true),
            _ => None,
        };
        match (edges, is_linear, words[0] & 0x6818_0e00 | words[3] >> 30) {
            ([Some(x), Some(y), Some(z)], Some(is_linear), 0) => {
                let is_normalised = !sampling.is_unnormalised && words[0] & 1 << 15 == 0;
                Ok(Self { edges: [x, y, z], is_normalised, is_linear })
            }
            _ => refuse("sampler", words),
        }
    }
}

/// Where the lanes sample.
struct Footprint {
    sampler: Sampler,
    axes: usize,
    size: [i64; 3],
    /// In steps from the first texel's corner, or from its centre if neighbours are read.
    positions: [[i64; 3]; LANES],
}

impl Footprint {
    fn new(
        sampler: Sampler,
        dimension: Dimension,
        size: [u64; 3],
        coordinates: &[Row; 3],
        has_neighbours: bool,
    ) -> Self {
        let (axes, size) = (dimension.axes(), size.map(|side| side as i64));
        let position = |axis: usize, coordinate: f32| {
            if axis >= axes {
                return STEPS * (coordinate.round_ties_even() as i64).clamp(0, size[axis] - 1);
            }
            let scale = STEPS * if sampler.is_normalised { size[axis] } else { 1 };
            let steps = (f64::from(coordinate) * scale as f64).round_ties_even().clamp(-1e18, 1e18) as i64;
            steps - if has_neighbours { STEPS / 2 } else { 0 }
        };
        let positions = std::array::from_fn(|lane| {
            std::array::from_fn(|axis| position(axis, f32::from_bits(coordinates[axis].0[lane])))
        });
        Self { sampler, axes, size, positions }
    }

    /// `corner` has a bit for each axis along which the next texel is meant.
    fn places(&self, corner: usize) -> Places {
        self.positions.map(|position| {
            let along = |axis: usize| {
                let at = position[axis].div_euclid(STEPS) + (corner >> axis & 1) as i64;
                self.sampler.edges[axis].apply(at, self.size[axis])
            };
            Some([along(0)?, along(1)?, along(2)?])
        })
    }

    fn weight(&self, corner: usize, lane: usize) -> f64 {
        let along = |axis: usize| {
            let fraction = self.positions[lane][axis].rem_euclid(STEPS) as f64 / STEPS as f64;
            if corner >> axis & 1 == 1 { fraction } else { 1.0 - fraction }
        };
        (0..self.axes).map(along).product()
    }

    fn blend(&self, texels: &mut Texels) -> Outcome<[Row; 4]> {
        let mut sums = [[0.0; LANES]; 4];
        for corner in 0..1 << self.axes {
            let components = texels.load(&self.places(corner))?;
            // A texel of no weight may be infinite.
            for (lane, weight) in
                (0..LANES).map(|lane| (lane, self.weight(corner, lane))).filter(|it| it.1 != 0.0)
            {
                for (sum, component) in sums.iter_mut().zip(&components) {
                    sum[lane] += weight * f64::from(f32::from_bits(component.0[lane]));
                }
            }
        }
        Ok(sums.map(|sum| Row::from_fn(|lane| (sum[lane] as f32).to_bits())))
    }
}

#[inline(never)]
pub fn transfer(
    transfer: &Transfer,
    ImageAddress { descriptor, dimension, coordinates, components, sampling }: ImageAddress,
    index: u8,
    state: &mut State,
    around: &mut Surroundings,
) -> Outcome {
    let (image, exec) =
        (Image::of(around.setting.isa, &state.sgprs[descriptor.into()..][..8], dimension)?, state.exec());
    let mut texels = Texels { image, port: around.port, exec, bypass: transfer.bypass, index };
    let coordinates: [Row; 3] = std::array::from_fn(|axis| match axis < dimension.coordinates() {
        true => *state.vgpr(coordinates[axis]),
        false => Row::default(),
    });
    let exact = || std::array::from_fn(|lane| Some([0, 1, 2].map(|axis| coordinates[axis].0[lane].into())));
    let data = &mut state.vgprs[transfer.first.register.into()..][..transfer.words()];
    let (mut values, mut wanted) = ([Row::default(); 4], u32::from(components));
    match (transfer.action, sampling) {
        (Action::Store { .. }, _) => {
            each_lane(wanted).zip(data).for_each(|(component, row)| values[component] = *row);
            return texels.store(&exact(), &values);
        }
        (_, None) => values = texels.load(&exact())?,
        (_, Some(sampling)) => {
            let sampler =
                Sampler::of(&state.sgprs[sampling.sampler.into()..][..4], sampling, texels.image.format)?;
            let has_neighbours = sampler.is_linear || sampling.gathers;
            let footprint =
                Footprint::new(sampler, dimension, texels.image.size, &coordinates, has_neighbours);
            if sampling.gathers {
                // Anticlockwise from the lower left.
                for (value, corner) in values.iter_mut().zip([0b10, 0b11, 0b01, 0b00]) {
                    *value = texels.load(&footprint.places(corner))?[components.trailing_zeros() as usize];
                }
                wanted = 0b1111;
            } else if has_neighbours {
                values = footprint.blend(&mut texels)?;
            } else {
                values = texels.load(&footprint.places(0))?;
            }
        }
    }
    each_lane(wanted).zip(data).for_each(|(component, row)| row.merge(&values[component], exec, u32::MAX));
    Ok(())
}
