//! How the generations number and spell the same operations.
//!
//! The tables of operations go by RDNA3's opcodes and mnemonics. What only RDNA2 has stands in them at 0x1000 above its
//! own opcode, and what only RDNA4 has at 0x2000 above.

mod gfx10;
mod gfx12;
mod runs;

use redden_target::Isa;

pub use self::runs::Encoding;
use self::runs::Place;

const GFX10: u32 = 0x1000;
const GFX12: u32 = 0x2000;

/// The number under which the tables have an opcode.
pub fn renumber(isa: Isa, encoding: Encoding, opcode: u32) -> Option<u32> {
    let (runs, own) = match isa {
        Isa::Gfx10 => (gfx10::runs(encoding), GFX10),
        Isa::Gfx12 => (gfx12::runs(encoding), GFX12),
        Isa::Gfx11 | Isa::Ptx => return Some(opcode),
    };
    let &(first, _, place) = runs.iter().find(|&&(first, last, _)| (first..=last).contains(&opcode))?;
    Some(match place {
        Place::Same => opcode,
        Place::From(start) => start + opcode - first,
        Place::Own => own + opcode,
    })
}

/// A mnemonic of the tables, as the generation's assembler writes it.
pub fn spell(isa: Isa, mnemonic: &str) -> String {
    let spellings = match isa {
        Isa::Gfx10 => gfx10::SPELLINGS,
        Isa::Gfx12 => gfx12::SPELLINGS,
        Isa::Gfx11 | Isa::Ptx => &[],
    };
    // A prefix such as `s_` is no part of `ds_`.
    spellings.iter().fold(mnemonic.into(), |name, (common, own)| {
        if common.starts_with("s_") && !name.starts_with("s_") { name } else { name.replace(common, own) }
    })
}
