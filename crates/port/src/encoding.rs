//! Rules read ASCII, and edits go to the original bytes. So any encoding that extends ASCII passes through.

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// What stands for each byte outside ASCII. It may be part of an identifier, as such bytes may.
const STAND_IN: u8 = b'$';

pub fn mark_length(text: &[u8]) -> usize {
    if text.starts_with(UTF8_MARK) { UTF8_MARK.len() } else { 0 }
}

/// An ASCII text with the same offsets.
pub fn ascii(text: &[u8]) -> String {
    let mut bytes: Vec<u8> = text.iter().map(|&byte| if byte.is_ascii() { byte } else { STAND_IN }).collect();
    bytes[..mark_length(text)].fill(b' ');
    String::from_utf8(bytes).unwrap_or_default()
}

/// UTF-16 with a byte-order mark, as Visual Studio saves it.
#[derive(Clone, Copy)]
pub struct Utf16 {
    big_endian: bool,
}

impl Utf16 {
    /// The text as UTF-8, if it is UTF-16.
    pub fn decode(text: &[u8]) -> Option<(Self, String)> {
        let (units, []) = text.as_chunks() else { return None };
        let big_endian =
            *units.first().filter(|mark| matches!(mark, [0xfe, 0xff] | [0xff, 0xfe]))? == [0xfe, 0xff];
        let unit = |&pair| if big_endian { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) };
        let decoded = char::decode_utf16(units.iter().map(unit)).collect::<Result<_, _>>().ok()?;
        Some((Self { big_endian }, decoded))
    }

    pub fn encode(self, text: &[u8]) -> Vec<u8> {
        let bytes = |unit: u16| if self.big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() };
        String::from_utf8_lossy(text).encode_utf16().flat_map(bytes).collect()
    }
}
