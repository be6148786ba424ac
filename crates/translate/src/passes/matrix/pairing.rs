//! NVIDIA's products have 8 columns and WMMA has 16, so two that share A become one.

use super::product_of;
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
        function,
    };
    pairing.function.block_ids().for_each(|block| pairing.pair_within(block));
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
    /// Sums stay in WMMA's layout only if they keep their partner, in whatever order ptxas puts the products.
    partners: FxHashMap<usize, usize>,
}

impl Pairing<'_> {
    fn pair_within(&mut self, block: BlockId) {
        let insts = std::mem::take(&mut self.function[block].insts);
        let positions: FxHashMap<_, _> = insts.iter().copied().zip(0usize..).collect();
        let products =
            Vec::from_iter(insts.iter().copied().filter(|&id| product_of(&self.function[id]).is_some()));
        // The earlier of a pair goes, and its words are taken from the later.
        let (mut gone, mut following) = (FxHashSet::default(), FxHashMap::default());
        for (at, &earlier) in products.iter().enumerate() {
            let words = self.users[earlier.index()].clone();
            let is_local_word = |word: &ValueId| {
                matches!(self.function[*word].op, Op::Word(_)) && positions.contains_key(word)
            };
            if following.contains_key(&earlier) || !words.iter().all(is_local_word) {
                continue;
            }
            let users = words.iter().flat_map(|word| &self.users[word.index()]);
            let needed_at = users.filter_map(|user| positions.get(user)).min().copied().unwrap_or(usize::MAX);
            let mut later =
                products[at + 1..].iter().take(MAX_DISTANCE).take_while(|id| positions[id] < needed_at);
            if let Some(&later) = later.find(|&&id| !following.contains_key(&id) && self.fit(earlier, id)) {
                self.merge(earlier, later);
                gone.extend(words.iter().copied().chain([earlier]));
                following.insert(later, words);
            }
        }
        let kept = insts.into_iter().filter(|inst| !gone.contains(inst));
        self.function[block].insts = kept
            .flat_map(|inst| [inst].into_iter().chain(following.remove(&inst).unwrap_or_default()))
            .collect();
    }

    fn fit(&self, one: ValueId, other: ValueId) -> bool {
        let (x, y) = (&self.function[one], &self.function[other]);
        let a = 9..9 + (x.args.len() - 9) / 2;
        let [one, other] = [one, other].map(|product| self.lineages[&product]);
        let is_free = |own, wanted| self.partners.get(&own).is_none_or(|&partner| partner == wanted);
        x.op == y.op
            && x.args.len() == y.args.len()
            && x.args[a.clone()] == y.args[a]
            && is_free(one, other)
            && is_free(other, one)
    }

    fn merge(&mut self, earlier: ValueId, later: ValueId) {
        let mut bands = [earlier, later];
        bands.sort_by_key(|product| self.lineages[product]);
        let [one, other] = bands.map(|product| self.lineages[&product]);
        self.partners.extend([(one, other), (other, one)]);

        let [mut args, second] = bands.map(|product| self.function[product].args.clone());
        FIRST_BAND.into_iter().for_each(|word| args[1 + word + 2] = second[1 + word]);
        let last_band = args.len() - (args.len() - 9) / 4;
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
