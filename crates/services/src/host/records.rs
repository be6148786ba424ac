//! Turns the log's records into the text that NVIDIA's driver would print.

use std::io::Write;

use crate::log;

use super::items::Items;
use super::printf;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Printed {
    /// For standard output.
    pub text: Vec<u8>,
    /// For standard error: a line for each thread whose assertion failed.
    pub assertions: Vec<u8>,
    /// The log was full, and later records are lost.
    pub is_incomplete: bool,
}

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

impl Printed {
    pub fn write_out(&self) {
        if !self.text.is_empty() {
            // Through the C library's buffer, to keep its place among the program's own lines.
            // SAFETY: the text is valid for its length, and `stdout` is the C library's stream.
            unsafe { libc::fwrite(self.text.as_ptr().cast(), 1, self.text.len(), stdout) };
        }
        let _ = std::io::stderr().write_all(&self.assertions);
    }

    /// Takes a message of ROCm's printf, which is a record's items after a word that names the stream. Only
    /// `assert` writes to standard error. Gives the length of the text.
    pub fn add_message(&mut self, message: &[u8]) -> usize {
        let mut items = Items(message);
        let out = if items.number() == Some(1) { &mut self.assertions } else { &mut self.text };
        let before = out.len();
        printf::format(out, items);
        out.len() - before
    }

    pub fn add_record(&mut self, kind: u32, items: &[u8]) {
        match kind {
            log::PRINTF => printf::format(&mut self.text, Items(items)),
            log::ASSERT => assertion(&mut self.assertions, Items(items)),
            _ => None,
        };
    }
}

fn assertion(out: &mut Vec<u8>, mut items: Items) -> Option<()> {
    let line = items.number()?;
    let mut triple = || Some(format!("[{},{},{}]", items.number()?, items.number()?, items.number()?));
    let (block, thread) = (triple()?, triple()?);
    let (condition, file, function) = (items.text()?, items.text()?, items.text()?);
    out.extend(file.to_bytes());
    write!(out, ":{line}: ").ok()?;
    if !function.is_empty() {
        out.extend([function.to_bytes(), b": "].concat());
    }
    write!(out, "block: {block}, thread: {thread} Assertion `").ok()?;
    out.extend([condition.to_bytes(), b"` failed.\n"].concat());
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(format: &str, numbers: &[u64]) -> String {
        let (mut items, mut printed) = (format.as_bytes().to_vec(), Printed::default());
        items.resize((items.len() + 1).next_multiple_of(8), 0);
        items.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        printed.add_record(log::PRINTF, &items);
        String::from_utf8(printed.text).unwrap()
    }

    #[test]
    fn conversions_that_cuda_lacks_follow_c() {
        assert_eq!(text("%zu %hhd %.*f", &[1 << 40, 300, 2, 3.25_f64.to_bits()]), "1099511627776 44 3.25");
    }

    #[test]
    fn what_is_no_conversion_is_printed_as_written() {
        assert_eq!(text("%y %n %'d %5% %d %", &[4]), "%y %n %'d % 4 %");
    }

    #[test]
    fn a_wild_width_is_bounded() {
        assert_eq!(text("%*d", &[0x7fff_ffff, 1]).len(), printf::MOST_WIDTH as usize);
    }
}
