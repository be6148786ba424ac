//! One kernel of a code object, run on the emulator in the original's place.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use redden_emulator::{CodeObject, Fault, FaultKind, Kernel, Module, Options, Survey};
use redden_memory::Memory;
use redden_sass::{Function, Gap, Op, SegmentKind, Symbol};
use redden_software::Hostcalls;
use rustc_hash::FxHashSet;

use crate::judge::{Doubt, DoubtKind, Experiment};
use crate::names::static_name;
use crate::search::is_blank;

/// Apart from the host's addresses and from made-up ones.
const LOAD_ADDRESS: u64 = 1 << 36;
/// For registers, LDS and scratch.
const MOST_WAVE_BYTES: u64 = 1 << 30;

/// The order in which the emulator runs waves.
#[derive(Clone, Copy, PartialEq)]
pub enum Schedule {
    /// In ascending order, each until it must wait.
    Plain,
    /// At random, perhaps with approximate results moved.
    Shuffled { seed: u64, perturbation: Option<u64> },
    /// As `Plain`, from the last. Two accesses with no barrier between them come in one order there, and in the other here.
    Reversed,
    /// Side by side, each making way before each store, so that an update which is not atomic is lost.
    Lockstep { reversed: bool },
}

/// What a run leaves behind.
pub struct Ending {
    pub memory: Arc<Memory>,
    pub printed: Vec<Vec<u8>>,
}

pub enum Failure {
    /// The fault is not the translation's.
    CannotRun(Doubt),
    Interface(String),
    Fault(Fault),
}

fn cannot_run(cause: impl ToString) -> Failure {
    Failure::CannotRun(Doubt::new(DoubtKind::Unsupported, cause))
}

pub struct Translation<'a> {
    code: &'a CodeObject,
    kernel: &'a Kernel,
    foreign: bool,
    /// Where the kernel wants each of the original's parameters, if not where the original has them.
    offsets: Option<Vec<u32>>,
    /// The wave instructions of the last run in plain order.
    pub executed: Cell<u64>,
    /// The addresses of the instructions that such runs have reached, if it is foreign.
    pub reached: RefCell<FxHashSet<u64>>,
}

impl<'a> Translation<'a> {
    /// An error says how the kernel's arguments fail to match the original's parameters.
    pub fn new(
        code: &'a CodeObject,
        kernel: &'a Kernel,
        original: &Function,
        foreign: bool,
    ) -> Result<Self, String> {
        let explicit: Vec<_> =
            kernel.arguments.iter().filter(|argument| !argument.kind.is_hidden()).collect();
        let sizes = Vec::from_iter(explicit.iter().map(|argument| argument.size));
        let wanted = Vec::from_iter(original.parameters.iter().map(|parameter| parameter.size));
        let offsets = (sizes == wanted).then(|| explicit.iter().map(|argument| argument.offset).collect());
        // Otherwise the same bytes may only be divided differently, or the original's division is a guess.
        let end = explicit.iter().map(|argument| argument.offset + argument.size).max().unwrap_or(0);
        let covers =
            end >= original.parameter_bytes() || (kernel.arguments.is_empty() && kernel.kernarg_size > 0);
        if offsets.is_none() && !covers && !original.gaps.contains(&Gap::Parameters) {
            return Err(format!(
                "the original takes parameters of {wanted:?} bytes, and the candidate {sizes:?}"
            ));
        }
        Ok(Self { code, kernel, foreign, offsets, executed: Cell::new(0), reached: RefCell::default() })
    }

    /// Whether it is someone else's work, perhaps compiled from the same source.
    pub fn is_foreign(&self) -> bool {
        self.foreign
    }

    /// The size of its own shared variables, if it has any.
    pub fn fixed_shared(&self) -> Option<u64> {
        (self.foreign && self.kernel.lds_size > 0).then_some(self.kernel.lds_size.into())
    }

    /// Empty unless it is foreign. redden's own has the original's paths and numbers.
    pub fn survey(&self) -> Survey {
        if self.foreign { self.code.survey(self.kernel) } else { Survey::default() }
    }

    fn defines(&self, name: &str) -> bool {
        self.variable(name).is_some()
    }

    /// Its name for one of the original's variables.
    fn variable(&self, name: &str) -> Option<&str> {
        let names = || self.code.globals().iter().map(|global| global.name.as_str());
        names().find(|&own| own == name).or_else(|| names().find(|own| static_name(own) == Some(name)))
    }

    /// Something that a run from `start` to `end` relied on, and that a foreign kernel cannot be given.
    pub fn lack(&self, experiment: &Experiment, start: &Memory, end: &Memory) -> Option<String> {
        if !self.foreign {
            return None;
        }
        let Experiment { module, original, services, .. } = *experiment;
        let samples = original.graph.sites().any(|(_, instruction)| matches!(instruction.op, Op::Texture(_)));
        if (samples || services.log_is_full(end)) && !self.defines(redden_services::SYMBOL) {
            return Some("the candidate has its own way to textures, or to a log that is full".into());
        }
        let written = end.written();
        let matters = |symbol: &&Symbol| {
            let range = experiment.extent(symbol);
            let touched = |part: &Range<u64>| part.start < range.end && range.start < part.end;
            written.iter().any(touched)
                || (is_blank(module, symbol) && !nonzero_parts(start, &range).is_empty())
        };
        let missing = module.symbols.iter().filter(|symbol| !self.defines(&symbol.name)).find(matters)?;
        Some(format!("the candidate has no variable named {}", missing.name))
    }

    pub fn run(
        &self,
        experiment: &Experiment,
        start: &Memory,
        schedule: Schedule,
        steps: u64,
        strict: bool,
    ) -> Result<Ending, Failure> {
        self.check_block(experiment)?;
        let memory = Arc::new(start.copy().map_err(cannot_run)?);
        let loaded = Module::load_at(self.code, &memory, LOAD_ADDRESS).map_err(cannot_run)?;
        let addresses =
            |addresses: &[u64]| Vec::from_iter(addresses.iter().flat_map(|address| address.to_le_bytes()));
        let imports = [
            (redden_translate::SEGMENTS_SYMBOL, addresses(experiment.segments)),
            (redden_services::SYMBOL, addresses(&[experiment.services.address])),
        ];
        for (name, bytes) in imports {
            if let Some(global) =
                loaded.global(name).filter(|global| global.end - global.start >= bytes.len() as u64)
            {
                memory.write(global.start, &bytes).map_err(cannot_run)?;
            }
        }
        // A foreign kernel has variables of its own. They stand in for the original's of the same name.
        let twins: Vec<_> = (experiment.module.symbols.iter().filter(|_| self.foreign))
            .filter_map(|symbol| {
                Some((symbol, experiment.extent(symbol), loaded.global(self.variable(&symbol.name)?)?))
            })
            .collect();
        for (_, original, twin) in twins.iter().filter(|(symbol, ..)| is_blank(experiment.module, symbol)) {
            for part in nonzero_parts(&memory, original) {
                copy(&memory, part, original, twin)?;
            }
        }

        let launch = experiment.launch;
        let launch = redden_emulator::Launch {
            remainders: [0; 3],
            grid: launch.grid,
            block: launch.block,
            dynamic_lds: self.dynamic_shared(launch.dynamic_shared),
            arguments: &self.arguments(experiment),
            cooperative: launch.cooperative,
        };
        let defaults = Options::default();
        let host = Arc::new(Hostcalls::confined(&memory));
        let (seed, perturbation) = if let Schedule::Shuffled { seed, perturbation } = schedule {
            (Some(seed), perturbation)
        } else {
            (None, None)
        };
        let options = Options {
            // The other schedules add only an order, and run much faster without the checks.
            strict: strict && matches!(schedule, Schedule::Plain | Schedule::Shuffled { .. }),
            seed,
            perturbation,
            reversed: matches!(schedule, Schedule::Reversed | Schedule::Lockstep { reversed: true }),
            lockstep: matches!(schedule, Schedule::Lockstep { .. }),
            coverage: self.foreign && schedule == Schedule::Plain,
            host: Some(Arc::clone(&host) as _),
            sample: experiment.options.sample,
            step_limit: Some(steps),
            memory_limit: MOST_WAVE_BYTES,
            threads: 1,
            dynamic_stack: defaults.dynamic_stack.max(experiment.launch.stack_bytes),
            ..defaults
        };

        let run = loaded.launch(&memory, &self.kernel.name, &launch, &options);
        let stats = run.map_err(|fault| match fault.kind {
            FaultKind::Launch(_) => Failure::CannotRun(Doubt::new(DoubtKind::Unfit, fault)),
            FaultKind::Unsupported(_) | FaultKind::MemoryLimit(_) => cannot_run(fault),
            _ => Failure::Fault(fault),
        })?;
        if schedule == Schedule::Plain {
            self.executed.set(stats.wave_instructions);
            self.reached.borrow_mut().extend(stats.executed);
        }

        let written = if twins.is_empty() { Vec::new() } else { memory.written() };
        for (symbol, original, twin) in &twins {
            if experiment.module.segment(symbol.segment).kind == SegmentKind::Global {
                written.iter().try_for_each(|part| copy(&memory, part.clone(), twin, original))?;
            }
        }
        Ok(Ending { printed: experiment.services.printed(&memory, host.take_messages()), memory })
    }

    /// A candidate must take any block that the original does, unless the listing does not say which those are.
    fn check_block(&self, experiment: &Experiment) -> Result<(), Failure> {
        let (threads, most) = (experiment.launch.block.iter().product::<u32>(), self.kernel.max_block_size);
        if threads > most && !experiment.original.function(experiment.module).gaps.contains(&Gap::Parameters)
        {
            let message =
                format!("the original takes blocks of {threads} threads, and the candidate at most {most}");
            return Err(Failure::Interface(message));
        }
        Ok(())
    }

    /// A made-up launch asks for all that there is, of which a foreign kernel may have taken some already.
    fn dynamic_shared(&self, asked: u32) -> u32 {
        let room = self.code.target().family.shared_bytes.saturating_sub(self.kernel.lds_size);
        if self.foreign { asked.min(room) } else { asked }
    }

    fn arguments(&self, experiment: &Experiment) -> Vec<u8> {
        let given = &experiment.launch.arguments;
        let Some(offsets) = &self.offsets else { return given.clone() };
        let mut moved = Vec::new();
        for (parameter, &offset) in
            experiment.original.function(experiment.module).parameters.iter().zip(offsets)
        {
            let bytes = given.iter().skip(parameter.offset as usize).take(parameter.size as usize);
            moved.resize(moved.len().max((offset + parameter.size) as usize), 0);
            moved[offset as usize..].iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
        }
        moved
    }
}

/// The parts of a range that are in memory and hold something but zeros.
fn nonzero_parts(memory: &Memory, range: &Range<u64>) -> Vec<Range<u64>> {
    let parts =
        memory.allocations().into_iter().map(|page| page.start.max(range.start)..page.end.min(range.end));
    let holds_something = |part: &Range<u64>| {
        let mut bytes = vec![0; part.end.saturating_sub(part.start) as usize];
        memory.read(part.start, &mut bytes).is_ok() && bytes.iter().any(|&byte| byte != 0)
    };
    parts.filter(|part| !part.is_empty()).filter(holds_something).collect()
}

/// Copies as much of `part` as lies in `from` to the same offset in `to`, as far as that reaches.
fn copy(memory: &Memory, part: Range<u64>, from: &Range<u64>, to: &Range<u64>) -> Result<(), Failure> {
    let start = part.start.max(from.start);
    let end = part.end.min(from.end).min(from.start + (to.end - to.start));
    if start >= end {
        return Ok(());
    }
    let mut bytes = vec![0; (end - start) as usize];
    memory
        .read(start, &mut bytes)
        .and_then(|()| memory.write(to.start + (start - from.start), &bytes))
        .map_err(cannot_run)
}
