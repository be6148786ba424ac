//! The loss of connectionist temporal classification, and its gradient. Class zero is the blank.

use crate::{Fault, Memory, Outcome, Tensor};

const IMPOSSIBLE: f64 = f64::NEG_INFINITY;

#[derive(Clone, Debug)]
pub struct Labels {
    /// Those of all sequences, one after another.
    pub classes: Vec<i64>,
    pub lengths: Vec<i64>,
    pub input_lengths: Vec<i64>,
}

fn log_sum(a: f64, b: f64) -> f64 {
    if a.min(b) == IMPOSSIBLE { a.max(b) } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

/// For each time and state, the logarithm of the chance of all paths that end there.
fn paths(states: &[usize], scores: &[&[f64]]) -> Vec<Vec<f64>> {
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for scores in scores {
        let before = |s: usize| match rows.last() {
            None if s < 2 => 0.0,
            None => IMPOSSIBLE,
            Some(last) => {
                let may_skip = s >= 2 && states[s] != states[s - 2];
                last[s.saturating_sub(1 + usize::from(may_skip))..=s]
                    .iter()
                    .copied()
                    .fold(IMPOSSIBLE, log_sum)
            }
        };
        rows.push((0..states.len()).map(|s| before(s) + scores[states[s]]).collect());
    }
    rows
}

/// `activations` has the axes class, sequence and time, and goes through a softmax. A sequence whose labels cannot be
/// reached has no cost and no gradient.
pub fn loss(
    memory: Memory,
    activations: &Tensor,
    labels: &Labels,
    costs: &Tensor,
    gradients: Option<&Tensor>,
) -> Outcome {
    let [classes, batch, times] = [0, 1, 2].map(|axis| activations.axes[axis].size);
    let mut scores = memory.reals(activations)?;
    for row in scores.chunks_mut(classes) {
        let total = row.iter().copied().fold(IMPOSSIBLE, log_sum);
        row.iter_mut().for_each(|score| *score -= total);
    }
    let (mut all_costs, mut all_gradients) = (vec![0.0; batch], vec![0.0; scores.len()]);
    let mut remaining = &labels.classes[..];
    for (sequence, cost) in all_costs.iter_mut().enumerate() {
        let (own, length) = (
            remaining.split_off(..labels.lengths[sequence] as usize),
            labels.input_lengths[sequence] as usize,
        );
        let own = own.filter(|own| length <= times && own.iter().all(|&class| (class as usize) < classes));
        let own = own
            .ok_or_else(|| Fault(format!("the labels or lengths of sequence {sequence} are out of range")))?;
        let states = Vec::from_iter(own.iter().flat_map(|&class| [0, class as usize]).chain([0]));
        let start = |time: usize| (time * batch + sequence) * classes;
        let rows = Vec::from_iter((0..length).map(|time| &scores[start(time)..][..classes]));
        let forward = paths(&states, &rows);
        let ends = forward.last().into_iter().flat_map(|last| last.iter().rev().take(2));
        let total = ends.copied().fold(IMPOSSIBLE, log_sum);
        if total == IMPOSSIBLE {
            continue;
        }
        *cost = -total;
        let backward =
            paths(&Vec::from_iter(states.iter().rev().copied()), &Vec::from_iter(rows.iter().rev().copied()));
        for (time, row) in rows.iter().enumerate() {
            let gradient = &mut all_gradients[start(time)..][..classes];
            gradient.iter_mut().zip(*row).for_each(|(gradient, score)| *gradient = score.exp());
            for (s, &class) in states.iter().enumerate().filter(|&(_, &class)| row[class] > IMPOSSIBLE) {
                let through =
                    forward[time][s] + backward[length - 1 - time][states.len() - 1 - s] - row[class];
                gradient[class] -= (through - total).exp();
            }
        }
    }
    memory.store_reals(costs, &all_costs)?;
    gradients.map_or(Ok(()), |gradients| memory.store_reals(gradients, &all_gradients))
}
