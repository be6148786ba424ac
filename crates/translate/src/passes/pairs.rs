//! Two phis that are used as the halves of a pair become one phi, so that pointers and doubles stay whole
//! around loops.

use super::simplify;
use crate::ir::{BlockId, Function, Inst, Op, Type, ValueId};
use rustc_hash::FxHashMap;

/// A select between two rounds' phis hides the later ones, but not many times over.
const MAX_ROUNDS: usize = 4;

pub(super) fn join_phis(function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let mut joiner =
            Joiner { homes: function.homes(), function, joined: FxHashMap::default(), pending: vec![] };
        if !joiner.run() {
            break;
        }
        simplify(function);
    }
}

struct Joiner<'f> {
    function: &'f mut Function,
    homes: Vec<BlockId>,
    /// The wide phi of each low and high one.
    joined: FxHashMap<[ValueId; 2], ValueId>,
    /// Wide phis that lack their arguments, with those of their halves.
    pending: Vec<(BlockId, ValueId, Vec<[ValueId; 2]>)>,
}

impl Joiner<'_> {
    fn run(&mut self) -> bool {
        let pairs = self.function.insts().filter(|inst| inst.op == Op::Pair && inst.ty == Type::I64);
        for halves in pairs.map(|inst| [inst.args[0], inst.args[1]]).collect::<Vec<_>>() {
            self.join(halves);
        }
        while let Some((block, phi, incoming)) = self.pending.pop() {
            for (pred, halves) in self.function[block].preds.clone().into_iter().zip(incoming) {
                let arg = self
                    .join(halves)
                    .unwrap_or_else(|| self.function.append(pred, Op::Pair, Type::I64, &halves));
                self.function[phi].args.push(arg);
            }
        }
        !self.joined.is_empty()
    }

    fn join(&mut self, halves @ [low, high]: [ValueId; 2]) -> Option<ValueId> {
        if let Some(&wide) = self.joined.get(&halves) {
            return Some(wide);
        }
        let function = &mut *self.function;
        let both_phis = function[low].op == Op::Phi && function[high].op == Op::Phi;
        if !both_phis || low == high || self.homes[low.index()] != self.homes[high.index()] {
            return None;
        }
        let (block, wide) = (self.homes[low.index()], function.add_value(Op::Phi, Type::I64, &[]));
        let incoming = function[low].args.iter().zip(&function[high].args).map(|(&low, &high)| [low, high]);
        self.pending.push((block, wide, incoming.collect()));
        function[block].phis.retain(|phi| !halves.contains(phi));
        function[block].phis.push(wide);
        function[block].insts.splice(0..0, halves);
        for (half, op) in [(low, Op::Truncate), (high, Op::High)] {
            function[half] = Inst { op, ty: Type::I32, args: [wide].into_iter().collect() };
        }
        self.joined.insert(halves, wide);
        Some(wide)
    }
}
