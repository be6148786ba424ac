//! The grammar of a `printf` format, which decides what items follow it in a record.

/// A run of a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Literal(&'a [u8]),
    Conversion(Conversion<'a>),
}

/// `%-08.3lld`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion<'a> {
    /// All of it, from the `%`.
    pub source: &'a [u8],
    pub flags: &'a [u8],
    pub width: Amount,
    pub precision: Amount,
    pub length: &'a [u8],
    /// 0 if the format ends first.
    pub letter: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    Absent,
    Given(u32),
    /// An argument of its own, before the one to be converted.
    Star,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Word,
    Long,
    Double,
    Pointer,
    Text,
}

impl Conversion<'_> {
    /// `None` for `%%`, and for a letter that means nothing.
    pub fn argument(&self) -> Option<Argument> {
        match self.letter {
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if self.length.iter().any(|&letter| letter != b'h') => {
                Some(Argument::Long)
            }
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'c' => Some(Argument::Word),
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => Some(Argument::Double),
            b'p' => Some(Argument::Pointer),
            b's' => Some(Argument::Text),
            _ => None,
        }
    }
}

pub fn pieces(mut rest: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let start = rest;
        if !skip(&mut rest, b'%') {
            return (!rest.is_empty()).then(|| Piece::Literal(take_while(&mut rest, |byte| byte != b'%')));
        }
        let flags = take_while(&mut rest, |byte| b"-+ #0".contains(&byte));
        let width = amount(&mut rest).unwrap_or(Amount::Absent);
        let precision = if skip(&mut rest, b'.') {
            amount(&mut rest).unwrap_or(Amount::Given(0))
        } else {
            Amount::Absent
        };
        let length = take_while(&mut rest, |byte| b"hlzjtL".contains(&byte));
        let letter = rest.split_off_first().map_or(0, |&letter| letter);
        let source = &start[..start.len() - rest.len()];
        Some(Piece::Conversion(Conversion { source, flags, width, precision, length, letter }))
    })
}

fn amount(rest: &mut &[u8]) -> Option<Amount> {
    if skip(rest, b'*') {
        return Some(Amount::Star);
    }
    let digits = take_while(rest, |byte| byte.is_ascii_digit()).iter().map(|digit| u32::from(digit - b'0'));
    digits.reduce(|number, digit| number.wrapping_mul(10).wrapping_add(digit)).map(Amount::Given)
}

fn skip(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte]).map(|after| *rest = after).is_some()
}

fn take_while<'a>(rest: &mut &'a [u8], test: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, after) = rest.split_at(rest.iter().take_while(|&&byte| test(byte)).count());
    *rest = after;
    taken
}
