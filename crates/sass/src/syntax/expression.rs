//! Sums of symbols and numbers, as in `(kernel + .L_x_0@srel)` and `(.L_2 - table)`.

use super::parse_integer;

const MAX_TERMS: usize = 16;
/// `fun@unified(f)` is the address of `f`, in a form that the linker turns into the plain one.
const UNIFIED: &str = "fun@unified";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expression<'a> {
    pub terms: Vec<Term<'a>>,
    pub constant: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term<'a> {
    pub name: &'a str,
    pub negative: bool,
    /// `@srel`: the symbol's offset in its section, not its address.
    pub relative: bool,
}

impl<'a> Expression<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let malformed = || format!("malformed expression `{}`", text.chars().take(80).collect::<String>());
        let mut expression = Self::default();
        // Whether each open parenthesis stands under a minus sign.
        let mut open = vec![false];
        let mut minus = false;
        let mut rest = text.trim_ascii();
        while let Some(&first) = rest.as_bytes().first() {
            let negative = minus ^ *open.last().ok_or_else(malformed)?;
            let mut length = 1;
            match first {
                b'+' => {}
                b'-' => minus = !minus,
                b'(' => {
                    open.push(negative);
                    minus = false;
                }
                b')' => drop(open.pop()),
                _ => {
                    length = rest.bytes().position(|c| b"+-() ".contains(&c)).unwrap_or(rest.len());
                    expression.add(&rest[..length], negative).ok_or_else(malformed)?;
                    minus = false;
                }
            }
            if open.len() > MAX_TERMS || expression.terms.len() > MAX_TERMS {
                return Err(malformed());
            }
            rest = rest[length..].trim_ascii_start();
        }
        if open.len() == 1 { Ok(expression) } else { Err(malformed()) }
    }

    fn add(&mut self, word: &'a str, negative: bool) -> Option<()> {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            let value = parse_integer(word)?;
            self.constant = self.constant.wrapping_add(if negative { value.wrapping_neg() } else { value });
        } else if word != UNIFIED {
            let name = word.strip_suffix("@srel").unwrap_or(word);
            self.terms.push(Term { name, negative, relative: name.len() < word.len() });
        }
        Some(())
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Splits it into at most one symbol and an addend, given the section offset of each label.
    pub fn symbol_and_addend(
        &self,
        offset_of: impl Fn(&str) -> Option<i64>,
    ) -> Result<(Option<&'a str>, i64), String> {
        // A difference of two places in one section is a number.
        let is_difference = self.terms.iter().any(|term| term.negative);
        let (mut symbol, mut addend) = (None, self.constant);
        for term in &self.terms {
            if term.relative || is_difference {
                let offset = offset_of(term.name).ok_or_else(|| format!("undefined label {}", term.name))?;
                addend =
                    if term.negative { addend.wrapping_sub(offset) } else { addend.wrapping_add(offset) };
            } else if symbol.replace(term.name).is_some() {
                return Err(format!("cannot add the address of {} to another", term.name));
            }
        }
        Ok((symbol, addend))
    }
}
