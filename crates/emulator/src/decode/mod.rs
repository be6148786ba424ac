//! From machine code to [`Instruction`]s.

mod access;
mod blocks;
mod flat;
mod generation;
mod image;
mod lds;
mod matrix;
mod packed;
mod scalar;
mod scalar_memory;
mod sdwa;
mod vector;

pub use blocks::{Block, Code};

use redden_target::{Family, Isa};

use self::generation::Encoding;
use crate::FaultKind;
use crate::isa::operation::{Kind, Type, Width};
use crate::isa::{Instruction, Op, Origin, PRIVATE_APERTURE, SHARED_APERTURE, sgpr};

type Decoded<T = Op> = Result<T, FaultKind>;

const WORD: Type = Type { width: Width::Word, kind: Kind::Unsigned };
const DOUBLE_WORD: Type = Type { width: Width::Double, kind: Kind::Unsigned };

/// The source code that means "the word after the instruction".
const LITERAL: u32 = 255;

fn illegal<T>(reason: impl Into<String>) -> Decoded<T> {
    Err(FaultKind::IllegalInstruction(reason.into()))
}

fn unsupported<T>(what: impl Into<String>) -> Decoded<T> {
    Err(FaultKind::Unsupported(what.into()))
}

struct Decoder<'a> {
    words: &'a [u32],
    address: u64,
    family: &'static Family,
    isa: Isa,
    /// The words of the encoding proper, after which a literal may follow.
    length: usize,
    has_literal: bool,
    mnemonic: &'static str,
}

/// Decodes the instruction at the start of `words`. What cannot run becomes [`Op::Invalid`].
pub fn decode(words: &[u32], address: u64, family: &'static Family) -> Instruction {
    let (isa, mnemonic) = (family.isa, "instruction");
    let mut decoder = Decoder { words, address, family, isa, length: 1, has_literal: false, mnemonic };
    let decoded = decoder.instruction();
    let length = decoder.length + usize::from(decoder.has_literal);
    let decoded = if length > words.len() { illegal("execution leaves the code") } else { decoded };
    let mut op = decoded.unwrap_or_else(|fault| Op::Invalid(Box::new(fault)));
    let vectors = match &mut op {
        Op::Vector(vector) => std::slice::from_mut(vector),
        Op::Pair(pair) => &mut **pair,
        _ => &mut [],
    };
    vectors.iter_mut().for_each(|vector| vector.unmodified = !vector.is_modified());
    Instruction { op, address, size: 4 * length as u8, mnemonic: decoder.mnemonic }
}

impl Decoder<'_> {
    fn instruction(&mut self) -> Decoded {
        let word = self.word(0);
        let (is_old, is_new) = (self.isa == Isa::Gfx10, self.isa == Isa::Gfx12);
        self.length = match word >> 23 {
            ..0x180 => 1,
            0x188..0x190 | 0x1a0..0x1a8 | 0x1c8..0x1d0 | 0x1d8..0x1e0 if is_new => 3,
            _ => 2,
        };
        match word >> 23 {
            0x000..0x0f8 => self.vop2(),
            0x0f8..0x0fc => self.vopc(),
            0x0fc..0x100 => self.vop1(),
            0x100..0x160 => self.sop2(),
            0x160..0x17d => self.sopk(),
            0x17d => self.sop1(),
            0x17e => self.sopc(),
            0x17f => self.sopp(),
            0x190..0x198 if !is_old => self.vopd(),
            0x198 => self.vop3p(),
            0x1a8..0x1b0 => self.vop3(),
            0x1b0..0x1b8 => self.lds(),
            0x1e8..0x1f0 => self.scalar_memory(),
            0x1d8..0x1e0 if is_new => self.flat(),
            0x188..0x190 if is_new => self.buffer(),
            0x1a0..0x1a8 | 0x1c8..0x1d0 if is_new => self.image(),
            0x1b8..0x1c0 if !is_new => self.flat(),
            0x1c0..0x1c8 if !is_new => self.buffer(),
            0x1e0..0x1e8 if !is_new => self.image(),
            0x1d0..0x1d8 if !is_new => unsupported("typed buffer instructions"),
            0x190..0x198 | 0x19a..0x19e => unsupported("interpolation instructions"),
            0x1f0..0x1f8 => unsupported("export instructions"),
            _ => illegal(format!("{word:#010x} is in no encoding")),
        }
    }

    fn word(&self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    /// Bits `high` down to `low`, numbered as in AMD's manual. A field never crosses a word.
    fn bits(&self, high: u32, low: u32) -> u32 {
        self.word(low as usize / 32) >> (low % 32) & u32::MAX >> (31 - (high - low))
    }

    fn bit(&self, index: u32) -> bool {
        self.bits(index, index) != 0
    }

    fn byte(&self, low: u32) -> u8 {
        self.bits(low + 7, low) as u8
    }

    fn named(&mut self, mnemonic: &'static str, op: impl FnOnce(&mut Self) -> Decoded) -> Decoded {
        self.mnemonic = mnemonic;
        op(self)
    }

    /// The number under which the tables have one of this generation's opcodes.
    fn opcode(&self, encoding: Encoding, own: u32) -> Decoded<u32> {
        generation::renumber(self.isa, encoding, own).map_or_else(|| self.unknown(encoding), Ok)
    }

    fn unknown<T>(&self, encoding: Encoding) -> Decoded<T> {
        unsupported(format!(
            "the {} opcode of {:#010x}",
            format!("{encoding:?}").to_uppercase(),
            self.word(0)
        ))
    }

    /// The field's bits as a signed number.
    fn signed(&self, high: u32, low: u32) -> i32 {
        let spare = 31 - (high - low);
        (self.bits(high, low) << spare) as i32 >> spare
    }

    /// RDNA2 has M0 and `null` the other way round.
    fn register(&self, code: u32) -> u32 {
        if self.isa == Isa::Gfx10 && code & !1 == sgpr::NULL.into() { code ^ 1 } else { code }
    }

    fn is_null(&self, code: u32) -> bool {
        self.register(code) == sgpr::NULL.into()
    }

    fn literal(&mut self) -> u32 {
        self.has_literal = true;
        self.word(self.length)
    }

    /// A source operand, by its nine-bit code.
    fn origin(&mut self, code: u32, ty: Type) -> Decoded<Origin> {
        let wide = ty.width == Width::Double;
        let aperture = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        Ok(Origin::Constant(match self.register(code) {
            256.. => return Ok(Origin::Vgpr(code as u8)),
            code @ (0..108 | 125..128) if !wide => return Ok(Origin::Sgpr(code as u8)),
            115..=117 if !wide && self.isa == Isa::Gfx12 => return Ok(Origin::Sgpr(code as u8)),
            0..108 | 126 if code.is_multiple_of(2) => return Ok(Origin::SgprPair(code as u8)),
            253 => return Ok(Origin::Sgpr(sgpr::SCC)),
            124 => 0,
            128..=192 => u64::from(code - 128),
            193..=208 => (192 - i64::from(code)) as u64,
            235 => aperture(SHARED_APERTURE, 0),
            236 => aperture(SHARED_APERTURE, u32::MAX),
            237 => aperture(PRIVATE_APERTURE, 0),
            238 => aperture(PRIVATE_APERTURE, u32::MAX),
            240..=248 => float_constant(code as usize - 240, ty),
            LITERAL => match (wide, ty.kind) {
                (true, Kind::Float | Kind::Unflushed) => u64::from(self.literal()) << 32,
                (true, Kind::Signed) => i64::from(self.literal() as i32) as u64,
                _ => self.literal().into(),
            },
            _ => return illegal(format!("source operand {code} is reserved, privileged or misaligned")),
        }))
    }

    /// A destination of `words` scalar registers.
    fn scalar_target(&self, code: u32, words: u32) -> Decoded<u8> {
        let code = self.register(code);
        let ordinary = code + words <= 108;
        let special = (code >= u32::from(sgpr::M0)) && code + words <= 128;
        if code == u32::from(sgpr::NULL) && words <= 2 {
            Ok(sgpr::DISCARD)
        } else if (ordinary || special) && code.is_multiple_of(words.next_power_of_two().min(4)) {
            Ok(code as u8)
        } else {
            illegal(format!("scalar destination {code} is reserved, privileged or misaligned"))
        }
    }
}

/// The inline constants 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi), in the operand's format.
fn float_constant(index: usize, ty: Type) -> u64 {
    use crate::isa::float::{F16, Float};
    let inverse_tau = f64::from_bits(0x3fc4_5f30_6dc9_c882);
    let value = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, inverse_tau][index];
    let single = u64::from((value as f32).to_bits());
    match (ty.width, ty.kind) {
        (Width::Double, _) => value.to_bits(),
        (Width::Half, Kind::Float | Kind::Unflushed) | (_, Kind::HalfPair) => F16::exactly(value).0.into(),
        (_, Kind::BrainPair) => single >> 16,
        (Width::Half | Width::Word, _) => single,
    }
}
