//! What the original does with a launch, and the judging of a translation's runs against that.

use std::sync::OnceLock;

use redden_emulator::{Fault, FaultKind, Violation};
use redden_interpreter::{Observer, Options, Report};
use redden_memory::Memory;

use super::compare::{Comparison, Standing};
use super::perturb::{Perturber, perturbation};
use super::races::Conflict;
use super::stores::Stores;
use super::variant::Variant;
use super::{Agreement, Doubt, DoubtKind, Experiment, Outcome, Run, Trace};
use crate::report::Evidence;
use crate::translation::{Ending, Failure, Schedule, Translation};

/// Runs under other orders: always the first, and all where threads share data.
const ORDERS: [u64; 3] = [1, 2, 3];
/// How many perturbed runs try to explain a difference, in stages. Most need a few, and the last is enough to be sure.
const STAGES: [usize; 5] = [2, 4, 8, 16, 28];
const MOST_RUNS: usize = STAGES[4];
/// This many are enough to call a word open rather than rounded, and in a long launch, to call it unexplained.
const ENOUGH_RUNS: usize = STAGES[2];
/// A launch is long if the next stage would take its runs beyond this effort.
const MOST_EFFORT: u64 = 6_000_000;
/// A translation strays if it goes this many times as deep into a buffer as the original, and so many bytes more.
const STRAY_FACTOR: u64 = 4;
const STRAY_BYTES: u64 = 256 << 10;

pub struct Baseline {
    start: Memory,
    pub(super) end: Memory,
    pub trace: Trace,
    pub(super) report: Report,
    pub(super) printed: Vec<Vec<u8>>,
    /// If set, a translation must not touch a buffer much deeper than this.
    pub bound: Option<u64>,
    /// Why the result is a matter of chance, if it is. Then the launch can show a fault, but no translation is right for it.
    pub nondeterministic: Option<Doubt>,
    reordered: Vec<Variant>,
    /// For redden's own translations and for foreign ones, each made when first needed. `None` did not finish.
    perturbed: [[OnceLock<Option<Variant>>; MOST_RUNS]; 2],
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
        let printed = services.printed(&end, Vec::new());
        if !may_be_idle && !trace.stored && printed == services.printed(&start, Vec::new()) {
            return Err(Doubt::new(DoubtKind::NothingStored, "the original stores nothing"));
        }
        let (reordered, perturbed) = Default::default();
        let mut baseline = Self {
            start,
            end,
            trace,
            report,
            printed,
            bound: None,
            nondeterministic: None,
            reordered,
            perturbed,
        };
        baseline.nondeterministic = baseline.try_other_orders(experiment).err();
        Ok(baseline)
    }

    /// Fails if they change more than the rounding of atomic sums.
    fn try_other_orders(&mut self, experiment: &Experiment) -> Result<(), Doubt> {
        let Trace { global_conflict, conflict: (conflict, _), read_garbage, atomics, .. } = self.trace;
        if global_conflict == Conflict::Overwrite {
            return Err(experiment.race(&self.trace));
        }
        let shares_data = conflict > Conflict::None;
        for &seed in &ORDERS[..if shares_data || read_garbage { ORDERS.len() } else { 1 }] {
            let memory = self.start.copy()?;
            let finishes = self.rerun(experiment, &memory, Options { seed, ..experiment.options }, None);
            let is_steady = |variant: &Variant| {
                let mut stores = Stores::new(experiment, self);
                let is_rounding = |&address: &u64| atomics && !stores.jumps(address, &[variant]);
                variant.prints_alike() && variant.words.keys().all(is_rounding)
            };
            match finishes.then(|| self.variant(experiment, &memory)).filter(is_steady) {
                Some(variant) => self.reordered.push(variant),
                None if shares_data && !read_garbage => return Err(experiment.race(&self.trace)),
                None => {
                    let text =
                        "the original's result depends on memory, a register or a lane that holds no value";
                    return Err(self
                        .trace
                        .machine
                        .cause
                        .clone()
                        .unwrap_or(Doubt::new(DoubtKind::Undefined, text)));
                }
            }
        }
        Ok(())
    }

    /// How deep into any parameter's buffer the launch went.
    pub fn depth(&self) -> Option<u64> {
        deepest(&self.end).map(|(depth, _)| depth)
    }

    /// Whether a kernel that did nothing would be told from it.
    pub fn has_effect(&self, experiment: &Experiment) -> bool {
        !self.variant(experiment, &self.start).is_same()
    }

    /// Why the launch as a whole has no defined result, if it has none.
    pub fn void(&self, foreign: bool) -> Option<&Doubt> {
        self.trace.latitudes(foreign).find_map(|latitude| latitude.void.as_ref())
    }

    /// Why some of its values may be anything, if any may.
    fn open_cause(&self, experiment: &Experiment, foreign: bool) -> Option<Doubt> {
        let race = (!self.trace.raced.is_empty()).then(|| experiment.race(&self.trace));
        race.or_else(|| self.trace.latitudes(foreign).find_map(|latitude| latitude.cause.clone()))
    }

    fn variant(&self, experiment: &Experiment, memory: &Memory) -> Variant {
        Variant::new(experiment, self, memory, &experiment.services.printed(memory, Vec::new()), false)
    }

    /// Whether the run finishes.
    fn rerun(
        &self,
        experiment: &Experiment,
        memory: &Memory,
        options: Options,
        observer: Option<&mut dyn Observer>,
    ) -> bool {
        let options = Options { step_limit: Some(4 * self.report.warp_instructions + 20_000), ..options };
        experiment.interpret(memory, options, observer).is_ok() && experiment.services.fault(memory).is_none()
    }

    fn perturb(&self, experiment: &Experiment, run: u64, foreign: bool) -> Option<Variant> {
        let memory = self.start.copy().ok()?;
        let mut perturber = Perturber::new(experiment, &self.trace, &memory, run, foreign);
        let seed = run + 1 + ORDERS.len() as u64;
        let options = Options { seed, perturbation: Some(perturbation(run)), ..experiment.options };
        self.rerun(experiment, &memory, options, Some(&mut perturber)).then_some(())?;
        let is_elsewhere = perturber.finish() != self.trace.course;
        let mut variant = self.variant(experiment, &memory);
        if is_elsewhere && (self.nondeterministic.is_some() || self.open_cause(experiment, foreign).is_some())
        {
            variant.divert(self);
        }
        Some(variant)
    }

    /// The first `count` perturbed runs.
    fn perturbed(
        &self,
        experiment: &Experiment,
        count: usize,
        foreign: bool,
    ) -> impl Iterator<Item = Option<&Variant>> {
        let runs = (0..).zip(&self.perturbed[usize::from(foreign)][..count]);
        runs.map(move |(run, made)| made.get_or_init(|| self.perturb(experiment, run, foreign)).as_ref())
    }

    /// Runs a translation under each schedule that could show something.
    pub fn judge(&self, experiment: &Experiment, translation: &Translation, seed: u64) -> Outcome {
        let perturbation = self.report.approximate.then_some(seed);
        let mut schedules = vec![Schedule::Plain, Schedule::Shuffled { seed, perturbation }];
        if self.trace.cooperates {
            schedules.extend([Schedule::Reversed, Schedule::Lockstep { reversed: false }]);
        }
        schedules.extend(self.trace.atomics.then_some(Schedule::Lockstep { reversed: true }));
        let (mut agreement, mut doubts) =
            (Agreement::default(), Vec::from_iter(self.nondeterministic.clone()));
        for schedule in schedules {
            match self.judge_run(experiment, translation, schedule) {
                Outcome::Differ(evidence) => return Outcome::Differ(evidence),
                Outcome::Agree(Agreement { allowances, open_sites, doubt }) => {
                    agreement.allowances.extend(allowances);
                    agreement.open_sites.extend(open_sites);
                    agreement.doubt = agreement.doubt.or(doubt);
                }
                Outcome::Doubt(doubt) if doubt.kind >= DoubtKind::Unfit => return Outcome::Doubt(doubt),
                Outcome::Doubt(doubt) => doubts.push(doubt),
            }
        }
        doubts.into_iter().next().map_or(Outcome::Agree(agreement), Outcome::Doubt)
    }

    pub fn run(
        &self,
        experiment: &Experiment,
        translation: &Translation,
        schedule: Schedule,
        strict: bool,
    ) -> Result<Ending, Failure> {
        // Software textures and matrices take hundreds of instructions for one.
        let steps = 500 * self.report.warp_instructions + 100 * self.trace.accesses_of_printf + 1_000_000;
        translation.run(experiment, &self.start, schedule, steps, strict)
    }

    fn judge_run(&self, experiment: &Experiment, translation: &Translation, schedule: Schedule) -> Outcome {
        let run = |strict| self.run(experiment, translation, schedule, strict);
        let mut result = run(true);
        // The original read garbage too. What that changes is seen in its perturbed runs.
        if let Err(Failure::Fault(Fault { kind: FaultKind::Violation(Violation::Uninitialised(_)), .. })) =
            result
            && (self.trace.read_garbage || self.open_cause(experiment, translation.is_foreign()).is_some())
        {
            result = run(false);
        }
        let outcome = match result {
            Ok(ending) => self.compare(experiment, ending, translation.is_foreign()),
            Err(Failure::CannotRun(doubt)) => Outcome::Doubt(doubt),
            Err(Failure::Interface(message)) => return Outcome::Differ(Evidence::Interface { message }),
            // No input excuses a breach of the hardware's rules.
            Err(Failure::Fault(fault)) if !depends_on_data(&fault.kind) => {
                return Outcome::Differ(Evidence::Fault { message: fault.to_string() });
            }
            Err(Failure::Fault(fault)) => {
                self.judge_fault(experiment, fault.to_string(), translation.is_foreign())
            }
        };
        match outcome {
            Outcome::Differ(_) => self.unfairness(experiment, translation).map_or(outcome, Outcome::Doubt),
            Outcome::Agree(_) | Outcome::Doubt(_) => outcome,
        }
    }

    /// Why a difference does not show that the translation is wrong, although nothing explains it.
    fn unfairness(&self, experiment: &Experiment, translation: &Translation) -> Option<Doubt> {
        let Trace { shared_used, shared_is_guessed, .. } = self.trace;
        if let Some(size) = translation.fixed_shared().filter(|&size| shared_is_guessed && shared_used > size)
        {
            let text = format!(
                "the launch uses more than the candidate's {size} shared bytes, and the listing gives no size"
            );
            return Some(Doubt::new(DoubtKind::Unfit, text));
        }
        let void = self.void(translation.is_foreign()).map(|void| format!("the results differ where {void}"));
        let cause = void.or_else(|| translation.lack(experiment, &self.start, &self.end))?;
        Some(Doubt::new(DoubtKind::Unexplained, cause))
    }

    /// The rule for a translation that does not finish: perturbing the original must take that off its course too.
    fn judge_fault(&self, experiment: &Experiment, message: String, foreign: bool) -> Outcome {
        let strays = self.trace.latitudes(foreign).any(|latitude| latitude.strays);
        let leaves_course = |variant: Option<&Variant>| variant.is_none_or(|variant| variant.is_diverted);
        if strays || self.perturbed(experiment, ENOUGH_RUNS, foreign).any(leaves_course) {
            Outcome::Doubt(self.excuse(experiment, foreign))
        } else {
            Outcome::Differ(Evidence::Fault { message })
        }
    }

    fn excuse(&self, experiment: &Experiment, foreign: bool) -> Doubt {
        let rounding = "the results differ where the original's own hang on the last bits of a float";
        let cause = self.nondeterministic.clone().or_else(|| self.open_cause(experiment, foreign));
        cause.unwrap_or_else(|| Doubt::new(DoubtKind::Sensitive, rounding))
    }

    fn compare(&self, experiment: &Experiment, Ending { memory, printed }: Ending, foreign: bool) -> Outcome {
        if let Some(fault) = experiment.services.fault(&memory) {
            return self.judge_fault(experiment, fault.to_string(), foreign);
        }
        if let Some((depth, address)) = deepest(&memory)
            && self.bound.is_some_and(|bound| depth > STRAY_FACTOR * bound + STRAY_BYTES)
        {
            let message = format!(
                "it touches {address:#x}, {depth} bytes from a buffer's start and far from all that the original does"
            );
            return self.judge_fault(experiment, message, foreign);
        }
        let got = Variant::new(experiment, self, &memory, &printed, foreign);
        let mut comparison = Comparison::new(experiment, self, got, foreign);
        let mut variants = Vec::from_iter(&self.reordered);
        let (mut standing, mut runs) = (comparison.standing(&variants), 0);
        for count in STAGES {
            let is_costly = runs > 0 && count as u64 * self.trace.effort() > MOST_EFFORT;
            match standing {
                Standing::Matches(_) => break,
                Standing::Open | Standing::MostlyMatches(..) if runs >= ENOUGH_RUNS || is_costly => break,
                _ if runs >= ENOUGH_RUNS && is_costly => break,
                Standing::Unexplained(..) if runs > 0 && self.is_rigid(experiment, foreign) => break,
                _ => {}
            }
            variants.extend(self.perturbed(experiment, count, foreign).skip(runs).flatten());
            (standing, runs) = (comparison.standing(&variants), count);
        }
        match standing {
            Standing::Matches(allowances) => Outcome::Agree(Agreement { allowances, ..Agreement::default() }),
            Standing::MostlyMatches(allowances, open_sites) => Outcome::Agree(Agreement {
                allowances,
                open_sites,
                doubt: Some(self.excuse(experiment, foreign)),
            }),
            Standing::Open => Outcome::Doubt(self.excuse(experiment, foreign)),
            // Runs that did not finish might have moved anything, and no number of runs tries every value.
            Standing::Unexplained(_, is_beside_open)
                if 2 * (variants.len() - self.reordered.len()) < runs
                    || (is_beside_open && self.open_cause(experiment, foreign).is_some()) =>
            {
                let text = format!("the results differ, and {}", self.excuse(experiment, foreign));
                Outcome::Doubt(Doubt::new(DoubtKind::Unexplained, text))
            }
            Standing::Unexplained(evidence, _) => Outcome::Differ(evidence),
        }
    }

    /// Whether so little is open that a few perturbed runs show all that many would.
    fn is_rigid(&self, experiment: &Experiment, foreign: bool) -> bool {
        experiment.original.flow.floats.is_empty()
            && self.trace.conflict.0 == Conflict::None
            && !self.trace.atomics
            && !self.trace.read_garbage
            && self.open_cause(experiment, foreign).is_none()
    }
}

fn depends_on_data(fault: &FaultKind) -> bool {
    use Violation::{Hazard, MissingWait, RegisterOutOfRange};
    !matches!(fault, FaultKind::Violation(MissingWait { .. } | RegisterOutOfRange { .. } | Hazard(_)))
}

/// The depth and address of the page that lies deepest in a made-up buffer.
fn deepest(memory: &Memory) -> Option<(u64, u64)> {
    memory
        .allocations()
        .into_iter()
        .filter_map(|page| Some((crate::search::depth(page.start)?, page.start)))
        .max()
}
