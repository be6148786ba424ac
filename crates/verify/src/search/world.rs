//! The memory in which made-up launches run. All of it appears on demand, so a copy costs only what is used.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use redden_device::Launch;
use redden_interpreter::{Access, AccessKind, Observer, Options, Registers, Step, Undefined};
use redden_memory::{Accessor, Memory, PAGE_SIZE};
use redden_sass::op::{Dimension, Space, TextureOp};
use redden_sass::{DriverWord, Module, Op, SegmentKind};
use redden_services::{block, heap, image};

use super::data::{self, Floats};
use super::inputs::{Home, Inputs, Kind, is_blank};
use super::pins::Fixed;
use super::plan::Plan;
use crate::analysis::{Original, Roles};
use crate::format::Format;
use crate::judge::{Doubt, DoubtKind, Experiment, Run, Trace, Tracer};
use crate::services::Services;
use redden_random::Random;

/// The one texture or surface that there is.
pub const IMAGE_HANDLE: u64 = 1;

/// Segments and services each have an area of their own, which starts as zeros.
const AREAS: u64 = 1 << 45 | 1 << 44;
const AREA_BYTES: u64 = 1 << 34;
/// The most that the original may touch. A translation gets twice as much.
const MOST_PAGES: u64 = 4096;
/// CUDA's default limit for recursion.
const STACK_BYTES: u32 = 1024;
const LOG_BYTES: u64 = 1 << 20;
const HEAP_GRANULES: u64 = 1 << 18;

pub struct World {
    pub(super) inputs: Inputs,
    pub(super) fixed: Fixed,
    /// What every launch starts from.
    pub memory: Memory,
    segments: Vec<u64>,
    services: Services,
    /// The variables that a host would fill in.
    blank: Vec<Range<u64>>,
}

/// The first bytes of each area.
#[derive(Default)]
struct Areas(Vec<Vec<u8>>);

impl Areas {
    fn address(index: usize) -> u64 {
        AREAS + index as u64 * AREA_BYTES
    }

    fn add(&mut self, bytes: Vec<u8>) -> u64 {
        self.0.push(bytes);
        Self::address(self.0.len() - 1)
    }

    fn fill(&self, address: u64, page: &mut [u8]) {
        let area =
            address.checked_sub(AREAS).and_then(|at| Some((self.0.get((at / AREA_BYTES) as usize)?, at)));
        if let Some((bytes, at)) = area {
            page.iter_mut()
                .zip(bytes.iter().skip((at % AREA_BYTES) as usize))
                .for_each(|(to, from)| *to = *from);
        } else {
            let mut random = Random::new(&[address]);
            page.chunks_exact_mut(8).for_each(|chunk| chunk.copy_from_slice(&random.bits().to_le_bytes()));
        }
    }

    fn add_services(&mut self, original: &Original) -> u64 {
        let images = self.add_images(original);
        let mut bytes = Vec::new();
        for (offset, value) in [
            (block::GRID_WORKSPACE, self.add(Vec::new())),
            (block::LOG_ADDRESS, self.add(Vec::new())),
            (block::LOG_CAPACITY, LOG_BYTES),
            (block::HEAP_ADDRESS, self.add(Vec::new())),
            (block::HEAP_BITMAP, self.add(Vec::new())),
            (block::HEAP_GRANULES, HEAP_GRANULES),
            (block::HEAP_LIMIT, (2 << 20) / heap::GRANULE_BYTES),
            (block::MULTIPROCESSORS, redden_software::MULTIPROCESSORS.into()),
            (block::DEVICE_MEMORY_ONLY, 1),
            (block::IMAGE_TABLE, images),
            (block::IMAGE_COUNT, IMAGE_HANDLE + 1),
        ] {
            put(&mut bytes, offset, &value.to_le_bytes());
        }
        self.add(bytes)
    }

    /// A table whose image has four floats to a texel, and the shape that the kernel first asks for.
    fn add_images(&mut self, original: &Original) -> u64 {
        use TextureOp::*;
        let texel = original.graph.sites().find_map(|(_, instruction)| match instruction.op {
            Op::Texture(Sample { at, .. } | Fetch { at, .. } | Gather { at, .. }) => Some(at),
            Op::Texture(SurfaceLoad { at, .. } | SurfaceStore { at, .. }) => Some(at),
            _ => None,
        });
        let Some(texel) = texel else { return self.add(Vec::new()) };
        let (shape, [width, height, depth], faces) = match texel.dimension {
            Dimension::D1 => (image::shape::LINE, [1024, 1, 1], 1),
            Dimension::D2 => (image::shape::PLANE, [64, 64, 1], 1),
            Dimension::D3 => (image::shape::VOLUME, [16, 16, 16], 1),
            Dimension::Cube => (image::shape::CUBE, [16, 16, 1], 6),
        };
        let layers = faces * if texel.layer.is_some() { 4 } else { 1 };
        let mut random = Random::new(&[]);
        let channel = |_| (Floats::Positive.value(&mut random, Format::F32) as u32).to_le_bytes();
        let texels = self.add((0..4 * width * height * depth * layers).flat_map(channel).collect());

        let (mut table, start) = (Vec::new(), IMAGE_HANDLE * image::BYTES);
        put(&mut table, start + image::ADDRESS, &texels.to_le_bytes());
        let fields: [(u64, &[u32]); 13] = [
            (image::WIDTH, &[width]),
            (image::HEIGHT, &[height]),
            (image::DEPTH, &[depth]),
            (image::LAYERS, &[layers]),
            (image::PITCH, &[16 * width]),
            (image::SHAPE, &[shape]),
            (image::KIND, &[image::kind::FLOAT]),
            (image::CHANNEL_BYTES, &[4]),
            (image::CHANNELS, &[4]),
            (image::FLAGS, &[image::flag::LINEAR | if faces > 1 { image::flag::NORMALISED } else { 0 }]),
            (image::MODES, &[image::mode::CLAMP; 3]),
            (image::LEVELS, &[1]),
            (image::REPORTED_SIZE, &[width, height, depth]),
        ];
        for (offset, words) in fields {
            put(
                &mut table,
                start + offset,
                &Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())),
            );
        }
        self.add(table)
    }
}

fn put(bytes: &mut Vec<u8>, offset: u64, value: &[u8]) {
    let end = offset as usize + value.len();
    bytes.resize(bytes.len().max(end), 0);
    bytes[offset as usize..end].copy_from_slice(value);
}

impl World {
    pub(super) fn new(module: &Module, original: &Original, inputs: Inputs, fixed: Fixed) -> Self {
        let mut areas = Areas::default();
        let segments = Vec::from_iter((0..module.segments.len()).map(Areas::address));
        for segment in &module.segments {
            let mut bytes = segment.bytes.clone();
            for relocation in &segment.relocations {
                let value = module.resolve(relocation.target, |id| segments[id.0 as usize]);
                put(&mut bytes, relocation.offset, &value.to_le_bytes());
            }
            areas.add(bytes);
        }
        let services = areas.add_services(original);
        let memory = Memory::new();
        let fill = Arc::new(move |address, page: &mut [u8]| areas.fill(address, page));
        let pinned: u64 = fixed.buffers.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        memory.back_on_demand(data::ON_DEMAND, 2 * (MOST_PAGES * PAGE_SIZE + pinned), fill);

        let variables = module.symbols.iter().filter(|symbol| is_blank(module, symbol));
        let blank = variables
            .filter(|symbol| module.segment(symbol.segment).kind == SegmentKind::Global)
            .map(|symbol| (segments[symbol.segment.0 as usize] + symbol.offset, symbol.size))
            .map(|(start, size)| start..start.saturating_add(size))
            .collect();
        Self { inputs, fixed, services: Services::at(&memory, services), memory, segments, blank }
    }

    /// Holds a plan to the launch file, and gives its launch.
    pub(super) fn launch(&self, module: &Module, original: &Original, plan: &mut Plan) -> Launch {
        self.fixed.apply(plan);
        let mut arguments = vec![0; original.function(module).parameter_bytes() as usize];
        for (slot, value) in self.inputs.slots.iter().zip(&plan.values) {
            if let Home::Parameter(_, offset) = slot.home {
                put(&mut arguments, offset.into(), &value.to_le_bytes()[..slot.bytes as usize]);
            }
        }
        Launch {
            remainders: [0; 3],
            grid: plan.grid,
            block: plan.block,
            dynamic_shared: plan.dynamic_shared,
            arguments,
            cooperative: original
                .reads_driver_word(module, |word| matches!(word, DriverWord::GridWorkspace(_))),
            stack_bytes: STACK_BYTES,
        }
    }

    pub fn experiment<'a>(
        &'a self,
        module: &'a Module,
        original: &'a Original,
        launch: &'a Launch,
        sample: Option<[u64; 4]>,
    ) -> Experiment<'a> {
        let multiprocessors = redden_software::MULTIPROCESSORS;
        let options = Options { spare_stack: STACK_BYTES, multiprocessors, sample, ..Options::default() };
        Experiment { module, original, launch, segments: &self.segments, services: &self.services, options }
    }

    /// The memory of a plan, but for what is made up as it is read.
    fn prepare(&self, module: &Module, plan: &Plan, thresholds: &[u32]) -> Result<Memory, Doubt> {
        let memory = self.memory.copy()?;
        for (address, bytes) in &self.fixed.buffers {
            memory.write(*address, bytes)?;
        }
        let Some(bank) = module.constant_bank(3).map(|id| self.segments[id.0 as usize]) else {
            return Ok(memory);
        };
        for (range, roles) in &self.inputs.tables {
            let (start, mut bytes) = (bank + u64::from(range.start), vec![0; range.len().min(1 << 16)]);
            let parity = range.start as usize / 4;
            plan.data.fill(usize::MAX, start, &mut bytes, |word| roles[(parity + word) % 2], thresholds);
            memory.write(start, &bytes)?;
        }
        for (slot, value) in self.inputs.slots.iter().zip(&plan.values) {
            if let Home::Constant(offset) = slot.home {
                memory.write(bank + u64::from(offset), &value.to_le_bytes()[..slot.bytes as usize])?;
            }
        }
        Ok(memory)
    }

    /// Runs the original on a plan, making up memory as it goes.
    pub(super) fn explore(
        &self,
        experiment: &Experiment,
        plan: &Plan,
        thresholds: &[u32],
        steps: u64,
    ) -> (Trace, Result<Run, Doubt>) {
        let mut tracer = Tracer::new(experiment);
        let run = self.prepare(experiment.module, plan, thresholds).and_then(|start| {
            let (end, prepared) = (start.copy()?, start.allocations().len());
            let (original, memories) = (experiment.original, [start.accessor(), end.accessor()]);
            let mut explorer =
                Explorer { world: self, original, plan, thresholds, memories, tracer: &mut tracer };
            let options = Options { step_limit: Some(steps), ..experiment.options };
            let report = experiment.interpret(&end, options, Some(&mut explorer))?;
            drop(explorer);
            if end.allocations().len() > prepared + MOST_PAGES as usize {
                return Err(Doubt::new(DoubtKind::TooLong, "the original touches too much memory"));
            }
            if self.services.log_is_full(&end) {
                return Err(Doubt::new(DoubtKind::TooLong, "the original prints too much"));
            }
            Ok(Run { start, end, report })
        });
        (tracer.finish(), run)
    }

    pub(super) fn describe(&self, plan: &Plan) -> String {
        let values = self.inputs.slots.iter().zip(&plan.values);
        let values: Vec<_> = (values.filter(|(slot, _)| matches!(slot.home, Home::Parameter(..))).take(32))
            .map(|(slot, &bits)| match slot.kind {
                Kind::Pointer => format!("{bits:#x}"),
                Kind::Float(format) if format.bytes() == u64::from(slot.bytes) => format.show(bits),
                Kind::Float(_) => format!("{:#x}", bits as u32),
                Kind::Integer | Kind::Boolean | Kind::Image => {
                    let unused = 64 - 8 * slot.bytes;
                    ((bits << unused) as i64 >> unused).to_string()
                }
            })
            .collect();
        let sample =
            plan.sample.map_or(String::new(), |sample| format!(", only blocks {:?}", BTreeSet::from(sample)));
        format!(
            "{}{sample}, arguments ({})",
            crate::report::shape(plan.grid, plan.block, plan.dynamic_shared),
            values.join(", ")
        )
    }

    pub(super) fn place(&self, module: &Module, plan: &Plan, address: u64) -> Option<String> {
        let from_parameter = self.inputs.slots.iter().zip(&plan.values).find_map(|(slot, &value)| {
            let (Home::Parameter(number, _), Kind::Pointer) = (slot.home, slot.kind) else { return None };
            data::offset_in(value, address)
                .map(|offset| format!("byte {offset} of parameter {number}'s buffer"))
        });
        from_parameter.or_else(|| crate::report::place_in_variable(module, &self.segments, address))
    }

    /// Whether a byte that has not been touched yet is free to hold anything.
    fn is_open(&self, plan: &Plan, address: u64) -> bool {
        let pinned =
            |(start, bytes): &(u64, Vec<u8>)| (*start..start + bytes.len() as u64).contains(&address);
        match address {
            AREAS.. => !plan.data.blank_variables && self.blank.iter().any(|range| range.contains(&address)),
            _ => !self.fixed.buffers.iter().any(pinned),
        }
    }
}

/// Traces a run, and gives each byte a value just before it is first read.
struct Explorer<'a, 'e> {
    world: &'a World,
    original: &'a Original,
    plan: &'a Plan,
    thresholds: &'a [u32],
    /// The memory of this run, and the one that later runs start from.
    memories: [Accessor<'a>; 2],
    tracer: &'a mut Tracer<'e>,
}

impl Explorer<'_, '_> {
    fn make_up(&mut self, address: u64, size: usize) {
        let fresh = (address..).take(self.tracer.fresh_bytes(address, size));
        let open = fresh.take_while(|&at| self.world.is_open(self.plan, at)).count();
        let mut buffer = [0; 32];
        let Some(bytes) = buffer.get_mut(..size).filter(|_| open > 0) else { return };
        let site = self.tracer.site();
        let roles = self.original.flow.loaded.get(&site).copied().unwrap_or([Roles::NONE; 8]);
        self.plan.data.fill(site, address, bytes, |word| roles[word], self.thresholds);
        if self.world.inputs.flags.iter().any(|&slot| data::offset_in(data::buffer(slot), address).is_some())
        {
            bytes.iter_mut().for_each(|byte| *byte &= 1);
        }
        // A call reads only texts, which have to end.
        if let (Op::Control(_), [byte]) = (&self.original.graph.instructions[site].op, &mut *bytes) {
            *byte = Random::new(&[self.plan.data.seed, address]).pick(b"\0abcde %");
        }
        for memory in &mut self.memories {
            // If this fails so does the read, which then says why.
            memory.write(address, &bytes[..open]).unwrap_or_default();
        }
    }
}

impl Observer for Explorer<'_, '_> {
    fn before(&mut self, step: &Step, registers: &Registers) {
        self.tracer.before(step, registers);
    }

    fn access(&mut self, step: &Step, access: &Access) {
        if access.space == Space::Global && !matches!(access.kind, AccessKind::Store(_)) {
            self.make_up(access.address, access.size as usize);
        }
        self.tracer.access(step, access);
    }

    fn undefined(&mut self, step: &Step, why: Undefined) {
        self.tracer.undefined(step, why);
    }

    fn barrier(&mut self, block: [u32; 3], warps: u32) {
        self.tracer.barrier(block, warps);
    }
}
