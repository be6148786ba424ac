//! Branches, calls, reconvergence and barriers.

use super::{Bound, reader::Reader};
use crate::object::Named;
use crate::op::{ControlOp as C, *};
use crate::syntax::{Kind, is_local_label, parse_integer};
use crate::{External, INSTRUCTION_BYTES, Label, Op, PredSrc, Reg, Src, Value};

const ALL_LANES: Src = Src::plain(Value::Imm(0xffff_ffff));

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    Ok(Some(Op::Control(match mnemonic {
        "NOP" => C::Nop,
        "BRA" => branch(r)?,
        "BRX" | "BRXU" => branch_indirect(r)?,
        "CALL" => call(r)?,
        "RET" => {
            r.require("NODEC")?;
            let (relative, condition) = (is_relative(r)?, condition(r)?);
            C::Return { to: code_pointer(r, relative)?, condition }
        }
        "LEPC" => {
            let dst = r.reg()?;
            C::CodeAddress { dst, target: if r.remaining() > 0 { label(r)? } else { Label(r.offset) } }
        }
        "EXIT" => C::Exit { condition: condition(r)? },
        "BPT" => {
            r.required(&[("TRAP", ()), ("INT", ())])?;
            if r.at_number() {
                r.next()?;
            }
            C::Trap
        }
        "BSSY" => C::Diverge { barrier: reconvergence(r)?, join: label(r)? },
        "BSYNC" => C::Reconverge { barrier: reconvergence(r)? },
        "BREAK" => C::Break { condition: condition(r)?, barrier: reconvergence(r)? },
        "BMOV" => {
            r.require("32")?;
            match r.at_reg() {
                true => {
                    C::SaveConvergence { dst: r.reg()?, barrier: convergence(r)?, clear: r.flag("CLEAR") }
                }
                false => C::RestoreConvergence { barrier: convergence(r)?, src: r.bits()? },
            }
        }
        "WARPSYNC" => {
            let mask = if r.flag("ALL") { ALL_LANES } else { r.bits()? };
            match r.flag("COLLECTIVE") {
                true => C::Collective { mask, end: label(r)? },
                false => C::WarpSync { mask, exclusive: r.flag("EXCLUSIVE") },
            }
        }
        "ENDCOLLECTIVE" => C::EndCollective,
        "YIELD" => C::Yield,
        "NANOSLEEP" => {
            // These say what else may end the sleep, which may end at any time anyway.
            r.hints(&["WARP", "SYNCS", "RAND"]);
            C::Sleep { nanoseconds: r.bits()? }
        }
        "BAR" => barrier(r)?,
        "B2R" => {
            r.require("RESULT")?;
            C::BarrierResult { count: r.reg()?, truth: r.optional_pred()? }
        }
        _ => return Ok(None),
    })))
}

fn condition(r: &mut Reader) -> Bound<PredSrc> {
    r.pred_src_or(PredSrc::TRUE)
}

fn convergence(r: &mut Reader) -> Bound<Convergence> {
    let index = r.at_word().and_then(|word| word.strip_prefix('B')?.parse().ok()).filter(|&index| index < 16);
    r.bare(|_| index.map(Convergence))
}

fn reconvergence(r: &mut Reader) -> Bound<Convergence> {
    // Blackwell marks the barriers at which the code relies on reconvergence. Treating all as such is safe.
    r.hints(&["RECONVERGENT", "RELIABLE"]);
    convergence(r)
}

/// A target as written: a symbol with an addend, or (from cuobjdump) a bare number.
fn target(r: &mut Reader) -> Bound<(Option<Named>, i64)> {
    let operand = r.next()?;
    match &operand.kind {
        Kind::Symbolic(expression) => r.scope.resolve(expression, r.offset),
        Kind::Number(text) => Ok((None, parse_integer(text).ok_or_else(|| r.unexpected(&operand))?)),
        _ => Err(r.unexpected(&operand)),
    }
}

fn local(r: &Reader, target: (Option<Named>, i64)) -> Bound<Label> {
    match target {
        (None, offset) => r.scope.label(offset),
        (Some(Named::Code { function, offset }), addend) if function == r.scope.id => {
            r.scope.label(addend.wrapping_add(offset.into()))
        }
        _ => Err("the target is outside this function".into()),
    }
}

fn label(r: &mut Reader) -> Bound<Label> {
    let target = target(r)?;
    local(r, target)
}

fn branch(r: &mut Reader) -> Bound<C> {
    let condition = condition(r)?;
    let when = if let Some(diverged) = r.choice(&[("DIV", true), ("CONV", false)]) {
        let mask = if r.at_reg() { r.addend(Width::W32)? } else { ALL_LANES };
        let mask = match mask {
            // Unlike a guard, it is no part of the test.
            _ if condition != PredSrc::TRUE => return r.unsupported(),
            Src { value: Value::Imm(0), not: true, .. } => ALL_LANES,
            Src { neg: false, not: false, .. } => mask,
            _ => return r.unsupported(),
        };
        if diverged { BranchWhen::Diverged(mask) } else { BranchWhen::Converged(mask) }
    } else if r.flag("U") && r.flag("ANY") {
        BranchWhen::AnyLane
    } else {
        BranchWhen::Always
    };
    Ok(C::Branch { target: label(r)?, condition, when })
}

fn branch_indirect(r: &mut Reader) -> Bound<C> {
    let (condition, offset) = (condition(r)?, r.reg()?);
    // The displacement counts from the next instruction, and always leads back to the function's start.
    if !matches!(target(r)?, (None, back) if back == -i64::from(r.offset + INSTRUCTION_BYTES)) {
        return Err("a jump table is not relative to the function's start; are instructions missing?".into());
    }
    let names = match r.annotation() {
        Some(note) => {
            note.strip_prefix("BRANCH_TARGETS").ok_or_else(|| format!("unknown annotation {note}"))?
        }
        None => "",
    };
    let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
    let targets = names.map(|name| local(r, (Some(r.scope.lookup(name)?), 0))).collect::<Bound<_>>()?;
    Ok(C::BranchIndirect { offset, targets, condition })
}

fn is_relative(r: &mut Reader) -> Bound<bool> {
    r.required(&[("REL", true), ("ABS", false)])
}

/// `R20 base`, where the base must be the function's start, or zero for an absolute address.
fn code_pointer(r: &mut Reader, relative: bool) -> Bound<CodePointer> {
    let reg: Reg = r.reg()?;
    match relative {
        _ if r.mnemonic() == "RET" && matches!(reg, Reg::U(_)) => r.unsupported(),
        true if label(r)? == Label(0) => Ok(CodePointer::Relative(reg)),
        false if r.remaining() == 0 || matches!(target(r)?, (None | Some(Named::Number(0)), 0)) => {
            Ok(CodePointer::Absolute(reg))
        }
        _ => r.unsupported(),
    }
}

fn call(r: &mut Reader) -> Bound<C> {
    r.require("NOINC")?;
    let (relative, condition) = (is_relative(r)?, condition(r)?);
    if r.at_reg() {
        return Ok(C::Call { callee: Callee::Indirect(code_pointer(r, relative)?), condition });
    }
    let name = r.peek().and_then(|operand| match &operand.kind {
        Kind::Symbolic(expression) => Some(expression.terms.first()?.name),
        _ => None,
    });
    let (name, is_local_label) = (name.unwrap_or_default(), name.is_some_and(is_local_label));
    let callee = match target(r)? {
        (Some(Named::External(External::Unsupported)), _) => {
            return Err(format!(
                "{name} is not defined; redden has no dynamic parallelism, and needs linked code"
            ));
        }
        (Some(Named::External(external)), 0) => Callee::External(external),
        (Some(Named::Code { function, offset: 0 }), 0) if !r.scope.module.function(function).is_kernel => {
            Callee::Function(function)
        }
        (None, _) if !relative => {
            return Err(
                "the listing has lost this call's target; use the cubin, or nvdisasm's listing".into()
            );
        }
        target => {
            let is_named = target.0.is_some() && !is_local_label;
            r.may_be_jump = !is_named;
            Callee::Local(local(r, target)?)
        }
    };
    Ok(C::Call { callee, condition })
}

fn barrier(r: &mut Reader) -> Bound<C> {
    r.hints(&["DEFER_BLOCKING"]);
    let id = r.bits()?;
    let threads = if r.remaining() > 0 && !r.at_pred() { Some(r.bits()?) } else { None };
    let packed = matches!(id.value, Value::Reg(_)) && threads == Some(id);
    let kind = if r.flag("RED") {
        use BarrierReduction::*;
        BarrierKind::Reduce(r.required(&[("POPC", Count), ("AND", And), ("OR", Or)])?, r.pred_src()?)
    } else {
        r.required(&[("SYNC", BarrierKind::Sync), ("ARV", BarrierKind::Arrive)])?
    };
    Ok(C::Barrier { id, threads: threads.filter(|&threads| threads != Src::ZERO), packed, kind })
}
