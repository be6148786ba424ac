//! The figures for a whole file.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::Serialize;

use super::Outcome;
use crate::judge::Mark;

const MOST_K: u64 = 100;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub rows: u64,
    /// The distinct questions.
    pub tasks: u64,
    /// The sum of the next four.
    pub answers: u64,
    pub agree: u64,
    pub differ: u64,
    pub inconclusive: u64,
    pub invalid: u64,
    /// For each k up to the fewest answers that a task has.
    pub pass_at_k: BTreeMap<u64, f64>,
    pub cost: Cost,
}

/// Wave instructions, of the answers that agree and have a reference that does.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Cost {
    pub answers: u64,
    pub instructions: u64,
    pub reference_instructions: u64,
    /// The geometric mean, so that no one long kernel decides it.
    pub ratio: Option<f64>,
}

#[derive(Default)]
pub struct Tally {
    summary: Summary,
    /// How many answers each task has, and how many of them agree.
    tasks: HashMap<String, (u64, u64)>,
    log_ratios: f64,
}

/// The chance that some of `k` answers drawn without replacement is right.
fn pass_at(k: u64, (answers, right): (u64, u64)) -> f64 {
    let wrong_draw = |drawn| (answers - right).saturating_sub(drawn) as f64 / (answers - drawn) as f64;
    1.0 - (0..k).map(wrong_draw).product::<f64>()
}

impl Tally {
    pub fn add(&mut self, outcome: &Outcome) {
        let summary = &mut self.summary;
        summary.rows += u64::from(outcome.answer == 0);
        summary.answers += 1;
        *match outcome.verdict {
            Mark::Agree => &mut summary.agree,
            Mark::Differ => &mut summary.differ,
            Mark::Inconclusive => &mut summary.inconclusive,
            Mark::Invalid => &mut summary.invalid,
        } += 1;
        let (answers, right) = self.tasks.entry(outcome.task.clone()).or_default();
        *answers += 1;
        *right += u64::from(outcome.verdict == Mark::Agree);
        if outcome.instructions > 0 && outcome.reference_instructions > 0 {
            summary.cost.answers += 1;
            summary.cost.instructions += outcome.instructions;
            summary.cost.reference_instructions += outcome.reference_instructions;
            self.log_ratios += (outcome.instructions as f64 / outcome.reference_instructions as f64).ln();
        }
    }

    pub fn summary(&self) -> Summary {
        // Sorted, so that the sums round the same way in every run.
        let mut alike = BTreeMap::<_, f64>::new();
        self.tasks.values().for_each(|&counts| *alike.entry(counts).or_default() += 1.0);
        let fewest = alike.keys().next().map_or(0, |&(answers, _)| answers);
        let tasks = self.tasks.len() as u64;
        let mean =
            |k| alike.iter().map(|(&counts, many)| many * pass_at(k, counts)).sum::<f64>() / tasks as f64;
        let pass_at_k = (1..=fewest.min(MOST_K)).map(|k| (k, mean(k))).collect();
        let mut summary = Summary { tasks, pass_at_k, ..self.summary.clone() };
        let costed = summary.cost.answers;
        summary.cost.ratio = (costed > 0).then(|| (self.log_ratios / costed as f64).exp());
        summary
    }
}

impl Summary {
    pub(super) fn counts(&self) -> [(Mark, u64); 4] {
        [
            (Mark::Agree, self.agree),
            (Mark::Differ, self.differ),
            (Mark::Inconclusive, self.inconclusive),
            (Mark::Invalid, self.invalid),
        ]
    }

    /// The usual values of pass@k and the last, and the cost: each a name and a value.
    pub(super) fn figures(&self) -> Vec<(String, String)> {
        let is_usual = |k: u64| [1, 5, 10, self.pass_at_k.len() as u64].contains(&k);
        let usual = self.pass_at_k.iter().filter(|&(&k, _)| is_usual(k));
        let passes = usual.map(|(k, share)| (format!("pass@{k}"), format!("{:.1}%", 100.0 * share)));
        let cost = |ratio| ("cost".into(), format!("{ratio:.2} times the reference's instructions"));
        passes.chain(self.cost.ratio.map(cost)).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = [("rows".into(), self.rows), ("answers".into(), self.answers)];
        let counts = sizes.into_iter().chain(self.counts().map(|(mark, count)| (mark.to_string(), count)));
        let mut lines = counts.map(|(name, count)| (name, count.to_string())).chain(self.figures());
        lines.try_for_each(|(name, value)| writeln!(f, "{name:<13} {value}"))
    }
}

#[cfg(test)]
mod tests {
    use super::pass_at;

    #[test]
    fn pass_at_k_is_the_share_of_subsets_with_a_right_answer() {
        for (right, k) in (0..=6).flat_map(|right| (1..=6).map(move |k| (right, k))) {
            let subsets = Vec::from_iter((0..64u32).filter(|subset| u64::from(subset.count_ones()) == k));
            let passing = subsets.iter().filter(|&subset| subset % (1 << right) != 0).count();
            assert!((pass_at(k, (6, right)) - passing as f64 / subsets.len() as f64).abs() < 1e-12);
        }
    }
}
