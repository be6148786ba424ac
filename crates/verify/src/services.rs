//! The memory behind printf, assert, the heap and textures, as a comparison must treat it.

use std::ops::Range;

use redden_memory::Memory;
use redden_services::{Fault, block, heap, log};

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

    /// Whether anything has been printed or allocated.
    pub fn were_used(&self, memory: &Memory) -> bool {
        [block::LOG_USED, block::HEAP_CURSOR].iter().any(|&offset| field(memory, self.address, offset) != 0)
    }

    pub fn fault(&self, memory: &Memory) -> Option<Fault> {
        Fault::from_word(field(memory, self.address, block::FAULT))
    }

    /// The records of printf, sorted, since threads print in any order. A full log has lost arbitrary ones,
    /// so then there is only its length to go by.
    pub fn printed(&self, memory: &Memory) -> Vec<Vec<u8>> {
        let (used, log) = (field(memory, self.address, block::LOG_USED), &self.owned[1]);
        if used > log.end - log.start {
            return vec![used.to_le_bytes().to_vec()];
        }
        let mut bytes = vec![0; used as usize];
        memory.read(log.start, &mut bytes).unwrap_or_default();
        let (mut records, mut rest) = (Vec::new(), &bytes[..]);
        while let Some(&size) = rest.first_chunk() {
            let size = u64::from(u32::from_le_bytes(size)).max(log::HEADER_BYTES).min(rest.len() as u64);
            let (record, after) = rest.split_at(size as usize);
            records.push(record.to_vec());
            rest = after;
        }
        records.sort_unstable();
        records
    }
}
