//! A line on the terminal for as long as slow work lasts.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// Short enough that the line does not wrap, or it could not be erased.
const LONGEST_TITLE: usize = 60;
const ERASE_LINE: &str = "\r\x1b[K";

/// Shows nothing if the work takes less than a second, or if standard error is not a terminal.
pub fn while_doing<T>(title: &str, work: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() {
        return work();
    }
    let title: String = title.chars().filter(|c| !c.is_control()).take(LONGEST_TITLE).collect();
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut seconds = 0;
            while ended.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                seconds += 1;
                let _ = write!(stderr(), "{ERASE_LINE}redden: {title} ({seconds} s)");
            }
            if seconds > 0 {
                let _ = write!(stderr(), "{ERASE_LINE}");
            }
        });
        let _running = running;
        work()
    })
}
