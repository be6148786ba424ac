//! Loads, stores, fences and asynchronous copies.

use super::{Bound, reader::Reader};
use crate::op::{MemoryOp as M, *};
use crate::{Address, Op, PredSrc, Reg};

pub const SIZES: &[(&str, Size)] = &[
    ("U8", Size::U8),
    ("S8", Size::S8),
    ("U16", Size::U16),
    ("S16", Size::S16),
    ("32", Size::B32),
    ("64", Size::B64),
    ("128", Size::B128),
];
const SCOPES: &[(&str, Scope)] = &[
    ("CTA", Scope::Block),
    ("SM", Scope::Block),
    // A virtual channel is at most the device.
    ("VC", Scope::Device),
    ("GPU", Scope::Device),
    ("SYS", Scope::System),
];
/// Eviction priorities, prefetch sizes and the like.
const CACHE_HINTS: &[&str] =
    &["EF", "EN", "EL", "LU", "EU", "NA", "LTC64B", "LTC128B", "LTC256B", "EFL2", "ENL2", "ELL2"];

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    Ok(Some(Op::Memory(match mnemonic {
        "LD" => load(r, Space::Generic)?,
        "LDG" => load(r, Space::Global)?,
        "LDS" => load(r, Space::Shared)?,
        "LDL" => load(r, Space::Local)?,
        "ST" => store(r, Space::Generic)?,
        "STG" => store(r, Space::Global)?,
        "STS" => store(r, Space::Shared)?,
        "STL" => store(r, Space::Local)?,
        "LDC" | "LDCU" => M::LoadConstant { dst: r.reg()?, from: r.constant_ref()?, size: size(r) },
        "QSPC" => {
            // `.D` is the shared memory of a cluster, which is the block's own when there is no cluster.
            let spaces =
                [("G", Space::Global), ("L", Space::Local), ("S", Space::Shared), ("D", Space::Shared)];
            let (space, pred, dst) = (r.required(&spaces)?, r.optional_pred()?, r.reg()?);
            // What a register would get is not known.
            if dst != Reg::Zero {
                return r.unsupported();
            }
            M::InSpace { pred, address: address(r, Space::Generic)?, space }
        }
        "MEMBAR" => {
            M::Fence { sequential: r.required(&[("SC", true), ("ALL", false)])?, scope: r.required(SCOPES)? }
        }
        "CCTL" | "CCTLL" if r.flag("IVALL") => M::Invalidate,
        "CCTL" | "CCTLL" => {
            r.required(&[("PF1", ()), ("PF2", ()), ("PML2", ()), ("DML2", ()), ("RML2", ())])?;
            address(r, if mnemonic == "CCTL" { Space::Generic } else { Space::Local })?;
            M::Hint
        }
        "LDGSTS" => {
            if let Order::Strong(_) = order(r)? {
                return r.unsupported();
            }
            let size = r.choice(&SIZES[4..]).unwrap_or(Size::B32);
            r.hints(if size == Size::B128 { &["BYPASS"] } else { &[] });
            let shared = r.address(false)?;
            if shared.uniform != Reg::Zero && r.scope.module.arch.number() == 90 {
                return r.unsupported();
            }
            M::AsyncCopy {
                shared,
                global: address(r, Space::Global)?,
                size,
                read: r.pred_src_or(PredSrc::TRUE)?,
                partial: r.flag("ZFILL"),
            }
        }
        "DEPBAR" => {
            r.hints(&["LE", "ALL"]);
            while r.at_word().is_some() || r.at_number() {
                r.next()?;
            }
            M::Hint
        }
        "FENCE" => {
            r.require("VIEW")?;
            r.require("ASYNC")?;
            r.hints(&["S", "G"]);
            M::Hint
        }
        "PMTRIG" => r.number::<u16>(0xffff).map(|_| M::Hint)?,
        // The last two order a kernel against an overlapping launch, and redden never overlaps launches.
        "LDGDEPBAR" | "ERRBAR" | "CGAERRBAR" | "ACQBULK" | "PREEXIT" => M::Hint,
        _ => return Ok(None),
    })))
}

pub fn size(r: &mut Reader) -> Size {
    r.choice(SIZES).unwrap_or(Size::B32)
}

pub fn address(r: &mut Reader, space: Space) -> Bound<Address> {
    let wide = matches!(space, Space::Generic | Space::Global);
    if wide {
        r.require("E")?;
    }
    r.address(wide)
}

pub fn order(r: &mut Reader) -> Bound<Order> {
    r.hints(CACHE_HINTS);
    if r.flag("MMIO") {
        return r.require("SYS").map(|()| Order::Strong(Scope::System));
    }
    if r.flag("STRONG") {
        return Ok(Order::Strong(r.required(SCOPES)?));
    }
    if r.scope.module.arch.number() < 90 {
        // sm_75 prints a scope on every access, and its listing may not name the architecture.
        r.choice(SCOPES);
    }
    Ok(if r.flag("CONSTANT") { Order::Constant } else { Order::Weak })
}

fn load(r: &mut Reader, space: Space) -> Bound<M> {
    let order = order(r)?;
    if order == Order::Constant && space != Space::Global {
        return r.unsupported();
    }
    if space == Space::Global && r.flag("256") {
        let (upper, lower) = (r.reg()?, r.reg()?);
        return Ok(M::Load256 { dsts: [lower, upper], address: address(r, space)?, order });
    }
    if space == Space::Shared {
        // A promise that lanes read the same address.
        r.hints(&["U"]);
    }
    Ok(M::Load { dst: r.reg()?, address: address(r, space)?, space, size: size(r), order })
}

fn store(r: &mut Reader, space: Space) -> Bound<M> {
    let (order, address) = (order(r)?, address(r, space)?);
    if order == Order::Constant {
        return r.unsupported();
    }
    if space == Space::Global && r.flag("256") {
        return Ok(M::Store256 { srcs: [r.reg()?, r.reg()?], address, order });
    }
    Ok(M::Store { src: r.reg()?, address, space, size: size(r), order })
}
