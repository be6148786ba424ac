//! Conversions.

use super::Executor;
use super::integer::{clamp, value_of};
use super::operand::width_of;
use crate::error::Outcome;
use crate::lanes::{WARP_SIZE, row, sparse_row};
use crate::number::{BF16, E4M3, E5M2, F16, F32, F64, Finite, Format, TF32};
use redden_sass::op::{ConvertOp, FloatType, IntType, PackInput, PackedType, Rounding};
use redden_sass::{Half, Reg, Src};

fn format_of(ty: FloatType) -> Format {
    match ty {
        FloatType::F16 => F16,
        FloatType::Bf16 => BF16,
        FloatType::F32 => F32,
        FloatType::F64 => F64,
    }
}

fn packed_format(ty: PackedType) -> Format {
    match ty {
        PackedType::F32 => F32,
        PackedType::Tf32 => TF32,
        PackedType::F16 => F16,
        PackedType::Bf16 => BF16,
        PackedType::E4m3 => E4M3,
        PackedType::E5m2 => E5M2,
    }
}

/// `rest`, `high` and `low` side by side, the last two clamped to `bits` bits.
fn pack_clamped(rest: u32, high: i128, low: i128, bits: u32, signed: bool) -> u32 {
    let field = |value| clamp(value, bits, signed) as u32 & ((1 << bits) - 1);
    rest.unbounded_shl(2 * bits) | field(high) << bits | field(low)
}

impl Executor<'_, '_> {
    pub(super) fn convert(&mut self, op: &ConvertOp) -> Outcome {
        match *op {
            ConvertOp::FloatToFloat { dst, ref src, byte, from, to, rounding, flush } => {
                let (from, to) = (format_of(from), format_of(to));
                self.convert_float(dst, src, byte, from, flush, to.bits(), |bits| {
                    to.flushed(from.convert(bits, to, rounding), flush && to == F32)
                })
            }
            ConvertOp::Round { dst, ref src, byte, ty, rounding, flush } => {
                let format = format_of(ty);
                self.convert_float(dst, src, byte, format, flush, format.bits(), |bits| {
                    format.round_to_whole(bits, rounding)
                })
            }
            ConvertOp::FloatToInt { dst, ref src, byte, from, to, rounding, flush, nan_to_zero } => {
                let from = format_of(from);
                let nan = if nan_to_zero { 0 } else { 1 << (to.bits() - 1) };
                self.convert_float(dst, src, byte, from, flush, to.bits(), |bits| {
                    from.to_integer(bits, rounding).map_or(nan, |value| clamp(value, to.bits(), to.signed()))
                        as u64
                })
            }
            ConvertOp::IntToFloat { dst, ref src, byte, from, to, rounding } => {
                let (bits, to) = (self.wide_bits(src, width_of(from.bits()))?, format_of(to));
                let value = |l: usize| Finite::from_integer(value_of(bits[l] >> (8 * byte), from));
                self.write_wide(
                    dst,
                    sparse_row(self.lanes, |l| to.round(value(l), rounding)),
                    width_of(to.bits()),
                );
                Ok(())
            }
            ConvertOp::Saturate { dst, ref src, to } => {
                self.words(dst, [src], |[x]| clamp((x as i32).into(), to.bits(), to.signed()) as u32)
            }
            ConvertOp::SaturatePack { dst, ref high, ref low, ref rest, bits, signed } => {
                let value = |word: u32| value_of(word.into(), IntType::S32);
                self.words(dst, [high, low, rest], |[high, low, rest]| {
                    pack_clamped(rest, value(high), value(low), bits.into(), signed)
                })
            }
            ConvertOp::FloatToBytes { dst, ref high, ref low, ref rest, signed, rounding } => {
                let (high, low, rest) = (self.single(high)?, self.single(low)?, self.bits(rest)?);
                let value = |bits: u32| F32.to_integer(bits.into(), rounding).unwrap_or(0);
                self.write(dst, row(|l| pack_clamped(rest[l], value(high[l]), value(low[l]), 8, signed)));
                Ok(())
            }
            ConvertOp::Pack { dst, input, merge, from, to, rounding, relu, finite } => {
                let (from, to) = (packed_format(from), packed_format(to));
                self.pack(dst, input, merge, [from, to], |bits| {
                    narrow(bits, from, to, rounding, relu, finite)
                })
            }
        }
    }

    /// Applies a function to a float source, which `flush` affects only if it is a single.
    #[expect(clippy::too_many_arguments)]
    fn convert_float(
        &mut self,
        dst: Reg,
        src: &Src,
        byte: u8,
        from: Format,
        flush: bool,
        result_bits: u32,
        function: impl Fn(u64) -> u64,
    ) -> Outcome {
        let bits = self.float_bits(src, from, byte)?;
        let result = sparse_row(self.lanes, |lane| function(from.flushed(bits[lane], flush && from == F32)));
        self.write_wide(dst, result, width_of(result_bits));
        Ok(())
    }

    fn pack(
        &mut self,
        dst: Reg,
        input: PackInput,
        merge: Option<(Src, Half)>,
        [from, to]: [Format; 2],
        convert: impl Fn(u64) -> u64,
    ) -> Outcome {
        let (low, high) = match input {
            PackInput::Two { high, low } => {
                (self.float_bits(&low, from, 0)?, Some(self.float_bits(&high, from, 0)?))
            }
            PackInput::One(src) => (self.float_bits(&src, from, 0)?, None),
            PackInput::Packed { src, byte } => {
                let next = byte + (from.bits() / 8) as u8;
                (self.float_bits(&src, from, byte)?, Some(self.float_bits(&src, from, next)?))
            }
        };
        let merged = match merge {
            Some((src, Half::Low)) => self.bits(&src)?.map(|bits| bits << 16),
            Some((src, Half::High)) => self.bits(&src)?.map(|bits| bits & 0xffff_0000),
            None => [0; WARP_SIZE],
        };
        let padding = to.bits().next_power_of_two() - to.bits();
        let result = sparse_row(self.lanes, |l| {
            let high = high.as_ref().map_or(0, |high| convert(high[l]) << to.bits());
            ((high | convert(low[l])) << padding) as u32 | merged[l]
        });
        self.write(dst, result);
        Ok(())
    }
}

fn narrow(bits: u64, from: Format, to: Format, rounding: Rounding, relu: bool, finite: bool) -> u64 {
    if from.is_nan(bits) {
        return to.nan();
    }
    let rounded = from.convert(bits, to, rounding);
    let (negative, size) = (rounded & to.sign() != 0, rounded & !to.sign());
    if relu && negative { 0 } else { to.signed(negative, if finite { size.min(to.largest()) } else { size }) }
}
