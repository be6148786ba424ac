//! Making up launches: a coverage-guided search that involves the original alone.

mod banks;
mod data;
mod inputs;
mod pins;
mod plan;
mod world;

use redden_device::Launch;
use redden_sass::{Module, Op, op::MatrixOp};

pub use self::banks::with_made_up_banks;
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
/// Both limits grow by these factors in turn, for as long as nothing convincing has been found.
const PATIENCE: [u64; 3] = [1, 6, 36];
/// The search ends after this many launches that add nothing: fewer if every instruction has run and every store shown.
const STALL: [u32; 2] = [60, 12];

/// A launch that the original finishes with a settled result.
pub struct Trial {
    pub launch: Launch,
    pub baseline: Baseline,
    pub free_of_races: bool,
    pub has_effect: bool,
    plan: Plan,
}

impl Trial {
    /// Greater for launches that show more.
    fn reach(&self) -> (bool, u32) {
        let marks = self.baseline.trace.seen.iter().map(|bits| bits & (seen::EXECUTED | seen::LASTING));
        (self.free_of_races, marks.map(u8::count_ones).sum())
    }
}

/// What a search found.
pub struct Findings {
    pub world: World,
    pub trials: Vec<Trial>,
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
    let world = World::new(module, original, inputs.clone(), fixed);
    let mut search = Search {
        module,
        original,
        planner: Planner::new(module, original, &inputs, seed),
        findings: Findings { world, trials: Vec::new(), doubt: None, race: None },
        tried: Coverage::default(),
        kept: Coverage::default(),
        convincing: Coverage::default(),
        binding: Coverage::default(),
        leads: Vec::new(),
        spent: 0,
        renewed: 0,
        patience: 0,
        finished: 0,
        stalled: 0,
    };
    for patience in PATIENCE {
        (search.patience, search.stalled) = (patience, 0);
        search.run();
        // The last round is for kernels that take long whatever they are given.
        if search.is_convinced() || (search.finished > 0 && patience > PATIENCE[0]) {
            break;
        }
    }
    search.findings.trials.sort_by_key(|trial| trial.baseline.trace.steps);
    Ok(search.findings)
}

impl Search<'_> {
    fn is_convinced(&self) -> bool {
        !self.convincing.0.is_empty()
    }

    fn has_budget(&self) -> bool {
        self.spent < (self.renewed + BUDGET * self.patience).min(RENEWALS * BUDGET * self.patience)
    }

    /// One round, at the present patience.
    fn run(&mut self) {
        self.try_plain_launches();
        if !self.is_convinced() && self.planner.grant_shared_memory() {
            self.try_plain_launches();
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
            for size in sizes {
                if self.is_convinced() || self.spent > limit {
                    return;
                }
                let plan = self.planner.plain(block, size);
                if size < too_large && self.attempt(plan, false) == Some(DoubtKind::TooLong) {
                    too_large = size.max(2);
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
        trace.steps + trace.steps * PRODUCT_COST * products / reached.max(1)
    }

    /// Runs a launch, and keeps it if it shows something new or is wanted `anyway`. Says why it failed, if it did.
    fn attempt(&mut self, mut plan: Plan, anyway: bool) -> Option<DoubtKind> {
        let longest = self.findings.trials.iter().map(|trial| trial.baseline.trace.steps).max().unwrap_or(0);
        let allowed = STEPS_PER_LAUNCH * self.patience;
        let allowed = (3 * longest).clamp(allowed, 4 * allowed);
        let world = &self.findings.world;
        let launch = world.launch(self.module, self.original, &mut plan);
        let experiment = world.experiment(self.module, self.original, &launch);
        let (trace, run) = world.explore(&experiment, &plan, &self.planner.thresholds, allowed);
        self.spent += OVERHEAD + self.cost(&trace);
        self.stalled += 1;

        let mut bits = trace.seen.clone();
        bits.extend(self.planner.orders(&plan));
        let goes_further = self.tried.adds(&bits, seen::EXECUTED);
        self.tried.add(&bits);
        let free_of_races = trace.is_free_of_races(&experiment);
        let convincing = free_of_races && trace.hazard.is_none();
        let binding = convincing && trace.undefined_in_source.is_none();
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
                Baseline::new(&experiment, run, trace)
            }
            Ok(_) => return None,
            Err(doubt) => Err(doubt),
        };
        match baseline {
            Ok(baseline) => {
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
