//! Changes to a text, gathered in any order and made at once.

use std::ops::Range;

#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    /// Of two replacements that start at one place, the first to be made wins.
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.0.push((range, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// A line feed in a replacement becomes the line end that `original` uses.
    pub fn apply(mut self, original: &[u8]) -> Vec<u8> {
        self.0.sort_by_key(|(range, _)| (range.start, !range.is_empty()));
        let line_end = line_end(original);
        let mut result = Vec::with_capacity(original.len() + 128);
        let mut done = 0;
        for (range, text) in self.0 {
            if range.start >= done {
                result.extend(&original[done..range.start]);
                result.extend(text.replace('\n', line_end).bytes());
                done = range.end;
            }
        }
        result.extend(&original[done..]);
        result
    }
}

fn line_end(text: &[u8]) -> &'static str {
    match memchr::memchr2(b'\r', b'\n', text).map(|at| &text[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}
