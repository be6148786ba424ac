//! The texture and surface instructions.

use super::filter::{Format, Quad, share};
use super::image::{Image, Level as Mipmap, Span, cube_face, number};
use crate::error::{LaneFault, Outcome};
use crate::execute::Executor;
use crate::lanes::{Row, WARP_SIZE, lanes};
use redden_sass::op::{Boundary, Dimension, Level, Size, Space, Texel, TextureOp};
use redden_sass::{Reg, Src};
use redden_services::image::{self, flag, shape};
use redden_services::{Fault, block};

/// One lane's operands.
#[derive(Clone, Copy)]
struct Request<'a> {
    lane: usize,
    image: &'a Image,
    shape: u32,
    coordinates: [u32; 3],
    layer: u32,
}

impl Request<'_> {
    fn format(&self) -> Format {
        Format { kind: self.image.get(image::KIND), bytes: self.image.get(image::CHANNEL_BYTES) }
    }

    fn fits(&self) -> bool {
        self.image.get(image::SHAPE) == self.shape
    }

    fn can_sample(&self) -> bool {
        self.fits() && !self.image.has(flag::FETCH_ONLY)
    }

    fn footprint(&self, level: &Mipmap, linear: bool) -> [Span; 3] {
        let (layers, layer) = (self.image.get(image::LAYERS), self.layer & 0xffff);
        let span = |axis, coordinate| self.image.span(level, axis, coordinate, linear);
        let place = self.coordinates.map(number);
        let along = |axis: usize| span(axis, (0.0, place[axis]));
        match self.shape {
            shape::LINE => [along(0), Span::on(0), Span::on(layer.min(layers - 1))],
            shape::PLANE => [along(0), along(1), Span::on(layer.min(layers - 1))],
            shape::VOLUME => [0, 1, 2].map(along),
            _ => {
                let (face, [s, t]) = cube_face(place);
                [
                    span(0, (0.5, s / 2.0)),
                    span(1, (0.5, t / 2.0)),
                    Span::on(6 * layer.min(layers / 6 - 1) + face),
                ]
            }
        }
    }
}

fn shape_of(dimension: Dimension) -> u32 {
    match dimension {
        Dimension::D1 => shape::LINE,
        Dimension::D2 => shape::PLANE,
        Dimension::D3 => shape::VOLUME,
        Dimension::Cube => shape::CUBE,
    }
}

/// The registers that an access of this size takes.
fn run_of(first: Reg, size: Size) -> [Reg; 4] {
    [0, 1, 2, 3]
        .map(|word| if u32::from(word) < size.bytes().div_ceil(4) { first.plus(word) } else { Reg::Zero })
}

/// Fills the places that `dsts` want.
fn wanted(dsts: [Reg; 4], mut value: impl FnMut(usize) -> Outcome<u32>) -> Outcome<[u32; 4]> {
    let mut values = [0; 4];
    for index in (0..4).filter(|&index| dsts[index] != Reg::Zero) {
        values[index] = value(index)?;
    }
    Ok(values)
}

impl Executor<'_, '_> {
    pub(in crate::execute) fn texture(&mut self, op: &TextureOp) -> Outcome {
        let levels = |level| match level {
            Level::Explicit(reg) => Some(self.register(reg)),
            Level::Zero | Level::Gradient { .. } => None,
        };
        match *op {
            TextureOp::Sample { dsts, ref at, level } => {
                let levels = levels(level);
                self.for_each_request(dsts, at, &mut |this, request| {
                    if matches!(level, Level::Gradient { .. }) && request.image.has(flag::HEEDS_GRADIENTS) {
                        this.raise(request.lane, Fault::Gradient)?;
                    }
                    let detail = levels.map_or(-32.0, |levels| number(levels[request.lane]));
                    wanted(dsts, |channel| this.sample(request, channel, detail))
                })
            }
            TextureOp::Fetch { dsts, ref at, level, offsets } => {
                let (levels, offsets) = (levels(level).unwrap_or_default(), self.register(offsets));
                self.for_each_request(dsts, at, &mut |this, mut request| {
                    for axis in 0..at.dimension.coordinates().into() {
                        let nibble = offsets[request.lane] >> (4 * axis) & 15;
                        request.coordinates[axis] =
                            request.coordinates[axis].wrapping_add(nibble ^ 8).wrapping_sub(8);
                    }
                    wanted(dsts, |channel| this.fetch(request, channel, levels[request.lane]))
                })
            }
            TextureOp::Gather { dsts, ref at, channel } => {
                self.for_each_request(dsts, at, &mut |this, request| {
                    wanted(dsts, |corner| this.gather_corner(request, channel.into(), corner))
                })
            }
            TextureOp::Dimensions { dsts, ref handle, level } => {
                let levels = self.register(level);
                self.for_each_image(dsts, handle, &mut |_, lane, image| Ok(dimensions(image, levels[lane])))
            }
            TextureOp::SurfaceLoad { dst, ref at, size, boundary } => {
                self.for_each_request(run_of(dst, size), at, &mut |this, request| {
                    let value = match this.surface_address(request, size, boundary)? {
                        Some(address) => this.load(request.lane, Space::Global, address, size.bytes())?,
                        None => 0,
                    };
                    Ok(match size {
                        Size::S8 => [value as i8 as u32; 4],
                        Size::S16 => [value as i16 as u32; 4],
                        _ => [0, 32, 64, 96].map(|shift| (value >> shift) as u32),
                    })
                })
            }
            TextureOp::SurfaceStore { src, ref at, size, boundary } => {
                let words = run_of(src, size).map(|reg| self.register(reg));
                self.for_each_request([Reg::Zero; 4], at, &mut |this, request| {
                    if let Some(address) = this.surface_address(request, size, boundary)? {
                        let value = words
                            .iter()
                            .rev()
                            .fold(0, |high, word| high << 32 | u128::from(word[request.lane]));
                        this.store(request.lane, Space::Global, address, size.bytes(), value)?;
                    }
                    Ok([0; 4])
                })
            }
        }
    }

    fn for_each_request(
        &mut self,
        dsts: [Reg; 4],
        at: &Texel,
        serve: &mut dyn FnMut(&mut Self, Request) -> Outcome<[u32; 4]>,
    ) -> Outcome {
        let (shape, coordinates) = (shape_of(at.dimension), at.coordinates.map(|reg| self.register(reg)));
        let layers = self.register(at.layer.unwrap_or(Reg::Zero));
        self.for_each_image(dsts, &at.handle, &mut |this, lane, image| {
            let coordinates = [0, 1, 2].map(|axis| coordinates[axis][lane]);
            serve(this, Request { lane, image, shape, coordinates, layer: layers[lane] })
        })
    }

    /// A lane whose object does not exist receives zeros.
    fn for_each_image(
        &mut self,
        dsts: [Reg; 4],
        handle: &Src,
        serve: &mut impl FnMut(&mut Self, usize, &Image) -> Outcome<[u32; 4]>,
    ) -> Outcome {
        let handles = self.bits(handle)?;
        let mut results: [Row; 4] = [[0; WARP_SIZE]; 4];
        let (mut image, mut described) = (Image([0; image::BYTES as usize]), None);
        for lane in lanes(self.lanes) {
            let handle = u64::from(handles[lane]);
            if described != Some(handle) {
                if handle >= self.field(lane, block::IMAGE_COUNT)? {
                    self.raise(lane, Fault::BadHandle)?;
                    continue;
                }
                let address = self.field(lane, block::IMAGE_TABLE)? + handle * image::BYTES;
                self.host
                    .accessor
                    .read(address, &mut image.0)
                    .map_err(|error| LaneFault::new(lane, error))?;
                described = Some(handle);
            }
            for (row, value) in results.iter_mut().zip(serve(self, lane, &image)?) {
                row[lane] = value;
            }
        }
        for (dst, row) in dsts.into_iter().zip(results) {
            self.write(dst, row);
        }
        Ok(())
    }

    /// One channel of a texel, as stored.
    fn texel(
        &mut self,
        request: Request,
        level: &Mipmap,
        channel: usize,
        at: [Option<u32>; 3],
    ) -> Outcome<u32> {
        let (image, bytes) = (request.image, request.format().bytes);
        let [Some(x), Some(y), Some(slice)] = at else { return Ok(image.element(image::BORDER, channel)) };
        let offset = u64::from(x) * u64::from(image.texel_bytes()) + channel as u64 * u64::from(bytes);
        Ok(self.load(request.lane, Space::Global, level.row(y, slice).wrapping_add(offset), bytes)? as u32)
    }

    fn sample(&mut self, request: Request, channel: usize, detail: f64) -> Outcome<u32> {
        let image = request.image;
        if !request.can_sample() || channel >= image.get(image::CHANNELS) as usize {
            return Ok(0);
        }
        let (mut quads, mut count): ([Quad; 4], _) = (Default::default(), 0);
        for (index, weight) in image.levels_at(detail) {
            let level = image.level(index);
            let [x, y, z] = request.footprint(&level, image.has(flag::LINEAR));
            if !image.has(flag::LINEAR | flag::LINEAR_LEVELS) {
                let texel = self.texel(request, &level, channel, [x, y, z].map(|span| span.texels[0]))?;
                return Ok(request.format().unfiltered(texel));
            }
            // A neighbour with no weight along an axis is not read.
            let side = |span: Span, index: usize| span.texels[if span.weight == 0 { 0 } else { index }];
            for slice in 0..=usize::from(z.weight != 0) {
                let columns = share(share(weight, z.weight, false)[slice], x.weight, true);
                for (corner, tap) in quads[count].iter_mut().enumerate() {
                    let (column, row) = (corner % 2, corner / 2);
                    let texel = self.texel(
                        request,
                        &level,
                        channel,
                        [side(x, column), side(y, row), z.texels[slice]],
                    )?;
                    *tap = (texel, share(columns[column], y.weight, column == 1)[row]);
                }
                count += 1;
            }
        }
        Ok(request.format().blend(&quads[..count]))
    }

    fn gather_corner(&mut self, request: Request, channel: usize, corner: usize) -> Outcome<u32> {
        if !request.can_sample() || channel >= request.image.get(image::CHANNELS) as usize {
            return Ok(0);
        }
        let (level, format) = (request.image.level(0), request.format());
        let ([x, y, z], (column, row)) =
            (request.footprint(&level, true), [(0, 1), (1, 1), (1, 0), (0, 0)][corner]);
        let texel = self.texel(request, &level, channel, [x.texels[column], y.texels[row], z.texels[0]])?;
        Ok(if format.is_integer() { format.unfiltered(texel) } else { format.blend(&[[(texel, 64); 4]]) })
    }

    fn fetch(&mut self, request: Request, channel: usize, index: u32) -> Outcome<u32> {
        let Request { image, coordinates: [x, y, z], layer, .. } = request;
        let within = |value, field| value < image.get(field);
        if !(request.fits() && within(channel as u32, image::CHANNELS) && within(index, image::LEVELS)) {
            return Ok(0);
        }
        let level = image.level(index);
        if !within(layer, image::LAYERS) || (0..3).any(|axis| request.coordinates[axis] >= level.size[axis]) {
            return Ok(0);
        }
        Ok(request.format().unfiltered(self.texel(request, &level, channel, [x, y, z + layer].map(Some))?))
    }

    /// `None` if the access is dropped.
    fn surface_address(&mut self, request: Request, size: Size, boundary: Boundary) -> Outcome<Option<u64>> {
        let Request { lane, image, coordinates: [x, y, z], layer, .. } = request;
        if !x.is_multiple_of(size.bytes()) {
            return self.raise(lane, Fault::SurfaceAlignment).map(|()| None);
        }
        let level = image.level(0);
        let column = x as i32 / size.bytes() as i32;
        let columns = level.size[0] * image.texel_bytes() / size.bytes();
        let limits = [columns, level.size[1], level.size[2], image.get(image::LAYERS)];
        let mut at = [column as u32, y, z, layer & 0xffff];
        if boundary == Boundary::Clamp {
            at = [0, 1, 2, 3].map(|axis| (at[axis] as i32).min(limits[axis] as i32 - 1).max(0) as u32);
        }
        let first_slice = request.shape == shape::PLANE && image.get(image::SHAPE) == shape::VOLUME;
        if (request.fits() || first_slice) && (0..4).all(|axis| at[axis] < limits[axis]) {
            return Ok(Some(level.row(at[1], at[2] + at[3]) + u64::from(at[0] * size.bytes())));
        }
        if boundary == Boundary::Trap {
            self.raise(lane, Fault::SurfaceRange)?;
        }
        Ok(None)
    }
}

/// Width, height, depth and the number of levels.
fn dimensions(image: &Image, level: u32) -> [u32; 4] {
    let shrinking = match image.get(image::SHAPE) {
        shape::LINE => 1,
        shape::PLANE | shape::CUBE => 2,
        shape::VOLUME => 3,
        _ => 0,
    };
    let side = |axis| match image.element(image::REPORTED_SIZE, axis) {
        size if axis < shrinking => size.unbounded_shr(level).max(1),
        size => size,
    };
    [side(0), side(1), side(2), image.get(image::LEVELS)]
}
