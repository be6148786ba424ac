//! Adds instructions anywhere in a function, while those that were there keep their numbers and places.

use super::{
    linear::{LANE_BITS, Linear},
    warps::Warps,
};
use crate::ir::{
    BlockId, Collective, FloatOp, Function, Inst, IntOp, Op, Order, Relation, Space, Special, Type, ValueId,
    WARP_FENCE,
};
use rustc_hash::FxHashMap;

/// Just before the block's old instruction of this index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub block: BlockId,
    pub index: usize,
}

impl Place {
    pub const START: Self = Self { block: BlockId::ENTRY, index: 0 };
}

pub(super) struct Placer<'f> {
    pub function: &'f mut Function,
    pub warps: &'f Warps,
    /// For each value, the first place that can use it.
    places: Vec<Place>,
    added: FxHashMap<Place, Vec<ValueId>>,
    known: FxHashMap<Inst, ValueId>,
}

impl<'f> Placer<'f> {
    pub fn new(function: &'f mut Function, warps: &'f Warps) -> Self {
        let mut places = vec![Place::START; function.values.len()];
        for block in function.block_ids() {
            function[block].phis.iter().for_each(|phi| places[phi.index()] = Place { block, index: 0 });
            function[block]
                .insts
                .iter()
                .zip(1..)
                .for_each(|(inst, index)| places[inst.index()] = Place { block, index });
        }
        Self { function, warps, places, added: FxHashMap::default(), known: FxHashMap::default() }
    }

    pub fn finish(mut self) {
        for block in self.function.block_ids() {
            let old = std::mem::take(&mut self.function[block].insts);
            for index in 0..=old.len() {
                let added = self.added.remove(&Place { block, index }).unwrap_or_default();
                self.function[block].insts.extend(added.iter().chain(old.get(index)));
            }
        }
    }

    pub fn end_of(&self, block: BlockId) -> Place {
        Place { block, index: self.function[block].insts.len() }
    }

    fn precedes(&self, first: Place, second: Place) -> bool {
        match first.block == second.block {
            true => first.index <= second.index,
            false => self.warps.flow.dominators.dominates(first.block, second.block),
        }
    }

    pub fn is_available(&self, value: ValueId, place: Place) -> bool {
        self.precedes(self.after(&[value]), place)
    }

    /// The first place that can use all of them.
    pub fn after(&self, values: &[ValueId]) -> Place {
        let places = values.iter().filter_map(|value| self.places.get(value.index()).copied());
        places.fold(Place::START, |latest, place| if self.precedes(latest, place) { place } else { latest })
    }

    /// An instruction's operands, each with the place where it reads them.
    pub fn reads(&self, value: ValueId) -> Vec<(ValueId, Place)> {
        let (inst, after) = (&self.function[value], self.after(&[value]));
        let place = |index: usize| match inst.op {
            Op::Phi => self.end_of(self.function[after.block].preds[index]),
            _ if self.function[after.block].insts.get(after.index.wrapping_sub(1)) == Some(&value) => {
                Place { index: after.index - 1, ..after }
            }
            _ => after,
        };
        inst.args.iter().enumerate().map(|(index, &arg)| (arg, place(index))).collect()
    }

    /// Whether memory stays as it is from one instruction to the other.
    pub fn see_same_memory(&self, pair: [ValueId; 2]) -> bool {
        let [x, y] = pair.map(|value| self.after(&[value]));
        let is_quiet =
            |&inst: &ValueId| !self.function[inst].op.has_effect() || self.function[inst].op == WARP_FENCE;
        x.block == y.block
            && self.function[x.block].insts[x.index.min(y.index)..x.index.max(y.index)].iter().all(is_quiet)
    }

    /// Where a whole warp can exchange `values` for `user`, in as few loops as may be.
    pub fn meeting_place(&self, values: &[ValueId], user: Place) -> Place {
        let (first, Warps { flow, depths, .. }) = (self.after(values), self.warps);
        let on_the_way = |&&block: &&BlockId| {
            self.warps.is_whole(block)
                && flow.dominators.dominates(first.block, block)
                && flow.dominators.dominates(block, user.block)
        };
        match flow.order.iter().filter(on_the_way).min_by_key(|block| depths[block.index()]) {
            Some(&block) if block != user.block => self.end_of(block),
            _ => user,
        }
    }

    fn record(&mut self, op: Op, ty: Type, args: &[ValueId], place: Place) -> ValueId {
        let value = self.function.add_value(op, ty, args);
        self.places.resize(value.index(), Place::START);
        self.places.push(place);
        value
    }

    fn add(&mut self, op: Op, ty: Type, args: &[ValueId], place: Place) -> ValueId {
        let value = self.record(op, ty, args, place);
        self.added.entry(place).or_default().push(value);
        value
    }

    /// It has no arguments yet.
    pub fn phi(&mut self, ty: Type, block: BlockId) -> ValueId {
        let phi = self.record(Op::Phi, ty, &[], Place { block, index: 0 });
        self.function[block].phis.push(phi);
        phi
    }

    /// An instruction that only computes, at `place`, unless an equal one is available there.
    pub fn compute_at(&mut self, op: Op, ty: Type, args: &[ValueId], place: Place) -> ValueId {
        let mut inst = Inst { op, ty, args: args.into() };
        if matches!(op, Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Min | FloatOp::Max, _))
            && ty != Type::I64
        {
            inst.args.sort_unstable();
        }
        if let Some(&known) = self.known.get(&inst).filter(|&&known| self.is_available(known, place)) {
            return known;
        }
        let value = self.add(op, ty, args, place);
        self.known.insert(inst, value);
        value
    }

    /// The same as early as may be, and so outside the loops that do not change it.
    pub fn compute(&mut self, op: Op, ty: Type, args: &[ValueId]) -> ValueId {
        self.compute_at(op, ty, args, self.after(args))
    }

    /// A load from shared memory, which those at the same place share.
    pub fn load_once(&mut self, ty: Type, args: &[ValueId], place: Place) -> ValueId {
        // LLVM would join two loads of two words for different factors, and then copy the words apart. For halves, see `batching`.
        let order = if matches!(ty, Type::I16 | Type::I64) { Order::Apart } else { Order::Weak };
        let load = Inst { op: Op::Load(Space::Shared, order), ty, args: args.into() };
        let earlier = self
            .added
            .get(&place)
            .and_then(|added| added.iter().rfind(|&&value| self.function[value] == load));
        earlier.copied().unwrap_or_else(|| self.add(load.op, ty, args, place))
    }

    pub fn word(&mut self, bits: u32) -> ValueId {
        self.function.leaf(Op::Const(bits.into()), Type::I32)
    }

    /// A word as a sum of the rest, if there is any, and a constant.
    pub fn split(&self, value: ValueId) -> (Option<ValueId>, u32) {
        match (self.function[value].op, &self.function[value].args[..]) {
            (Op::Const(bits), _) => (None, bits as u32),
            (Op::Int(IntOp::Add), &[rest, by]) if let Some(by) = self.function.constant(by) => {
                (Some(rest), by as u32)
            }
            _ => (Some(value), 0),
        }
    }

    /// Arithmetic on words that moves constant terms outwards, where an access takes them as its offset.
    pub fn int(&mut self, op: IntOp, x: ValueId, y: ValueId) -> ValueId {
        let ((a, m), (b, n)) = (self.split(x), self.split(y));
        let plain = |this: &mut Self, op, x, y| this.compute(Op::Int(op), Type::I32, &[x, y]);
        let (rest, constant) = match (op, a, b) {
            (IntOp::Add, Some(a), Some(b)) => (Some(plain(self, op, a, b)), m.wrapping_add(n)),
            (IntOp::Add, ..) => (a.or(b), m.wrapping_add(n)),
            (IntOp::Mul, _, None) => (a.map(|a| plain(self, op, a, y)), m.wrapping_mul(n)),
            (IntOp::Shl, _, None) => (a.map(|a| plain(self, op, a, y)), m.wrapping_shl(n)),
            _ => return plain(self, op, x, y),
        };
        let offset = self.word(constant);
        rest.map_or(offset, |rest| if constant == 0 { rest } else { plain(self, IntOp::Add, rest, offset) })
    }

    pub fn int_with(&mut self, op: IntOp, x: ValueId, constant: u32) -> ValueId {
        let constant = self.word(constant);
        self.int(op, x, constant)
    }

    /// Computes a word from the thread's number, with one shift for all the bits that move equally far.
    pub fn linear(&mut self, form: Linear) -> ValueId {
        let source = if form.is_of_lane_alone() { Special::LaneId } else { Special::ThreadId(0) };
        let source = self.function.leaf(Op::Special(source), Type::I32);
        if form.columns == Linear::thread(LANE_BITS).columns && form.constant < 1 << LANE_BITS {
            return self.int_with(IntOp::Xor, source, form.constant);
        }
        let mut sum = self.word(0);
        for distance in -9..32 {
            let moves = |bit: &i32| {
                1u32.checked_shl((bit + distance) as u32)
                    .is_some_and(|to| form.columns[*bit as usize] & to != 0)
            };
            let mask = (0..form.columns.len() as i32).filter(moves).fold(0, |mask, bit| mask | 1 << bit);
            if mask != 0 {
                let bits = self.int_with(IntOp::And, source, mask);
                let moved = self.int_with(
                    if distance < 0 { IntOp::Lshr } else { IntOp::Shl },
                    bits,
                    distance.unsigned_abs(),
                );
                sum = if self.split(sum).0.is_none() { moved } else { self.int(IntOp::Xor, sum, moved) };
            }
        }
        if form.constant & form.varying() != 0 {
            sum = self.int_with(IntOp::Xor, sum, form.constant & form.varying());
        }
        self.int_with(IntOp::Add, sum, form.constant & !form.varying())
    }

    pub fn condition(&mut self, bit: Linear) -> ValueId {
        let args = [self.linear(bit), self.word(0)];
        self.compute(Op::Compare(Relation::Ne), Type::I1, &args)
    }

    pub fn together(&mut self, kind: Collective, ty: Type, args: &[ValueId], place: Place) -> ValueId {
        let args = [&[self.word(u32::MAX)], args].concat();
        self.compute_at(Op::Collective { kind, syncs: false }, ty, &args, place)
    }

    /// Another lane's value, of any type. `place` must be in a whole block.
    pub fn shuffle(&mut self, value: ValueId, lane: ValueId, place: Place) -> ValueId {
        let ty = self.function[value].ty;
        let (parts, join) = match ty {
            Type::I32 => return self.together(Collective::Shuffle(0), ty, &[value, lane], place),
            Type::I64 => (vec![Op::Truncate, Op::High], Op::Pair),
            Type::Words(count) => ((0..count).map(Op::Word).collect(), Op::Gather),
            _ => (vec![Op::ZeroExtend], Op::Truncate),
        };
        let moved = parts.into_iter().map(|part| {
            let word = self.compute_at(part, Type::I32, &[value], place);
            self.shuffle(word, lane, place)
        });
        let words = Vec::from_iter(moved);
        self.compute_at(join, ty, &words, place)
    }
}
