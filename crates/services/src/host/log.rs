//! Reading the log of printf and assert, perhaps while kernels add to it.

use std::sync::atomic::{AtomicU32, Ordering};

use crate::log;

use super::records::Printed;

/// The kind that the host gives a record which it has read, but cannot yet clear away.
const READ: u32 = u32::MAX;
const HEADER_BYTES: usize = log::HEADER_BYTES as usize;

/// It lies in host memory, where it can be read after a trap.
pub struct Log {
    address: u64,
    capacity: usize,
    /// All before this has been read.
    start: usize,
}

impl Log {
    /// Takes over the records of a `smaller` one.
    ///
    /// # Safety
    /// The range is zeroed and aligned host memory, which outlasts this value. No kernel is using `smaller`.
    pub unsafe fn new(address: u64, capacity: usize, smaller: Option<Self>) -> Self {
        if let Some(old) = &smaller {
            // SAFETY: the caller's promise.
            unsafe {
                std::ptr::copy_nonoverlapping(old.address as *const u8, address as *mut u8, old.capacity)
            };
        }
        Self { address, capacity, start: smaller.map_or(0, |old| old.start) }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The records that are whole and new. Kernels have asked for `used` bytes, if that is known. Once they are `over`,
    /// the log is left empty.
    pub fn take(&mut self, used: Option<usize>, over: bool) -> Printed {
        let (end, mut at) = (used.unwrap_or(usize::MAX).min(self.capacity), self.start);
        let (mut printed, mut is_unbroken) = (Printed::default(), true);
        while at + HEADER_BYTES <= end {
            let record = (self.address as usize + at) as *mut u32;
            // SAFETY: the header lies in the log, and is aligned.
            let [size, kind] = [0, 1].map(|word| unsafe { AtomicU32::from_ptr(record.add(word)) });
            let (found, size) = (kind.load(Ordering::Acquire), size.load(Ordering::Acquire) as usize);
            // A thread that has only just made room has left zeros, and so may one that a trap stopped.
            if size == 0 && !over || size % HEADER_BYTES != 0 || size > end - at {
                break;
            }
            if found != 0 && found != READ && size >= HEADER_BYTES {
                // SAFETY: the record lies in the log, and its thread has finished with it.
                printed.add_record(found, unsafe {
                    std::slice::from_raw_parts(record.add(2).cast(), size - HEADER_BYTES)
                });
                kind.store(READ, Ordering::Relaxed);
            }
            at += size.max(HEADER_BYTES);
            is_unbroken &= found != 0;
            self.start = if is_unbroken { at } else { self.start };
        }
        if over {
            // SAFETY: the range lies in the log, and no kernel is running.
            unsafe { std::ptr::write_bytes(self.address as *mut u8, 0, end) };
            (self.start, printed.is_incomplete) = (0, used.is_some_and(|used| used > self.capacity));
        }
        printed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A record that prints one letter, in words of eight bytes.
    fn record(kind: u32, letter: u8) -> [u64; 2] {
        [16 | u64::from(kind) << 32, letter.into()]
    }

    fn over(words: &mut [u64]) -> Log {
        // SAFETY: each test keeps its words for as long as the log.
        unsafe { Log::new(words.as_mut_ptr() as u64, size_of_val(words), None) }
    }

    #[test]
    fn records_that_a_trap_cut_short_are_passed_over() {
        let mut words =
            [record(log::PRINTF, b'a'), record(0, b'b'), [0; 2], record(log::PRINTF, b'c')].concat();
        assert_eq!(over(&mut words).take(None, true).text, b"ac");
    }

    #[test]
    fn a_log_cut_anywhere_gives_its_whole_records() {
        for used in 0..=48 {
            let mut words = record(log::PRINTF, b'a').repeat(3);
            assert_eq!(over(&mut words).take(Some(used), true).text, b"a".repeat(used / 16));
        }
    }

    #[test]
    fn beside_a_running_kernel_each_record_is_taken_once_when_it_is_whole() {
        let mut words = [record(log::PRINTF, b'a'), record(0, b'b'), record(log::PRINTF, b'c')].concat();
        let mut reader = over(&mut words);
        assert_eq!(reader.take(Some(48), false).text, b"ac");
        words[2] = record(log::PRINTF, b'b')[0];
        assert_eq!(reader.take(Some(48), true).text, b"b");
        assert_eq!(words, [0; 6]);
    }
}
