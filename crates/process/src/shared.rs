//! Files in memory that other processes of the same user can open, with no name that could be left behind.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;

pub fn create(size: u64) -> io::Result<File> {
    // SAFETY: the name is a C string.
    let number = unsafe { libc::memfd_create(c"redden".as_ptr(), libc::MFD_CLOEXEC) };
    if number < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new.
    let file = unsafe { File::from_raw_fd(number) };
    file.set_len(size).map(|()| file)
}

fn leads_to_one(link: &str) -> io::Result<bool> {
    Ok(std::fs::read_link(link)?.to_string_lossy().trim_start_matches('/').starts_with("memfd:redden"))
}

/// Whether [`create`] made a file, in whatever process.
pub fn is_one(file: &File) -> bool {
    leads_to_one(&format!("/proc/self/fd/{}", file.as_raw_fd())).unwrap_or(false)
}

/// Names such a file while its maker keeps it open, and one number that goes with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    process: u64,
    descriptor: u64,
    inode: u64,
    pub detail: u64,
}

impl Name {
    pub fn of(file: &File, detail: u64) -> io::Result<Self> {
        let (process, descriptor) = (std::process::id().into(), file.as_raw_fd() as u64);
        Ok(Self { process, descriptor, inode: file.metadata()?.ino(), detail })
    }

    /// `kind` keeps a name for one thing from being taken for another's.
    pub fn to_bytes(self, kind: [u8; 8]) -> [u8; 64] {
        let words =
            [u64::from_le_bytes(kind), self.process, self.descriptor, self.inode, self.detail, 0, 0, 0];
        std::array::from_fn(|index| words[index / 8].to_le_bytes()[index % 8])
    }

    pub fn from_bytes(bytes: &[u8; 64], kind: [u8; 8]) -> Option<Self> {
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        bytes.starts_with(&kind).then(|| Self {
            process: word(1),
            descriptor: word(2),
            inode: word(3),
            detail: word(4),
        })
    }

    pub fn is_own(self) -> bool {
        self.process == u64::from(std::process::id())
    }

    pub fn open(self) -> io::Result<File> {
        let path = format!("/proc/{}/fd/{}", self.process, self.descriptor);
        // By now the number may stand for any other file, which must not even be opened.
        let gone = || io::Error::new(io::ErrorKind::NotFound, "its maker has freed it");
        if !leads_to_one(&path)? {
            return Err(gone());
        }
        let file = File::options().read(true).write(true).open(path)?;
        if file.metadata()?.ino() == self.inode { Ok(file) } else { Err(gone()) }
    }
}
