//! Cuts a listing into items. It goes by words, not lines, since datasets collapse whitespace.

use crate::syntax::parse_register;

#[derive(Debug, PartialEq)]
pub enum Item<'a> {
    /// `/*01a0*/`
    Address(u64),
    /// `/* 0x00000a00ff017624 */`
    Encoding(u64),
    /// `.size f,(.L_x_1 - f)`
    Directive { name: &'a str, argument: &'a str },
    /// `name:`, and whether it has its line to itself.
    Label { name: &'a str, alone: bool },
    /// Up to its semicolon, or `None` if it has none.
    Instruction(Option<&'a str>),
    /// cuobjdump's `Function : name`.
    Function(&'a str),
    /// cuobjdump's `code for sm_89`.
    CodeFor(u32),
    /// Any other word: a title, a prompt, a code fence.
    Prose(&'a str),
}

const DIRECTIVES: &[&str] = &[
    ".align",
    ".byte",
    ".dword",
    ".elftype",
    ".global",
    ".headerflags",
    ".local",
    ".map_symbolname",
    ".other",
    ".section",
    ".sectionentsize",
    ".sectionflags",
    ".sectioninfo",
    ".short",
    ".size",
    ".target",
    ".type",
    ".version",
    ".weak",
    ".word",
    ".zero",
];

pub struct Scanner<'a> {
    text: &'a str,
    rest: &'a str,
    /// Where the last item starts, and on which line.
    pub start: usize,
    pub line: u32,
}

/// The number in `sm_89`, `sm_90a` or `EF_CUDA_SM89`, after `prefix`.
pub fn architecture(text: &str, prefix: &str) -> Option<u32> {
    let (_, digits) = text.split_once(prefix)?;
    digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$".contains(c)
}

fn split_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()))
}

fn split_word(text: &str) -> (&str, &str) {
    split_while(text.trim_start(), |c| !c.is_whitespace())
}

/// Whether an opcode and an operand start here. Prose has capitals too, but no registers after them.
fn is_instruction(text: &str) -> bool {
    if let Some(guard) = text.strip_prefix('@') {
        return guard.trim_start_matches(['!', 'U']).starts_with('P');
    }
    let (opcode, rest) = split_while(text, is_name);
    let mnemonic = opcode.split('.').next().unwrap_or_default();
    if !mnemonic.starts_with(|c: char| c.is_ascii_uppercase()) || mnemonic.contains(char::is_lowercase) {
        return false;
    }
    let rest = rest.trim_start().trim_start_matches(['-', '!', '~', '|']);
    let (word, _) = split_while(rest, |c| c.is_ascii_alphanumeric());
    let numbered =
        |prefix| word.strip_prefix(prefix).is_some_and(|digits: &str| digits.parse::<u8>().is_ok());
    parse_register(word).is_some()
        || ["PR", "UPR", "Rpc"].contains(&word)
        || mnemonic.len() + 1 < opcode.len()
            && word.len() > 1
            && !(opcode.to_owned() + word).contains(char::is_lowercase)
        || ["R", "P", "B", "SB"].into_iter().any(numbered)
        || [";", "[", "`(", "(*", "0x", "desc[", "gdesc[", "tmem[", "c[", "{"]
            .iter()
            .any(|start| rest.starts_with(start))
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text, start: 0, line: 1 }
    }

    /// Passes over the rest of a section whose contents do not matter.
    pub fn skip_section(&mut self) {
        let is_next =
            |&(at, word): &(usize, &str)| self.rest[at + word.len()..].starts_with(char::is_whitespace);
        let next = self.rest.match_indices(".section").find(is_next);
        // The last section is followed by the undefined symbols.
        let end = next.map(|(at, _)| at).or_else(|| self.rest.find("SYMBOLS"));
        self.rest = &self.rest[end.unwrap_or(self.rest.len())..];
    }

    fn skip_line_comment(&mut self) {
        // A banner, `//---- .text.name ----`, shows its own end even when the line goes on.
        let (dashes, rest) = split_while(&self.rest[2..], |c| c == '-');
        let (closing, after) = split_word(split_word(rest).1);
        self.rest = match dashes.len() > 8 && closing.starts_with("--") {
            true => after,
            false => split_while(self.rest, |c| c != '\n' && c != '\r').1,
        };
    }

    fn block_comment(&mut self) -> Option<Item<'a>> {
        let Some((inside, rest)) = self.rest[2..].split_once("*/") else {
            self.rest = "";
            return Some(Item::Instruction(None));
        };
        self.rest = rest;
        match inside.trim().strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 16).map(Item::Encoding),
            None => u64::from_str_radix(inside, 16).ok().map(Item::Address),
        }
    }

    /// A directive's argument ends at white space, except within quotes or parentheses or beside a comma.
    fn argument(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (mut depth, mut quoted, mut in_gap) = (0usize, false, true);
        let mut end = text.len();
        for (at, c) in text.char_indices() {
            if c.is_whitespace() {
                let ends = match quoted || depth > 0 {
                    true => c == '\n',
                    false => !in_gap && !text[at..].trim_start().starts_with(','),
                };
                if ends {
                    end = at;
                    break;
                }
                in_gap |= !quoted && depth == 0;
                continue;
            }
            quoted ^= c == '"';
            depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            in_gap = c == ',';
        }
        self.rest = &text[end..];
        text[..end].trim_end()
    }

    fn item(&mut self) -> Item<'a> {
        let (name, after) = split_while(self.rest, is_name);
        if DIRECTIVES.contains(&name) {
            self.rest = after;
            let argument = self.argument();
            // Its second argument, the name that the symbol has in the cubin, follows with no comma.
            if name == ".map_symbolname" {
                self.argument();
            }
            return Item::Directive { name, argument };
        }
        if name == "Function"
            && let (":", rest) = split_word(after)
        {
            let name;
            (name, self.rest) = split_word(rest);
            return Item::Function(name);
        }
        if name == "code"
            && let ("for", rest) = split_word(after)
            && let (word, rest) = split_word(rest)
            && let Some(number) = architecture(word, "sm_")
        {
            self.rest = rest;
            return Item::CodeFor(number);
        }
        if let Some(rest) = after.strip_prefix(':').filter(|_| !name.is_empty()) {
            let is_blank = |c: char| c.is_whitespace() && c != '\n' || c == '\u{feff}';
            let before = self.text[..self.start].trim_end_matches(is_blank);
            let alone = (before.is_empty() || before.ends_with('\n'))
                && rest.trim_start_matches(is_blank).starts_with('\n');
            self.rest = rest;
            return Item::Label { name, alone };
        }
        if is_instruction(self.rest) {
            let split = self.rest.split_once(';');
            self.rest = split.map_or("", |(_, rest)| rest);
            return Item::Instruction(split.map(|(text, _)| text));
        }
        // Code may follow a fence with no space between.
        let (word, rest) = match self.rest.starts_with("```") {
            true => split_while(self.rest, |c| c == '`' || c.is_ascii_lowercase()),
            false => split_word(self.rest),
        };
        self.rest = rest;
        Item::Prose(word)
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            if self.rest.is_empty() {
                return None;
            }
            let start = self.text.len() - self.rest.len();
            let newlines =
                self.text.as_bytes()[self.start..start].iter().filter(|&&byte| byte == b'\n').count();
            (self.start, self.line) = (start, self.line.saturating_add(newlines as u32));
            if self.rest.starts_with("//") {
                self.skip_line_comment();
            } else if !self.rest.starts_with("/*") {
                return Some(self.item());
            } else if let Some(item) = self.block_comment() {
                return Some(item);
            }
        }
    }
}
