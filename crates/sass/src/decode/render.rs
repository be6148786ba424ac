//! Matches one instruction's bits against a table, and writes it as nvdisasm does.

use super::table::{Bits, File, Format, OPCODE_BITS, Pattern, Piece, RELOCATED_FLAG, Table, UNIFORM_FLAG};
use std::fmt::Write;

const GUARD: u32 = 12;
const TRUE: u64 = 7;
/// Stalls, scoreboards and operand reuse: they decide when an instruction runs, not what it does.
const SCHEDULING: u128 = ((1 << 21) - 1) << 105;
const ALWAYS_USED: u128 = SCHEDULING | 0xf << GUARD | ((1 << OPCODE_BITS) - 1);
/// Every field that a relocation fills in has this bit.
const RELOCATED: u128 = 1 << 40;

/// An operand that a relocation fills in.
pub struct Relocated {
    pub text: String,
    /// The width of its field.
    pub width: u32,
}

/// What an instruction's text depends on besides its bits.
pub trait Surroundings {
    /// How to write the place `displacement` bytes after the next instruction, if there is such a place.
    fn target(&mut self, displacement: i64, is_call: bool) -> Option<String>;
    /// How to write the instruction's relocated operand, if it has one.
    fn relocated(&self) -> Option<&Relocated>;
}

#[derive(Clone, Copy)]
struct Progress {
    used: u128,
    flags: u32,
    relocated: bool,
}

struct Renderer<'a> {
    table: &'a Table<'a>,
    word: u128,
    surroundings: &'a mut dyn Surroundings,
    text: String,
    progress: Progress,
}

/// The text of an instruction, unless no pattern accounts for every one of its set bits.
pub fn render(table: &Table, word: u128, surroundings: &mut dyn Surroundings) -> Option<String> {
    let relocated = surroundings.relocated().is_some();
    let start =
        Progress { used: ALWAYS_USED, flags: if relocated { RELOCATED_FLAG } else { 0 }, relocated: false };
    let mut renderer =
        Renderer { table, word, surroundings, text: String::with_capacity(64), progress: start };
    table.instructions[word as usize % (1 << OPCODE_BITS)].iter().find(|pattern| {
        renderer.text.clear();
        renderer.progress = start;
        renderer.pattern(pattern)
            && word & !renderer.progress.used == 0
            && renderer.progress.relocated == relocated
    })?;
    renderer.text.truncate(renderer.text.trim_end().len());
    if word as u64 >> GUARD & 0xf != TRUE {
        let body = std::mem::replace(&mut renderer.text, "@".into());
        renderer.predicate(File::Own, GUARD, true);
        renderer.text.extend([" ", &body]);
    }
    Some(renderer.text)
}

impl Renderer<'_> {
    fn pattern(&mut self, pattern: &Pattern) -> bool {
        pattern.iter().all(|piece| self.piece(piece).is_some())
    }

    fn take(&mut self, bits: &Bits) -> u64 {
        self.progress.used |= bits.mask;
        bits.unsigned(self.word)
    }

    fn take_run(&mut self, start: u32, width: u32) -> u64 {
        let mask = (1 << width) - 1;
        self.progress.used |= mask << start;
        (self.word >> start & mask) as u64
    }

    fn piece(&mut self, piece: &Piece) -> Option<()> {
        match piece {
            Piece::Text(text) => self.text.push_str(text),
            Piece::Part(index) => {
                let (length, progress) = (self.text.len(), self.progress);
                self.table.parts[*index].iter().find(|pattern| {
                    self.text.truncate(length);
                    self.progress = progress;
                    self.pattern(pattern)
                })?;
            }
            Piece::Equal(bits, value) => (self.take(bits) == *value).then_some(())?,
            Piece::Unequal(bits, value) => (bits.unsigned(self.word) != *value).then_some(())?,
            Piece::PowerOfTwo(bits) => bits.unsigned(self.word).is_power_of_two().then_some(())?,
            Piece::Choice(bits, choices) => {
                let choice = choices.get(self.take(bits) as usize).filter(|choice| **choice != "?")?;
                self.text.push_str(choice);
            }
            Piece::Number(format, bits) => self.number(*format, bits)?,
            Piece::Register(file, at) => {
                let uniform = self.is_uniform(*file);
                let width = if uniform { self.table.uniform_register_bits } else { 8 };
                let index = self.take_run(*at, width);
                self.name(
                    if uniform { "UR" } else { "R" },
                    index,
                    (index == (1 << width) - 1).then_some('Z'),
                );
            }
            Piece::Predicate { file, at, negatable } => self.predicate(*file, *at, *negatable),
            Piece::SetFlag(flag) => self.progress.flags |= flag,
            Piece::IfFlag(flag, set) => ((self.progress.flags & flag != 0) == *set).then_some(())?,
        }
        Some(())
    }

    fn is_uniform(&self, file: File) -> bool {
        file == File::Uniform || file == File::Own && self.progress.flags & UNIFORM_FLAG != 0
    }

    fn name(&mut self, prefix: &str, index: u64, letter: Option<char>) {
        self.text.push_str(prefix);
        match letter {
            Some(letter) => self.text.push(letter),
            None => {
                let places = [100, 10, 1].into_iter().filter(|&place| index >= place || place == 1);
                self.text.extend(places.map(|place| char::from(b'0' + (index / place % 10) as u8)));
            }
        }
    }

    fn predicate(&mut self, file: File, at: u32, negatable: bool) {
        if negatable && self.take_run(at + 3, 1) == 1 {
            self.text.push('!');
        }
        let index = self.take_run(at, 3);
        self.name(if self.is_uniform(file) { "UP" } else { "P" }, index, (index == TRUE).then_some('T'));
    }

    fn number(&mut self, format: Format, bits: &Bits) -> Option<()> {
        let unsigned = self.take(bits).wrapping_mul(bits.scale as u64);
        let signed = bits.signed(self.word).wrapping_mul(bits.scale);
        let is_integer =
            matches!(format, Format::Unsigned | Format::Signed | Format::Offset | Format::Absolute);
        if let Some(relocated) = self.surroundings.relocated()
            && is_integer
            && bits.mask & RELOCATED != 0
            && bits.width() == relocated.width
        {
            self.progress.relocated = true;
            self.text.extend([if format == Format::Offset { "+" } else { "" }, &relocated.text]);
            return (unsigned == 0).then_some(());
        }
        let (text, sign) = (&mut self.text, if signed < 0 { "-" } else { "" });
        match format {
            Format::Unsigned => write!(text, "{unsigned:#x}").ok()?,
            Format::Signed => write!(text, "{sign}{:#x}", signed.unsigned_abs()).ok()?,
            Format::Offset if signed != 0 => write!(text, "+{sign}{:#x}", signed.unsigned_abs()).ok()?,
            Format::Offset | Format::Silent => {}
            Format::Decimal => write!(text, "{unsigned}").ok()?,
            Format::Members => {
                let members = (0..bits.width()).rev().filter(|bit| unsigned >> bit & 1 == 1);
                write!(text, "{{{}}}", members.map(|bit| bit.to_string()).collect::<Vec<_>>().join(","))
                    .ok()?;
            }
            Format::Half => float(text, unsigned, 5, 10),
            Format::Bfloat => float(text, unsigned, 8, 7),
            Format::Single => float(text, unsigned, 8, 23),
            Format::Double => float(text, unsigned, 11, 20),
            Format::Target | Format::Callee => {
                text.push_str(&self.surroundings.target(signed, format == Format::Callee)?);
            }
            Format::Absolute => return None,
        }
        Some(())
    }
}

/// Writes a float with this many bits of exponent and fraction, to 20 digits.
fn float(text: &mut String, bits: u64, exponent_bits: u32, fraction_bits: u32) {
    let (fraction, top) = (bits & ((1 << fraction_bits) - 1), (1 << exponent_bits) - 1);
    let (exponent, negative) =
        ((bits >> fraction_bits) as i32 & top, bits >> (exponent_bits + fraction_bits) == 1);
    if exponent == top {
        let name = match (fraction, fraction >> (fraction_bits - 1)) {
            (0, _) => "INF ",
            (_, 1) => "QNAN ",
            _ => "SNAN ",
        };
        return text.extend([if negative { "-" } else { "+" }, name]);
    }
    let significand =
        (fraction | u64::from(exponent != 0) << fraction_bits) as f64 / (1u64 << fraction_bits) as f64;
    let value = significand * f64::from_bits(((exponent.max(1) - top / 2 + 1023) as u64) << 52);
    if negative {
        text.push('-');
    }
    if value == 0.0 {
        return text.push_str(if negative { "0.0 " } else { "0" });
    }
    // C's `%.20e` for large values, and its `%.20g` for the rest.
    let is_large = value >= 1e9;
    let scientific = format!("{value:.*e}", if is_large { 20 } else { 19 });
    let (digits, power) = scientific.split_once('e').unwrap_or_default();
    let power: i32 = power.parse().unwrap_or_default();
    let trimmed = |digits: &str| digits.trim_end_matches('0').trim_end_matches('.').to_owned();
    text.push_str(&match power {
        _ if is_large => format!("{digits}e+{power:02}"),
        ..-4 => format!("{}e-{:02}", trimmed(digits), -power),
        _ => trimmed(&format!("{value:.*}", (19 - power) as usize)),
    });
}
