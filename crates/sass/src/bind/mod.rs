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

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::op::{BranchWhen, Callee, ControlOp, IntegerOp, MemoryOp};
use crate::{
    Code, Error, FunctionId, INSTRUCTION_BYTES, Instruction, Label, Module, Op, Place, PredSrc, Src,
    Subroutine, Value,
    object::{Statement, Text},
    syntax::Syntax,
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
    let (prologue, mut unnamed_calls) = (barrier_reset_length(text), Vec::new());
    for (index, statement) in text.statements.iter().enumerate() {
        let offset = index as u32 * INSTRUCTION_BYTES;
        let (guard, op) = if index < prologue {
            (PredSrc::TRUE, Op::Memory(MemoryOp::Hint))
        } else {
            let syntax = Syntax::parse(&statement.text).map_err(|message| locate(index, message))?;
            let mut reader = Reader::new(syntax, &scope, offset, statement.immediate);
            let bound = instruction(&mut reader).map_err(|message| locate(index, message))?;
            unnamed_calls.extend(reader.may_be_jump.then_some(index));
            bound
        };
        instructions.push(Instruction {
            guard,
            op,
            offset,
            line: statement.line,
            text: statement.text.clone(),
        });
    }
    tell_jumps_from_calls(&mut instructions, &unnamed_calls);
    let subroutines = subroutines(text, &instructions);
    Ok(Code { instructions, subroutines })
}

/// ptxas also uses `CALL` as a plain jump. Before a real call, the code moves the return address into a register.
fn tell_jumps_from_calls(instructions: &mut [Instruction], unnamed_calls: &[usize]) {
    if unnamed_calls.is_empty() {
        return;
    }
    let moved: HashSet<_> =
        instructions.iter().filter_map(|instruction| moved_number(&instruction.op)).collect();
    for &index in unnamed_calls {
        let Instruction { op, offset, .. } = &mut instructions[index];
        if let Op::Control(ControlOp::Call { callee: Callee::Local(target), condition }) = *op
            && !moved.contains(&u64::from(*offset + INSTRUCTION_BYTES))
        {
            *op = Op::Control(ControlOp::Branch { target, condition, when: BranchWhen::Always });
        }
    }
}

/// The number that an operation puts into a register. ptxas also spells a move as `0 * 0 + number`.
fn moved_number(op: &Op) -> Option<u64> {
    match *op {
        Op::Integer(
            IntegerOp::Move { src: Src { value: Value::Imm(number), .. }, .. }
            | IntegerOp::MulAdd {
                a: Src::ZERO, b: Src::ZERO, c: Src { value: Value::Imm(number), .. }, ..
            },
        ) => Some(number),
        _ => None,
    }
}

/// sm_87 kernels open by emptying all convergence barriers, which in an engine start out empty. The instructions that do
/// so are known in no other place.
fn barrier_reset_length(text: &Text) -> usize {
    static PROLOGUE: LazyLock<Vec<String>> = LazyLock::new(|| {
        let head =
            ["ISETP.NE.U32.AND P0, PT, RZ, UR2, PT", "@P0 BRA", "BMOV.32 B0, 0xffffffff"].map(String::from);
        let chain = (1..16).map(|barrier| format!("BMOV.32.CLEAR B{barrier}, B{}", barrier - 1));
        head.into_iter().chain(chain).chain(["BMOV.32 B15, 0x0", "UMOV UR2, 0x1"].map(String::from)).collect()
    });
    let agrees = |(statement, expected): (&Statement, &String)| {
        Syntax::parse(&statement.text)
            .is_ok_and(|found| Syntax::parse(expected).is_ok_and(|start| found.starts_as(&start)))
    };
    let is_there =
        text.statements.len() >= PROLOGUE.len() && text.statements.iter().zip(&*PROLOGUE).all(agrees);
    if is_there { PROLOGUE.len() } else { 0 }
}

fn instruction(reader: &mut Reader) -> Bound<(PredSrc, Op)> {
    let guard = reader.guard()?;
    let op = operation(reader)?;
    reader.finish()?;
    Ok((guard, op))
}

fn operation(r: &mut Reader) -> Bound<Op> {
    let written = r.mnemonic();
    let families =
        [integer::bind, float::bind, half::bind, convert::bind, memory::bind, atomic::bind, control::bind];
    let families = families.into_iter().chain([warp::bind, matrix::bind, texture::bind]);
    // A uniform twin is its ordinary opcode with a U in front.
    let mnemonic = written.strip_prefix('U').unwrap_or(written);
    for family in families {
        if let Some(op) = family(r, mnemonic)? {
            return Ok(op);
        }
    }
    Err(format!("unknown opcode {written}"))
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
