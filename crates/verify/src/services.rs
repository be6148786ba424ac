//! The memory behind printf, assert, the heap and textures, as a comparison must treat it.

use std::ops::Range;

use redden_memory::Memory;
use redden_services::host::Printed;
use redden_services::{Fault, block, heap, log};

/// Beyond this, records are compared as they stand. A width of a million takes eight bytes to ask for.
const MOST_PRINTED_BYTES: usize = 64 << 20;

pub struct Services {
    /// Of the services block, or 0 if there is none.
    pub address: u64,
    /// Memory whose contents depend on the order of threads, even in a kernel without races.
    owned: Vec<Range<u64>>,
}

fn field(memory: &Memory, services: u64, offset: u64) -> u64 {
    let mut bytes = [0; 8];
    memory.read(services + offset, &mut bytes).map_or(0, |()| u64::from_le_bytes(bytes))
}

impl Services {
    pub fn at(memory: &Memory, address: u64) -> Self {
        let field = |offset| field(memory, address, offset);
        let range = |start: u64, size: u64| start..start.saturating_add(size);
        let granules = field(block::HEAP_GRANULES);
        let owned = vec![
            range(address, if address == 0 { 0 } else { block::BYTES }),
            range(field(block::LOG_ADDRESS), field(block::LOG_CAPACITY)),
            range(field(block::HEAP_ADDRESS), granules.saturating_mul(heap::GRANULE_BYTES)),
            range(field(block::HEAP_BITMAP), granules.div_ceil(8)),
        ];
        Self { address, owned }
    }

    pub fn owns(&self, address: u64) -> bool {
        self.owned.iter().any(|range| range.contains(&address))
    }

    pub fn fault(&self, memory: &Memory) -> Option<Fault> {
        Fault::from_word(field(memory, self.address, block::FAULT))
    }

    /// The text of each call of printf, and of `more`, sorted, since threads print in any order. A full log has lost
    /// arbitrary ones, so then there is only its length to go by.
    pub fn printed(&self, memory: &Memory, more: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        let (used, log) = (field(memory, self.address, block::LOG_USED), &self.owned[1]);
        if self.log_is_full(memory) {
            return vec![used.to_le_bytes().to_vec()];
        }
        let mut bytes = vec![0; used as usize];
        memory.read(log.start, &mut bytes).unwrap_or_default();
        let (mut messages, mut rest, mut room) = (more, &bytes[..], MOST_PRINTED_BYTES);
        while let Some((&[size, kind], _)) = rest.as_chunks().0.split_first_chunk() {
            let size = u64::from(u32::from_le_bytes(size)).max(log::HEADER_BYTES).min(rest.len() as u64);
            let (record, after) = rest.split_at(size as usize);
            let mut printed = Printed::default();
            match room {
                0 => printed.text = record.to_vec(),
                _ => printed.add_record(u32::from_le_bytes(kind), &record[log::HEADER_BYTES as usize..]),
            }
            room = room.saturating_sub(printed.text.len());
            messages.push(printed.text);
            rest = after;
        }
        messages.sort_unstable();
        messages
    }

    pub fn log_is_full(&self, memory: &Memory) -> bool {
        field(memory, self.address, block::LOG_USED) > self.owned[1].end - self.owned[1].start
    }
}
