//! Textures and surfaces, which become calls to `helpers/texture.c` and `helpers/surface.c`.

use super::{Lift, Lifter};
use crate::ir::{Helper, Op, Order, Space, Type, Value};
use redden_sass::{
    Reg,
    op::{Boundary, Dimension, Level, Size, Texel, TextureOp},
};
use redden_services::image::{boundary, shape};

/// The level of detail that compilers write for a read that names none.
const FINEST_DETAIL: f32 = -32.0;

impl<'b> Lifter<'b> {
    pub(super) fn texture(&self, op: &TextureOp) -> Lift {
        let b = self.b;
        match *op {
            TextureOp::Sample { dsts, ref at, level } => {
                let detail = match level {
                    Level::Explicit(reg) => self.reg(reg),
                    Level::Zero => b.word(FINEST_DETAIL.to_bits()),
                    Level::Gradient { .. } => {
                        self.call_helper(Helper::TextureCheckGradients, Type::Void, &[self.word(at.handle)]);
                        b.word(FINEST_DETAIL.to_bits())
                    }
                };
                let place = self.place(at);
                self.write_each(dsts, |channel| {
                    self.read_texture(Helper::TextureSample, at, channel, place, detail)
                });
            }
            TextureOp::Fetch { dsts, ref at, level, offsets } => {
                let index = match level {
                    Level::Explicit(reg) => self.reg(reg),
                    Level::Zero => b.word(0),
                    Level::Gradient { .. } => return Err("a fetch cannot take gradients".into()),
                };
                let (mut place, offsets) = (self.place(at), self.reg(offsets));
                for (axis, shift) in
                    [28, 24, 20].into_iter().enumerate().take(at.dimension.coordinates().into())
                {
                    place[axis] = place[axis] + (offsets << shift).ashr(28);
                }
                self.write_each(dsts, |channel| {
                    self.read_texture(Helper::TextureFetch, at, channel, place, index)
                });
            }
            TextureOp::Gather { dsts, ref at, channel } => {
                let (place, channel) = (self.place(at), b.word(channel.into()));
                self.write_each(dsts, |corner| {
                    self.read_texture(Helper::TextureGather, at, channel, place, corner)
                });
            }
            TextureOp::Dimensions { dsts, handle, level } => {
                let (handle, level) = (self.word(handle), self.reg(level));
                self.write_each(dsts, |which| {
                    self.call_helper(Helper::TextureSize, Type::I32, &[handle, which, level])
                });
            }
            TextureOp::SurfaceLoad { dst, ref at, size, boundary } => {
                let (inside, address) = self.surface_address(at, size, boundary);
                let loaded = b.emit(
                    Op::Load(Space::Global, Order::Weak),
                    Type::of_bytes(size.bytes()),
                    &[inside, address],
                );
                let is_signed = matches!(size, Size::S8 | Size::S16);
                let words =
                    if size.bytes() < 4 { vec![loaded.resize(Type::I32, is_signed)] } else { loaded.words() };
                for (word, index) in words.into_iter().zip(0..) {
                    self.write(dst.plus(index), inside.select(word, 0));
                }
            }
            TextureOp::SurfaceStore { src, ref at, size, boundary } => {
                let (inside, address) = self.surface_address(at, size, boundary);
                let value = self.regs(src, Type::of_bytes(size.bytes()));
                b.effect(Op::Store(Space::Global, Order::Weak), &[inside, address, value]);
            }
        }
        Ok(())
    }

    /// x, y, z and the layer.
    fn place(&self, at: &Texel) -> [Value<'b>; 4] {
        let [x, y, z] = at.coordinates;
        [x, y, z, at.layer.unwrap_or(Reg::Zero)].map(|reg| self.reg(reg))
    }

    fn shape(&self, at: &Texel) -> Value<'b> {
        self.b.word(match at.dimension {
            Dimension::D1 => shape::LINE,
            Dimension::D2 => shape::PLANE,
            Dimension::D3 => shape::VOLUME,
            Dimension::Cube => shape::CUBE,
        })
    }

    fn read_texture(
        &self,
        helper: Helper,
        at: &Texel,
        channel: Value<'b>,
        [x, y, z, layer]: [Value<'b>; 4],
        last: Value<'b>,
    ) -> Value<'b> {
        self.call_helper(
            helper,
            Type::I32,
            &[self.word(at.handle), self.shape(at), channel, x, y, z, layer, last],
        )
    }

    /// Builds each result that is wanted from its index, and then writes them all, since they may replace operands.
    fn write_each(&self, dsts: [Reg; 4], result: impl Fn(Value<'b>) -> Value<'b>) {
        let wanted = dsts.into_iter().zip(0..).filter(|&(dst, _)| dst != Reg::Zero);
        let results: Vec<_> = wanted.map(|(dst, index)| (dst, result(self.b.word(index)))).collect();
        results.into_iter().for_each(|(dst, value)| self.write(dst, value));
    }

    /// Whether the access takes place, and where.
    fn surface_address(&self, at: &Texel, size: Size, boundary: Boundary) -> (Value<'b>, Value<'b>) {
        let boundary = self.b.word(match boundary {
            Boundary::Zero => boundary::ZERO,
            Boundary::Clamp => boundary::CLAMP,
            Boundary::Trap => boundary::TRAP,
        });
        let access = [self.word(at.handle), self.shape(at), boundary, self.b.word(size.bytes())];
        let address = self.call_helper(Helper::SurfaceAddress, Type::I64, &[access, self.place(at)].concat());
        (!address.equals(0), address)
    }
}
