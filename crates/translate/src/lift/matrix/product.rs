//! `A * B + C` for every shape and type.
//!
//! A lane's results are two neighbouring columns in each tile of C. Without WMMA, it fetches the rows of A and
//! the columns of B that they need, and multiplies them itself.

use crate::{
    ir::{Collective, FloatOp, IntUnary, Op, Type, Value, Wmma},
    lift::{
        Lift, Lifter,
        rounding::{Tiny, from_bfloat},
    },
};
use redden_sass::{
    Reg,
    op::{Element, Shape},
};
use redden_target::Isa;

/// How a register, or a pair for doubles, holds the elements of a factor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    Halves,
    /// Halves, where the GPU has a dot product of them.
    DottedHalves,
    Bfloats,
    /// Eight-bit floats, where WMMA takes them.
    Tiny(Wmma),
    /// One single or one double.
    Float,
    Bytes,
    Nibbles,
    BitsAnd,
    BitsXor,
}

pub(super) struct Factors<'b> {
    pub packing: Packing,
    /// Of A and of B, for integers.
    pub signed: [bool; 2],
    /// For each 8 rows of A, its tiles in the order of k.
    pub a: Vec<Vec<Value<'b>>>,
    pub b: Vec<Value<'b>>,
}

impl<'b> Lifter<'b> {
    pub(super) fn factors(&self, shape: Shape, [a, b]: [(Reg, Element); 2]) -> Lift<Factors<'b>> {
        let (packing, bits) = layout(a.1)?;
        if layout(b.1)? != (packing, bits) {
            return Err("the factors of a matrix product must have elements of one size".into());
        }
        let family = self.options.target.family;
        let packing = match (packing, bits) {
            _ if self.options.exact_matrices => packing,
            (Packing::Halves, 8) if family.has_tiny_floats => {
                Packing::Tiny(Wmma::Tiny { a_is_e5m2: a.1 == Element::E5m2, b_is_e5m2: b.1 == Element::E5m2 })
            }
            (Packing::Halves, _) if family.isa == Isa::Gfx10 => Packing::DottedHalves,
            _ => packing,
        };
        let ty = if bits == 64 { Type::I64 } else { Type::I32 };
        let (row_bits, tile_bits) = (u32::from(shape.k) * bits, 4 * ty.bits());
        if !row_bits.is_multiple_of(tile_bits) {
            return Err("no matrix product has this shape with these elements".into());
        }
        let tiles = |(first, element): (Reg, Element), start: u8, stride: u8| -> Vec<_> {
            let register = |step: u8| first.plus((start + step * stride) * (ty.bits() / 32) as u8);
            let steps = 0..(row_bits / tile_bits) as u8;
            let tiles = steps.map(|step| self.regs(register(step), ty));
            match packing {
                Packing::Tiny(_) => tiles.collect(),
                _ => tiles.flat_map(|tile| prepared(tile, element)).collect(),
            }
        };
        let bands = shape.m / 8;
        Ok(Factors {
            packing,
            signed: [a.1, b.1].map(|element| matches!(element, Element::S4 | Element::S8)),
            a: (0..bands).map(|band| tiles(a, band, bands)).collect(),
            b: tiles(b, 0, 1),
        })
    }

    /// All the registers of the result.
    pub(super) fn multiply_add(
        &self,
        factors: &Factors<'b>,
        c: Reg,
        accumulator: Element,
        saturate: bool,
    ) -> Lift<Value<'b>> {
        let count = 2 * factors.a.len();
        // Differs: Floating-point matrix products add in another order, so their last bits may differ, and whether they overflow.
        // Differs: On RDNA3 they do so even for small integers, unless [`--exact-matrices`](translate.md#matrix-products) is given.
        // Where WMMA cannot add C itself, it comes last, so that it is rounded once and saturation sees the whole sum.
        let zeros = || vec![self.b.word(0); count];
        let sums = || self.wmma(factors, &zeros()).unwrap_or_else(|| self.dots(factors, zeros()));
        let addend = |index: u8| self.reg(c.plus(index));
        if matches!(accumulator, Element::F32 | Element::S32)
            && !saturate
            && let Some(words) = self.wmma(factors, &Vec::from_iter((0..count as u8).map(addend)))
        {
            return Ok(Value::gather(&words));
        }
        let words: Vec<_> = match accumulator {
            Element::F32 => {
                (0..).zip(sums()).map(|(at, sum)| sum.float_with(FloatOp::Add, addend(at))).collect()
            }
            Element::S32 => {
                (0..).zip(sums()).map(|(at, sum)| add_integers(sum, addend(at), saturate)).collect()
            }
            Element::F16 => {
                (0..).zip(sums().chunks(2)).map(|(at, sums)| add_halves(sums, addend(at))).collect()
            }
            // NVIDIA's is a chain of fused operations that starts from C, so this one is exact.
            Element::F64 => {
                let addends = (0..count as u8).map(|index| self.regs(c.plus(2 * index), Type::I64));
                self.dots(factors, addends.collect()).into_iter().flat_map(Value::words).collect()
            }
            _ => return Err(format!("a matrix product cannot accumulate in {accumulator:?}")),
        };
        Ok(Value::gather(&words))
    }

    /// `addends` and this lane's results, if the target has WMMA for these factors.
    fn wmma(&self, factors: &Factors<'b>, addends: &[Value<'b>]) -> Option<Vec<Value<'b>>> {
        let [a_signed, b_signed] = factors.signed;
        let kind = match factors.packing {
            _ if self.options.target.family.matrix_unit.is_none() => return None,
            Packing::Halves | Packing::Bfloats if self.options.exact_matrices => return None,
            Packing::Halves | Packing::DottedHalves => Wmma::F16,
            Packing::Tiny(kind) => kind,
            Packing::Bfloats => Wmma::Bf16,
            Packing::Bytes => Wmma::Bytes { a_signed, b_signed },
            Packing::Nibbles => Wmma::Nibbles { a_signed, b_signed },
            Packing::Float | Packing::BitsAnd | Packing::BitsXor => return None,
        };
        // A band that the shape lacks repeats the first, and adds to nothing.
        let places = [0, 1, 4, 5].into_iter().take(addends.len());
        let mut sums = [self.b.undefined(Type::I32); 8];
        places.clone().zip(addends).for_each(|(place, &addend)| sums[place] = addend);
        let args = [
            &[self.b.word(u32::MAX)][..],
            &sums,
            factors.a.first()?,
            factors.a.last()?,
            &factors.b,
            &factors.b,
        ];
        let op = Op::Collective { kind: Collective::Mma(kind), syncs: false };
        let product = self.b.emit(op, Type::Words(8), &args.concat());
        Some(places.map(|place| product.unary(Op::Word(place as u8), Type::I32)).collect())
    }

    /// Adds this lane's results to `sums`, in the order of k.
    fn dots(&self, factors: &Factors<'b>, mut sums: Vec<Value<'b>>) -> Vec<Value<'b>> {
        let (row, own_quarter) = self.place_in_tile();
        for (step, &b) in factors.b.iter().enumerate() {
            for quarter in (0..4).map(|quarter| self.b.word(quarter)) {
                let columns = [0, 1].map(|column| self.tile_part(b, own_quarter << 1 | column, quarter));
                for (band, sums) in factors.a.iter().zip(sums.chunks_mut(2)) {
                    let a = self.tile_part(band[step], row, quarter);
                    sums.iter_mut().zip(columns).for_each(|(sum, b)| *sum = factors.dot(a, b, *sum));
                }
            }
        }
        sums
    }
}

impl<'b> Factors<'b> {
    /// `sum`, and the products of the elements in `a` and `b`.
    fn dot(&self, a: Value<'b>, b: Value<'b>, sum: Value<'b>) -> Value<'b> {
        let fused = |sum: Value<'b>, [a, b]: [Value<'b>; 2]| {
            Value::float(FloatOp::Fma, sum.format().nearest(), &[a, b, sum])
        };
        let pairs = |widen: fn(Value<'b>) -> Value<'b>| {
            [0, 16]
                .map(|at| [a, b].map(|pair| widen((pair >> at).to(Type::I16))))
                .into_iter()
                .fold(sum, fused)
        };
        let [a_signed, b_signed] = self.signed;
        let bytes = |x, y, sum| a.builder.emit(Op::Dot { a_signed, b_signed }, Type::I32, &[x, y, sum]);
        match self.packing {
            Packing::Halves => pairs(|half| half.float_resize(Type::I32)),
            Packing::DottedHalves => a.builder.emit(Op::DotHalves, Type::I32, &[a, b, sum]),
            Packing::Tiny(_) => unreachable!("WMMA multiplies them"),
            Packing::Bfloats => pairs(from_bfloat),
            Packing::Float => fused(sum, [a, b]),
            Packing::Bytes => bytes(a, b, sum),
            Packing::Nibbles => [0, 4].into_iter().fold(sum, |sum, at| {
                bytes(nibbles_as_bytes(a >> at, a_signed), nibbles_as_bytes(b >> at, b_signed), sum)
            }),
            Packing::BitsAnd => sum + (a & b).int_unary(IntUnary::PopCount),
            Packing::BitsXor => sum + (a ^ b).int_unary(IntUnary::PopCount),
        }
    }
}

/// How elements are packed once [`prepared`], and the bits of each before.
fn layout(element: Element) -> Lift<(Packing, u32)> {
    Ok(match element {
        Element::F16 => (Packing::Halves, 16),
        Element::E4m3 | Element::E5m2 => (Packing::Halves, 8),
        Element::Bf16 => (Packing::Bfloats, 16),
        Element::Tf32 => (Packing::Float, 32),
        Element::F64 => (Packing::Float, 64),
        Element::U8 | Element::S8 => (Packing::Bytes, 8),
        Element::U4 | Element::S4 => (Packing::Nibbles, 4),
        Element::BitAnd => (Packing::BitsAnd, 1),
        Element::BitXor => (Packing::BitsXor, 1),
        Element::F32 | Element::S32 => return Err(format!("a matrix product cannot multiply {element:?}")),
    })
}

/// A tile in a type that AMD's GPUs have. Making two of it reorders k, but alike in both factors.
fn prepared(tile: Value<'_>, element: Element) -> Vec<Value<'_>> {
    let halves = |tiny: Tiny| {
        let widened = |at| tiny.widen((tile >> at).to(Type::I8));
        [0, 16].map(|at| widened(at).pair(widened(at + 8))).to_vec()
    };
    match element {
        Element::E4m3 => halves(Tiny::E4M3),
        Element::E5m2 => halves(Tiny::E5M2),
        Element::Tf32 => vec![tile & 0xffff_e000],
        _ => vec![tile],
    }
}

/// The low nibble of each byte, extended.
fn nibbles_as_bytes(word: Value<'_>, signed: bool) -> Value<'_> {
    let nibbles = word & 0x0f0f_0f0f;
    if signed { nibbles | ((word & 0x0808_0808) * 0x1e) } else { nibbles }
}

fn add_integers<'b>(sum: Value<'b>, addend: Value<'b>, saturate: bool) -> Value<'b> {
    if !saturate {
        return sum + addend;
    }
    let exact = sum.resize(Type::I64, true) + addend.resize(Type::I64, true);
    exact.clamp_signed(i32::MIN.into(), i32::MAX.into()).low()
}

/// Two singles and a pair of halves, as a pair of halves.
fn add_halves<'b>(sums: &[Value<'b>], addends: Value<'b>) -> Value<'b> {
    let [low, high] = [(sums[0], addends), (sums[1], addends >> 16)].map(|(sum, addend)| {
        sum.float_with(FloatOp::Add, addend.to(Type::I16).float_resize(Type::I32)).float_resize(Type::I16)
    });
    low.pair(high)
}
