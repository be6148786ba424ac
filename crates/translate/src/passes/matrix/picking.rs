//! Gives each lane what a [`View`] names of a pair of values, with as few shuffles as may be.
//!
//! A view commutes with arithmetic, loads and phis. So rather than move a result, a lane repeats the work that gave it,
//! on the same view of its operands. That ends at the thread's number, at values that all lanes share, and at twins
//! that are turned already. So an `LDSM` becomes loads in WMMA's layout, whose addresses each lane works out for itself.

use super::{
    linear::{LANE_BITS, Linear, View},
    placement::{Place, Placer},
    twins::{Pair, Twins, are_alike, is_lanewise, is_shuffle},
};
use crate::ir::{IntOp, Op, Order, ROW_ADDRESS, Space, Special, Type, ValueId};
use rustc_hash::FxHashMap;

/// How many instructions may be repeated for a word to save its shuffles, and how many where that doubles them.
const MAX_COST: u32 = 12;
const MAX_DOUBLED_COST: u32 = 6;
/// How many may lie between the thread's number and a value that counts as free, since it seldom changes in a loop.
const MAX_DERIVATION: u32 = 40;
const SHARED_LOAD: Op = Op::Load(Space::Shared, Order::Weak);

pub(super) struct Picker<'f> {
    pub placer: Placer<'f>,
    pub twins: &'f Twins,
    /// Twins in WMMA's layout.
    pub turned: FxHashMap<Pair, Pair>,
    forms: Vec<Option<Linear>>,
    /// For each value that follows from the thread's number and uniform values, how many instructions that takes.
    derivations: Vec<Option<u32>>,
    picked: FxHashMap<(View, Pair), ValueId>,
    /// New phis, with the view and the old phis that will give their arguments.
    unfinished: Vec<(ValueId, View, Pair)>,
}

impl<'f> Picker<'f> {
    /// `order` has every instruction after its operands.
    pub fn new(placer: Placer<'f>, twins: &'f Twins, order: &[ValueId]) -> Self {
        let function = &*placer.function;
        let forms = Linear::of_values(function, order, super::warps::thread_bits(function));
        let is_source = |(value, inst): (u32, &crate::ir::Inst)| {
            let is_thread = matches!(inst.op, Op::Special(Special::ThreadId(_)));
            (is_thread || forms[value as usize].is_some() || placer.warps.is_uniform(ValueId(value)))
                .then_some(0)
        };
        let mut derivations = Vec::from_iter((0..).zip(&function.values).map(is_source));
        for &value in order.iter().filter(|&&value| is_lanewise(function[value].op)) {
            let below: Option<u32> = function[value].args.iter().map(|arg| derivations[arg.index()]).sum();
            let own = below.map(|size| size + 1).filter(|&size| size <= MAX_DERIVATION);
            derivations[value.index()] = derivations[value.index()].or(own);
        }
        let (turned, picked) = Default::default();
        Self { placer, twins, turned, forms, derivations, picked, unfinished: Vec::new() }
    }

    pub fn finish_phis(&mut self) {
        while let Some((phi, view, pair)) = self.unfinished.pop() {
            let preds = self.placer.function[self.placer.after(&pair).block].preds.clone();
            for (pred, incoming) in preds.into_iter().zip(self.twins.operands(self.placer.function, pair)) {
                let value = self.pick(view, incoming, self.placer.end_of(pred));
                self.placer.function[phi].args.push(value);
            }
        }
    }

    /// Computes twins in WMMA's layout too.
    pub fn turn(&mut self, pair: Pair) {
        let place = self.placer.after(&pair);
        let [Some(u), Some(v)] = [0, 1].map(|side| self.repeat(View::own(side).turned(), pair, place)) else {
            return;
        };
        self.turned.insert(pair, [u, v]);
    }

    /// An old value, out of its turned twins if those have been computed by then.
    pub fn current(&mut self, value: ValueId, user: Place) -> ValueId {
        self.out_of_turned(View::own(0), [value; 2], user).unwrap_or(value)
    }

    /// `user` must be in a whole block.
    pub fn pick(&mut self, view: View, pair: Pair, user: Place) -> ValueId {
        let (view, pair) = self.simplest(view, pair);
        if let Some(&known) =
            self.picked.get(&(view, pair)).filter(|&&known| self.placer.is_available(known, user))
        {
            return known;
        }
        let limit = if view.repeats() { MAX_DOUBLED_COST } else { MAX_COST };
        let value = (self.out_of_turned(view, pair, user))
            .or_else(|| self.derive(view, pair, user))
            .or_else(|| self.cost(pair, limit).and_then(|_| self.repeat(view, pair, user)))
            .unwrap_or_else(|| {
                let pair = pair.map(|value| self.current(value, user));
                self.exchange(view, pair, user)
            });
        self.picked.insert((view, pair), value);
        value
    }

    /// Whether both halves of a wave had better not repeat the work that gave the pair, although one may.
    pub fn is_dear_to_repeat(&self, pair: Pair) -> bool {
        self.cost(pair, MAX_DOUBLED_COST).is_none() && self.cost(pair, MAX_COST).is_some()
    }

    /// For lanes `i` and `i + 16` alike, the words of the first and then those of the second.
    pub fn gather_halves(&mut self, words: &[ValueId], user: Place) -> Vec<ValueId> {
        let of_half = |half: u32| {
            let lane = Linear::thread(LANE_BITS - 1).xor(Linear::constant(half << (LANE_BITS - 1)));
            words.iter().map(move |&word| (View::join(lane, Linear::constant(0)), word))
        };
        (0..2).flat_map(of_half).map(|(view, word)| self.exchange(view, [word; 2], user)).collect()
    }

    /// Leaves out a side that no lane takes, or whose value does not matter.
    fn simplest(&self, view: View, [x, y]: Pair) -> (View, Pair) {
        let is_undefined = |value: ValueId| self.placer.function[value].op == Op::Undefined;
        let only = match view.side() {
            side if side.varying() == 0 => [x, y][side.constant as usize],
            _ if is_undefined(y)
                && let Some(pair) = self.twins.of(x).filter(|pair| pair[0] == x) =>
            {
                return (view, pair);
            }
            _ if x == y || is_undefined(y) => x,
            _ if is_undefined(x) => y,
            _ => return (view, [x, y]),
        };
        (View::join(view.lane(), Linear::constant(0)), [only; 2])
    }

    /// The turned twins that hold a value, if they have been computed by then.
    pub fn turned_by(&self, value: ValueId, place: Place) -> Option<Pair> {
        let turned = *self.turned.get(&self.twins.of(value)?)?;
        turned.iter().all(|&value| self.placer.is_available(value, place)).then_some(turned)
    }

    fn out_of_turned(&mut self, view: View, [x, y]: Pair, user: Place) -> Option<ValueId> {
        let pair = self.twins.of(x).filter(|pair| pair.contains(&y))?;
        let turned = self.turned_by(x, user)?;
        let side =
            view.side().map(|bit| bit & u32::from(x != y)).xor(Linear::constant((x == pair[1]).into()));
        Some(self.exchange(View::join(view.lane(), side).turned(), turned, user))
    }

    fn form(&self, value: ValueId) -> Option<Linear> {
        self.forms.get(value.index()).copied().flatten()
    }

    fn are_derived(&self, pair: Pair) -> bool {
        pair.iter().all(|value| matches!(self.derivations.get(value.index()), Some(Some(_))))
    }

    /// For values that follow from the thread's number.
    fn derive(&mut self, view: View, pair @ [x, y]: Pair, user: Place) -> Option<ValueId> {
        if x == y && (self.placer.warps.is_uniform(x) || view == View::own(0)) {
            return Some(x);
        }
        if let Some(form) = self.form_in(view, pair) {
            let is_condition = self.placer.function[x].ty == Type::I1;
            return Some(if is_condition { self.placer.condition(form) } else { self.placer.linear(form) });
        }
        if !self.are_derived(pair) {
            return None;
        }
        let is_uniform = pair.iter().all(|&value| self.placer.warps.is_uniform(value));
        (!is_uniform).then(|| self.repeat(view, pair, user)).flatten().or_else(|| {
            let [x, y] = (x != y).then_some(pair)?.map(|value| self.pick(view, [value; 2], user));
            let (condition, ty) = (self.placer.condition(view.side()), self.placer.function[x].ty);
            Some(self.placer.compute(Op::Select, ty, &[condition, y, x]))
        })
    }

    fn form_in(&self, view: View, [x, y]: Pair) -> Option<Linear> {
        let (x, y) = (self.form(x)?.at(view.lane()), self.form(y)?.at(view.lane()));
        let difference = Some(x.xor(y)).filter(|difference| difference.varying() == 0)?;
        Some(x.xor(view.side().map(|bit| bit * difference.constant)))
    }

    /// Two words less their constant terms, and those terms.
    fn less_constants(&self, pair: Pair) -> Option<(Pair, [u32; 2])> {
        let [(x, m), (y, n)] = pair.map(|value| self.placer.split(value));
        (self.placer.function[pair[0]].ty == Type::I32 && m | n != 0).then_some(([x?, y?], [m, n]))
    }

    /// The operands from which [`Self::repeat`] could compute a view of the pair.
    fn operands(&self, pair: Pair) -> Option<Vec<Pair>> {
        let (function, warps) = (&*self.placer.function, self.placer.warps);
        let (inst, [block, other]) =
            (&function[pair[0]], pair.map(|value| self.placer.after(&[value]).block));
        let operands = are_alike(function, pair).then(|| self.twins.operands(function, pair))?;
        let is_possible = match inst.op {
            Op::Phi => block == other && warps.is_entered_whole(function, block),
            SHARED_LOAD => warps.is_whole(block) && self.placer.see_same_memory(pair),
            _ if is_shuffle(inst) => {
                warps.is_whole(block)
                    && warps.is_whole(other)
                    && operands[0].iter().all(|&members| function.constant(members) == Some(u32::MAX.into()))
                    && self.form_in(View::own(0), operands[2]).is_some()
            }
            op => is_lanewise(op),
        };
        is_possible.then_some(operands)
    }

    /// How many instructions it takes to repeat all the work behind a word, if no more than `limit`.
    fn cost(&self, pair: Pair, limit: u32) -> Option<u32> {
        let is_turned = self.twins.of(pair[0]) == Some(pair) && self.turned.contains_key(&pair);
        if is_turned || self.are_derived(pair) {
            return Some(0);
        }
        let rest = limit.checked_sub(1)?;
        if let Some((pair, _)) = self.less_constants(pair) {
            return self.cost(pair, rest);
        }
        let (mut operands, inst) = (self.operands(pair)?, &self.placer.function[pair[0]]);
        match inst.op {
            SHARED_LOAD => return Some(1),
            _ if is_shuffle(inst) => return Some(0),
            // What comes into a loop is paid for once.
            Op::Phi => {
                let (block, dominators) =
                    (self.placer.after(&pair).block, &self.placer.warps.flow.dominators);
                let mut preds = self.placer.function[block].preds.iter();
                let is_header = self.placer.warps.is_header(block);
                operands.retain(|_| {
                    preds.next().is_some_and(|&pred| !is_header || dominators.dominates(block, pred))
                });
            }
            _ => {}
        }
        let below = operands
            .into_iter()
            .try_fold(0, |sum, pair| Some(sum + self.cost(pair, rest.checked_sub(sum)?)?))?;
        // A load fills part of a register at no cost.
        Some(below + u32::from(!matches!(inst.op, Op::Phi | Op::Pair | Op::ZeroExtend | Op::Word(_))))
    }

    /// Does what gave the pair, to the view of its operands.
    fn repeat(&mut self, view: View, pair: Pair, user: Place) -> Option<ValueId> {
        if let Some((rest, [m, n])) = self.less_constants(pair) {
            let (rest, side) = (self.pick(view, rest, user), self.placer.linear(view.side()));
            let difference = self.placer.int_with(IntOp::Mul, side, n.wrapping_sub(m));
            let sum = if m == n { rest } else { self.placer.int(IntOp::Add, rest, difference) };
            return Some(self.placer.int_with(IntOp::Add, sum, m));
        }
        let (operands, inst) = (self.operands(pair)?, self.placer.function[pair[0]].clone());
        let place = self.placer.after(&pair);
        Some(match inst.op {
            Op::Phi => {
                let phi = self.placer.phi(inst.ty, place.block);
                self.unfinished.push((phi, view, pair));
                phi
            }
            SHARED_LOAD => self.load(view, pair, &operands),
            _ if is_shuffle(&inst) => {
                let lane = self.form_in(view, operands[2])?;
                self.pick(View::join(lane, view.side()), operands[1], user)
            }
            op => {
                // Shuffles among the operands need a whole block, and the result must come after them.
                let site = if self.placer.warps.is_whole(place.block) { place } else { user };
                let args = Vec::from_iter(operands.into_iter().map(|pair| self.pick(view, pair, site)));
                match (op, &args[..]) {
                    (Op::Int(op), &[x, y]) if inst.ty == Type::I32 => self.placer.int(op, x, y),
                    _ if site == user && site != place || self.are_derived(pair) => {
                        self.placer.compute(op, inst.ty, &args)
                    }
                    _ => self.placer.compute_at(op, inst.ty, &args, place),
                }
            }
        })
    }

    /// The four lanes of a tile's row hold sixteen aligned bytes, so a lane that takes several of their words loads them at once.
    fn load(&mut self, view: View, pair: Pair, operands: &[Pair]) -> ValueId {
        let place = self.placer.after(&pair);
        let is_tile = pair.iter().all(|&load| self.is_tile(load));
        let fixed_bits = view.lane().varying().trailing_zeros().min(if is_tile { 2 } else { 0 });
        let word = view.lane().constant % (1 << fixed_bits);
        let first = View::join(view.lane().xor(Linear::constant(word)), view.side());
        let args = Vec::from_iter(operands.iter().map(|&pair| self.pick(first, pair, place)));
        let (ty, part) = match (fixed_bits, word) {
            (0, _) => return self.placer.load_once(self.placer.function[pair[0]].ty, &args, place),
            (1, 0) => (Type::I64, Op::Truncate),
            (1, _) => (Type::I64, Op::High),
            _ => (Type::Words(4), Op::Word(word as u8)),
        };
        let loaded = self.placer.load_once(ty, &args, place);
        self.placer.compute(part, Type::I32, &[loaded])
    }

    /// Whether it is an unguarded load of a lane's part of a tile, as the lifter writes that for `LDSM`.
    fn is_tile(&self, load: ValueId) -> bool {
        let (function, quarter) = (&*self.placer.function, Linear::thread(2).map(|lane| lane << 2));
        let Some(sum) = self.placer.split(function[load].args[1]).0.map(|sum| &function[sum]) else {
            return false;
        };
        function.constant(function[load].args[0]) == Some(1)
            && sum.op == Op::Int(IntOp::Add)
            && function[sum.args[0]].op == Op::Collective { kind: ROW_ADDRESS, syncs: false }
            && self.form(sum.args[1]) == Some(quarter)
    }

    /// Moves the values themselves.
    fn exchange(&mut self, view: View, pair: Pair, user: Place) -> ValueId {
        let (view, [x, y]) = self.simplest(view, pair);
        let (lane, side, ty) = (view.lane(), view.side(), self.placer.function[x].ty);
        if view == View::own(0) || x == y && self.placer.warps.is_uniform(x) {
            return x;
        }
        let (place, placer) = (self.placer.meeting_place(&[x, y], user), &mut self.placer);
        let choose = |placer: &mut Placer<'_>, bit: Linear, [x, y]: Pair| {
            let condition = placer.condition(bit);
            placer.compute_at(Op::Select, ty, &[condition, y, x], place)
        };
        let from = |placer: &mut Placer<'_>, lane: Linear, value| {
            if lane == Linear::thread(LANE_BITS) {
                return value;
            }
            let lane = placer.linear(lane);
            placer.shuffle(value, lane, place)
        };
        let fixed = lane.varying().trailing_ones() as usize;
        if x == y {
            return from(placer, lane, x);
        }
        if fixed == LANE_BITS {
            let both = [x, y].map(|value| from(placer, lane, value));
            return choose(placer, side, both);
        }
        // Two views that differ in a fixed bit share two shuffles, each of which carries one side from half the lanes.
        let both = [0, 1].map(|round| {
            let given =
                choose(placer, Linear::thread(LANE_BITS).bit(fixed), [[x, y], [y, x]][round as usize]);
            let giver = lane.bit(fixed).xor(side).xor(Linear::constant(round));
            from(placer, lane.xor(giver.map(|bit| bit << fixed)), given)
        });
        let is_second = side.xor(lane.bit(fixed));
        let plain = is_second.xor(Linear::constant(is_second.constant));
        choose(placer, plain, if is_second.constant == 0 { both } else { [both[1], both[0]] })
    }
}
