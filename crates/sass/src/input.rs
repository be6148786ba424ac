//! Telling inputs apart by content.

use crate::{Arch, Error, Module};

#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// The architecture to take from a fatbin, or to assume for a listing that names none.
    pub arch: Option<Arch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    Cubin,
    Fatbin,
    /// An executable, shared library or object file.
    HostBinary,
    Archive,
    Listing,
}

/// The device code of a file.
#[derive(Debug)]
pub struct Input {
    pub kind: InputKind,
    /// The best machine code of each fatbin; never empty.
    pub modules: Vec<Module>,
    /// All that the file holds, taken or not: `sm_89`, `compute_90` (PTX).
    pub architectures: Vec<String>,
    /// Assumptions that the user should hear of.
    pub notes: Vec<String>,
}

/// Reads a cubin, fatbin, executable, library, object, archive or listing. `name` is for messages.
pub fn read(name: &str, _bytes: &[u8], _options: &ReadOptions) -> Result<Input, Error> {
    Err(Error::new(name, "this kind of input is not supported yet"))
}

/// The length of a fatbin or cubin that is known only by its address. `prefix(n)` gives its first `n` bytes, and
/// is asked only for bytes that the headers read so far promise.
pub fn image_size<'a>(_prefix: impl Fn(usize) -> &'a [u8]) -> Option<usize> {
    None
}
