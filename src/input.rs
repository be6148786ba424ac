use std::fs::File;
use std::io::Read;
use std::path::Path;

use redden_sass::{InputKind, ReadOptions};

use crate::{Architecture, Error};

const GIB: u64 = 1 << 30;
const LARGEST_FILE: u64 = 4 * GIB;
/// A pipe or device does not say how long it is, so it can only be refused after this much has been read.
const LARGEST_STREAM: u64 = GIB / 2;

/// The device code of a cubin, fatbin, executable, library, object, archive or listing.
///
/// The kinds are told apart by content. In each constructor, `architecture` chooses among those that a fatbin holds,
/// and is assumed for a listing that names none.
#[derive(Debug)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) contents: redden_sass::Input,
}

impl Input {
    /// Reads a file of up to 4 GiB.
    pub fn open(path: impl AsRef<Path>, architecture: Option<Architecture>) -> Result<Self, Error> {
        Self::open_module(path.as_ref(), architecture, None)
    }

    /// The result may lack all modules but `module`, and then must be asked for no other.
    pub(crate) fn open_module(
        path: &Path,
        architecture: Option<Architecture>,
        module: Option<usize>,
    ) -> Result<Self, Error> {
        let name = path.display().to_string();
        let unreadable = |error| Error::new(&name, error);
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if !metadata.is_file() || metadata.len() == 0 {
            return Self::from_reader(&name, file, architecture);
        }
        if metadata.len() > LARGEST_FILE {
            return Err(Error::new(&name, "the file is larger than the limit of 4 GiB"));
        }
        // SAFETY: the mapping is only read, and only within this call. A library of a gigabyte is read in few places.
        let bytes = unsafe { memmap2::Mmap::map(&file) }.map_err(unreadable)?;
        Self::read(&name, &bytes, architecture, module)
    }

    /// Reads a stream of up to 512 MiB. `name` is for messages.
    pub fn from_reader(
        name: &str,
        reader: impl Read,
        architecture: Option<Architecture>,
    ) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        reader.take(LARGEST_STREAM + 1).read_to_end(&mut bytes).map_err(|error| Error::new(name, error))?;
        if bytes.len() as u64 > LARGEST_STREAM {
            return Err(Error::new(
                name,
                "the stream is larger than the limit of 512 MiB; save it to a file first",
            ));
        }
        Self::from_bytes(name, &bytes, architecture)
    }

    /// Reads bytes in memory. `name` is for messages.
    pub fn from_bytes(name: &str, bytes: &[u8], architecture: Option<Architecture>) -> Result<Self, Error> {
        Self::read(name, bytes, architecture, None)
    }

    fn read(
        name: &str,
        bytes: &[u8],
        architecture: Option<Architecture>,
        module: Option<usize>,
    ) -> Result<Self, Error> {
        let options = ReadOptions { arch: architecture.map(|architecture| architecture.0), module };
        let contents = redden_sass::read(name, bytes, &options).map_err(Error)?;
        Ok(Self { name: name.into(), contents })
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One of `cubin`, `fatbin`, `host binary`, `archive` and `listing`.
    pub fn kind(&self) -> &'static str {
        match self.contents.kind {
            InputKind::Cubin => "cubin",
            InputKind::Fatbin => "fatbin",
            InputKind::HostBinary => "host binary",
            InputKind::Archive => "archive",
            InputKind::Listing => "listing",
        }
    }

    /// All that the input holds, chosen or not: `sm_89` for machine code, `compute_90` for PTX.
    pub fn architectures(&self) -> &[String] {
        &self.contents.architectures
    }

    /// The assumptions that were made in reading it.
    pub fn notes(&self) -> &[String] {
        &self.contents.notes
    }
}
