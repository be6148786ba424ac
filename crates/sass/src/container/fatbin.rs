//! Fatbins: a header, then an entry for each architecture's cubin or PTX, perhaps compressed.

use super::field;
use std::{fmt, io::Read};

pub const MAGIC: [u8; 4] = 0xba55_ed50_u32.to_le_bytes();
pub const HEADER_BYTES: usize = 16;
const ENTRY_HEADER_BYTES: u64 = 64;

const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
/// The `a` of sm_90a and the `f` of sm_100f.
const SPECIFIC: u64 = 0x10_0000 | 0x20_0000;

const MAX_CUBIN_BYTES: u64 = 1 << 30;
/// No LZ4 block grows by more than this factor.
const MAX_LZ4_RATIO: u64 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Ptx,
    Cubin,
    /// Link-time IR and the like.
    Other,
}

pub struct Entry<'a> {
    pub kind: Kind,
    pub architecture: u32,
    pub specific: bool,
    flags: u64,
    payload: &'a [u8],
    compressed_size: u64,
    full_size: u64,
}

/// The length of the fatbin that starts with `header`.
pub fn size(header: &[u8]) -> Option<usize> {
    let header_bytes = field(header, 6, 2).filter(|&bytes| bytes >= HEADER_BYTES as u64)?;
    usize::try_from(field(header, 8, 8)?.checked_add(header_bytes)?).ok()
}

/// The entries of each fatbin in a file or section, where zeros may pad between them.
pub fn parse_all(bytes: &[u8]) -> Result<Vec<Vec<Entry<'_>>>, String> {
    let mut fatbins = Vec::new();
    let mut start = 0;
    while let Some(padding) = bytes[start..].iter().position(|&byte| byte != 0) {
        start += padding;
        let rest = &bytes[start..];
        if !rest.starts_with(&MAGIC) {
            return Err(format!("has a corrupt fatbin: there is no header at byte {start:#x}"));
        }
        let whole = size(rest).and_then(|size| rest.get(..size));
        let whole =
            whole.ok_or_else(|| format!("is cut: the fatbin at byte {start:#x} runs past the end"))?;
        let mut offset = field(whole, 6, 2).unwrap_or_default() as usize;
        let mut entries = Vec::new();
        while offset < whole.len() {
            let (entry, length) = entry(&whole[offset..])
                .ok_or_else(|| format!("has a corrupt fatbin entry at byte {:#x}", start + offset))?;
            entries.push(entry);
            offset += length;
        }
        fatbins.push(entries);
        start += whole.len();
    }
    Ok(fatbins)
}

fn entry(bytes: &[u8]) -> Option<(Entry<'_>, usize)> {
    let start = field(bytes, 4, 4).filter(|&start| start >= ENTRY_HEADER_BYTES)? as usize;
    let end = start.checked_add(usize::try_from(field(bytes, 8, 8)?).ok()?)?;
    let flags = field(bytes, 40, 8)?;
    let entry = Entry {
        kind: match field(bytes, 0, 2)? {
            1 => Kind::Ptx,
            2 => Kind::Cubin,
            _ => Kind::Other,
        },
        architecture: field(bytes, 28, 4)? as u32,
        specific: flags & SPECIFIC != 0,
        flags,
        payload: bytes.get(start..end)?,
        compressed_size: field(bytes, 16, 4)?,
        full_size: field(bytes, 56, 8)?,
    };
    Some((entry, end))
}

/// Why a fatbin with these entries, none of them a cubin, is of no use.
pub fn without_machine_code(entries: &[Entry]) -> String {
    let what = if entries.iter().all(|entry| entry.kind == Kind::Ptx) { "PTX" } else { "intermediate code" };
    let names: Vec<_> = entries.iter().map(Entry::to_string).collect();
    format!(
        "holds only {what} ({}), and redden reads machine code; build it with -gencode arch=compute_89,code=sm_89",
        names.join(", ")
    )
}

impl Entry<'_> {
    pub fn contents(&self) -> Result<Vec<u8>, String> {
        if self.flags & (LZ4 | ZSTD) == 0 {
            return Ok(self.payload.to_vec());
        }
        if self.full_size > MAX_CUBIN_BYTES {
            return Err(format!("has code for {self} that is larger than the limit of 1 GiB"));
        }
        self.decompress()
            .filter(|contents| contents.len() as u64 == self.full_size)
            .ok_or_else(|| format!("has compressed code for {self} that is corrupt"))
    }

    /// That of its contents.
    pub fn size(&self) -> u64 {
        if self.flags & (LZ4 | ZSTD) == 0 { self.payload.len() as u64 } else { self.full_size }
    }

    fn decompress(&self) -> Option<Vec<u8>> {
        let compressed = self.payload.get(..self.compressed_size as usize)?;
        if self.flags & LZ4 != 0 {
            let plausible = self.full_size <= self.compressed_size * MAX_LZ4_RATIO;
            return plausible.then(|| lz4_flex::decompress(compressed, self.full_size as usize).ok())?;
        }
        let mut contents = Vec::new();
        let decoder = ruzstd::decoding::StreamingDecoder::new(compressed).ok()?;
        decoder.take(self.full_size + 1).read_to_end(&mut contents).ok()?;
        Some(contents)
    }
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.kind {
            Kind::Ptx => "compute",
            Kind::Cubin => "sm",
            Kind::Other => "lto",
        };
        write!(f, "{prefix}_{}", self.architecture)
    }
}
