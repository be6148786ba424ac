//! Rules read ASCII, and edits go to the original bytes. So any encoding that extends ASCII passes through.

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// What stands for each byte outside ASCII. It may be part of an identifier, as such bytes may.
const STAND_IN: char = '$';

pub fn mark_length(text: &[u8]) -> usize {
    Encoding::for_bom(text).map_or(0, |(_, length)| length)
}

/// An ASCII text with the same offsets.
pub fn ascii(text: &[u8]) -> String {
    let (mark, rest) = text.split_at(mark_length(text));
    let letters = rest.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { STAND_IN });
    mark.iter().map(|_| ' ').chain(letters).collect()
}

/// UTF-16 with a byte-order mark, as Visual Studio saves it.
#[derive(Clone, Copy)]
pub struct Utf16 {
    big_endian: bool,
}

impl Utf16 {
    /// The text as UTF-8, if it is UTF-16.
    pub fn decode(text: &[u8]) -> Option<(Self, String)> {
        let (encoding, _) = Encoding::for_bom(text).filter(|&(encoding, _)| encoding != UTF_8)?;
        let decoded = encoding.decode_without_bom_handling_and_without_replacement(text)?;
        Some((Self { big_endian: encoding == UTF_16BE }, decoded.into()))
    }

    pub fn encode(self, text: &[u8]) -> Vec<u8> {
        let bytes = |unit: u16| if self.big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() };
        String::from_utf8_lossy(text).encode_utf16().flat_map(bytes).collect()
    }
}
