//! Launches that reach nothing new in the original, but on which a wrong translation is likely to fail: its indices may be
//! too narrow, its axes mixed up, or its arrays too small.

use super::data::{Data, Floats, Integers};
use super::plan::{Plan, Planner, volume};

/// Just past 2^16, and past 2^24, which is as far as AMD's quick multiplication goes.
const LARGE: [u64; 2] = [(1 << 16) + 300, (1 << 24) + 70_001];
/// A size that a thread loops over can be only just past 2^8.
const LONGEST_LOOP: u64 = 300;
const WIDE: u64 = (1 << 32) + 300;
const WIDE_INDEX: u32 = 1 << 20;
const MOST_BLOCKS: [u64; 3] = [i32::MAX as u64, 65535, 65535];
/// Each is made large in turn.
const MOST_INTEGERS: usize = 4;

impl Planner<'_> {
    pub fn probes(&self, parent: &Plan) -> Vec<Plan> {
        let parent = &Plan { data: Data::plain(parent.data.seed), ..parent.clone() };
        let is_alone = parent.sample.is_some();
        let mut plans = self.with_unusual_blocks(parent);
        let with_data = |indices, integers| Plan {
            data: Data { indices, integers, ..parent.data.clone() },
            ..parent.clone()
        };
        let wide = Integers::Below(WIDE_INDEX);
        plans.extend(
            self.reads_indices
                .then(|| [with_data(wide, wide), with_data(Integers::Signed, wide)])
                .into_iter()
                .flatten(),
        );
        plans.extend(self.with_largest_block(parent));
        plans.extend(self.with_unequal_axes(parent));
        let deepest =
            self.blocks.iter().filter(|block| block[2] > parent.block[2]).max_by_key(|block| block[2]);
        plans.extend(deepest.map(|&block| Plan { block, ..parent.clone() }));
        plans.extend(self.spanning(parent, LARGE[0], 0..3));
        plans.extend(self.spanning(&self.with_integers(parent, |old| old.min(3)), LARGE[1], 0..1));
        plans.extend(
            self.spanning(&self.with_integers(parent, |old| old.min(3)), WIDE, 0..1)
                .into_iter()
                .filter(|_| self.has_wide_sizes()),
        );
        plans.extend(self.with_each(parent.clone(), LONGEST_LOOP));
        let spread = Plan { grid: self.grid_axes.map(|used| 1 + u32::from(used)), ..parent.clone() };
        for slot in self.used_integers().into_iter().take(MOST_INTEGERS) {
            plans.push(with_value(&spread, slot, -3i64 as u64));
            plans.extend((self.slots[slot].bytes == 8).then(|| with_value(&spread, slot, WIDE)));
        }
        for plan in plans.iter_mut().filter(|_| is_alone) {
            plan.sample = Some([u64::from(volume(plan.grid)) - 1; 4]);
        }
        plans
    }

    /// Launches in which sizes, indices and data are at and beside a number that a translation compares with.
    pub fn around(&self, parent: &Plan, limit: u32) -> Vec<Plan> {
        let parent = &Plan { data: Data::plain(parent.data.seed), ..parent.clone() };
        let mut plans = vec![Plan {
            data: Data { integers: Integers::Thresholds, ..parent.data.clone() },
            ..parent.clone()
        }];
        if (0..LARGE[1] as i32).contains(&(limit as i32)) {
            plans.extend(self.spanning(parent, limit.into(), 0..1));
            plans.extend(self.spanning(parent, u64::from(limit) + 2, 0..1));
        }
        plans
    }

    /// A launch whose floats are at and beside these, unless there are none.
    pub fn near(&self, parent: &Plan, mut float_limits: Vec<f32>) -> Option<Plan> {
        float_limits.retain(|limit| limit.is_finite());
        let data = Data { float_limits, floats: Floats::Signed, ..Data::plain(parent.data.seed) };
        (!data.float_limits.is_empty()).then(|| Plan { data, ..parent.clone() })
    }

    /// Whether the kernel may be meant for more than 2^32 threads: no size that it is given is narrower than that.
    fn has_wide_sizes(&self) -> bool {
        let used = self.used_integers();
        self.grid_axes[0] && (used.is_empty() || used.iter().any(|&slot| self.slots[slot].bytes == 8))
    }

    fn with_integers(&self, parent: &Plan, mut value: impl FnMut(u64) -> u64) -> Plan {
        let mut plan = parent.clone();
        self.used_integers().into_iter().for_each(|slot| plan.values[slot] = value(plan.values[slot]));
        plan
    }

    /// `parent`, and the same with each integer in turn as `size`.
    fn with_each(&self, parent: Plan, size: u64) -> Vec<Plan> {
        let fits = |&slot: &usize| size >> 1 >> (8 * self.slots[slot].bytes - 2) == 0;
        let slots = self.used_integers().into_iter().filter(fits).take(MOST_INTEGERS);
        let plans = Vec::from_iter(slots.map(|slot| with_value(&parent, slot, size)));
        if plans.is_empty() { vec![parent] } else { plans }
    }

    /// Lines of threads that are few, that are not a power of two, and that end within a warp.
    fn with_unusual_blocks(&self, parent: &Plan) -> Vec<Plan> {
        let most = self.blocks.iter().map(|&block| volume(block)).max().unwrap_or(0);
        let is_line = self.blocks.len() > 1 && parent.block[0] == volume(parent.block);
        let widths = [32, 40, 288].into_iter().filter(|&width| is_line && width <= most);
        widths.map(|width| Plan { block: [width, 1, 1], ..parent.clone() }).collect()
    }

    fn with_largest_block(&self, parent: &Plan) -> Vec<Plan> {
        let alike = self.blocks.iter().filter(|block| (block[1] > 1) == (parent.block[1] > 1));
        let Some(&block) = alike.max_by_key(|&&block| volume(block)).filter(|&&block| block != parent.block)
        else {
            return Vec::new();
        };
        let grid = [1 + u32::from(self.grid_axes[0]), 1, 1];
        let plan = Plan { block, grid, ..parent.clone() };
        let width = u64::from(grid[0] * block[0]).max(32);
        if block[1] > 1 {
            vec![self.with_integers(&plan, |_| width - 3)]
        } else {
            self.with_each(plan, width - 3)
        }
    }

    fn with_unequal_axes(&self, parent: &Plan) -> Vec<Plan> {
        let uneven = self
            .blocks
            .iter()
            .copied()
            .filter(|&[x, y, z]| y > 1 && x != y && y != z)
            .min_by_key(|&block| volume(block));
        if uneven.is_none() && self.grid_axes[1..] == [false; 2] {
            return Vec::new();
        }
        let grid = [0, 1, 2].map(|axis| if self.grid_axes[axis] { [3, 2, 4][axis] } else { 1 });
        let launch = |block| {
            let mut sizes = [37, 29, 11].into_iter().cycle();
            self.with_integers(&Plan { block, grid, ..parent.clone() }, |_| sizes.next().unwrap_or_default())
        };
        uneven.into_iter().filter(|&block| block != parent.block).chain([parent.block]).map(launch).collect()
    }

    /// Launches of `size` threads along each axis in turn, of which the first, the last and two other blocks run.
    fn spanning(&self, parent: &Plan, size: u64, axes: std::ops::Range<usize>) -> Vec<Plan> {
        let along = |axis: usize| {
            let count = size.div_ceil(parent.block[axis].into()).clamp(1, MOST_BLOCKS[axis]);
            let mut plan = Plan { grid: [1; 3], ..parent.clone() };
            plan.grid[axis] = count as u32;
            plan.sample = (count > 4).then(|| [0, 9.min(count / 3), 2 * count / 3, count - 1]);
            // Along the other axes, a block's number is seldom held against a size.
            let as_it_is = (axis > 0 || self.grid_axes[1]).then(|| plan.clone());
            self.with_each(plan, size).into_iter().chain(as_it_is)
        };
        let plans = Vec::from_iter(axes.filter(|&axis| self.grid_axes[axis]).flat_map(along));
        if plans.is_empty() { self.with_each(parent.clone(), size.min(LONGEST_LOOP)) } else { plans }
    }
}

fn with_value(parent: &Plan, slot: usize, value: u64) -> Plan {
    let mut plan = parent.clone();
    plan.values[slot] = value;
    plan
}
