//! The blocks that graphs allocate. Each keeps its address between launches, while it counts as freed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use super::allocation::Allocation;
use crate::handles::lock;

/// By the ordinal of their device.
static LEDGERS: Mutex<BTreeMap<i32, Ledger>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub struct Ledger {
    /// By address, with their sizes.
    blocks: BTreeMap<u64, (Weak<Allocation>, usize)>,
    pub most_bytes: u64,
}

impl Ledger {
    pub fn bytes(&mut self) -> u64 {
        self.blocks.retain(|_, (block, _)| block.strong_count() > 0);
        self.blocks.values().map(|&(_, size)| size as u64).sum()
    }
}

pub fn with_ledger<T>(ordinal: i32, visit: impl FnOnce(&mut Ledger) -> T) -> T {
    visit(lock(&LEDGERS).entry(ordinal).or_default())
}

pub fn add(block: &Arc<Allocation>) {
    with_ledger(block.context.ordinal, |ledger| {
        ledger.blocks.insert(block.address, (Arc::downgrade(block), block.size));
        ledger.most_bytes = ledger.bytes().max(ledger.most_bytes);
    });
}

/// For a block that has outlived its graph, and goes back to a pool.
pub fn remove(block: &Allocation) {
    with_ledger(block.context.ordinal, |ledger| ledger.blocks.remove(&block.address));
}

pub fn find(address: u64) -> Option<Arc<Allocation>> {
    lock(&LEDGERS).values().find_map(|ledger| ledger.blocks.get(&address)?.0.upgrade())
}

pub fn containing(address: u64) -> Option<Arc<Allocation>> {
    let last_before = |ledger: &Ledger| ledger.blocks.range(..=address).next_back()?.1.0.upgrade();
    lock(&LEDGERS).values().filter_map(last_before).find(|block| block.holds(address, 1))
}
