//! Moves the turns of a loop's sums out of it: one to its entry, and one to its exit.
//!
//! A turn needs all 32 lanes. If every round of a loop has one, then all lanes enter that loop together, go round
//! it together and, if it has one exit, leave it together.

use super::{SUMS, TURN};
use crate::ir::{BlockId, Flow, Function, Loop, Op, Type, ValueId};

/// Does so for the innermost loop that allows it. Returns whether there was one.
pub(super) fn hoist(function: &mut Function) -> bool {
    let flow = Flow::new(function);
    flow.loops.iter().rev().any(|natural| {
        let leaves = |&block: &BlockId| {
            let outside =
                function[block].terminator.successors().into_iter().filter(|&to| !natural.contains(to));
            outside.map(move |to| (block, to))
        };
        let exits: Vec<_> = natural.blocks.iter().flat_map(leaves).collect();
        let (&[exit], &[latch], 2) = (&exits[..], &natural.latches[..], function[natural.header].preds.len())
        else {
            return false;
        };
        let in_every_round =
            |block: &BlockId| [latch, exit.0].iter().all(|&end| flow.dominators.dominates(*block, end));
        let insts = natural
            .blocks
            .iter()
            .filter(|block| in_every_round(block))
            .flat_map(|&block| &function[block].insts);
        let turns: Vec<_> = insts.copied().filter(|&inst| function[inst].op == TURN).collect();
        !turns.is_empty()
            && (through_phis(function, natural, &turns) || to_exit(function, natural, exit, &turns))
    })
}

/// A turn of the header's phis becomes phis of turns.
fn through_phis(function: &mut Function, natural: &Loop, turns: &[ValueId]) -> bool {
    let header = natural.header;
    let carried =
        |word: &ValueId| function[*word].op == Op::Undefined || function[header].phis.contains(word);
    let turns = Vec::from_iter(turns.iter().copied().filter(|&turn| {
        let words = &function[turn].args[1..];
        words.iter().all(carried) && words.iter().any(|&word| function[word].op == Op::Phi)
    }));
    if turns.is_empty() {
        return false;
    }
    let edges = function[header].preds.clone().into_iter().map(|pred| function.split_edge(pred, header));
    let edges: Vec<_> = edges.collect();
    for turn in turns {
        let phis = [(); 8].map(|()| function.add_value(Op::Phi, Type::I32, &[]));
        for (index, &edge) in edges.iter().enumerate() {
            let incoming =
                |&arg: &ValueId| if function[arg].op == Op::Phi { function[arg].args[index] } else { arg };
            let args: Vec<_> = function[turn].args.iter().map(incoming).collect();
            let turned = function.append(edge, TURN, SUMS, &args);
            for (phi, word) in phis.into_iter().zip(0..) {
                let word = function.append(edge, Op::Word(word), Type::I32, &[turned]);
                function[phi].args.push(word);
            }
        }
        function[header].phis.extend(phis);
        (function[turn].op, function[turn].args) = (Op::Gather, phis.into_iter().collect());
    }
    true
}

/// A turn whose words only the code after the loop reads is done there.
fn to_exit(
    function: &mut Function,
    natural: &Loop,
    (from, to): (BlockId, BlockId),
    turns: &[ValueId],
) -> bool {
    let (users, homes) = (function.users(), function.homes());
    let tested: Vec<_> =
        natural.blocks.iter().filter_map(|&block| function[block].terminator.operand()).collect();
    let is_read_after = |&word: &ValueId| {
        matches!(function[word].op, Op::Word(_))
            && natural.contains(homes[word.index()])
            && !tested.contains(&word)
            && users[word.index()].iter().all(|user| !natural.contains(homes[user.index()]))
    };
    let turns = turns.iter().filter(|turn| users[turn.index()].iter().all(is_read_after));
    let moved: Vec<_> =
        turns.flat_map(|turn| [turn].into_iter().chain(&users[turn.index()])).copied().collect();
    if moved.is_empty() {
        return false;
    }
    natural.blocks.iter().for_each(|&block| function[block].insts.retain(|inst| !moved.contains(inst)));
    let edge = function.split_edge(from, to);
    function[edge].insts = moved;
    true
}
