//! Watching a launch: for coverage, the origin of stores, and races.

use crate::Registers;
use redden_sass::op::Space;
use redden_sass::{FunctionId, Instruction, Label};

/// The place of an instruction in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub function: FunctionId,
    pub label: Label,
}

/// One instruction, executed by some lanes of one warp.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub site: Site,
    pub instruction: &'a Instruction,
    pub block: [u32; 3],
    /// Lane `l` is thread `32 * warp + l` of the block, with x varying fastest.
    pub warp: u32,
    /// The lanes whose guard holds; never none.
    pub lanes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind<'a> {
    Load,
    Store(&'a [u8]),
    Atomic,
}

/// One lane's access to memory.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub lane: u32,
    /// Never [`Space::Generic`].
    pub space: Space,
    pub address: u64,
    pub size: u32,
    pub kind: AccessKind<'a>,
}

/// Why NVIDIA does not define a value. The kernel may well never use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Undefined {
    /// A shuffle or matrix instruction read from a lane that did not execute it.
    InactiveLane,
    /// A read beyond the end of a constant bank.
    ConstantOutOfRange,
    /// A barrier is for more threads than the block has.
    BarrierBeyondBlock,
    /// A clock, or the place of the thread in the machine.
    MachineState,
}

/// An observed launch runs on the calling thread alone. Steps of different blocks may interleave.
#[allow(unused_variables)]
pub trait Observer {
    fn before(&mut self, step: &Step, registers: &Registers) {}
    fn after(&mut self, step: &Step, registers: &mut Registers) {}
    /// Called before the access is checked or made.
    fn access(&mut self, step: &Step, access: &Access) {}
    fn undefined(&mut self, step: &Step, why: Undefined) {}
    /// A barrier of the block completed. `warps` has a bit for each warp that arrived at it.
    fn barrier(&mut self, block: [u32; 3], warps: u32) {}
}
