//! The log of `redden run --trace`: a line for each call, launch, failure and message.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use redden_abi::{CType, Shape};

static FILE: LazyLock<Option<PathBuf>> = LazyLock::new(|| redden_cache::path_variable("REDDEN_TRACE"));

pub fn is_on() -> bool {
    FILE.is_some()
}

/// The file is opened for each line, because a program may close descriptors that it does not know of, and use their numbers.
fn append(line: impl Display) {
    let Some(path) = &*FILE else { return };
    // SAFETY: it takes nothing.
    let line = format!("{} {} {line}\n", std::process::id(), unsafe { libc::gettid() });
    let file = std::fs::File::options().append(true).create(true).open(path);
    _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
}

/// Is written before the call runs, so that a crash leaves it as the last line.
pub fn call(name: &str, arguments: &[(&str, Option<u64>)]) {
    let shown = arguments.iter().map(|(name, word)| match (name.trim_start_matches('_'), word) {
        (name, Some(word @ ..0x10000)) => format!("{name}={word}"),
        (name, Some(word)) => format!("{name}={word:#x}"),
        (name, None) => format!("{name}=..."),
    });
    append(format_args!("{name}({})", shown.collect::<Vec<_>>().join(", ")));
}

/// Something that came of the thread's last call.
pub fn note(what: impl Display) {
    append(format_args!("  {what}"));
}

/// The bits of an argument, unless it is a structure.
pub fn word<T: CType>(argument: &T) -> Option<u64> {
    (!matches!(T::SHAPE, Shape::Structure(_)) && size_of::<T>() <= 8).then(|| {
        let mut bytes = [0; 8];
        // SAFETY: a number or a pointer has no padding, and it fits.
        unsafe {
            std::ptr::copy_nonoverlapping(
                std::ptr::from_ref(argument).cast(),
                bytes.as_mut_ptr(),
                size_of::<T>(),
            )
        };
        u64::from_le_bytes(bytes)
    })
}
