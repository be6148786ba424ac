//! Reads the tables of encodings. `encodings/operands.txt` describes their language.

use std::collections::HashMap;

pub const FORM_BITS: u32 = 3;
pub const OPCODE_BITS: u32 = 9;

/// A number gathered from runs of bits, lowest part first, and then scaled.
#[derive(Clone, Debug)]
pub struct Bits {
    /// Start and width.
    runs: Vec<(u32, u32)>,
    pub mask: u128,
    pub scale: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Unsigned,
    Signed,
    /// Signed, with `+` in front, and nothing for zero.
    Offset,
    Decimal,
    /// The numbers of the set bits: `{3,1}`.
    Members,
    Half,
    Bfloat,
    Single,
    /// The high word of a double.
    Double,
    /// A displacement from the next instruction.
    Target,
    /// The same, by its function's name if it has one.
    Callee,
    /// An address that a relocation fills in.
    Absolute,
    Silent,
}

/// Which file a register or predicate is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum File {
    /// Uniform if the instruction is.
    Own,
    Ordinary,
    Uniform,
}

#[derive(Debug)]
pub enum Piece<'a> {
    Text(&'a str),
    Part(usize),
    Equal(Bits, u64),
    Unequal(Bits, u64),
    PowerOfTwo(Bits),
    Choice(Bits, Vec<&'a str>),
    Number(Format, Bits),
    Register(File, u32),
    Predicate { file: File, at: u32, negatable: bool },
    SetFlag(u32),
    IfFlag(u32, bool),
}

pub type Pattern<'a> = Vec<Piece<'a>>;

/// The encodings of one architecture.
#[derive(Debug)]
pub struct Table<'a> {
    /// The patterns for each value of the low [`OPCODE_BITS`].
    pub instructions: Vec<Vec<Pattern<'a>>>,
    /// The alternatives of each named part.
    pub parts: Vec<Vec<Pattern<'a>>>,
    pub uniform_register_bits: u32,
}

pub const UNIFORM_FLAG: u32 = 1;
pub const RELOCATED_FLAG: u32 = 2;

impl Bits {
    pub fn new(start: u32, width: u32) -> Self {
        Self { runs: vec![(start, width)], mask: ((1 << width) - 1) << start, scale: 1 }
    }

    /// `16:8,34:48*4`; a width of 1 may be left out.
    fn parse(text: &str) -> Option<Self> {
        let (runs, scale) = text.split_once('*').unwrap_or((text, "1"));
        let mut bits = Self { runs: Vec::new(), mask: 0, scale: scale.parse().ok()? };
        for run in runs.split(',') {
            let (start, width) = run.split_once(':').unwrap_or((run, "1"));
            let run = Self::new(start.parse().ok()?, width.parse().ok()?);
            bits.runs.extend(run.runs);
            bits.mask |= run.mask;
        }
        Some(bits)
    }

    pub fn width(&self) -> u32 {
        self.mask.count_ones()
    }

    pub fn unsigned(&self, word: u128) -> u64 {
        let gather =
            |value: u128, &(start, width): &(u32, u32)| value << width | word >> start & ((1 << width) - 1);
        self.runs.iter().rev().fold(0, gather) as u64
    }

    /// The reverse of [`Self::unsigned`], for as many bits of `value` as fit.
    pub fn place(&self, value: u64) -> u128 {
        let scatter = |(word, rest): (u128, u128), &(start, width): &(u32, u32)| {
            (word | (rest & ((1 << width) - 1)) << start, rest >> width)
        };
        self.runs.iter().fold((0, value.into()), scatter).0
    }

    pub fn signed(&self, word: u128) -> i64 {
        let unused = 64 - self.width();
        (self.unsigned(word) << unused) as i64 >> unused
    }
}

#[derive(Default)]
struct Names<'a> {
    parts: HashMap<&'a str, usize>,
    flags: Vec<&'a str>,
}

impl<'a> Table<'a> {
    /// `architecture` is 89 for sm_89. An error quotes the line that is wrong.
    pub fn parse(sources: &[&'a str], architecture: u32) -> Result<Self, String> {
        let mut table = Self {
            instructions: (0..1 << OPCODE_BITS).map(|_| Vec::new()).collect(),
            parts: Vec::new(),
            uniform_register_bits: if architecture >= 100 { 8 } else { 6 },
        };
        let mut names = Names { flags: vec!["uniform", "relocated"], ..Names::default() };
        for line in sources.iter().flat_map(|source| source.lines()) {
            if !line.is_empty() && !line.starts_with('#') {
                table
                    .add(line, architecture, &mut names)
                    .ok_or_else(|| format!("malformed encoding `{line}`"))?;
            }
        }
        Ok(table)
    }

    fn add(&mut self, line: &'a str, architecture: u32, names: &mut Names<'a>) -> Option<()> {
        let split =
            |text: &'a str| text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()));
        let (key, mut template) = split(line);
        let mut applies = true;
        if let Some(range) = template.strip_prefix('@') {
            let (range, rest) = split(range);
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            applies = (first.parse().ok()?..=last.parse().unwrap_or(u32::MAX)).contains(&architecture);
            template = rest;
        }
        let mut pattern = if applies { names.pattern(template)? } else { Vec::new() };
        let alternatives = if let Some(name) = key.strip_prefix('<') {
            let index = *names.parts.entry(name.strip_suffix('>')?).or_insert(self.parts.len());
            self.parts.resize_with(self.parts.len().max(index + 1), Vec::new);
            &mut self.parts[index]
        } else {
            let opcode = usize::from_str_radix(key.trim_start_matches('*'), 16).ok()?;
            if !key.starts_with('*') {
                pattern
                    .insert(0, Piece::Equal(Bits::new(OPCODE_BITS, FORM_BITS), opcode as u64 >> OPCODE_BITS));
            }
            &mut self.instructions[opcode % (1 << OPCODE_BITS)]
        };
        alternatives.extend(applies.then_some(pattern));
        Some(())
    }
}

impl<'a> Names<'a> {
    fn pattern(&mut self, mut template: &'a str) -> Option<Pattern<'a>> {
        let mut pattern = Vec::new();
        while !template.is_empty() {
            let (piece, rest) = if let Some(rest) = template.strip_prefix('{') {
                let (field, rest) = rest.split_once('}')?;
                (self.field(field)?, rest)
            } else if let Some(rest) = template.strip_prefix('<') {
                let (name, rest) = rest.split_once('>')?;
                (Piece::Part(*self.parts.get(name)?), rest)
            } else {
                let (text, rest) = template.split_at(template.find(['{', '<']).unwrap_or(template.len()));
                (Piece::Text(text), rest)
            };
            pattern.push(piece);
            template = rest;
        }
        Some(pattern)
    }

    fn flag(&mut self, name: &'a str) -> u32 {
        if !self.flags.contains(&name) {
            self.flags.push(name);
        }
        1 << self.flags.iter().take_while(|flag| **flag != name).count()
    }

    fn field(&mut self, field: &'a str) -> Option<Piece<'a>> {
        let number = |text: &str| match text.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok(),
            None => text.parse().ok(),
        };
        let (kind, bits) = field.split_at(field.find(|c: char| c.is_ascii_digit()).unwrap_or(field.len()));
        let register = |file| Some(Piece::Register(file, bits.parse().ok()?));
        let predicate =
            |file| Some(Piece::Predicate { file, at: bits.parse().ok()?, negatable: kind.starts_with('!') });
        let format = match kind.trim_start_matches('!').trim_end() {
            "" if field.contains('/') => {
                let (bits, choices) = field.split_once('/')?;
                return Some(Piece::Choice(Bits::parse(bits)?, choices.split('/').collect()));
            }
            "" => {
                let (bits, value) = field.split_once('=')?;
                return Some(match bits.strip_suffix('!') {
                    Some(bits) => Piece::Unequal(Bits::parse(bits)?, number(value)?),
                    None => Piece::Equal(Bits::parse(bits)?, number(value)?),
                });
            }
            "R" => return register(File::Own),
            "VR" => return register(File::Ordinary),
            "UR" => return register(File::Uniform),
            "P" => return predicate(File::Own),
            "VP" => return predicate(File::Ordinary),
            "UP" => return predicate(File::Uniform),
            "power" => return Some(Piece::PowerOfTwo(Bits::parse(bits)?)),
            "hex" => Format::Unsigned,
            "signed" => Format::Signed,
            "offset" => Format::Offset,
            "decimal" => Format::Decimal,
            "members" => Format::Members,
            "half" => Format::Half,
            "bfloat" => Format::Bfloat,
            "single" => Format::Single,
            "double" => Format::Double,
            "target" => Format::Target,
            "callee" => Format::Callee,
            "absolute" => Format::Absolute,
            "silent" => Format::Silent,
            _ => {
                return match field.split_once(' ')? {
                    ("set", name) => Some(Piece::SetFlag(self.flag(name))),
                    ("if", name) => Some(Piece::IfFlag(self.flag(name), true)),
                    ("unless", name) => Some(Piece::IfFlag(self.flag(name), false)),
                    _ => None,
                };
            }
        };
        Some(Piece::Number(format, Bits::parse(bits)?))
    }
}
