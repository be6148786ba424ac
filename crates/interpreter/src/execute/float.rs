//! Single- and double-precision arithmetic. Rounding to nearest is left to the host, and the rest to `number`.

use super::Executor;
use super::operand::{select, width_of};
use crate::error::Outcome;
use crate::lanes::{Row, WARP_SIZE, has, mask_where, row, sparse_row};
use crate::number::{self, Class, F32, F64, Format};
use redden_sass::op::{FloatCompare, FloatMode, FloatOp, Precision, Rounding, Width};
use redden_sass::{Reg, Src};
use std::cmp::Ordering;

pub fn holds(compare: FloatCompare, ordering: Option<Ordering>) -> bool {
    match ordering {
        Some(Ordering::Less) => compare.less,
        Some(Ordering::Equal) => compare.equal,
        Some(Ordering::Greater) => compare.greater,
        None => compare.unordered,
    }
}

/// As [`holds`], for the host's floats and without branches.
#[inline(always)]
fn holds_where<T: PartialOrd + Copy>(compare: FloatCompare, a: &Row<T>, b: &Row<T>) -> u32 {
    mask_where(|l| {
        let (less, equal, greater) = (a[l] < b[l], a[l] == b[l], a[l] > b[l]);
        let ordered = (less & compare.less) | (equal & compare.equal) | (greater & compare.greater);
        ordered | (!(less | equal | greater) & compare.unordered)
    })
}

/// Whether the quick sequence for `a / b` could overflow or underflow on the way.
fn divide_needs_care(a: u32, b: u32) -> bool {
    let [a, b] = [a, b].map(|bits| (bits >> 23 & 0xff) as i32 - 127);
    !((-102..=127).contains(&a) && (-125..=124).contains(&b) && (-124..=126).contains(&(a - b)))
}

/// The host's fused multiply-add is a call for each lane, unless the compiler may assume the instruction.
macro_rules! fused {
    ($name:ident, $float:ty) => {
        fn $name(terms: &[Row<$float>; 3]) -> Row<$float> {
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("fma") {
                #[target_feature(enable = "fma")]
                fn with_instruction([a, b, c]: &[Row<$float>; 3]) -> Row<$float> {
                    row(|l| a[l].mul_add(b[l], c[l]))
                }
                // SAFETY: the processor has the feature.
                return unsafe { with_instruction(terms) };
            }
            row(|l| terms[0][l].mul_add(terms[1][l], terms[2][l]))
        }
    };
}
fused!(fused_singles, f32);
fused!(fused_doubles, f64);

impl Executor<'_, '_> {
    pub(super) fn float(&mut self, op: &FloatOp) -> Outcome {
        match *op {
            FloatOp::Add { dst, ref a, ref b, mode } => self.arithmetic(
                dst,
                [a, b],
                mode,
                |[a, b]| row(|l| a[l] + b[l]),
                |[a, b]| row(|l| a[l] + b[l]),
                |[a, b]| number::add(a, b, mode.rounding),
            )?,
            FloatOp::Mul { dst, ref a, ref b, scale: 0, mode } => self.arithmetic(
                dst,
                [a, b],
                mode,
                |[a, b]| row(|l| a[l] * b[l]),
                |[a, b]| row(|l| a[l] * b[l]),
                |[a, b]| number::mul(a, b, 0),
            )?,
            FloatOp::Mul { dst, ref a, ref b, scale, mode } => {
                self.exactly(dst, &[a, b], mode, &|[a, b]| number::mul(a, b, scale.into()))?;
            }
            FloatOp::Fma { dst, ref a, ref b, ref c, mode } => {
                let exact = |[a, b, c]: [Class; 3]| number::fma(a, b, c, mode.rounding);
                self.arithmetic(dst, [a, b, c], mode, fused_singles, fused_doubles, exact)?;
            }
            FloatOp::MinMax { dst, ref a, ref b, ref c, min, flush, propagate_nan } => {
                let (least, mut result) = (self.test(min), self.flushed_single(a, flush)?);
                for src in std::iter::once(b).chain(c) {
                    let next = self.flushed_single(src, flush)?;
                    result = row(|l| {
                        F32.extreme(result[l].into(), next[l].into(), has(least, l), propagate_nan) as u32
                    });
                }
                self.write(dst, result);
            }
            FloatOp::MinMaxXorSign { dst, ref a, ref b, min, flush, propagate_nan } => {
                let signs = [self.bits(a)?, self.bits(b)?];
                let (a, b, least) =
                    (self.flushed_single(a, flush)?, self.flushed_single(b, flush)?, self.test(min));
                let extreme = |l: usize| F32.extreme(a[l].into(), b[l].into(), has(least, l), propagate_nan);
                self.write(
                    dst,
                    row(|l| F32.with_sign_of(extreme(l), (signs[0][l] ^ signs[1][l]).into()) as u32),
                );
            }
            FloatOp::Select { dst, ref a, ref b, condition, flush } => {
                let (a, b) = (self.flushed_single(a, flush)?, self.flushed_single(b, flush)?);
                self.write(dst, select(self.test(condition), &a, &b));
            }
            FloatOp::Compare { dsts, ref a, ref b, compare, combine, precision, flush } => {
                let test = match precision {
                    Precision::Single => {
                        holds_where(compare, &self.host_single(a, flush)?, &self.host_single(b, flush)?)
                    }
                    Precision::Double => holds_where(compare, &self.host_double(a)?, &self.host_double(b)?),
                };
                self.write_tests(dsts, [test, !test], combine);
            }
            FloatOp::Set { dst, ref a, ref b, compare, combine, flush } => {
                let test = holds_where(compare, &self.host_single(a, flush)?, &self.host_single(b, flush)?);
                self.write(
                    dst,
                    select(self.combined(test, combine), &[F32.one() as u32; WARP_SIZE], &[0; WARP_SIZE]),
                );
            }
            FloatOp::PickDouble { pick_a, both_nan, ref a, ref b, min, combine } => {
                let (a, b) = (self.float_bits(a, F64, 0)?, self.float_bits(b, F64, 0)?);
                let wins = |l: usize| F64.extreme(a[l], b[l], min, false) == a[l] && (min || a[l] != b[l]);
                let first = mask_where(|l| !F64.is_nan(a[l]) && wins(l));
                self.write_predicate(pick_a, self.combined(first, combine));
                self.write_where(both_nan, |l| F64.is_nan(a[l]) && F64.is_nan(b[l]));
            }
            FloatOp::Approximate { dst, ref src, function } => {
                let (operand, moved) = (self.single(src)?, self.kernel.options.perturbation);
                self.host.report.approximate = true;
                self.write(
                    dst,
                    sparse_row(self.lanes, |l| {
                        number::approximate(function, operand[l].into(), F32, moved) as u32
                    }),
                );
            }
            FloatOp::CheckDivide { dst, ref a, ref b } => {
                let (a, b) = (self.bits(a)?, self.bits(b)?);
                self.write_where(dst, |l| divide_needs_care(a[l], b[l]));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn flushed_single(&mut self, src: &Src, flush: bool) -> Outcome<Row> {
        let bits = self.single(src)?;
        Ok(if flush { row(|l| F32.flushed(bits[l].into(), true) as u32) } else { bits })
    }

    #[inline(always)]
    fn host_single(&mut self, src: &Src, flush: bool) -> Outcome<Row<f32>> {
        self.flushed_single(src, flush).map(|bits| row(|l| f32::from_bits(bits[l])))
    }

    fn host_double(&mut self, src: &Src) -> Outcome<Row<f64>> {
        self.float_bits(src, F64, 0).map(|bits| row(|l| f64::from_bits(bits[l])))
    }

    /// An operation, given three ways. The host's is kept unless some lane's result is one where NVIDIA
    /// may differ from it: a NaN, or under `.FTZ` one that is not plainly normal or zero.
    #[inline(always)]
    fn arithmetic<const N: usize>(
        &mut self,
        dst: Reg,
        srcs: [&Src; N],
        mode: FloatMode,
        singles: impl Fn(&[Row<f32>; N]) -> Row<f32>,
        doubles: impl Fn(&[Row<f64>; N]) -> Row<f64>,
        exact: impl Fn([Class; N]) -> Class,
    ) -> Outcome {
        if mode.rounding == Rounding::Nearest && !mode.saturate {
            if mode.precision == Precision::Single {
                let mut terms = [[0.0; WARP_SIZE]; N];
                for (term, src) in terms.iter_mut().zip(srcs) {
                    *term = self.host_single(src, mode.flush)?;
                }
                let result = singles(&terms);
                let tiny = |l: usize| (result[l] != 0.0) & (result[l].abs() <= f32::MIN_POSITIVE);
                if !mode.flush || mask_where(tiny) & self.lanes == 0 {
                    self.write(
                        dst,
                        row(|l| if result[l].is_nan() { F32.nan() as u32 } else { result[l].to_bits() }),
                    );
                    return Ok(());
                }
            } else {
                let mut terms = [[0.0; WARP_SIZE]; N];
                for (term, src) in terms.iter_mut().zip(srcs) {
                    *term = self.host_double(src)?;
                }
                let result = doubles(&terms);
                if mask_where(|l| result[l].is_nan()) & self.lanes == 0 {
                    self.write_wide(dst, row(|l| result[l].to_bits()), Width::W64);
                    return Ok(());
                }
            }
        }
        self.exactly(dst, &srcs, mode, &exact)
    }

    #[inline(never)]
    fn exactly<const N: usize>(
        &mut self,
        dst: Reg,
        srcs: &[&Src; N],
        mode: FloatMode,
        exact: &dyn Fn([Class; N]) -> Class,
    ) -> Outcome {
        let format: Format = if mode.precision == Precision::Single { F32 } else { F64 };
        let mut terms = [[0; WARP_SIZE]; N];
        for (term, src) in terms.iter_mut().zip(srcs) {
            *term = self.float_bits(src, format, 0)?;
        }
        let result = sparse_row(self.lanes, |lane| {
            let terms: [u64; N] = std::array::from_fn(|index| format.flushed(terms[index][lane], mode.flush));
            let value = exact(terms.map(|bits| format.decode(bits)));
            let bits = match value {
                Class::Nan if format == F64 => number::double_nan(&terms),
                _ => format.encode_flushed(value, mode.rounding, mode.flush),
            };
            if mode.saturate { format.saturated(bits) } else { bits }
        });
        self.write_wide(dst, result, width_of(format.bits()));
        Ok(())
    }
}
