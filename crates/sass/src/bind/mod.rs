//! From syntax to typed operations. Every modifier and operand must be consumed, or it is an error that names it.

mod atomic;
mod control;
mod convert;
mod float;
mod half;
mod integer;
mod matrix;
mod memory;
mod reader;
mod scope;
mod texture;
mod warp;

use crate::op::{Callee, ControlOp, MemoryOp};
use crate::{
    Code, Error, FunctionId, INSTRUCTION_BYTES, Instruction, Label, Module, Op, Place, PredSrc, Subroutine,
    object::Text, syntax::Syntax,
};
use reader::Reader;
use scope::Scope;

type Bound<T> = Result<T, String>;

/// Binds one function's instructions.
pub fn function(module: &Module, id: FunctionId, text: &Text) -> Result<Code, Error> {
    let scope = Scope::new(module, id, text);
    let locate = |index: usize, message: String| {
        let statement = text.statements.get(index);
        let place = Place {
            file: module.name.clone(),
            line: statement.and_then(|statement| statement.line),
            function: Some(module.function(id).name.clone()),
            offset: Some(index as u32 * INSTRUCTION_BYTES),
            text: statement.map(|statement| statement.text.chars().take(200).collect()),
        };
        Error { place: Box::new(place), message }
    };
    let mut instructions = Vec::with_capacity(text.statements.len());
    let prologue = barrier_reset_length(text);
    for (index, statement) in text.statements.iter().enumerate() {
        let offset = index as u32 * INSTRUCTION_BYTES;
        let (guard, op) = match index < prologue {
            true => (PredSrc::TRUE, Op::Memory(MemoryOp::Hint)),
            false => Syntax::parse(&statement.text)
                .and_then(|syntax| instruction(Reader::new(syntax, &scope, offset, statement.immediate)))
                .map_err(|message| locate(index, message))?,
        };
        instructions.push(Instruction {
            guard,
            op,
            offset,
            line: statement.line,
            text: statement.text.clone(),
        });
    }
    let subroutines = subroutines(text, &instructions);
    Ok(Code { instructions, subroutines })
}

/// sm_87 kernels open by emptying all convergence barriers, which in an engine start out empty.
fn barrier_reset_length(text: &Text) -> usize {
    let chain = (1..16).map(|barrier| format!("BMOV.32.CLEAR B{barrier}, B{}", barrier - 1));
    let head =
        ["ISETP.NE.U32.AND P0, PT, RZ, UR2, PT", "@P0 BRA ", "BMOV.32 B0, 0xffffffff"].map(String::from);
    let tail = ["BMOV.32 B15, 0x0", "UMOV UR2, 0x1"].map(String::from);
    let (mut written, mut length) = (text.statements.iter(), 0);
    for expected in head.into_iter().chain(chain).chain(tail) {
        if !written.next().is_some_and(|statement| statement.text.starts_with(&expected)) {
            return 0;
        }
        length += 1;
    }
    length
}

fn instruction(mut reader: Reader) -> Bound<(PredSrc, Op)> {
    let guard = reader.guard()?;
    let op = operation(&mut reader)?;
    reader.finish()?;
    Ok((guard, op))
}

fn operation(r: &mut Reader) -> Bound<Op> {
    let written = r.mnemonic();
    let families =
        [integer::bind, float::bind, half::bind, convert::bind, memory::bind, atomic::bind, control::bind];
    let families = families.into_iter().chain([warp::bind, matrix::bind, texture::bind]);
    if let Some(feature) = refused_feature(written) {
        return Err(format!("{written} is part of {feature}, which redden does not support"));
    }
    // A uniform twin is its ordinary opcode with a U in front.
    let mnemonic = written.strip_prefix('U').unwrap_or(written);
    for family in families {
        if let Some(op) = family(r, mnemonic)? {
            return Ok(op);
        }
    }
    Err(format!("unknown opcode {written}"))
}

fn refused_feature(mnemonic: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
    if mnemonic.ends_with("GMMA") || starts(&["WARPGROUP", "USETMAXREG"]) {
        Some("wgmma (warp-group matrix instructions)")
    } else if starts(&["UTMA", "UBLK"]) {
        Some("TMA (bulk asynchronous copies)")
    } else if starts(&["UTC", "LDTM", "STTM"]) {
        Some("tcgen05 (tensor memory)")
    } else if starts(&["UCGABAR", "STAS", "REDAS", "UGETNEXTWORKID"]) {
        Some("thread-block clusters")
    } else {
        None
    }
}

/// The named subroutines, and any other that a call reaches.
fn subroutines(text: &Text, instructions: &[Instruction]) -> Vec<Subroutine> {
    let named = text.labels.iter().filter(|(name, offset)| *offset > 0 && !name.starts_with('.'));
    let named = named.map(|(name, offset)| Subroutine { name: name.clone(), entry: Label(*offset) });
    let called = instructions.iter().filter_map(|instruction| match instruction.op {
        Op::Control(ControlOp::Call { callee: Callee::Local(entry), .. }) => {
            Some(Subroutine { name: String::new(), entry })
        }
        _ => None,
    });
    let mut all: Vec<_> = named.chain(called).filter(|sub| sub.entry.index() < instructions.len()).collect();
    all.sort_by_key(|subroutine| subroutine.entry);
    all.dedup_by_key(|subroutine| subroutine.entry);
    all
}
