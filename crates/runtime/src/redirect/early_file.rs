//! Reading a file by bare system calls.
//!
//! [`redirect`](crate::redirect) runs before other libraries' constructors. One of those may be preloaded to
//! replace `open` or `read`, and would crash if it were called before it had set itself up.

use std::ffi::CString;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub struct EarlyFile(libc::c_long);

pub fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

impl EarlyFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (path, flags) = (CString::new(path.as_os_str().as_bytes())?, libc::O_RDONLY | libc::O_CLOEXEC);
        // SAFETY: the path is a C string.
        checked(unsafe { libc::syscall(libc::SYS_openat, libc::AT_FDCWD, path.as_ptr(), flags) }).map(Self)
    }
}

impl Read for EarlyFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the buffer is writable for its length.
        checked(unsafe { libc::syscall(libc::SYS_read, self.0, buffer.as_mut_ptr(), buffer.len()) })
            .map(|n| n as usize)
    }
}

impl Seek for EarlyFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (offset, whence) = match to {
            SeekFrom::Start(offset) => (offset as i64, libc::SEEK_SET),
            SeekFrom::End(offset) => (offset, libc::SEEK_END),
            SeekFrom::Current(offset) => (offset, libc::SEEK_CUR),
        };
        // SAFETY: it takes plain numbers.
        checked(unsafe { libc::syscall(libc::SYS_lseek, self.0, offset, whence) })
            .map(|position| position as u64)
    }
}

impl Drop for EarlyFile {
    fn drop(&mut self) {
        // SAFETY: the descriptor is this value's own.
        unsafe { libc::syscall(libc::SYS_close, self.0) };
    }
}
