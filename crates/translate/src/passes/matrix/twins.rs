//! Infers which values are best kept in WMMA's layout.
//!
//! A lane holds sums of two rows, eight apart, and programs treat the two alike. Two values that the same operation
//! makes, one for each row, are *twins*. A turn only moves words between twins and lanes, so it commutes with such an
//! operation. Twins are followed from each product's result for as long as they lead to another product or round a loop.

use super::{FIRST_TILE, product_of, warps::Warps};
use crate::ir::{Args, BlockId, Collective, FloatOp, Function, Inst, Op, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) type Pair = [ValueId; 2];

/// Each round of the search crosses one more back edge.
const MAX_ROUNDS: usize = 8;

#[derive(Default)]
pub(super) struct Twins(FxHashMap<ValueId, Pair>);

/// Whether each lane's result follows from that lane's operands, and it does no harm to compute it anywhere.
pub(super) fn is_lanewise(op: Op) -> bool {
    op.is_pure() && !op.is_leaf() && op.space().is_none()
}

pub(super) fn is_shuffle(inst: &Inst) -> bool {
    matches!(inst.op, Op::Collective { kind: Collective::Shuffle(_), .. })
}

fn commutes(inst: &Inst) -> bool {
    match inst.op {
        Op::Int(op) => op.commutes(),
        // Which double NaN comes out depends on the order.
        Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma | FloatOp::Min | FloatOp::Max, _) => {
            inst.ty != Type::I64
        }
        Op::FlushedProduct(_) => true,
        _ => false,
    }
}

/// The pairs among a product's arguments that belong to rows eight apart.
fn arguments(product: &Inst) -> impl Iterator<Item = Pair> + '_ {
    let (args, steps) = (&product.args, (product.args.len() - FIRST_TILE) / 4);
    let addends = (1..5).map(|at| [args[at], args[at + 4]]);
    let tiles = [0, 2 * steps]
        .into_iter()
        .flat_map(move |factor| (0..steps).map(move |step| FIRST_TILE + factor + step));
    addends.chain(tiles.map(move |at| [args[at], args[at + steps]]))
}

impl Twins {
    /// Each of a product's words must be taken once, just after it.
    pub fn find(function: &Function, warps: &Warps, homes: &[BlockId]) -> Self {
        let (mut twins, users) = (Self::default(), function.users());
        let blocks = Vec::from_iter(warps.flow.order.iter().copied().filter(|&block| warps.is_whole(block)));
        let insts = || blocks.iter().flat_map(|&block| &function[block].insts);
        let mut wanted = Vec::new();
        for product in insts().filter(|&&inst| product_of(&function[inst]).is_some()) {
            let words = &users[product.index()];
            for pair in (0..4).map(|word| [words[word], words[word + 4]]) {
                twins.add(pair);
                wanted.push(pair);
            }
            wanted.extend(arguments(&function[*product]));
        }
        for _ in 0..MAX_ROUNDS {
            let before = twins.0.len();
            for &block in &blocks {
                let phis = function[block].phis.iter().filter(|_| warps.is_entered_whole(function, block));
                for &value in phis.chain(&function[block].insts) {
                    if let Some(other) = twins.partner(function, &users, homes, value) {
                        twins.add([value, other]);
                        wanted.extend(
                            (function[value].op == Op::Phi && warps.is_header(block))
                                .then_some([value, other]),
                        );
                    }
                }
            }
            if twins.0.len() == before {
                break;
            }
        }

        let mut kept = FxHashSet::default();
        while let Some(pair) = wanted.pop() {
            if twins.of(pair[0]) == Some(pair) && kept.insert(pair) {
                wanted.extend(twins.operands(function, pair));
            }
        }
        twins.0.retain(|_, pair| kept.contains(pair));
        twins
    }

    /// The twins that a value is one of.
    pub fn of(&self, value: ValueId) -> Option<Pair> {
        self.0.get(&value).copied()
    }

    fn add(&mut self, pair: Pair) {
        self.0.extend(pair.map(|value| (value, pair)));
    }

    /// The one value that does to the second rows what `value` does to the first.
    fn partner(
        &self,
        function: &Function,
        users: &[Args],
        homes: &[BlockId],
        value: ValueId,
    ) -> Option<ValueId> {
        let inst = &function[value];
        if self.of(value).is_some() || !(inst.op == Op::Phi || is_lanewise(inst.op) || is_shuffle(inst)) {
            return None;
        }
        let seconds = inst
            .args
            .iter()
            .filter_map(|&arg| self.of(arg).filter(|pair| pair[0] == arg))
            .map(|pair| pair[1]);
        let candidates = seconds.map(|second| &users[second.index()]).min_by_key(|users| users.len())?;
        let is_free = |&&other: &&ValueId| {
            other != value && self.of(other).is_none() && homes[other.index()] == homes[value.index()]
        };
        let score = |&other: &ValueId| {
            let pair = Some([value, other]).filter(|&pair| are_alike(function, pair))?;
            Some((self.likeness(function, &self.operands(function, pair))?, other))
        };
        let scored = Vec::from_iter(candidates.iter().filter(is_free).filter_map(score));
        let &(best, partner) = scored.iter().max()?;
        // What is in doubt now may be settled by a later round.
        scored.iter().all(|&(score, other)| score < best || other == partner).then_some(partner)
    }

    /// The operands of two instructions that [`are_alike`], each with its counterpart.
    pub fn operands(&self, function: &Function, [x, y]: Pair) -> Vec<Pair> {
        let straight = Vec::from_iter(function[x].args.iter().zip(&function[y].args).map(|(&a, &b)| [a, b]));
        if !commutes(&function[x]) {
            return straight;
        }
        let mut crossed = straight.clone();
        (crossed[0][1], crossed[1][1]) = (straight[1][1], straight[0][1]);
        if self.likeness(function, &crossed) > self.likeness(function, &straight) {
            crossed
        } else {
            straight
        }
    }

    /// Nothing, if a twin is set beside another than its own.
    fn likeness(&self, function: &Function, operands: &[Pair]) -> Option<u32> {
        let score = |&[a, b]: &Pair| match self.of(a).or(self.of(b)) {
            Some(pair) => (pair == [a, b]).then_some(4),
            None => Some(2 * u32::from(a == b) + u32::from(function[a].op == function[b].op)),
        };
        operands.iter().map(score).sum()
    }
}

/// Whether two instructions differ in nothing but their operands.
pub(super) fn are_alike(function: &Function, pair: Pair) -> bool {
    let [x, y] = pair.map(|value| &function[value]);
    let types = |inst: &Inst| inst.args.iter().map(|&arg| function[arg].ty).collect::<Vec<_>>();
    (x.op, x.ty) == (y.op, y.ty) && types(x) == types(y)
}
