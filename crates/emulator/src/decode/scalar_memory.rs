//! The SMEM encoding.

use redden_target::Isa;

use super::{DOUBLE_WORD, Decoded, Decoder, Encoding, WORD};
use crate::isa::{Cache, Op, ScalarLoad, System};

/// Opcode, mnemonic, bytes, and whether less than a word is signed.
#[rustfmt::skip]
const LOADS: &[(u32, &str, u8, bool)] = &[
    (0, "s_load_b32", 4, false),            (8, "s_buffer_load_b32", 4, false),
    (1, "s_load_b64", 8, false),            (9, "s_buffer_load_b64", 8, false),
    (2, "s_load_b128", 16, false),          (10, "s_buffer_load_b128", 16, false),
    (3, "s_load_b256", 32, false),          (11, "s_buffer_load_b256", 32, false),
    (4, "s_load_b512", 64, false),          (12, "s_buffer_load_b512", 64, false),
    (0x2005, "s_load_b96", 12, false),      (0x2015, "s_buffer_load_b96", 12, false),
    (0x2008, "s_load_i8", 1, true),         (0x2018, "s_buffer_load_i8", 1, true),
    (0x2009, "s_load_u8", 1, false),        (0x2019, "s_buffer_load_u8", 1, false),
    (0x200a, "s_load_i16", 2, true),        (0x201a, "s_buffer_load_i16", 2, true),
    (0x200b, "s_load_u16", 2, false),       (0x201b, "s_buffer_load_u16", 2, false),
];

impl Decoder<'_> {
    pub(super) fn scalar_memory(&mut self) -> Decoded {
        let (own, offset, coherent) = match self.isa {
            Isa::Gfx12 => (self.bits(18, 13), self.signed(55, 32), self.bits(22, 21) != 0),
            Isa::Gfx10 => (self.bits(25, 18), self.signed(52, 32), self.bit(16)),
            _ => (self.bits(25, 18), self.signed(52, 32), self.bit(14)),
        };
        let (opcode, target, base) =
            (self.opcode(Encoding::Smem, own)?, self.bits(12, 6), 2 * self.bits(5, 0));
        if let Some(&(_, mnemonic, bytes, signed)) = LOADS.iter().find(|line| line.0 == opcode) {
            self.mnemonic = mnemonic;
            return Ok(Op::ScalarLoad(ScalarLoad {
                target: self.scalar_target(target, bytes.div_ceil(4).into())?,
                bytes,
                signed,
                base: self.origin(base, DOUBLE_WORD)?,
                index: self.origin(self.bits(63, 57), WORD)?,
                offset,
                coherent,
                buffer: mnemonic.starts_with("s_buffer").then(|| self.scalar_target(base, 4)).transpose()?,
            }));
        }
        let time = || Ok(Op::System(System::RealTime { target: self.scalar_target(target, 2)?, wide: true }));
        let op;
        (self.mnemonic, op) = match opcode {
            32 => ("s_gl1_inv", Ok(Op::Invalidate(Cache::L1))),
            33 => ("s_dcache_inv", Ok(Op::Invalidate(Cache::Scalar))),
            0x1024 => ("s_memtime", time()),
            0x1025 => ("s_memrealtime", time()),
            0x2024 => ("s_prefetch_inst", Ok(Op::Nop)),
            0x2025 => ("s_prefetch_inst_pc_rel", Ok(Op::Nop)),
            0x2026 => ("s_prefetch_data", Ok(Op::Nop)),
            0x2027 => ("s_buffer_prefetch_data", Ok(Op::Nop)),
            0x2028 => ("s_prefetch_data_pc_rel", Ok(Op::Nop)),
            _ => return self.unknown(Encoding::Smem),
        };
        op
    }
}
