//! Gives the lower half of a wave one of two words and the upper half the other. Where both were loaded, the lanes choose
//! the address instead, so that a lane loads a whole row of one tile, and not half a row of each of two.

use super::{
    linear::{LANE_BITS, Linear},
    placement::Placer,
    twins::{Pair, are_alike, is_lanewise},
};
use crate::ir::{Function, IntOp, Op, Space, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions may lie between a tile and its loads.
const MAX_SOURCES: usize = 24;

/// Whether a tile comes from shared memory as it lies there. Of two transposed ones, the same rows would share banks.
pub(super) fn is_loaded(function: &Function, tile: ValueId) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![tile]);
    while let Some(value) = pending.pop() {
        match function[value].op {
            _ if seen.len() > MAX_SOURCES => return false,
            _ if !seen.insert(value) => {}
            Op::Load(Space::Shared, _) | Op::Undefined => {}
            Op::Phi => pending.extend(&function[value].args),
            _ => return false,
        }
    }
    true
}

#[derive(Default)]
pub(super) struct Halves {
    chosen: FxHashMap<Pair, ValueId>,
    /// New phis, with those between which they choose.
    unfinished: Vec<(ValueId, Pair)>,
}

impl Halves {
    pub fn choose(&mut self, placer: &mut Placer<'_>, pair @ [lower, upper]: Pair) -> ValueId {
        if let Some(known) = self.chosen.get(&pair).copied().or((lower == upper).then_some(lower)) {
            return known;
        }
        let chosen = self.among_operands(placer, pair).unwrap_or_else(|| {
            let is_upper = placer.condition(Linear::thread(LANE_BITS).bit(LANE_BITS - 1));
            placer.compute(Op::Select, placer.function[lower].ty, &[is_upper, upper, lower])
        });
        *self.chosen.entry(pair).or_insert(chosen)
    }

    fn among_operands(&mut self, placer: &mut Placer<'_>, pair: Pair) -> Option<ValueId> {
        let ([x, y], places) =
            (pair.map(|value| placer.function[value].clone()), pair.map(|value| placer.after(&[value])));
        if let [(Some(a), m), (Some(b), n)] = pair.map(|value| placer.split(value))
            && x.ty == Type::I32
            && m | n != 0
        {
            // What both constants have stays outside, for the load to take as its offset.
            let offsets = [m - m.min(n), n - m.min(n)].map(|offset| placer.word(offset));
            let [rest, offset] = [[a, b], offsets].map(|pair| self.choose(placer, pair));
            let sum = placer.int(IntOp::Add, rest, offset);
            return Some(placer.int_with(IntOp::Add, sum, m.min(n)));
        }
        if x.op == Op::Phi && y.op == Op::Phi && places[0].block == places[1].block {
            let phi = placer.phi(x.ty, places[0].block);
            self.unfinished.push((phi, pair));
            return Some(phi);
        }
        let operands = Vec::from_iter(x.args.iter().zip(&y.args).map(|(&a, &b)| [a, b]));
        let differing = operands.iter().filter(|[a, b]| a != b).count();
        let is_load = matches!(x.op, Op::Load(Space::Shared, _)) && placer.see_same_memory(pair);
        let saves_work = is_lanewise(x.op) && differing == 1;
        (are_alike(placer.function, pair) && (is_load || saves_work)).then_some(())?;
        let args = Vec::from_iter(operands.into_iter().map(|pair| self.choose(placer, pair)));
        Some(if is_load {
            placer.load_once(x.ty, &args, placer.after(&pair))
        } else {
            placer.compute(x.op, x.ty, &args)
        })
    }

    /// Those that the picker made must have their arguments by now.
    pub fn finish_phis(&mut self, placer: &mut Placer<'_>) {
        while let Some((phi, pair)) = self.unfinished.pop() {
            let [lower, upper] = pair.map(|value| placer.function[value].args.clone());
            let args = lower.into_iter().zip(upper).map(|(x, y)| self.choose(placer, [x, y])).collect();
            placer.function[phi].args = args;
        }
    }
}
