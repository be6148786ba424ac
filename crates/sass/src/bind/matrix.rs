//! Tensor-core instructions.

use super::{Bound, reader::Reader};
use crate::Op;
use crate::op::{Element::*, MatrixOp as M, *};

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    const FLOATS: &[(&str, Element)] = &[("F16", F16), ("F32", F32)];
    Ok(Some(Op::Matrix(match mnemonic {
        "HMMA" => {
            let shape = r.required(&[("1684", (16, 4)), ("1688", (16, 8)), ("16816", (16, 16))])?;
            let accumulator = r.required(FLOATS)?;
            let input = r.choice(&[("BF16", Bf16), ("TF32", Tf32)]).unwrap_or(F16);
            // nvdisasm prints others, which no GPU has.
            if !matches!(
                (input, shape.1, accumulator),
                (F16, 8 | 16, _) | (Bf16, 8 | 16, F32) | (Tf32, 4 | 8, F32)
            ) {
                return r.unsupported();
            }
            mul_add(r, shape, [input; 2], accumulator)?
        }
        "QMMA" => {
            let shape = r.required(&[("16816", (16, 16)), ("16832", (16, 32))])?;
            let (accumulator, types) = (r.required(FLOATS)?, [("E4M3", E4m3), ("E5M2", E5m2)]);
            let inputs = [r.required(&types)?, r.required(&types)?];
            mul_add(r, shape, inputs, accumulator)?
        }
        "IMMA" => {
            let shape = r.required(&[
                ("8816", (8, 16)),
                ("8832", (8, 32)),
                ("16816", (16, 16)),
                ("16832", (16, 32)),
                ("16864", (16, 64)),
            ])?;
            let types = [("U4", U4), ("S4", S4), ("U8", U8), ("S8", S8)];
            let inputs = [r.required(&types)?, r.required(&types)?];
            mul_add(r, shape, inputs, S32)?
        }
        "BMMA" => {
            let shape = r.required(&[("88128", (8, 128)), ("168128", (16, 128)), ("168256", (16, 256))])?;
            r.require("POPC")?;
            let input = r.choice(&[("AND", BitAnd), ("XOR", BitXor)]).unwrap_or(BitXor);
            mul_add(r, shape, [input; 2], S32)?
        }
        "DMMA" => {
            let shapes = [
                ("884", (8, 4)),
                ("8x8x4", (8, 4)),
                ("16x8x4", (16, 4)),
                ("16x8x8", (16, 8)),
                ("16x8x16", (16, 16)),
            ];
            let shape = r.required(&shapes)?;
            mul_add(r, shape, [F64; 2], F64)?
        }
        "LDSM" => {
            let (count, transpose) = layout(r)?;
            M::Load { dst: r.reg()?, address: r.address(false)?, count, transpose }
        }
        "STSM" => {
            let ((count, transpose), address) = (layout(r)?, r.address(false)?);
            M::Store { src: r.reg()?, address, count, transpose }
        }
        "MOVM" if r.flag("U4TO8") => {
            r.require("M832")?;
            M::WidenNibbles { dst: r.reg()?, src: r.reg()? }
        }
        "MOVM" => {
            r.require("16")?;
            r.require("MT88")?;
            M::Transpose { dst: r.reg()?, src: r.reg()? }
        }
        _ => return Ok(None),
    })))
}

fn mul_add(
    r: &mut Reader,
    (m, k): (u8, u16),
    [a_type, b_type]: [Element; 2],
    accumulator: Element,
) -> Bound<M> {
    let dst = r.reg()?;
    r.suffix(&[("ROW", ())]);
    let a = r.reg()?;
    r.suffix(&[("COL", ())]);
    let (b, c) = (r.reg()?, r.reg()?);
    let saturate = accumulator == S32 && r.flag("SAT");
    Ok(M::MulAdd { dst, a, b, c, shape: Shape { m, n: 8, k }, a_type, b_type, accumulator, saturate })
}

fn layout(r: &mut Reader) -> Bound<(u8, bool)> {
    r.require("16")?;
    Ok((r.choice(&[("2", 2), ("4", 4)]).unwrap_or(1), r.required(&[("M88", false), ("MT88", true)])?))
}
