//! How the result of another run, of the original or of a translation, differs from the baseline's.

use std::collections::BTreeSet;

use redden_memory::Memory;
use rustc_hash::FxHashMap;

use super::{Baseline, Experiment};
use crate::format::Format;

/// An aligned word. Bytes beyond the end of an allocation read as zero.
pub fn word(memory: &Memory, address: u64) -> u32 {
    let mut bytes = [0; 4];
    if memory.read(address, &mut bytes).is_err() {
        for (at, byte) in (address..).zip(bytes.chunks_mut(1)) {
            memory.read(at, byte).unwrap_or_default();
        }
    }
    u32::from_le_bytes(bytes)
}

/// The bits of the number at an address that is aligned for its format.
pub fn number(word: impl Fn(u64) -> u32, address: u64, format: Format) -> u64 {
    match format {
        Format::F64 => u64::from(word(address + 4)) << 32 | u64::from(word(address)),
        Format::F32 => word(address).into(),
        Format::F16 | Format::Bf16 => (word(address & !3) >> (8 * (address & 3)) & 0xffff).into(),
    }
}

/// A number for the buffer that holds an address.
pub fn buffer(memory: &Memory, address: u64) -> Option<u64> {
    crate::search::made_up_buffer(address).or_else(|| Some(memory.allocation(address)?.start))
}

#[derive(Default)]
pub struct Variant {
    /// The words that differ, by address.
    pub words: FxHashMap<u64, u32>,
    /// The positions of the baseline's printed messages that it lacks, and how many it has instead.
    pub lost_messages: BTreeSet<usize>,
    pub new_messages: usize,
    /// Other values for what is open took it along other paths, or to other addresses.
    pub is_diverted: bool,
    /// The buffers in which it then stored where the baseline does not. Any word of those might be stored to.
    pub displaced: BTreeSet<u64>,
}

impl Variant {
    /// `printed` is sorted.
    pub fn new(
        experiment: &Experiment,
        baseline: &Baseline,
        memory: &Memory,
        printed: &[Vec<u8>],
        foreign: bool,
    ) -> Self {
        // Where a block of the heap, shared memory or a foreign module's data lies is not the kernel's doing.
        let is_placed = |pointer: u64| {
            let mut segments = experiment.segments.iter().zip(&experiment.module.segments);
            experiment.services.owns(pointer)
                || redden_interpreter::is_window_address(pointer)
                || (foreign && segments.any(|(&start, segment)| pointer.wrapping_sub(start) <= segment.size))
        };
        let are_both_pointers = |address: u64| {
            let pointer = |memory| number(|at| word(memory, at), address & !7, Format::F64);
            is_placed(pointer(&baseline.end))
                && pointer(memory) >> 32 != 0
                && baseline.trace.global.written(address).is_some()
        };
        let ranges = baseline.end.differences(memory);
        let mut addresses =
            Vec::from_iter(ranges.into_iter().flat_map(|range| (range.start & !3..range.end).step_by(4)));
        addresses.dedup();
        addresses.retain(|&address| !experiment.services.owns(address) && !are_both_pointers(address));

        let mut others = printed.iter().peekable();
        let mut is_lost = |message: &Vec<u8>| {
            while others.next_if(|&other| other < message).is_some() {}
            others.next_if_eq(&message).is_none()
        };
        let lost_messages =
            BTreeSet::from_iter((0..baseline.printed.len()).filter(|&at| is_lost(&baseline.printed[at])));
        Self {
            words: addresses.into_iter().map(|address| (address, word(memory, address))).collect(),
            new_messages: printed.len() + lost_messages.len() - baseline.printed.len(),
            lost_messages,
            ..Self::default()
        }
    }

    pub fn divert(&mut self, baseline: &Baseline) {
        let is_new =
            |&&address: &&u64| (address..address + 4).all(|at| baseline.trace.global.written(at).is_none());
        self.displaced =
            self.words.keys().filter(is_new).filter_map(|&at| buffer(&baseline.end, at)).collect();
        self.is_diverted = true;
    }

    pub fn prints_alike(&self) -> bool {
        self.lost_messages.is_empty() && self.new_messages == 0
    }

    pub fn is_same(&self) -> bool {
        self.words.is_empty() && self.prints_alike()
    }

    /// Its bits of the number that the baseline has as `expected`.
    pub fn number(&self, address: u64, format: Format, expected: u64) -> u64 {
        // A word that does not differ is as the baseline has it.
        let own = |at: u64| (expected << (8 * (address & 3)) >> (8 * (at - (address & !3)))) as u32;
        number(|at| self.words.get(&at).copied().unwrap_or_else(|| own(at)), address, format)
    }
}
