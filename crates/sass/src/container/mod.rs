//! The binary files that hold device code, from the outside in: host binaries, fatbins, cubins.

pub mod cubin;
pub mod fatbin;
pub mod host;

use crate::InputKind;

const ELF_MAGIC: &[u8] = b"\x7fELF";
const ELF_HEADER_BYTES: usize = 64;
const MACHINE_CUDA: u64 = 190;
const MACHINE_AMDGPU: u64 = 224;

pub fn identify(bytes: &[u8]) -> Result<InputKind, &'static str> {
    if bytes.trim_ascii().is_empty() {
        Err("is empty")
    } else if bytes.starts_with(ELF_MAGIC) {
        match field(bytes, 18, 2) {
            Some(MACHINE_CUDA) => Ok(InputKind::Cubin),
            Some(MACHINE_AMDGPU) => Err("is already an AMD code object, not CUDA device code"),
            _ => Ok(InputKind::HostBinary),
        }
    } else if bytes.starts_with(&fatbin::MAGIC) {
        Ok(InputKind::Fatbin)
    } else if bytes.starts_with(b"!<arch>\n") || bytes.starts_with(b"!<thin>\n") {
        Ok(InputKind::Archive)
    } else if bytes.contains(&0) {
        Err("is not an ELF file, a fatbin, an archive or a text listing; a listing must be saved as UTF-8")
    } else {
        Ok(InputKind::Listing)
    }
}

/// The little-endian number of `size` bytes at `offset`.
pub fn field(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    let bytes = bytes.get(offset..offset.checked_add(size)?)?;
    Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// The length of a fatbin or cubin that is known only by its address. `prefix(n)` gives its first `n` bytes, and
/// is asked only for bytes that the headers read so far promise.
pub fn image_size<'a>(prefix: impl Fn(usize) -> &'a [u8]) -> Option<usize> {
    let magic = prefix(4);
    if magic == fatbin::MAGIC {
        return fatbin::size(prefix(fatbin::HEADER_BYTES));
    }
    if magic != ELF_MAGIC {
        return None;
    }
    let header = prefix(ELF_HEADER_BYTES);
    let table_end = |start, entry_size, count| {
        field(header, start, 8)?.checked_add(field(header, entry_size, 2)? * field(header, count, 2)?)
    };
    let (programs_end, sections_end) = (table_end(32, 54, 56)?, table_end(40, 58, 60)?);
    let sections = prefix(usize::try_from(sections_end).ok()?).get(field(header, 40, 8)? as usize..)?;
    let mut end = programs_end.max(sections_end);
    for section in sections.chunks_exact(64) {
        if cubin::occupies_file(field(section, 4, 4)? as u32) {
            end = end.max(field(section, 24, 8)?.checked_add(field(section, 32, 8)?)?);
        }
    }
    usize::try_from(end).ok()
}
