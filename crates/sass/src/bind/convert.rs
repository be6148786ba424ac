//! Conversions.

use super::Bound;
use super::reader::{INT_TYPES, Literal, Reader};
use crate::op::{ConvertOp as C, *};
use crate::{Half, Op, Src};

const FLOAT_TYPES: &[(&str, FloatType)] =
    &[("F16", FloatType::F16), ("BF16", FloatType::Bf16), ("F32", FloatType::F32), ("F64", FloatType::F64)];
const HALVES: &[(&str, u8)] = &[("H0", 0), ("H1", 2)];

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    Ok(Some(Op::Convert(match mnemonic {
        "F2F" => {
            let (to, from, dst) = (r.required(FLOAT_TYPES)?, r.required(FLOAT_TYPES)?, r.reg()?);
            let (src, byte) = float_source(r, from)?;
            C::FloatToFloat {
                dst,
                src,
                byte,
                from,
                to,
                rounding: r.rounding(),
                flush: flushes(r, &[from, to]),
            }
        }
        "FRND" => {
            let (ty, dst) = (r.choice(FLOAT_TYPES).unwrap_or(FloatType::F32), r.reg()?);
            let (src, byte) = float_source(r, ty)?;
            C::Round { dst, src, byte, ty, rounding: integral_rounding(r), flush: flushes(r, &[ty]) }
        }
        "F2I" => {
            let (from, dst) = (r.choice(FLOAT_TYPES).unwrap_or(FloatType::F32), r.reg()?);
            let (src, byte) = float_source(r, from)?;
            let (to, rounding) = (r.choice(INT_TYPES).unwrap_or(IntType::S32), integral_rounding(r));
            C::FloatToInt {
                dst,
                src,
                byte,
                from,
                to,
                rounding,
                flush: flushes(r, &[from]),
                nan_to_zero: r.flag("NTZ"),
            }
        }
        "I2F" | "I2FP" => {
            let (to, dst) = (r.choice(FLOAT_TYPES).unwrap_or(FloatType::F32), r.reg()?);
            let from = r.choice(INT_TYPES).unwrap_or(IntType::S32);
            let parts: &[_] = match from.bits() {
                8 => &[("B0", 0), ("B1", 1), ("B2", 2), ("B3", 3)],
                16 => HALVES,
                _ => &[],
            };
            let byte = r.suffix(parts).unwrap_or(0);
            let is_wide = from.bits() == 64;
            let mut src = r.bits_of(if is_wide && !r.at_number() { Width::W64 } else { Width::W32 })?;
            // As for a double, the immediate is the high word.
            if let (true, crate::Value::Imm(bits)) = (is_wide, &mut src.value) {
                *bits <<= 32;
            }
            C::IntToFloat { dst, src, byte, from, to, rounding: r.rounding() }
        }
        "I2I" => {
            let to = r.required(&INT_TYPES[..4])?;
            r.require("S32")?;
            r.require("SAT")?;
            C::Saturate { dst: r.reg()?, src: r.bits()?, to }
        }
        "I2IP" => saturate_pack(r)?,
        "F2IP" => {
            let signed = r.required(&[("U8", false), ("S8", true)])?;
            r.require("F32")?;
            r.require("NTZ")?;
            let (dst, high, low, rest) =
                (r.reg()?, r.float(Literal::F32)?, r.float(Literal::F32)?, r.bits()?);
            C::FloatToBytes { dst, high, low, rest, signed, rounding: integral_rounding(r) }
        }
        "F2FP" => pack(r)?,
        _ => return Ok(None),
    })))
}

/// Only singles can be flushed.
fn flushes(r: &mut Reader, types: &[FloatType]) -> bool {
    types.contains(&FloatType::F32) && r.flag("FTZ")
}

fn integral_rounding(r: &mut Reader) -> Rounding {
    use Rounding::*;
    r.choice(&[("FLOOR", Down), ("CEIL", Up), ("TRUNC", Zero)]).unwrap_or(Nearest)
}

fn float_source(r: &mut Reader, ty: FloatType) -> Bound<(Src, u8)> {
    let (literal, parts) = match ty {
        FloatType::F16 => (Literal::F16, HALVES),
        FloatType::Bf16 => (Literal::Bf16, HALVES),
        FloatType::F32 => (Literal::F32, &[][..]),
        FloatType::F64 => (Literal::F64, &[][..]),
    };
    let byte = r.suffix(parts).unwrap_or(0);
    Ok((r.float(literal)?, byte))
}

fn saturate_pack(r: &mut Reader) -> Bound<C> {
    let (bits, signed) = r.required(&[
        ("U2", (2, false)),
        ("S2", (2, true)),
        ("U4", (4, false)),
        ("S4", (4, true)),
        ("U8", (8, false)),
        ("S8", (8, true)),
        ("U16", (16, false)),
        ("S16", (16, true)),
    ])?;
    r.require("S32")?;
    r.require("SAT")?;
    let (dst, high, low) = (r.reg()?, r.bits()?, r.bits()?);
    // `R6.24` says how many bits of the last operand survive, which follows from the type.
    if r.suffix(&[("28", 2), ("24", 4)]).is_some_and(|implied| implied != bits) {
        return r.unsupported();
    }
    let rest = if r.remaining() > 0 { r.bits()? } else { Src::ZERO };
    Ok(C::SaturatePack { dst, high, low, rest, bits, signed })
}

fn pack(r: &mut Reader) -> Bound<C> {
    use PackedType::*;
    #[derive(Clone, Copy)]
    enum Form {
        Two,
        One,
        Packed,
    }
    let types = [("F32", F32), ("TF32", Tf32), ("F16", F16), ("BF16", Bf16), ("E4M3", E4m3), ("E5M2", E5m2)];
    // Before sm_89 the usual types go unprinted.
    let (to, from) = (r.choice(&types).unwrap_or(F16), r.choice(&types).unwrap_or(F32));
    let (form, merges) = r.required(&[
        ("PACK_AB", (Form::Two, false)),
        ("PACK_AB_MERGE_C", (Form::Two, true)),
        ("PACK_B", (Form::One, false)),
        ("MERGE_C", (Form::One, true)),
        ("UNPACK_B", (Form::Packed, false)),
        ("UNPACK_B_MERGE_C", (Form::Packed, true)),
    ])?;
    let dst = r.reg()?;
    let input = match (form, merges, from, to) {
        (Form::Two, false, F32, F16 | Bf16) | (Form::Two, true, F32, E4m3 | E5m2) => {
            PackInput::Two { high: r.float(Literal::F32)?, low: r.float(Literal::F32)? }
        }
        (Form::One, false, F32, Tf32) | (Form::One, true, F32, F16 | Bf16) => {
            PackInput::One(r.float(Literal::F32)?)
        }
        (Form::Packed, false, E4m3 | E5m2, F16) => {
            let byte = r.suffix(HALVES).unwrap_or(0);
            PackInput::Packed { src: r.bits()?, byte }
        }
        (Form::Packed, true, F16, E4m3 | E5m2) => PackInput::Packed { src: r.bits()?, byte: 0 },
        _ => return r.unsupported(),
    };
    let half = r.suffix(&[("H0", Half::Low), ("H1", Half::High)]).unwrap_or(Half::Low);
    // An immediate there is printed as a single, whatever it holds.
    let merge = if merges && !r.at_number() { Some((r.bits()?, half)) } else { None };
    if merges && merge.is_none() {
        return r.unsupported();
    }
    let (finite, rounding) = match to {
        E4m3 | E5m2 => r.require("SATFINITE").map(|()| (true, Rounding::Nearest))?,
        _ => (r.flag("SATFINITE"), r.rounding()),
    };
    let relu = r.flag("RELU");
    Ok(C::Pack { dst, input, merge, from, to, rounding, relu, finite })
}
