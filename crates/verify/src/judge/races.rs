//! Who last touched each byte, and whether two touches were ordered.
//!
//! Order is known only through a block's barriers. Where a fence follows an access, the kernel may be
//! ordering it by flags or locks, which is given the benefit of the doubt.

use rustc_hash::FxHashMap;

/// How two accesses to a byte relate, of which at least one writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conflict {
    #[default]
    None,
    /// Either may come first, by design: atomics, volatile accesses and what fences guard.
    Synchronised,
    /// Lanes of one warp, at different instructions.
    WithinWarp,
    /// A data race. It need not matter.
    Race,
    /// A data race between writes of different values.
    Overwrite,
}

/// A thread of the launch: its block's number times 1024, plus its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Thread(pub u64);

impl Thread {
    pub fn block(self) -> u64 {
        self.0 >> 10
    }

    pub fn distance(self, other: Self) -> Distance {
        match self.0 ^ other.0 {
            0 => Distance::Ordered,
            1..32 => Distance::Lanes,
            32..1024 => Distance::Warps,
            1024.. => Distance::Blocks,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Touch {
    pub thread: Thread,
    /// The count of warp instructions so far; 0 for no touch at all.
    pub time: u64,
    pub site: u32,
    /// Atomic or volatile.
    pub strong: bool,
    /// How far apart the threads are that this touch stands for, if there were several.
    pub apart: Distance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    #[default]
    Ordered,
    Lanes,
    Warps,
    Blocks,
}

#[derive(Clone, Copy, Default)]
pub struct History {
    pub write: Touch,
    read: Touch,
    /// What a store wrote. An atomic's value is not known.
    value: Option<u32>,
    /// Which word of its instruction's data the write was.
    pub word: u8,
}

/// The histories of the bytes of a word are kept as one until something touches only a part of it.
#[derive(Clone)]
enum Word {
    Whole(History),
    Bytes(Box<[History; 4]>),
}

const CHUNK_WORDS: u64 = 16;

/// When a block last passed a barrier, and last executed a fence.
#[derive(Clone, Copy, Default)]
pub struct Milestones {
    pub barrier: u64,
    pub fence: u64,
}

pub type Blocks = FxHashMap<u64, Milestones>;

#[derive(Clone, Copy)]
pub enum Action<'a> {
    Read,
    Write(&'a [u8]),
    Update,
}

#[derive(Clone, Copy, Default)]
pub struct Finding {
    pub conflict: Conflict,
    /// The site of the earlier access in that conflict.
    pub with: u32,
    /// The worst conflict with an earlier write, if this is one too.
    pub among_writes: Conflict,
    /// Another lane of the warp wrote it at an earlier instruction, but might as well have come later.
    pub follows_a_lane: bool,
    /// Some byte had not been written before.
    pub unwritten: bool,
}

/// The histories of one address space.
#[derive(Default)]
pub struct Shadow {
    chunks: FxHashMap<u64, Box<[Word; CHUNK_WORDS as usize]>>,
}

impl Shadow {
    /// Records an access, which is aligned to its size.
    pub fn touch(&mut self, address: u64, size: u32, action: Action, now: Touch, blocks: &Blocks) -> Finding {
        let mut finding = Finding::default();
        let first = address / 4;
        for index in 0..size.div_ceil(4) as usize {
            let at = first + index as u64;
            let chunk = self
                .chunks
                .entry(at / CHUNK_WORDS)
                .or_insert_with(|| Box::new(std::array::from_fn(|_| Word::Whole(History::default()))));
            let word = &mut chunk[(at % CHUNK_WORDS) as usize];
            if let (Word::Whole(whole), true) = (&*word, size < 4) {
                let byte = |n: usize| History { value: whole.value.map(|v| v >> (8 * n) & 0xff), ..*whole };
                *word = Word::Bytes(Box::new(std::array::from_fn(byte)));
            }
            let mut visit = |history: &mut History, offset: usize, length: usize| {
                let value = match action {
                    Action::Write(bytes) => bytes.get(4 * index + offset..).map(|bytes| {
                        bytes.iter().take(length).rfold(0, |value, &byte| value << 8 | u32::from(byte))
                    }),
                    Action::Read | Action::Update => None,
                };
                history.visit(action, value, now, blocks, &mut finding);
                if !matches!(action, Action::Read) {
                    history.word = index as u8;
                }
            };
            match word {
                Word::Whole(history) => visit(history, 0, 4),
                Word::Bytes(bytes) => {
                    let touched = bytes.iter_mut().skip(address as usize % 4).take(size as usize);
                    touched.enumerate().for_each(|(offset, history)| visit(history, offset, 1));
                }
            }
        }
        finding
    }

    /// Every word whose first byte was written, in no order.
    pub fn all_written(&self) -> impl Iterator<Item = (u64, &History)> {
        let words = self.chunks.keys().flat_map(|chunk| chunk * CHUNK_WORDS..(chunk + 1) * CHUNK_WORDS);
        words.filter_map(|word| Some((4 * word, self.written(4 * word)?)))
    }

    /// How many bytes of an aligned access, from the first, nothing has touched.
    pub fn fresh_bytes(&self, address: u64, size: usize) -> usize {
        let Some(chunk) = self.chunks.get(&(address / 4 / CHUNK_WORDS)) else { return size };
        let is_fresh = |&at: &u64| {
            let history = chunk[(at / 4 % CHUNK_WORDS) as usize].history(at);
            history.read.time == 0 && history.write.time == 0
        };
        (address..).take(size).take_while(is_fresh).count()
    }

    /// The history of a byte, if anything wrote it.
    pub fn written(&self, address: u64) -> Option<&History> {
        let word = &self.chunks.get(&(address / 4 / CHUNK_WORDS))?[(address / 4 % CHUNK_WORDS) as usize];
        Some(word.history(address)).filter(|history| history.write.time > 0)
    }
}

impl Word {
    fn history(&self, address: u64) -> &History {
        match self {
            Self::Whole(history) => history,
            Self::Bytes(bytes) => &bytes[address as usize % 4],
        }
    }
}

impl History {
    fn visit(
        &mut self,
        action: Action,
        value: Option<u32>,
        now: Touch,
        blocks: &Blocks,
        finding: &mut Finding,
    ) {
        finding.unwritten |= self.write.time == 0;
        let mut note = |conflict, earlier: Touch| {
            if conflict > finding.conflict {
                (finding.conflict, finding.with) = (conflict, earlier.site);
            }
        };
        if let Action::Read = action {
            note(self.write.conflict(now, blocks), self.write);
            self.read = self.read.joined(now, blocks);
            return;
        }
        if value.is_some() && value == self.value {
            // Whichever comes first, the same is written.
            self.write = self.write.joined(now, blocks);
            return;
        }
        note(self.read.conflict(now, blocks), self.read);
        let stores = value.is_some() && self.value.is_some();
        let conflict = match self.write.conflict(now, blocks) {
            Conflict::Race if stores => Conflict::Overwrite,
            _ if stores && self.write.time == now.time => Conflict::Overwrite,
            conflict => conflict,
        };
        note(conflict, self.write);
        finding.follows_a_lane |= conflict > Conflict::None
            && self.write.time < now.time
            && self.write.thread.distance(now.thread).max(self.write.apart) == Distance::Lanes;
        finding.among_writes = finding.among_writes.max(conflict);
        self.write = if value.is_some() { now } else { self.write.joined(now, blocks) };
        self.value = value;
    }
}

impl Touch {
    /// How far `now` is from the farthest of the threads here that nothing orders before it.
    fn distance(self, now: Touch, blocks: &Blocks) -> Distance {
        match self.thread.distance(now.thread).max(self.apart) {
            _ if self.time == 0 => Distance::Ordered,
            Distance::Lanes | Distance::Warps if self.milestones(blocks).barrier >= self.time => {
                Distance::Ordered
            }
            distance => distance,
        }
    }

    fn milestones(self, blocks: &Blocks) -> Milestones {
        blocks.get(&self.thread.block()).copied().unwrap_or_default()
    }

    fn joined(self, now: Touch, blocks: &Blocks) -> Touch {
        let apart = self.distance(now, blocks);
        Touch { apart, strong: now.strong && (self.strong || apart == Distance::Ordered), ..now }
    }

    fn conflict(self, now: Touch, blocks: &Blocks) -> Conflict {
        match self.distance(now, blocks) {
            Distance::Ordered => Conflict::None,
            _ if self.strong && now.strong => Conflict::Synchronised,
            Distance::Lanes => Conflict::WithinWarp,
            _ if self.milestones(blocks).fence >= self.time => Conflict::Synchronised,
            // Of several blocks, this may be the one that has waited for the others.
            Distance::Blocks
                if self.thread.block() == now.thread.block() && self.milestones(blocks).fence > 0 =>
            {
                Conflict::Synchronised
            }
            Distance::Warps | Distance::Blocks => Conflict::Race,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The worst conflict among accesses to one word, given as thread, offset, and the bytes if a store.
    fn worst(accesses: &[(u64, u64, &[u8])], milestones: Milestones) -> Conflict {
        let (mut shadow, blocks) = (Shadow::default(), Blocks::from_iter([(0, milestones)]));
        let touch = |(time, &(thread, offset, bytes)): (u64, &(u64, u64, &[u8]))| {
            let now = Touch { thread: Thread(thread), time, ..Touch::default() };
            match bytes.len() as u32 {
                0 => shadow.touch(offset, 4, Action::Read, now, &blocks).conflict,
                size => shadow.touch(offset, size, Action::Write(bytes), now, &blocks).conflict,
            }
        };
        (1..).zip(accesses).map(touch).max().unwrap()
    }

    #[test]
    fn only_unordered_touches_of_the_same_byte_conflict() {
        let (read, one, two): (&[u8], &[u8], &[u8]) = (&[], &[1; 4], &[2; 4]);
        let (nothing, barrier, fence) =
            (Milestones::default(), Milestones { barrier: 1, fence: 0 }, Milestones { barrier: 0, fence: 1 });
        assert_eq!(worst(&[(0, 0, one), (0, 0, two)], nothing), Conflict::None);
        assert_eq!(worst(&[(0, 0, one), (32, 0, one)], nothing), Conflict::None);
        assert_eq!(worst(&[(0, 0, one), (32, 0, two)], nothing), Conflict::Overwrite);
        assert_eq!(worst(&[(0, 0, &[1]), (32, 1, &[2])], nothing), Conflict::None);
        assert_eq!(worst(&[(0, 1, &[1]), (32, 0, read)], nothing), Conflict::Race);
        assert_eq!(worst(&[(0, 0, one), (1, 0, read)], nothing), Conflict::WithinWarp);
        assert_eq!(worst(&[(32, 0, read), (0, 0, read), (0, 0, one)], nothing), Conflict::Race);
        assert_eq!(worst(&[(0, 0, one), (32, 0, read)], barrier), Conflict::None);
        assert_eq!(worst(&[(0, 0, one), (1024, 0, read)], barrier), Conflict::Race);
        assert_eq!(worst(&[(0, 0, one), (1024, 0, read)], fence), Conflict::Synchronised);
    }
}
