//! Judging one launch, made up or real.
//!
//! A [`Baseline`] is the original's run, once it is known that its result is not a matter of chance.
//! [`Baseline::judge`] then runs a translation from the same memory. A word that differs counts against the
//! translation only if no correct GPU would have given it; to learn that, the original is run again with
//! everything varied that NVIDIA leaves open.

mod compare;
mod races;
mod trace;
mod wobble;

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use redden_device::Launch;
use redden_emulator::{Fault, FaultKind, Violation};
use redden_interpreter::{Observer, Options, Registers, Report};
use redden_memory::Memory;
use redden_sass::{ConstRef, Instruction, Module, Reg, Src, Symbol, Value};

use self::compare::{Comparison, Variant};
use self::races::Conflict;
pub use self::trace::{Trace, Tracer, seen};
use self::wobble::Wobble;
use crate::analysis::Original;
use crate::format::Format;
use crate::report::{Allowance, Evidence};
use crate::services::Services;
use crate::translation::{Failure, Schedule, Translation};

/// Runs under other orders: always the first, and all where threads share data.
const ORDERS: [u64; 3] = [1, 2, 3];
/// How many runs with moved results may try to explain a difference: a few, and then enough to be sure.
const WOBBLES: [u64; 2] = [4, 28];
/// A translation strays if it goes this many times as deep into a buffer as the original, and so many bytes more.
const STRAY_FACTOR: u64 = 4;
const STRAY_BYTES: u64 = 256 << 10;

/// Everything about a launch but the memory that it starts from.
#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub module: &'a Module,
    pub original: &'a Original,
    pub launch: &'a Launch,
    /// The address of each of the module's segments.
    pub segments: &'a [u64],
    pub services: &'a Services,
    pub options: Options,
}

/// Why a launch shows nothing either way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub kind: DoubtKind,
    pub text: String,
}

/// From least to most worth telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DoubtKind {
    NothingStored,
    TooLong,
    Faults,
    Undefined,
    Race,
    Sensitive,
    /// The launch is beyond the bounds that a candidate declares.
    Unfit,
    /// An engine cannot run the launch.
    Unsupported,
}

impl Doubt {
    pub fn new(kind: DoubtKind, text: impl ToString) -> Self {
        Self { kind, text: text.to_string() }
    }

    fn undefined(what: &str, at: &Instruction) -> Self {
        Self::new(DoubtKind::Undefined, format!("the original {what} (at {:#06x}: {at})", at.offset))
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<redden_memory::MemoryError> for Doubt {
    fn from(error: redden_memory::MemoryError) -> Self {
        Self::new(DoubtKind::Unsupported, error)
    }
}

impl From<redden_interpreter::Error> for Doubt {
    fn from(error: redden_interpreter::Error) -> Self {
        use redden_interpreter::{Error, FaultKind};
        let kind = match &error {
            Error::Code(_) => DoubtKind::Unsupported,
            Error::Fault(fault) if matches!(fault.kind, FaultKind::Unsupported(_)) => DoubtKind::Unsupported,
            Error::Fault(fault) if matches!(fault.kind, FaultKind::StepLimit { .. }) => DoubtKind::TooLong,
            Error::Fault(_) | Error::Launch { .. } => DoubtKind::Faults,
        };
        Self::new(kind, format!("the original does not finish: {error}"))
    }
}

pub enum Outcome {
    Agree(Vec<Allowance>),
    Differ(Evidence),
    Doubt(Doubt),
}

impl Experiment<'_> {
    /// Runs the original in `memory`.
    pub fn interpret(
        &self,
        memory: &Memory,
        options: Options,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Report, redden_interpreter::Error> {
        let launch = redden_interpreter::Launch {
            module: self.module,
            kernel: self.original.kernel,
            segments: self.segments,
            services: self.services.address,
            grid: self.launch.grid,
            block: self.launch.block,
            dynamic_shared: self.launch.dynamic_shared,
            parameters: &self.launch.arguments,
            cooperative: self.launch.cooperative,
        };
        redden_interpreter::run(&launch, memory, &options, observer)
    }

    /// The addresses of a variable.
    pub fn extent(&self, symbol: &Symbol) -> Range<u64> {
        let start = self.segments[symbol.segment.0 as usize].saturating_add(symbol.offset);
        start..start.saturating_add(symbol.size)
    }

    /// A word of an operand in each lane, if it is a register, a number or a parameter.
    fn operand(&self, src: Src, word: u8, registers: &Registers) -> Option<[u32; 32]> {
        match src.value {
            Value::Reg(reg) => Some(registers.get(reg.plus(word))),
            Value::Imm(bits) => Some([(bits >> (32 * word)) as u32; 32]),
            Value::Const(ConstRef { bank: 0, index: Reg::Zero, offset }) => {
                let start = (offset as u32).checked_sub(self.module.parameter_base(self.original.kernel))?;
                let bytes = self.launch.arguments.get(start as usize + 4 * usize::from(word)..)?;
                Some([u32::from_le_bytes(*bytes.first_chunk()?); 32])
            }
            Value::Const(_) | Value::Address(..) => None,
        }
    }

    /// Such an operand as singles or doubles, with its modifiers.
    fn floats(&self, src: Src, format: Format, registers: &Registers) -> Option<[f64; 32]> {
        let low = self.operand(src, 0, registers)?;
        let high = if format == Format::F64 { self.operand(src, 1, registers)? } else { [0; 32] };
        Some(std::array::from_fn(|lane| {
            let value = format.decode(u64::from(high[lane]) << 32 | u64::from(low[lane]));
            let value = if src.abs { value.abs() } else { value };
            if src.neg { -value } else { value }
        }))
    }

    fn race(&self, trace: &Trace) -> Doubt {
        let [first, second] = trace.conflict.1.map(|site| &self.original.graph.instructions[site]);
        let between = format!("between {:#06x}: {first} and {:#06x}: {second}", first.offset, second.offset);
        Doubt::new(DoubtKind::Race, format!("the original's result depends on a race, {between}"))
    }
}

/// A run of the original that finished.
pub struct Run {
    pub start: Memory,
    pub end: Memory,
    pub report: Report,
}

/// What the original does with a launch.
pub struct Baseline {
    start: Memory,
    end: Memory,
    pub trace: Trace,
    /// If set, a translation must not touch a buffer much deeper than this.
    pub bound: Option<u64>,
    report: Report,
    printed: Vec<Vec<u8>>,
    /// Runs in other orders. They differ from `end`, if at all, by the rounding of atomic sums.
    reordered: Vec<Variant>,
    /// Runs with moved results, without and with contraction, made when first needed. `None` did not finish.
    wobbled: [[OnceLock<Option<Variant>>; WOBBLES[1] as usize]; 2],
}

impl Baseline {
    /// Takes over a traced run, unless nothing can be learned from it. One that `may_be_idle` can show a translation
    /// that stores what it should not.
    pub fn new(experiment: &Experiment, run: Run, trace: Trace, may_be_idle: bool) -> Result<Self, Doubt> {
        let Run { start, end, report } = run;
        let services = experiment.services;
        if let Some(fault) = services.fault(&end) {
            return Err(Doubt::new(DoubtKind::Faults, format!("in the original, {fault}")));
        }
        let printed = services.printed(&end);
        if !may_be_idle && !trace.stored && printed == services.printed(&start) {
            return Err(Doubt::new(DoubtKind::NothingStored, "the original stores nothing"));
        }
        if trace.global_conflict == Conflict::Overwrite {
            return Err(experiment.race(&trace));
        }
        let wobbled = Default::default();
        let mut baseline =
            Self { start, end, trace, bound: None, report, printed, reordered: Vec::new(), wobbled };

        let shares_data = baseline.trace.conflict.0 > Conflict::None;
        for &seed in &ORDERS[..if shares_data || baseline.trace.read_garbage { ORDERS.len() } else { 1 }] {
            let step_limit = Some(4 * report.warp_instructions + 100_000);
            let variant = baseline.vary(experiment, Options { seed, step_limit, ..experiment.options }, None);
            match variant.filter(|variant| baseline.is_steady(experiment, variant)) {
                Some(variant) => baseline.reordered.push(variant),
                None if shares_data && !baseline.trace.read_garbage => {
                    return Err(experiment.race(&baseline.trace));
                }
                None => {
                    let text =
                        "the original's result depends on memory, a register or a lane that holds no value";
                    return Err(baseline.trace.hazard.unwrap_or(Doubt::new(DoubtKind::Undefined, text)));
                }
            }
        }
        Ok(baseline)
    }

    /// How deep into any parameter's buffer the launch went.
    pub fn depth(&self) -> Option<u64> {
        deepest(&self.end).map(|(depth, _)| depth)
    }

    /// Whether a kernel that did nothing would be told from it.
    pub fn has_effect(&self, experiment: &Experiment) -> bool {
        !Variant::new(experiment, self, &self.start, false).is_same()
    }

    fn vary(
        &self,
        experiment: &Experiment,
        options: Options,
        observer: Option<&mut dyn Observer>,
    ) -> Option<Variant> {
        let memory = self.start.copy().ok()?;
        experiment.interpret(&memory, options, observer).ok()?;
        experiment.services.fault(&memory).is_none().then(|| Variant::new(experiment, self, &memory, false))
    }

    fn is_steady(&self, experiment: &Experiment, variant: &Variant) -> bool {
        variant.is_same() || (self.trace.atomics && variant.is_rounding(experiment, self))
    }

    /// Why a translation need not match this launch, although it may.
    fn hazard(&self, experiment: &Experiment, translation: &Translation) -> Option<Doubt> {
        let trace = &self.trace;
        // A candidate need not keep the order of a warp's plain global accesses, and none is set for lanes that have parted.
        let races = trace.conflict.0 >= Conflict::Race || trace.global_conflict >= Conflict::WithinWarp;
        let race = races.then(|| experiment.race(trace));
        let in_source = trace.undefined_in_source.clone().filter(|_| translation.is_foreign());
        let shared =
            translation.fixed_shared().filter(|&size| trace.shared_used > size && trace.shared_is_guessed);
        let shared = shared.map(|size| {
            Doubt::new(
                DoubtKind::Undefined,
                format!("the launch uses more than the candidate's {size} shared bytes"),
            )
        });
        let missing = translation.lack(experiment, &self.start, &self.end);
        let missing = missing.map(|lack| Doubt::new(DoubtKind::Undefined, lack));
        trace.hazard.clone().or(race).or(in_source).or(shared).or(missing)
    }

    fn wobbled(&self, experiment: &Experiment, count: u64, contraction: bool) -> Option<Vec<&Variant>> {
        let runs = (1..=count).zip(&self.wobbled[usize::from(contraction)]).map(|(seed, run)| {
            let make = || {
                let sums = self.report.approximate;
                let mut wobble = Wobble { experiment, seed, contraction, sums, terms: [[0.0; 32]; 3] };
                let step_limit = Some(4 * self.report.warp_instructions + 100_000);
                let options =
                    Options { seed: seed + 3, wobble: Some(seed), step_limit, ..experiment.options };
                self.vary(experiment, options, Some(&mut wobble))
            };
            run.get_or_init(make).as_ref()
        });
        runs.chain(self.reordered.iter().map(Some)).collect()
    }

    /// Runs a translation as plainly as possible, again with its waves shuffled and its results moved, and if the original
    /// has atomic operations, in the order that loses an update which is made without one.
    pub fn judge(&self, experiment: &Experiment, translation: &Translation, seed: u64) -> Outcome {
        let plain = self.judge_run(experiment, translation, Schedule::default());
        let Outcome::Agree(mut allowances) = plain else { return plain };
        let shaken =
            Schedule { order: Some(seed), wobble: self.report.approximate.then_some(seed), lockstep: false };
        let lockstep = self.trace.atomics.then_some(Schedule { lockstep: true, ..Schedule::default() });
        for schedule in [shaken].into_iter().chain(lockstep) {
            match self.judge_run(experiment, translation, schedule) {
                Outcome::Differ(evidence) => return Outcome::Differ(evidence),
                Outcome::Agree(more) => allowances.extend(more),
                Outcome::Doubt(_) => {}
            }
        }
        Outcome::Agree(allowances)
    }

    fn judge_run(&self, experiment: &Experiment, translation: &Translation, schedule: Schedule) -> Outcome {
        // Software textures and matrices take hundreds of instructions for one.
        let steps = 500 * self.report.warp_instructions + 1_000_000;
        let run = |strict| translation.run(experiment, &self.start, schedule, steps, strict);
        let mut result = run(true);
        // The original read garbage too, and has been seen not to depend on it.
        if let Err(Failure::Fault(Fault { kind: FaultKind::Violation(Violation::Uninitialised(_)), .. })) =
            result
            && self.trace.read_garbage
        {
            result = run(false);
        }
        let outcome = match result {
            Ok(memory) => self.compare(experiment, translation, &memory, schedule),
            Err(Failure::CannotRun(doubt)) => Outcome::Doubt(doubt),
            Err(Failure::Fault(fault)) => {
                let moved = schedule.wobble.is_some() || translation.is_foreign();
                if moved && self.wobbled(experiment, WOBBLES[0], translation.is_foreign()).is_none() {
                    return Outcome::Doubt(sensitive());
                }
                Outcome::Differ(Evidence::Fault { message: fault.to_string() })
            }
        };
        match outcome {
            Outcome::Differ(_) => self.hazard(experiment, translation).map_or(outcome, Outcome::Doubt),
            Outcome::Agree(_) | Outcome::Doubt(_) => outcome,
        }
    }

    fn compare(
        &self,
        experiment: &Experiment,
        translation: &Translation,
        got: &Memory,
        schedule: Schedule,
    ) -> Outcome {
        if let Some(fault) = experiment.services.fault(got) {
            return Outcome::Differ(Evidence::Fault { message: fault.to_string() });
        }
        if let Some((depth, address)) = deepest(got)
            && self.bound.is_some_and(|bound| depth > STRAY_FACTOR * bound + STRAY_BYTES)
        {
            let message = format!(
                "it touches {address:#x}, {depth} bytes from a buffer's start and far from all that the original does"
            );
            return Outcome::Differ(Evidence::Fault { message });
        }
        let foreign = translation.is_foreign();
        let mut comparison = Comparison::new(experiment, self, got, foreign, schedule.wobble.is_some());
        let mut outcome = comparison.outcome(&[]);
        for count in WOBBLES {
            if !matches!(outcome, Outcome::Differ(_)) {
                break;
            }
            // Without floats or atomics, a few runs show all that many would.
            if count > WOBBLES[0]
                && experiment.original.flow.floats.is_empty()
                && self.trace.conflict.0 == Conflict::None
            {
                break;
            }
            outcome = match self.wobbled(experiment, count, foreign) {
                Some(variants) => comparison.outcome(&variants),
                None => Outcome::Doubt(sensitive()),
            };
        }
        outcome
    }
}

/// The depth and address of the page that lies deepest in a made-up buffer.
fn deepest(memory: &Memory) -> Option<(u64, u64)> {
    memory
        .allocations()
        .into_iter()
        .filter_map(|page| Some((crate::search::depth(page.start)?, page.start)))
        .max()
}

fn sensitive() -> Doubt {
    Doubt::new(
        DoubtKind::Sensitive,
        "the results differ where the original's own hang on the last bits of a float",
    )
}
