//! NVIDIA's products have 8 columns and WMMA has 16, so two that share A become one.

use super::{FIRST_TILE, product_of};
use crate::ir::{BlockId, Function, Op, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many products may lie between the two of a pair.
const MAX_DISTANCE: usize = 64;
/// The words of the sums that the first band of B gives. Each is two before that of the second.
const FIRST_BAND: [usize; 4] = [0, 1, 4, 5];

pub(super) fn pair(function: &mut Function) {
    let mut pairing = Pairing {
        users: function.users(),
        lineages: lineages(function),
        partners: FxHashMap::default(),
        bands: FxHashMap::default(),
        paired: FxHashSet::default(),
        function,
    };
    for is_choosy in [true, false] {
        pairing.function.block_ids().for_each(|block| pairing.pair_within(block, is_choosy));
    }
}

/// For each product, a number that it shares with those that add to the same registers before and after it.
fn lineages(function: &Function) -> FxHashMap<ValueId, usize> {
    let users = function.users();
    let products = function.blocks.iter().flat_map(|block| &block.insts);
    let mut lineages = FxHashMap::default();
    for (number, &start) in products.filter(|&&inst| product_of(&function[inst]).is_some()).enumerate() {
        // The first word of the sums stands for them all.
        let carried = |value: ValueId| match function[value].op {
            Op::Phi | Op::Word(0) => &function[value].args[..],
            _ if product_of(&function[value]).is_some() => &function[value].args[1..2],
            _ => &[],
        };
        let mut pending = vec![start];
        while let Some(value) = pending.pop() {
            if !carried(value).is_empty() && !lineages.contains_key(&value) {
                lineages.insert(value, number);
                pending.extend(carried(value));
                pending.extend(users[value.index()].iter().filter(|&&user| carried(user).contains(&value)));
            }
        }
    }
    lineages
}

struct Pairing<'f> {
    function: &'f mut Function,
    users: Vec<crate::ir::Args>,
    lineages: FxHashMap<ValueId, usize>,
    /// Sums stay in their registers only if they keep their partner, in whatever order ptxas puts the products.
    partners: FxHashMap<usize, usize>,
    /// The two bands of B that each band is one of, by their first tiles. They too are loaded once only if they stay together.
    bands: FxHashMap<ValueId, [ValueId; 2]>,
    paired: FxHashSet<ValueId>,
}

impl Pairing<'_> {
    /// Unless `is_choosy`, a product may leave its partner.
    fn pair_within(&mut self, block: BlockId, is_choosy: bool) {
        let (mut insts, mut at) = (std::mem::take(&mut self.function[block].insts), 0);
        while let Some(&earlier) = insts.get(at) {
            let Some((distance, dependents)) = self.partner(&insts[at..], is_choosy) else {
                at += 1;
                continue;
            };
            // The earlier goes, and whatever needs its words follows the later.
            let later = insts[at + distance];
            let (moved, kept): (Vec<_>, Vec<_>) =
                insts[at + 1..at + distance].iter().partition(|inst| dependents.contains(inst));
            insts.splice(at..=at + distance, [kept, vec![later], moved].concat());
            self.merge(earlier, later);
        }
        self.function[block].insts = insts;
    }

    /// How far the partner of the first instruction is, and what depends on the first until there.
    fn partner(&self, insts: &[ValueId], is_choosy: bool) -> Option<(usize, FxHashSet<ValueId>)> {
        let is_single =
            |inst: &ValueId| product_of(&self.function[*inst]).is_some() && !self.paired.contains(inst);
        let earlier = insts.first().copied().filter(is_single)?;
        let (mut dependents, mut passed) = (FxHashSet::from_iter([earlier]), 0);
        for (distance, id) in insts.iter().enumerate().skip(1) {
            let inst = &self.function[*id];
            if inst.args.iter().any(|arg| dependents.contains(arg)) {
                let may_move =
                    inst.op.is_pure() || matches!(inst.op, Op::Collective { .. }) && !inst.op.has_effect();
                may_move.then(|| dependents.insert(*id))?;
            } else if is_single(id)
                && self.fit(earlier, *id)
                && (!is_choosy || self.keep_partners(earlier, *id))
            {
                return Some((distance, dependents));
            }
            passed += usize::from(product_of(inst).is_some());
            (passed <= MAX_DISTANCE).then_some(())?;
        }
        None
    }

    fn band(&self, product: ValueId) -> ValueId {
        let args = &self.function[product].args;
        args[FIRST_TILE + (args.len() - FIRST_TILE) / 2]
    }

    fn fit(&self, one: ValueId, other: ValueId) -> bool {
        let (x, y) = (&self.function[one], &self.function[other]);
        let a = FIRST_TILE..FIRST_TILE + (x.args.len() - FIRST_TILE) / 2;
        x.op == y.op && x.args.len() == y.args.len() && x.args[a.clone()] == y.args[a]
    }

    fn keep_partners(&self, one: ValueId, other: ValueId) -> bool {
        [[one, other], [other, one]].into_iter().all(|[own, wanted]| {
            self.partners.get(&self.lineages[&own]).is_none_or(|&partner| partner == self.lineages[&wanted])
                && self.bands.get(&self.band(own)).is_none_or(|bands| bands.contains(&self.band(wanted)))
        })
    }

    fn merge(&mut self, earlier: ValueId, later: ValueId) {
        let mut bands = [earlier, later];
        bands.sort_by_key(|product| self.lineages[product]);
        let tiles = bands.map(|product| self.band(product));
        self.bands.extend(tiles.map(|tile| (tile, tiles)));
        self.paired.insert(later);
        let [one, other] = bands.map(|product| self.lineages[&product]);
        self.partners.extend([(one, other), (other, one)]);

        let [mut args, second] = bands.map(|product| self.function[product].args.clone());
        FIRST_BAND.into_iter().for_each(|word| args[1 + word + 2] = second[1 + word]);
        let last_band = args.len() - (args.len() - FIRST_TILE) / 4;
        args[last_band..].copy_from_slice(&second[last_band..]);
        self.function[later].args = args;
        for (product, shift) in bands.into_iter().zip([0, 2]) {
            for &user in &self.users[product.index()] {
                let inst = &mut self.function[user];
                if let Op::Word(word) = &mut inst.op {
                    (*word, inst.args[0]) = (*word + shift, later);
                }
            }
        }
    }
}
