//! The worker's side of a `redden_process::Server`.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use crate::Result;

/// After so long without a request, its memory is worth more than a quick start.
const IDLE: Duration = Duration::from_secs(30);

unsafe extern "C" {
    fn fork() -> i32;
    fn close(descriptor: i32) -> i32;
    safe fn _exit(status: i32) -> !;
}

/// Goes on in a process that is not the program's child, and that holds none of the program's files open.
pub fn detach() -> Result<()> {
    // SAFETY: there is only one thread.
    match unsafe { fork() } {
        0 => {}
        1.. => _exit(0),
        _ => return Err(io::Error::last_os_error().into()),
    }
    let names = std::fs::read_dir("/proc/self/fd")?.flatten().map(|entry| entry.file_name());
    let descriptors = Vec::from_iter(names.filter_map(|name| name.to_str()?.parse::<i32>().ok()));
    for descriptor in descriptors.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process owns one yet.
        unsafe { close(descriptor) };
    }
    Ok(())
}

pub fn serve(mut answer: impl FnMut(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let ((sender, requests), incoming) = (channel(), socket.try_clone()?);
    // The end of the socket stops even a compilation that would never end.
    std::thread::spawn(move || {
        _ = receive(incoming, &sender);
        _exit(0)
    });
    while let Ok(request) = requests.recv_timeout(IDLE) {
        let answer = answer(&request)?;
        socket.write_all(&[&(answer.len() as u64).to_le_bytes()[..], &answer].concat())?;
    }
    Ok(())
}

fn receive(mut socket: UnixStream, requests: &Sender<Vec<u8>>) -> Result<()> {
    loop {
        let mut length = [0; 8];
        socket.read_exact(&mut length)?;
        let mut request = vec![0; usize::from_le_bytes(length)];
        socket.read_exact(&mut request)?;
        requests.send(request)?;
    }
}
