//! Comparison of two memories that began as copies of each other.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::memory::Map;
use crate::region::push_merged;
use crate::{Memory, PAGE_SIZE};

impl Memory {
    /// The bytes that differ, in order. An on-demand page that one side never touched counts with its first
    /// contents; any other region that the two do not share (a loaded code object, say) is left out.
    pub fn differences(&self, other: &Memory) -> Vec<Range<u64>> {
        let mut ranges = Vec::new();
        if std::ptr::eq(self, other) {
            return ranges;
        }
        let maps = [self.map(), other.map()];
        let extents: BTreeSet<_> = maps
            .iter()
            .flat_map(|map| map.regions.values())
            .map(|r| (r.range().start, r.range().end))
            .collect();
        let [mut left, mut right] = [[0; PAGE_SIZE as usize]; 2];
        for (start, end) in extents {
            let on_demand = maps.iter().any(|map| map.regions.get(&start).is_some_and(|r| r.on_demand));
            for address in (start..end).step_by(PAGE_SIZE as usize) {
                let size = (end - address).min(PAGE_SIZE) as usize;
                let (left, right) = (&mut left[..size], &mut right[..size]);
                let fetch = |map, bytes: &mut _| contents(map, start..end, on_demand, address, bytes);
                if !(fetch(&maps[0], left) && fetch(&maps[1], right)) {
                    break;
                }
                if left != right {
                    for i in (0..size).filter(|&i| left[i] != right[i]) {
                        push_merged(&mut ranges, address + i as u64..address + i as u64 + 1);
                    }
                }
            }
        }
        ranges
    }
}

/// Reads part of the region `extent`, or says that this side has no such region.
fn contents(map: &Map, extent: Range<u64>, on_demand: bool, address: u64, bytes: &mut [u8]) -> bool {
    match (map.regions.get(&extent.start), &map.demand) {
        (Some(region), _) if region.range() == extent => region.read(address, bytes),
        (None, Some(demand)) if on_demand => {
            bytes.fill(0);
            (demand.fill)(address, bytes);
        }
        _ => return false,
    }
    true
}
