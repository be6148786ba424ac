//! Single- and double-precision arithmetic.

use super::Bound;
use super::reader::{Literal, Reader};
use crate::Op;
use crate::op::{FloatOp as F, *};

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    let (precision, literal) = match mnemonic.starts_with('D') {
        true => (Precision::Double, Literal::F64),
        false => (Precision::Single, Literal::F32),
    };
    let single = precision == Precision::Single;
    let src = |r: &mut Reader| r.float(literal);
    let mode = |r: &mut Reader| FloatMode {
        precision,
        rounding: r.rounding(),
        flush: single && r.flag("FTZ"),
        saturate: single && r.flag("SAT"),
    };
    Ok(Some(Op::Float(match mnemonic {
        "FADD" | "DADD" => F::Add { dst: r.reg()?, a: src(r)?, b: src(r)?, mode: mode(r) },
        "FMUL" | "DMUL" => {
            let scales = [("M2", 1), ("M4", 2), ("M8", 3), ("D2", -1), ("D4", -2), ("D8", -3)];
            let scale = if single { r.choice(&scales).unwrap_or(0) } else { 0 };
            F::Mul { dst: r.reg()?, a: src(r)?, b: src(r)?, scale, mode: mode(r) }
        }
        "FFMA" | "DFMA" => F::Fma { dst: r.reg()?, a: src(r)?, b: src(r)?, c: src(r)?, mode: mode(r) },
        "FMNMX" | "FMNMX3" => {
            let (dst, a, b) = (r.reg()?, src(r)?, src(r)?);
            let c = if mnemonic == "FMNMX3" { Some(src(r)?) } else { None };
            let (min, flush, propagate_nan) = (r.pred_src()?, r.flag("FTZ"), r.flag("NAN"));
            if c.is_none() && r.flag("XORSIGN") {
                F::MinMaxXorSign { dst, a, b, min, flush, propagate_nan }
            } else {
                F::MinMax { dst, a, b, c, min, flush, propagate_nan }
            }
        }
        "FSEL" => F::Select {
            dst: r.reg()?,
            a: src(r)?,
            b: src(r)?,
            condition: r.pred_src()?,
            flush: r.flag("FTZ"),
        },
        "FSETP" | "DSETP" => {
            let (dsts, a, b, combine) = ([r.pred()?, r.pred()?], src(r)?, src(r)?, r.combine()?);
            match if single { None } else { r.choice(&[("MIN", true), ("MAX", false)]) } {
                Some(min) => F::PickDouble { pick_a: dsts[0], both_nan: dsts[1], a, b, min, combine },
                None => {
                    let flush = single && r.flag("FTZ");
                    F::Compare { dsts, a, b, compare: compare(r)?, combine, precision, flush }
                }
            }
        }
        "FSET" => {
            r.require("BF")?;
            let (dst, a, b) = (r.reg()?, src(r)?, src(r)?);
            F::Set { dst, a, b, compare: compare(r)?, combine: r.combine()?, flush: r.flag("FTZ") }
        }
        "MUFU" => return approximate(r).map(Some),
        "FCHK" => {
            r.hints(&["DIVIDE"]);
            F::CheckDivide { dst: r.pred()?, a: src(r)?, b: src(r)? }
        }
        _ => return Ok(None),
    })))
}

pub fn compare(r: &mut Reader) -> Bound<FloatCompare> {
    // In the order of the outcomes' bits: less, equal, greater, unordered.
    let names = [
        "F", "LT", "EQ", "LE", "GT", "NE", "GE", "NUM", "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T",
    ];
    let bits = r.required(&std::array::from_fn::<_, 16, _>(|bits| (names[bits], bits)))?;
    Ok(FloatCompare {
        less: bits & 1 != 0,
        equal: bits & 2 != 0,
        greater: bits & 4 != 0,
        unordered: bits & 8 != 0,
    })
}

fn approximate(r: &mut Reader) -> Bound<Op> {
    use Approximation::*;
    let function = r.required(&[
        ("COS", Cos),
        ("SIN", Sin),
        ("EX2", Exp2),
        ("LG2", Log2),
        ("RCP", Reciprocal),
        ("RSQ", ReciprocalSqrt),
        ("SQRT", Sqrt),
        ("TANH", Tanh),
        ("RCP64H", ReciprocalHigh),
        ("RSQ64H", ReciprocalSqrtHigh),
    ])?;
    let dst = r.reg()?;
    if matches!(function, Exp2 | Tanh)
        && let Some(ty) = r.choice(&[("F16", HalfType::F16), ("BF16", HalfType::Bf16)])
    {
        return Ok(Op::Half(HalfOp::Approximate { dst, src: super::half::scalar(r, ty)?, function, ty }));
    }
    let src = if matches!(function, ReciprocalHigh | ReciprocalSqrtHigh) {
        let mut src = r.float(Literal::F64)?;
        if let crate::Value::Imm(bits) = &mut src.value {
            *bits >>= 32;
        }
        src
    } else {
        r.float(Literal::F32)?
    };
    Ok(Op::Float(F::Approximate { dst, src, function }))
}
