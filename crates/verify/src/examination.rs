//! Judging a kernel on made-up launches.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use redden_sass::{FunctionId, Gap, Module};

use crate::analysis::Original;
use crate::judge::{Doubt, DoubtKind, Outcome};
use crate::report::{Difference, Evidence, KernelReport, Verdict};
use crate::search::{Findings, Pins, search};
use crate::tally::Tally;
use crate::translation::Translation;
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
        let original = Original::new(module, kernel)?;
        Ok(Self { module, findings: search(module, &original, pins, seed)?, original, seed })
    }

    pub fn judge(&self, candidate: &Candidate) -> KernelReport {
        self.measure(candidate).0
    }

    pub fn measure(&self, candidate: &Candidate) -> (KernelReport, Cost) {
        let function = self.original.function(self.module);
        let mut tally = Tally::default();
        let kernel =
            candidate.kernel(self.module, function).ok_or_else(|| "the candidate has no such kernel".into());
        let convincing = match kernel
            .and_then(|kernel| Translation::new(&candidate.code, kernel, function, candidate.foreign))
        {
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

    /// Stops at the first difference. True if the launches that agree outweigh those that show nothing.
    fn run_trials(&self, translation: &Translation, tally: &mut Tally) -> bool {
        let Self { module, original, findings, .. } = self;
        let gaps = &original.function(module).gaps;
        if let Some(gap) = gaps.iter().find(|gap| matches!(gap, Gap::ConstantBank(_))) {
            tally.doubt(Doubt::new(DoubtKind::Unsupported, gap));
            return false;
        }
        let mut convincing = false;
        let own = LazyCell::new(|| findings.follow(module, original, translation.limits(), self.seed));
        for (number, trial) in
            findings.trials.iter().chain(std::iter::once(()).flat_map(|()| &*own)).enumerate()
        {
            let seed = self.seed.wrapping_add(number as u64);
            let experiment = findings.world.experiment(module, original, &trial.launch, trial.sample());
            match trial.baseline.judge(&experiment, translation, seed) {
                Outcome::Agree(allowances) => {
                    convincing |= trial.has_effect && (trial.free_of_races || findings.race.is_none());
                    tally.agree(&trial.baseline.trace, allowances);
                    tally.cost.0.extend(
                        (number < findings.trials.len()).then(|| (number, translation.executed.get())),
                    );
                }
                Outcome::Doubt(doubt) => tally.set_aside(doubt),
                Outcome::Differ(mut evidence) => {
                    if let Evidence::Memory { address, place, .. } = &mut evidence {
                        *place = findings.place(module, trial, *address);
                    }
                    tally.difference =
                        Some(Difference { launch: Some(findings.describe(trial)), evidence, repeat: None });
                    return false;
                }
            }
        }
        // What the emulator cannot run might be just where the fault is.
        let incomplete = tally.doubt.as_ref().is_some_and(|doubt| doubt.kind == DoubtKind::Unsupported);
        if !findings.trials.is_empty() && !findings.trials.iter().any(|trial| trial.has_effect) {
            tally.doubt(Doubt::new(
                DoubtKind::NothingStored,
                "the original stores only what is there already",
            ));
        }
        if tally.doubt.is_none() {
            findings.race.iter().chain(&findings.doubt).take(1).for_each(|doubt| tally.doubt(doubt.clone()));
        }
        convincing && !incomplete
    }
}
