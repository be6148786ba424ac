//! Atomic operations and shared-memory barriers.

use super::memory::{address, order};
use super::{Bound, reader::Reader};
use crate::op::{AtomicOp as A, *};
use crate::{Op, Pred, Reg, Src, Value};

const ONE: Src = Src::plain(Value::Imm(1));

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    Ok(Some(Op::Atomic(match mnemonic {
        "ATOM" => atomic(r, Space::Generic, true)?,
        "ATOMG" => atomic(r, Space::Global, true)?,
        "RED" | "REDG" => atomic(r, Space::Global, false)?,
        "ATOMS" if r.flag("ARRIVE") => {
            r.require("64")?;
            A::Arrive { dst: r.reg()?, address: r.address(false)? }
        }
        "ATOMS" if r.flag("POPC") => {
            r.require("INC")?;
            r.require("32")?;
            if r.reg()? != Reg::Zero {
                return r.unsupported();
            }
            shared_update(Reg::Zero, r.address(false)?, ONE, AtomicFunction::Add, AtomicType::U32)
        }
        "ATOMS" => atomic(r, Space::Shared, true)?,
        "ARRIVES" => {
            r.require("LDGSTSBAR")?;
            r.require("64")?;
            let kinds = [("ARVCNT", CopyArrival::Count), ("TRANSCNT", CopyArrival::Transaction)];
            let arrival = r.choice(&kinds).unwrap_or(CopyArrival::Arrive);
            let address = r.address(false)?;
            // There, ptxas takes the lanes one by one, each through a uniform register.
            if address.base != Reg::Zero && r.scope.module.arch.number() == 90 {
                return r.unsupported();
            }
            A::ArriveAfterCopies { address, arrival }
        }
        "SYNCS" if r.flag("CCTL") => {
            // Writes a cached barrier back to shared memory; redden keeps them nowhere else.
            if r.required(&[("IV", true), ("IVALL", false), ("WBALL", false)])? {
                r.address(false)?;
            }
            return Ok(Some(Op::Memory(MemoryOp::Hint)));
        }
        "SYNCS" => barrier(r)?,
        _ => return Ok(None),
    })))
}

fn shared_update(
    dst: Reg,
    address: crate::Address,
    data: Src,
    function: AtomicFunction,
    ty: AtomicType,
) -> A {
    A::Update {
        dst,
        done: Pred::True,
        address,
        data,
        function,
        ty,
        space: Space::Shared,
        scope: Scope::Block,
    }
}

fn atomic_type(r: &mut Reader) -> Bound<AtomicType> {
    use AtomicType::*;
    let integers =
        [("32", U32), ("U32", U32), ("S32", S32), ("64", U64), ("U64", U64), ("S64", S64), ("128", B128)];
    let singles = [("F32", F32), ("F32x2", F32Vector { words: 2 }), ("F32x4", F32Vector { words: 4 })];
    let others = [
        ("F64", F64),
        ("F16x2", F16x2),
        ("F16x4", F16Vector { words: 2 }),
        ("F16x8", F16Vector { words: 4 }),
        ("BF16x2", Bf16x2),
        ("BF16x4", Bf16Vector { words: 2 }),
        ("BF16x8", Bf16Vector { words: 4 }),
    ];
    let float = match r.choice(&singles) {
        Some(ty) => r.require("FTZ").map(|()| Some(ty))?,
        None => r.choice(&others),
    };
    match float {
        Some(ty) => r.require("RN").map(|()| ty),
        None => Ok(r.choice(&integers).unwrap_or(U32)),
    }
}

fn atomic(r: &mut Reader, space: Space, returns: bool) -> Bound<A> {
    use AtomicFunction::*;
    let ty = atomic_type(r)?;
    let scope = match (order(r)?, space) {
        (Order::Strong(scope), _) => scope,
        (Order::Weak, Space::Shared) => Scope::Block,
        (Order::Weak, _) => Scope::Device,
        (Order::Constant, _) => return r.unsupported(),
    };
    let pred = r.optional_pred()?;
    // That of `ATOMG` says something else, which ptxas never asks.
    if space == Space::Global && pred != Pred::True {
        return r.unsupported();
    }
    let dst = if returns && r.at_reg() { r.reg()? } else { Reg::Zero };
    let address = address(r, space)?;
    let is_bits = matches!(ty, AtomicType::U32 | AtomicType::U64);
    if is_bits && r.flag("CAST") {
        r.hints(&["SPIN"]);
        let (stored, done) = if space == Space::Shared { (pred, Pred::True) } else { (Pred::True, pred) };
        return Ok(A::CompareStore {
            dst,
            stored,
            done,
            address,
            expected: r.reg()?,
            new: r.reg()?,
            ty,
            space,
        });
    }
    if (is_bits || ty == AtomicType::B128) && r.flag("CAS") {
        return Ok(A::CompareSwap {
            dst,
            done: pred,
            address,
            expected: r.reg()?,
            new: r.reg()?,
            ty,
            space,
            scope,
        });
    }
    let function = r.required(&[
        ("ADD", Add),
        ("MIN", Min),
        ("MAX", Max),
        ("INC", Increment),
        ("DEC", Decrement),
        ("AND", And),
        ("OR", Or),
        ("XOR", Xor),
        ("EXCH", Exchange),
    ])?;
    if !exists(function, ty, space) {
        return r.unsupported();
    }
    Ok(A::Update { dst, done: pred, address, data: r.reg()?.into(), function, ty, space, scope })
}

/// nvdisasm prints any function with any type.
fn exists(function: AtomicFunction, ty: AtomicType, space: Space) -> bool {
    use {AtomicFunction::*, AtomicType::*};
    match (function, ty) {
        (_, U32) | (Add | Min | Max, S32) | (Exchange, U64 | B128) => true,
        _ if space == Space::Shared => false,
        (Add | Min | Max | And | Or | Xor, U64) | (Min | Max, S64) | (Add, F32 | F32Vector { .. } | F64) => {
            true
        }
        (Add | Min | Max, F16x2 | Bf16x2 | F16Vector { .. } | Bf16Vector { .. }) => true,
        _ => false,
    }
}

fn barrier(r: &mut Reader) -> Bound<A> {
    if r.flag("EXCH") {
        r.require("64")?;
        let (dst, address, data) = (r.reg()?, r.address(false)?, r.reg()?.into());
        return Ok(shared_update(dst, address, data, AtomicFunction::Exchange, AtomicType::U64));
    }
    r.require("TRANS64")?;
    if r.flag("PHASECHK") {
        r.hints(&["TRYWAIT"]);
        return Ok(A::BarrierTest { dst: r.pred()?, address: r.address(false)?, state: r.bits()? });
    }
    r.require("ARRIVE")?;
    r.hints(&["RED"]);
    let (dst, address, count, drop) = (r.reg()?, r.address(false)?, r.bits()?, r.flag("OPTOUT"));
    use Transactions::*;
    let forms = [
        ("A1T0", (ONE, Expect(Src::ZERO))),
        ("A0T1", (Src::ZERO, Expect(ONE))),
        ("A0TR", (Src::ZERO, Expect(count))),
        ("A0TX", (Src::ZERO, Complete(count))),
        ("ART0", (count, Expect(Src::ZERO))),
    ];
    let (arrivals, transactions) = r.choice(&forms).unwrap_or((ONE, Expect(count)));
    Ok(match r.flag("TMASK") {
        true => A::BarrierArriveTogether { dst, address, arrivals, transactions, drop },
        false => A::BarrierArrive { dst, address, arrivals, transactions, drop },
    })
}
