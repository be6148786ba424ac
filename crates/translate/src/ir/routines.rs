//! The routines of a function that still has [`Terminator::Call`]s.

use super::{BlockId, Flow, Function, Op, Terminator, Type};
use rustc_hash::FxHashSet;

/// The flow of control within each routine.
pub(crate) struct Skeleton {
    /// The same blocks, with no instructions.
    pub function: Function,
    pub flow: Flow,
    /// For each block, the first of its routine.
    pub routine_of: Vec<BlockId>,
}

impl Skeleton {
    pub fn new(whole: &Function) -> Self {
        let function = without_calls(whole);
        let (flow, mut routine_of) = (Flow::new(&function), vec![BlockId::ENTRY; function.blocks.len()]);
        for &block in &flow.order[1..] {
            let preds = function[block].preds.iter().map(|pred| routine_of[pred.index()]);
            routine_of[block.index()] = preds.max().filter(|&it| it != BlockId::ENTRY).unwrap_or(block);
        }
        Self { function, flow, routine_of }
    }
}

/// Each block that ends in a call, its callee, and where that returns to.
pub(crate) fn calls(function: &Function) -> impl Iterator<Item = (BlockId, BlockId, BlockId)> {
    function.block_ids().filter_map(|block| match function[block].terminator {
        Terminator::Call { callee, next } => Some((block, callee, next)),
        _ => None,
    })
}

/// Only the flow within each routine: a call goes straight on, a return leads nowhere, and the entry leads to them all.
fn without_calls(function: &Function) -> Function {
    let mut skeleton = Function::new();
    let value = skeleton.leaf(Op::Undefined, Type::I32);
    let mut starts = Vec::from_iter(calls(function).map(|(_, callee, _)| callee));
    let returns = FxHashSet::from_iter(calls(function).map(|(_, _, next)| next));
    skeleton.blocks.resize_with(function.blocks.len(), Default::default);
    for block in function.block_ids() {
        let mut targets = match function[block].terminator {
            Terminator::Call { next, .. } => vec![next],
            ref other => other.targets().into_iter().filter(|target| !returns.contains(target)).collect(),
        };
        if block == BlockId::ENTRY {
            targets.append(&mut starts);
        }
        if let Some(default) = targets.pop() {
            skeleton[block].terminator =
                Terminator::Switch { value, cases: (0..).zip(targets).collect(), default };
        }
    }
    skeleton.update_edges();
    skeleton
}
