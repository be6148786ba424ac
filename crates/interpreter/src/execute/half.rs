//! Arithmetic on two 16-bit floats packed in a register.

use super::Executor;
use super::float::holds;
use super::operand::with_signs;
use crate::error::Outcome;
use crate::lanes::{Row, WARP_SIZE, has, mask_where, row, sparse_row};
use crate::number::{self, BF16, Class, F16, F32, Format};
use redden_sass::op::{FloatCompare, HalfMode, HalfOp, HalfSrc, HalfType, Rounding::Nearest};
use redden_sass::{Half, Reg, Src};

/// The low values of all lanes, then the high ones.
type Halves = [Row<u64>; 2];

fn format_of(ty: HalfType) -> Format {
    match ty {
        HalfType::F16 => F16,
        HalfType::Bf16 => BF16,
    }
}

fn finish(value: Class, format: Format, mode: HalfMode) -> u64 {
    let bits = format.encode_flushed(value, Nearest, mode.flush);
    let bits = if mode.relu { format.rectified(bits) } else { bits };
    if mode.saturate { format.saturated(bits) } else { bits }
}

impl Executor<'_, '_> {
    pub(super) fn half(&mut self, op: &HalfOp) -> Outcome {
        match *op {
            HalfOp::Add { dst, a, b, mode } => {
                self.half_arithmetic(dst, [a, b], mode, |[a, b]| number::add(a, b, Nearest))?
            }
            HalfOp::Mul { dst, a, b, mode } => {
                self.half_arithmetic(dst, [a, b], mode, |[a, b]| number::mul(a, b, 0))?
            }
            HalfOp::Fma { dst, a, b, c, mode } => {
                self.half_arithmetic(dst, [a, b, c], mode, |[a, b, c]| number::fma(a, b, c, Nearest))?;
            }
            HalfOp::AddToSingle { dst, a, b, mode } => {
                let ([a, _], [b, _]) =
                    (self.halves(a, mode.ty, mode.flush)?, self.halves(b, mode.ty, mode.flush)?);
                let format = format_of(mode.ty);
                let sum = |l: usize| number::add(format.decode(a[l]), format.decode(b[l]), Nearest);
                self.write(dst, sparse_row(self.lanes, |l| finish(sum(l), F32, mode) as u32));
            }
            HalfOp::MinMax { dst, a, b, c, min, ty, flush, propagate_nan, xor_sign } => {
                let (format, least) = (format_of(ty), self.test(min));
                let bare = |half: HalfSrc| HalfSrc { src: Src::plain(half.src.value), ..half };
                let signs = [self.halves(bare(a), ty, false)?, self.halves(bare(b), ty, false)?];
                let c = self.halves(c.unwrap_or(b), ty, flush)?;
                let (a, b) = (self.halves(a, ty, flush)?, self.halves(b, ty, flush)?);
                self.write_halves(dst, |h, l| {
                    let extreme = |x, y| format.extreme(x, y, has(least, l), propagate_nan);
                    let result = extreme(extreme(a[h][l], b[h][l]), c[h][l]);
                    if xor_sign {
                        format.with_sign_of(result, signs[0][h][l] ^ signs[1][h][l])
                    } else {
                        result
                    }
                });
            }
            HalfOp::Set { dst, a, b, compare, combine, ty, flush, as_float } => {
                let tests =
                    self.half_tests([a, b], compare, ty, flush)?.map(|test| self.combined(test, combine));
                let truth = if as_float { format_of(ty).one() } else { 0xffff };
                self.write_halves(dst, |h, l| if has(tests[h], l) { truth } else { 0 });
            }
            HalfOp::Compare { dsts, a, b, compare, combine, ty, flush, both } => {
                let [low, high] = self.half_tests([a, b], compare, ty, flush)?;
                self.write_tests(dsts, if both { [low & high, !(low & high)] } else { [low, high] }, combine);
            }
            HalfOp::Approximate { dst, src, function, ty } => {
                let ([operand, _], moved) = (self.halves(src, ty, false)?, self.kernel.options.perturbation);
                self.host.report.approximate = true;
                let result =
                    |l: usize| number::approximate(function, operand[l], format_of(ty), moved) as u32;
                self.write(dst, sparse_row(self.lanes, result));
            }
        }
        Ok(())
    }

    fn halves(&mut self, half: HalfSrc, ty: HalfType, flush: bool) -> Outcome<Halves> {
        let (bits, format) = (self.bits(&half.src)?, format_of(ty));
        Ok([(half.low, half.negate_low), (half.high, false)].map(|(from, negate)| {
            let (shift, flip) = (if from == Half::High { 16 } else { 0 }, format.signed(negate, 0));
            row(|l| {
                format.flushed(
                    with_signs((bits[l] >> shift & 0xffff).into(), &half.src, format.sign()) ^ flip,
                    flush,
                )
            })
        }))
    }

    /// Writes a function of the half (0 for the low one) and the lane.
    fn write_halves(&mut self, dst: Reg, value: impl Fn(usize, usize) -> u64) {
        self.write(dst, sparse_row(self.lanes, |lane| (value(1, lane) << 16 | value(0, lane)) as u32));
    }

    fn half_arithmetic<const N: usize>(
        &mut self,
        dst: Reg,
        srcs: [HalfSrc; N],
        mode: HalfMode,
        exact: impl Fn([Class; N]) -> Class,
    ) -> Outcome {
        let (mut terms, format) = ([[[0; WARP_SIZE]; 2]; N], format_of(mode.ty));
        for (term, src) in terms.iter_mut().zip(srcs) {
            *term = self.halves(src, mode.ty, mode.flush)?;
        }
        self.write_halves(dst, |h, l| {
            finish(exact(std::array::from_fn(|i| format.decode(terms[i][h][l]))), format, mode)
        });
        Ok(())
    }

    fn half_tests(
        &mut self,
        [a, b]: [HalfSrc; 2],
        compare: FloatCompare,
        ty: HalfType,
        flush: bool,
    ) -> Outcome<[u32; 2]> {
        let (a, b) = (self.halves(a, ty, flush)?, self.halves(b, ty, flush)?);
        Ok([0, 1].map(|h| mask_where(|l| holds(compare, format_of(ty).compare(a[h][l], b[h][l])))))
    }
}
