//! Typed instructions, one file for each family.
//!
//! Spellings that mean the same are one operation, and modifiers that only tune caches or scheduling are
//! dropped. All sources are read before any destination is written.

mod atomic;
mod control;
mod convert;
mod float;
mod half;
mod integer;
mod matrix;
mod memory;
mod predicate;
mod texture;
mod warp;

pub use self::{
    atomic::*, control::*, convert::*, float::*, half::*, integer::*, matrix::*, memory::*, predicate::*,
    texture::*, warp::*,
};
use crate::PredSrc;
use std::fmt;

/// One instruction. It prints as nvdisasm prints it.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// `@!P0`: threads for which this is false skip the instruction.
    pub guard: PredSrc,
    pub op: Op,
    /// Byte offset in its function.
    pub offset: u32,
    /// Line of the listing that it came from, if it came from one.
    pub line: Option<u32>,
    pub text: Box<str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Integer(IntegerOp),
    Predicate(PredicateOp),
    Float(FloatOp),
    Half(HalfOp),
    Convert(ConvertOp),
    Memory(MemoryOp),
    Atomic(AtomicOp),
    Warp(WarpOp),
    Control(ControlOp),
    Texture(TextureOp),
    Matrix(MatrixOp),
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
