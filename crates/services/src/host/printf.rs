//! Formats one `printf` record with the host's C library, one conversion at a time, as NVIDIA's driver does.

use std::ffi::{c_char, c_int};

use crate::format::{Amount, Argument, Conversion, Piece, pieces};

use super::items::Items;

/// Bounds a width or precision, which may be any number that a kernel happened to hold.
pub const MOST_WIDTH: c_int = 1 << 20;

/// Twice what CUDA's 32 arguments give at that width.
const MOST_RECORD_BYTES: usize = 64 << 20;

/// Stops with `None` where the record is damaged.
pub fn format(out: &mut Vec<u8>, mut items: Items) -> Option<()> {
    let end = out.len() + MOST_RECORD_BYTES;
    for piece in pieces(items.text()?.to_bytes()) {
        match piece {
            _ if out.len() > end => return None,
            Piece::Literal(text) => out.extend(text),
            Piece::Conversion(conversion) => convert(out, &conversion, &mut items)?,
        }
    }
    Some(())
}

fn convert(out: &mut Vec<u8>, conversion: &Conversion, items: &mut Items) -> Option<()> {
    let mut amount = |amount, absent| match amount {
        Amount::Absent => Some(absent),
        Amount::Given(number) => Some(number.min(MOST_WIDTH as u32) as c_int),
        Amount::Star => Some((items.number()? as c_int).clamp(-MOST_WIDTH, MOST_WIDTH)),
    };
    let (width, precision) = (amount(conversion.width, 0)?, amount(conversion.precision, -1)?);
    let Some(argument) = conversion.argument() else {
        out.extend(if conversion.letter == b'%' { b"%" } else { conversion.source });
        return Some(());
    };
    let length: &[u8] = match (argument, conversion.letter) {
        (Argument::Long, _) => b"ll",
        (Argument::Word, letter) if letter != b'c' => &conversion.length[..conversion.length.len().min(2)],
        _ => b"",
    };
    let format = [b"%", conversion.flags, b"*.*", length, &[conversion.letter, 0]].concat();
    let format = format.as_ptr().cast::<c_char>();
    let word = if argument == Argument::Text { items.text()?.as_ptr() as u64 } else { items.number()? };
    // SAFETY: the format holds one conversion, built above to take a width, a precision and the one value that
    // it is given. A text ends in a NUL. `append` gives a buffer of the stated size.
    append(out, |buffer, size| unsafe {
        match argument {
            Argument::Word => libc::snprintf(buffer, size, format, width, precision, word as c_int),
            Argument::Double => libc::snprintf(buffer, size, format, width, precision, f64::from_bits(word)),
            Argument::Long | Argument::Pointer | Argument::Text => {
                libc::snprintf(buffer, size, format, width, precision, word)
            }
        }
    })
}

fn append(out: &mut Vec<u8>, print: impl Fn(*mut c_char, usize) -> c_int) -> Option<()> {
    let (start, length) = (out.len(), usize::try_from(print(std::ptr::null_mut(), 0)).ok()?);
    out.resize(start + length + 1, 0);
    print(out[start..].as_mut_ptr().cast(), length + 1);
    out.pop().map(drop)
}
