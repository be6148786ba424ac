//! The terms in which each generation's opcodes are listed.

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    /// With VOPC, VOP2 from 0x100, and VOP1 from 0x180.
    Vop3,
    Vop3p,
    Vopd,
    Ds,
    /// Buffers have the same opcodes.
    Flat,
    Image,
}

/// Where a run of a generation's opcodes stands in the tables.
#[derive(Clone, Copy)]
pub enum Place {
    Same,
    From(u32),
    Own,
}

/// The first and the last opcode. An opcode that is in no run does not exist.
pub type Run = (u32, u32, Place);
