//! Packed 16-bit float arithmetic.

use super::reader::{Literal, Reader};
use super::{Bound, float::compare};
use crate::Half::{High, Low};
use crate::op::{HalfOp as H, *};
use crate::{ConstRef, Op, Reg, Src, Value};

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    if !["HADD2", "HMUL2", "HFMA2", "HMNMX2", "VHMNMX", "HSET2", "HSETP2"].contains(&mnemonic) {
        return Ok(None);
    }
    let ty = r.choice(&[("F16_V2", HalfType::F16), ("BF16_V2", HalfType::Bf16)]).unwrap_or(HalfType::F16);
    let flush = ty == HalfType::F16 && r.flag("FTZ");
    let src = |r: &mut Reader| pair(r, ty);
    let mode = |r: &mut Reader| HalfMode {
        ty,
        flush,
        saturate: ty == HalfType::F16 && r.flag("SAT"),
        relu: r.flag("RELU"),
    };
    Ok(Some(Op::Half(match mnemonic {
        "HADD2" if r.flag("F32") => {
            let (dst, a, b) = (r.reg()?, src(r)?, src(r)?);
            // From sm_86 it only widens one half.
            if r.scope.module.arch.number() > 80
                && (a.src != Src { neg: true, ..Src::ZERO } || b.low != b.high)
            {
                return r.unsupported();
            }
            H::AddToSingle { dst, a, b, mode: mode(r) }
        }
        "HADD2" => H::Add { dst: r.reg()?, a: src(r)?, b: src(r)?, mode: mode(r) },
        "HMUL2" => H::Mul { dst: r.reg()?, a: src(r)?, b: src(r)?, mode: mode(r) },
        "HFMA2" => {
            r.hints(&["MMA"]);
            let (dst, a, b, c, mode) = (r.reg()?, src(r)?, src(r)?, src(r)?, mode(r));
            if loads_constant(a, b, c, mode) {
                return Ok(Some(Op::Integer(IntegerOp::Move { dst, src: c.src, width: Width::W32 })));
            }
            H::Fma { dst, a, b, c, mode }
        }
        "HMNMX2" | "VHMNMX" => H::MinMax {
            dst: r.reg()?,
            a: src(r)?,
            b: src(r)?,
            c: if mnemonic == "VHMNMX" { Some(src(r)?) } else { None },
            min: r.pred_src()?,
            ty,
            flush,
            propagate_nan: r.flag("NAN"),
            xor_sign: mnemonic == "HMNMX2" && r.flag("XORSIGN"),
        },
        "HSET2" => {
            let (dst, a, b) = (r.reg()?, src(r)?, src(r)?);
            H::Set {
                dst,
                a,
                b,
                compare: compare(r)?,
                combine: r.combine()?,
                ty,
                flush,
                as_float: r.flag("BF"),
            }
        }
        _ => {
            let (dsts, a, b) = ([r.pred()?, r.pred()?], src(r)?, src(r)?);
            H::Compare {
                dsts,
                a,
                b,
                compare: compare(r)?,
                combine: r.combine()?,
                ty,
                flush,
                both: r.flag("H_AND"),
            }
        }
    })))
}

/// Whether it is `-0 * 0 + c` with an immediate `c` that comes through unchanged.
fn loads_constant(a: HalfSrc, b: HalfSrc, c: HalfSrc, mode: HalfMode) -> bool {
    let Value::Imm(bits) = c.src.value else { return false };
    let infinity = if mode.ty == HalfType::F16 { 0x7c00 } else { 0x7f80 };
    a == whole(Src { neg: true, ..Src::ZERO })
        && b == whole(Src::ZERO)
        && c == whole(Src::plain(c.src.value))
        && [bits, bits >> 16].iter().all(|half| half & 0x7fff <= infinity)
        && !(mode.flush || mode.saturate || mode.relu)
}

fn whole(src: Src) -> HalfSrc {
    HalfSrc { src, low: Low, high: High, negate_low: false }
}

fn literal(ty: HalfType) -> Literal {
    if ty == HalfType::F16 { Literal::F16 } else { Literal::Bf16 }
}

fn pair(r: &mut Reader, ty: HalfType) -> Bound<HalfSrc> {
    if r.at_number() {
        let mut immediate = || if r.at_number() { r.float(literal(ty)) } else { r.unsupported() };
        return match (immediate()?.value, immediate()?.value) {
            (Value::Imm(high), Value::Imm(low)) => Ok(whole(Src::plain(Value::Imm(high << 16 | low)))),
            _ => r.unsupported(),
        };
    }
    if ty == HalfType::F16 && r.suffix(&[("F32", ())]).is_some() {
        return narrowed_literal(r);
    }
    let swizzles = [
        ("H1_H0", (Low, High, false)),
        ("H0_H0", (Low, Low, false)),
        ("H1_H1", (High, High, false)),
        ("H0_NH1", (High, Low, true)),
    ];
    let (low, high, negate_low) = r.suffix(&swizzles).unwrap_or((Low, High, false));
    let src = r.float(literal(ty))?;
    // The bars come after the swizzle, and undo its negation.
    Ok(HalfSrc { src, low, high, negate_low: negate_low && !src.abs })
}

/// sm_75 keeps some half literals as singles in bank 2: `c[0x2][0x0].F32`.
fn narrowed_literal(r: &mut Reader) -> Bound<HalfSrc> {
    let src = r.float(Literal::F32)?;
    let Value::Const(ConstRef { bank: 2, index: Reg::Zero, offset }) = src.value else {
        return r.unsupported();
    };
    let bytes = r.scope.function().constants.get(offset as usize..).and_then(|bytes| bytes.first_chunk());
    let single = f32::from_le_bytes(*bytes.ok_or("a half literal is in constant bank 2, which is missing")?);
    let narrow = half::f16::from_f32(single);
    if narrow.to_f32() != single {
        return r.unsupported();
    }
    Ok(whole(Src { value: Value::Imm(u64::from(narrow.to_bits()) * 0x1_0001), ..src }))
}

/// One 16-bit value, `R0` or `R0.H1`, in both lanes.
pub fn scalar(r: &mut Reader, ty: HalfType) -> Bound<HalfSrc> {
    let half = r.suffix(&[("H0", Low), ("H1", High)]).unwrap_or(Low);
    Ok(HalfSrc { src: r.float(literal(ty))?, low: half, high: half, negate_low: false })
}
