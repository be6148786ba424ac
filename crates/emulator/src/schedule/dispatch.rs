//! What a HIP runtime and the command processor do before the first wave starts.

use redden_memory::Memory;
use redden_target::{Family, Isa};

use crate::decode::{Block, Code};
use crate::execute::local::{Fill, Lds, Scratch};
use crate::execute::{Mode, SCRATCH_DESCRIPTOR, Setting, State};
use crate::isa::{LANES, Row, sgpr};
use crate::loader::Descriptor;
use crate::{ArgumentKind, Fault, FaultKind, Host, Kernel, Launch, Options, strict};
use redden_random::mix;

const MAX_BLOCK: u64 = 1024;
/// Space after the arguments for the dispatch packet, and for a queue that is all zeros.
const PACKET_SIZE: usize = 64;
const QUEUE_SIZE: usize = 256;

/// A launch that has been checked, with its arguments in device memory.
pub struct Dispatch<'a> {
    kernel: &'a str,
    pub code: &'a Code,
    /// That of other modules, each with its device address.
    pub other_code: Vec<(u64, &'a Code)>,
    pub memory: &'a Memory,
    pub options: &'a Options,
    pub descriptor: Descriptor,
    pub setting: Setting,
    pub cooperative: bool,
    grid: [u32; 3],
    block: [u32; 3],
    remainders: [u32; 3],
    kernarg: u64,
    /// The state and LDS that a work-group starts from, and in strict mode those of its twin.
    pub fresh: Vec<(State, Lds)>,
    /// The host memory that one resident work-group can come to need.
    pub group_bytes: u64,
}

fn refuse<T>(reason: String) -> Result<T, FaultKind> {
    Err(FaultKind::Launch(reason))
}

fn volume(shape: [u32; 3]) -> u64 {
    shape.iter().fold(1, |product, &size| product.saturating_mul(size.into()))
}

fn coordinates(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}

impl<'a> Dispatch<'a> {
    pub fn new(
        code: &'a Code,
        base: u64,
        memory: &'a Memory,
        kernel: &'a Kernel,
        launch: &Launch,
        options: &'a Options,
    ) -> Result<Self, FaultKind> {
        let (descriptor, &Launch { grid, block, .. }) = (kernel.descriptor, launch);
        let family = code.family;
        let lds_size = u64::from(descriptor.lds_size) + u64::from(launch.dynamic_lds);
        check(kernel, family, launch, lds_size, options)?;
        let stack = if descriptor.dynamic_stack() { options.dynamic_stack } else { 0 };
        let scratch_size =
            if descriptor.scratch_enabled() { descriptor.scratch_size.saturating_add(stack) } else { 0 };
        let scratch_size = scratch_size.min(family.scratch_bytes);

        let mut bytes = arguments(kernel, launch, options.host.as_deref())?;
        let packet_offset = bytes.len();
        bytes.resize(packet_offset + PACKET_SIZE + QUEUE_SIZE, 0);
        let kernarg = memory.allocate(bytes.len() as u64)?;
        let packet = packet(launch, scratch_size, lds_size as u32, kernarg);
        bytes[packet_offset..][..packet.len()].copy_from_slice(&packet);
        memory.write(kernarg, &bytes)?;
        memory.set_read_only(kernarg, true)?;

        let packet = kernarg + packet_offset as u64;
        let pointers = [packet, packet + PACKET_SIZE as u64, kernarg, 0, 0];
        let pointers = pointers.into_iter().map(|value| vec![value as u32, (value >> 32) as u32]);
        let user = [SCRATCH_DESCRIPTOR.to_vec()].into_iter().chain(pointers).chain([vec![scratch_size]]);
        let user: Vec<u32> = user
            .zip(descriptor.user_sgprs())
            .filter(|&(_, enabled)| enabled)
            .flat_map(|(words, _)| words)
            .take(descriptor.user_sgpr_count())
            .collect();

        let noise = options.strict.then(|| Fill::Noise(mix(options.seed.unwrap_or(0))));
        let fresh = std::iter::once(Fill::Zero).chain(noise).map(|fill| {
            let mut state = State {
                sgprs: [0; _],
                mode: Mode(descriptor.mode(family.isa)),
                vgprs: (0..=descriptor.vgprs() as usize).map(|index| fill.row(index)).collect(),
                scratch: Scratch::new(scratch_size, fill),
                other_half: None,
            };
            state.other_half =
                (descriptor.lanes() > LANES).then(|| Box::new((state.vgprs.clone(), state.scratch.clone())));
            for number in (0..sgpr::NULL).chain([sgpr::M0]) {
                state.set_sgpr(number, fill.word(usize::MAX - usize::from(number)));
            }
            state.set_sgpr(sgpr::SCC, fill.word(0) & 1);
            state.sgprs[..user.len()].copy_from_slice(&user);
            (state, Lds::new(lds_size as u32, options.strict, fill))
        });
        let fresh: Vec<_> = fresh.collect();

        let wave_bytes =
            size_of::<State>() as u64 + (u64::from(descriptor.vgprs() * 4 + scratch_size)) * LANES as u64;
        let waves = volume(block).div_ceil(LANES as u64);
        let checks =
            if options.strict { strict::BYTES_PER_GROUP + waves * strict::BYTES_PER_WAVE } else { 0 };
        // One copy more is the watchdog's.
        let group_bytes = (wave_bytes * waves + lds_size) * (fresh.len() as u64 + 1) + checks;
        let perturbation = options.perturbation.map_or(0, |seed| mix(seed.wrapping_add(1)) as u16 | 1);
        let (setting, cooperative) =
            (Setting::new(options.simd, family.isa, perturbation, base), launch.cooperative);
        Ok(Self {
            kernel: &kernel.name,
            code,
            other_code: Vec::new(),
            memory,
            options,
            descriptor,
            setting,
            cooperative,
            grid,
            block,
            remainders: launch.remainders,
            kernarg,
            fresh,
            group_bytes,
        })
    }

    /// The block at an address, which counts from the kernel's own module, and how far off the block's module lies.
    #[inline]
    pub fn block_at(&self, address: u64) -> Option<(&'a Block, u64)> {
        let own = if self.options.lockstep { self.code.step(address) } else { self.code.block(address) };
        own.map(|block| (block, 0)).or_else(|| {
            self.other_code.iter().find_map(|&(base, code)| {
                let distance = base.wrapping_sub(self.setting.base);
                Some((code.block(address.wrapping_sub(distance))?, distance))
            })
        })
    }

    pub fn fault(&self, kind: FaultKind) -> Fault {
        Fault { kernel: self.kernel.into(), site: None, kind }
    }

    pub fn group_count(&self) -> u64 {
        self.options.sample.map_or(volume(self.grid), |sample| sample.chunk_by(u64::eq).count() as u64)
    }

    pub fn waves_per_group(&self) -> usize {
        (volume(self.block) as usize).div_ceil(self.descriptor.lanes())
    }

    pub fn group_id(&self, index: u64) -> [u32; 3] {
        let index = if self.options.reversed { self.group_count() - 1 - index } else { index };
        coordinates(self.options.sample.map_or(index, |sample| sample[index as usize]), self.grid)
    }

    pub fn shape_of(&self, group: [u32; 3]) -> [u32; 3] {
        std::array::from_fn(|axis| match self.remainders[axis] {
            remainder @ 1.. if group[axis] + 1 == self.grid[axis] => remainder,
            _ => self.block[axis],
        })
    }

    pub fn thread_id(&self, group: [u32; 3], wave: usize, lane: usize) -> [u32; 3] {
        coordinates((wave * self.descriptor.lanes() + lane) as u64, self.shape_of(group))
    }

    /// The EXEC and v0 that a wave starts with, for each 32 of its lanes.
    pub fn wave_start(&self, shape: [u32; 3], wave: usize) -> Vec<(u32, Row)> {
        let lanes = self.descriptor.lanes();
        (wave * lanes..)
            .step_by(LANES)
            .take(lanes / LANES)
            .map(|first| self.start_from(shape, first as u64))
            .collect()
    }

    fn start_from(&self, shape: [u32; 3], first_thread: u64) -> (u32, Row) {
        let threads = volume(shape).saturating_sub(first_thread).min(LANES as u64);
        let mut id = coordinates(first_thread, shape);
        let ids = Row::from_fn(|_| {
            let packed =
                (0..self.descriptor.work_item_dimensions()).map(|axis| id[axis] << (10 * axis)).sum();
            for (coordinate, size) in id.iter_mut().zip(shape) {
                *coordinate = if *coordinate + 1 == size { 0 } else { *coordinate + 1 };
                if *coordinate != 0 {
                    break;
                }
            }
            packed
        });
        (((1_u64 << threads) - 1) as u32, ids)
    }

    /// Returns a used state to what a new wave has.
    pub fn reset(
        &self,
        state: &mut State,
        fresh: &State,
        group: [u32; 3],
        wave: usize,
        start: &[(u32, Row)],
    ) {
        (state.sgprs, state.mode) = (fresh.sgprs, fresh.mode);
        for (exec, ids) in start {
            state.vgprs.copy_from_slice(&fresh.vgprs);
            state.scratch.reset();
            if self.setting.isa == Isa::Gfx10 {
                for (axis, register) in
                    state.vgprs[..self.descriptor.work_item_dimensions()].iter_mut().enumerate()
                {
                    register.merge(&Row::from_fn(|lane| ids.0[lane] >> (10 * axis) & 0x3ff), *exec, u32::MAX);
                }
            } else {
                state.vgprs[0].merge(ids, *exec, u32::MAX);
            }
            state.set_sgpr(sgpr::EXEC, *exec);
            state.swap_halves();
        }
        let info = u32::from(wave == 0) << 31 | (wave as u32) << 20 | self.waves_per_group() as u32;
        let [has_x, has_y, has_z, has_info] = self.descriptor.system_sgprs();
        let mut enabled = [
            has_x,
            has_y,
            has_z,
            has_info,
            self.setting.isa == Isa::Gfx10 && self.descriptor.scratch_enabled(),
        ];
        if self.setting.isa == Isa::Gfx12 {
            let [x, y, z] = group;
            if has_y || has_z {
                state.set_sgpr(sgpr::TTMP7, y & 0xffff | if has_z { z << 16 } else { 0 });
            }
            state.set_pair(
                sgpr::TTMP7 + 1,
                u64::from(x) << 32 | u64::from(has_y || has_z) << 30 | (wave as u64) << 25,
            );
            enabled[..3].fill(false);
        }
        // The last is the offset of the wave's scratch in its buffer.
        let system = group.into_iter().chain([info, 0]).zip(enabled).filter(|&(_, enabled)| enabled);
        for (register, (value, _)) in state.sgprs[self.descriptor.user_sgpr_count()..].iter_mut().zip(system)
        {
            *register = value;
        }
    }
}

impl Drop for Dispatch<'_> {
    fn drop(&mut self) {
        // It fails only if the memory's owner has already freed everything.
        let _ = self.memory.free(self.kernarg);
    }
}

fn check(
    kernel: &Kernel,
    family: &Family,
    launch: &Launch,
    lds_size: u64,
    options: &Options,
) -> Result<(), FaultKind> {
    let (descriptor, &Launch { grid, block, .. }) = (kernel.descriptor, launch);
    let most_threads = MAX_BLOCK.min(kernel.max_block_size.into());
    if descriptor.mode(family.isa) & !Mode::KNOWN != 0 {
        return Err(FaultKind::Unsupported("the FP16_OVFL mode".into()));
    }
    if volume(grid) == 0 || !(1..=most_threads).contains(&volume(block)) {
        return refuse(format!(
            "a grid of {grid:?} with blocks of {block:?}; a block has 1 to {most_threads} threads"
        ));
    }
    if launch.remainders.iter().zip(block).any(|(&remainder, size)| remainder >= size) {
        return refuse("the last work-group is not smaller than the others".into());
    }
    let [_, reads_packet, ..] = descriptor.user_sgprs();
    let is_counted = options.sample.is_none() || reads_packet;
    if is_counted && grid.iter().zip(block).any(|(groups, size)| groups.checked_mul(size).is_none()) {
        return refuse("a dimension of the grid has 2^32 threads or more".into());
    }
    if family.isa == Isa::Gfx12 && grid[1].max(grid[2]) > 1 << 16 {
        return refuse("a grid has more than 65,536 work-groups in y or z".into());
    }
    let &Family { shared_bytes, scratch_bytes, vector_registers, .. } = family;
    if lds_size > shared_bytes.into() {
        return refuse(format!("{lds_size} bytes of LDS, where a work-group can have {shared_bytes}"));
    }
    if descriptor.scratch_size > scratch_bytes {
        return refuse(format!(
            "{} bytes of scratch, where a thread can have {scratch_bytes}",
            descriptor.scratch_size
        ));
    }
    if descriptor.vgprs() > vector_registers {
        return refuse(format!(
            "{} vector registers, where a wave can have {vector_registers}",
            descriptor.vgprs()
        ));
    }
    Ok(())
}

fn whole_groups(launch: &Launch, axis: usize) -> u32 {
    launch.grid[axis] - u32::from(launch.remainders[axis] != 0)
}

fn dimensions(launch: &Launch) -> u32 {
    (1..3).rfind(|&axis| launch.grid[axis] > 1 || launch.block[axis] > 1).map_or(1, |axis| axis as u32 + 1)
}

/// The kernarg segment: the explicit arguments, and the hidden ones as HIP fills them.
fn arguments(kernel: &Kernel, launch: &Launch, host: Option<&dyn Host>) -> Result<Vec<u8>, FaultKind> {
    use ArgumentKind::*;
    let mut bytes = vec![0; (kernel.kernarg_size as usize).next_multiple_of(64)];
    let given = launch.arguments.len().min(kernel.kernarg_size as usize);
    bytes[..given].copy_from_slice(&launch.arguments[..given]);
    for argument in &kernel.arguments {
        let value = match argument.kind {
            ByValue | GlobalBuffer | DynamicSharedPointer => continue,
            HiddenBlockCountX => whole_groups(launch, 0).into(),
            HiddenBlockCountY => whole_groups(launch, 1).into(),
            HiddenBlockCountZ => whole_groups(launch, 2).into(),
            HiddenGroupSizeX => launch.block[0].into(),
            HiddenGroupSizeY => launch.block[1].into(),
            HiddenGroupSizeZ => launch.block[2].into(),
            HiddenGridDims => dimensions(launch).into(),
            HiddenDynamicLdsSize => launch.dynamic_lds.into(),
            HiddenPrivateBase => crate::isa::PRIVATE_APERTURE.into(),
            HiddenSharedBase => crate::isa::SHARED_APERTURE.into(),
            HiddenRemainderX => launch.remainders[0].into(),
            HiddenRemainderY => launch.remainders[1].into(),
            HiddenRemainderZ => launch.remainders[2].into(),
            HiddenNone => 0,
            HiddenGlobalOffsetX | HiddenGlobalOffsetY | HiddenGlobalOffsetZ => 0,
            HiddenQueuePtr | HiddenDefaultQueue | HiddenCompletionAction => 0,
            HiddenPrintfBuffer | HiddenHostcallBuffer | HiddenHeapV1 | HiddenMultigridSyncArg => {
                host.map_or(Ok(0), |host| host.provide(argument.kind, launch))?
            }
        };
        let slot = bytes[argument.offset as usize..][..argument.size as usize].iter_mut();
        slot.zip(value.to_le_bytes()).for_each(|(byte, value)| *byte = value);
    }
    Ok(bytes)
}

/// An HSA kernel dispatch packet.
fn packet(launch: &Launch, scratch_size: u32, lds_size: u32, kernarg: u64) -> Vec<u8> {
    const KERNEL_DISPATCH: u32 = 2;
    let [x, y, z] = launch.block;
    let [width, height, depth] = [0, 1, 2]
        .map(|axis| whole_groups(launch, axis).wrapping_mul(launch.block[axis]) + launch.remainders[axis]);
    let shape = [KERNEL_DISPATCH | dimensions(launch) << 16, x | y << 16, z, width, height, depth];
    let rest = [scratch_size, lds_size, 0, 0, kernarg as u32, (kernarg >> 32) as u32];
    shape.into_iter().chain(rest).flat_map(u32::to_le_bytes).collect()
}
