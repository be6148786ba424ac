//! The process that stands between redden and a tool, or that clears up after redden.
//!
//! ```text
//! keeper run PARENT SECONDS BYTES TOOL ARGUMENT...   runs the tool, and appends its outcome to standard error
//! keeper sweep FOLDER                                removes the folder once standard input has ended
//! ```
//!
//! SECONDS bounds the tool's time and BYTES its memory, unless they are 0. The outcome is a NUL and then `status N`,
//! with what `waitpid` gave, or `errno N` if the tool did not start, or `late`.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::Duration;

const SIGKILL: i32 = 9;
const SIGTERM: i32 = 15;
const SIGALRM: i32 = 14;
const SIGCHLD: i32 = 17;
const PR_SET_PDEATHSIG: i32 = 1;
const RLIMIT_FSIZE: i32 = 1;
const RLIMIT_CORE: i32 = 4;
const RLIMIT_AS: i32 = 9;
/// Of a tool's memory, the share that one of its files may take.
const FILE_SHARE: u64 = 64;

unsafe extern "C" {
    safe fn kill(process: i32, signal: i32) -> i32;
    safe fn alarm(seconds: u32) -> u32;
    safe fn signal(signal: i32, handler: Option<extern "C" fn(i32)>) -> usize;
    safe fn setrlimit(resource: i32, limits: &[u64; 2]) -> i32;
    fn prctl(option: i32, ...) -> i32;
}

/// The tool leads a group of processes, so that those that it starts end with it.
static GROUP: AtomicI32 = AtomicI32::new(0);
static IS_STOPPED: AtomicBool = AtomicBool::new(false);

extern "C" fn stop(_: i32) {
    IS_STOPPED.store(true, SeqCst);
    if let group @ 1.. = GROUP.load(SeqCst) {
        kill(-group, SIGKILL);
    }
}

fn run(parent: u64, seconds: u64, bytes: u64, tool: &OsString, arguments: &[OsString]) -> String {
    signal(SIGCHLD, None);
    signal(SIGTERM, Some(stop));
    signal(SIGALRM, Some(stop));
    // SAFETY: this option takes one number.
    unsafe { prctl(PR_SET_PDEATHSIG, SIGTERM as u64) };
    alarm(seconds.try_into().unwrap_or(0));
    if bytes > 0 {
        // Each fails only where the limit is lower already.
        for (resource, limit) in [(RLIMIT_AS, bytes), (RLIMIT_FSIZE, bytes / FILE_SHARE), (RLIMIT_CORE, 0)] {
            setrlimit(resource, &[limit; 2]);
        }
    }
    let ended = Command::new(tool).args(arguments).process_group(0).spawn().and_then(|mut tool| {
        GROUP.store(tool.id() as i32, SeqCst);
        if IS_STOPPED.load(SeqCst) || u64::from(parent_id()) != parent {
            stop(SIGTERM);
        }
        tool.wait()
    });
    match ended {
        _ if IS_STOPPED.load(SeqCst) => "late".into(),
        Ok(status) => format!("status {}", status.into_raw()),
        Err(error) => format!("errno {}", error.raw_os_error().unwrap_or(0)),
    }
}

fn sweep(folder: &OsString) {
    _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
    // A tool that is being ended may still add a file.
    for _ in 0..10 {
        match std::fs::remove_dir_all(folder) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                std::thread::sleep(Duration::from_millis(20))
            }
            _ => break,
        }
    }
}

fn main() {
    let number = |word: &OsString| word.to_string_lossy().parse().unwrap_or(0);
    match &Vec::from_iter(std::env::args_os())[1..] {
        [action, parent, seconds, bytes, tool, arguments @ ..] if action == "run" => {
            eprint!("\0{}", run(number(parent), number(seconds), number(bytes), tool, arguments));
        }
        [action, folder] if action == "sweep" => sweep(folder),
        _ => std::process::exit(2),
    }
}
