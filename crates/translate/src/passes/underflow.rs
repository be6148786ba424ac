//! Products that flush as NVIDIA's do. An exact one takes seven instructions, and differs from AMD's only where its result
//! is tiny. So a run of them is computed plainly, unless one test for the whole run says that it might matter.

use super::cleanup::remove_dead;
use super::denormals::Denormals;
use super::flush::exact_product;
use crate::ir::{
    Args, BlockId, FloatMode, FloatOp, Format, Function, IntOp, Op, Outcomes, Relation, Terminator, Type,
    ValueId, reverse_postorder, rewrite,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A run stands where its last instruction stood, so all that it reads must last until then. These bound the registers
/// that it takes for that, where its factors are tested and where its results are.
const MAX_FACTORS: usize = 24;
const MAX_INPUTS: usize = 16;
const MAX_RUN: usize = 256;

const TWICE_SMALLEST_NORMAL: u64 = 0x0100_0000;

pub(super) fn guard(function: &mut Function) {
    if !function.insts().any(|inst| is_product(inst.op)) {
        return;
    }
    let denormals = Denormals::find(function);
    for first in reverse_postorder(function) {
        let insts = std::mem::take(&mut function[first].insts);
        let terminator = std::mem::take(&mut function[first].terminator);
        let mut uses = FxHashMap::default();
        for factor in insts.iter().flat_map(|&inst| factors(function, inst)) {
            *uses.entry(factor).or_default() += 1;
        }
        let (denormals, tested) = (&denormals, FxHashSet::default());
        let mut placer = Placer { function, denormals, block: first, uses, tested, least_key: None };
        placer.place_block(insts);
        let last = placer.block;
        function[last].terminator = terminator;
        function.rename_pred(first, last);
    }
    remove_dead(function);
    rewrite(function, |inst| match inst.op {
        Op::FlushedProduct(mode) => Some(exact_product(mode, inst.args)),
        _ => None,
    });
}

fn is_product(op: Op) -> bool {
    matches!(op, Op::FlushedProduct(_))
}

/// Without their signs. Anything but a product has none.
fn factors(function: &Function, inst: ValueId) -> impl Iterator<Item = ValueId> {
    let count = if is_product(function[inst].op) { 2 } else { 0 };
    function[inst].args.iter().take(count).map(|&factor| match function[factor].op {
        Op::Negate(Format::F32) | Op::Magnitude(Format::F32) => function[factor].args[0],
        _ => factor,
    })
}

/// The least exponent of factors whose product needs no care. Where the kernel flushes, it may have no bit below those of
/// denormals, so that a tiny sum is exact however it is rounded. Elsewhere it must be too coarse to leave a tiny sum.
fn least_exponent(function: &Function) -> i32 {
    if function.traits.flushes_denormals { -51 } else { -27 }
}

/// Products, and the arithmetic that depends on them.
#[derive(Default)]
struct Run {
    insts: Vec<ValueId>,
    members: FxHashSet<ValueId>,
    /// What it reads from outside, addends apart.
    inputs: FxHashSet<ValueId>,
}

struct Placer<'a> {
    function: &'a mut Function,
    denormals: &'a Denormals,
    /// Where the code goes on.
    block: BlockId,
    /// How many of the block's products take each factor.
    uses: FxHashMap<ValueId, u32>,
    /// The factors that the block has tested so far, and the least of their keys. After a tiny one, all its runs are exact.
    tested: FxHashSet<ValueId>,
    least_key: Option<ValueId>,
}

impl Placer<'_> {
    /// Whatever does not depend on the open run goes before it.
    fn place_block(&mut self, insts: Vec<ValueId>) {
        let mut run = Run::default();
        for id in insts {
            let inst = self.function[id].clone();
            let depends = inst.args.iter().any(|arg| run.members.contains(arg));
            if is_product(inst.op) {
                let is_new = |arg: &&ValueId| !run.members.contains(arg) && !run.inputs.contains(arg);
                let added = inst.args[..2].iter().filter(is_new).count();
                if run.inputs.len() + added > MAX_FACTORS || run.insts.len() >= MAX_RUN {
                    self.place_run(&std::mem::take(&mut run).insts);
                }
            } else if !depends || !inst.op.is_pure() || inst.op.space().is_some() {
                if depends {
                    self.place_run(&std::mem::take(&mut run).insts);
                }
                self.function[self.block].insts.push(id);
                continue;
            }
            let read = inst.args.iter().take(if is_product(inst.op) { 2 } else { usize::MAX });
            let outside =
                read.filter(|&&arg| !run.members.contains(&arg) && !self.function[arg].op.is_leaf());
            run.inputs.extend(outside);
            run.members.insert(id);
            run.insts.push(id);
        }
        self.place_run(&run.insts);
    }

    fn place_run(&mut self, mut insts: &[ValueId]) {
        while let Some(&first) = insts.first() {
            if !is_product(self.function[first].op) {
                self.function[self.block].insts.push(first);
                insts = &insts[1..];
                continue;
            }
            let by_factors = self.factors_worth_testing(insts);
            let length = by_factors.as_ref().map_or_else(|| self.span_of_few_inputs(insts), |found| found.0);
            let (inside, after) = self.leading_to_products(&insts[..length]);
            match by_factors {
                Some((_, factors)) => self.test_factors(&inside, &factors),
                None => self.test_results(&inside),
            }
            self.function[self.block].insts.extend(after);
            insts = &insts[length..];
        }
    }

    /// How many of `insts` multiply only what is known before them, and the factors that may be tiny, if testing those pays.
    fn factors_worth_testing(&self, insts: &[ValueId]) -> Option<(usize, Vec<ValueId>)> {
        let least_grain = Some(least_exponent(self.function) - 23);
        let (mut computed, mut doubtful, mut products) = (FxHashSet::default(), Vec::new(), 0.0);
        for &id in insts {
            let inst = &self.function[id];
            if is_product(inst.op) && inst.args[..2].iter().any(|factor| computed.contains(factor)) {
                break;
            }
            doubtful.extend(factors(self.function, id).filter(|&f| self.denormals.grain_of(f) < least_grain));
            products += f64::from(is_product(inst.op));
            computed.insert(id);
        }
        // A factor's test takes three times as long as a result's, but serves all its products, lets zeros pass, and lets sums
        // stay in their registers.
        let share: f64 =
            doubtful.iter().map(|factor| 1.0 / f64::from(*self.uses.get(factor).unwrap_or(&1))).sum();
        (share <= 0.6 * products).then_some((computed.len(), doubtful))
    }

    fn span_of_few_inputs(&self, insts: &[ValueId]) -> usize {
        let (mut known, mut inputs) = (FxHashSet::default(), 0);
        let fits = |&&id: &&ValueId| {
            let args = self.function[id].args.iter().filter(|&&arg| !self.function[arg].op.is_leaf());
            inputs += args.filter(|&&arg| known.insert(arg)).count();
            known.insert(id);
            inputs <= MAX_INPUTS
        };
        insts.iter().take_while(fits).count().max(1)
    }

    /// The products with what they need, and the rest.
    fn leading_to_products(&self, insts: &[ValueId]) -> (Vec<ValueId>, Vec<ValueId>) {
        let mut needed = FxHashSet::default();
        for &id in insts.iter().rev() {
            if is_product(self.function[id].op) || needed.contains(&id) {
                needed.extend(self.function[id].args.iter().copied().chain([id]));
            }
        }
        insts.iter().partition(|id| needed.contains(id))
    }

    /// The exact arm comes first, and leaves each sum where the plain arm would take it from. An `if` with an `else` would
    /// become this too, in LLVM, but with two registers for each sum.
    fn test_factors(&mut self, insts: &[ValueId], factors: &[ValueId]) {
        let is_tiny = self.has_tiny_factor(factors);
        let function = &mut *self.function;
        let starts = starts_of_sums(function, insts);
        let untouched = |id: &ValueId| {
            starts.get(id).copied().unwrap_or_else(|| function.leaf(Op::Dead, function[*id].ty))
        };
        let untouched = Vec::from_iter(insts.iter().map(untouched));
        let (is_tiny, exact) = self.exact_arm(is_tiny, insts);
        let (function, between) = (&mut *self.function, self.block);
        let phi = |(&exact, untouched): (&ValueId, ValueId)| {
            function.add_value(Op::Phi, function[exact].ty, &[exact, untouched])
        };
        let so_far = Vec::from_iter(exact.iter().zip(untouched).map(phi));
        function[between].phis = so_far.clone();

        let (plain_arm, rest) = arm(function, between);
        function[between].terminator =
            Terminator::Branch { condition: is_tiny, then: rest, otherwise: plain_arm };
        let renamed = insts.iter().zip(&so_far).filter_map(|(id, &phi)| Some((*starts.get(id)?, phi)));
        let plain = copy(function, insts, plain_arm, renamed.collect(), made_plain);
        self.block = rest;
        self.join(insts, &plain, &so_far);
    }

    fn has_tiny_factor(&mut self, factors: &[ValueId]) -> ValueId {
        let (function, block) = (&mut *self.function, self.block);
        // A key is without the sign, and less one, so that zero's is the largest.
        let bound = (((least_exponent(function) + 127) as u32) << 24) - 1;
        let [one, minus_one, bound] =
            [1, u32::MAX, bound].map(|bits| function.leaf(Op::Const(bits.into()), Type::I32));
        let mut int = |op, x, y| function.append(block, Op::Int(op), Type::I32, &[x, y]);
        let mut least = self.least_key.unwrap_or(minus_one);
        for &factor in factors.iter().filter(|&&factor| self.tested.insert(factor)) {
            let unsigned = int(IntOp::Shl, factor, one);
            let key = int(IntOp::Add, unsigned, minus_one);
            least = int(IntOp::Umin, least, key);
        }
        self.least_key = Some(least);
        function.append(block, Op::Compare(Relation::Ult), Type::I1, &[least, bound])
    }

    /// The first result to be wrong has the right operands, and is the smallest normal number at most.
    fn test_results(&mut self, insts: &[ValueId]) {
        let (function, block) = (&mut *self.function, self.block);
        let plain = copy(function, insts, block, FxHashMap::default(), made_plain);
        let results = insts.iter().zip(&plain).filter(|(id, _)| is_product(function[**id].op));
        let results = Vec::from_iter(results.map(|(_, &result)| result));
        let least = function.append(block, Op::LeastMagnitude, Type::I32, &results);
        let mode = FloatMode { flush: function.traits.flushes_denormals, ..Format::F32.nearest() };
        let bound = function.leaf(Op::Const(TWICE_SMALLEST_NORMAL), Type::I32);
        let less = Op::FloatCompare(Outcomes(Outcomes::LESS), mode);
        let is_tiny = function.append(block, less, Type::I1, &[least, bound]);
        let (_, exact) = self.exact_arm(is_tiny, insts);
        self.join(insts, &exact, &plain);
    }

    /// Goes on after a branch with `insts` as they are. Gives the condition on which it is taken, and their results.
    fn exact_arm(&mut self, is_tiny: ValueId, insts: &[ValueId]) -> (ValueId, Vec<ValueId>) {
        let (function, block) = (&mut *self.function, self.block);
        let condition = function.append(block, Op::Rarely, Type::I1, &[is_tiny]);
        let (then, otherwise) = arm(function, block);
        function[block].terminator = Terminator::Branch { condition, then, otherwise };
        self.block = otherwise;
        (condition, copy(function, insts, then, FxHashMap::default(), |op, _| op))
    }

    /// Each of `insts` becomes a phi, so that its users stay as they are.
    fn join(&mut self, insts: &[ValueId], from_arm: &[ValueId], otherwise: &[ValueId]) {
        for ((&id, &from_arm), &otherwise) in insts.iter().zip(from_arm).zip(otherwise) {
            self.function[id].op = Op::Phi;
            self.function[id].args = Args::from_slice(&[from_arm, otherwise]);
            self.function[self.block].phis.push(id);
        }
    }
}

/// Adds a block that `block` may go through, and one in which both ways meet.
fn arm(function: &mut Function, block: BlockId) -> (BlockId, BlockId) {
    let (arm, rest) = (function.add_block(), function.add_block());
    function[arm].preds = vec![block];
    function[arm].terminator = Terminator::Jump(rest);
    function[rest].preds = vec![arm, block];
    (arm, rest)
}

/// For the last FMA in each chain of them, the addend of the first.
fn starts_of_sums(function: &Function, insts: &[ValueId]) -> FxHashMap<ValueId, ValueId> {
    let mut starts = FxHashMap::default();
    let mut taken = FxHashSet::from_iter(insts.iter().copied());
    for &id in insts {
        if let (Op::FlushedProduct(_), &[_, _, addend]) = (function[id].op, &function[id].args[..]) {
            let is_start = !function[addend].op.is_leaf() && taken.insert(addend);
            let start = starts.remove(&addend).or(is_start.then_some(addend));
            starts.extend(start.map(|start| (id, start)));
        }
    }
    starts
}

fn made_plain(op: Op, operands: usize) -> Op {
    match op {
        Op::FlushedProduct(mode) => Op::Float(FloatOp::product_of(operands), mode),
        op => op,
    }
}

fn copy(
    function: &mut Function,
    insts: &[ValueId],
    block: BlockId,
    mut renamed: FxHashMap<ValueId, ValueId>,
    change: fn(Op, usize) -> Op,
) -> Vec<ValueId> {
    let copy = |&id: &ValueId| {
        let inst = &function[id];
        let args = Args::from_iter(inst.args.iter().map(|arg| *renamed.get(arg).unwrap_or(arg)));
        let copy = function.append(block, change(inst.op, args.len()), inst.ty, &args);
        renamed.insert(id, copy);
        copy
    };
    insts.iter().map(copy).collect()
}
