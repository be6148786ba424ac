//! The syntax of one instruction as nvdisasm prints it, with no notion of what it means.

mod expression;

pub use expression::Expression;

use crate::{Half, Pred, Reg};

/// `@!P0 LDG.E.64 R2, [R4.64+0x8]`
#[derive(Debug)]
pub struct Syntax<'a> {
    pub guard: Option<Operand<'a>>,
    pub mnemonic: &'a str,
    pub modifiers: Vec<&'a str>,
    pub operands: Vec<Operand<'a>>,
    /// The inside of a trailing `(*"BRANCH_TARGETS .L_x_1,.L_x_2"*)`.
    pub annotation: Option<&'a str>,
}

#[derive(Clone, Debug)]
pub struct Operand<'a> {
    pub text: &'a str,
    pub kind: Kind<'a>,
    /// `-`, except on a number, where it is part of the number.
    pub neg: bool,
    pub abs: bool,
    /// `~` or `!`
    pub not: bool,
    /// `H0_H0` in `R0.H0_H0`. The scheduling hint `.reuse` is dropped.
    pub suffix: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    Reg(Reg),
    Pred(Pred),
    /// `0x10`, `-1.5e-3`, `+INF`: what it stands for depends on the instruction.
    Number(&'a str),
    /// `c[0x3][R0+0x4]`, or without a bank, `` c[`(table)] ``.
    Constant {
        bank: Option<u8>,
        at: Box<Location<'a>>,
    },
    /// `[R2.64+0x8]`, after any `desc[UR4]`.
    Memory(Box<Location<'a>>),
    /// `` `(.L_x_0) ``
    Symbolic(Expression<'a>),
    /// `32@lo(table)`
    AddressHalf(Half, Expression<'a>),
    /// `SR_TID.X`, `B0`, `PR`, `2D`, `{3,2}`.
    Word(&'a str),
}

/// The sum inside square brackets.
#[derive(Clone, Debug, PartialEq)]
pub struct Location<'a> {
    pub base: Reg,
    /// `64`, `U32` or `X4`.
    pub base_suffix: Option<&'a str>,
    pub uniform: Reg,
    pub offset: Expression<'a>,
}

impl Operand<'_> {
    pub fn integer(&self) -> Option<i64> {
        if let Kind::Number(text) = self.kind { parse_integer(text) } else { None }
    }

    /// The offset, if it is a fixed word of constant bank 0.
    pub fn bank0_offset(&self) -> Option<i64> {
        let Kind::Constant { bank: Some(0), at } = &self.kind else { return None };
        at.offset.as_constant().filter(|_| (at.base, at.uniform) == (Reg::Zero, Reg::Zero))
    }
}

impl<'a> Syntax<'a> {
    /// Parses an instruction without its semicolon.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let (body, annotation) = match text.split_once("(*") {
            Some((body, note)) => {
                let note = note.trim().strip_suffix("*)").ok_or("unfinished annotation")?;
                (body, Some(note.trim().trim_matches('"')))
            }
            None => (text, None),
        };
        let mut cursor = Cursor { rest: body.trim() };
        let guard = if cursor.eat("@") { Some(cursor.operand()?) } else { None };
        cursor.skip_spaces();
        let mut parts = cursor.take_while(|c| c.is_ascii_alphanumeric() || b"._".contains(&c)).split('.');
        let mnemonic = parts.next().filter(|name| !name.is_empty()).ok_or("expected an opcode")?;
        if let Some(feature) = refused_feature(mnemonic) {
            return Err(format!("{mnemonic} is part of {feature}, which redden does not support"));
        }
        let mut operands = Vec::with_capacity(6);
        cursor.skip_spaces();
        while !cursor.rest.is_empty() {
            operands.push(cursor.operand()?);
            cursor.skip_spaces();
            // A branch's register and its target have only a space between them.
            let spaced = ["BRX", "BRXU", "CALL", "RET", "JMX", "JMXU"].contains(&mnemonic);
            if cursor.eat(",") {
                cursor.skip_spaces();
                if cursor.rest.is_empty() {
                    return Err("an operand is missing after the last comma".into());
                }
            } else if !spaced && !cursor.rest.is_empty() {
                return Err(format!("expected a comma or a semicolon before `{}`", cursor.next_word()));
            }
        }
        Ok(Self { guard, mnemonic, modifiers: parts.collect(), operands, annotation })
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// Whether it is the same as another, but for further operands.
    pub fn starts_as(&self, start: &Self) -> bool {
        let same = |a: &Operand, b: &Operand| {
            (&a.kind, a.neg, a.abs, a.not, a.suffix) == (&b.kind, b.neg, b.abs, b.not, b.suffix)
        };
        let guards = match (&self.guard, &start.guard) {
            (Some(own), Some(other)) => same(own, other),
            (own, other) => own.is_none() && other.is_none(),
        };
        guards
            && (self.mnemonic, &self.modifiers) == (start.mnemonic, &start.modifiers)
            && self.operands.len() >= start.operands.len()
            && self.operands.iter().zip(&start.operands).all(|(own, other)| same(own, other))
    }
}

/// `0x1f`, `-0x10` or `12`, wrapping at 64 bits.
pub fn parse_integer(text: &str) -> Option<i64> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if negative { magnitude.wrapping_neg() } else { magnitude })
}

/// These have operands of kinds of their own, so they are refused before those are read.
fn refused_feature(mnemonic: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
    if mnemonic.ends_with("GMMA") || starts(&["WARPGROUP", "USETMAXREG"]) {
        Some("wgmma (warp-group matrix instructions)")
    } else if starts(&["UTMA", "UBLK"]) {
        Some("TMA (bulk asynchronous copies)")
    } else if starts(&["UTC", "LDTM", "STTM"]) {
        Some("tcgen05 (tensor memory)")
    } else if starts(&["UCGABAR", "STAS", "REDAS", "UGETNEXTWORKID"]) {
        Some("thread-block clusters")
    } else if ["FADD2", "FMUL2", "FFMA2"].contains(&mnemonic) {
        Some("Blackwell's arithmetic on pairs of singles")
    } else {
        None
    }
}

/// Whether a name is one that the assembler made up for a place in the code, such as `.L_x_0`.
pub fn is_local_label(name: &str) -> bool {
    name.starts_with(".L")
}

/// A register or predicate by name.
pub fn parse_register(name: &str) -> Option<Kind<'static>> {
    let (uniform, name) = name.strip_prefix('U').map_or((false, name), |name| (true, name));
    let index = |limit: u8| name[1..].parse().ok().filter(|&index| index < limit);
    Some(match (name.as_bytes(), uniform) {
        (b"RZ", _) => Kind::Reg(Reg::Zero),
        (b"PT", _) => Kind::Pred(Pred::True),
        ([b'R', ..], false) => Kind::Reg(Reg::R(index(255)?)),
        ([b'R', ..], true) => Kind::Reg(Reg::U(index(255)?)),
        ([b'P', ..], false) => Kind::Pred(Pred::P(index(7)?)),
        ([b'P', ..], true) => Kind::Pred(Pred::U(index(7)?)),
        _ => return None,
    })
}

struct Cursor<'a> {
    rest: &'a str,
}

fn is_word(c: u8) -> bool {
    c.is_ascii_alphanumeric() || c == b'_'
}

impl<'a> Cursor<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Result<(), String> {
        self.skip_spaces();
        if self.eat(prefix) {
            Ok(())
        } else {
            Err(format!("expected `{prefix}` before `{}`", self.next_word()))
        }
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_ascii_start();
    }

    fn next_word(&self) -> &'a str {
        self.rest.split_whitespace().next().unwrap_or(";")
    }

    /// `wanted` must accept only ASCII.
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let end = self.rest.bytes().position(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn operand(&mut self) -> Result<Operand<'a>, String> {
        let start = self.rest;
        if let Some(number) = self.number() {
            let kind = Kind::Number(number);
            return Ok(Operand { text: number, kind, neg: false, abs: false, not: false, suffix: None });
        }
        let neg = self.eat("-");
        let not = self.eat("~") || self.eat("!");
        let abs = self.eat("|");
        let kind = self.kind()?;
        let mut suffix = self.suffix(None)?;
        if abs {
            self.expect("|")?;
            suffix = self.suffix(suffix)?;
        }
        Ok(Operand { text: &start[..start.len() - self.rest.len()], kind, neg, abs, not, suffix })
    }

    fn number(&mut self) -> Option<&'a str> {
        let mut ahead = Cursor { rest: self.rest };
        let text = ahead.take_while(|c| is_word(c) || b"+-.@".contains(&c));
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let is_number = ["INF", "QNAN", "SNAN"].contains(&unsigned)
            || unsigned.starts_with("0x")
            || unsigned.starts_with(|c: char| c.is_ascii_digit()) && unsigned.parse::<f64>().is_ok();
        is_number.then(|| {
            self.rest = ahead.rest;
            text
        })
    }

    fn suffix(&mut self, mut suffix: Option<&'a str>) -> Result<Option<&'a str>, String> {
        while self.eat(".") {
            let word = self.take_while(is_word);
            if !["reuse", "reuse_a", "reuse_b"].contains(&word) && suffix.replace(word).is_some() {
                return Err(format!("unknown operand suffix .{word}"));
            }
        }
        Ok(suffix)
    }

    fn kind(&mut self) -> Result<Kind<'a>, String> {
        if self.eat("c[") {
            let first = self.location()?;
            if !self.rest.trim_ascii_start().starts_with('[') {
                return Ok(Kind::Constant { bank: None, at: first });
            }
            let bank =
                first.offset.as_constant().filter(|_| (first.base, first.uniform) == (Reg::Zero, Reg::Zero));
            let bank = bank.and_then(|bank| u8::try_from(bank).ok()).ok_or("unsupported constant bank")?;
            self.expect("[")?;
            return Ok(Kind::Constant { bank: Some(bank), at: self.location()? });
        }
        if self.eat("desc[") {
            self.location()?;
            self.expect("[")?;
            return Ok(Kind::Memory(self.location()?));
        }
        if self.eat("[") {
            return Ok(Kind::Memory(self.location()?));
        }
        if self.eat("`") {
            return Ok(Kind::Symbolic(self.parenthesised()?));
        }
        for (prefix, half) in [("32@lo", Half::Low), ("32@hi", Half::High)] {
            if self.eat(prefix) {
                return Ok(Kind::AddressHalf(half, self.parenthesised()?));
            }
        }
        let start = self.rest;
        if self.eat("{") {
            self.take_while(|c| c.is_ascii_digit() || b", ".contains(&c));
            self.expect("}")?;
        } else if let Some(register) = parse_register(self.take_while(is_word)) {
            return Ok(register);
        } else {
            self.take_while(|c| is_word(c) || c == b'.');
        }
        match &start[..start.len() - self.rest.len()] {
            "" => Err(format!("expected an operand before `{}`", self.next_word())),
            word => Ok(Kind::Word(word)),
        }
    }

    fn parenthesised(&mut self) -> Result<Expression<'a>, String> {
        let mut depth = 0usize;
        let close = self.rest.bytes().position(|c| {
            depth = (depth + usize::from(c == b'(')).saturating_sub(usize::from(c == b')'));
            depth == 0
        });
        let close = close.filter(|_| self.rest.starts_with('(')).ok_or("unbalanced parentheses")?;
        let (inside, rest) = self.rest.split_at(close + 1);
        self.rest = rest;
        Expression::parse(inside)
    }

    /// What follows a `[`, up to and with its `]`.
    fn location(&mut self) -> Result<Box<Location<'a>>, String> {
        let mut location = Location {
            base: Reg::Zero,
            base_suffix: None,
            uniform: Reg::Zero,
            offset: Expression::default(),
        };
        loop {
            self.skip_spaces();
            if self.eat("`") {
                location.offset = self.parenthesised()?;
                break;
            }
            let word = self.take_while(|c| is_word(c) || c == b'-');
            match parse_register(word) {
                Some(Kind::Reg(reg)) if word.starts_with('U') && location.uniform == Reg::Zero => {
                    location.uniform = reg;
                }
                Some(Kind::Reg(reg)) if word.starts_with('R') && location.base == Reg::Zero => {
                    location.base = reg;
                    location.base_suffix = self.suffix(None)?;
                }
                _ => {
                    location.offset.constant =
                        parse_integer(word).ok_or_else(|| format!("unknown address term `{word}`"))?;
                    break;
                }
            }
            self.skip_spaces();
            if !self.eat("+") {
                break;
            }
        }
        self.expect("]")?;
        Ok(Box::new(location))
    }
}
