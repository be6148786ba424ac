//! Launches made for one candidate: at the numbers that it compares with, and then towards its code that has not run.

use redden_emulator::Survey;
use redden_sass::Module;

use super::plan::Plan;
use super::{Ceiling, Findings, Search, Trial};
use crate::analysis::Original;

/// How many of its integers are followed, and what each may cost, in the search's own measure.
const MOST_LIMITS: usize = 4;
const LIMIT_BUDGET: u64 = 20_000;
/// What the pursuit of its code may cost since that last found any, and in all.
const PURSUIT_BUDGETS: [u64; 2] = [40_000, 160_000];

const CEILING: Ceiling = Ceiling { effort: 1_500_000, kept: u64::MAX };

pub struct Follower<'a> {
    search: Search<'a>,
    /// The launches that others are derived from. Later ones have reached more of the candidate.
    parents: Vec<Plan>,
}

impl<'a> Follower<'a> {
    /// `None` if the search found no launch to start from, or may not vary it.
    pub fn new(
        module: &'a Module,
        original: &'a Original,
        findings: &'a Findings,
        seed: u64,
    ) -> Option<Self> {
        let mut search = Search { ceiling: CEILING, ..Search::new(module, original, &findings.world, !seed) };
        search.findings.overruns_stack = findings.overruns_stack;
        Some(Self { search, parents: vec![findings.parent.clone()?] })
    }

    /// Launches for the numbers that the candidate compares with and the original does not.
    pub fn at_limits(&mut self, survey: &Survey) -> Vec<Trial> {
        let (search, parent) = (&mut self.search, &self.parents[0]);
        let known = search.planner.thresholds.clone();
        // Small numbers and narrow masks have been passed already, and a kernel for AMD unpacks its indices with some.
        let is_known = |limit: u32| {
            limit.wrapping_add(4) < 9
                || [0x3ff, 0xffff, 0x7fff_ffff].contains(&limit)
                || known.iter().any(|known| known.wrapping_sub(limit).wrapping_add(1) <= 2)
        };
        let mut limits =
            Vec::from_iter(survey.integer_limits.iter().copied().filter(|&limit| !is_known(limit)));
        limits.sort_unstable_by_key(|&limit| (limit.wrapping_add(1).is_power_of_two(), !limit));
        limits.dedup();
        for &limit in limits.iter().take(MOST_LIMITS) {
            search.planner.thresholds = vec![limit];
            search.probe(search.planner.around(parent, limit), LIMIT_BUDGET);
        }
        search.planner.thresholds = [known, limits].concat();

        let known = search.original.float_limits();
        let floats = survey.float_limits.iter().copied().filter(|limit| !known.contains(limit));
        search.probe(Vec::from_iter(search.planner.near(parent, floats.collect())), LIMIT_BUDGET);
        (search.spent, search.renewed) = (0, 0);
        std::mem::take(&mut search.findings.trials)
    }

    /// Another launch, a few changes away from those that have reached furthest, while the budget lasts.
    pub fn next_trial(&mut self) -> Option<Trial> {
        let search = &mut self.search;
        while !search.is_exhausted()
            && search.spent < (search.renewed + PURSUIT_BUDGETS[0]).min(PURSUIT_BUDGETS[1])
        {
            let (parent, renewed) = (search.planner.pick(&self.parents), search.renewed);
            let plan = search.planner.mutated(parent);
            search.attempt(plan, true);
            search.renewed = renewed;
            if let Some(trial) =
                search.findings.trials.pop().filter(|trial| trial.baseline.trace.source.is_empty())
            {
                return Some(trial);
            }
        }
        None
    }

    /// A launch has reached more of the candidate.
    pub fn pursue(&mut self, trial: Trial) {
        self.search.renewed = self.search.spent;
        self.parents.push(trial.plan);
    }
}
