//! The items of a record in the log.

/// The unread part of a record. A kernel can overwrite the log, so nothing here trusts it.
pub struct Items<'a>(pub &'a [u8]);

impl<'a> Items<'a> {
    pub fn number(&mut self) -> Option<u64> {
        let (number, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u64::from_le_bytes(*number))
    }

    pub fn text(&mut self) -> Option<&'a std::ffi::CStr> {
        let text = std::ffi::CStr::from_bytes_until_nul(self.0).ok()?;
        self.0 = self.0.get((text.count_bytes() + 1).next_multiple_of(8)..)?;
        Some(text)
    }
}
