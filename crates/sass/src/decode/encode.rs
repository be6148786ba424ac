//! The tables of encodings read backwards: text to bits, and random instructions. Only the hardware witness needs them.

use super::render::{Relocated, Surroundings, render};
use super::table::{Bits, File, Format, OPCODE_BITS, Piece, Table, UNIFORM_FLAG};
use crate::Arch;
use crate::syntax::parse_integer;

/// The guard `PT`.
const UNGUARDED: u128 = 7 << 12;
/// The bits below those of scheduling.
const MEANING: u128 = (1 << 105) - 1;
/// What every branch is said to lead to.
pub const TARGET: &str = ".L_x_0";

/// Something that a pattern leaves open.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// One of so many alternatives.
    OneOf(usize),
    /// All ones is the zero register.
    Register {
        at: u32,
        uniform: bool,
    },
    /// Bit 3 negates it, where it can be negated.
    Predicate {
        at: u32,
    },
    Number {
        at: u32,
        width: u32,
        is_offset: bool,
    },
}

/// The encodings of one architecture.
#[derive(Clone, Copy)]
pub struct Encodings(&'static Table<'static>);

/// An instruction in the making.
#[derive(Clone, Copy)]
struct Partial {
    word: u128,
    fixed: u128,
    flags: u32,
    /// From the next instruction to [`TARGET`], in bytes.
    displacement: i64,
}

impl Partial {
    fn new(opcode: usize) -> Self {
        Self { word: opcode as u128, fixed: (1 << OPCODE_BITS) - 1, flags: 0, displacement: 0 }
    }

    fn with(self, bits: &Bits, value: u64) -> Option<Self> {
        let placed = bits.place(value);
        let agrees = (placed ^ self.word) & self.fixed & bits.mask == 0;
        agrees.then_some(Self { word: self.word | placed, fixed: self.fixed | bits.mask, ..self })
    }

    /// For a piece that writes no text. Inequalities are left to the decoder, which sees every result.
    fn satisfying(self, piece: &Piece) -> Option<Self> {
        match *piece {
            Piece::Equal(ref bits, value) => self.with(bits, value),
            Piece::SetFlag(flag) => Some(Self { flags: self.flags | flag, ..self }),
            Piece::IfFlag(flag, set) => ((self.flags & flag != 0) == set).then_some(self),
            _ => Some(self),
        }
    }

    fn is_uniform(self, file: File) -> bool {
        file == File::Uniform || file == File::Own && self.flags & UNIFORM_FLAG != 0
    }
}

struct Nowhere;

impl Surroundings for Nowhere {
    fn target(&mut self, _: i64, _: bool) -> Option<String> {
        Some(format!("`({TARGET})"))
    }

    fn relocated(&self) -> Option<&Relocated> {
        None
    }
}

impl Encodings {
    pub fn of(arch: Arch) -> Result<Self, String> {
        super::table(arch).as_ref().map(Self).map_err(Clone::clone)
    }

    pub fn decode(self, word: u128) -> Option<String> {
        render(self.0, word, &mut Nowhere)
    }

    /// Each line of the tables, as an opcode and a position among its patterns.
    pub fn patterns(self) -> impl Iterator<Item = (usize, usize)> {
        let counts = self.0.instructions.iter().map(Vec::len).enumerate();
        counts.flat_map(|(opcode, count)| (0..count).map(move |index| (opcode, index)))
    }

    /// An unguarded instruction of one pattern, unless the choices contradict each other.
    pub fn sample(
        self,
        (opcode, index): (usize, usize),
        choose: &mut dyn FnMut(Field) -> u64,
    ) -> Option<u128> {
        let made = self.fill(&self.0.instructions[opcode][index], Partial::new(opcode), choose)?;
        Some(made.word & MEANING | UNGUARDED)
    }

    fn fill(
        self,
        pattern: &[Piece],
        start: Partial,
        choose: &mut dyn FnMut(Field) -> u64,
    ) -> Option<Partial> {
        pattern.iter().try_fold(start, |so_far, piece| {
            let (bits, field) = match *piece {
                Piece::Part(part) => {
                    let mut left = Vec::from_iter(&self.0.parts[part]);
                    return (1..=left.len()).rev().find_map(|count| {
                        let alternative = left.swap_remove(choose(Field::OneOf(count)) as usize);
                        self.fill(alternative, so_far, choose)
                    });
                }
                Piece::Choice(ref bits, ref names) => {
                    let valid = Vec::from_iter((0..).zip(names).filter(|(_, name)| **name != "?"));
                    let (value, _) = valid[choose(Field::OneOf(valid.len())) as usize];
                    return so_far.with(bits, value).or(Some(so_far));
                }
                Piece::Register(file, at) => {
                    let uniform = so_far.is_uniform(file);
                    (self.register_bits(at, uniform), Field::Register { at, uniform })
                }
                Piece::Predicate { at, negatable, .. } => {
                    (Bits::new(at, 3 + u32::from(negatable)), Field::Predicate { at })
                }
                Piece::Number(Format::Silent, ref bits) => return self.with_zero_register(so_far, bits),
                Piece::Number(Format::Target | Format::Callee, ref bits) => return so_far.with(bits, 0),
                Piece::Number(format, ref bits) => {
                    let (at, is_offset) = (bits.mask.trailing_zeros(), format == Format::Offset);
                    (bits.clone(), Field::Number { at, width: bits.width(), is_offset })
                }
                _ => return so_far.satisfying(piece),
            };
            // An earlier condition may have settled the field.
            so_far.with(&bits, choose(field)).or(Some(so_far))
        })
    }

    /// The hardware takes any other register in a field that is not used for an illegal instruction.
    fn with_zero_register(self, so_far: Partial, field: &Bits) -> Option<Partial> {
        let is_uniform = so_far.is_uniform(File::Own) || field.width() < 8;
        so_far.with(&self.register_bits(field.mask.trailing_zeros(), is_uniform), u64::MAX)
    }

    fn register_bits(self, at: u32, uniform: bool) -> Bits {
        Bits::new(at, if uniform { self.0.uniform_register_bits } else { 8 })
    }

    /// The bits of an unguarded instruction whose immediates are integers.
    pub fn assemble(self, text: &str) -> Option<u128> {
        self.assemble_aimed(text, 0)
    }

    /// The same where [`TARGET`] lies so many bytes past the next instruction.
    pub fn assemble_aimed(self, text: &str, displacement: i64) -> Option<u128> {
        self.patterns().find_map(|(opcode, index)| {
            let pattern = Rest { pieces: &self.0.instructions[opcode][index], then: None };
            self.read(pattern, Partial { displacement, ..Partial::new(opcode) }, text, text)
        })
    }

    /// Matches what is left of a pattern against what is `left` of the text, with backtracking.
    fn read(self, rest: Rest, so_far: Partial, left: &str, whole: &str) -> Option<u128> {
        let Some((piece, pieces)) = rest.pieces.split_first() else {
            let word = so_far.word & MEANING | UNGUARDED;
            return match rest.then {
                Some(&outer) => self.read(outer, so_far, left, whole),
                None => (left.is_empty() && self.decode(word)? == whole).then_some(word),
            };
        };
        let rest = Rest { pieces, ..rest };
        let go_on = |so_far: Option<Partial>, left| self.read(rest, so_far?, left, whole);
        match *piece {
            Piece::Text(text) => go_on(Some(so_far), left.strip_prefix(text)?),
            Piece::Part(part) => (self.0.parts[part].iter())
                .find_map(|pieces| self.read(Rest { pieces, then: Some(&rest) }, so_far, left, whole)),
            Piece::Choice(ref bits, ref names) => (0..)
                .zip(names)
                .find_map(|(value, name)| go_on(so_far.with(bits, value), left.strip_prefix(name)?)),
            Piece::Register(file, at) => {
                let uniform = so_far.is_uniform(file);
                let (index, left) = numbered(left.strip_prefix(if uniform { "UR" } else { "R" })?, 'Z')?;
                go_on(so_far.with(&self.register_bits(at, uniform), index), left)
            }
            Piece::Predicate { file, at, negatable } => {
                let (not, left) = left.strip_prefix('!').map_or((0, left), |left| (8, left));
                let (index, left) =
                    numbered(left.strip_prefix(if so_far.is_uniform(file) { "UP" } else { "P" })?, 'T')?;
                go_on(so_far.with(&Bits::new(at, 3 + u32::from(negatable)), index & 7 | not), left)
            }
            Piece::Number(Format::Silent, ref bits) => go_on(self.with_zero_register(so_far, bits), left),
            Piece::Number(Format::Offset, ref bits) if !left.starts_with('+') => {
                go_on(so_far.with(bits, 0), left)
            }
            Piece::Number(Format::Target | Format::Callee, ref bits) => {
                let left = left.strip_prefix(&Nowhere.target(0, false)?)?;
                go_on(so_far.with(bits, (so_far.displacement / bits.scale) as u64), left)
            }
            Piece::Number(_, ref bits) => {
                let left = left.trim_start_matches('+');
                let end =
                    left.find(|c: char| !c.is_ascii_hexdigit() && !"-x".contains(c)).unwrap_or(left.len());
                go_on(so_far.with(bits, (parse_integer(&left[..end])? / bits.scale) as u64), &left[end..])
            }
            _ => go_on(so_far.satisfying(piece), left),
        }
    }
}

/// What is left of a part, and of the patterns around it.
#[derive(Clone, Copy)]
struct Rest<'a> {
    pieces: &'a [Piece<'a>],
    then: Option<&'a Rest<'a>>,
}

/// The number that a text starts with, or all ones for `letter`; and what follows.
fn numbered(text: &str, letter: char) -> Option<(u64, &str)> {
    if let Some(rest) = text.strip_prefix(letter) {
        return Some((u64::MAX, rest));
    }
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    Some((digits.parse().ok()?, rest))
}
