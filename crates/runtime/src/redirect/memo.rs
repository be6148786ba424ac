//! What was found in stripped files, kept in the cache.
//!
//! It is read by bare system calls, and written at exit, when other libraries are ready.

use std::io::Read;
use std::sync::Mutex;

use redden_cache::{Cache, Key};
use redden_host::Memo;

use super::early_file::EarlyFile;
use crate::handles::lock;

static UNWRITTEN: Mutex<Vec<(Key, Vec<u8>)>> = Mutex::new(Vec::new());

pub struct EarlyMemo;

impl Memo for EarlyMemo {
    fn recall(&self, key: &Key) -> Option<Vec<u8>> {
        let mut entry = Vec::new();
        EarlyFile::open(&Cache::from_environment().ok()?.place(key)?).ok()?.read_to_end(&mut entry).ok()?;
        key.contents_of(&entry)
    }

    fn keep(&self, key: Key, contents: Vec<u8>) {
        lock(&UNWRITTEN).push((key, contents));
        // SAFETY: it is a plain function of this library, which is never unloaded.
        unsafe { libc::atexit(write) };
    }
}

extern "C" fn write() {
    let _ = std::panic::catch_unwind(|| {
        let Ok(cache) = Cache::from_environment() else { return };
        // In the child of a fork, the lock may be held for good.
        let Ok(mut unwritten) = UNWRITTEN.try_lock() else { return };
        unwritten.drain(..).for_each(|(key, contents)| cache.keep(key, contents));
    });
}
