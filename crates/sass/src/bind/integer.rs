//! Moves, integer arithmetic, integer comparisons and predicate logic.

use super::Bound;
use super::reader::{INT_TYPES, Literal, Reader};
use crate::op::{IntegerOp as I, Width::*, *};
use crate::{Axis, Half, Op, Pred, PredSrc, Reg, SpecialReg, Src};

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    Ok(Some(Op::Integer(match mnemonic {
        "MOV" => {
            let width = r.width();
            I::Move { dst: r.reg()?, src: r.bits_of(width)?, width }
        }
        "RPCMOV" => spare_move(r)?,
        "S2R" | "S2UR" => read_special(r, W32)?,
        "CS2R" | "CS2UR" => {
            let width = if r.flag("32") { W32 } else { W64 };
            read_special(r, width)?
        }
        "SEL" => {
            let width = r.width();
            I::Select {
                dst: r.reg()?,
                a: r.bits_of(width)?,
                b: r.bits_of(width)?,
                condition: r.pred_src()?,
                width,
            }
        }
        "IADD3" => add(r, true)?,
        "IADD" => add(r, false)?,
        "VIADD" => {
            let lanes = if r.flag("32") { IntType::U32 } else { lanes(r) };
            let saturate = r.flag("ISAT");
            let (dst, a, b) = (r.reg()?, negatable(r)?, negatable(r)?);
            if lanes.bits() == 32 && !saturate {
                let (carry_out, carry_in) = ([Pred::True; 2], [PredSrc::FALSE; 2]);
                I::Add { dst, carry_out, srcs: [a, b, Src::ZERO], carry_in, width: W32 }
            } else {
                I::PackedAdd { dst, a, b, lanes, saturate }
            }
        }
        "IMAD" => mul_add(r)?,
        "LEA" => shift_add(r)?,
        "IABS" => I::Abs { dst: r.reg()?, src: r.bits()? },
        "IMNMX" | "VIMNMX" => min_max(r, false)?,
        "VIMNMX3" => min_max(r, true)?,
        "VIADDMNMX" => {
            let (dst, a, b, c, lanes) = (r.reg()?, negatable(r)?, negatable(r)?, r.bits()?, lanes(r));
            I::AddMinMax { dst, a, b, c, min: r.pred_src()?, lanes, relu: lanes.signed() && r.flag("RELU") }
        }
        "VABSDIFF" => {
            let lanes = if r.signed() { IntType::S32 } else { IntType::U32 };
            I::AbsDiff { dst: r.reg()?, a: r.bits()?, b: r.bits()?, c: r.bits()?, lanes, accumulate: true }
        }
        "VABSDIFF4" => {
            let lanes = if r.flag("U8") { IntType::U8 } else { IntType::S8 };
            let (dst, a, b, c, accumulate) = (r.reg()?, r.bits()?, r.bits()?, r.bits()?, r.flag("ACC"));
            let c = if accumulate { c } else { Src::ZERO };
            I::AbsDiff { dst, a, b, c, lanes, accumulate }
        }
        "IDP" => dot(r)?,
        "LOP3" => {
            r.require("LUT")?;
            let (nonzero, dst, srcs) = (r.optional_pred()?, r.reg()?, [r.bits()?, r.bits()?, r.bits()?]);
            I::Logic { dst, nonzero, srcs, table: r.number(0xff)?, or: r.pred_src_or(PredSrc::FALSE)? }
        }
        "SHF" => I::Shift {
            dst: r.reg()?,
            low: r.bits()?,
            amount: r.bits()?,
            high: r.bits()?,
            right: r.required(&[("L", false), ("R", true)])?,
            ty: r.required(&INT_TYPES[4..])?,
            wrap: r.flag("W"),
            keep_high: r.flag("HI"),
        },
        "PRMT" => {
            use PermuteMode::*;
            let modes = [
                ("F4E", Forward4),
                ("B4E", Backward4),
                ("RC8", Replicate8),
                ("ECL", EdgeClampLeft),
                ("ECR", EdgeClampRight),
                ("RC16", Replicate16),
            ];
            let mode = r.choice(&modes).unwrap_or(Index);
            I::Permute { dst: r.reg()?, a: r.bits()?, selector: r.bits()?, b: r.bits()?, mode }
        }
        "BMSK" => I::BitMask { dst: r.reg()?, position: r.bits()?, count: r.bits()?, wrap: r.flag("W") },
        "SGXT" => I::Extend {
            dst: r.reg()?,
            src: r.bits()?,
            bits: r.bits()?,
            signed: r.signed(),
            wrap: r.flag("W"),
        },
        "BREV" => I::BitReverse { dst: r.reg()?, src: r.bits()? },
        "POPC" => I::PopCount { dst: r.reg()?, src: invertible(r)? },
        "FLO" => I::FindLeadingOne {
            dst: r.reg()?,
            src: invertible(r)?,
            signed: r.signed(),
            as_shift: r.flag("SH"),
        },
        _ => return Ok(predicate(r, mnemonic)?.map(Op::Predicate)),
    })))
}

fn negatable(r: &mut Reader) -> Bound<Src> {
    r.source(Literal::Int(W32), |src| !(src.abs || src.not))
}

fn invertible(r: &mut Reader) -> Bound<Src> {
    r.source(Literal::Int(W32), |src| !(src.abs || src.neg))
}

fn lanes(r: &mut Reader) -> IntType {
    use IntType::*;
    let packed = [("U8x4", U8), ("S8x4", S8), ("16x2", U16), ("U16x2", U16), ("S16x2", S16)];
    r.choice(&packed).or_else(|| r.choice(&INT_TYPES[4..6])).unwrap_or(S32)
}

fn spare_move(r: &mut Reader) -> Bound<I> {
    const SPARE: &[(&str, Reg)] = &[("Rpc.LO", Reg::R(253)), ("Rpc.HI", Reg::R(254))];
    r.require("32")?;
    if r.scope.function().registers > 253 {
        return Err("RPCMOV is not supported in a function that uses every register".into());
    }
    let (dst, src) = match r.at_word() {
        Some(_) => (r.word(SPARE)?, r.bits()?),
        None => (r.reg()?, r.word(SPARE)?.into()),
    };
    Ok(I::Move { dst, src, width: W32 })
}

fn read_special(r: &mut Reader, width: Width) -> Bound<I> {
    use SpecialReg::*;
    let dst = r.reg()?;
    let register = match r.next()?.text {
        "SRZ" => return Ok(I::Move { dst, src: Src::ZERO, width }),
        "SR_TID.X" => ThreadId(Axis::X),
        "SR_TID.Y" => ThreadId(Axis::Y),
        "SR_TID.Z" => ThreadId(Axis::Z),
        "SR_CTAID.X" => BlockId(Axis::X),
        "SR_CTAID.Y" => BlockId(Axis::Y),
        "SR_CTAID.Z" => BlockId(Axis::Z),
        "SR_LANEID" => LaneId,
        "SR_EQMASK" => EqMask,
        "SR_LTMASK" => LtMask,
        "SR_LEMASK" => LeMask,
        "SR_GTMASK" => GtMask,
        "SR_GEMASK" => GeMask,
        "SR_CLOCKLO" => Clock(Half::Low),
        "SR_CLOCKHI" => Clock(Half::High),
        "SR_GLOBALTIMERLO" => GlobalTimer(Half::Low),
        "SR_GLOBALTIMERHI" => GlobalTimer(Half::High),
        "SR_CgaCtaId" => ClusterRank,
        "SR_CgaSize" => ClusterSize,
        "SR_SWINHI" => SharedWindowHigh,
        "SR_LMEMHIOFF" => StackLimit,
        "SR_SMEMSZ" => SharedSize,
        "SR_VIRTUALSMID" => MultiprocessorId,
        "SR_VIRTID" => VirtualId,
        "SR_VIRTCFG" => VirtualConfig,
        other => return Err(format!("unknown special register {other}")),
    };
    let is_readable = match (r.mnemonic(), register) {
        (_, Clock(Half::Low) | GlobalTimer(Half::Low)) => true,
        ("CS2R" | "CS2UR", _) => width == W32 && matches!(register, Clock(_) | GlobalTimer(_) | ClusterSize),
        ("S2UR", ThreadId(_) | LaneId | EqMask | LtMask | LeMask | GtMask | GeMask | VirtualId) => false,
        _ => true,
    };
    if !is_readable {
        return r.unsupported();
    }
    Ok(I::ReadSpecial { dst, register, width })
}

fn carry_in(r: &mut Reader, extended: bool) -> Bound<PredSrc> {
    if extended { r.pred_src() } else { Ok(PredSrc::FALSE) }
}

/// The adder can negate only one of them.
fn first_addends(r: &mut Reader, width: Width) -> Bound<[Src; 2]> {
    let addends = [r.addend(width)?, r.addend(width)?];
    if addends.iter().all(|src| src.neg || src.not) { r.unsupported() } else { Ok(addends) }
}

fn add(r: &mut Reader, three: bool) -> Bound<I> {
    let (width, extended) = (r.width(), r.flag("X"));
    let (dst, carry_out) = (r.reg()?, [r.optional_pred()?, r.optional_pred()?]);
    let [a, b] = first_addends(r, width)?;
    let srcs = [a, b, if three { r.addend(width)? } else { Src::ZERO }];
    let carry_in = [carry_in(r, extended)?, carry_in(r, extended && three)?];
    Ok(I::Add { dst, carry_out, srcs, carry_in, width })
}

fn mul_add(r: &mut Reader) -> Bound<I> {
    // nvdisasm adds these to say what the operands amount to.
    r.hints(&["MOV", "IADD", "SHL"]);
    let part = r.choice(&[("HI", MulPart::High), ("WIDE", MulPart::Wide)]).unwrap_or(MulPart::Low);
    let (signed, extended) = (r.signed(), r.flag("X"));
    let (dst, carry_out, a, b) = (r.reg()?, r.optional_pred()?, r.bits()?, r.bits()?);
    let c = r.addend(if part == MulPart::Low { W32 } else { W64 })?;
    let carry_in = carry_in(r, extended)?;
    let only_c = (a == Src::ZERO || b == Src::ZERO) && c == Src::plain(c.value);
    if only_c && part == MulPart::Low && carry_out == Pred::True && !extended {
        return Ok(I::Move { dst, src: c, width: W32 });
    }
    Ok(I::MulAdd { dst, carry_out, a, b, c, carry_in, signed, part })
}

fn shift_add(r: &mut Reader) -> Bound<I> {
    let extended = r.flag("X");
    let (dst, carry_out, [a, b]) = (r.reg()?, r.optional_pred()?, first_addends(r, W32)?);
    let part = match r.flag("HI") {
        false => LeaPart::Low,
        true if r.flag("SX32") => LeaPart::HighSigned,
        // An H200 cannot run it.
        true if b.value == Src::ZERO.value && r.at_number() => return r.unsupported(),
        true => LeaPart::High { upper: r.bits()? },
    };
    Ok(I::ShiftAdd { dst, carry_out, a, b, shift: r.number(31)?, part, carry_in: carry_in(r, extended)? })
}

fn min_max(r: &mut Reader, three: bool) -> Bound<I> {
    let lanes = r.choice(&INT_TYPES[6..]).unwrap_or_else(|| lanes(r));
    let width = if lanes.bits() == 64 { W64 } else { W32 };
    // Blackwell prints two more predicate results and one more input, for comparisons wider than a pair.
    let results = [r.optional_pred()?, r.optional_pred()?];
    let dst = r.reg()?;
    let picks_a = [r.optional_pred()?, r.optional_pred()?];
    if picks_a != [Pred::True; 2] {
        if lanes.bits() != 16 || three || results != [Pred::True; 2] {
            return r.unsupported();
        }
        return Ok(I::MinMaxPicks { dst, picks_a, a: r.bits()?, b: r.bits()?, min: r.pred_src()?, lanes });
    }
    let (a, b) = (r.bits_of(width)?, r.bits_of(width)?);
    let c = if three { Some(r.bits()?) } else { None };
    let min = r.pred_src()?;
    if results != [Pred::True; 2] || r.pred_src_or(PredSrc::FALSE)? != PredSrc::FALSE {
        return r.unsupported();
    }
    Ok(I::MinMax { dst, a, b, c, min, lanes, relu: lanes.signed() && r.flag("RELU") })
}

fn dot(r: &mut Reader) -> Bound<I> {
    let (shape, a_signed) = if r.required(&[("4A", true), ("2A", false)])? {
        (DotShape::Bytes, r.required(&[("U8", false), ("S8", true)])?)
    } else {
        let shape = r.required(&[("LO", DotShape::HalvesLow), ("HI", DotShape::HalvesHigh)])?;
        (shape, r.required(&[("U16", false), ("S16", true)])?)
    };
    let b_signed = r.required(&[("U8", false), ("S8", true)])?;
    Ok(I::Dot { dst: r.reg()?, a: r.bits()?, b: r.bits()?, c: r.bits()?, shape, a_signed, b_signed })
}

fn predicate(r: &mut Reader, mnemonic: &str) -> Bound<Option<PredicateOp>> {
    const BYTES: &[(&str, u8)] = &[("B0", 0), ("B1", 1), ("B2", 2), ("B3", 3)];
    const FILES: &[(&str, bool)] = &[("PR", false), ("UPR", true)];
    Ok(Some(match mnemonic {
        "ISETP" => {
            use IntCompare::*;
            let compares = [
                ("F", False),
                ("LT", Lt),
                ("EQ", Eq),
                ("LE", Le),
                ("GT", Gt),
                ("NE", Ne),
                ("GE", Ge),
                ("T", True),
            ];
            let ty = r.choice(&INT_TYPES[4..]).unwrap_or(IntType::S32);
            let width = if ty.bits() == 64 { W64 } else { W32 };
            PredicateOp::Compare {
                dsts: [r.pred()?, r.pred()?],
                a: r.bits_of(width)?,
                b: r.bits_of(width)?,
                compare: r.required(&compares)?,
                ty,
                combine: r.combine()?,
                lower: if r.flag("EX") { Some(r.pred_src_or(PredSrc::TRUE)?) } else { None },
            }
        }
        "PLOP3" => {
            r.require("LUT")?;
            let input = |r: &mut Reader| match r.suffix(&[("SIGN", ())]) {
                Some(()) => r.bits().map(BoolSrc::Sign),
                None => r.pred_src().map(BoolSrc::Pred),
            };
            PredicateOp::Logic {
                dsts: [r.pred()?, r.pred()?],
                srcs: [input(r)?, input(r)?, input(r)?],
                tables: [r.number(0xff)?, r.number(0xff)?],
            }
        }
        "P2R" | "P2UR" => {
            let (byte, dst, uniform) = (r.choice(BYTES).unwrap_or(0), r.reg()?, r.word(FILES)?);
            // Code that saves all the uniform predicates includes the constant one, whose bit is cleared.
            let (base, mask) = (r.bits()?, r.number::<u8>(if uniform { 0xff } else { 0x7f })?);
            PredicateOp::Pack { dst, base, mask, byte, uniform }
        }
        "R2P" | "R2UP" => {
            let (uniform, byte, src) = (r.word(FILES)?, r.suffix(BYTES).unwrap_or(0), r.bits()?);
            let mask = if r.at_number() { r.number::<u8>(0xff)? & 0x7f } else { 0x7f };
            PredicateOp::Unpack { src, mask, byte, uniform }
        }
        _ => return Ok(None),
    }))
}
