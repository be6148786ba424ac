//! Judges answers to one row, by assembling and running them.

use std::cell::{LazyCell, OnceCell};
use std::fmt;

use anyhow::{Result, anyhow};
use redden_compiler::Compiler;
use redden_target::Target;
use redden_verify::{Candidate, Cost, Error, Examination, KernelReport, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::original::{Original, Sass};
use crate::{answer, contained};

/// The verdict on an answer, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Agree,
    Inconclusive,
    Differ,
    /// It, or the SASS, could not be read.
    Invalid,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// That of the worst kernel.
    pub verdict: Mark,
    /// Why it is not `agree`.
    pub reason: String,
    /// The share of the SASS instructions that ran in launches that agreed.
    pub coverage: f64,
    /// Wave instructions over the same launches. Both are 0 unless the answer and a reference agree.
    pub instructions: u64,
    pub reference_instructions: u64,
    pub kernels: Vec<KernelReport>,
}

/// What an answer's cost is measured against.
#[derive(Clone, Copy)]
pub enum Reference<'a> {
    /// No cost is wanted.
    None,
    Translation,
    /// This assembly, for each kernel in which it agrees, and redden's translation for the others.
    Given(&'a str),
}

impl Score {
    pub(crate) fn invalid(reason: String) -> Self {
        let kernels = Vec::new();
        Self {
            verdict: Mark::Invalid,
            reason,
            coverage: 0.0,
            instructions: 0,
            reference_instructions: 0,
            kernels,
        }
    }

    fn of(findings: Vec<Finding>) -> Self {
        let (kernels, costs): (Vec<_>, Vec<_>) = findings.into_iter().unzip();
        let mut score = Self { kernels, ..Self::invalid(String::new()) };
        (score.verdict, score.reason) = match score.worst() {
            None | Some(KernelReport { verdict: Verdict::Agree, .. }) => (Mark::Agree, String::new()),
            Some(KernelReport { demangled, difference: Some(difference), .. }) => {
                (Mark::Differ, format!("{demangled}: {}", difference.evidence))
            }
            Some(KernelReport { demangled, reason, .. }) => (
                Mark::Inconclusive,
                format!("{demangled}: {}", reason.as_deref().unwrap_or("no launch showed anything")),
            ),
        };
        let shares = || score.kernels.iter().map(|kernel| kernel.instructions);
        let total: usize = shares().map(|share| share.total).sum();
        score.coverage = shares().map(|share| share.reached).sum::<usize>() as f64 / total.max(1) as f64;
        if let Some(costs) = Option::<Vec<[u64; 2]>>::from_iter(costs) {
            [score.instructions, score.reference_instructions] =
                [0, 1].map(|side| costs.iter().map(|cost| cost[side]).sum());
        }
        score
    }

    /// The first kernel of those with the worst verdict.
    pub(crate) fn worst(&self) -> Option<&KernelReport> {
        self.kernels.iter().rev().max_by_key(|kernel| kernel.verdict)
    }

    pub(crate) const COLUMNS: [&str; 3] = ["verdict", "coverage", "reason"];

    /// The cells of [`Self::COLUMNS`].
    pub(crate) fn cells(&self) -> [Value; 3] {
        [self.verdict.to_string().into(), self.coverage.into(), self.reason.as_str().into()]
    }
}

/// How an answer did in one kernel, and its cost beside the reference's.
type Finding = (KernelReport, Option<[u64; 2]>);

fn assembled(cell: &str, target: Target) -> Result<Candidate, String> {
    Candidate::read("", answer::assembly(cell)?.as_bytes(), target).map_err(|error| match error {
        Error::Candidate { problem, .. } => problem,
        other => other.to_string(),
    })
}

/// A reference, which is assembled only if some right answer is not the same text.
struct Yardstick {
    cell: String,
    target: Target,
    candidate: OnceCell<Option<Candidate>>,
}

impl Yardstick {
    fn new(cell: String, target: Target) -> Self {
        Self { cell, target, candidate: OnceCell::new() }
    }

    /// Its cost, if it agrees. `answer` does, at the cost given.
    fn cost(&self, examination: &Examination, (answer, cost): (&str, &Cost)) -> Option<Cost> {
        if answer == self.cell {
            return Some(cost.clone());
        }
        let (report, cost) = examination
            .measure(self.candidate.get_or_init(|| assembled(&self.cell, self.target).ok()).as_ref()?);
        (report.verdict == Verdict::Agree).then_some(cost)
    }
}

/// The seconds that a compiler gets by default. LLVM needs far more for a few kernels, which must not hold up the rest.
pub const TIMEOUT: u64 = 300;

pub struct Judge {
    pub(crate) compiler: Compiler,
    pub seed: u64,
}

impl Judge {
    /// Fails if LLVM is missing or broken, which must not pass for a fault of every answer.
    pub fn new(seed: u64, target: Target) -> Result<Self> {
        Self::with_timeout(seed, target, TIMEOUT)
    }

    pub(crate) fn with_timeout(seed: u64, target: Target, seconds: u64) -> Result<Self> {
        let compiler = Compiler::find(target)?.limited(seconds);
        compiler.admit()?;
        Candidate::check_assembler().map_err(|cause| {
            anyhow!("LLVM fails on the simplest assembly; `redden doctor` says more: {cause}")
        })?;
        Ok(Self { compiler, seed })
    }

    /// A score for each answer. An error means that the SASS cannot be read.
    pub fn score(&self, sass: Sass, answers: &[&str], reference: Reference) -> Result<Vec<Score>, String> {
        contained(|| Ok(self.score_read(&Original::read(sass)?, answers, reference)))
    }

    /// The score of a row's own AMD side.
    pub(crate) fn check(&self, original: &Original, assembly: &str) -> Score {
        self.score_read(original, &[assembly], Reference::None).remove(0)
    }

    fn score_read(&self, original: &Original, answers: &[&str], reference: Reference) -> Vec<Score> {
        let target = self.compiler.target();
        let given = if let Reference::Given(cell) = reference {
            Some(Yardstick::new(cell.into(), target))
        } else {
            None
        };
        let mut entries =
            Vec::from_iter(answers.iter().map(|&cell| Ok((cell, assembled(cell, target)?, Vec::new()))));
        for (module, kernel) in original.kernels() {
            // The launches depend on the SASS alone, so all answers share the search for them.
            let examination = LazyCell::new(|| {
                Examination::with_guesses(module, kernel, original.guessed_lines(), self.seed)
            });
            let mut reference_cost = None;
            for (cell, candidate, findings) in entries.iter_mut().flatten() {
                let examination = match &*examination {
                    Ok(examination) => examination,
                    Err(cause) => {
                        let (function, reason) = (module.function(kernel), Some(cause.to_string()));
                        findings.push((KernelReport::untried(function, Verdict::Inconclusive, reason), None));
                        continue;
                    }
                };
                let (report, cost) = examination.measure(candidate);
                let given = || given.as_ref()?.cost(examination, (cell, &cost));
                let own = || examination.cost(&Candidate::translate(module, kernel, &self.compiler).ok()?);
                // Most answers of a model are wrong, and then no translation is needed.
                let wants_cost = report.verdict == Verdict::Agree && !matches!(reference, Reference::None);
                let beside = wants_cost.then(|| {
                    let reference = reference_cost.get_or_insert_with(|| given().or_else(own));
                    reference.as_ref().map(|reference| cost.beside(reference))
                });
                findings.push((report, beside.flatten()));
            }
        }
        let score =
            |entry: Result<_, _>| entry.map_or_else(Score::invalid, |(_, _, findings)| Score::of(findings));
        entries.into_iter().map(score).collect()
    }
}
