//! Textures and surfaces: unpacks the runs of registers that hold their operands.

use super::{Bound, memory, reader::Reader};
use crate::op::{Dimension::*, TextureOp as T, *};
use crate::syntax::Kind;
use crate::{Address, ConstRef, Op, Reg, Src, Value};

pub fn bind(r: &mut Reader, mnemonic: &str) -> Bound<Option<Op>> {
    Ok(Some(Op::Texture(match mnemonic {
        "TEX" | "TLD" | "TLD4" | "TXD" => sample(r, mnemonic)?,
        "TXQ" => {
            let (results, first) = (results(r)?, r.reg()?);
            r.word(&[("TEX_HEADER_DIMENSION", ())])?;
            let (handle, level) =
                if r.flag("B") { (first.into(), first.plus(1)) } else { (handle(r)?, first) };
            T::Dimensions { dsts: channels(r, results)?, handle, level }
        }
        "SULD" => {
            let (dst, address) = (r.reg()?, r.address(false)?);
            let (at, size, boundary) = surface(r, address)?;
            T::SurfaceLoad { dst, at, size, boundary }
        }
        "SUST" => {
            let (address, src) = (r.address(false)?, r.reg()?);
            let (at, size, boundary) = surface(r, address)?;
            T::SurfaceStore { src, at, size, boundary }
        }
        _ => return Ok(None),
    })))
}

/// The registers that receive channels, in order. The pair written second comes first.
fn results(r: &mut Reader) -> Bound<[Reg; 4]> {
    let (second, first) = (r.reg()?, r.reg()?);
    Ok([first, first.plus(1), second, second.plus(1)])
}

/// Deals `results` out to the channels of the optional mask.
fn channels(r: &mut Reader, results: [Reg; 4]) -> Bound<[Reg; 4]> {
    let mask: u8 = if r.at_number() { r.number(0xf)? } else { 0xf };
    if mask == 0 {
        return r.unsupported();
    }
    let earlier = |channel: usize| (mask & ((1 << channel) - 1)).count_ones() as usize;
    Ok(std::array::from_fn(
        |channel| if mask >> channel & 1 == 1 { results[earlier(channel)] } else { Reg::Zero },
    ))
}

/// A handle written as an operand: `0x0, 0x58` (a bank and a word of it), `UR4, 0x0`, `UR4` or `R4`.
fn handle(r: &mut Reader) -> Bound<Src> {
    if r.at_number() && r.scope.module.arch.number() < 90 {
        let (bank, word): (u8, i32) = (r.number(31)?, r.number(0x3fff)?);
        return Ok(Src::plain(Value::Const(ConstRef { bank, index: Reg::Zero, offset: word * 4 })));
    }
    let reg = r.reg()?;
    if r.at_number() {
        r.number::<u8>(0)?;
    }
    Ok(reg.into())
}

fn sample(r: &mut Reader, mnemonic: &str) -> Bound<T> {
    r.hints(&["NODEP", "NDV"]);
    let (results, first) = (results(r)?, r.reg()?);
    // A uniform register here is the handle.
    let has_second = matches!(r.peek().map(|operand| &operand.kind), Some(Kind::Reg(Reg::R(_) | Reg::Zero)));
    let second = if has_second { r.reg()? } else { Reg::Zero };
    let written_handle =
        if r.at_word().is_some() { r.require("B").map(|()| None)? } else { Some(handle(r)?) };
    let (dimension, layered) = r.word(&[
        ("1D", (D1, false)),
        ("2D", (D2, false)),
        ("3D", (D3, false)),
        ("CUBE", (Cube, false)),
        ("ARRAY_1D", (D1, true)),
        ("ARRAY_2D", (D2, true)),
        ("ARRAY_CUBE", (Cube, true)),
    ])?;
    let (dsts, count) = (channels(r, results)?, dimension.coordinates());
    let spread =
        |at: &dyn Fn(u8) -> Reg| [0, 1, 2].map(|axis| if axis < count { at(axis) } else { Reg::Zero });
    let in_registers = u8::from(written_handle.is_none());

    if mnemonic == "TXD" {
        let start = first.plus(in_registers);
        let (handle, layer) = (written_handle.unwrap_or(first.into()), layered.then(|| start.plus(count)));
        let at = Texel { handle, dimension, coordinates: spread(&|axis| start.plus(axis)), layer };
        let (dx, dy) = (spread(&|axis| second.plus(2 * axis)), spread(&|axis| second.plus(2 * axis + 1)));
        return Ok(T::Sample { dsts, at, level: Level::Gradient { dx, dy } });
    }

    // The inputs are the layer and coordinates, then the handle, level and offsets. Each group has its own run of
    // registers, except that `.SCR` splits them all evenly.
    let explicit = r.choice(&[("LL", true), ("LZ", false)]).unwrap_or(false);
    let place = u8::from(layered) + count;
    let (offset, before_offsets) =
        (mnemonic == "TLD" && r.flag("AOFFI"), place + in_registers + u8::from(explicit));
    if offset && second == Reg::Zero {
        return r.unsupported();
    }
    let in_first = if r.flag("SCR") { (before_offsets + u8::from(offset)).div_ceil(2) } else { place };
    let input = |index: u8| if index < in_first { first.plus(index) } else { second.plus(index - in_first) };
    let at = Texel {
        handle: written_handle.unwrap_or(input(place).into()),
        dimension,
        coordinates: spread(&|axis| input(u8::from(layered) + axis)),
        layer: layered.then(|| input(0)),
    };
    let level = if explicit { Level::Explicit(input(place + in_registers)) } else { Level::Zero };
    Ok(match mnemonic {
        "TEX" => T::Sample { dsts, at, level },
        "TLD" => {
            T::Fetch { dsts, at, level, offsets: if offset { input(before_offsets) } else { Reg::Zero } }
        }
        _ if explicit => return r.unsupported(),
        _ => {
            T::Gather { dsts, at, channel: r.choice(&[("R", 0), ("G", 1), ("B", 2), ("A", 3)]).unwrap_or(0) }
        }
    })
}

fn surface(r: &mut Reader, address: Address) -> Bound<(Texel, Size, Boundary)> {
    r.require("D")?;
    r.require("BA")?;
    memory::order(r)?;
    let (dimension, layered) = r.required(&[
        ("1D", (D1, false)),
        ("2D", (D2, false)),
        ("3D", (D3, false)),
        ("1D_ARRAY", (D1, true)),
        ("2D_ARRAY", (D2, true)),
    ])?;
    let Address { base, scale: 1, uniform: Reg::Zero, offset: 0, .. } = address else {
        return r.unsupported();
    };
    let count = dimension.coordinates();
    let coordinates = [0, 1, 2].map(|axis| if axis < count { base.plus(axis) } else { Reg::Zero });
    let at = Texel { handle: handle(r)?, dimension, coordinates, layer: layered.then(|| base.plus(count)) };
    let boundary = r.choice(&[("IGN", Boundary::Zero), ("TRAP", Boundary::Trap)]).unwrap_or(Boundary::Clamp);
    Ok((at, memory::size(r), boundary))
}
