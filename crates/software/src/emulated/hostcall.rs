//! The host's side of ROCm's device libraries: printf, assert, malloc and the grid barrier.
//!
//! A wave takes a packet from a free stack, writes eight words for each lane, pushes the packet on a ready stack,
//! rings a signal and spins on the packet's flag. The emulator calls [`Host::interrupt`] at the ring.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use redden_emulator::{ArgumentKind, FaultKind, Host, Launch};
use redden_memory::{Accessor, Memory};
use redden_services::host::Printed;

type Result<T> = std::result::Result<T, FaultKind>;

/// More than the waves that can be resident, because a wave does not look whether the free stack is empty. A
/// stack's links hold a packet's number below this, and a tag above.
const PACKETS: u64 = 4096;

/// Offsets in the buffer. The first six are the device library's; the rest are wherever those point.
mod buffer {
    pub const TO_HEADERS: u64 = 0;
    pub const TO_PAYLOADS: u64 = 8;
    pub const TO_SIGNAL: u64 = 16;
    pub const FREE_STACK: u64 = 24;
    pub const READY_STACK: u64 = 32;
    pub const NUMBER_MASK: u64 = 40;
    pub const MAILBOX: u64 = 48;
    pub const SIGNAL: u64 = 64;
    /// A signal without a mailbox sends no interrupt.
    pub const SIGNAL_TO_MAILBOX: u64 = SIGNAL + 16;
    pub const HEADERS: u64 = 128;
    pub const PAYLOADS: u64 = HEADERS + super::PACKETS * super::header::BYTES;
}

mod header {
    pub const NEXT: u64 = 0;
    pub const LANES: u64 = 8;
    pub const SERVICE: u64 = 16;
    pub const PENDING: u64 = 20;
    pub const BYTES: u64 = 24;
}

const LANE_BYTES: u64 = 64;
const PAYLOAD_BYTES: u64 = 64 * LANE_BYTES;
const PRINTF: u64 = 2;
const MEMORY: u64 = 3;

/// The allocator's books. Zeros make it ask for every slab.
const HEAP_BYTES: u64 = 128 << 10;
/// `free` finds a small block's slab by rounding down, and knows a large block by its alignment.
const SLAB_BYTES: u64 = 2 << 20;
const LARGE_ALIGNMENT: u64 = 4096;

const GRID_BYTES: u64 = 48;
const GRID_GROUP_COUNT: usize = 40;

/// Output beyond this is not held back until the program waits.
const MOST_HELD_BYTES: usize = 16 << 20;

/// What a kernel that is not trusted may print and allocate, in all.
const MOST_CONFINED_BYTES: u64 = 256 << 20;

pub struct Hostcalls {
    memory: Arc<Memory>,
    state: Mutex<State>,
}

/// Each allocation is made when a kernel first needs it.
#[derive(Default)]
struct State {
    buffer: Option<u64>,
    heap: Option<u64>,
    grid: Option<u64>,
    /// The allocation that holds each block of the heap.
    blocks: HashMap<u64, u64>,
    /// Messages of which more is to come, by number.
    messages: HashMap<u64, Vec<u8>>,
    messages_begun: u64,
    printed: Printed,
    /// For a kernel that is not trusted, the text of each message, and the bytes that it has been granted so far.
    confined: Option<(Vec<Vec<u8>>, u64)>,
}

impl std::fmt::Debug for Hostcalls {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Hostcalls")
    }
}

fn once(slot: &mut Option<u64>, make: impl FnOnce() -> Result<u64>) -> Result<u64> {
    match *slot {
        Some(address) => Ok(address),
        None => Ok(*slot.insert(make()?)),
    }
}

fn garbled(what: &str) -> FaultKind {
    FaultKind::Unsupported(format!("a hostcall that {what}"))
}

impl Hostcalls {
    pub fn new(memory: &Arc<Memory>) -> Self {
        Self { memory: Arc::clone(memory), state: Mutex::default() }
    }

    /// For a kernel that is not trusted. What it prints goes only to [`Self::take_messages`].
    pub fn confined(memory: &Arc<Memory>) -> Self {
        let state = State { confined: Some(Default::default()), ..State::default() };
        Self { memory: Arc::clone(memory), state: Mutex::new(state) }
    }

    pub fn take_messages(&self) -> Vec<Vec<u8>> {
        self.state().confined.take().unwrap_or_default().0
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take_printed(&self) -> Printed {
        std::mem::take(&mut self.state().printed)
    }

    /// Forgets what a kernel that faulted has left half done. No kernel is running.
    pub fn recover(&self) {
        let mut state = self.state();
        state.messages.clear();
        if let Some(buffer) = state.buffer.take() {
            let _ = self.memory.free(buffer);
        }
    }

    fn make_buffer(&self) -> Result<u64> {
        use buffer::*;
        let base = self.memory.allocate(PAYLOADS + PACKETS * PAYLOAD_BYTES)?;
        let fields = [
            (TO_HEADERS, base + HEADERS),
            (TO_PAYLOADS, base + PAYLOADS),
            (TO_SIGNAL, base + SIGNAL),
            (SIGNAL_TO_MAILBOX, base + MAILBOX),
            // Packet 0, with a tag so that it is not the null link.
            (FREE_STACK, PACKETS),
            (NUMBER_MASK, PACKETS - 1),
        ];
        let links = (1..PACKETS).map(|next| (HEADERS + (next - 1) * header::BYTES + header::NEXT, next));
        let mut accessor = self.memory.accessor();
        for (offset, value) in fields.into_iter().chain(links) {
            accessor.store(base + offset, 8, value)?;
        }
        Ok(base)
    }
}

impl Host for Hostcalls {
    fn provide(&self, argument: ArgumentKind, launch: &Launch) -> Result<u64> {
        let (mut state, memory) = (self.state(), &self.memory);
        match argument {
            ArgumentKind::HiddenHostcallBuffer => once(&mut state.buffer, || self.make_buffer()),
            ArgumentKind::HiddenHeapV1 => once(&mut state.heap, || Ok(memory.allocate(HEAP_BYTES)?)),
            // Launches take turns, so one barrier serves them all.
            ArgumentKind::HiddenMultigridSyncArg if launch.cooperative => {
                let address = once(&mut state.grid, || Ok(memory.allocate(GRID_BYTES)?))?;
                let mut bytes = [0; GRID_BYTES as usize];
                let groups = launch.grid.into_iter().fold(1, u32::saturating_mul);
                bytes[GRID_GROUP_COUNT..][..4].copy_from_slice(&groups.to_le_bytes());
                memory.write(address, &bytes)?;
                Ok(address)
            }
            ArgumentKind::HiddenPrintfBuffer => {
                Err(FaultKind::Unsupported("buffered printf; build with -mprintf-kind=hostcall".into()))
            }
            _ => Ok(0),
        }
    }

    fn interrupt(&self) -> Result<()> {
        let (mut state, mut accessor) = (self.state(), self.memory.accessor());
        let base = state.buffer.ok_or_else(|| garbled("has no buffer"))?;
        let mut link = accessor.update(base + buffer::READY_STACK, 8, |_| 0)?;
        for _ in 0..=PACKETS {
            if link == 0 {
                return Ok(());
            }
            let header = base + buffer::HEADERS + link % PACKETS * header::BYTES;
            let payload = base + buffer::PAYLOADS + link % PACKETS * PAYLOAD_BYTES;
            let lanes = accessor.load(header + header::LANES, 8)?;
            let service = accessor.load(header + header::SERVICE, 4)?;
            for lane in (0..64).filter(|lane| lanes >> lane & 1 == 1) {
                state.serve(&mut accessor, service, payload + lane * LANE_BYTES)?;
            }
            // Once the flag is down, the wave may reuse the packet.
            link = accessor.load(header + header::NEXT, 8)?;
            accessor.store(header + header::PENDING, 4, 0)?;
        }
        Err(garbled("links its packets in a ring"))
    }
}

impl State {
    /// Serves one lane, and puts the answer in its first word.
    fn serve(&mut self, accessor: &mut Accessor, service: u64, words: u64) -> Result<()> {
        let first = accessor.load(words, 8)?;
        let answer = match service {
            PRINTF => self.append(accessor, first, words + 8)?,
            MEMORY if first == 0 => {
                let size = accessor.load(words + 8, 8)?;
                self.grant(size)?;
                self.allocate(accessor.memory(), size).unwrap_or(0)
            }
            MEMORY => {
                let allocation =
                    self.blocks.remove(&first).ok_or_else(|| garbled("frees an unknown block"))?;
                accessor.memory().free(allocation).map(|()| 0)?
            }
            _ => return Err(garbled(&format!("asks for service {service}"))),
        };
        Ok(accessor.store(words, 8, answer)?)
    }

    fn grant(&mut self, bytes: u64) -> Result<()> {
        let Some((_, granted)) = &mut self.confined else { return Ok(()) };
        *granted = granted.saturating_add(bytes);
        if *granted > MOST_CONFINED_BYTES { Err(FaultKind::MemoryLimit(MOST_CONFINED_BYTES)) } else { Ok(()) }
    }

    fn allocate(&mut self, memory: &Memory, size: u64) -> Option<u64> {
        let alignment = if size == SLAB_BYTES { SLAB_BYTES } else { LARGE_ALIGNMENT };
        let allocation = memory.allocate(size.checked_add(alignment)?).ok()?;
        let block = allocation.next_multiple_of(alignment);
        self.blocks.insert(block, allocation);
        Some(block)
    }

    /// A message comes in pieces of up to seven words. Gives the next piece's descriptor, or after the last piece
    /// what `printf` returns.
    fn append(&mut self, accessor: &mut Accessor, descriptor: u64, words: u64) -> Result<u64> {
        const BEGINS: u64 = 1;
        const ENDS: u64 = 2;
        let (mut number, count) = (descriptor >> 8, descriptor >> 5 & 7);
        let mut message = if descriptor & BEGINS != 0 {
            self.messages_begun += 1;
            number = self.messages_begun;
            Vec::new()
        } else {
            self.messages.remove(&number).ok_or_else(|| garbled("continues an unknown message"))?
        };
        self.grant(LANE_BYTES)?;
        for index in 0..count {
            message.extend(accessor.load(words + 8 * index, 8)?.to_le_bytes());
        }
        if descriptor & ENDS == 0 {
            self.messages.insert(number, message);
            return Ok(number << 8 | descriptor & 0xff & !BEGINS);
        }
        let length = self.printed.add_message(&message);
        if let Some((messages, _)) = &mut self.confined {
            messages.push(std::mem::take(&mut self.printed).text);
            self.grant(length as u64)?;
        } else if self.printed.text.len() > MOST_HELD_BYTES {
            std::mem::take(&mut self.printed).write_out();
        }
        Ok(length as u64)
    }
}
