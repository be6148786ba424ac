//! Exchanges between lanes.

use super::{Bound, reader::Reader};
use crate::op::{WarpOp as W, *};
use crate::{Op, Reg};

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    Ok(Some(Op::Warp(match mnemonic {
        "SHFL" => {
            use ShuffleMode::*;
            let mode = r.required(&[("IDX", Index), ("UP", Up), ("DOWN", Down), ("BFLY", Butterfly)])?;
            let (in_range, dst) = (r.pred()?, r.reg()?);
            W::Shuffle { dst, in_range, src: r.bits()?, lane: r.bits()?, bounds: r.bits()?, mode }
        }
        "VOTE" | "VOTEU" => W::Vote {
            ballot: if r.at_reg() { r.reg()? } else { Reg::Zero },
            result: r.pred()?,
            src: r.pred_src()?,
            mode: r.required(&[("ALL", VoteMode::All), ("ANY", VoteMode::Any), ("EQ", VoteMode::Same)])?,
        },
        "MATCH" if r.flag("ALL") => {
            let (same, dst) = (r.optional_pred()?, r.reg()?);
            W::MatchAll { dst, same, src: r.reg()?, wide: r.flag("U64") }
        }
        "MATCH" => {
            r.require("ANY")?;
            W::MatchAny { dst: r.reg()?, src: r.reg()?, wide: r.flag("U64") }
        }
        "REDUX" | "CREDUX" => {
            use Reduction::*;
            let reductions = [("OR", Or), ("XOR", Xor), ("SUM", Sum), ("MIN", Min), ("MAX", Max)];
            let reduction = r.choice(&reductions).unwrap_or(And);
            W::Reduce { dst: r.reg()?, src: r.bits()?, reduction, signed: r.flag("S32") }
        }
        "R2UR" => {
            r.hints(&["BROADCAST"]);
            let (differs, dst) = (r.optional_pred()?, r.reg()?);
            W::ToUniform { dst, differs, src: r.bits()?, accumulate: r.flag("OR") }
        }
        "ELECT" => W::Elect { elected: r.pred()?, lane: r.reg()?, candidate: r.pred_src()? },
        _ => return Ok(None),
    })))
}
