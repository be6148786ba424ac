//! C++ as tokens with their brackets matched. Nothing is preprocessed, so every branch is there.
//!
//! A directive counts as a pair of brackets, from its `#` to the end of its line. Each branch of an `#if` starts
//! inside the brackets that were open at the `#if`, since branches often open the same block in different ways.

mod conditions;
mod declarations;
mod lexer;

use std::ops::Range;

use logos::Logos;

pub use conditions::{Reach, reach};
pub use declarations::Scope;
pub use lexer::Kind;

pub const MAX_BYTES: usize = 64 << 20;
pub const MAX_NESTING: u16 = 512;

#[derive(Clone, Copy)]
struct Token {
    kind: Kind,
    in_directive: bool,
    depth: u16,
    start: u32,
    end: u32,
    /// The bracket that it is inside, or the first edge.
    parent: u32,
    /// For a bracket, the other of its pair. Otherwise, or if there is none, the token itself.
    partner: u32,
}

pub struct Syntax {
    text: String,
    tokens: Vec<Token>,
}

/// The offset of a bracket beyond [`MAX_NESTING`].
pub struct TooDeep(pub usize);

impl Syntax {
    /// `text` is at most [`MAX_BYTES`] long.
    pub fn parse(text: &[u8]) -> Result<Self, TooDeep> {
        let text = crate::encoding::ascii(text);
        let mut builder = Builder { tokens: Vec::with_capacity(text.len() / 6), ..Builder::default() };
        builder.push(Kind::Edge, 0..0);
        let mut at_line_start = true;
        for (kind, span) in Kind::lexer(&text).spanned() {
            let kind = kind.unwrap_or(Kind::Punctuation);
            match kind {
                Kind::LineEnd => builder.end_directive(span.start, &text),
                Kind::Punctuation if at_line_start && &text[span.clone()] == "#" => {
                    builder.begin_directive(span)
                }
                Kind::Open => builder.open(span)?,
                Kind::Close => builder.close(span, &text),
                _ => drop(builder.push(kind, span)),
            }
            at_line_start = kind == Kind::LineEnd;
        }
        builder.end_directive(text.len(), &text);
        builder.open = 0;
        builder.push(Kind::Edge, text.len()..text.len());
        Ok(Self { tokens: builder.tokens, text })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn first(&self) -> At<'_> {
        At { syntax: self, index: 1 }
    }

    pub fn all(&self) -> impl Iterator<Item = At<'_>> {
        (1..self.tokens.len() - 1).map(|index| At { syntax: self, index })
    }

    pub fn directives(&self) -> impl Iterator<Item = At<'_>> {
        self.all().filter(|token| token.kind() == Kind::Directive)
    }
}

#[derive(Default)]
struct Builder {
    tokens: Vec<Token>,
    open: u32,
    directive: Option<u32>,
    open_at_conditions: Vec<u32>,
}

impl Builder {
    fn push(&mut self, kind: Kind, span: Range<usize>) -> u32 {
        let index = self.tokens.len() as u32;
        self.tokens.push(Token {
            kind,
            in_directive: self.directive.is_some(),
            depth: self.tokens.get(self.open as usize).map_or(0, |open| open.depth + 1),
            start: span.start as u32,
            end: span.end as u32,
            parent: self.open,
            partner: index,
        });
        index
    }

    fn open(&mut self, span: Range<usize>) -> Result<(), TooDeep> {
        self.open = self.push(Kind::Open, span.clone());
        if self.tokens[self.open as usize].depth > MAX_NESTING { Err(TooDeep(span.start)) } else { Ok(()) }
    }

    fn close(&mut self, span: Range<usize>, text: &str) {
        let opener = self.tokens[self.open as usize];
        let pair = (&text[opener.start as usize..opener.end as usize], &text[span.clone()]);
        match pair {
            ("(", ")") | ("[", "]") | ("{", "}") => self.pair(self.open, Kind::Close, span),
            _ => drop(self.push(Kind::Close, span)),
        }
    }

    fn pair(&mut self, opener: u32, kind: Kind, span: Range<usize>) {
        self.open = self.tokens[opener as usize].parent;
        let closer = self.push(kind, span);
        self.tokens[opener as usize].partner = closer;
        self.tokens[closer as usize].partner = opener;
    }

    fn begin_directive(&mut self, span: Range<usize>) {
        self.directive = Some(self.tokens.len() as u32);
        self.open = self.push(Kind::Directive, span);
    }

    fn end_directive(&mut self, at: usize, text: &str) {
        let Some(hash) = self.directive else { return };
        self.pair(hash, Kind::LineEnd, at..at);
        self.directive = None;
        let name = self.tokens[hash as usize + 1];
        match &text[name.start as usize..name.end as usize] {
            "if" | "ifdef" | "ifndef" => self.open_at_conditions.push(self.open),
            "else" | "elif" | "elifdef" | "elifndef" => {
                self.open = self.open_at_conditions.last().copied().unwrap_or(self.open);
            }
            "endif" => drop(self.open_at_conditions.pop()),
            _ => {}
        }
    }
}

/// A token in its place. Stepping off either end stays at an edge, whose text is empty.
#[derive(Clone, Copy)]
pub struct At<'a> {
    syntax: &'a Syntax,
    pub index: usize,
}

/// The tokens from `first` up to but not including `end`.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub first: At<'a>,
    pub end: At<'a>,
}

impl<'a> At<'a> {
    fn token(self) -> Token {
        self.syntax.tokens[self.index]
    }

    fn go(self, index: usize) -> Self {
        Self { index: index.min(self.syntax.tokens.len() - 1), ..self }
    }

    pub fn kind(self) -> Kind {
        self.token().kind
    }

    pub fn span(self) -> Range<usize> {
        self.token().start as usize..self.token().end as usize
    }

    pub fn text(self) -> &'a str {
        &self.syntax.text[self.span()]
    }

    /// Inlined, the comparison with a literal is a few instructions.
    #[inline(always)]
    pub fn is(self, text: &str) -> bool {
        let span = self.span();
        span.len() == text.len() && self.syntax.text.as_bytes()[span] == *text.as_bytes()
    }

    #[inline(always)]
    pub fn is_any(self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn is_name(self) -> bool {
        self.kind() == Kind::Identifier
    }

    pub fn next(self) -> Self {
        self.go(self.index + 1)
    }

    pub fn previous(self) -> Self {
        self.go(self.index.saturating_sub(1))
    }

    pub fn parent(self) -> Self {
        self.go(self.token().parent as usize)
    }

    pub fn partner(self) -> Self {
        self.go(self.token().partner as usize)
    }

    /// The next token that is not inside this one.
    pub fn after(self) -> Self {
        self.go(self.index.max(self.partner().index) + 1)
    }

    /// The brackets around it, from the innermost.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.parent()), |open| Some(open.parent()))
            .take_while(|open| open.index != 0)
    }

    pub fn in_directive(self) -> bool {
        self.token().in_directive
    }

    /// The name of the directive that it is in, such as `define`.
    pub fn directive(self) -> Option<Self> {
        let mut around = self.in_directive().then(|| self.ancestors())?;
        around.find(|open| open.kind() == Kind::Directive).map(Self::next)
    }

    pub fn up_to(self, end: Self) -> Run<'a> {
        Run { first: self, end: self.go(end.index.max(self.index)) }
    }

    /// What is between this opening bracket and its partner.
    pub fn inside(self) -> Run<'a> {
        self.next().up_to(self.partner())
    }

    /// The arguments, if this name is followed by a pair of parentheses.
    pub fn arguments(self) -> Option<Vec<Run<'a>>> {
        let open = self.next();
        (open.is("(") && open.partner().index > open.index).then(|| open.inside().split(","))
    }

    /// The contents of an ordinary string literal, with its escapes as written.
    pub fn string(self) -> Option<&'a str> {
        self.text().strip_prefix('"')?.strip_suffix('"')
    }

    pub fn integer(self) -> Option<i64> {
        let digits = self.text().trim_end_matches(['u', 'U', 'l', 'L']);
        match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
            Some(hex) => i64::from_str_radix(hex, 16).ok(),
            None => digits.parse().ok(),
        }
    }
}

impl<'a> Run<'a> {
    pub fn len(self) -> usize {
        self.end.index - self.first.index
    }

    pub fn last(self) -> At<'a> {
        self.end.previous()
    }

    pub fn tokens(self) -> impl DoubleEndedIterator<Item = At<'a>> + Clone {
        (self.first.index..self.end.index).map(move |index| self.first.go(index))
    }

    /// Its tokens that are not inside one of its brackets.
    pub fn outer(self) -> impl Iterator<Item = At<'a>> {
        let tokens = std::iter::successors(Some(self.first), |token| Some(token.after()));
        tokens.take_while(move |token| token.index < self.end.index)
    }

    pub fn mentions(self, texts: &[&str]) -> bool {
        self.tokens().any(|token| token.is_any(texts))
    }

    pub fn contains(self, token: At) -> bool {
        (self.first.index..self.end.index).contains(&token.index)
    }

    /// Whether this piece of an argument list may hide commas, or have been cut at one that separates nothing.
    pub fn may_be_several(self) -> bool {
        self.outer().any(|token| {
            token.is_any(&["<", "__VA_ARGS__"])
                || token.is(".") && token.next().is(".")
                || token.kind() == Kind::Directive
        })
    }

    pub fn same_as(self, other: Self) -> bool {
        self.tokens().map(At::text).eq(other.tokens().map(At::text))
    }

    pub fn split(self, separator: &str) -> Vec<Self> {
        let (mut parts, mut first) = (Vec::new(), self.first);
        for end in
            self.outer().filter(|token| token.is(separator)).chain((self.len() > 0).then_some(self.end))
        {
            parts.push(first.up_to(end));
            first = end.next();
        }
        parts
    }
}
