//! A made-up launch, and the ways of getting from one to another.

use redden_sass::{Function, Gap, Module};

use super::data::{self, Data, Floats, Integers};
use super::inputs::{Inputs, Kind, Slot};
use crate::analysis::{Original, Roles};
use redden_random::Random;

const REGISTERS_PER_BLOCK: u32 = 65536;
/// Leaves room for what a translation keeps there for itself.
const MOST_SHARED_BYTES: u32 = redden_target::Target::DEFAULT.row().family.shared_bytes - (4 << 10);

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The numbers of the only blocks that run, in a grid too large for all or whose blocks race.
    pub sample: Option<[u64; 4]>,
    pub dynamic_shared: u32,
    /// The bits of each slot.
    pub values: Vec<u64>,
    pub data: Data,
}

impl Plan {
    /// Whether it has more threads than 32 bits can count.
    pub fn is_wide(&self) -> bool {
        self.grid[0].checked_mul(self.block[0]).is_none()
    }
}

pub struct Planner<'a> {
    pub(super) slots: &'a [Slot],
    pub thresholds: Vec<u32>,
    /// Block shapes, the likeliest first.
    pub blocks: Vec<[u32; 3]>,
    pub(super) grid_axes: [bool; 3],
    /// The sites that read global memory.
    readers: Vec<usize>,
    pub(super) reads_indices: bool,
    /// Shared memory to spare, if the kernel may want it, and whether it surely does.
    spare_shared: u32,
    needs_shared: bool,
    random: Random,
}

pub(super) fn volume(extent: [u32; 3]) -> u32 {
    extent.iter().product()
}

fn block_shapes(function: &Function, axes: [bool; 3], barrier_threads: Option<u32>) -> Vec<[u32; 3]> {
    if let Some(required) = function.required_block {
        return vec![required];
    }
    let lines = [64, 256, 128, 32, 512, 1024, 96, 48, 16].map(|x| [x, 1, 1]);
    let planes = [
        [16, 16],
        [8, 8],
        [32, 8],
        [32, 4],
        [32, 32],
        [16, 4],
        [32, 2],
        [32, 16],
        [16, 8],
        [4, 4],
        [64, 4],
        [4, 64],
    ];
    let boxes = [[8, 4, 2], [8, 8, 8], [4, 4, 4], [32, 2, 2]];
    let planes = planes.map(|[x, y]| [x, y, 1]);
    let mut shapes: Vec<_> = match axes {
        [false, false, false] => vec![[1; 3]],
        [_, false, false] => lines.into(),
        [_, _, false] => planes.into_iter().chain(lines).collect(),
        // Most such kernels only work out a thread's rank in its block.
        [_, _, true] => boxes.into_iter().zip(lines).flat_map(<[_; 2]>::from).chain(planes).collect(),
    };
    if !axes[0] && axes.contains(&true) {
        shapes
            .iter_mut()
            .for_each(|shape| *shape = [0, 1, 2].map(|axis| if axes[axis] { shape[axis] } else { 1 }));
    }
    // A word of shared memory for each thread suggests the size of a block.
    shapes.extend((axes == [true, false, false] && function.shared_bytes >= 4).then_some([
        function.shared_bytes / 4,
        1,
        1,
    ]));
    if let Some(threads) = barrier_threads.filter(|&threads| threads > 0) {
        shapes.retain(|&shape| volume(shape) > threads);
        shapes.insert(0, [threads, 1, 1]);
    }
    let by_registers = REGISTERS_PER_BLOCK / function.registers.max(1).next_multiple_of(8) / 32 * 32;
    let most = function.max_threads.unwrap_or(1024).min(by_registers).clamp(1, 1024);
    shapes.retain(|&shape| volume(shape) <= most);
    // A kernel with launch bounds is usually written for just that many threads.
    if function.max_threads.is_some() && axes[0] {
        shapes.push([most, 1, 1]);
        // If it has rows, they are usually warps.
        if axes[1] && most.is_multiple_of(32) {
            shapes.insert(0, [32, most / 32, 1]);
        }
        shapes.sort_by_key(|&shape| volume(shape) != most);
    }
    shapes.dedup();
    if shapes.is_empty() { vec![[1; 3]] } else { shapes }
}

impl<'a> Planner<'a> {
    pub fn new(module: &Module, original: &Original, inputs: &'a Inputs, seed: u64) -> Self {
        let function = original.function(module);
        let (thread_axes, grid_axes) = original.axes();
        let uses_shared = original.uses_shared_memory();
        let mut readers: Vec<_> = original.flow.loaded.keys().copied().collect();
        readers.sort_unstable();
        Self {
            slots: &inputs.slots,
            thresholds: original.thresholds(),
            blocks: block_shapes(function, thread_axes, original.barrier_threads()),
            grid_axes,
            readers,
            reads_indices: original.flow.loaded.values().flatten().any(|roles| roles.any(Roles::INDEX)),
            spare_shared: if uses_shared {
                MOST_SHARED_BYTES.saturating_sub(function.shared_bytes) & !15
            } else {
                0
            },
            needs_shared: function.shared_bytes == 0 || function.gaps.contains(&Gap::SharedSize),
            random: Random::new(&[seed]),
        }
    }

    /// A plain launch, in which every integer parameter is `size`.
    pub fn plain(&mut self, block: [u32; 3], size: u32) -> Plan {
        let grid = self.grid_axes.map(|used| if used { 2 } else { 1 });
        let data = Data::plain(self.random.bits());
        let dynamic_shared = if self.needs_shared { self.spare_shared } else { 0 };
        let mut plan =
            Plan { grid, block, sample: None, dynamic_shared, values: vec![0; self.slots.len()], data };
        self.resize(&mut plan, size.into());
        for (number, (value, slot)) in plan.values.iter_mut().zip(self.slots).enumerate() {
            match slot.kind {
                Kind::Pointer => *value = data::buffer(number),
                Kind::Float(format) => *value = Floats::Positive.value(&mut self.random, format),
                Kind::Image => *value = super::world::IMAGE_HANDLE,
                Kind::Boolean => *value = 1,
                Kind::Integer => {}
            }
        }
        plan
    }

    /// The smallest launches: with blocks of the least size, with blocks of a few threads, and with one of those.
    pub fn smallest(&mut self) -> Vec<Plan> {
        let first = self.blocks[0];
        let alike =
            self.blocks.iter().filter(|block| block.map(|size| size > 1) == first.map(|size| size > 1));
        let least = alike.copied().min_by_key(|&block| volume(block)).unwrap_or(first);
        let blocks =
            [least].into_iter().chain((self.blocks.len() > 1).then(|| least.map(|size| size.min(2))));
        let grid =
            [1 + u32::from(self.grid_axes[0]), 1 + u32::from(self.grid_axes[1] && !self.grid_axes[0]), 1];
        let mut plans = Vec::from_iter(blocks.map(|block| Plan { grid, ..self.plain(block, 2) }));
        plans.extend(plans.last().and_then(|last| self.block_by_block(last).into_iter().next()));
        plans
    }

    /// For a launch that reads garbage, other blocks, which may fill all of a shared array. For one that races, each
    /// integer so large, as a stride or the size of a table, that threads keep apart.
    pub fn with_more_room(&self, parent: &Plan, reads_garbage: bool) -> Vec<Plan> {
        if reads_garbage {
            let grid = parent.grid.map(|blocks| blocks.min(2));
            return self
                .blocks
                .iter()
                .map(|&block| Plan { block, grid, sample: None, ..parent.clone() })
                .collect();
        }
        let plan = |(chosen, rest)| {
            let mut plan = parent.clone();
            self.integers().for_each(|slot| plan.values[slot] = if slot == chosen { 1 << 16 } else { rest });
            plan
        };
        self.used_integers()
            .into_iter()
            .flat_map(|chosen| [2, 4, 16].map(|rest| (chosen, rest)))
            .map(plan)
            .collect()
    }

    /// The same launch for its first block alone and for its last, which then cannot race with each other.
    pub fn block_by_block(&self, parent: &Plan) -> Vec<Plan> {
        let last = u64::from(volume(parent.grid)) - 1;
        let alone = |block| Plan { sample: Some([block; 4]), ..parent.clone() };
        if last > 0 { vec![alone(last), alone(0)] } else { Vec::new() }
    }

    /// Plain launches for kernels whose integers are not all sizes: one of them is zero, or all but one.
    pub fn with_zeros(&mut self, block: [u32; 3]) -> Vec<Plan> {
        let plain = self.plain(block, block[0]);
        let used = self.used_integers();
        let choices = [true, false].into_iter().flat_map(|alone| used.iter().map(move |&slot| (alone, slot)));
        let plan = |(alone, chosen)| {
            let mut plan = plain.clone();
            self.integers().filter(|&slot| (slot == chosen) == alone).for_each(|slot| plan.values[slot] = 0);
            plan
        };
        choices.map(plan).collect()
    }

    /// Launches in which one integer is the number of threads, as a stride would be, and the others are small.
    pub fn with_one_large(&mut self, parent: &Plan) -> Vec<Plan> {
        let threads = u64::from(volume(parent.grid) * volume(parent.block));
        let used = self.used_integers().into_iter();
        let plan = |chosen| {
            let mut plan = parent.clone();
            self.integers().for_each(|slot| plan.values[slot] = if slot == chosen { threads } else { 2 });
            plan
        };
        used.map(plan).collect()
    }

    /// A launch for each integer that is 0 or 1 in all those `tried`. Such an offset or stride could be left out, or
    /// used in the wrong place, with no change to the result.
    pub fn without_identities(&self, parent: &Plan, tried: &[&Plan]) -> Vec<Plan> {
        let is_untested = |&slot: &usize| {
            self.slots[slot].roles != Roles::NONE && tried.iter().all(|plan| plan.values[slot] < 2)
        };
        let plan = |slot: usize| {
            let mut plan = parent.clone();
            plan.values[slot] = 3;
            plan
        };
        self.integers().filter(is_untested).take(8).map(plan).collect()
    }

    /// Gives later launches dynamic shared memory beside the static. False if that changes nothing.
    pub fn grant_shared_memory(&mut self) -> bool {
        !std::mem::replace(&mut self.needs_shared, true) && self.spare_shared > 0
    }

    fn integers(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.slots.iter().enumerate().filter(|(_, slot)| slot.kind == Kind::Integer).map(|(number, _)| number)
    }

    /// The first few integers that the kernel reads.
    pub(super) fn used_integers(&self) -> Vec<usize> {
        self.integers().filter(|&slot| self.slots[slot].roles != Roles::NONE).take(8).collect()
    }

    fn resize(&self, plan: &mut Plan, size: u64) {
        self.integers().for_each(|slot| plan.values[slot] = size);
    }

    /// The same launch on other data, one for each way of making it up.
    pub fn restyled(&mut self, plan: &Plan) -> Vec<Plan> {
        let styles = [
            (Integers::Ascending, Integers::Wild, Floats::Signed),
            (Integers::Below(16), Integers::Signed, Floats::Coarse),
            (plan.data.indices, Integers::Thresholds, Floats::Spread),
            (Integers::Below(200), Integers::Below(2), Floats::Edges),
            (Integers::Wild, Integers::Wild, Floats::Signed),
        ];
        let restyle = |(indices, integers, floats): (_, _, Floats)| {
            let data = Data {
                seed: self.random.bits(),
                indices,
                integers,
                floats,
                blank_variables: false,
                ..plan.data.clone()
            };
            let mut plan = Plan { data, ..plan.clone() };
            for (value, slot) in plan.values.iter_mut().zip(self.slots) {
                if let Kind::Float(format) = slot.kind {
                    *value = if floats == Floats::Edges { Floats::Signed } else { floats }
                        .value(&mut self.random, format);
                }
            }
            plan
        };
        styles.into_iter().map(restyle).collect()
    }

    /// For a kernel that claims free places in a table or a graph, and otherwise does nothing.
    pub fn with_vacancies(&mut self, block: [u32; 3]) -> Vec<Plan> {
        let mut plans = self.with_zeros(block);
        plans.push(self.plain(block, block[0]));
        for plan in &mut plans {
            (plan.data.indices, plan.data.integers) = (Integers::Ascending, Integers::Vacant);
        }
        plans
    }

    /// A size or count that has a chance of fitting a launch.
    fn size(&mut self, plan: &Plan) -> u64 {
        let axis = self.random.pick(&[0, 0, 0, 1]);
        let (block, all) = (u64::from(plan.block[axis]), u64::from(plan.block[axis] * plan.grid[axis]));
        let threshold = Integers::Thresholds.value(&mut self.random, 0, &self.thresholds);
        match self.random.below(6) {
            0 => self.random.below(5),
            1 => 1 << self.random.below(9),
            2 => self.random.below(40),
            3 if threshold < 5000 => threshold,
            _ => self.random.pick(&[
                block,
                all,
                all.saturating_sub(3),
                block + 1,
                2 * all + 5,
                4 * all,
                9 * all + 7,
                16 * all,
            ]),
        }
    }

    fn change_slot(&mut self, plan: &mut Plan, number: usize) {
        let Slot { kind, roles, .. } = self.slots[number];
        let others: Vec<_> = self.integers().map(|slot| plan.values[slot]).chain([1]).collect();
        let old = plan.values[number];
        plan.values[number] = match kind {
            Kind::Integer => match self.random.below(10) {
                0 => self.random.pick(&others),
                1 => self.random.pick(&others).wrapping_mul(self.random.pick(&others)) % (1 << 20),
                2 => old.wrapping_add_signed(self.random.pick(&[-1, 1])),
                3 | 4 if !roles.any(Roles::INDEX) => {
                    let style = self.random.pick(&[Integers::Wild, Integers::Signed, Integers::Thresholds]);
                    style.value(&mut self.random, 0, &self.thresholds)
                }
                _ => self.size(plan),
            },
            Kind::Float(format) => self.random.pick(&Floats::ALL).value(&mut self.random, format),
            Kind::Boolean => old ^ 1,
            Kind::Pointer if old != data::buffer(number) => data::buffer(number),
            // One that is never followed may mark the end of the buffer before it.
            Kind::Pointer if !roles.any(Roles::POINTER_LOW) && number > 0 => {
                data::buffer(number - 1) + 16 * self.size(plan)
            }
            Kind::Pointer if roles.any(Roles::COMPARED) => 0,
            Kind::Pointer | Kind::Image => old,
        };
    }

    /// A launch that should take less time.
    pub fn shrunk(&mut self, mut plan: Plan) -> Plan {
        for slot in self.integers() {
            let value = &mut plan.values[slot];
            *value = if *value > 1 << 16 { 3 } else { value.div_ceil(self.random.pick(&[2, 4, 8])) };
        }
        plan.grid = [plan.grid[0].min(2), 1, 1];
        plan.sample = plan.sample.map(|_| [0; 4]);
        plan
    }

    /// A launch a few changes away.
    pub fn mutated(&mut self, parent: &Plan) -> Plan {
        let mut plan = parent.clone();
        let idle = |slot: &Slot| {
            slot.roles == Roles::NONE || (slot.kind == Kind::Pointer && !slot.roles.any(Roles::COMPARED))
        };
        let useful: Vec<_> = (0..self.slots.len()).filter(|&slot| !idle(&self.slots[slot])).collect();
        plan.data.seed = self.random.bits();
        for _ in 0..=self.random.below(3) {
            match self.random.below(17) {
                0 => plan.block = self.random.pick(&self.blocks),
                1 => {
                    plan.grid =
                        self.grid_axes.map(|used| if used { self.random.pick(&[1, 1, 2, 3]) } else { 1 })
                }
                2 => {
                    let size = self.size(&plan);
                    self.resize(&mut plan, size);
                }
                3 => plan.data.indices = self.random.pick(&Integers::ALL),
                4 => plan.data.integers = self.random.pick(&Integers::ALL),
                5 => plan.data.floats = self.random.pick(&Floats::ALL),
                6 => plan.data.blank_variables ^= true,
                7 => {
                    for &slot in &useful {
                        if self.random.one_in(2) {
                            self.change_slot(&mut plan, slot);
                        }
                    }
                }
                // A block's number may choose what it does.
                10 if self.grid_axes.contains(&true) => {
                    let axis = self.random.pick(&Vec::from_iter((0..3).filter(|&axis| self.grid_axes[axis])));
                    plan.grid = [1; 3];
                    plan.grid[axis] = self.random.pick(&[5, 9, 24, 40]);
                    plan.block = if plan.block[1] == 1 && self.random.one_in(2) {
                        [plan.block[0].min(32), 1, 1]
                    } else {
                        plan.block
                    };
                }
                8 | 9 if !self.readers.is_empty() => {
                    plan.data.exceptions.insert(self.random.pick(&self.readers), self.random.bits());
                }
                _ if !useful.is_empty() => {
                    let slot = self.random.pick(&useful);
                    self.change_slot(&mut plan, slot);
                }
                _ => {}
            }
        }
        // What has run alone goes on doing so.
        plan.sample = plan.sample.map(|_| [self.random.below(volume(plan.grid).into()); 4]);
        plan
    }

    pub fn pick<'p>(&mut self, plans: &'p [Plan]) -> &'p Plan {
        // Later plans have come further.
        let count = plans.len() as u64;
        &plans[self.random.below(count).max(self.random.below(count)) as usize]
    }

    /// How each integer compares with the next two. Equal ones would hide a translation that mixes them up.
    pub fn orders(&self, plan: &Plan) -> Vec<u8> {
        let values: Vec<_> = self.used_integers().into_iter().map(|slot| plan.values[slot]).collect();
        let pairs = (1..3).flat_map(|gap| values.iter().zip(values.iter().skip(gap)));
        pairs.map(|(a, b)| u8::from(a < b) << 1 | u8::from(a > b) << 2).collect()
    }
}
