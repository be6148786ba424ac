//! A tool that stays running, and answers one request after another.
//!
//! Its standard input is a socket, and each message on that is a length of eight bytes and then the contents. The tool
//! must leave the process that was started at once, so that the program never has to wait for it as a child, and must end
//! when the socket does.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::{fs::MetadataExt, net::UnixStream, process::CommandExt};
use std::process::{Command, Stdio};
use std::time::Duration;

pub struct Server {
    socket: Guarded,
    complaints: Guarded,
    /// A process that was forked from this one must not use it.
    owner: u32,
}

/// A descriptor that the program may close, and whose number it may then be given for a file of its own.
struct Guarded {
    file: ManuallyDrop<File>,
    identity: (u64, u64),
}

impl Guarded {
    fn new(file: File) -> io::Result<Self> {
        Ok(Self { identity: identity(&file)?, file: ManuallyDrop::new(file) })
    }

    fn get(&self) -> io::Result<&File> {
        match identity(&self.file)? == self.identity {
            true => Ok(&self.file),
            false => Err(io::ErrorKind::NotConnected.into()),
        }
    }
}

fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

impl Drop for Guarded {
    fn drop(&mut self) {
        if self.get().is_ok() {
            // SAFETY: nothing uses it after this.
            unsafe { ManuallyDrop::drop(&mut self.file) };
        }
    }
}

impl Server {
    pub fn start(mut tool: Command) -> io::Result<Self> {
        let ((ours, theirs), complaints) = (UnixStream::pair()?, crate::memory_file(&[])?);
        // The copies are numbered 3 or more, as in `memory_file`.
        let [ours, theirs] = [ours, theirs].map(|socket| socket.try_clone().map(OwnedFd::from));
        tool.stdin(theirs?).stdout(Stdio::null()).stderr(complaints.try_clone()?);
        // If the program has reaped it this fails, but no sooner than it ends.
        _ = tool.process_group(0).env_remove("LD_PRELOAD").spawn()?.wait();
        let (socket, complaints) = (Guarded::new(ours?.into())?, Guarded::new(complaints)?);
        Ok(Self { socket, complaints, owner: std::process::id() })
    }

    /// `seconds` bounds the wait, unless it is 0; past that the error is [`io::ErrorKind::TimedOut`]. After any error
    /// the server is of no more use.
    pub fn ask(&mut self, request: &[&[u8]], seconds: u64) -> io::Result<Vec<u8>> {
        if self.owner != std::process::id() {
            return Err(io::ErrorKind::NotConnected.into());
        }
        let mut socket = UnixStream::from(OwnedFd::from(self.socket.get()?.try_clone()?));
        socket.set_read_timeout((seconds > 0).then(|| Duration::from_secs(seconds)))?;
        let length = request.iter().map(|part| part.len() as u64).sum::<u64>().to_le_bytes();
        [&length[..]].iter().chain(request).try_for_each(|part| send(&socket, part))?;

        let mut length = [0; 8];
        socket.read_exact(&mut length).map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => io::ErrorKind::TimedOut.into(),
            _ => error,
        })?;
        let (length, mut answer) = (u64::from_le_bytes(length), Vec::new());
        let is_whole = socket.take(length).read_to_end(&mut answer)? as u64 == length;
        if is_whole { Ok(answer) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// What it has written to its standard error.
    pub fn complaints(&self) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (self.complaints.get()?, Vec::new());
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    }
}

/// A plain write would raise SIGPIPE in the program if the tool had ended.
fn send(socket: &UnixStream, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and the length are a slice's.
        let sent =
            unsafe { libc::send(socket.as_raw_fd(), bytes.as_ptr().cast(), bytes.len(), libc::MSG_NOSIGNAL) };
        match usize::try_from(sent).map_err(|_| io::Error::last_os_error()) {
            Ok(sent) => bytes = &bytes[sent..],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
