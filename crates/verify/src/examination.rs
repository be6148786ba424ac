//! Judging a kernel on made-up launches.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use redden_device::Launch;
use redden_emulator::{Fault, FaultKind};
use redden_sass::{FunctionId, Gap, Module};

use crate::analysis::Original;
use crate::judge::{Agreement, Doubt, DoubtKind, Outcome, Trace};
use crate::report::{Difference, Evidence, KernelReport, Verdict};
use crate::search::{Findings, Follower, Pins, Trial, search};
use crate::tally::Tally;
use crate::translation::{Failure, Schedule, Translation};
use crate::{Candidate, Error};

/// The wave instructions that a candidate took for each launch of an examination in which it agreed.
#[derive(Clone, Debug, Default)]
pub struct Cost(BTreeMap<usize, u64>);

impl Cost {
    /// Its total and another's, over the launches that both have.
    pub fn beside(&self, other: &Self) -> [u64; 2] {
        let shared = self.0.iter().filter_map(|(launch, own)| Some((own, other.0.get(launch)?)));
        shared.fold([0, 0], |[ours, theirs], (own, other)| [ours + own, theirs + other])
    }
}

/// A kernel and the launches made up for it. Most depend on the original alone, so one examination can judge
/// any number of candidates.
pub struct Examination<'m> {
    module: &'m Module,
    original: Original,
    seed: u64,
    findings: Findings,
}

impl<'m> Examination<'m> {
    pub fn new(module: &'m Module, kernel: FunctionId, pins: &Pins, seed: u64) -> Result<Self, Error> {
        Self::of(module, Original::new(module, kernel)?, pins, seed)
    }

    /// For a listing in which the number on each of these lines, in order, is only a guess.
    pub fn with_guesses(
        module: &'m Module,
        kernel: FunctionId,
        lines: &[u32],
        seed: u64,
    ) -> Result<Self, Error> {
        let original = Original { guessed_lines: lines.to_vec(), ..Original::new(module, kernel)? };
        Self::of(module, original, &Pins::default(), seed)
    }

    fn of(module: &'m Module, original: Original, pins: &Pins, seed: u64) -> Result<Self, Error> {
        Ok(Self { module, findings: search(module, &original, pins, seed)?, original, seed })
    }

    pub fn judge(&self, candidate: &Candidate) -> KernelReport {
        self.measure(candidate).0
    }

    pub fn measure(&self, candidate: &Candidate) -> (KernelReport, Cost) {
        let function = self.original.function(self.module);
        let mut tally = Tally::default();
        let convincing = match self.translation(candidate) {
            Ok(translation) => self.run_trials(&translation, &mut tally),
            Err(message) => {
                tally.difference = Some(Difference {
                    launch: None,
                    evidence: Evidence::Interface { message },
                    repeat: None,
                });
                false
            }
        };
        let mut report = tally.report(function, &self.original, convincing);
        if let (Verdict::Agree, Some(race)) = (report.verdict, &self.findings.race) {
            report.reason.get_or_insert_with(|| format!("other launches were set aside: {race}"));
        }
        (report, tally.cost)
    }

    /// What a translation that needs no judging takes, in the launches that it finishes.
    pub fn cost(&self, candidate: &Candidate) -> Option<Cost> {
        let translation = self.translation(candidate).ok()?;
        let cost = |(number, trial): (usize, &Trial)| {
            let experiment =
                self.findings.world.experiment(self.module, &self.original, &trial.launch, trial.sample());
            trial.baseline.run(&experiment, &translation, Schedule::Plain, false).ok()?;
            Some((number, translation.executed.get()))
        };
        Some(Cost(self.findings.trials.iter().enumerate().filter_map(cost).collect()))
    }

    fn translation<'c>(&self, candidate: &'c Candidate) -> Result<Translation<'c>, String> {
        let function = self.original.function(self.module);
        let kernel = candidate.kernel(self.module, function).ok_or("the candidate has no such kernel")?;
        Translation::new(&candidate.code, kernel, function, candidate.foreign)
    }

    /// Stops at the first difference. True if the launches that agree outweigh those that show nothing.
    fn run_trials(&self, translation: &Translation, tally: &mut Tally) -> bool {
        let Self { module, original, findings, .. } = self;
        let gaps = &original.function(module).gaps;
        if let Some(gap) = gaps.iter().find(|gap| matches!(gap, Gap::ConstantBank(_))) {
            tally.doubt(Doubt::new(DoubtKind::Unsupported, gap));
            return false;
        }
        if let Some((launch, trace)) = &findings.trap {
            return self.try_trap(translation, launch, trace, tally);
        }
        // A launch with no defined result is a last resort, since a difference there leaves no verdict.
        let is_void = |trial: &Trial| trial.baseline.void(translation.is_foreign()).is_some();
        let can_convince =
            |trial: &Trial| trial.has_effect && (trial.free_of_races || findings.race.is_none());
        let has_better = findings.trials.iter().any(|trial| can_convince(trial) && !is_void(trial));
        let mut convincing = false;
        for (number, trial) in
            findings.trials.iter().enumerate().filter(|(_, trial)| !(has_better && is_void(trial)))
        {
            let ControlFlow::Continue(agrees) = self.try_launch(translation, trial, tally) else {
                return false;
            };
            convincing |= agrees && can_convince(trial);
            tally.cost.0.extend(agrees.then(|| (number, translation.executed.get())));
        }
        if convincing && self.follow(translation, tally).is_break() {
            return false;
        }
        let nondeterministic = findings
            .nondeterministic
            .as_ref()
            .filter(|trial| !convincing || tally.lacks_a_store_of(original, &trial.baseline.trace));
        if nondeterministic.is_some_and(|trial| self.try_launch(translation, trial, tally).is_break()) {
            return false;
        }
        if !findings.trials.is_empty() && !findings.trials.iter().any(|trial| trial.has_effect) {
            tally.doubt(Doubt::new(
                DoubtKind::NothingStored,
                "the original stores only what is there already",
            ));
        }
        if tally.doubt.is_none() {
            findings.race.iter().chain(&findings.doubt).take(1).for_each(|doubt| tally.doubt(doubt.clone()));
        }
        convincing
    }

    /// Whether the translation of a stub traps too. Which threads print before that is a matter of chance.
    fn try_trap(&self, translation: &Translation, launch: &Launch, trace: &Trace, tally: &mut Tally) -> bool {
        const STEPS: u64 = 10_000_000;
        let world = &self.findings.world;
        let experiment = world.experiment(self.module, &self.original, launch, None);
        let message = match translation.run(&experiment, &world.memory, Schedule::Plain, STEPS, true) {
            Err(Failure::Fault(Fault { kind: FaultKind::Trap { .. }, .. })) => {
                tally.agree(trace, Agreement::default());
                return true;
            }
            Err(Failure::CannotRun(doubt)) => {
                tally.set_aside(doubt);
                return false;
            }
            Err(Failure::Interface(message)) => message,
            Err(Failure::Fault(_)) | Ok(_) => {
                "the original always traps, and the translation does not".into()
            }
        };
        tally.difference =
            Some(Difference { launch: None, evidence: Evidence::Interface { message }, repeat: None });
        false
    }

    /// Tries launches that are made for this translation.
    fn follow(&self, translation: &Translation, tally: &mut Tally) -> ControlFlow<()> {
        let Some(mut follower) = Follower::new(self.module, &self.original, &self.findings, self.seed) else {
            return ControlFlow::Continue(());
        };
        let survey = translation.survey();
        let mut try_launch = |trial: &Trial| match trial.baseline.void(true) {
            Some(_) => ControlFlow::Continue(false),
            None => self.try_launch(translation, trial, tally),
        };
        for trial in follower.at_limits(&survey) {
            try_launch(&trial)?;
        }
        let unreached =
            || survey.instructions.iter().filter(|at| !translation.reached.borrow().contains(at)).count();
        let mut left = unreached();
        while left > 0
            && let Some(trial) = follower.next_trial()
        {
            try_launch(&trial)?;
            if unreached() < left {
                left = unreached();
                follower.pursue(trial);
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether it agrees. Breaks at a difference.
    fn try_launch(
        &self,
        translation: &Translation,
        trial: &Trial,
        tally: &mut Tally,
    ) -> ControlFlow<(), bool> {
        let Self { module, original, findings, .. } = self;
        let experiment = findings.world.experiment(module, original, &trial.launch, trial.sample());
        match trial.baseline.judge(&experiment, translation, self.seed.wrapping_add(tally.tried())) {
            Outcome::Agree(agreement) => {
                tally.agree(&trial.baseline.trace, agreement);
                ControlFlow::Continue(true)
            }
            Outcome::Doubt(doubt) => {
                tally.set_aside(doubt);
                ControlFlow::Continue(false)
            }
            Outcome::Differ(mut evidence) => {
                if let Evidence::Memory { address, place, .. } = &mut evidence {
                    *place = findings.place(module, trial, *address);
                }
                tally.difference =
                    Some(Difference { launch: Some(findings.describe(trial)), evidence, repeat: None });
                ControlFlow::Break(())
            }
        }
    }
}
