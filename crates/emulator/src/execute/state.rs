//! What belongs to one wave.

use super::local::Scratch;
use crate::isa::float::Rounding;
use crate::isa::operation::{Env, Width};
use crate::isa::{Origin, Row, sgpr};

#[derive(Clone, PartialEq, Eq)]
pub struct State {
    /// Long enough for any `u8` and the register after it.
    pub sgprs: [u32; 257],
    pub mode: Mode,
    /// The declared registers and a spare one, so that every operand can be borrowed as two rows.
    pub vgprs: Vec<Row>,
    pub scratch: Scratch,
    /// In a wave of 64 lanes, what the other 32 have.
    pub other_half: Option<Box<(Vec<Row>, Scratch)>>,
}

impl State {
    /// Puts the other 32 lanes and their half of EXEC in the place of these.
    pub fn swap_halves(&mut self) {
        if let Some((vgprs, scratch)) = self.other_half.as_deref_mut() {
            std::mem::swap(&mut self.vgprs, vgprs);
            std::mem::swap(&mut self.scratch, scratch);
            self.sgprs.swap(sgpr::EXEC.into(), usize::from(sgpr::EXEC) + 1);
        }
    }

    pub fn vgpr_count(&self) -> u32 {
        self.vgprs.len() as u32 - 1
    }

    #[inline(always)]
    pub fn sgpr(&self, number: u8) -> u32 {
        self.sgprs[usize::from(number)]
    }

    #[inline(always)]
    pub fn set_sgpr(&mut self, number: u8, value: u32) {
        self.sgprs[usize::from(number)] = value;
    }

    #[inline(always)]
    pub fn set_pair(&mut self, first: u8, value: u64) {
        self.sgprs[usize::from(first)] = value as u32;
        self.sgprs[usize::from(first) + 1] = (value >> 32) as u32;
    }

    #[inline(always)]
    pub fn exec(&self) -> u32 {
        self.sgpr(sgpr::EXEC)
    }

    #[inline(always)]
    pub fn vgpr(&self, number: u8) -> &Row {
        &self.vgprs[usize::from(number)]
    }

    #[inline(always)]
    pub fn vgpr_pair(&self, first: u8) -> &[Row; 2] {
        self.vgprs[usize::from(first)..].first_chunk().expect("blocks are checked against the register count")
    }

    /// The value of an operand that is the same in every lane.
    #[inline(always)]
    pub fn uniform(&self, origin: Origin) -> u64 {
        match origin {
            Origin::Sgpr(number) => self.sgpr(number).into(),
            Origin::Constant(value) => value,
            Origin::SgprPair(first) => {
                u64::from(self.sgpr(first)) | u64::from(self.sgprs[usize::from(first) + 1]) << 32
            }
            Origin::Vgpr(_) => unreachable!("the decoder allows no vector register here"),
        }
    }
}

/// The MODE register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    /// The bits that are modelled: rounding, denormals, DX10_CLAMP and IEEE.
    pub const KNOWN: u32 = 0x3ff;

    #[inline(always)]
    pub fn rounds_to_nearest(self) -> bool {
        self.0 & 0xf == 0
    }

    /// Round to nearest, keep denormals, DX10_CLAMP and IEEE.
    #[inline(always)]
    pub fn is_default(self) -> bool {
        self.0 == 0x3f0
    }

    #[inline(always)]
    pub fn flushes_input(self, width: Width) -> bool {
        self.0 & if width == Width::Word { 0x10 } else { 0x40 } == 0
    }

    #[inline(always)]
    pub fn flushes_output(self, width: Width) -> bool {
        self.0 & if width == Width::Word { 0x20 } else { 0x80 } == 0
    }

    pub fn clamps_nan(self) -> bool {
        self.0 & 0x100 != 0
    }

    #[inline(always)]
    pub fn ieee(self) -> bool {
        self.0 & 0x200 != 0
    }

    #[inline(always)]
    pub fn env(self) -> Env {
        Env {
            round_single: Rounding::from_field(self.0),
            round_double: Rounding::from_field(self.0 >> 2),
            ieee: self.ieee(),
            ..Env::default()
        }
    }
}
