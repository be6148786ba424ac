//! Clang's offload bundles, which hold one code object for each chip. The bytes are untrusted.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

const PLAIN: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED: &[u8] = b"CCOB";

const ZSTD: usize = 1;
const MOST_BYTES: usize = 4 << 30;
const MOST_ENTRIES: usize = 1024;

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    Unreadable(&'static str),
    /// It holds code only for these processors.
    NoMatch(Vec<String>),
}

/// A little-endian number.
fn field<'a>(prefix: &impl Fn(usize) -> &'a [u8], offset: usize, size: usize) -> Option<usize> {
    let bytes = prefix(offset.checked_add(size)?).get(offset..offset + size)?;
    Some(bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

struct CompressedHeader {
    method: usize,
    payload: Range<usize>,
    full_size: usize,
}

impl CompressedHeader {
    /// Version 1 does not state its own size, and ROCm never wrote it.
    fn read<'a>(prefix: &impl Fn(usize) -> &'a [u8]) -> Option<Self> {
        let width = match field(prefix, 4, 2)? {
            2 => 4,
            3 => 8,
            _ => return None,
        };
        // A hash follows the two sizes.
        let payload = 16 + 2 * width..field(prefix, 8, width)?;
        Some(Self { method: field(prefix, 6, 2)?, payload, full_size: field(prefix, 8 + width, width)? })
    }
}

/// Where each entry's name and contents lie.
fn entries<'a>(prefix: &impl Fn(usize) -> &'a [u8]) -> Option<Vec<[Range<usize>; 2]>> {
    let count = field(prefix, PLAIN.len(), 8).filter(|&count| count <= MOST_ENTRIES)?;
    let mut next = PLAIN.len() + 8;
    let mut entry = || {
        let [start, size, name_size] = [0, 8, 16].map(|offset| field(prefix, next + offset, 8));
        let name = next + 24..(next + 24).checked_add(name_size?).filter(|&end| end <= MOST_BYTES)?;
        next = name.end;
        Some([name, start?..start?.checked_add(size?)?])
    };
    (0..count).map(|_| entry()).collect()
}

/// Whether it starts as a bundle does. No byte is asked for after the first that rules that out.
pub fn is_bundle(byte_at: impl Fn(usize) -> Option<u8>) -> bool {
    let starts_with = |magic: &[u8]| (0..).zip(magic).all(|(index, &byte)| byte_at(index) == Some(byte));
    [PLAIN, COMPRESSED].into_iter().any(starts_with)
}

/// The size of a bundle that is known only by its address. `prefix` gives that many bytes from there.
pub fn size<'a>(prefix: impl Fn(usize) -> &'a [u8]) -> Option<usize> {
    if prefix(COMPRESSED.len()) == COMPRESSED {
        return Some(CompressedHeader::read(&prefix)?.payload.end);
    }
    entries(&prefix)?.into_iter().flatten().map(|range| range.end).max()
}

/// The code object for the first of `processors` that a bundle has one for.
pub fn choose(bundle: &[u8], processors: &[&str]) -> Result<Vec<u8>, Error> {
    let plain = decompressed(bundle).map_err(Error::Unreadable)?;
    let entries = code_objects(&plain).ok_or(Error::Unreadable("its offload bundle is damaged"))?;
    let chosen = processors.iter().find_map(|wanted| entries.iter().find(|(chip, _)| chip == wanted));
    let held = || Error::NoMatch(entries.iter().map(|&(chip, _)| chip.into()).collect());
    chosen.map(|(_, code)| code.to_vec()).ok_or_else(held)
}

/// Anything that is not compressed comes back as it is.
fn decompressed(bytes: &[u8]) -> Result<Cow<'_, [u8]>, &'static str> {
    const DAMAGED: &str = "its compressed offload bundle is damaged, or of an unknown version";
    if !bytes.starts_with(COMPRESSED) {
        return Ok(bytes.into());
    }
    let CompressedHeader { method, payload, full_size } =
        CompressedHeader::read(&|_| bytes).ok_or(DAMAGED)?;
    if method != ZSTD {
        return Err("its offload bundle is not compressed with zstd; build it without --offload-compress");
    }
    if full_size > MOST_BYTES {
        return Err("its offload bundle is larger than the limit of 4 GiB");
    }
    let decoder = ruzstd::decoding::StreamingDecoder::new(bytes.get(payload).ok_or(DAMAGED)?);
    let mut plain = Vec::new();
    let read = decoder.map_err(|_| DAMAGED)?.take(full_size as u64 + 1).read_to_end(&mut plain);
    if read.is_ok_and(|size| size == full_size) { Ok(plain.into()) } else { Err(DAMAGED) }
}

/// Each GPU's entry, under the name of its chip.
fn code_objects(bundle: &[u8]) -> Option<Vec<(&str, &[u8])>> {
    let mut found = Vec::new();
    for [name, contents] in entries(&|_| bundle).filter(|_| bundle.starts_with(PLAIN))? {
        // As in `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
        if let Some((_, target)) = str::from_utf8(bundle.get(name)?).ok()?.split_once("-amdhsa-") {
            let chip =
                target.split_once('-').map_or(target, |(_environment, chip)| chip).split(':').next()?;
            found.push((chip, bundle.get(contents)?));
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundle() -> Vec<u8> {
        let names = ["host-x86_64-unknown-linux--", "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"];
        let mut bytes = [PLAIN, &2_u64.to_le_bytes()].concat();
        for (name, size) in names.into_iter().zip([0, 4]) {
            bytes.extend([200, size, name.len() as u64].into_iter().flat_map(u64::to_le_bytes));
            bytes.extend(name.bytes());
        }
        bytes.resize(200, 0);
        [&bytes[..], b"code"].concat()
    }

    #[test]
    fn a_bundle_gives_its_size_and_its_chips() {
        let bytes = bundle();
        assert_eq!(size(|length| &bytes[..length]), Some(204));
        assert_eq!(code_objects(&bytes).unwrap(), [("gfx90a", &b"code"[..])]);
        assert_eq!(choose(&bytes, &["gfx1100", "gfx90a"]).unwrap(), b"code");
        assert_eq!(choose(&bytes, &["gfx90"]), Err(Error::NoMatch(vec!["gfx90a".into()])));
    }

    #[test]
    fn damage_anywhere_causes_no_panic_and_a_cut_is_found() {
        let whole = bundle();
        for index in 0..whole.len() {
            assert_eq!(code_objects(&whole[..index]), None);
            let mut bytes = whole.clone();
            bytes[index..].iter_mut().take(8).for_each(|byte| *byte = 0xff);
            code_objects(&bytes);
            assert!(decompressed(&[b"CCOB\x03\0\x01\0", &bytes[index..]].concat()).is_err());
        }
    }
}
