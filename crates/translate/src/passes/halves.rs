//! A word that is chosen beside the 64-bit value of which it is a half is taken from that instead. Otherwise a chain of
//! choices is computed twice, and LLVM puts the second off until after its loop, with every condition kept until then.

use super::cleanup::remove_dead;
use crate::ir::{Function, Inst, IntOp, Op, Type, ValueId, reverse_postorder};
use rustc_hash::FxHashMap;

pub(super) fn reuse(function: &mut Function) {
    if !function.insts().any(|inst| inst.op == Op::Select && inst.ty == Type::I64) {
        return;
    }
    let (order, homes) = (reverse_postorder(function), function.homes());
    let insts = Vec::from_iter(order.iter().flat_map(|&block| function[block].insts.clone()));
    let mut halves = Halves::new(function, &insts);
    insts.iter().for_each(|&value| halves.note(function, value));

    let mut replacements = FxHashMap::default();
    for block in order {
        for value in std::mem::take(&mut function[block].insts) {
            function[value].args.iter_mut().for_each(|arg| *arg = *replacements.get(arg).unwrap_or(arg));
            function[block].insts.push(value);
            for op in [Op::Truncate, Op::High] {
                let is_beside =
                    |word: &&ValueId| function[**word].op == Op::Select && homes[word.index()] == block;
                if let Some(&word) = halves.computed.get(&(value, op)).filter(is_beside) {
                    replacements.insert(word, function.append(block, op, Type::I32, &[value]));
                }
            }
        }
    }
    for phi in Vec::from_iter(function.blocks.iter().flat_map(|block| block.phis.clone())) {
        function[phi].args.iter_mut().for_each(|arg| *arg = *replacements.get(arg).unwrap_or(arg));
    }
    remove_dead(function);
}

struct Halves {
    words: FxHashMap<Inst, ValueId>,
    /// For a 64-bit value and the operation that takes a half of it, a word that gives the same from halves of its operands.
    computed: FxHashMap<(ValueId, Op), ValueId>,
}

impl Halves {
    fn new(function: &Function, insts: &[ValueId]) -> Self {
        let words =
            insts.iter().filter(|&&value| function[value].ty == Type::I32 && function[value].op.is_pure());
        Self {
            words: words.map(|&word| (function[word].clone(), word)).collect(),
            computed: FxHashMap::default(),
        }
    }

    fn word(&self, op: Op, args: &[ValueId]) -> Option<ValueId> {
        self.words.get(&Inst { op, ty: Type::I32, args: args.into() }).copied()
    }

    /// The words that are known to be this half.
    fn of(&self, function: &mut Function, value: ValueId, half: Op) -> Vec<ValueId> {
        let side = usize::from(half == Op::High);
        match function[value].op {
            Op::Const(bits) => {
                vec![function.leaf(Op::Const(bits >> (32 * side) & Type::I32.ones()), Type::I32)]
            }
            Op::Pair => vec![function[value].args[side]],
            _ => self
                .word(half, &[value])
                .into_iter()
                .chain(self.computed.get(&(value, half)).copied())
                .collect(),
        }
    }

    fn note(&mut self, function: &mut Function, value: ValueId) {
        let Inst { op, ty, args } = function[value].clone();
        let (halves, own): (&[Op], _) = match op {
            _ if ty != Type::I64 => return,
            Op::Select => (&[Op::Truncate, Op::High], 1),
            Op::Int(IntOp::Add | IntOp::Sub) => (&[Op::Truncate], 0),
            Op::Int(IntOp::Shl) if function.constant(args[1]).is_some_and(|bits| bits < 32) => {
                (&[Op::Truncate], 0)
            }
            _ => return,
        };
        for &half in halves {
            let [xs, ys] = [own, own + 1].map(|at| self.of(function, args[at], half));
            let mut pairs = xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y]));
            let word = pairs.find_map(|pair| self.word(op, &[&args[..own], &pair].concat()));
            self.computed.extend(word.map(|word| ((value, half), word)));
        }
    }
}
