//! Making up launches: a coverage-guided search on the original, and then [`probes`] for what a translation may get wrong.

mod banks;
mod data;
mod follow;
mod inputs;
mod pins;
mod plan;
mod probes;
mod world;

use std::sync::Arc;

use redden_device::Launch;
use redden_sass::op::{MatrixOp, MemoryOp, Space};
use redden_sass::{Module, Op};

pub use self::banks::with_made_up_banks;
use self::data::Data;
pub use self::data::{depth, made_up_buffer};
pub use self::follow::Follower;
use self::inputs::Inputs;
pub use self::inputs::is_blank;
pub use self::pins::Pins;
use self::plan::{Plan, Planner};
pub use self::world::World;
use crate::Error;
use crate::analysis::{Original, is_store};
use crate::judge::{Baseline, Doubt, DoubtKind, Trace, seen};

/// Effort is counted in warp instructions, not in time, so that a search always ends in the same place.
/// The budget is renewed by reaching new code, up to a few times over.
const BUDGET: u64 = 300_000;
const RENEWALS: u64 = 4;
/// A launch may take this long, or a few times as long as the longest that was kept.
const STEPS_PER_LAUNCH: u64 = 25_000;
/// What a launch costs before its first instruction.
const OVERHEAD: u64 = 1_000;
/// What a matrix product costs beyond any other instruction, being thousands of multiplications.
const PRODUCT_COST: u64 = 64;
/// And each byte that printf reads, which a candidate sends to the host.
const PRINTF_COST: u64 = 3;
/// Both limits grow by these factors in turn, for as long as nothing convincing has been found.
const PATIENCE: [u64; 3] = [1, 6, 36];
/// A stack frame is rounded up to eight bytes.
const FRAME_PADDING: i64 = 7;
/// No launch takes more steps.
const MOST_STEPS: u64 = 1_000_000;
/// Whatever the budgets say, these end the search, and then the probes.
const SEARCH_CEILING: Ceiling = Ceiling { effort: 14_000_000, kept: 1_200_000 };
const PROBE_CEILING: Ceiling = Ceiling { effort: 18_000_000, kept: 3_000_000 };
/// The search ends after this many launches that add nothing: fewer if every instruction has run and every store shown.
const STALL: [u32; 2] = [60, 12];
/// What probes may cost, and how many times as long as another launch each may take.
const PROBE_PATIENCE: u64 = 2;
const PROBE_BUDGET: u64 = 300_000;

/// Bounds by [`Trace::effort`], which follows time more closely than a count of instructions does.
#[derive(Clone, Copy)]
struct Ceiling {
    effort: u64,
    /// For the launches that are kept, which every translation must run. It holds once one of them is convincing.
    kept: u64,
}

/// A launch that the original finishes with one result, whatever the order of its threads.
pub struct Trial {
    pub launch: Launch,
    pub baseline: Baseline,
    pub free_of_races: bool,
    pub has_effect: bool,
    plan: Plan,
}

impl Trial {
    pub fn sample(&self) -> Option<[u64; 4]> {
        self.plan.sample
    }

    /// Greater for launches that show more.
    fn reach(&self) -> (bool, u32) {
        let marks = self.baseline.trace.seen.iter().map(|bits| bits & (seen::EXECUTED | seen::LASTING));
        (self.free_of_races, marks.map(u8::count_ones).sum())
    }
}

/// What a search found.
pub struct Findings {
    pub world: Arc<World>,
    pub trials: Vec<Trial>,
    /// The widest launch whose result is a matter of chance. It can show a fault in stores that no other reaches.
    pub nondeterministic: Option<Trial>,
    /// A launch of a stub, which does nothing but print and trap.
    pub trap: Option<(Launch, Trace)>,
    /// Some launch ran past the end of a local array.
    overruns_stack: bool,
    /// The plan that probes start from, if there may be any.
    parent: Option<Plan>,
    /// Why other launches were of no use: the last of the kind most worth telling.
    pub doubt: Option<Doubt>,
    /// Set if the result of some launch depended on a race.
    pub race: Option<Doubt>,
}

/// The [`seen`] bits of each site that some class of launches has set.
#[derive(Default)]
struct Coverage(Vec<u8>);

impl Coverage {
    fn adds(&self, bits: &[u8], wanted: u8) -> bool {
        bits.iter().enumerate().any(|(at, bits)| bits & wanted & !self.0.get(at).unwrap_or(&0) != 0)
    }

    fn add(&mut self, bits: &[u8]) {
        self.0.resize(bits.len(), 0);
        self.0.iter_mut().zip(bits).for_each(|(known, bits)| *known |= bits);
    }
}

struct Search<'a> {
    module: &'a Module,
    original: &'a Original,
    planner: Planner<'a>,
    findings: Findings,
    /// Of all launches, of those kept, of those kept that leave no room for doubt, and of those among them that
    /// bind another compiler of the same source too.
    tried: Coverage,
    kept: Coverage,
    convincing: Coverage,
    binding: Coverage,
    /// Launches that failed, but only after reaching new code.
    leads: Vec<Plan>,
    spent: u64,
    effort: u64,
    ceiling: Ceiling,
    /// What had been spent when new code was last reached.
    renewed: u64,
    patience: u64,
    /// Launches that did something and ended in time.
    finished: u32,
    stalled: u32,
}

pub fn search(module: &Module, original: &Original, pins: &Pins, seed: u64) -> Result<Findings, Error> {
    let mut inputs = Inputs::new(module, original);
    let fixed = pins.fit(original.function(module), &mut inputs, seed).map_err(Error::LaunchFile)?;
    let world = Arc::new(World::new(module, original, inputs, fixed));
    let mut search = Search::new(module, original, &world, seed);
    for patience in PATIENCE {
        (search.patience, search.stalled) = (patience, 0);
        search.run();
        // The last round is for kernels that take long whatever they are given.
        if search.is_convinced() || (search.finished > 0 && patience > PATIENCE[0]) {
            break;
        }
    }
    let plain =
        search.findings.trials.iter().filter(|trial| trial.has_effect && trial.baseline.void(true).is_none());
    let widest = plain
        .rev()
        .max_by_key(|trial| trial.reach())
        .filter(|trial| world.fixed.is_free() && !trial.launch.cooperative);
    if let Some(parent) = widest.map(|trial| trial.plan.clone()) {
        let mut probes = search.planner.probes(&parent);
        probes.extend(search.planner.near(&parent, original.float_limits()));
        search.ceiling = PROBE_CEILING;
        search.probe(probes, PROBE_BUDGET);
        search.findings.parent = Some(parent);
    }
    search.findings.trials.sort_by_key(|trial| trial.baseline.trace.steps);
    Ok(search.findings)
}

impl<'a> Search<'a> {
    fn new(module: &'a Module, original: &'a Original, world: &'a Arc<World>, seed: u64) -> Self {
        Self {
            module,
            original,
            planner: Planner::new(module, original, &world.inputs, seed),
            findings: Findings {
                world: Arc::clone(world),
                trials: Vec::new(),
                nondeterministic: None,
                trap: None,
                overruns_stack: false,
                parent: None,
                doubt: None,
                race: None,
            },
            tried: Coverage::default(),
            kept: Coverage::default(),
            convincing: Coverage::default(),
            binding: Coverage::default(),
            leads: Vec::new(),
            spent: 0,
            effort: 0,
            ceiling: SEARCH_CEILING,
            renewed: 0,
            patience: PATIENCE[0],
            finished: 0,
            stalled: 0,
        }
    }

    /// Keeps all that finish. One that fails, as many must, says nothing about the kernel.
    fn probe(&mut self, plans: Vec<Plan>, budget: u64) {
        let (limit, doubt, race) =
            (self.spent + budget, self.findings.doubt.clone(), self.findings.race.clone());
        self.patience = PROBE_PATIENCE;
        for (number, plan) in plans.iter().enumerate() {
            if self.spent < limit && !plans[..number].contains(plan) {
                self.attempt(plan.clone(), true);
            }
        }
        (self.findings.doubt, self.findings.race) = (doubt, race);
    }

    /// How deep into any buffer a launch went, if a translation has no cause to go much deeper. It may make a load
    /// that the original's compiler moved into a branch, but with plain data, not a wild one.
    fn depth(&self, plan: &Plan, baseline: &Baseline) -> Option<u64> {
        let mut loads = self.original.graph.sites().filter(|(_, instruction)| {
            matches!(instruction.op, Op::Memory(MemoryOp::Load { space: Space::Global | Space::Generic, .. }))
        });
        let all_ran = loads.all(|(site, _)| baseline.trace.seen[site] & seen::EXECUTED != 0);
        baseline.depth().filter(|_| all_ran && plan.data == Data::plain(plan.data.seed))
    }

    /// How the source of a kernel may have gone out of bounds in a launch, although its SASS has not.
    fn overrun(&self, plan: &Plan, baseline: &Baseline) -> Option<&'static str> {
        let trace = &baseline.trace;
        // ptxas adds up strides in 64 bits where the source has an `int`, which would overflow on the way.
        let is_deep = plan.sample.is_some() && baseline.depth() >= Some(1 << 31) && !trace.multiplies_widely;
        if if plan.is_wide() { !trace.source.is_empty() } else { is_deep } {
            return Some("an index of the original may overflow");
        }
        let may_be_padding = trace.stack_to_spare.is_some_and(|spare| spare < FRAME_PADDING);
        (self.findings.overruns_stack && may_be_padding)
            .then_some("the original may run past the end of a local array")
    }

    fn is_convinced(&self) -> bool {
        !self.convincing.0.is_empty()
    }

    fn has_budget(&self) -> bool {
        self.spent < (self.renewed + BUDGET * self.patience).min(RENEWALS * BUDGET * self.patience)
            && !self.is_exhausted()
    }

    fn is_exhausted(&self) -> bool {
        let kept = || self.findings.trials.iter().map(|trial| trial.baseline.trace.effort()).sum::<u64>();
        self.findings.trap.is_some()
            || self.effort > self.ceiling.effort
            || (self.is_convinced() && kept() > self.ceiling.kept)
    }

    /// One round, at the present patience.
    fn run(&mut self) {
        // A kernel that has never finished is first given the least to do. If that is too long, so is all else.
        if self.patience > PATIENCE[0]
            && self.finished == 0
            && let Some(smallest) = self.planner.smallest().pop()
            && self.attempt(smallest, false) == Some(DoubtKind::TooLong)
        {
            return;
        }
        self.try_plain_launches();
        let is_short_of_time =
            self.findings.doubt.as_ref().is_some_and(|doubt| doubt.kind == DoubtKind::TooLong);
        if !self.is_convinced() && !is_short_of_time && self.planner.grant_shared_memory() {
            self.try_plain_launches();
        }
        if self.binding.0.is_empty() {
            self.try_with_more_room();
        }
        if let Some(plain) = self.findings.trials.last().map(|trial| trial.plan.clone()) {
            self.try_other_data(&plain);
            for plan in self.planner.with_one_large(&plain) {
                if self.has_budget() && !self.is_complete() {
                    self.attempt(plan, false);
                }
            }
        }
        let plain_trials = self.findings.trials.len();
        self.stalled = 0;
        while self.has_budget()
            && self.stalled < STALL[usize::from(self.is_complete())] * if self.is_convinced() { 1 } else { 4 }
        {
            let trials =
                self.findings.trials.iter().filter(|trial| trial.free_of_races || !self.is_convinced());
            let leads = self.leads.iter().filter(|_| !self.is_convinced() || self.stalled % 4 == 3);
            let parents: Vec<Plan> = leads.chain(trials.map(|trial| &trial.plan)).cloned().collect();
            if parents.is_empty() {
                break;
            }
            let parent = self.planner.pick(&parents);
            let plan = self.planner.mutated(parent);
            self.attempt(plan, false);
        }
        if !self.is_convinced() {
            self.try_with_more_room();
        }
        if !self.is_convinced() && self.findings.trials.iter().any(|trial| !trial.has_effect) {
            for plan in self.planner.with_vacancies(self.planner.blocks[0]) {
                self.attempt(plan, false);
            }
        }
        let widest = self.findings.trials.iter().enumerate().rev().max_by_key(|(_, trial)| trial.reach());
        let Some((number, widest)) = widest else { return };
        let (plan, reach) = (widest.plan.clone(), widest.reach());
        let as_wide = self.findings.trials.iter().filter(|trial| trial.has_effect && trial.reach() == reach);
        for plan in self.planner.without_identities(&plan, &Vec::from_iter(as_wide.map(|trial| &trial.plan)))
        {
            self.attempt(plan, true);
        }
        // Code that only a later launch reached has seen one kind of data so far.
        if number >= plain_trials {
            self.try_other_data(&plan);
        }
    }

    /// Where every launch so far has taken too long, gone out of bounds or raced, one with more room or fewer threads may not.
    fn try_with_more_room(&mut self) {
        let racing = self
            .findings
            .nondeterministic
            .as_ref()
            .map(|trial| self.planner.with_more_room(&trial.plan, trial.baseline.trace.read_garbage));
        for plan in racing.into_iter().flatten() {
            if !self.is_convinced() {
                self.attempt(plan, false);
            }
        }
        let racing =
            self.findings.nondeterministic.as_ref().map(|trial| self.planner.block_by_block(&trial.plan));
        for plan in racing.into_iter().flatten() {
            self.attempt(plan, true);
        }
        for plan in self.planner.smallest() {
            if self.binding.0.is_empty() {
                self.attempt(plan, false);
            }
        }
    }

    fn try_other_data(&mut self, plan: &Plan) {
        for plan in self.planner.restyled(plan) {
            self.attempt(plan, true);
        }
    }

    fn try_plain_launches(&mut self) {
        let limit = self.spent + BUDGET * self.patience / 2;
        let mut too_large = u32::MAX;
        for block in self.planner.blocks.clone() {
            let mut sizes = vec![2 * block[0], 16, 4, 1];
            sizes.dedup();
            if self.planner.used_integers().is_empty() {
                sizes = vec![1; 2];
            }
            for size in sizes {
                if self.is_convinced() || self.spent > limit {
                    return;
                }
                let plan = self.planner.plain(block, size);
                if size < too_large && self.attempt(plan, false) == Some(DoubtKind::TooLong) {
                    // Its length does not come from its parameters.
                    if size == 1 && self.patience > PATIENCE[0] {
                        return;
                    }
                    too_large = size.max(2);
                    if size == 1 {
                        break;
                    }
                }
            }
            if block == self.planner.blocks[0] {
                for plan in self.planner.with_zeros(block) {
                    if !self.is_convinced() && self.spent < limit {
                        self.attempt(plan, false);
                    }
                }
            }
        }
    }

    fn is_complete(&self) -> bool {
        self.original.graph.sites().all(|(site, instruction)| {
            let wanted = if is_store(instruction) { seen::LASTING } else { seen::EXECUTED };
            self.binding.0.get(site).is_some_and(|bits| bits & wanted != 0)
        })
    }

    /// Takes the steps to be spread evenly over the instructions that they reached.
    fn cost(&self, trace: &Trace) -> u64 {
        let is_reached =
            |(site, _): &(usize, _)| trace.seen.get(*site).is_some_and(|bits| bits & seen::EXECUTED != 0);
        let (mut reached, mut products) = (0, 0);
        for (_, instruction) in self.original.graph.sites().filter(is_reached) {
            reached += 1;
            products += u64::from(matches!(instruction.op, Op::Matrix(MatrixOp::MulAdd { .. })));
        }
        trace.steps
            + trace.steps * PRODUCT_COST * products / reached.max(1)
            + PRINTF_COST * trace.accesses_of_printf
    }

    /// Runs a launch, and keeps it if it shows something new or is wanted `anyway`. Says why it failed, if it did.
    fn attempt(&mut self, mut plan: Plan, anyway: bool) -> Option<DoubtKind> {
        if self.is_exhausted() {
            return Some(DoubtKind::TooLong);
        }
        let longest = self.findings.trials.iter().map(|trial| trial.baseline.trace.steps).max().unwrap_or(0);
        let allowed = STEPS_PER_LAUNCH * self.patience;
        let allowed = (3 * longest).clamp(allowed, 4 * allowed).min(MOST_STEPS);
        let world = &Arc::clone(&self.findings.world);
        let launch = world.launch(self.module, self.original, &mut plan);
        let experiment = world.experiment(self.module, self.original, &launch, plan.sample);
        let (trace, run) = world.explore(&experiment, &plan, &self.planner.thresholds, allowed);
        self.spent += OVERHEAD + self.cost(&trace);
        self.effort += OVERHEAD + trace.effort();
        self.findings.overruns_stack |= trace.stack_to_spare.is_some_and(|spare| spare < 0);
        self.stalled += 1;

        let mut bits = trace.seen.clone();
        bits.extend(self.planner.orders(&plan));
        let goes_further = self.tried.adds(&bits, seen::EXECUTED);
        self.tried.add(&bits);
        // A block that is taken out of a racing launch has as many threads at work as it had there.
        let is_taken_out = |racing: &Trial| racing.plan == Plan { sample: None, ..plan.clone() };
        let free_of_races = trace.is_free_of_races(&experiment)
            || (trace.raced.is_empty()
                && plan.sample.is_some()
                && self.findings.nondeterministic.as_ref().is_some_and(is_taken_out));
        let convincing = free_of_races && trace.machine.is_empty();
        let binding = convincing && trace.source.is_empty();
        let peers = match (binding, convincing) {
            (true, _) => &self.binding,
            (false, true) => &self.convincing,
            (false, false) => &self.kept,
        };
        let worth_keeping = peers.adds(&bits, u8::MAX) || anyway;
        let cost = self.cost(&trace);

        self.finished += u32::from(run.is_ok() && trace.stored);

        let baseline = match run {
            Ok(run) if worth_keeping => {
                self.spent += cost;
                self.effort += trace.effort();
                Baseline::new(&experiment, run, trace, anyway)
            }
            Ok(_) => return None,
            Err(doubt) => {
                if doubt.kind == DoubtKind::Traps && self.original.does_the_same_always(self.module) {
                    self.findings.trap.get_or_insert((launch.clone(), trace));
                }
                Err(doubt)
            }
        };
        let baseline = baseline.and_then(|baseline| match baseline.nondeterministic.clone() {
            None => Ok(baseline),
            Some(doubt) => {
                let (launch, plan) = (launch.clone(), plan.clone());
                let trial = Trial { launch, baseline, free_of_races: false, has_effect: false, plan };
                let is_wider = |known: &Trial| trial.reach() > known.reach();
                if trial.baseline.void(true).is_none()
                    && self.findings.nondeterministic.as_ref().is_none_or(is_wider)
                {
                    self.findings.nondeterministic = Some(trial);
                }
                Err(doubt)
            }
        });
        match baseline {
            Ok(mut baseline) => {
                baseline.bound = self.depth(&plan, &baseline);
                let void = self.overrun(&plan, &baseline).map(|text| Doubt::new(DoubtKind::Undefined, text));
                baseline.trace.source.void = baseline.trace.source.void.take().or(void);
                // A launch that changes nothing can show a fault, but no kernel is right for matching it.
                let has_effect = baseline.has_effect(&experiment);
                if !has_effect && !anyway && !self.kept.adds(&bits, u8::MAX) {
                    return None;
                }
                if self.kept.adds(&bits, seen::EXECUTED) {
                    self.renewed = self.spent;
                }
                self.kept.add(&bits);
                if convincing && has_effect {
                    self.convincing.add(&bits);
                }
                if binding && has_effect {
                    self.binding.add(&bits);
                }
                self.findings.trials.push(Trial { launch, baseline, free_of_races, has_effect, plan });
                self.stalled = 0;
                None
            }
            Err(doubt) => {
                if goes_further || (doubt.kind == DoubtKind::Race && self.findings.race.is_none()) {
                    self.leads.push(if doubt.kind == DoubtKind::TooLong {
                        self.planner.shrunk(plan)
                    } else {
                        plan
                    });
                }
                if doubt.kind == DoubtKind::Race {
                    self.findings.race.get_or_insert_with(|| doubt.clone());
                }
                if self.findings.doubt.as_ref().is_none_or(|known| doubt.kind > known.kind) {
                    self.findings.doubt = Some(doubt.clone());
                }
                Some(doubt.kind)
            }
        }
    }
}

impl Findings {
    /// A launch in words.
    pub fn describe(&self, trial: &Trial) -> String {
        self.world.describe(&trial.plan)
    }

    /// An address as an offset from a parameter or variable.
    pub fn place(&self, module: &Module, trial: &Trial, address: u64) -> Option<String> {
        self.world.place(module, &trial.plan, address)
    }
}
